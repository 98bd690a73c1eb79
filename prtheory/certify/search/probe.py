"""A look at a goal on sample points, to drop false ideas early and to find where it is tight."""

from dataclasses import dataclass
from functools import lru_cache

from ..kernel.exact import Point
from ..kernel.goal import Box, Fact, Goal
from ..samples import diagonal, sample, toward_the_ends, value_at

_ENOUGH = 8  # samples in the region, for each variable
_MOST_SHARED = 40  # givens, which bounds a recursion


@dataclass(frozen=True)
class Look:
    false: bool = False  #: the goal seems to fail at a sample
    zero: Point | None = None  #: a sample, in the region or on its edge, at which f seems to be 0


def position(point: Point, given: tuple[Fact, ...]) -> int:
    """1 if the point seems to be in the region, 0 if only in its closure, and −1 if outside."""
    result = 1
    for margin, strict in given:
        value = value_at(margin, point)
        if value is not None and value < 0:
            return -1
        if value is None or (strict and not value > 0):
            result = 0
    return result


@lru_cache(maxsize=4096)
def _placed(box: Box, given: tuple[Fact, ...], more: bool) -> list[tuple[Point, int]]:
    """Goals share their first givens, so each given sifts what those before it have left."""
    if not given:
        points = toward_the_ends(box) if more else [*sample(box), *diagonal(box)]
        return [(point, 1) for point in points]
    shared = len(given) - 1 if len(given) <= _MOST_SHARED else 0
    before = _placed(box, given[:shared], more)
    placed = ((point, min(at, position(point, given[shared:]))) for point, at in before)
    return [(point, at) for point, at in placed if at >= 0]


@lru_cache(maxsize=1024)
def placed_sample(box: Box, given: tuple[Fact, ...]) -> list[tuple[Point, int]]:
    """The samples that are not outside the region, with more of them if the region is small."""
    placed = _placed(box, given, False)
    if (lacking := _ENOUGH * len(box) - sum(at for _, at in placed)) > 0:
        return placed + [(point, at) for point, at in _placed(box, given, True) if at][:lacking]
    return placed


def has_samples(goal: Goal) -> bool:
    return any(at for _, at in placed_sample(goal.box, goal.given))


@lru_cache(maxsize=4096)
def look(goal: Goal) -> Look:
    zero, points = None, placed_sample(goal.box, goal.given)
    if not goal.f.variables:
        points = sorted(points, key=lambda item: item[1])[-1:]
    for point, at in points:
        value = value_at(goal.f, point)
        if value is not None and value.contains(0):
            value = value_at(goal.f, point, 1024)
        if value is None:
            continue
        if at and (value < 0 or (goal.strict and value.contains(0) and value.rad() < 1e-300)):
            return Look(false=True)
        if value.contains(0):
            zero = point if zero is None else zero
    return Look(zero=zero)
