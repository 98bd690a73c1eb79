"""Covering a region with boxes, each of which one rule settles."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import inf, log2
from typing import TYPE_CHECKING

from flint import arb

from ..budget import Budget
from ..kernel.exact import PRECISIONS, Point
from ..kernel.goal import Goal
from ..kernel.rules import Step, apply
from ..samples import centre, value_at
from .box_bound import BoxBound, bisection, box_bound, by_intervals, cut_by_a_given, middle, size
from .degrees import bent_in, degree
from .probe import position
from .smoothing import without_a_kink, without_denominators

if TYPE_CHECKING:
    from .expansion import Estimate, Expansion

_PLAIN, _PLAIN_DEPTH = 48, 8  # boxes and halvings that are tried before any Taylor model is made
_WORTH_WAITING = 50_000  # boxes
_MOST_KINKS = 6  # on one box, to be taken by cases


@dataclass
class _Cell:
    goal: Goal
    depths: dict[str, int]
    expansion: Expansion | None = None
    estimate: Estimate | None = None
    share: float = 1  #: of the whole region
    is_cleared: bool = False  #: whether clearing the denominators has been tried
    found: BoxBound = field(default_factory=BoxBound)
    step: Step = ()
    parts: Sequence[_Cell] = ()

    @property
    def settled(self) -> bool:
        return self.found.settles(self.goal)


class Paving:
    """Bisection, worse half first. It can be taken up again with a larger budget.

    If a few plain boxes do not suffice, it starts again with Taylor models. A box inherits its
    parent's model, and gets a new one when that one's error stands in the way.
    """

    def __init__(self, goal: Goal) -> None:
        # The model of a polynomial is exact and cheap, so nothing is tried before it.
        self._with_models = degree(goal.f, goal.f.variables) <= 12 and _is_bounded(goal)
        self._boxes = 0
        found = by_intervals(goal) if self._with_models else box_bound(goal, thorough=False)
        self.root = _Cell(goal, {}, found=found)
        self.open = [] if self.root.settled else [self.root]
        self.false = self.stalled = False
        #: the boxes spent, and the share of the region still open, when a descent first ended
        self._first_bottom: tuple[int, float] | None = None

    def extend(self, budget: Budget, limit: int, patience: float) -> Point | None:
        """Go on until all is paved, or return the centre of the box at which it stops."""
        while self.open:
            if not self._with_models and (self._boxes >= _PLAIN or self._is_deep()):
                self._with_models = True
                self.open = [self.root] if _is_bounded(self.root.goal) else self.open
            cell = self.open[-1]
            step = self._next_step(cell, patience)
            self.stalled = step is None
            if step is None or budget.used >= limit:
                return centre(cell.goal.box)
            if step[0] != "split":
                _divide(cell, step, budget)
            elif (better := self._better_than_halving(cell)) is not None:
                _divide(cell, better, budget)
            elif self._with_models and _expand(cell, budget):
                self._replace_last([] if cell.settled else [cell])
                continue
            else:
                _halve(cell, step, budget)
            self._boxes += 2
            unsettled = [part for part in cell.parts if not part.settled]
            self._replace_last(sorted(unsettled, key=lambda part: part.found.low, reverse=True))
        return None

    def _replace_last(self, cells: list[_Cell]) -> None:
        self.open[-1:] = cells
        if not cells and self._with_models and self._first_bottom is None:
            self._first_bottom = self._boxes, self._open_share()

    def _open_share(self) -> float:
        return sum(cell.share for cell in self.open)

    @property
    def is_advancing(self) -> bool:
        """Whether it has got past its worst box, and at its pace since will be done before long."""
        if self.stalled or self._first_bottom is None or not _is_bounded(self.root.goal):
            return False
        boxes, share = self._first_bottom
        left = self._open_share()
        return (self._boxes - boxes) * left < _WORTH_WAITING * (share - left)

    def _is_deep(self) -> bool:
        return max(self.open[-1].depths.values(), default=0) > _PLAIN_DEPTH

    def _better_than_halving(self, cell: _Cell) -> Step | None:
        goal = cell.goal
        if not _is_bounded(goal):
            return cut_by_a_given(goal) if goal.given and not cell.depths else None
        if not self._with_models:
            return without_a_kink(goal, most=2)
        step = without_a_kink(goal, most=min(len(goal.f.variables) + 2, _MOST_KINKS))
        if step or cell.is_cleared:
            return step
        cell.is_cleared = True
        return without_denominators(goal)

    def _bisection(self, cell: _Cell) -> Step | None:
        """While a model's error stands in the way, only a cut where f is bent makes it less."""
        goal, depths, estimate = cell.goal, cell.depths, cell.estimate
        step = bisection(goal, cell.found, depths)
        is_coarse = estimate is None or 4 * estimate.error >= abs(estimate.least)
        if step is None or not (self._with_models and is_coarse and len(goal.f.variables) > 2):
            return step
        bent = sorted(bent_in(self.root.goal.f, self.root.goal.box) & goal.f.variables)
        if not bent or step[1] in bent:
            return step
        x = min(bent, key=lambda name: depths.get(name, 0))
        may_wait = depths.get(x, 0) < 7 + 2 * depths.get(step[1], 0)
        return ("split", x, middle(goal.range(x))) if may_wait else step

    def _next_step(self, cell: _Cell, patience: float) -> Step | None:
        goal, deepest = cell.goal, max(cell.depths.values(), default=0)
        step = self._bisection(cell)
        has_room = cell.estimate is not None and cell.estimate.least > cell.estimate.error
        if step is None or (sum(cell.depths.values()) % 4 == 1 and not has_room):
            point = centre(goal.box)
            for bits in (bits for bits in PRECISIONS if bits >= goal.bits):
                value = value_at(goal.f, point, bits)
                if value is None or value.rel_accuracy_bits() > 4:
                    break
            if value is not None and position(point, goal.given) == 1:
                self.false = value < 0
                if not value > 0:
                    return None
                if bits > goal.bits:
                    return "precision", bits
        if deepest > 30 * patience:
            return None
        return ("precision", 4 * goal.bits) if deepest > goal.bits - 24 else step

    def steps(self) -> Iterator[Step]:
        stack = [self.root]
        while stack:
            cell = stack.pop()
            yield cell.step or cell.found.step
            stack += reversed(cell.parts)


