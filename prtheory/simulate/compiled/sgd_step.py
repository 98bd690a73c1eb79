"""A step of literal SGD on d-vectors, with a coordinate in each lane: `sgd.step` as machine code.

It is for designs whose overlaps are no Markov chain, and knows nothing of the chain's formulas.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from ...errors import InputError
from ...formula import Expr, evaluate, var
from ...formula.numeric import functions_of
from ...model import Design, Model, StateSpace
from ...model.factor import cholesky, places
from ..sgd import Array
from .constants import Constants
from .draws import ENTRIES, Stream
from .functions import ARITHMETIC
from .lanes import Block, Lanes, Move, Named, Variable, counting, fma, when
from .meter import Meter, across_name
from .numbers import Number, Total, modulus, plus, plus_product, scaled
from .vectors import MASK, OVERLAP, Layout, random_frames

MAX_COORDINATES = 10**6  #: d times the number of vectors
MAX_ENTRIES = 10**9  #: d times the batch, which is what one step draws


@dataclass(frozen=True)
class SgdStep:
    """A `Stepper` of the engine. The vectors move, and the factor is measured on them."""

    layout: Layout
    design: Design
    gradients: tuple[Expr, ...]
    triangle: tuple[tuple[Expr, ...], ...]  #: tᵢₖ, from the inner products across the signals
    decays: bool
    numbers: dict[str, float] = field(compare=False)

    width = 1

    @staticmethod
    def of(model: Model, d: int) -> SgdStep:
        _require_size(model, d)
        update, constants = model.in_dimension(d).update, Constants()
        layout = Layout(model.space, batched=update.batch > 1)
        t = cholesky([[var(across_name(i, k)) for k in layout.x] for i in layout.x])
        triangle = tuple(constants.hoisted(row) for row in t)
        gradients = constants.hoisted(model.rules)
        numbers = {name: pair.head for name, pair in constants.values.items()}
        numbers |= {"eta": evaluate(update.eta), "decay": evaluate(update.decay)}
        numbers |= {"d": d, "batch": update.batch, "chunks": layout.chunks(d)}
        return SgdStep(layout, model.design, gradients, triangle, numbers["decay"] != 0, numbers)

    @property
    def space(self) -> StateSpace:
        return self.layout.space

    @property
    def size(self) -> int:
        return self.layout.size(int(self.numbers["d"]))

    @property
    def cost(self) -> float:
        return self.numbers["batch"] * self.size / 10

    def memory(self, factor: Array, runs: range, seed: np.random.SeedSequence) -> Array:
        frames = random_frames(self.space, self.design.signal, int(self.numbers["d"]), runs, seed)
        return self.layout.memory(factor, frames, runs, seed)

    @contextmanager
    def stepping(self, memory: Block, numbers: Named, steps: Lanes) -> Iterator[Move]:
        rows = memory.part(0, self.layout.lanes)
        yield lambda entries: _Emitter(self, rows, {**entries, **numbers}).step()


def _require_size(model: Model, d: int) -> None:
    if d * model.space.vectors > MAX_COORDINATES:
        what, most = "the number of vectors", MAX_COORDINATES
    elif d * model.update.batch > MAX_ENTRIES:
        what, most = "the batch", MAX_ENTRIES
    else:
        return
    raise InputError(
        f"With {model.design.name} entries a run is literal SGD, where d times {what} may be at "
        f"most {most:,}. Lower d, or choose the design sphere or gaussian."
    )


class _Emitter:
    """Writes the instructions of one step."""

    def __init__(self, step: SgdStep, memory: Block, known: Named) -> None:
        self.sgd, self.layout, self.space = step, step.layout, step.space
        self.memory, self.known, self.stream = memory, known, Stream(memory)
        self.zero = [known["d"].like(0.0)] * step.layout.parts

    def step(self) -> dict[str, Lanes]:
        layout, known = self.layout, self.known
        pushes, shrinks = self._batch() if layout.batched else self._measurement()
        self.stream.save()
        if not self.space.spherical:
            shrinks = [known["eta"] * known["decay"] / known["d"]] * self.space.vectors
        meter = Meter(layout, self.memory, known)
        with layout.each_chunk(self.memory, known["chunks"]) as chunk:
            for i in layout.x:
                x = chunk.read(i)
                if self.space.spherical or self.sgd.decays:
                    x = [fma(-shrinks[i], part, part) for part in x]
                if layout.batched:
                    x = plus(x, chunk.read(layout.sums[i]))
                    chunk.write(layout.sums[i], self.zero)
                else:
                    x = plus_product(x, pushes[i], chunk.read(layout.a))
                chunk.write(i, x)
            meter.add(chunk)
        return self._entries(*meter.reading(self.sgd.triangle))

    def _batch(self) -> tuple[list[Number], list[Lanes]]:
        """Add up the moves of a batch in memory. Their parts along the vectors are returned."""
        layout, inward = self.layout, [Variable(self.zero[0]) for _ in self.layout.x]
        with counting(self.known["batch"]):
            pushes, parts = self._measurement()
            for total, part in zip(inward, parts, strict=True):
                total.set(total.get() + part)
            with layout.each_chunk(self.memory, self.known["chunks"]) as chunk:
                for place, push in zip(layout.sums, pushes, strict=True):
                    chunk.write(place, plus_product(chunk.read(place), push, chunk.read(layout.a)))
        return [], [total.get() for total in inward]

    def _measurement(self) -> tuple[list[Number], list[Lanes]]:
        """Draw a. Each xᵢ is to move by a push times a: the pushes, and Re⟨xᵢ, push·a⟩."""
        known, fields = dict(self.known), self._draw_and_project()
        for name, number in zip(self.space.fields, fields, strict=True):
            known[name.name] = modulus(number) if self.space.complex else number[0]
        if any("z" in g.variables for g in self.sgd.gradients):
            known["z"] = self.stream.normal().total() / math.sqrt(self.layout.lanes)
        rate = -known["eta"] / (known["d"] * known["batch"])
        lengths = [rate * g for g in functions_of(self.sgd.gradients, ARITHMETIC)(known)]
        inward = [length * known[p.name] for length, p in zip(lengths, self.space.p, strict=True)]
        if not self.space.complex:
            return [[length] for length in lengths], inward
        # A complex gradient is sign(p) times its formula at |p| and |y|.
        (real, imaginary), size = fields[0], known["p"]
        phase = (size > 0.0).choose(real / size, 1.0), (size > 0.0).choose(imaginary / size, 0.0)
        return [[lengths[0] * part for part in phase]], inward

    def _draw_and_project(self) -> list[Number]:
        """Put a new a in memory, and return each aᴴxᵢ and aᴴx*ⱼ."""
        layout, law, chunks = self.layout, ENTRIES[self.sgd.design.name], self.known["chunks"]
        totals = [Total(self.memory, layout.parts) for _ in range(layout.a)]
        words = [Variable(self.memory.filled(0.0).whole()) for _ in range(layout.parts)]
        with counting(chunks) as index:
            with when((index & (law.per_word - 1)).is_zero()):
                for word in words:
                    word.set(self.stream.word())
            a = [law.from_word(word.get()) * layout.parts**-0.5 for word in words]
            for word in words:
                word.set(word.get() << 1)
            chunk = layout.chunk(self.memory, index)
            chunk.write(layout.a, a)
            for place, total in enumerate(totals):
                total.add(a, chunk.read(place))
        last = layout.chunk(self.memory, chunks.whole() - 1)
        last.write(layout.a, [part * self.memory[MASK] for part in last.read(layout.a)])
        return [total.get() for total in totals]

    def _entries(self, s: list[list[Number]], t: list[list[Lanes]]) -> dict[str, Lanes]:
        """The new factor. On the sphere it is first scaled back, along with the vectors."""
        if self.space.spherical:
            numbers = [[*(part for x in s[i] for part in x), *t[i]] for i in self.layout.x]
            scales = [1.0 / modulus(row) for row in numbers]
            with self.layout.each_chunk(self.memory, self.known["chunks"]) as chunk:
                for i, scale in enumerate(scales):
                    chunk.write(i, scaled(chunk.read(i), scale))
            s = [[scaled(x, scale) for x in row] for row, scale in zip(s, scales, strict=True)]
            t = list(map(scaled, t, scales))
        if self.space.complex:
            stored = self.memory.part(OVERLAP, 1)
            stored[0], stored[1] = s[0][0]
            return {"s": modulus(s[0][0]), "t": t[0][0]}
        rows = [[*(real for (real,) in s[i]), *t[i]] for i in self.layout.x]
        return {name: rows[i][j] for name, (i, j) in places(self.space).items()}
