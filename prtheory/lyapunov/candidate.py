"""A candidate V(r, s, d), and bounds on how much one step lowers it.

V = P + f. P is a polynomial in r² and s, whose drift is a sum of moments. f is F(x) with
x = s·√d, up to a constant that may depend on d, and its drift is bounded by Taylor's theorem.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, reduce
from math import factorial, inf
from operator import add, mul

from ..certify.kernel.goal import Fact, Range
from ..certify.kernel.normal import NormalForm
from ..errors import InputError
from ..formula import Expr, derivative, formula, sqrt, variables
from ..formula.tree import folded, walk
from ..symbolic.integrand import KINKS, degree

r, s, d, h, x, r2 = variables("r s d h x r2")
ZERO, ONE = formula(0), formula(1)
#: The orders at which Taylor's series may stop. An even power of β has a known sign.
ORDERS = (2, 4)
_POWERS = [(i, j) for i in range(5) for j in range(5 - i) if i + j]
Term = tuple[Expr, tuple[int, int]]  #: a coefficient, and the powers of α and β that it multiplies


def total(terms: Iterable[Expr]) -> Expr:
    kept = [term for term in terms if term is not ZERO]
    return reduce(add, kept) if kept else ZERO


def product(*factors: Expr) -> Expr:
    kept = [factor for factor in factors if factor is not ONE]
    return ZERO if ZERO in kept else reduce(mul, kept) if kept else ONE


@cache
def simplified(expr: Expr, *positive: Expr) -> Expr:
    """The normal form, as a product of its factors, where the given quantities are positive."""
    box = tuple(Range(name, None, None) for name in sorted(total([expr, *positive]).variables))
    normal = NormalForm(box, tuple(Fact(each, strict=True) for each in positive))
    unit, factors = normal.factors(normal(expr), roots_out=False)
    # A ball around a power of a denominator soon holds 0, so each is inverted first.
    bases = [(f.tree if n > 0 else 1 / f.tree, abs(n)) for f, n in factors]
    return product(formula(unit), *(base if n == 1 else base**n for base, n in bases))


def nth_derivative(expr: Expr, variable: Expr, n: int) -> Expr:
    return reduce(lambda f, _: derivative(f, variable), range(n), expr)


@dataclass(frozen=True)
class Candidate:
    polynomial: Expr  #: P, in r2, s and d
    smooth: tuple[Expr, ...]  #: the terms of f, in s and d
    slopes: tuple[Expr, ...]  #: F'(x) of each

    @staticmethod
    def of(V: Expr) -> Candidate:
        if unknown := V.variables - {"r", "s", "d"}:
            raise InputError(f"V may use r, s and d. Give `{min(unknown)}` a value.")
        polynomial, smooth, slopes = [], [], []
        for term in _terms(folded(V)):
            if degree(term, ["r", "s"]) < inf:
                polynomial.append(simplified(term.subs(r=sqrt(r2)), r2))
                allowed = degree(polynomial[-1], ["r2", "s"]) <= 4
            else:  # Here h stands for 1/√d.
                smooth.append(term)
                slopes.append(simplified(derivative(term, s).subs(s=x * h, d=h**-2) * h, h))
                kinked = any(node.op in KINKS for node in walk(term))
                allowed = slopes[-1].variables <= {"x"} and "r" not in term.variables and not kinked
            if not allowed:
                raise InputError(
                    f"The term {term} is neither a polynomial in r^2 and s of degree at most 4, "
                    "nor a smooth function of s*sqrt(d) such as log(s^2 + 2/d). Write V with those."
                )
        return Candidate(total(polynomial), tuple(smooth), tuple(slopes))

    @property
    def in_h(self) -> tuple[Expr, Expr]:
        """P and f with h = 1/d, in a form that has no needless pole at h = 0."""
        smooth = (simplified(term.subs(d=1 / h), h) for term in self.smooth)
        return self.polynomial.subs(r2=r**2, d=1 / h), total(smooth)

    def exact_terms(self) -> Iterator[Term]:
        """d·(P − P') = Σ coefficient·αⁱβʲ, with h = 1/d."""
        for i, j in _POWERS:
            slope = nth_derivative(nth_derivative(self.polynomial, r2, i), s, j)
            scaled = -slope * h ** (i + j - 1) / (factorial(i) * factorial(j))
            if (coefficient := simplified(scaled.subs(r2=r**2, d=1 / h))) is not ZERO:
                yield coefficient, (i, j)

    def taylor_terms(self, order: int, top: Expr) -> Iterator[Term]:
        """d·(V − V') ≥ Σ coefficient·αⁱβʲ if F⁽ᵒʳᵈᵉʳ⁾ ≤ top everywhere; ≤ if it is ≥ top."""
        yield from self.exact_terms()
        if self.smooth:
            f = total(self.smooth).subs(d=1 / h)
            for j in range(1, order):
                yield -nth_derivative(f, s, j) * h ** (j - 1) / factorial(j), (0, j)
            yield -top * h ** (order // 2 - 1) / factorial(order), (0, order)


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
