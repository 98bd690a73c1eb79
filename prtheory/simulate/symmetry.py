"""Whether SGD can tell the signal from its opposite, which decides what its error is."""

from functools import lru_cache
from typing import Any

import numpy as np

from ..formula import Expr
from ..formula.numeric import function_of, numpy_arithmetic
from ..formula.rounding import INTERVALS, Ends

_POINTS = 4000


def _sign(x: Ends) -> Ends:
    """As a run computes it, so that a kink that fills a whole sector leaves no doubt."""
    sign = np.where(np.isnan(x.low), np.nan, numpy_arithmetic()["sign"](x.low + x.high))
    return Ends(sign, sign)


@lru_cache(maxsize=128)
def is_symmetric(gradient: Expr) -> bool:
    """Whether a step has the same law with the signal −x* as with x*.

    A measurement a is as likely as −a, and the noise z as −z. So the four steps that these give
    must be the same four for either signal. That holds if g is even in y, or odd in p, with or
    without a change of sign of z. It is tried at points of many sizes, up to rounding error.
    """
    rng, g = np.random.default_rng(0), function_of(gradient, {**INTERVALS, "sign": _sign})
    p, y, z = rng.standard_normal((3, _POINTS)) * rng.choice([0.01, 1, 1, 3], (3, _POINTS))
    p = p * rng.choice([1, 1, 1, 1, 1e-4, 0.1, 10, 1e2, 1e4], _POINTS)

    def steps(signal: int) -> Any:
        """The lower and the upper ends of the four lengths along a, each in order."""
        found = []
        for a in (1, -1):
            for noise in (z, -z):
                point = {"p": a * p, "y": a * signal * y, "z": noise}
                low, high = g({name: Ends(x, x) for name, x in point.items()})
                ends = (low, high) if a == 1 else (-high, -low)
                found.append([np.broadcast_to(end, _POINTS) for end in ends])
        return np.sort(found, axis=0).swapaxes(0, 1)

    with np.errstate(all="ignore"):
        (low, high), (other_low, other_high) = both = np.array([steps(1), steps(-1)])
    defined = np.isfinite(both).all(axis=(0, 1, 2))
    differ = ((low > other_high) | (other_low > high)).any(axis=0)
    return bool(defined.any() and not differ[defined].any())
