"""The ways to an identity for one system, from the cheapest up. Each is tried once."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from math import comb

from ...budget import Budget
from ..box_bound import size
from .ansatz import Block, blocks, is_homogeneous
from .equations import Equations
from .ordering import Ordering
from .products import essential, farkas, handelman, in_a_frame
from .system import Side, System, Term

_MOST_EXTRA_DEGREE = 6


class Ladder:
    def __init__(self, system: System, budget: Budget) -> None:
        self.system, self.budget = system, budget
        self._plain = self._without_a_solver()
        self._shapes = self._by_degree()
        self._unbuilt: list[list[Block]] = []
        self._unsolved: list[Equations] = []

    @property
    def is_linear(self) -> bool:
        system = self.system
        degrees = [side.polynomial.total_degree() for side in (system.denial, *system.sides)]
        return max(degrees) < 2 and all(d.polynomial.total_degree() < 2 for d in system.divisors)

    @cached_property
    def sides(self) -> list[Side]:
        return essential(self.system, self.system.relevant() or self.system.sides, self.budget)

    @cached_property
    def ordering(self) -> Ordering:
        self.budget.spend(size(self.system.goal.f) * len(self.system.goal.box) // 5)
        return Ordering(self.system, self.sides)

    def identities(self, effort: int, limit: int) -> Iterator[list[Term]]:
        """New identities from programs that cost up to `effort` boxes each, within the limit."""
        yield from filter(None, self._plain)
        if not effort or self.is_linear:
            return
        while self.budget.used < limit:
            cheapest = min(self._unsolved, key=lambda each: each.cost, default=None)
            smallest = min(self._unbuilt, key=_entries, default=None)
            if cheapest and cheapest.cost <= min(effort, limit - self.budget.used):
                from .gram import sum_of_squares  # It imports NumPy and the solver.

                self._unsolved.remove(cheapest)
                if terms := sum_of_squares(self.system, cheapest, self.budget):
                    yield terms
            elif smallest and _entries(smallest) <= effort:
                self._unbuilt.remove(smallest)
                equations = Equations(self.system, smallest, self.budget)
                if equations.rows:
                    self._unsolved.append(equations)
            elif len(self._unbuilt) < 3 and (shapes := next(self._shapes, None)) is not None:
                self._unbuilt += shapes
            else:
                return

    def _without_a_solver(self) -> Iterator[list[Term] | None]:
        yield farkas(self.system, self.budget)
        if not self.is_linear:
            yield in_a_frame(self.system, self.sides, self.budget)
            yield handelman(self.system, self.sides, self.budget)

    def _by_degree(self) -> Iterator[list[list[Block]]]:
        """For each degree, the shapes that it brings."""
        system, seen = self.system, set()
        lowest = max(system.degrees(system.denial.polynomial))
        for degree in range(lowest, lowest + _MOST_EXTRA_DEGREE + 1):
            shapes = []
            for sides in self._choices():
                shape = blocks(system, sides, degree) or []
                self.budget.spend(3 + sum(len(block.basis) for block in shape) // 10)
                key = tuple((block.sides, len(block.basis)) for block in shape)
                if key not in seen and any(system.denial in block.sides for block in shape):
                    seen.add(key)
                    shapes.append(shape)
            yield shapes

    def _choices(self) -> list[tuple[Side, ...]]:
        """Sets of sides that may be enough. With fewer, there is more symmetry."""
        system, sides = self.system, self.sides
        roots = [side for side in sides if side.sources[0].margin.op in ("sqrt", "pow", "abs")]
        cone = [side for side in sides if is_homogeneous(system, side.polynomial)]
        near = [s for s in sides if s in roots + cone or s.sources[0] in system.goal.given]
        choices = [roots, near, sides]
        if is_homogeneous(system, system.denial.polynomial):
            choices.insert(1, cone)
        return list(dict.fromkeys(map(tuple, choices)))


def _entries(shape: Sequence[Block]) -> int:
    return sum(comb(len(block.basis) + 1, 2) for block in shape)
