"""The part of a Lyapunov function that pushes away from the equator.

With w = s²/(s² + q/d), which runs from 0 on the equator to 1 far from it, a shape is

    f = G(w) − C·log(s² + q/d)    or    f = G(w)·(s² + q/d)^(−γ).

Up to a term or a factor in d alone, that is a function F of ξ = s·√d. Its derivatives, divided by
(ξ² + q)^(−γ), are functions of w. So all s and all d fit in the range 0 ≤ w ≤ 1.
"""

from __future__ import annotations

from dataclasses import dataclass
from decimal import ROUND_CEILING, Context, Decimal
from fractions import Fraction
from functools import cache

import numpy as np

from ..certify.kernel.problem import Problem
from ..certify.region import as_problem
from ..formula import Expr, derivative, evaluate, formula, sqrt
from ..model.terms import ONE, ZERO
from .algebra import NotCovered, simplified, w

#: The orders at which Taylor's series may stop. An even power of β has a known sign.
ORDERS = (2, 4)


@dataclass(frozen=True)
class Slopes:
    """What Taylor's theorem needs of a shape. Each list goes by the order n of the derivative."""

    values: tuple[Expr, ...]  #: F⁽ⁿ⁾ for even n, and ξ·F⁽ⁿ⁾/w for odd n
    sizes: tuple[Expr, ...]  #: above |F⁽ⁿ⁾|, and from n = 2 on above |F⁽ⁿ⁾|/(1 − w)
    tops: dict[int, Expr]  #: not negative, and above F⁽ⁿ⁾, for the `ORDERS`
    q: Fraction
    gamma: Fraction


@dataclass(frozen=True)
class Shape:
    q: Fraction
    G: Expr
    C: Expr = ZERO
    gamma: Fraction = Fraction(0)

    def slope(self, n: int) -> Expr:
        """An entry of `Slopes.values`."""
        return _slope(self, n)

    def scaled_slope(self, n: int) -> Expr:
        """F⁽ⁿ⁾ for ξ ≥ 0, or that over 1 − w, as `Slopes.sizes` bounds it. ξ² is q·w/(1 − w)."""
        scaled = simplified(self.slope(n) / (1 - w)) if n >= 2 else self.slope(n)
        return scaled * sqrt(w * (1 - w) / self.q) if n % 2 else scaled


@cache
def _slope(shape: Shape, n: int) -> Expr:
    def euler(X: Expr) -> Expr:
        """ξ·∂/∂ξ of X·(ξ² + q)^(−γ), over that power."""
        return 2 * w * (1 - w) * derivative(X, w) - 2 * shape.gamma * w * X

    if n == 0:
        return shape.G
    found = simplified(euler(shape.G) - 2 * shape.C * w)  # ξⁿ·F⁽ⁿ⁾, for n = 1 so far
    for k in range(1, n):
        found = simplified(euler(found) - k * found)
    over_xi_squared = (1 - w) / (shape.q * w)
    return simplified(found * over_xi_squared ** (n // 2) / (w if n % 2 else ONE))


def ceiling_of(f: Expr) -> tuple[Fraction, Problem]:
    """A number a little above a formula in w, and the problem that would show it."""
    line = np.linspace(0, 1, 4001)
    peak = np.max(evaluate(f, w=line) + 0 * line)
    if not np.isfinite(peak):
        raise NotCovered(f"{f} must be bounded for 0 ≤ w ≤ 1, where w = s²/(s² + q/d).")
    if f.op == "num":
        top = f.value
    else:
        top = Fraction(Context(3, ROUND_CEILING).plus(Decimal(peak + 0.0071 * abs(peak) + 1e-4)))
    return top, as_problem(f <= top, {w: (0, 1)})


@cache
def slopes_of(shape: Shape) -> tuple[Slopes, dict[str, Problem]]:
    """With the problems that would show its bounds, and that F is smooth."""
    problems, sizes, tops = {}, [], {}
    for n in range(4):
        size, problem = ceiling_of(abs(shape.scaled_slope(n)))
        problems[f"derivative {n} of F is bounded"] = problem
        sizes.append(formula(size))
    for n in ORDERS:
        top, problems[f"derivative {n} of F is bounded above"] = ceiling_of(shape.slope(n))
        tops[n] = formula(max(top, Fraction(0)))
    values = tuple(shape.slope(n) for n in range(4))
    return Slopes(values, tuple(sizes), tops, shape.q, shape.gamma), problems
