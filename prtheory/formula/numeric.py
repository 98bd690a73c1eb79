"""Floating-point values of trees, for simulation, quadrature and plots. Never for a proof.

Here sign(0) is +1, as in the update rule: with sign(0) = 0 the origin would absorb SGD.
"""

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from ..errors import InputError
from .tokens import plain_name
from .tree import Expr, Operand, as_expr, fold, walk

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


@cache
def numpy_arithmetic() -> Arithmetic:
    import numpy as np

    def special(name: str) -> Callable[[Any], Any]:
        def function(x: Any) -> Any:
            import scipy.special

            return getattr(scipy.special, name)(np.asarray(x, dtype=float))

        return function

    def hyp2f1(a: Any, b: Any, c: Any, x: Any) -> Any:
        import scipy.special

        x = np.asarray(x, dtype=float)
        return scipy.special.hyp2f1(a, b, c, np.where(x <= 1, x, np.nan))

    return {
        **_OPERATORS,
        **{name: getattr(np, name) for name in _SAME_NAME},
        **{name: special(name.lower()) for name in ("erf", "erfc", "Gamma")},
        "hyp2f1": hyp2f1,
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
        "hyp2f1": mp.hyp2f1,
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
    exprs = [fold(expr, _by_multiplication) for expr in exprs]
    nodes = list(walk(*exprs))
    if missing := {node.op for node in nodes} - arithmetic.keys():
        raise InputError(f"{min(missing)} cannot be used here. Write the formula without it.")
    index = {node: i for i, node in enumerate(nodes)}
    start = [arithmetic["num"](node.value) if node.op == "num" else None for node in nodes]
    inputs = [(index[node], node.name) for node in nodes if node.op == "var"]
    program = [
        (index[node], arithmetic[node.op], [index[arg] for arg in node.args])
        for node in nodes
        if node.op not in ("num", "var")
    ]

    def function(values: Mapping[str, Any]) -> list[Any]:
        slots = start.copy()
        for i, name in inputs:
            if name not in values:
                raise InputError(f"`{name}` has no value. Give it one.")
            slots[i] = arithmetic["var"](values[name])
        for i, apply, args in program:
            slots[i] = apply(*[slots[j] for j in args])
        return [slots[index[expr]] for expr in exprs]

    return function


def _by_multiplication(node: Expr, args: list[Expr]) -> Expr:
    """A small whole power as products, which are many times faster."""

    def power(x: Expr, n: int) -> Expr:
        return x if n == 1 else power(x, n // 2) * power(x, n - n // 2)

    if node.op == "pow" and args[1].is_integer and 0 < args[1].value <= 16:
        return power(args[0], int(args[1].value))
    return node.with_args(args)


def evaluate(expr: Operand | str, /, **values: Any) -> Any:
    """The value in double precision, elementwise over arrays; nan or inf where undefined."""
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
