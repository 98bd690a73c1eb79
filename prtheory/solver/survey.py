"""A search for a second solution, where no certificate shows that y is the only one.

That is NP-hard to decide in general. Here y has norm 1, or about that.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.linalg import norm
from numpy.typing import NDArray
from scipy.linalg import qr

from .descent import Descent
from .phases import distance, gaussian
from .polish import polished, refined
from .reflections import reflected
from .rows import Rows
from .solution import Array

_EXHAUSTIVE = 12  # Up to this many real unknowns, every choice of signs is tried.
_SIGHTINGS = 24  # The random starts that must lead back to y, with none to another solution.
_ROUNDS = 40  # A search gives up after this many rounds for each of those starts.


@dataclass
class Survey:
    """What a search found among the points that fit."""

    rival: Array | None = None  #: one that is far from y
    spread: float = 0.0  #: the largest distance of the others from y
    sightings: int = 0  #: how many those were
    exhaustive: bool = False

    @property
    def conclusive(self) -> bool:
        return self.exhaustive or self.sightings >= _SIGHTINGS


def survey(
    rows: Rows, target: Array, y: Array, fits: float, far: float, rng: np.random.Generator
) -> Survey:
    """Look for a v with ‖|Qv| − target‖ ≤ `fits` that is more than `far` from y."""
    found = Survey()
    width = int(np.clip(2**21 // rows.matrix.m, 4, 32))  # Starts that run side by side.

    def residuals(points: Array) -> Array:
        return np.asarray(norm(np.abs(rows.times(points)).T - target, axis=1))

    def sorted_out(starts: Array) -> NDArray[np.intp]:
        """Note where the starts lead, and say which of them led to a fit."""
        ends = polished(rows, target, starts, rounds=12)
        if rows.matrix.is_complex:  # A solution that is hard to reach must count like an easy one.
            for i in np.flatnonzero(residuals(ends) > fits):
                ends[:, i] = refined(rows, target, ends[:, i])
        good = residuals(ends) <= fits
        for end in ends.T[good]:
            if (gap := distance(end, y)) > far:
                found.rival = end
            else:
                found.spread, found.sightings = max(found.spread, gap), found.sightings + 1
        return np.flatnonzero(good)

    if rows.rank <= _EXHAUSTIVE and not rows.matrix.is_complex:
        starts = _from_every_sign(Descent(rows, target, rng))
        for first in range(0, starts.shape[1], width):
            if found.rival is None:
                sorted_out(starts[:, first : first + width])
        found.exhaustive = True
        return found

    def fresh(count: int) -> Array:
        return rows.times(rows.rank**-0.5 * gaussian(rng, (rows.rank, count), y.dtype))

    states = fresh(width)
    for _ in range(_ROUNDS * _SIGHTINGS // width):
        done = sorted_out(reflected(rows, target, states, steps=25))
        if found.rival is not None or found.conclusive:
            break
        states[:, done] = fresh(done.size)
    return found


def _from_every_sign(pool: Descent) -> Array:
    """The solutions of d independent rows, with each choice of their signs."""
    d = pool.unit.shape[1]
    basis = qr(pool.unit.T, mode="r", pivoting=True)[1][:d]
    signs = np.array(list(product([1], *[(1, -1)] * (d - 1))))
    starts: Array = np.linalg.pinv(pool.unit[basis]) @ (signs * pool.target[basis]).T
    return starts
