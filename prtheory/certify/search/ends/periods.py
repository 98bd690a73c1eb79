"""Keeping one period of a range that has several."""

from collections.abc import Iterator
from fractions import Fraction
from math import gcd, lcm

from ....formula import Expr, derivative, var
from ....formula.tree import pi, walk
from ...kernel.goal import Goal
from ...kernel.interval import enclosure
from ...kernel.normal import NormalForm
from ...kernel.rules import Step
from ...kernel.rules.functions import repeats
from ...kernel.rules.slopes import is_affine
from .plan import fresh

_MOST_PARTS = 8


def one_period(goal: Goal, x: str) -> Iterator[Step]:
    """f may be periodic in x, or in a part such as x² or a·x through which alone x enters."""
    u = fresh(goal, "a")
    parts = [part for part in walk(*_angles(goal.f, x)[:1]) if x in part.variables]
    for part in parts[:_MOST_PARTS]:
        f = goal.f.subs({part: var(u)})
        if x not in f.variables and (half := _half_period(f, u)):
            low, high = enclosure(part, goal.box, 64)
            if high - low > 4 * enclosure(half, (), 64).high:
                if part is var(x):
                    yield "period", x, str(-half), str(half)
                else:
                    yield "name", str(part), u, "-inf", "inf"
            return


def _angles(f: Expr, x: str) -> list[Expr]:
    """The innermost ones that depend on x."""
    angles = [node.args[0] for node in walk(f) if _is_wave_of(node, x)]
    return [each for each in angles if not any(_is_wave_of(node, x) for node in walk(each))]


def _is_wave_of(node: Expr, x: str) -> bool:
    return node.op in ("sin", "cos", "tan") and x in node.variables


def _half_period(f: Expr, x: str) -> Expr | None:
    """Half the least common period of the waves in f, if that is a period of f."""
    angles, normal = _angles(f, x), NormalForm()
    if not angles or not all(is_affine(angle, x) for angle in angles):
        return None
    frequencies = [derivative(angle, x) for angle in angles]
    if any(each.variables for each in frequencies):
        return None
    first = normal.abs(normal(frequencies[0]))
    ratios = [ratio for each in frequencies if (ratio := (normal(each) / first).value)]
    common = Fraction(gcd(*(r.numerator for r in ratios)), lcm(*(r.denominator for r in ratios)))
    half = (normal(pi) / (first * common)).tree
    return half if repeats(f, x, 2 * half) else None
