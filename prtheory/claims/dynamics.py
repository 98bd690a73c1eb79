"""Statements about runs of SGD: chances of events, mean times, and other means.

Relations along a run are in the state (r, s and t, or q11, s11 and so on), Psi and the step k. All
formulas may use d, and the start's r0 and s0. A run that diverges ends there, and reaches nothing
more. Whether it would have kept a relation is not known, so it supports neither bound on that.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Any

import numpy as np

from ..errors import InputError
from ..formula import Expr, Operand, Relation, formula, var
from ..formula.parse import relation
from ..model import AMPLITUDE, Model, StateSpace, as_model
from ..model.symmetry import symmetry_of
from ..probability.betting import betting_interval
from ..simulate.limits import euler
from ..simulate.results import Runs
from ..simulate.sgd import Array
from ..simulate.state import State
from .fields import Parsed, parsed
from .notation import Printer, model_line
from .sampled import Batch, Frequency, Point, Sampled

r, s, t, Psi, k, d, r0, s0 = map(var, ["r", "s", "t", "Psi", "k", "d", "r0", "s0"])
#: The Euler path of a `Chance`'s drift, from the same start.
r_bar, s_bar = var("r_bar"), var("s_bar")


@dataclass(frozen=True)
class _Event(Parsed):
    relation: Annotated[Relation, relation]
    steps: Annotated[Operand, parsed]


class Reaches(_Event):
    """The relation holds at some step k ≤ `steps`."""


class Stays(_Event):
    """The relation holds at every step k ≤ `steps`."""


class Ends(_Event):
    """The relation holds at the step k = ⌊`steps`⌋."""


Event = Reaches | Stays | Ends


def _run(model: Model, point: Point, until: Sequence[Relation], **options: Any) -> Runs:
    from ..simulate.chain import simulate

    rule = [point.put_in(part) for part in until]
    return simulate(model, d=point.d, until=rule, jobs=1, **options)


def _start(point: Point) -> Any:
    return "random" if point.is_random else point.state


def _work(runs: Runs) -> float:
    """In steps of the paper's chain, roughly."""
    model = runs.model
    each = model.update.batch * model.space.vectors**2
    return float(runs.steps.sum() * each * (1 if model.design.invariant else 1 + runs.d / 10))


def _unless_default(model: Model, show: Printer, *shown: Expr | Relation | None) -> list[str]:
    """The lines that name the model and its error, which the default model does without."""
    if model == AMPLITUDE:
        return []
    lines = [show.words("where a run that diverges reaches nothing more")]
    if any(each is not None and Psi.name in each.variables for each in shown):
        lines.append(show.words("and ") + show(Psi) + show.words(f" is {symmetry_of(model).words}"))
    return [*lines, model_line(model, show)]


def _floor(steps: Operand, show: Printer) -> str:
    if isinstance(steps, Expr) and steps.op == "mul" and steps.args[0] is formula(1):
        steps = steps.args[1]  # A constant has been put in, and ⌊1d⌋ would read oddly.
    return show.either(f"⌊{show(steps)}⌋", rf"\lfloor {show(steps)} \rfloor")


@lru_cache(maxsize=16)
def _guides(drift: tuple[Expr, ...], point: Point, steps: int) -> dict[str, Array]:
    states = euler(drift, point.state, point.d, steps).states
    return {r_bar.name: np.sqrt(states.r2), s_bar.name: states.s}


@dataclass(frozen=True)
class Chance(Frequency):
    """Bounds on the probability that a run shows all the events, one after another.

    Each event begins, with k = 0, at the step where the one before it was settled. With a `drift`
    (ᾱ, β̄), the first event may compare the run with the Euler path r_bar, s_bar.
    """

    events: Event | Sequence[Event]
    model: Annotated[Model, as_model] = AMPLITUDE
    drift: Annotated[Sequence[Expr], parsed] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self._events) > 1 and not self.model.design.invariant:
            raise InputError(
                f"With {self.model.design.name} entries a run cannot go on from its overlaps "
                "alone. Give one event."
            )
        if self.drift and not self.space.single:
            raise InputError("An Euler path needs one vector on one signal. Leave out the drift.")

    @property
    def space(self) -> StateSpace:
        return self.model.space

    @property
    def _events(self) -> Sequence[Event]:
        return [self.events] if isinstance(self.events, Event) else self.events

    def subject(self, show: Printer) -> tuple[str, list[str]]:
        lines: list[str] = []
        for event in self._events:
            when, bound = {
                Reaches: ("at some step ", f"k {show.le} {show(event.steps)}"),
                Stays: ("at every step ", f"k {show.le} {show(event.steps)}"),
                Ends: ("at the step ", f"k = {_floor(event.steps, show)}"),
            }[type(event)]
            lead = "and from there, with k counted anew, " if lines else "E: "
            lines += [show.words(lead + when) + bound + ",", show(event.relation)]
        if self.drift:
            lines.append(show.words("where bars mark the Euler path of the drift"))
        lines += _unless_default(self.model, show, *(event.relation for event in self._events))
        return show.either("P(E)", r"\mathbb{P}(\text{E})"), lines

    def sample(self, point: Point, runs: int, seed: np.random.SeedSequence) -> Batch:
        start, alive, work, diverged, unknown = _start(point), runs, 0.0, 0, 0
        for i, (event, own) in enumerate(
            zip(self._events, seed.spawn(len(self._events)), strict=True)
        ):
            steps, rule = point.steps(event.steps), event.relation
            if steps < 0:
                raise InputError(f"`{event.steps}` is a negative number of steps at d = {point.d}.")
            until = {
                Reaches: [rule],
                Stays: [rule.negation],
                Ends: [rule, k >= steps],
            }[type(event)]
            guides = _guides(tuple(self.drift), point, steps) if self.drift and not i else None
            done = _run(
                self.model,
                point,
                until,
                runs=alive,
                start=start,
                max_steps=steps,
                guides=guides,
                seed=own,
            )
            passed = done.censored if isinstance(event, Stays) else done.finished
            alive = int(passed.sum())
            is_exact = isinstance(start, State) and start.exact is not None
            if done.steps.any() or not is_exact:  # Otherwise the exact start still holds.
                start = done.final[passed]
            work, diverged = work + _work(done), diverged + int(done.diverged.sum())
            if not isinstance(event, Reaches):
                unknown += int(done.diverged.sum())
            if not alive:
                break
        return Batch(np.arange(runs) < alive, work, diverged, np.arange(runs) < alive + unknown)


