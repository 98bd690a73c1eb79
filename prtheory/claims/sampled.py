"""What all statements about random runs share: where they are checked, and when to stop sampling.

A check samples until its confidence interval lies inside the stated bounds or outside them. The
intervals of all its looks hold together, so stopping on what they show is sound, and nobody has to
choose a number of runs. A statement that is too close to call within the budget is inconclusive.
"""

import math
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..certify.region import as_relations
from ..certify.values import truth
from ..errors import InputError
from ..formula import Operand, Relation, formula, sqrt
from ..formula.doubled import evaluate_doubled
from ..outcome import Outcome
from ..probability.confidence import clopper_pearson
from ..simulate.rule import whole_part
from ..simulate.sgd import Array
from ..simulate.state import State, as_in_a_run
from .evidence import Context, Evidence, Plot, Series, Strength, Table, combined
from .fields import Parsed, parsed
from .notation import Printer
from .statement import Written

Start = tuple[Operand, Operand]
#: The number of runs at each look.
_LOOKS = [32 * math.ceil(1.35**look + look) for look in range(35)]


def starts_text(starts: Sequence[Start]) -> str:
    return ", ".join(f"({formula(r2)}, {formula(s)})" for r2, s in starts)


@dataclass(frozen=True)
class Point:
    """A dimension and a start, which give a statement's d, r0 and s0 their values."""

    d: int
    start: Start

    @property
    def values(self) -> dict[str, Operand]:
        r2, s = (formula(part).subs(d=self.d) for part in self.start)
        return {"d": self.d, "r0": sqrt(r2), "s0": s}

    @property
    def state(self) -> State:
        return State.at(*(formula(part).subs(d=self.d) for part in self.start))

    def number(self, expr: Operand) -> float:
        found = float(evaluate_doubled(formula(expr).subs(self.values)).head)
        if math.isnan(found):
            raise InputError(f"`{expr}` is undefined at d = {self.d}, {starts_text([self.start])}.")
        return found

    def steps(self, expr: Operand) -> int:
        """The whole part of the exact value."""
        if math.isinf(self.number(expr)):
            raise InputError(f"`{expr}` is no number of steps at d = {self.d}. Give a finite one.")
        return whole_part(as_in_a_run(formula(expr).subs(self.values)))

    def meets(self, hypothesis: Relation) -> bool:
        """Whether it certainly holds. Ties are decided exactly."""
        if math.isinf(size := self.number(hypothesis.margin)):
            return size > 0
        margin = as_in_a_run(hypothesis.margin.subs(self.values))
        return bool(truth(margin > 0 if hypothesis.strict else margin >= 0))


@dataclass(frozen=True)
class Grid(Parsed):
    """Each start (r², s), which may depend on d, in each dimension. More effort adds dimensions."""

    dims: Sequence[int]
    starts: Annotated[Sequence[Start], parsed] = ((1, 0),)
    standard: Sequence[int] = ()
    deep: Sequence[int] = ()

    def points(self, context: Context) -> list[Point]:
        more = context.pick([], [*self.standard], [*self.standard, *self.deep])
        return [Point(d, start) for d in [*self.dims, *more] for start in self.starts]

    def __str__(self) -> str:
        def listed(dims: Sequence[int]) -> str:
            return ", ".join(map(str, dims))

        more = [
            f"{listed(dims)} {when}"
            for dims, when in ((self.standard, "from standard"), (self.deep, "at deep"))
            if dims
        ]
        extra = f" (and {' effort, '.join(more)} effort)" if more else ""
        return f"d = {listed(self.dims)}{extra}, from (r², s) = {starts_text(self.starts)}"


class Batch(NamedTuple):
    """The runs that one look adds."""

    values: Array | NDArray[np.bool_]  #: one for each run
    work: float  #: in steps of the chain, or their like
    diverged: int = 0


class _Found(NamedTuple):
    point: Point
    outcome: Outcome
    runs: int
    work: float
    diverged: int
    #: the estimate, its interval and the two bounds, in the table's unit
    figures: tuple[float, ...]


