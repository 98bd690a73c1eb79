"""The moments of one step: exactly, in polar coordinates, or by a bound on their size.

The state is s = ±r·sin φ with 0 ≤ φ ≤ π/2, so φ = 0 is the equator. γ is the change of a complex
overlap across its own phase.
"""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import product as grid
from math import inf
from typing import NamedTuple

from ..certify.kernel.problem import Problem
from ..certify.region import as_problem
from ..formula import Expr, atan, cos, formula, pi, sin, sqrt, var, variables
from ..formula.tree import fold, folded, walk
from ..model import Model
from ..model.terms import ONE, ZERO
from ..model.transition import ACROSS
from ..symbolic import NoClosedForm
from ..symbolic.crosscheck import checked_form
from ..symbolic.exact.engine import ClosedForm
from . import envelope
from .algebra import (
    NotCovered,
    d,
    factor_out,
    h,
    is_zero,
    power,
    product,
    r,
    s,
    simplified,
    with_power_in_front,
)

phi, theta = variables("phi theta")
#: √(n/2)·Γ(n/2)/Γ((n + 1)/2), with n the real dimension. Odd moments on the sphere have it.
chi = var("chi")
INCREMENTS = ("alpha", "beta", ACROSS)


class Powers(NamedTuple):
    """E αⁱβʲγᵏ."""

    i: int
    j: int
    k: int = 0

    @property
    def quantity(self) -> Expr:
        return product(*(power(var(name), n) for name, n in zip(INCREMENTS, self, strict=True)))

    @property
    def symbol(self) -> Expr:
        return var(f"m{self.i}{self.j}{self.k}")


ALPHA, BETA = Powers(1, 0), Powers(0, 1)
#: Those that may be taken in closed form.
UP_TO_FOURTH = tuple(
    Powers(*each) for each in grid(range(5), range(5), (0, 2, 4)) if 0 < sum(each) <= 4
)


def require_covered(model: Model) -> None:
    """Refuse a model that the argument from the increments to V does not cover."""
    model.require_values()
    if not model.space.single or model.update.spherical or "d" in model.update.variables:
        raise NotCovered(
            "A drift condition needs one vector on one signal, and a step with no projection and "
            "no d in its size."
        )
    model.design.require_invariant()
    if not model.design.finite:
        raise NotCovered("A drift condition needs the design sphere or gaussian.")


@dataclass(frozen=True)
class Moments:
    """For all d ≥ `least_d`. Those that are not `exact` count by their size, as a loss."""

    model: Model
    least_d: int
    exact: tuple[Powers, ...]

    @property
    def most_h(self) -> Fraction:
        return Fraction(1, self.least_d)

    def norm(self, increment: str, n: int) -> Expr:
        """A polynomial in r above (E|increment|ⁿ)^(1/n)."""
        return envelope.norm(self.model, increment, n, self.least_d)

    def size(self, powers: Powers) -> Expr:
        """A polynomial in r above E|αⁱβʲγᵏ|, by Hölder's inequality."""
        n = max(sum(powers), 2)
        factors = zip(INCREMENTS, powers, strict=True)
        return product(*(power(self.norm(name, n), k) for name, k in factors if k))

    def used_in(self, *exprs: Expr) -> list[Powers]:
        names = frozenset[str]().union(*(expr.variables for expr in exprs))
        return [each for each in dict.fromkeys(self.exact) if each.symbol.name in names]

    @property
    def chi_range(self) -> tuple[Fraction, Fraction]:
        return Fraction(1), 1 + self.most_h / 2

    @property
    def chi_lemma(self) -> Problem:
        n, (low, high) = _real_dimension(self.model), self.chi_range
        ratio = sqrt(n / 2) * Expr("Gamma", n / 2) / Expr("Gamma", (n + 1) / 2)
        return as_problem([ratio >= low, ratio <= high], {d: (self.least_d, inf)})


def has_closed_form(model: Model, powers: Powers) -> bool:
    try:
        _form(model, powers)
    except NoClosedForm:
        return False
    return True


