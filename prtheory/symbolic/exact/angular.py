"""Expectations of formulas that are polynomial on each sector.

In polar coordinates y = R·sin ψ, v = −R·cos ψ and p = s·y + t·v, with ψ uniform and independent
of R. The line p = m·y lies at the angle θ_m between x − m·x* and x*, so that, with
r_m = ‖x − m·x*‖, cos θ_m = (s − m)/r_m and sin θ_m = t/r_m. For m = 0 these are θ and r.
"""

from collections import defaultdict
from functools import cache
from math import comb
from typing import Any

import sympy as sp

from ...formula import var
from ...formula.bridge import to_sympy
from ...model import Design
from ..failures import TooLarge
from .expansion import MAX_TERMS, terms
from .sectors import Sectors
from .symbols import RANDOM, p, v, y

#: The polynomials in s, t, and ψ with its cosine and sine.
RING, S, T, PSI, COS, SIN = sp.ring("s t psi cos sin", sp.QQ)
#: A sum over (factor that is constant in the state, slope of a line or None) of polynomials in
#: RING. Under a slope, ψ is that line's angle. The sum is an expectation times π.
Integral = dict[tuple[Any, Any], Any]


def noise_moment(k: int) -> Any:
    return 0 if k % 2 else sp.factorial2(k - 1)


@cache
def radial_moment(k: int) -> Any:
    """E Rᵏ for a Gaussian pair."""
    return sp.sqrt(2) ** k * sp.gamma(1 + sp.Rational(k, 2))


@cache
def design_factor(design: Design, k: int, l: int) -> Any:
    """E[f·(‖a‖²/d)ˡ] over the Gaussian E f, for f homogeneous of degree k in a."""
    return to_sympy(design.moment(k, l, var("d")))


@cache
def antiderivative(i: int, j: int) -> Any:
    """∫ cosⁱψ sinʲψ dψ, by lowering the powers two at a time."""
    if i == 1:
        return SIN ** (j + 1) / (j + 1)
    if j == 1:
        return -(COS ** (i + 1)) / (i + 1)
    if i:
        return (COS ** (i - 1) * SIN ** (j + 1) + (i - 1) * antiderivative(i - 2, j)) / (i + j)
    return (-COS * SIN ** (j - 1) + (j - 1) * antiderivative(0, j - 2)) / j if j else PSI


@cache
def monomial_antiderivative(i: int, j: int, k: int) -> Any:
    """∫ pⁱyʲvᵏ dψ on the unit circle."""
    terms = (
        comb(i, n) * (-1) ** (n + k) * S ** (i - n) * T**n * antiderivative(n + k, i - n + j)
        for n in range(i + 1)
    )
    return sum(terms, RING.zero)


def integrate(sectors: Sectors, design: Design) -> Integral:
    total: Integral = defaultdict(lambda: RING.zero)
    for n, (upper, lower) in enumerate(zip(sectors.upper, sectors.lower, strict=True)):
        for piece in (upper, lower.xreplace({p: -p, y: -y, v: -v})):
            for constant, primitive in _primitives(piece, design).items():
                for end, sign in ((n + 1, 1), (n, -1)):
                    if 0 < end <= len(sectors.slopes):
                        total[constant, sectors.slopes[end - 1]] += sign * primitive
                    else:  # ψ = 0 or π, where the ring's ψ stands for π
                        at = [(SIN, 0), (COS, -1)] if end else [(SIN, 0), (COS, 1), (PSI, 0)]
                        total[constant, None] += sign * primitive.subs(at)
    if sum(map(len, total.values())) > MAX_TERMS:
        raise TooLarge(f"it would have more than {MAX_TERMS:,} terms")
    return total


@cache
def _primitives(piece: Any, design: Design) -> dict[Any, Any]:
    """Half the antiderivative in ψ of the mean over all else, by its constant factors."""
    found: dict[Any, Any] = defaultdict(lambda: RING.zero)
    for (i, j, k, noise, l), coefficient in terms(piece, RANDOM):
        degree = i + j + k
        weight = coefficient * noise_moment(noise) * radial_moment(degree) / 2
        number, constant = weight.as_coeff_Mul()
        if number:
            primitive = monomial_antiderivative(i, j, k) * sp.QQ(number.p, number.q)
            found[constant * design_factor(design, degree, l)] += primitive
    return found
