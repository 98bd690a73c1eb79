"""The fixed points of a drift and their stability, found numerically."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import numpy as np

from ...errors import InputError
from ...model import Model, StateSpace
from ...model.gram import Array, matrices
from .flow import FINE, DriftFlow
from .search import rounded, zeros
from .stability import Kind, families_at, kind_of, spectra_at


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
    They are found by a search, which may miss some: this is no proof. Every tolerance is relative
    to the norm.

    >>> [(point.r2, point.s, point.kind) for point in fixed_points("amplitude")]
    [(1.0, -1.0, 'stable'), (1.0, 0.0, 'saddle'), (1.0, 1.0, 'stable')]
    """
    flow = DriftFlow(model, d)
    states = zeros(flow, reach)
    spectra = spectra_at(flow, states)
    families = families_at(flow, states, spectra)
    found: dict[Any, FixedPoint] = {}
    for i, state in enumerate(states):
        rates, (dimension, is_orbit) = spectra[i], families[i]
        overlaps = rounded(flow.gram(state).overlaps, flow.units(state), flow.accuracy.digits)
        named = dict(zip(flow.space.names, overlaps.tolist(), strict=True))
        # A rough drift cannot tell a family from a slow direction.
        known = dimension if flow.accuracy is FINE else 0
        point = FixedPoint(flow.space, named, rates, kind_of(rates, known), known)
        # The points of a family that no symmetry explains all differ, so they are merged here.
        found.setdefault(i if is_orbit else (dimension, point.kind), point)
    return sorted(found.values(), key=_place_in_the_list)


def _place_in_the_list(point: FixedPoint) -> tuple[float, ...]:
    if point.space.single:
        return point.s, point.r2
    # Stable points come first, and then the most symmetric, which have the fewest values.
    variety = len({f"{abs(x):.3f}" for x in point.state.values()})
    return point.kind != "stable", variety, *(-x for x in point.state.values())
