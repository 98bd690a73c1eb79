"""One case of a statement: values for its names, and what its inequalities come to there."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import product
from math import isfinite, prod
from numbers import Rational
from typing import Any

import numpy as np

from ..certify.kernel.exact import holds
from ..certify.kernel.goal import Fact, Range, conditions
from ..certify.kernel.interval import enclosure
from ..errors import InputError
from ..formula import Expr, Relation, evaluate
from ..formula.numeric import function_of
from ..formula.tree import as_expr, walk
from ..probability import Bounds, Law
from .evidence import Strength
from .quantities import Definition, Quantity, Sample

#: A quantity that comes as a float is trusted to this relative error, plus a 10⁵th of it.
FLOAT_ERROR = Fraction(1, 10**9)

_BITS = 128
_FAR = Fraction(10**6)


class _Irrational(Exception):
    """Rational arithmetic cannot go on."""


def _power(x: Fraction, k: Fraction) -> Fraction:
    if k.denominator != 1:
        raise _Irrational
    return x**k.numerator


_RATIONAL: dict[str, Callable[..., Any]] = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "neg", "abs")},
    **dict.fromkeys(["num", "var"], lambda x: x),
    **{"div": operator.truediv, "pow": _power, "min": min, "max": max},
    "sign": lambda x: Fraction((x > 0) - (x < 0)),
}


@lru_cache(maxsize=1024)
def _compiled(expr: Expr) -> tuple[list[str], Callable[[Mapping[str, Any]], Any] | None]:
    """The variables, and the formula in rational arithmetic if it has no other functions."""
    rational = all(node.op in _RATIONAL for node in walk(expr))
    return sorted(expr.variables), function_of(expr, _RATIONAL) if rational else None


@dataclass(frozen=True)
class Sides:
    """An inequality at one case, turned so that it reads small ≤ large."""

    small: Bounds
    large: Bounds
    strict: bool
    vacuous: bool  #: it bounds a probability by 1 or more

    @property
    def holds(self) -> bool | None:
        """None if the bounds on the two sides leave it open."""
        below = operator.lt if self.strict else operator.le
        if below(self.small.high, self.large.low):
            return True
        return None if below(self.small.low, self.large.high) else False

    @property
    def closeness(self) -> float:
        """1 at equality, less while the inequality holds, and more once it fails.

        For positive sides it is their ratio. It is negative where the case says nothing.
        """
        small, large = sum(self.small, Fraction(0)), sum(self.large, Fraction(0))
        if self.vacuous:
            return float(2 / large) - 1.001
        if large > 0:
            return float(min(max(small, Fraction(0)) / large, _FAR))
        if small < 0:
            return float(min(large / small, _FAR))
        return -1.0 if small == large else float(_FAR)


class Case:
    """Values by name. A definition is computed when it is first needed, and once."""

    def __init__(self, values: Mapping[str, Any], where: Mapping[str, Definition]) -> None:
        self.chosen, self.where = values, where
        self.known: dict[str, Any] = {}
        self.strength = Strength.EXACT  #: of the weakest computation so far

    def __getitem__(self, name: str) -> Any:
        if name not in self.known:
            item = self.chosen[name] if name in self.chosen else self.where[name]
            if isinstance(item, Quantity):
                item = self._measure(item)
            self.known[name] = self.value(item) if isinstance(item, Expr) else exact(item)
        return self.known[name]

    def value(self, item: Expr | Relation) -> Any:
        """A fraction or `Bounds`, or a `Law` or a `Sample` if the formula mentions one.

        Different laws are independent, and one that is named twice is the same draw. The value of
        an inequality is 1 where it holds and 0 elsewhere.
        """
        if isinstance(item, Relation):
            margin, test = self.value(item.margin), operator.gt if item.strict else operator.ge
            if isinstance(margin, Sample):
                return Sample(test(margin.draws, 0), margin.miss)
            if isinstance(margin, Bounds):
                raise InputError(f"The event `{item}` is not rational. Square it, or round it.")
            return (Law.point(0) + margin).map(lambda x: int(test(x, 0)))
        if item.op == "var":
            return self[item.name]
        names, rational = _compiled(item)
        point = {name: self[name] for name in names}
        for name, x in point.items():
            if not isinstance(x, Fraction | Bounds | Law | Sample):
                raise InputError(f"`{item}` needs a number or a Law for {name}, which is {x!r}.")
        if samples := [x for x in point.values() if isinstance(x, Sample)]:
            floats = {n: x.draws if isinstance(x, Sample) else float(x) for n, x in point.items()}
            if not np.isfinite(draws := evaluate(item, **floats)).all():
                raise InputError(f"`{item}` is undefined in some of the runs.")
            return Sample(draws, samples[0].miss)
        laws = {name: x for name, x in point.items() if isinstance(x, Law)}
        try:
            if rational is None or any(isinstance(x, Bounds) for x in point.values()):
                raise _Irrational
            if not laws:
                return rational(point)
            return Law(
                (
                    rational(point | {name: x for name, (x, _) in zip(laws, atoms, strict=True)}),
                    prod(p for _, p in atoms),
                )
                for atoms in product(*laws.values())
            )
        except ZeroDivisionError:
            raise InputError(f"`{item}` divides by 0. Exclude that with given=[...].") from None
        except _Irrational:
            if laws:
                raise InputError(
                    f"`{item}` is not rational, so it has no exact law. "
                    "Compute it in a Quantity of your own."
                ) from None
        self._weaken(Strength.CERTIFIED)
        return _enclose(item, point)

    def sides(self, relation: Relation) -> Sides:
        small, large = relation.lhs, relation.rhs
        if relation.op in (">", ">="):
            small, large = large, small
        low, high = self._bounds(small), self._bounds(large)
        quantity = self.where.get(small.name)
        vacuous = isinstance(quantity, Quantity) and quantity.probability and high.low >= 1
        return Sides(low, high, relation.strict, vacuous)

    def describe(self) -> dict[str, str]:
        """The case as it could be typed, and the numbers that have been computed from it."""
        computed = {
            name: brief(x)
            for name in self.where
            if isinstance(x := self.known.get(name), Fraction | Bounds)
        }
        shown = {name: x for name, x in self.chosen.items() if not isinstance(x, Sample)}
        return {name: _typed(x) for name, x in shown.items()} | computed

    def _bounds(self, expr: Expr) -> Bounds:
        value = self.value(expr)
        if not isinstance(value, Fraction | Bounds):
            raise InputError(
                f"`{expr}` is a {type(value).__name__}, and an inequality needs numbers. "
                "Define one with where={...}, such as mean(X) or chance(X >= 1)."
            )
        return value if isinstance(value, Bounds) else Bounds(value, value)

    def _measure(self, quantity: Quantity) -> Any:
        args = [self.value(arg) for arg in quantity.args]
        found = quantity.function(*args)
        if any(isinstance(arg, Sample) for arg in args):
            self._weaken(Strength.STATISTICAL)
            if not isinstance(found, Bounds):
                raise InputError(f"`{quantity}` comes from draws, so it must return Bounds.")
        if isinstance(found, float | np.floating):
            self._weaken(Strength.TESTED)
            middle = exact(found)
            error = FLOAT_ERROR * (abs(middle) + Fraction(1, 10**5))
            return Bounds(middle - error, middle + error)
        if isinstance(found, Bounds):
            self._weaken(Strength.CERTIFIED)
            if found.low > found.high:
                raise InputError(f"`{quantity}` gave its bounds in reverse. Put the lower first.")
            return Bounds(*map(exact, found))
        return found

    def _weaken(self, strength: Strength) -> None:
        self.strength = weakest(self.strength, strength)


def weakest(*strengths: Strength) -> Strength:
    return max(strengths, key=list(Strength).index)


def exact(value: Any) -> Any:
    """Any kind of number as the fraction that it equals. Other things pass through."""
    if isinstance(value, float | np.floating):
        if not isfinite(value):
            raise InputError(f"{value} is not a real number. Keep the values finite.")
        return Fraction(float(value))
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    return Fraction(bool(value)) if isinstance(value, np.bool_) else value


def brief(x: Fraction | Bounds) -> str:
    """A short fraction as it is, and anything else to the digits that a reader needs."""
    low, high = x if isinstance(x, Bounds) else (x, x)
    if low == high and max(abs(low.numerator), low.denominator) < 10**6:
        return str(as_expr(low))
    ends = [f"{Decimal(end.numerator) / end.denominator:.6g}" for end in (low, high)]
    return ends[0] if high - low <= abs(high) / 10**6 else f"[{ends[0]}, {ends[1]}]"


def _typed(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_typed, value))}]"
    return str(Fraction(value) if isinstance(value, float) and isfinite(value) else value)


def _enclose(expr: Expr, point: Mapping[str, Fraction | Bounds]) -> Bounds:
    """Bounds on a formula that is defined throughout the bounds on its variables."""
    ends = {name: x if isinstance(x, Bounds) else (x, x) for name, x in point.items()}
    box = tuple(Range(name, as_expr(low), as_expr(high)) for name, (low, high) in ends.items())
    for margin, strict in conditions(expr):
        least = enclosure(margin, box, _BITS).low
        if not (least > 0 if strict else least >= 0):
            if any(ends[name][0] != ends[name][1] for name in margin.variables):
                raise InputError(f"`{expr}` may be undefined. Exclude that with given=[...].")
            if not holds(Fact(margin, strict), {name: as_expr(ends[name][0]) for name in ends}):
                raise InputError(f"`{expr}` is undefined. Exclude that with given=[...].")
    low, high = enclosure(expr, box, _BITS)
    return Bounds(Bounds.of(low).low, Bounds.of(high).high)
