"""A user's inequalities about a model's drift, and the cases into which their region falls."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..certify.kernel.exact import sign_of
from ..certify.kernel.goal import Box, Range, conditions, fixed_values
from ..certify.prover import EmptyRegion, Proof
from ..certify.region import Ranges, Relations, as_box, as_relations, require_ranges
from ..certify.scope import Scope, tidied
from ..certify.values import describe, exact_point, require_defined
from ..errors import InputError
from ..formula import Operand, Relation, formula, sqrt, var, variables
from ..formula.tree import folded
from ..model import Model, StateSpace
from ..model.overlaps import Overlaps
from .cases import Case, among_states, cases, on_its_norms
from .exact.domain import parameter_domain
from .integrand import meanings
from .place import as_dimension

r, s, d = variables("r s d")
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
        model.design.require_invariant()
        self.inequalities, self.box, sides = inequalities, _box(model, on, at), as_relations(given)
        names = {each.name for each in self.box}
        if "eta" in names and "d" in model.eta.variables and "eta" not in model.parameters:
            raise InputError(f"`eta` has both the value {model.eta} and a range. Give one.")
        self.model = model.at(eta="eta") if "eta" in names else model
        self.meanings = meanings(self.model)
        parts = (each.subs(self.meanings) for each in (*inequalities, *sides))
        used = frozenset[str]().union(*(each.variables for each in parts))
        drifts = [entry.increment for entry in model.space.entries]
        if foreign := sorted(name for name in used - {*drifts} if _is_drift(model, name)):
            raise InputError(f"This model has no drift `{foreign[0]}`. Use {', '.join(drifts)}.")
        known = {*used, *self.model.parameters, *model.space.variables, *self.meanings, "d"}
        if unused := sorted(exact_point(at or {}).keys() - known):
            raise InputError(
                f"`{unused[0]}` has a value, but neither the claim nor the model has that name. "
                "Leave it out, or give it as the option of that name."
            )
        self.quantities = [var(name) for name in drifts if name in used]
        self.about_drift = [x for x in sides if x.subs(self.meanings).variables & {*drifts}]
        plain = [each.subs(self.meanings) for each in sides if each not in self.about_drift]
        require_ranges(self.box, plain)

        scope = _possible(Scope(self.box, tuple(plain)), model.space)
        self.setting = self._in_words(replace(scope, given=(*scope.given, *self.about_drift)))
        for name, x in fixed_values(self.box).items():
            scope = scope.with_value(name, formula(as_dimension(x)) if name == "d" else x)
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
        update = model.update
        needs = parameter_domain(model, *model.gradients)
        for margin, strict in (*conditions(update.eta), *conditions(update.decay)):
            needs.append(margin > 0 if strict else margin >= 0)
        if not self.quantities or not needs or self.scope.is_empty():
            return None
        require_ranges(self.box, [need for need in needs if "d" in need.variables])
        needs = [self.scope.put_in(need) for need in needs]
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
    box = tuple(_of_variable(model.space, each) for each in box)
    # On the sphere a norm needs no range.
    missing = [name for name in model.space.fixed if name not in {each.name for each in box}]
    box = (*box, *(Range(name, formula(1), formula(1)) for name in missing))
    names = [each.name for each in box]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"`{name}` has both a value and a range, or two. Give one.")
        if _is_drift(model, name):
            raise InputError(f"With a model, `{name}` is its drift. Leave out its range.")
        if name in model.space.meanings:
            raise InputError(
                f"With a model, `{name}` is {model.space.meanings[name]}. Bound it with a side "
                "condition, or give your own variable another name."
            )
    return box


def _is_drift(model: Model, name: str) -> bool:
    return bool(
        re.fullmatch(r"(alpha|beta)(\d\d)?" if model.space.numbered else "alpha|beta", name)
    )


def _of_variable(space: StateSpace, given: Range) -> Range:
    """The range of another name for a part of the state, as that of its variable."""
    meaning = space.meanings.get(given.name)
    if meaning is None or not Overlaps.is_name(space, given.name):
        return given
    return given._replace(name=meaning.name) if meaning.op == "var" else _of_norm(given)


def _of_norm(square: Range) -> Range:
    _, low, high = square
    if high and sign_of(folded(high)) not in (0, 1):
        raise EmptyRegion("The region is empty: r2 is the squared norm. Give it values from 0 up.")
    if not low or sign_of(folded(low)) == -1:
        low = formula(0)
    return Range("r", tidied(sqrt(low)), high and tidied(sqrt(high)))


def _possible(scope: Scope, space: StateSpace) -> Scope:
    """The part where the variables that it has can be a state and a dimension."""
    if scope.names >= set(space.variables):
        scope = among_states(scope, space)
    elif space.single:
        scope = on_its_norms(scope, space)
        scope = scope.where(r >= 0) if "r" in scope.names else scope
        scope = scope.where(s >= 0) if space.complex and "s" in scope.names else scope
    else:
        missing = [name for name in space.variables if name not in scope.names]
        raise InputError(f"`{missing[0]}` has no range. Give each overlap a range or a value.")
    least = 2 if space.single else space.vectors + space.signals
    return scope.where(d >= least) if "d" in scope.names else scope
