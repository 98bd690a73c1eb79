"""The best lower bound on one box that a single rule gives, and where to split if it is too low."""

from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from math import floor, inf, log10

from flint import arb, ctx

from ...formula import Expr, formula
from ...formula.tree import walk
from ..kernel.balls import mean_value_bound, program, slopes, taylor_bound
from ..kernel.goal import Goal, Invalid, Range
from ..kernel.interval import INF, ZERO, enclosure, rational
from ..kernel.rules import Step
from ..samples import centre, ends, inside, value_at

TAYLOR_ORDER = 10
_REACHES = [Fraction(text) for text in ("1", "1.01", "2", "4", "10", "100", "10000")]


@dataclass
class BoxBound:
    low: arb = field(default_factory=arb.neg_inf)
    step: Step = ()
    costs: dict[str, float] = field(default_factory=dict)  #: the gain to expect from each split
    active: list[int] = field(default_factory=list)  #: the givens that may fail on the box

    def offer(self, low: arb, *step: object) -> None:
        if low > self.low:
            self.low, self.step = low, step

    def settles(self, goal: Goal, target: arb = ZERO) -> bool:
        return bool(self.low > target or (self.low == target and not goal.strict))


@lru_cache(maxsize=4096)
def size(expr: Expr) -> int:
    return sum(1 for _ in walk(expr))


def by_givens(goal: Goal) -> BoxBound:
    """The givens that may fail on the box, or the step for one that fails throughout."""
    _, _, box, given, bits = goal
    best = BoxBound()
    for i, (margin, strict) in enumerate(given):
        low, high = enclosure(margin, box, bits)
        if high < 0 or (strict and high.is_zero()):
            return BoxBound(INF, ("outside", i))
        if low < 0:
            best.active.append(i)
    return best


def by_intervals(goal: Goal) -> BoxBound:
    best = by_givens(goal)
    if best.low != INF:
        best.offer(enclosure(goal.f, goal.box, goal.bits).low, "enclose")
    return best


def box_bound(goal: Goal, target: arb = ZERO, thorough: bool = True) -> BoxBound:
    """Try the rules, cheapest first, until one shows f ≥ target.

    In one variable, the mean-value form seldom beats Taylor's. It is tried only if `thorough`.
    """
    best = by_intervals(goal)
    names = goal.f.variables
    if len(names) == 1 and not best.settles(goal, target) and best.low != INF:
        with suppress(Invalid, NotImplementedError):
            low = taylor_bound(goal.f, TAYLOR_ORDER, goal.range(*names), goal.bits)
            best.offer(low, "taylor", TAYLOR_ORDER)
            if not best.active and not thorough:
                return best
    if not best.settles(goal, target) and best.low != INF:
        with suppress(Invalid, NotImplementedError):
            _with_slopes(goal, best, target)
    return best


def _with_slopes(goal: Goal, best: BoxBound, target: arb) -> None:
    f, _, box, _, bits = goal
    low, costs = mean_value_bound((f,), [arb(1)], box, bits)
    best.offer(low, "mean")
    if best.settles(goal, target):
        return
    balls, rows = slopes((f,), box, bits)
    best.costs = _shares(
        {x: row[0].rad() * b.rad() for (x, b), row in zip(balls.items(), rows, strict=True)}
    )
    if best.active:
        _with_multipliers(goal, best, target, low, costs)


def _shares(costs: dict[str, arb]) -> dict[str, float]:
    total = sum((abs(cost).upper() for cost in costs.values()), ZERO)
    return (
        {name: float(abs(cost).upper() / total) for name, cost in costs.items()}
        if total > 0
        else {}
    )


