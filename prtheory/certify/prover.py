"""`prove`: decide an inequality on a region."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, Literal

from ..errors import InputError
from ..formula import Expr, Operand, Relation, formula, latex
from ..formula.lets import Lets
from ..formula.logic import Compound, plain_parts
from .budget import Budget, OutOfTime, by_deadline, deadline_in
from .certificate import Certificate, recheck, save_certificates
from .exclusive import exclusive
from .kernel.checker import FORMAT, check
from .kernel.exact import Point
from .kernel.goal import Box, Fact, Goal, Invalid
from .kernel.problem import Problem, describe_region
from .kernel.rules import Step, apply
from .refute.charts import Descents
from .refute.undefined import Fault, find_fault
from .region import End, Ranges, Relations, as_problem
from .samples import centre, corners, value_at
from .search.box_bound import size as length
from .search.equations import equations
from .search.strategy import ProofSearch
from .values import approximately, describe, enclose, rough, truth

Verdict = Literal["proved", "refuted", "undefined", "unknown"]
BOXES = 200_000
_AT_ONCE, _FIRST_ROUND = 500, 1500  # boxes
_LONG = 100  # nodes
_ADVICE = (
    "Try more time, a smaller region or a little slack. In Python, a substitution or a lemma "
    "may remove the difficulty."
)


class EmptyRegion(InputError):
    """No point meets the side conditions, so there is nothing to prove."""


@dataclass(frozen=True)
class Proof:
    """The outcome of `prove`. It is true only if the verdict is "proved"."""

    problem: Problem
    verdict: Verdict
    reason: str
    witness: Point | None = None  #: an exact point of the region, if refuted or undefined
    open_boxes: Sequence[Box] = ()  #: if unknown, where; if undefined, maybe a box around the fault
    certificate: Certificate | None = field(default=None, repr=False)
    boxes: int = 0  #: how much of the budget was used

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def __str__(self) -> str:
        return f"{self.verdict}: {self.problem}\n{self.reason}"

    def to_data(self) -> dict[str, Any]:
        """The result as JSON holds it. Numbers are exact formulas, as text."""
        return {
            "verdict": self.verdict,
            "claim": str(self.problem),
            "reason": self.reason,
            "witness": None
            if self.witness is None
            else {k: str(x) for k, x in self.witness.items()},
            "open_boxes": [
                {name: [str(low or "-inf"), str(high or "inf")] for name, low, high in box}
                for box in self.open_boxes[:100]
            ],
        }

    def save(self, path: str | Path) -> None:
        if self.certificate is None:
            raise InputError(f"The verdict is {self.verdict}, so there is no certificate to save.")
        save_certificates([self.certificate], path)

    def at(self, **values: str | Operand) -> Lemma:
        """This inequality as a lemma, with formulas in the place of some of its variables."""
        return Lemma(self, {name: formula(value) for name, value in values.items()})

    def _repr_markdown_(self) -> str:
        claim = r",\quad ".join(map(latex, self.problem.inequalities))
        region = describe_region(self.problem.box, self.problem.given)
        return f"**{self.verdict}**: $\\displaystyle {claim}$ for `{region}`\n\n`{self.reason}`"


@dataclass(frozen=True)
class Lemma:
    proof: Proof
    values: Mapping[str, Expr]


@dataclass(frozen=True)
class Substitution:
    """Write `old` as the formula `path`, in which `new` runs over the range `between`."""

    old: str | Expr
    path: str | Expr
    new: str | Expr
    between: tuple[End, End]

    def steps(self) -> Iterator[Step]:
        old, path, new, a, b = (
            str(formula(x or 0)) for x in (self.old, self.path, self.new, *self.between)
        )
        yield from (("substitute", old, path, new, *ends) for ends in ((a, b), (b, a)))


@exclusive
def prove(
    claim: Relations,
    *,
    on: Ranges | None = None,
    given: Relations = (),
    substitutions: Sequence[Substitution] = (),
    lemmas: Sequence[Proof | Lemma] = (),
    let: Lets | None = None,
    boxes: int = BOXES,
    timeout: float | None = None,
) -> Proof:
    """Decide whether inequalities are defined and true at every point of a region.

    The region is the box `on`, cut down by the side conditions `given`. `let` gives names to
    formulas. The search ends with "unknown" after about `boxes` boxes. After `timeout` seconds
    all work does, the check of the proof included. An empty region is an error.

    >>> prove("sin(x) >= 2x/π", on={"x": (0, "pi/2")}).verdict
    'proved'
    """
    budget = Budget(deadline_in(timeout))
    attempt = _Attempt(as_problem(claim, on, given, let), budget)
    try:
        result = by_deadline(budget.deadline, lambda: attempt.run(boxes, substitutions, lemmas))
    except OutOfTime:
        if timeout is None:  # The limit is a caller's, who must not take this for an answer.
            raise
        result = attempt.unknown("The time ran out")
    return replace(result, boxes=budget.used)


def prove_with(problem: Problem, found: Mapping[Goal, list[Step]], boxes: int) -> Proof:
    """Decide a problem, when proofs of some of its goals are at hand. A caller keeps the time."""
    attempt = _Attempt(problem, Budget())
    attempt.search.proofs.update(found)
    return attempt.run(boxes, (), ())


class _Attempt:
    """Looks for a counterexample and for a proof in turn, with growing budgets."""

    def __init__(self, problem: Problem, budget: Budget) -> None:
        self.problem, self.budget, self.search = problem, budget, ProofSearch(budget)
        self.domain, self.truth = problem.domain_goals(), problem.truth_goals()
        #: for each case of the region, the goal that it has no point
        self.nowhere = [Goal(formula(-1), False, problem.box, facts) for facts in problem.cases]
        goals = (*self.nowhere, *self.domain, *self.truth)
        self.descents = {goal: Descents([goal], budget) for goal in goals}
        self.hints: list[list[Step]] = []
        self.point: Point | None = None

    def run(
        self, boxes: int, substitutions: Sequence[Substitution], lemmas: Sequence[Proof | Lemma]
    ) -> Proof:
        self.hints += [[self._lemma(each)] for each in lemmas]
        self.hints += [list(each.steps()) for each in substitutions]
        # One Taylor model of a long formula costs as much as hundreds of boxes.
        longest = max((length(goal.f) for goal in self.truth), default=0)
        at_once = min(_AT_ONCE if longest < _LONG else 100 * longest, boxes)
        if not self.hints and (result := self._at_once(at_once)) is not None:
            return result
        size = _FIRST_ROUND
        while self.budget.used < boxes and size < 64 * boxes:
            if (result := self.round(min(size, boxes - self.budget.used))) is not None:
                return result
            self.search.patience += 1
            size *= 4
        return self.unknown("The search ended")

    def _lemma(self, lemma: Proof | Lemma) -> Step:
        proof, values = (lemma, {}) if isinstance(lemma, Proof) else (lemma.proof, lemma.values)
        if proof.certificate is None:
            raise InputError(f"The lemma {proof.problem} is {proof.verdict}. Prove it first.")
        steps = iter(proof.certificate["proof"])
        for goal in (*proof.problem.domain_goals(), *proof.problem.truth_goals()):
            self.search.proofs[goal] = [step for _, step in replay(goal, steps)]
        at = {each.name: str(values.get(each.name, each.name)) for each in proof.problem.box}
        return "lemma", proof.problem.to_data(), at

    def _at_once(self, limit: int) -> Proof | None:
        """A first try, before any time goes into looking for a counterexample."""
        unproved = [goal for goal in (*self.domain, *self.truth) if goal not in self.search.proofs]
        if not all(self.search.prove_quickly(goal, limit) for goal in unproved):
            return None
        self.point = self._plain_point()
        self._look_for_a_point(_FIRST_ROUND)
        return self._finished()

    def _counterexample(self, goal: Goal, size: int) -> Point | None:
        """A descent on a long formula costs more than most proofs, so it waits for a round."""
        if size == _FIRST_ROUND and length(goal.f) >= _LONG:
            from .refute.swarm import plain_failure

            return plain_failure(goal)
        return self.descents[goal].refute(self.budget.used + size // 30)

    def round(self, size: int) -> Proof | None:
        budget, search, problem = self.budget, self.search, self.problem
        for goal in self.domain:
            if not search.prove(goal, budget.used + size // 4) and (
                fault := find_fault(problem, self.descents[goal], budget.used + size // 4)
            ):
                return _undefined(problem, fault)
        self._look_for_a_point(size)
        unproved = [goal for goal in self.truth if goal not in search.proofs]
        for goal in unproved:
            if goal in search.advancing:  # Its paving will come upon a failure, if there is one.
                continue
            if (witness := self._counterexample(goal, size)) is not None:
                claim = next(c for c in problem.inequalities if goal in problem.goals_of(c))
                return Proof(problem, "refuted", both_sides(claim, witness), witness)
        for goal in unproved:
            if steps := self._with_hints(goal, self.hints, budget.used + size):
                search.proofs[goal] = steps
        return self._finished()

    def _finished(self) -> Proof | None:
        goals, proofs = (*self.domain, *self.truth), self.search.proofs
        if self.point is None or not all(goal in proofs for goal in goals):
            return None
        steps = [step for goal in goals for step in proofs[goal]]
        return _checked(self.problem, self.point, steps, self.budget)

    def _look_for_a_point(self, size: int) -> None:
        budget, problem = self.budget, self.problem
        for goal in self.nowhere:
            if self.point is None:
                self.point = self.descents[goal].refute(budget.used + size // 4)
        if self.point is None and all(
            self.search.prove(goal, budget.used + size // 2) for goal in self.nowhere
        ):
            raise EmptyRegion(
                f"The region is empty: no point has {describe_region(problem.box, problem.given)}. "
                "Check the ranges and the side conditions."
            )

    def _with_hints(self, goal: Goal, hints: list[list[Step]], limit: int) -> list[Step] | None:
        """Apply the user's lemmas and substitutions in turn, and search for the rest."""
        if not hints:
            return self.search.prove(goal, limit)
        for step in hints[0]:
            try:
                *sides, main = apply(goal, step)
            except Invalid as error:
                raise InputError(f"The {step[0]} step does not apply: {error}.") from None
            if all(self.search.prove(side, limit) for side in sides) and (
                rest := self._with_hints(main, hints[1:], limit)
            ):
                return [step, *(each for side in sides for each in self.search.proofs[side]), *rest]
        return None

    def _plain_point(self) -> Point | None:
        """A corner or the centre of the box, if it is plainly in the region."""
        box = self.problem.box
        for point in chain(islice(corners(box), 1), map(centre, [box])):
            if any(_plainly_in(point, facts) for facts in self.problem.cases):
                return point
        return None

    def unknown(self, why: str) -> Proof:
        if self.point is None and self._plain_point() is None:
            reason = f"{why} before any point of the region was found. The region may be empty."
            if any(equations(goal.box, goal.given) for goal in self.nowhere):
                reason += " An equation needs an exact solution. Try abs(g - h) <= 1e-9 for g = h."
            return Proof(self.problem, "unknown", reason, open_boxes=[self.problem.box])
        goal = next((g for g in (*self.domain, *self.truth) if g not in self.search.proofs), None)
        if goal is None:
            reason = f"{why} before the checker had finished with the proof. Give it more time."
            return Proof(self.problem, "unknown", reason, open_boxes=[self.problem.box])
        boxes = self.descents[goal].open_boxes or [goal.box]
        what = (
            "the claim"
            if goal in self.truth
            else f"{goal.f} {'>' if goal.strict else '>='} 0, which the formula needs,"
        )
        shown = "".join(dict.fromkeys(f"\n  {_rough_box(box)}" for box in boxes[:3]))
        count = f"{len(boxes):,} boxes, of which the worst are" if len(boxes) > 3 else "these boxes"
        reason = f"{why} with {what} still open on {count}:{shown}\n{_ADVICE}"
        return Proof(self.problem, "unknown", reason, open_boxes=boxes)


