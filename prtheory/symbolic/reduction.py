"""An expectation over a batch, as a formula in expectations over one measurement.

A product of n batch means is a sum over n-tuples of measurements. Sort the tuples by which of their
members are the same measurement: a partition into m blocks occurs B(B − 1)…(B − m + 1) times in Bⁿ,
and its blocks are independent.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from math import perm, prod
from operator import add, mul

from ..errors import InputError
from ..formula import Expr, var
from ..formula.tree import fold, folded
from ..model import Model
from ..model.terms import ONE
from ..model.transition import BatchMean, Crossing, transition_of
from .failures import NoClosedForm
from .integrand import integrand, is_random

_MOST_FACTORS = 6
#: A coefficient for each product of a batch's statistics.
Polynomial = dict[tuple[str, ...], Expr]


class Irreducible(NoClosedForm):
    """The expectation over a batch is no formula in expectations over one measurement."""


@dataclass(frozen=True)
class Reduction:
    """The expectation is `outer`, whose variables stand for `means` and `crossings`."""

    outer: Expr
    means: dict[Expr, Expr]  #: an integrand for each
    crossings: dict[Expr, Crossing]  #: each is ⟨E ℓ·a, E ℓ'·a⟩


def reduced(model: Model, quantity: Expr) -> Reduction:
    expr, statistics = integrand(model, quantity), transition_of(model).statistics
    if not any(name.name in expr.variables for name in statistics):
        return Reduction(_name(0), {_name(0): expr}, {})
    if is_random(expr):
        raise InputError(
            f"A batch has many measurements, so E[{quantity}] is ambiguous. Ask for a formula in "
            "the increments, or for one in a single measurement."
        )
    batch, single, products = model.update.batch, [], []
    names: dict[Expr, Expr] = {}
    crossings: dict[Expr, Crossing] = {}

    def mean(factors: Sequence[Expr]) -> Expr:
        return names.setdefault(reduce(mul, factors), _name(len(names)))

    for monomial, coefficient in _multiplied_out(expr, {x.name for x in statistics}).items():
        factors = [statistics[var(name)] for name in monomial]
        if len(factors) == 1 and isinstance(factors[0], Crossing):
            crossings[var(monomial[0])] = factors[0]
            products.append(coefficient * var(monomial[0]))
            continue
        averaged = [factor.of for factor in factors if isinstance(factor, BatchMean)]
        if len(averaged) < len(factors):
            raise Irreducible("at finite d the measurements of a batch interact in it")
        for blocks in _partitions(averaged):
            share = Fraction(perm(batch, len(blocks)), batch ** len(averaged))
            weight = folded(share * coefficient)
            if len(blocks) <= 1:
                single.append(prod(averaged, start=weight))
            elif share:
                products.append(prod(map(mean, blocks), start=weight))
    outer = reduce(add, [mean([reduce(add, single)]), *products] if single else products)
    return Reduction(outer, {name: folded(f) for f, name in names.items()}, crossings)


def _name(i: int) -> Expr:
    return var(f"mean #{i}")


def _partitions(items: Sequence[Expr]) -> Iterator[list[list[Expr]]]:
    if not items:
        yield []
        return
    for blocks in _partitions(items[1:]):
        yield [[items[0]], *blocks]
        for i, block in enumerate(blocks):
            yield [*blocks[:i], [items[0], *block], *blocks[i + 1 :]]


def _multiplied_out(expr: Expr, names: set[str]) -> Polynomial:
    def combine(node: Expr, args: list[Polynomial]) -> Polynomial:
        if not node.variables & names:
            return {(): node}
        if node.op == "var":
            return {(node.name,): ONE}
        first, last, other = args[0], args[-1], node.args[-1]
        match node.op:
            case "add":
                return _sum(first, last)
            case "neg":
                return _product({(): -ONE}, first)
            case "sub":
                return _sum(first, _product({(): -ONE}, last))
            case "mul":
                return _product(first, last)
            case "div" if not other.variables & names:
                return _product(first, {(): 1 / other})
            case "pow" if other.is_integer and 0 < other.value <= _MOST_FACTORS:
                return reduce(_product, [first] * int(other.value))
        raise Irreducible("it is no polynomial in the means of the batch")

    return fold(expr, combine)


def _sum(a: Polynomial, b: Polynomial) -> Polynomial:
    return a | {key: folded(a[key] + x) if key in a else x for key, x in b.items()}


def _product(a: Polynomial, b: Polynomial) -> Polynomial:
    total: Polynomial = {}
    for one, x in a.items():
        for other, y in b.items():
            if len(one + other) > _MOST_FACTORS:
                raise Irreducible(f"it multiplies more than {_MOST_FACTORS} means of the batch")
            coefficient = y if x is ONE else x if y is ONE else folded(x * y)
            total = _sum(total, {tuple(sorted(one + other)): coefficient})
    return total
