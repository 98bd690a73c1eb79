"""Rules that close a goal."""

from collections.abc import Sequence
from fractions import Fraction

from flint import arb, ctx

from ..balls import mean_value_bound, taylor_bound
from ..bernstein import is_positive, place
from ..goal import Goal
from ..interval import enclosure, rational
from ..normal import NormalForm
from ..taylor import Frame, Side, as_fmpq, model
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
    weights = [_multiplier(text) for _, text in multipliers]
    exprs = (goal.f, *(goal.given[i].margin for i, _ in multipliers))
    with ctx.workprec(goal.bits):
        signed = [arb(1), *(rational(-w) for w in weights)]
    return settled(goal, mean_value_bound(exprs, signed, goal.box, goal.bits)[0])


@rule
def taylor(goal: Goal, order: int) -> list[Goal]:
    require(len(goal.f.variables) == 1 and order in range(1, 33), "Taylor's form does not apply")
    return settled(goal, taylor_bound(goal.f, order, goal.range(*goal.f.variables), goal.bits))


@rule
def bernstein(
    goal: Goal,
    sides: Sequence[tuple[str, str, str]],
    order: int,
    bits: int,
    degrees: Sequence[int],
    *multipliers: tuple[int, str],
) -> list[Goal]:
    """The Bernstein form of a Taylor model of f − Σ λᵢ·givenᵢ, with each λᵢ ≥ 0.

    The model is made on a frame that holds the box, so that the boxes of a proof can share it.
    """
    frame = Frame(tuple(_side(*side) for side in sides), order, bits)
    require(0 < len({side.name for side in frame.sides}) == len(sides), "a side is given twice")
    require(order in range(1, 33) and bits in range(8, 4097), "the accuracy is out of range")
    total = model(goal.f, frame)
    for i, text in multipliers:
        if weight := _multiplier(text):
            total -= model(goal.given[i].margin, frame).scaled(as_fmpq(weight))
    cell = [place(goal.range(side.name), side, goal.bits) for side in frame.sides]
    require(is_positive(total, cell, degrees, goal.strict), "a Bernstein coefficient is too low")
    return []


def _side(x: str, start: str, stop: str) -> Side:
    low, high = constant(start), constant(stop)
    require(low.op == high.op == "num" and low.value < high.value, "a side is not a range")
    return Side(x, low.value, high.value)


def _multiplier(text: str) -> Fraction:
    weight = constant(text)
    require(weight.op == "num" and weight.value >= 0, "a multiplier is negative")
    return weight.value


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
