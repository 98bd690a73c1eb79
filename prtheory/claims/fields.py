"""Fields that accept text and hold trees, so that constants and mutants can reach into them."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, TypeVar

from ..errors import InputError
from ..formula import Expr, Operand, Relation, formula
from ..model import Model

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Parsed:
    """A field of the type `Annotated[T, read]` holds `read` of what was given for it.

    `read` must accept its own result, because a copy is read again. A default of None stays None.
    The annotation must not be a string, as it is under `from __future__ import annotations`.
    """

    def __post_init__(self) -> None:
        for field in fields(self):
            given = getattr(self, field.name)
            if given is None and field.default is None:
                continue
            for read in getattr(field.type, "__metadata__", ()):
                object.__setattr__(self, field.name, read(given))


def parsed(item: Any) -> Any:
    """Trees for the text in a field, at any depth of lists and tuples. Numbers stay."""
    if type(item) in (list, tuple):
        return type(item)(map(parsed, item))
    return formula(item) if isinstance(item, str) else item


def substitute(item: T, values: Mapping[Expr, Operand]) -> T:
    """A copy of a statement with `values` put into every formula that its fields hold."""
    result: Any = item
    if isinstance(item, Expr | Relation):
        result = item.subs(values)
    elif isinstance(item, Model):  # Its p, y and z are its own.
        named = {key.name: new for key, new in values.items() if key.name in item.parameters}
        result = item.at(design=None, **named) if named else item
    elif type(item) in (list, tuple):
        result = type(result)(substitute(part, values) for part in result)
    elif isinstance(item, dict):
        # A key that is a variable is a name. Any other formula is a quantity, such as c*beta.
        keys = [key.subs(values) if isinstance(key, Expr) and key.args else key for key in item]
        if len(set(keys)) < len(keys):
            raise InputError("With the constants put in, a quantity stands twice. Leave one out.")
        result = dict(zip(keys, (substitute(part, values) for part in item.values()), strict=True))
    elif is_dataclass(item):
        old = {field.name: getattr(item, field.name) for field in fields(item) if field.init}
        new = {name: substitute(part, values) for name, part in old.items()}
        if any(new[name] is not old[name] for name in old):
            result = replace(result, **new)
    return result  # type: ignore[no-any-return]
