"""Facial reduction: the rational subspaces in which singular Gram matrices lie.

Where an inequality is tight, every square in its proof is 0. The Gram matrices are then singular,
and rounding would make them indefinite. In a basis of their ranges they are definite again.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from flint import fmpz_mat

from ...budget import Budget
from .semidefinite import Array

Rows = list[list[int]]
_NOISE, _SMALL, _LEAST_GAP = 1e-11, 1e-4, 30
#: Limits on length·miss. The second shuts out fractions that only approach a quadratic irrational.
_NEAR_MISSES = (np.inf, 0.03)


def ranges(matrices: Sequence[Array], budget: Budget) -> Iterator[list[Rows]]:
    """Guesses of integer bases for the ranges of the matrices, the likeliest first."""
    spectra = [np.linalg.eigh(matrix) for matrix in matrices]
    values = np.concatenate([each.eigenvalues for each in spectra])
    values = np.sort(np.maximum(values, max(_NOISE, -values.min())))
    gaps = values[1:] / values[:-1]
    tried = []
    for k in np.argsort(-gaps)[:3]:
        for near_miss in _NEAR_MISSES if gaps[k] > _LEAST_GAP and values[k] < _SMALL else ():
            found = []
            for eigenvalues, vectors in spectra:
                budget.spend(1 + len(vectors) ** 2 // 4)
                null = eigenvalues <= values[k]
                found.append(_range(vectors[:, null], vectors[:, ~null], gaps[k], near_miss))
            if sum(map(len, found)) < len(values) and found not in tried:
                tried.append(found)
                yield found


def _range(kernel: Array, image: Array, gap: float, near_miss: float) -> Rows:
    """Integer vectors that span the image, or the part of it that can be recognised."""
    n, nullity = kernel.shape
    whole: Rows = np.eye(n, dtype=int).tolist()
    if nullity in (0, n):
        return [] if nullity else whole
    for error in (1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2):
        if len(null := _orthogonal(image, error, near_miss)) == nullity:
            return _complement(null)
        if len(rows := _orthogonal(kernel, error, near_miss)) == n - nullity:
            return rows
    # The kernel may be irrational. A rational matrix has the conjugates in its kernel too.
    error = min(gap**-0.5, 1e-3)
    if rows := _orthogonal(kernel, error, near_miss):
        return rows
    return _complement(null) if (null := _orthogonal(image, error, near_miss)) else whole


def _orthogonal(vectors: Array, error: float, near_miss: float) -> Rows:
    """Integer vectors that are orthogonal to the columns, and too short to be so by chance."""
    n, k = vectors.shape
    lattice = np.hstack([np.eye(n), vectors / error])
    reduced = fmpz_mat(np.rint(1024 * lattice).astype(np.int64).tolist()).lll()
    rows = np.array([[int(x) for x in row] for row in reduced.tolist()]) / 1024
    lengths = np.linalg.norm(rows[:, :n], axis=1)
    misses = np.linalg.norm(rows[:, n:], axis=1) * error
    # About (c·length)^(n − k)·miss^k integer vectors are as short and as near by chance.
    chance = (n - k) * np.log(1 + 2 * lengths) + k * np.log(np.maximum(misses, error / 10))
    good = (misses <= error * lengths) & (chance < -2) & (misses * lengths < near_miss)
    found: Rows = rows[good, :n].astype(int).tolist()
    return found


def _complement(rows: Rows) -> Rows:
    """Short integer vectors that span what is orthogonal to the independent rows."""
    n, large = len(rows[0]), 2**64
    lattice = [[int(i == j) for j in range(n)] + [large * row[i] for row in rows] for i in range(n)]
    reduced = fmpz_mat(lattice).lll().tolist()
    return [[int(x) for x in row[:n]] for row in reduced if not any(row[n:])]
