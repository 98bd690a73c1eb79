"""The sign of a formula between the lines p = m·y on which it vanishes.

SymPy proposes to write the formula as K·yⁿ·Π(p/y − m)ᵏ·Q, where K is not random and Q is positive.
The checker then confirms that equation and Q > 0, for all values of the parameters in question. So
a line that SymPy misses, or misplaces, costs the closed form and never makes it wrong.
"""

from dataclasses import dataclass, field
from functools import cache
from math import prod
from typing import Any

import sympy as sp

from ...certify.kernel.exact import Point, sign_of
from ...certify.kernel.goal import conditions
from ...certify.scope import Scope
from ...formula import Expr, Relation, var
from ...formula.bridge import from_sympy, to_sympy
from ...formula.tree import folded
from ..failures import NoClosedForm, Unconfirmed, Vanishes
from .symbols import RANDOM, factorised, p, y


@dataclass
class Factored:
    """A proposal for h, which holds near one value of the parameters."""

    h: Expr
    constant: list[Expr] = field(default_factory=list)  #: the factors of K
    sign: int = 1  #: of K
    degree: int = 0  #: n
    lines: list[tuple[Any, int]] = field(default_factory=list)  #: each m, with its k
    #: for each factor of Q: a formula that is positive for all real p, y and z, and the factor,
    #: which is that formula, or a power of it with p/y for p
    positive: list[tuple[Expr, Expr]] = field(default_factory=list)
    conditions: list[Relation] = field(default_factory=list)  #: what it assumes of the parameters

    def sign_on(self, side: int, below: list[Any]) -> int:
        """The sign where y has the sign `side`, and p/y exceeds just the slopes in `below`."""
        crossed = sum(k for m, k in self.lines if m not in below)
        return self.sign * (side if self.degree % 2 else 1) * (-1 if crossed % 2 else 1)

    def confirm(self, scope: Scope) -> None:
        """Raise unless the checker accepts the proposal on a scope where its conditions hold."""
        slope = var("p") / var("y")
        lines = [(slope - from_sympy(m)) ** k for m, k in self.lines]
        rest = [factor for _, factor in self.positive]
        product = prod([*self.constant, *lines, *rest], start=var("y") ** self.degree)
        needs = [base > 0 for base, _ in self.positive]
        needs += [abs(m) >= 0 for m in (from_sympy(m) for m, _ in self.lines) if conditions(m)]
        if not _accepted(self.h - product, tuple(needs), scope):
            raise Unconfirmed(f"the checker could not confirm where {self.h} changes sign")


@cache  # All the moments of a model have the same kinks.
def _accepted(difference: Expr, needs: tuple[Relation, ...], scope: Scope) -> bool:
    return scope.vanishes(difference) and all(
        scope.over(scope.names | need.variables).implies(need) for need in needs
    )


def factored(h: Expr, near: Point, known: list[Any]) -> Factored:
    """The proposal for h at the parameters `near`. A slope that is `known` is written as there."""
    found = Factored(h)
    for factor in _factors(h):
        base, power = factor.as_base_exp()
        if not factor.has(*RANDOM):
            _add_constant(found, factor, near)
        elif power.is_Integer and _is_form(base):
            _add_form(found, base, int(power), near, known)
        elif factor.is_positive:
            found.positive.append((from_sympy(factor), from_sympy(factor)))
        else:
            raise NoClosedForm(f"the kink {from_sympy(base)} = 0 is no line through the origin")
    return found


@cache
def _factors(h: Expr) -> tuple[Any, ...]:
    return tuple(sp.Mul.make_args(factorised(to_sympy(h))))


def _is_form(base: Any) -> bool:
    """Whether it is a homogeneous polynomial in p and y."""
    in_the_plane = not base.has(*set(RANDOM) - {p, y}) and base.is_polynomial(p, y)
    return bool(in_the_plane and base.as_poly(p, y).is_homogeneous)


def _add_constant(found: Factored, factor: Any, near: Point) -> None:
    for part in sp.Mul.make_args(factorised(factor)):
        base, power = part.as_base_exp()
        # This has the sign of the part, and no pole.
        like = base ** (2 - power % 2) if power.is_Integer else part
        sign = sign_at(from_sympy(like), near)
        if like.free_symbols:
            if sign == 0:
                raise Vanishes(from_sympy(like))
            found.conditions.append(from_sympy(sign * like) > 0)
        found.constant.append(from_sympy(part))
        found.sign *= sign


def _add_form(found: Factored, form: Any, power: int, near: Point, known: list[Any]) -> None:
    """A form of degree n is yⁿ times a polynomial in p/y."""
    in_slope = form.subs(y, 1).as_poly(p)
    found.degree += form.as_poly(p, y).total_degree() * power
    _add_constant(found, in_slope.LC() ** power, near)
    roots = _real_roots(found, in_slope, near)
    for root in roots:
        slope = next((m for m in known if m == root or sp.simplify(m - root) == 0), root)
        found.lines.append((slope, power))
    if len(roots) < in_slope.degree():
        linear = sp.expand(sp.Mul(*(p - root for root in roots)))
        rest = from_sympy(sp.expand(sp.quo(in_slope.as_expr(), linear, p) / in_slope.LC()))
        found.positive.append((rest, rest.subs(p=var("p") / var("y")) ** power))


def _real_roots(found: Factored, polynomial: Any, near: Point) -> list[Any]:
    """Those that SymPy can write down, each as often as it occurs. It may leave some out."""
    if polynomial.domain.is_Numerical:
        roots = polynomial.real_roots()
        if any(root.has(sp.CRootOf) for root in roots):
            raise NoClosedForm(f"the roots of {from_sympy(polynomial.as_expr())} have no formula")
        return list(roots)
    if polynomial.degree() == 2:
        discriminant = polynomial.discriminant()
        if sign_at(from_sympy(discriminant), near) >= 0:
            found.conditions.append(from_sympy(discriminant) >= 0)
        else:
            found.conditions.append(from_sympy(-discriminant) > 0)
    at = {to_sympy(var(name)): to_sympy(value) for name, value in near.items()}
    roots = sp.roots(polynomial, multiple=True, cubics=False, quartics=False)
    return [root for root in roots if not root.has(sp.I) and root.subs(at).is_real]


def sign_at(expr: Expr, point: Point) -> int:
    """The exact sign of a formula in the parameters."""
    sign = sign_of(folded(expr.subs(point)))
    if sign is None:
        raise Unconfirmed(f"the checker could not tell the sign of {expr}")
    return sign
