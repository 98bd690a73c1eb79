"""The search for an x that fits b: attempts, restarts, and the skipping of gross outliers."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import norm

from ..errors import InputError
from .descent import Descent, bulk
from .matrix import nonzero
from .phases import TINY
from .polish import polished, refined
from .reflections import reflected
from .rows import Rows
from .solution import Array, misfit

_GROSS = 8  # A residual is gross if it is this many times the bulk of them.


@dataclass(frozen=True, eq=False)
class Fit:
    """An x, and how well it fits b on the rows that it was fitted to."""

    rows: Rows
    x: Array
    residual: float

    @property
    def skipped(self) -> NDArray[Any]:
        return np.flatnonzero(self.rows.matrix.seen & ~self.rows.kept)


def scaled(rows: Rows, b: Array) -> tuple[Array, float]:
    """The target for |Qy|, with norm 1, and the factor that takes such a y to the scale of b."""
    with np.errstate(over="ignore"):
        target = np.maximum(b, 0) * rows.weights
    if not target.max() < 1e300:
        raise InputError("b is over 1e300 times the size of its row of A. Rescale the data.")
    scale = float(norm(target)) or 1.0
    return target / scale, scale


class Fitter:
    """Attempts at one right-hand side. The first is from `start`, the others from random points."""

    def __init__(
        self, rows: Rows, b: Array, tolerance: float, start: Array, attempts: int, seed: int
    ) -> None:
        self.rows, self.b, self.tolerance, self.attempts = rows, b, tolerance, attempts
        self.target, self.scale = scaled(rows, b)
        self.descent, self.restarts = Descent(rows, self.target, np.random.default_rng(seed)), 0
        # Beyond this size a start only costs time, and its products could overflow.
        size = max(np.abs(start).max(), TINY)
        direction = rows.to_y @ (start / size)
        self._first = direction * (min(size / 1e100, self.scale) * 1e100 / self.scale)

    def with_every_row(self) -> Fit:
        """The first fit within the tolerance, or else the best."""
        best = self._fit(self.rows, np.zeros(self.rows.matrix.d, self.rows.matrix.dtype))
        for attempt, start in enumerate(self._starts()):
            if best.residual <= self.tolerance:
                break
            if attempt > 0 and self._has_many_minima:
                start = reflected(self.rows, self.target, self.rows.times(start), steps=300)
            x, self.restarts = self._x(self.descent.plain(start)), attempt
            # The descent leaves a complex x too early to tell how well it will fit.
            if self.rows.matrix.is_complex or self._fit(self.rows, x).residual < best.residual:
                best = min(self._finished(self.rows, x), best, key=lambda fit: fit.residual)
        return best

    def without_outliers(self) -> Iterator[Fit]:
        """Fits that skip the rows with gross residuals, if those are few. Each skips other rows."""
        most, seen = most_skipped(self.rows), set()
        for start in self._starts() if most else ():
            y = self.descent.clipped(start)
            gaps = np.abs(np.abs(self.rows.times(y)) - self.target)
            negligible = self.tolerance * norm(y) / np.sqrt(self.rows.count)
            limit = _GROSS * max(bulk(gaps[self.rows.kept]), negligible)
            gross = np.flatnonzero((gaps > limit) | self._negative(limit))
            if gross.size <= most and gross.tobytes() not in seen:
                fit = self._finished(
                    self.rows.without(gross) if gross.size else self.rows, self._x(y)
                )
                if gross.size or fit.residual <= self.tolerance:
                    seen.add(gross.tobytes())
                yield fit

    @property
    def _has_many_minima(self) -> bool:
        """Few complex rows, or masks on a peaked x, trap SGD from most starts."""
        return self.rows.matrix.is_complex and self.rows.count <= 20 * self.rows.rank

    def _starts(self) -> Iterator[Array]:
        yield self._first.copy()
        for _ in range(self.attempts - 1):
            yield self.descent.random_start()

    def _negative(self, limit: float) -> NDArray[np.bool_]:
        """The entries of b that are too far below zero for noise."""
        return self.b * self.rows.weights < -limit * self.scale

    def _finished(self, rows: Rows, x: Array) -> Fit:
        target, scale = scaled(rows, self.b)
        y = refined(rows, target, polished(rows, target, rows.to_y @ (x / scale)))
        return self._fit(rows, rows.to_x @ y * scale)

    def _x(self, y: Array) -> Array:
        x: Array = self.rows.to_x @ y * self.scale
        return x

    def _fit(self, rows: Rows, x: Array) -> Fit:
        units = rows.kept / nonzero(rows.matrix.norms)
        return Fit(rows, x, misfit(rows.matrix.times(x) * units, self.b * units))


def most_skipped(rows: Rows) -> int:
    """A tenth of the rows, or one. As many again must be to spare, to outvote them."""
    spare = rows.count - rows.fewest
    return max(0, min(max(1, rows.count // 10), spare // 2))
