"""How much a search may spend."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from math import inf
from time import monotonic

_LATEST = ContextVar("latest", default=inf)


class OutOfTime(Exception):
    """The time limit has passed."""


@contextmanager
def ending_by(deadline: float) -> Iterator[None]:
    """Inside, every search gives up at this time on the monotonic clock, if not before."""
    token = _LATEST.set(deadline)
    try:
        yield
    finally:
        _LATEST.reset(token)


@dataclass
class Budget:
    """Counts boxes, so that the outcome does not depend on the machine unless a time is set."""

    deadline: float = inf
    used: int = 0

    def spend(self, boxes: int = 1) -> None:
        self.used += boxes
        if monotonic() > min(self.deadline, _LATEST.get()):
            raise OutOfTime

    def share(self, limit: int, part: float) -> int:
        """A limit that leaves the rest of what remains for other ideas."""
        return self.used + int((limit - self.used) * part)
