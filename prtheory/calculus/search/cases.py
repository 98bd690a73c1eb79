"""Goals that come down to linear reasoning, as most that the rules ask for do."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from ...certify.budget import Budget
from ...certify.kernel.algebra import fraction
from ...certify.kernel.goal import Goal, Invalid
from ...certify.kernel.normal import NormalForm
from ...certify.kernel.rules import Step, apply
from ...certify.kernel.rules.slopes import is_affine
from ...certify.search.equations import eliminations
from ...certify.search.exact_zeros import kinks
from ...certify.search.probe import look
from ...certify.search.squares.attempts import Squares
from ...certify.search.squares.simplex import combination
from ...errors import InputError
from ...formula import derivative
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
        for move in (*islice(_multiples(goal), 1), *islice(chain(branches, eliminations(goal)), 1)):
            if steps := _after(goal, move, budget):
                return steps
    return None


def _after(goal: Goal, move: Step, budget: Budget) -> list[Step] | None:
    steps = [move]
    for case in apply(goal, move):
        if (move[0] == "subtract" and look(case).false) or (more := by_cases(case, budget)) is None:
            return None
        steps += more
    return steps


def _multiples(goal: Goal) -> Iterator[Step]:
    """Take away the multiple of a given that rids f of a variable which nothing else restricts."""
    normal = NormalForm(goal.box, goal.given)
    for name, low, high in goal.box:
        uses = [i for i, fact in enumerate(goal.given) if name in fact.margin.variables]
        if not (low or high) and len(uses) == 1 and name in goal.f.variables:
            margin = goal.given[uses[0]].margin
            if is_affine(goal.f, name) and is_affine(margin, name):
                mine, yours = (normal(derivative(f, name)) for f in (goal.f, margin))
                if mine.top and yours.top:
                    yield "subtract", uses[0], str((mine / yours).tree)


def _as_a_sum(goal: Goal, budget: Budget) -> list[Step] | None:
    """f is a number plus positive multiples of the givens, in their normal forms."""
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
