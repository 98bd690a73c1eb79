"""States in floating point, over arrays, as the matrices S = (sᵢⱼ) and R = q − S·Sᵀ.

R holds the inner products of the parts of the vectors that lie across the signals. The states are
the pairs whose R is positive semidefinite. For a single pair, S = s and R = t².
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from .space import StateSpace

Array = Any


def matrices(space: StateSpace, entries: Array) -> tuple[Array, Array]:
    """The symmetric and the oblong matrix of an array whose last axis follows `space.names`."""
    k, m = space.vectors, space.signals
    oblong = entries[..., -k * m :].reshape(*entries.shape[:-1], k, m)
    return entries[..., _places(k)], oblong


def packed(symmetric: Array, oblong: Array) -> Array:
    """The inverse of `matrices`."""
    *shape, k, m = oblong.shape
    rows, columns = _triangle(k)
    return np.concatenate([symmetric[..., rows, columns], oblong.reshape(*shape, k * m)], axis=-1)


@cache
def _triangle(k: int) -> tuple[Array, ...]:
    return np.triu_indices(k)


@cache
def _places(k: int) -> Array:
    rows, columns = _triangle(k)
    places = np.zeros((k, k), int)
    places[rows, columns] = places[columns, rows] = np.arange(len(rows))
    return places


class Gram(NamedTuple):
    across: Array  #: R
    along: Array  #: S

    @staticmethod
    def of(space: StateSpace, overlaps: Array) -> "Gram":
        q, s = matrices(space, overlaps)
        return Gram(q - s @ s.mT, s)

    @property
    def q(self) -> Array:
        return self.across + self.along @ self.along.mT

    @property
    def norms(self) -> Array:
        return np.sqrt(np.maximum(np.linalg.diagonal(self.q), 0))

    @property
    def overlaps(self) -> Array:
        """In the order of `space.names`."""
        return packed(self.q, self.along)

    def nearest(self, space: StateSpace) -> "Gram":
        """A state next to it: R loses its negative part, and on the sphere the norms become 1."""
        found = Gram(positive_part(self.across), self.along)
        return found.normalised() if space.spherical else found

    def normalised(self) -> "Gram":
        norms = self.norms[..., None]
        return Gram(self.across / (norms * norms.mT), self.along / norms)

    def point(self, space: StateSpace) -> dict[str, Array]:
        """The value of each of `space.variables`."""
        if space.single:
            return {"r": self.norms[..., 0], "s": self.along[..., 0, 0]}
        return dict(zip(space.variables, np.moveaxis(self.overlaps, -1, 0), strict=True))


def positive_part(symmetric: Array) -> Array:
    """The nearest positive semidefinite matrices. One that is so already, or not finite, stays."""
    if symmetric.shape[-1] == 1:
        return np.maximum(symmetric, 0)
    values, vectors = np.linalg.eigh(np.where(np.isfinite(symmetric), symmetric, 0))
    negative_part = (vectors * np.minimum(values, 0)[..., None, :]) @ vectors.mT
    return symmetric - negative_part
