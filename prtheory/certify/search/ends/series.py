"""Replacing a part that is not smooth at t = 0 by what the normal form can work with.

Each function returns the goals that are left, or none if it finds no such part.
"""

from math import factorial

from ....formula import Expr, derivative, formula, var
from ....formula.tree import cos, exp, log, pi, sin, walk
from ...kernel.algebra import Ratio
from ...kernel.goal import Fact, Goal
from ...kernel.rules.functions import repeats
from ...kernel.rules.slopes import is_affine
from ...samples import as_fraction
from ..exact_zeros import recognise
from .brackets import atan_far_out, erfc_far_out, exp_near_zero, log_near_one, replace
from .plan import Plan, fresh
from .trends import Trends


def simplified(plan: Plan, trends: Trends, terms: int) -> list[Goal]:
    """The functions that are no scale, and those that need to know a sign."""
    goal = trends.goal
    for part in _singular_parts(trends):
        w = part.args[0]
        match part.op:
            case "Gamma" if trends.vanishes(w):
                return plan.do(goal, "recurrence", part)
            case "log" if w.op == "Gamma":
                return plan.do(goal, "stirling", part, terms, fresh(goal, "r"))
            case "erfc" if trends.grows(w) and trends.sign(w) == 1:
                return replace(plan, goal, part, erfc_far_out(terms), w)
            case "atan" if trends.grows(w) and trends.sign(w) == 1:
                return replace(plan, goal, part, atan_far_out(), w)
            case "sin" | "cos" if trends.grows(w):
                return _oscillating(plan, goal, part)
            case _ if _hides_a_sign(part):
                margin = w if trends.sign(w) == 1 else -w
                if Fact(margin, strict=True) not in goal.given:
                    return plan.assume(goal, margin)
    return []


def expanded(plan: Plan, trends: Trends, terms: int) -> list[Goal]:
    """An exp whose argument has a limit, or the log of a sum of scales."""
    goal = trends.goal
    for part in _singular_parts(trends):
        w = part.args[0]
        if part.op == "exp" and trends.vanishes(w):
            return replace(plan, goal, part, exp_near_zero(terms), w)
        if part.op == "exp" and not trends.grows(w):
            for limit in recognise(as_fraction(trends.value(w, trends.nearer).mid()), 1e-9):
                return replace(plan, goal, part, exp_near_zero(terms), w - limit, by=exp(limit))
        if part.op == "log":
            inner = trends.normal(w)
            largest = _leading_term(trends, inner)
            rest = (inner / largest - 1).tree
            if rest is not formula(0) and trends.vanishes(rest):
                return replace(plan, goal, part, log_near_one(terms), rest, base=log(largest.tree))
    return []


def _oscillating(plan: Plan, goal: Goal, wave: Expr) -> list[Goal]:
    """A sine and a cosine share a new angle. One alone is any number in [−1, 1]."""
    angle, r = wave.args[0], fresh(goal, "r")
    has_both = {sin(angle), cos(angle)} <= set(walk(goal.f))
    if has_both and repeats(goal.f.subs({angle: var(r)}), r, 2 * pi):
        *left, goal = plan.do(goal, "name", angle, r, "-inf", "inf")
        return [*left, *plan.do(goal, "period", r, "-pi", "pi")]
    *left, goal = plan.do(goal, "name", wave, r, "-1", "1")
    return [*left, *(plan.do(goal, "concave", r) if is_affine(goal.f, r) else [goal])]


def _leading_term(trends: Trends, f: Ratio) -> Ratio:
    """The term with the largest scale, or the first of the series if f is smooth."""
    if singular := trends.singular_atoms(f):
        return trends.terms(f, singular)[0].whole
    slope, order = f.tree, trends.order(f.tree)
    for _ in range(order):
        slope = trends.normal(derivative(slope, trends.t)).tree
    return trends.normal(slope.subs({trends.t: 0}) * var(trends.t) ** order / factorial(order))


def _singular_parts(trends: Trends) -> list[Expr]:
    """Inner ones first."""
    arithmetic = ("add", "sub", "mul", "div", "neg")
    functions = [node for node in walk(trends.goal.f) if node.args and node.op not in arithmetic]
    return [node for node in functions if not trends.is_smooth(node)]


def _hides_a_sign(part: Expr) -> bool:
    """Whether the normal form would take it apart, if it knew the sign of the first argument."""
    if part.op == "pow":
        return part.args[1].op != "num" or part.args[1].value.denominator > 24
    return part.op in ("abs", "sign")
