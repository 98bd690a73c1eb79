"""The compiled chain: `reference.step` in lanes, with a stopping rule, from the formulas' trees."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from threading import Lock

import numpy as np

from ...errors import InputError
from ...formula import Expr, Relation, evaluate, var
from ...formula.doubled import Doubled, Pair, evaluate_doubled, prepared
from ...formula.numeric import function_of, functions_of
from ...formula.tree import fold
from ...model import Design, Model
from ...model.factor import in_entries
from ...model.symmetry import SIGNED, Symmetry
from ..rule import on_whole_steps
from ..sgd import Array
from ..state import DIVERGED, PLANE, State, Status, factor_from
from .draws import Stream, measurement, seeded
from .lanes import ARITHMETIC, WIDTH, Block, Kernel, Value, Variable, excess, fma, loop, sqrt

# The rows of a batch, which has a column for each run. The generator's four words come last.
S, T2, STEPS, STATUS, WORDS = range(5)
# The shared numbers. The constants follow, as pairs, and then the guides, step by step.
_FIRST, _LAST, _D, _RATE, _TESTED_FROM, _CONSTANTS = range(6)
_COMPILING = Lock()


@dataclass(frozen=True)
class _Shape:
    """All that the machine code depends on. Constants are data, so one kernel serves them all."""

    gradient: Expr
    design: Design
    symmetric: bool
    until: tuple[Relation, ...]
    constants: int
    guides: tuple[str, ...]


def new_batch(start: State, runs: int, seed: np.random.SeedSequence) -> Array:
    batch = np.zeros((WORDS + 4, runs))
    batch[S], batch[T2] = start.s, start.t**2
    batch[WORDS:] = seeded(seed, runs).view(np.float64)
    return batch


class Chain:
    """A model in dimension d, whose runs finish when all the relations `until` hold.

    The rule is tested from the step `tested_from` on.
    """

    def __init__(
        self,
        model: Model,
        d: int,
        until: Sequence[Relation],
        guides: Mapping[str, Array],
        *,
        symmetry: Symmetry,
        tested_from: int,
    ) -> None:
        constants: list[Pair] = []
        gradient = _hoisted(model.rules[0], constants)

        def side(expr: Expr) -> Expr:
            return _hoisted(prepared(in_entries(expr, PLANE)), constants)

        parts = (on_whole_steps(part.subs(d=d)) for part in until)
        rule = tuple(Relation(side(part.lhs), part.op, side(part.rhs)) for part in parts)
        self._shape = _Shape(
            gradient, model.design, symmetry != SIGNED, rule, len(constants), tuple(guides)
        )
        shared = [0, 0, d, evaluate(model.eta) / d, tested_from]
        table = np.transpose(list(guides.values())).ravel()
        self._numbers = np.concatenate([shared, np.ravel(constants), table])
        self._symmetry = symmetry
        self._slice = max(256, d // 4)

    def state_of(self, batch: Array) -> State:
        return State(
            PLANE, factor_from(PLANE, {"s": batch[S], "t": np.sqrt(batch[T2])}), self._symmetry
        )

    def advance(self, batch: Array, first: int, last: int) -> Array:
        """The batch after step `last`, if those of its runs that go on stand at step `first`."""
        with _COMPILING:
            kernel = _compiled(self._shape)
        batch, numbers = batch.copy(), self._numbers.copy()
        # Between slices the runs that go on close ranks, so that few lanes idle.
        for step in range(first, max(last, first + 1), self._slice):
            live = np.flatnonzero(batch[STATUS] == Status.CENSORED)
            if not live.size:
                break
            packed = batch.take(np.append(live, live[-1].repeat(-live.size % WIDTH)), axis=1)
            numbers[[_FIRST, _LAST]] = step, min(step + self._slice, last)
            kernel(packed, numbers)
            batch[:, live] = packed[:, : live.size]
        return batch


def _hoisted(expr: Expr, constants: list[Pair]) -> Expr:
    """`expr` with a name for each constant part, whose value is added to `constants`."""

    def named(node: Expr) -> Expr:
        constants.append(evaluate_doubled(node))
        if not np.isfinite(constants[-1].head):
            raise InputError(f"`{node}` is not a finite number. Check the formula and its values.")
        return var(f"#{len(constants) - 1}")

    def rebuild(node: Expr, args: list[Expr | None]) -> Expr | None:
        if not any(args):
            return node if node.op == "var" else None
        if (
            node.op == "pow"
            and args[0]
            and node.args[1].is_integer
            and node.args[1].value ** 2 < 1e4
        ):
            return args[0] ** node.args[1]
        return Expr(node.op, *(new or named(old) for new, old in zip(args, node.args, strict=True)))

    return fold(expr, rebuild) or named(expr)


@lru_cache(maxsize=128)
def _compiled(shape: _Shape) -> Kernel:
    def emit(block: Block) -> None:
        last, d, rate, tested_from = map(block.number, (_LAST, _D, _RATE, _TESTED_FROM))
        places = range(_CONSTANTS, _CONSTANTS + 2 * shape.constants, 2)
        pairs = {f"#{n}": Pair(block.number(i), block.number(i + 1)) for n, i in enumerate(places)}
        constants = {name: pair.head for name, pair in pairs.items()}
        doubled = Doubled(ARITHMETIC, Value.choose, excess, d.like(0.0))
        stream = Stream([block[WORDS + i] for i in range(4)])
        along, across, steps = Variable(block[S]), Variable(block[T2]), Variable(block[STEPS])
        clock, live = Variable(block.number(_FIRST)), Variable(block[STATUS] <= 0.0)
        finished = Variable(block[STATUS] < 0.0)

        with loop(block.builder) as go_on_if:
            s, t2, k = along.get(), across.get(), clock.get()
            t, gap = sqrt(t2), (abs(s) if shape.symmetric else s) - 1.0
            known = {"s": s, "t": t, "Psi": fma(gap, gap, t2), "k": k}
            for i, name in enumerate(shape.guides, places.stop):
                known[name] = block.number(k * len(shape.guides) + i)
            values = {name: Pair(x, doubled.zero) for name, x in known.items()} | pairs
            bounded = live.get() & (fma(s, s, t2) <= DIVERGED)
            met, unmet = _tested(shape.until, doubled, values, bounded)
            early = k < tested_from
            met, unmet = met & ~early, unmet | (bounded & early)
            finished.set(finished.get() | met)
            live.set(unmet)
            go_on_if(unmet.anywhere() & (k < last))

            u, v, rest = measurement(stream, d, shape.design)
            inputs = {"p": fma(s, u, t * v), "y": u}
            if "z" in shape.gradient.variables:
                inputs["z"] = stream.normal()
            length = -rate * function_of(shape.gradient, ARITHMETIC)(inputs | constants)
            moved = fma(length, v, t)
            along.set(unmet.choose(fma(length, u, s), s))
            across.set(unmet.choose(fma(moved, moved, length * length * rest), t2))
            steps.set(unmet.choose(k + 1.0, steps.get()))
            clock.set(k + 1.0)

        block[S], block[T2], block[STEPS] = along.get(), across.get(), steps.get()
        ended = finished.get().choose(float(Status.FINISHED), float(Status.DIVERGED))
        block[STATUS] = live.get().choose(float(Status.CENSORED), ended)
        for i, word in enumerate(stream.state):
            block[WORDS + i] = word.get()

    return Kernel(emit)


def _tested(
    until: Sequence[Relation], doubled: Doubled, known: Mapping[str, Pair], lanes: Value
) -> tuple[Value, Value]:
    """Those of `lanes` where the rule is met, and where it is not. With a nan it is neither."""
    met, unmet = lanes, lanes & 0
    for relation in until:
        low, high = functions_of([relation.lhs, relation.rhs], doubled.arithmetic)(known)
        if relation.op in (">", ">="):
            low, high = high, low
        margin = doubled.difference(high, low)
        met = met & (margin > 0.0 if relation.strict else margin >= 0.0)
        unmet = unmet | (lanes & (margin <= 0.0 if relation.strict else margin < 0.0))
    return (met, unmet) if until else (unmet, met)
