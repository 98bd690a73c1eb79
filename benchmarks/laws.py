"""Sharp constants over every law: the time through the command, and problems drawn from a seed.

    python benchmarks/laws.py [--problems 100] [--seed 0]

Each drawn problem is also solved on a grid by SciPy's HiGHS, in floating point. That proves
nothing, but its value must lie on the inner side of our bound. The exit status is 1 if it does not,
or if a command gives another verdict than expected.
"""

import argparse
import subprocess
import sys
from fractions import Fraction
from random import Random
from statistics import median
from time import perf_counter

import numpy as np
from scipy.optimize import linprog

from prtheory.calculus import bound, prove
from prtheory.formula import evaluate

STANDARD = ["E[X] = 0", "E[X^2] = 1"]
KNOWN = [
    ("P(X >= 2)", "-inf:inf", STANDARD, "<=", "1/5"),
    ("E[max(X - 1, 0)]", "-inf:inf", STANDARD, "<=", "(sqrt(2) - 1)/2"),
    ("P(X > 1/2)", "0:inf", ["E[X] = 1", "E[X^2] = 3"], ">=", "1/9"),
    ("E[exp(X)]", "-1:2", ["E[X] = 0"], "<=", "(2/exp(1) + exp(2))/3"),
    ("E[exp(2X)]", "-inf:1", ["E[X] = 0", "E[X^2] = 1/4"], "<=", "(exp(2)/4 + exp(-1/2))/1.25"),
]
#: What is bounded, and its integrand away from the jumps
KINDS = {
    "P(X >= c)": "(1 + sign(X - c))/2",
    "P(X < c)": "(1 - sign(X - c))/2",
    "P(|X| > c)": "(1 + sign(|X| - c))/2",
    "E[max(X - c, 0)]": "max(X - c, 0)",
    "E[|X - c|]": "|X - c|",
    "E[min(X^2, c)]": "min(X^2, c)",
    "E[exp(-c*X^2)]": "exp(-c*X^2)",
    "E[log(c + X^2)]": "log(c + X^2)",
    "E[tanh(c*X)]": "tanh(c*X)",
    "E[sqrt(c + X^2)]": "sqrt(c + X^2)",
}


def command(*args: str) -> tuple[float, int]:
    begun = perf_counter()
    done = subprocess.run([sys.executable, "-m", "prtheory", *args], capture_output=True)
    return perf_counter() - begun, done.returncode


def known_problems() -> bool:
    print("| Problem | `bound` | Proved, 1e-6 outside | Refuted, 1e-6 inside |\n|---|--:|--:|--:|")
    right = True
    for f, where, given, op, constant in KNOWN:
        options = [f"--law=X={where}", *(f"--given={each}" for each in given)]
        signs = "+-" if op == "<=" else "-+"
        runs = [command("bound", f, *options)]
        runs += [command("prove", f"{f} {op} {constant} {sign} 1e-6", *options) for sign in signs]
        right &= [status for _, status in runs] == [0, 0, 1]
        print(f"| `{f} {op} {constant}` | {' | '.join(f'{time:.1f} s' for time, _ in runs)} |")
    return right


def on_a_grid(integrand: str, ends: tuple[float, float], moments: list[Fraction]) -> list[float]:
    x = np.linspace(max(ends[0], -12), min(ends[1], 12), 4001)
    rows, f = [x**k for k in range(len(moments) + 1)], evaluate(integrand, X=x)
    found = [linprog(side * f, A_eq=rows, b_eq=[1, *map(float, moments)]) for side in (1, -1)]
    return [side * each.fun for side, each in zip((1, -1), found, strict=True)]


def drawn_problems(count: int, rng: Random) -> bool:
    times, proofs, grids, wide, undecided, false = [], [], [], 0, 0, 0
    for _ in range(count):
        atoms = [Fraction(x, 2) for x in rng.sample(range(-6, 9), 5)]
        moments = [sum(x**k for x in atoms) / 5 for k in range(1, rng.randint(3, 5))]
        ends = rng.choice([-np.inf, -3]), rng.choice([np.inf, 4.5])
        kind, c = rng.choice(list(KINDS)), f"({rng.randint(1, 12)}/4)"
        f, given = kind.replace("c", c), [f"E[X^{k}] = {m}" for k, m in enumerate(moments, 1)]
        setting = {"law": {"X": ends}, "given": given, "timeout": 30}
        begun = perf_counter()
        found = bound(f, **setting, digits=12)
        times.append(perf_counter() - begun)
        begun = perf_counter()
        least, most = on_a_grid(KINDS[kind].replace("c", c), ends, moments)
        grids.append(perf_counter() - begun)
        false += least < float(found.min.low) - 1e-5 or most > float(found.max.high) + 1e-5
        wide += not found
        verdicts = []
        for shift in ("+", "-"):
            begun = perf_counter()
            verdicts.append(prove(f"{f} <= {found.max.low} {shift} 1e-6", **setting).verdict)
            proofs.append(perf_counter() - begun)
        undecided += verdicts != ["proved", "refuted"]
        if not found or verdicts != ["proved", "refuted"] or max(times[-1], *proofs[-2:]) > 8:
            print(f"{f} on {ends}, {given}: {found.to_data()['min']}, {found.to_data()['max']},")
            print(f"  {verdicts}, {times[-1]:.1f} s, {proofs[-2]:.1f} s, {proofs[-1]:.1f} s")
    print(
        f"\n{count} drawn problems: {count - wide} sharp on both sides, "
        f"{count - undecided} decided at ±1e-6, {false} contradicted by the grid.\n"
        "Seconds, median and most: "
        f"bound {median(times):.2f} and {max(times):.1f}, prove {median(proofs):.2f} and "
        f"{max(proofs):.1f}. The grid, which proves nothing: {median(grids):.2f}."
    )
    return not false


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--problems", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    return all([known_problems(), drawn_problems(options.problems, Random(options.seed))])


if __name__ == "__main__":
    sys.exit(not main())
