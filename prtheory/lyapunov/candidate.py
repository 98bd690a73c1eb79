"""A Lyapunov function: a polynomial in r² and s, with terms for the equator and the origin."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from ..certify.kernel.goal import conditions
from ..certify.kernel.problem import Problem
from ..certify.region import as_problem
from ..formula import Expr, derivative, log, sqrt
from ..formula.tree import folded, walk
from ..model.terms import ONE, ZERO, minus
from ..symbolic.integrand import KINKS
from .algebra import NotCovered, d, h, is_zero, power, product, r, s, simplified, total, w
from .charts import Atlas, Region
from .fall import (
    MAX_DEGREE,
    Margin,
    expansion,
    fall_of_origin_term,
    fall_of_polynomial,
    fall_of_product,
    in_r2,
)
from .moments import Moments, Powers
from .proving import Obligations
from .shape import Shape, slopes_of


@dataclass(frozen=True)
class Candidate:
    """P + G − C·log(s² + q/d) − origin·log r², or else (P + G)·(s² + q/d)^(−γ).

    P is a polynomial in r² and s. G is G[0] + G[1]·r² + …, in w = s²/(s² + q/d).
    """

    P: Expr
    q: Fraction | None = None
    G: tuple[Expr, ...] = ()
    C: Expr = ZERO
    gamma: Fraction = Fraction(0)
    origin: Fraction = Fraction(0)

    def __post_init__(self) -> None:
        if not self.P.variables <= {"r", "s", "d"} or in_r2(self.P) is None:
            raise NotCovered(
                f"{self.P} is no polynomial in r^2 and s of degree at most {MAX_DEGREE}."
            )
        if self.C.variables or len(self.G) > 4 or not total(self.G).variables <= {"w"}:
            raise NotCovered("C must be a number, and G at most four formulas in w.")
        if not (self.q or 0) > 0 and (
            self.q is not None or self.G or self.gamma or self.C is not ZERO
        ):
            raise NotCovered("Any term beyond a polynomial needs a scale q > 0.")
        if self.origin < 0 or not 0 <= self.gamma < 1:
            raise NotCovered("The term in log(r^2) must be subtracted, and 0 ≤ γ < 1.")
        if self.gamma and (self.origin or self.C is not ZERO):
            raise NotCovered("A function with a power of s² + q/d can have no logarithm.")

    @property
    def bumps(self) -> Expr:
        """The whole of G."""
        return total(product(power(r, 2 * m), each) for m, each in enumerate(self.G))

    @property
    def plain(self) -> Expr:
        """P + G."""
        return total([self.P, self.bumps])

    @property
    def short(self) -> Expr:
        """Its formula in r, s, d and w."""
        width = s**2 + (self.q or 1) / d
        if self.gamma:
            return product(self.plain, width**-self.gamma)
        return minus(
            minus(self.plain, product(self.C, log(width))), product(self.origin, log(r**2))
        )

    @property
    def formula(self) -> Expr:
        """In r, s and d."""
        return self.short.subs(w=self.w)

    @property
    def w(self) -> Expr:
        return s**2 / (s**2 + (self.q or 1) / d)

    def __neg__(self) -> Candidate:
        turned = tuple(-each for each in self.G)
        return replace(self, P=-self.P, G=turned, C=simplified(-self.C), origin=-self.origin)

    @property
    def shapes(self) -> list[tuple[Expr, Shape]]:
        """Its terms that depend on d through s·√d, each as a polynomial times a shape."""
        if self.q is None:
            return []
        first, *rest = self.G or (ZERO,)
        found = [(ONE, Shape(self.q, first, self.C, self.gamma))]
        found += [(r ** (2 * m), Shape(self.q, G, ZERO, self.gamma)) for m, G in enumerate(rest, 1)]
        return [*found, (self.P, Shape(self.q, ONE, ZERO, self.gamma))] if self.gamma else found

    def powers(self, complex: bool) -> set[Powers]:
        """The moments on which the fall of a sum depends."""
        found = {powers for powers, _ in expansion(self.P, complex)}
        found |= {Powers(0, j) for j in range(1, 5)} if self.q else set()
        return found | {Powers(2, 0)} if self.origin else found

    def fall(self, moments: Moments, order: int = 4) -> Margin:
        """Below d·E[V − V'], over (s² + q/d)^(−γ). It needs the `lemmas`."""
        found = Margin() if self.gamma else fall_of_polynomial(self.P, moments)
        for factor, shape in self.shapes:
            found += fall_of_product(factor, slopes_of(shape)[0], order, moments)
        if self.origin:
            found += fall_of_origin_term(moments).times(self.origin)
        return found

    def lemmas(self, atlas: Atlas) -> Obligations:
        found: Obligations = {}
        for n, (_, shape) in enumerate(self.shapes):
            own = _smoothness(shape.G) | slopes_of(shape)[1]
            if atlas.moments.model.space.complex:  # Then |s'| ≥ |s + hβ| lets β stand for a step.
                own["F falls with |s|"] = as_problem(shape.slope(1) <= 0, {w: (0, 1)})
            found |= {f"shape {n + 1}: {title}": problem for title, problem in own.items()}
        if self.gamma:
            found |= atlas.problems("P is not negative", Margin(self.P), Region())
        return found

    def falls(self, rate: Fraction | Expr, region: Region, atlas: Atlas) -> Obligations:
        """For d·E[V − V'] ≥ rate on the region."""
        moments = atlas.moments
        near = self.fall(moments) + -rate
        far = self.fall(moments, 2) + -rate if region.outer is None else None
        return self.lemmas(atlas) | atlas.problems("the drift", near, region, far)


def _smoothness(G: Expr) -> dict[str, Problem]:
    """G is smooth for 0 ≤ w ≤ 1: it has no kink, and no operation comes to an edge."""
    if any(node.op in KINKS for node in walk(G)):
        raise NotCovered(f"{G} has a kink. Give a smooth function of s*sqrt(d).")
    needs = [fact.margin > 0 for fact in conditions(folded(G)) if fact.margin.variables]
    return {"G is smooth": as_problem(needs, {w: (0, 1)})} if needs else {}


def candidate_of(V: Expr, q: Fraction | None = None) -> tuple[Candidate, Expr]:
    """A sum as the user writes it: a candidate, and a term in d alone that a step leaves as it is.

    The two agree with V wherever that is defined.
    """
    if unknown := V.variables - {"r", "s", "d"}:
        raise NotCovered(f"V may use r, s and d. Give `{min(unknown)}` a value.")
    polynomial, others, origin = [], [], Fraction(0)
    for term in _terms(folded(V)):
        if in_r2(term) is not None:
            polynomial.append(term)
        elif (weight := simplified(-term / log(r**2), r)).op == "num" and weight.value > 0:
            origin += weight.value
        else:
            others.append(term)
    if not others:
        return Candidate(total(polynomial), origin=origin), ZERO
    shape, offset = _shape_of(total(others), q or scale_of(total(others)))
    return Candidate(total(polynomial), shape.q, (shape.G,), shape.C, origin=origin), offset


def _shape_of(f: Expr, q: Fraction) -> tuple[Shape, Expr]:
    refusal = NotCovered(
        f"{f} is neither a polynomial in r^2 and s of degree at most {MAX_DEGREE}, nor a smooth "
        "and even function of s*sqrt(d) such as log(s^2 + 2/d). Write V with those."
    )
    if "r" in f.variables or any(node.op in KINKS for node in walk(f)):
        raise refusal

    def in_w(expr: Expr) -> Expr:
        return simplified(expr.subs(s=sqrt(q * h * w / (1 - w)), d=1 / h), h, w, 1 - w)

    slope = in_w(s * derivative(f, s))  # It tends to −2C.
    if not is_zero(f.subs(s=-s) - f, d) or not slope.variables <= {"w"}:
        raise refusal
    if any(is_zero(each.margin.subs(w=1)) for each in conditions(slope)):
        raise refusal
    C = simplified(-slope.subs(w=1) / 2)
    rest = in_w(f + C * log(s**2 + q / d))
    G, offset = rest, ZERO
    if h.name in rest.variables:
        offset = simplified(rest.subs(w=0), h)
        G = simplified(rest - offset, h, w, 1 - w)
    if not G.variables <= {"w"}:
        raise refusal
    return Shape(q, G, C), offset.subs(h=1 / d)


def scale_of(f: Expr) -> Fraction:
    """The q of the first s² + q/d that a formula divides by or takes the logarithm of, or 2."""
    for fact in conditions(f):
        if "s" in fact.margin.variables:
            margin = fact.margin.args[0] if fact.margin.op == "abs" else fact.margin
            at_zero, at_one = (margin.subs(s=x, d=1) for x in (0, 1))
            if not is_zero(at_one - at_zero):
                q = simplified(at_zero / (at_one - at_zero))
                if q.op == "num" and q.value > 0:
                    return q.value
    return Fraction(2)


def _terms(expr: Expr) -> Iterator[Expr]:
    """The terms of a sum, with constant factors carried inside."""
    a, b = (expr.args[0], expr.args[-1]) if expr.args else (expr, expr)
    if expr.op in ("add", "sub"):
        yield from _terms(a)
        yield from (term if expr.op == "add" else -term for term in _terms(b))
    elif expr.op == "neg":
        yield from (-term for term in _terms(a))
    elif expr.op in ("mul", "div") and not b.variables:
        yield from (Expr(expr.op, term, b) for term in _terms(a))
    elif expr.op == "mul" and not a.variables:
        yield from (a * term for term in _terms(b))
    else:
        yield expr
