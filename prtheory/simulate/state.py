"""The state of a run, and the names by which formulas refer to it."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from enum import IntEnum
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from ..certify.values import truth, value
from ..errors import InputError
from ..formula import Expr, Operand, Relation, formula, sign, sqrt, var
from ..formula.doubled import evaluate_doubled
from ..formula.tree import fold, meant

MAX_START = 1e30  #: the largest r² of a start
DIVERGED = 1e60  #: a run whose r² passes this has diverged
T_SQUARED = var("#t2")  #: t², which the chain carries


class Status(IntEnum):
    CENSORED = 0  #: it was still going at the step limit
    FINISHED = 1  #: it met the stopping rule
    DIVERGED = 2  #: its norm blew up, or a formula was undefined on its path


@dataclass(frozen=True, eq=False)
class State:
    """The part s of x along the signal, and the norm t of the rest: numbers, or arrays of them."""

    s: Any
    t: Any
    #: Whether the model is blind to the signal's sign. A simulation sets this for its results.
    symmetric: bool = True
    exact: tuple[Expr, Expr] | None = field(default=None, repr=False)  #: r² and s of a start

    @classmethod
    def at(cls, r2: Operand | str = 1, s: Operand | str = 0) -> State:
        """The state with ‖x‖² = r2 and ⟨x, x*⟩ = s."""
        r2, s = _constant(r2), _constant(s)
        square, along = value(r2), value(s)
        if not 0 <= square <= MAX_START:
            raise InputError(f"r² = {square:g} is not a start. Give one from 0 to {MAX_START:g}.")
        if not along * along <= square * (1 + 1e-15):
            raise InputError(
                f"No x has r² = {square:g} and s = {along:g}. "
                f"Give |s| ≤ r, which is {math.sqrt(square):g}."
            )
        return cls(along, math.sqrt(max(value(r2 - s**2), 0)), exact=(r2, s))

    @property
    def r2(self) -> Any:
        return self.s * self.s + self.t * self.t

    @property
    def psi(self) -> Any:
        """The error ‖x − x*‖², or for a symmetric model that to the nearer of ±x*."""
        along = abs(self.s) if self.symmetric else self.s
        return (along - 1) ** 2 + self.t * self.t

    @property
    def values(self) -> dict[str, Any]:
        """The state by the names that a formula may use."""
        return {"s": self.s, "t": self.t, "r2": self.r2, "r": np.sqrt(self.r2), "Psi": self.psi}

    def evaluate(self, expr: Expr, **others: Any) -> Any:
        """A formula in the names of `values`, which does not cancel near the signal."""
        known = {**self.values, T_SQUARED.name: self.t * self.t, **others}
        return evaluate_doubled(without_radius(expr), **known).head

    def meets(self, relation: Relation) -> bool | None:
        """Whether a relation holds at an exact start, ties included. None if that is not known."""
        if self.exact is None:
            return None
        r2, s = self.exact
        psi = r2 - 2 * (abs(s) if self.symmetric else s) + 1
        at = relation.margin.subs(r2=r2, r=sqrt(r2), s=s, t=sqrt(r2 - s**2), Psi=psi, k=0)
        margin = as_in_a_run(at)
        return truth(margin > 0 if relation.strict else margin >= 0)

    def __getitem__(self, index: Any) -> State:
        return State(self.s[index], self.t[index], self.symmetric)


#: A state, or its (r², s).
Start: TypeAlias = State | tuple[Operand | str, Operand | str]


def as_state(start: Start) -> State:
    if isinstance(start, State):
        return start
    if not isinstance(start, tuple | list | np.ndarray) or len(start) != 2:
        raise InputError(f'{start!r} is not a start. Give (r², s), as in (1, "1/2").')
    return State.at(*start)


def _constant(number: Any) -> Expr:
    if not isinstance(number, Real):
        return formula(number)
    if not -math.inf < float(number) < math.inf:
        raise InputError(f"{number} is not a start. Give finite numbers.")
    return formula(meant(number))


def without_radius(expr: Expr) -> Expr:
    """The formula with r and r2 in terms of s and t², which rounding has not mixed."""
    r, r2 = var("r"), var("s") ** 2 + T_SQUARED
    return expr.subs({r**2: r2, r * r: r2, r: sqrt(r2), "r2": r2})


def as_in_a_run(expr: Expr) -> Expr:
    """The formula for exact arithmetic, with sign(0) = +1 as a run has it."""

    def rebuild(node: Expr, args: list[Expr]) -> Expr:
        return sign(2 * sign(args[0]) + 1) if node.op == "sign" else node.with_args(args)

    return fold(expr, rebuild)
