"""What all statements about random runs share: where they are checked, and when to stop sampling.

A check samples until its confidence interval lies inside the stated bounds or outside them. The
intervals of all its looks hold together, so stopping on what they show is sound, and nobody has to
choose a number of runs. A statement that is too close to call within the budget is inconclusive.
"""

import math
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, ClassVar, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..certify.region import as_relations
from ..certify.values import truth
from ..errors import InputError
from ..formula import Expr, Operand, Relation, formula
from ..formula.doubled import evaluate_doubled
from ..model import StateSpace
from ..model.signs import as_in_a_run
from ..outcome import Outcome
from ..probability.confidence import clopper_pearson
from ..simulate.rule import whole_part
from ..simulate.sgd import Array
from ..simulate.state import PLANE, State, as_state
from .evidence import Context, Evidence, Plot, Series, Strength, Table, combined
from .fields import Parsed, parsed
from .notation import Printer
from .starts import Start, defaults_text, read_starts, start_text, starts_text
from .statement import Written

Formula = TypeVar("Formula", Expr, Relation)
#: The number of runs at each look.
_LOOKS = [32 * math.ceil(1.35**look + look) for look in range(35)]


@dataclass(frozen=True)
class Point:
    """A dimension and a start, which give a statement's d, r0 and s0 their values.

    Only one vector on one signal has r0 and s0, and not from a random start.
    """

    d: int
    start: Start = field(hash=False)
    space: StateSpace = PLANE

    @property
    def is_random(self) -> bool:
        return isinstance(self.start, str)

    @cached_property
    def state(self) -> State:
        if isinstance(self.start, str):
            raise InputError("This statement needs a fixed start. Give one, as in (1, 0).")
        if isinstance(self.start, Mapping):
            return as_state({name: self._here(x) for name, x in self.start.items()}, self.space)
        r2, s = map(self._here, self.start)
        return as_state((r2, s), self.space)

    def _here(self, expr: Operand | str) -> Expr:
        return formula(expr).subs(d=self.d)

    @property
    def values(self) -> dict[str, Operand]:
        exact = None if self.is_random or not self.space.single else self.state.exact
        if exact is None:
            return {"d": self.d}
        return {"d": self.d, "r0": exact.point["r"], "s0": exact.point["s"]}

    def put_in(self, item: Formula) -> Formula:
        if missing := item.variables & {"r0", "s0"} - self.values.keys():
            raise InputError(
                f"`{min(missing)}` has a value only at a fixed start of one vector on one signal. "
                "Write the formula in d."
            )
        return item.subs(self.values)

    def __str__(self) -> str:
        return f"d = {self.d}, {start_text(self.start)}"

    def number(self, expr: Operand) -> float:
        found = float(evaluate_doubled(self.put_in(formula(expr))).head)
        if math.isnan(found):
            raise InputError(f"`{expr}` is undefined at {self}.")
        return found

    def steps(self, expr: Operand) -> int:
        """The whole part of the exact value."""
        if math.isinf(self.number(expr)):
            raise InputError(f"`{expr}` is no number of steps at d = {self.d}. Give a finite one.")
        return whole_part(as_in_a_run(self.put_in(formula(expr))))

    def meets(self, hypothesis: Relation) -> bool:
        """Whether it certainly holds. Ties are decided exactly."""
        if math.isinf(size := self.number(hypothesis.margin)):
            return size > 0
        margin = as_in_a_run(self.put_in(hypothesis.margin))
        return bool(truth(margin > 0 if hypothesis.strict else margin >= 0))


