"""What a rule is, and how it reads its arguments."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from flint import arb

from ....formula.parse import formula
from ....formula.tree import Expr, var, walk
from ..exact import is_defined
from ..goal import Fact, Goal, Invalid, conditions

Step = Sequence[Any]
Rule = Callable[..., list[Goal]]
RULES: dict[str, Rule] = {}


def rule(function: Rule) -> Rule:
    RULES[function.__name__] = function
    return function


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Invalid(complaint)


def settled(goal: Goal, low: arb) -> list[Goal]:
    require(low > 0 or (low.is_zero() and not goal.strict), "the lower bound is too low")
    return []


@lru_cache(maxsize=65536)
def constant(text: str) -> Expr:
    value = formula(str(text))
    require(is_defined(value, {}), f"{value} is not a constant")
    return value


def formula_in(goal: Goal, text: str) -> Expr:
    expr = formula(str(text))
    require(expr.variables <= {each.name for each in goal.box}, "a variable has no range")
    return expr


def defined(goal: Goal, *exprs: Expr) -> list[Goal]:
    """The formulas are defined at every point of the region at which the goal's own is."""
    needed = dict.fromkeys(fact for expr in exprs for fact in conditions(expr))
    return [goal.show(*fact) for fact in needed if fact not in conditions(goal.f)]


def has(expr: Expr, x: str, *ops: str) -> bool:
    return any(node.op in ops and x in node.variables for node in walk(expr))


def part_of(goal: Goal, text: str) -> Expr:
    """A part of f or of a given. It is defined wherever the goal asserts something."""
    part = formula_in(goal, text)
    parts = walk(goal.f, *(fact.margin for fact in goal.given))
    require(part.variables and part in parts, "the goal has no such part")
    return part


def replaced(goal: Goal, old: Expr, new: Expr) -> Goal:
    given = tuple(Fact(margin.subs({old: new}), strict) for margin, strict in goal.given)
    return goal._replace(f=goal.f.subs({old: new}), given=given)


def is_fresh(goal: Goal, u: str) -> bool:
    return all(each.name != u for each in goal.box) and formula(str(u)) is var(u)
