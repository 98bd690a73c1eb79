"""Steps worth trying on a goal whose trouble may lie at an end of a range."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter

from ....errors import InputError
from ....formula import Expr, var
from ....formula.tree import walk
from ...budget import Budget
from ...kernel.exact import Point
from ...kernel.goal import Goal, Invalid, Range
from ...kernel.normal import NormalForm
from ...kernel.rules import Step
from ...samples import as_fraction, centre, ends, inside, value_at
from ..probe import look
from .at_infinity import is_rational, with_a_limit
from .cutting import End, plan_for
from .gammas import recurrences
from .periods import one_period
from .plan import Move

_MOST_VARIABLES = 3  # of a goal whose ends are expanded


@lru_cache(maxsize=4096)
def reductions(goal: Goal) -> list[Step]:
    """Steps that lose nothing, and are better taken before any paving."""
    steps: list[Step] = []
    with suppress(Invalid, NotImplementedError):
        steps += recurrences(goal)
        for x in sorted(goal.f.variables):
            steps += one_period(goal, x)
    return steps[:1]


class Ends:
    """A tactic here may lay out further steps in `planned`, for the search to follow."""

    def __init__(self, goal: Goal, spot: Point, budget: Budget, planned: dict[Goal, Move]) -> None:
        self.goal, self.spot, self.budget, self.planned = goal, spot, budget, planned
        self.ranges = [each for each in goal.box if each.name in goal.f.variables]
        self.expanded = False

    def troubled(self) -> Iterator[Step]:
        """The expansions come early, unless the goal is 0 somewhere."""
        if look(self.goal).zero is None:
            yield from self.expansions()

    def expansions(self) -> Iterator[Step]:
        """Cut off an open or an infinite end, and settle it by series and rates of growth."""
        if self.expanded or len(self.ranges) > _MOST_VARIABLES:
            return
        self.expanded = True
        for each in self.ranges:
            moves: dict[Goal, Move] = {}
            rest: Goal | None = self.goal
            for end in self.loose_ends(each):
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

    def loose_ends(self, over: Range) -> list[End]:
        if is_rational(self.goal.f, over.name):
            return []
        both = End(over.name, over.high, -1), End(over.name, over.low, 1)
        return [end for end in both if end.at is None or self.is_open(end.name, end.at)]

    def is_open(self, x: str, at: Expr) -> bool:
        """Whether a given leaves an end out, and f has no value there."""
        point = {**centre(self.goal.box), x: at}
        margins = [g for g, strict in self.goal.given if strict and g.variables == {x}]
        values = (value_at(margin, point) for margin in margins)
        left_out = any(value is not None and value.contains(0) for value in values)
        return left_out and value_at(self.goal.f, point) is None

    def tails(self) -> Iterator[Step]:
        """On an infinite range, fall to a limit."""
        for each in self.ranges:
            for end, text in ((each.high, "inf"), (each.low, "-inf")):
                if end is None:
                    yield "anchor", each.name, text, [], self.goal.strict
                    yield from with_a_limit(self.goal, each.name, 1 if text == "inf" else -1)

    def cuts(self) -> Iterator[Step]:
        """Part a tail from what lies near 0."""
        yield from self.cut_tails(1 if len(self.ranges) == 1 else 2, far=len(self.ranges) > 1)

    def exponentials(self) -> Iterator[Step]:
        """Far out, two exponentials are best compared by their logarithms."""
        grows = any(
            node.op in ("exp", "pow") and node.args[-1].variables for node in walk(self.goal.f)
        )
        if grows and not all(each.low and each.high for each in self.ranges):
            terms = NormalForm(self.goal.box, self.goal.given)(self.goal.f).terms()
            a, b = ([t * abs(k) for k, t in terms if k * side > 0] for side in (1, -1))
            if a and b and len(b) == 1 and any(n.op in ("exp", "pow") for n in walk(b[0].tree)):
                yield "logarithms", str(sum(a[1:], a[0]).tree), str(b[0].tree)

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

    def number(self, expr: Expr) -> Fraction | None:
        value = value_at(expr, self.spot)
        return None if value is None else as_fraction(value.mid())
