"""`prove` and `bound` for formulas in a model's drift. They go case by case."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import product
from math import floor
from pathlib import Path
from time import monotonic
from typing import Any

from ..certify.budget import OutOfTime, by_deadline, deadline_in
from ..certify.certificate import save_certificates
from ..certify.exclusive import exclusive
from ..certify.extrema import Extrema, Extremum, bound
from ..certify.kernel.exact import Point, in_region
from ..certify.kernel.problem import Problem
from ..certify.prover import BOXES, EmptyRegion, Proof, Verdict, both_sides
from ..certify.region import Ranges, Relations, as_box, as_relations, names_in, ranges_of
from ..certify.values import describe, truth, value
from ..errors import InputError
from ..formula import Operand, Relation, formula, latex
from ..formula.lets import Lets, written_out
from ..formula.logic import all_of
from ..model import Model, as_model
from ..model.names import definitions_for_model
from .cases import Case
from .failures import TooLarge, Unconfirmed
from .question import Question, Values

_LATE = "The time ran out while the drift was derived. Give more, or fewer parameters."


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
        return all_of(self.inequalities) + self.setting

    def __str__(self) -> str:
        return f"{self.verdict}: {self.claim}\n{self.reason}"

    def to_data(self) -> dict[str, Any]:
        parts = [proof.to_data() for proof in self.cases]
        witness = {name: str(x) for name, x in (self.witness or {}).items()}
        return {
            "verdict": self.verdict,
            "claim": self.claim,
            "reason": self.reason,
            "witness": None if self.witness is None else witness,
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
    let: Lets | None = None,
    boxes: int = BOXES,
    timeout: float | None = None,
) -> ModelProof:
    """As `prove`, with `alpha` and `beta` standing for the model's drift. `at` gives values.

    >>> prove_for("linear", "beta >= 0", on={"s": (0, 1)}).verdict
    'proved'
    """
    deadline, model = deadline_in(timeout), as_model(model)
    named = definitions_for_model(let, taken=[*names_in(on, at), *model.parameters])
    inequalities, sides = as_relations(claim, named), as_relations(given, named)
    question = Question(model, inequalities, ranges_of(as_box(on, named)), sides, at)

    def result(
        verdict: Verdict, reason: str, proofs: Sequence[Proof], witness: Point | None = None
    ) -> ModelProof:
        return ModelProof(inequalities, question.setting, verdict, reason, witness, proofs)

    proofs: list[tuple[Case, Proof]] = []
    doubts: list[ModelProof] = []

    def failure() -> ModelProof | None:
        if (fault := question.fault()) is not None:
            return result(fault.verdict, fault.reason, [fault], fault.witness)
        for case in question.cases():
            claims = [question.written_out(each, case) for each in inequalities]
            proof = case.scope.prove(claims, boxes, max(deadline - monotonic(), 1e-3))
            witness = _whole(proof.witness, case)
            why = proof.reason
            if proof.verdict == "refuted":
                if found := _counterexample(claims, case, proof.witness or {}):
                    return result("refuted", both_sides(*found), [proof], found[1])
                why = f"It fails at {describe(witness or {})}, but that d is no whole number."
            reason = f"{why}\nWith the drift written out: {_described(case, proof)}"
            if proof.verdict == "undefined":
                return result("undefined", reason, [proof], witness)
            proofs.append((case, proof))
            if not proof:
                doubts.append(result("unknown", reason, [proof]))
        return None

    try:
        if (failed := by_deadline(deadline, failure)) is not None:
            return failed
    except OutOfTime:
        doubts.append(result("unknown", _LATE, []))
    except Unconfirmed as error:
        return result("unknown", f"{error} Try narrower ranges for the parameters.", [])
    except TooLarge as error:
        return result("unknown", f"{error} Give some of the parameters values.", [])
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
    let: Lets | None = None,
    digits: int = 10,
    boxes: int = BOXES // 10,
    timeout: float | None = None,
) -> Extrema:
    """As `bound`, with `alpha` and `beta` standing for the model's drift. `at` gives values.

    >>> print(bound_for("linear", "beta", on={"s": (0, "1/2")}))  # doctest: +ELLIPSIS
    beta for 0 <= s <= 1/2, ...
    Proved: the formula lies between 0.5 and 1.
    """
    deadline, model = deadline_in(timeout), as_model(model)
    named = definitions_for_model(let, taken=[*names_in(on, at), *model.parameters])
    f, sides = written_out(formula(expr), named), as_relations(given, named)
    question = Question(model, [f >= 0], ranges_of(as_box(on, named)), sides, at)
    region = question.setting.removeprefix(" for ").removeprefix(", ")
    try:
        if (fault := by_deadline(deadline, question.fault)) is not None:
            return Extrema(f, region, fault)
        parts, found = by_deadline(deadline, lambda: list(question.cases())), []
    except OutOfTime:
        whole = Problem((formula(0) >= 0,), question.box)
        return Extrema(f, region, Proof(whole, "unknown", _LATE, open_boxes=[question.box]))
    if not parts:
        raise question.empty()
    for i, case in enumerate(parts):
        seconds = max(deadline - monotonic(), 1e-3) / (len(parts) - i)
        in_full = question.written_out(f >= 0, case).lhs
        one = bound(in_full, **case.scope.region, digits=digits, boxes=boxes, timeout=seconds)
        if not one.domain:
            return Extrema(f, region, replace(one.domain, witness=_whole(one.domain.witness, case)))
        found.append([_placed(end, case) for end in (one.min, one.max) if end])
    minima, maxima = zip(*found, strict=True)
    return Extrema(f, region, one.domain, _least(minima), _greatest(maxima))


def _counterexample(
    inequalities: Sequence[Relation], case: Case, witness: Point
) -> tuple[Relation, Point] | None:
    """The inequality that fails at a witness, once its dimension is made a whole number."""
    points, scope = [witness], case.scope
    if "d" in witness and not witness["d"].is_integer:
        below = floor(value(witness["d"]))
        points = [{**witness, "d": formula(whole)} for whole in (below, below + 1)]
    for point, inequality in product(points, inequalities):
        fails = truth(inequality.subs(point)) is False
        if (
            fails
            and in_region(point, scope.box, ())
            and all(truth(g.subs(point)) for g in scope.given)
        ):
            return inequality, scope.completed(point)
    return None


def _placed(end: Extremum, case: Case) -> Extremum:
    if end.escape:
        return replace(end, escape=replace(end.escape, path=case.scope.completed(end.escape.path)))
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
