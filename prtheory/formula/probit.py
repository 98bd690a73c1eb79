"""The slope of log Φ, which doubles would compute as 0/0 below about −38."""

from .defined import Phi, fits
from .tree import Expr, as_expr, exp, fold, maximum, pi, sqrt, var

_CUT, _LEVELS = 25, 9  # Past the cut, the fraction's relative error is below 1e-17.


def density(u: Expr) -> Expr:
    return exp(-(u**2) / 2) / sqrt(2 * pi)


def log_slope(u: Expr) -> Expr:
    """φ(u)/Φ(u)."""
    return density(u) / Phi(u)


_PATTERN = log_slope(var("u"))


def without_underflow(expr: Expr) -> Expr:
    """The same to rounding, with Laplace's continued fraction for each φ/Φ far to the left."""

    def rebuild(node: Expr, args: list[Expr]) -> Expr:
        node, found = node.with_args(args), dict[str, Expr]()
        if node.op != "div" or not fits(_PATTERN, node, found):
            return node
        beyond = _fraction(maximum(-found["u"], _CUT)) - _fraction(as_expr(_CUT))
        return log_slope(maximum(found["u"], -_CUT)) + beyond

    return fold(expr, rebuild)


def _fraction(x: Expr) -> Expr:
    """φ(x)/Φ(−x) = x + 1/(x + 2/(x + 3/(x + …)))."""
    value = x
    for k in range(_LEVELS, 0, -1):
        value = x + k / value
    return value
