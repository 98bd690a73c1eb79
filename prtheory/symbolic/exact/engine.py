"""Exact expectations of functions of one step, each with the conditions under which it holds."""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, Literal

import sympy as sp

from ...certify.kernel.exact import Point, all_hold, sign_of
from ...certify.kernel.goal import Fact
from ...certify.scope import Scope
from ...formula import Expr, Relation, formula, var, variables
from ...formula.bridge import from_sympy, to_sympy
from ...formula.tree import folded, walk
from ...model import Design, Model, StateSpace
from ...model.transition import COS, SIN, Crossing, transition_of
from ..failures import NoClosedForm, TooLarge, Unconfirmed
from ..integrand import degree, direction, free_names, random_names
from ..reduction import reduced
from .angular import integrate
from .domain import is_kink, parameter_domain, random_domain
from .moduli import complex_expectation
from .sectors import Sectors, cut
from .stein import gaussian_expectation, is_transcendental
from .symbols import Projections
from .tidy import explicit, on_the_sphere, summed, tidy
from .wick import polynomial_expectation

MAX_DEGREE = 64
EVERYWHERE = Scope()
Method = Literal["sectors", "stein", "wick", "moduli"]
p, y, v = variables("p y v")


@dataclass(frozen=True)
class Integral:
    """The expectation of one integrand over one measurement."""

    tidy: Expr
    method: Method
    scope: Scope
    conditions: tuple[Relation, ...] = ()
    sectors: Sectors | None = None  #: for a single pair


@dataclass(frozen=True)
class ClosedForm:
    """An expectation, for the parameters of `scope`, at every state that is not on a kink.

    The states on a kink are x = m·x* for m in `kinks`. The formula may have a value there, and a
    wrong one. `cases` derives them apart. Several vectors have closed forms only without kinks.
    """

    tidy: Expr  #: in the state, d and theta, which stands for acos(s/r)
    space: StateSpace
    scope: Scope  #: the values of the parameters for which the checker has confirmed the sectors
    integrals: tuple[Integral, ...]  #: what it is made of: one, unless there is a batch

    @cached_property
    def explicit(self) -> Expr:
        """The same without theta."""
        return explicit(self.tidy) if self.space.single else self.tidy

    @property
    def conditions(self) -> list[Relation]:
        """Those of the scope's that the sectors need: h > 0 or h ≥ 0."""
        return list(dict.fromkeys(each for part in self.integrals for each in part.conditions))

    @property
    def kinks(self) -> list[Expr]:
        slopes = (m for part in self.integrals if part.sectors for m in part.sectors.slopes)
        found = list(dict.fromkeys(map(from_sympy, slopes)))
        if not self.space.spherical:
            return found
        ends = [formula(1), formula(-1)]  # No other multiple of x* lies on the sphere.
        return [x for x in ends if any(m.variables or not sign_of(folded(m - x)) for m in found)]

    def covers(self, values: Point) -> bool:
        """Whether these values of the parameters certainly lie in the scope."""
        ends = (fact for each in self.scope.box for fact in each.facts())
        return all_hold([*ends, *map(Fact.of, self.scope.given)], values)


def closed_form(
    model: Model, quantity: Expr, scope: Scope = EVERYWHERE, on: Expr | None = None
) -> ClosedForm:
    """The expectation of `quantity` over one step. Raises `NoClosedForm`.

    It holds on a part of `scope`, which its conditions describe. With `on` = m, it is the
    expectation at the one state x = m·x*.
    """
    space, integrals = model.space, []
    used = model if on is None else model.with_gradients(model.rules)
    reduction = reduced(used, quantity)

    # An increment may not show every gradient, but it has no value where one of them has none.
    is_of_step = not quantity.variables.isdisjoint(transition_of(model).increments)
    partial = [g for g in used.gradients if is_of_step and random_domain(g)]

    def mean(expr: Expr) -> Expr:
        expr = sum((0 * g for g in partial), expr)
        expr = expr if on is None else _on_axis(expr, on)
        within = scope.over(free_names(space, expr)).where(*parameter_domain(model, expr))
        found = _attempt(expr, space, model.design, within, on is not None)
        if isinstance(found, NoClosedForm):
            raise found.with_traceback(None)
        integrals.append(found)
        return found.tidy

    values = {name: mean(expr) for name, expr in reduction.means.items()}
    for name, crossing in reduction.crossings.items():
        pairs = _coordinates(space, crossing)
        values[name] = summed(mean(f) ** 2 if f is g else mean(f) * mean(g) for f, g in pairs)
    outer = reduction.outer.subs(space.fixed if on is None else {"r": abs(on), "s": on})
    names = free_names(space, outer) - {name.name for name in values}
    whole = scope.over(names.union(*(each.scope.names for each in integrals)))
    whole = whole.where(*(need for each in integrals for need in each.scope.given))
    return ClosedForm(from_sympy(to_sympy(outer)).subs(values), space, whole, tuple(integrals))


