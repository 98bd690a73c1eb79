"""Drift conditions, and the hitting times that follow from them."""

import gzip
import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from ..certify.region import Relations, as_relations
from ..files import check_output, write
from ..formula import Expr, Operand, formula, log, variables
from ..formula.tree import folded
from ..lyapunov import DriftProof, prove_drift
from ..lyapunov.any_start import Argument
from ..lyapunov.condition import accepted, prove_all, searched_anew
from ..marks import STORE
from ..model import Model, as_model
from ..outcome import Outcome
from .evidence import Context, Evidence, Strength, Table
from .notation import Printer, model_line
from .statement import Written

r, d, V = variables("r d V")


@dataclass(frozen=True, kw_only=True)
class _Stored(Written):
    """`stored` names a file of certificates, which are checked in place of a new search."""

    stored: Path | None = None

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


def _evidence(*proofs: DriftProof) -> Evidence:
    for proof in proofs:
        if proof.verdict == "refuted":
            witness = {name: str(x) for name, x in (proof.witness or {}).items()}
            return Evidence(Outcome.REFUTED, Strength.CERTIFIED, proof.reason, witness)
        if not proof:
            return Evidence(Outcome.INCONCLUSIVE, None, proof.reason)
    found = {title: each for proof in proofs for title, each in proof.certificates.items()}
    outdated = [title for proof in proofs for title in proof.outdated]
    rows = [
        [str(i), title, f"{len(c['proof']):,}"] for i, (title, c) in enumerate(found.items(), 1)
    ]
    return Evidence(
        Outcome.HOLDS,
        Strength.CERTIFIED,
        accepted(found.values()) + searched_anew(outdated),
        table=Table(["certificate", "shows that", "steps"], rows),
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
class DriftCondition(_Stored):
    """One step lowers V(r, s, d) by at least rate/d in expectation, on a region."""

    model: Annotated[Model, as_model]
    V: Annotated[Expr, formula]
    rate: Annotated[Operand, formula]
    region: Annotated[Relations, as_relations]
    least_d: int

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
class FromAnyStart(_Stored):
    """The three facts of an `Argument`, and the bound on the hitting time that they give."""

    argument: Argument

    def lines(self, show: Printer) -> list[str]:
        a = self.argument
        size, times = r ** (2 * a.power), "" if a.power == 1 else str(a.power)
        top = a.growth * size + log(d) / 2
        top = top + sum(a.offsets) if sum(a.offsets) >= 0 else top - -sum(a.offsets)
        settles = show((a.settled - size) / d)
        rest = show(a.leading * d * (log(d) + a.additive))
        n = 2 * a.power
        if show.typeset:
            third = rf"\mathbb{{E}}\left[r'^{n} - r^{n}\right] \le {settles}"
            result = rf"\mathbb{{E}}\tau \le \lceil {times}d \log_+ r_0^2 \rceil + {rest}"
        else:
            third, result = f"E[r'^{n} − r^{n}] <= {settles}", f"Eτ <= ⌈{times}d·log₊ r₀²⌉ + {rest}"
        return [
            *_drift_lines(show, a.V, a.rate, a.region),
            f"{show(formula(sum(a.floors)) <= V)} {show.le} {show(top)}",
            third,
            show.words("and so the first step outside that region has"),
            result,
            model_line(a.model, show),
        ]

    def scope(self) -> str:
        return f"every start, every d ≥ {self.argument.least_d}"

    def check(self, context: Context) -> Evidence:
        a, stored = self.argument, self.certificates()
        drift = prove_drift(
            a.model, a.V, rate=a.rate, region=a.region, least_d=a.least_d, stored=stored
        )
        return _evidence(drift, prove_all(a.problems(), stored)) if drift else _evidence(drift)
