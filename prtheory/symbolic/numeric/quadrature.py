"""Expectations by quadrature in double precision. It shares no formula with the symbolic engine.

The integral over the angle, and over the noise if that enters other than as a polynomial, is split
at kinks that are found numerically, and each piece gets a tanh-sinh rule. The integral over the
radius is adaptive, and is split where a narrow feature may lie. The error
is an estimate, not a bound.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial
from math import inf, isfinite

import numpy as np

from ...certify.kernel.goal import conditions
from ...formula import Expr
from ...formula.numeric import functions_of, numpy_arithmetic
from ...formula.tree import walk
from ...model import Model
from ...model.transition import LENGTH, transition_of
from ..failures import DoesNotExist
from ..integrand import degree, is_random
from .estimate import NOT_FINITE_MEND, Approximation, in_doubles, integrands_at
from .features import Array, Kinks, breaks, radii, switches, tangents
from .shapes import PLANE, is_conical, is_even

# With ρ²/2 standard exponential, these reach weights of 1e-43 and, if need be, of 1e-297.
_RADIAL_PANELS, _TAIL_PANELS = (0, 0.5, 2, 4, 7, 12, 14), (14, 20, 30, 37)
_NOISE_PANELS = (-12, -3, 0, 3, 12)
_MOST_PANELS = 400
_MOST_ERROR = 1e-4  # as a share of the size. Beyond it a mean is refused.
_LEAST_OFFSET = 4e-15  # Nearer than this to the end of its panel, a node may lie across the kink.
_CHUNK = 2**14  # nodes at a time, which stay in the cache

Rule = tuple[Array, Array]  #: nodes and weights


def quadrature(
    model: Model, quantities: Sequence[Expr], s: float, t: float, d: float, *, rough: bool = False
) -> list[Approximation]:
    """E of each quantity at x = (s, t, 0, …). `rough` gives about four digits, for pictures."""
    return list(_quadrature(model, tuple(quantities), s, t, d, rough))


@lru_cache(maxsize=256)  # An analysis comes back to its fixed points.
def _quadrature(
    model: Model, quantities: tuple[Expr, ...], s: float, t: float, d: float, rough: bool
) -> list[Approximation]:
    integrands = _Integrands.of(tuple(integrands_at(model, quantities, [[s, t]], d)))
    noisy = integrands.noisy
    density, tolerance = (4, 1) if rough else (8, 1e-8) if noisy else (16, 1e-12)
    peaks = any(peak for _, peak in integrands.switches)
    # Waves need more arcs, the more the larger r is, and a narrow peak needs more nodes beside it.
    efforts = [(1, 1), (4, 1), (16, 1)] if integrands.waves else [(1, 1)]
    enough = 1e-2 if rough else 100 * tolerance
    if noisy and not (rough or integrands.waves):  # A ridge that noise blurs has no cut of its own.
        efforts, enough = [(1, 1), (4, 1)], _MOST_ERROR
    if peaks and not (noisy or rough):
        efforts.append((efforts[-1][0], 4))
    for arcs, finer in efforts:
        parts = arcs * max(4, density // 2)
        circle = _Circle(model, integrands, s, t, d, rough, finer * density, parts)
        with np.errstate(all="ignore"):
            value, error, size = _over_plane(circle, tolerance)
        if not (error > enough * size).any():
            break
    for quantity, *numbers in zip(quantities, value, error, size, strict=True):
        if not all(map(isfinite, numbers)):
            raise DoesNotExist(
                f"E[{quantity}] does not exist, or is beyond doubles: with g = {model.gradient} it "
                f"is undefined, or overflows, at s = {s:.3g} and t = {t:.3g}. {NOT_FINITE_MEND}"
            )
        if not rough and numbers[1] > _MOST_ERROR * numbers[2] + 1e-12:
            raise _too_slow(model, quantity)
    return [
        Approximation(*map(float, row))
        for row in zip(value, error + 2e-13 * size, size, strict=True)
    ]


def _too_slow(model: Model, quantity: Expr) -> DoesNotExist:
    has_gradient = quantity.variables & transition_of(model).increments.keys()
    name, cause = ("gradient", model.gradient) if has_gradient else ("formula", quantity)
    singular = any(is_random(fact.margin) for fact in conditions(cause))
    return DoesNotExist(
        f"E[{quantity}] does not exist, or converges too slowly to compute: the {name} {cause} "
        f"{'may have a pole, or ' if singular else ''}may grow or turn too fast. Regularise it."
    )


def _over_plane(circle: "_Circle", tolerance: float) -> Array:
    """Value, error and size of each integrand."""
    if not circle.model.design.gaussian and circle.d == 2:
        return circle.average(np.sqrt([2.0]))[:, :, 0]
    found, last = _radial(circle, tolerance, _RADIAL_PANELS)
    if (last > 1e-16 * found[2]).any():
        tail, last = _radial(circle, tolerance, _TAIL_PANELS)
        found += tail
    return found[0], found[1] + last, found[2]


@cache
def _gauss(n: int) -> Rule:
    return np.polynomial.legendre.leggauss(n)


@cache
def _lobatto(n: int) -> Rule:
    """The rule whose n nodes include the ends, here moved just inside."""
    legendre = np.polynomial.Legendre.basis(n - 1)
    x = np.array([-1, *legendre.deriv().roots().real, 1])
    return x * (1 - 1e-15), 2 / (n * (n - 1) * legendre(x) ** 2)


def _radial(circle: "_Circle", tolerance: float, panels: Sequence[float]) -> tuple[Array, Array]:
    """Value, error and size of each integrand, and its size on the last panel.

    The panels on which two rules differ are halved. The coarse rule has nodes at the ends, where a
    kink that the circle has only just reached would hide from Gauss's. Where that is known to
    happen, the variable is the root of the distance from there, in which the average is smooth.
    """
    (x1, w1), (x2, w2) = _lobatto(9), _gauss(16)
    touching = circle.features(tangents)
    cuts = [*circle.features(radii), *touching]
    ends = np.union1d(panels, [rho for rho in cuts if panels[0] < rho < panels[-1]])
    share = (1 + np.concatenate([x1, x2])) / 2
    low, high = ends[:-1], ends[1:]
    total, last, used, d = 0.0, 0.0, 0, circle.d
    while len(low):
        width, rooted = (high - low)[:, None], np.isin(low, touching)[:, None]
        rho = low[:, None] + width * np.where(rooted, share**2, share)
        on_sphere = not circle.model.design.gaussian  # where u² + v² is d·Beta(1, (d − 2)/2)
        radius = np.sqrt(-d * np.expm1(-(rho**2) / (d - 2))) if on_sphere else rho
        values = circle.average(radius.ravel()).reshape(3, -1, *rho.shape)
        values *= width * np.where(rooted, share, 1 / 2) * rho * np.exp(-(rho**2) / 2)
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


@dataclass(frozen=True)
class _Integrands:
    """What is known of some integrands at every state."""

    exprs: tuple[Expr, ...]
    switches: Kinks
    waves: bool
    turn: float  #: the angle after which they repeat
    noise_degree: float
    length_degree: float

    @staticmethod
    @lru_cache(maxsize=64)
    def of(exprs: tuple[Expr, ...]) -> "_Integrands":
        waves = any(h.op in ("sin", "cos") and h.variables & {"p", "y"} for h in walk(*exprs))
        noise, length = (max(degree(f, [name]) for f in exprs) for name in ("z", LENGTH.name))
        turn = np.pi if all(map(is_even, exprs)) else 2 * np.pi
        return _Integrands(exprs, switches(exprs), waves, turn, noise, length)

    @property
    def noisy(self) -> bool:
        """Whether the noise enters other than as a polynomial."""
        return self.noise_degree == inf

    def __call__(self, inputs: dict[str, Array]) -> list[Array]:
        values = in_doubles(self.exprs)(inputs)
        if all(np.isfinite(value).all() for value in values):
            return values
        return self._in_long_doubles(inputs)  # as for exp(p)/(1 + exp(p)) at p = 1000

    @cached_property
    def _in_long_doubles(self) -> Callable[[dict[str, Array]], list[Array]]:
        extended = {**numpy_arithmetic(), "var": lambda x: np.asarray(x, np.longdouble)}
        return functions_of(self.exprs, extended)


@cache
def _hermite(exact_to: float) -> Rule:
    """For the noise."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(int(exact_to) // 2 + 1)
    return nodes.reshape(-1, 1, 1, 1, 1), (weights / weights.sum()).reshape(-1, 1, 1, 1, 1)


