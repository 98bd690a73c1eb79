"""Dominance between samples, scipy.stats distributions and finite laws, from bands around F."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import InputError
from ..outcome import Outcome
from .confidence import checked_miss, dkw_radius
from .dominance import dominance_gap
from .envelopes import Continuous, Discrete, read
from .law import Law, Number, rational
from .printing import shown

_ROUNDING = 1e-12  # allowed for each value of F in floating point


@dataclass(frozen=True)
class Comparison:
    """The least δ with X ⪰_δ Y lies in [low, high], except with probability `miss`.

    It is true only if the verdict is "holds".
    """

    verdict: Outcome
    low: float
    high: float
    miss: float

    def __bool__(self) -> bool:
        return self.verdict == Outcome.HOLDS


def compare(X: Any, Y: Any, *, delta: Number = 0, miss: float = 1e-6) -> Comparison:
    """Whether X ⪰_δ Y. Each is a sample of independent draws, a distribution or a `Law`.

    The verdict is "holds" only if the whole interval for the least δ lies at or below `delta`, and
    "refuted" only if it lies above. So samples can refute plain dominance but hardly confirm it.
    The two samples need not be independent of each other, and may have ties.

    >>> from prtheory.probability import Law
    >>> draws = [0, 1] * 5000
    >>> compare(draws, Law.bernoulli(0.6), delta=0.2).verdict
    'holds'
    >>> compare(draws, Law.bernoulli(0.6), delta=0.05).verdict
    'refuted'
    """
    allowed = delta if isinstance(delta, float) else rational(delta)
    if not 0 <= allowed <= 1:
        given = allowed if isinstance(allowed, float) else shown(allowed)
        raise InputError(f"delta is {given}. Give a probability from 0 to 1.")
    miss = checked_miss(miss)
    if isinstance(X, Law) and isinstance(Y, Law):
        gap = dominance_gap(X, Y)
        verdict = Outcome.HOLDS if gap <= rational(delta) else Outcome.REFUTED
        return Comparison(verdict, float(gap), float(gap), 0.0)
    F, G = _on_one_scale(read(X, "X"), read(Y, "Y"))
    sizes = [side.draws for side in (F, G) if isinstance(side, Discrete) and side.draws]
    radius = sum(dkw_radius(n, miss / len(sizes)) for n in sizes) + 2 * _ROUNDING
    grid = np.union1d(F.points, G.points)
    f, g = F.on(grid), G.on(grid)
    if np.isnan([f, g]).any():
        raise InputError("A distribution function gave nan. Check the parameters of X and Y.")
    # From one grid point up to the next, F is at most its left limit at the next, and G is at
    # least its value at the first.
    most = np.append(f.most_before, 1) - np.append(0, g.least)
    low = max(0.0, float(np.max(f.least - g.most)) - radius)
    high = min(1.0, float(np.max(most)) + radius)
    if high <= allowed:
        verdict = Outcome.HOLDS
    else:
        verdict = Outcome.REFUTED if low > allowed else Outcome.INCONCLUSIVE
    return Comparison(verdict, low, high, miss if sizes else 0.0)


def _on_one_scale(*sides: Continuous | Discrete) -> list[Continuous | Discrete]:
    """Whether two atoms tie decides the answer. Those of two laws are compared exactly."""
    laws = [side for side in sides if isinstance(side, Discrete) and not side.draws]
    if len(laws) == 2:
        return [law.exact() for law in laws]

    def in_floats(side: Continuous | Discrete) -> Continuous | Discrete:
        if isinstance(side, Continuous):
            return side
        return side.matched_to(laws[0]) if side.draws and laws else side.rounded()

    return list(map(in_floats, sides))