def _with_multipliers(
    goal: Goal, best: BoxBound, target: arb, low: arb, costs: dict[str, arb]
) -> None:
    """Choose Lagrange multipliers by the linear models, one given at a time."""
    exprs = (goal.f, *(goal.given[i].margin for i in best.active))
    best.costs = {}  # If a given is not smooth here, split evenly.
    balls, rows = slopes(exprs, goal.box, goal.bits)
    with ctx.workprec(goal.bits):
        middle = program(exprs, goal.bits)({name: ball.mid() for name, ball in balls.items()})
    values = [float(middle[0] - target), *map(float, middle[1:])]
    changes = [
        [float(g * ball.rad()) for g in row] for ball, row in zip(balls.values(), rows, strict=True)
    ]

    def predicted(weights: list[float]) -> float:
        def combined(row: list[float]) -> float:
            return sum(w * x for w, x in zip(weights, row, strict=True))

        return combined(values) - sum(abs(combined(row)) for row in changes)

    weights = [1.0] + [0.0] * len(best.active)
    for j in [*range(1, len(exprs))] * min(len(best.active), 3):
        others = [*weights[:j], 0.0, *weights[j + 1 :]]
        levels = [
            -sum(w * x for w, x in zip(others, row, strict=True)) / row[j]
            for row in changes
            if row[j]
        ]
        choices = [w for w in [0.0, *levels] if -inf < w <= 0]
        weights = max(([*weights[:j], w, *weights[j + 1 :]] for w in choices), key=predicted)
    used = [(j, f"{-w:.10e}") for j, w in enumerate(weights) if j and w]
    if used:
        with ctx.workprec(goal.bits):
            signed = [arb(1), *(rational(-formula(text).value) for _, text in used)]
        chosen = (goal.f, *(exprs[j] for j, _ in used))
        low, costs = mean_value_bound(chosen, signed, goal.box, goal.bits)
        best.offer(low, "mean", *((best.active[j - 1], text) for j, text in used))
    own = _shares(
        {
            x: sum(abs(w) * g.rad() for w, g in zip(weights, row, strict=True)) * ball.rad()
            for (x, ball), row in zip(balls.items(), rows, strict=True)
        }
    )
    if own and low + sum(costs.values(), ZERO) > target:
        best.costs = own
    else:  # Finer slopes alone will not do: the region's edge must be resolved.
        for j in range(1, len(exprs)):
            spread = {
                x: row[j] * ball.rad() for (x, ball), row in zip(balls.items(), rows, strict=True)
            }
            for name, share in _shares(spread).items():
                best.costs[name] = best.costs.get(name, 0) + share


@lru_cache(maxsize=65536)
def middle(of: Range) -> str:
    """A short decimal near the middle. Floats find it faster, where they are fine enough."""
    low, high = ends(of)
    if low is None or high is None or not max(-low, high) < 10**9 or high - low < 1e-5:
        return str(inside(of, 0.5, 0.1))
    mid, room = float(low + high) / 2, float(high - low) / 20
    digits = floor(-log10(20 * room))
    while abs(round(mid, digits) - mid) > room:
        digits += 1
    return f"{round(mid, digits) + 0:.{max(digits, 0)}f}"


def bisection(goal: Goal, found: BoxBound, depths: dict[str, int]) -> Step | None:
    """The split that should help most. `depths` counts the splits of each variable so far."""
    names = goal.f.variables.union(*(goal.given[i].margin.variables for i in found.active))
    free = [
        each for each in goal.box if each.name in names and not (each.low and each.low is each.high)
    ]
    if not free:
        return None
    chosen = min(free, key=lambda each: depths.get(each.name, 0))
    if chosen.name not in goal.f.variables and (value_at(goal.f, centre(goal.box)) or ZERO) < 0:
        return "split", chosen.name, middle(chosen)  # Only a given can settle this box.
    # Follow the costs, but let no variable that matters fall far behind.
    best = max(free, key=lambda each: found.costs.get(each.name, 0))
    if found.costs and depths.get(best.name, 0) < 12 + 3 * depths.get(chosen.name, 0):
        chosen = best
    return "split", chosen.name, middle(chosen)


def cut_by_a_given(goal: Goal) -> Step | None:
    """The split that ends an infinite range where some given fails from there on."""
    for each in goal.box:
        low, high = ends(each)
        for side in [*([1] if high is None else []), *([-1] if low is None else [])]:
            for reach in _REACHES if _fails_beyond(goal, each.name, side * _REACHES[-1]) else ():
                end = side * reach
                is_inside = (low is None or low < end) and (high is None or end < high)
                if is_inside and _fails_beyond(goal, each.name, end):
                    return "split", each.name, str(end)
    return None


def _fails_beyond(goal: Goal, x: str, end: Fraction) -> bool:
    tail = Range(x, formula(end), None) if end > 0 else Range(x, None, formula(end))
    return by_givens(goal.within(tail)).low == INF
