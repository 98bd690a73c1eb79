"""Relating the Gammas of a formula to each other."""

from collections.abc import Iterator
from itertools import permutations

from ....formula import Expr
from ....formula.tree import walk
from ...kernel.goal import Goal
from ...kernel.normal import NormalForm
from ...kernel.rules import Step

_MOST_GAMMAS, _MOST_SHIFTS = 8, 12


def gammas_in(f: Expr) -> list[Expr]:
    return [node for node in walk(f) if node.op == "Gamma" and node.variables][:_MOST_GAMMAS]


def recurrences(goal: Goal) -> Iterator[Step]:
    """Bring two Gammas together whose arguments differ by a whole number."""
    for lower, upper in permutations(gammas_in(goal.f), 2):
        gap = NormalForm(goal.box)(upper.args[0] - lower.args[0]).value
        if gap in range(1, _MOST_SHIFTS + 1):
            yield "recurrence", str(lower)
            return
