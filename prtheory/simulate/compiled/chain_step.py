"""A step of the exact chain, with a run in each lane: `reference.step` as machine code.

No lane reads another's numbers, so a run does not depend on its neighbours.
"""

from __future__ import annotations

from collections.abc import Mapping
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
from .draws import LARGE, WORDS, Stream, measurement, seeded
from .functions import ARITHMETIC
from .lanes import Block, Lanes, Variable, counting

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
        return 32 if self.space.single else 16

    @cached_property
    def cost(self) -> float:
        operations = sum(1 for _ in walk(*(expr for _, expr in (*self.sums, *self.moved))))
        return self.numbers["batch"] * (len(self.coordinates) / 2 + operations // 100)

    def memory(self, factor: Array, runs: range, seed: np.random.SeedSequence) -> Array:
        return seeded(seed, runs)

    def emit(self, memory: Block, known: Mapping[str, Lanes]) -> Mapping[str, Lanes]:
        stream = Stream(memory)
        if self.sums:
            sums = {name: Variable(memory.filled(0.0)) for name, _ in self.sums}
            with counting(known["batch"]):
                so_far = {name: total.get() for name, total in sums.items()}
                drawn = self._drawn(stream, known["d"])
                for name, new in _computed(self.sums, {**known, **so_far, **drawn}).items():
                    sums[name].set(new)
            inputs = {name: total.get() for name, total in sums.items()}
        else:
            inputs = self._drawn(stream, known["d"])
        stream.save()
        return _computed(self.moved, {**known, **inputs})

    def _drawn(self, stream: Stream, d: Lanes) -> dict[str, Lanes]:
        """One measurement. A Gaussian one has a uniform direction too, and a length of its own."""
        parts = 2.0 if self.space.complex else 1.0
        square = d if self.fixed_length else stream.gamma(d * (parts / 2)) * (2 / parts)
        a, rest = measurement(stream, len(self.coordinates), d * parts, square, large=self.large)
        drawn = dict(zip(self.coordinates, a, strict=True)) | {REST.name: rest}
        return drawn | {"z": stream.normal()} if self.noisy else drawn


def _computed(formulas: Formulas, known: Mapping[str, Lanes]) -> dict[str, Lanes]:
    names, exprs = zip(*formulas, strict=True)
    return dict(zip(names, functions_of(exprs, ARITHMETIC)(known), strict=True))
