"""A rule of many digits on the unit circle, cut at the lines on which an integrand has a kink."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import mpmath as mp
import numpy as np
from flint import arb

from ...formula import Expr
from ...formula.numeric import function_of, mpmath_arithmetic
from .features import switches

Rule = list[tuple[Any, Any]]  #: nodes, with weights that add up to 1
DIGITS = 45  #: of the rule in the angle, and so of a result


@cache
def _legendre(n: int) -> Rule:
    """NumPy's nodes, refined by Newton's method, which is far quicker than mpmath's eigenvalues."""
    rule = []
    with mp.workdps(DIGITS):
        for x in map(mp.mpf, np.polynomial.legendre.leggauss(n)[0][: (n + 1) // 2]):
            for _ in range(3):
                before, value = mp.mpf(1), x
                for k in range(1, n):
                    before, value = value, ((2 * k + 1) * x * value - k * before) / (k + 1)
                slope = n * (before - x * value) / (1 - x * x)
                x -= value / slope
            rule.append((x, 1 / ((1 - x * x) * slope**2)))
        return rule + [(-x, w) for x, w in rule[: n // 2]]


def angle_rule(sectors: Sequence[tuple[Any, Any]], n: int, doubt: arb) -> Rule:
    """n Gauss-Legendre nodes in each sector, and a ball for what may hide at its first kink."""
    rule = []
    for a, b in sectors:
        middle, half, share = arb((a + b) / 2), arb((b - a) / 2), arb((b - a) / (2 * mp.pi))
        rule += [(middle + half * arb(x), share * arb(w)) for x, w in _legendre(n)]
        rule.append((arb(a) + arb(0, doubt), arb(0, doubt)))
    return rule


def sectors_of(integrands: Sequence[Expr], known: dict[str, Any]) -> list[tuple[Any, Any]]:
    """The unit circle, cut at each kink. `known` has s, t and the named constants."""
    sectors = [(-mp.pi / 2, mp.pi / 2), (mp.pi / 2, 3 * mp.pi / 2)]
    for switch, _ in switches(integrands):  # inner ones first
        h = function_of(switch, mpmath_arithmetic())

        def at(angle: Any, h: Callable[..., Any] = h) -> Any:
            u, v = mp.cos_sin(angle)
            return h({**known, "y": u, "v": v, "p": known["s"] * u + known["t"] * v})

        sectors = [part for a, b in sectors for part in _split(at, a, b)]
    return sectors


def _split(h: Callable[[Any], Any], a: Any, b: Any) -> list[tuple[Any, Any]]:
    """A sector, cut at the zero of h, which there is constant or of the form A·cos + B·sin."""
    middle, half = (a + b) / 2, (b - a) / 2
    before, after = h(middle - half / 2), h(middle + half / 2)
    if before == after:
        return [(a, b)]
    x = mp.atan((before + after) / (before - after) * mp.tan(half / 2))
    is_inside = abs(x) < half - mp.eps * 10**5
    return [(a, middle + x), (middle + x, b)] if is_inside else [(a, b)]
