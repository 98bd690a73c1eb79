"""The state of a run, and the names by which formulas refer to it."""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from ..errors import InputError
from ..formula import Expr, Operand, evaluate

MAX_START = 1e30  #: the largest r² of a start
DIVERGED = 1e60  #: a run whose r² passes this has diverged


class Status(IntEnum):
    CENSORED = 0  #: it was still going at the step limit
    FINISHED = 1  #: it met the stopping rule
    DIVERGED = 2  #: its norm blew up, or a formula was undefined on its path


@dataclass(frozen=True, eq=False)
class State:
    """The part s of x along the signal, and the norm t of the rest: numbers, or arrays of them."""

    s: Any
    t: Any

    @classmethod
    def at(cls, r2: Operand = 1, s: Operand = 0) -> State:
        """The state with ‖x‖² = r2 and ⟨x, x*⟩ = s."""
        square, along = (float(evaluate(x) if isinstance(x, Expr) else x) for x in (r2, s))
        if not 0 <= square <= MAX_START:
            raise InputError(f"r² = {square:g} is not a start. Give one from 0 to {MAX_START:g}.")
        if not along * along <= square * (1 + 1e-15):
            raise InputError(
                f"No x has r² = {square:g} and s = {along:g}. "
                f"Give |s| ≤ r, which is {math.sqrt(square):g}."
            )
        return cls(along, math.sqrt(max(square - along * along, 0)))

    @property
    def r2(self) -> Any:
        return self.s * self.s + self.t * self.t

    @property
    def psi(self) -> Any:
        """The squared distance to the nearer of ±x*, without cancellation."""
        return (abs(self.s) - 1) ** 2 + self.t * self.t

    @property
    def values(self) -> dict[str, Any]:
        """The state by the names that a formula may use."""
        return {"s": self.s, "t": self.t, "r2": self.r2, "r": np.sqrt(self.r2), "Psi": self.psi}

    def __getitem__(self, index: Any) -> State:
        return State(self.s[index], self.t[index])
