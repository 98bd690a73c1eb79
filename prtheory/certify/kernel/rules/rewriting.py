"""Rules that put an equal formula in the place of a variable, or of an angle."""

from collections.abc import Sequence

from ....formula.defined import atan2
from ....formula.tree import as_expr, atan, folded, pi, sign, var, walk
from ..goal import Fact, Goal
from .step import defined, formula_in, replaced, require, rule


@rule
def eliminate(goal: Goal, x: str, factor: str, text: str, keep: Sequence[int]) -> list[Goal]:
    """a·x = b in the region, where a and b are free of x and not both 0. So a ≠ 0, and x is b/a.

    The new goal has no x. Of the givens and then the ends of x, it keeps those that are listed.
    """
    old, a, b = goal.range(x), formula_in(goal, factor), formula_in(goal, text)
    require(x not in a.variables | b.variables, "the value depends on the variable")
    facts = (*goal.given, *old.facts())
    require(len(keep) <= len(facts), "too many facts are kept")
    equation = [goal.show(a * var(x) - b), goal.show(b - a * var(x))]
    kept = tuple(facts[i] for i in keep)
    rest = goal._replace(box=tuple(each for each in goal.box if each != old), given=kept)
    image = replaced(rest, var(x), b if a is as_expr(1) else b / a)
    return [*defined(goal, a, b), goal.show(abs(a) + abs(b), strict=True), *equation, image]


@rule
def angle(goal: Goal, rise: str, run: str) -> list[Goal]:
    """atan2(y, x) is atan(y/x) for x > 0, half a turn from that for x < 0, and ±π/2 for x = 0.

    The angle is a part of the goal, so x and y are defined wherever the goal asserts something.
    """
    y, x = folded(formula_in(goal, rise)), folded(formula_in(goal, run))
    whole, slope, left = folded(atan2(y, x)), atan(y / x), Fact(-x, strict=True)
    require(whole in walk(goal.f, *(g for g, _ in goal.given)), "the goal has no such angle")
    pieces = [
        (slope, [Fact(x, strict=True)]),
        (slope + pi, [left, Fact(y)]),
        (slope - pi, [left, Fact(-y, strict=True)]),
        (sign(y) * pi / 2, [Fact(x), Fact(-x)]),
    ]
    return [replaced(goal, whole, piece).assuming(*case) for piece, case in pieces]
