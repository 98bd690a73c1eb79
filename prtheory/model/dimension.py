"""Formulas in d, made safe for floating point."""

from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from sys import float_info

from ..certify.values import value
from ..errors import InputError
from ..formula import Expr, formula
from ..formula.tree import walk


@lru_cache(maxsize=1024)
def without_gamma(expr: Expr, d: float) -> Expr:
    """The formula with a number for each ratio of Gammas, whose parts overflow from d = 344."""
    gammas = {node for node in walk(expr) if node.op == "Gamma"}
    numbers = {}
    for node in walk(expr) if gammas else ():
        if node.variables == {"d"} and len(gammas.intersection(walk(node))) > 1:
            with suppress(InputError):
                if float_info.min < abs(x := value(node, {"d": Fraction(d)})) < float_info.max:
                    numbers[node] = formula(Fraction(x))
    return expr.subs(numbers) if numbers else expr
