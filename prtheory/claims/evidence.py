"""What a check is given, and what it returns. Evidence is plain data, so a run record holds it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal, TypeVar
from zlib import crc32

import numpy as np

from ..outcome import Outcome

T = TypeVar("T")
Effort = Literal["quick", "standard", "deep"]


class Strength(StrEnum):
    """From strongest to weakest. Only the first two are ever called proved."""

    EXACT = "exact"  #: symbolic or rational arithmetic
    CERTIFIED = "certified"  #: an interval proof
    STATISTICAL = "statistical"  #: a finite-sample confidence bound
    TESTED = "tested"  #: generated cases, or floating point at listed points
    CITED = "cited"  #: argued on paper or taken from the literature


@dataclass(frozen=True)
class Context:
    """The effort, the randomness and the share of the false-alarm budget for one check."""

    effort: Effort = "standard"
    seed: int = 0
    key: str = ""  #: the claim's id; a mutant adds its number
    false_alarm: float = 1e-6  #: all the check's confidence bounds together may miss this often
    stored: Sequence[dict[str, Any]] = ()  #: certificates to check before a proof is searched for

    def pick(self, quick: T, standard: T, deep: T) -> T:
        return {"quick": quick, "standard": standard, "deep": deep}[self.effort]

    def seeds(self, *chunk: int) -> np.random.SeedSequence:
        return np.random.SeedSequence(self.seed, spawn_key=(crc32(self.key.encode()), *chunk))

    def rng(self, *chunk: int) -> np.random.Generator:
        """The stream of (root seed, claim id, chunk)."""
        from ..simulate.compiled.generator import quick_generator

        return quick_generator(self.seeds(*chunk))


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


#: The columns of a table that says what each certificate of the evidence is for.
CERTIFICATE_COLUMNS = ["certificate", "shows that", "steps"]


@dataclass(frozen=True)
class Series:
    """Points, with error bars if `low` and `high` are given, or a line. All values are finite."""

    label: str
    x: Sequence[float]
    y: Sequence[float]
    low: Sequence[float] = ()
    high: Sequence[float] = ()
    line: bool = False


@dataclass(frozen=True)
class Plot:
    """A figure as data. Its labels are plain text."""

    x_label: str
    y_label: str
    series: Sequence[Series]
    log_x: bool = False
    log_y: bool = False


@dataclass(frozen=True)
class Evidence:
    outcome: Outcome
    strength: Strength | None  #: None only where nothing was shown
    summary: str  #: a sentence or two on what was done, with any tolerance
    witness: dict[str, str] = field(default_factory=dict)  #: where a refuted statement fails
    table: Table | None = None
    plot: Plot | None = None
    certificates: Sequence[dict[str, Any]] = ()  #: each one as `prtheory recheck` reads it

    def __bool__(self) -> bool:
        return self.outcome == Outcome.HOLDS


def combined(outcomes: Sequence[Outcome]) -> Outcome:
    """The outcome of a conjunction. One with no parts has shown nothing."""
    order = (Outcome.REFUTED, Outcome.ERROR, Outcome.INCONCLUSIVE, Outcome.UNCHECKED, Outcome.HOLDS)
    return min(outcomes, key=order.index, default=Outcome.INCONCLUSIVE)
