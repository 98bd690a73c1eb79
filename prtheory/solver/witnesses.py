"""Runs that watch a stream, to learn in O(d) memory whether it determines x, and how well."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import norm
from scipy.linalg.blas import daxpy

from .batch import solve
from .solution import Array, distance

COUNT = 32
_KNOCKS = (1.0, 0.3)  # Their sizes in turn, over the norm of the run.
_KEPT = 2**16  # The most entries of the latest rows that are kept.
QUORUM = 20  #: the witnesses that must have reached the estimate


class Witnesses:
    """SGD from independent random starts. If two solutions fit, they part between the two.

    Runs on the same rows tend to merge. So each, once it nearly fits, is knocked off in a direction
    of its own, and counts only when it has settled again. With a small d they may still all meet
    by chance, but then the latest rows take little room, and `solve` can look at them.

    A probe fits b = 0. It shrinks at the rate of the direction that the rows see least.
    """

    def __init__(self, d: int, tolerance: float, rng: np.random.Generator) -> None:
        self.runs, self.probe = rng.standard_normal((COUNT, d)), rng.standard_normal(d)
        self.probe /= norm(self.probe)
        self._screen = rng.standard_normal(d)
        # The shadows on the screen of the first 2d − 1 different rows.
        self._shadows, self._different = np.full(2 * d - 1, np.nan), 0
        self._near, self._knocks = max(0.02, 3 * tolerance), np.zeros(COUNT, int)
        self._latest = np.zeros((min(_KEPT // d, 2048), d + 1)) if 6 * d**2 <= _KEPT else None
        self._rng, self._best, self._best_at = rng, math.inf, 0.0
        self._steps, self._shrunk = 0, 0.0  # The probe's log length, which is kept apart.
        self._unit = 0.0  # The runs work on x/unit, where the first b that is not 0 is the unit.
        self._gaps, self._size, self._count = np.zeros(COUNT), 0.0, 0

    def step(self, a: Array, b: float) -> None:
        """Take a measurement with a unit row."""
        if self._latest is not None:
            self._latest[self._steps % len(self._latest)] = np.append(a, b)
        self._unit = self._unit or abs(b)
        if self._unit:
            b, products = b / self._unit, np.vecdot(self.runs, a)
            moves = np.copysign(b, products) - products
            for run, move in zip(self.runs, moves.tolist(), strict=True):
                daxpy(a, run, a.size, move)
            self._gaps, self._size = np.hypot(self._gaps, moves), math.hypot(self._size, b)
        self._count += 1
        self._steps += 1
        self.probe -= (a @ self.probe) * a
        if self._different < self._shadows.size:
            shadow = abs(a @ self._screen)
            if not np.any(np.abs(self._shadows - shadow) < 1e-10):
                self._shadows[self._different] = shadow
                self._different += 1

    def start_test(self) -> None:
        """Knock off the runs that are due, and forget the residuals so far."""
        due = (self.residuals() < self._near) & (self._knocks < len(_KNOCKS))
        for i in np.flatnonzero(due):
            direction = self._rng.standard_normal(self.probe.size)
            size = _KNOCKS[self._knocks[i]] * norm(self.runs[i])
            self.runs[i] += size * direction / norm(direction)
            self._knocks[i] += 1
        if (typical := float(np.median(self.residuals()))) < self._best / 2:
            self._best, self._best_at = typical, self._log_length()
        self._gaps, self._size, self._count = np.zeros(COUNT), 0.0, 0
        self._shrunk = self._log_length()
        self.probe /= norm(self.probe) or 1

    def _log_length(self) -> float:
        return self._shrunk + math.log(max(norm(self.probe), 1e-16))

    def spanned(self) -> bool:
        """Whether the rows have reached every direction, and 2d − 1 of them differed."""
        enough = self._different == self._shadows.size
        return enough and self._log_length() < math.log(1e-6)

    def stalled(self) -> bool:
        """Whether the probe has shrunk a millionfold since their residuals last halved."""
        return self._log_length() < self._best_at + math.log(1e-6)

    def condition(self, x: Array) -> float:
        """The relative error of x for each unit of relative noise in b. The rows must span."""
        if not x.any():
            return 0.0
        # A step takes σ²/2 off the probe's log length, where σ is the least singular value of the
        # rows' root mean square. The estimate is halved, as the probe's first steps are faster.
        sigma = math.sqrt(min(-2 * self._log_length() / self._steps, 1)) / 2
        return self._size / math.sqrt(self._count) / sigma / float(norm(x / self._unit))

    def distances(self, x: Array) -> Array:
        """How far each witness is from ±x, over ‖x‖."""
        if not self._unit:  # Every b was 0, and only the origin fits.
            return np.zeros(COUNT)
        x = x / self._unit
        size = norm(x) or 1
        return np.array([distance(run, x) / size for run in self.runs])

    def residuals(self) -> Array:
        """Each witness's residual on the rows of this test, as they came."""
        return self._gaps / (self._size or 1)

    def settled(self, residual: float) -> NDArray[np.bool_]:
        """Which runs have been knocked off, and are back within this residual."""
        return np.asarray((self._knocks == len(_KNOCKS)) & (self.residuals() <= residual))

    def rival_on_latest(self, x: Array, tolerance: float) -> Array | None:
        """A second solution of the latest rows, if they were kept and have one."""
        if self._latest is None:
            return None
        rows, b = self._latest[:, :-1], self._latest[:, -1]
        found = solve(rows, b, start=x, tolerance=tolerance, restarts=0)
        if found.rival is None:
            return None
        return max(
            found.rival, found.x, key=lambda each: distance(each / self._unit, x / self._unit)
        )

    def estimate(self, i: int) -> Array:
        found: Array = self.runs[i] * self._unit
        return found
