"""From a list of obligations to certificates, by a search or from a store."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import partial

from ..certify import Proof, prove, recheck
from ..certify.certificate import Certificate
from ..certify.kernel.exact import Point
from ..certify.kernel.problem import Problem
from ..certify.prover import Verdict
from ..certify.refute.swarm import plain_failure
from ..certify.region import ranges_of
from ..certify.values import describe, rough

BOXES = 400_000
ADVICE = "A smaller eta, a higher level, a smaller --r0 or a larger d may help."
Obligations = dict[str, Problem]  #: inequalities, by what each is for
_COORDINATES = {"phi": "|s| = r·sin(phi)", "u": "u = 1/r", "h": "h = 1/d"}


class NoProof(Exception):
    """A search ends without a theorem. The message says why, and what could help."""


@dataclass(frozen=True)
class DriftProof:
    """The outcome of `prove_drift`. It is true only if the verdict is "proved"."""

    verdict: Verdict
    reason: str
    witness: Point | None = None
    #: the inequalities that together give the condition, by what each is for
    certificates: dict[str, Certificate] = field(default_factory=dict, repr=False)
    #: those for which no stored certificate was accepted, although some were given
    outdated: tuple[str, ...] = field(default=(), repr=False)

    def __bool__(self) -> bool:
        return self.verdict == "proved"


def decide(problem: Problem, boxes: int = BOXES) -> Proof:
    if (refuted := plainly_false(problem)) is not None:
        return refuted
    return prove(problem.inequalities, on=ranges_of(problem.box), given=problem.given, boxes=boxes)


def plainly_false(problem: Problem) -> Proof | None:
    """These formulas are long, so a look in floating point is far quicker than the prover's."""
    for goal in problem.truth_goals():
        if (witness := plain_failure(goal)) is not None:
            return Proof(problem, "refuted", f"It fails at {describe(witness)}.", witness)
    return None


def by_problem(certificates: Iterable[Certificate]) -> Callable[[Problem], Certificate | None]:
    """A way to find the certificate that says it is for a problem. It is not checked yet."""
    text = partial(json.dumps, sort_keys=True)
    known = {text(certificate.get("problem")): certificate for certificate in certificates}
    return lambda problem: known.get(text(problem.to_data()))


def prove_all(
    problems: Obligations,
    stored: Collection[Certificate] = (),
    boxes: int = BOXES,
) -> DriftProof:
    """Proved, or else unknown: a bound may fail where the drift does not."""
    find = by_problem(stored)
    certificates: dict[str, Certificate] = {}
    outdated: list[str] = []

    def result(verdict: Verdict, reason: str) -> DriftProof:
        shown = certificates if verdict == "proved" else {}
        return DriftProof(verdict, reason + _searched_anew(outdated), None, shown, tuple(outdated))

    for title, problem in problems.items():
        certificate = find(problem)
        if certificate is None or not recheck(certificate, problem):
            if stored:
                outdated.append(title)
            proof = decide(problem, boxes)
            if proof.certificate is None:
                return result("unknown", f"The step “{title}” is not proved. {why_not(proof)}")
            certificate = proof.certificate
        certificates[title] = certificate
    return result("proved", accepted(certificates.values()))


def why_not(proof: Proof) -> str:
    if proof.witness is None:
        return "The search for its proof ended."
    place = f" near {describe(rough(proof.witness, 4))}" if proof.witness else ""
    legend = ", ".join(words for name, words in _COORDINATES.items() if name in proof.witness)
    return f"The bound that it uses fails{place}{f', where {legend}' if legend else ''}."


def accepted(certificates: Collection[Certificate]) -> str:
    steps = sum(len(certificate["proof"]) for certificate in certificates)
    return f"The checker accepts {len(certificates)} certificates, with {steps:,} steps in all."


def _searched_anew(titles: Collection[str]) -> str:
    """A sentence to follow a reason, if some steps had no stored certificate that fits."""
    if not titles:
        return ""
    listed = ", ".join(f"“{title}”" for title in titles)
    return f" No stored certificate fits {listed}, so a new search was made."
