"""Other views of a system, in which an identity may be smaller or easier to round."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from fractions import Fraction

from flint import fmpq

from ...kernel.algebra import Polynomial
from ...kernel.goal import Goal
from ...refute.local_minima import polished
from ...samples import as_fraction, scattered, simplest, value_at
from .system import Side, System

_STARTS, _MOST_TERMS = 6, 5000


def homogenised(system: System) -> System | None:
    """With one equation H = 1, in which H is homogeneous, use H to make degrees equal."""
    equations = [each.polynomial for each in system.divisors if each.cofactors]
    if len(equations) != 1 or len(parts := _by_degree(system, equations[0])) != 2:
        return None
    step = max(parts)
    if 0 not in parts or not parts[0].is_constant() or system.dense_size > _MOST_TERMS:
        return None
    unit, view = parts[step] / -parts[0], copy(system)
    view.divisors = [each for each in system.divisors if not each.cofactors]

    def levelled(side: Side) -> Polynomial:
        parts = _by_degree(system, view.reduced(side.written))
        top = max(parts, default=0)
        raised = (part * unit ** ((top - degree) // step) for degree, part in parts.items())
        return view.reduced(sum(raised, 0 * unit))

    _change(view, levelled)
    return view if len(view.degrees(view.denial.polynomial)) == 1 else None


def recentred(system: System) -> System | None:
    """Move the origin to a minimum, and scale by its distance if that is great."""
    cone = all(len(system.degrees(x.polynomial)) == 1 for x in (system.denial, *system.sides))
    if cone or not system.goal.box or system.dense_size > _MOST_TERMS // 10:
        return None
    centre = _minimum(system.goal)
    if not any(centre.values()):
        return None
    view, forth = copy(system), list(system.ring.gens())
    view.unknowns = list(forth)
    for i, atom in enumerate(system.atoms):
        if atom.name in centre:
            shift = fmpq(*centre[atom.name].as_integer_ratio())
            scale = abs(shift) if abs(shift) > 2 else 1
            forth[i], view.unknowns[i] = shift + scale * forth[i], (forth[i] - shift) / scale
    view.divisors = [d._replace(polynomial=d.polynomial.compose(*forth)) for d in system.divisors]
    _change(view, lambda side: side.polynomial.compose(*forth))
    return view


def _change(view: System, new: Callable[[Side], Polynomial]) -> None:
    view.denial = replace(view.denial, polynomial=new(view.denial))
    view.sides = [replace(side, polynomial=new(side)) for side in view.sides]


def _by_degree(system: System, polynomial: Polynomial) -> dict[int, Polynomial]:
    parts: dict[int, Polynomial] = {}
    for powers, coefficient in polynomial.terms():
        degree = system.degree(powers)
        parts[degree] = parts.get(degree, 0) + system.ring.term(coefficient, powers)
    return parts


def _minimum(goal: Goal) -> dict[str, Fraction]:
    """Simple numbers at or near a local minimum, if one is found."""
    found = []
    for start in scattered(goal.box, _STARTS):
        for point in list(polished(goal, start))[-1:]:
            if (value := value_at(goal.f, point)) is not None:
                found.append((as_fraction(value.mid()), point))
    best = min(found, key=lambda item: item[0])[1] if found else {}
    return {name: _simple(x.value) for name, x in best.items() if x.op == "num"}


def _simple(x: Fraction) -> Fraction:
    for denominator in (1, 10, 100):
        if abs((near := x.limit_denominator(denominator)) - x) < (1 + abs(x)) / 10**4:
            return near
    return simplest(x - abs(x) / 100, x + abs(x) / 100)
