"""Formulas multiplied out in FLINT, within a budget of terms."""

from collections.abc import Sequence
from functools import cache, reduce
from typing import Any

import sympy as sp
from flint import fmpq, fmpq_mpoly_ctx

from ..failures import NoClosedForm, TooLarge

MAX_TERMS = 4000
_MOST_IN_A_FRACTION = 1000
#: The powers of the random quantities, and a coefficient that is not a sum.
Term = tuple[tuple[int, ...], Any]


@cache
def terms(piece: Any, random: tuple[Any, ...]) -> list[Term]:
    """Those of a polynomial in the random quantities."""
    if not piece.is_polynomial(*random) and piece.is_rational_function(*random):
        piece = sp.cancel(piece)
    if not piece.is_polynomial(*random):
        raise NoClosedForm("it is not a polynomial between its kinks")
    atoms, n = list(dict.fromkeys([*random, *_atoms(piece)])), len(random)
    top, _ = _fraction(piece, atoms)
    return [
        (tuple(map(int, powers[:n])), _monomial(number, atoms[n:], powers[n:]))
        for powers, number in top.terms()
    ]


def lowered(powers: tuple[int, ...], i: int) -> tuple[int, ...]:
    """The powers of a monomial with one factor of the i-th variable taken out."""
    return (*powers[:i], powers[i] - 1, *powers[i + 1 :])


def in_lowest_terms(expr: Any) -> Any:
    """A rational function as a product of factors. With many variables SymPy's takes minutes."""
    atoms = list(dict.fromkeys(_atoms(expr, quotients=True)))
    if not atoms:
        return expr

    def product(polynomial: Any) -> Any:
        number, factors = polynomial.factor()
        if sum(len(factor) for factor, _ in factors) > _MOST_IN_A_FRACTION:
            raise TooLarge(f"a coefficient would have more than {_MOST_IN_A_FRACTION} terms")
        sums = (sp.Add(*(_monomial(c, atoms, k) for k, c in f.terms())) ** n for f, n in factors)
        return sp.Mul(_monomial(number, [], []), *sums)

    top, bottom = _fraction(expr, atoms)
    return product(top) / product(bottom)


def _fraction(whole: Any, atoms: list[Any]) -> tuple[Any, Any]:
    """A numerator and a denominator with no common factor, as FLINT's polynomials in the atoms."""
    ring = fmpq_mpoly_ctx.get(("x", len(atoms)))
    one = ring.constant(1)

    def lowest(top: Any, bottom: Any) -> tuple[Any, Any]:
        common = one if bottom == one else top.gcd(bottom)
        return top / common, bottom / common

    def plus(a: Any, b: Any) -> tuple[Any, Any]:
        one_side, other = lowest(a[1], b[1])
        return lowest(_times(a[0], other) + _times(b[0], one_side), _times(a[1], other))

    def times(a: Any, b: Any) -> tuple[Any, Any]:
        return lowest(_times(a[0], b[0]), _times(a[1], b[1]))

    @cache
    def converted(expr: Any) -> tuple[Any, Any]:
        if expr.is_Rational:
            return ring.constant(fmpq(int(expr.p), int(expr.q))), one
        if expr in atoms:
            return ring.gen(atoms.index(expr)), one
        if expr.is_Pow:
            base = converted(expr.base) if expr.exp > 0 else converted(expr.base)[::-1]
            return reduce(times, [base] * abs(int(expr.exp)))
        return reduce(plus if expr.is_Add else times, map(converted, expr.args))

    return converted(whole)


def _times(a: Any, b: Any) -> Any:
    product = a * b
    if len(product) > MAX_TERMS:
        raise TooLarge(f"multiplied out, it has more than {MAX_TERMS:,} terms")
    return product


def _monomial(number: Any, atoms: Sequence[Any], powers: Sequence[Any]) -> Any:
    factors = (atom ** int(k) for atom, k in zip(atoms, powers, strict=True) if k)
    return sp.Mul(sp.Rational(int(number.p), int(number.q)), *factors)


def _atoms(expr: Any, *, quotients: bool = False) -> list[Any]:
    """The variables, and the constants that are neither rational nor sums, products or powers."""
    whole_power = expr.is_Pow and expr.exp.is_Integer and (quotients or expr.exp > 0)
    if expr.is_Add or expr.is_Mul or whole_power:
        return [atom for arg in expr.args for atom in _atoms(arg, quotients=quotients)]
    return [] if expr.is_Rational else [expr]
