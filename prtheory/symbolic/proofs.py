"""`prove` and `bound` for formulas in a model's drift. They go case by case."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from math import inf
from pathlib import Path
from time import monotonic
from typing import Any

from ..certify.certificate import save_certificates
from ..certify.exclusive import exclusive
from ..certify.extrema import Bounds, Extremum, bound
from ..certify.kernel.exact import Point, holds
from ..certify.kernel.goal import Fact, Range, fixed_values
from ..certify.prover import BOXES, EmptyRegion, Proof, Verdict, both_sides
from ..certify.region import Ranges, Relations, as_box, as_relations, require_ranges
from ..certify.scope import Scope
from ..certify.values import describe, exact_point, require_defined
from ..errors import InputError
from ..formula import Operand, Relation, formula, latex, variables
from ..model import Model, as_model
from .cases import Case, among_states, cases
from .failures import Unconfirmed
from .sectors import parameter_domain

r, d, alpha, beta = variables("r d alpha beta")
Values = Mapping[Any, str | Operand]


@dataclass(frozen=True)
class ModelProof:
    """The outcome of `prove_for`. It is true only if the verdict is "proved"."""

    inequalities: tuple[Relation, ...]  #: as they were given, in alpha and beta
    setting: str  #: the region and the model, in words
    verdict: Verdict
    reason: str
    witness: Point | None = None
    #: the proof of each case, with the drift written out; without a proof, the case that failed
    cases: Sequence[Proof] = field(default=(), repr=False)

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    @property
    def claim(self) -> str:
        return " and ".join(map(str, self.inequalities)) + self.setting

    def __str__(self) -> str:
        return f"{self.verdict}: {self.claim}\n{self.reason}"

    def to_data(self) -> dict[str, Any]:
        parts = [proof.to_data() for proof in self.cases]
        return {
            "verdict": self.verdict,
            "claim": self.claim,
            "reason": self.reason,
            "witness": None
            if self.witness is None
            else {k: str(x) for k, x in self.witness.items()},
            "open_boxes": [box for part in parts for box in part["open_boxes"]],
            "cases": [part["claim"] for part in parts],
        }

    def save(self, path: str | Path) -> None:
        """Write the certificates of all the cases to one file."""
        if not self:
            raise InputError(f"The verdict is {self.verdict}, so there is no certificate to save.")
        save_certificates([each.certificate for each in self.cases if each.certificate], path)

    def _repr_markdown_(self) -> str:
        claim = r",\quad ".join(map(latex, self.inequalities))
        return f"**{self.verdict}**: $\\displaystyle {claim}$ `{self.setting.strip(' ,')}`"


@exclusive
def prove_for(
    model: Model | str,
    claim: Relations,
    *,
    on: Ranges | None = None,
    given: Relations = (),
    at: Values | None = None,
    boxes: int = BOXES,
    timeout: float | None = None,
) -> ModelProof:
    """As `prove`, with `alpha` and `beta` standing for the model's drift. `at` gives values.

    >>> prove_for("linear", "beta >= 0", on={"s": (0, 1)}).verdict
    'proved'
    """
    deadline, inequalities = monotonic() + (timeout or inf), as_relations(claim)
    question = _Question(as_model(model), inequalities, on, given, at)

    def result(
        verdict: Verdict, reason: str, proofs: Sequence[Proof], witness: Point | None = None
    ) -> ModelProof:
        return ModelProof(inequalities, question.setting, verdict, reason, witness, proofs)

    if (fault := question.fault()) is not None:
        return result(fault.verdict, fault.reason, [fault], fault.witness)
    proofs, doubts = [], []
    try:
        for case in question.cases():
            written_out = [case.put_in(each) for each in inequalities]
            proof = case.scope.prove(written_out, boxes, max(deadline - monotonic(), 1e-3))
            witness = _whole(proof.witness, case)
            if proof.verdict == "refuted" and witness is not None:
                broken = next(x for x in written_out if not holds(Fact.of(x), witness))
                return result("refuted", both_sides(broken, witness), [proof], witness)
            reason = f"{proof.reason}\nWith the drift written out: {_described(case, proof)}"
            if proof.verdict == "undefined":
                return result("undefined", reason, [proof], witness)
            proofs.append((case, proof))
            if not proof:
                doubts.append(result("unknown", reason, [proof]))
    except Unconfirmed as error:
        return result("unknown", f"{error} Try narrower ranges for the parameters.", [])
    except EmptyRegion:
        return result("unknown", "It could not be confirmed that one of the cases is empty.", [])
    if doubts:
        return doubts[0]
    if not proofs:
        raise question.empty()
    lines = [
        "With the drift derived from the update rule, the checker accepts a proof of:",
        *(f"  {_described(case, proof)}" for case, proof in proofs),
    ]
    return result("proved", "\n".join(lines), [proof for _, proof in proofs])


@exclusive
def bound_for(
    model: Model | str,
    expr: str | Operand,
    *,
    on: Ranges | None = None,
    given: Relations = (),
    at: Values | None = None,
    digits: int = 10,
    boxes: int = BOXES // 10,
    timeout: float | None = None,
) -> Bounds:
    """As `bound`, with `alpha` and `beta` standing for the model's drift. `at` gives values."""
    deadline, f = monotonic() + (timeout or inf), formula(expr)
    question = _Question(as_model(model), [f >= 0], on, given, at)
    region = question.setting.removeprefix(" for ").removeprefix(", ")
    if (fault := question.fault()) is not None:
        return Bounds(f, region, fault)
    parts, found = list(question.cases()), []
    if not parts:
        raise question.empty()
    for i, case in enumerate(parts):
        seconds = max(deadline - monotonic(), 1e-3) / (len(parts) - i)
        written_out = case.put_in(f >= 0).lhs
        one = bound(written_out, **case.scope.region, digits=digits, boxes=boxes, timeout=seconds)
        if not one.domain:
            return Bounds(f, region, replace(one.domain, witness=_whole(one.domain.witness, case)))
        found.append([_placed(end, case) for end in (one.min, one.max) if end])
    minima, maxima = zip(*found, strict=True)
    return Bounds(f, region, one.domain, _least(minima), _greatest(maxima))


