"""Expectations for complex vectors: of polynomials in |p|, |y| and the angle φ between p and y.

For a Gaussian a, with c = s/r,

    E |p|ⁱ|y|ʲ·cos kφ = rⁱ·Γ(1 + (i + k)/2)·Γ(1 + (j + k)/2)/k!
                        · cᵏ·₂F₁((k − i)/2, (k − j)/2; k + 1; c²).

It is a polynomial in r and s if i − k or j − k is even and not negative. A complex a is a real one
with 2d entries, which gives the design's factor.
"""

from functools import cache
from math import comb
from typing import Any

import sympy as sp

from ...formula import Expr, var
from ...formula.bridge import to_sympy
from ...model import Design
from ...model.transition import COS, SIN
from ..integrand import direction
from .angular import noise_moment
from .expansion import terms
from .symbols import factorised, p, q, r, s, y, z
from .tidy import by_constants

_RANDOM = (p, y, to_sympy(COS), to_sympy(SIN), to_sympy(direction(0)), z, q)


def complex_expectation(piece: Any, design: Design, c: Any) -> Expr:
    """`direction(0)` may enter linearly: it lies across x*, and x has the projection 1 on it."""
    total = []
    for (i, j, cos, sin, across, noise, l), coefficient in terms(piece, _RANDOM):
        if across:  # By Stein's lemma it acts on |p|ⁱ·sign(p) as the derivative in p.
            mean = sp.Rational(i + 1, 2) * _moment(i - 1, j, 0, c)
        else:
            mean = sum(weight * _moment(i, j, k, c) for k, weight in _waves(cos, sin))
        factor = to_sympy(design.moment(i + j + across, l, 2 * var("d")))
        total.append(coefficient * noise_moment(noise) * factorised(factor) * mean)
    return by_constants(sp.Add(*total), [r, s])


def _waves(cos: int, sin: int) -> list[tuple[int, Any]]:
    """cosᵐφ·sinⁿφ as Σ weight·cos kφ. The law of φ is even, so an odd n gives nothing."""
    if sin % 2:
        return []
    if sin:
        less = [(k, -weight) for k, weight in _waves(cos + 2, sin - 2)]
        return _waves(cos, sin - 2) + less
    return [(abs(cos - 2 * n), sp.Rational(comb(cos, n), 2**cos)) for n in range(cos + 1)]


@cache
def _moment(i: int, j: int, k: int, c: Any) -> Any:
    a, b = sorted([sp.Rational(k - i, 2), sp.Rational(k - j, 2)])
    ends = [-x for x in (a, b) if x.is_Integer and x <= 0]
    if ends or c == 0:
        series = sum(
            sp.rf(a, n) * sp.rf(b, n) / (sp.rf(k + 1, n) * sp.factorial(n)) * c ** (2 * n)
            for n in range(min(ends, default=0) + 1)
        )
    else:
        series = sp.hyper((a, b), (k + 1,), c**2)
    size = sp.gamma(1 + sp.Rational(i + k, 2)) * sp.gamma(1 + sp.Rational(j + k, 2))
    return r**i * size / sp.factorial(k) * c**k * series
