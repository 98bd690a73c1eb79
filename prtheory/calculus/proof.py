"""What comes of a search for a proof, and checking one again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..certify.certificate import Certificate, Recheck, load_certificate, save_certificates
from ..certify.exclusive import exclusive
from ..certify.kernel.goal import Invalid
from ..certify.prover import Verdict
from ..errors import InputError
from ..formula import Relation, latex
from .example import Example
from .kernel.checker import check
from .kernel.lemma import Lemma
from .kernel.rules import RULES

Log = Sequence[tuple[str, Sequence[Relation]]]


def trusted_in(log: Log) -> list[str]:
    return list(dict.fromkeys(RULES[name].textbook for name, _ in log if RULES[name].textbook))


def accepted(log: Log) -> str:
    rules = "; ".join(trusted_in(log)) or "none"
    return f"The checker accepts every step. Textbook rules used: {rules}."


@dataclass(frozen=True)
class LemmaProof:
    """The outcome of `prove`. It is true only if the verdict is "proved"."""

    lemma: Lemma
    verdict: Verdict
    reason: str
    witness: Example | None = None  #: if refuted, a finite law at which a claim is false
    certificate: Certificate | None = field(default=None, repr=False)
    steps: Log = field(default=(), repr=False)  #: each rule, with the facts that it gave

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    @property
    def rules(self) -> list[str]:
        """The textbook results that the proof takes on trust."""
        return trusted_in(self.steps)

    def __str__(self) -> str:
        steps = (f"  {name}: {fact}" for name, facts in self.steps for fact in facts)
        return "\n".join([f"{self.verdict}: {self.lemma}", *steps, self.reason])

    def to_data(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "claim": str(self.lemma),
            "reason": self.reason,
            "witness": self.witness and self.witness.to_data(),
            "open_boxes": [],
            "assumed_finite": list(map(str, self.lemma.assumed_finite)),
            "steps": [[name, str(fact)] for name, facts in self.steps for fact in facts],
            "rules": self.rules,
        }

    def save(self, path: str | Path) -> None:
        if self.certificate is None:
            raise InputError(f"The verdict is {self.verdict}, so there is no certificate to save.")
        save_certificates([self.certificate], path)

    def _repr_markdown_(self) -> str:
        claim = r",\quad ".join(map(latex, self.lemma.claims))
        head = f"**{self.verdict}**: $\\displaystyle {claim}$ `{self.lemma.setting()}`\n"
        steps = (f"1. {name}: ${latex(fact)}$" for name, facts in self.steps for fact in facts)
        return "\n".join([head, *steps, f"\n`{self.reason}`"])


@exclusive
def recheck(source: Mapping[str, Any] | str | Path, lemma: Lemma | None = None) -> Recheck:
    """Check a lemma's certificate, or its file. With `lemma`, it must be a certificate of that.

    >>> from prtheory.calculus import as_lemma, prove
    >>> proof = prove("E[X^2] <= E[X]", law={"X": "0:1"})
    >>> recheck(proof.certificate).valid
    True
    >>> recheck(proof.certificate, as_lemma("E[X^2] <= E[X]", {"X": "0:2"})).valid
    False
    """
    try:
        known = check(source if isinstance(source, Mapping) else load_certificate(source))
    except Invalid as error:
        return Recheck(False, None, f"The certificate is rejected: {error}.")
    if lemma and _parts(lemma) != _parts(known.lemma):
        return Recheck(False, None, f"The certificate is for another claim: {known.lemma}.")
    return Recheck(True, str(known.lemma), accepted(known.log))


def _parts(lemma: Lemma) -> list[set[Any]]:
    """What it says, whatever the order."""
    return [set(part) for part in vars(lemma).values()]
