"""Equations among a goal's givens, and steps that use one to be rid of a variable."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from ...formula import Expr, var
from ...formula.tree import walk
from ..kernel.algebra import Ratio
from ..kernel.goal import Box, Fact, Goal, Invalid
from ..kernel.normal import NormalForm
from ..kernel.rules import Step
from .exact_zeros import atoms_in, coefficients

_CHOICES = 2  # of the variable


@lru_cache(maxsize=4096)
def equations(box: Box, given: tuple[Fact, ...]) -> list[Expr]:
    """The margins that are 0 in the region, since the very opposite is a given or an end too."""
    ends = (fact for each in box for fact in each.facts())
    sides = {_sides(margin) for margin, strict in (*given, *ends) if not strict}
    found: dict[frozenset[Expr], Expr] = {}
    for margin, strict in given:
        if not strict and margin.variables and _sides(margin)[::-1] in sides:
            found.setdefault(frozenset(_sides(margin)), margin)
    return list(found.values())


def _sides(margin: Expr) -> tuple[Expr, ...]:
    """The a and b of which it is a − b."""
    zero = Expr("num")
    if margin.op == "neg":
        return _sides(margin.args[0])[::-1]
    return margin.args if margin.op == "sub" else (margin, zero)


def by_convenience(goal: Goal, equation: Expr) -> list[str]:
    """The variables of an equation, first those that are simplest to replace in the goal."""

    def uses(name: str) -> int:
        return sum(name in node.variables for node in walk(goal.f))

    return sorted(sorted(equation.variables, reverse=True), key=uses)


def still_needed(goal: Goal, x: str, value: Expr) -> list[int]:
    """Which of the givens, and then of the ends of x, say something once x has a value."""
    normal = NormalForm(goal.box)

    def is_idle(fact: Fact) -> bool:
        with suppress(Invalid):
            signs = normal.signs(normal(fact.margin.subs({x: value})))
            return signs <= ({1} if fact.strict else {0, 1})
        return False

    return [i for i, fact in enumerate((*goal.given, *goal.range(x).facts())) if not is_idle(fact)]


def can_eliminate(goal: Goal) -> bool:
    with suppress(Invalid):
        return next(eliminations(goal), None) is not None
    return False


def eliminations(goal: Goal) -> Iterator[Step]:
    found = equations(goal.box, goal.given)
    if not found:
        return
    normal = NormalForm(goal.box, goal.given)
    lines: list[tuple[str, Ratio, Ratio]] = []
    for equation in found:
        form = normal(equation)
        for x in by_convenience(goal, equation):
            if atoms_in(form, x) == [var(x)] and len(parts := coefficients(form, var(x))) == 2:
                lines.append((x, parts[1], -parts[0]))
    lines.sort(key=lambda line: (len(line[1].tree.variables), bool(line[2].tree.variables)))
    for x, a, b in lines[:_CHOICES]:
        # Where a factor of a is 0 the value is undefined, so say first that it is not.
        for factor, _ in normal.factors(a)[1]:
            signs = normal.signs(factor)
            if len(signs) == 2 and 0 in signs:
                yield "cases", str((factor * normal.known_sign(factor)).tree)
        if a.value is not None:
            a, b = normal.one, b / a
        yield "eliminate", x, str(a.tree), str(b.tree), still_needed(goal, x, b.tree / a.tree)
