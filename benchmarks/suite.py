"""The wall time of the whole suite and of the tests, on two workers."""

import subprocess
import sys
import time
from pathlib import Path

VERIFY = ["prtheory", "verify", "--jobs", "2", "--effort"]
TARGETS = {
    "verify --effort quick": ([*VERIFY, "quick"], 30),
    "verify --effort standard": ([*VERIFY, "standard"], 180),
    "make test": (["pytest", "-n", "2", "--dist", "worksteal"], 600),
}


def main():
    missed = False
    for name, (command, target) in TARGETS.items():
        begun = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-m", *command], cwd=Path(__file__).parents[1], capture_output=True
        )
        seconds = time.perf_counter() - begun
        verdict = "FAILED" if done.returncode else "met" if seconds < target else "MISSED"
        print(f"{name:<28}{seconds:7.1f} s   target {target} s   {verdict}", flush=True)
        missed |= verdict != "met"
    return missed


if __name__ == "__main__":
    sys.exit(main())