def _undefined(problem: Problem, fault: Fault) -> Proof:
    at = f"about {describe(rough(fault.point, 15))}" if fault.box else describe(fault.point)
    reason = f"There is {fault.what}{f', at {at}' if at else ''}."
    if at:
        reason += ' To leave points out, add a side condition, as in --given "x > 0".'
    return Proof(problem, "undefined", reason, fault.point, [fault.box] if fault.box else [])


def _plainly_in(point: Point, facts: Sequence[Fact]) -> bool:
    """Whether a point of the box meets the facts, by a test that takes no time."""
    margins = (value_at(margin, point) for margin, _ in facts)
    return all(
        value is not None and (value > 0 if fact.strict else value >= 0)
        for fact, value in zip(facts, margins, strict=True)
    )


def both_sides(relation: Relation, witness: Point) -> str:
    """The values of the two sides at a point, in a sentence. With `or`, those of each part."""
    if isinstance(relation, Compound) and relation.word == "=":
        return both_sides(relation.parts[0], witness)
    if isinstance(relation, Compound):
        lines = [f"At {describe(witness)}, these parts fail:" if witness else "These parts fail:"]
        for part in dict.fromkeys(plain_parts(relation)):
            if truth(part.subs(witness)) is False:
                left, right = (approximately(side, witness, 10) for side in (part.lhs, part.rhs))
                lines.append(f"  {part}: the left side is {left} and the right side is {right}")
        return "\n".join(lines)
    left, right, gap = (
        approximately(side, witness, digits)
        for side, digits in (
            (relation.lhs, 10),
            (relation.rhs, 10),
            (relation.lhs - relation.rhs, 4),
        )
    )
    where = f"At {describe(witness)}, the" if witness else "The"
    return f"{where} left side is {left} and the right side is {right}; left − right = {gap}."


