"""The normal law: how far a sum is from it (Berry-Esseen), and its moments under a threshold."""

from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from math import comb, isqrt

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..formula import Expr, Operand, erfc, exp, formula, pi, sqrt
from .bounds import Bounds, ball
from .law import Law, count, integer_sum

#: Shevtsova's upper bound on the Berry-Esseen constant for identically distributed terms.
SHEVTSOVA = Fraction("0.4748")
#: Esseen's lower bound on it, 0.409732...
ESSEEN = (sqrt(10) + 3) / (6 * sqrt(2 * pi))


@dataclass(frozen=True)
class BerryEsseen:
    """How close the standardised sum of n independent copies of X is to normal, certified."""

    distance: Bounds  #: sup |F − Φ|
    lyapunov: Bounds  #: E|X − EX|³/(σ³√n)
    ratio: Bounds  #: the distance over that: the least constant that this sum allows
    bound: Bounds  #: Shevtsova's bound on the distance


def berry_esseen(X: Law, n: int) -> BerryEsseen:
    """The distance of the n-fold sum from the normal, from its exact law, beside the bound.

    >>> found = berry_esseen(Law.uniform([-1, 1]), 100)
    >>> round(float(found.distance), 4), round(float(found.bound), 4)
    (0.0398, 0.0475)
    """
    from flint import arb, ctx, fmpz

    if len(X) == 1 or not count(n, "The number of terms"):
        raise InputError("A constant sum cannot be standardised. Give two values, and n ≥ 1.")
    values, weights, total = integer_sum(X - X.mean, n)
    with ctx.workprec(96):
        scale, whole = ball(2 * n * X.variance).sqrt(), arb(total)
        distance, so_far, before = arb(0), fmpz(0), arb(0)
        for x, weight in zip(values, weights, strict=True):  # The supremum is beside a jump.
            so_far += weight
            after, normal = so_far / whole, (-ball(x) / scale).erfc() / 2
            distance = distance.max(after - normal).max(normal - before)
            before = after
        third = X.expect(lambda x: abs(x - X.mean) ** 3)
        lyapunov = ball(third**2 / (X.variance**3 * n)).sqrt()
        found = distance, lyapunov, distance / lyapunov, ball(SHEVTSOVA) * lyapunov
        return BerryEsseen(*map(Bounds.of, found))


def esseen_law(denominator: int = 1000) -> Law:
    """Esseen's extremal law, Bernoulli with p = 2 − √10/2, as near as the denominator allows.

    >>> round(float(esseen_law().mean), 4)
    0.4189
    """
    p = 2 - Fraction(isqrt(10 * denominator**8), 2 * denominator**4)
    return Law.bernoulli(p.limit_denominator(denominator))


def smooth_distance(values: ArrayLike, weights: ArrayLike, n: int) -> float:
    """sup |F − Φ| for the standardised n-fold sum of a law with a density, in floating point.

    The law comes as a fine quadrature rule. Its nodes are spread onto a grid of step σ/64 in a way
    that keeps the mean, and the sum is taken by FFT. The density of the sum must be smooth at that
    step, which in practice takes n ≥ 4.

    >>> from numpy.polynomial.legendre import leggauss
    >>> nodes, weights = leggauss(400)  # the uniform law on [−1, 1]
    >>> round(smooth_distance(nodes, weights / 2, 4), 3)
    0.007
    """
    from scipy.special import ndtr

    x, w = np.ravel(values), np.ravel(weights) / np.sum(weights)
    x = x - w @ x
    x = 64 * x / np.sqrt(w @ x**2)
    size = 1 << int(64 * 24 * np.sqrt(n) + 2 * np.abs(x).max()).bit_length()
    cell, part = np.floor(x).astype(int), x - np.floor(x)
    grid = np.bincount(cell % size, w * (1 - part), size)
    grid += np.bincount((cell + 1) % size, w * part, size)
    mass = np.fft.fftshift(np.fft.irfft(np.fft.rfft(grid) ** n, size))
    at = np.arange(size) - size // 2
    return float(np.abs(np.cumsum(mass) - ndtr((at + 0.5) / np.sqrt(mass @ at**2))).max())


def normal_cdf(x: Operand) -> Expr:
    """Φ(x) as a formula.

    >>> from prtheory.certify import value
    >>> round(value(normal_cdf(1)), 4)
    0.8413
    """
    return erfc(-formula(x) / sqrt(2)) / 2


def normal_density(x: Operand) -> Expr:
    """The standard normal density at x, as a formula.

    >>> from prtheory.certify import value
    >>> round(value(normal_density(0)), 4)
    0.3989
    """
    return exp(-(formula(x) ** 2) / 2) / sqrt(2 * pi)


def soft_moment(k: int, b: Operand, epsilon: Operand, *, central: bool = False) -> Expr:
    """E ρ_ε(b + g)ᵏ for standard normal g and ε ≥ 0, or the central moment, as a formula.

    Integration by parts gives M_k = a·M_(k−1) + (k − 1)·M_(k−2) for M_k = E(a + g)₊ᵏ.

    >>> from prtheory.certify import value
    >>> round(value(soft_moment(2, 0, 1)), 4)
    0.1507
    """
    if not count(k, "The order of the moment"):
        return formula(1)
    if central:
        mean = soft_moment(1, b, epsilon)
        terms = (comb(k, j) * soft_moment(j, b, epsilon) * (-mean) ** (k - j) for j in range(k))
        return reduce(Expr.__add__, terms, soft_moment(k, b, epsilon))

    def above(a: Expr) -> Expr:
        M = [normal_cdf(a), a * normal_cdf(a) + normal_density(a)]
        for j in range(2, k + 1):
            M.append(a * M[-1] + (j - 1) * M[-2])
        return M[k]

    right, left = above(formula(b) - epsilon), above(-formula(b) - epsilon)
    return right - left if k % 2 else right + left
