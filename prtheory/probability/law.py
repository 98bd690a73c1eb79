"""Laws with finitely many atoms, in rational arithmetic."""

from __future__ import annotations

import operator
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from math import comb, gcd, lcm
from numbers import Integral
from typing import Any, TypeAlias

from ..errors import InputError
from ..formula import formula, latex
from .printing import is_long, literal, shown

#: A rational number. A float means the decimal that was typed, and text may be `"1/3"`.
Number: TypeAlias = int | float | Fraction | str

MAX_PAIRS = 2_000_000  #: pairs of atoms in one operation on two laws
MAX_BITS = 2_000_000_000  #: size of all the weights of an n-fold sum together


def rational(value: Number) -> Fraction:
    """A number as a fraction. A float that looks rounded, such as `1/3`, is refused."""
    if isinstance(value, Fraction):
        return value
    if isinstance(value, int):
        return Fraction(value)
    tree = formula(value)
    if tree.op != "num":
        raise InputError(f"`{value}` is not a rational number. Give one such as 1/3 or 0.25.")
    return tree.value


def count(value: Any, name: str) -> int:
    """A whole number from 0 up."""
    whole = isinstance(value, Integral) or (isinstance(value, Fraction) and value.denominator == 1)
    if not whole or value < 0:
        given = shown(Fraction(value)) if isinstance(value, int | Fraction) else repr(value)
        raise InputError(f"{name} is {given}. Give a whole number from 0 up.")
    return int(value)


class Law:
    """The law of a random variable with finitely many values: `Law({-1: "1/3", 2: "2/3"})`.

    Operators take their two sides to be independent, so `X + X` is a convolution and differs
    from `2 * X`. Powers and `abs` act on the values.
    """

    values: tuple[Fraction, ...]  #: in increasing order
    weights: tuple[Fraction, ...]  #: all positive

    def __init__(self, atoms: Mapping[Any, Number] | Iterable[tuple[Number, Number]]) -> None:
        merged = _merged(atoms)
        if (total := sum(merged.values(), Fraction(0))) != 1:
            raise InputError(
                f"The probabilities add up to {shown(total)}, not 1. "
                "Correct them, or use Law.weighted to scale them."
            )
        self.values, self.weights = zip(*sorted(merged.items()), strict=True)

    @staticmethod
    def weighted(atoms: Mapping[Any, Number] | Iterable[tuple[Number, Number]]) -> Law:
        """The law whose probabilities are in proportion to the weights."""
        merged = _merged(atoms)
        total = sum(merged.values())
        if not total:
            raise InputError("A law needs an atom. Give at least one value a positive weight.")
        return Law((x, weight / total) for x, weight in merged.items())

    @staticmethod
    def uniform(values: Iterable[Number]) -> Law:
        """Equal weight on each item, so a value that is listed twice counts twice."""
        return Law.weighted((x, 1) for x in values)

    @staticmethod
    def point(value: Number) -> Law:
        return Law([(value, 1)])

    @staticmethod
    def bernoulli(p: Number) -> Law:
        return Law([(0, 1 - rational(p)), (1, p)])

    def __iter__(self) -> Iterator[tuple[Fraction, Fraction]]:
        """Each value with its probability."""
        return zip(self.values, self.weights, strict=True)

    def __len__(self) -> int:
        return len(self.values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Law) and list(self) == list(other)

    def __hash__(self) -> int:
        return hash((self.values, self.weights))

    def map(self, f: Callable[[Fraction], Number]) -> Law:
        """The law of f(X)."""
        return Law((f(x), p) for x, p in self)

    def then(self, kernel: Callable[[Fraction], Law]) -> Law:
        """The law of Y, if Y has the law `kernel(x)` given X = x."""
        return Law((y, p * q) for x, p in self for y, q in kernel(x))

    def combine(self, other: Law | Number, f: Callable[[Fraction, Fraction], Number]) -> Law:
        """The law of f(X, Y) for independent X and Y."""
        second = other if isinstance(other, Law) else Law.point(other)
        if len(self) * len(second) > MAX_PAIRS:
            raise InputError(
                f"Laws with {len(self):,} and {len(second):,} atoms make more than {MAX_PAIRS:,} "
                "pairs. Round the values to a coarser grid."
            )
        return Law((f(x, y), p * q) for x, p in self for y, q in second)

    def __add__(self, other: Law | Number) -> Law:
        return self.combine(other, operator.add)

    def __sub__(self, other: Law | Number) -> Law:
        return self.combine(other, operator.sub)

    def __mul__(self, other: Law | Number) -> Law:
        return self.combine(other, operator.mul)

    __radd__, __rmul__ = __add__, __mul__

    def __rsub__(self, other: Number) -> Law:
        return -self + other

    def __truediv__(self, other: Number) -> Law:
        return self * (1 / rational(other))

    def __neg__(self) -> Law:
        return self.map(operator.neg)

    def __abs__(self) -> Law:
        return self.map(abs)

    def __pow__(self, k: int) -> Law:
        return self.map(lambda x: x**k)

    def sum_of(self, n: int) -> Law:
        """The law of the sum of n independent copies."""
        values, weights, total = integer_sum(self, n)
        return Law((x, Fraction(int(w), int(total))) for x, w in zip(values, weights, strict=True))

    def expect(self, f: Callable[[Fraction], Number]) -> Fraction:
        """E f(X)."""
        return sum((p * rational(f(x)) for x, p in self), Fraction(0))

    def probability(self, event: Callable[[Fraction], bool]) -> Fraction:
        return sum((p for x, p in self if event(x)), Fraction(0))

    def moment(self, k: int) -> Fraction:
        return self.expect(lambda x: x**k)

    def central_moment(self, k: int) -> Fraction:
        return self.expect(lambda x: (x - self.mean) ** k)

    @cached_property
    def mean(self) -> Fraction:
        return self.moment(1)

    @cached_property
    def variance(self) -> Fraction:
        return self.central_moment(2)

    @cached_property
    def levels(self) -> tuple[Fraction, ...]:
        """The distribution function at each value."""
        return tuple(accumulate(self.weights))

    def cdf(self, x: Number) -> Fraction:
        """P(X ≤ x)."""
        below = bisect_right(self.values, rational(x))
        return self.levels[below - 1] if below else Fraction(0)

    def quantile(self, u: Number) -> Fraction:
        """The least value x with P(X ≤ x) ≥ u."""
        if not 0 <= (level := rational(u)) <= 1:
            raise InputError(f"There is no quantile at {shown(level)}. Give a level from 0 to 1.")
        return self.values[bisect_left(self.levels, level)]

    def __repr__(self) -> str:
        return f"Law({{{', '.join(f'{literal(x)}: {literal(p)}' for x, p in self)}}})"

    def _repr_latex_(self) -> str | None:
        if len(self) > 12 or any(map(is_long, self.values + self.weights)):
            return None
        values, weights = (
            " & ".join(latex(formula(x)) for x in row) for row in (self.values, self.weights)
        )
        return (
            rf"$\begin{{array}}{{c|{'c' * len(self)}}} x & {values} \\ P & {weights} \end{{array}}$"
        )


