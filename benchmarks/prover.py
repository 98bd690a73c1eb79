"""The prover on the problems of tests/data/inequalities.json, beside plain interval bisection."""

import json
import statistics
import sys
import time
from pathlib import Path

from prtheory.certify import prove
from prtheory.certify.kernel.interval import enclosure
from prtheory.certify.kernel.rules import apply
from prtheory.certify.region import as_problem
from prtheory.certify.search.box_bound import BoxBound, bisection

PROBLEMS = json.loads((Path(__file__).parents[1] / "tests/data/inequalities.json").read_text())
VERDICTS = {"true": "proved", "false": "refuted", "undefined": "undefined"}
BOXES = 20_000


def bisect(claim, on):
    """The baseline: halve the variables in turn, breadth first, with the same intervals."""
    problem = as_problem(claim, on)
    queue = [(goal, {}) for goal in (*problem.domain_goals(), *problem.truth_goals())]
    for goal, depths in queue:
        low, high = enclosure(goal.f, goal.box, 64)
        if high < 0:
            return "refuted" if goal.f is queue[len(problem.domain_goals())][0].f else "undefined"
        if not (low > 0 or (low == 0 and not goal.strict)):
            step = bisection(goal, BoxBound(), depths)
            if step is None or len(queue) > BOXES or depths.get(step[1], 0) > 60:
                return "unknown"
            deeper = {**depths, step[1]: depths.get(step[1], 0) + 1}
            queue += [(part, deeper) for part in apply(goal, step)]
    return "proved"


def timed(function, *args, **options):
    begun = time.perf_counter()
    return function(*args, **options), time.perf_counter() - begun


def main():
    print(f"{'problem':<28}{'prtheory':<11}{'seconds':>8}   {'bisection':<11}{'seconds':>8}")
    times, right = [], [0, 0]
    for row in PROBLEMS:
        proof, ours = timed(prove, row["claim"], on=row["box"])
        baseline, theirs = timed(bisect, row["claim"], row["box"])
        print(f"{row['name']:<28}{proof.verdict:<11}{ours:8.2f}   {baseline:<11}{theirs:8.2f}")
        times.append(ours)
        right = [
            n + (v == VERDICTS[row["truth"]])
            for n, v in zip(right, (proof.verdict, baseline), strict=True)
        ]
    print(f"Decided rightly, of {len(PROBLEMS)}: prtheory {right[0]}, bisection {right[1]}.")
    print(
        f"Slowest {max(times):.2f} s (target 10),",
        f"median {statistics.median(times):.3f} s (target 1).",
    )
    return right[0] < len(PROBLEMS) or max(times) > 10 or statistics.median(times) > 1


if __name__ == "__main__":
    sys.exit(main())