def _placed(end: Extremum, case: Case) -> Extremum:
    solved = {name: str(x) for name, x in case.scope.solved if end.sharp}
    return replace(end, at=_whole(end.at, case), near={**solved, **end.near})


def _least(minima: Sequence[Extremum]) -> Extremum:
    lowest = min(minima, key=lambda end: (Decimal(end.low), not end.sharp))
    reached = min([lowest, *minima], key=lambda end: Decimal(end.high))
    return replace(lowest, high=reached.high, at=reached.at, near=reached.near)


def _greatest(maxima: Sequence[Extremum]) -> Extremum:
    highest = max(maxima, key=lambda end: (Decimal(end.high), end.sharp))
    reached = max([highest, *maxima], key=lambda end: Decimal(end.low))
    return replace(highest, low=reached.low, at=reached.at, near=reached.near)


def _whole(point: Point | None, case: Case) -> Point | None:
    return None if point is None else case.scope.completed(point)


def _described(case: Case, proof: Proof) -> str:
    values = case.scope.values
    return f"{proof.problem} ({describe(values)})" if values else str(proof.problem)


class _Question:
    """Inequalities about a model on a region, as a user gave them."""

    def __init__(
        self,
        model: Model,
        inequalities: Sequence[Relation],
        on: Ranges | None,
        given: Relations,
        at: Values | None,
    ) -> None:
        self.inequalities, sides = inequalities, as_relations(given)
        values = {name: require_defined(x, {}) for name, x in exact_point(at or {}).items()}
        box = as_box(on)
        if twice := sorted(values.keys() & {each.name for each in box}):
            raise InputError(f"`{twice[0]}` has both a value and a range. Give one.")
        box = (*(Range(name, x, x) for name, x in values.items()), *box)
        names = {each.name for each in box}
        if taken := sorted(names & {"alpha", "beta"}):
            raise InputError(f"With a model, `{taken[0]}` is its drift. Leave out its range.")

        stepped = "eta" in names and "eta" not in model.parameters
        self.model = model.at(eta="eta") if stepped else model
        self.step = {} if "eta" in names else {"eta": model.eta}
        used = frozenset[str]().union(*(each.variables for each in (*inequalities, *sides)))
        self.quantities = [quantity for quantity in (alpha, beta) if quantity.name in used]
        self.box = box
        self.about_drift = [each for each in sides if each.variables & {"alpha", "beta"}]
        plain = [each.subs(self.step) for each in sides if each not in self.about_drift]
        require_ranges(box, plain)

        scope = _possible(Scope(box, tuple(plain)))
        region = str(replace(scope, given=(*scope.given, *self.about_drift)))
        shown = self.model.subs(fixed_values(box)) if "eta" in values else self.model
        drift = " and ".join(map(str, self.quantities))
        verb = "is" if len(self.quantities) == 1 else "are"
        self.setting = f" for {region}" if region else ""
        if drift:
            self.setting += f", where {drift} {verb} the drift for {shown}"
        for name, x in fixed_values(box).items():
            scope = scope.with_value(name, x)
        for name in self.model.parameters:  # One with no range is in the way only if it matters.
            scope = (
                scope if name in names or not drift else scope.with_range(Range(name, None, None))
            )
        self.scope = scope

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
            case = replace(
                case, means={**case.means, **{formula(k): x for k, x in self.step.items()}}
            )
            sides = [case.put_in(each) for each in self.about_drift]
            require_ranges(self.box, [*map(case.put_in, self.inequalities), *sides])
            scope = case.scope.where(*sides)
            if not (sides and scope.is_empty()):
                yield replace(case, scope=scope)

    def empty(self) -> EmptyRegion:
        return EmptyRegion(
            f"The region is empty: no point is left{self.setting}. "
            "Check the ranges and the side conditions."
        )


def _possible(scope: Scope) -> Scope:
    """The part where the variables that it has can be a state and a dimension."""
    if scope.names >= {"r", "s"}:
        scope = among_states(scope)
    elif "r" in scope.names:
        scope = scope.where(r >= 0)
    return scope.where(d >= 2) if "d" in scope.names else scope
