"""Finding the faces, planes and curves x = φ on which a formula vanishes."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import combinations

from ...formula import Expr, derivative, formula, var
from ...formula.tree import FUNCTIONS, folded, walk
from ..kernel.exact import Point, is_defined
from ..kernel.goal import Box, Goal, Invalid, Range
from ..kernel.interval import enclosure
from ..samples import centre, value_at
from .exact_zeros import solve
from .probe import placed_sample, position
from .situation import Situation

_TINY = 1e-25


def inner_points(goal: Goal) -> list[Point]:
    """The samples of the region, those in general position first."""
    points = [point for point, at in reversed(placed_sample(goal.box, goal.given)) if at]
    return sorted(points, key=lambda point: _is_special(point, goal.box))


def _is_special(point: Point, box: Box) -> bool:
    on_a_face = any(point[x] in ends for x, *ends in box)
    return on_a_face or len(set(point.values())) < len(point)


def vanishes_on(goal: Goal, f: Expr, x: str, value: Expr) -> bool:
    """Whether f seems to be 0 wherever x has that value."""
    return vanishes(goal, folded(f.subs({x: value})))


def vanishes(goal: Goal, f: Expr) -> bool:
    """Whether f seems to be 0 on the whole region."""
    points = inner_points(goal)[:3]
    return bool(points) and all(_vanishes_at(f, point) for point in points)


def is_reached(goal: Goal, x: str, value: Expr) -> bool:
    """Whether the region or its edge seems to have points at which x has that value."""
    facts = tuple(fact.subs({x: value}) for fact in (*goal.given, *goal.range(x).facts()))
    return any(position(point, facts) >= 0 for point in inner_points(goal))


def _vanishes_at(f: Expr, point: Point) -> bool:
    if (value := value_at(f, point, 256)) is not None:
        return bool(abs(value) < _TINY)
    there = f.subs(point)  # Balls have no value for 0^y.
    return all(abs(end) < _TINY for end in enclosure(there, (), 256)) and is_defined(there, {})


@lru_cache(maxsize=4096)
def has_a_zero_set(goal: Goal) -> bool:
    """Whether a goal in several variables is 0 on a face, an edge or a diagonal of its region."""
    here = Situation(goal, centre(goal.box))
    with suppress(Invalid):
        guesses = ((each.name, value) for each in here.ranges for value in _plain(here, each))
        found = (at for at in guesses if vanishes_on(goal, goal.f, *at) and is_reached(goal, *at))
        return len(here.ranges) > 1 and any(found)
    return False


def zero_sets(here: Situation, f: Expr, over: Range) -> list[Expr]:
    """Values of one variable, in the others, at which f vanishes. The plainest are tried first."""
    for guesses in (_plain(here, over), _solved(here, f, over.name)):
        found = [v for v in dict.fromkeys(guesses) if vanishes_on(here.goal, f, over.name, v)]
        if found:
            return found
    return []


def _plain(here: Situation, over: Range) -> Iterator[Expr]:
    """The edges of the region, the other variables, and the round numbers inside the range."""
    for i in here.active:
        if over.name in here.goal.given[i].margin.variables:
            yield from solve(here.goal.given[i].margin, over.name, here.normal)
    yield from (var(each.name) for each in here.ranges if each != over)
    yield from (end for end in (over.low, over.high) if end)
    for _, _, text in (cut for n in (0, 1) for cut in here.splits(over, [formula(n)])):
        yield formula(text)


def _solved(here: Situation, f: Expr, x: str) -> Iterator[Expr]:
    """Where f or its slope is 0, where an argument is 0 or 1, and where two arguments meet."""
    if len(here.ranges) == 1:
        return
    calls = [node for node in walk(here.goal.f) if node.op in FUNCTIONS and node.variables]
    equations = [call.args[0] - 1 if call.op == "log" else call.args[0] for call in calls]
    equations += [a.args[0] - b.args[0] for a, b in combinations(calls[:6], 2) if a.op == b.op]
    with suppress(Invalid, NotImplementedError):
        for equation in dict.fromkeys([derivative(f, x), *equations, f]):
            if x in equation.variables:
                yield from (v for v in solve(equation, x, here.normal) if v.variables)
