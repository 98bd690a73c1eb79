"""Expectations by mpmath's Gauss rules, to many digits: a second opinion on closed forms.

The angle is split at the kinks. The rules in u² + v², in the rest of ‖a‖² and in the noise are
exact for polynomials and can be far off for anything else, so only what `is_exact` may be asked.
"""

from collections.abc import Callable, Sequence
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext
from fractions import Fraction
from functools import cache
from itertools import product
from math import inf
from typing import Any

import mpmath as mp
import numpy as np

from ...certify import enclose
from ...certify.kernel.exact import holds
from ...certify.kernel.goal import conditions
from ...formula import Expr, sqrt
from ...formula.numeric import Arithmetic, function_of, functions_of, mpmath_arithmetic
from ...formula.tree import fold, folded
from ...model import Design
from ...model.terms import ZERO
from ...model.transition import LENGTH
from ..integrand import degree, is_random
from .features import switches
from .shapes import PLANE

Rule = list[tuple[Any, Any]]  #: nodes, with weights that add up to 1
DIGITS = 45
_RANDOM = (*PLANE, "z", LENGTH.name)


def is_exact(f: Expr) -> bool:
    """Whether it is a polynomial, or one of even degree between kinks on lines through 0."""
    constants = [fact for fact in conditions(f) if not fact.margin.variables]
    if not all(holds(fact, {}) for fact in constants):
        return False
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
    design: Design, integrands: Sequence[Expr], r: Expr, s: Expr, d: int, *, extra: int = 0
) -> list[tuple[Any, Any]]:
    """The expectation of each, and of its absolute value. `extra` adds nodes and digits."""
    t = sqrt(folded((r - s) * (r + s)))
    # Next to the axis p − y cancels, and a small term is lost beside a large one.
    lost = _decades_between(r, t) + _decades_of_terms(integrands, number(r, 15))
    digits = DIGITS + 5 * extra + 2 * lost
    with mp.workdps(digits), localcontext(Context(digits, Emin=MIN_EMIN, Emax=MAX_EMAX)):
        along, across = number(s, digits), number(t, digits)

        def top(*names: str) -> int:
            return int(max(degree(f, names, piecewise=True) for f in integrands))

        # A rule of n nodes is exact to the degree 2n − 1. ‖a‖² is linear in u² + v² and the rest.
        n, order = (top(*PLANE) // 2 + top(LENGTH.name)) // 2 + 1 + extra, Fraction(d, 2) - 2
        if design.gaussian:
            plane = [(2 * x, w) for x, w in _gauss(n, "glaguerre", 0)]
        elif d > 2:
            plane = [(d * (1 + x) / 2, w) for x, w in _gauss(n, "jacobi", order)]
        else:
            plane = [(2, 1)]
        rest = _gauss(top(LENGTH.name) // 2 + 1, "glaguerre", order) if d > 2 else [(0, 1)]
        noise = [(mp.sqrt(2) * x, w) for x, w in _gauss(top("z") // 2 + 1, "hermite", 0)]
        angles = _angles(integrands, along, across, 24 + top(*PLANE) + 4 * extra)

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


def number(constant: Expr, digits: int) -> Any:
    """mpmath's number for it, to so many digits however much its formula cancels."""
    return mp.mpf(tuple(map(int, enclose(constant, digits=digits).low.man_exp())))


def _decades_between(r: Expr, t: Expr) -> int:
    norm, across = number(r, 15), number(t, 15)
    return int(mp.log10(norm / across)) if across > 0 else 0


def _decades_of_terms(integrands: Sequence[Expr], r: Any) -> int:
    """Roughly how far from 1 the size of a term can be, once all is multiplied out."""

    def of_number(x: Any) -> int:
        return int(abs(mp.log10(abs(x)))) if x else 0

    def decades(node: Expr, args: list[int]) -> int:
        if node.op == "num":
            return of_number(mp.mpf(node.value.numerator) / node.value.denominator)
        if node.op == "pow" and node.args[1].op == "num":
            return int(args[0] * abs(node.args[1].value))
        if node.name == "p":
            return of_number(r)
        return sum(args) if node.op in ("mul", "div") else max(args, default=0)

    return max(fold(f, decades) for f in integrands)


_decimals = np.frompyfunc(lambda x: Decimal(mp.nstr(mp.mpf(x), mp.mp.dps)), 1, 1)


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
def _gauss(n: int, kind: str, alpha: Fraction | int) -> Rule:
    with mp.workdps(DIGITS + 25):  # In a large dimension the nodes crowd at −1.
        parameter = mp.mpf(alpha.numerator) / alpha.denominator
        nodes, weights = mp.gauss_quadrature(n, kind, alpha=parameter)
        return [(x, w / sum(weights)) for x, w in zip(nodes, weights, strict=True)]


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


def _angles(integrands: Sequence[Expr], s: Any, t: Any, n: int) -> Rule:
    """(cos, sin) of n Gauss-Legendre nodes between each two kinks on the unit circle."""
    sectors = [(-mp.pi / 2, mp.pi / 2), (mp.pi / 2, 3 * mp.pi / 2)]
    for switch, _ in switches(integrands):  # inner ones first
        h = function_of(switch, mpmath_arithmetic())

        def at(angle: Any, h: Callable[..., Any] = h) -> Any:
            u, v = mp.cos_sin(angle)
            return h({"y": u, "v": v, "p": s * u + t * v})

        sectors = [part for a, b in sectors for part in _split(at, a, b)]
    return [
        (mp.cos_sin((a + b) / 2 + (b - a) / 2 * x), w * (b - a) / (2 * mp.pi))
        for a, b in sectors
        for x, w in _legendre(n)
    ]


def _split(h: Callable[[Any], Any], a: Any, b: Any) -> list[tuple[Any, Any]]:
    """A sector, cut at the zero of h, which there is constant or of the form A·cos + B·sin."""
    middle, half = (a + b) / 2, (b - a) / 2
    before, after = h(middle - half / 2), h(middle + half / 2)
    if before == after:
        return [(a, b)]
    x = mp.atan((before + after) / (before - after) * mp.tan(half / 2))
    is_inside = abs(x) < half - mp.eps * 10**5
    return [(a, middle + x), (middle + x, b)] if is_inside else [(a, b)]
