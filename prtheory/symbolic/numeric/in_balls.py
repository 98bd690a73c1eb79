"""Piecewise polynomials over arrays of Arb's balls. As in a run, sign(0) is +1."""

import operator
from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np
from flint import arb, ctx

from ...certify import enclose
from ...certify.exclusive import exclusive
from ...certify.kernel.interval import rational
from ...formula import Expr, var
from ...formula.numeric import Arithmetic
from ...formula.tree import fold
from ...model.signs import as_in_a_run


@exclusive
def ball_of(constant: Expr, digits: int) -> arb:
    """It has so many digits, however much the formula cancels."""
    low, high = enclose(constant, digits=digits)
    with ctx.workdps(digits):
        return low.union(high)


def with_constants_named(integrands: Sequence[Expr]) -> tuple[list[Expr], dict[str, Expr]]:
    """The formulas with a variable for each constant but a fraction, and those constants."""
    names: dict[Expr, Expr] = {}

    def named(node: Expr, args: list[Expr]) -> Expr:
        if node.variables or node.op == "num":
            return node.with_args(args)
        return names.setdefault(node, var(f"constant #{len(names)}"))

    formulas = [fold(f, named) for f in integrands]
    used = {name for f in formulas for name in f.variables}
    return formulas, {x.name: as_in_a_run(node) for node, x in names.items() if x.name in used}


def _sign(x: arb) -> arb:
    return arb(1) if x >= 0 else arb(-1) if x < 0 else arb(0, 1)


def _difference(x: Any, y: Any) -> Any:
    """Exactly 0 where both are the same object, as max(p, y) and p are on a whole sector."""
    is_same = np.frompyfunc(operator.is_, 2, 1)(x, y)
    return np.where(is_same, np.array(arb(0)), x - y)[()]


#: For formulas whose constants have been named.
IN_BALLS: Arithmetic = {
    **{name: getattr(operator, name) for name in ("add", "mul", "neg")},
    "sub": _difference,
    "div": operator.truediv,
    "pow": lambda x, n: prod([x] * int(n.unique_fmpz()), start=arb(1)),
    "sign": np.frompyfunc(_sign, 1, 1),
    "abs": np.frompyfunc(lambda x: x if x >= 0 else abs(x), 1, 1),
    "min": np.frompyfunc(lambda x, y: x if x <= y else y if y <= x else x.min(y), 2, 1),
    "max": np.frompyfunc(lambda x, y: x if x >= y else y if y >= x else x.max(y), 2, 1),
    "num": rational,
    "var": lambda x: x,
}
