"""Which goals are worth a search for an identity, and how much of the budget."""

from collections.abc import Sequence
from functools import lru_cache

from ....formula.tree import Expr, fold
from ...kernel.goal import Goal
from ..box_bound import size
from ..exact_zeros import kinks
from ..probe import look

_LARGE = 600  # nodes of a formula
_ALGEBRAIC = {"num", "var", "neg", "add", "sub", "mul", "div", "sqrt", "abs", "min", "max"}
_FAMILIES = {
    **dict.fromkeys(["sin", "cos", "tan"], "waves"),
    **dict.fromkeys(["exp", "sinh", "cosh", "tanh"], "exponentials"),
}


@lru_cache(maxsize=4096)
def is_algebraic(f: Expr) -> bool:
    """Whether the atoms of f vary independently but for their relations, as x and sin x do not."""

    def uses(node: Expr, inner: list[set[tuple[str, object]]]) -> set[tuple[str, object]]:
        if node.op == "var":
            return {(node.name, "plain")}
        if node.op in _ALGEBRAIC or (node.op == "pow" and node.args[1].op == "num"):
            return set().union(*inner)
        plain = all(use == "plain" for each in inner for _, use in each)
        return {(x, _FAMILIES.get(node.op, node) if plain else node) for x in node.variables}

    return size(f) < _LARGE and len(fold(f, uses)) == len(f.variables)


def defeats_paving(goal: Goal) -> bool:
    """Whether the region is unbounded or has side conditions, in several variables."""
    ranges = [each for each in goal.box if each.name in goal.f.variables]
    return len(goal.box) > 1 and bool(goal.given or not all(x.low and x.high for x in ranges))


def share_for(path: Sequence[Goal], patience: int) -> float | None:
    """The share of the budget for the last goal of a path. With 0, only the plain ways are tried.

    Other tactics are quicker for one variable and for kinks, so these wait for the second round.
    A goal that comes from a plain one, and has lost no variable, is seldom easier than that was.
    """
    goal = path[-1]
    if not is_algebraic(goal.f):
        return None
    if patience == 1 and (len(goal.box) < 2 or kinks(goal.f)):
        return None
    if not is_algebraic(sum((margin for margin, _ in goal.given), goal.f)):
        return 0
    count = len(goal.f.variables)
    if not count or any(_is_plain(g.f) and len(g.f.variables) <= count for g in path[:-1]):
        return 0 if patience == 1 else 0.1
    if count > 1 and patience == 1 and len(path) == 1 and not _paving_is_untried(goal):
        return 4  # The first round is too short, and nothing else is as likely to succeed.
    return 0.6 if count > 1 or goal.given else 0.2


def _paving_is_untried(goal: Goal) -> bool:
    """Whether only its givens put the goal ahead of a paving, which may well succeed."""
    bounded = all(x.low and x.high for x in goal.box if x.name in goal.f.variables)
    return bounded and bool(goal.given) and look(goal).zero is None


def _is_plain(f: Expr) -> bool:
    return is_algebraic(f) and not kinks(f)
