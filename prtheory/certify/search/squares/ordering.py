"""Cases for the order of the variables, and the symmetries that make them fewer."""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations, islice, permutations, product

from ....formula.tree import Expr, var
from ...kernel.goal import Fact, Goal
from ...kernel.normal import NormalForm
from ...kernel.rules import Step, apply
from ...kernel.rules.identities import facts_at_a_failure
from .ansatz import is_homogeneous
from .plan import Open, Plan
from .system import Side, System, unknowns

Order = frozenset[tuple[Expr, Expr]]  #: pairs of which the first is at least the second
_MOST_ORDERED = 7


class Ordering:
    """A case for each order of the linear sides of an orthant or a simplex, up to symmetry.

    Where the sides are equal, as they are where most inequalities are tight, is then an edge.
    """

    def __init__(self, system: System, sides: Sequence[Side]) -> None:
        linear = [side for side in sides if side.polynomial.total_degree() == 1]
        if len(linear) > len(unknowns(*(side.polynomial for side in linear))) + 1:
            linear = [side for side in linear if is_homogeneous(system, side.polynomial)]
        self.xs = [system.tree(side.written) for side in linear]
        self.goal, self.start = system.goal, list[Step | Open]()
        known: Order = frozenset()
        if 2 <= len(self.xs) <= _MOST_ORDERED and (moves := symmetries(system)):
            step = "symmetric", *moves
            *goals, self.goal = apply(self.goal, step)
            self.start = [step, *map(Open, goals)]
            normal = NormalForm(self.goal.box, self.goal.given)
            for x, y in product(self.xs, self.xs):
                if x is not y and normal.known_sign(normal(x - y)) == 1:
                    known = _with_pair(known, x, y)
        self.known = known

    @cached_property
    def cases(self) -> int:
        """How many there are, or 0 if there is nothing to order or too much."""
        if not 2 <= len(self.xs) <= _MOST_ORDERED:
            return 0
        return sum(self.known <= set(combinations(xs, 2)) for xs in permutations(self.xs))

    def plan(self) -> Plan:
        yield from self.start
        yield from self._cases(self.goal, self.known)

    def _cases(self, goal: Goal, known: Order) -> Plan:
        undecided = [(x, y) for x, y in combinations(self.xs, 2) if not {(x, y), (y, x)} & known]
        if not undecided:
            yield Open(goal, main=True)
            return
        x, y = undecided[0]
        step = "cases", str(x - y)
        *sides, above, below = apply(goal, step)
        yield step
        yield from map(Open, sides)
        yield from self._cases(above, _with_pair(known, x, y))
        yield from self._cases(below, _with_pair(known, y, x))


def symmetries(system: System) -> list[dict[str, str]]:
    """The swaps and the rotations of the variables that leave the goal as it is."""
    goal, normal = system.goal, system.normal
    facts = facts_at_a_failure(goal)

    def form(fact: Fact) -> Fact:
        return Fact(normal(fact.margin).tree, fact.strict)

    forms = set(map(form, facts))

    def keeps(permutation: dict[str, str]) -> bool:
        image = {x: var(y) for x, y in permutation.items()}
        moved = (fact.subs(image) for fact in facts)
        return all(each in facts or form(each) in forms for each in moved)

    names, found = [each.name for each in goal.box], list[dict[str, str]]()
    for i, x in enumerate(names):
        swaps = ({x: y, y: x} for y in names[i + 1 :])
        found += islice(filter(keeps, swaps), 1)
    rotations = [dict(zip(names, names[k:] + names[:k], strict=True)) for k in range(1, len(names))]
    return rotations if not found and rotations and keeps(rotations[0]) else found


def _with_pair(order: Order, x: Expr, y: Expr) -> Order:
    higher = [x, *(a for a, b in order if b is x)]
    lower = [y, *(b for a, b in order if a is y)]
    return order | {(a, b) for a in higher for b in lower}
