"""The peers' outcomes, which take long and so can be kept in a file."""

from pathlib import Path
from types import ModuleType

import msgspec

from . import coq_interval, z3_solver
from .problems import NOT_EXPRESSIBLE, NotExpressible, Outcome, Row, read_json

PEERS = (coq_interval, z3_solver)


class Attempt(msgspec.Struct, frozen=True):
    outcome: Outcome
    limit: float


class Attempts:
    """By peer and by the problem's text, so that a problem which is edited is tried again."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.saved: dict[str, dict[str, Attempt]] = {}
        if path and path.exists():
            self.saved = read_json(path, dict[str, dict[str, Attempt]])

    def outcome(self, peer: ModuleType, row: Row, limit: float) -> Outcome:
        if row.truth == "undefined":
            return NOT_EXPRESSIBLE  # Both peers give 1/0 a value.
        attempts = self.saved.setdefault(peer.NAME, {})
        last = attempts.get(row.statement)
        if last is None or (not last.outcome.decided and last.limit < limit):
            try:
                attempts[row.statement] = Attempt(peer.solve(row.problem, limit), limit)
            except NotExpressible:
                return NOT_EXPRESSIBLE
            self._save()
        return attempts[row.statement].outcome.within(limit)

    def _save(self) -> None:
        if self.path:
            draft = self.path.with_name(f"{self.path.name}.part")
            draft.write_bytes(msgspec.json.format(msgspec.json.encode(self.saved)))
            draft.replace(self.path)
