"""Covering a region with boxes, each of which one rule settles."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import inf, log2
from typing import TYPE_CHECKING

from flint import arb

from ...formula.tree import Expr, fold, walk
from ..budget import Budget
from ..kernel.exact import PRECISIONS, Point
from ..kernel.goal import Goal, Invalid
from ..kernel.interval import enclosure
from ..kernel.normal import NormalForm
from ..kernel.rules import Step, apply
from ..samples import centre, value_at
from .box_bound import BoxBound, bisection, box_bound, by_intervals, size
from .probe import position

if TYPE_CHECKING:
    from .expansion import Estimate, Expansion

_PLAIN = 24  # boxes that are tried before any Taylor model is made
_MOST_KINKS = 6  # on one box, to be taken by cases


@dataclass
class _Cell:
    goal: Goal
    depths: dict[str, int]
    expansion: Expansion | None = None
    estimate: Estimate | None = None
    is_cleared: bool = False  #: whether clearing the denominators has been tried
    found: BoxBound = None  # type: ignore[assignment]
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
        self.root = _Cell(goal, {}, found=box_bound(goal))
        self.open = [] if self.root.settled else [self.root]
        self.false = self.stalled = False
        self._boxes = 0

    def extend(self, budget: Budget, limit: int, patience: int) -> Point | None:
        """Go on until all is paved, or return the centre of the box at which it stops."""
        while self.open:
            if self._boxes == _PLAIN and _is_bounded(self.root.goal):
                self.open = [self.root]
            cell = self.open[-1]
            step = self._next_step(cell, patience)
            self.stalled = step is None
            if step is None or budget.used >= limit:
                return centre(cell.goal.box)
            if self._boxes >= _PLAIN and step[0] == "split":
                if (kink := _kink_to_branch_on(cell.goal)) is not None:
                    step = "branch", str(kink)
                elif not (cell.is_cleared or cell.expansion) and (
                    clearing := _without_denominators(cell.goal)
                ):
                    step = clearing
                elif _expand(cell, budget):
                    self._boxes += 2
                    if cell.settled:
                        cell.step, cell.parts = (), ()
                        self.open.pop()
                    continue
            self._divide(cell, step, budget)
            self._boxes += 2
            unsettled = [part for part in cell.parts if not part.settled]
            self.open[-1:] = sorted(unsettled, key=lambda part: part.found.low, reverse=True)
        return None

    def _divide(self, cell: _Cell, step: Step, budget: Budget) -> None:
        depths, halves = cell.depths, None
        if step[0] == "split":
            depths = {**depths, step[1]: depths.get(step[1], 0) + 1}
            halves = cell.expansion.halves(cell.goal.range(step[1])) if cell.expansion else None
        if halves:
            step = halves[0]
        is_cleared = cell.is_cleared or step[0] == "factor" or cell.expansion is not None
        parts = [_Cell(goal, depths, is_cleared=is_cleared) for goal in apply(cell.goal, step)]
        for k, part in enumerate(parts):
            part.expansion = halves[1][k] if halves else None
            _bound(part, budget)
        cell.step, cell.parts, cell.expansion = step, parts, None

    def _next_step(self, cell: _Cell, patience: int) -> Step | None:
        goal, deepest = cell.goal, max(cell.depths.values(), default=0)
        step = bisection(goal, cell.found, cell.depths)
        has_room = cell.estimate is not None and cell.estimate.least > cell.estimate.error
        if step is None or (sum(cell.depths.values()) % 4 == 0 and not has_room):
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
    cell.found = box_bound(goal)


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
    frame = frame_around(goal, names, max(cell.depths.values(), default=0))
    if frame is None:
        return False
    budget.spend(5 + size(goal.f) // 4)
    cell.expansion = Expansion(frame)
    _bound(cell, budget)
    return True


def _is_bounded(goal: Goal) -> bool:
    return all(each.low and each.high for each in goal.box if each.name in goal.f.variables)


@lru_cache(maxsize=1024)
def _kinks(f: Expr) -> list[Expr]:
    return [n for n in walk(f) if n.op in ("abs", "sign", "min", "max") and n.variables]


def _kink_to_branch_on(goal: Goal) -> Expr | None:
    """The innermost kink that may lie in the box, unless there are many."""
    inside = []
    for kink in _kinks(goal.f):
        switch = kink.args[0] - kink.args[1] if len(kink.args) == 2 else kink.args[0]
        low, high = enclosure(switch, goal.box, goal.bits)
        if low <= 0 <= high:
            inside.append(kink)
    return inside[0] if 0 < len(inside) <= min(len(goal.f.variables) + 2, _MOST_KINKS) else None


def _without_denominators(goal: Goal) -> Step | None:
    """The step that leaves the numerator, whose Taylor model is good on much larger boxes."""
    if not _divides(goal.f):
        return None
    try:
        normal = NormalForm(goal.box, goal.given)
        factors = normal.factors(normal(goal.f))[1]
    except Invalid:
        return None
    if sum(size(f.tree) for f, _ in factors) > 100 + 10 * size(goal.f):
        return None
    signs = []
    for f, power in factors:
        sign = normal.known_sign(f)
        if not sign and power < 0 and not goal.given:  # It keeps its sign, or f would be undefined.
            value = value_at(f.tree, centre(goal.box))
            sign = 0 if value is None else 1 if value > 0 else -1
        signs.append(sign)
    return "factor", signs


def _divides(f: Expr) -> bool:
    """Whether a formula, outside its functions, has a denominator that varies."""

    def combine(node: Expr, below: list[bool]) -> bool:
        if node.op == "div" and node.args[1].variables:
            return True
        return node.op in ("add", "sub", "neg", "mul", "div", "pow") and any(below)

    return fold(f, combine)
