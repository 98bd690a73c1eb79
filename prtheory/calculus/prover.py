"""`prove`: decide a statement about every law, or about every process."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import chain, islice

from ..certify.budget import OutOfTime, by_deadline, deadline_in
from ..certify.certificate import Certificate
from ..certify.exclusive import exclusive
from ..certify.kernel.goal import Invalid, conditions
from ..certify.prover import EmptyRegion, both_sides
from ..certify.region import Ranges, Relations
from ..certify.values import describe
from ..errors import InputError
from ..formula import Relation, formula
from ..formula.functionals import is_plain, outer_functionals
from ..formula.lets import Lets
from ..formula.logic import Compound, parts_of, plain_parts
from .example import Evaluation, Example, NoValue
from .hints import Hint, as_hints
from .kernel.checker import FORMAT, check, derive, hypotheses
from .kernel.lemma import Lemma
from .kernel.rules import Step
from .proof import LemmaProof, accepted
from .search.generate import first_step, samples, simple_ones_first
from .search.linear import Linear
from .search.majorant import touching, with_room
from .search.moments import Moments, Shape
from .search.obligations import Obligations, Unproved
from .search.programme import Point, Programme
from .search.steps import steps_for
from .search.unaided import for_a_supremum, for_the_means, usual_steps
from .search.witness import examples_near
from .statement import States, as_lemma

BOXES = 30_000
_STAGES = (3, 8, 14, 22)  # digits
_FIRST_DRAWS, _DRAWS, _SAMPLES = 16, 400, 12
_CORRECTIONS = 4  # points at which a majorant fails, which go into the programme


def prove(
    claim: Relations,
    *,
    law: Ranges,
    on: Ranges | None = None,
    given: Relations = (),
    every: Ranges | None = None,
    state: States | None = None,
    by: Hint | Sequence[Hint] = (),
    let: Lets | None = None,
    boxes: int = BOXES,
    timeout: float | None = None,
) -> LemmaProof:
    """Decide a claim for every joint law of the variables in `law` that meets `given`.

    `on` has the ranges of the parameters. With a `state` the claim is about a process, and `by`
    gives the steps of a proof. `boxes` is the budget for each inequality in it.

    >>> prove("P(X >= 2) <= 1/5", law={"X": "-inf:inf"}, given=["E[X] = 0", "E[X^2] = 1"]).verdict
    'proved'
    """
    return decide(as_lemma(claim, law, on, given, every, state, let), by, boxes, timeout)


@exclusive
def decide(
    lemma: Lemma,
    by: Hint | Sequence[Hint] = (),
    boxes: int = BOXES,
    timeout: float | None = None,
    stored: Sequence[Certificate] = (),
) -> LemmaProof:
    """The same for a lemma that is built. Hypotheses that no law meets are an error.

    A `stored` certificate that the checker accepts for this lemma saves the search for a proof.
    """
    attempt = Attempt(lemma, boxes)
    try:
        return by_deadline(deadline_in(timeout), lambda: attempt.run(as_hints(by), stored))
    except OutOfTime:
        if timeout is None:  # The limit is a caller's, who must not take this for an answer.
            raise
        return attempt.unknown("The time ran out.")


def _accepted(lemma: Lemma, certificate: Certificate) -> LemmaProof | None:
    """The only way to "proved": the checker accepts a certificate, and it is of this lemma."""
    with suppress(Invalid):
        if (known := check(certificate)).lemma == lemma:
            return LemmaProof(lemma, "proved", accepted(known.log), None, certificate, known.log)
    return None


def _from_a_store(lemma: Lemma, stored: Sequence[Certificate]) -> LemmaProof | None:
    for each in stored:
        if each.get("lemma") == lemma.to_data() and (proof := _accepted(lemma, each)):
            return proof
    return None


class Refuted(Exception):
    def __init__(self, example: Example, claim: Relation) -> None:
        self.example, self.claim = example, claim


class Attempt:
    def __init__(self, lemma: Lemma, boxes: int) -> None:
        self.lemma, self.obligations = lemma, Obligations(boxes)
        self.failure: Unproved | None = None
        self.hints: Sequence[Hint] = ()
        self.is_met = False  #: whether an example has been seen to meet the hypotheses
        self.draws = simple_ones_first(lemma, _DRAWS)

    def run(self, hints: Sequence[Hint], stored: Sequence[Certificate] = ()) -> LemmaProof:
        self.hints = hints
        if (undefined := self.undefined()) is not None:
            return undefined
        try:
            proof = _from_a_store(self.lemma, stored) or self._proof(hints)
            if proof is None or not self.is_met:
                self._try_examples(until_met=proof is not None)
        except Refuted as found:
            sides = both_sides(found.example.put_in(found.claim), {})
            reason = f"It is false for {found.example}.\n{sides}"
            return LemmaProof(self.lemma, "refuted", reason, found.example)
        if not self.is_met:
            self.refuse_if_empty()
            return self.unknown("No law was found that meets the hypotheses. There may be none.")
        return proof or self.unknown("No proof and no counterexample was found.")

    def _proof(self, hints: Sequence[Hint]) -> LemmaProof | None:
        if hints:  # A proof of something false can take long to fail.
            self.look_at(islice(self.draws, _FIRST_DRAWS))
        try:
            steps = (
                steps_for(self.lemma, [*for_the_means(self.lemma), *hints])
                if hints
                else self._steps()
            )
            return None if steps is None else self.checked(self.lemma, steps)
        except InputError:  # That the claim is false matters more than that a step does not fit.
            self._try_examples(until_met=False)
            raise

    def undefined(self) -> LemmaProof | None:
        """Why a formula of the statement has no value at some point, if that is shown."""
        try:
            known = hypotheses(self.lemma, self.obligations)
            plain = (claim for claim in self.lemma.claims if not isinstance(claim, Compound))
            for margin, strict in (need for claim in plain for need in conditions(claim.margin)):
                if is_plain(margin) and margin.variables <= self.lemma.parameters:
                    known.show(margin > 0 if strict else margin >= 0)
        except Invalid as error:
            raise InputError(f"The statement cannot be used: {error}.") from None
        except Unproved as failure:
            proof = failure.proof
            at = None if proof is None else proof.witness
            if proof is not None and at is not None and at.keys() <= {*self.lemma.names}:
                where = f", which fails at {describe(at)}" if at else ", which is false"
                needs = f"To have a value, it needs {failure.claim}{where}."
                reason = proof.reason if proof.verdict == "undefined" else needs
                return LemmaProof(self.lemma, "undefined", reason)
        return None

    def checked(self, lemma: Lemma, steps: Sequence[Step]) -> LemmaProof | None:
        """The proof by these steps, with its certificate as a file would hold it."""
        if not self._follows(lemma, steps):
            return None
        written = {"format": FORMAT, "lemma": lemma.to_data(), "steps": steps}
        text = json.dumps({**written, "proof": self.obligations.parts})
        return _accepted(lemma, json.loads(text))

    def _follows(self, lemma: Lemma, steps: Sequence[Step]) -> bool:
        self.obligations.parts = []
        try:
            derive(lemma, steps, self.obligations)
        except Unproved as failure:
            self.failure = failure
            return False
        except Invalid as error:
            if lemma.state:
                raise InputError(f"The proof does not apply: {error}. Add a step to by=.") from None
            return False
        return True

    def _steps(self) -> list[Step] | None:
        """Steps for each claim, with no hint."""
        if self.lemma.state:
            return None
        found: list[Step] = []
        for claim in self.lemma.claims:
            for part in parts_of(claim, "="):
                alone = replace(self.lemma, claims=(part,))
                proposals = self._proposals(alone, part)
                steps = next((each for each in proposals if self._follows(alone, each)), None)
                if steps is None:
                    return None
                found += steps
        return found

    def _proposals(self, alone: Lemma, claim: Relation) -> Iterator[list[Step]]:
        if isinstance(claim, Compound) or not outer_functionals(claim):
            yield []
        elif hints := for_a_supremum(self.lemma, claim):
            yield steps_for(alone, hints)
        else:
            shape = Shape(alone, claim.margin)
            for moments in samples(shape, 1) if shape.is_usable else ():
                yield from self._by_programme(moments, claim.strict)
            tangent = Linear.tangent(claim.margin).as_step(strict=claim.strict)
            yield [tangent]
            yield (usual := usual_steps(alone))
            yield [*usual, tangent]

    def _by_programme(self, moments: Moments, strict: bool) -> Iterator[list[Step]]:
        """A finer programme is solved until its value is plainly on one side of 0, or is 0."""
        programme = Programme(moments)
        for digits in _STAGES:
            programme.refine(digits)
            if not programme.is_feasible:
                continue
            if programme.value < Fraction(1, 10**100) or not self.is_met:
                self.look_at(examples_near(programme), until_met=programme.value > 0)
            if programme.value > Fraction(1, 10 ** (digits - 1)):
                yield from ([step] for step in self.above(programme, Fraction(0)))
                if digits > _STAGES[0]:
                    return
            elif digits == _STAGES[2] and abs(programme.value) < Fraction(1, 10**12):
                yield from (
                    [form.as_step(strict=strict)] for form in touching(programme, Fraction(0))
                )

    def above(self, programme: Programme, level: Fraction) -> Iterator[Step]:
        """Steps that may show the value to be above a level. One that fails corrects the next."""
        for _ in range(_CORRECTIONS):
            missed: list[Point] = []
            for form in with_room(programme, level):
                self.failure = None
                yield form.as_step()
                proof = self.failure and self.failure.proof
                at = proof.witness if proof is not None else None
                if at and at.keys() >= set(programme.names):
                    missed.append(tuple(Evaluation({})(at[name]) for name in programme.names))
            if not missed:
                return
            programme.solve(missed)
            programme.refine(programme.digits)
            if programme.value <= level:
                self.look_at(examples_near(programme))
                return

    def look_at(self, examples: Iterable[Example | None], *, until_met: bool = False) -> None:
        """Raise `Refuted` at the first counterexample."""
        for found in filter(None, examples):
            example = replace(found, lemma=self.lemma)
            if (claim := example.broken()) is not None:
                raise Refuted(example, claim)
            with suppress(NoValue):
                self.is_met = self.is_met or example.meets()
            if until_met and self.is_met:
                return

    def _try_examples(self, *, until_met: bool) -> None:
        examples = chain(islice(self.draws, _FIRST_DRAWS), self._best_examples(), self.draws)
        self.look_at(examples, until_met=until_met)

    def _best_examples(self) -> Iterator[Example]:
        """The worst law for each claim, at several values of the parameters."""
        lemma = first_step(self.lemma) if self.lemma.state else self.lemma
        for part in (part for claim in lemma.claims for part in plain_parts(claim)):
            shape = Shape(lemma, part.margin)
            for moments in samples(
                shape if shape.is_usable else Shape(lemma, formula(0)), _SAMPLES
            ):
                programme = Programme(moments)
                programme.refine(_STAGES[0])
                if programme.is_feasible and (programme.value <= 0 or not self.is_met):
                    yield from examples_near(programme)

    def refuse_if_empty(self) -> None:
        lemma = first_step(self.lemma) if self.lemma.state else self.lemma
        absurd = replace(lemma, claims=(formula(0) >= 1,))
        proposals: list[list[Step]] = [[]]
        for moments in samples(Shape(absurd, formula(0)), 1):
            programme = Programme(moments, price=1)
            programme.refine(_STAGES[1])
            if programme.points and programme.value > Fraction(1, 10**30):
                proposals += [[form.as_step()] for form in with_room(programme, Fraction(0))]
        if any(self._follows(absurd, steps) for steps in proposals):
            raise EmptyRegion(
                "No law meets the hypotheses, so there is nothing to prove. "
                "Check the ranges and the moments."
            )

    def unknown(self, why: str) -> LemmaProof:
        lines = [why]
        if self.is_met and not self.hints:
            lines.append("Try a little slack, or give the steps: --majorant, or by= in Python.")
        elif self.is_met and self.failure:
            more = ", or an invariant= for the state" if self.lemma.state else ""
            lines.append(self.failure.in_words(self.lemma))
            lines.append(f"Mend that step, or add a hypothesis or a step before it{more}.")
        return LemmaProof(self.lemma, "unknown", "\n".join(lines))
