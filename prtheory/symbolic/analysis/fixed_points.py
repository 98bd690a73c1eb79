"""The fixed points of a drift and their stability, found numerically."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import groupby
from math import log10
from typing import Any, Literal

import numpy as np

from ...errors import InputError
from ...model import Model, StateSpace
from ...model.gram import Array, matrices, packed
from .flow import FINE, SMALLEST, Flow
from .search import landmarks, newton, starts

Kind = Literal["stable", "saddle", "unstable", "marginal", "not smooth"]


@dataclass(frozen=True)
class FixedPoint:
    space: StateSpace = field(repr=False)
    state: Mapping[str, float] = field(hash=False)  #: by the names of the space
    eigenvalues: tuple[complex, ...]  #: of the drift's Jacobian, per d steps, if it has one
    kind: Kind  #: on a family, that of the directions across it
    #: Of the family of fixed points on which it lies, which makes as many eigenvalues 0.
    dimension: int = 0

    @property
    def r2(self) -> float:
        return self._of_a_pair("r2")

    @property
    def s(self) -> float:
        return self._of_a_pair("s")

    def _of_a_pair(self, name: str) -> float:
        if not self.space.single:
            raise InputError(f"The state {self.space} has no `{name}`. Read it from `state`.")
        return self.state[name]

    def to_data(self) -> dict[str, Any]:
        return {
            **self.state,
            "state": dict(self.state),
            "eigenvalues": [[x.real, x.imag] for x in self.eigenvalues],
            "kind": self.kind,
            "dimension": self.dimension,
        }

    def __str__(self) -> str:
        rates = [f"{x.real if not x.imag else x:.4g}" for x in self.eigenvalues]
        if self.space.single:
            place = f"(r², s) = ({self.r2:.6g}, {self.s:.6g})"
        else:
            q, s = matrices(self.space, np.array(list(self.state.values())))
            place = f"q = {written(q)}, s = {written(s)}"
            counts = ((rate, len(list(copies))) for rate, copies in groupby(rates))
            rates = [rate if n == 1 else f"{rate} (×{n})" for rate, n in counts]
        parts = [f"{place}: {self.kind}"]
        if self.dimension:
            parts.append(f"on a family of dimension {self.dimension}")
        if rates:
            parts.append(f"eigenvalues {', '.join(rates)}")
        return ", ".join(parts)


def written(matrix: Array) -> str:
    return "[" + "; ".join(" ".join(f"{x:.4g}" for x in row) for row in matrix) + "]"


def fixed_points(model: Model | str, *, d: int | None = None, reach: float = 3) -> list[FixedPoint]:
    """The zeros of the drift with no norm above `reach`, as d → ∞ unless `d` is given.

    With several vectors or signals, one point stands for all that the model's symmetry makes of it.
    They are found by a search, which may miss some: this is no proof. It reaches down to a norm of
    1e-8, and every tolerance is relative to the norm.
    """
    flow = Flow(model, d)
    states = zeros(flow, reach)
    spectra = _spectra(flow, states)
    families = _families(flow, states, spectra)
    found: dict[Any, FixedPoint] = {}
    for i, (state, rates, (dimension, is_orbit)) in enumerate(
        zip(states, spectra, families, strict=True)
    ):
        overlaps = _rounded(flow, flow.gram(state).overlaps, flow.units(state)).tolist()
        named = dict(zip(flow.space.names, overlaps, strict=True))
        point = FixedPoint(flow.space, named, rates, _kind(rates, dimension), dimension)
        # The points of a family that no symmetry explains all differ, so they are merged here.
        found.setdefault(i if is_orbit else (dimension, point.kind), point)
    return sorted(found.values(), key=_place_in_the_list)


def _place_in_the_list(point: FixedPoint) -> tuple[float, ...]:
    if point.space.single:
        return point.s, point.r2
    # Stable points come first, and then the most symmetric, which have the fewest values.
    variety = len({f"{abs(x):.3f}" for x in point.state.values()})
    return point.kind != "stable", variety, *(-x for x in point.state.values())


def zeros(flow: Flow, reach: float) -> Array:
    """One state for each class of zeros that the search finds, with the plainest first."""
    accuracy, near = flow.accuracy, _near_zeros(flow, reach)
    found, _ = newton(flow, near, flow.finely, 12, goal=0.1**accuracy.digits)
    found = np.concatenate([landmarks(flow), _plainest_first(flow, found)])
    found = _rounded(flow, found, flow.units(found))
    _, first = np.unique(found, axis=0, return_index=True)
    found = found[np.sort(first)]
    return _distinct(flow, found[_at_rest(flow, found) & _in_range(flow, found, reach)])


def _near_zeros(flow: Flow, reach: float) -> Array:
    if flow.closed:
        count = 400 if flow.space.single else 16_000 // (len(flow.space.names) + 6)
        first = starts(flow, reach, count)
    elif flow.accuracy is FINE:  # Quadrature starts from what the fixed rule finds.
        first = np.concatenate([_near_zeros(flow.coarse(), reach), starts(flow, reach, 4)])
    else:
        first = starts(flow, reach, 100 if len(flow.space.names) < 10 else 60)
    near, misses = newton(flow, first, flow.roughly, 50, goal=max(1e-5, flow.accuracy.rest))
    near = near[(misses < max(1e-4, 5 * flow.accuracy.rest)) & _in_range(flow, near, 1.01 * reach)]
    return _distinct(flow, _plainest_first(flow, _snapped(flow, near)))


def _in_range(flow: Flow, states: Array, reach: float) -> Array:
    longest = flow.gram(states).norms.max(axis=1)
    return (longest == 0) | ((flow.accuracy.smallest <= longest) & (longest <= reach))  # type: ignore[no-any-return]


def _snapped(flow: Flow, states: Array) -> Array:
    """With 0 for what is nearly 0, which Newton's method is slow to reach at a multiple zero."""
    small = abs(states) < flow.accuracy.same * flow.units(states)
    return flow.retracted(packed(*flow.gram(np.where(small, 0, states)).nearest(flow.space)))


