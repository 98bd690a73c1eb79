"""Cutting an end off a range, and moving it to 0."""

from fractions import Fraction

from ....formula import formula, var
from ....formula.tree import folded
from ...budget import Budget
from ...kernel.exact import holds
from ...kernel.goal import Goal, Invalid
from ...kernel.normal import NormalForm
from ...kernel.problem import Problem
from ..probe import look
from .loose import End
from .near_zero import NearZero
from .plan import Plan, TooCoarse, fresh

_WIDEST, _NARROWEST = Fraction(1, 4), Fraction(1, 10**150)  # of the piece that is cut off
_SHORTEST, _LONGEST = 2, 6  # of a series
_MOST_BOXES = 8000  # after which no further trial is started


def plan_for(goal: Goal, end: End, budget: Budget) -> tuple[Plan, Goal | None]:
    """A plan that settles the goal near an end, and the goal on the rest of the range."""
    limit, width, terms = budget.used + _MOST_BOXES, _WIDEST, _SHORTEST
    while budget.used < limit and width > _NARROWEST:
        plan = Plan(budget)
        try:
            return plan, _settle(plan, goal, end, width, terms)
        except TooCoarse as failure:
            if failure.longer and terms < _LONGEST and plan.uses("stirling", "lemma"):
                terms += 2
            elif failure.shorter:
                width /= failure.shorter
            else:
                break
    raise Invalid("no expansion settles the end")


def _settle(plan: Plan, goal: Goal, end: End, width: Fraction, terms: int) -> Goal | None:
    """Plan for a piece of this width, and return the rest."""
    piece, rest = _cut(plan, goal, end, width)
    if end.at is None:
        piece = _unbounded(plan, piece, end)
    if look(piece).false:
        raise Invalid("the goal looks false near the end")
    if not plan.closes(piece):
        t, goals = _moved_to_zero(plan, piece, end)
        NearZero(plan, t, terms).settle(goals)
    while rest and (width := 10 * width) < Fraction(1, 100):  # Halving would not reach so far.
        _, rest = _cut(plan, rest, end, width)
    return rest


def _cut(plan: Plan, goal: Goal, end: End, width: Fraction) -> tuple[Goal, Goal | None]:
    """The piece within that distance of a finite end, or beyond its reciprocal, and the rest."""
    at = folded(end.at + end.inward * width) if end.at else formula(-end.inward / width)
    if not all(holds(fact, {end.name: at}) for fact in goal.range(end.name).facts(True)):
        return goal, None
    lower, upper = plan.do(goal, "split", end.name, at)
    return (lower, upper) if end.inward == 1 else (upper, lower)


def _unbounded(plan: Plan, goal: Goal, end: End) -> Goal:
    """The goal on a range that goes on to infinity, as a lemma if it did not."""
    over = goal.range(end.name)
    if not (over.low and over.high):
        return goal
    longer = over._replace(high=None) if end.inward == -1 else over._replace(low=None)
    claim = goal.f > 0 if goal.strict else goal.f >= 0
    lemma = Problem((claim,), tuple(longer if each == over else each for each in goal.box))
    same = {each.name: each.name for each in goal.box}
    *_, instance = plan.do(goal, "lemma", lemma.to_data(), same)
    plan.do(instance, "known")
    return lemma.truth_goals()[0]


def _moved_to_zero(plan: Plan, goal: Goal, end: End) -> tuple[str, list[Goal]]:
    """A variable t that falls to 0 at the end, and the goals in it."""
    x, left = end.name, list[Goal]()
    if end.at is None:
        [goal] = plan.do(goal, "invert", x)
        end = end._replace(at=formula(0), inward=-end.inward)
    _, low, high = goal.range(x)
    assert low and high
    t = x
    if end.at is not formula(0) or end.inward == -1:
        t, width = fresh(goal, "t"), NormalForm()(high - low).tree
        path, ends_of_t = (
            (low + var(t), ("0", width)) if end.inward == 1 else (high - var(t), (width, "0"))
        )
        *left, goal = plan.do(goal, "substitute", x, path, t, *ends_of_t)
    normal = NormalForm(goal.box, goal.given)
    if end.is_open and normal.signs(normal(var(t))) != {1}:
        *positive, goal = plan.assume(goal, var(t))
        left += positive
    return t, [*left, goal]
