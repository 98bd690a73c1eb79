"""The laws of α and β at one state, as integrals over the angle of (u, v).

Write (u, v) = R(cos φ, sin φ). Both increments are R² times a function h of φ with period π, and
R² is d·Beta(1, d/2 − 1). Nothing here uses a closed form for a moment.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import count
from typing import Any

import numpy as np

from prtheory.probability import Bounds, ball, smooth_distance

from .notation import Array

#: h from u, p and sign(p) on the unit circle, where u ≥ 0.
Shape = Callable[[Any, Any, int], Any]


def alpha(u: Any, p: Any, sign: int) -> Any:
    return u * u - p * p


def beta(u: Any, p: Any, sign: int) -> Any:
    return (sign * u - p) * u


def log_mgf(h: Shape, r: Fraction, s: Fraction, d: Fraction, l: Fraction) -> Bounds:
    """log E exp(l(X − EX)) for X = R²h(φ), certified, as the series of the moments of X.

    E R²ᵏ/k! is dᵏ/(d/2)ₖ. With |h| ≤ H, the terms fall at least as fast as a geometric series.
    """
    from flint import arb, ctx

    with ctx.workprec(512):  # The recursion for the powers of h loses about a bit a term.
        along, across, pi = ball(s), ball(r * r - s * s).sqrt(), arb.pi()
        kink = -arb.atan2(along, across)  # p = su + tv changes sign here
        sectors = [
            _powers(lambda u, v, sign=sign: h(u, along * u + across * v, sign), low, high)
            for sign, low, high in ((-1, -pi / 2, kink), (1, kink, pi / 2))
        ]
        H = next(sectors[0]).max(next(sectors[1]))
        rate, order = ball(l * d), ball(d / 2)
        total, factor, bound = arb(1), arb(1), arb(1)
        for k, parts in enumerate(zip(*sectors, strict=True)):
            average = sum(parts) / pi
            if k == 0:
                mean = 2 * average
            ratio = rate / (order + k)
            factor, shrink = factor * ratio, abs(ratio) * H
            total, bound = total + factor * average, bound * shrink
            if shrink < 1 and (rest := bound / (1 - shrink)) < 1e-12:
                break
        return Bounds.of((total + rest.union(-rest)).log() - ball(l) * mean)


def _powers(h: Callable[..., Any], low: Any, high: Any) -> Iterator[Any]:
    """A bound on |h|, then I_k = ∫hᵏ dφ for k = 1, 2, ..., for a quadratic form h(u, v).

    Here h = A + a cos 2φ + b sin 2φ. Differentiating hᵏ⁻¹h' gives a recursion for I_k.
    """
    A, a = (h(1, 0) + h(0, 1)) / 2, (h(1, 0) - h(0, 1)) / 2
    b = h(1, 1) / 2 - A
    yield abs(A) + (a * a + b * b).abs_upper().sqrt()
    ends = [(2 * phi).sin_cos() for phi in (low, high)]
    h_low, h_high = (A + a * cos + b * sin for sin, cos in ends)
    edge_low, edge_high = ((b * cos - a * sin) / 2 for sin, cos in ends)  # hᵏ⁻¹h'/4
    before, last, spread = 0, high - low, a * a + b * b - A * A
    for k in count(1):
        step = (2 * k - 1) * A * last + (k - 1) * spread * before - edge_high + edge_low
        before, last = last, step / k
        edge_low, edge_high = edge_low * h_low, edge_high * h_high
        yield last


@lru_cache(maxsize=4)
def beta_rule(r: Fraction, s: Fraction, d: Fraction) -> tuple[Array, Array]:
    """Nodes and weights of a fine quadrature rule for the law of β, for d > 2."""
    nodes, weights = np.polynomial.legendre.leggauss(200)
    nodes = (nodes + 1) / 2
    t = np.sqrt(float(r * r - s * s))
    kink = -np.arctan2(float(s), t)
    shapes, shares = [], []
    for sign, low, high in ((-1, -np.pi / 2, kink), (1, kink, np.pi / 2)):
        phi = low + (high - low) * nodes
        shapes.append(beta(np.cos(phi), float(s) * np.cos(phi) + t * np.sin(phi), sign))
        shares.append((high - low) * weights)
    exponential = 30 * nodes**2
    squares = -float(d) * np.expm1(-2 * exponential / float(d - 2))
    mass = np.outer(np.concatenate(shares), weights * nodes * np.exp(-exponential))
    return np.outer(np.concatenate(shapes), squares).ravel(), mass.ravel() / mass.sum()


def standard_moment(r: Fraction, s: Fraction, d: Fraction, *, absolute: bool = True) -> float:
    """E|β − β̄|³/σ³, or without the absolute value the skewness."""
    values, weights = beta_rule(r, s, d)
    centred = values - weights @ values
    cubes = (np.abs(centred) if absolute else centred) ** 3
    return float(weights @ cubes / (weights @ centred**2) ** 1.5)


def batch_distance(r: Fraction, s: Fraction, d: Fraction, B: Fraction) -> float:
    """sup |F − Φ| for the standardised sum of B independent copies of β."""
    return smooth_distance(*beta_rule(r, s, d), int(B))
