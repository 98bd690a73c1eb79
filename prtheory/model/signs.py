"""A run takes sign(0) as +1, while exact arithmetic and the checker take it as 0."""

from ..formula import Expr, sign
from ..formula.tree import fold


def sign_in_a_run(x: Expr) -> Expr:
    return sign(2 * sign(x) + 1)


def as_in_a_run(expr: Expr) -> Expr:
    """The formula for exact arithmetic, with sign(0) = +1 as a run has it."""

    def rebuild(node: Expr, args: list[Expr]) -> Expr:
        return sign_in_a_run(*args) if node.op == "sign" else node.with_args(args)

    return fold(expr, rebuild)
