"""Limits at infinity that need no comparison of rates."""

from ...formula.tree import Expr, as_expr, fold, log, pi
from .goal import Box, Invalid
from .interval import enclosure

Limit = Expr | int  #: a formula, or 1 for +∞ and −1 for −∞

_ZERO, _ONE = as_expr(0), as_expr(1)
_AT_INFINITY: dict[str, tuple[Limit | None, Limit]] = {  # at −∞ and at +∞
    "neg": (1, -1),
    "abs": (1, 1),
    "exp": (_ZERO, 1),
    "log": (None, 1),
    "sqrt": (None, 1),
    "sinh": (-1, 1),
    "cosh": (1, 1),
    "tanh": (-_ONE, _ONE),
    "atan": (-pi / 2, pi / 2),
    "erf": (-_ONE, _ONE),
    "erfc": (as_expr(2), _ZERO),
}


def limit(expr: Expr, x: str, side: int, box: Box) -> list[Expr]:
    """The finite limits of a formula's parts as x → side·∞, and last that of the whole.

    They are right wherever all of them are defined, provided that no `sign` depends on x.
    """
    parts: list[Expr] = []

    def sign(value: Limit) -> int:
        if isinstance(value, int):
            return value
        low, high = enclosure(value, box, 64)
        return 1 if low > 0 else -1 if high < 0 else 0

    def is_squeezed(node: Expr, args: list[Limit | None]) -> bool:
        """Whether it is a product of what tends to 0 and of what is bounded."""
        pairs = zip(args, reversed(node.args), strict=True) if node.op == "mul" else ()
        return any(
            isinstance(value, Expr)
            and all(end.is_zero() for end in enclosure(value, box, 64))
            and all(end.is_finite() for end in enclosure(other, box, 64))
            for value, other in pairs
        )

    def tend_or_none(node: Expr, args: list[Limit | None]) -> Limit | None:
        known = [arg for arg in args if arg is not None]
        if len(known) == len(args):
            return tend(node, known)
        parts.extend(arg for arg in known if isinstance(arg, Expr))
        return _ZERO if is_squeezed(node, args) else None

    def tend(node: Expr, args: list[Limit]) -> Limit | None:
        finite = [arg for arg in args if isinstance(arg, Expr)]
        parts.extend(finite)
        if len(finite) == len(args):
            if node.op == "pow" and finite[1] is _ZERO and node.args[1] is not _ZERO:
                parts.append(log(finite[0]))  # The formula 0^0 is 1, but as a limit it is open.
            return side if node.name == x else Expr(node.op, *finite) if args else node
        a, b = args[0], args[-1]
        result: Limit | None = None
        if node.op in _AT_INFINITY:
            left, right = _AT_INFINITY[node.op]
            result = right if a == 1 else left
        elif node.op in ("add", "sub"):
            signed = (a, -b if node.op == "sub" else b)
            infinite = {value for value in signed if isinstance(value, int)}
            result = infinite.pop() if len(infinite) == 1 else None
        elif node.op == "div" and isinstance(b, int):
            result = _ZERO if finite else None
        elif node.op in ("mul", "div"):
            result = sign(a) * sign(b)
        elif node.op == "pow" and isinstance(b, Expr) and (a == 1 or b.is_integer):
            result = _ZERO if sign(b) < 0 else sign(b) * sign(a) ** (b.value.numerator % 2)
        return result or None

    end = fold(expr, tend_or_none)
    if end is None:
        raise Invalid("the limit is indeterminate")
    if isinstance(end, int):
        raise Invalid("the limit is infinite")
    return [*parts, end]
