"""A goal's Taylor model, followed in floats from its frame down to the boxes that it settles.

Each step that it proposes is the rule `bernstein`, for which the checker does the same exactly.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from math import inf, prod

import numpy as np

from ...formula import Expr, formula
from ..kernel.goal import Goal, Invalid, Range
from ..kernel.rules import Step, apply
from ..kernel.taylor import Frame, Side, model
from ..samples import ends, simplest
from . import polynomials
from .degrees import degree
from .multipliers import best_weights
from .polynomials import Array

_MOST_TERMS, _MOST_ENTRIES = 800, 70_000  # of a model, and of its array
_MOST_CHECKED = 5000  # Bernstein coefficients for one box
_ROUNDING = 1e-13  # of floats, as a share of a polynomial's size on its frame


@dataclass
class Estimate:
    """What an expansion says of one box."""

    low: float  #: about the least value that the Bernstein form allows
    least: float  #: the polynomial's least value at some points
    error: float
    is_coarse: bool = True  #: whether the error, rather than the box's size, stands in the way
    costs: dict[str, float] = field(default_factory=dict)
    step: Step = ()  #: that settles the box, if one does


def frame_around(goal: Goal, names: frozenset[str], depth: int) -> Frame | None:
    """A frame that just holds the box, with as high an order as its variables allow."""
    sides = []
    for each in (each for each in goal.box if each.name in names):
        low, high = ends(each)
        if low is None or high is None or not low < high:
            return None
        room = (high - low) / 2**15
        if each.low and each.low.op != "num":
            low = simplest(low - 2 * room, low - room)
        if each.high and each.high.op != "num":
            high = simplest(high + room, high + 2 * room)
        sides.append(Side(each.name, low, high))
    order = _order(goal.f, tuple(side.name for side in sides))
    bits = (goal.bits if len(sides) > 1 else 2 * goal.bits) + 8 * depth
    if len(sides) > 2 and depth < 5 and degree(goal.f, names) == inf:
        bits = 28  # That is much faster, and in many variables a large box seldom needs more.
    return Frame(tuple(sides), order, bits) if order and sides and bits <= 4096 else None


@lru_cache(maxsize=1024)
def _order(f: Expr, names: tuple[str, ...]) -> int:
    """The highest order at which a model of f has few enough terms, or 0."""
    degrees = [degree(f, frozenset([x])) for x in names]
    if (whole := degree(f, frozenset(names))) <= 32:
        return max(int(whole), 2)
    # The terms of a polynomial variable cost little, so they come on top of the others'.
    free = sum(d for d in degrees if d < inf) if degrees.count(inf) < 3 else 0
    for order in range(min(int(free) + (14 if degrees.count(inf) == 1 else 9), 32), 1, -1):
        counts = [int(min(d, order)) + 1 for d in degrees]
        terms = reduce(np.convolve, map(np.ones, counts), np.ones(1))[: order + 1].sum()
        if (
            terms <= _MOST_TERMS * (10 if degrees.count(inf) == 1 else 1)
            and prod(counts) <= _MOST_ENTRIES
        ):
            return order
    return 0


class Expansion:
    """The models on a frame, or on a half of another expansion's box."""

    def __init__(self, frame: Frame, cut: tuple[Expansion, int, int] | None = None) -> None:
        self.frame, self._cut = frame, cut
        self._arrays: dict[Expr, tuple[Array, float]] = {}
        self.sides, self.halvings = frame.sides, 0
        if cut:
            whole, axis, side = cut
            name, low, high = whole.sides[axis]
            ends = (low, (low + high) / 2) if side < 0 else ((low + high) / 2, high)
            self.sides = (*whole.sides[:axis], Side(name, *ends), *whole.sides[axis + 1 :])
            self.halvings = whole.halvings + 1

    def halves(self, over: Range) -> tuple[Step, list[Expansion]] | None:
        """The split of a range at the middle, and the expansions on its two parts."""
        low, high = ends(over)
        for axis, side in enumerate(self.sides):
            middle = (side.low + side.high) / 2
            if (
                side.name == over.name
                and low is not None
                and high is not None
                and low < middle < high
            ):
                step = "split", side.name, str(formula(middle))
                return step, [Expansion(self.frame, (self, axis, sign)) for sign in (-1, 1)]
        return None

    def array(self, expr: Expr) -> tuple[Array, float]:
        """A formula's polynomial on this box, and the error."""
        if expr not in self._arrays:
            if self._cut:
                whole, axis, side = self._cut
                array, error = whole.array(expr)
                self._arrays[expr] = polynomials.half(array, axis, side), error
            else:
                self._arrays[expr] = self._on_frame(expr)
        return self._arrays[expr]

    def _on_frame(self, expr: Expr) -> tuple[Array, float]:
        with suppress(Invalid):
            found = model(expr, self.frame)
            if (array := polynomials.as_array(found, _MOST_ENTRIES)) is not None:
                return array, float(found.error) + _ROUNDING * float(found.size)
        return np.zeros([1] * len(self.sides)), inf

    def estimate(self, goal: Goal, active: list[int]) -> Estimate:
        array, error = self.array(goal.f)
        least = float(polynomials.on_grid(array).min())
        if error == inf:
            return Estimate(-inf, least, error)
        multipliers = self._multipliers(goal, active) if least < 2 * error else []
        for i, text in multipliers:
            given, its_error = self.array(goal.given[i].margin)
            array = polynomials.minus(array, float(text) * given)
            error += float(text) * its_error
        if multipliers:
            least = float(polynomials.on_grid(array).min())
        found = Estimate(least - error, least, error, is_coarse=4 * error >= abs(least))
        touches = abs(least) < error <= 2 * _ROUNDING * float(np.abs(array).sum())
        # Low degrees make the checker's work less, so first drop as much as there is room for.
        for share in (2, 0.4) if least > error else (0,) if touches else ():
            degrees, dropped = polynomials.degrees_within(array, share * max(least - error, 0))
            if prod(d + 1 for d in degrees) > _MOST_CHECKED:
                break
            if dropped >= least - error > 0:
                continue
            found.low = float(polynomials.bernstein(array, degrees).min()) - 1.01 * (
                dropped + error
            )
            step = self._step(degrees, multipliers)
            if found.low > 0 or (touches and found.low > -3 * error and closes(goal, step)):
                found.step = step
                return found
            found.is_coarse |= found.low > -error
        # Where the error stands in the way, split what the highest terms depend on.
        lowest = max(self.frame.order - 1, 2) if 4 * error >= abs(least) else 2
        costs = polynomials.shares(array, lowest)
        costs = costs if any(costs) else polynomials.shares(array, 2)
        if least < -error:  # Only the region's edge can help, so it must be resolved.
            for i in active:
                spread = polynomials.by_power(np.abs(self.array(goal.given[i].margin)[0]))
                widths = [float(masses[1:].sum()) for masses in spread]
                share = sum(costs) / (sum(widths) or 1) / len(active) / 2
                costs = [cost + share * width for cost, width in zip(costs, widths, strict=True)]
        found.costs = {side.name: cost for side, cost in zip(self.sides, costs, strict=True)}
        return found

    def _step(self, degrees: tuple[int, ...], multipliers: list[tuple[int, str]]) -> Step:
        sides = [(name, str(low), str(high)) for name, low, high in self.frame.sides]
        return "bernstein", sides, self.frame.order, self.frame.bits, degrees, *multipliers

    def _multipliers(self, goal: Goal, active: list[int]) -> list[tuple[int, str]]:
        """Weights for the givens that raise the least Bernstein coefficient."""
        usable = [i for i in active if self.array(goal.given[i].margin)[1] < inf]
        if not usable:
            return []
        parts = [self.array(expr) for expr in (goal.f, *(goal.given[i].margin for i in usable))]
        most = 4 if len(self.sides) < 4 else 3 if len(self.sides) < 6 else 2
        shape = np.max([array.shape for array, _ in parts], axis=0)
        degrees = tuple(min(int(n) - 1, most) for n in shape)
        f, *givens = (polynomials.bernstein(array, degrees).ravel() for array, _ in parts)
        givens = [g + error for g, (_, error) in zip(givens, parts[1:], strict=True)]
        weights = best_weights(f, np.array(givens))
        return [(i, f"{w:.9g}") for i, w in zip(usable, weights, strict=True) if 1e-99 < w < 1e99]


def closes(goal: Goal, step: Step) -> bool:
    try:
        return not apply(goal, step)
    except Invalid:
        return False
