"""Expectations by mpmath's Gauss rules, to many digits: a second opinion on closed forms.

The angle is split at the kinks. The rules in u² + v², in the rest of ‖a‖² and in the noise are
exact for polynomials and can be far off for anything else, so only what `is_exact` may be asked.
"""

from collections.abc import Callable, Sequence
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext
from functools import cache
from itertools import pairwise, product
from math import inf
from typing import Any

import mpmath as mp
import numpy as np

from ...formula import Expr
from ...formula.numeric import Arithmetic, function_of, functions_of, mpmath_arithmetic
from ...formula.tree import fold
from ...model import Model
from ...model.terms import ZERO
from ...model.transition import LENGTH
from ..integrand import degree, integrand, is_random
from .features import breaks, switches
from .shapes import PLANE

Rule = list[tuple[Any, Any]]  #: nodes, with weights that add up to 1
DIGITS = 45
_RANDOM = (*PLANE, "z", LENGTH.name)


def is_exact(model: Model, quantity: Expr) -> bool:
    """Whether it is a polynomial, or one of even degree between kinks on lines through 0."""
    f = integrand(model, quantity)
    if degree(f, _RANDOM) < inf:
        return True
    found = fold(f, _degrees)
    return found is not None and all(n % 2 == 0 for n in found)


def _degrees(node: Expr, args: list[set[int] | None]) -> set[int] | None:
    """Those of its terms, in the plane and the noise together, or None if it has another form."""
    if not is_random(node):
        return set() if node is ZERO else {0}
    if node.op == "var":
        return {0} if node is LENGTH else {1}
    known = [each for each in args if each is not None]
    if len(known) < len(args):
        return None
    first, last, exponent = known[0], known[-1], node.args[-1]
    match node.op:
        case "add" | "sub" | "neg":
            return first | last
        case "mul":
            return {_capped(m + n) for m in first for n in last}
        case "div" if not is_random(node.args[1]):
            return first
        case "pow" if exponent.is_integer and exponent.value >= 0:
            n = int(exponent.value)
            return {_capped(a + (n - 1) * b) for a in first for b in first} if n else {0}
        case "abs" | "sign" | "min" | "max":
            in_the_plane = not node.variables & {"z", LENGTH.name}
            if in_the_plane and first | last in ({0}, {1}):
                return {0} if node.op == "sign" else first | last
    return None


def _capped(degree: int) -> int:
    """Above 1 only the parity matters."""
    return min(degree, 2 + degree % 2)


def precise_quadrature(
    model: Model, quantities: Sequence[Expr], r: Expr, s: Expr, d: int, *, extra: int = 0
) -> list[tuple[Any, Any]]:
    """The expectation of each quantity, and of its absolute value. `extra` adds nodes."""
    with mp.workdps(DIGITS), localcontext(Context(DIGITS, Emin=MIN_EMIN, Emax=MAX_EMAX)):
        arithmetic = mpmath_arithmetic()
        norm, along = (function_of(x, arithmetic)({}) for x in (r, s))
        across = mp.sqrt(max(norm**2 - along**2, 0))
        integrands = [integrand(model, quantity) for quantity in quantities]

        def nodes(*names: str, step: int = 1) -> int:
            top = max(degree(f, names, piecewise=True) for f in integrands)
            return int(top) // (2 * step) + 1

        n = nodes("p", "y", "v", step=2) + nodes(LENGTH.name) - 1 + extra
        if model.design.gaussian:
            plane = [(2 * x, w) for x, w in _gauss(n, "glaguerre", 0)]
        elif d > 2:
            plane = [(d * (1 + x) / 2, w) for x, w in _gauss(n, "jacobi", d / 2 - 2)]
        else:
            plane = [(2, 1)]
        rest = _gauss(nodes(LENGTH.name), "glaguerre", d / 2 - 2) if d > 2 else [(0, 1)]
        noise = [(mp.sqrt(2) * x, w) for x, w in _gauss(nodes("z"), "hermite", 0)]
        angles = _angles(integrands, along, across, 20 + 2 * n + 4 * extra)

        function = functions_of(integrands, _decimal_arithmetic())
        cos, sin, shares = _decimals([(*direction, w) for direction, w in angles]).T
        projections = cos * _decimals(along) + sin * _decimals(across)
        means, sizes = [Decimal(0)] * len(integrands), [Decimal(0)] * len(integrands)
        for (square, w1), (x, w2), (z, w3) in product(plane, rest, noise):
            numbers = [mp.sqrt(square), w1 * w2 * w3, z, (square + 2 * x) / d]
            radius, weight, noise_value, length = _decimals(numbers)
            at = {"y": cos * radius, "v": sin * radius, "p": projections * radius}
            for i, values in enumerate(function({**at, "z": noise_value, LENGTH.name: length})):
                terms = shares * values
                means[i] += weight * terms.sum()
                sizes[i] += weight * abs(terms).sum()
        return [(mp.mpf(str(a)), mp.mpf(str(b))) for a, b in zip(means, sizes, strict=True)]