def _rounded(flow: Flow, states: Array, units: Array) -> Array:
    last = 10 ** (np.round(np.log10(units)) - flow.accuracy.digits)
    tidy = np.vectorize(lambda x: float(f"{x:.14g}"), otypes=[float])
    return tidy(np.round(states / last) * last) + 0.0  # type: ignore[no-any-return]


def _plainest_first(flow: Flow, states: Array) -> Array:
    small = flow.accuracy.same * flow.units(states)
    return states[np.lexsort([(states < -small).sum(axis=1), (abs(states) > small).sum(axis=1)])]


def _at_rest(flow: Flow, states: Array) -> Array:
    """Whether the drift is 0, beside its change over a hundredth of the norm."""
    here = flow(states, flow.finely)
    slopes = abs(flow.jacobian(states, here, 0.01, flow.roughly)).max(axis=2)
    norm = np.minimum(flow.norm(states), 1)[:, None]
    # A part of the drift that is 0 everywhere has only its rounding, which the others set.
    room = flow.accuracy.rest * np.maximum(slopes, 1e-4 * norm**2 * slopes.max(axis=1)[:, None])
    room[~states.any(axis=1)] = 0  # The origin has no scale to compare with.
    return np.all(abs(here / flow.units(states))[:, flow.free] <= room, axis=1)  # type: ignore[no-any-return]


def _distinct(flow: Flow, states: Array) -> Array:
    """The first state of each class."""
    if flow.space.complex:
        states = abs(states)
    marks, kept = _invariants(flow, states), list[int]()
    for i, mark in enumerate(marks):
        if not (abs(marks[kept] - mark).max(axis=1) <= flow.accuracy.same).any():
            kept.append(i)
    return states[kept]


def _invariants(flow: Flow, states: Array) -> Array:
    """Numbers that tell states apart, unless a symmetry of the model turns one into the other.

    A symmetry permutes, reflects or rotates the vectors and the signals. That keeps the spectra of
    R and S, and of the drift at a state nearby, whichever of these moves the model allows.
    """
    units = flow.units(states)
    size = np.log(np.maximum(flow.norm(states), SMALLEST / 10))[:, None]
    if flow.space.single:
        return np.hstack([size, states / units])
    probes = np.stack(
        [0.6 * states + 0.3 * units * flow.identity, units * (flow.identity + flow.along) / 4]
    )
    drift, usual = flow(flow.retracted(probes), flow.roughly) / units
    drift /= np.maximum(abs(usual).max(axis=1), 1e-300)[:, None]
    found = [size]
    for across, along in (flow.gram(states / units), flow.gram(np.nan_to_num(drift))):
        found += [np.linalg.eigvalsh(across), np.linalg.svdvals(along)]
    return np.hstack(found)


