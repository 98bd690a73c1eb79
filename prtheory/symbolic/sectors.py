"""Cutting the plane into sectors on which a formula has no kink.

The lines p = m·y cut the half-plane y > 0, and in the same order for every state. The other
half-plane is its mirror image through the origin.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import pairwise
from typing import Any

import sympy as sp

from ..errors import InputError
from ..formula import Expr, Relation, formula, var
from ..formula.bridge import from_sympy, to_sympy
from ..formula.tree import walk
from .integrand import KINKS, RANDOM_NAMES, switch

RANDOM = p, y, v, z, q = [sp.Symbol(name, real=True) for name in RANDOM_NAMES]


class NoClosedForm(InputError):
    """The engine cannot integrate this formula. The message says why."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"No closed form was found: {reason}.")


@dataclass(frozen=True)
class Sectors:
    slopes: list[Any]  #: the m of each line, rising
    upper: list[Any]  #: the formula on each sector of y > 0, from p = −∞ to p = +∞
    lower: list[Any]  #: the formula on the mirror image of each
    conditions: list[Relation]  #: on the parameters, under which the lines lie in this order


def typical_values(names: frozenset[str]) -> dict[str, Expr]:
    """Values in (0, 1), all different, that stand in for parameters without one."""
    return {name: formula(Fraction(3 + i, 7 + 2 * i)) for i, name in enumerate(sorted(names))}


def cut(expr: Expr) -> Sectors:
    """Resolve the kinks from the inside out, adding the lines on which each one switches."""
    typical = {
        to_sympy(var(name)): to_sympy(value)
        for name, value in typical_values(expr.variables - set(RANDOM_NAMES)).items()
    }
    slopes: list[Any] = []
    assumed: list[Any] = []  # quantities in the parameters that are taken to be positive
    kinks = [node for node in walk(expr) if node.op in KINKS and _is_random(node)]

    def rays() -> list[dict[Any, Any]]:
        """A point inside each sector."""
        at = [m.subs(typical) for m in slopes]
        inside = [at[0] - 1, *((a + b) / 2 for a, b in pairwise(at)), at[-1] + 1] if at else [0]
        return [{p: side * m, y: side, **typical} for side in (1, -1) for m in inside]

    def on(ray: dict[Any, Any], part: Expr) -> Any:
        branches: dict[Expr, Expr] = {}
        for kink in (node for node in walk(part) if node in kinks):
            a, b = kink.args[0].subs(branches), kink.args[-1].subs(branches)
            sign = int(sp.sign(to_sympy(switch(kink).subs(branches)).subs(ray).evalf(30))) or 1
            chosen = {"abs": sign * a, "sign": sign + 0 * a, "max": a if sign > 0 else b}
            branches[kink] = chosen.get(kink.op, b if sign > 0 else a)
        return to_sympy(part.subs(branches))

    for kink in kinks:
        for piece in {on(ray, switch(kink)) for ray in rays()}:
            lines, coefficients = _lines(piece)
            slopes += [m for m in lines if not any(sp.simplify(m - n) == 0 for n in slopes)]
            assumed += [c * sp.sign(c.subs(typical)) for c in coefficients]
        if not all(m.subs(typical).is_real for m in slopes):
            raise NoClosedForm(f"the kinks of {kink} depend on the parameters in too hard a way")
        slopes.sort(key=lambda m: m.subs(typical).evalf(30))
    assumed += [b - a for a, b in pairwise(slopes)]
    conditions = [from_sympy(c) > 0 for c in dict.fromkeys(assumed) if c.free_symbols]
    pieces = [on(ray, expr) for ray in rays()]
    return Sectors(slopes, pieces[: len(slopes) + 1], pieces[len(slopes) + 1 :], conditions)


def _is_random(expr: Expr) -> bool:
    return bool(expr.variables & set(RANDOM_NAMES))


@cache
def _lines(h: Any) -> tuple[list[Any], list[Any]]:
    """The slopes of the lines on which h can change sign, and its factors that are not random."""
    slopes, coefficients = [], []
    for factor in sp.Mul.make_args(sp.factor(h)):
        base = factor.as_base_exp()[0]
        if not factor.has(*RANDOM):
            coefficients.append(factor)
        elif not factor.is_positive:
            if (
                base.has(v, z, q)
                or not base.is_polynomial(p, y)
                or not base.as_poly(p, y).is_homogeneous
            ):
                raise NoClosedForm(f"the kink {from_sympy(base)} = 0 is no line through the origin")
            in_slope = base.subs(y, 1).as_poly(p)
            roots = in_slope.real_roots() if in_slope.domain.is_Numerical else sp.roots(in_slope)
            if any(m.has(sp.CRootOf, sp.I) and m.is_real is not False for m in roots):
                raise NoClosedForm(f"the lines {from_sympy(base)} = 0 have no real formula")
            slopes += [m for m in dict.fromkeys(roots) if m.is_real is not False]
            coefficients.append(in_slope.LC())
    return slopes, coefficients
