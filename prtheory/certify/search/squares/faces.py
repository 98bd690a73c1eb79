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


def ranges(matrices: Sequence[Array], budget: Budget) -> Iterator[list[Rows]]:
    """Guesses of integer bases for the ranges of the matrices, the likeliest first."""
    spectra = [np.linalg.eigh(matrix) for matrix in matrices]
    values = np.concatenate([each.eigenvalues for each in spectra])
    values = np.sort(np.maximum(values, max(_NOISE, -values.min())))
    gaps = values[1:] / values[:-1]
    for k in np.argsort(-gaps)[:3]:
        if gaps[k] > _LEAST_GAP and values[k] < _SMALL:
            found = []
            for each in spectra:
                null = each.eigenvalues <= values[k]
                vectors = each.eigenvectors
                budget.spend(1 + len(vectors) ** 2 // 4)
                found.append(_range(vectors[:, null], vectors[:, ~null], gaps[k]))
            if sum(map(len, found)) < len(values):
                yield found


def _range(kernel: Array, image: Array, gap: float) -> Rows:
    """Integer vectors that span the image, or the part of it that can be recognised."""
    n, nullity = kernel.shape
    whole: Rows = np.eye(n, dtype=int).tolist()
    if nullity in (0, n):
        return [] if nullity else whole
    for error in (1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2):
        if len(null := _orthogonal(image, error)) == nullity:
            return _complement(null)
        if len(rows := _orthogonal(kernel, error)) == n - nullity:
            return rows
    # The kernel may be irrational. A rational matrix has the conjugates in its kernel too.
    error = min(gap**-0.5, 1e-3)
    if rows := _orthogonal(kernel, error):
        return rows
    return _complement(null) if (null := _orthogonal(image, error)) else whole


def _orthogonal(vectors: Array, error: float) -> Rows:
    """Integer vectors that are orthogonal to the columns, and too short to be so by chance."""
    n, k = vectors.shape
    lattice = np.hstack([np.eye(n), vectors / error])
    reduced = fmpz_mat(np.rint(1024 * lattice).astype(np.int64).tolist()).lll()
    rows = np.array([[int(x) for x in row] for row in reduced.tolist()]) / 1024
    lengths, misses = np.linalg.norm(rows[:, :n], axis=1), np.linalg.norm(rows[:, n:], axis=1)
    # About (c·length)^(n − k)·miss^k integer vectors are as short and as near by chance.
    chance = (n - k) * np.log(1 + 2 * lengths) + k * np.log(error * np.maximum(misses, 0.1))
    found: Rows = rows[(misses <= lengths) & (chance < -2), :n].astype(int).tolist()
    return found


def _complement(rows: Rows) -> Rows:
    """Short integer vectors that span what is orthogonal to the independent rows."""
    n, large = len(rows[0]), 2**64
    lattice = [[int(i == j) for j in range(n)] + [large * row[i] for row in rows] for i in range(n)]
    reduced = fmpz_mat(lattice).lll().tolist()
    return [[int(x) for x in row[:n]] for row in reduced if not any(row[n:])]