_decimals = np.frompyfunc(lambda x: Decimal(mp.nstr(mp.mpf(x), DIGITS)), 1, 1)


@cache
def _decimal_arithmetic() -> Arithmetic:
    """Over arrays of decimals, whose sums and products are many times quicker than mpmath's."""

    def by_mpmath(function: Callable[..., Any]) -> Callable[..., Any]:
        def at_numbers(*args: Any) -> Any:
            numbers = (mp.mpf(str(x)) if isinstance(x, Decimal) else x for x in args)
            return _decimals(function(*numbers))

        return lambda *args: np.frompyfunc(at_numbers, len(args), 1)(*args)

    plain = mpmath_arithmetic()
    return {
        **{name: by_mpmath(function) for name, function in plain.items()},
        **{name: plain[name] for name in ("add", "sub", "mul", "div", "neg", "abs")},
        "sign": np.frompyfunc(lambda x: Decimal(1 if x >= 0 else -1), 1, 1),
        "min": np.minimum,
        "max": np.maximum,
        "pi": lambda: _decimals(+mp.pi),
        "var": lambda x: x,
    }


@cache
def _gauss(n: int, kind: str, alpha: float) -> Rule:
    nodes, weights = mp.gauss_quadrature(n, kind, alpha=alpha)
    return [(x, w / sum(weights)) for x, w in zip(nodes, weights, strict=True)]


@cache
def _legendre(n: int) -> Rule:
    """NumPy's nodes, refined by Newton's method, which is far quicker than mpmath's eigenvalues."""
    rule = []
    for x in map(mp.mpf, np.polynomial.legendre.leggauss(n)[0][: (n + 1) // 2]):
        for _ in range(3):
            before, value = mp.mpf(1), x
            for k in range(1, n):
                before, value = value, ((2 * k + 1) * x * value - k * before) / (k + 1)
            slope = n * (before - x * value) / (1 - x * x)
            x -= value / slope
        rule.append((x, 1 / ((1 - x * x) * slope**2)))
    return rule + [(-x, w) for x, w in rule[: n // 2]]


def _angles(integrands: list[Expr], s: Any, t: Any, n: int) -> Rule:
    """(cos, sin) of n Gauss-Legendre nodes between each two kinks on the unit circle."""

    def place(u: Any, v: Any, s: Any, t: Any) -> dict[str, Any]:
        return {"y": u, "v": v, "p": s * u + t * v, "z": 0}

    def in_floats(angle: Any, row: Any) -> dict[str, Any]:
        return place(np.cos(angle), np.sin(angle), float(s), float(t))

    ends = []
    for kink in switches(integrands):
        h = function_of(kink[0], mpmath_arithmetic())
        for x in breaks([kink], in_floats, 1, np.array([0.1, 0.1 + 2 * np.pi]), 16)[0, 1:-1]:
            ends.append(
                mp.findroot(
                    lambda x, h=h: h(place(mp.cos(x), mp.sin(x), s, t)),
                    (x - 1e-9, x + 1e-9),
                    verify=False,
                )
            )
    ends = sorted(ends) or [mp.mpf(0), +mp.pi]
    return [
        (mp.cos_sin((a + b) / 2 + (b - a) / 2 * x), w * (b - a) / (2 * mp.pi))
        for a, b in pairwise([*ends, ends[0] + 2 * mp.pi])
        if b - a > mp.mpf(10) ** (5 - DIGITS)
        for x, w in _legendre(n)
    ]
