"""Rules that compare f with other formulas, by algebra."""

from collections.abc import Sequence
from functools import reduce
from operator import mul
from typing import Any

from ....formula.tree import as_expr, log
from ..goal import Goal
from ..normal import NormalForm
from ..problem import Problem
from .step import defined, formula_in, require, rule


@rule
def factor(goal: Goal, signs: Sequence[int]) -> list[Goal]:
    """Show a sign for some factors of the normal form (1 or −1), then for the rest (0)."""
    normal = NormalForm(goal.box, goal.given)
    unit, factors = normal.factors(normal(goal.f))
    require(len(signs) == len(factors) and set(signs) <= {-1, 0, 1}, "the factors differ")
    goals, rest = [], []
    for (f, n), sign in zip(factors, signs, strict=True):
        strict = goal.strict and n > 0  # A denominator is not 0.
        if n % 2 == 0 and not strict:
            continue
        if sign:
            goals.append(goal.show((f * sign).tree, strict))
            unit *= sign ** (n % 2)
        else:
            rest.append(f if n % 2 else normal.abs(f))
    side = (unit > 0) - (unit < 0)
    trees = [(f * (1 if i else side)).tree for i, f in enumerate(rest)]
    return [*goals, goal.show(reduce(mul, trees) if trees else as_expr(side), goal.strict)]


@rule
def inside(goal: Goal, side: int = 1) -> list[Goal]:
    """The outer function is positive always, or where its argument is."""
    f = goal.f
    if f.op in ("exp", "erfc"):
        return []
    require(f.op in ("sqrt", "pow", "abs", "atan", "log", "acos"), "the outer function is another")
    h = f.args[0]
    inner = {"abs": h if side == 1 else -h, "log": h - 1, "acos": 1 - h}.get(f.op, h)
    return [goal.show(inner, goal.strict)]


@rule
def logarithms(goal: Goal, larger: str, smaller: str) -> list[Goal]:
    """f ≥ a − b, and log a ≥ log b."""
    a, b = formula_in(goal, larger), formula_in(goal, smaller)
    compared = goal.show(log(a) - log(b), goal.strict)
    return [*defined(goal, compared.f), goal.show(goal.f - (a - b)), compared]


@rule
def powers(goal: Goal, n: int) -> list[Goal]:
    """f is a − b, with a ≥ 0 and aⁿ ≥ bⁿ."""
    require(goal.f.op == "sub" and n in range(2, 33), "the formula is not a difference")
    (a, b), normal = goal.f.args, NormalForm(goal.box, goal.given)
    return [goal.show(a), goal.show((normal(a) ** int(n) - normal(b) ** int(n)).tree, goal.strict)]


@rule
def below(goal: Goal, weight: str, text: str) -> list[Goal]:
    """f ≥ λ·g, and the goal holds for λ and for g."""
    parts = formula_in(goal, weight), formula_in(goal, text)
    signs = [goal.show(part, goal.strict) for part in parts]
    return [*defined(goal, *parts), goal.show(goal.f - mul(*parts)), *signs]


@rule
def subtract(goal: Goal, i: int, text: str) -> list[Goal]:
    """f ≥ λ·given, with λ ≥ 0."""
    (margin, strict), weight = goal.given[i], formula_in(goal, text)
    gains = goal.strict and strict
    rest = goal.show(goal.f - weight * margin, goal.strict and not gains)
    return [*defined(goal, weight), goal.show(weight, gains), rest]


@rule
def lemma(goal: Goal, data: dict[str, Any], values: dict[str, str]) -> list[Goal]:
    """Prove another problem, show that an instance lies in its region, and then assume that."""
    problem = Problem.from_data(data)
    at = {each.name: formula_in(goal, values[each.name]) for each in problem.box}
    needs = [*(fact for each in problem.box for fact in each.facts()), *problem.facts]
    return [
        *problem.domain_goals(),
        *problem.truth_goals(),
        *defined(goal, *at.values()),
        *(goal.show(*fact.subs(at)) for fact in needs),
        goal.assuming(*(problem.fact(each).subs(at) for each in problem.inequalities)),
    ]
