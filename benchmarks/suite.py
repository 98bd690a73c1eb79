"""The wall time of the whole suite and of the tests, on two workers.

Given the Python of commit b378bc4 as its argument, the script times that release's claims in both
releases instead, and compares what they checked. The exit status is 1 if a target is missed.
"""

import json
import subprocess
import sys
import time
from pathlib import Path

from prtheory.claims import load_suite

VERIFY = ["-I", "-m", "prtheory", "verify", "--jobs", "2", "--json"]
TARGETS = {
    "verify --effort quick": ([*VERIFY, "--effort", "quick"], 60),
    "verify": (VERIFY, 180),
    "make test": (["-m", "pytest", "-n", "2", "--dist", "worksteal"], 600),
}
FASTER = 2.5
#: What has taken the place of the release's claims that are gone.
SUCCESSORS = {
    "theorem.any-probability": "theorem.tails",
    "theorem.trap": "theorem.tails",
    "cited.ville": "martingale.ville",
}


def timed(*command):
    begun = time.perf_counter()
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, check=True)
    return time.perf_counter() - begun, done.stdout


def work(claims):
    """The mutants, the rows of evidence at listed points, and the runs or steps in those rows."""
    tables = [table for claim in claims if (table := claim["evidence"]["table"])]
    counts = [
        int(row[table["columns"].index(name)].replace(",", ""))
        for table in tables
        for name in ("runs", "steps")
        if name in table["columns"] and "d" in table["columns"]
        for row in table["rows"]
    ]
    return {
        "mutants": sum(claim["mutants"]["tried"] for claim in claims),
        "points": len(counts),
        "samples": sum(counts),
    }


def misses_beside(python):
    theirs, record = timed(python, *VERIFY)
    earlier = json.loads(record)["claims"]
    ids = {SUCCESSORS.get(claim["id"], claim["id"]) for claim in earlier}
    assert ids <= {claim.id for claim in load_suite().claims}
    ours, record = timed(sys.executable, *VERIFY, *ids)
    print(f"release   {theirs:6.1f} s  {len(earlier)} claims  {work(earlier)}")
    print(f"this tree {ours:6.1f} s  {len(ids)} claims  {work(json.loads(record)['claims'])}")
    print(f"faster by {theirs / ours:.2f}, target {FASTER}")
    return theirs < FASTER * ours


def misses():
    missed = False
    for name, (arguments, target) in TARGETS.items():
        seconds, _ = timed(sys.executable, *arguments)
        print(f"{name:<24}{seconds:7.1f} s   target {target} s", flush=True)
        missed |= seconds > target
    return missed


if __name__ == "__main__":
    sys.exit(misses_beside(sys.argv[1]) if sys.argv[1:] else misses())
