"""How nearly a formula is a polynomial, as it is written."""

from functools import lru_cache
from math import inf

from ...formula.tree import Expr, fold


@lru_cache(maxsize=4096)
def degree(f: Expr, names: frozenset[str]) -> float:
    """The degree in some variables as the formula is written: inf if it is no polynomial."""

    def combine(node: Expr, degrees: list[float]) -> float:
        if node.op == "var" or not node.variables & names:
            return len(node.variables & names)
        if node.op == "pow" and node.args[1].is_integer and 0 < node.args[1].value < 99:
            return degrees[0] * int(node.args[1].value)
        if node.op in ("add", "sub", "neg") or (node.op == "div" and degrees[1] == 0):
            return max(degrees)
        return sum(degrees) if node.op == "mul" else inf

    return fold(f, combine)
