"""SGD on a fixed set of measurements, which it reuses."""

import numpy as np
from scipy.linalg import norm
from scipy.linalg.blas import get_blas_funcs

from .phases import gaussian
from .rows import Rows
from .solution import Array, misfit

_PATIENCE = 10  # Sweeps without a tenth off the residual, after which an attempt has stalled.
_FLOOR = 1e-12  # The residual at which the signs are right, and least squares can take over.
_NEAR = 0.05  # The same for phases, which are never quite right.
_POOL = 2**21  # The entries of Q that are held at once, unless that is fewer than 10d rows.


def bulk(sizes: Array) -> float:
    """The size that four fifths of them stay within. A few outliers do not move it."""
    return float(np.quantile(sizes, 0.8, method="lower"))


class Descent:
    """SGD towards |Qy| = target, on unit rows. It draws from a pool of them if there are many."""

    def __init__(self, rows: Rows, target: Array, rng: np.random.Generator) -> None:
        self.rng, self.steps = rng, 0
        pool, size = rows.leverages > 0, max(10 * rows.rank, _POOL // rows.rank)
        if pool.sum() > size:  # By leverage, so that a row that alone sees a part of x gets in.
            odds = rows.leverages / rng.exponential(size=pool.size)
            pool = odds >= np.partition(odds, -size)[-size]
        gains = np.sqrt(rows.leverages[pool])
        self.unit, self.target = rows.take(pool), target[pool] / gains
        self.unit /= gains[:, None]
        self.handover = _NEAR if rows.matrix.is_complex else _FLOOR
        self._dot, self._add = get_blas_funcs(("dotc", "axpy"), (self.unit,))

    def random_start(self) -> Array:
        """A point that is about as long as the solution."""
        positive = self.target[self.target > 0]
        size = bulk(positive) if positive.size else 0.0
        return size * gaussian(self.rng, self.unit.shape[1], self.unit.dtype)

    def plain(self, y: Array) -> Array:
        """Full steps until they stall. Where no y fits they jump about, so then they shrink."""
        best, idle = self._misfit(y), 0
        while best > self.handover and idle < _PATIENCE:
            self._sweep(y)
            residual = self._misfit(y)
            best, idle = (residual, 0) if residual < 0.9 * best else (best, idle + 1)
        if best > self.handover:
            for halvings in range(2, 14):
                self._sweep(y, eta=0.5 ** (halvings / 2))
        return y

    def clipped(self, y: Array) -> Array:
        """Steps no longer than the bulk of the residuals, so that an outlier cannot throw y off."""
        size = norm(self.random_start()) / np.sqrt(y.size)
        longest = best = max(size, self._bulk(y))
        idle = 0
        while longest > _FLOOR * size and idle < _PATIENCE:
            self._sweep(y, longest=longest)
            longest = max(longest / 2, self._bulk(y))
            best, idle = (longest, 0) if longest < 0.9 * best else (best, idle + 1)
        return y

    def _sweep(self, y: Array, eta: float = 1.0, longest: float = np.inf) -> None:
        """Move y towards the nearest point that fits a random measurement, 10d times or more."""
        unit, dot, add, d = self.unit, self._dot, self._add, y.size
        conjugate = y.conj()  # It moves along the rows, where y would move along their conjugates.
        lower, upper = -float(longest), float(longest)
        chosen = self.rng.integers(len(unit), size=max(10 * d, len(unit) // 20, 100))
        for i, b in zip(chosen.tolist(), self.target[chosen].tolist(), strict=True):
            a = unit[i]
            p = dot(a, conjugate)
            size = abs(p)
            step = b - size
            if step > upper:
                step = upper
            elif step < lower:
                step = lower
            add(a, conjugate, d, eta * step * (p / size if size else 1.0))
        y[:] = conjugate.conj()
        self.steps += chosen.size

    def _misfit(self, y: Array) -> float:
        return misfit(self.unit @ y, self.target)

    def _bulk(self, y: Array) -> float:
        return bulk(np.abs(np.abs(self.unit @ y) - self.target))
