"""Stopping rules, from what users give to the relations that the chain tests."""

import math
from collections.abc import Collection, Sequence
from functools import lru_cache
from numbers import Real
from typing import TypeAlias, cast

from ..certify.kernel.exact import is_defined, sign_of
from ..certify.kernel.goal import Invalid
from ..certify.kernel.normal import NormalForm
from ..certify.region import Relations, as_relations
from ..certify.values import truth, value
from ..errors import InputError
from ..formula import Expr, Operand, Relation, evaluate, formula, var
from ..formula.parse import compares
from ..formula.tree import folded, walk
from ..model import StateSpace
from ..model.factor import definitions

#: A level of Ψ, or relations that must all hold.
Until: TypeAlias = Operand | str | Relation | Sequence[Relation | str]

_K, _LONGEST = var("k"), 2**52


def read_rule(
    until: Until, space: StateSpace, d: int, guides: Collection[str] = ()
) -> tuple[Relation, ...]:
    if isinstance(until, Real | Expr) or (isinstance(until, str) and not compares(until)):
        return (var("Psi") <= _level(until, d),)
    rule = tuple(link.subs(psi=var("Psi")) for link in as_relations(cast(Relations, until)))
    known = [*definitions(space), "Psi", "k", "d", *guides]
    if unknown := {name for part in rule for name in part.variables} - set(known):
        raise InputError(
            f"A stopping rule cannot use `{min(unknown)}`. Write it in {', '.join(known)}."
        )
    return rule


def _level(level: Real | Expr | str, d: int) -> Expr:
    if not isinstance(level, str | Expr):
        _require_level(float(level))
        return formula(float(f"{float(level):.12g}"))
    exact = formula(level)
    if exact.variables - {"d"}:
        raise InputError(f"`{level}` is no stopping rule. Give a level of Ψ, or an inequality.")
    _require_level(evaluate(exact, d=d))
    return exact


def _require_level(number: float) -> None:
    if not 0 < number < math.inf:
        raise InputError(f"Ψ ≤ {number:g} is no place to stop. Give a level above 0, as in 0.2.")


@lru_cache(maxsize=256)
def whole_part(constant: Expr) -> int:
    """⌊constant⌋ for a finite constant. One that cannot be told from a whole number is that."""
    nearest = round(value(constant))
    return nearest - 1 if truth(constant < nearest) else nearest


def on_whole_steps(relation: Relation) -> Relation:
    """A linear relation in k alone as a bound by a whole number, so that ties are exact."""
    line = _line_in_k(relation.margin)
    if line is None:
        return relation
    start, slope = line
    direction, root = sign_of(slope), folded(-start / slope)
    if not direction or not abs(evaluate(root)) < _LONGEST:
        return relation
    floor, ceiling = whole_part(root), -whole_part(-root)
    if direction > 0:
        return _K > floor if relation.strict else _K >= ceiling
    return _K < ceiling if relation.strict else _K <= floor


def _line_in_k(expr: Expr) -> tuple[Expr, Expr] | None:
    """The constants a and b, if the formula is shown to be a + b·k."""
    if expr.variables != {"k"} or any(node.op == "sign" for node in walk(expr)):
        return None
    start = folded(expr.subs(k=0))
    slope = folded(expr.subs(k=1) - start)
    try:
        is_line = is_defined(slope, {}) and not NormalForm()(expr - start - slope * _K).top
    except Invalid:
        return None
    return (start, slope) if is_line else None
