"""From the points of a standard Gaussian to the random quantities of a measurement."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from math import sqrt
from typing import Any

import numpy as np

from ...formula import Expr
from ...model import Model
from ...model.transition import COS, LENGTH, SIN
from ..integrand import degree, direction

Array = Any


@dataclass
class Frame:
    """The first coordinates of a point are a's along the frame. Then come the noise and ‖a‖."""

    model: Model
    integrands: list[Expr]
    factor: Array
    d: float
    keep_zeros: bool  #: whether to keep the directions that no vector takes

    def __post_init__(self) -> None:
        space, design = self.model.space, self.model.design
        self.names = frozenset[str]().union(*(f.variables for f in self.integrands))
        used = [k for k, column in enumerate(self.factor.T) if k < space.signals or column.any()]
        width = self.factor.shape[1]
        fits = width <= self.d or not design.finite
        self.columns = (
            list(range(width)) if fits and (self.keep_zeros or "v" in self.names) else used
        )
        parts = 2 if space.complex else 1
        self.along, self.entries = parts * len(self.columns), parts * self.d
        # If the integrands are linear in ‖a‖², the rest of it can be its mean.
        self.draws_length = any(degree(f, [LENGTH.name]) > 1 for f in self.integrands)
        self.dimension = self.along + ("z" in self.names) + self.draws_length

    def inputs(self, points: Array) -> dict[str, Array]:
        a = points[: self.along]
        square = (a**2).sum(axis=0)
        if not self.model.design.gaussian:
            a = a * (_on_sphere(self.along, self.entries)(np.sqrt(square)) / np.sqrt(square))
        found = self.projections(a)
        if "z" in self.names:
            found["z"] = points[self.along]
        rest = self.entries - self.along
        if self.draws_length and rest:
            rest = _chi_squared(rest)(points[-1])
        return found | {LENGTH.name: (square + rest) / self.entries}

    def projections(self, a: Array) -> dict[str, Array]:
        """The fields, from a's coordinates in the frame. A complex one is two, each times √2."""
        return self._complex(a) if self.model.space.complex else self._real(a)

    def turned(self, a: Array) -> Array:
        """The coordinates of a along which x is pushed. If complex, it has the phase of p off."""
        if not self.model.space.complex:
            return a
        coordinates, p = self._paired(a)
        turned = coordinates * np.exp(-1j * np.angle(p)) * sqrt(2)
        return np.concatenate([turned.real, turned.imag])

    def _paired(self, a: Array) -> tuple[Array, Array]:
        """The complex coordinates, and p."""
        coordinates = (a[0::2] + 1j * a[1::2]) / sqrt(2)
        return coordinates, np.tensordot(self.factor[0, self.columns], coordinates, 1)

    def _real(self, a: Array) -> dict[str, Array]:
        space = self.model.space
        coordinate = dict(zip(self.columns, a, strict=True))
        found = {y.name: coordinate[j] for j, y in enumerate(space.y)}
        for i, (p, row) in enumerate(zip(space.p, self.factor, strict=True)):
            # Term by term, so that equal rows give equal projections.
            found[p.name] = sum(row[k] * coordinate[k] for k in self.columns)
            found[direction(i).name] = coordinate.get(space.signals + i, 0.0)
        return found | {"v": found[direction(0).name]}

    def _complex(self, a: Array) -> dict[str, Array]:
        (y, *_), p = self._paired(a)
        angle = np.angle(p) - np.angle(y)
        return {"p": abs(p), "y": abs(y), COS.name: np.cos(angle), SIN.name: np.sin(angle)}


@cache
def _on_sphere(n: int, d: float) -> Callable[[Array], Array]:
    """From the length of n Gaussian coordinates to that of n on the sphere, by their quantiles."""
    from scipy.interpolate import CubicSpline
    from scipy.special import betainc, betaincc, gammainccinv, gammaincinv

    if d == n:
        return lambda rho: sqrt(d)
    if d > 1e8:
        return lambda rho: rho * np.sqrt(1 + (n + 2 - rho**2) / (2 * d))
    # The squared length is d·Beta(a, b). SciPy's inverse of that law can fail, so go from it.
    a, b = n / 2, (d - n) / 2
    exponent = -(np.linspace(0, 20, 8001) ** 2) / (2 * b)
    share, rest = -np.expm1(exponent), np.exp(exponent)
    below = betainc(a, b, share)
    above = np.where(share < 0.5, betaincc(a, b, share), betainc(b, a, rest))
    lengths = np.sqrt(2 * np.where(above > 0.5, gammaincinv(a, below), gammainccinv(a, above)))
    even = np.linspace(0, lengths[-1], len(lengths))
    return _tabulated(even, CubicSpline(lengths, np.sqrt(d * share))(even))


@cache
def _chi_squared(k: float) -> Callable[[Array], Array]:
    """From a standard normal variable to one with the law χ²(k), by their quantiles."""
    from scipy.special import gammainccinv, gammaincinv, ndtr

    z = np.linspace(-30, 30, 12001)
    if k > 1e6:  # Wilson and Hilferty's cube, whose relative error falls like k^(−3/2)
        square = k * (1 - 2 / (9 * k) + z * sqrt(2 / (9 * k))) ** 3
    else:
        square = 2 * np.where(z < 0, gammaincinv(k / 2, ndtr(z)), gammainccinv(k / 2, ndtr(-z)))
    return _tabulated(z, square)


def _tabulated(knots: Array, values: Array) -> Callable[[Array], Array]:
    """The cubic spline, constant beyond its knots. They are even, so no piece is searched for."""
    from scipy.interpolate import CubicSpline

    pieces, step = CubicSpline(knots, values).c, (knots[-1] - knots[0]) / (len(knots) - 1)

    def spline(x: Array) -> Array:
        x = np.clip(x, knots[0], knots[-1])
        i = np.minimum(((x - knots[0]) / step).astype(int), len(knots) - 2)
        (a, b, c, e), offset = pieces.take(i, axis=1), x - knots[i]
        return ((a * offset + b) * offset + c) * offset + e

    return spline
