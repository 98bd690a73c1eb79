"""How a check can come out. A proof has a verdict instead: see `certify.prover.Verdict`."""

from enum import StrEnum


class Outcome(StrEnum):
    HOLDS = "holds"
    REFUTED = "refuted"
    INCONCLUSIVE = "inconclusive"
    ERROR = "error"
    UNCHECKED = "unchecked"

    def __repr__(self) -> str:
        return repr(self.value)
