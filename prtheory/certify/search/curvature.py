"""Steps for a goal in several variables that touches 0 at one point, and curves up around it.

The point is cut out in a box on which the formula is convex. On the edge of a given g, that formula
is the augmented Lagrangian f − λ·g + μ·g².
"""

from collections.abc import Iterator
from fractions import Fraction

from ...formula import Expr, derivative, formula
from ...formula.tree import folded
from ..kernel.balls import is_convex
from ..kernel.exact import Point, in_region
from ..kernel.goal import Box, Goal, Range
from ..kernel.interval import enclosure
from ..kernel.rules import Step
from ..refute.local_minima import polished
from ..samples import as_fraction, ends, simplest, value_at
from .box_bound import size
from .exact_zeros import recognise
from .situation import Situation

_LARGE = 150  # nodes of a formula whose Hessian is too costly
_RADII = [Fraction(1, 4**k) for k in range(7)]


def bowls(here: Situation) -> Iterator[Step]:
    """The next step, if the goal seems to have such a zero downhill from the spot."""
    goal, spot = here.goal, here.spot
    bounded = all(each.low and each.high for each in here.ranges)
    if len(here.ranges) < 2 or not bounded or size(goal.f) >= _LARGE or goal.strict:
        return
    c = spot if _vanishes(goal.f, spot) else _lowest(goal, spot)
    if not (_vanishes(goal.f, c) and in_region(c, goal.box, ())):
        return
    boxes = [goal.box, *(_around(goal, c, radius) for radius in _RADII)]
    for f, weight, step in _lagrangians(goal, c):
        if not is_convex(f, boxes[-1], goal.bits):
            continue
        for box in boxes:
            if enclosure(weight, box, goal.bits).low >= 0 and is_convex(f, box, goal.bits):
                cuts = [
                    ("split", old.name, str(end))
                    for old, new in zip(goal.box, box, strict=True)
                    for end in (new.low, new.high)
                    if end not in (old.low, old.high)
                ]
                yield cuts[0] if cuts else step
                return


def _lowest(goal: Goal, spot: Point) -> Point:
    """The local minimum, with simple constants for the coordinates that look like one."""
    *_, point = spot, *polished(goal, spot)
    return {
        x: [*recognise(value.value, 1e-5), value][0] if value.op == "num" else value
        for x, value in point.items()
    }


def _lagrangians(goal: Goal, c: Point) -> Iterator[tuple[Expr, Expr, Step]]:
    """Formulas that may be convex at c, each with its multiple of a given and the step to take."""
    edges = [(i, g) for i, (g, _) in enumerate(goal.given) if _vanishes(g, c)]
    slopes = {x: derivative(goal.f, x) for x in sorted(goal.f.variables)}
    if not edges or all(_vanishes(slope, c) for slope in slopes.values()):
        yield goal.f, formula(0), ("convex", {x: str(value) for x, value in c.items()})
        return
    for i, g in edges:
        for x in (x for x in slopes if not _vanishes(derivative(g, x), c)):
            multiplier = folded((slopes[x] / derivative(g, x)).subs(c))
            for mu in (0, 1, 8):
                weight = multiplier * (1 - mu * g) if mu else multiplier
                yield goal.f - weight * g, weight, ("subtract", i, str(weight))
            break


def _vanishes(expr: Expr, c: Point) -> bool:
    value = value_at(expr, c, 256)
    return value is not None and bool(abs(value) < 1e-50)


def _around(goal: Goal, c: Point, radius: Fraction) -> Box:
    """The part of the box within about that distance of c. The ranges of f are bounded."""
    for each in (each for each in goal.box if each.name in goal.f.variables):
        (low, high), value = ends(each), value_at(c[each.name], {})
        assert low is not None and high is not None
        middle = as_fraction(value.mid()) if value is not None else Fraction(0)
        a, b = (
            simplest(middle + k * radius, middle + (k + Fraction(1, 5)) * radius) for k in (-1, 1)
        )
        start, stop = formula(a) if low < a else each.low, formula(b) if b < high else each.high
        goal = goal.within(Range(each.name, start, stop))
    return goal.box
