"""Derivatives that are also right in floating point and in update rules, where sign(0) is +1."""

from functools import cache

from . import calculus
from .parse import formula
from .tree import Expr, Operand, fold, sign, walk

_ORDERS = 6  # A zero of higher order than this counts as positive.


def derivative(expr: str | Operand, variable: Expr | str) -> Expr:
    """The derivative, right wherever the formula and the result are defined, away from the kinks.

    The kinks are the points where the argument of `abs` or `sign` changes sign, and those where
    `min` or `max` changes its choice. Arguments that tie on a whole interval count once.

    >>> derivative("x^3", "x")
    3*x^2
    """
    name = formula(variable).name if isinstance(variable, str) else variable.name

    def partial(f: Expr, i: int) -> Expr:
        if f.op in ("min", "max") and i == 1 and name in f.args[0].variables:
            return 1 - calculus.partial(f, 0)
        return calculus.partial(f, i)

    return calculus.chain_rule(formula(expr), name, partial)


def right_derivative(loss: Expr, slope: Expr, name: str) -> Expr:
    """The limit from the right of `slope`, which is the derivative of `loss` away from its kinks.

    At h = 0, sign(h) takes the sign that h has just to the right: that of its first derivative
    that is not 0. For the signs that come from abs, min and max, only the very first can matter.
    """
    written = set(walk(loss))

    @cache
    def limit(expr: Expr) -> Expr:
        return fold(expr, rebuild)

    def rebuild(node: Expr, args: list[Expr]) -> Expr:
        if node.op != "sign" or name not in node.variables:
            return node.with_args(args)
        return side(node.args[0], _ORDERS if node in written else 1)

    @cache
    def side(h: Expr, orders: int) -> Expr:
        value, rise = limit(h), derivative(h, name)
        if rise.op == "num":
            return sign(value) if rise.value >= 0 else -sign(-value)
        at_zero = sign(value) + sign(-value)  # 2 at h = 0, and 0 elsewhere
        return sign(value + at_zero * (side(rise, orders - 1) if orders > 1 else limit(rise)))

    return limit(slope)
