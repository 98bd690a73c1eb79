"""Numbers that depend on a law or on a process, such as E[X²] and P(X ≥ 1), as nodes of a tree.

Such a node is a functional. It binds the random variables in it, and is itself a plain number.
An event stands in a tree as a node for its comparison, its `and` or its `or`.
"""

from collections.abc import Callable
from functools import lru_cache, reduce
from typing import Any, cast

from .defined import side_of
from .logic import Compound, equal, joined
from .tree import Expr, Relation, fold, walk

COMPARISONS = ("<=", "<", ">=", ">", "=")
OF_A_LAW = ("E", "gap", "distance", "quantile")
OF_A_PROCESS = ("ever", "mean_time", "mean_at")
FUNCTIONALS = (*OF_A_LAW, *OF_A_PROCESS)


def as_node(event: Relation) -> Expr:
    if not isinstance(event, Compound):
        return Expr(event.op, event.lhs, event.rhs)
    if event.word == "=":
        return Expr("=", event.parts[0].lhs, event.parts[0].rhs)
    word = event.word
    return reduce(lambda a, b: Expr(word, a, b), map(as_node, event.parts))


def as_event(node: Expr) -> Relation:
    if node.op in ("and", "or"):
        return joined(cast(Any, node.op), *map(as_event, node.args))
    lhs, rhs = node.args
    return equal(lhs, rhs) if node.op == "=" else Relation(lhs, cast(Any, node.op), rhs)


def expectation(f: Expr) -> Expr:
    return Expr("E", f)


def indicator_of(event: Relation) -> Expr:
    return Expr("indicator", as_node(event))


def by_signs(event: Relation) -> Expr:
    """Its indicator as a plain formula, which is right where all parts of the event are defined."""
    return (1 - side_of(-event.margin)) / 2 if event.strict else (1 + side_of(event.margin)) / 2


def probability(event: Relation) -> Expr:
    return expectation(indicator_of(event))


def variance(f: Expr) -> Expr:
    return expectation((f - expectation(f)) ** 2)


def is_probability(node: Expr) -> bool:
    return node.op == "E" and node.args[0].op == "indicator"


def as_shorthand(node: Expr) -> tuple[str, list[Expr]] | None:
    """The name and the argument of the P(…) or the Var[…] that gives this very tree."""
    if is_probability(node):
        return "P", [node.args[0].args[0]]
    if node.op == "E" and node.args[0].op == "pow" and node.args[0].args[0].op == "sub":
        f = node.args[0].args[0].args[0]
        return ("Var", [f]) if node is variance(f) else None
    return None


def tree_of(item: Expr | Relation) -> Expr:
    return as_node(item) if isinstance(item, Relation) else item


def functionals(*items: Expr | Relation) -> list[Expr]:
    """All of them, inner ones first."""
    return [node for node in walk(*map(tree_of, items)) if node.op in FUNCTIONALS]


def _outside(item: Expr | Relation, wanted: Callable[[Expr], bool]) -> list[Expr]:
    """The wanted nodes that stand outside every other functional."""

    def gather(node: Expr, below: list[dict[Expr, None]]) -> dict[Expr, None]:
        found = {} if node.op in FUNCTIONALS else {x: None for part in below for x in part}
        return {**found, node: None} if wanted(node) else found

    return list(fold(tree_of(item), gather))


def outer_functionals(item: Expr | Relation) -> list[Expr]:
    return _outside(item, lambda node: node.op in FUNCTIONALS)


def free_indicators(item: Expr | Relation) -> list[Expr]:
    """Inner ones first."""
    return _outside(item, lambda node: node.op == "indicator")


def free_names(item: Expr | Relation) -> frozenset[str]:
    """The variables that stand outside every functional."""
    return frozenset(node.name for node in _outside(item, lambda node: node.op == "var"))


@lru_cache(maxsize=1024)
def is_plain(item: Expr | Relation) -> bool:
    """Whether it has no functional and no indicator."""
    return not any(node.op in (*FUNCTIONALS, "indicator") for node in walk(tree_of(item)))
