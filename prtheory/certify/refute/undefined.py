"""Finding where a formula is undefined."""

from dataclasses import dataclass

from ...formula import Expr, formula, pi, sin
from ...formula.logic import plain_parts
from ...formula.tree import folded, walk
from ..kernel.balls import slopes
from ..kernel.exact import Point, holds, in_region, is_defined, sign_of
from ..kernel.goal import Box, Fact, Goal, Invalid, Range, domain, fixed_values
from ..kernel.interval import enclosure
from ..kernel.problem import Problem
from ..samples import sample
from ..search.exact_zeros import recognise
from ..values import fault
from .charts import Descents


@dataclass(frozen=True)
class Fault:
    """An operation is outside its domain at `point`, or else somewhere in the tiny `box`."""

    what: str
    point: Point
    box: Box | None = None


def find_fault(problem: Problem, descent: Descents, limit: int) -> Fault | None:
    """A fault that refutes the domain goal on which a descent runs."""
    goal = descent.goal
    parts = [part for each in (*problem.given, *problem.inequalities) for part in plain_parts(each)]
    margins = [problem.fact(part).margin for part in parts]
    node = next(n for n in walk(*margins) if Fact(goal.f, goal.strict) in domain(n))
    what = fault(node, [part.margin for part in parts], fixed_values(problem.box))
    if witness := descent.refute(limit):
        # A negative base is a sure fault only under an exponent that is not whole.
        base, exponent = node.args[0], node.args[-1]
        if node.op != "pow" or exponent.is_integer or (goal.strict and holds(Fact(base), witness)):
            return Fault(what, witness)
        sure = [Fact(-base, strict=True), Fact(abs(sin(pi * exponent)), strict=True)]
        for point in (witness, *sample(goal.box)):
            if in_region(point, goal.box, (*goal.given, *sure)):
                return Fault(what, point)
    elif goal.f.op == "abs" and goal.strict and (box := _sign_change(goal.f.args[0], descent)):
        near = {name: low for name, low, _ in box if low}
        exact = {name: (recognise(x.value, 1e-15) or [x])[0] for name, x in near.items()}
        if in_region(exact, goal.box, (*goal.given, Fact(-goal.f))):
            return Fault(what, exact)
        return Fault(what, near, box)
    return None


def _sign_change(h: Expr, descent: Descents) -> Box | None:
    """A tiny box inside the region on which h is smooth and takes both signs, so has a zero."""
    goal = descent.goal
    by_sign: dict[int | None, Point] = {}
    for box in [*descent.open_boxes[:4], goal.box]:
        for point in sample(box):
            if all(x.op == "num" for x in point.values()) and _usable(h, point, goal):
                by_sign.setdefault(sign_of(folded(h.subs(point))), point)
    if not by_sign.keys() >= {-1, 1}:
        return None
    while None not in by_sign and 0 not in by_sign:
        a, b = by_sign[-1], by_sign[1]
        if all(abs(a[name].value - b[name].value) < 1e-20 for name in a):
            break
        middle = {name: formula((a[name].value + b[name].value) / 2) for name in a}
        if not _usable(h, middle, goal):
            return None
        by_sign[sign_of(folded(h.subs(middle)))] = middle
    else:
        return tuple(Range(name, x, x) for name, x in by_sign.get(0, {}).items()) or None
    box = tuple(
        Range(name, *sorted((by_sign[-1][name], by_sign[1][name]), key=lambda x: x.value))
        for name in by_sign[1]
    )
    try:
        slopes((h, *(fact.margin for fact in goal.given)), box, 256)
    except (Invalid, NotImplementedError):
        return None
    return box if all(enclosure(g, box, 256).low > 0 for g, _ in goal.given) else None


def _usable(h: Expr, point: Point, goal: Goal) -> bool:
    return in_region(point, goal.box, goal.given) and is_defined(h, point)
