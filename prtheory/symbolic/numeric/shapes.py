"""How a formula changes when the plane of (u, v) is stretched or turned about.

Each test reads the tree alone, and says no if in doubt.
"""

from functools import lru_cache
from math import isnan, nan, prod

from ...formula import Expr, evaluate
from ...formula.tree import fold
from ...model.terms import ZERO
from ..integrand import degree, is_random

PLANE = ("p", "y", "v")
# sign is in neither list: sign(0) is 1, and its argument may be 0 on a whole region.
_ODD = ("neg", "sin", "tan", "asin", "atan", "sinh", "tanh", "erf")
_EVEN = ("abs", "cos", "cosh")


@lru_cache(maxsize=1024)
def is_conical(h: Expr) -> bool:
    """Whether h is homogeneous in (u, v), so that every circle meets it at the same angles."""

    def order(node: Expr, args: list[float]) -> float:
        """The degree of homogeneity, or nan."""
        if not is_random(node):
            return 0
        match node.op:
            case "var":
                return 1 if node.name in PLANE else nan
            case "neg" | "abs" | "sqrt" | "sign":
                return args[0] * {"sqrt": 0.5, "sign": 0}.get(node.op, 1)
            case "mul" | "div":
                return args[0] + args[1] if node.op == "mul" else args[0] - args[1]
            case "pow" if node.args[1].op == "num":
                return args[0] * float(node.args[1].value)
            case "add" | "sub" | "min" | "max":
                terms = [n for n, x in zip(args, node.args, strict=True) if x is not ZERO]
                return terms[0] if terms[0] == terms[-1] else nan
        return nan if any(args) else 0

    return not isnan(fold(h, order))


@lru_cache(maxsize=1024)
def is_linear(h: Expr) -> bool:
    return is_conical(h) and degree(h, PLANE) == 1


def is_even(f: Expr) -> bool:
    """Whether f is the same at (u, v) and at (−u, −v)."""

    def parity(node: Expr, args: list[float]) -> float:
        """The factor by which the node changes, or nan."""
        if all(x == 1 for x in args):
            return -1 if node.name in PLANE else 1
        if node.op in ("add", "sub"):
            return args[0] if args[0] == args[1] else nan
        if node.op in ("mul", "div", *_ODD):
            return prod(args)
        if node.op == "pow" and node.args[1].is_integer and node.args[1].value % 2:
            return args[0]
        if node.op in _EVEN or (node.op == "pow" and node.args[1].is_integer):
            return abs(args[0])
        inside = _clipped(node)
        return nan if inside is None else fold(inside, parity)

    return fold(f, parity) == 1


def _clipped(node: Expr) -> Expr | None:
    """The x of max(−c, min(c, x)), in any order, which is an odd function of x."""
    bounds = {}
    while node.op in ("min", "max") and node.op not in bounds:
        op, (bound, node) = node.op, sorted(node.args, key=lambda x: bool(x.variables))
        bounds[op] = nan if bound.variables else evaluate(bound)
    return node if bounds.get("min", nan) == -bounds.get("max", nan) > 0 else None
