"""SGD on a fixed set of measurements, which it reuses, with restarts."""

import math
from typing import Any

import numpy as np
from scipy.linalg import norm
from scipy.linalg.blas import daxpy, ddot

from ..errors import InputError
from .inputs import at_least, checked_start, checked_tolerance, real_array, real_vector, root
from .rows import Rows
from .solution import SQUARED, Array, Solution, distance, misfit

_PATIENCE = 10  # Sweeps without a tenth off the residual, after which an attempt has stalled.
_FLOOR = 1e-14  # The residual at which double precision has little more to give.


def solve(
    A: Any,
    b: Any,
    *,
    start: Any = None,
    tolerance: float | None = None,
    restarts: int = 10,
    squared: bool = False,
    seed: int = 0,
) -> Solution:
    """Recover x up to sign from the m × d matrix A and b = |Ax|, or b = |Ax|² if `squared`.

    The first attempt begins at `start`, or at the origin. One that stalls above the tolerance is
    followed by another from a random point, up to `restarts` times.
    """
    a, b, rounding_of_a, rounding_of_b = _checked(A, b)
    tolerance = checked_tolerance(tolerance, max(rounding_of_a, rounding_of_b))
    start, attempts = checked_start(start, a.shape[1]), 1 + at_least("restarts", restarts, 0)
    rng = np.random.default_rng(at_least("seed", seed, 0))
    b, seen = root(b) if squared else b, a.any(axis=1)
    rows = Rows(a[seen], rounding_of_a)
    shortage = rows.shortage(rng)
    search = _Search(rows, b[seen], tolerance, rng)
    search.run(start, attempts)

    notes = [shortage] if shortage else []
    if search.residual > tolerance and not shortage:
        notes.append(_diagnosis(search, b[seen], attempts, squared))
    # No x moves a zero row's product, so b's part there stays in the residual.
    unseen = norm(b[~seen]) / (norm(b) or 1)
    if unseen > tolerance:
        row = np.argmax(np.abs(b) * ~seen)
        notes.append(
            f"Row {row} of A is zero but b is {b[row]:g} there, so b is noisy or out of step with "
            f"A. Without the zero rows the residual is {search.residual:.2g}."
        )
    residual = max(search.residual, float(unseen))
    return Solution(
        search.x, residual, tolerance, not shortage, search.steps, search.tried - 1, tuple(notes)
    )


def _checked(A: Any, b: Any) -> tuple[Array, Array, float, float]:
    a, rounding_of_a = real_array("A", A)
    if a.ndim != 2 or not a.size:
        raise InputError(
            f"A has shape {a.shape}. Give a matrix with a row for each measurement, and then b."
        )
    if 1 in a.shape and sum(length > 1 for length in getattr(b, "shape", ())) > 1:
        raise InputError(f"A has shape {a.shape} and b has shape {b.shape}. Give the matrix first.")
    b, rounding_of_b = real_vector("b", b)
    if b.size != len(a):
        mend = "Transpose A." if b.size == a.shape[1] else "Give one magnitude for each row."
        raise InputError(f"A has shape {a.shape}, but b has {b.size} entries. {mend}")
    if not a.any():
        raise InputError("Every row of A is zero, so b says nothing of x. Check the matrix.")
    return a, b, rounding_of_a, rounding_of_b


class _Search:
    """Attempts at one right-hand side. It works on y, with b scaled to a root mean square of 1."""

    def __init__(self, rows: Rows, b: Array, tolerance: float, rng: np.random.Generator) -> None:
        self.rows, self.tolerance, self.rng = rows, tolerance, rng
        with np.errstate(over="ignore"):
            self.b = b / rows.norms
        if not np.abs(self.b).max() < 1e300:
            raise InputError("b is over 1e300 times the size of its row of A. Rescale the data.")
        target = np.maximum(self.b, 0) / rows.gains
        self.scale = norm(target) / math.sqrt(b.size)
        self.target = target / (self.scale or 1)
        self.x, self.residual = np.zeros(len(rows.to_x)), misfit(np.zeros(b.size), self.b)
        self.steps, self.tried, self.ends = 0, 0, list[tuple[float, Array]]()

    def run(self, start: Array, attempts: int) -> None:
        # Beyond this size a start only costs time, and its products could overflow.
        size = np.abs(start).max()
        y = self.rows.to_y @ (start / (size or 1)) * (min(size / 1e100, self.scale) * 1e100)
        y /= self.scale or 1
        while self.tried < attempts and (not self.tried or self.residual > self.tolerance):
            y = self._settled(self._descended(y))
            x = self.rows.to_x @ y * self.scale
            residual = misfit(self.rows.unit @ x, self.b)
            self.ends.append((residual, y))
            if residual < self.residual:
                self.x, self.residual = x, residual
            self.tried += 1
            y = self.rng.standard_normal(y.size)

    def agreed(self) -> bool:
        """Whether the two best attempts ended at nearly one point."""
        if len(self.ends) < 2:
            return False
        (residual, y), (_, other) = sorted(self.ends, key=lambda end: end[0])[:2]
        return bool(distance(y, other) <= residual * norm(y))

    def _sweep(self, y: Array, eta: float) -> float:
        """Project y onto the nearer hyperplane of random measurements, 10d times or more."""
        white, d = self.rows.white, y.size
        chosen = self.rng.integers(len(white), size=max(10 * d, len(white) // 20, 100))
        for i, b in zip(chosen.tolist(), self.target[chosen].tolist(), strict=True):
            a = white[i]
            p = ddot(a, y)
            daxpy(a, y, d, eta * ((b if p >= 0 else -b) - p))
        self.steps += chosen.size
        return misfit(white @ y, self.target)

    def _descended(self, y: Array) -> Array:
        best, idle = misfit(self.rows.white @ y, self.target), 0
        while best > _FLOOR and idle < _PATIENCE:
            residual = self._sweep(y, 1.0)
            best, idle = (residual, 0) if residual < 0.9 * best else (best, idle + 1)
        return y

    def _settled(self, y: Array) -> Array:
        """Where no x fits exactly, full steps keep jumping about the best fit. Shrink them."""
        if misfit(self.rows.white @ y, self.target) > _FLOOR:
            for halvings in range(2, 14):
                self._sweep(y, 0.5 ** (halvings / 2))
        return y


def _diagnosis(search: _Search, b: Array, attempts: int, squared: bool) -> str:
    """Why no x was found that fits."""
    negative = norm(np.minimum(search.b, 0)) / norm(search.b)
    if negative > 0.3:
        return "Much of b is negative, so it does not hold magnitudes. Pass abs(b)."
    if not squared and search.residual > 0.01:
        other = _Search(search.rows, root(b), search.tolerance, search.rng)
        other.run(np.zeros(search.x.size), attempts)
        if other.residual < search.residual / 2 and (other.residual < 0.1 or other.agreed()):
            return f"{SQUARED} Solve again with --squared (squared=True in Python)."
    if search.residual < 0.05 or (search.residual < 0.4 and search.agreed()):
        return (
            f"b looks noisy or rounded: the best fit leaves {search.residual:.2g} of it "
            "unexplained. If you expect that much, raise the tolerance above it."
        )
    return (
        "No attempt came near a fit. There may be too few measurements for the algorithm, b may be "
        "very noisy, or its entries may not belong to these rows. Try more rows or more restarts."
    )
