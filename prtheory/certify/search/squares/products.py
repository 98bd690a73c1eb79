"""Identities that need no solver: positive combinations of products of the sides."""

from collections.abc import Iterator, Sequence
from itertools import combinations, combinations_with_replacement, islice
from math import comb

from flint import fmpq, fmpq_mat, fmpq_mpoly_ctx

from ...budget import Budget
from ...kernel.algebra import Polynomial
from .simplex import Vector, combination
from .system import Side, System, Term, unknowns
from .writing import is_absurd

_MOST_PRODUCTS, _MOST_FRAMES, _MOST_COEFFICIENTS = 70, 12, 2000


def farkas(system: System, budget: Budget) -> list[Term] | None:
    """A combination of the sides themselves. For a linear goal that is true, there is one."""
    return _absurdity(system, [(), (system.denial,), *((side,) for side in system.sides)], budget)


def handelman(system: System, sides: Sequence[Side], budget: Budget) -> list[Term] | None:
    """A combination of products of the sides, up to the goal's degree, if they are few."""
    degree = int(system.denial.polynomial.total_degree())
    if degree < 2 or not sides or comb(len(sides) + degree, degree) > _MOST_PRODUCTS:
        return None
    products = [
        product
        for count in range(degree + 1)
        for product in combinations_with_replacement(sides, count)
        if sum(side.polynomial.total_degree() for side in product) <= degree
    ]
    return _absurdity(system, [(system.denial,), *products], budget)


def _absurdity(
    system: System, products: Sequence[tuple[Side, ...]], budget: Budget
) -> list[Term] | None:
    """Weights that make the products add up to 0, with a strict one among them."""
    columns = []
    for sides in products:
        columns.append(column := dict(system.product(sides).terms()))
        budget.spend((len(column) + 10 * len(sides)) // 20)
        if all(side.strict for side in sides):
            column["strict"] = fmpq(1)
    weights = combination(columns, {"strict": fmpq(1)}, budget)
    if weights is None:
        return None
    return [Term(weight, products[j], system.one) for j, weight in weights.items()]


def essential(system: System, sides: Sequence[Side], budget: Budget) -> list[Side]:
    """The sides without those that are positive combinations of the others."""
    vectors: dict[Side, Vector] = {side: dict(side.polynomial.terms()) for side in sides}
    one = dict(system.one.terms())
    for side in reversed(sides):
        budget.spend()
        others = [vector for other, vector in vectors.items() if other is not side]
        if combination([one, *others], vectors[side], budget) is not None:
            del vectors[side]
    return list(vectors)


def in_a_frame(system: System, sides: Sequence[Side], budget: Budget) -> list[Term] | None:
    """The goal has no negative coefficient when linear sides are taken as its coordinates.

    The coordinates are projective, and the number 1 may be one of them. So they can describe an
    orthant or a simplex.
    """
    f = -system.denial.polynomial
    linear = [side for side in sides if side.polynomial.total_degree() == 1]
    used = sorted(unknowns(f, *(side.polynomial for side in linear)))
    size = comb(len(used) + max(int(f.total_degree()), 0), len(used))
    if size > _MOST_COEFFICIENTS or f.is_constant():
        return None
    one = Side(system.one, system.one, strict=True, sources=())
    for frame in islice(_frames(system, [one, *linear], used), _MOST_FRAMES):
        budget.spend(1 + size // 50)
        expanded = _expanded(f, used, frame[1])
        if all(coefficient > 0 for coefficient in expanded.coeffs()):
            terms = [Term(fmpq(1), (system.denial,), system.one)]
            for powers, coefficient in expanded.terms():
                factors = [side for side, n in zip(frame[0], powers, strict=True) for _ in range(n)]
                terms.append(Term(coefficient, tuple(factors), system.one))
            if any(map(is_absurd, terms)):
                return terms
    return None


def _frames(
    system: System, sides: Sequence[Side], used: Sequence[int]
) -> Iterator[tuple[Sequence[Side], fmpq_mat]]:
    """Bases of the affine functions, each with the matrix that gives 1 and the unknowns in it."""
    monomials = [each.monomial(0) for each in (system.one, *map(system.ring.gen, used))]
    rows = {side: [side.polynomial[powers] for powers in monomials] for side in sides}
    for frame in islice(combinations(sides, len(monomials)), 10 * _MOST_FRAMES):
        matrix = fmpq_mat([rows[side] for side in frame])
        if matrix.det():
            yield frame, matrix.inv()


def _expanded(f: Polynomial, used: Sequence[int], matrix: fmpq_mat) -> Polynomial:
    """f, made homogeneous, in the coordinates of a frame."""
    ring, degree = fmpq_mpoly_ctx.get(("u", len(used) + 1), "lex"), f.total_degree()
    homogeneous = ring.from_dict(
        {(degree - sum(powers), *(powers[i] for i in used)): c for powers, c in f.terms()}
    )
    units = [u.monomial(0) for u in ring.gens()]
    forms = [ring.from_dict(dict(zip(units, row, strict=True))) for row in matrix.tolist()]
    return homogeneous.compose(*forms)
