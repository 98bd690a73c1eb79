"""Taking a positive scale out of a variable, as in a tail bound for N(0, σ²)."""

from contextlib import suppress

from ....formula import Expr, formula, var
from ....formula.tree import walk
from ...budget import Budget
from ...kernel.goal import Goal, Invalid, Range
from ...kernel.normal import NormalForm
from .plan import Plan, fresh


def tail_arguments(f: Expr) -> list[Expr]:
    """Those of erf, erfc and atan that hold several variables."""
    arguments = [node.args[0] for node in walk(f) if node.op in ("erf", "erfc", "atan")]
    return [each for each in arguments if len(each.variables) > 1]


def by_rescaling(goal: Goal, argument: Expr, budget: Budget) -> Plan | None:
    """Put x = u/k for an argument k·x, if the sign of f then depends on u alone."""
    for over in goal.box:
        if over.name in argument.variables and over.high is None:
            with suppress(Invalid):
                return _rescaled(Plan(budget), goal, argument, over)
    return None


def _rescaled(plan: Plan, goal: Goal, argument: Expr, over: Range) -> Plan:
    normal, x, u = NormalForm(goal.box, goal.given), var(over.name), fresh(goal, "u")
    scale = normal.abs(normal(x / argument)).tree
    if over.name in scale.variables or plan.looks_false(goal.show(scale)):
        raise Invalid("the argument is no multiple of the variable")
    start = "0" if normal.known_sign(normal(x)) == 1 else "-inf"
    *_, new = plan.do(goal, "name", x, u, start, "inf", formula(0), scale)
    if normal.signs(normal(x)) == {1}:
        *_, new = plan.assume(new, var(u))
    normal = NormalForm(new.box, new.given)
    factors = [f for f, _ in normal.factors(normal(new.f))[1]]
    signs = [normal.known_sign(f) for f in factors]
    if any(f.tree.variables != {u} for f, sign in zip(factors, signs, strict=True) if not sign):
        raise Invalid("the scale does not cancel")
    *_, rest = plan.do(new, "factor", signs)
    others = [i for i, fact in enumerate(rest.given) if fact.margin.variables != {u}]
    plan.do(rest, "forget", others)
    return plan
