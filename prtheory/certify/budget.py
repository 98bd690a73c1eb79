"""How much a search may spend."""

from dataclasses import dataclass
from math import inf
from time import monotonic


class OutOfTime(Exception):
    """The time limit has passed."""


@dataclass
class Budget:
    """Counts boxes, so that the outcome does not depend on the machine unless a time is set."""

    deadline: float = inf
    used: int = 0

    def spend(self, boxes: int = 1) -> None:
        self.used += boxes
        if monotonic() > self.deadline:
            raise OutOfTime

    def share(self, limit: int, part: float) -> int:
        """A limit that leaves the rest of what remains for other ideas."""
        return self.used + int((limit - self.used) * part)
