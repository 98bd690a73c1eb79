"""How large a formula would be if nothing cancelled. Its rounding error is a tiny share of that."""

from .tree import Expr, fold


def is_arithmetic(node: Expr) -> bool:
    """Whether an error in its arguments is passed on in proportion to their sizes."""
    if node.op == "pow":
        return node.args[1].is_integer and node.args[1].value > 0
    return node.op in ("add", "sub", "mul", "neg", "abs", "min", "max")


def uncancelled(expr: Expr) -> Expr:
    """Its outer sums and products, of the sizes of the parts that they are made of."""

    def size(node: Expr, args: list[Expr]) -> Expr:
        if not is_arithmetic(node):
            return abs(node)
        if node.op == "mul":
            return args[0] * args[1]
        if node.op == "pow":
            return args[0] ** node.args[1]
        return args[0] + args[1] if len(args) == 2 else args[0]

    return fold(expr, size)
