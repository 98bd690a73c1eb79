"""Branch and bound toward a formula's least value: the source of counterexamples and of minima."""

import heapq
from collections.abc import Iterator
from itertools import chain, count, cycle, islice

from flint import arb, ctx

from ...formula.tree import folded, walk
from ..budget import Budget
from ..kernel.exact import Point, holds, in_region, is_defined
from ..kernel.goal import Box, Fact, Goal
from ..kernel.interval import INF, enclosure
from ..kernel.rules import apply
from ..samples import (
    as_fraction,
    centre,
    corners,
    on_every_scale,
    sample,
    scattered,
    simplest_first,
    value_at,
)
from ..search.box_bound import BoxBound, bisection, box_bound
from ..search.exact_zeros import recognise, special_values
from ..search.probe import position
from .local_minima import polished

_DEEPEST = 400


class Descent:
    """Keeps `best`, a point certainly in the region, and `value`, an upper bound of f there."""

    def __init__(self, goal: Goal, budget: Budget) -> None:
        self.goal, self.budget = goal._replace(bits=128), budget
        self.best: Point | None = None
        self.value = INF
        self.witness: Point | None = None  #: a point at which the goal certainly fails
        self._heap: list[tuple[arb, int, Goal, BoxBound, dict[str, int]]] = []
        self._order, self._started, self._polishes = count(), False, 0

    def refute(self, limit: int) -> Point | None:
        self._run(limit, None)
        return self.witness

    def minimise(self, limit: int, tolerance: arb) -> None:
        """Go on until no box can improve on `value` by more than the relative tolerance."""
        self._run(limit, tolerance)

    @property
    def open_boxes(self) -> list[Box]:
        """The boxes on which the goal is not settled, worst first."""
        return [goal.box for _, _, goal, *_ in sorted(self._heap)]

    def _run(self, limit: int, tolerance: arb | None) -> None:
        def target() -> arb:
            if tolerance is None or not self.value.is_finite():
                return arb(0) if tolerance is None else INF
            with ctx.workprec(512):
                return (self.value - tolerance * abs(self.value)).lower()

        def done() -> bool:
            return tolerance is None and self.witness is not None

        def push(goal: Goal, depths: dict[str, int]) -> None:
            self.budget.spend()
            found = box_bound(goal, target())
            if not (found.settles(goal, target()) or found.low == INF):
                # A box with no bound at all is worth less the deeper it lies.
                rank = found.low
                if not rank.is_finite() and target().is_finite():
                    rank = (target() - arb(2) ** -sum(depths.values())).mid()
                elif not rank.is_finite():
                    rank = arb(sum(depths.values()))
                heapq.heappush(self._heap, (rank, next(self._order), goal, found, depths))

        if not self._started:
            self._started = True
            if any(self._try(point) and done() for point in simplest_first(sample(self.goal.box))):
                return
            push(self.goal, {})
        last, stuck = None, []
        while self._heap and self.budget.used < limit and not done():
            _, _, goal, found, depths = entry = heapq.heappop(self._heap)
            if found.settles(goal, target()):
                continue
            last, depth = centre(goal.box), sum(depths.values())
            for point in [last, *(corners(goal.box) if depth % 4 == 3 else ())]:
                self._try(point)
            step = bisection(goal, found, depths)
            if step is None or depths.get(step[1], 0) > _DEEPEST:
                stuck.append(entry)
                continue
            for part in apply(goal._replace(bits=max(128, depth + 64)), step):
                push(part, {**depths, step[1]: depths.get(step[1], 0) + 1})
        for entry in stuck:
            heapq.heappush(self._heap, entry)
        if self._heap and self._polishes and not done():  # The first round stays cheap.
            from .swarm import low_points

            far = on_every_scale(self.goal.box) if self._polishes == 1 else ()
            for point in chain(far, low_points(self.goal, self.budget, seed=self._polishes)):
                if self._try(point) and done():
                    break
        edges = cycle([*reversed(range(len(self.goal.given))), None])
        for start in self._starts() if self._heap and not done() else ():
            self.budget.spend(10)
            if any(
                self._try(point) and done() for point in polished(self.goal, start, next(edges))
            ):
                break
        # A continuous f that is below 0 at one point of a solid region is so on a whole patch.
        on_patches = tolerance is None and not self.goal.strict and not _jumps(self.goal)
        is_thin = self.best is None or bool(self.goal.given)
        for near in (last, self.best) if self._heap and (is_thin or not on_patches) else ():
            for point in self._exact_points_near(near) if near and not done() else ():
                self._try(point)

    def _starts(self) -> list[Point]:
        """Where to look for local minima: some points of the region that were not used before."""
        self._polishes += 1
        if len(self.goal.box) < (2 if self._polishes == 1 else 1):
            return []
        fresh = scattered(self.goal.box, 40 * self._polishes, skip=40 * (self._polishes - 1))
        inside = (point for point in fresh if position(point, self.goal.given) == 1)
        spread = list(islice(inside, self._polishes * max(2, len(self.goal.given))))
        return [*spread, *([self.best] if self.best else [centre(self._heap[0][2].box)])]

    def _exact_points_near(self, near: Point) -> Iterator[Point]:
        """Points that bisection never reaches: simple constants, and points on special curves."""
        simple = dict(near)
        for name, number in near.items():
            if (ball := value_at(number, {})) is not None:
                simple[name] = (recognise(as_fraction(ball.mid()), 1e-4) or [number])[0]
        yield simple
        for name in near:
            for value in special_values(self.goal, name):
                for base in (simple, near):
                    yield {**base, name: folded(value.subs(base))}

    def _try(self, point: Point) -> bool:
        """Take note of a point if it is better than the best, and say if it was."""
        f, strict, box, given, _ = self.goal
        self.budget.spend(0)
        if not all(is_defined(x, {}) for x in point.values() if x.op != "num"):
            return False
        ball = value_at(f, point)
        if (ball is not None and ball > 0 and ball >= self.value) or position(point, given) < 0:
            return False
        if ball is not None and self.witness and ball >= self.value:
            return False
        if not (in_region(point, box, given) and is_defined(f, point)):
            return False
        if not self.witness and holds(Fact(f, strict), point) is False:
            self.witness = point
        value = enclosure(folded(f.subs(point)), (), 512).high
        if self.best is None or value < self.value:
            self.best, self.value = point, value
        return True


def _jumps(goal: Goal) -> bool:
    return any(node.op == "sign" for node in walk(goal.f))
