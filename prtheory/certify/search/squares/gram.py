"""From equations on Gram matrices to an identity: solve, reduce to a face, round and factor."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from flint import fmpq, fmpq_mat
from scipy.linalg import qr

from ...budget import Budget
from ...kernel.algebra import Polynomial
from .ansatz import Block
from .equations import Equations, unit_scale
from .faces import Rows, ranges
from .semidefinite import Array, most_definite, unpacked
from .system import System, Term

_MOST_SOLVES = 6
_DEFINITE = 1e-11  # the least margin at which rounding is tried
_RANK = 1e-11  # A smaller share of the largest column counts as 0.
_MOST_BITS = 6000  # of a number in a certificate
_DIGITS = (1, 2, 3, 4, 6, 8, 10, 12)


def sum_of_squares(system: System, equations: Equations, budget: Budget) -> list[Term] | None:
    """Terms that add up to 0 exactly, with the goal's negation in one of them."""

    def attempts(face: Equations) -> Iterator[list[Term] | None]:
        """What comes of each run of the solver, on this face and then on smaller ones."""
        floats = _floats(face)
        solution = most_definite(floats, face.sizes, budget, face.cost)
        definite = solution is not None and solution.margin > _DEFINITE
        yield _rounded(face, floats, solution.matrices, budget) if solution and definite else None
        for bases in islice(ranges(solution.matrices, budget), 3) if solution else ():
            smaller = Equations(system, _restricted(face.blocks, bases), budget)
            if smaller.rows:
                yield from attempts(smaller)

    return next(filter(None, islice(attempts(equations), _MOST_SOLVES)), None)


def _floats(equations: Equations) -> Array:
    matrix = np.zeros((len(equations.rows), len(equations.columns)))
    for j, column in enumerate(equations.columns):
        for powers, entry in column.items():
            matrix[equations.rows[powers], j] = int(entry.p) / int(entry.q)
    return matrix


def _restricted(shape: Sequence[Block], bases: Sequence[Rows]) -> list[Block]:
    """The blocks in new bases. A number goes last, so that its square is a term by itself."""
    found = []
    for (sides, basis), rows in zip(shape, bases, strict=True):
        new = sorted((_combined(row, basis) for row in rows), key=lambda each: each.is_constant())
        found.append(Block(sides, [each * unit_scale(each) for each in new]))
    return found


def _rounded(
    equations: Equations, floats: Array, matrices: Sequence[Array], budget: Budget
) -> list[Term] | None:
    """Round the entries, as coarsely as will do, and mend a few so that the equations hold."""
    columns = _independent(floats)
    rows = _independent(floats[:, columns].T)
    square = np.ix_(rows, columns)
    budget.spend(floats.size // 500)
    if len(rows) != len(columns):
        return None
    entries = np.concatenate([each[np.tril_indices(len(each))] for each in matrices])
    entries -= np.linalg.lstsq(floats, floats @ entries)[0]
    for digits in _DIGITS:
        budget.spend(1 + len(entries) // 100)
        whole = np.rint(entries * 10**digits / (np.abs(entries).max() or 1))
        near = whole.copy()
        near[columns] -= np.linalg.solve(floats[square], floats[rows] @ whole)
        if all(np.linalg.eigvalsh(each)[0] > 1e-3 for each in unpacked(near, equations.sizes)):
            values = _mended(equations, [fmpq(int(x)) for x in whole], rows, columns)
            return _completed_squares(equations, values, budget) if values else None
    return None


def _independent(matrix: Array) -> list[int]:
    """Columns that are a well-conditioned basis of the others."""
    triangle, order = qr(matrix, mode="r", pivoting=True)
    diagonal = np.abs(np.diag(triangle))
    return sorted(order[: np.sum(diagonal > _RANK * diagonal[0])].tolist())


def _mended(
    equations: Equations, values: list[fmpq], rows: Sequence[int], columns: Sequence[int]
) -> list[fmpq] | None:
    """An exact solution that differs from the values only in these columns."""
    monomials = list(equations.rows)
    square = [[equations.columns[j].get(monomials[i], 0) for j in columns] for i in rows]
    errors = equations.errors(values)
    try:
        changes = fmpq_mat(square).solve(fmpq_mat([[errors[i]] for i in rows]))
    except ZeroDivisionError:
        return None
    for j, change in zip(columns, changes.entries(), strict=True):
        values[j] -= change
    return None if any(equations.errors(values)) else values


def _completed_squares(
    equations: Equations, values: Sequence[fmpq], budget: Budget
) -> list[Term] | None:
    """The terms for matrices with these entries, by L·D·Lᵀ, if they are definite."""
    terms, entries = [], iter(values)
    for (sides, basis), scale in zip(equations.blocks, equations.scales, strict=True):
        n = len(basis)
        lower = [[next(entries) for _ in range(i + 1)] for i in range(n)]
        for k in range(n):
            budget.spend((n - k) ** 2 // 50)
            if (pivot := lower[k][k]) <= 0 or pivot.height_bits() > _MOST_BITS:
                return None
            column = [lower[i][k] / pivot for i in range(k, n)]
            terms.append(Term(pivot * scale, sides, _combined(column, basis[k:])))
            for i in range(k + 1, n):
                for j in range(k + 1, i + 1):
                    lower[i][j] -= lower[i][k] * column[j - k]
    return terms


def _combined(coefficients: Sequence[int | fmpq], basis: Sequence[Polynomial]) -> Polynomial:
    return sum(c * each for c, each in zip(coefficients, basis, strict=True) if c)
