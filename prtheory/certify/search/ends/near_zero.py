"""The plan for a goal in which t runs over (0, δ], for a small δ.

The goal is factored, and each factor is a polynomial in atoms. Some atoms that are not smooth at 0
are replaced by their series. Those that stay, such as log t, t^a and exp(−1/t), are scales: the
largest term must outweigh the others. What is smooth is differentiated until it is not 0 at 0.
"""

from collections.abc import Iterable

from ...kernel.goal import Goal, Invalid
from ...kernel.normal import NormalForm
from ..probe import look
from .gammas import by_secants, gammas_in
from .plan import Plan, TooCoarse
from .scales import by_logarithms, outweigh
from .series import expanded, simplified
from .trends import NEAR, Trends

_DEEPEST = 40


class NearZero:
    def __init__(self, plan: Plan, t: str, terms: int) -> None:
        self.plan, self.t = plan, t
        self.terms = terms  #: of each series; an even number

    def settle(self, goals: Iterable[Goal], depth: int = 0) -> None:
        """Plan for goals, until what is left is for the search."""
        if depth > _DEEPEST:
            raise Invalid("the expansion does not end")
        for goal in goals:
            if self.plan.closes(goal):
                continue
            if self.t not in goal.f.variables:
                self.leave(goal)
                continue
            for factor in self.factors(goal):
                if not self.plan.closes(factor):
                    self.settle(self.reduced(factor), depth + 1)

    def leave(self, goal: Goal) -> None:
        if self.plan.looks_false(goal):
            raise TooCoarse(2)

    def factors(self, goal: Goal) -> list[Goal]:
        trends = Trends(goal, self.t)
        signs = [trends.sign(f.tree) for f, _ in trends.normal.factors(trends.f)[1]]
        *factors, unit = self.plan.do(goal, "factor", signs)
        if not self.plan.closes(unit):
            raise TooCoarse(NEAR)
        return factors

    def reduced(self, goal: Goal) -> list[Goal]:
        """Simpler goals that imply one whose formula is a polynomial in atoms."""
        plan, trends = self.plan, Trends(goal, self.t)
        if not trends.singular_atoms(trends.f):
            return self.smooth(goal)
        return (
            simplified(plan, trends, self.terms)
            or by_logarithms(plan, trends)
            or expanded(plan, trends, self.terms)
            or outweigh(plan, trends)
        )

    def smooth(self, goal: Goal) -> list[Goal]:
        """Where f starts at 0, its slope must be positive."""
        start = goal.show(goal.f.subs({self.t: 0}))
        gammas = [each for each in gammas_in(goal.f) if self.t in each.variables]
        if gammas and look(start).zero is not None:
            return by_secants(self.plan, goal, gammas[0], self.t)
        if not gammas and not NormalForm(goal.box)(start.f).top:
            return self.plan.do(goal, "anchor", self.t, "0", [], goal.strict)
        if self.plan.looks_false(start):
            raise TooCoarse(4 if self.plan.uses("log_convex") else None)  # Chords then close in.
        self.leave(goal)
        return []
