"""The d-vectors of a run of literal SGD: where they start, and how they lie in its memory."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...model import StateSpace
from ..sgd import Array, Vectors
from .draws import WORDS, seeded
from .lanes import Block, Lanes, counting
from .numbers import Number

# A run's memory has rows of `Layout.lanes` numbers. After its generators come a row with 1 for each
# true coordinate of the last chunk, a row for a complex overlap's two parts, and the chunks.
MASK, OVERLAP, _CHUNKS = range(WORDS, WORDS + 3)


class Chunk(NamedTuple):
    """The same few coordinates of every vector of a run. A vector is known by its place."""

    block: Block
    parts: int

    def read(self, place: int) -> Number:
        return [self.block[place * self.parts + i] for i in range(self.parts)]

    def write(self, place: int, number: Number) -> None:
        for i, part in enumerate(number):
            self.block[place * self.parts + i] = part


@dataclass(frozen=True)
class Layout:
    """The places of the vectors: the xᵢ, the signals, a, and with batches a sum for each xᵢ."""

    space: StateSpace
    batched: bool

    @property
    def x(self) -> range:
        return range(self.space.vectors)

    @property
    def signals(self) -> range:
        return range(self.x.stop, self.x.stop + self.space.signals)

    @property
    def a(self) -> int:
        return self.signals.stop

    @property
    def sums(self) -> range:
        return range(self.a + 1, self.a + 1 + (self.space.vectors if self.batched else 0))

    @property
    def parts(self) -> int:
        return 2 if self.space.complex else 1

    @property
    def lanes(self) -> int:
        """With more vectors there are more running totals, which should stay in registers."""
        return 16 if self.space.single else 8

    def chunks(self, d: int) -> int:
        return math.ceil(d / self.lanes)

    def size(self, d: int) -> int:
        return (_CHUNKS + self.chunks(d) * self.sums.stop * self.parts) * self.lanes

    def chunk(self, memory: Block, index: Lanes) -> Chunk:
        return Chunk(memory.part(index * (self.sums.stop * self.parts) + _CHUNKS), self.parts)

    @contextmanager
    def each_chunk(self, memory: Block, count: Lanes) -> Iterator[Chunk]:
        with counting(count) as index:
            yield self.chunk(memory, index)

    def memory(
        self, factor: Array, frames: Vectors, runs: range, seed: np.random.SeedSequence
    ) -> Array:
        """A row for each run, whose vectors have the coordinates `factor` in its frame."""
        (count, size, d), lanes = frames.shape, self.lanes
        memory = np.zeros((count, self.size(d) // lanes, lanes))
        generators = seeded(seed, range(runs.start * lanes, runs.stop * lanes))
        memory[:, :WORDS] = generators.reshape(count, lanes, WORDS).mT
        memory[:, MASK] = np.arange(lanes) <= (d - 1) % lanes
        memory[:, OVERLAP, 0] = factor[:, 0, 0]

        vectors = np.zeros((count, self.sums.stop, self.chunks(d) * lanes), frames.dtype)
        for j in range(size):
            vectors[:, self.x, :d] += factor[:, :, j, None] * frames[:, None, j]
        vectors[:, self.signals, :d] = frames[:, : self.space.signals]
        # From the axes (run, place, chunk, lane, part) to (run, chunk, place, part, lane).
        split = vectors.view(np.float64).reshape(count, self.sums.stop, -1, lanes, self.parts)
        memory[:, _CHUNKS:] = split.transpose(0, 2, 1, 4, 3).reshape(count, -1, lanes)
        return memory.reshape(count, -1)


def random_frames(
    space: StateSpace, signal: str, d: int, runs: range, seed: np.random.SeedSequence
) -> Vectors:
    """For each run, orthonormal rows that start with its signals, as in `sgd.random_frame`.

    Each frame takes a fixed count of random words, so it depends on the seed and its number alone.
    """
    size = min(space.signals + space.vectors, d)
    source = np.random.PCG64(seed).jumped().advance(runs.start * size * d * 2)
    uniform = np.random.Generator(source).random((len(runs), size, d, 2))
    radius, angle = np.sqrt(-np.log1p(-uniform[..., 0])), 2 * np.pi * uniform[..., 1]
    frames: Vectors = radius * (np.exp(1j * angle) if space.complex else np.cos(angle))
    if signal == "sparse":
        frames[:, : space.signals] = np.eye(space.signals, d)
    for i in range(size):
        row = frames[:, i]
        for j in [*range(i), *range(i)]:  # The second pass removes the rounding of the first.
            row -= (frames[:, j].conj() * row).sum(axis=-1, keepdims=True) * frames[:, j]
        row /= np.linalg.norm(row, axis=-1, keepdims=True)
    return frames
