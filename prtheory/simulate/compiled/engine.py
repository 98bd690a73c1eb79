"""The compiled loop: test the stopping rule, take a step, and again, for a table of runs."""

from collections.abc import Hashable, Mapping
from contextlib import AbstractContextManager
from functools import lru_cache
from threading import Lock
from typing import Protocol

import numpy as np

from ...model import StateSpace
from ...model.factor import places
from ..sgd import Array
from ..state import DIVERGED, State, Status, factor_from
from .lanes import Block, Lanes, Move, Named, Variable, loop, sum_of_squares, when
from .machine import MachineCode
from .stopping import Stopping

# A table has a row for each run: these two, the factor's entries, and then the step's own memory.
STEPS, STATUS, _ENTRIES = range(3)
# The shared numbers: these three, the step's, the rule's, and then the guides, step by step.
_FIRST, _LAST, _TESTED_FROM, _NAMED = range(4)
_CACHE_LINE = 8  # in doubles
_LONG = 2**20  # From this many steps of the paper's chain on, a run is worth code of its own width.
_CALL = 2**17  # The steps of the paper's chain beside which a call from Python costs little.
_COMPILING = Lock()


class Stepper(Hashable, Protocol):
    """A way to take a step. Two are equal if they have the same machine code."""

    @property
    def space(self) -> StateSpace: ...

    @property
    def width(self) -> int:
        """The most runs that take it at once."""

    @property
    def size(self) -> int:
        """How many numbers a run keeps in its own memory."""

    @property
    def cost(self) -> float:
        """Roughly its time for one run, in steps of the paper's chain."""

    @property
    def numbers(self) -> Mapping[str, float]:
        """What the machine code takes as data."""

    def memory(self, factor: Array, runs: range, seed: np.random.SeedSequence) -> Array:
        """A row of `size` numbers for each of these runs, which start at `factor`."""

    def stepping(self, memory: Block, numbers: Named, steps: Lanes) -> AbstractContextManager[Move]:
        """Gives the step from the factor's entries to the next, for a loop of `steps` turns.

        The loop may end sooner only if all its runs have.
        """


class Engine:
    """Runs that finish when a rule holds. If `met_at_start` is known, step 0 is not tested.

    After each `stride` steps the runs that go on close ranks, so that few lanes idle.
    """

    def __init__(
        self,
        step: Stepper,
        stopping: Stopping,
        guides: Mapping[str, Array],
        met_at_start: bool | None,
        stride: int,
    ) -> None:
        self.step, self._stopping, self._stride = step, stopping, stride
        self._first_status = Status.FINISHED if met_at_start else Status.CENSORED
        tested_from = 0 if met_at_start is None else 1
        named = [*step.numbers.values(), *stopping.numbers.values()]
        table = np.transpose([guides[name] for name in stopping.guides]).ravel()
        self._numbers = np.concatenate([[0, 0, tested_from], named, table])

    @property
    def head(self) -> int:
        """The number of columns before the step's own memory."""
        return _head(self.step)

    def width(self, runs: int, step: int) -> int:
        """In how many lanes so many runs go on from a step. That does not change their numbers.

        Fewer lanes are quicker, but need code of their own. So they are for runs that have been
        long, or that will be, as a run takes some tens of strides.
        """
        if runs > 8 or (step + 32 * self._stride) * self.step.cost < _LONG:
            return self.step.width
        return min(self.step.width, 1 if runs == 1 else 4)

    def table(self, starts: State, runs: range, seed: np.random.SeedSequence) -> Array:
        """These runs at step 0. There is a start for each."""
        table = np.zeros((len(runs), self.head + self.step.size))
        table[:, STATUS] = self._first_status
        for column, entry in enumerate(starts.entries.values(), _ENTRIES):
            table[:, column] = entry
        table[:, self.head :] = self.step.memory(starts.factor, runs, seed)
        return table

    def state_of(self, table: Array, starts: State) -> State:
        """Where runs stand, in the space and with the error of their starts."""
        space = starts.space
        entries = {name: table[:, column] for column, name in enumerate(places(space), _ENTRIES)}
        return State(space, factor_from(space, entries), starts.symmetry)

    def advance(self, table: Array, first: int, last: int) -> Array:
        """The table after step `last`, if those of its runs that go on stand at step `first`."""
        table, numbers, step = table.copy(), self._numbers.copy(), first
        while (live := np.flatnonzero(table[:, STATUS] == Status.CENSORED)).size:
            width = self.width(live.size, step)
            with _COMPILING:
                code = _compiled(self.step, self._stopping, width)
            stride = max(self._stride, int(_CALL / (live.size * self.step.cost)))
            stop = min(step + stride, last)
            lanes = np.append(live, live[-1].repeat(-live.size % width)).reshape(-1, width)
            blocks = _aligned(table.take(lanes, axis=0).mT)
            numbers[[_FIRST, _LAST]] = step, stop
            code(blocks, numbers)
            table[lanes] = blocks.mT
            if (step := stop) == last:
                break
        return table


