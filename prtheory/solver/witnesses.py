"""Runs that watch a stream, to learn in O(d) memory whether it determines x, and how well."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import norm
from scipy.linalg.blas import get_blas_funcs

from .batch import solve
from .phases import distance, fewest_rows, gaussian, with_signs
from .probes import Probe, Tangent
from .solution import Array

COUNT = 32
_KNOCKS = (1.0, 0.3)  # Their sizes in turn, over the norm of the run.
_KEPT = 2**16  # The most entries of the latest rows that are kept.
QUORUM = 20  #: the witnesses that must have reached the estimate


class Witnesses:
    """SGD from independent random starts. If two solutions fit, they part between the two.

    Runs on the same rows tend to merge. So each, once it nearly fits, is knocked off in a direction
    of its own, and counts only when it has settled again. With a small d they may still all meet
    by chance, but then the latest rows take little room, and `solve` can look at them.
    """

    def __init__(self, d: int, dtype: type, tolerance: float, rng: np.random.Generator) -> None:
        self.runs, self._probe = gaussian(rng, (COUNT, d), dtype), Probe(gaussian(rng, d, dtype))
        self._screen, self._add = gaussian(rng, d, dtype), get_blas_funcs("axpy", (self.runs,))
        self._each_run = list(self.runs)  # Views, made once.
        self._tangent = Tangent(np.zeros(d, complex), rng) if dtype is complex else None
        self._all_real = True  # Whether each row was real, but for its phase.
        # The shadows on the screen of the first different rows, as many as can determine every x.
        self._shadows, self._different = np.full(fewest_rows(d, dtype), np.nan), 0
        self._near, self._knocks = max(0.02, 3 * tolerance), np.zeros(COUNT, int)
        kept = min(_KEPT // d, 2048)
        self._latest: Array | None = np.zeros((kept, d + 1), dtype) if kept >= 6 * d else None
        self._rng, self._best, self._best_at = rng, math.inf, 0.0
        self._unit = 0.0  # The runs work on x/unit, where the first b that is not 0 is the unit.
        self._gaps, self._size, self._count = np.zeros(COUNT), 0.0, 0

    def step(self, a: Array, b: float) -> None:
        """Take a measurement with a unit row."""
        if self._latest is not None:
            self._latest[self._probe.steps % len(self._latest)] = np.append(a, b)
        self._unit, normal = self._unit or abs(b), a.conj()
        if self._unit:
            b, products = b / self._unit, np.vecdot(normal, self.runs)
            moves = with_signs(abs(b), products) - products
            for run, move in zip(self._each_run, moves.tolist(), strict=True):
                self._add(normal, run, a.size, move)
            self._gaps, self._size = np.hypot(self._gaps, abs(moves)), math.hypot(self._size, b)
        self._count += 1
        self._probe.move(-(a @ self._probe.vector) * normal)
        if self._tangent:
            self._tangent.step(a)
            self._all_real = self._all_real and float(np.abs(a @ a)) > 1 - 1e-14
        if self._different < self._shadows.size:
            shadow = abs(a @ self._screen)
            if not np.any(np.abs(self._shadows - shadow) < 1e-10):
                self._shadows[self._different] = shadow
                self._different += 1

    def start_test(self, vote: Array) -> None:
        """Knock off the runs that are due, and forget the residuals so far."""
        due = (self.residuals() < self._near) & (self._knocks < len(_KNOCKS))
        for i in np.flatnonzero(due):
            direction = gaussian(self._rng, vote.size, vote.dtype)
            size = _KNOCKS[self._knocks[i]] * norm(self.runs[i])
            self.runs[i] += size * direction / norm(direction)
            self._knocks[i] += 1
        if (typical := float(np.median(self.residuals()))) < self._best / 2:
            self._best, self._best_at = typical, self._slowest.log_length()
        self._gaps, self._size, self._count = np.zeros(COUNT), 0.0, 0
        self._probe.rescale()
        if self._tangent:
            self._tangent.follow(vote)

    @property
    def _slowest(self) -> Probe:
        """The probe that shrinks as slowly as the error of a run does."""
        return self._tangent.probe if self._tangent else self._probe

    def spanned(self) -> bool:
        """Whether the rows have reached every direction, and enough of them differed."""
        enough = self._different == self._shadows.size
        return enough and self._probe.log_length() < math.log(1e-6)

    def twins(self) -> bool:
        """Whether x is complex, and no row could tell it from its conjugate."""
        return self._tangent is not None and self._all_real and self._screen.size > 1

    def stalled(self) -> bool:
        """Whether the probe has shrunk a millionfold since their residuals last halved."""
        return self._slowest.log_length() < self._best_at + math.log(1e-6)

    def condition(self, x: Array) -> float:
        """The relative error of x for each unit of relative noise in b. The rows must span."""
        if not x.any():
            return 0.0
        sigma = self._slowest.least_singular_value()
        return self._size / math.sqrt(self._count) / sigma / float(norm(x / self._unit))

    def distances(self, x: Array) -> Array:
        """How far each witness is from x, over ‖x‖."""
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
        rows, b = self._latest[:, :-1], self._latest[:, -1].real
        found = solve(rows, b, start=x, tolerance=tolerance, restarts=0)
        if found.rival is None:
            return None
        return max(
            found.rival, found.x, key=lambda each: distance(each / self._unit, x / self._unit)
        )

    def estimate(self, i: int) -> Array:
        found: Array = self.runs[i] * self._unit
        return found
