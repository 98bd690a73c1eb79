"""Rules that close a goal."""

from flint import arb, ctx

from ..balls import mean_value_bound, taylor_bound
from ..goal import Goal
from ..interval import enclosure, rational
from ..normal import NormalForm
from .step import constant, require, rule, settled


@rule
def enclose(goal: Goal) -> list[Goal]:
    return settled(goal, enclosure(goal.f, goal.box, goal.bits).low)


@rule
def outside(goal: Goal, i: int) -> list[Goal]:
    """The i-th given fails on the whole box."""
    margin, strict = goal.given[i]
    return enclose(goal.show(-margin, not strict))


@rule
def mean(goal: Goal, *multipliers: tuple[int, str]) -> list[Goal]:
    """The mean-value form of f − Σ λᵢ·givenᵢ, with each λᵢ ≥ 0. That is at most f in the region."""
    weights = [constant(text) for _, text in multipliers]
    require(all(w.op == "num" and w.value >= 0 for w in weights), "a multiplier is negative")
    exprs = (goal.f, *(goal.given[i].margin for i, _ in multipliers))
    with ctx.workprec(goal.bits):
        signed = [arb(1), *(rational(-w.value) for w in weights)]
    return settled(goal, mean_value_bound(exprs, signed, goal.box, goal.bits)[0])


@rule
def taylor(goal: Goal, order: int) -> list[Goal]:
    require(len(goal.f.variables) == 1 and order in range(1, 33), "Taylor's form does not apply")
    return settled(goal, taylor_bound(goal.f, order, goal.range(*goal.f.variables), goal.bits))


@rule
def known(goal: Goal) -> list[Goal]:
    """The normal form shows the sign, as a whole or factor by factor."""
    normal, allowed = NormalForm(goal.box, goal.given), {1} if goal.strict else {0, 1}
    if not normal.signs(normal(goal.f)) <= allowed:
        unit, factors = normal.factors(normal(goal.f))
        signs = {(unit > 0) - (unit < 0)}
        for f, n in factors:  # A denominator is not 0.
            signs = {a * b ** abs(n) for a in signs for b in normal.signs(f) if b or n > 0}
        require(signs <= allowed, "no sign is known")
    return []
