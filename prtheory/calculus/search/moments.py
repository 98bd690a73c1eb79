"""A lemma as a problem of moments: the least E[h₀] over the laws with each E[hᵢ] = 0, or ≥ 0."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ...certify.kernel.goal import Invalid
from ...formula import Expr, Relation, derivative, var
from ...formula.functionals import COMPARISONS, free_names, functionals, is_plain, tree_of
from ...formula.logic import Compound
from ...formula.tree import as_expr, folded, walk
from ...probability.exact import Exact
from ..example import Evaluation, NoValue, Values
from ..kernel.lemma import Lemma
from .algebra import simplified, weights_of
from .linear import Linear

_MOST_CONSTANTS = 8


class Row(NamedTuple):
    form: Linear
    op: str  #: how its mean compares with 0: =, >= or >


@dataclass(frozen=True)
class Shape:
    """What of a lemma is linear, once its parameters and the `frozen` expectations have values."""

    lemma: Lemma
    margin: Expr  #: what is to be small

    @cached_property
    def fixed(self) -> dict[Expr, Expr]:
        """The expectations that a hypothesis equates with a formula in the parameters."""
        return {x: y for h in self.lemma.on_the_law for x, y in _fixings(h)}

    @cached_property
    def goal(self) -> Linear:
        return Linear.tangent(self.margin, self.fixed)

    @cached_property
    def rows(self) -> list[Row]:
        """Hypotheses of other kinds are left out. A bound holds without them."""
        found = []
        for each in self.lemma.on_the_law:
            is_joined = isinstance(each, Compound) and each.word != "="
            about_means = all(x.op == "E" for x in functionals(each))
            if about_means and not is_joined and not free_names(each) & self.lemma.random:
                part = each.parts[0] if isinstance(each, Compound) else each
                numbers = self.fixed.keys() - dict(_fixings(each)).keys()
                op = "=" if part is not each else ">" if part.strict else ">="
                found.append(Row(Linear.tangent(part.margin, numbers), op))
        return found

    @cached_property
    def frozen(self) -> list[Expr]:
        forms = [self.goal, *(row.form for row in self.rows)]
        return list(dict.fromkeys(x for form in forms for x in form.frozen))

    @property
    def free(self) -> list[Expr]:
        return [x for x in self.frozen if x not in self.fixed]

    @property
    def is_usable(self) -> bool:
        return all(x.op == "E" for x in functionals(self.margin))

    def at(self, values: Values, free: Mapping[Expr, Exact]) -> Moments:
        numbers = Evaluation(values)
        point = {**{x: numbers(y) for x, y in self.fixed.items()}, **free}
        held = [Row(Linear(-x, {x: as_expr(1)}), "=") for x in self.free]
        every = {**point, **{var(name): x for name, x in values.items()}}
        return Moments(self.lemma, self.goal, (*self.rows, *held), values, every)


def _fixings(hypothesis: Relation) -> Iterator[tuple[Expr, Expr]]:
    if isinstance(hypothesis, Compound) and hypothesis.word == "=":
        a, b = hypothesis.parts[0].lhs, hypothesis.parts[0].rhs
        yield from ((x, y) for x, y in ((a, b), (b, a)) if x.op == "E" and is_plain(y))


@dataclass(frozen=True)
class Moments:
    lemma: Lemma
    goal: Linear
    all_rows: tuple[Row, ...]
    values: Values  #: of the parameters
    point: Mapping[Expr, Exact]  #: those, and the values of the frozen expectations

    def integrand(self, form: Linear) -> Expr:
        """A formula in the random variables alone."""
        return folded(form.integrand.subs(self.point))

    @cached_property
    def rows(self) -> list[Row]:
        """Without the equations that follow from those before them."""
        kept: list[Row] = []
        for row in self.all_rows:
            earlier = [self.integrand(each.form) for each in kept if each.op == "="]
            found = None
            with suppress(Invalid):
                found = weights_of(self.integrand(row.form), earlier, self.lemma.random)
            if row.op == ">" or not found or found[0] is not as_expr(0):
                kept.append(row)
        return kept

    @cached_property
    def surely(self) -> list[Relation]:
        """The hypotheses on single points."""
        given = (each.subs(self.point) for each in self.lemma.on_the_law)
        return [each for each in given if is_plain(each) and each.variables]

    @cached_property
    def landmarks(self) -> dict[str, list[Exact]]:
        """For each random variable, the exact places at which something may happen."""
        forms = [self.goal, *(row.form for row in self.rows)]
        nodes = list(walk(*map(self.integrand, forms), *map(tree_of, self.surely)))
        numbers = Evaluation({})
        parts = {arg: None for node in nodes if node.variables for arg in node.args}
        constants = [
            x for x in parts if not x.variables and x.op not in (*COMPARISONS, "and", "or")
        ]
        found = {}
        for name, low, high in self.lemma.laws:
            roots = (_root(node, name) for node in nodes if node.variables == {name})
            centres = [as_expr(0), *filter(None, roots)]
            shifts = [y for x in constants[:_MOST_CONSTANTS] for y in (x, -x)]
            places: dict[Exact, None] = {}
            for x in (
                *filter(None, (low, high)),
                *centres,
                *(a + b for a in centres for b in shifts),
            ):
                with suppress(NoValue, Invalid):
                    places[simplified(numbers(x))] = None
            found[name] = list(places)
        return found


def _root(node: Expr, name: str) -> Expr | None:
    """Where an event or a kink switches, if that is the zero of a line."""
    if node.op not in (*COMPARISONS, "min", "max", "abs", "sign") or not all(
        map(is_plain, node.args)
    ):
        return None
    switch = node.args[0] - node.args[1] if len(node.args) == 2 else node.args[0]
    with suppress(NotImplementedError):
        if not (slope := derivative(switch, name)).variables:
            return -switch.subs({name: 0}) / slope
    return None
