"""The states at which statements are checked, as users write them and as statements print them."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias

from ..certify.values import describe
from ..errors import InputError
from ..formula import Operand, formula
from ..formula.tokens import plain_name
from ..model import StateSpace
from .fields import parsed

#: Values by name. Norms that are left out are 1, and overlaps 0.
Named: TypeAlias = Mapping[str, Operand | str]
#: A pair is (r², s).
Start: TypeAlias = tuple[Operand | str, Operand | str] | Named | Literal["random"]


def read_starts(starts: Any) -> list[Any]:
    """A list of starts, with trees for their text. One mapping, or "random", needs no list."""
    return [_read(start) for start in ([starts] if isinstance(starts, str | Mapping) else starts)]


def _read(start: Any) -> Any:
    if isinstance(start, Mapping):
        return by_name(start)
    if isinstance(start, str) and start.strip().lower() == "random":
        return "random"
    if isinstance(start, str) or not hasattr(start, "__len__") or len(start) != 2:
        raise InputError(
            f'{start!r} is not a start. List pairs (r², s), mappings such as {{"s11": "1/2"}}, '
            'or "random".'
        )
    return parsed(tuple(start))


def by_name(values: Mapping[Any, Any]) -> dict[str, Any]:
    """Keys may be variables, and values text."""
    return {plain_name(str(name)): parsed(x) for name, x in values.items()}


def start_text(start: Start) -> str:
    if isinstance(start, str):
        return "a random start"
    if isinstance(start, Mapping):
        values = describe({name: formula(x) for name, x in start.items()})
        return f"({values})" if values else "unit vectors with no overlaps"
    return f"({formula(start[0])}, {formula(start[1])})"


def starts_text(starts: Sequence[Start]) -> str:
    """With the names of the pairs' entries."""
    pairs = [start_text(start) for start in starts if not isinstance(start, str | Mapping)]
    others = [start_text(start) for start in starts if isinstance(start, str | Mapping)]
    return ", ".join([f"(r², s) = {', '.join(pairs)}", *others] if pairs else others)


def defaults_text(states: Sequence[Any], space: StateSpace) -> str:
    """The end of a sentence that lists some states, if any of them leaves a value out."""
    needed = len(space.variables) - len(space.fixed)
    given = (
        state.keys() - {"d", *space.fixed}
        for state in states
        if isinstance(state, Mapping) and state
    )
    if all(len(names) >= needed for names in given):
        return ""
    return ", where a norm that is not given is 1 and an overlap 0"
