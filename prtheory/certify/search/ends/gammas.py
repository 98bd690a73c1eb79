"""Relating the Gammas of a formula to each other, and to their values at a point."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import permutations

from ....formula import Expr, formula
from ....formula.tree import exp, log, walk
from ...budget import Budget
from ...kernel.algebra import Ratio
from ...kernel.goal import Goal, Invalid
from ...kernel.interval import enclosure
from ...kernel.normal import NormalForm
from ...kernel.rules import Step
from ...kernel.rules.functions import log_gamma
from ...samples import as_fraction, simplest
from ..exact_zeros import coefficients
from .plan import Plan, fresh

_MOST_GAMMAS, _MOST_SHIFTS = 8, 12


def gammas_in(*exprs: Expr) -> list[Expr]:
    return [node for node in walk(*exprs) if node.op == "Gamma" and node.variables][:_MOST_GAMMAS]


def recurrences(goal: Goal, *others: Expr) -> Iterator[Step]:
    """Bring two Gammas together whose arguments differ by a whole number."""
    for lower, upper in permutations(gammas_in(goal.f, *others), 2):
        gap = NormalForm(goal.box)(upper.args[0] - lower.args[0]).value
        if gap in range(1, _MOST_SHIFTS + 1):
            yield "recurrence", str(lower)
            return


def by_secants(plan: Plan, goal: Goal, gamma: Expr, t: str) -> list[Goal]:
    """Put log Γ(z) = log Γ(a) + u·|z − a|, where z = a at t = 0. Two chords bound the slope u."""
    z = gamma.args[0]
    a = NormalForm()(z.subs({t: 0})).tree
    if a.op != "num":
        raise Invalid("the argument of Gamma does not start at a rational number")
    low, high = (as_fraction(end) for end in enclosure(z, goal.box, 64))
    side = 1 if high - a.value > a.value - low else -1
    reach = max(high - a.value, a.value - low)
    ahead = simplest(reach, reach * Fraction(9, 8))
    behind = min(ahead, a.value) / 16
    front, back = formula(a.value + side * ahead), formula(a.value - side * behind)
    least = enclosure((log_gamma(a) - log_gamma(back)) / behind, (), 64).low
    most = enclosure((log_gamma(front) - log_gamma(a)) / ahead, (), 64).high
    start, stop = as_fraction(least), as_fraction(most)
    room = (stop - start) / 10
    slopes = formula(simplest(start - room, start)), formula(simplest(stop, stop + room))

    *left, goal = plan.rewrite(goal, goal.f.subs({gamma: exp(log(gamma))}))
    step = "name", log(gamma), fresh(goal, "r"), *slopes, log_gamma(a), side * (z - a)
    *domain, above, below, new = plan.do(goal, *step)
    for bound, points, gap in ((above, (back, a, z), behind), (below, (a, z, front), ahead)):
        *in_order, bound = plan.do(bound, "log_convex", *points[::side])
        left += [*in_order, *plan.do(bound, "subtract", len(bound.given) - 1, formula(1 / gap))]
    return [*left, *domain, new]


def by_convexity(goal: Goal, budget: Budget) -> Plan | None:
    """For Γ(a) and Γ(b) with 0 ≤ b − a ≤ 1: the chord over a step of 1 bounds their ratio.

    If b − a is constant then Stirling's series is sharper, so the bound has to be just the goal.
    """
    gammas = gammas_in(goal.f)
    for a, b in permutations([each.args[0] for each in gammas], 2) if len(gammas) == 2 else ():
        gap = NormalForm(goal.box)(b - a).tree
        low, high = enclosure(gap, goal.box, 64)
        if low >= 0 and high <= 1:
            found = []
            for points in ((a, b, a + 1), (b - 1, a, b), (b, a + 1, b + 1)):
                with suppress(Invalid):
                    *sides, rest = _with_a_chord(plan := Plan(budget), goal, points)
                    if not any(plan.looks_false(g) for g in (rest, *sides) if not plan.closes(g)):
                        if plan.closes(rest):
                            return plan
                        found.append(plan)
            return found[0] if found and gap.variables else None
    return None


def _with_a_chord(plan: Plan, goal: Goal, points: tuple[Expr, Expr, Expr]) -> list[Goal]:
    """Leaves what is free of Gamma, once logarithms are taken and the chord is subtracted."""
    normal = NormalForm(goal.box, goal.given)
    f, left = normal(goal.f), []
    if bare := [each for each in gammas_in(f.tree) if len(coefficients(f, each)) > 1]:
        powers = coefficients(f, bare[0])
        if sum(bool(each.top) for each in powers) != 2:
            raise Invalid("the formula is not a difference of two products")
        one = powers[0] / Ratio(normal, f.bottom)
        a, b = (f - one, -one) if plan.looks_false(goal.show(one.tree)) else (one, one - f)
        *left, goal = plan.do(goal, "logarithms", a.tree, b.tree)
    *in_order, goal = plan.do(goal, "log_convex", *points)
    while step := next(recurrences(goal, goal.given[-1].margin), None):
        [goal] = plan.do(goal, *step)
    normal = NormalForm(goal.box, goal.given)
    f, room = normal(goal.f), normal(goal.given[-1].margin)
    atoms = [log(each) for each in gammas_in(room.tree)]
    weight = (coefficients(f, atoms[0])[-1] / coefficients(room, atoms[0])[-1]).tree
    *positive, goal = plan.do(goal, "subtract", len(goal.given) - 1, weight)
    *domain, goal = plan.rewrite(goal, (f - room * normal(weight)).tree)
    if gammas_in(goal.f):
        raise Invalid("a Gamma is left")
    return [*left, *in_order, *positive, *domain, *plan.do(goal, "forget", [len(goal.given) - 1])]
