"""Goals, and the conditions under which a formula is defined."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from ...formula.tree import Expr, Relation, cos, maximum, parameters_of, var, walk


class Invalid(Exception):
    """A step does not apply to its goal."""


class Fact(NamedTuple):
    """margin ≥ 0, or margin > 0 if it is strict."""

    margin: Expr
    strict: bool = False

    @staticmethod
    def of(relation: Relation) -> Fact:
        return Fact(relation.margin, relation.strict)

    def subs(self, values: dict[str, Expr]) -> Fact:
        return Fact(self.margin.subs(values), self.strict)


class Range(NamedTuple):
    """low ≤ name ≤ high, with exact constants for ends. None is an infinite end."""

    name: str
    low: Expr | None
    high: Expr | None

    def facts(self, strict: bool = False) -> tuple[Fact, ...]:
        x = var(self.name)
        margins = [self.low and x - self.low, self.high and self.high - x]
        return tuple(Fact(margin, strict) for margin in margins if margin)


Box = tuple[Range, ...]


def fixed_values(box: Box) -> dict[str, Expr]:
    """The variables whose range is one point."""
    return {each.name: each.low for each in box if each.low and each.low is each.high}


class Goal(NamedTuple):
    """f ≥ 0 (f > 0 if strict) at each point of the region at which f is defined.

    The region is the part of the box where every given fact is defined and true.
    """

    f: Expr
    strict: bool
    box: Box
    given: tuple[Fact, ...] = ()
    bits: int = 64  #: the working precision

    def show(self, margin: Expr, strict: bool = False) -> Goal:
        """Another goal on the same region."""
        return Goal(margin, strict, self.box, self.given, self.bits)

    def assuming(self, *facts: Fact) -> Goal:
        return self._replace(given=tuple(dict.fromkeys((*self.given, *facts))))

    def range(self, name: str) -> Range:
        for each in self.box:
            if each.name == name:
                return each
        raise Invalid(f"there is no variable {name}")

    def within(self, new: Range) -> Goal:
        box = tuple([new if old.name == new.name else old for old in self.box])
        return Goal(self.f, self.strict, box, self.given, self.bits)


def domain(node: Expr) -> list[Fact]:
    """What must hold for one operation to be defined, once its arguments are."""
    if not node.args:
        return []
    x, y = node.args[0], node.args[-1]
    match node.op:
        case "div" if y.op != "num" or y.value == 0:
            return [Fact(abs(y), strict=True)]
        case "pow" if y.is_integer:
            return [Fact(abs(x), strict=True)] if y.value < 0 else []
        case "pow":
            return [Fact(x), Fact(maximum(x, y), strict=True)]
        case "sqrt":
            return [Fact(x)]
        case "log" | "Gamma":
            return [Fact(x, strict=True)]
        case "asin" | "acos":
            return [Fact(1 - x), Fact(1 + x)]
        case "tan":
            return [Fact(abs(cos(x)), strict=True)]
        case "hyp2f1":
            a, b, c = parameters_of(node)
            return [Fact(1 - y, strict=c - a - b <= 0)]
    return []


@lru_cache(maxsize=4096)
def conditions(expr: Expr) -> tuple[Fact, ...]:
    """What must hold for a formula to be defined, inner operations first.

    A condition that is not strict marks an edge, where the formula may have no derivative.
    """
    return tuple(dict.fromkeys(fact for node in walk(expr) for fact in domain(node)))