@dataclass(frozen=True, kw_only=True)
class Sampled(Written):
    """at_least ≤ a mean over independent runs ≤ at_most, at each point of a grid.

    The bounds are formulas in d and the start's r0 and s0. Every point must satisfy `given`.
    """

    at: Grid
    at_least: Annotated[Operand | None, parsed] = None
    at_most: Annotated[Operand | None, parsed] = None
    given: Annotated[Sequence[Relation], as_relations] = ()

    label: ClassVar[str]  #: the name of the mean in tables and plots
    method: ClassVar[str]

    @abstractmethod
    def subject(self, show: Printer) -> tuple[str, list[str]]:
        """The mean as a symbol, and the lines that define it."""

    @abstractmethod
    def sample(self, point: Point, runs: int, seed: np.random.SeedSequence) -> Batch: ...

    @abstractmethod
    def limits(self, point: Point) -> tuple[float, float]:
        """The range of a run's value."""

    @abstractmethod
    def interval(self, point: Point, values: Array, miss: float) -> tuple[float, float]:
        """Bounds on the mean, which miss at any of the looks with probability at most `miss`."""

    def unit(self, point: Point) -> float:
        return 1

    def lines(self, show: Printer) -> list[str]:
        symbol, definitions = self.subject(show)
        bounds = [
            f"{symbol} {op} {show(bound)}"
            for op, bound in ((show.ge, self.at_least), (show.le, self.at_most))
            if bound is not None
        ]
        return [*bounds, *definitions, *(show.words("given ") + show(part) for part in self.given)]

    def scope(self) -> str:
        return str(self.at)

    def check(self, context: Context) -> Evidence:
        found = self._looked(context)
        outcome = combined([item.outcome for item in found])
        verdict = {
            Outcome.HOLDS: "Every confidence interval lies within the bounds.",
            Outcome.REFUTED: "A confidence interval lies wholly outside the bounds.",
        }.get(outcome, "A confidence interval still straddles a bound at the end of the budget.")
        summary = (
            f"{verdict} They are {self.method} intervals, which together miss with probability at "
            f"most {context.false_alarm:.1g}."
        )
        if diverged := sum(item.diverged for item in found):
            summary += f" {diverged} runs diverged, and were ended there."
        columns = ["d", "start (r², s)", "runs", self.label, "interval", "bounds"]
        rows = [_row(item) for item in found]
        witness = dict(zip(columns, rows[-1], strict=True)) if outcome == Outcome.REFUTED else {}
        strength = None if outcome == Outcome.INCONCLUSIVE else Strength.STATISTICAL
        return Evidence(
            outcome, strength, summary, witness, Table(columns, rows), self._plot(found)
        )

    def _bounds(self, point: Point) -> tuple[float, float]:
        for part in self.given:
            if not point.meets(part):
                raise InputError(f"`{part}` fails at d = {point.d}, {starts_text([point.start])}.")
        least = -math.inf if self.at_least is None else point.number(self.at_least)
        most = math.inf if self.at_most is None else point.number(self.at_most)
        low, high = self.limits(point)
        if least <= low and high <= most:
            raise InputError(
                f"At d = {point.d} every value lies in [{low:g}, {high:g}], so the bounds say "
                "nothing. Tighten at_least or at_most, or raise the cap."
            )
        return least, most

    def _looked(self, context: Context) -> list[_Found]:
        """The last look at each point, or only the one that refutes the statement.

        The point that has cost least goes next, so a close call does not delay a plain failure.
        """
        points = self.at.points(context)
        share = replace(context, false_alarm=context.false_alarm / max(len(points), 1))
        looks = [self._looks(point, share, i) for i, point in enumerate(points)]
        costs, found = {i: 1e3 * point.d for i, point in enumerate(points)}, {}
        while costs:
            i = min(costs, key=costs.__getitem__)
            if (look := next(looks[i], None)) is None:
                del costs[i]
            elif look.outcome == Outcome.REFUTED:
                return [look]
            else:
                found[i], costs[i] = look, look.work
        return [found[i] for i in sorted(found)]

    def _looks(self, point: Point, context: Context, index: int) -> Iterator[_Found]:
        least, most = self._bounds(point)
        # Cheap points go on past their verdict, for a narrower interval in the table.
        modest, budget = context.pick((1e6, 4e9), (3e7, 3e10), (3e8, 3e11))
        values, work, diverged, (low, high) = np.empty(0), 0.0, 0, self.limits(point)
        for look, runs in enumerate(_LOOKS):
            more = self.sample(point, runs - values.size, context.seeds(index, look))
            values = np.concatenate([values, more.values])
            work, diverged = work + more.work, diverged + more.diverged
            latest = self.interval(point, values, context.false_alarm)
            low, high = max(low, latest[0]), min(high, latest[1])
            holds, fails = least <= low <= high <= most, high < least or most < low or most < least
            outcome = Outcome.REFUTED if fails else Outcome.HOLDS if holds else Outcome.INCONCLUSIVE
            figures = (float(values.mean()), low, high, least, most)
            scaled = tuple(x / self.unit(point) for x in figures)
            yield _Found(point, outcome, runs, work, diverged, scaled)
            if work > budget or (holds and (work > modest or runs > 2000)):
                return

    def _plot(self, found: Sequence[_Found]) -> Plot | None:
        """The estimates against d, with each bound that all the starts share."""
        if len({item.point.d for item in found}) < 2:
            return None
        series, lines = [], {}
        for start in dict.fromkeys(item.point.start for item in found):
            own = sorted((f.point.d, *f.figures) for f in found if f.point.start == start)
            dims, mean, low, high, least, most = zip(*own, strict=True)
            series.append(Series(f"from {starts_text([start])}", dims, mean, low, high))
            for name, bound in (("lower bound", least), ("upper bound", most)):
                if np.isfinite(bound).all():
                    lines[name, bound] = Series(name, dims, bound, line=True)
        names = [name for name, _ in lines]
        series += [line for line in lines.values() if names.count(line.label) == 1]
        return Plot("dimension d", self.label, series, log_x=True)


@dataclass(frozen=True, kw_only=True)
class Frequency(Sampled):
    """Bounds on a probability: each run's value is 0 or 1."""

    label = "probability"
    method = "exact binomial (Clopper-Pearson)"

    def limits(self, point: Point) -> tuple[float, float]:
        return 0, 1

    def interval(self, point: Point, values: Array, miss: float) -> tuple[float, float]:
        return clopper_pearson(int(values.sum()), values.size, miss / len(_LOOKS))


def _row(found: _Found) -> list[str]:
    mean, low, high, least, most = (f"{x:.5g}" for x in found.figures)
    bounds = f"≤ {most}" if least == "-inf" else f"≥ {least}" if most == "inf" else ""
    where = [str(found.point.d), starts_text([found.point.start]), str(found.runs)]
    return [*where, mean, f"[{low}, {high}]", bounds or f"[{least}, {most}]"]
