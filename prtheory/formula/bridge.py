"""Trees to and from SymPy, which may propose and tidy but never decides.

SymPy erases domain errors (`x/x` becomes 1), so the trip there and back can enlarge a domain.
"""

import operator
from collections.abc import Callable, Collection
from functools import reduce
from typing import Any

import sympy as sp

from .tree import FUNCTIONS, Expr, as_expr, exp, fold, hyp2f1, pi, sqrt, var

_RENAMED = {"abs": "Abs", "min": "Min", "max": "Max", "Gamma": "gamma"}
_TO_SYMPY: dict[str, Callable[..., Any]] = {
    **{name: getattr(sp, _RENAMED.get(name, name)) for name in FUNCTIONS},
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "neg", "pow")},
    "div": operator.truediv,
    "hyp2f1": lambda a, b, c, x: sp.hyper((a, b), (c,), x),
    "pi": lambda: sp.pi,
}
_FROM_SYMPY = {_TO_SYMPY[name]: name for name in FUNCTIONS}


def to_sympy(expr: Expr, *, positive: Collection[str] = ()) -> Any:
    """The SymPy expression, in real symbols; those named in `positive` are positive too."""

    def convert(node: Expr, args: list[Any]) -> Any:
        if node.op == "num":
            return sp.Rational(node.value.numerator, node.value.denominator)
        if node.op == "var":
            return sp.Symbol(node.name, **{"positive" if node.name in positive else "real": True})
        return _TO_SYMPY[node.op](*args)

    return fold(expr, convert)


def from_sympy(expr: Any) -> Expr:
    """The tree of an exact SymPy expression, with differences and quotients written as such."""
    if expr.is_Rational:
        return as_expr(int(expr.p)) / int(expr.q)
    if expr.is_Symbol:
        return var(expr.name)
    if expr in (sp.pi, sp.E):
        return pi if expr == sp.pi else exp(1)
    if expr.is_Add:
        terms = sorted(expr.args, key=_reading_order)
        first = next((term for term in terms if not _negative(term)), terms[0])
        terms.remove(first)
        total = from_sympy(first)
        for term in terms:
            total = total - from_sympy(-term) if _negative(term) else total + from_sympy(term)
        return total
    if expr.is_Mul or (expr.is_Pow and _negative(expr.exp)):
        return _quotient(expr)
    if expr.is_Pow:
        base = from_sympy(expr.base)
        return sqrt(base) if expr.exp == sp.S.Half else base ** from_sympy(expr.exp)
    if isinstance(expr, sp.hyper):
        return _hypergeometric(expr)
    if expr.func not in _FROM_SYMPY:
        raise NotImplementedError(f"{expr} is not in the formula language.")
    name, args = _FROM_SYMPY[expr.func], [from_sympy(arg) for arg in expr.args]
    return Expr(name, *args) if len(args) == 1 else reduce(lambda a, b: Expr(name, a, b), args)


def _hypergeometric(expr: Any) -> Expr:
    above, below = list(expr.ap), list(expr.bq)
    if (len(above), len(below)) == (1, 0):  # SymPy cancels b against c, if they are equal.
        above, below = [*above, sp.S.One], [sp.S.One]
    if (len(above), len(below)) != (2, 1):
        raise NotImplementedError(f"{expr} is not in the formula language.")
    return hyp2f1(*map(from_sympy, [*above, *below, expr.argument]))


def _negative(term: Any) -> bool:
    return bool(term.as_coeff_Mul()[0] < 0)


def _reading_order(term: Any) -> tuple[Any, ...]:
    """Short before long, whatever the coefficient."""
    rest = term.as_coeff_Mul()[1]
    return rest != 1, rest.count_ops(), rest.sort_key()


def _quotient(expr: Any) -> Expr:
    coefficient, rest = expr.as_coeff_Mul()
    above = [as_expr(abs(int(coefficient.p)))] if abs(coefficient.p) != 1 else []
    below = [as_expr(int(coefficient.q))] if coefficient.q != 1 else []
    for factor in rest.as_ordered_factors():
        if factor.is_Pow and _negative(factor.exp):
            below.append(from_sympy(factor.base**-factor.exp))
        else:
            above.append(from_sympy(factor))
    first, *others = above or [as_expr(1)]
    result = reduce(operator.mul, others, -first if coefficient < 0 else first)
    return result / reduce(operator.mul, below) if below else result
