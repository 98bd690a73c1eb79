"""Expectations for complex vectors, as an integral over the angle φ of those in a real plane.

Given cos φ ≥ 0, the density of (|p|, |y|) is |p||y| times that of a real pair with the overlap
s·cos φ, on one quadrant and up to a scale. The next quadrant has −cos φ. With c = s/r,
tan φ = √(1 − c²)·tan χ, w² = 1 − c²·sin²χ and κ² = w²/2,

    E f(|p|, |y|, cos φ) = ∫ w·E[f(κ|p|, κ|y|, sign(p·y)·cos φ)·|p·y|/r] dχ,    0 < χ < π/2.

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


def complex_quadrature(
    model: Model, quantities: Sequence[Expr], s: float, t: float, d: float
) -> list[Approximation]:
    """E of each quantity at x = (s, t, 0, …), for x other than 0."""
    from scipy.integrate import quad_vec

    integrands, r = integrands_at(model, quantities, [[s, t]], d), hypot(s, t)
    integrands = [f.subs({abs(p): p, abs(y): y, sign(p): 1, sign(y): 1}) for f in integrands]
    real = Model(model.gradient, design=model.design)
    n = 2 * d - 2 if model.design.finite else 2
    on_sphere = 1 if model.design.gaussian else sqrt(2 * d / n)

    def given(chi: float) -> Array:
        w = hypot(cos(chi), t / r * sin(chi))
        kappa = _exact(on_sphere * w / sqrt(2))
        at = {p: kappa * abs(p), y: kappa * abs(y), LENGTH: LENGTH * _exact(n / (2 * d))}
        at[COS] = _exact(cos(chi) / w) * sign(p) * sign(y)
        across = _exact(t / r * sin(chi) / w)
        even = [
            (f.subs({**at, SIN: across}) + f.subs({**at, SIN: -across})) / 2
            if SIN.name in f.variables
            else f.subs(at)
            for f in integrands
        ]
        found = quadrature(real, [f * abs(p) * abs(y) for f in even], s * cos(chi) / w, t / w, n)
        return w / r * np.transpose(found)

    sizes = given(1.0)[2] + 1e-300
    total, error = quad_vec(
        lambda chi: given(chi) / sizes,
        0,
        pi / 2,
        epsabs=1e-6,
        norm=lambda found: np.max(abs(found[0])),  # Errors and sizes need few digits.
        quadrature="gk15",
        limit=4,
    )
    value, inner, size = total * sizes
    rows = zip(value, inner + error * sizes, size, strict=True)
    return [Approximation(*map(float, row)) for row in rows]


def _exact(x: float) -> Expr:
    return formula(Fraction(x))
