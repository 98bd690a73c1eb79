"""NumPy's random generator, with large arrays of normal numbers drawn in lanes."""

import math
from functools import cache
from typing import Any

import numpy as np

from .draws import WORDS, Stream, started
from .lanes import Block, counting
from .machine import MachineCode
from .ziggurat import to_normals

_LANES = 8
_MANY = 4096  # Fewer numbers do not repay a call from Python.


class QuickGenerator(np.random.Generator):
    def standard_normal(self, size: Any = None, dtype: Any = np.float64, out: Any = None) -> Any:
        count = 1 if size is None else math.prod(np.ravel(size))
        if count < _MANY or dtype is not np.float64 or out is not None:
            return super().standard_normal(size, dtype, out)
        rows = math.ceil(count / _LANES)
        block = np.empty((1, WORDS + rows, _LANES))
        block[0, :WORDS] = started(self.bit_generator, _LANES).T
        _filling()(block, np.array([rows], dtype=float))
        return block[0, WORDS:].ravel()[:count].reshape(size)


def quick_generator(seed: np.random.SeedSequence) -> QuickGenerator:
    return QuickGenerator(np.random.SFC64(seed))


@cache
def _filling() -> MachineCode:
    def emit(block: Block, shared: Block) -> None:
        stream, rows = Stream(block), block.part(WORDS)
        with counting(shared[0]) as i:
            rows.part(i)[0] = stream.word()
        with counting(shared[0]) as i:
            to_normals(rows.part(i))

    return MachineCode(emit, _LANES)
