"""Drift conditions, and the theorems that follow from them."""

import gzip
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Annotated, Any

from ..certify.region import Relations, as_relations
from ..exposition import Exposition
from ..files import check_output, write
from ..formula import Expr, Operand, formula, var
from ..formula.tree import folded
from ..lyapunov import DriftProof, Theorem, prove_drift
from ..lyapunov.exposition import exposition
from ..lyapunov.proving import by_problem, decide, plainly_false, prove_all, why_not
from ..lyapunov.results.wording import Words, statement
from ..marks import STORE
from ..model import Model, as_model
from ..outcome import Outcome
from .evidence import CERTIFICATE_COLUMNS, Context, Evidence, Strength, Table
from .notation import Printer, model_line
from .statement import Written

d = var("d")


def _evidence(proof: DriftProof) -> Evidence:
    if proof.verdict == "refuted":
        witness = {name: str(x) for name, x in (proof.witness or {}).items()}
        return Evidence(Outcome.REFUTED, Strength.CERTIFIED, proof.reason, witness)
    if not proof:
        return Evidence(Outcome.INCONCLUSIVE, None, proof.reason)
    found = proof.certificates
    rows = [
        [str(i), title, f"{len(c['proof']):,}"] for i, (title, c) in enumerate(found.items(), 1)
    ]
    return Evidence(
        Outcome.HOLDS,
        Strength.CERTIFIED,
        proof.reason,
        table=Table(CERTIFICATE_COLUMNS, rows),
        certificates=list(found.values()),
    )


def _drift_lines(show: Printer, function: Expr, rate: Operand, region: Relations) -> list[str]:
    fall = show.either("E[V − V'] >= ", r"\mathbb{E}[V - V'] \ge ")
    where = ", ".join(map(show, as_relations(region)))
    inverse = folded(1 / formula(rate))
    step = 1 / (inverse * d) if inverse.value > 1 else rate / d
    return [
        f"V = {show(function)}",
        f"{fall}{show(step)}{show.words(' where ')}{where}",
    ]


@dataclass(frozen=True)
class DriftCondition(Written):
    """One step lowers V(r, s, d) by at least rate/d in expectation, on a region.

    `stored` names a file of certificates, which are checked in place of a new search.
    """

    model: Annotated[Model, as_model]
    V: Annotated[Expr, formula]
    rate: Annotated[Operand, formula]
    region: Annotated[Relations, as_relations]
    least_d: int
    stored: Path | None = field(default=None, kw_only=True)

    def certificates(self) -> list[dict[str, Any]]:
        if self.stored is None or not self.stored.exists():
            return []
        return list(json.loads(gzip.decompress(self.stored.read_bytes())))

    def regenerate(self) -> Evidence:
        """Search for the proof afresh, and store it if it is found."""
        if self.stored:
            check_output(self.stored, STORE)
        evidence = replace(self, stored=None).check(Context())
        if self.stored and evidence.outcome == Outcome.HOLDS:
            text = json.dumps(evidence.certificates, separators=(",", ":"))
            write(self.stored, gzip.compress(text.encode(), mtime=0), STORE)
        return evidence

    def lines(self, show: Printer) -> list[str]:
        return [*_drift_lines(show, self.V, self.rate, self.region), model_line(self.model, show)]

    def scope(self) -> str:
        region = ", ".join(map(self.plain, as_relations(self.region)))
        return f"{region or 'every state'}, every d ≥ {self.least_d}"

    def check(self, context: Context) -> Evidence:
        return _evidence(
            prove_drift(
                self.model,
                self.V,
                rate=self.rate,
                region=self.region,
                least_d=self.least_d,
                stored=self.certificates(),
            )
        )


@dataclass(frozen=True)
class Hypotheses(Written):
    """A theorem's hypotheses: the inequalities from which the general argument gives its statement.

    Its own certificates are checked. An inequality that has none is decided by a search. If that
    refutes it, then this proof fails, which does not make the theorem false.
    """

    theorem: Theorem
    #: by some words of a paragraph of the argument, the ids of the claims that belong to it
    steps: Mapping[str, Sequence[str]] = field(default_factory=dict, kw_only=True)

    def exposition(self) -> Exposition:
        return exposition(self.theorem, self.steps)

    def lines(self, show: Printer) -> list[str]:
        found = [show.words("The inequalities of the general argument hold, and so:")]
        for result in self.theorem.results.values():
            for words in statement(result):
                pieces = [show.words(x) if isinstance(x, str) else show(x) for x in words]
                found += _wrapped(pieces, words) if show.typeset else ["".join(pieces)]
        return [*found, model_line(self.theorem.model, show)]

    def scope(self) -> str:
        settings = (result.setting for result in self.theorem.results.values())
        ranges = (
            f"every d from {x.least_d} " + (f"to {x.most_d}" if x.most_d else "on")
            for x in settings
        )
        return "; ".join(dict.fromkeys(ranges))

    def check(self, context: Context) -> Evidence:
        obligations, find = self.theorem.obligations(), by_problem(self.theorem.certificates)
        titles = {problem: title for title, problem in obligations.items()}
        uncertified = [problem for problem in titles if find(problem) is None]
        for attempt, problem in product((plainly_false, decide), uncertified):
            if (proof := attempt(problem)) is not None and proof.verdict == "refuted":
                reason = f"The inequality “{titles[problem]}” is false. {why_not(proof)}"
                return _evidence(DriftProof("refuted", reason, proof.witness))
        distinct = {title: problem for problem, title in titles.items()}
        return _evidence(prove_all(distinct, self.theorem.certificates))


def _wrapped(pieces: list[str], words: Words) -> list[str]:
    """The pieces of a sentence in lines, with a line of its own for a long formula."""
    lines, length = [""], 0
    for piece, source in zip(pieces, words, strict=True):
        if length + len(str(source)) > 75 and len(str(source)) > 3:
            lines, length = [*lines, ""], 0
        lines[-1] += piece
        length += len(str(source))
    return lines
