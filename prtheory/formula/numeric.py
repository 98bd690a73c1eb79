"""Floating-point values of trees, for simulation, quadrature and plots. Never for a proof.

Here sign(0) is +1, as in the update rule: with sign(0) = 0 the origin would absorb SGD.
"""

import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cache, partial
from typing import Any

from ..errors import InputError
from .probit import without_underflow
from .program import program_of
from .tokens import plain_name
from .tree import Expr, Operand, as_expr, fold, parameters_of

Arithmetic = Mapping[str, Callable[..., Any]]

_OPERATORS = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "neg": operator.neg,
    "pow": operator.pow,
    "abs": abs,
    "sign": lambda x: (x >= 0) * 2.0 - 1.0,
}
_CIRCULAR = ("sin", "cos", "tan", "asin", "acos", "atan")
_SAME_NAME = ("sqrt", "exp", "log", "sinh", "cosh", "tanh", *_CIRCULAR)


def _hyp2f1_by_mpmath(a: Fraction, b: Fraction, c: Fraction, x: Any) -> Any:
    import mpmath as mp

    if not (x < 1 or (x == 1 and c - a - b > 0)):
        return mp.nan
    parameters = [mp.mpf(q.numerator) / q.denominator for q in (a, b, c)]
    try:
        return mp.hyp2f1(*parameters, x)
    except ValueError:  # It seeks relative accuracy, and gives up at a zero. Take the next number.
        return mp.hyp2f1(*parameters, x * (1 - mp.eps))


def _hyp2f1_of_doubles(a: Fraction, b: Fraction, c: Fraction, x: Any) -> Any:
    """SciPy's is fast, but beyond small halves it can be far off: -24 for 6.65, next to x = 1."""
    import numpy as np
    import scipy.special

    x = np.asarray(x, dtype=float)
    if any(q.denominator > 2 or abs(q) > 4 for q in (a, b, c)):
        distinct, places = np.unique(x, return_inverse=True)
        values = np.vectorize(partial(_hyp2f1_by_mpmath, a, b, c), otypes=[float])(distinct)
        return values[places].reshape(x.shape)[()]
    defined = x <= 1 if c - a - b > 0 else x < 1
    return scipy.special.hyp2f1(float(a), float(b), float(c), np.where(defined, x, np.nan))


@cache
def numpy_arithmetic() -> Arithmetic:
    import numpy as np

    def special(name: str) -> Callable[[Any], Any]:
        def function(x: Any) -> Any:
            import scipy.special

            return getattr(scipy.special, name)(np.asarray(x, dtype=float))

        return function

    return {
        **_OPERATORS,
        **{name: getattr(np, name) for name in _SAME_NAME},
        **{name: special(name.lower()) for name in ("erf", "erfc", "Gamma")},
        "hyp2f1": _hyp2f1_of_doubles,
        "min": np.minimum,
        "max": np.maximum,
        "pi": lambda: np.float64(np.pi),
        "num": lambda q: np.float64(q if abs(q) < 1e308 else np.inf if q > 0 else -np.inf),
        "var": lambda x: np.asarray(x, dtype=float),
    }


@cache
def mpmath_arithmetic() -> Arithmetic:
    """Arithmetic at mpmath's working precision."""
    import mpmath as mp

    return {
        **_OPERATORS,
        **{name: getattr(mp, name.lower()) for name in (*_SAME_NAME, "erf", "erfc", "Gamma")},
        "hyp2f1": _hyp2f1_by_mpmath,
        "min": min,
        "max": max,
        "pi": lambda: +mp.pi,
        "num": lambda q: mp.mpf(q.numerator) / q.denominator,
        "var": mp.mpmathify,
    }


def function_of(expr: Expr, arithmetic: Arithmetic) -> Callable[[Mapping[str, Any]], Any]:
    """`expr` as a function of its variables' values, for calling many times."""
    function = functions_of([expr], arithmetic)
    return lambda values: function(values)[0]


def functions_of(
    exprs: Sequence[Expr], arithmetic: Arithmetic
) -> Callable[[Mapping[str, Any]], list[Any]]:
    """The same for several formulas, whose common parts are computed once."""

    def operation(node: Expr) -> Callable[..., Any]:
        if node.op not in arithmetic:
            raise InputError(f"{node.op} cannot be used here. Write the formula without it.")
        if node.op == "num":
            return partial(arithmetic["num"], node.value)
        if node.op == "hyp2f1":
            return partial(arithmetic["hyp2f1"], *parameters_of(node))
        return arithmetic[node.op]

    if arithmetic.get("hyp2f1") is _hyp2f1_of_doubles:  # so not in intervals, or to many digits
        exprs = [without_underflow(expr) for expr in exprs]
    run = program_of([fold(expr, _by_multiplication) for expr in exprs], operation)
    names = sorted({name for expr in exprs for name in expr.variables})

    def function(values: Mapping[str, Any]) -> list[Any]:
        if missing := [name for name in names if name not in values]:
            raise InputError(f"`{missing[0]}` has no value. Give it one.")
        return run({name: arithmetic["var"](values[name]) for name in names})

    return function


def _by_multiplication(node: Expr, args: list[Expr]) -> Expr:
    """A small whole power as products, which are many times faster."""

    def power(x: Expr, n: int) -> Expr:
        return x if n == 1 else power(x, n // 2) * power(x, n - n // 2)

    if node.op == "pow" and args[1].is_integer and 0 < args[1].value <= 16:
        return power(args[0], int(args[1].value))
    return node.with_args(args)


def evaluate(expr: Operand | str, /, **values: Any) -> Any:
    """The value in double precision, elementwise over arrays; nan or inf where undefined.

    >>> float(evaluate("r^2 - 2s + 1", r=2, s=0.5))
    4.0
    >>> evaluate("x^2", x=[1, 2, 3]).tolist()
    [1.0, 4.0, 9.0]
    """
    import numpy as np

    numbers = {
        plain_name(name): evaluate(value) if isinstance(value, str | Expr) else value
        for name, value in values.items()
    }
    with np.errstate(all="ignore"):
        return function_of(as_expr(expr), numpy_arithmetic())(numbers)


def reads_as_range(constant: Expr) -> bool:
    """Whether it is a − b with a ≤ b, so that the minus may have been meant as a dash."""
    return constant.op == "sub" and not constant.variables and bool(evaluate(constant) <= 0)
