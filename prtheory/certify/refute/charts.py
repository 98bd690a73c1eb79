"""Counterexamples and minima on equations, which no bisection meets: solve for a variable."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from flint import arb

from ...formula import Expr
from ...formula.tree import folded
from ..budget import Budget
from ..kernel.exact import Point, holds, in_region, is_defined
from ..kernel.goal import Box, Fact, Goal, Invalid, conditions
from ..kernel.interval import INF
from ..kernel.normal import NormalForm
from ..search.equations import by_convenience, equations, still_needed
from ..search.exact_zeros import solve
from .descent import Descent

_MOST = 8  # charts of one goal


class Chart(NamedTuple):
    """A goal on a part of a region, in the variables that are free there."""

    whole: Goal
    goal: Goal
    solved: tuple[tuple[str, Expr], ...] = ()  #: each may use those before it

    def lifted(self, point: Point | None) -> Point | None:
        """The point with all its coordinates, if it is certainly one of the whole region."""
        if point is None or not self.solved:
            return point
        full = dict(point)
        for name, value in self.solved:
            full[name] = _simplified(folded(value.subs(full)))
        f, _, box, given, _ = self.whole
        if in_region(full, box, given) and is_defined(f, full):
            return {each.name: full[each.name] for each in box}
        return None


def charts(whole: Goal) -> Iterator[Chart]:
    """Parts of the region in which its equations are solved, as far as they can be."""

    def within(goal: Goal, solved: tuple[tuple[str, Expr], ...]) -> Iterator[Chart]:
        solutions = _solutions(goal)
        if solved and not solutions:
            yield Chart(whole, goal, solved)
        for x, value in solutions:
            yield from within(_put_in(goal, x, value), ((x, value), *solved))

    return islice(within(whole, ()), _MOST)


def _solutions(goal: Goal) -> list[tuple[str, Expr]]:
    """The solutions of one equation, for one variable in each of its factors."""
    options = []
    for equation in equations(goal.box, goal.given):
        with suppress(Invalid):
            normal = NormalForm(goal.box, goal.given)
            found = []
            for factor, power in normal.factors(normal(equation))[1]:
                names = by_convenience(goal, factor.tree) if power > 0 else []
                ways = [[(x, value) for value in solve(factor.tree, x, normal)] for x in names]
                found += min(filter(None, ways), key=_awkwardness, default=[])
            options.append(found)
    return min(filter(None, options), key=_awkwardness, default=[])


def _awkwardness(solutions: Iterable[tuple[str, Expr]]) -> int:
    return sum(1 + len(conditions(value)) for _, value in solutions)


def _put_in(goal: Goal, x: str, value: Expr) -> Goal:
    facts = (*goal.given, *goal.range(x).facts())
    given = (*conditions(value), *(facts[i].subs({x: value}) for i in still_needed(goal, x, value)))
    box = tuple(each for each in goal.box if each.name != x)
    return goal._replace(f=goal.f.subs({x: value}), box=box, given=given)


def _simplified(constant: Expr) -> Expr:
    if constant.op != "num" and is_defined(constant, {}):
        with suppress(Invalid):
            return min(constant, NormalForm()(constant).tree, key=lambda tree: len(str(tree)))
    return constant


class Descents:
    """As a `Descent`, on the union of some goals' regions, and on the equations that they have."""

    def __init__(self, goals: Sequence[Goal], budget: Budget) -> None:
        self.goal, self.budget = goals[0], budget
        self._whole = [(Chart(goal, goal), Descent(goal, budget)) for goal in goals]
        self._on_equations: list[tuple[Chart, Descent]] | None = None  # found at the first use
        self.witness: Point | None = None

    def _in_turn(self, limit: int) -> Iterator[tuple[Chart, Descent, int]]:
        """Each with its share of the budget."""
        if self._on_equations is None:
            found = (chart for whole, _ in self._whole for chart in charts(whole.goal))
            self._on_equations = [(chart, Descent(chart.goal, self.budget)) for chart in found]
        parts = [*self._on_equations, *self._whole]
        for i, (chart, descent) in enumerate(parts):
            yield chart, descent, self.budget.share(limit, 1 / (len(parts) - i))

    def refute(self, limit: int) -> Point | None:
        for chart, descent, share in self._in_turn(limit):
            if self.witness is None and (point := chart.lifted(descent.refute(share))) is not None:
                claim = Fact(chart.whole.f, chart.whole.strict)
                self.witness = point if holds(claim, point) is False else None
        return self.witness

    def minimise(self, limit: int, tolerance: arb) -> None:
        for _, descent, share in self._in_turn(limit):
            descent.minimise(share, tolerance)

    def least(self) -> tuple[arb, Point | None, Goal]:
        """An upper bound of the least value found, its point, and the goal whose region has it."""
        started = [*(self._on_equations or ()), *self._whole]
        for chart, descent in sorted(started, key=lambda part: part[1].value):
            if (point := chart.lifted(descent.best)) is not None:
                return descent.value, point, chart.whole
        return INF, None, self.goal

    @property
    def open_boxes(self) -> list[Box]:
        return [box for _, descent in self._whole for box in descent.open_boxes]
