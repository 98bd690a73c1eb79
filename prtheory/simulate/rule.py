"""Stopping rules, from what users give to the relations that the chain tests."""

import math
from collections.abc import Collection, Sequence
from contextlib import suppress
from numbers import Real
from typing import TypeAlias, cast

from ..certify.kernel.exact import folded, is_defined, sign_of
from ..certify.kernel.goal import Invalid
from ..certify.kernel.normal import NormalForm
from ..certify.region import Relations, as_relations
from ..certify.values import truth, value
from ..errors import InputError
from ..formula import Expr, Operand, Relation, evaluate, formula, var
from ..formula.parse import compares
from ..formula.tree import walk
from .state import State

#: A level of Ψ, or relations that must all hold.
Until: TypeAlias = Operand | str | Relation | Sequence[Relation | str]

_K, _LONGEST = var("k"), 2**52


def read_rule(until: Until, d: int, guides: Collection[str] = ()) -> tuple[Relation, ...]:
    if isinstance(until, Real | Expr) or (isinstance(until, str) and not compares(until)):
        return (var("Psi") <= _level(until, d),)
    rule = tuple(link.subs(psi=var("Psi")) for link in as_relations(cast(Relations, until)))
    known = [*State.at().values, "k", "d", *guides]
    if unknown := {name for part in rule for name in part.variables} - set(known):
        raise InputError(
            f"A stopping rule cannot use `{min(unknown)}`. Write it in {', '.join(known)}."
        )
    return rule


def _level(level: Real | Expr | str, d: int) -> Operand:
    exact = formula(level) if isinstance(level, str | Expr) else None
    if exact is not None and exact.variables - {"d"}:
        raise InputError(f"`{level}` is no stopping rule. Give a level of Ψ, or an inequality.")
    number = float(level if exact is None else evaluate(exact, d=d))  # type: ignore[arg-type]
    if not 0 < number < math.inf:
        raise InputError(f"Ψ ≤ {number:g} is no place to stop. Give a level above 0, as in 0.2.")
    return exact or float(f"{number:.12g}")


def whole_part(constant: Expr) -> int:
    """⌊constant⌋ for a finite constant. One that cannot be told from a whole number is that."""
    nearest = round(value(constant))
    return nearest - 1 if truth(constant < nearest) else nearest


def on_whole_steps(relation: Relation) -> Relation:
    """A linear relation in k alone as a bound by a whole number, so that ties are exact."""
    margin = relation.margin
    if margin.variables != {"k"} or any(node.op == "sign" for node in walk(margin)):
        return relation
    start = folded(margin.subs(k=0))
    slope = folded(margin.subs(k=1) - start)
    with suppress(Invalid):
        if is_defined(slope, {}) and not NormalForm()(margin - start - slope * _K).top:
            rising, root = sign_of(slope), folded(-start / slope)
            if rising and abs(evaluate(root)) < _LONGEST:
                below, above = whole_part(root), -whole_part(-root)
                if rising > 0:
                    return _K > below if relation.strict else _K >= above
                return _K < above if relation.strict else _K <= below
    return relation
