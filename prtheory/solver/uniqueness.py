"""Whether ±y are the only points that fit, for this very y.

That is NP-hard to decide in general. A dual certificate settles it where the rows are many and b is
accurate. Otherwise a search looks for a second solution. Here y has norm 1, or about that.
"""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.linalg import eigvalsh, norm, solve
from numpy.typing import NDArray
from scipy.linalg import qr

from .descent import Descent, polished
from .matrix import nonzero
from .rows import Rows
from .solution import Array, distance

_EXHAUSTIVE = 12  # Up to this many unknowns, every choice of signs is tried.
_SIGHTINGS = 24  # The random starts that must lead back to ±y, with none to another solution.
_ROUNDS = 40  # A search gives up after this many rounds for each of those starts.


def certified_radius(rows: Rows, y: Array, slack: float) -> float:
    """A bound on the distance from ±y of every v with ‖|Qv| − |Qy|‖ ≤ slack, or inf.

    Take λ such that Y = Σ λ_i·q_i·q_iᵀ has Yy = 0 and is at least μ > 0 across y. As vᵀYv depends
    on |Qv| alone, it is nearly 0, and so v is nearly parallel to y.
    """
    z = rows.times(y)
    # Large where a row is nearly across y. The least change that makes Yy = 0 follows.
    guess = rows.kept / nonzero(z**2 + 0.2 * rows.leverages / rows.rank)
    normal = rows.gram(guess * z**2)  # Singular, if only rows with z = 0 see some direction.
    change: Any = solve(normal + 1e-14 * np.eye(rows.rank), rows.coordinates(guess * z))
    weights = guess * (1 - z * rows.times(change))
    form = rows.gram(weights)
    gap = eigvalsh(form + guess.max() * np.outer(y, y))[0]
    if not gap > 0:
        return np.inf
    rest = 2 * norm(weights * z) * slack + np.abs(weights).max() * slack**2
    rest += 4 * (1 + slack) ** 2 * norm(form @ y)
    return _tightened(rows, z, slack, float(np.sqrt(2 * rest / gap) + slack))


def _tightened(rows: Rows, z: Array, slack: float, radius: float) -> float:
    """Within the radius most rows keep their signs, and on those the problem is linear."""
    while True:
        doubtful = z**2 <= rows.leverages * radius**2
        smaller = slack + 2 * norm(z[doubtful])
        if 2 * slack < smaller and radius < 1:
            remaining = 1 - rows.leverages[doubtful].sum()  # At most the eigenvalue, and quicker.
            if remaining < 1 / 2:
                remaining = eigvalsh(rows.gram(np.where(doubtful, 0.0, 1.0)))[0]
            if remaining > 0:
                smaller = min(smaller, slack / np.sqrt(remaining))
        if smaller <= 2 * slack or smaller > 0.9 * radius:
            return float(min(smaller, radius))
        radius = smaller


@dataclass
class Survey:
    """What a search found among the points that fit."""

    rival: Array | None = None  #: one that is far from ±y
    spread: float = 0.0  #: the largest distance of the others from ±y
    sightings: int = 0  #: how many those were
    exhaustive: bool = False

    @property
    def conclusive(self) -> bool:
        return self.exhaustive or self.sightings >= _SIGHTINGS


def survey(
    rows: Rows, target: Array, y: Array, fits: float, far: float, rng: np.random.Generator
) -> Survey:
    """Look for a v with ‖|Qv| − target‖ ≤ `fits` that is more than `far` from ±y."""
    found = Survey()
    width = int(np.clip(2**21 // rows.matrix.m, 4, 32))  # Starts that run side by side.

    def sorted_out(starts: Array) -> NDArray[np.intp]:
        """Note where the starts lead, and say which of them led to a fit."""
        ends = polished(rows, target, starts, rounds=12)
        good = norm(np.abs(rows.times(ends)).T - target, axis=1) <= fits
        for end in ends.T[good]:
            if (gap := distance(end, y)) > far:
                found.rival = end
            else:
                found.spread, found.sightings = max(found.spread, gap), found.sightings + 1
        return np.flatnonzero(good)

    if rows.rank <= _EXHAUSTIVE:
        starts = _from_every_sign(Descent(rows, target, rng))
        for first in range(0, starts.shape[1], width):
            if found.rival is None:
                sorted_out(starts[:, first : first + width])
        found.exhaustive = True
        return found

    def fresh(count: int) -> Array:
        return rows.times(rng.normal(scale=rows.rank**-0.5, size=(rows.rank, count)))

    states = fresh(width)
    for _ in range(_ROUNDS * _SIGHTINGS // width):
        done = sorted_out(_reflected(rows, target, states))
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


def _reflected(rows: Rows, target: Array, states: Array) -> Array:
    """Douglas–Rachford steps on the products, in place. They get out of local minima."""
    for _ in range(25):
        on_magnitudes = np.copysign(target, states.T).T
        y = rows.coordinates(2 * on_magnitudes - states)
        states += 0.7 * (rows.times(y) - on_magnitudes)
    return rows.coordinates(np.copysign(target, states.T).T)
