"""Goals that come down to linear reasoning, as most that the rules ask for do."""

from contextlib import suppress
from itertools import chain, islice

from ...certify.budget import Budget
from ...certify.kernel.algebra import fraction
from ...certify.kernel.goal import Goal, Invalid
from ...certify.kernel.normal import NormalForm
from ...certify.kernel.rules import Step, apply
from ...certify.search.equations import eliminations
from ...certify.search.exact_zeros import kinks
from ...certify.search.squares.attempts import Squares
from ...certify.search.squares.simplex import combination
from ...errors import InputError
from .algebra import over_one_denominator

_MOST_BOXES = 4000  # for one goal


def by_cases(goal: Goal, budget: Budget) -> list[Step] | None:
    """Take the kinks by cases, those of the facts too, until linear programming settles each."""
    for step in (("known",), ("signs",)):
        with suppress(Invalid):
            apply(goal, step)
            return [step]
    if budget.used > _MOST_BOXES:
        return None
    with suppress(Invalid, InputError, NotImplementedError):
        if steps := _as_a_sum(goal, budget):
            return steps
        if steps := Squares(budget, lambda *_: None).without_a_solver(goal):
            return steps
        formulas = (goal.f, *(fact.margin for fact in goal.given))
        branches = (("branch", str(kink)) for f in formulas for kink in kinks(f))
        for move in islice(chain(branches, eliminations(goal)), 1):
            steps = [move]
            for case in apply(goal, move):
                if (more := by_cases(case, budget)) is None:
                    return None
                steps += more
            return steps
    return None


def _as_a_sum(goal: Goal, budget: Budget) -> list[Step] | None:
    """f is a number plus positive multiples of the givens, whatever quotients and functions they have."""
    normal = NormalForm(goal.box, goal.given)
    forms = [normal.one, *(normal(fact.margin) for fact in goal.given), normal(goal.f)]
    *columns, target = (dict(top.terms()) for top in over_one_denominator(forms))
    weights = combination(columns, target, budget)
    if weights is None:
        return None
    steps: list[Step] = []
    with suppress(Invalid):
        for j, weight in weights.items():
            if j:
                steps += [("subtract", j - 1, str(fraction(weight))), ("known",)]
                _, goal = apply(goal, steps[-2])
        apply(goal, ("known",))
        return [*steps, ("known",)]
    return None
