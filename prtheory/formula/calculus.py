"""Derivatives of trees, as proofs read them: with sign(0) = 0."""

from collections.abc import Callable

from .tree import Expr, as_expr, cos, cosh, exp, fold, log, parameters_of, pi, sign, sin, sinh, sqrt

ZERO, ONE = as_expr(0), as_expr(1)


def derivative(expr: Expr, variable: Expr | str) -> Expr:
    """The derivative, right wherever `expr` and the result are defined, away from the kinks.

    The kinks are the zeros of the argument of `abs` or `sign`, and the ties of `min` and `max`.
    """
    return chain_rule(expr, variable if isinstance(variable, str) else variable.name, partial)


def chain_rule(expr: Expr, name: str, partial: Callable[[Expr, int], Expr]) -> Expr:
    """The derivative of a tree, from that of each node in each of its arguments."""

    def differentiate(f: Expr, slopes: list[Expr]) -> Expr:
        if f.op == "var" and f.name == name:
            return ONE
        total = ZERO
        for i, slope in enumerate(slopes):
            if slope is not ZERO:
                term = _times(partial(f, i), slope)
                total = term if total is ZERO else total if term is ZERO else total + term
        return total

    return fold(expr, differentiate)


def _times(a: Expr, b: Expr) -> Expr:
    if a.op == b.op == "num":
        return as_expr(a.value * b.value)
    for factor, other in ((a, b), (b, a)):
        if factor.op == "num" and factor.value in (0, 1, -1):
            return ZERO if factor is ZERO else other if factor is ONE else -other
    return a * b


def partial(f: Expr, i: int) -> Expr:
    """The derivative of the node `f` in its i-th argument."""
    x, y = f.args[0], f.args[-1]
    match f.op, i:
        case ("add", _) | ("sub", 0):
            return ONE
        case ("neg", _) | ("sub", 1):
            return -ONE
        case "mul", _:
            return f.args[1 - i]
        case "div", 0:
            return 1 / y
        case "div", 1:
            return -x / y**2
        case "pow", 0 if y.op == "num":
            n = y.value
            return y if n in (0, 1) else y * (x if n == 2 else x ** (n - 1))
        case "pow", 0:
            return y * x ** (y - 1)
        case "pow", 1:
            return f * log(x)
        case "sqrt", _:
            return 1 / (2 * f)
        case "exp", _:
            return f
        case "log", _:
            return 1 / x
        case "sin", _:
            return cos(x)
        case "cos", _:
            return -sin(x)
        case "tan", _:
            return 1 + f**2
        case (("asin" | "acos"), _):
            return (1 if f.op == "asin" else -1) / sqrt(1 - x**2)
        case "atan", _:
            return 1 / (1 + x**2)
        case "sinh", _:
            return cosh(x)
        case "cosh", _:
            return sinh(x)
        case "tanh", _:
            return 1 - f**2
        case (("erf" | "erfc"), _):
            return (2 if f.op == "erf" else -2) / sqrt(pi) * exp(-(x**2))
        case "hyp2f1", 3:
            a, b, c = parameters_of(f)
            raised = Expr("hyp2f1", as_expr(a + 1), as_expr(b + 1), as_expr(c + 1), y)
            return _times(as_expr(a * b / c), raised)
        case "abs", _:
            return sign(x)
        case "sign", _:
            return ZERO
        case (("min" | "max"), _):
            wins = sign(x - y) if (f.op == "max") == (i == 0) else sign(y - x)
            return (1 + wins) / 2
    raise NotImplementedError(f"The derivative of {f.op} is not in the formula language.")
