"""Some rows of A, in the coordinates where they are isotropic."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.linalg import eigh, eigvalsh, svd
from numpy.typing import NDArray
from scipy.linalg import qr

from .matrix import Matrix, nonzero
from .solution import Array

Mask = NDArray[np.bool_]


class Rows:
    """The matrix Q = weights·A·to_x, whose columns are orthonormal. It is never formed whole.

    The theory is about isotropic rows. The coordinates y = to_y @ x make features of any scale or
    correlation as easy as Gaussian ones, as far as a linear map can. Rows that are not `kept` have
    the weight 0, so that every row keeps its number.
    """

    def __init__(self, matrix: Matrix, kept: Mask) -> None:
        self.matrix, self.kept, self.weights = matrix, kept, matrix.weights * kept
        self.count, self.rounding = int(kept.sum()), max(matrix.rounding, 1e-12)
        values, right = self._decomposition()
        self.rank = int(np.sum(values > self.rounding * values.max()))
        values, right = values[: self.rank], right[: self.rank]
        self.to_x: Array = right.T / values / matrix.widths[:, None]
        self.to_y: Array = right * values[:, None] * matrix.widths

    def _decomposition(self) -> tuple[Array, Array]:
        """The singular values of the balanced rows, largest first, and the right vectors."""
        d, widths = self.matrix.d, self.matrix.widths
        if self.count >= d:  # The Gram matrix is quick, but it squares the condition number.
            gram = np.zeros((d, d))
            for place, block in self.matrix.blocks():
                balanced = block * self.weights[place, None] / widths
                gram += balanced.T @ balanced
            squares, vectors = eigh(gram)
            if squares[0] > 1e-6 * squares[-1]:
                return np.sqrt(squares[::-1]), vectors.T[::-1]
        triangle = np.empty((0, d))
        for place, block in self.matrix.dense_blocks():
            balanced = block * self.weights[place, None] / widths
            triangle = joined(triangle, balanced)
        return svd(triangle, full_matrices=False)[1:]

    def without(self, numbers: NDArray[Any]) -> "Rows":
        kept = self.kept.copy()
        kept[numbers] = False
        return Rows(self.matrix, kept)

    def times(self, y: Array) -> Array:
        """Q @ y, for a vector or for each column of a matrix."""
        return (self.matrix.times(self.to_x @ y).T * self.weights).T

    def coordinates(self, v: Array) -> Array:
        """Qᵀ @ v: the y whose products are nearest to v."""
        weighted = (v.T * self.weights).T
        total: Any = sum(block.T @ weighted[place] for place, block in self.matrix.blocks())
        found: Array = self.to_x.T @ total
        return found

    def _blocks_times(self, factor: Array) -> Iterator[tuple[slice, Any, Array]]:
        """Each block's place, its weighted rows of A, and its rows of Q @ factor."""
        for place, block in self.matrix.blocks():
            weighted = block * self.weights[place, None]
            yield place, weighted, weighted @ factor

    def take(self, chosen: Mask) -> Array:
        """These rows of Q."""
        taken, filled = np.empty((chosen.sum(), self.rank)), 0
        for place, block in self.matrix.blocks():
            here = np.flatnonzero(chosen[place])
            weighted = block[here] * self.weights[place][here, None]
            taken[filled : filled + here.size] = weighted @ self.to_x
            filled += here.size
        return taken

    def gram(self, factors: Array) -> Array:
        """Σ factors_i·q_i·q_iᵀ."""
        total = np.zeros(self.to_x.shape)
        for place, weighted, q in self._blocks_times(self.to_x):
            total += weighted.T @ (q * factors[place, None])
        return self.to_x.T @ total

    def squares(self, directions: Array) -> Array:
        """The squared norm of each row of Q @ directions."""
        blocks = self._blocks_times(self.to_x @ directions)
        return np.concatenate([np.vecdot(q, q) for _, _, q in blocks])

    @cached_property
    def leverages(self) -> Array:
        """‖q_i‖². They add up to the rank."""
        return self.squares(np.eye(self.rank))

    @cached_property
    def stretch(self) -> float:
        """The most that ‖x‖ can be for ‖y‖ = 1."""
        largest = np.abs(self.to_x).max()
        scaled = self.to_x / largest
        return float(largest * np.sqrt(eigvalsh(scaled.T @ scaled)[-1]))

    @cached_property
    def shortage(self) -> str:
        """Why these rows are too few for the solver to vouch for any x, or nothing."""
        d, screen = self.matrix.d, np.random.default_rng(0).standard_normal((self.rank, 2))
        shadows = np.abs(self.times(screen)) / np.sqrt(nonzero(self.leverages))[:, None]
        gaps = np.diff(np.sort(shadows[self.kept] @ [1, 1j]))
        distinct = 1 + int(np.sum(np.abs(gaps) > min(100 * self.rounding, 1e-5)))
        if self.rank < d <= distinct:
            return (
                f"Too few independent measurements to determine x: A has rank {self.rank}, "
                f"and x has {d} entries. Add rows that see the rest of x, or leave out the columns "
                "that are zero or depend on others."
            )
        if distinct < 2 * d - 1:
            return (
                f"Too few measurements to determine x: A has {distinct} different non-zero rows, "
                f"and it takes 2d − 1 = {2 * d - 1} to determine every x. The algorithm wants "
                f"about {4 * d}."
            )
        return ""


def joined(triangle: Array, rows: Array) -> Array:
    """At most d rows with the same Gram matrix as these two blocks together."""
    upper: Array = qr(np.vstack([triangle, rows]), mode="r", overwrite_a=True)[0]
    return upper[: rows.shape[1]]
