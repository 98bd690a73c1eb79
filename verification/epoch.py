"""One epoch of the chain, beside the batch update that shares its draws."""

from math import ceil, exp, log

import numpy as np

from prtheory import AMPLITUDE
from prtheory.simulate.reference import draw

from .notation import Array


def epoch_length(d: float) -> int:
    """B = ⌈d^(2/3) log d⌉."""
    return ceil(exp(2 / 3 * log(d)) * log(d))


def epoch(
    rng: np.random.Generator, n: int, r: float, s: float, d: float, B: float
) -> tuple[Array, Array, Array]:
    """For n runs of B steps: s at the end, max |s_t − s_0|, and s after the batch update."""
    t = np.sqrt(r * r - s * s)
    s_now, t_now, batch, furthest = (np.full(n, float(x)) for x in (s, t, s, 0.0))
    for _ in range(int(B)):
        u, v, rest = draw(AMPLITUDE, int(d), n, rng)
        frozen, p = s * u + t * v, s_now * u + t_now * v
        batch += (np.copysign(u, frozen) - frozen) * u / d
        stride = (np.copysign(u, p) - p) / d
        s_now += stride * u
        t_now = np.sqrt((t_now + stride * v) ** 2 + stride**2 * rest)
        np.maximum(furthest, np.abs(s_now - s), out=furthest)
    return s_now, furthest, batch
