"""Several steps, laid out in advance. The search proves the goals that they leave open."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

from ....formula import Expr, formula
from ...budget import Budget
from ...kernel.goal import Fact, Goal, Invalid
from ...kernel.rules import Step, apply
from ..box_bound import size
from ..probe import look

Move = tuple[Step, list[Goal]]

_MOST_BOXES = 10_000
_STEP_COST = 8  # in boxes


@dataclass
class TooCoarse(Exception):
    """A goal of the plan looks false. A longer series may mend that, or else a shorter range."""

    shorter: int | None  #: the factor by which to shrink the range, if that may help
    longer: bool = True  #: whether a longer series may help


class Plan:
    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.limit = budget.used + _MOST_BOXES
        self.moves: dict[Goal, Move] = {}

    def do(self, goal: Goal, *step: object) -> list[Goal]:
        """Apply a rule. Its formulas may be given as trees."""
        if self.budget.used > self.limit:
            raise Invalid("the plan is too long")
        self.budget.spend(_STEP_COST + size(goal.f) // 5)
        written = tuple(str(each) if isinstance(each, Expr) else each for each in step)
        subgoals = apply(goal, written)
        if goal not in subgoals:
            self.moves.setdefault(goal, (written, subgoals))
        return subgoals

    def uses(self, *rules: str) -> bool:
        return any(step[0] in rules for step, _ in self.moves.values())

    def closes(self, goal: Goal) -> bool:
        """Whether a goal is planned already, or is settled at sight."""
        for rule in ("enclose", "signs", "known"):
            with suppress(Invalid):
                return goal in self.moves or not self.do(goal, rule)
        return False

    def looks_false(self, goal: Goal) -> bool:
        """On the region, or on its edge, where an inequality is often weakest."""
        self.budget.spend(len(goal.box) * (_STEP_COST + size(goal.f) // 5))
        closed = tuple(Fact(fact.margin) for fact in goal.given)
        return look(goal._replace(strict=False, given=closed)).false

    def as_sum(self, goal: Goal, terms: Iterable[tuple[Expr, Expr]]) -> list[Goal]:
        """f is a sum of products. Leaves the signs of the factors, strict for the first term."""
        left = []
        for weight, rest in terms:
            *domain, goal, first, second = self.do(goal, "below", weight, rest)
            left += [*domain, first, second]
        self.do(goal, "known")
        return left

    def rewrite(self, goal: Goal, same: Expr) -> list[Goal]:
        """Put for f a formula with the same normal form. That goal comes last."""
        return [goal] if same is goal.f else self.as_sum(goal, [(formula(1), same)])

    def assume(self, goal: Goal, margin: Expr) -> list[Goal]:
        """Leaves margin > 0, and last the goal with that as a given."""
        *domain, holds, fails = self.do(goal, "cases", margin)
        opposite = next(i for i, fact in enumerate(fails.given) if fact not in holds.given)
        return [*domain, *self.do(fails, "empty", opposite), holds]


def fresh(goal: Goal, stem: str) -> str:
    """A name for a new variable."""
    taken = {each.name for each in goal.box}
    return next(f"{stem}_{n}" for n in count(1) if f"{stem}_{n}" not in taken)
