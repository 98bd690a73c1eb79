"""A sum that is least where each of its parts is least."""

from collections.abc import Iterator
from itertools import combinations

from ...formula import Expr, derivative, formula, var
from ...formula.tree import folded
from ..kernel.exact import Point, is_defined
from ..kernel.rules import Step
from .chains import is_transcendental
from .ends import Ends
from .ends.plan import Plan
from .probe import look
from .situation import Situation
from .zero_sets import vanishes, zero_sets

_MOST_TERMS = 24
_HALVED = range(4, 7)  # terms of a sum whose halves are all tried


def summands(here: Situation, at_ends: Ends) -> Iterator[Step]:
    """Part f into its terms, or else into the groups of terms that share no variable."""
    zero, terms = look(here.goal).zero, _varying_terms(here)
    if zero is not None:
        for parts in (terms, [(1, part) for part in _apart(terms)]):
            rises = [_rise(sign, part, zero) for sign, part in parts]
            if len(rises) > 1 and all(is_defined(r, zero) and here.seems(r) for r in rises):
                yield from _as_sum(here, at_ends, rises)
                return


def along_a_curve(here: Situation, at_ends: Ends) -> Iterator[Step]:
    """Part f in two, so that each half lies above its tangent at the curve on which f is 0."""
    terms = [part if sign == 1 else -part for sign, part in _varying_terms(here)]
    if len(terms) not in _HALVED:
        return
    over = here.ranges[0]
    for curve in [value for value in zero_sets(here, here.goal.f, over) if value.variables][:1]:
        tangents = [_tangent(here, term, over.name, curve) for term in terms]
        if any(map(is_transcendental, tangents)):
            return  # The halves would be no simpler than the whole.
        rises = [term - tangent for term, tangent in zip(terms, tangents, strict=True)]
        for count in range(1, len(rises) // 2 + 1):
            for chosen in combinations(rises, count):
                others = [rise for rise in rises if rise not in chosen]
                halves = [sum(half, formula(0)) for half in (chosen, others)]
                if all(here.seems(half) and not vanishes(here.goal, half) for half in halves):
                    yield from _as_sum(here, at_ends, halves)
                    return


def _as_sum(here: Situation, at_ends: Ends, parts: list[Expr]) -> Iterator[Step]:
    plan = Plan(at_ends.budget)
    plan.as_sum(here.goal, [(formula(1), part) for part in parts])
    yield from at_ends.lay_out(plan.moves)


def _rise(sign: int, part: Expr, zero: Point) -> Expr:
    least = folded(part.subs(zero))
    return part - least if sign == 1 else least - part


def _tangent(here: Situation, term: Expr, x: str, at: Expr) -> Expr:
    value, slope = (here.normal(e.subs({x: at})).tree for e in (term, derivative(term, x)))
    return value + slope * (var(x) - at)


def _varying_terms(here: Situation) -> list[tuple[int, Expr]]:
    """The terms of f that are not constant, if f is a goal of the kind that may be parted."""
    terms = [(sign, term) for sign, term in _terms(here.goal.f) if term.variables]
    return [] if here.goal.strict or len(here.ranges) < 2 or len(terms) > _MOST_TERMS else terms


def _terms(expr: Expr) -> list[tuple[int, Expr]]:
    """The terms of a sum, each with its sign. Of a long sum, only the first."""
    found: list[tuple[int, Expr]] = []
    waiting = [(1, expr)]
    while waiting and len(found) <= 2 * _MOST_TERMS:
        sign, node = waiting.pop()
        if node.op in ("add", "sub"):
            waiting += [(sign if node.op == "add" else -sign, node.args[1]), (sign, node.args[0])]
        else:
            found.append((sign, node))
    return found + waiting


def _apart(terms: list[tuple[int, Expr]]) -> list[Expr]:
    groups: list[Expr] = []
    for sign, term in terms:
        linked = [group for group in groups if group.variables & term.variables]
        groups = [group for group in groups if group not in linked]
        groups.append(sum(linked, term if sign == 1 else -term))
    return groups
