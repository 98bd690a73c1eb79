"""One case of a statement: values for its names, and what its inequalities come to there."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from itertools import combinations
from math import isfinite
from numbers import Rational
from typing import Any

import numpy as np

from ...certify.kernel.exact import holds
from ...certify.kernel.goal import Fact, Range, conditions
from ...certify.kernel.interval import enclosure
from ...certify.values import truth
from ...errors import InputError
from ...formula import Expr, Relation, var
from ...formula.functionals import (
    as_event,
    by_signs,
    free_indicators,
    is_plain,
    is_probability,
    outer_functionals,
)
from ...formula.tree import as_expr
from ...probability import Bounds, Law
from ...probability.exact import Exact, exact_function, has_value, mean_of, order
from ..evidence import Strength
from ..quantities import Definition, Quantity
from .draws import Sample
from .joint import Marginal, atoms_of
from .measures import as_quantity, is_at_most_one

#: A quantity that comes as a float is trusted to this relative error, plus a 10⁵th of it.
FLOAT_ERROR = Fraction(1, 10**9)

_BITS = 128
_FAR = Fraction(10**6)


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
    """Values by name. A definition is computed when it is first needed, and once.

    A named formula that is random is never reduced to its own law. It is written out wherever it
    is used, and so keeps its joint law with all that it depends on.
    """

    def __init__(self, values: Mapping[str, Any], where: Mapping[str, Definition]) -> None:
        self.chosen, self.where = values, where
        self.known: dict[str, Any] = {}  #: every name that was needed, but the random formulas
        self.strength = Strength.EXACT  #: of the weakest computation so far
        self._formulas: dict[str, Expr] = {}  # what each name that was needed is written out as
        self._origins: dict[str, frozenset[str]] = {}  # the laws and the like behind a value
        self._functionals: dict[str, Expr] = {}  # by their text, which serves as a name

    def __getitem__(self, name: str) -> Any:
        return self.value(var(name))

    def value(self, item: Expr | Relation) -> Any:
        """A fraction or `Bounds`, or a `Law` or a `Sample` if the formula depends on one.

        Different laws are independent, and one that is named twice is the same draw. The value of
        an inequality is 1 where it holds and 0 elsewhere.
        """
        item = self._named(item)
        self._define(item.variables)
        if isinstance(item, Expr) and item.variables <= self.known.keys():
            if item.op == "var":
                return self.known[item.name]
            if not self._is_random(item):
                return self._number(item)
        full = self._written_out(item)
        if isinstance(full, Expr) and full.op == "var":
            return self.known[full.name]
        point = self._point(item, full.variables)
        samples = {name: x for name, x in point.items() if isinstance(x, Sample)}
        if not samples:
            return self._law(item, full, point)
        if any(isinstance(x, Law) for x in point.values()):
            raise InputError(f"`{item}` mixes a Law with draws. Let `draw` draw from the law too.")
        draws = {name: x.draws for name, x in samples.items()}
        return Sample(full, point | draws, min(x.miss for x in samples.values()))

    def meets(self, hypothesis: Relation) -> bool:
        """Whether a hypothesis certainly holds. A tie between exact sides is decided exactly."""
        verdict = self.sides(hypothesis).holds
        if verdict is None:
            full = self._written_out(self._named(hypothesis))
            point = {name: self.known[name] for name in full.variables}
            if all(isinstance(x, Fraction) for x in point.values()):
                verdict = truth(full.subs(point))
        return bool(verdict)

    def sides(self, relation: Relation) -> Sides:
        small, large = relation.lhs, relation.rhs
        if relation.op in (">", ">="):
            small, large = large, small
        low, high = self._bounds(small), self._bounds(large)
        vacuous = is_at_most_one(self.where.get(small.name, small)) and high.low >= 1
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

    def _named(self, item: Any) -> Any:
        """A formula or an inequality with a name for each functional, and no indicator."""
        if is_plain(item):
            return item
        found = {str(each): each for each in outer_functionals(item)}
        self._functionals |= found
        item = item.subs({each: var(name) for name, each in found.items()})
        while indicators := free_indicators(item):
            item = item.subs({indicators[0]: by_signs(as_event(indicators[0].args[0]))})
        return item

    def _define(self, names: Iterable[str]) -> None:
        """Compute these names, each after those that it needs."""
        waiting = sorted(name for name in names if name not in self._formulas)
        needs: dict[str, list[str]] = {}
        while waiting:
            if (name := waiting.pop()) not in needs:
                item = self._definition(name)
                used = item.variables if isinstance(item, Expr | Quantity) else frozenset()
                needs[name] = sorted(other for other in used if other not in self._formulas)
                waiting += needs[name]
        try:
            are_apart = not any(needs.values())
            in_turn = list(needs if are_apart else TopologicalSorter(needs).static_order())
        except CycleError as error:
            circle = " → ".join(error.args[1])
            raise InputError(f"Names are defined by each other: {circle}. Break that.") from None
        for name in in_turn:
            self._compute(name)

    def _definition(self, name: str) -> Any:
        for source in (self.chosen, self.where, self._functionals):
            if name in source:
                return source[name]
        raise InputError(f"`{name}` has no value. Give it one.")

    def _compute(self, name: str) -> None:
        item, origins = self._definition(name), frozenset([name])
        if name in self._functionals:
            is_mean = item.op == "E" and not is_probability(item)
            item = self._mean(self._named(item.args[0])) if is_mean else as_quantity(item)
        if isinstance(item, Quantity):
            if not all(map(is_plain, item.args)):
                item = replace(item, args=[self._named(arg) for arg in item.args])
                self._define(item.variables)
            origins = origins.union(*map(self._behind, item.args))
            item = self._measure(item)
        written = var(name)
        if not isinstance(item, Expr):
            self.known[name] = exact(item)
        else:
            item = self._named(item)
            self._define(item.variables)
            if not self._is_random(item):
                self.known[name] = self.value(item)
            if not isinstance(self.known.get(name), Fraction):
                written = self._written_out(item)
        self._formulas[name] = written
        is_number = isinstance(self.known.get(name), Fraction | Bounds)
        self._origins[name] = frozenset() if is_number else origins

    def _written_out(self, item: Any) -> Any:
        """A formula or an inequality without the named formulas that are random or irrational."""
        named = {name: x for name in item.variables if (x := self._formulas[name]).name != name}
        return item.subs(named) if named else item

    def _leaves(self, item: Expr | Relation) -> frozenset[str]:
        return frozenset().union(*(self._formulas[name].variables for name in item.variables))

    def _is_random(self, expr: Expr) -> bool:
        return any(isinstance(self.known[name], Law | Sample) for name in self._leaves(expr))

    def _behind(self, item: Expr | Relation) -> frozenset[str]:
        return frozenset().union(*(self._origins[name] for name in self._leaves(item)))

    def _point(self, item: Expr | Relation, names: Iterable[str]) -> dict[str, Any]:
        point = {name: self.known[name] for name in sorted(names)}
        for name, x in point.items():
            if not isinstance(x, Fraction | Bounds | Law | Sample):
                raise InputError(f"`{item}` needs a number or a Law for {name}, which is {x!r}.")
        return point

    def _number(self, expr: Expr) -> Fraction | Bounds:
        point = self._point(expr, expr.variables)
        if all(isinstance(x, Fraction) for x in point.values()):
            try:
                found = exact_function(expr)(point)
            except ZeroDivisionError:
                raise _division(expr) from None
            if isinstance(found, Fraction):
                return found
        self._weaken(Strength.CERTIFIED)
        return _enclose(expr, point)

    def _mean(self, item: Expr) -> Exact:
        """A fraction, or a formula if it may be irrational, which Arb then encloses."""
        self._define(item.variables)
        full = self._written_out(item)
        point = self._point(item, full.variables)
        if any(isinstance(x, Sample) for x in point.values()):
            raise InputError("This quantity needs a Law, and got a Sample.")
        point = {name: var(name) if isinstance(x, Bounds) else x for name, x in point.items()}
        return mean_of(self._atoms(item, full, point).items())

    def _atoms(
        self, item: Expr | Relation, full: Expr, point: dict[str, Any]
    ) -> dict[Exact, Fraction]:
        for a, b in combinations(point, 2):
            if shared := self._origins[a] & self._origins[b]:
                raise InputError(
                    f"`{item}` needs the joint law of {a} and {b}, which both come from "
                    f"{min(shared)}, and a Quantity gives only a law by itself. Write the "
                    "dependence as a formula, or give an independent law a name in the case."
                )
        try:
            return atoms_of(full, point)
        except ZeroDivisionError:
            raise _division(item) from None

    def _law(self, item: Expr | Relation, full: Expr | Relation, point: dict[str, Any]) -> Law:
        """The law of `item`, which is `full` when it is written out."""
        irrational = InputError(
            f"`{item}` is not rational, so it has no exact law. "
            "Compute it in a Quantity of your own."
        )
        if any(isinstance(x, Bounds) for x in point.values()):
            raise irrational
        atoms = self._atoms(item, full.margin if isinstance(full, Relation) else full, point)
        rational = {x: p for x, p in atoms.items() if isinstance(x, Fraction)}
        if isinstance(full, Expr):
            if len(rational) < len(atoms):
                raise irrational
            return Law(rational)
        if len(rational) < len(atoms):
            self._weaken(Strength.CERTIFIED)
        least, probability = 1 if full.strict else 0, Fraction(0)
        for margin, p in atoms.items():
            sign = order(margin) if has_value(margin) else None
            if sign is None:
                raise InputError(f"`{item}` is undefined, or too close to call, at an atom.")
            if sign >= least:
                probability += p
        return Law.bernoulli(probability)

    def _arguments(self, quantity: Quantity) -> list[Any]:
        args = [self.value(arg) for arg in quantity.args]
        origins = [self._behind(arg) for arg in quantity.args]
        if not any(a & b for a, b in combinations(origins, 2)):
            return args
        return [
            Marginal(arg, {place: names}) if isinstance(arg, Law) else arg
            for place, (arg, names) in enumerate(zip(args, origins, strict=True), 1)
        ]

    def _measure(self, quantity: Quantity) -> Any:
        args = self._arguments(quantity)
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
        return Law(found) if isinstance(found, Marginal) else found

    def _weaken(self, strength: Strength) -> None:
        self.strength = weakest(self.strength, strength)


def _division(item: Expr | Relation) -> InputError:
    return InputError(f"`{item}` divides by 0. Exclude that with given=[...].")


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
