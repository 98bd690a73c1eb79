"""Expectations by Gauss rules, to many digits: a second opinion on closed forms.

The angle is split at the kinks. The rules in u² + v², in the rest of ‖a‖² and in the noise are
exact for polynomials and can be far off for anything else, so only what `is_exact` may be asked.
The sums are taken in Arb's balls, whose radii show what cancellation has cost.
"""

import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache, partial
from itertools import product
from math import inf, prod
from typing import Any, NamedTuple

import mpmath as mp
import numpy as np
from flint import arb, ctx

from ...certify import enclose
from ...certify.exclusive import exclusive
from ...certify.kernel.exact import holds
from ...certify.kernel.goal import conditions
from ...certify.kernel.interval import rational
from ...certify.scope import Scope
from ...formula import Expr, sqrt, var
from ...formula.numeric import Arithmetic, function_of, functions_of, mpmath_arithmetic
from ...formula.tree import fold, folded
from ...model import Design
from ...model.signs import as_in_a_run
from ...model.terms import ONE, ZERO
from ...model.transition import LENGTH
from ..integrand import degree, is_random
from .features import switches
from .shapes import PLANE

Rule = list[tuple[Any, Any]]  #: nodes, with weights that add up to 1
DIGITS = 45  #: of the rule in the angle, and so of a result
_WORKING_DIGITS = (60, 240, 960)
_RANDOM = (*PLANE, "z", LENGTH.name)


class Balls(NamedTuple):
    mean: arb
    size: arb  #: the expectation of the absolute value

    @property
    def is_sharp(self) -> bool:
        return bool(self.mean.rad() * 10**DIGITS <= self.size)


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
) -> list[Balls]:
    """The expectation of each, with more working digits until it is sharp. `extra` adds nodes."""
    found: dict[Expr, Balls] = {}
    t = sqrt(folded((r - s) * (r + s)))
    integrands = [_with_ties_settled(f, s, t) for f in integrands]
    for digits in _WORKING_DIGITS:
        if blurred := [f for f in integrands if f not in found or not found[f].is_sharp]:
            found |= zip(blurred, _sums(design, blurred, s, t, d, extra, digits), strict=True)
    return [found[f] for f in integrands]


@exclusive
def ball_of(constant: Expr, digits: int) -> arb:
    """It has so many digits, however much the formula cancels."""
    low, high = enclose(constant, digits=digits)
    with ctx.workdps(digits):
        return low.union(high)


