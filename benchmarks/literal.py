"""Compiled literal SGD against loops written for the purpose, in numba and in NumPy.

Those know their model and test no stopping rule. The exit status is 1 if a target is missed.
"""

import sys
import time
from functools import partial

import numba
import numpy as np
from chain import nanoseconds, report
from threadpoolctl import threadpool_limits

from prtheory import AMPLITUDE
from prtheory.simulate import simulate

D, STEPS = 1000, 20_000
GOLDEN, MIX_1, MIX_2 = map(np.uint64, (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB))
rng = np.random.default_rng(0)
jit = numba.njit(fastmath=True)


@jit
def word(counter):
    """SplitMix64. It has no state to carry, so LLVM can vectorise a loop that calls it."""
    z = np.uint64(counter) * GOLDEN
    z = (z ^ (z >> np.uint64(30))) * MIX_1
    z = (z ^ (z >> np.uint64(27))) * MIX_2
    return np.int64(z ^ (z >> np.uint64(31)))


@jit
def rademacher(a, step, rng):
    for block in range(a.size // 64):
        bits, part = word(step * a.size + block), a[64 * block : 64 * block + 64]
        for j in range(64):
            part[j] = 1.0 if (bits >> j) & 1 else -1.0


@jit
def uniform(a, step, rng):
    for j in range(a.size):
        a[j] = word(step * a.size + j) * (np.sqrt(3) / 2.0**63)


@jit
def laplace(a, step, rng):
    for j in range(a.size):
        a[j] = rng.standard_exponential() * np.sqrt(1 / 2)
    for j in range(a.size):
        a[j] = a[j] if word(step * a.size + j) < 0 else -a[j]


@jit
def by_numba(fill, x, signal, rng):
    a = np.empty(x.size + -x.size % 64)
    for step in range(STEPS):
        fill(a, step, rng)
        p = y = 0.0
        for j in range(x.size):
            p += a[j] * x[j]
            y += a[j] * signal[j]
        length = (p - np.copysign(y, p)) / x.size
        for j in range(x.size):
            x[j] -= length * a[j]
    return STEPS


def by_numpy(design, x, signal, runs=32):
    x = np.tile(x, (runs, 1))
    for _ in range(STEPS // runs):
        a = design.sample(rng, runs, D)
        p = np.vecdot(a, x)
        a *= ((p - np.copysign(a @ signal, p)) / D)[:, None]
        x -= a
    return STEPS // runs * runs


def compiled(model):
    return simulate(model, d=D, runs=16, until=1e-20, max_steps=STEPS, jobs=1).steps.sum()


def main():
    met = []
    for fill in (rademacher, uniform, laplace):
        model = AMPLITUDE.at(design=fill.__name__)
        x, signal = rng.standard_normal((2, D)) / np.sqrt(D)
        tasks = {
            "compiled": partial(compiled, model),
            "numba": partial(by_numba, fill, x.copy(), signal, rng),
            "NumPy": partial(by_numpy, model.design, x, signal),
        }
        with threadpool_limits(1):
            cost = nanoseconds(tasks, time.process_time)
        for name, each in cost.items():
            report(f"A step with {fill.__name__} entries: {name}", f"{each:,.0f} ns")
        gain = cost["NumPy"] / cost["compiled"]
        met.append(report("  against NumPy", f"{gain:.1f}x", "at least 2", gain >= 2))
        report("  against numba", f"{cost['numba'] / cost['compiled']:.2f}x")
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
