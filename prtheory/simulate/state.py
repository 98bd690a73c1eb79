"""The state of a run, and the names by which formulas refer to it."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import lru_cache
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from ..certify.values import truth
from ..errors import InputError
from ..formula import Expr, Operand, Relation, evaluate, formula, var
from ..formula.doubled import evaluate_doubled
from ..formula.numeric import functions_of, numpy_arithmetic
from ..formula.tree import meant
from ..model import StateSpace
from ..model.factor import cholesky, definitions, in_entries, places, rows_of, without_radius
from ..model.overlaps import Overlaps
from ..model.signs import as_in_a_run
from ..model.symmetry import UNKNOWN, UP_TO_SIGN, Symmetry
from .sgd import Array

MAX_START = 1e30  #: the largest squared norm of a start
DIVERGED = 1e60  #: a run has diverged once the sum of its squared norms passes this
PLANE = StateSpace()  #: of one real vector on one signal
_SLACK = 1e-15  # A start that was rounded may lie this far outside the region.
_NEGLIGIBLE = 1e-6  # Relative to a factor, a column that rounded overlaps may have left in it.


class Status(IntEnum):
    CENSORED = 0  #: it was still going at the step limit
    FINISHED = 1  #: it met the stopping rule
    DIVERGED = 2  #: its norm blew up, or a formula was undefined on its path


@dataclass(frozen=True, eq=False)
class State:
    """One state of a space, or an array of them, such as one for each run."""

    space: StateSpace
    #: The last two axes are those of `Overlaps.factor`: a row (s, t) for each vector.
    factor: Array
    #: What the error Ψ is. A simulation sets this for its results.
    symmetry: Symmetry = UNKNOWN
    exact: Overlaps | None = field(default=None, repr=False)  #: of a start

    @classmethod
    def at(cls, r2: Operand | str = 1, s: Operand | str = 0) -> State:
        """The state with ‖x‖² = r2 and ⟨x, x*⟩ = s. Its error is that of the paper's model."""
        return cls.of(PLANE, {"r2": r2, "s": s}, UP_TO_SIGN)

    @classmethod
    def of(
        cls, space: StateSpace, given: Mapping[str, Operand | str], symmetry: Symmetry = UNKNOWN
    ) -> State:
        """The state with these exact values. Other norms are 1, and other overlaps 0."""
        values = {name: _constant(number) for name, number in given.items()}
        named = {
            name for spelt in values for name in space.meanings.get(spelt, var(spelt)).variables
        }
        for name, entry in zip(space.variables, space.entries, strict=True):
            if name not in named:
                values[name] = formula(1 if entry.a is entry.b else 0)
        exact = Overlaps.of(space, values, _SLACK)
        state = cls(space, np.array(exact.factor), symmetry, exact)
        state.require_start()
        return state

    @classmethod
    def from_overlaps(
        cls, space: StateSpace, overlaps: Mapping[str, Any], symmetry: Symmetry = UNKNOWN
    ) -> State:
        """The states with these arrays for `space.names`. What lies outside the region is clipped.

        A complex overlap may have a phase. Overlaps in doubles hold Ψ only down to about 1e-16.
        """
        known = {name: np.real(overlaps[name]) for name in space.names}
        if space.complex:
            known["s"] = np.abs(overlaps["s"])
        with np.errstate(all="ignore"):
            entries = dict(zip(places(space), _from_overlaps(space)(known), strict=True))
        return cls(space, factor_from(space, entries), symmetry)

    @property
    def shape(self) -> tuple[int, ...]:
        """That of the array of states."""
        return self.factor.shape[:-2]

    @property
    def s(self) -> Any:
        """The part of x along the signal. With several vectors or signals, the matrix of sᵢⱼ."""
        return self.entries["s"] if self.space.single else self.factor[..., : self.space.signals]

    @property
    def t(self) -> Any:
        """The norm of the rest of x. With several vectors or signals, the triangle of tᵢₖ."""
        return self.entries["t"] if self.space.single else self.factor[..., self.space.signals :]

    @property
    def r2(self) -> Any:
        """‖x‖². With several vectors or signals, the last axis has each ‖xᵢ‖²."""
        with np.errstate(over="ignore"):
            squares = np.square(self.factor).sum(axis=-1)
        return squares[..., 0][()] if self.space.single else squares

    @property
    def psi(self) -> Any:
        """The error, up to the model's symmetry."""
        return evaluate(error_of(self.symmetry), **self.entries)

    @property
    def symmetric(self) -> bool:
        """Whether the error is blind to a change of sign of the signals."""
        if self.symmetry.error is None:
            return False
        factor = np.random.default_rng(0).uniform(0.1, 1, self.factor.shape[-2:])
        return bool(np.isclose(*replace(self, factor=np.array([factor, -factor])).psi))

    @property
    def entries(self) -> dict[str, Any]:
        """The factor's entries by name."""
        return {name: self.factor[..., i, j][()] for name, (i, j) in places(self.space).items()}

    @property
    def values(self) -> dict[str, Any]:
        """The state by the names that a formula may use."""
        formulas = definitions(self.space)
        if self.symmetry.error is not None:
            formulas = formulas | {"Psi": self.symmetry.error}
        with np.errstate(all="ignore"):
            found = _function(tuple(formulas.values()))(self.entries)
        return {name: x[()] for name, x in zip(formulas, found, strict=True)}

    def evaluate(self, expr: Expr | str, **others: Any) -> Any:
        """A formula in the names of `values`, which does not cancel near a solution."""
        expr, known = formula(expr), self.entries
        if "Psi" in expr.variables:
            known["Psi"] = self.psi
        return evaluate_doubled(in_entries(expr, self.space), **known | others).head

    def meets(self, relation: Relation) -> bool | None:
        """Whether a relation holds at an exact start, ties included. None if that is not known."""
        if self.exact is None:
            return None
        margin = relation.margin.subs(k=0)
        if "Psi" in margin.variables:
            margin = margin.subs(Psi=error_of(self.symmetry))
        rows = self.exact.exact_factor
        entries = {name: rows[i][j] for name, (i, j) in places(self.space).items()}
        margin = as_in_a_run(in_entries(margin, self.space).subs(entries))
        return truth(margin > 0 if relation.strict else margin >= 0)

    def repeated(self, runs: int) -> State:
        """One state, once for each run."""
        return replace(self, factor=np.broadcast_to(self.factor, (runs, *self.factor.shape[-2:])))

    def in_dimension(self, d: int) -> State:
        """The same states with only d columns of the factor in use. Refused if they need more."""
        signals = self.space.signals
        if d < signals:
            raise InputError(
                f"{signals} orthonormal signals need a dimension of {signals} or more."
            )
        if not self.factor[..., d:].any():
            return self
        sizes = np.linalg.norm(self.t, axis=-2, keepdims=True)
        empty = sizes <= _NEGLIGIBLE * np.linalg.norm(self.factor, axis=(-2, -1), keepdims=True)
        if (needed := signals + (~empty).sum(axis=-1).max()) > d:
            raise InputError(
                f"This state and the signals span {needed} dimensions, and d is {d}. Raise d, or "
                "start from vectors that span fewer, or at random."
            )
        # Columns that move to the left leave a lower triangle.
        t = np.take_along_axis(self.t, np.argsort(empty, axis=-1, stable=True), axis=-1)
        t[..., d - signals :] = 0
        return replace(self, factor=np.concatenate([self.s, t], axis=-1))

    def require_start(self) -> None:
        if not np.all(self.r2 <= MAX_START * (1 + _SLACK)):
            raise InputError(
                f"A start has a squared norm above {MAX_START:g}, or nan. Give smaller numbers."
            )

    def __getitem__(self, index: Any) -> State:
        runs = index if isinstance(index, tuple) else (index,)
        return State(self.space, self.factor[*runs, :, :], self.symmetry)


