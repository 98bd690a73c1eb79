"""What follows from a drift: escape from the equator, the largest step, thresholds, the exponent.

The numbers are computed in floating point, from closed forms where there are any. They are
predictions for large d, not proofs.
"""

from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from math import factorial, log, sqrt

import numpy as np

from ...errors import InputError
from ...formula import Expr, Operand, formula, variables
from ...model import Model, as_model
from ..derivation import ALPHA, BETA
from ..numeric.quadrature import quadrature
from .fixed_points import SMALLEST, in_dimension

p, y = variables("p y")


@dataclass(frozen=True)
class Equator:
    """Near s = 0 the norm settles at r, and ds = (drift + growth·s)·dt + √(diffusion/d)·dB."""

    r: float
    drift: float
    growth: float
    diffusion: float

    def escape_steps(self, d: float) -> float | None:
        """The leading term of the time to leave from s = 0, if that is of order d·log d."""
        return d * log(d) / (2 * self.growth) if not self.drift and self.growth > 0 else None

    def __str__(self) -> str:
        if self.drift:
            escape = f"β̄ = {self.drift:.6g} there, so s leaves 0 in O(d) steps"
        elif self.growth > 0:
            escape = f"escape takes about {1 / (2 * self.growth):.4g}·d·log d steps"
        else:
            escape = (
                "it attracts, so runs stay trapped"
                if self.growth
                else "escape is slower than d·log d"
            )
        rates = f"growth rate {self.growth:.6g}, diffusion {self.diffusion:.6g}"
        return f"r = {self.r:.6g}, {rates}; {escape}"


def equator(model: Model | str, *, d: int | None = None) -> Equator | None:
    """The first stable radius on s = 0, up to 100, or None if the norm settles at none."""
    from scipy.optimize import brentq

    drift, dimension = in_dimension(model, d)

    def at(quantity: Expr, r: float, s: Operand = 0) -> float:
        return drift.at(quantity, r=f"{r:.17g}", s=s, d=dimension).value

    radii = [*np.geomspace(SMALLEST, 1e-3, 10, endpoint=False), *np.geomspace(1e-3, 100, 60)]
    outward = ((r, drift.numeric(r, 0, d=dimension)[0] > 0) for r in radii)
    turn = next(((a, b) for (a, out), (b, still) in pairwise(outward) if out and not still), None)
    if turn is None:
        return None
    r = brentq(lambda r: at(ALPHA, r), turn[0] * 0.99, turn[1] * 1.01, xtol=1e-12 * turn[0])
    mean, size = at(BETA, r), sqrt(at(BETA**2, r))
    mean = mean if abs(mean) > 1e-7 * size else 0.0
    h = Fraction(r) / (10**8 if drift.closed(BETA) and not mean else 10**4)
    growth = (at(BETA, r, h) - at(BETA, r, -h)) / (2 * float(h))
    growth = growth if abs(growth) > 1e-7 * size / r else 0.0
    return Equator(r, mean, growth, size**2 - mean**2)


def settles_at_signal(model: Model | str) -> bool:
    """Whether the gradient dies out as x comes to x*. With noise, a bias or a jump it does not."""
    drift = in_dimension(as_model(model).at(eta=1), None)[0]
    near, far = (
        drift.at(drift.model.gradient**2, r2=1 + formula(t) ** 2, s=1).value
        for t in ("1e-7", "1e-5")
    )
    return near <= far / 2


def largest_stable_step(model: Model | str) -> float:
    """The η below which the mean squared error contracts at x*, as d → ∞, for an error across x*.

    One step changes it by (η²·E g² − 2η·E g(p − y))/d. The result is 0 if no step contracts, as
    with noise, or a gradient that jumps at x*.
    """
    drift = in_dimension(as_model(model).at(eta=1), None)[0]
    g = drift.model.gradient

    def ratio(t: str) -> float:
        pull, noise = (drift.at(x, r2=1 + formula(t) ** 2, s=1).value for x in (g * (p - y), g**2))
        return 2 * pull / noise if noise else 0.0

    if drift.closed(g**2) and drift.closed(g * (p - y)):
        return max(float(f"{ratio('1e-30'):.14g}"), 0) if ratio("1e-30") > 1e-12 else 0.0
    near, far = ratio("1e-5"), ratio("2e-5")  # A kink makes the error linear in t.
    return max(float(f"{2 * near - far:.7g}"), 0) if abs(near - far) < 0.01 * abs(near) else 0.0


def threshold(
    model: Model | str,
    parameter: str,
    between: tuple[Operand | str, Operand | str],
    *,
    d: int | None = None,
) -> float:
    """The value of a parameter, or of `eta`, at which the equator stops repelling."""
    from scipy.optimize import brentq

    from ...certify import value

    def growth(x: float) -> float:
        found = equator(as_model(model).at(design=None, **{parameter: f"{x:.17g}"}), d=d)
        if found is None:
            raise InputError(f"At {parameter} = {x:g} the norm does not settle. Narrow the range.")
        return found.growth

    low, high = map(value, between)
    if growth(low) * growth(high) >= 0:
        raise InputError(
            f"The growth rate does not change sign between {parameter} = {low:g} and {high:g}. "
            "Try another range."
        )
    return float(brentq(growth, low, high, xtol=1e-9))


def hermite(k: int, x: Expr) -> Expr:
    """Heₖ(x), orthogonal under the standard normal law."""
    before, now = formula(0), formula(1)
    for n in range(k):
        before, now = now, x * now - n * before
    return now


def hermite_coefficients(link: str | Expr, count: int = 8) -> list[float]:
    """E[f(y)·Heₖ(y)]/√k! for k < count, for a link f given as a formula in y."""
    f = formula(link)
    if not f.variables <= {"y"}:
        raise InputError("Write the link as a formula in y alone, such as abs(y).")
    return [row[0] for row in _coefficients(f, count, 1)]


def information_exponent(of: Model | str | Expr, most: int = 8) -> int | None:
    """The least k ≥ 1 at which a link has a Hermite coefficient, or None if none up to `most` has.

    For a model it is that of y ↦ g(p, y), which for a squared loss is the link's.
    """
    if isinstance(of, Model):
        of.at(eta=1).require_values()
        rows = _coefficients(of.gradient, most + 1, 4)
    else:
        rows = [[c] for c in hermite_coefficients(of, most + 1)]
    return next((k for k, row in enumerate(rows) if k and any(row)), None)


def _coefficients(f: Expr, in_y: int, in_p: int) -> list[list[float]]:
    """By quadrature, with p independent of y. What lies within its error estimate is 0."""
    products = [f * hermite(k, y) * hermite(j, p) for k in range(in_y) for j in range(in_p)]
    found = quadrature(Model(f, design="limit"), products, 0, 1.1, 2)
    exact = [e.value if abs(e.value) > 10 * e.error + 1e-11 * e.size else 0.0 for e in found]
    return [[c / sqrt(factorial(k)) for c in exact[k * in_p : (k + 1) * in_p]] for k in range(in_y)]
