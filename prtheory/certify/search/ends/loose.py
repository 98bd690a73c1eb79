"""The ends of a goal's ranges at which an expansion may succeed where boxes do not."""

from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from ....formula import Expr, formula
from ....formula.tree import walk
from ...kernel.goal import Goal, Range
from ...kernel.interval import enclosure
from ...samples import centre, ends, value_at
from .gammas import gammas_in

_MOST_VARIABLES = 3
_SLIVER = Fraction(1, 2**20)
# A range is treated as infinite if its ends have this ratio, or for Gamma this difference.
_LONG, _LONG_FOR_GAMMA = 500, 12


class End(NamedTuple):
    name: str
    at: Expr | None  #: None is infinite
    inward: int  #: 1 for the low end, and −1 for the high one
    is_open: bool = True
    defeats_paving: bool = True


@lru_cache(maxsize=4096)
def loose_ends(goal: Goal) -> list[End]:
    """Range by range. A variable that a given ties to another has no end of its own."""
    if len(goal.f.variables) > _MOST_VARIABLES:
        return []
    tied = {x for g, _ in goal.given if len(g.variables) > 1 for x in g.variables}
    ranges = [x for x in goal.box if not (x.name in tied or _is_rational(goal.f, x.name))]
    found = (_loose(goal, over, inward) for over in ranges for inward in (-1, 1))
    return [end for end in found if end]


def has_hard_end(goal: Goal) -> bool:
    return any(end.defeats_paving for end in loose_ends(goal))


def _loose(goal: Goal, over: Range, inward: int) -> End | None:
    x, at = over.name, over.low if inward == 1 else over.high
    has_gamma = any(x in each.variables for each in gammas_in(goal.f))
    if at is None:
        return None if _is_plain(goal, End(x, None, inward)) else End(x, None, inward)
    if _is_left_out(goal, x, at) and value_at(goal.f, {**centre(goal.box), x: at}) is None:
        return None if _is_plain(goal, End(x, at, inward)) else End(x, at, inward)
    if has_gamma and goal.f.variables == {x} and _is_zero(goal.f, x, at):
        return End(x, at, inward, is_open=_is_left_out(goal, x, at))
    far, near = (-inward * (end or 0) for end in ends(over)[::inward])
    if far > (max(near, 0) + _LONG_FOR_GAMMA if has_gamma else max(near, 1) * _LONG):
        return End(x, None, inward, defeats_paving=_is_close(goal, x, at))
    return None


def _is_close(goal: Goal, x: str, at: Expr) -> bool:
    """Whether the two sides of the goal agree to two digits at an end."""
    ratio = goal.f / goal.f.args[0] if goal.f.op == "sub" else formula(1)
    value = value_at(ratio, {**centre(goal.box), x: at})
    return value is not None and bool(abs(value) < 0.01)


def _is_zero(expr: Expr, x: str, at: Expr) -> bool:
    value = value_at(expr, {x: at})
    return value is not None and value.contains(0)


def _is_left_out(goal: Goal, x: str, at: Expr) -> bool:
    return any(strict and g.variables == {x} and _is_zero(g, x, at) for g, strict in goal.given)


def _is_plain(goal: Goal, end: End) -> bool:
    """Whether intervals settle a sliver at the end, for middling values of the other variables."""
    edge = end.at + end.inward * _SLIVER if end.at else formula(-end.inward / _SLIVER)
    sliver = Range(end.name, end.at, edge) if end.inward == 1 else Range(end.name, edge, end.at)
    box = [sliver if x == end.name else Range(x, at, at) for x, at in centre(goal.box).items()]
    return bool(enclosure(goal.f, tuple(box), goal.bits).low > 0)


def _is_rational(expr: Expr, x: str) -> bool:
    return all(
        node.op in ("var", "add", "sub", "mul", "div", "neg")
        or (node.op == "pow" and node.args[1].is_integer)
        for node in walk(expr)
        if x in node.variables
    )
