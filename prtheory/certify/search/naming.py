"""Giving a name to a part in several variables, such as x − y or x/y."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations

from flint import arb

from ...formula import Expr, formula, var
from ...formula.tree import FUNCTIONS, folded, walk
from ..kernel.goal import Fact, Range
from ..kernel.interval import enclosure
from ..kernel.normal import NormalForm
from ..kernel.rules import Step
from ..samples import as_fraction, simplest
from .box_bound import size
from .chains import is_transcendental
from .ends import Ends
from .ends.plan import Plan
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


def two_arguments(here: Situation, at_ends: Ends) -> Iterator[Step]:
    """f compares a function at two places. All that may matter is which of them is the larger."""
    f = here.goal.f
    calls = [node for node in walk(f) if node.op in FUNCTIONS and node.variables]
    if len(calls) != 2 or calls[0].op != calls[1].op or f.subs(dict.fromkeys(calls, 1)).variables:
        return
    other, part = sorted((call.args[-1] for call in calls), key=size)
    for gap in (part - other, other - part) if len(part.variables) > 1 else ():
        if here.seems(gap) and not here.goal.strict:
            plan = Plan(at_ends.budget)
            *_, ordered = plan.do(here.goal, "cases", -gap)
            plan.do(ordered, *_named(here, part))
            yield from at_ends.lay_out(plan.moves)


def ratios(here: Situation, at_ends: Ends) -> Iterator[Step]:
    """If f is homogeneous in two positive variables, only their ratio matters."""
    positive = [var(each.name) for each in here.ranges if here.seems(var(each.name), strict=True)]
    goal, u = here.goal, var(here.fresh())
    for x, y in combinations(positive[:3], 2):
        x, y = (y, x) if here.seems(y - x) else (x, y)
        given = [fact.subs({x.name: y * u}) for fact in goal.given]
        box = (*goal.box, Range(u.name, formula(0), None))
        normal = NormalForm(box, (*given, Fact(u, strict=True)))
        at_one = folded(goal.f.subs({x: u, y: 1}))
        scale = normal(goal.f.subs({x: y * u})) / normal(at_one)
        if u.name not in scale.tree.variables:
            plan, least = Plan(at_ends.budget), 1 if here.seems(x - y) else 0
            *_, named = plan.do(goal, "name", x, u, str(least), "inf", "0", y)
            if here.seems(x - least * y, strict=True):
                *_, named = plan.assume(named, u - least)
            plan.do(named, "below", scale.tree, at_one)
            yield from at_ends.lay_out(plan.moves)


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
