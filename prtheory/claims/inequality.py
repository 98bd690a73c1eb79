"""Inequalities on a region, decided by the prover."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from ..certify import Proof, Substitution, prove
from ..certify.prover import Lemma, from_a_store
from ..certify.region import Relations, as_problem, as_relations
from ..outcome import Outcome
from .evidence import Context, Evidence, Strength
from .identity import OnRegion
from .notation import Printer


@dataclass(frozen=True)
class Inequality(OnRegion):
    """Inequalities that are defined and true on the whole region.

    The budget counts boxes, so the outcome is the same on any machine and at any effort.
    """

    claim: Annotated[Relations, as_relations]
    substitutions: Sequence[Substitution] = ()
    lemmas: Sequence[Proof | Lemma] = ()
    boxes: int = 30_000

    def lines(self, show: Printer) -> list[str]:
        return [*map(show, as_relations(self.claim)), self.region(show)]

    def check(self, context: Context) -> Evidence:
        stored = from_a_store(as_problem(self.claim, self.on, self.given), context.stored)
        proof = stored or prove(
            self.claim,
            on=self.on,
            given=self.given,
            substitutions=self.substitutions,
            lemmas=self.lemmas,
            boxes=self.boxes,
        )
        return proof_evidence(proof)


def proof_evidence(proof: Proof) -> Evidence:
    """A formula with no value somewhere is an error in the statement, not a refutation of it."""
    witness = {name: str(value) for name, value in (proof.witness or {}).items()}
    if proof.certificate:
        return Evidence(
            Outcome.HOLDS, Strength.CERTIFIED, proof.reason, certificates=[proof.certificate]
        )
    if proof.verdict == "refuted":
        return Evidence(Outcome.REFUTED, Strength.CERTIFIED, proof.reason, witness)
    outcome = Outcome.ERROR if proof.verdict == "undefined" else Outcome.INCONCLUSIVE
    return Evidence(outcome, None, proof.reason, witness)
