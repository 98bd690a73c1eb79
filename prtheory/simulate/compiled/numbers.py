"""Real or complex numbers in lanes, for code that serves both."""

from collections.abc import Sequence
from functools import reduce
from operator import add

from .lanes import Block, Lanes, Variable, fma, sqrt, sum_of_squares

Number = Sequence[Lanes]  #: the real part, and if it is complex the imaginary part


def plus(a: Number, b: Number) -> Number:
    return [x + y for x, y in zip(a, b, strict=True)]


def scaled(a: Number, by: Lanes) -> list[Lanes]:
    return [by * part for part in a]


def plus_product(c: Number, a: Number, b: Number) -> Number:
    """c + a·b."""
    if len(c) == 1:
        return [fma(a[0], b[0], c[0])]
    return [fma(a[0], b[0], fma(-a[1], b[1], c[0])), fma(a[0], b[1], fma(a[1], b[0], c[1]))]


def real_product(a: Number, b: Number) -> Lanes:
    """Re(conj(a)·b)."""
    return reduce(add, (x * y for x, y in zip(a, b, strict=True)))


def modulus(a: Number) -> Lanes:
    return sqrt(sum_of_squares(a))


class Total:
    """An inner product, which is added up in the lanes of a block's rows."""

    def __init__(self, block: Block, parts: int) -> None:
        self._parts = [Variable(block.filled(0.0)) for _ in range(parts)]

    def add(self, a: Number, b: Number) -> None:
        """Add conj(a)·b."""
        conjugate = [a[0], *(-part for part in a[1:])]
        sums = plus_product([part.get() for part in self._parts], conjugate, b)
        for part, new in zip(self._parts, sums, strict=True):
            part.set(new)

    def get(self) -> Number:
        return [part.get().total() for part in self._parts]
