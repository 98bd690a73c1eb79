"""A step of the exact chain, with a run in each lane: `reference.step` as machine code.

No lane reads another's numbers, so a run does not depend on its neighbours.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial

import numpy as np

from ...formula import Expr
from ...formula.numeric import functions_of
from ...formula.tree import walk
from ...model import Model, StateSpace
from ...model.factor_step import REST, factor_step
from ..sgd import Array
from .constants import Constants
from .draws import LARGE, WORDS, Stream, measurement, normal, seeded
from .functions import ARITHMETIC
from .lanes import WORD, Block, Lanes, Move, Named, Variable, counting
from .machine import register_width
from .supply import Supply

Formulas = tuple[tuple[str, Expr], ...]


@dataclass(frozen=True)
class ChainStep:
    """A `Stepper` of the engine. Its formulas are those of `FactorStep`, with constants as data."""

    space: StateSpace
    coordinates: tuple[str, ...]
    sums: Formulas
    moved: Formulas
    fixed_length: bool
    noisy: bool
    large: bool  #: whether d allows a quicker draw
    numbers: dict[str, float] = field(compare=False)

    size = WORDS

    @staticmethod
    @lru_cache(maxsize=64)
    def of(model: Model, d: int) -> ChainStep:
        step, constants = factor_step(model, d), Constants()
        sums, moved = (
            tuple(zip(part, constants.hoisted(part.values()), strict=True))
            for part in (step.sums, step.moved)
        )
        numbers = {name: pair.head for name, pair in constants.values.items()}
        numbers |= {"d": d, "batch": model.update.batch}
        fixed_length, large = model.design.fixed_length, d >= LARGE + len(step.coordinates)
        return ChainStep(
            model.space, step.coordinates, sums, moved, fixed_length, model.noisy, large, numbers
        )

    @property
    def width(self) -> int:
        """Several registers' worth, so that the processor overlaps their chains of instructions.

        A long step has enough to overlap in fewer lanes, and then compiles sooner.
        """
        return 4 * register_width() if self.space.single else 16

    @cached_property
    def cost(self) -> float:
        operations = sum(1 for _ in walk(*(expr for _, expr in (*self.sums, *self.moved))))
        return self.numbers["batch"] * (len(self.coordinates) / 2 + operations // 100)

    def memory(self, factor: Array, runs: range, seed: np.random.SeedSequence) -> Array:
        return seeded(seed, runs)

    @contextmanager
    def stepping(self, memory: Block, numbers: Named, steps: Lanes) -> Iterator[Move]:
        stream, d = Stream(memory), numbers["d"]
        raw, refined = partial(self._raw, stream, d), partial(self._refined, d)
        lanes = 32 if self.space.single else 16  # A long draw has enough to overlap in fewer.
        supply = Supply(memory, steps * numbers["batch"], raw, refined, lanes)
        names = [*self.coordinates, REST.name, *(["z"] if self.noisy else [])]

        def drawn() -> Named:
            return dict(zip(names, supply.draw(), strict=True))

        def summed(known: Named) -> Named:
            sums = {name: Variable(memory.filled(0.0)) for name, _ in self.sums}
            with counting(known["batch"]):
                inputs = {**known, **drawn()} | {name: x.get() for name, x in sums.items()}
                for name, new in _computed(self.sums, inputs).items():
                    sums[name].set(new)
            return {name: x.get() for name, x in sums.items()}

        def move(entries: Named) -> Named:
            known = {**entries, **numbers}
            return _computed(self.moved, {**known, **(summed(known) if self.sums else drawn())})

        yield move
        stream.save()

    @property
    def _parts(self) -> float:
        return 2.0 if self.space.complex else 1.0

    def _raw(self, stream: Stream, d: Lanes) -> list[Lanes]:
        """What a measurement takes from the generator: ‖a‖² unless that is fixed, and words."""
        half = self._parts / 2
        square = [] if self.fixed_length else [stream.gamma(d * half) / half]
        pairs = math.ceil(len(self.coordinates) / 2) + self.noisy
        return [*square, *(stream.word() for _ in range(2 * pairs))]

    def _refined(self, d: Lanes, raw: Sequence[Lanes]) -> list[Lanes]:
        """The coordinates, the rest and the noise. A Gaussian a has a uniform direction too."""
        parts = iter(raw)
        square = d if self.fixed_length else next(parts)

        def word() -> Lanes:
            return next(parts).bits_as(WORD)

        count, size = len(self.coordinates), d * self._parts
        a, rest = measurement(word, count, size, square, large=self.large)
        return [*a, rest, normal(word)] if self.noisy else [*a, rest]


def _computed(formulas: Formulas, known: Named) -> dict[str, Lanes]:
    names, exprs = zip(*formulas, strict=True)
    return dict(zip(names, functions_of(exprs, ARITHMETIC)(known), strict=True))