@exclusive
def _sums(
    design: Design, integrands: Sequence[Expr], s: Expr, t: Expr, d: int, extra: int, digits: int
) -> list[Balls]:
    def top(*names: str) -> int:
        return int(max(degree(f, names, piecewise=True) for f in integrands))

    # The kinks are sought with twice the digits, so that they are right wherever a ball has a sign.
    with ctx.workdps(digits), mp.workdps(2 * digits):
        # A rule of n nodes is exact to the degree 2n − 1. ‖a‖² is linear in u² + v² and the rest.
        n, order = (top(*PLANE) // 2 + top(LENGTH.name)) // 2 + 1 + extra, Fraction(d, 2) - 2
        gauss = partial(_gauss, digits=digits)
        if design.gaussian:
            plane = [(2 * x, w) for x, w in gauss(n, "glaguerre", 0)]
        elif d > 2:
            plane = [(d * (1 + x) / 2, w) for x, w in gauss(n, "jacobi", order)]
        else:
            plane = [(arb(2), 1)]
        rest = gauss(top(LENGTH.name) // 2 + 1, "glaguerre", order) if d > 2 else [(0, 1)]
        noise = [(arb(2).sqrt() * x, w) for x, w in gauss(top("z") // 2 + 1, "hermite", 0)]

        formulas, constants = _with_constants_named(integrands)
        known = {name: ball_of(x, 2 * digits) for name, x in {**constants, "s": s, "t": t}.items()}
        sectors = _sectors(formulas, {name: mp.mpf(x.mid()) for name, x in known.items()})
        angles = _angles(sectors, 24 + top(*PLANE) + 4 * extra, doubt=arb(10) ** -digits)
        sin, cos, shares = np.array([(*angle.sin_cos(), w) for angle, w in angles]).T
        projections = cos * known["s"] + sin * known["t"]

        function = functions_of(formulas, _IN_BALLS)
        means, sizes = [arb(0)] * len(formulas), [arb(0)] * len(formulas)
        for (square, w1), (x, w2), (z, w3) in product(plane, rest, noise):
            radius, weight = square.sqrt(), w1 * w2 * w3
            at = {"y": cos * radius, "v": sin * radius, "p": projections * radius, "z": z}
            at[LENGTH.name] = (square + 2 * x) / d
            for i, values in enumerate(function(known | at)):
                terms = shares * values
                means[i] += weight * terms.sum()
                sizes[i] += weight * abs(terms).sum()
        return list(map(Balls, means, sizes))


def _with_ties_settled(f: Expr, s: Expr, t: Expr) -> Expr:
    """The formula with 1 for the sign of what is 0 at this state, which no ball can show."""
    at_the_state = {"p": s * var("y") + t * var("v")}

    def settled(node: Expr, args: list[Expr]) -> Expr:
        if node.op == "sign" and Scope().vanishes(as_in_a_run(args[0]).subs(at_the_state)):
            return ONE
        return node.with_args(args)

    return fold(f, settled)


def _with_constants_named(integrands: Sequence[Expr]) -> tuple[list[Expr], dict[str, Expr]]:
    """The formulas with a variable for each constant but a fraction, and those constants."""
    names: dict[Expr, Expr] = {}

    def named(node: Expr, args: list[Expr]) -> Expr:
        if node.variables or node.op == "num":
            return node.with_args(args)
        return names.setdefault(node, var(f"constant #{len(names)}"))

    formulas = [fold(f, named) for f in integrands]
    used = {name for f in formulas for name in f.variables}
    return formulas, {x.name: as_in_a_run(node) for node, x in names.items() if x.name in used}


def _sign(x: arb) -> arb:
    return arb(1) if x >= 0 else arb(-1) if x < 0 else arb(0, 1)


def _difference(x: Any, y: Any) -> Any:
    """Exactly 0 where both are the same object, as max(p, y) and p are on a whole sector."""
    is_same = np.frompyfunc(operator.is_, 2, 1)(x, y)
    return np.where(is_same, np.array(arb(0)), x - y)[()]


#: Over arrays of balls, for what `is_exact` allows.
_IN_BALLS: Arithmetic = {
    **{name: getattr(operator, name) for name in ("add", "mul", "neg")},
    "sub": _difference,
    "div": operator.truediv,
    "pow": lambda x, n: prod([x] * int(n.unique_fmpz()), start=arb(1)),
    "sign": np.frompyfunc(_sign, 1, 1),
    "abs": np.frompyfunc(lambda x: x if x >= 0 else abs(x), 1, 1),
    "min": np.frompyfunc(lambda x, y: x if x <= y else y if y <= x else x.min(y), 2, 1),
    "max": np.frompyfunc(lambda x, y: x if x >= y else y if y >= x else x.max(y), 2, 1),
    "num": rational,
    "var": lambda x: x,
}


@cache
def _gauss(n: int, kind: str, alpha: Fraction | int, digits: int) -> Rule:
    """In balls: a polynomial that is 0 at each node must not seem to be their error."""

    def ball(x: Any) -> arb:
        return arb(x, (1 + abs(x)) / 10**digits)

    with mp.workdps(digits + 25):
        parameter = mp.mpf(alpha.numerator) / alpha.denominator
        nodes, weights = mp.gauss_quadrature(n, kind, alpha=parameter)
        return [(ball(x), ball(w / sum(weights))) for x, w in zip(nodes, weights, strict=True)]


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


def _angles(sectors: Sequence[tuple[Any, Any]], n: int, doubt: arb) -> Rule:
    """n Gauss-Legendre nodes in each sector, and a ball for what may hide at its first kink."""
    rule = []
    for a, b in sectors:
        middle, half, share = arb((a + b) / 2), arb((b - a) / 2), arb((b - a) / (2 * mp.pi))
        rule += [(middle + half * arb(x), share * arb(w)) for x, w in _legendre(n)]
        rule.append((arb(a) + arb(0, doubt), arb(0, doubt)))
    return rule


def _sectors(integrands: Sequence[Expr], known: dict[str, Any]) -> list[tuple[Any, Any]]:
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
