"""Rules for goals that hold for a plain reason, or with less than is given."""

from collections.abc import Sequence

from ....formula.tree import walk
from ..goal import Goal
from ..signs import Signs
from .step import require, rule

MAX_NODES = 1000


@rule
def signs(goal: Goal) -> list[Goal]:
    """The signs of the parts show that of f, or show that the last given never holds."""
    last = goal.given[-1:]
    nodes = walk(goal.f, *(fact.margin for fact in last))
    require(len(list(nodes)) <= MAX_NODES, "the formula is too large")
    signs_of = Signs(goal.box, goal.given)
    holds = signs_of(goal.f) <= _allowed(goal.strict)
    require(
        holds or any(not signs_of(margin) & _allowed(strict) for margin, strict in last),
        "no sign is known",
    )
    return []


def _allowed(strict: bool) -> set[int]:
    return {1} if strict else {0, 1}


@rule
def forget(goal: Goal, dropped: Sequence[int]) -> list[Goal]:
    """The goal holds without some givens. A variable that no longer occurs needs no range."""
    require(len(dropped) <= len(goal.given), "there are not so many givens")
    given = tuple(fact for i, fact in enumerate(goal.given) if i not in dropped)
    names = goal.f.variables.union(*(fact.margin.variables for fact in given))
    return [goal._replace(box=tuple(each for each in goal.box if each.name in names), given=given)]
