"""Steps for atan2, whose one formula hides the values and the slopes that it has on each side."""

from collections.abc import Iterator

from ...formula import Expr
from ...formula.tree import walk
from ..kernel.goal import Goal
from ..kernel.rules import Step


def angles(goal: Goal) -> Iterator[Step]:
    for node in walk(goal.f, *(fact.margin for fact in goal.given)):
        if node.op == "div" and _is_denominator(node.args[1]):
            yield "angle", str(node.args[0]), str(node.args[1].args[0].args[0])
    if goal.f.op == "abs" and _is_denominator(goal.f.args[0]):  # It is at least the radius.
        yield "below", "1", str(goal.f.args[0].args[1])


def _is_denominator(node: Expr) -> bool:
    """Whether it looks like the |x| + √(x² + y²) of atan2."""
    return node.op == "add" and [arg.op for arg in node.args] == ["abs", "sqrt"]
