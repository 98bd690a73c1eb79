"""Cutting an end off a range, and moving it to 0."""

from fractions import Fraction

from ....formula import formula, var
from ....formula.tree import folded
from ...budget import Budget
from ...kernel.exact import holds
from ...kernel.goal import Goal, Invalid
from ...kernel.normal import NormalForm
from ...kernel.problem import Problem
from .loose import End
from .near_zero import NearZero
from .plan import Plan, TooCoarse, fresh

#: One over the width of the piece that is cut off, and the length of the series used on it.
_TRIALS = [(4, 2), (4, 4), (8, 6), (16, 6), (32, 4), (64, 4)]
_TRIALS += [(10**n, 2) for n in (3, 6, 13, 26, 50, 100)]
_MOST_BOXES = 6000  # for all the trials at one end


def plan_for(goal: Goal, end: End, budget: Budget) -> tuple[Plan, Goal | None]:
    """A plan that settles the goal near an end, and the goal on the rest of the range."""
    limit, least, longest = budget.used + _MOST_BOXES, 1.0, 0
    for narrowness, terms in _TRIALS:
        if (narrowness < least and terms <= longest) or budget.used > limit:
            continue
        plan = Plan(budget)
        piece, rest = _cut(plan, goal, end, Fraction(1, narrowness))
        if end.at is None:
            piece = _unbounded(plan, piece, end)
        if plan.looks_false(piece):
            break
        try:
            if not plan.closes(piece):
                t, goals = _moved_to_zero(plan, piece, end)
                NearZero(plan, t, terms).settle(goals)
        except TooCoarse as failure:
            least, longest = narrowness * failure.shorter, max(longest, terms)
            continue
        for n in reversed(range(2, len(str(narrowness)) - 1)):  # Halving would not reach so far.
            if rest:
                _, rest = _cut(plan, rest, end, Fraction(1, 10**n))
        return plan, rest
    raise Invalid("no expansion settles the end")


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
