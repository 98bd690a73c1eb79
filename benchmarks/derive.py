"""The drift of each model of the catalogue, in a fresh process, beside `sympy.integrate`."""

import multiprocessing
import sys
import time

import sympy as sp

from prtheory import Model
from prtheory.formula.bridge import to_sympy
from prtheory.model import CATALOGUE
from prtheory.symbolic import derive
from prtheory.symbolic.summary import summarise

TARGET, LIMIT = 5, 20


def engine(name):
    """The drift and the second moments with a symbolic step, each checked against quadrature."""
    found = summarise(derive(Model.named(name, design="gaussian", eta="eta")))
    return found.moments[1, 0].form and found.moments[0, 1].form


def integrate(name):
    """β̄ alone, as a Gaussian integral."""
    p, y, z, v, s = sp.symbols("p y z v s", real=True)
    beta = -(to_sympy(Model.named(name).gradient) * y).subs(
        p, s * y + sp.Symbol("t", positive=True) * v
    )
    for x in (z, v, y):
        beta = sp.integrate(beta * sp.exp(-(x**2) / 2) / sp.sqrt(2 * sp.pi), (x, -sp.oo, sp.oo))
    return not beta.has(sp.Integral)


def timed(method, name):
    begun = time.perf_counter()
    return bool(method(name)), time.perf_counter() - begun


def attempt(method, name):
    with multiprocessing.Pool(1) as pool:
        try:
            closed, seconds = pool.apply_async(timed, (method, name)).get(LIMIT)
        except multiprocessing.TimeoutError:
            return float("inf"), f"over {LIMIT} s"
        except Exception as error:
            return float("inf"), type(error).__name__
    return seconds if closed else float("inf"), f"{seconds:.2f} s" + ", no closed form" * (
        not closed
    )


def main():
    print(f"{'model':<18}{f'prtheory (target {TARGET} s)':<24}sympy.integrate")
    slowest = 0
    for name in CATALOGUE:
        (seconds, ours), (_, theirs) = attempt(engine, name), attempt(integrate, name)
        print(f"{name:<18}{ours:<24}{theirs}", flush=True)
        slowest = max(slowest, seconds)
    return slowest > TARGET


if __name__ == "__main__":
    sys.exit(main())
