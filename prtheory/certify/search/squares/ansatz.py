"""The shape of an identity of a given degree: which products of sides, times which squares."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, combinations_with_replacement, product
from math import comb
from typing import NamedTuple

from ...kernel.algebra import Polynomial
from .system import Powers, Side, System, unknowns

_MOST_PRODUCTS, _MOST_MONOMIALS = 48, 1500


class Block(NamedTuple):
    """(product of the sides)·(a sum of squares of combinations of the basis)"""

    sides: tuple[Side, ...]
    basis: Sequence[Polynomial]


def is_homogeneous(system: System, polynomial: Polynomial) -> bool:
    return len(system.degrees(polynomial)) == 1


def blocks(system: System, sides: Sequence[Side], degree: int) -> list[Block] | None:
    """The blocks of an identity of that degree, or None if they are far too many.

    If everything is homogeneous, so is the identity. If changes of sign leave everything as it is,
    monomials that they treat differently go to different blocks.
    """
    polynomials = [each.polynomial for each in (system.denial, *sides)]
    used = unknowns(*polynomials)
    for divisor in reversed(system.divisors):
        leading = system.ring.term(exp_vec=divisor.polynomial.monomial(0))
        if unknowns(divisor.polynomial if divisor.cofactors else leading) & used:
            polynomials.append(divisor.polynomial)
            used |= unknowns(divisor.polynomial)
    if comb(len(used) + degree // 2, len(used)) > _MOST_MONOMIALS:
        return None
    homogeneous = all(is_homogeneous(system, each) for each in polynomials)
    parities = _echelon(_parity(powers) for each in polynomials for powers in each.monoms())
    monomials = list(_monomials(system, sorted(used), degree // 2))
    degrees = {side: max(system.degrees(side.polynomial)) for side in (system.denial, *sides)}

    found = []
    for factors in _products(sides, degrees, degree):
        for chosen in (factors, (system.denial, *factors)):
            room = degree - sum(degrees[side] for side in chosen)
            classes: dict[int, list[Polynomial]] = {}
            for monomial, parity, n in monomials:
                if 2 * n == room or (2 * n < room and not homogeneous):
                    classes.setdefault(_modulo(parity, parities), []).append(monomial)
            if classes and system.product(chosen):
                found += [Block(chosen, basis) for basis in classes.values()]
    return found


def _products(sides: Sequence[Side], degrees: dict[Side, int], most: int) -> list[tuple[Side, ...]]:
    """Products of distinct sides, with as many factors as keeps them few."""
    found: list[tuple[Side, ...]] = [()]
    for count in range(1, len(sides) + 1):
        more = [c for c in combinations(sides, count) if sum(degrees[side] for side in c) <= most]
        if not more or (count > 1 and len(found) + len(more) > _MOST_PRODUCTS):
            break
        found += more
    return found


def _monomials(system: System, used: list[int], most: int) -> Iterator[tuple[Polynomial, int, int]]:
    """The reduced monomials, each with its parity and degree. The number 1 comes last."""
    gens = [system.ring.gen(i) for i in used]
    roots = [x for x in gens if system.degrees(x) == {0}]
    others = [x for x in gens if x not in roots]
    for n in range(most, -1, -1):
        for factors in combinations_with_replacement(others, n):
            for numbers in product(*[(root, system.one) for root in roots]):
                monomial = system.one
                for factor in (*factors, *numbers):
                    monomial = monomial * factor
                if system.reduced(monomial) == monomial:
                    yield monomial, _parity(monomial.monomial(0)), n


def _parity(powers: Powers) -> int:
    """The powers modulo 2, as the bits of a number."""
    return sum(int(n % 2) << i for i, n in enumerate(powers))


def _echelon(vectors: Iterable[int]) -> list[int]:
    """A basis of the span over the field with two elements."""
    basis: list[int] = []
    for vector in vectors:
        if rest := _modulo(vector, basis):
            basis = sorted([*basis, rest], reverse=True)
    return basis


def _modulo(vector: int, basis: Sequence[int]) -> int:
    for each in basis:
        vector = min(vector, vector ^ each)
    return vector
