"""A step of the exact chain, with a run in each lane: `reference.step` as machine code.

No lane reads another's numbers, so a run does not depend on its neighbours.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np

from ...formula import Expr
from ...formula.numeric import functions_of
from ...formula.tree import walk
from ...model import Model, StateSpace
from ...model.factor_step import REST, factor_step
from ..sgd import Array
from .constants import Constants
from .draws import WORDS, Stream, measurement, seeded
from .functions import ARITHMETIC
from .lanes import Block, Lanes, Move, Named, Variable, counting, fma
from .machine import register_width
from .supply import Draw, Supply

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
        fixed_length = model.design.fixed_length
        return ChainStep(
            model.space, step.coordinates, sums, moved, fixed_length, model.noisy, numbers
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
        normals = 2 * math.ceil(len(self.coordinates) / 2) + self.noisy
        shape = None if self.fixed_length else d * (self._parts / 2)
        supply = Supply(memory, stream, steps * numbers["batch"], normals, shape)

        def drawn() -> Named:
            return self._measurement(supply.draw(), d)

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

    def _measurement(self, draw: Draw, d: Lanes) -> Named:
        """The coordinates, the rest and the noise. A Gaussian a has a uniform direction too."""
        normals = list(draw.normals)
        noise = {"z": normals.pop()} if self.noisy else {}
        square = d if draw.gamma is None else draw.gamma * (2 / self._parts)
        a, rest = measurement(normals, d * self._parts, square)
        if len(a) > len(self.coordinates):
            spare = a.pop()
            rest = fma(spare, spare, rest)
        return {**dict(zip(self.coordinates, a, strict=True)), REST.name: rest, **noise}


def _computed(formulas: Formulas, known: Named) -> dict[str, Lanes]:
    names, exprs = zip(*formulas, strict=True)
    return dict(zip(names, functions_of(exprs, ARITHMETIC)(known), strict=True))
