"""Names for formulas. They are written out at once, so no statement or proof depends on one."""

from collections.abc import Collection, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any, TypeVar

from ..errors import InputError
from .defined import as_call
from .logic import plain_parts
from .parse import MAX_LENGTH, Parser, formula, relation
from .tree import Expr, Operand, Relation, walk

#: The formula that each name stands for: `{"u": "x*y", "v": "1 + u^2"}`.
Lets = Mapping[Any, str | Operand]
Named = Mapping[str, Expr]  #: the same, as trees that use none of the names
Item = TypeVar("Item", Expr, Relation)


def definitions(
    let: Lets | None, taken: Collection[str] = (), language: type[Parser] = Parser
) -> dict[str, Expr]:
    """Each name's formula, with the other names written out. `taken` are names of variables."""
    given: dict[str, Expr] = {}
    for key, value in (let or {}).items():
        name = formula(key)
        if name.op != "var":
            raise InputError(f"`{key}` cannot name a formula. Give a name such as u or a_1.")
        if name.name in taken or name.name in given:
            raise InputError(f"`{name}` names a formula, but has a meaning already. Rename one.")
        given[name.name] = formula(value, language)
    uses = {name: sorted(expr.variables & given.keys()) for name, expr in given.items()}
    found: dict[str, Expr] = {}
    try:
        for each in TopologicalSorter(uses).static_order():
            found[each] = written_out(given[each], found, language)
    except CycleError as error:
        circle = " uses ".join(f"`{each}`" for each in reversed(error.args[1]))
        raise InputError(f"A name cannot be defined by itself, but {circle}.") from None
    return found


def written_out(item: Item, named: Named, language: type[Parser] = Parser) -> Item:
    """The item without the names. It must keep to the limits of a formula that was typed."""
    if not item.variables & named.keys():
        return item
    whole = item.subs(named)
    trees = [whole] if isinstance(whole, Expr) else [each.margin for each in plain_parts(whole)]
    too_long = sum(map(_leaves, trees)) > MAX_LENGTH or len(str(whole)) > MAX_LENGTH
    if too_long:
        raise InputError(
            f"With its names written out, a formula is past the limit of {MAX_LENGTH:,} "
            "characters. Give a name a range and a side condition `name = formula` instead."
        )
    text = str(whole)
    return formula(text, language) if isinstance(whole, Expr) else relation(text, language)


def _leaves(expr: Expr) -> int:
    """How many numbers and names its text has, counted without writing it."""
    counts: dict[Expr, int] = {}
    for node in walk(expr):
        call = as_call(node)
        counts[node] = sum(counts[arg] for arg in (call[1] if call else node.args)) or 1
    return counts[expr]
