"""Giving a name to a part in several variables, such as x − y, that the formula depends on."""

from collections.abc import Iterator
from fractions import Fraction

from flint import arb

from ...formula import Expr, formula, var
from ...formula.tree import FUNCTIONS, walk
from ..kernel.interval import enclosure
from ..kernel.rules import Step
from ..samples import as_fraction, simplest
from .chains import is_transcendental
from .exact_zeros import recognise
from .situation import Situation
from .zero_sets import vanishes

_MOST_PARTS = 4


def common_parts(here: Situation) -> Iterator[Step]:
    """Some variables enter f only through one part, so that part can stand for them."""
    for part in _parts(here):
        if not here.goal.f.subs({part: var(here.fresh())}).variables & part.variables:
            yield _named(here, part)
            return


def vanishing_parts(here: Situation) -> Iterator[Step]:
    """f is 0 wherever a part is. With that part as a variable, the curve of zeros is a plane."""
    if all(each.low and each.high for each in here.ranges):
        for part in _parts(here):
            low, high = enclosure(part, here.goal.box, here.goal.bits)
            if low < 0 < high and vanishes(here.goal, here.goal.f.subs({part: 0})):
                yield _named(here, part)
                return


def _parts(here: Situation) -> list[Expr]:
    """The parts in several variables that lie inside a function, outer ones first."""
    calls = [node for node in walk(here.goal.f) if node.op in FUNCTIONS]
    parts = [node for node in walk(*(c.args[-1] for c in calls)) if len(node.variables) > 1]
    return parts[::-1][:_MOST_PARTS] if is_transcendental(here.goal.f) else []


def _named(here: Situation, part: Expr) -> Step:
    low, high = enclosure(part, here.goal.box, here.goal.bits)
    start = formula(0) if low < 0 and here.seems(part) else _end(low, -1)
    stop = formula(0) if high > 0 and here.seems(-part) else _end(high, 1)
    return "name", str(part), here.fresh(), str(start or "-inf"), str(stop or "inf")


def _end(bound: arb, outward: int) -> Expr | None:
    """The simple constant that a bound is but for rounding, or else a short number beyond it."""
    if not abs(bound) < 1e9:
        return None
    number = as_fraction(bound)
    beyond = sorted([number, number + outward * (abs(number) + 1) / Fraction(1000)])
    return [*recognise(number, 1e-12), formula(simplest(*beyond))][0]
