"""Formulas at exact values. A result is a fraction, or a tree if it may not be rational."""

import operator
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any, TypeAlias

from ..certify.kernel.exact import is_defined, sign_of
from ..formula import Expr
from ..formula.numeric import function_of
from ..formula.tree import FUNCTIONS, as_expr, folded

Exact: TypeAlias = Fraction | Expr

_ZERO = Fraction(0)
_MAX_BITS = 10**7  # of a power that is multiplied out
_RATIONAL: dict[str, Callable[..., Fraction]] = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "neg", "abs")},
    "div": operator.truediv,
    "min": min,
    "max": max,
    "sign": lambda x: Fraction((x > 0) - (x < 0)),
}


def apply(op: str, *args: Any) -> Exact:
    """One operation. It raises `ZeroDivisionError` on a rational division by 0."""
    # The rational operations have one argument or two, so the first and the last are all of them.
    if args and isinstance(args[0], Fraction) and isinstance(args[-1], Fraction):
        if op in _RATIONAL:
            return _RATIONAL[op](*args)
        if op == "pow" and args[1].denominator == 1:
            base, exponent = args[0], args[1].numerator
            bits = max(abs(base.numerator), base.denominator).bit_length() - 1
            if bits * abs(exponent) <= _MAX_BITS:
                return Fraction(base**exponent)
    return Expr(op, *map(as_expr, args))


_ARITHMETIC: dict[str, Callable[..., Any]] = {
    **{op: partial(apply, op) for op in (*_RATIONAL, *FUNCTIONS, "hyp2f1", "pow", "pi")},
    **dict.fromkeys(["num", "var"], lambda x: x),
}


@lru_cache(maxsize=1024)
def exact_function(expr: Expr) -> Callable[[Mapping[str, Exact]], Exact]:
    return function_of(expr, _ARITHMETIC)


def total(terms: Iterable[Exact]) -> Exact:
    found: Exact = _ZERO
    for term in terms:
        found = term if found == 0 else apply("add", found, term)
    return found


def mean_of(atoms: Iterable[tuple[Exact, Exact]]) -> Exact:
    """Of values with their probabilities."""
    return total(apply("mul", p, x) for x, p in atoms)


def has_value(x: Exact) -> bool:
    return isinstance(x, Fraction) or is_defined(folded(x), {})


def order(x: Exact, y: Exact = _ZERO) -> int | None:
    """The sign of x − y, or None if they are too close to tell."""
    if isinstance(x, Fraction) and isinstance(y, Fraction):
        gap = x.numerator * y.denominator - y.numerator * x.denominator
        return (gap > 0) - (gap < 0)
    return sign_of(folded(as_expr(x) - y))
