"""The constants of formulas as data, so that machine code depends on their shape alone."""

from collections.abc import Iterable

import numpy as np

from ...errors import InputError
from ...formula import Expr, var
from ...formula.doubled import Pair, evaluate_doubled
from ...formula.probit import without_underflow
from ...formula.tree import walk

_LARGEST_EXPONENT = 99  # A whole power up to this becomes products, so it is part of the shape.


class Constants:
    def __init__(self) -> None:
        self.values: dict[str, Pair] = {}

    def hoisted(self, exprs: Iterable[Expr]) -> tuple[Expr, ...]:
        """The formulas with a name for each constant part, whose value goes into `values`."""
        exprs = [without_underflow(expr) for expr in exprs]
        new: dict[Expr, Expr] = {}

        def replaced(node: Expr) -> Expr:
            return new[node] if node.variables else self._named(node)

        for node in walk(*exprs):
            if not node.variables:
                continue
            if node.op == "hyp2f1":
                raise InputError(
                    "A simulation cannot compute hyp2f1. Write the formula without it."
                )
            if node.op == "pow" and _is_small_and_whole(node.args[1]):
                new[node] = new[node.args[0]] ** node.args[1]
            else:
                new[node] = node.with_args([replaced(arg) for arg in node.args])
        return tuple(map(replaced, exprs))

    def _named(self, constant: Expr) -> Expr:
        name, value = f"#{len(self.values)}", evaluate_doubled(constant)
        if not np.isfinite(value.head):
            raise InputError(
                f"`{constant}` is not a finite number. Check the formula and its values."
            )
        self.values[name] = value
        return var(name)


def _is_small_and_whole(exponent: Expr) -> bool:
    return exponent.is_integer and abs(exponent.value) <= _LARGEST_EXPONENT
