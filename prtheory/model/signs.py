"""A run takes sign(0) as +1, while exact arithmetic and the checker take it as 0."""

from functools import lru_cache

from ..certify.values import truth
from ..errors import InputError
from ..formula import Expr, formula, sign
from ..formula.tree import fold
from .model import Model


def sign_in_a_run(x: Expr) -> Expr:
    return sign(2 * sign(x) + 1)


def as_in_a_run(expr: Expr) -> Expr:
    """The formula for exact arithmetic, with sign(0) = +1 as a run has it."""

    def rebuild(node: Expr, args: list[Expr]) -> Expr:
        return sign_in_a_run(*args) if node.op == "sign" else node.with_args(args)

    return fold(expr, rebuild)


def with_constant_signs(expr: Expr) -> Expr:
    """The formula with ±1 for each sign of a constant, which rounding might get wrong."""

    def rebuild(node: Expr, args: list[Expr]) -> Expr:
        if node.op != "sign" or node.variables:
            return node.with_args(args)
        if (is_positive := truth(args[0] >= 0)) is None:
            raise InputError(f"`{node}` is undefined, or too close to call. Give other values.")
        return formula(1 if is_positive else -1)

    return fold(expr, rebuild)


@lru_cache(maxsize=64)
def for_doubles(model: Model) -> Model:
    """The same model, with the signs of constants in its gradients decided."""
    rules = tuple(map(with_constant_signs, model.rules))
    return model if rules == model.rules else model.with_gradients(rules)