def factor_from(space: StateSpace, entries: Mapping[str, Any]) -> Array:
    """The array for `State.factor` from its entries by name."""
    shape = np.broadcast_shapes(*map(np.shape, entries.values()))
    factor = np.zeros((*shape, space.vectors, space.signals + space.vectors))
    for name, (i, j) in places(space).items():
        factor[..., i, j] = entries[name]
    return factor


def error_of(symmetry: Symmetry) -> Expr:
    """Ψ in the factor's entries."""
    if symmetry.error is None:
        raise InputError(
            "This model has no error Psi, as its solutions are not known. Use a formula in the "
            'overlaps, such as the stopping rule "s11^2 >= 0.9*q11".'
        )
    return symmetry.error


@lru_cache(maxsize=64)
def _function(formulas: tuple[Expr, ...]) -> Callable[[Mapping[str, Any]], list[Any]]:
    return functions_of(formulas, numpy_arithmetic())


@lru_cache(maxsize=64)
def _from_overlaps(space: StateSpace) -> Callable[[Mapping[str, Any]], list[Any]]:
    """The factor's entries, in the order of `places`."""
    t = cholesky([[without_radius(space.residual(a, b)) for b in space.p] for a in space.p])
    rows = [[*row[: space.signals], *rest] for row, rest in zip(rows_of(space), t, strict=True)]
    return functions_of([rows[i][j] for i, j in places(space).values()], numpy_arithmetic())


#: A state, or its values by name, or for a single pair its (r², s).
Start: TypeAlias = State | Mapping[str, Operand | str] | tuple[Operand | str, Operand | str]


def as_state(start: Start, space: StateSpace = PLANE) -> State:
    """A start as a state of the space."""
    if isinstance(start, Mapping):
        return State.of(space, start, UP_TO_SIGN if space.single else UNKNOWN)
    if isinstance(start, State):
        return _moved_to(space, start)
    if space.single and isinstance(start, tuple | list | np.ndarray) and len(start) == 2:
        return as_state({"r2": start[0], "s": start[1]}, space)
    example = '(r², s), as in (1, "1/2")' if space.single else 'names, as in {"s11": "1/2"}'
    raise InputError(f"{start!r} is not a start of this model. Give {example}.")


def _moved_to(space: StateSpace, state: State) -> State:
    """A state of one model as a start of another."""
    if (state.space.vectors, state.space.signals) != (space.vectors, space.signals):
        raise InputError(f"The start is a state {state.space}, and the model has {space}.")
    if space.spherical and not np.allclose(state.r2, 1, rtol=0, atol=1e-9):
        raise InputError("On the sphere every norm is 1, and the start has another.")
    if space.complex and np.any(state.s < 0):
        raise InputError("For complex vectors s is the modulus |⟨x, x*⟩|. Give one from 0 up.")
    return replace(state, space=space)


def _constant(number: Any) -> Expr:
    if not isinstance(number, Real):
        return formula(number)
    if not -math.inf < float(number) < math.inf:
        raise InputError(f"{number} is not a start. Give finite numbers.")
    return formula(meant(number))