@lru_cache(maxsize=64)
def _laguerre(exact_to: float, d: float) -> Rule:
    """For ‖a‖² − u² − v² with Gaussian a, from Jacobi's matrix."""
    shape, k = max(d - 2, 0) / 2, np.arange(int(exact_to) // 2 + 1)
    jacobi = np.diag(2 * k + shape) + np.diag(np.sqrt(k * (k + shape - 1))[1:], -1)
    nodes, vectors = np.linalg.eigh(jacobi)
    return 2 * nodes.reshape(1, -1, 1, 1, 1), vectors[0].reshape(1, -1, 1, 1, 1) ** 2


@dataclass
class _Circle:
    """Averages over everything but the radius of (u, v)."""

    model: Model
    integrands: _Integrands
    s: float
    t: float
    d: float
    rough: bool
    density: int  #: tanh-sinh nodes per unit
    arcs: int  #: the parts of the circle, before it is cut at the kinks

    def features(self, search: Callable[[Kinks, float, float], list[float]]) -> Array:
        """The values of ρ at the radii that a search finds."""
        found = np.array([] if self.rough else search(self.integrands.switches, self.s, self.t))
        if not self.model.design.gaussian:
            return np.sqrt(-(self.d - 2) * np.log1p(-(found**2) / self.d))
        return found

    def average(self, radius: Array) -> Array:
        """Value, error and size of each integrand, at each radius."""
        kinks, turn = self.integrands.switches, self.integrands.turn
        conical = all(is_conical(h) for h, _ in kinks)
        cut = (1.0,) if conical else tuple(radius.tolist())
        ends = _arcs(kinks, self.s, self.t, cut, turn, self.arcs, self.density)
        nodes = ends.shape[1] * 6 * self.density
        count = 4 if self.integrands.noisy else max(_CHUNK // nodes, 1)
        shared = _around(ends, self.density) if conical else None
        found = []
        for start in range(0, len(radius), count):
            part = slice(start, start + count)
            cos, sin, weights = shared or _around(ends[part], self.density)
            rho = radius[part, None, None]
            at = _in_plane(self.s, self.t, rho * cos, rho * sin)
            found.append(_summed(*self._over_noise(at, rho**2), weights))
        return np.concatenate(found, axis=2) / turn

    def _over_noise(self, at: dict[str, Array], plane: Array) -> tuple[Array, Array | None]:
        """The values, and their errors and sizes unless the rule is exact."""
        if not self.integrands.noisy:
            return self._at(at, plane, _hermite(self.integrands.noise_degree)), None
        shape = at["p"].shape
        flat = {name: x.ravel() for name, x in at.items() if name != "z"}

        def with_noise(z: Array, row: Array) -> dict[str, Array]:
            return {**{name: x[row] for name, x in flat.items()}, "z": z}

        kinks = [(h, peak) for h, peak in self.integrands.switches if "z" in h.variables]
        rows = np.arange(at["p"].size)[:, None, None]
        ends = breaks(kinks, with_noise, len(rows), np.array(_NOISE_PANELS, float), self.density)
        z, weights = _tanh_sinh(_distinct(ends), self.density)
        plane = np.broadcast_to(plane, shape).ravel()[rows]
        value = self._at(with_noise(z, rows), plane, (z, np.exp(-z * z / 2) / np.sqrt(2 * np.pi)))
        summed = _summed(value, None, weights).reshape(3, -1, *shape)
        return summed[0], summed[1:]

    def _at(self, at: dict[str, Array], plane: Array, noise: Rule) -> Array:
        """The noise and the rest of ‖a‖² get an axis each, so all else is computed once."""
        (z, chance), (rest, weight) = noise, _laguerre(self.integrands.length_degree, self.d)
        values = self.integrands({**at, "z": z, LENGTH.name: (plane + rest) / self.d})
        weights = chance * weight
        shape = np.broadcast(weights, at["p"]).shape
        spread = [np.broadcast_to(value, shape) for value in values]
        if weights.size == 1:
            return np.array([value[0, 0] for value in spread], float)
        return np.array([np.einsum("ij...,ij...->...", weights, value) for value in spread], float)


def _in_plane(s: float, t: float, u: Array, v: Array) -> dict[str, Array]:
    return {"y": u, "v": v, "p": s * u + t * v, "z": 0.0}


@lru_cache(maxsize=256)  # All the moments of a model have the same kinks.
def _arcs(
    kinks: Kinks,
    s: float,
    t: float,
    radii: tuple[float, ...],
    turn: float,
    count: int,
    density: int,
) -> Array:
    """The angles at which a turn of each circle is cut. A whole one would have `count` parts."""

    def on_circle(radius: Array, angle: Array, row: Array) -> dict[str, Array]:
        return _in_plane(s, t, radius[row] * np.cos(angle), radius[row] * np.sin(angle))

    place, unit = partial(on_circle, np.array(radii)), partial(on_circle, np.ones(1))
    panels = np.linspace(0, turn, round(count * turn / (2 * np.pi)) + 1) + 0.1
    probes = []
    if any(degree(h, PLANE) > 1 for h, _ in kinks):
        # The lines p = m·y crowd together if t is small or r large. So look evenly among them too.
        slopes = np.tan(np.linspace(-1.55, 1.55, 4 * density))
        angles = np.arctan2(slopes - s, t) + np.pi * np.arange(3)[:, None]
        probes = angles[(panels[0] < angles) & (angles < panels[-1])]
    return _distinct(breaks(kinks, place, len(radii), panels, density, unit, probes))


def _around(ends: Array, density: int) -> tuple[Array, Array, Array]:
    """The cosines, sines and weights of the nodes on some circles."""
    angle, weights = _tanh_sinh(_distinct(ends), density)
    return np.cos(angle), np.sin(angle), weights


def _distinct(ends: Array) -> Array:
    """Without the panels in which no node has weight, but for padding at the start of a row."""
    empty = np.diff(ends, prepend=-inf) <= 2 * _LEAST_OFFSET
    return np.sort(np.where(empty, ends[:, :1], ends))[:, empty.sum(axis=1).min() :]


def _tanh_sinh(ends: Array, density: int) -> tuple[Array, Array]:
    """Nodes and weights, by row, panel and node."""
    tau = np.arange(-3 * density, 3 * density + 1) / density
    near = 1 / (1 + np.exp(np.pi * np.sinh(abs(tau))))  # the distance to the nearer end
    low, high = ends[:, :-1, None], ends[:, 1:, None]
    offset = (high - low) * near
    weights = offset * ((1 - near) * np.pi * np.cosh(tau) / density)
    nodes = np.where(tau < 0, low + offset, high - offset)
    return nodes, np.where(offset > _LEAST_OFFSET, weights, 0)


def _summed(values: Array, inner: Array | None, weights: Array) -> Array:
    """Add up value, error and size, with the difference from every other node as more error.

    `inner` has the errors and the sizes of values that are integrals themselves.
    """

    def weighted(x: Array) -> Array:
        terms = x * weights
        return terms if np.isfinite(terms).all() else np.where(weights > 0, terms, 0)

    terms, nodes = weighted(values), (-2, -1)
    errors, sizes = (None, abs(terms)) if inner is None else weighted(inner)
    alternating = (-1.0) ** np.arange(weights.shape[-1])
    error = (abs(np.vecdot(terms, alternating)) + sizes[..., 0] + sizes[..., -1]).sum(axis=-1)
    if errors is not None:
        error += errors.sum(axis=nodes)
    return np.stack([terms.sum(axis=nodes), error, sizes.sum(axis=nodes)])
