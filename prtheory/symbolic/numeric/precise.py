"""Expectations by Gauss rules, to many digits: a second opinion on closed forms.

The angle is split at the kinks. The rules in u² + v², in the rest of ‖a‖² and in the noise are
exact for polynomials and can be far off for anything else, so only what `is_exact` may be asked.
The sums are taken in Arb's balls, whose radii show what cancellation has cost.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache, partial
from itertools import product
from math import inf
from typing import Any, NamedTuple

import mpmath as mp
import numpy as np
from flint import arb, ctx

from ...certify.exclusive import exclusive
from ...certify.kernel.exact import holds
from ...certify.kernel.goal import conditions
from ...certify.scope import Scope
from ...formula import Expr, sqrt, var
from ...formula.numeric import functions_of
from ...formula.tree import fold, folded
from ...model import Design
from ...model.signs import as_in_a_run
from ...model.terms import ONE, ZERO
from ...model.transition import LENGTH
from ..integrand import degree, is_random
from .in_balls import IN_BALLS, ball_of, with_constants_named
from .sectors import DIGITS, Rule, angle_rule, sectors_of
from .shapes import PLANE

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

        formulas, constants = with_constants_named(integrands)
        known = {name: ball_of(x, 2 * digits) for name, x in {**constants, "s": s, "t": t}.items()}
        sectors = sectors_of(formulas, {name: mp.mpf(x.mid()) for name, x in known.items()})
        angles = angle_rule(sectors, 24 + top(*PLANE) + 4 * extra, doubt=arb(10) ** -digits)
        sin, cos, shares = np.array([(*angle.sin_cos(), w) for angle, w in angles]).T
        projections = cos * known["s"] + sin * known["t"]

        function = functions_of(formulas, IN_BALLS)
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


@cache
def _gauss(n: int, kind: str, alpha: Fraction | int, digits: int) -> Rule:
    """In balls: a polynomial that is 0 at each node must not seem to be their error."""

    def ball(x: Any) -> arb:
        return arb(x, (1 + abs(x)) / 10**digits)

    with mp.workdps(digits + 25):
        parameter = mp.mpf(alpha.numerator) / alpha.denominator
        nodes, weights = mp.gauss_quadrature(n, kind, alpha=parameter)
        return [(ball(x), ball(w / sum(weights))) for x, w in zip(nodes, weights, strict=True)]
