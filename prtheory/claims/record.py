"""The run record: everything that a report needs, as versioned JSON."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from ..errors import InputError
from ..files import write
from ..marks import RECORD
from ..steps import Step
from .claim import Provenance
from .evidence import Effort, Evidence, Outcome, Strength

FORMAT = "prtheory-run/1"


@dataclass(frozen=True)
class MutantResult:
    description: str
    outcome: Outcome
    summary: str
    witness: dict[str, str]


@dataclass(frozen=True)
class Mutants:
    tried: int
    refuted: int
    results: list[MutantResult]


@dataclass(frozen=True)
class Constant:
    name: str
    value: str
    name_latex: str
    value_latex: str
    approximation: str


@dataclass(frozen=True)
class Result:
    """One claim, and what became of it. `Claim` explains the fields that they share."""

    id: str
    section: str
    title: str
    source: str
    provenance: Provenance
    statement: str
    latex: str
    scope: str
    expected: Outcome
    outcome: Outcome
    strength: Strength | None
    uses: list[str]
    constants: list[Constant]
    corrected_by: str | None
    note: str
    on_paper: str
    asymptotic: bool
    derivation: list[Step]
    evidence: Evidence
    mutants: Mutants

    @property
    def as_expected(self) -> bool:
        return self.outcome == self.expected and self.mutants.refuted == self.mutants.tried

    @property
    def proved(self) -> bool:
        """Whether the statement was proved within its scope, by a check that was seen to fail."""
        rigorous = self.strength in (Strength.EXACT, Strength.CERTIFIED)
        return self.outcome == Outcome.HOLDS and rigorous and self.as_expected

    @property
    def verdict(self) -> str:
        """The outcome and the strength in a word or two."""
        if self.outcome == self.expected and not self.as_expected:
            return "mutant survived"
        if self.outcome == Outcome.UNCHECKED:
            return "on paper" if self.strength == Strength.CITED else "unchecked"
        if self.expected == Outcome.REFUTED and self.outcome in (Outcome.REFUTED, Outcome.HOLDS):
            return "erratum" if self.as_expected else "not refuted"
        if self.outcome != Outcome.HOLDS:
            return self.outcome.value
        if self.proved:
            return "proved"
        return "simulated" if self.strength == Strength.STATISTICAL else "tested"

    def _repr_markdown_(self) -> str:
        mutants = f"{self.mutants.refuted} of {self.mutants.tried} mutants refuted"
        return (
            f"`{self.id}`: **{self.verdict}**, {mutants}. Scope: `{self.scope}`\n\n"
            f"$$\\begin{{gathered}}{self.latex}\\end{{gathered}}$$"
        )


@dataclass(frozen=True)
class Run:
    """The results of a run, with all that is needed to repeat it."""

    format: str
    suite: str
    description: str
    arguments: list[str]  #: what picks this suite on the command line
    patterns: list[str]
    left_out: list[str]  #: the claims that are too slow for this effort
    seed: int
    effort: Effort
    false_alarm: float
    versions: dict[str, str]
    claims: list[Result] = field(repr=False)

    @property
    def ok(self) -> bool:
        """Whether every check came out as expected and every mutant was refuted."""
        return all(claim.as_expected for claim in self.claims)

    def __getitem__(self, id: str) -> Result:
        return {claim.id: claim for claim in self.claims}[id]

    def ancestors(self, id: str) -> list[str]:
        """The ids of all that a claim rests on, as far as this run shows, nearest first."""
        uses = {claim.id: claim.uses for claim in self.claims}
        found = [id]
        for each in found:
            found += [parent for parent in uses.get(each, ()) if parent not in found]
        return found[1:]

    def to_json(self) -> str:
        return msgspec.json.encode(self, enc_hook=_plain).decode()

    def save(self, path: str | Path) -> None:
        write(path, self.to_json(), RECORD)

    @staticmethod
    def load(path: str | Path) -> Run:
        try:
            run = msgspec.json.decode(Path(path).read_text(encoding="utf-8-sig"), type=Run)
        except (OSError, ValueError, msgspec.DecodeError) as error:
            raise InputError(f"{path} is not a readable run record: {error}.") from None
        if run.format != FORMAT:
            raise InputError(f"{path} has the format {run.format}. Upgrade prtheory to read it.")
        return run

    def _repr_markdown_(self) -> str:
        rows = [
            f"| `{c.id}` | {c.verdict} | {c.strength or ''} | "
            f"{c.mutants.refuted}/{c.mutants.tried} |"
            for c in self.claims
        ]
        return "\n".join(
            ["| Claim | Verdict | Strength | Mutants refuted |", "|---" * 4 + "|", *rows]
        )


def as_stored(evidence: Evidence) -> Evidence:
    """The evidence as it reads back from a record. Raises if a record could not hold it."""
    return msgspec.json.decode(msgspec.json.encode(evidence, enc_hook=_plain), type=Evidence)


def _plain(value: Any) -> Any:
    """NumPy's numbers and arrays as Python's."""
    return value.tolist()
