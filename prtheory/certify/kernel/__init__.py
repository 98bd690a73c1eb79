"""The trusted part of the prover: arithmetic, the rules of inference, and the checker.

Nothing here imports the search or SymPy. docs/prover.md says how to audit it.
"""
