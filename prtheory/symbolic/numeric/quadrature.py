"""Expectations by quadrature in double precision. It shares no formula with the symbolic engine.

The integral over the angle, and over the noise if that enters other than as a polynomial, is split
at kinks that are found numerically, and each piece gets a tanh-sinh rule. The integral over the
radius is adaptive, and is split where a narrow feature may lie. The error
is an estimate, not a bound.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from math import inf, isfinite

import numpy as np

from ...certify.kernel.goal import conditions
from ...formula import Expr
from ...formula.numeric import functions_of, numpy_arithmetic
from ...formula.tree import walk
from ...model import Model
from ...model.transition import LENGTH
from ..failures import DoesNotExist
from ..integrand import degree, is_random
from .estimate import Approximation, integrands_at
from .features import Array, Kinks, breaks, radii, switches

# With ρ²/2 standard exponential, these reach weights of 1e-43 and, if need be, of 1e-297.
_RADIAL_PANELS, _TAIL_PANELS = (0, 0.5, 2, 4, 7, 12, 14), (14, 20, 30, 37)
_NOISE_PANELS = (-12, -3, 0, 3, 12)
_MOST_PANELS = 400


def quadrature(
    model: Model, quantities: Sequence[Expr], s: float, t: float, d: float, *, rough: bool = False
) -> list[Approximation]:
    """E of each quantity at x = (s, t, 0, …). `rough` gives about four digits, for pictures."""
    integrands = integrands_at(model, quantities, [[s, t]], d)
    noisy = any(degree(f, ["z"]) == inf for f in integrands)
    density, tolerance = (4, 1) if rough else (8, 1e-8) if noisy else (16, 1e-12)
    waves = any(h.op in ("sin", "cos") and h.variables & {"p", "y"} for h in walk(*integrands))
    peaks = any(peak for _, peak in switches(integrands))
    # Waves need more arcs, the more the larger r is, and a narrow peak needs more nodes beside it.
    efforts = [(1, 1), (4, 1), (16, 1)] if waves else [(1, 1)]
    if peaks and not (noisy or rough):
        efforts.append((efforts[-1][0], 4))
    for arcs, finer in efforts:
        parts = arcs * max(4, density // 2)
        circle = _Circle(model, integrands, s, t, d, noisy, rough, finer * density, parts)
        with np.errstate(all="ignore"):
            value, error, size = _over_plane(circle, tolerance)
        if not (error > (1e-2 if rough else 100 * tolerance) * size).any():
            break
    for quantity, *numbers in zip(quantities, value, error, size, strict=True):
        if not all(map(isfinite, numbers)):
            raise DoesNotExist(
                f"E[{quantity}] does not exist: with g = {model.gradient} it is undefined, "
                f"or overflows, at s = {s:.3g} and t = {t:.3g}. Mend its domain or its growth."
            )
        if not rough and numbers[1] > 1e-4 * numbers[2] + 1e-12:
            singular = any(is_random(fact.margin) for fact in conditions(model.gradient))
            raise DoesNotExist(
                f"E[{quantity}] does not exist, or converges too slowly to compute: the gradient "
                f"{model.gradient} {'may have a pole, or ' if singular else ''}may grow or turn "
                "too fast. Regularise it."
            )
    return [
        Approximation(*map(float, row))
        for row in zip(value, error + 2e-13 * size, size, strict=True)
    ]


def _over_plane(circle: "_Circle", tolerance: float) -> Array:
    """Value, error and size of each integrand."""
    if not circle.model.design.gaussian and circle.d == 2:
        return circle.average(np.sqrt([2.0]))[:, :, 0]
    found, last = _radial(circle, tolerance, _RADIAL_PANELS)
    if (last > 1e-16 * found[2]).any():
        tail, last = _radial(circle, tolerance, _TAIL_PANELS)
        found += tail
    return found[0], found[1] + last, found[2]


def _lobatto(n: int) -> tuple[Array, Array]:
    """The rule whose n nodes include the ends, here moved just inside."""
    legendre = np.polynomial.Legendre.basis(n - 1)
    x = np.array([-1, *legendre.deriv().roots().real, 1])
    return x * (1 - 1e-15), 2 / (n * (n - 1) * legendre(x) ** 2)


def _radial(circle: "_Circle", tolerance: float, panels: Sequence[float]) -> tuple[Array, Array]:
    """Value, error and size of each integrand, and its size on the last panel.

    The panels on which two rules differ are halved. The coarse rule has nodes at the ends, where a
    kink that the circle has only just reached would hide from Gauss's.
    """
    (x1, w1), (x2, w2) = _lobatto(9), np.polynomial.legendre.leggauss(16)
    ends = np.union1d(panels, [rho for rho in circle.features() if panels[0] < rho < panels[-1]])
    low, high = ends[:-1], ends[1:]
    total, last, used, d = 0.0, 0.0, 0, circle.d
    while len(low):
        half = (high - low)[:, None] / 2
        rho = low[:, None] + half * (1 + np.concatenate([x1, x2]))
        on_sphere = not circle.model.design.gaussian  # where u² + v² is d·Beta(1, (d − 2)/2)
        radius = np.sqrt(-d * np.expm1(-(rho**2) / (d - 2))) if on_sphere else rho
        batches = np.array_split(radius.ravel(), radius.size // (4 if circle.noisy else 60) + 1)
        values = np.concatenate([circle.average(batch) for batch in batches], axis=2)
        values = values.reshape(3, -1, *rho.shape)
        values *= half * rho * np.exp(-(rho**2) / 2)
        fine = values[..., len(x1) :] @ w2
        gap = abs(fine[0] - values[0, ..., : len(x1)] @ w1)
        size = (total + fine.sum(axis=2))[2][:, None]
        used += len(low)
        again = (gap > tolerance * size + fine[1]).any(axis=0) & (used < _MOST_PANELS)
        fine[1] += gap
        last = last + fine[2][:, ~again & (high > panels[-2])].sum(axis=1)
        total = total + fine[..., ~again].sum(axis=2)
        middle = (low + high)[again] / 2
        low, high = np.concatenate([low[again], middle]), np.concatenate([middle, high[again]])
    return total, last


@dataclass
class _Circle:
    """Averages over everything but the radius of (u, v)."""

    model: Model
    integrands: list[Expr]
    s: float
    t: float
    d: float
    noisy: bool
    rough: bool
    density: int  #: tanh-sinh nodes per unit
    arcs: int  #: the parts of the circle, before it is cut at the kinks

    def __post_init__(self) -> None:
        self.functions = functions_of(self.integrands, numpy_arithmetic())
        extended = {**numpy_arithmetic(), "var": lambda x: np.asarray(x, np.longdouble)}
        self.wide = functions_of(self.integrands, extended)
        self.switches = switches(self.integrands)
        self.noise = [(0.0, 1.0)] if self.noisy else self._gauss("z")
        self.rest = self._gauss(LENGTH.name)

    def _gauss(self, name: str) -> list[tuple[float, float]]:
        """A rule that is exact in the noise, or in ‖a‖² − u² − v² for Gaussian a."""
        n = int(max(degree(f, [name]) for f in self.integrands)) // 2 + 1
        if name == "z":
            nodes, weights = np.polynomial.hermite_e.hermegauss(n)
            return list(zip(nodes, weights / weights.sum(), strict=True))
        shape, k = max(self.d - 2, 0) / 2, np.arange(n)  # Laguerre's Jacobi matrix
        jacobi = np.diag(2 * k + shape) + np.diag(np.sqrt(k * (k + shape - 1))[1:], -1)
        nodes, vectors = np.linalg.eigh(jacobi)
        return list(zip(2 * nodes, vectors[0] ** 2, strict=True))

    def features(self) -> Array:
        """The values of ρ at which a narrow feature may lie."""
        found = np.array([] if self.rough else radii(self.switches, self.s, self.t))
        if not self.model.design.gaussian:
            return np.sqrt(-(self.d - 2) * np.log1p(-(found**2) / self.d))
        return found

    def average(self, radius: Array) -> Array:
        """Value, error and size of each integrand, at each radius."""
        rows = np.arange(len(radius))[:, None, None]
        ends = _arcs(self.switches, self.s, self.t, tuple(radius), self.arcs, self.density)
        angle, weights = _tanh_sinh(ends, self.density)
        values = self._over_noise(
            _on_circle(self.s, self.t, radius, angle, rows), radius[rows] ** 2
        )
        return _summed(values, weights) / (2 * np.pi)

    def _over_noise(self, at: dict[str, Array], plane: Array) -> Array:
        if not self.noisy:
            value = sum(w * self._at({**at, "z": z}, plane) for z, w in self.noise)
            return np.stack([value, np.zeros_like(value), np.abs(value)])
        shape = at["p"].shape
        flat = {name: x.ravel() for name, x in at.items() if name != "z"}

        def with_noise(z: Array, row: Array) -> dict[str, Array]:
            return {**{name: x[row] for name, x in flat.items()}, "z": z}

        kinks = [(h, peak) for h, peak in self.switches if "z" in h.variables]
        rows = np.arange(at["p"].size)[:, None, None]
        ends = breaks(kinks, with_noise, len(rows), np.array(_NOISE_PANELS, float), self.density)
        z, weights = _tanh_sinh(ends, self.density)
        value = self._at(with_noise(z, rows), np.broadcast_to(plane, shape).ravel()[rows])
        value *= np.exp(-z * z / 2) / np.sqrt(2 * np.pi)
        summed = _summed(np.stack([value, np.zeros_like(value), abs(value)]), weights)
        return summed.reshape(3, -1, *shape)

    def _at(self, at: dict[str, Array], plane: Array) -> Array:
        total = np.zeros((len(self.integrands), *np.broadcast(at["p"], at["z"]).shape))
        for rest, weight in self.rest:
            inputs = {**at, LENGTH.name: (plane + rest) / self.d}
            values = self.functions(inputs)
            if not all(np.isfinite(value).all() for value in values):
                values = self.wide(inputs)  # as for exp(p)/(1 + exp(p)) at p = 1000
            for row, value in zip(total, values, strict=True):
                row += weight * value
        return total


def _on_circle(s: float, t: float, radius: Array, angle: Array, row: Array) -> dict[str, Array]:
    u, v = radius[row] * np.cos(angle), radius[row] * np.sin(angle)
    return {"y": u, "v": v, "p": s * u + t * v, "z": 0.0}


@lru_cache(maxsize=256)  # All the moments of a model have the same kinks.
def _arcs(
    kinks: Kinks, s: float, t: float, radii: tuple[float, ...], count: int, density: int
) -> Array:
    """The angles at which each circle is cut."""
    place = partial(_on_circle, s, t, np.array(radii))
    return breaks(kinks, place, len(radii), np.linspace(0, 2 * np.pi, count + 1) + 0.1, density)


def _tanh_sinh(ends: Array, density: int) -> tuple[Array, Array]:
    """Nodes and weights, by row, panel and node."""
    tau = np.arange(-3 * density, 3 * density + 1) / density
    near = 1 / (1 + np.exp(np.pi * np.sinh(abs(tau))))  # the distance to the nearer end
    low, high = ends[:, :-1, None], ends[:, 1:, None]
    offset = (high - low) * near
    weights = offset * (1 - near) * np.pi * np.cosh(tau) / density
    nodes = np.where(tau < 0, low + offset, high - offset)
    return nodes, np.where(offset > 4e-15, weights, 0)


def _summed(values: Array, weights: Array) -> Array:
    """Add up value, error and size, with the difference from every other node as more error."""
    terms = np.where(weights > 0, values * weights, 0)
    panels = terms.sum(axis=-1)
    panels[1] += abs(panels[0] - 2 * terms[0, ..., ::2].sum(axis=-1))
    panels[1] += terms[2, ..., 0] + terms[2, ..., -1]
    return panels.sum(axis=-1)
