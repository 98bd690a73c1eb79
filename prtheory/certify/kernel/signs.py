"""The signs that a formula may have in a region, from those of its parts.

A set holds the sign at every point of the region at which the formula is defined. Unlike an
interval, it tells x > 0 from x ≥ 0, and it takes the givens into account.
"""

from functools import cached_property
from itertools import product

from ...formula.tree import Expr, cos, pi, sin, walk
from .goal import Box, Fact
from .interval import enclosure
from .normal import NormalForm

_POSITIVE = ("pi", "exp", "cosh", "erfc", "Gamma")
_SIGN_KEEPING = ("sinh", "tanh", "atan", "asin", "erf", "sign")
_INCREASING = ("exp", "log", "sqrt", "sinh", "tanh", "atan", "asin", "erf")


class Signs:
    def __init__(self, box: Box, given: tuple[Fact, ...]) -> None:
        self.box, self.given = box, given
        self.known: dict[Expr, set[int]] = {}

    @cached_property
    def normal(self) -> NormalForm:
        return NormalForm(self.box, self.given)

    def __call__(self, expr: Expr) -> set[int]:
        for node in walk(expr):
            if node not in self.known:
                signs = self._by_parts(node, *[self.known[arg] for arg in node.args])
                self.known[node] = signs & self._as_a_whole(node) if len(signs) > 1 else signs
        return self.known[expr]

    def _as_a_whole(self, expr: Expr) -> set[int]:
        """By an interval, and for a sum or a variable by comparing it with the givens."""
        low, high = enclosure(expr, self.box, 64)
        possible = {-1: low < 0, 0: low <= 0 <= high, 1: high > 0}
        signs = {sign for sign in possible if possible[sign]}
        if len(signs) > 1 and expr.op in ("var", "add", "sub"):
            signs &= self.normal.signs(self.normal(expr))
        return signs

    def _by_parts(self, node: Expr, *parts: set[int]) -> set[int]:
        match node.op:
            case op if op in _POSITIVE:
                return {1}
            case op if op in _SIGN_KEEPING:
                return parts[0]
            case "neg":
                return {-a for a in parts[0]}
            case "abs" | "sqrt":
                return {abs(a) for a in parts[0]}
            case "add":
                return _of_a_sum(*parts)
            case "sub":
                return _of_a_sum(parts[0], {-b for b in parts[1]}) & self._compared(*node.args)
            case "mul":
                return {a * b for a, b in product(*parts)}
            case "div":
                return {a * b for a, b in product(*parts) if b}
            case "min" | "max":
                return set(map(min if node.op == "min" else max, product(*parts)))
            case "pow" if node.args[1].is_integer and (n := int(node.args[1].value)):
                return {a if n % 2 else abs(a) for a in parts[0]}
            case "pow":
                return {1} if 0 not in parts[0] else {0, 1}
            case "log":
                return self._as_a_whole(node.args[0] - 1)
            case "sin":
                return self._of_an_arch(parts[0], self._as_a_whole(pi - node.args[0]))
            case "tan":
                return {
                    a * b for a, b in product(self(sin(*node.args)), self(cos(*node.args))) if b
                }
            case "cos":
                return self._of_an_arch(*map(self._as_a_whole, _to_quarter_turns(node.args[0])))
        return {-1, 0, 1}

    def _compared(self, a: Expr, b: Expr) -> set[int]:
        """F(a) − F(b) has the sign of a − b, if F is strictly increasing."""
        if a.op != b.op or a.op not in _INCREASING:
            return {-1, 0, 1}
        while a.op == b.op and a.op in _INCREASING:
            a, b = a.args[0], b.args[0]
        return self._as_a_whole(a - b)

    @staticmethod
    def _of_an_arch(past_start: set[int], before_end: set[int]) -> set[int]:
        """A function that is positive between two points, and 0 at them."""
        distances = past_start | before_end
        return {-1, 0, 1} if -1 in distances else distances


def _to_quarter_turns(angle: Expr) -> tuple[Expr, Expr]:
    return angle + pi / 2, pi / 2 - angle


def _of_a_sum(first: set[int], second: set[int]) -> set[int]:
    if any(a * b < 0 for a, b in product(first, second)):
        return {-1, 0, 1}
    return {a or b for a, b in product(first, second)}
