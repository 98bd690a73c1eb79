"""Covering a region with boxes, each of which one rule settles."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..budget import Budget
from ..kernel.exact import PRECISIONS, Point
from ..kernel.goal import Goal
from ..kernel.rules import Step, apply
from ..samples import centre, value_at
from .box_bound import BoxBound, bisection, box_bound
from .probe import position


@dataclass
class _Cell:
    goal: Goal
    found: BoxBound
    depths: dict[str, int]
    step: Step = ()
    parts: Sequence["_Cell"] = ()


class Paving:
    """Bisection, worse half first. It can be taken up again with a larger budget."""

    def __init__(self, goal: Goal) -> None:
        self.root = _Cell(goal, box_bound(goal), {})
        self.open = [] if self.root.found.settles(goal) else [self.root]
        self.false = self.stalled = False

    def extend(self, budget: Budget, limit: int, patience: int) -> Point | None:
        """Go on until all is paved, or return the centre of the box at which it stops."""
        while self.open:
            cell = self.open[-1]
            step = self._next_step(cell, patience)
            self.stalled = step is None
            if step is None or budget.used >= limit:
                return centre(cell.goal.box)
            depths = cell.depths
            if step[0] == "split":
                depths = {**depths, step[1]: depths.get(step[1], 0) + 1}
            budget.spend(2)
            parts = [_Cell(goal, box_bound(goal), depths) for goal in apply(cell.goal, step)]
            cell.step, cell.parts = step, parts
            unsettled = [part for part in parts if not part.found.settles(part.goal)]
            self.open[-1:] = sorted(unsettled, key=lambda part: part.found.low, reverse=True)
        return None

    def _next_step(self, cell: _Cell, patience: int) -> Step | None:
        goal, deepest = cell.goal, max(cell.depths.values(), default=0)
        step = bisection(goal, cell.found, cell.depths)
        if step is None or sum(cell.depths.values()) % 4 == 0:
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
