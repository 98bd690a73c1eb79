"""Where an extremum lies, written with the digits that mean something."""

from fractions import Fraction
from math import floor, log10

from flint import arb

from ..formula import Expr, formula
from ..formula.tree import folded
from .kernel.exact import Point, in_region, is_defined
from .kernel.goal import Goal, Range
from .kernel.interval import enclosure
from .samples import ends

_DIGITS = 4


def shortened(goal: Goal, point: Point, level: arb) -> dict[str, Expr]:
    """`point`, at which the goal's formula is at most `level`, in short decimals.

    A coordinate gets the fewest digits with which the formula is still that low, so the noise of
    the search does not show. It never gets more than its range needs.
    """

    def as_low(other: Point) -> bool:
        if not (in_region(other, goal.box, goal.given) and is_defined(goal.f, other)):
            return False
        return bool(enclosure(folded(goal.f.subs(other)), (), 512).high <= level)

    best, shown = dict(point), {}
    for each in goal.box:
        choices = _roundings(point[each.name], each)
        good = next((x for x in choices if as_low(best | {each.name: x})), None)
        best[each.name], shown[each.name] = good or point[each.name], good or choices[-1]
    return shown


def _roundings(coordinate: Expr, of: Range) -> list[Expr]:
    """From 0 to four digits of the number, of its range's width, or of 1, whichever is least."""
    x, _ = ends(Range(of.name, coordinate, None))
    if not x:
        return [formula(0)]
    low, high = ends(of)
    width = high - low if low is not None and high is not None and low < high else Fraction(1)
    first = -floor(_log10(abs(x)))
    last = max(first + _DIGITS - 1, _DIGITS - round(_log10(min(width, Fraction(1)))))
    rounded = (round(x, decimals) for decimals in range(first, last + 1))
    return [formula(number) for number in dict.fromkeys([Fraction(0), *rounded])]


def _log10(x: Fraction) -> float:
    return log10(x.numerator) - log10(x.denominator)
