"""A sum that is least where each of its parts is least."""

from collections.abc import Iterator

from ...formula import Expr, formula
from ...formula.tree import folded
from ..kernel.exact import Point, is_defined
from ..kernel.rules import Step
from .ends import Ends
from .ends.plan import Plan
from .probe import look
from .situation import Situation

_MOST_TERMS = 24


def summands(here: Situation, at_ends: Ends) -> Iterator[Step]:
    """Part f into its terms, or else into the groups of terms that share no variable."""
    zero, terms = look(here.goal).zero, [t for t in _terms(here.goal.f) if t[1].variables]
    if zero is None or here.goal.strict or len(here.ranges) < 2 or len(terms) > _MOST_TERMS:
        return
    for parts in (terms, [(1, part) for part in _apart(terms)]):
        rises = [_rise(sign, part, zero) for sign, part in parts]
        if len(rises) > 1 and all(is_defined(rise, zero) and here.seems(rise) for rise in rises):
            plan = Plan(at_ends.budget)
            plan.as_sum(here.goal, [(formula(1), rise) for rise in rises])
            yield from at_ends.lay_out(plan.moves)
            return


def _rise(sign: int, part: Expr, zero: Point) -> Expr:
    least = folded(part.subs(zero))
    return part - least if sign == 1 else least - part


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