def _merged(
    atoms: Mapping[Any, Number] | Iterable[tuple[Number, Number]],
) -> dict[Fraction, Fraction]:
    merged: dict[Fraction, Fraction] = {}
    for atom in atoms.items() if isinstance(atoms, Mapping) else atoms:
        if not isinstance(atom, tuple | list) or len(atom) != 2:
            raise InputError(
                f"{atom!r} is not a value with its probability. "
                "Write Law({value: probability}), or Law.uniform(values)."
            )
        x, p = rational(atom[0]), rational(atom[1])
        if p < 0:
            raise InputError(
                f"The value {shown(x)} has the weight {shown(p)}. Give weights from 0 up."
            )
        if p:
            merged[x] = merged[x] + p if x in merged else p
    return merged


def integer_sum(law: Law, n: int) -> tuple[list[Fraction], list[Any], Any]:
    """The values of an n-fold sum in order, their weights as FLINT integers, and the total weight.

    The weights are the coefficients of the n-th power of the generating polynomial. No fraction
    is reduced, which is where the time would go.
    """
    from flint import fmpz, fmpz_mpoly_ctx, fmpz_poly

    n, lowest = count(n, "The number of terms"), law.values[0]
    unit = lcm(*((x - lowest).denominator for x in law.values))
    total = lcm(*(p.denominator for p in law.weights))
    terms = {int((x - lowest) * unit): int(p * total) for x, p in law}
    span = gcd(*terms) or 1
    terms = {power // span: weight for power, weight in terms.items()}
    on_lattice, unordered = n * max(terms) + 1, comb(n + len(law) - 1, n)
    atoms = min(on_lattice, unordered)
    if atoms * n * total.bit_length() > MAX_BITS or atoms > MAX_PAIRS:
        raise InputError(
            f"The exact sum of {n:,} copies is too large to hold. Take fewer copies, or round the "
            "values and the probabilities to simpler fractions."
        )
    if on_lattice <= 2 * unordered:
        power = fmpz_poly([terms.get(k, 0) for k in range(max(terms) + 1)]) ** n
        found = [(k, weight) for k, weight in enumerate(power.coeffs()) if weight]
    else:  # Few points of the lattice can be reached, so keep the polynomial sparse.
        sparse = fmpz_mpoly_ctx.get(("z",)).from_dict({(k,): w for k, w in terms.items()}) ** n
        found = sorted((int(k), weight) for (k,), weight in sparse.terms())
    values = [n * lowest + Fraction(k * span, unit) for k, _ in found]
    return values, [weight for _, weight in found], fmpz(total) ** n


def kolmogorov(X: Law, Y: Law) -> Fraction:
    """The Kolmogorov distance sup |F_X − F_Y|.

    >>> kolmogorov(Law.bernoulli("1/2"), Law.bernoulli("1/3"))
    Fraction(1, 6)
    """
    return max(abs(X.cdf(x) - Y.cdf(x)) for x in X.values + Y.values)
