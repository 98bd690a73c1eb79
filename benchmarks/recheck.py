"""The processor time to recheck three theorems' certificates, here and in an earlier release.

Each tree checks its own files. The exit status is 1 if this one is not 5 times faster.
"""

import argparse
import sys

from common.releases import least_figures

THEOREMS = ("simple", "sharp", "every-d")
TARGET = 5
RECHECK = """
import gzip, json, sys, time
from prtheory.certify import recheck
from prtheory.verification.theorem import STORE

begun = time.process_time()
if (file := STORE / f"{sys.argv[1]}.json").exists():
    certificates = json.loads(file.read_bytes())["certificates"]
else:  # The earlier release has a packed list.
    certificates = json.loads(gzip.decompress(file.with_suffix(".json.gz").read_bytes()))
for certificate in certificates:
    result = recheck(certificate)
    if not result.valid:
        sys.exit(result.reason)
print(time.process_time() - begun)
"""


def report(name: str, times: list[float]) -> None:
    ours, *earlier = times
    beside = "".join(f"{theirs:9.2f} s{theirs / ours:8.1f}x" for theirs in earlier)
    print(f"{name:<12}{ours:9.2f} s{beside}", flush=True)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", nargs="?", help="the Python of a checkout of commit b378bc4")
    parser.add_argument("--repeats", type=int, default=3, help="the least of this many times")
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    pythons = [sys.executable, options.python] if options.python else [sys.executable]

    print(f"{'theorem':<12}{'this tree':>11}" + (f"{'earlier':>11}" if options.python else ""))
    rows = []
    for name in THEOREMS:
        rows.append(least_figures(pythons, RECHECK, name, repeats=options.repeats))
        report(name, rows[-1])
    totals = [sum(column) for column in zip(*rows, strict=True)]
    report("all three", totals)
    if not options.python:
        print("For the ratio, give the Python of the earlier release as the argument.")
        return True
    met = totals[1] / totals[0] >= TARGET
    print(f"The target is {TARGET}x for all three: {'met' if met else 'MISSED'}.")
    return met


if __name__ == "__main__":
    sys.exit(not main())
