"""The parts of benchmarks/prover.py, which runs `prove` beside CoqInterval and z3."""
