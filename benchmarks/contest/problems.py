"""Labelled problems, and what a solver makes of one."""

import json
from pathlib import Path
from typing import Any

import msgspec

from prtheory.certify.kernel.problem import Problem
from prtheory.certify.region import as_problem
from prtheory.errors import InputError

CLASSICAL = Path(__file__).parents[1] / "classical.json"
RIGHT_VERDICT = {"true": "proved", "false": "refuted", "undefined": "undefined"}


class NotExpressible(Exception):
    """The problem has an operation that a peer lacks."""


class Outcome(msgspec.Struct, frozen=True):
    verdict: str
    seconds: float = 0.0  #: of processor time, if the verdict decides the problem
    method: str = ""  #: the peer's fastest configuration

    @property
    def decided(self) -> bool:
        return self.verdict in RIGHT_VERDICT.values()

    def within(self, limit: float) -> "Outcome":
        """A verdict that came too late does not count."""
        return self if self.seconds <= limit else UNKNOWN


UNKNOWN = Outcome("unknown")
NOT_EXPRESSIBLE = Outcome("not expressible")
NOT_TRIED = Outcome("not tried")


class Row(msgspec.Struct, frozen=True):
    name: str
    claim: str
    box: dict[str, Any]
    truth: str
    given: list[str] = []
    family: str = "other"
    source: str = ""
    peers: list[str] = []  #: those that are known to prove it

    def __post_init__(self) -> None:
        if self.truth not in RIGHT_VERDICT:
            raise ValueError(f"`truth` must be one of {', '.join(RIGHT_VERDICT)}")

    @property
    def problem(self) -> Problem:
        return as_problem(self.claim, self.box, self.given)

    @property
    def statement(self) -> str:
        """The problem as one text, whatever its name."""
        return json.dumps([self.claim, self.box, self.given])

    def is_solved_by(self, outcome: Outcome) -> bool:
        return outcome.verdict == RIGHT_VERDICT[self.truth]


def read_json(path: Path, shape: Any) -> Any:
    try:
        return msgspec.json.decode(path.read_bytes(), type=shape)
    except (OSError, msgspec.DecodeError) as error:
        raise InputError(f"Cannot read {path}: {error}.") from None


def load(path: Path, wanted: list[str]) -> list[Row]:
    """The rows with one of the wanted names or families, or all of them if none is given."""
    rows = read_json(path, list[Row])
    known = {row.name for row in rows} | {row.family for row in rows}
    if missing := set(wanted) - known:
        raise InputError(f"{path} has no problem or family named {', '.join(sorted(missing))}.")
    return [row for row in rows if not wanted or row.name in wanted or row.family in wanted]
