"""`solve`: fit x to a fixed set of measurements, judge the fit, and say what would help."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.linalg import norm
from threadpoolctl import threadpool_limits

from ..errors import InputError
from .advice import on_large_error, on_no_fit
from .inputs import at_least, checked_magnitudes, checked_start, numeric_array
from .matrix import Matrix
from .problem import Problem
from .rows import Rows
from .solution import Array, Solution


def solve(
    A: Any,
    b: Any,
    *,
    start: Any = None,
    tolerance: float | None = None,
    max_error: float | None = None,
    restarts: int = 10,
    squared: bool = False,
    complex: bool = False,
    seed: int = 0,
) -> Solution:
    """Recover x up to sign from the m × d matrix A and b = |Ax|, or b = |Ax|² if `squared`.

    x is complex, and found up to a global phase, if A has a complex type or `complex` is true.

    The first attempt begins at `start`, or at the origin. One that stalls above the tolerance is
    followed by another from a random point, up to `restarts` times. If none fits, they are made
    again without the gross outliers of b. The result has converged if it fits, no other x does,
    and its relative error is at most `max_error`.

    >>> import numpy as np
    >>> A = np.random.default_rng(0).standard_normal((30, 3))
    >>> found = solve(A, abs(A @ [1, 2, 3]))
    >>> found.converged, abs(found.x).round(6).tolist()
    (True, [1.0, 2.0, 3.0])
    """
    matrix, b, rounding_of_b = _checked(A, b, complex)
    start, seed = checked_start(start, matrix.d, matrix.dtype), at_least("seed", seed, 0)
    attempts = 1 + at_least("restarts", restarts, 0)
    # On a small matrix, threads spend more time waiting for each other than they save.
    with threadpool_limits(1 if matrix.m * matrix.d**2 < 10**10 else None, "blas"):
        problem = Problem(
            rows=Rows(matrix, matrix.seen),
            b=b,
            rounding_of_b=rounding_of_b,
            start=start,
            attempts=attempts,
            seed=seed,
            squared=squared,
            tolerance=tolerance,
            max_error=max_error,
        )
        return _with_zero_rows(_with_advice(problem.solved(), problem), problem)


def _with_advice(solution: Solution, problem: Problem) -> Solution:
    if solution.residual > solution.tolerance and not problem.rows.shortage:
        return replace(solution, notes=(on_no_fit(problem, solution), *solution.notes))
    if solution.determined and not solution.converged:
        return replace(solution, notes=(on_large_error(problem, solution), *solution.notes))
    return solution


def _checked(A: Any, b: Any, complex_x: bool) -> tuple[Matrix, Array, float]:
    a, rounding_of_a = numeric_array("A", A)
    if a.ndim != 2 or 0 in a.shape:
        raise InputError(
            f"A has shape {a.shape}. Give a matrix with a row for each measurement, and then b."
        )
    if 1 in a.shape and sum(length > 1 for length in getattr(b, "shape", ())) > 1:
        raise InputError(f"A has shape {a.shape} and b has shape {b.shape}. Give the matrix first.")
    b, rounding_of_b = checked_magnitudes(b)
    if b.size != a.shape[0]:
        mend = "Transpose A." if b.size == a.shape[1] else "Give one magnitude for each row."
        raise InputError(f"A has shape {a.shape}, but b has {b.size} entries. {mend}")
    return Matrix(a, rounding_of_a, complex_x), b, rounding_of_b


def _with_zero_rows(solution: Solution, problem: Problem) -> Solution:
    """No x moves a zero row's product, so b's part there stays in the residual."""
    b, zero = problem.magnitudes, ~problem.rows.kept
    unseen = float(norm(b * zero) / (norm(np.delete(b, solution.skipped)) or 1))
    if unseen <= solution.tolerance:
        return replace(solution, residual=max(solution.residual, unseen))
    row = np.argmax(np.abs(b) * zero)
    note = (
        f"Row {row} of A is zero but b is {b[row]:g} there, so b is noisy or out of step with A. "
        f"Leave out the zero rows: without them the residual is {solution.residual:.2g}."
    )
    return replace(solution, residual=max(solution.residual, unseen), notes=(note, *solution.notes))