def _checked(problem: Problem, point: Point, steps: list[Step], budget: Budget) -> Proof:
    """A search ends in "proved" only if the checker accepts the certificate as a file holds it."""
    at = {name: str(x) for name, x in point.items()}
    written = {"format": FORMAT, "problem": problem.to_data(), "point": at, "proof": steps}
    certificate = json.loads(json.dumps(written))

    def timed() -> Iterator[Step]:
        for step in certificate["proof"]:
            budget.spend(0)
            yield step

    try:
        if check({**certificate, "proof": timed()}) != problem:
            raise Invalid("it is for another problem")
    except Invalid as error:
        return Proof(problem, "unknown", f"The checker rejects the proof that was found: {error}.")
    return _accepted(problem, certificate)


def from_a_store(problem: Problem, stored: Iterable[Certificate]) -> Proof | None:
    """The proof by a stored certificate, if the checker accepts one for this very problem."""
    for each in stored:
        fits = each.get("format") == FORMAT and each.get("problem") == problem.to_data()
        if fits and recheck(each, problem):
            return _accepted(problem, each)
    return None


def _accepted(problem: Problem, certificate: Certificate) -> Proof:
    steps = len(certificate["proof"])
    count = "1 step" if steps == 1 else f"{steps:,} steps"
    reason = f"It is defined and true on the whole region. The checker accepts the proof ({count})."
    return Proof(problem, "proved", reason, certificate=certificate)


def _rough_box(box: Box) -> str:
    def end(x: Expr | None, infinite: str) -> str:
        return f"{float(enclose(x).low):.8g}" if x else infinite

    return ", ".join(f"{name} in [{end(a, '-inf')}, {end(b, 'inf')}]" for name, a, b in box)


def replay(goal: Goal, steps: Iterator[Any]) -> Iterator[tuple[Goal, Step]]:
    """Take the steps of one goal's proof from a stream, each with the goal that it applies to."""
    goals = [goal]
    while goals:
        step = next(steps)
        yield goals[-1], step
        goals += apply(goals.pop(), step)[::-1]
