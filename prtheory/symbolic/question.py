"""A user's inequalities about a model's drift, and the cases into which their region falls."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..certify.kernel.exact import folded, sign_of
from ..certify.kernel.goal import Box, Range, fixed_values
from ..certify.prover import EmptyRegion, Proof
from ..certify.region import Ranges, Relations, as_box, as_relations, require_ranges
from ..certify.scope import Scope, tidied
from ..certify.values import describe, exact_point, require_defined
from ..errors import InputError
from ..formula import Operand, Relation, formula, sqrt, variables
from ..model import Model
from .cases import Case, among_states, cases
from .exact.sectors import parameter_domain
from .integrand import meanings

r, d, alpha, beta = variables("r d alpha beta")
Values = Mapping[Any, str | Operand]


class Question:
    def __init__(
        self,
        model: Model,
        inequalities: Sequence[Relation],
        on: Ranges | None,
        given: Relations,
        at: Values | None,
    ) -> None:
        self.inequalities, self.box, sides = inequalities, _box(model, on, at), as_relations(given)
        names = {each.name for each in self.box}
        self.model = model.at(eta="eta") if "eta" in names else model
        self.meanings = meanings(self.model)
        used = frozenset[str]().union(*(each.variables for each in (*inequalities, *sides)))
        self.quantities = [quantity for quantity in (alpha, beta) if quantity.name in used]
        self.about_drift = [each for each in sides if each.variables & {"alpha", "beta"}]
        plain = [each.subs(self.meanings) for each in sides if each not in self.about_drift]
        require_ranges(self.box, plain)

        scope = _possible(Scope(self.box, tuple(plain)))
        self.setting = self._in_words(replace(scope, given=(*scope.given, *self.about_drift)))
        for name, x in fixed_values(self.box).items():
            scope = scope.with_value(name, x)
        for name in self.model.parameters:  # One with no range may take any value.
            scope = scope.with_range(Range(name, None, None))
        self.scope = scope

    def _in_words(self, region: Scope) -> str:
        """What follows the inequalities in the statement."""
        words = f" for {region}" if region.box or region.given else ""
        if not self.quantities:
            return words
        drift = " and ".join(map(str, self.quantities))
        verb = "is" if len(self.quantities) == 1 else "are"
        return f"{words}, where {drift} {verb} the drift for {self.model}"

    def written_out(self, relation: Relation, case: Case) -> Relation:
        return case.put_in(relation.subs(self.meanings))

    def fault(self) -> Proof | None:
        """Why the model is not defined for all the values of its parameters, if it is not."""
        model = self.model.subs(self.scope.values)
        needs = parameter_domain(model.eta * model.gradient) if self.quantities else []
        if not needs or self.scope.is_empty():
            return None
        proof = self.scope.prove(needs)
        if proof.verdict != "refuted":
            return None if proof else proof
        witness = self.scope.completed(proof.witness or {})
        reason = f"The model has no value at {describe(witness)}. Leave that out of the ranges."
        return replace(proof, verdict="undefined", reason=reason, witness=witness)

    def cases(self) -> Iterator[Case]:
        for case in cases(self.model, self.quantities, self.scope):
            claims = [self.written_out(each, case) for each in self.inequalities]
            sides = [self.written_out(each, case) for each in self.about_drift]
            require_ranges(self.box, [*claims, *sides])
            scope = case.scope.where(*sides)
            if not (sides and scope.is_empty()):
                yield replace(case, scope=scope)

    def empty(self) -> EmptyRegion:
        return EmptyRegion(
            f"The region is empty: no point is left{self.setting}. "
            "Check the ranges and the side conditions."
        )


def _box(model: Model, on: Ranges | None, at: Values | None) -> Box:
    """The values and the ranges, with one of r2 turned into one of r."""
    values = [(name, require_defined(x, {})) for name, x in exact_point(at or {}).items()]
    box = (*(Range(name, x, x) for name, x in values), *as_box(on))
    box = tuple(_of_norm(each) if each.name == "r2" else each for each in box)
    names = [each.name for each in box]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"`{name}` has both a value and a range, or two. Give one.")
        if name in ("alpha", "beta"):
            raise InputError(f"With a model, `{name}` is its drift. Leave out its range.")
        if name in model.space.meanings:
            raise InputError(
                f"With a model, `{name}` is {model.space.meanings[name]}. Bound it with a side "
                "condition, or give your own variable another name."
            )
    return box


def _of_norm(square: Range) -> Range:
    _, low, high = square
    if high and sign_of(folded(high)) not in (0, 1):
        raise EmptyRegion("The region is empty: r2 is the squared norm. Give it values from 0 up.")
    if not low or sign_of(folded(low)) == -1:
        low = formula(0)
    return Range("r", tidied(sqrt(low)), high and tidied(sqrt(high)))


def _possible(scope: Scope) -> Scope:
    """The part where the variables that it has can be a state and a dimension."""
    if scope.names >= {"r", "s"}:
        scope = among_states(scope)
    elif "r" in scope.names:
        scope = scope.where(r >= 0)
    return scope.where(d >= 2) if "d" in scope.names else scope
