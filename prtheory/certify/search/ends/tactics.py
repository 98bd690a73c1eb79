"""Steps worth trying on a goal whose trouble may lie at an end of a range."""

from collections.abc import Iterator

from ....formula import var
from ....formula.tree import walk
from ...kernel.exact import Point
from ...kernel.goal import Goal
from ...kernel.normal import NormalForm
from ...kernel.rules import Step
from ...samples import as_fraction, ends, inside, value_at
from .at_infinity import with_a_limit


class Ends:
    def __init__(self, goal: Goal, spot: Point) -> None:
        self.goal, self.spot = goal, spot
        self.ranges = [each for each in goal.box if each.name in goal.f.variables]

    def tails(self) -> Iterator[Step]:
        """On an infinite range, fall to a limit, or else part the tail from what lies near 0."""
        for each in self.ranges:
            for end, text in ((each.high, "inf"), (each.low, "-inf")):
                if end is None:
                    yield "anchor", each.name, text, [], self.goal.strict
                    yield from with_a_limit(self.goal, each.name, 1 if text == "inf" else -1)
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
            if far and not self.is_far(each.name):
                continue  # The trouble is not out there.
            if (high is None and (low or 0) < reach) or (low is None and (high or 0) > -reach):
                yield "split", each.name, str(inside(each, 0.5, 0.1))

    def is_far(self, x: str) -> bool:
        value = value_at(var(x), self.spot)
        return value is not None and abs(as_fraction(value.mid())) >= 1000
