"""Regions as users give them: ranges and side conditions, as text or as trees."""

import re
from collections.abc import Iterable, Mapping, Sequence
from math import inf
from typing import Any

from ..errors import InputError
from ..formula import Expr, Operand, Relation, formula, relations
from ..formula.functionals import is_plain
from ..formula.lets import Lets, Named, definitions, written_out
from ..formula.numeric import reads_as_range
from ..formula.tree import folded
from .kernel.exact import sign_of
from .kernel.goal import Box, Range
from .kernel.problem import Problem
from .values import require_defined

End = str | Operand | None
#: The range of each variable: `{x: (0, "pi/2")}`, or `{"x": "0:inf"}`.
Ranges = Mapping[Any, tuple[End, End] | str]
Relations = str | Relation | Iterable[str | Relation]

MAX_VARIABLES = 12
INFINITY = re.compile(r"\s*([-−–‐‑‒+]?)\s*(inf|infinity|∞|oo)\s*", re.IGNORECASE)


def as_relations(source: Relations, named: Named | None = None) -> tuple[Relation, ...]:
    parts = source if isinstance(source, Iterable) and not isinstance(source, str) else [source]
    return tuple(written_out(link, named or {}) for part in parts for link in relations(part))


def parse_ranges(texts: Iterable[str]) -> dict[str, str]:
    """`["x=0:1", "y=0:pi, z=1:2"]` by variable."""
    ranges: dict[str, str] = {}
    for item in (i for text in texts for i in re.split(r"[,;\s]+(?=[^\W\d]\w*\s*=)", text.strip())):
        left, equals, ends = item.partition("=")
        if not equals or set(left) & set("<>≤≥"):
            raise InputError(f"`{item}` is not a range. Write it as in x=0:pi/2 or x=1:inf.")
        if (name := str(formula(left))) in ranges:
            raise InputError(f"`{name}` has two ranges. Give one.")
        ranges[name] = ends
    return ranges


def as_box(on: Ranges | None, named: Named | None = None) -> Box:
    box = []
    for key, ends in (on or {}).items():
        variable = formula(key)
        if variable.op != "var":
            raise InputError(f"`{variable}` is not a variable, so it cannot have a range.")
        pair = two_ends(variable, ends)
        low, high = _end(variable, pair[0], -inf, named), _end(variable, pair[1], inf, named)
        order = sign_of(folded(high - low)) if low and high else 1
        if order == -1:
            raise InputError(
                f"The region is empty: {variable} runs from {low} down to {high}. Swap them."
            )
        box.append(Range(variable.name, low, low if order == 0 else high))
    if len({each.name for each in box}) < len(box):
        raise InputError("A variable has two ranges. Give one.")
    if len(box) > MAX_VARIABLES:
        raise InputError(f"There are {len(box)} variables, and the limit is {MAX_VARIABLES}.")
    return tuple(box)


def two_ends(variable: Expr, ends: Any) -> tuple[End, End]:
    """The ends of a range that is a pair, text such as `0:1`, or text for a single value."""
    pair = ends.split(":") if isinstance(ends, str) else ends
    if isinstance(ends, str) and len(pair) == 1:
        return (_single(variable, ends),) * 2
    if not isinstance(pair, list | tuple) or len(pair) != 2:
        raise InputError(f"The range of {variable} needs two ends, as in {variable}=0:1.")
    if any(isinstance(end, str) and not end.strip() for end in pair):
        raise InputError(f"The range of {variable} needs two ends, as in {variable}=0:inf.")
    return pair[0], pair[1]


def _single(variable: Expr, text: str) -> Expr:
    """One value. What could be a range in another notation, as 0-1 or -pi pi could, is refused."""
    mend = f"A range needs two ends with a colon between, as in {variable}=0:1."
    try:
        value = formula(text)
    except InputError as error:
        raise InputError(f"`{text}` is neither a range nor one value. {mend}\n{error}") from None
    if (
        reads_as_range(value)
        or "+-" in text
        or "--" in text
        or re.search(r"[\w.)]\s+[\w.(√]", text)
    ):
        raise InputError(
            f"`{variable}={text}` is ambiguous. {mend} For one value, give it as both ends."
        )
    return value


def _end(variable: Expr, end: End, infinite: float, named: Named | None) -> Expr | None:
    if isinstance(end, str) and (m := INFINITY.fullmatch(end)):
        end = inf if m[1] in ("", "+") else -inf
    if end is None or end == infinite:
        return None
    if end == -infinite:
        raise InputError(f"The region is empty: the range of {variable} is the wrong way round.")
    constant = written_out(formula(end), named or {})
    if constant.variables:
        raise InputError(
            f"The end `{constant}` of the range of {variable} is not a constant. Use constants "
            f'or inf, and add a side condition such as --given "{variable} <= {constant}".'
        )
    require_defined(constant, {})
    return constant


def require_ranges(box: Box, items: Sequence[Expr | Relation]) -> None:
    if of_a_law := [item for item in items if not is_plain(item)]:
        raise InputError(f"`{of_a_law[0]}` is about a law. Decide it with prtheory.calculus.")
    used = frozenset[str]().union(*(item.variables for item in items))
    if missing := used - {each.name for each in box}:
        name = min(missing)
        message = f"The variable `{name}` has no range. Give one, as in --on {name}=0:1."
        if name in ("e", "E"):
            message += " For Euler's number write exp(1), and exp(x) for its powers."
        raise InputError(message)


def names_in(*mappings: Mapping[Any, Any] | None) -> list[str]:
    """The variables that have ranges or values."""
    return [str(formula(key)) for mapping in mappings for key in mapping or {}]


def ranges_of(box: Box) -> dict[str, tuple[End, End]]:
    return {name: (low, high) for name, low, high in box}


def as_problem(
    claim: Relations, on: Ranges | None, given: Relations = (), let: Lets | None = None
) -> Problem:
    named = definitions(let, taken=names_in(on))
    inequalities, sides = as_relations(claim, named), as_relations(given, named)
    box = as_box(on, named)
    if not inequalities:
        raise InputError("There is nothing to prove. Give an inequality.")
    require_ranges(box, [*inequalities, *sides])
    return Problem(inequalities, box, sides)
