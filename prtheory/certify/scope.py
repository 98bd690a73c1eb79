"""A region that can be cut into cases. Whatever it says of itself, the checker has accepted."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain
from typing import Any

from ..formula import Expr, Relation, derivative, formula
from ..formula.tree import folded
from .kernel.exact import Point, all_hold, in_region, sign_of
from .kernel.goal import Box, Fact, Invalid, Range, conditions
from .kernel.interval import enclosure
from .kernel.normal import NormalForm
from .kernel.problem import describe_region
from .kernel.rules.slopes import is_affine
from .prover import EmptyRegion, Proof, prove
from .region import Relations
from .samples import sample, scattered

_BOXES = 5000  # for each question about a scope


@dataclass(frozen=True)
class Scope:
    """The points of a box where the givens hold. Some variables are formulas in the others."""

    box: Box = ()
    given: tuple[Relation, ...] = ()
    solved: tuple[tuple[str, Expr], ...] = ()

    @property
    def values(self) -> dict[str, Expr]:
        return dict(self.solved)

    @property
    def names(self) -> frozenset[str]:
        return frozenset([*(each.name for each in self.box), *self.values])

    @property
    def region(self) -> dict[str, Any]:
        """As the arguments `on` and `given` of `prove` and its kin."""
        return {"on": {name: (low, high) for name, low, high in self.box}, "given": self.given}

    def __str__(self) -> str:
        values = tuple(Range(name, value, value) for name, value in self.solved)
        return describe_region((*values, *self.box), self.given)

    def put_in(self, relation: Relation) -> Relation:
        """The relation in the variables that are still free."""
        return relation.subs(self.values)

    def completed(self, point: Point) -> Point:
        """One of its points, with the values of the variables that it has solved for."""
        return {**{name: tidied(x.subs(point)) for name, x in self.solved}, **point}

    # Smaller and larger scopes.

    def where(self, *relations: Relation) -> Scope:
        new = [each for each in map(self.put_in, relations) if not self._plainly(each)]
        return replace(self, given=tuple(dict.fromkeys((*self.given, *new))))

    def with_range(self, new: Range) -> Scope:
        """With one more variable, unless it has that one."""
        return self if new.name in self.names else replace(self, box=(*self.box, new))

    def with_value(self, name: str, value: Expr) -> Scope:
        """The part where a variable equals a formula in the others."""
        ends = [fact.margin >= 0 for each in self.box if each.name == name for fact in each.facts()]
        box = tuple(each for each in self.box if each.name != name)
        solved = {other: tidied(old.subs({name: value})) for other, old in self.solved}
        in_order = tuple(sorted({**solved, name: value}.items(), key=lambda item: item[0]))
        return Scope(box, (), in_order).where(*ends, *self.given)

    def where_zero(self, h: Expr, first: str = "") -> Scope:
        """The part where h = 0, solved for a variable if h is linear in one: `first` if it can."""
        h = _base(folded(h.subs(self.values)))
        for name in sorted(h.variables, key=lambda name: (name != first, name)):
            slope = folded(derivative(h, name))
            if is_affine(h, name) and not slope.variables and sign_of(slope):
                return self.with_value(name, tidied(-h.subs({name: 0}) / slope))
        return self.where(h >= 0, h <= 0)

    def over(self, names: Collection[str]) -> Scope:
        """What it says of these free variables alone, which is no more than is true of them."""
        ranges = {each.name: each for each in self.box}
        box = tuple(ranges.get(name, Range(name, None, None)) for name in sorted(names))
        return Scope(box, tuple(each for each in self.given if each.variables <= set(names)))

    # Questions.

    def points(self) -> Iterator[Point]:
        """Some of its points, with those that are least likely to be special first."""
        yield from self._samples()
        with suppress(EmptyRegion):
            found = self.prove(formula(0) > 0)
            if found.verdict == "refuted":
                yield found.witness or {}

    def _samples(self) -> Iterator[Point]:
        facts = tuple(map(Fact.of, self.given))
        tried = chain(_typical(self.box), scattered(self.box, 24), sample(self.box))
        return (point for point in tried if in_region(point, self.box, facts))

    def prove(self, claim: Relations, boxes: int = _BOXES, timeout: float | None = None) -> Proof:
        return prove(claim, **self.region, boxes=boxes, timeout=timeout)

    def implies(self, relation: Relation, boxes: int = _BOXES) -> bool:
        """Whether the relation is proved to be defined and true throughout a scope with a point."""
        relation = self.put_in(relation)
        if relation in self.given or self._plainly(relation):
            return True
        try:
            return bool(self.prove(relation, boxes))
        except EmptyRegion:
            return False

    def is_empty(self) -> bool:
        """Whether it is proved to have no point."""
        return next(self._samples(), None) is None and self.emptiness() is not None

    def emptiness(self, boxes: int = _BOXES) -> Proof | None:
        """A proof that one of the givens fails wherever those before it hold, if one is found."""
        for i, side in reversed(list(enumerate(self.given))):
            with suppress(EmptyRegion):
                if proof := Scope(self.box, self.given[:i]).prove(side.negation, boxes):
                    return proof
        return None

    def signs(self, expr: Expr) -> set[int]:
        """The signs that a formula may have where it is defined, as its normal form shows them."""
        expr = expr.subs(self.values)
        whole = self.over(expr.variables | {each.name for each in self.box})
        try:
            normal = NormalForm(whole.box, tuple(map(Fact.of, whole.given)))
            return normal.signs(normal(expr))
        except Invalid:
            return {-1, 0, 1}

    def vanishes(self, expr: Expr) -> bool:
        return self.signs(expr) == {0}

    def _plainly(self, relation: Relation) -> bool:
        """Whether interval arithmetic shows the relation on the whole box."""
        if not relation.variables:
            return all_hold([Fact.of(relation)], {})
        if conditions(relation.margin) or not relation.variables <= self.names:
            return False
        least = enclosure(relation.margin, self.box, 64).low
        return bool(least > 0 if relation.strict else least >= 0)


def tidied(expr: Expr) -> Expr:
    """The normal form, unless that could hide a point where the formula is undefined."""
    expr = folded(expr)
    if all(not need.margin.variables and all_hold([need], {}) for need in conditions(expr)):
        with suppress(Invalid):
            return NormalForm(Scope().over(expr.variables).box)(expr).tree
    return expr


def _base(h: Expr) -> Expr:
    """A simpler formula with the same zeros."""
    positive_power = h.op == "pow" and h.args[1].op == "num" and h.args[1].value > 0
    return _base(h.args[0]) if positive_power or h.op in ("neg", "abs", "sqrt") else h


def _typical(box: Box) -> Iterator[Point]:
    """Values in (0, 1) that nobody would type, all different."""
    for k in range(3):
        yield {
            each.name: formula(Fraction(301 + 113 * i + 53 * k, 701 + 200 * i))
            for i, each in enumerate(box)
        }
