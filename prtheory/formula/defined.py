"""Functions that are defined by the others. They add no kind of node, so no rule needs them.

A call is its definition's tree. That tree, and no other, is printed as the call. The normal form
never has one of these shapes, so the text of its factors is as it always was.
"""

from collections.abc import Callable
from fractions import Fraction

from .tree import Expr, Operand, as_expr, atan, erfc, log, maximum, pi, sign, sqrt, var


def side_of(x: Expr) -> Expr:
    """1 for x ≥ 0 and −1 for x < 0, whether sign(0) is 0, as in proofs, or 1, as in doubles."""
    return sign(sign(x) + Fraction(1, 2))


def Phi(x: Operand | str) -> Expr:
    """The standard normal distribution function.

    >>> from prtheory.certify import value
    >>> round(value(Phi(1.96)), 4)
    0.975
    """
    return erfc(-(as_expr(x) / sqrt(2))) / 2


def log2(x: Operand | str) -> Expr:
    """The logarithm to the base 2.

    >>> from prtheory.certify import value
    >>> value(log2(8))
    3.0
    """
    return log(x) * (1 / log(2))


def log10(x: Operand | str) -> Expr:
    """The logarithm to the base 10.

    >>> from prtheory.certify import value
    >>> value(log10(1000))
    3.0
    """
    return log(x) * (1 / log(10))


def atan2(y: Operand | str, x: Operand | str) -> Expr:
    """The angle of the point (x, y), in (−π, π]. It is defined everywhere but at the origin.

    `mirrored` is the angle of (|x|, y), which is the answer for x ≥ 0. For x < 0 the answer is
    ±π − mirrored, with the side of y. At x = 0 the last factor is 0, so sign(0) does not matter.
    The term max(x, 0) acts only where the factor before it is 0. It keeps the formula smooth across
    the positive x-axis.

    >>> from prtheory.certify import value
    >>> round(value(atan2(1, -1)), 4)
    2.3562
    """
    y, x = as_expr(y), as_expr(x)
    mirrored = 2 * atan(y / (abs(x) + sqrt(x**2 + y**2)))
    return mirrored + (1 - sign(x)) * (pi / 2 * side_of(y + 4 * maximum(x, 0)) - mirrored)


DEFINED: dict[str, Callable[..., Expr]] = {"Phi": Phi, "log2": log2, "log10": log10, "atan2": atan2}
ARGUMENTS = {"Phi": "x", "log2": "x", "log10": "x", "atan2": "yx"}
_PATTERNS = {name: function(*map(var, ARGUMENTS[name])) for name, function in DEFINED.items()}


def as_call(node: Expr) -> tuple[str, list[Expr]] | None:
    """The name and the arguments of the call that gives this very tree, if there is one."""
    for name, pattern in _PATTERNS.items():
        found: dict[str, Expr] = {}
        if pattern.op == node.op and fits(pattern, node, found):
            return name, [found[each] for each in ARGUMENTS[name]]
    return None


def fits(pattern: Expr, node: Expr, found: dict[str, Expr]) -> bool:
    """Whether the node is the pattern with formulas for its variables, which go into `found`."""
    if pattern.op == "var":
        return found.setdefault(pattern.name, node) is node
    if not pattern.variables or pattern.op != node.op:
        return pattern is node
    return all(fits(a, b, found) for a, b in zip(pattern.args, node.args, strict=True))