def _divide(cell: _Cell, step: Step, budget: Budget) -> None:
    cell.step, cell.expansion = step, None
    goals = apply(cell.goal, step)
    share = cell.share / max(len(goals), 1)
    cell.parts = [_Cell(goal, cell.depths, None, None, share, cell.is_cleared) for goal in goals]
    for part in cell.parts:
        _bound(part, budget)


def _halve(cell: _Cell, split: Step, budget: Budget) -> None:
    """The halves inherit the Taylor model, for which the cut must be at the very middle."""
    x = split[1]
    depths = {**cell.depths, x: cell.depths.get(x, 0) + 1}
    halves = cell.expansion.halves(cell.goal.range(x)) if cell.expansion else None
    cell.step, expansions = halves or (split, (None, None))
    cell.parts = [
        _Cell(goal, depths, expansion, None, cell.share / 2, cell.is_cleared)
        for goal, expansion in zip(apply(cell.goal, cell.step), expansions, strict=True)
    ]
    cell.expansion = None
    for part in cell.parts:
        _bound(part, budget)


def _bound(cell: _Cell, budget: Budget) -> None:
    """By the Taylor model if the box has a useful one, and by the plain rules if not."""
    budget.spend()
    goal = cell.goal
    if cell.expansion:
        cell.found = by_intervals(goal)
        if cell.settled:
            return
        budget.spend(2)
        estimate = cell.estimate = cell.expansion.estimate(goal, cell.found.active)
        if estimate.step:
            cell.found, cell.expansion = BoxBound(arb(1), estimate.step), None
            return
        if estimate.error < abs(estimate.least):
            cell.found.costs = estimate.costs
            cell.found.low = arb(min(estimate.low, -1e-300))
            return
    cell.found = box_bound(goal, thorough=False)


def _expand(cell: _Cell, budget: Budget) -> bool:
    """Give a box a Taylor model of its own if that should help, and say if it got one."""
    from .expansion import Expansion, frame_around

    goal, old, estimate = cell.goal, cell.expansion, cell.estimate
    if old and estimate:
        n, order = len(old.sides), old.frame.order
        if not estimate.is_coarse:
            return False
        shrinks_by = old.halvings * (order + 1) / n
        needed = log2(4 * estimate.error / abs(estimate.least)) if estimate.least else inf
        if old.halvings == 0 or (shrinks_by < max(needed, 2) and old.halvings < n):
            return False
    names = goal.f.variables.union(*(goal.given[i].margin.variables for i in cell.found.active))
    depth = max(cell.depths.values(), default=0)
    frame = frame_around(goal, names, depth) or frame_around(goal, goal.f.variables, depth)
    if frame is None:
        return False
    budget.spend(5 + size(goal.f) // 4)
    cell.expansion, cell.step, cell.parts = Expansion(frame), (), ()
    _bound(cell, budget)
    return True


def _is_bounded(goal: Goal) -> bool:
    return all(each.low and each.high for each in goal.box if each.name in goal.f.variables)
