"""The triangular factor of d-vectors, measured in the one pass that moves them.

Their own inner products would cancel near a solution. So each xᵢ first loses what the old factor
knows of it: its parts along the signals, and along what is left of the vectors before it.
"""

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import add

from ...formula import Expr
from ...formula.numeric import functions_of
from ...model.factor import rows_of
from .functions import ARITHMETIC
from .lanes import Block, Lanes, fma
from .numbers import Number, Total, plus, plus_product, real_product, scaled
from .vectors import OVERLAP, Chunk, Layout

_LARGEST_SHARE = 16.0  # To take out more of an earlier vector would magnify its rounding.


def across_name(i: int, k: int) -> str:
    """The variable for an inner product across the signals."""
    return f"across #{i},{k}"


class Meter:
    def __init__(self, layout: Layout, memory: Block, known: Mapping[str, Lanes]) -> None:
        """`known` has the old factor's entries, and the constants of the formulas to come."""
        self._layout, self._known = layout, known
        rows, signals = rows_of(layout.space), layout.space.signals
        self._old: list[list[Number]] = [[[known[s.name]] for s in row[:signals]] for row in rows]
        if layout.space.complex:  # The factor lacks the overlap's phase.
            stored = memory.part(OVERLAP, 1)
            self._old = [[[stored[0], stored[1]]]]
        t = [[known[x.name] for x in rows[i][signals : signals + i + 1]] for i in layout.x]
        self._shares = [[_share(t[i][k], t[k][k]) for k in range(i)] for i in layout.x]
        self._along = [[Total(memory, layout.parts) for _ in range(signals)] for _ in layout.x]
        self._across = [[Total(memory, layout.parts) for _ in range(i + 1)] for i in layout.x]

    def add(self, chunk: Chunk) -> None:
        signals = [chunk.read(j) for j in self._layout.signals]
        rests: list[Number] = []
        for i in self._layout.x:
            x = chunk.read(i)
            for overlap, signal in zip(self._old[i], signals, strict=True):
                x = plus_product(x, [-part for part in overlap], signal)
            for share, rest in zip(self._shares[i], rests, strict=True):
                x = [fma(-share, other, part) for other, part in zip(rest, x, strict=True)]
            rests.append(x)
            for total, other in zip(self._along[i] + self._across[i], signals + rests, strict=True):
                total.add(other, x)

    def reading(
        self, cholesky: Sequence[Sequence[Expr]]
    ) -> tuple[list[list[Number]], list[list[Lanes]]]:
        """The new s and t. `cholesky` has the formulas for a triangle, in the `across_name`s."""
        known = dict(self._known)
        along = [[total.get() for total in row] for row in self._along]
        for i, row in enumerate(self._across):
            for k, total in enumerate(row):
                inside = reduce(add, map(real_product, along[i], along[k]))
                known[across_name(i, k)] = total.get()[0] - inside
        across = [functions_of(row, ARITHMETIC)(known) for row in cholesky]

        # Each vector gets back what was taken out of it.
        s, t = [], []
        for i, shares in enumerate(self._shares):
            change, rest = along[i], across[i]
            for k, share in enumerate(shares):
                change = [plus(x, scaled(y, share)) for x, y in zip(change, along[k], strict=True)]
                rest = [fma(share, y, x) for x, y in zip(rest, across[k], strict=True)]
            s.append(list(map(plus, self._old[i], change)))
            t.append(rest)
        return s, t


def _share(entry: Lanes, pivot: Lanes) -> Lanes:
    return (abs(entry) < _LARGEST_SHARE * pivot).choose(entry / pivot, 0.0)
