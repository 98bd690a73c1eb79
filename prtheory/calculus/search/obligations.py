"""Proofs of the inequalities that the rules ask for, each from as few facts as will do."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ...certify.budget import Budget
from ...certify.kernel.goal import Goal, fixed_values
from ...certify.kernel.problem import Problem
from ...certify.kernel.rules import Step
from ...certify.prover import Proof, prove_with
from ...certify.region import MAX_VARIABLES
from ...certify.search.probe import look
from ...certify.values import describe, rough
from ...errors import InputError
from ...formula import Relation
from ..kernel.checker import as_read
from ..kernel.knowledge import Knowledge
from ..kernel.lemma import Lemma
from .cases import by_cases
from .facts import choices

_FIRST_TRY = 1000  # boxes
_FEW_FACTS = 5  # choices of facts that are tried by cases


@dataclass
class Unproved(Exception):
    claim: Relation
    proof: Proof | None  #: what the prover said with the most facts

    def in_words(self, lemma: Lemma) -> str:
        needs = f"The proof needs {self.claim}."
        if self.proof is None or self.proof.witness is None:
            return f"{needs} The prover did not decide that."
        if self.proof.verdict == "undefined":
            return f"A formula in the proof may have no value. {self.proof.reason}"
        at = {name: x for name, x in self.proof.witness.items() if name in lemma.names}
        where = f", near {describe(rough(at))}" if at else ""
        return f"{needs} That does not follow from what is known by then{where}."


@dataclass
class Obligations:
    """A `Discharge` that searches. `parts` is the proof as a certificate holds it."""

    boxes: int
    parts: list[dict[str, Any]] = field(default_factory=list)
    decided: dict[Problem, Proof] = field(default_factory=dict)
    plain: dict[Goal, list[Step] | None] = field(default_factory=dict)

    def __call__(self, known: Knowledge, claim: Relation) -> None:
        problems: dict[Problem, list[int]] = {}
        for using in choices(known, claim):
            with suppress(InputError):  # It has too many cases.
                problem = as_read(known.problem(claim, using))
                if len(problem.box) <= MAX_VARIABLES and problem.truth_goals():
                    problems.setdefault(problem, using)
        proof = None
        for problem, boxes in self._attempts(list(problems)):
            proof = self._decide(problem, boxes)
            if found := proof.certificate:
                using = problems[problem]
                self.parts.append(
                    {"using": using, "point": found["point"], "proof": found["proof"]}
                )
                return
        raise Unproved(claim, proof)

    def _attempts(self, problems: list[Problem]) -> Iterator[tuple[Problem, int]]:
        """Those that are plain come first. Once the last is false, all are."""
        for problem in problems[:_FEW_FACTS]:
            has_room = len(problem.box) - len(fixed_values(problem.box)) > 1
            if has_room and all(map(self._is_plain, problem.truth_goals())):
                yield problem, self.boxes
        for boxes in dict.fromkeys([min(_FIRST_TRY, self.boxes), self.boxes]):
            yield from ((problem, boxes) for problem in problems)
            if not problems or self.decided[problems[-1]].verdict != "unknown":
                return

    def _is_plain(self, goal: Goal) -> bool:
        if goal not in self.plain:
            self.plain[goal] = None if look(goal).false else by_cases(goal, Budget())
        return self.plain[goal] is not None

    def _decide(self, problem: Problem, boxes: int) -> Proof:
        if problem not in self.decided or self.decided[problem].verdict == "unknown":
            found = {goal: steps for goal, steps in self.plain.items() if steps}
            self.decided[problem] = prove_with(problem, found, boxes)
        return self.decided[problem]
