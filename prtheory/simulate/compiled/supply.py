"""Random inputs for the steps of a block of runs, drawn ahead in bulk.

A generator must take its steps in turn, and so must a run. But all that lies between, from random
words to a measurement, is the same for every step and run. So it fills the lanes even if there is
only one run, and its short loop leaves the processor much to overlap.
"""

from collections.abc import Callable, Sequence

from .lanes import Block, Lanes, Variable, counting, when

_STOCK = 512  # draws in hand, over all the runs of a block


class Supply:
    """`total` draws for each run of a block. Each is what `refined` makes of a `raw` one.

    No more raw ones are taken than that, so a run depends neither on the size of the stock, nor on
    how many `lanes` refine it.
    """

    def __init__(
        self,
        block: Block,
        total: Lanes,
        raw: Callable[[], Sequence[Lanes]],
        refined: Callable[[Sequence[Lanes]], Sequence[Lanes]],
        lanes: int,
    ) -> None:
        self._block, self._raw, self._refined, self._lanes = block, raw, refined, lanes
        self._rows = _STOCK // block.width
        self._left, self._used = Variable(total), Variable(total.like(self._rows).whole())

    def draw(self) -> list[Lanes]:
        with when((self._used.get() - self._rows).is_zero()):
            shelves = self._restocked()
        row = self._used.get()
        self._used.set(row + 1)
        return [shelf.part(row)[0] for shelf in shelves]

    def _restocked(self) -> list[Block]:
        left, lanes = self._left.get(), self._lanes
        count = (left < self._rows).choose(left, float(self._rows))
        self._left.set(left - count)
        self._used.set(left.like(0.0).whole())
        with counting(count) as row:
            raw = self._shelved(self._raw(), row, self._block.width)
        with counting((count.whole() * self._block.width + (lanes - 1)) // lanes) as row:
            values = self._refined([shelf.part(0, lanes).part(row)[0] for shelf in raw])
            return self._shelved(values, row, lanes)

    def _shelved(self, values: Sequence[Lanes], row: Lanes, width: int) -> list[Block]:
        """New room for each value, which is put in one of its rows of that width."""
        shelves = [self._block.scratch(self._rows) for _ in values]
        for shelf, value in zip(shelves, values, strict=True):
            shelf.part(0, width).part(row)[0] = value
        return shelves
