"""How nearly a formula is a polynomial, as it is written."""

from functools import lru_cache
from math import inf

from ...formula.tree import Expr, fold, walk
from ..kernel.goal import Box
from ..kernel.interval import enclosure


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


@lru_cache(maxsize=1024)
def bent_in(f: Expr, box: Box) -> frozenset[str]:
    """The variables in which f is far from a polynomial on a box.

    They stand in a denominator, or in the argument of a function, that is not nearly constant.
    """
    names: set[str] = set()
    for node in walk(f):
        is_power = node.op == "pow" and node.args[1].is_integer and node.args[1].value > 0
        if not is_power and node.op not in ("add", "sub", "neg", "mul"):
            for part in node.args[1:] if node.op == "div" else node.args:
                low, high = enclosure(part, box, 64)
                if not 50 * (high - low) <= abs(low):
                    names |= part.variables
    return frozenset(names)
