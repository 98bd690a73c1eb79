"""The one loop that evaluates trees, in any arithmetic: doubles, balls, intervals, fractions."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .tree import Expr, walk

#: What an arithmetic does at a node, as a function of the values of its arguments. A constant has
#: none, and hyp2f1 has only the last: its parameters are exact, and are read from the node.
Operation = Callable[[Expr], Callable[..., Any]]
Program = Callable[[Mapping[str, Any]], list[Any]]


def program_of(exprs: Sequence[Expr], operation: Operation) -> Program:
    """The formulas as a function of their variables' values. Common parts are computed once."""
    place = {node: i for i, node in enumerate(walk(*exprs))}
    start: list[Any] = [None] * len(place)
    inputs: list[tuple[int, str]] = []
    steps: list[tuple[int, Callable[..., Any], int, int | None]] = []
    for node, i in place.items():
        if node.op == "var":
            inputs.append((i, node.name))
        elif not node.args:
            start[i] = operation(node)()
        elif len(node.args) == 2:
            steps.append((i, operation(node), place[node.args[0]], place[node.args[1]]))
        else:
            steps.append((i, operation(node), place[node.args[-1]], None))
    outputs = [place[expr] for expr in exprs]

    def run(values: Mapping[str, Any]) -> list[Any]:
        slots = start.copy()
        for i, name in inputs:
            slots[i] = values[name]
        for i, f, a, b in steps:
            slots[i] = f(slots[a]) if b is None else f(slots[a], slots[b])
        return [slots[i] for i in outputs]

    return run
