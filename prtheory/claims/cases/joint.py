"""Formulas of several finite laws, in which a law that is named twice is the same draw."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from fractions import Fraction

from ...errors import InputError
from ...formula import Expr
from ...formula.tree import walk
from ...probability.exact import Exact, apply
from ...probability.law import MAX_PAIRS, Law, Number


def atoms_of(expr: Expr, values: Mapping[str, Fraction | Law]) -> dict[Exact, Fraction]:
    """The formula's values with their probabilities, if its laws are independent.

    It goes through the operations in order, with the joint law of the results that are still
    needed. So a sum of many terms costs no more than their convolution.
    """
    nodes = list(walk(expr))
    last_use = {arg: node for node in nodes for arg in node.args}
    fixed: dict[Expr, Exact] = {}
    needed: list[Expr] = []
    joint: dict[tuple[Exact, ...], Fraction] = {(): Fraction(1)}
    for node in nodes:
        leaf = values[node.name] if node.op == "var" else node.value
        if isinstance(leaf, Law):
            if len(joint) * len(leaf) > MAX_PAIRS:
                raise InputError(
                    f"A joint law has more than {MAX_PAIRS:,} atoms once {node} is drawn. "
                    "Take fewer laws, or round their values to a coarser grid."
                )
            joint = {(*row, x): p * q for row, p in joint.items() for x, q in leaf}
            needed.append(node)
        elif node.op in ("var", "num"):
            fixed[node] = leaf
        elif all(arg in fixed for arg in node.args):
            fixed[node] = apply(node.op, *(fixed[arg] for arg in node.args))
        else:
            kept = [each for each in needed if last_use[each] is not node]
            merged: dict[tuple[Exact, ...], Fraction] = defaultdict(Fraction)
            for row, p in joint.items():
                drawn = dict(zip(needed, row, strict=True))
                args = (drawn[arg] if arg in drawn else fixed[arg] for arg in node.args)
                merged[(*(drawn[each] for each in kept), apply(node.op, *args))] += p
            joint, needed = merged, [*kept, node]
    return {fixed[expr]: Fraction(1)} if expr in fixed else {x: p for (x,), p in joint.items()}


class Marginal(Law):
    """The law of a quantity's argument, or of something that is computed from such laws.

    Operators on laws take their sides to be independent. These refuse where that is not so.
    """

    def __init__(self, law: Law, origins: Mapping[int, frozenset[str]]) -> None:
        self.values, self.weights = law.values, law.weights
        self.origins = origins  #: for each argument that went into it, the names behind that

    def map(self, f: Callable[[Fraction], Number]) -> Law:
        return Marginal(super().map(f), self.origins)

    def combine(self, other: Law | Number, f: Callable[[Fraction, Fraction], Number]) -> Law:
        theirs = other.origins if isinstance(other, Marginal) else {}
        for i, mine in self.origins.items():
            for j, names in theirs.items():
                if i != j and mine & names:
                    raise InputError(
                        f"A Quantity combines its arguments #{i} and #{j} as if they were "
                        f"independent, but both depend on {min(mine & names)}. "
                        "Combine them in one argument, as in mean(S*X)."
                    )
        return Marginal(super().combine(other, f), {**self.origins, **theirs})

    # Python prefers these to the operators of a plain law on the left.
    def __radd__(self, other: Law | Number) -> Law:
        return self + other

    def __rmul__(self, other: Law | Number) -> Law:
        return self * other

    def __rsub__(self, other: Law | Number) -> Law:
        return -self + other
