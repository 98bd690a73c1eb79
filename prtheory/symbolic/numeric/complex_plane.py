"""Expectations for complex vectors, as an integral over the angle φ of those in a real plane.

Given φ, the density of (|p|, |y|) is |p||y| times that of a real pair with the overlap s·cos φ, on
one quadrant and up to a scale. With c = s/r, tan φ = √(1 − c²)·tan χ and w² = 1 − c²·sin²χ,

    E f(|p|, |y|, φ) = 2∫₀^π w·E[f(κp, κy, φ)·p·y/r; p > 0, y > 0] dχ,    κ² = w²/2.

On the sphere, the factor p·y turns a real plane in 2d − 2 dimensions into four coordinates of 2d.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import cos, hypot, pi, sin, sqrt

import numpy as np

from ...formula import Expr, formula, sign, variables
from ...model import Model
from ...model.transition import COS, LENGTH, SIN
from .estimate import Approximation, integrands_at
from .frame import Array
from .quadrature import quadrature

p, y = variables("p y")
_QUADRANT = (1 + sign(p)) * (1 + sign(y)) / 4 * p * y


def complex_quadrature(
    model: Model, quantities: Sequence[Expr], s: float, t: float, d: float
) -> list[Approximation]:
    """E of each quantity at x = (s, t, 0, …), for x other than 0."""
    from scipy.integrate import quad_vec

    integrands, r = integrands_at(model, quantities, [[s, t]], d), hypot(s, t)
    real = Model(model.gradient, design=model.design)
    n = 2 * d - 2 if model.design.finite else 2
    on_sphere = 1 if model.design.gaussian else sqrt(2 * d / n)

    def given(chi: float) -> Array:
        w = hypot(cos(chi), t / r * sin(chi))
        kappa = _exact(on_sphere * w / sqrt(2))
        at = {p: kappa * abs(p), y: kappa * abs(y), LENGTH: LENGTH * _exact(n / (2 * d))}
        at[COS] = _exact(cos(chi) / w)
        across = _exact(t / r * sin(chi) / w)
        even = [
            (f.subs({**at, SIN: across}) + f.subs({**at, SIN: -across})) / 2
            if SIN.name in f.variables
            else f.subs(at)
            for f in integrands
        ]
        found = quadrature(real, [f * _QUADRANT for f in even], s * cos(chi) / w, t / w, n)
        return 2 * w / r * np.transpose(found)

    sizes = given(1.0)[2] + 1e-300
    total, error = quad_vec(
        lambda chi: given(chi) / sizes,
        0,
        pi,
        epsabs=1e-7,
        norm="max",
        points=[pi / 2],
        quadrature="gk15",
        limit=6,
    )
    value, inner, size = total * sizes
    rows = zip(value, inner + error * sizes, size, strict=True)
    return [Approximation(*map(float, row)) for row in rows]


def _exact(x: float) -> Expr:
    return formula(Fraction(x))