def _form(model: Model, powers: Powers, on: Expr | None = None) -> ClosedForm:
    form = checked_form(model, powers.quantity, on=on)
    if form.conditions or form.scope.given:
        raise NoClosedForm("it holds only under a condition")
    return form


def kinks(model: Model, powers: Powers) -> list[Expr]:
    """The m for which the closed form may be wrong at x = m·x*."""
    return _form(model, powers).kinks


def on_axis(model: Model, powers: Powers, m: Expr) -> Expr:
    """The moment at the one state x = m·x*, in h."""
    return _in_h(model, _form(model, powers, m).explicit.subs(r=abs(m), s=m))


def absorbs(model: Model) -> bool:
    """Whether a run at the origin certainly stays there. There α = d·‖x'‖² is not negative."""
    try:
        require_covered(model)
        return is_zero(on_axis(model, ALPHA, ZERO))
    except (NotCovered, NoClosedForm):
        return False


@cache
def vanishes_on_equator(model: Model, powers: Powers) -> bool:
    return is_zero(polar(model, powers, 1).subs(phi=0), r, h)


@cache
def is_mirrored(model: Model, powers: Powers) -> bool:
    """Whether s → −s changes the moment as β → −β would."""
    explicit = _form(model, powers).explicit
    return is_zero(explicit.subs(s=-s) - (-1) ** powers.j * explicit, r, d)


@cache
def polar(model: Model, powers: Powers, side: int) -> Expr:
    """The moment at s = side·r·sin φ, for r > 0 and off the kinks, in r, φ and h."""
    along, angle = (sin(phi), pi / 2 - phi) if side > 0 else (-sin(phi), pi / 2 + phi)
    tidy = _in_h(model, _form(model, powers).tidy)
    found = tidy.subs({s: r * along, theta: angle, sin(theta): cos(phi), cos(theta): along})
    return with_power_in_front(fold(found, _smooth_on_the_axis), r)


def _smooth_on_the_axis(node: Expr, args: list[Expr]) -> Expr:
    """Roots and inverse sines that come to the edge of their domain at φ = π/2, without that."""
    node = node.with_args(args)
    if node.op == "sqrt" and (root := _root_with_cosine(args[0])):
        return root
    if node.op not in ("asin", "acos"):
        return node
    is_quotient = args[0].op == "div" and args[0].args[1].op == "sqrt"
    leg, hypotenuse = args[0].args if is_quotient else (args[0], ONE)
    if other_leg := _root_with_cosine(hypotenuse**2 - leg**2):
        arcsine = 2 * atan(leg / (hypotenuse + other_leg))  # by the formula for the half angle
        return arcsine if node.op == "asin" else pi / 2 - arcsine
    return node


def _root_with_cosine(square: Expr) -> Expr | None:
    """√square as cos φ·√(the rest), if it has the factor cos² φ."""
    if phi.name not in square.variables or not is_zero(square.subs(phi=pi / 2), r):
        return None
    rest = simplified(square / cos(phi) ** 2, r)
    return cos(phi) * sqrt(rest) if rest is not ONE else cos(phi)


def _real_dimension(model: Model) -> Expr:
    return 2 * d if model.space.complex else d


def _in_h(model: Model, expr: Expr) -> Expr:
    """With h = 1/d and `chi`, in a form that has a value at h = 0."""
    n, common = _real_dimension(model), var("Γ(n/2)")
    gammas = {}
    for node in walk(expr):
        if node.op == "Gamma" and node.variables == {"d"}:
            shift = simplified(node.args[0] - n / 2)
            if shift is ZERO:
                gammas[node] = common
            elif shift is formula("1/2"):
                gammas[node] = common * sqrt(n / 2) / chi
    found = with_power_in_front(expr.subs(gammas), common)
    if common.name in found.variables:
        raise NoClosedForm("its Gamma functions are not those of the sphere")
    return folded(with_power_in_front(found.subs(d=1 / h), h))


def has_pole(model: Model, powers: Powers) -> bool:
    """Whether the moment over s may grow without bound at the origin."""
    return factor_out(polar(model, powers, 1), r)[0] < 1
