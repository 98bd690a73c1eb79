"""Derived and proved values for generated losses, against literal SGD.

Run `python benchmarks/differential_losses.py` in a checkout. The exit status is 1 if an answer is
false. `--without SAFEGUARD` takes one safeguard out and stops at the first false answer. Then the
status is 1 if there is none.
"""

import argparse
import sys
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

from joblib import Parallel, delayed

sys.path.insert(0, str(Path(__file__).parents[1]))

from prtheory.formula import calculus
from tests.differential.loss_verdicts import tally

#: What each safeguard is replaced by.
WITHOUT = {
    "ties": {  # Both branches of a tied min or max count.
        "prtheory.model.slope.derivative": calculus.derivative,
        "prtheory.model.model.right_derivative": lambda loss, slope, name: slope,
    },
    "kinks": {"prtheory.symbolic.exact.engine.ClosedForm.kinks": ()},  # No state is derived apart.
    "roots": {"prtheory.symbolic.exact.signs.Factored.confirm": lambda self, scope: None},
    "order": {"prtheory.symbolic.exact.sectors._Plane.order": lambda self: []},
}
CHUNK = 10


def run(seeds, without):
    with ExitStack() as patches:
        for name, new in WITHOUT.get(without, {}).items():
            patches.enter_context(patch(name, new))
        return tally(seeds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--losses", type=int, default=2000)
    parser.add_argument("--first", type=int, default=0, help="the seed of the first loss")
    parser.add_argument("--without", choices=WITHOUT)
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.losses)
    chunks = [seeds[i : i + CHUNK] for i in range(0, len(seeds), CHUNK)]
    counts, wrong = Counter(), set()
    pool = Parallel(options.jobs, return_as="generator", batch_size=1)
    for more, failures in pool(delayed(run)(chunk, options.without) for chunk in chunks):
        counts += more
        for seed, kind, words in failures:
            if seed not in wrong:
                print(f"Seed {seed}, {kind}: {words}\n", flush=True)
            wrong.add(seed)
        if options.without and any(result == "false" for _, result in counts):
            return 0
    for (kind, result), count in sorted(counts.items()):
        print(f"{kind:<10}{result:<10}{count:>7,}")
    print(f"{len(wrong):,} of {len(seeds):,} losses had a false answer or a mismatch.")
    return 1 if options.without or wrong else 0


if __name__ == "__main__":
    sys.exit(main())
