"""A formula multiplied out as a polynomial in the random quantities, within a budget of terms."""

from functools import cache, reduce
from typing import Any

import sympy as sp
from flint import fmpq, fmpq_mpoly_ctx

from ..failures import NoClosedForm, TooLarge

MAX_TERMS = 4000
#: The powers of the random quantities, and a coefficient that is not a sum.
Term = tuple[tuple[int, ...], Any]


@cache
def terms(piece: Any, random: tuple[Any, ...]) -> list[Term]:
    if not piece.is_polynomial(*random) and piece.is_rational_function(*random):
        piece = sp.cancel(piece)
    if not piece.is_polynomial(*random):
        raise NoClosedForm("it is not a polynomial between its kinks")
    atoms = list(dict.fromkeys([*random, *_atoms(piece)]))
    ring, n = fmpq_mpoly_ctx.get(("x", len(atoms))), len(random)

    def expanded(expr: Any) -> Any:
        if expr.is_Rational:
            return ring.constant(fmpq(int(expr.p), int(expr.q)))
        if not _is_compound(expr):
            return ring.gen(atoms.index(expr))
        if expr.is_Add:
            return sum(map(expanded, expr.args), ring.constant(0))
        factors = [expanded(expr.base)] * int(expr.exp) if expr.is_Pow else map(expanded, expr.args)
        return reduce(_times, factors)

    return [
        (
            tuple(map(int, powers[:n])),
            sp.Mul(
                sp.Rational(int(number.p), int(number.q)),
                *(atom ** int(k) for atom, k in zip(atoms[n:], powers[n:], strict=True)),
            ),
        )
        for powers, number in expanded(piece).terms()
    ]


def _times(a: Any, b: Any) -> Any:
    product = a * b
    if len(product) > MAX_TERMS:
        raise TooLarge(f"multiplied out, it has more than {MAX_TERMS:,} terms")
    return product


def _is_compound(expr: Any) -> bool:
    whole_power = expr.is_Pow and expr.exp.is_Integer and expr.exp > 0
    return bool(expr.is_Add or expr.is_Mul or whole_power)


def _atoms(expr: Any) -> list[Any]:
    """The variables, and the constants that are neither rational nor sums, products or powers."""
    if _is_compound(expr):
        return [atom for arg in expr.args for atom in _atoms(arg)]
    return [] if expr.is_Rational else [expr]
