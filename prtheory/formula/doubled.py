"""Arithmetic on pairs of doubles, good to about 32 digits, for formulas that would cancel.

It keeps r² − 2|s| + 1 accurate however that is spelled. Sums, products, quotients and square roots
carry their rounding errors along, and log and acos stay accurate next to 1. The other functions
have the accuracy of one double.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from .numeric import Arithmetic, function_of, numpy_arithmetic
from .tree import FUNCTIONS, Expr, atan, fold, sqrt

_MOST_FACTORS = 16


class Pair(NamedTuple):
    """The number `head` + `tail`, of which `head` is the nearest double."""

    head: Any
    tail: Any


@dataclass(frozen=True)
class Doubled:
    """The operations, over any kind of doubles that has Python's operators."""

    plain: Arithmetic
    where: Callable[[Any, Any, Any], Any]  #: as `numpy.where`
    excess: Callable[[Any, Any, Any], Any]  #: a·b − p without error, where p is a·b rounded
    zero: Any

    @property
    def arithmetic(self) -> Arithmetic:
        """For `function_of`, on the trees that `prepared` gives, with pairs for variables."""
        own = ("add", "sub", "mul", "div", "neg", "abs", "min", "max", "sqrt", "log")
        rounded = self.plain.keys() & {*FUNCTIONS, "pow", "hyp2f1"}
        return {
            **self.plain,
            **{name: self._rounded(self.plain[name]) for name in rounded},
            **{name: getattr(self, name) for name in own},
            "var": lambda x: x,
        }

    def _rounded(self, function: Callable[..., Any]) -> Callable[..., Pair]:
        def apply(*args: Any) -> Pair:
            return Pair(function(*(x.head if isinstance(x, Pair) else x for x in args)), self.zero)

        return apply

    def _finite(self, tail: Any) -> Any:
        """The tail of an infinite head is nan, and must not spread."""
        return self.where(abs(tail) <= 1e308, tail, 0.0)

    def _pair(self, large: Any, small: Any) -> Pair:
        small = self._finite(small)
        head = large + small
        return Pair(head, small - (head - large))

    def difference(self, x: Pair, y: Pair) -> Any:
        """x − y as one double."""
        return (x.head - y.head) + self._finite(x.tail - y.tail)

    def add(self, x: Pair, y: Pair) -> Pair:
        total = x.head + y.head
        of_y = total - x.head
        error = (x.head - (total - of_y)) + (y.head - of_y)
        return self._pair(total, error + (x.tail + y.tail))

    def neg(self, x: Pair) -> Pair:
        return Pair(-x.head, -x.tail)

    def sub(self, x: Pair, y: Pair) -> Pair:
        return self.add(x, self.neg(y))

    def mul(self, x: Pair, y: Pair) -> Pair:
        product = x.head * y.head
        error = self.excess(x.head, y.head, product)
        return self._pair(product, error + (x.head * y.tail + x.tail * y.head))

    def _left_over(self, x: Pair, a: Any, b: Any) -> Any:
        """x − a·b, where that is small."""
        product = a * b
        return (x.head - product) - self.excess(a, b, product) + x.tail

    def div(self, x: Pair, y: Pair) -> Pair:
        quotient = x.head / y.head
        rest = self._left_over(x, quotient, y.head) - quotient * y.tail
        return self._pair(quotient, rest / y.head)

    def sqrt(self, x: Pair) -> Pair:
        root = self.plain["sqrt"](x.head)
        return self._pair(root, self._left_over(x, root, root) / (root + root))

    def log(self, x: Pair) -> Pair:
        return self._pair(self.plain["log"](x.head), x.tail / x.head)

    def abs(self, x: Pair) -> Pair:
        return Pair(abs(x.head), self.where(x.head >= 0.0, x.tail, -x.tail))

    def min(self, x: Pair, y: Pair) -> Pair:
        tail = self.where(self.difference(x, y) <= 0.0, x.tail, y.tail)
        return Pair(self.plain["min"](x.head, y.head), tail)

    def max(self, x: Pair, y: Pair) -> Pair:
        return self.neg(self.min(self.neg(x), self.neg(y)))


def prepared(expr: Expr) -> Expr:
    """The same formula, with small powers and acos in operations that keep all their digits."""

    def rebuild(node: Expr, args: list[Expr]) -> Expr:
        if node.op == "acos":
            return 2 * atan(sqrt((1 - args[0]) / (1 + args[0])))
        if node.op == "pow" and args[1].op == "num":
            factors, root = args[1].value.as_integer_ratio()
            if root <= 2 and 0 < abs(factors) <= _MOST_FACTORS:
                power = (args[0] if root == 1 else sqrt(args[0])) ** abs(factors)
                return power if factors > 0 else 1 / power
        return node.with_args(args)

    return fold(expr, rebuild)


def _excess(a: Any, b: Any, product: Any) -> Any:
    """By Dekker's method: halves of 26 bits multiply without rounding."""

    def halves(x: Any) -> tuple[Any, Any]:
        scaled = (2.0**27 + 1) * x
        high = scaled - (scaled - x)
        return high, x - high

    (a1, a2), (b1, b2) = halves(a), halves(b)
    return ((a1 * b1 - product) + a1 * b2 + a2 * b1) + a2 * b2


@cache
def _over_arrays() -> Arithmetic:
    import numpy as np

    plain = numpy_arithmetic()

    def number(q: Fraction) -> Pair:
        head = plain["num"](q)
        return Pair(head, plain["num"](q - Fraction(head) if np.isfinite(head) else 0))

    return {
        **Doubled(plain, np.where, _excess, 0.0).arithmetic,
        "num": number,
        "pi": lambda: Pair(np.float64(np.pi), np.sin(np.pi)),
        "var": lambda x: Pair(plain["var"](x), 0.0),
    }


def evaluate_doubled(expr: Expr, /, **values: Any) -> Pair:
    """As `evaluate`, with twice the digits along the way."""
    import numpy as np

    with np.errstate(all="ignore"):
        found: Pair = function_of(prepared(expr), _over_arrays())(values)
    return found
