"""Exact signs of constants, and so exact truth at a point."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache

from ...formula.tree import Expr, as_expr, folded
from .goal import Box, Fact, Invalid, conditions
from .interval import enclosure
from .normal import NormalForm

Point = Mapping[str, Expr]
PRECISIONS = (64, 256, 1024, 4096, 16384)


@lru_cache(maxsize=4096)
def sign_of(constant: Expr) -> int | None:
    """The sign of a constant that is defined, or None if it is too close to 0 to tell."""
    for bits in PRECISIONS:
        low, high = enclosure(constant, (), bits)
        if low > 0 or high < 0 or (low.is_zero() and high.is_zero()):
            return 1 if low > 0 else -1 if high < 0 else 0
        if bits == PRECISIONS[0]:
            with suppress(Invalid):
                form = (normal := NormalForm())(constant)
                constant = as_expr(0) if normal.signs(form) == {0} else form.tree
    return None


def holds(fact: Fact, point: Point) -> bool | None:
    """Whether a fact that is defined at a point is true there, or None if that is not known."""
    sign = sign_of(folded(fact.margin.subs(point)))
    return None if sign is None else sign >= fact.strict


def all_hold(facts: Iterable[Fact], point: Point) -> bool:
    """Whether every fact is certainly defined and true at a point."""
    return all(holds(each, point) for fact in facts for each in (*conditions(fact.margin), fact))


def is_defined(expr: Expr, point: Point) -> bool:
    return expr.variables <= point.keys() and all(holds(c, point) for c in conditions(expr))


def in_region(point: Point, box: Box, given: Iterable[Fact]) -> bool:
    if any(each.name not in point or not is_defined(point[each.name], {}) for each in box):
        return False
    return all_hold([*(fact for each in box for fact in each.facts()), *given], point)
