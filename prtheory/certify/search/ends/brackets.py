"""Replacing a function by its series, with a bounded unknown in the last term.

Each bracket is a lemma in one variable, which the search proves like any other goal.
"""

from fractions import Fraction
from math import factorial, prod
from typing import NamedTuple

from ....formula import Expr, formula, var
from ....formula.tree import atan, erfc, exp, log, pi, sqrt
from ...kernel.goal import Goal, Range
from ...kernel.problem import Problem
from .plan import Plan, fresh

W = var("w")
_ZERO, _ONE, _HALF = formula(0), formula(1), formula("1/2")


class Bracket(NamedTuple):
    """series ≤ function ≤ series + gap, for w in a range."""

    function: Expr
    series: Expr
    gap: Expr
    low: Expr
    high: Expr | None

    def sides(self) -> list[Problem]:
        box = (Range(W.name, self.low, self.high),)
        claims = self.function >= self.series, self.function <= self.series + self.gap
        return [Problem((claim,), box) for claim in claims]


def erfc_far_out(n: int) -> Bracket:
    """The asymptotic series, with an even number n of terms."""
    *terms, last = (
        formula(Fraction((-1) ** k * prod(range(1, 2 * k, 2)), 2**k)) / W ** (2 * k + 1)
        for k in range(n + 1)
    )
    scale = exp(-(W**2)) / sqrt(pi)
    return Bracket(erfc(W), scale * _total(terms), scale * last, _ONE, None)


def exp_near_zero(n: int) -> Bracket:
    """Taylor's series, with an even number n of terms."""
    terms = [_ONE, *(W**k / factorial(k) for k in range(1, n))]
    return Bracket(exp(W), _total(terms), 2 * W**n / factorial(n), -_HALF, _HALF)


def log_near_one(n: int) -> Bracket:
    """Taylor's series, below an even power n."""
    terms = [W**k / (k if k % 2 else -k) for k in range(1, n)]
    gap = Fraction(2, n) * W**n
    return Bracket(log(1 + W), _total(terms) - gap, gap, -_HALF, _HALF)


def atan_far_out() -> Bracket:
    return Bracket(atan(W), pi / 2 - atan(1 / W), _ZERO, _ONE, None)


def replace(
    plan: Plan,
    goal: Goal,
    part: Expr,
    bracket: Bracket,
    w: Expr,
    base: Expr = _ZERO,
    by: Expr = _ONE,
) -> list[Goal]:
    """Replace a part that is base + by·function(w), where `by` is a positive constant.

    Leaves that w is in the bracket's range, and last the new goal.
    """
    series, gap = (each.subs({W: w}) for each in (bracket.series, bracket.gap))
    step = "name", part, fresh(goal, "r"), "0", "1", base + by * series, by * gap
    *left, above, below, new = plan.do(goal, *step)
    for side, lemma in zip((above, below), bracket.sides(), strict=True):
        *needs, instance = plan.do(side, "lemma", lemma.to_data(), {W.name: str(w)})
        own = len(lemma.domain_goals()) + 1
        if bracket.high is None:  # Both sides meet at infinity.
            plan.do(needs[own - 1], "anchor", W.name, "inf", [], False)
        if by is not _ONE:
            *_, instance = plan.do(instance, "subtract", len(instance.given) - 1, by)
        plan.do(instance, "known")
        left += needs[own:]
    return [*left, new]


def _total(terms: list[Expr]) -> Expr:
    return sum(terms[1:], terms[0])
