"""The call of the semidefinite solver, Clarabel. Its answers are hints, in floating point."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import NamedTuple

import clarabel
import numpy as np
from numpy.typing import NDArray

from ...budget import Budget

Array = NDArray[np.float64]
_TOLERANCE, _MOST_ITERATIONS, _USUAL_ITERATIONS = 1e-12, 40, 15


class Solution(NamedTuple):
    margin: float  #: the least eigenvalue
    matrices: list[Array]


def most_definite(
    equations: Array, sizes: Sequence[int], budget: Budget, cost: int
) -> Solution | None:
    """Symmetric matrices of total trace 1 that solve the equations, with the largest margin.

    The equations are homogeneous, with a column for each entry of each lower triangle, by rows.
    The solver gets the dual problem, which has fewer unknowns: the least λ for which
    Z = λ·I + Σ yᵢ·(equation i) is semidefinite and has trace 1.
    """
    triangles = [np.tril_indices(n) for n in sizes]
    identity = np.concatenate([i == j for i, j in triangles]).astype(float)
    stretch = np.where(identity, 1, np.sqrt(2))  # The solver's entries off the diagonal have it.
    rows = equations / stretch
    rows = rows[rows.any(axis=1)]  # A row can underflow.
    z = np.vstack([identity, rows / np.abs(rows).max(axis=1, keepdims=True)])
    count = len(z)

    settings = clarabel.DefaultSettings()
    settings.verbose = settings.chordal_decomposition_enable = False
    settings.time_limit = budget.seconds_left
    settings.max_threads, settings.max_iter = 1, _MOST_ITERATIONS
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = _TOLERANCE
    cones = [clarabel.PSDTriangleConeT(n) if n > 1 else clarabel.NonnegativeConeT(1) for n in sizes]
    solver = clarabel.DefaultSolver(
        _sparse(np.zeros((count, count))),
        [1.0] + [0.0] * (count - 1),
        _sparse(np.column_stack([z @ identity, -z])),
        [1.0] + [0.0] * len(identity),
        [clarabel.ZeroConeT(1), *cones],
        settings,
    )

    try:
        found = solver.solve()
    except BaseException as error:  # A numerical failure in Rust arrives as no `Exception`.
        if type(error).__name__ != "PanicException":
            raise
        return None
    budget.spend(cost * found.iterations // _USUAL_ITERATIONS)
    dual = np.array(found.z)
    if "Infeasible" in str(found.status) or not np.isfinite(dual).all() or found.x[0] < -1e-6:
        return None
    margin = -dual[0]
    entries = dual[1:] / stretch + margin * identity
    return Solution(margin, unpacked(entries, sizes))


def unpacked(entries: Array, sizes: Sequence[int]) -> list[Array]:
    """Symmetric matrices from the entries of their lower triangles."""
    matrices, start = [], 0
    for n in sizes:
        matrix, (i, j) = np.zeros((n, n)), np.tril_indices(n)
        matrix[i, j] = matrix[j, i] = entries[start : start + len(i)]
        matrices.append(matrix)
        start += len(i)
    return matrices


def _sparse(columns: Array) -> SimpleNamespace:
    """The matrix with these columns, in the fields that Clarabel reads from a SciPy matrix."""
    column, row = np.nonzero(columns)
    return SimpleNamespace(
        shape=columns.shape[::-1],
        data=columns[column, row].tolist(),
        indices=row.tolist(),
        indptr=np.searchsorted(column, np.arange(len(columns) + 1)).tolist(),
        has_canonical_format=True,
    )
