"""A normal form: a quotient of polynomials in atoms such as x, π, exp(x) and √(1 − x²).

The contract: wherever a formula is defined in the region, its normal form is defined and has the
same value. So a normal form of 0 proves an identity. One that is not 0 proves nothing.
"""

from __future__ import annotations

from collections import Counter
from fractions import Fraction
from functools import cache, cached_property
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from ...formula.tree import Expr, as_expr
from .goal import Invalid

Polynomial = Any  #: flint's fmpq_mpoly

MAX_ATOMS, MAX_DEGREE, MAX_PRODUCTS, MAX_BITS, MAX_FACTORED = 48, 200, 200_000, 20_000, 1500
MAX_TERMS = 5000  # after a relation is used, which can multiply their number
# Atom k is generator MAX_ATOMS − 1 − k, so that in this order later atoms lead.
_RING = fmpq_mpoly_ctx.get(("a", MAX_ATOMS), "lex")
ONE = _RING.constant(1)
_PLUS_ONE, _MINUS_ONE = as_expr(1), as_expr(-1)


class Algebra:
    """The atoms met so far, and the relations atom^q = polynomial in earlier atoms."""

    def __init__(self) -> None:
        self.atoms: list[Expr] = []
        self.relations: dict[int, tuple[int, Polynomial]] = {}

    def number(self, value: int | Fraction) -> Ratio:
        return Ratio(self, _RING.constant(fmpq(value.numerator, value.denominator)))

    def atom(self, expr: Expr, relation: tuple[int, Polynomial] | None = None) -> Ratio:
        if expr not in self.atoms:
            if len(self.atoms) == MAX_ATOMS:
                raise Invalid("the formula has too many different parts for the normal form")
            if relation:
                self.relations[len(self.atoms)] = relation
            self.atoms.append(expr)
        return Ratio(self, _generator(self.atoms.index(expr)))

    def times(self, a: Polynomial, b: Polynomial) -> Polynomial:
        """The product, with the relations used. They have been used on a and on b."""
        if b.is_one() and len(a) <= MAX_TERMS:
            return a
        if len(a) * len(b) > MAX_PRODUCTS or a.total_degree() + b.total_degree() > MAX_DEGREE:
            raise Invalid("the formula is too large for the normal form")
        product = a * b
        if product.leading_coefficient().height_bits() > MAX_BITS:
            raise Invalid("a number is too large for the normal form")
        for k, (q, value) in reversed(self.relations.items()):
            product %= _generator(k, q) - value
            if len(product) > MAX_TERMS:
                raise Invalid("the formula is too large for the normal form")
        return product

    def tree(self, polynomial: Polynomial) -> Expr:
        """A polynomial in Horner's form."""

        def horner(terms: list[tuple[Any, Any]], used: list[int]) -> Expr:
            if not used:
                return as_expr(fraction(terms[0][1]))
            *earlier, k = used
            groups: dict[int, list[tuple[Any, Any]]] = {}
            for term in terms:
                groups.setdefault(int(term[0][-1 - k]), []).append(term)
            powers = sorted(groups, reverse=True)
            total = None
            for power, lower in zip(powers, [*powers[1:], 0], strict=True):
                part = horner(groups[power], earlier)
                total = part if total is None else _sum(part, total)
                if gap := power - lower:
                    x = self.atoms[k] if gap == 1 else self.atoms[k] ** gap
                    total = x if total is _PLUS_ONE else -x if total is _MINUS_ONE else total * x
            assert total
            return total

        if not polynomial:
            return as_expr(0)
        used = [k for k, degree in enumerate(reversed(polynomial.degrees())) if degree]
        return horner(list(polynomial.terms()), used)

    def factors(
        self, x: Ratio, *, roots_out: bool = True
    ) -> tuple[Fraction, list[tuple[Ratio, int]]]:
        """x as a number times powers of polynomials. The negative powers are of non-zero ones."""
        unit, found = Fraction(1), Counter[Expr]()
        polynomials = {}
        for part, side in ((x.top, 1), (x.bottom, -1)):
            if len(part) > MAX_FACTORED:
                raise Invalid("the formula is too large to factor")
            roots, part = self._roots_out(part) if roots_out else ([], part)
            content, factors = part.factor()
            unit *= fraction(content) ** side
            for factor, power in [*roots, *factors]:
                polynomials[tree := self.tree(factor)] = factor
                found[tree] += side * int(power)
        # A certificate lists signs in this order, so the text of a tree is part of its format.
        # tests/certify/kernel/test_format.py holds the printer to it.
        ordered = sorted((tree for tree in found if found[tree]), key=str)
        return unit, [(Ratio(self, polynomials[tree]), found[tree]) for tree in ordered]

    def _roots_out(self, part: Polynomial) -> tuple[list[tuple[Polynomial, int]], Polynomial]:
        """Take out the factors that a relation hides: h·A + √h·B is √h·(√h·A + B)."""
        roots = []
        for k, (q, value) in self.relations.items():
            root = _generator(k)
            while part and not value.is_constant() and self.atoms[k].op in ("sqrt", "pow"):
                with_root, without = divmod(part, root)
                quotient, remainder = divmod(without, value)
                if remainder:
                    break
                part = with_root + quotient * root ** (q - 1)
                roots.append((root, 1))
        return roots, part


