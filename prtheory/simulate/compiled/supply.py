"""Random inputs for the steps of a block of runs, drawn ahead in bulk.

A generator must take its steps in turn, and so must a run. But the way from a random word to a
normal number is the same for every step and run. So it fills the lanes even if there is only one
run, and its short loop leaves the processor much to overlap.
"""

from typing import NamedTuple

from .draws import Stream
from .lanes import Block, Lanes, Variable, counting, when
from .ziggurat import to_normals

_STOCK = 512  # draws in hand, over all the runs of a block
_LANES = 8  # words that become normal numbers at once


class Draw(NamedTuple):
    normals: list[Lanes]
    gamma: Lanes | None


class Supply:
    """`total` draws for each run of a block: some normal numbers, and a gamma if it has a `shape`.

    No more are taken from the stream than that, so a run does not depend on the size of the stock.
    """

    def __init__(
        self, block: Block, stream: Stream, total: Lanes, normals: int, shape: Lanes | None
    ) -> None:
        self._stream, self._normals, self._shape = stream, normals, shape
        self._rows = _STOCK // block.width
        self._shelf, self._gammas = block.scratch(self._rows * normals), block.scratch(self._rows)
        self._left, self._used = Variable(total), Variable(total.like(self._rows).whole())

    def draw(self) -> Draw:
        with when((self._used.get() - self._rows).is_zero(), likely=False):
            self._restock()
        row = self._used.get()
        self._used.set(row + 1)
        normals = self._shelf.part(row * self._normals)
        gamma = None if self._shape is None else self._gammas.part(row)[0]
        return Draw([normals[i] for i in range(self._normals)], gamma)

    def _restock(self) -> None:
        left = self._left.get()
        count = (left < self._rows).choose(left, float(self._rows))
        self._left.set(left - count)
        self._used.set(left.like(0.0).whole())
        with counting(count) as row:
            if self._shape is not None:
                self._gammas.part(row)[0] = self._stream.gamma(self._shape)
            words = self._shelf.part(row * self._normals)
            for i in range(self._normals):
                words[i] = self._stream.word()
        numbers = count.whole() * (self._normals * self._shelf.width)
        with counting((numbers + (_LANES - 1)) // _LANES) as row:
            to_normals(self._shelf.part(0, _LANES).part(row))