def _spectra(flow: Flow, states: Array) -> list[tuple[complex, ...]]:
    """The eigenvalues at each state, or none where the drift has no Jacobian."""
    accuracy, here = flow.accuracy, flow(states, flow.finely)
    step = np.full(len(states), accuracy.step)
    if flow.closed and flow.space.single:  # Nothing cancels, and the origin has no scale.
        step[~states.any(axis=1)] = SMALLEST**3
    near, far = (flow.jacobian(states, here, n * step, flow.finely) for n in (1, 4))
    # On a singular state a kink gives the quotients an error in √step. This cancels it.
    limits = 2 * near - far
    if accuracy is FINE:  # This cancels the error in the step too.
        limits = (8 * near - 6 * far + flow.jacobian(states, here, 16 * step, flow.finely)) / 3
    found: list[tuple[complex, ...]] = []
    for limit, first, second in zip(limits, near, far, strict=True):
        size, doubt = abs(first).max(), abs(first - second).max()
        steepens = size > abs(second).max() * (1 if accuracy is FINE else 1.4)
        if not np.isfinite(limit).all() or (doubt > 0.1 * size and steepens):
            found.append(())
            continue
        rates = np.linalg.eigvals(limit)
        rates[
            abs(rates) <= max(3 * abs(2 * first - second - limit).max(), accuracy.rate * size)
        ] = 0
        places = min(accuracy.digits - 1, 5) - round(log10(size)) if size else 0
        found.append(tuple(complex(x) + 0 for x in np.sort_complex(rates.round(places))))
    return found


def _families(
    flow: Flow, states: Array, spectra: list[tuple[complex, ...]]
) -> list[tuple[int, bool]]:
    """The dimension of the zeros around each state, and whether a symmetry relates them all.

    A point that is pushed aside and then brought to rest comes back, except along its family.
    """
    found, n = [(0, True)] * len(states), int(flow.free.sum())
    doubtful = [i for i, rates in enumerate(spectra) if not rates or 0 in rates]
    if not doubtful:
        return found
    points, slide = states[doubtful], 0.02 if flow.accuracy is FINE else 0.15
    jacobians = flow.jacobian(points, flow(points, flow.finely), flow.accuracy.step, flow.finely)
    flattest = np.linalg.svd(np.nan_to_num(jacobians)).Vh[:, ::-1]
    nullity = [spectra[i].count(0) or n for i in doubtful]
    pushes = [np.vstack([v[:most], -v[:most]]) for v, most in zip(flattest, nullity, strict=True)]
    owners = np.repeat(doubtful, [len(each) for each in pushes])
    units = flow.units(states[owners])[:, flow.free]
    pushed = flow.moved(states[owners], slide * units * np.vstack(pushes))
    slid, misses = newton(flow, pushed, flow.finely, 14, goal=flow.accuracy.rest / 10)
    moves = (slid - states[owners])[:, flow.free] / units / slide
    changes = abs(_invariants(flow, slid) - _invariants(flow, states)[owners]).max(axis=1)
    for i, most in zip(doubtful, nullity, strict=True):
        own = (owners == i) & (misses <= flow.accuracy.rest)
        dimension = min(int(np.linalg.matrix_rank(moves[own], tol=0.2)), most) if own.any() else 0
        is_orbit = not dimension or changes[own].max() < flow.accuracy.same / 15
        found[i] = dimension, bool(is_orbit)
    return found


def _kind(eigenvalues: tuple[complex, ...], dimension: int) -> Kind:
    if not eigenvalues:
        return "not smooth"
    rates = [x.real for x in sorted(eigenvalues, key=abs)[dimension:]] or [0]
    if min(rates) < 0 < max(rates):
        return "saddle"
    return "stable" if max(rates) < 0 else "unstable" if max(rates) > 0 else "marginal"
