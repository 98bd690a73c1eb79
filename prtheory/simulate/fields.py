"""A drift and a covariance, however they were given, as functions on arrays of states.

The last axis of a state follows `space.names`. It is read at the nearest point of the region.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Protocol, runtime_checkable

import numpy as np

from ..errors import InputError
from ..formula import Expr, formula, var
from ..formula.numeric import functions_of, numpy_arithmetic
from ..formula.tokens import plain_name
from ..model import Model, StateSpace
from ..model.dimension import without_gamma
from ..model.gram import Gram
from ..model.symmetry import SIGNED, UP_TO_SIGN, Symmetry, symmetry_of
from ..model.transition import ACROSS
from .sgd import Array
from .state import PLANE, Start, State, as_state

_TINY = 1e-12  # The formulas divide by r, so the origin is read as a point next to it.
_HUGE = 1e15  # the d of formulas, in the limit
_TRIALS = ((0.07, 0.11), (0.6, 0.7), (1.1, 0.3), (1.03, 0.97), (7.0, 1.9))  # states (r², s)


@runtime_checkable
class Moments(Protocol):
    """What the limits need of the result of `derive`."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    @property
    def model(self) -> Model: ...
    def closed(self, quantity: Expr) -> object: ...
    def means(self, quantities: Sequence[Expr], point: Mapping[str, Any], *, d: float) -> Any: ...


#: A derivation; formulas, by name or in order; or for a single pair a function of (r, s).
Given = Moments | Mapping[str, Any] | Sequence[Any] | Callable[[Any, Any], Any]


@dataclass(frozen=True)
class Field:
    space: StateSpace
    #: From the values of `space.variables` to an array whose last axes are those of the values.
    function: Callable[[Mapping[str, Array]], Any]
    symmetry: Symmetry | None = None  #: the model's, if that is known
    rough: bool = False  #: it has only a few digits

    def __call__(self, overlaps: Array) -> Array:
        point = nearest(self.space, overlaps).point(self.space)
        if self.space.single:
            point["r"] = np.maximum(point["r"], _TINY)
        with np.errstate(all="ignore"):
            found = np.asarray(self.function(point), dtype=float)
        own = found.ndim - (overlaps.ndim - 1)
        return np.moveaxis(found, range(own), range(-own, 0))

    def start(self, start: Start) -> State:
        """The start, with the symmetry of the model, or else with that of this drift."""
        state = as_state(start, self.space)
        if self.symmetry:
            return replace(state, symmetry=self.symmetry)
        if not self.space.single:
            return state
        return replace(state, symmetry=UP_TO_SIGN if self._is_blind_to_sign() else SIGNED)

    def _is_blind_to_sign(self) -> bool:
        """Whether ᾱ is even in s, and β̄ odd."""
        trials, mirror = np.array(_TRIALS), np.array([1, -1])
        # One state at a time, as a user's function may not take arrays.
        here = np.array([self(trial) for trial in trials])
        mirrored = np.array([self(trial * mirror) for trial in trials]) * mirror
        size = np.nan_to_num(np.abs(here).max(axis=1, keepdims=True))
        room = (1e-5 if self.rough else 1e-11) * size
        return bool(np.isclose(here, mirrored, rtol=0, atol=room, equal_nan=True).all())


def nearest(space: StateSpace, overlaps: Array) -> Gram:
    across, along = Gram.of(space, overlaps)
    return Gram(across, abs(along) if space.complex else along).nearest(space)


def drift_of(drift: Given, start: Start, d: float) -> Field:
    if isinstance(drift, Moments):
        field = _of_moments(drift, _increments(drift.model.space), d)
        return _without_phase(field) if field.space.complex else field
    if callable(drift):
        return Field(PLANE, lambda at: drift(at["r"], at["s"]), rough=True)
    if isinstance(drift, Mapping):
        named = {plain_name(name): each for name, each in drift.items()}
        space = _space_with(list(named))
        if isinstance(start, State) and start.space.names == space.names:
            space = start.space
        return _of_formulas(space, [named[name] for name in space.names], d)
    if not isinstance(drift, Sequence | np.ndarray) or isinstance(drift, str) or len(drift) != 2:
        raise InputError(
            "A drift is `derive(model)`, or a formula for each name of the state, or two formulas, "
            'for r² and s, as in ["1 - r^2", "s/4"].'
        )
    return _of_formulas(PLANE, drift, d)