def _head(step: Stepper) -> int:
    """A step's memory starts on a cache line, where vector instructions read it fastest."""
    used = _ENTRIES + len(places(step.space))
    return used + -used % _CACHE_LINE if step.width == 1 else used


def _aligned(array: Array) -> Array:
    """A copy that starts on a cache line."""
    room = np.empty(array.size + _CACHE_LINE)
    start = -(room.ctypes.data // room.itemsize) % _CACHE_LINE
    copy = room[start : start + array.size].reshape(array.shape)
    copy[...] = array
    return copy


@lru_cache(maxsize=128)
def _compiled(step: Stepper, stopping: Stopping, width: int) -> MachineCode:
    def emit(block: Block, shared: Block) -> None:
        last, tested_from = shared[_LAST], shared[_TESTED_FROM]
        of_step = {name: shared[i] for i, name in enumerate(step.numbers, _NAMED)}
        of_rule = {
            name: shared[i] for i, name in enumerate(stopping.numbers, _NAMED + len(of_step))
        }
        guides = shared.part(_NAMED + len(of_step) + len(of_rule))
        factor = {name: Variable(block[i]) for i, name in enumerate(places(step.space), _ENTRIES)}
        clock, live = Variable(shared[_FIRST]), Variable((block[STATUS] <= 0.0).packed())

        def write_down(entries: Named, k: Lanes, status: Lanes) -> None:
            """Only for the runs that had not ended. The lanes of the others move on in vain."""
            going = block[STATUS] <= 0.0
            for i, value in enumerate([k, status, *entries.values()], STEPS):
                block[i] = going.choose(value, block[i])

        def must_look(going_on: Lanes, k: Lanes) -> Lanes:
            """Whether the time is up, or a run that had not ended may have now."""
            return ~(live.get() & ~going_on.packed()).is_zero() | (k >= last)

        stepping = step.stepping(block.part(_head(step)), of_step, last - shared[_FIRST])
        with stepping as move, loop(block.builder) as go_on_if:
            entries, k = {name: entry.get() for name, entry in factor.items()}, clock.get()
            row = guides.part(k * float(len(stopping.guides)))
            guided = {name: row[i] for i, name in enumerate(stopping.guides)}
            bounded = sum_of_squares(entries.values()) <= DIVERGED
            known = entries | of_rule | guided | {"k": k}
            with when(must_look(stopping.far_from_met(known, bounded), k), likely=False):
                met, unmet = stopping.tested(known, bounded)
                with when(must_look(unmet, k)):
                    early = k < tested_from
                    met, unmet = met & ~early, unmet | (bounded & early)
                    ended = met.choose(float(Status.FINISHED), float(Status.DIVERGED))
                    write_down(entries, k, unmet.choose(float(Status.CENSORED), ended))
                    live.set((block[STATUS] <= 0.0).packed())
                    go_on_if(~live.get().is_zero() & (k < last))
            for name, value in move(entries).items():
                factor[name].set(value)
            clock.set(k + 1.0)

    return MachineCode(emit, width)