@dataclass(frozen=True)
class Grid(Parsed):
    """Each start in each dimension. More effort adds dimensions.

    A start is a pair (r², s), values by name as in {"s11": "1/sqrt(d)"}, or "random". The
    default has norms 1 and overlaps 0.
    """

    dims: Sequence[int]
    starts: Annotated[Sequence[Start] | None, read_starts] = None
    standard: Sequence[int] = ()
    deep: Sequence[int] = ()

    def starts_in(self, space: StateSpace) -> Sequence[Start]:
        default: Start = (1, 0) if space.single else {}
        return [default] if self.starts is None else self.starts

    def points(self, context: Context, space: StateSpace = PLANE) -> list[Point]:
        more = context.pick([], [*self.standard], [*self.standard, *self.deep])
        return [
            Point(d, start, space) for d in [*self.dims, *more] for start in self.starts_in(space)
        ]

    def __str__(self) -> str:
        return self.text(PLANE)

    def text(self, space: StateSpace) -> str:
        def listed(dims: Sequence[int]) -> str:
            return ", ".join(map(str, dims))

        more = [
            f"{listed(dims)} {when}"
            for dims, when in ((self.standard, "from standard"), (self.deep, "at deep"))
            if dims
        ]
        extra = f" (and {' effort, '.join(more)} effort)" if more else ""
        starts = self.starts_in(space)
        where = starts_text(starts) + defaults_text(starts, space)
        return f"d = {listed(self.dims)}{extra}, from {where}"


class Batch(NamedTuple):
    """The runs that one look adds."""

    values: Array | NDArray[np.bool_]  #: one for each run
    work: float  #: in steps of the chain, or their like
    diverged: int = 0
    #: If some runs have no known value, `values` has the least that it can be, and this the most.
    highest: Array | NDArray[np.bool_] | None = None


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

    @property
    def space(self) -> StateSpace:
        return PLANE

    def lines(self, show: Printer) -> list[str]:
        symbol, definitions = self.subject(show)
        bounds = [
            f"{symbol} {op} {show(bound)}"
            for op, bound in ((show.ge, self.at_least), (show.le, self.at_most))
            if bound is not None
        ]
        return [*bounds, *definitions, *(show.words("given ") + show(part) for part in self.given)]

    def scope(self) -> str:
        return self.at.text(self.space)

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
        are_pairs = all(isinstance(start, tuple) for start in self.at.starts_in(self.space))
        columns = [
            "d",
            "start (r², s)" if are_pairs else "start",
            "runs",
            self.label,
            "interval",
            "bounds",
        ]
        rows = [_row(item) for item in found]
        witness = dict(zip(columns, rows[-1], strict=True)) if outcome == Outcome.REFUTED else {}
        strength = None if outcome == Outcome.INCONCLUSIVE else Strength.STATISTICAL
        return Evidence(
            outcome, strength, summary, witness, Table(columns, rows), self._plot(found)
        )

    def _bounds(self, point: Point) -> tuple[float, float]:
        for part in self.given:
            if not point.meets(part):
                raise InputError(f"`{part}` fails at {point}.")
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
        points = self.at.points(context, self.space)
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
        values = highest = np.empty(0)
        work, diverged, (low, high) = 0.0, 0, self.limits(point)
        for look, runs in enumerate(_LOOKS):
            more = self.sample(point, runs - values.size, context.seeds(index, look))
            values = np.concatenate([values, more.values])
            highest = np.concatenate(
                [highest, more.values if more.highest is None else more.highest]
            )
            work, diverged = work + more.work, diverged + more.diverged
            latest = self.interval(point, values, context.false_alarm)
            if (highest != values).any():
                latest = latest[0], self.interval(point, highest, context.false_alarm)[1]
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
        for start in dict.fromkeys(start_text(item.point.start) for item in found):
            own = sorted(
                (f.point.d, *f.figures) for f in found if start_text(f.point.start) == start
            )
            dims, mean, low, high, least, most = zip(*own, strict=True)
            series.append(Series(f"from {start}", dims, mean, low, high))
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
    where = [str(found.point.d), start_text(found.point.start), str(found.runs)]
    return [*where, mean, f"[{low}, {high}]", bounds or f"[{least}, {most}]"]
