"""The drift of each model of the catalogue beside `sympy.integrate`, and of larger models.

Each runs in a fresh process, and is timed by the processor. Given the Python of commit b378bc4 as
its argument, the script times whole commands in both releases instead. The exit status is 1 if a
target is missed.
"""

import json
import math
import multiprocessing
import sys
import time

import sympy as sp
from common.commands import timed_command

from prtheory import Model
from prtheory.formula.bridge import to_sympy
from prtheory.model import CATALOGUE
from prtheory.symbolic import derive
from prtheory.symbolic.summary import summarise

TARGET, LARGER_TARGET, LIMIT = 5, 10, 20


def committee(unit, n):
    students, teachers = ([unit.replace("#", f"{x}{i + 1}") for i in range(n)] for x in "py")
    loss = f"({' + '.join(students)} - {' - '.join(teachers)})^2/2"
    return Model.from_loss(loss, design="limit", eta="eta")


LARGER = {
    "complex amplitude": Model.named("amplitude", complex=True, eta="eta"),
    "batches of 4": Model.named("amplitude", batch=4, design="limit", eta="eta"),
    "sensing, 2 on 2": committee("#^2", 2),
    "sensing, 4 on 4": committee("#^2", 4),
    "erf, 2 on 2": committee("erf(#/sqrt(2))", 2),
    "erf, 4 on 4": committee("erf(#/sqrt(2))", 4),
}


def huber(error):
    return f"min(abs({error}), 1)*(abs({error}) - min(abs({error}), 1)/2)"


#: The arguments of `derive`, and how many times faster than commit b378bc4 it must be.
COMMANDS = {
    "erf": (["erf", "--design", "gaussian"], 1.1),
    "tanh": (["--analyse", "--loss", "(tanh(p) - tanh(y))^2/2"], 5),
    "Huber's gradient": (["--analyse", "--gradient", "max(-1, min(1, p - y))"], 5),
    "Huber on p - y": (["--analyse", "--loss", huber("p - y")], 5),
    "Huber on |p| - |y|": (["--analyse", "--loss", huber("abs(p) - abs(y)")], 5),
}
FINDINGS = ("numerical", "fixed_points", "equator", "largest_stable_step", "information_exponent")


def engine(model):
    """What `prtheory derive` does with a symbolic step, with the check of each closed form."""
    return not summarise(derive(model)).to_data()["numerical"]


def integrate(model):
    """β̄ alone, as a Gaussian integral."""
    p, y, z, v, s = sp.symbols("p y z v s", real=True)
    beta = -(to_sympy(model.gradient) * y).subs(p, s * y + sp.Symbol("t", positive=True) * v)
    for x in (z, v, y):
        beta = sp.integrate(beta * sp.exp(-(x**2) / 2) / sp.sqrt(2 * sp.pi), (x, -sp.oo, sp.oo))
    return not beta.has(sp.Integral)


def timed(method, model):
    begun = time.process_time()
    return method(model), time.process_time() - begun


def attempt(method, model):
    with multiprocessing.Pool(1) as pool:
        try:
            closed, seconds = pool.apply_async(timed, (method, model)).get(LIMIT)
        except multiprocessing.TimeoutError:
            return float("inf"), f"over {LIMIT} s"
        except Exception as error:
            return float("inf"), type(error).__name__
    if not closed:
        return float("inf"), f"{seconds:.2f} s, no closed form"
    return seconds, f"{seconds:.2f} s"


def agrees(ours, theirs, name=""):
    """Whether we find all that the release does. Its eigenvalues have only three digits."""
    if isinstance(theirs, dict):
        return all(agrees(ours[key], value, key) for key, value in theirs.items())
    if isinstance(theirs, list):
        same_length = len(ours) == len(theirs)
        return same_length and all(agrees(a, b, name) for a, b in zip(ours, theirs, strict=True))
    if isinstance(theirs, float):
        return math.isclose(ours, theirs, rel_tol=1e-3 if name == "eigenvalues" else 1e-6)
    return ours == theirs


def misses_beside(python):
    """We run before and after the release, which is too slow to repeat, and the mean counts."""
    print(f"{'derive':<20}{'prtheory':>10}{'release':>10}{'faster by':>11}{'target':>8}  findings")
    missed = False
    for each in (sys.executable, python):  # Neither is to be timed as it compiles its modules.
        timed_command(each, "derive", "linear", "--analyse")
    for name, (arguments, least) in COMMANDS.items():
        (before, ours), (seconds, theirs), (after, _) = (
            timed_command(each, "derive", *arguments, "--json")
            for each in (sys.executable, python, sys.executable)
        )
        mean, found = (before + after) / 2, json.loads(theirs)
        same = agrees(json.loads(ours), {key: found[key] for key in FINDINGS if key in found})
        figures = f"{mean:>8.1f} s{seconds:>8.1f} s{seconds / mean:>11.1f}{least:>8}"
        print(f"{name:<20}{figures}  {'same' if same else 'DIFFERENT'}", flush=True)
        missed |= seconds < least * mean or not same
    return missed


def main():
    print(f"{'model':<20}{f'prtheory (target {TARGET} s)':<24}sympy.integrate")
    missed = False
    for name in CATALOGUE:
        model = Model.named(name, design="gaussian", eta="eta")
        (seconds, ours), (_, theirs) = attempt(engine, model), attempt(integrate, model)
        print(f"{name:<20}{ours:<24}{theirs}", flush=True)
        missed |= seconds > TARGET
    print(f"\n{'model':<20}prtheory (target {LARGER_TARGET} s)")
    for name, model in LARGER.items():
        seconds, ours = attempt(engine, model)
        print(f"{name:<20}{ours}", flush=True)
        missed |= seconds > LARGER_TARGET
    return missed


if __name__ == "__main__":
    sys.exit(misses_beside(sys.argv[1]) if sys.argv[1:] else main())
