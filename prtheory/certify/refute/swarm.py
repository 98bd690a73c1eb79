"""Hundreds of small descents at once, in floating point, as a source of candidate points.

A claim that is only just false often fails next to its own zeros, which draw every descent into
themselves. So some descents hold a few variables still, and some lower the ratio of the two sides.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from ...formula import formula
from ...formula.numeric import functions_of, numpy_arithmetic
from ...formula.rounding import INTERVALS, Ends
from ..budget import Budget
from ..kernel.exact import Point, holds, in_region, is_defined
from ..kernel.goal import Box, Fact, Goal, Range
from ..samples import ends, simplest
from ..search.box_bound import size

_COUNT, _SWEEPS = 600, 24  # descents, and how often each tries to move each variable
_OUTSIDE = 1e200  # more than any value in the region
_LOOKS, _LOOKED_AT, _KEPT = 8, 1000, 20  # looks, points in each, and the lowest that lead the next
_NOISE = 1e-9  # how far below 0 rounding may take a value


def low_points(goal: Goal, budget: Budget, seed: int) -> Iterator[Point]:
    """Short decimals at and near the lowest points that were found."""
    box, rng = goal.box, np.random.default_rng(seed)
    if not _fits_in_doubles(box):
        return
    sides = goal.f.args if goal.f.op == "sub" else (goal.f, goal.f)
    evaluate = functions_of([goal.f, *sides, *(g for g, _ in goal.given)], INTERVALS)
    by_ratio = rng.random(_COUNT) < 0.5

    def height(z: Any) -> Any:
        """The most that f may be after rounding, so that noise does not count as a find."""
        places = {each.name: _place(each, row) for each, row in zip(box, z, strict=True)}
        f, a, b, *givens = evaluate({name: Ends(x, x) for name, x in places.items()})
        value = f.high / np.where(by_ratio, abs(a.high) + abs(b.high) + 1e-300, 1)
        missed = sum((np.maximum(-g.low, 0) for g in givens), np.zeros(_COUNT))
        value = np.where(missed == 0, np.minimum(value, _OUTSIDE), _OUTSIDE * (1 + missed))
        return np.where(np.isnan(value), np.inf, value)

    z = _scattered(box, _COUNT, rng)
    steps = np.where(rng.random(z.shape) < rng.choice([0, 0.5], _COUNT), 0, 0.5)
    with np.errstate(all="ignore"):
        heights = height(z)
        for k in [*range(len(box))] * _SWEEPS:
            budget.spend(1 + size(goal.f) // 4)
            moved = z.copy()
            moved[k] += steps[k]
            found = height(moved)
            lower = found < heights
            z, heights = np.where(lower, moved, z), np.where(lower, found, heights)
            steps[k] *= np.where(lower, 1.5, -0.5)
        best = [np.where(kind, heights, np.inf).argmin() for kind in (~by_ratio, by_ratio)]
        places = [
            [float(_place(each, x)) for each, x in zip(box, z[:, i], strict=True)]
            for i in best
            if heights[i] < _OUTSIDE
        ]
    for place in places:
        yield from _roundings(box, place)


def plain_failure(goal: Goal) -> Point | None:
    """A point at which the goal certainly fails, if a few looks at many points in doubles find one.

    Each look is around the lowest points of the one before, or those nearest to the region.
    """
    f, strict, box, given, _ = goal
    if not _fits_in_doubles(box):
        return None
    arithmetic = {**numpy_arithmetic(), "hyp2f1": _rough_hyp2f1}
    evaluate = functions_of([f, *(g for g, _ in given)], arithmetic)
    rng = np.random.default_rng(0)
    z = _scattered(box, _LOOKED_AT, rng)
    for _ in range(_LOOKS):
        places = {each.name: _place(each, row) for each, row in zip(box, z, strict=True)}
        with np.errstate(all="ignore"):
            values, *margins = (np.broadcast_to(x, _LOOKED_AT) for x in evaluate(places))
        missed = sum((np.maximum(-margin, 0) for margin in margins), np.zeros(_LOOKED_AT))
        lowest = np.lexsort([values, missed])[:_KEPT]  # A nan comes last.
        if missed[lowest[0]] == 0 and values[lowest[0]] < -_NOISE:
            break
        width = z[:, lowest].std(axis=1, keepdims=True)
        z = z[:, rng.choice(lowest, _LOOKED_AT)] + width * rng.normal(size=z.shape)
    else:
        return None
    for point in _roundings(box, [float(row[lowest[0]]) for row in places.values()]):
        is_defined_there = in_region(point, box, given) and is_defined(f, point)
        if is_defined_there and holds(Fact(f, strict), point) is False:
            return point
    return None


def _rough_hyp2f1(a: Fraction, b: Fraction, c: Fraction, x: Any) -> Any:
    """SciPy's is quick. It can be far off, but here a wrong value only loses a candidate."""
    from scipy.special import hyp2f1

    return hyp2f1(float(a), float(b), float(c), x)


def _fits_in_doubles(box: Box) -> bool:
    return bool(box) and not any(end and abs(end) > 1e100 for each in box for end in ends(each))


def _scattered(box: Box, count: int, rng: np.random.Generator) -> Any:
    """A row for each variable, which `_place` spreads over its range and near its ends."""
    return rng.normal(size=(len(box), count)) * rng.choice([1, 2, 6], size=(len(box), count))


def _roundings(box: Box, place: list[float]) -> Iterator[Point]:
    for digits in (1, 2, 3, 5, 8, 11, 15):
        yield {each.name: _short(each, x, digits) for each, x in zip(box, place, strict=True)}


def _place(of: Range, z: Any) -> Any:
    """The line mapped onto a range, so that a step near an end or far out changes the scale."""
    low, high = (None if end is None else float(end) for end in ends(of))
    z = np.clip(z, -200, 200)
    if low is not None and high is not None:
        near = (high - low) / (1 + np.exp(abs(z)))
        return np.where(z < 0, low + near, high - near)
    if low is not None:
        return low + np.exp(z)
    return np.sinh(z) * np.tanh(abs(z)) if high is None else high - np.exp(z)


def _short(of: Range, x: float, digits: int) -> Any:
    """A decimal that keeps some digits of x, and of its distance from each end."""
    gaps = [abs(Fraction(x) - end) for end in ends(of) if end is not None]
    for gap, end in zip(gaps, filter(None, of[1:]), strict=True):
        if gap < 1e-15 * abs(x):
            return end
    room = min([*gaps, abs(Fraction(x))]) / 10**digits
    return formula(simplest(Fraction(x) - room, Fraction(x) + room))
