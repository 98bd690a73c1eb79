"""The user's matrix, left where it is. It is read in blocks of rows, and scaled as it is read."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import issparse

from ..errors import InputError
from .inputs import check_finite, double_type, doubles
from .solution import Array

_BLOCK = 2**19  # The entries of a block, unless that is fewer than d rows.


class Matrix:
    """A, dense or sparse, with the scales of its rows and columns.

    Its balanced form is `weights[:, None] * A / widths`: columns of one size, and rows of norm 1.
    A zero row has the weight 0. `dtype` is that of x, which may be complex though A is real.
    """

    def __init__(self, a: Any, rounding: float, complex_x: bool = False) -> None:
        self.m, self.d = a.shape
        self.dtype = complex if complex_x else double_type(a)
        self.is_complex = self.dtype is complex
        self.rounding = rounding
        height = max(_BLOCK // self.d, self.d)
        places = [slice(first, first + height) for first in range(0, self.m, height)]
        self._blocks = [(place, a[place]) for place in places]
        self.is_small = self.m * self.d <= 8 * _BLOCK  #: whether a dense copy is of no concern

        self.norms, self.widths = np.empty(self.m), np.zeros(self.d)
        for place, block in self.dense_blocks():
            check_finite("A", block, place.start)
            sizes = np.abs(block)
            self.norms[place] = lengths(sizes)
            largest = (sizes / nonzero(self.norms[place])[:, None]).max(axis=0)
            self.widths = np.maximum(self.widths, largest)
        self.seen = self.norms > 0
        if not self.seen.any():
            raise InputError("Every row of A is zero, so b says nothing of x. Check the matrix.")
        self.widths = nonzero(self.widths)
        with np.errstate(over="ignore", invalid="ignore"):
            sizes = np.concatenate(
                [lengths(np.abs(each) / self.widths) for _, each in self.dense_blocks()]
            )
            self.weights = self.seen / nonzero(sizes)
        if not all(
            1e-300 < each.min() <= each.max() < 1e300 for each in (nonzero(sizes), self.widths)
        ):
            raise InputError("A row or column of A is beyond 1e±300 in size. Rescale the data.")

    def blocks(self) -> Iterator[tuple[slice, Any]]:
        """The place of each block of rows, and the block in doubles. A sparse one stays sparse."""
        for place, block in self._blocks:
            if issparse(block):
                yield place, block.astype(self.dtype, copy=False)
            else:
                yield place, doubles(block).astype(self.dtype, copy=False)

    def dense_blocks(self) -> Iterator[tuple[slice, Array]]:
        for place, block in self._blocks:
            yield place, doubles(block).astype(self.dtype, copy=False)

    def times(self, x: Array) -> Array:
        return np.concatenate([block @ x for _, block in self.blocks()])

    def absolute_times(self, x: Array) -> Array:
        """Σ_j |a_ij·x_j|, to which the rounding error of each product is in proportion."""
        return np.concatenate([abs(block) @ np.abs(x) for _, block in self.blocks()])


def lengths(sizes: Array) -> Array:
    """The norm of each row, at any scale, from the sizes of its entries."""
    largest = sizes.max(axis=-1)
    scaled = sizes / nonzero(largest)[:, None]
    norms: Array = largest * np.sqrt(np.vecdot(scaled, scaled))
    return norms


def nonzero(scales: Array) -> Array:
    """The scales with 1 in the place of 0, to divide by."""
    return np.where(scales == 0, 1.0, scales)
