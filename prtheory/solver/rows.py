"""Some rows of A, in the coordinates where they are isotropic."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.linalg import eigh, eigvalsh, norm, svd
from numpy.typing import NDArray
from scipy.linalg import qr

from .matrix import Matrix, nonzero
from .phases import fewest_rows, gaussian, with_signs
from .solution import TWINS, Array

Mask = NDArray[np.bool_]


class Rows:
    """The matrix Q = weights·A·to_x, whose columns are orthonormal. A large one is never formed.

    The theory is about isotropic rows. The coordinates y = to_y @ x make features of any scale or
    correlation as easy as Gaussian ones, as far as a linear map can. Rows that are not `kept` have
    the weight 0, so that every row keeps its number.
    """

    def __init__(self, matrix: Matrix, kept: Mask) -> None:
        self.matrix, self.kept, self.weights = matrix, kept, matrix.weights * kept
        self.count, self.rounding = int(kept.sum()), max(matrix.rounding, 1e-12)
        self._held: list[tuple[slice, Array]] = []
        values, right = self._decomposition()
        self.rank = int(np.sum(values > self.rounding * values.max()))
        values, right = values[: self.rank], right[: self.rank]
        self.to_x: Array = adjoint(right) / values / matrix.widths[:, None]
        self.to_y: Array = right * values[:, None] * matrix.widths

    def _decomposition(self) -> tuple[Array, Array]:
        """The singular values of the balanced rows, largest first, and the right vectors."""
        d, widths = self.matrix.d, self.matrix.widths
        if self.count >= d:  # The Gram matrix is quick, but it squares the condition number.
            gram = np.zeros((d, d), self.matrix.dtype)
            for _, weighted in self._weighted_blocks():
                balanced = weighted / widths
                gram += adjoint(balanced) @ balanced
            squares, vectors = eigh(gram)
            if squares[0] > 1e-6 * squares[-1]:
                return np.sqrt(squares[::-1]), adjoint(vectors)[::-1]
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
        """Qᴴ @ v: the y whose products are nearest to v."""
        weighted = (v.T * self.weights).T.conj()  # So that no block is copied to conjugate it.
        total: Any = sum(block.T @ weighted[place] for place, block in self.matrix.blocks())
        found: Array = (self.to_x.T @ total).conj()
        return found

    def _weighted_blocks(self) -> Iterator[tuple[slice, Any]]:
        for place, block in self.matrix.blocks():
            yield place, block * self.weights[place, None]

    def _blocks(self) -> Iterable[tuple[slice, Array]]:
        """Each block's place, and its rows of Q. Those of a small matrix are computed once."""
        blocks = ((place, weighted @ self.to_x) for place, weighted in self._weighted_blocks())
        if self.matrix.is_small and not self._held:
            self._held = list(blocks)
        return self._held or blocks

    def take(self, chosen: Mask) -> Array:
        """These rows of Q."""
        if self.matrix.is_small:
            return np.concatenate([q[chosen[place]] for place, q in self._blocks()])
        taken, filled = np.empty((chosen.sum(), self.rank), self.matrix.dtype), 0
        for place, block in self.matrix.blocks():
            here = np.flatnonzero(chosen[place])
            weighted = block[here] * self.weights[place][here, None]
            taken[filled : filled + here.size] = weighted @ self.to_x
            filled += here.size
        return taken

    def gram(self, factors: Array) -> Array:
        """Σ factors_i·q_iᴴq_i, over the rows q_i."""
        total: Array = np.zeros(self.to_x.shape, self.matrix.dtype)
        for (place, block), (_, q) in zip(self.matrix.blocks(), self._blocks(), strict=True):
            total += block.T @ (q * (factors[place] * self.weights[place])[:, None]).conj()
        found: Array = (self.to_x.T @ total).conj()
        return found

    def gram_of_slopes(self, y: Array, factors: Array) -> Array:
        """Σ factors_i·g_i·g_iᵀ, where g_i is the gradient of |q_i·y|, and factors ≥ 0.

        It acts on `y.view(float)`, which has the real and imaginary parts of a complex y in turn.
        No magnitude changes along iy. That is no error, so the direction gets the eigenvalue 1.
        """
        if not self.matrix.is_complex:  # Then g_i = ±q_i.
            return self.gram(factors)
        turn = (1j * y / (norm(y) or 1)).view(float)
        total, scales = np.outer(turn, turn), with_signs(np.sqrt(factors), self.times(y))
        for place, q in self._blocks():
            slopes = np.multiply(q.conj(), scales[place, None], order="C").view(float)
            total += slopes.T @ slopes
        return total

    def squares(self, directions: Array) -> Array:
        """The squared norm of each row of Q @ directions."""
        factor = self.to_x @ directions
        blocks = (weighted @ factor for _, weighted in self._weighted_blocks())
        return np.concatenate([np.vecdot(q, q).real for q in blocks])

    @cached_property
    def leverages(self) -> Array:
        """‖q_i‖². They add up to the rank."""
        return np.concatenate([np.vecdot(q, q).real for _, q in self._blocks()])

    @cached_property
    def stretch(self) -> float:
        """The most that ‖x‖ can be for ‖y‖ = 1."""
        largest = np.abs(self.to_x).max()
        scaled = self.to_x / largest
        return float(largest * np.sqrt(eigvalsh(adjoint(scaled) @ scaled)[-1]))

    @cached_property
    def shortage(self) -> str:
        """Why the solver can vouch for no x on these rows, or nothing."""
        d, dtype = self.matrix.d, self.matrix.dtype
        screen = gaussian(np.random.default_rng(0), (self.rank, 2), dtype)
        shadows = np.abs(self.times(screen)) / np.sqrt(nonzero(self.leverages))[:, None]
        gaps = np.diff(np.sort(shadows[self.kept] @ [1, 1j]))
        distinct = 1 + int(np.sum(np.abs(gaps) > min(100 * self.rounding, 1e-5)))
        if self.rank < d <= distinct:
            return (
                f"Too few independent measurements to determine x: A has rank {self.rank}, "
                f"and x has {d} entries. Add rows that see the rest of x, or leave out the columns "
                "that are zero or depend on others."
            )
        if distinct < self.fewest:
            count = "about 4d − 4" if self.matrix.is_complex else "2d − 1"
            return (
                f"Too few measurements to determine x: A has {distinct} different non-zero rows, "
                f"and it takes {count} = {self.fewest} to determine every x. The algorithm wants "
                f"about {self.wanted}."
            )
        return "" if self.mirror is None else TWINS

    @property
    def fewest(self) -> int:
        """The number of random rows that determine every x."""
        return fewest_rows(self.matrix.d, self.matrix.dtype)

    @property
    def wanted(self) -> int:
        """The number of random rows with which the algorithm is at ease."""
        return (8 if self.matrix.is_complex else 4) * int(self.matrix.d)

    @cached_property
    def mirror(self) -> Array | None:
        """Phases c such that c·conj(Qy) is some Qv for each complex y, if such are found.

        That is so if Q is real but for the phases of its rows and a change of basis. Then each
        column of QQᴴ has those phases, up to sign, and so has the projection of whatever has them.
        """
        if not self.matrix.is_complex or self.rank == 1:
            return None
        rng, z = np.random.default_rng(0), np.zeros(self.matrix.m, complex)
        z[np.argmax(self.leverages)] = 1
        for _ in range(3):  # One column may have zeros, which have no phase.
            z = self.times(self.coordinates(z * rng.standard_normal(z.size)))
        mirror = with_signs(1.0, z) ** 2
        twin = mirror * self.times(gaussian(rng, self.rank, complex)).conj()
        outside = norm(twin - self.times(self.coordinates(twin))) / norm(twin)
        return mirror if outside < min(100 * self.rounding, 0.01) else None


def adjoint(a: Any) -> Any:
    """The conjugate transpose of a dense or sparse matrix. A real one is not copied."""
    return a.conj().T if a.dtype.kind == "c" else a.T


def joined(triangle: Array, rows: Array) -> Array:
    """At most d rows with the same Gram matrix as these two blocks together."""
    upper: Array = qr(np.vstack([triangle, rows]), mode="r", overwrite_a=True)[0]
    return upper[: rows.shape[1]]
