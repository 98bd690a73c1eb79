"""Steps worth trying on a goal whose trouble may lie at an end of a range."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from itertools import groupby

from ....errors import InputError
from ....formula import var
from ...budget import Budget
from ...kernel.exact import Point
from ...kernel.goal import Goal, Invalid
from ...kernel.rules import Step
from ...samples import ends, inside
from ..probe import look
from ..situation import Situation
from ..zero_sets import has_a_zero_set
from .cutting import plan_for
from .gammas import by_convexity, gammas_in, recurrences
from .loose import has_hard_end, loose_ends
from .periods import one_period
from .plan import Move
from .rescaling import by_rescaling, tail_arguments


@lru_cache(maxsize=4096)
def reductions(goal: Goal) -> list[Step]:
    """Steps that lose nothing, and are better taken before any paving."""
    steps: list[Step] = []
    with suppress(Invalid, NotImplementedError):
        steps += recurrences(goal)
        for x in sorted(goal.f.variables):
            steps += one_period(goal, x)
    return steps[:1]


def is_beyond_paving(goal: Goal) -> bool:
    """Whether to turn to the tactics at once."""
    return bool(reductions(goal)) or has_hard_end(goal)


class Ends(Situation):
    """A tactic here may lay out further steps in `planned`, for the search to follow."""

    def __init__(self, goal: Goal, spot: Point, budget: Budget, planned: dict[Goal, Move]) -> None:
        super().__init__(goal, spot)
        self.budget, self.planned = budget, planned
        self.ends = loose_ends(goal)  #: those that have not been tried

    def convexity(self) -> Iterator[Step]:
        """Bound a ratio of two Gammas by the convexity of their logarithm."""
        if plan := by_convexity(self.goal, self.budget):
            yield from self.lay_out(plan.moves)

    def tails_with_parameters(self) -> Iterator[Step]:
        """An erfc or an atan of several variables: take out a scale, or fall to a limit."""
        if arguments := tail_arguments(self.goal.f):
            if plan := by_rescaling(self.goal, arguments[0], self.budget):
                yield from self.lay_out(plan.moves)
            yield from self.tails()

    def troubled(self) -> Iterator[Step]:
        """The ends come first, unless there is a zero to differentiate away from."""
        goal = self.goal
        if has_hard_end(goal) and (
            gammas_in(goal.f) or not (look(goal).zero or has_a_zero_set(goal))
        ):
            yield from self.tails()
            yield from self.expansions()

    def expansions(self) -> Iterator[Step]:
        """Cut the loose ends off one range, and settle them by series and rates of growth."""
        untried, self.ends = self.ends, []
        for _, of_one_range in groupby(untried, key=lambda end: end.name):
            moves: dict[Goal, Move] = {}
            rest: Goal | None = self.goal
            for end in of_one_range:
                with suppress(Invalid, NotImplementedError, InputError):
                    if rest:
                        plan, rest = plan_for(rest, end, self.budget)
                        moves |= plan.moves
            if moves:
                yield from self.lay_out(moves)
                return

    def lay_out(self, moves: dict[Goal, Move]) -> Iterator[Step]:
        """The first step of a plan. The others are left for the search, unless they go round."""
        first, _ = moves.pop(self.goal)
        merged = moves | self.planned
        with suppress(CycleError):
            TopologicalSorter({goal: after for goal, (_, after) in merged.items()}).prepare()
            self.planned.update(merged)
            yield first

    def tails(self) -> Iterator[Step]:
        """On an infinite range, fall to a limit."""
        for each in self.ranges:
            for end, text in ((each.high, "inf"), (each.low, "-inf")):
                if end is None:
                    yield "anchor", each.name, text, [], self.goal.strict

    def cuts(self) -> Iterator[Step]:
        """Part a tail from what lies near 0."""
        yield from self.cut_tails(1 if len(self.ranges) == 1 else 2, far=len(self.ranges) > 1)

    def far_away(self) -> Iterator[Step]:
        yield from (("invert", each.name) for each in self.ranges)
        yield from self.cut_tails(1 if len(self.ranges) > 1 else 64)

    def cut_tails(self, reach: int, far: bool = False) -> Iterator[Step]:
        for each in self.ranges:
            low, high = ends(each)
            if far and -1000 < (self.number(var(each.name)) or 0) < 1000:
                continue  # The trouble is not out there.
            if (high is None and (low or 0) < reach) or (low is None and (high or 0) > -reach):
                yield "split", each.name, str(inside(each, 0.5, 0.1))