def _on_axis(expr: Expr, m: Expr) -> Expr:
    """The integrand at x = m·x*. There a complex p has the phase of y, unless it is 0."""
    at: dict[Expr | str, Expr] = {p: m * y, "r": abs(m), "s": m, direction(0): formula(0)}
    if m.variables or sign_of(folded(m)):
        at |= {COS: formula(1), SIN: formula(0)}
    return folded(expr.subs(at))


def _coordinates(space: StateSpace, crossing: Crossing) -> list[tuple[Expr, Expr]]:
    """Pairs of integrands, the products of whose means add up to ⟨E ℓ·a, E ℓ'·a⟩.

    They are the coordinates of the two vectors in two bases that are dual to each other.
    """
    signals = [y * COS] if space.complex else space.y
    pairs = [(signal, signal) for signal in signals]
    if space.planar:
        pairs.append((v, v))
    else:
        for i, field in enumerate(space.p):
            along = (space.overlap(field, a) * b for a, b in zip(space.y, signals, strict=True))
            pairs.append((direction(i), field - summed(along)))
    return [(crossing.push * a, crossing.other * b) for a, b in pairs]


@cache  # A failure can take as long as a success, and is asked for as often.
def _attempt(
    expr: Expr, space: StateSpace, design: Design, scope: Scope, on_axis: bool
) -> Integral | NoClosedForm:
    try:
        if degree(expr, random_names(expr), piecewise=True) > MAX_DEGREE:
            raise TooLarge(f"the degree is above {MAX_DEGREE}")
        if not space.single:
            return _of_several(expr.subs(space.fixed), space, design, scope)
        found = _of_one_pair(expr, space, design, scope, on_axis)
        return replace(found, tidy=on_the_sphere(found.tidy)) if space.spherical else found
    except NoClosedForm as failure:
        return failure
    except (NotImplementedError, TypeError):  # SymPy met a complex number or a foreign function.
        return NoClosedForm("it would lie outside the formula language")


def _of_several(expr: Expr, space: StateSpace, design: Design, scope: Scope) -> Integral:
    if any(map(is_kink, walk(expr))) or random_domain(expr):
        raise NoClosedForm("with several vectors or signals, it must have no kink and no pole")
    piece, projections = to_sympy(expr), Projections(space)
    if is_transcendental(piece):
        return Integral(gaussian_expectation(piece, design, projections), "stein", scope)
    return Integral(polynomial_expectation(piece, design, projections), "wick", scope)


def _of_one_pair(
    expr: Expr, space: StateSpace, design: Design, scope: Scope, on_axis: bool
) -> Integral:
    near = next(scope.points(), None)
    if near is None:
        raise Unconfirmed(f"no value of the parameters was found with {scope}")
    sectors = cut(expr.subs(p=abs(p), y=abs(y)) if space.complex else expr, near)
    piece, *others = {*sectors.upper, *sectors.lower}
    method: Method
    if space.complex:
        method, found = "moduli", _in_moduli(sectors, design, on_axis)
    elif not others and is_transcendental(piece):
        method, found = "stein", gaussian_expectation(piece, design, Projections(space))
    else:
        method, found = "sectors", tidy(integrate(sectors, design))
    needed = [each for each in sectors.conditions if not scope.implies(each, boxes=100)]
    scope = scope.where(*needed)
    sectors.confirm(scope)
    return Integral(found, method, scope, tuple(needed), sectors)


def _in_moduli(sectors: Sectors, design: Design, on_axis: bool) -> Expr:
    if any(m != 0 for m in sectors.slopes):
        raise NoClosedForm("for complex vectors, it must be a polynomial in |p| and |y|")
    # On the axis the angle is left only at the origin, where it is uniform.
    cosine: Any = sp.S.Zero if on_axis else to_sympy(var("s") / var("r"))
    return complex_expectation(sectors.upper[-1], design, cosine)