@dataclass(frozen=True, kw_only=True)
class _Stopped(Sampled):
    """A bounded function of a run that is stopped at the step min(τ, cap)."""

    cap: Annotated[Operand, parsed]
    model: Annotated[Model, as_model] = AMPLITUDE

    method = "finite-sample (betting)"

    @property
    def space(self) -> StateSpace:
        return self.model.space

    def interval(self, point: Point, values: Array, miss: float) -> tuple[float, float]:
        return betting_interval(values, *self.limits(point), miss)

    def _stopped(
        self, until: Relation | None, point: Point, runs: int, seed: np.random.SeedSequence
    ) -> Runs:
        rule, cap = [] if until is None else [until], point.steps(self.cap)
        return _run(
            self.model, point, rule, runs=runs, start=_start(point), max_steps=cap, seed=seed
        )

    def _definitions(self, until: Relation | None, show: Printer, *others: Expr) -> list[str]:
        lines = [f"N = {_floor(self.cap, show)}"]
        if until is not None:
            rule = show(until)
            lines.append(show.either(f"τ = min{{k : {rule}}}", rf"\tau = \min\{{k : {rule}\}}"))
        return lines + _unless_default(self.model, show, until, *others)


@dataclass(frozen=True)
class MeanTime(_Stopped):
    """Bounds, in steps, on E min(τ, cap), where τ is the first step at which `until` holds.

    No sample can bound Eτ itself from above, as a rare run might be enormously long. Take a cap of
    about twice the upper bound: one far larger needs more runs.
    """

    until: Annotated[Relation, relation]

    label = "E min(τ, N)/d"

    def subject(self, show: Printer) -> tuple[str, list[str]]:
        symbol = show.either("E min(τ, N)", r"\mathbb{E}\min(\tau, N)")
        return symbol, self._definitions(self.until, show)

    def limits(self, point: Point) -> tuple[float, float]:
        return 0, point.steps(self.cap)

    def unit(self, point: Point) -> float:
        return point.d

    def sample(self, point: Point, runs: int, seed: np.random.SeedSequence) -> Batch:
        done = self._stopped(self.until, point, runs, seed)
        times = np.minimum(done.times, done.max_steps)
        return Batch(times, _work(done), int(done.diverged.sum()))


@dataclass(frozen=True)
class MeanValue(_Stopped):
    """Bounds on the mean of the formula `of`, clipped to `clip`, at the step min(τ, cap)."""

    of: Annotated[Expr, formula]
    clip: Annotated[tuple[Operand, Operand], parsed]
    until: Annotated[Relation | None, relation] = None

    label = "E X"

    def subject(self, show: Printer) -> tuple[str, list[str]]:
        low, high = map(show, self.clip)
        step = "N" if self.until is None else show.either("min(τ, N)", r"\min(\tau, N)")
        clipped = show.words(", clipped to ") + f"[{low}, {high}]"
        lines = [f"X = {show(self.of)}", show.words("at the step ") + f"k = {step}{clipped}"]
        return show.either("E X", r"\mathbb{E}X"), lines + self._definitions(
            self.until, show, self.of
        )

    def limits(self, point: Point) -> tuple[float, float]:
        return point.number(self.clip[0]), point.number(self.clip[1])

    def sample(self, point: Point, runs: int, seed: np.random.SeedSequence) -> Batch:
        done = self._stopped(self.until, point, runs, seed)
        found = done.final.evaluate(point.put_in(self.of), k=done.steps)
        if np.isnan(found).any():
            raise InputError(f"`{self.of}` is undefined at the end of some runs at d = {point.d}.")
        values = np.clip(np.broadcast_to(found, runs), *self.limits(point))
        return Batch(values, _work(done), int(done.diverged.sum()))