def covariance_of(covariance: Given, space: StateSpace, d: float) -> Field:
    """That of the increments. A complex model has one more: the overlap's across its own phase."""
    if isinstance(covariance, Moments):
        return _covariance(covariance, d)
    if space.complex:
        raise InputError(
            "A complex overlap also moves across its own phase, which this covariance leaves out. "
            "Call sde(derive(model), start, time)."
        )
    if callable(covariance) and space.single:
        return Field(space, lambda at: covariance(at["r"], at["s"]), rough=True)
    n = len(space.names)
    if np.array(covariance, dtype=object).shape != (n, n):
        raise InputError(
            f"The covariance of {space} is a {n} × {n} matrix of formulas. Or let the derivation "
            "give it, as in sde(derive(model), start, time)."
        )
    return _of_formulas(space, covariance, d)


def in_the_limit(given: Any, d: int | None = None) -> Any:
    """A derivation as d → ∞, at the step size that it has in the dimension d. Others stay."""
    if not isinstance(given, Moments):
        return given
    model = given.model if d is None else given.model.in_dimension(d)
    return replace(given, model=model.at(design="limit"))


def _increments(space: StateSpace) -> list[Expr]:
    return [var(entry.increment) for entry in space.entries]


def _of_moments(moments: Moments, quantities: list[Expr], d: float) -> Field:
    model = moments.model
    model.require_values()
    if d == math.inf:
        if "d" in model.update.variables:
            raise InputError("The model's step depends on d. Give the dimension, as in d=1000.")
        moments, d = in_the_limit(moments), _HUGE
    rough = not all(map(moments.closed, quantities))
    return Field(
        model.space, lambda at: moments.means(quantities, at, d=d), symmetry_of(model), rough
    )


def _without_phase(drift: Field) -> Field:
    """An overlap of 0 has no phase to drift along. A rough integral would give it one."""

    def function(at: Mapping[str, Array]) -> Array:
        alpha, beta = drift.function(at)
        return np.array([alpha, np.where(at["s"] == 0, 0, beta)])

    return replace(drift, function=function)


def _covariance(moments: Moments, d: float) -> Field:
    space = moments.model.space
    x, n = _increments(space), len(space.names)
    rows, columns = np.triu_indices(n)
    products = [x[i] ** 2 if i == j else x[i] * x[j] for i, j in zip(rows, columns, strict=True)]
    across = [var(ACROSS) ** 2] if space.complex else []
    field = _of_moments(moments, [*x, *products, *across], d)

    def matrix(at: Mapping[str, Array]) -> Array:
        mean, second, last = np.split(field.function(at), [n, n + len(products)])
        found = np.zeros((n + len(across), n + len(across), *mean.shape[1:]))
        found[rows, columns] = found[columns, rows] = second - mean[rows] * mean[columns]
        found[n:, n:] = last  # Conjugation makes it uncorrelated with the others.
        return found

    return replace(field, function=matrix)


def _of_formulas(space: StateSpace, formulas: Any, d: float) -> Field:
    table, size = np.array(formulas, dtype=object), min(d, _HUGE)
    exprs = [without_gamma(formula(each).subs(space.meanings), size) for each in table.flat]
    function = functions_of(exprs, numpy_arithmetic())

    def values(at: Mapping[str, Array]) -> Array:
        like, *found = np.broadcast_arrays(at[space.variables[0]], *function({**at, "d": size}))
        return np.reshape(found, table.shape + like.shape)

    return Field(space, values)


def _space_with(names: list[str]) -> StateSpace:
    """The space whose state has exactly these names."""
    overlaps = [name for name in names if re.fullmatch("s[1-9][1-9]", name)]
    vectors, signals = (max((int(name[i]) for name in overlaps), default=1) for i in (1, 2))
    space = StateSpace(vectors, signals)
    if sorted(names) != sorted(space.names):
        raise InputError(
            f"The drift has formulas for {', '.join(names) or 'nothing'}. Give one for each of "
            f"{', '.join(space.names)}."
        )
    return space
