"""NumPy's random generator, with large arrays of normal and χ² numbers drawn in lanes."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from .draws import WORDS, Stream, started
from .lanes import Block, counting
from .machine import MachineCode
from .ziggurat import to_normals

_LANES = 8
_MANY = 2048  # Fewer numbers do not repay a call from Python.
#: Fills the rows after the generators. The shared numbers are how many rows, and any parameter.
Filling = Callable[[Block, Block], None]


class QuickGenerator(np.random.Generator):
    def standard_normal(self, size: Any = None, dtype: Any = np.float64, out: Any = None) -> Any:
        if _count(size) < _MANY or dtype is not np.float64 or out is not None:
            return super().standard_normal(size, dtype, out)
        return self._drawn(_normals, size)

    def chisquare(self, df: Any, size: Any = None) -> Any:
        if _count(size) < _MANY or np.ndim(df) or not 2 <= df < math.inf:
            return super().chisquare(df, size)
        return self._drawn(_chi_squares, size, df)

    def __reduce__(self) -> Any:
        """NumPy would make a copy a plain generator, whose draws are others."""
        return QuickGenerator, (self.bit_generator,)

    def _drawn(self, filling: Filling, size: Any, *parameters: float) -> Any:
        rows = math.ceil(_count(size) / _LANES)
        block = np.empty((1, WORDS + rows, _LANES))
        block[0, :WORDS] = started(self.bit_generator, _LANES).T
        _compiled(filling)(block, np.array([rows, *parameters], dtype=float))
        return block[0, WORDS:].ravel()[: _count(size)].reshape(size)


def quick_generator(seed: np.random.SeedSequence) -> QuickGenerator:
    return QuickGenerator(np.random.SFC64(seed))


def _count(size: Any) -> int:
    return 1 if size is None else int(np.prod(size))


def _normals(block: Block, shared: Block) -> None:
    stream, rows = Stream(block), block.part(WORDS)
    with counting(shared[0]) as i:
        rows.part(i)[0] = stream.word()
    with counting(shared[0]) as i:
        to_normals(rows.part(i))


def _chi_squares(block: Block, shared: Block) -> None:
    stream, rows = Stream(block), block.part(WORDS)
    with counting(shared[0]) as i:
        rows.part(i)[0] = 2.0 * stream.gamma(shared[1] * 0.5)


@cache
def _compiled(filling: Filling) -> MachineCode:
    return MachineCode(filling, _LANES)
