"""Comparing the terms of a sum by their rates of growth, as t falls to 0.

Each function returns the goals that are left.
"""

from fractions import Fraction
from math import lcm

from ....formula import Expr, formula, var
from ....formula.tree import walk
from ...kernel.algebra import Ratio
from ...kernel.goal import Goal
from ...kernel.normal import NormalForm
from ...kernel.rules.slopes import is_affine
from ...samples import simplest
from .plan import Plan, TooCoarse
from .trends import NEAR, Trends

_CLOSE = 100  # Two terms are of one size if their ratio stays below this.
_SLACK = Fraction(1, 100)
_SHRINKINGS = (1, 2, 4, 8, 16, 64, *(10**n for n in (3, 6, 12, 24, 48, 96)))


def by_logarithms(plan: Plan, trends: Trends) -> list[Goal]:
    """Terms that hold a Gamma, or two of one size that hold exponentials. Or else no goals."""
    goal, singular = trends.goal, trends.singular_atoms(trends.f)
    fast = [atom for atom in singular if _is_fast(atom)]
    terms = trends.terms(trends.f, fast)
    largest, *others = (term.whole.tree for term in terms)
    against = [-term for term in others if trends.sign(term) == -1]
    is_pair = len(others) == len(against) == 1
    is_tie = (
        is_pair
        and fast == singular
        and all(trends.is_smooth(1 / trends.steady(term.coefficient).tree) for term in terms)
        and trends.magnitude(largest / against[0]) < _CLOSE
    )
    if not (is_tie or (others and any(atom.op == "Gamma" for atom in fast))):
        return []
    if trends.sign(largest) == -1:
        raise TooCoarse(NEAR)
    if not is_pair:
        shares = [largest / len(against) - term for term in against] or [largest]
        shares += [term for term in others if trends.sign(term) == 1]
        return plan.as_sum(goal, [(formula(1), share) for share in shares])
    # The normal form does not take apart the logarithm of a root, unless it is a square root.
    factors = [f.tree for term in terms for f, _ in trends.normal.factors(term.whole)[1]]
    roots = [factor for factor in factors if factor.op == "pow"]
    if (n := lcm(*(root.args[1].value.denominator for root in roots))) > 1:
        *left, goal = plan.rewrite(goal, largest - against[0])
        return [*left, *plan.do(goal, "powers", n)]
    return plan.do(goal, "logarithms", largest, against[0])


def _is_fast(atom: Expr) -> bool:
    return atom.op != "log" and any(node.op in ("exp", "Gamma") for node in walk(atom))


def outweigh(plan: Plan, trends: Trends) -> list[Goal]:
    """Each negative term is at most some share of the largest, which can afford them all.

    A term is a scale m times a smooth c, and c ≥ −b·tᵏ with b ≥ 0. The ratio of m·tᵏ to its like
    in the largest term is at most a number R. So that term is charged R·b.
    """
    goal = trends.goal
    (scale, largest), *others = trends.terms(trends.f, trends.singular_atoms(trends.f))
    if not others:  # f is one atom.
        return plan.do(goal, "inside")
    t = trends.normal(var(trends.t))
    leading = t ** trends.order(largest.tree)
    parts, charges = [], []
    for monomial, c in others:
        power = t ** trends.order(c.tree)
        b = _negative_part(trends, c / power)
        parts.append((monomial.tree, (c + b * power).tree))
        if b.top:
            charges.append((leading * b, (monomial * power / (scale * leading)).tree))
    for shorter in _SHRINKINGS:
        bounds = [_above(max(trends.values(ratio, shorter)), _SLACK) for _, ratio in charges]
        rest = sum((-b * most for (b, _), most in zip(charges, bounds, strict=True)), largest)
        if min(trends.values(rest.tree, shorter)) >= 0:
            break
    else:
        raise TooCoarse(None)
    if shorter > 1:
        raise TooCoarse(shorter, longer=False)
    ratios = [
        ((scale * b).tree, most - ratio) for (b, ratio), most in zip(charges, bounds, strict=True)
    ]
    margins = [margin for _, margin in ratios]
    left: list[Goal] = []
    for each in plan.as_sum(goal, [(scale.tree, rest.tree), *parts, *ratios]):
        left += _falling(plan, each, trends.t) if each.f in margins else [each]
    return left


def _negative_part(trends: Trends, c: Ratio) -> Ratio:
    """Some b that seems to have b ≥ 0 and b ≥ −c."""
    values = trends.values(c.tree)
    if max(values) < 0:
        return -c
    return c.algebra.number(_above(-min(values), Fraction(1, 8)))


def _above(number: Fraction, room: Fraction) -> Fraction:
    """A short number a little above this one, or 0 if it is not positive."""
    if number <= 0:
        return Fraction(0)
    number = max(number, Fraction(1, 10**300))
    return simplest(number * (1 + room), number * (1 + 2 * room))


def _falling(plan: Plan, goal: Goal, t: str) -> list[Goal]:
    """f holds at t = δ, and falls on the way there. The givens that say t > 0 are kept."""
    if plan.closes(goal):
        return []
    keep = [
        (i, True)
        for i, (margin, _) in enumerate(goal.given)
        if margin.variables == {t} and is_affine(margin, t)
        if not NormalForm()(margin.subs({t: 0})).top
    ]
    return plan.do(goal, "anchor", t, goal.range(t).high, keep)
