"""The fixed points of a drift and their stability, found numerically."""

from dataclasses import dataclass
from itertools import product
from typing import Any, Literal

import numpy as np

from ..certify import value
from ..errors import InputError
from ..formula import Expr, formula
from ..model import Model
from .derivation import ALPHA, BETA, Derivation, derive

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


def in_dimension(model: Model, d: int | None) -> tuple[Derivation, int]:
    """The derivation in that dimension, or in the limit if there is none."""
    model.require_values()
    return (derive(model.at(design="limit")), 2) if d is None else (derive(model), d)


def fixed_points(model: Model, *, d: int | None = None, reach: float = 3) -> list[FixedPoint]:
    """The zeros of the drift with r ≤ `reach`, as d → ∞ unless `d` is given.

    They are found by a search from a grid, which may miss some: this is no proof.
    """
    from scipy.optimize import least_squares

    drift, dimension = in_dimension(model, d)
    closed = drift.closed(ALPHA) and drift.closed(BETA)
    unit = min(1, abs(value(model.eta))) or 1  # A small step makes every drift small.

    # In (s, q) with q = t² = r² − s², the state space is the half-plane q ≥ 0.
    def exact(s: Expr, q: Expr) -> Any:
        alpha, beta = (drift.at(x, r2=s**2 + q, s=s, d=dimension).value for x in (ALPHA, BETA))
        return np.array([beta, alpha - 2 * float(s.value) * beta]) / unit

    def rough(point: Any) -> Any:
        s, q = point
        alpha, beta = drift.numeric(np.sqrt(s * s + q), s, d=dimension)
        return np.nan_to_num(np.array([beta, alpha - 2 * s * beta]) / unit, nan=1e6)

    def refined(point: Any) -> Any:
        return rough(point) if closed else exact(*(formula(f"{x:.17g}") for x in point))

    n = 40 if closed else 8
    grid = np.meshgrid(
        np.linspace(-reach, reach, 2 * n + 1), (reach * (np.arange(n) + 0.1) / n) ** 2
    )
    field = np.sign(rough(grid))
    corners = [field[:, i : i + n - 1, j : j + 2 * n] for i, j in product((0, 1), repeat=2)]
    crossed = (np.min(corners, axis=0) < np.max(corners, axis=0)).all(axis=0)
    found = [(1.0, 0.0), (-1.0, 0.0), (0.0, 0.0)]  # on the edge, where no cell surrounds them
    for i, j in np.argwhere(crossed)[:60]:
        start = [axis[i : i + 2, j : j + 2].mean() for axis in grid]
        for function in (rough, refined):
            fit = least_squares(
                function,
                start,
                bounds=([-np.inf, 0], np.inf),
                xtol=1e-14,
                ftol=None,
                gtol=1e-15,
                max_nfev=60,
            )
            start = fit.x
            if max(abs(fit.fun)) > 1e-3 or any(np.allclose(start, old, atol=2e-3) for old in found):
                break
        else:
            found.append((round(start[0], 11) + 0.0, round(start[1], 11)))

    points = []
    step = formula("1e-24" if closed else "1e-7")
    for along, across in found:
        s, q = formula(f"{along:.11f}"), formula(f"{across:.11f}")
        try:
            here = exact(s, q)
        except InputError:  # The drift has no limit there.
            continue
        if max(abs(here)) < 1e-7 and along**2 + across <= reach**2:
            h = step if not here.any() else formula("1e-7")
            near, far = (
                np.array([exact(formula(s.value + k), q) - here, exact(s, q + k) - here]).T
                / float(k)
                for k in (h.value, 4 * h.value)
            )
            if abs(near - far).max() > 0.1 * (1 + abs(near).max()):
                points.append(FixedPoint(along**2 + across, along, (), "not smooth"))
                continue
            rates = np.sort_complex(np.linalg.eigvals(near).round(5) + 0.0)
            eigenvalues = tuple(map(complex, rates * unit))
            points.append(FixedPoint(along**2 + across, along, eigenvalues, _kind(rates.real)))
    return sorted(points, key=lambda point: (point.s, point.r2))


def _kind(rates: Any) -> Kind:
    if rates.min() < -1e-3 and rates.max() > 1e-3:
        return "saddle"
    return "stable" if rates.max() < -1e-3 else "unstable" if rates.max() > 1e-3 else "marginal"
