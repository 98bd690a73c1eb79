"""The run record: everything that a report needs, as versioned JSON."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from ...errors import InputError
from ...exposition import Exposition
from ...files import write
from ...marks import RECORD
from ...outcome import Outcome
from ...steps import Step
from ..claim import Provenance
from ..evidence import Effort, Evidence, Strength
from ..numbered import Numbered

FORMAT = "prtheory-run/1"
_BRIEF = 60  # The most characters in which a table lists cases.


@dataclass(frozen=True)
class MutantResult:
    description: str
    outcome: Outcome
    summary: str
    witness: dict[str, str]

    @property
    def fate(self) -> str:
        """What became of it, to follow "the mutant". Only one that holds has survived."""
        words = {Outcome.HOLDS: "survived", Outcome.ERROR: "ended in an error"}
        return words.get(self.outcome, f"is {self.outcome}")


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
    correction: str = ""
    exposition: Exposition | None = field(default=None, repr=False)

    def __bool__(self) -> bool:
        """Whether it holds, by a check that refuted every mutant."""
        return self.outcome == Outcome.HOLDS and self.as_expected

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
            return _mutant_verdict({mutant.outcome for mutant in self.mutants.results})
        if self.outcome == Outcome.UNCHECKED:
            return "on paper" if self.strength == Strength.CITED else "unchecked"
        if self.expected == Outcome.REFUTED and self.outcome in (Outcome.REFUTED, Outcome.HOLDS):
            return "erratum" if self.as_expected else "not refuted"
        if self.outcome != Outcome.HOLDS:
            return self.outcome.value
        if self.proved:
            return "proved"
        return "simulated" if self.strength == Strength.STATISTICAL else "tested"

    @property
    def brief_scope(self) -> str:
        """The scope for a table. A long list of cases is only named, and a region is never cut."""
        scope = " ".join(self.scope.split())
        if not scope:
            return "no scope stated"
        if self.strength in (Strength.STATISTICAL, Strength.TESTED):  # These never cover a region.
            if scope == "generated cases":
                return "only on generated cases"
            region, cases = "", scope.removeprefix("only at ").removeprefix("from ")
        else:
            region, _, cases = scope.partition("only at ")
        if not cases:
            return scope
        return f"{region}only at {cases if len(cases) <= _BRIEF else 'listed cases'}"

    def _repr_markdown_(self) -> str:
        mutants = f"{self.mutants.refuted} of {self.mutants.tried} mutants refuted"
        return (
            f"`{self.id}`: **{self.verdict}**, {mutants}. Scope: {_code(self.scope)}\n\n"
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
    setting: str = field(default="", repr=False)
    #: Of the whole suite, whichever claims were run. None if the record does not say.
    numbered: list[Numbered] | None = field(default=None, repr=False)

    @property
    def ok(self) -> bool:
        """Whether every check came out as expected and every mutant was refuted."""
        return all(claim.as_expected for claim in self.claims)

    def __bool__(self) -> bool:
        return self.ok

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

    def to_data(self) -> dict[str, Any]:
        """The record as JSON holds it."""
        data: dict[str, Any] = msgspec.to_builtins(self, enc_hook=_plain)
        return data

    def save(self, path: str | Path) -> None:
        write(path, self.to_json(), RECORD)

    @staticmethod
    def load(path: str | Path) -> Run:
        try:
            text = Path(path).read_text(encoding="utf-8-sig")
            found = msgspec.json.decode(text, type=_Versioned).format
            if found == FORMAT:
                return msgspec.json.decode(text, type=Run)
        except (OSError, ValueError, RecursionError, msgspec.DecodeError) as error:
            raise InputError(f"{path} is not a readable run record: {error}.") from None
        if found.startswith("prtheory-run/"):
            raise InputError(f"{path} has the format {found}. Upgrade prtheory to read it.")
        raise InputError(f"{path} has the format {found}. Give a run record, such as run.json.")

    def _repr_markdown_(self) -> str:
        rows = [
            f"| `{c.id}` | {c.verdict} | {c.strength or ''} | "
            f"{c.mutants.refuted}/{c.mutants.tried} | {_cell(c.brief_scope)} |"
            for c in self.claims
        ]
        return "\n".join(
            ["| Claim | Verdict | Strength | Mutants refuted | Scope |", "|---" * 5 + "|", *rows]
        )


@dataclass(frozen=True)
class _Versioned:
    """The one field that every format of the record has."""

    format: str


def _mutant_verdict(outcomes: set[Outcome]) -> str:
    if Outcome.HOLDS in outcomes:
        return "mutant survived"
    return "mutant error" if Outcome.ERROR in outcomes else "mutant inconclusive"


def _code(text: str) -> str:
    """Anyone's text as a code span of Markdown, which it cannot leave."""
    return "`" + " ".join(text.replace("`", "'").split()) + "`"


def _cell(text: str) -> str:
    return _code(text).replace("|", r"\|")


def as_stored(evidence: Evidence) -> Evidence:
    """The evidence as it reads back from a record. Raises if a record could not hold it."""
    return msgspec.json.decode(msgspec.json.encode(evidence, enc_hook=_plain), type=Evidence)


def _plain(value: Any) -> Any:
    """NumPy's numbers and arrays as Python's."""
    return value.tolist()
