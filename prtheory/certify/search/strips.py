"""Cutting out a strip along a curve of zeros. Derivatives settle the strip, and paving the rest."""

from collections.abc import Iterator
from fractions import Fraction

from ...formula import derivative, formula, var
from ..kernel.rules import Step
from ..samples import as_fraction, simplest, value_at
from .chains import is_transcendental
from .situation import Situation
from .zero_sets import inner_points, is_reached, zero_sets


def strips(here: Situation) -> Iterator[Step]:
    """Cut halfway to the nearest sample at which f falls as it leaves the curve."""
    goal = here.goal
    if not (is_transcendental(goal.f) and all(each.low and each.high for each in here.ranges)):
        return
    for over in here.ranges if len(here.ranges) > 1 else ():
        for curve in (value for value in zero_sets(here, goal.f, over) if value.variables):
            if not is_reached(goal, over.name, curve):
                continue
            offset = var(over.name) - curve
            growth, falls = derivative(goal.f, over.name) * offset, list[Fraction]()
            for point in inner_points(goal):
                rate, distance = value_at(growth, point), value_at(offset, point)
                if rate is not None and distance is not None and rate < 0:
                    falls.append(as_fraction(distance.mid()))
            if falls:
                nearest = min(falls, key=abs)
                width = formula(simplest(abs(nearest) / 3, abs(nearest) / 2))
                yield "cases", str((offset if nearest > 0 else -offset) - width)
                return
