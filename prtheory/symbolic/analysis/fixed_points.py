"""The fixed points of a drift and their stability, found numerically."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from math import log10
from typing import Any, Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...errors import InputError
from ...model import Model, as_model
from ..derivation import ALPHA, BETA, Derivation, derive

SMALLEST = 1e-8  #: the least norm, other than 0, at which anything is looked for
_MOST_CELLS = 120
Kind = Literal["stable", "saddle", "unstable", "marginal", "not smooth"]


@dataclass(frozen=True)
class FixedPoint:
    r2: float
    s: float
    eigenvalues: tuple[complex, ...]  #: of the drift's Jacobian, per d steps, if it has one
    kind: Kind

    def __str__(self) -> str:
        rates = ", ".join(f"{x.real if not x.imag else x:.4g}" for x in self.eigenvalues)
        place = f"(r², s) = ({self.r2:.6g}, {self.s:.6g}): {self.kind}"
        return f"{place}, eigenvalues {rates}" if rates else place


def in_dimension(model: Model | str, d: int | None) -> tuple[Derivation, int]:
    """The derivation in that dimension, or in the limit if there is none."""
    model = as_model(model)
    model.require_values()
    return (derive(model.at(design="limit")), 2) if d is None else (derive(model), d)


def fixed_points(model: Model | str, *, d: int | None = None, reach: float = 3) -> list[FixedPoint]:
    """The zeros of the drift with r ≤ `reach`, as d → ∞ unless `d` is given.

    They are found by a search from a grid, which may miss some: this is no proof. The grid reaches
    down to r = 1e-8, and every tolerance is relative to the norm.
    """
    flow = _Flow(*in_dimension(model, d))
    small, large = (40, 40) if flow.closed else (9, 8)
    radii = np.union1d(
        np.geomspace(SMALLEST, reach / large, small), reach * np.arange(1, large + 1) / large
    )
    found: list[FixedPoint] = []

    def is_new(s: float, q: float) -> bool:
        r2 = s * s + q
        return not any(
            abs(s - old.s) <= 1e-3 * r2**0.5 and abs(r2 - old.r2) <= 1e-3 * r2 for old in found
        )

    for s, q in chain(flow.on_the_axis(radii), flow.in_the_cells(radii, is_new)):
        if s * s + q <= reach**2 and is_new(s, q) and (point := flow.classified(s, q)):
            found.append(point)
    return sorted(found, key=lambda point: (point.s, point.r2))


class _Flow:
    """The drift of (s, q) with q = t² = r² − s². The state space is the half-plane q ≥ 0."""

    def __init__(self, drift: Derivation, d: int) -> None:
        self.drift, self.d = drift, d
        self.closed = bool(drift.closed(ALPHA) and drift.closed(BETA))

    def exact(self, s: Fraction, q: Fraction) -> Any:
        alpha, beta = (self.drift.at(x, r2=s * s + q, s=s, d=self.d).value for x in (ALPHA, BETA))
        return np.array([beta, alpha - 2 * float(s) * beta])

    def rough(self, s: Any, q: Any) -> Any:
        alpha, beta = self.drift.numeric(np.sqrt(s * s + q), s, d=self.d)
        return np.array([beta, alpha - 2 * s * beta])

    def refined(self, s: float, q: float) -> Any:
        return self.rough(s, q) if self.closed else self.exact(Fraction(s), Fraction(q))

    def on_the_axis(self, radii: Any) -> Iterator[tuple[float, float]]:
        """Candidates with q = 0, which no cell surrounds: 0, ±x*, and the zeros of β̄."""
        from scipy.optimize import brentq

        def beta(s: float) -> float:
            return float(self.exact(Fraction(s), Fraction(0))[0])

        yield from ((0.0, 0.0), (1.0, 0.0), (-1.0, 0.0))
        for along in (radii, -radii):
            rises = self.rough(along, 1e-12 * along**2)[0] > 0
            for i in np.flatnonzero(rises[1:] != rises[:-1]):
                with suppress(ValueError):  # which is no change of sign after all, or no value
                    yield brentq(beta, 0.99 * along[i], 1.01 * along[i + 1], xtol=1e-22), 0.0

    def in_the_cells(
        self, radii: Any, is_new: Callable[[float, float], bool]
    ) -> Iterator[tuple[float, float]]:
        """A candidate from each cell of a polar grid in which both drifts change sign."""
        cosines = np.cos(np.linspace(1e-6, np.pi - 1e-6, 80 if self.closed else 12))
        s, q = np.outer(radii, cosines), np.outer(radii**2, 1 - cosines**2)
        cells = sliding_window_view(np.array([s, q, *self.rough(s, q)]), (2, 2), axis=(1, 2))
        low, high = cells[2:].min(axis=(3, 4)), cells[2:].max(axis=(3, 4))
        for i, j in np.argwhere(((low < 0) & (high > 0)).all(axis=0))[::-1][:_MOST_CELLS]:
            start, spread = cells[:2, i, j].mean(axis=(1, 2)), (high - low)[:, i, j]
            near = self._zero(self.rough, start, radii[i + 1], spread, 1e-4)
            if near is not None and is_new(*near):
                zero = self._zero(self.refined, near, radii[i + 1], spread, 1e-12)
                if zero is not None:
                    yield zero[0], zero[1]

    def _zero(
        self, field: Callable[..., Any], start: Any, r: float, spread: Any, step: float
    ) -> Any:
        """A zero at a norm of about r, around which the field varies by `spread`, or None.

        The search ends when it moves by less than the relative `step`.
        """
        from scipy.optimize import least_squares

        units = np.array([r, r * r])
        fit = least_squares(
            lambda x: np.nan_to_num(field(*(x * units)) / spread, nan=1e6),
            start / units,
            bounds=([-2, 0], [2, 4]),
            method="dogbox",
            xtol=step,
            ftol=1e-3,
            gtol=1e-15,
            max_nfev=60,
        )
        return fit.x * units if max(abs(fit.fun)) < 1e-3 else None

    def classified(self, along: float, across: float) -> FixedPoint | None:
        """The fixed point at a candidate, with its stability, or None if it is none."""
        r2 = along**2 + across
        unit = Fraction(10) ** (round(log10(r2) / 2) if r2 else 0)
        s, q = (
            round(Fraction(along) / unit, 11) * unit,
            round(Fraction(across) / unit**2, 11) * unit**2,
        )
        units = np.array([unit, unit**2], float)
        try:
            here = self.exact(s, q) / units
        except InputError:  # The model is undefined there.
            return None

        def changes(h: Fraction) -> Any:
            moved = [self.exact(s + h * unit, q), self.exact(s, q + h * unit**2)]
            return (np.array(moved) / units - here).T

        # The origin has no scale to compare with, and no rounding to allow for.
        if abs(here).max() > (1e-6 * abs(changes(Fraction(1, 100))).max() if r2 else 0):
            return None
        h = Fraction(1, 10**24 if self.closed and not here.any() else 10**7)
        near, far = changes(h) / float(h), changes(4 * h) / float(4 * h)
        place, size, doubt = (float(s * s + q), float(s)), abs(near).max(), abs(near - far).max()
        if doubt > 0.1 * size and size > abs(far).max():
            return FixedPoint(*place, (), "not smooth")
        rates = np.sort_complex(np.linalg.eigvals(near))
        rates[abs(rates) <= max(3 * doubt, 1e-6 * size)] = 0
        eigenvalues = tuple(complex(_short(x.real, size), _short(x.imag, size)) for x in rates)
        return FixedPoint(*place, eigenvalues, _kind([x.real for x in eigenvalues]))


def _short(x: float, size: float) -> float:
    """To the digits that differences give, in a matrix of that size."""
    return round(float(x), 5 - round(log10(size))) + 0.0 if size else 0.0


def _kind(rates: list[float]) -> Kind:
    if min(rates) < 0 < max(rates):
        return "saddle"
    return "stable" if max(rates) < 0 else "unstable" if max(rates) > 0 else "marginal"