class Ratio:
    """top/bottom in lowest terms, with a monic bottom."""

    def __init__(self, algebra: Algebra, top: Polynomial, bottom: Polynomial = ONE) -> None:
        if not bottom:
            raise Invalid("division by zero")
        for k, (q, value) in algebra.relations.items() if bottom != ONE else ():
            if q == 2 and value.is_constant() and not bottom % _generator(k):  # 1/√2 is √2/2
                top, bottom = (algebra.times(part, _generator(k)) for part in (top, bottom))
        if not bottom.is_one():
            common = top.gcd(bottom) * bottom.leading_coefficient()
            top, bottom = top / common, bottom / common
        self.algebra, self.top, self.bottom = algebra, top, bottom

    def _lift(self, other: Ratio | int | Fraction) -> Ratio:
        return other if isinstance(other, Ratio) else self.algebra.number(other)

    def __add__(self, other: Ratio | int | Fraction) -> Ratio:
        y, times = self._lift(other), self.algebra.times
        common = self.bottom.gcd(y.bottom)
        mine, yours = self.bottom / common, y.bottom / common
        top = times(self.top, yours) + times(y.top, mine)
        return Ratio(self.algebra, top, times(self.bottom, yours))

    def __mul__(self, other: Ratio | int | Fraction) -> Ratio:
        y, times = self._lift(other), self.algebra.times
        return Ratio(self.algebra, times(self.top, y.top), times(self.bottom, y.bottom))

    def __neg__(self) -> Ratio:
        return Ratio(self.algebra, -self.top, self.bottom)

    def __sub__(self, other: Ratio | int | Fraction) -> Ratio:
        return self + -other

    def __truediv__(self, other: Ratio | int | Fraction) -> Ratio:
        return self * self._lift(other) ** -1

    def __pow__(self, n: int) -> Ratio:
        if n < 0:
            return Ratio(self.algebra, self.bottom, self.top) ** -n
        if n < 2:
            return self if n else self._lift(1)
        if n > 2**64:
            raise Invalid("an exponent is too large for the normal form")
        half = self ** (n // 2)
        return half * half * self if n % 2 else half * half

    @property
    def value(self) -> Fraction | None:
        """The rational number that this is, if it is one."""
        constant = self.top.is_constant() and self.bottom.is_constant()
        return fraction(self.top.leading_coefficient()) if constant else None

    @cached_property
    def tree(self) -> Expr:
        top = self.algebra.tree(self.top)
        return top if self.bottom == ONE else top / self.algebra.tree(self.bottom)

    def conjugate(self) -> Ratio | None:
        """The numerator with the sign of its last square root turned, if it has one."""
        for k, (q, _) in reversed(self.algebra.relations.items()):
            with_root, without = divmod(self.top, _generator(k))
            if q == 2 and with_root:
                return Ratio(self.algebra, without - with_root * _generator(k))
        return None

    def terms(self) -> list[tuple[Fraction, Ratio]]:
        """The terms of the sum, each as a coefficient and the rest."""
        return [
            (fraction(coefficient), Ratio(self.algebra, _RING.term(exp_vec=powers), self.bottom))
            for powers, coefficient in self.top.terms()
        ]


def fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def _sum(a: Expr, b: Expr) -> Expr:
    return a - b.args[0] if b.op == "neg" else a + b


@cache
def _generator(k: int, power: int = 1) -> Polynomial:
    return _RING.gen(MAX_ATOMS - 1 - k) ** power
