"""Rules that reason about a point at which the goal fails: by sums of squares, and by symmetry."""

import re
from collections.abc import Mapping, Sequence
from functools import reduce
from operator import mul

from flint import fmpq

from ....formula.tree import as_expr, var
from ..algebra import ONE, Ratio, fraction
from ..goal import Fact, Goal
from ..normal import NormalForm
from .step import defined, formula_in, require, rule

#: A weight, the numbers of some facts, and a sum of formulas, each with its coefficient.
Term = tuple[str, Sequence[int], Mapping[str, str]]

MAX_TERMS, MAX_PARTS, MAX_FACTORS = 5000, 1000, 200
_RATIONAL = re.compile(r"-?[0-9]{1,2000}(/[1-9][0-9]{0,2000})?")


def facts_at_a_failure(goal: Goal) -> list[Fact]:
    """What holds at a point where the goal fails: its negation, the givens and the ranges."""
    ranges = [fact for each in goal.box for fact in each.facts()]
    return [Fact(-goal.f, not goal.strict), *goal.given, *ranges]


@rule
def squares(
    goal: Goal, terms: Sequence[Term], claims: Sequence[tuple[str, bool]] = (), kept: int = 0
) -> list[Goal]:
    """Terms of the form weight·(product of facts)·s², with positive weights, add up to 0.

    Take a point at which the goal fails. The facts hold there, and so do the `claims`, which are
    new goals and are numbered after the facts. So no term is negative, and then each term is 0.
    That is absurd for a term whose facts are all strict and whose s is a number other than 0.
    If there is no such term, the goal remains for the points at which the first `kept` terms are 0.
    """
    require(len(terms) <= MAX_TERMS and len(claims) <= MAX_FACTORS, "the identity is too long")
    texts = dict.fromkeys(text for _, _, base in terms for text in base)
    require(len(texts) <= MAX_PARTS and kept in range(len(terms) + 1), "the squares are too long")
    parts = {text: formula_in(goal, text) for text in texts}
    claimed = [Fact(formula_in(goal, text), bool(strict)) for text, strict in claims]
    facts = [*facts_at_a_failure(goal), *claimed]
    normal = NormalForm(goal.box, goal.given)
    margins = [normal(fact.margin) for fact in facts]
    forms = {text: normal(part) for text, part in parts.items()}
    require(all(form.bottom == ONE for form in forms.values()), "a square has a denominator")

    total, absurd, zeros = normal.number(0), False, list[Fact]()
    for n, (weight, factors, base) in enumerate(terms):
        require(_rational(weight) > 0, "a weight is not positive")
        require(len(factors) <= MAX_FACTORS, "a term has too many factors")
        s = Ratio(normal, sum((forms[text].top * _rational(base[text]) for text in base), 0 * ONE))
        total += reduce(mul, [margins[i] for i in factors], s * s * fraction(_rational(weight)))
        weak = [facts[i].margin for i in factors if not facts[i].strict]
        absurd |= not weak and s.value not in (None, 0)
        if n < kept:
            written = [parts[text] * as_expr(fraction(_rational(base[text]))) for text in base]
            zero = reduce(mul, weak, sum(written, as_expr(0)))
            zeros += [Fact(zero), Fact(-zero)]
    require(not total.top, "the terms do not add up to 0")

    goals = defined(goal, *parts.values(), *(fact.margin for fact in claimed))
    goals += [goal.show(*fact) for fact in claimed]
    return goals if absurd else [*goals, goal.assuming(*zeros)]


def _rational(text: str) -> fmpq:
    require(_RATIONAL.fullmatch(text), "a coefficient is not a rational number")
    return fmpq(text)


@rule
def symmetric(goal: Goal, *renamings: Mapping[str, str]) -> list[Goal]:
    """Each renaming σ of the variables maps every point at which the goal fails to such a point.

    From one such point they reach finitely many. Take the greatest of these, with coordinates
    compared in the order of the box. There x ≥ σ(x), for the first variable x that σ moves.
    """
    require(len(renamings) <= MAX_FACTORS, "the renamings are too many")
    region, goals, order = facts_at_a_failure(goal)[1:], [], []
    for renaming in renamings:
        image = {x: var(goal.range(y).name) for x, y in renaming.items() if x != y}
        first = min(image, key=[each.name for each in goal.box].index)
        order.append(Fact(var(first) - image[first]))
        f, facts = goal.f.subs(image), [fact.subs(image) for fact in region]
        facts = [fact for fact in facts if fact not in region]
        goals += defined(goal, f, *(fact.margin for fact in facts))
        goals += [goal.show(goal.f - f), *(goal.show(*fact) for fact in facts)]
    return [*dict.fromkeys(goals), goal.assuming(*order)]
