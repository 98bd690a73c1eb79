"""SGD on a fixed set of measurements, which it reuses, and the least squares that finish it."""

import numpy as np
from scipy.linalg import norm
from scipy.linalg.blas import daxpy, ddot

from .rows import Rows
from .solution import Array, misfit

_PATIENCE = 10  # Sweeps without a tenth off the residual, after which an attempt has stalled.
_FLOOR = 1e-12  # The residual at which the signs are right, and least squares can take over.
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

    def random_start(self) -> Array:
        """A point that is about as long as the solution."""
        positive = self.target[self.target > 0]
        size = bulk(positive) if positive.size else 0.0
        return self.rng.normal(scale=size, size=self.unit.shape[1:])

    def plain(self, y: Array) -> Array:
        """Full steps until they stall. Where no y fits they jump about, so then they shrink."""
        best, idle = self._misfit(y), 0
        while best > _FLOOR and idle < _PATIENCE:
            self._sweep(y)
            residual = self._misfit(y)
            best, idle = (residual, 0) if residual < 0.9 * best else (best, idle + 1)
        if best > _FLOOR:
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
        """Move y towards the nearer hyperplane of random measurements, 10d times or more."""
        unit, d = self.unit, y.size
        chosen = self.rng.integers(len(unit), size=max(10 * d, len(unit) // 20, 100))
        for i, b in zip(chosen.tolist(), self.target[chosen].tolist(), strict=True):
            a = unit[i]
            p = ddot(a, y)
            step = (b if p >= 0 else -b) - p
            if not -longest <= step <= longest:
                step = longest if step > 0 else -longest
            daxpy(a, y, d, eta * step)
        self.steps += chosen.size

    def _misfit(self, y: Array) -> float:
        return misfit(self.unit @ y, self.target)

    def _bulk(self, y: Array) -> float:
        return bulk(np.abs(np.abs(self.unit @ y) - self.target))


def polished(rows: Rows, target: Array, y: Array, rounds: int = 30) -> Array:
    """Least squares with the signs of Qy, again while that helps. y may hold many columns."""
    before = np.inf
    for _ in range(rounds):
        products = rows.times(y)
        gaps = np.copysign(target, products.T).T - products
        now = np.linalg.norm(gaps, axis=0)
        if np.all(now >= 0.999 * before):
            break
        y, before = y + rows.coordinates(gaps), np.minimum(now, before)
    return y
