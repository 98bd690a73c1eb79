"""`AtCases`, `Property` and `Simulated` against brute-force enumeration of the joint law.

Run `python benchmarks/differential_cases.py [PROBLEMS]` in a checkout. The exit status is 1 if a
verdict is false, or is missing without cause.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.differential.case_verdicts import tally


def main(problems=2000):
    counts, failures = tally(range(problems))
    for seed, result, statement in failures[:3]:
        print(f"A {result} verdict at the seed {seed}:\n{statement}\n")
    for (kind, result), count in sorted(counts.items()):
        print(f"{kind:<12}{result:<16}{count:>7,}")
    false = {seed for seed, result, _ in failures if result == "false"}
    print(f"{len(false):,} of {problems:,} problems had a false verdict.")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
