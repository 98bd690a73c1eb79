"""The names that have a meaning in a model. Any other name is a parameter."""

import re
from collections.abc import Collection

from ..errors import InputError
from ..formula import Expr, var
from ..formula.lets import Lets, definitions

MAX_SIZE = 6  #: the most vectors, and the most signals

_RESERVED = {"r", "r2", "s", "t", "u", "v", "x", "d", "eta", "theta", "alpha", "beta", "design"}


def is_input(name: str) -> bool:
    return re.fullmatch(r"z|[py]([1-9]\d*)?", name) is not None


def is_reserved(name: str) -> bool:
    return name in _RESERVED


def definitions_for_model(let: Lets | None, taken: Collection[str] = ()) -> dict[str, Expr]:
    """What each name stands for. None may be one of a projection, the state or the step."""
    named = definitions(let, taken)
    for name in named:
        if is_input(name) or re.fullmatch(r"r2?|d|eta|q\d\d|(s|alpha|beta)(\d\d)?", name):
            raise InputError(f"`{name}` has a meaning in a model. Give the formula another name.")
    return named


def require_free(names: Collection[str], *, numbered: bool) -> None:
    """Refuse the names in a gradient or a loss that would be misread."""
    if "e" in names:
        raise InputError("`e` would be a parameter. For e^x write exp(x), or use another name.")
    if "design" in names:
        raise InputError("`design` names the law of the measurements. Rename the parameter.")
    pattern = r"(q|s|t|alpha|beta)[1-9][1-9]|x[1-9]"
    taken = [n for n in names if is_reserved(n) or (numbered and re.fullmatch(pattern, n))]
    if taken:
        raise InputError(
            f"`{min(taken)}` names part of the state or the step, and a model sees x only through "
            "p = ⟨a, x⟩. Write it in p, y and z."
        )


def numbers(letter: str, names: Collection[str]) -> dict[str, int]:
    """The number of each projection among the names: p is 1, and p2 and p_2 are 2."""
    if letter in names:
        if others := [name for name in names if re.fullmatch(rf"{letter}[1-9]\d*", name)]:
            raise InputError(
                f"`{letter}` stands beside `{min(others)}`. Number them all, from {letter}1, or "
                "give the parameter another name."
            )
        return {letter: 1}
    matches = (re.fullmatch(rf"{letter}_?(\d+)", name) for name in sorted(names))
    found = {match[0]: int(match[1]) for match in matches if match}
    what = "vectors" if letter == "p" else "signals"
    if 0 in found.values():
        raise InputError(f"The {what} count from 1. Write {letter}1, {letter}2 and so on.")
    require_size(what, max(found.values(), default=1))
    return found


def require_size(what: str, count: int) -> None:
    if count > MAX_SIZE:
        raise InputError(f"The model has {count} {what}, and the limit is {MAX_SIZE}. Use fewer.")


def respelt(found: dict[str, int], fields: tuple[Expr, ...]) -> dict[Expr, Expr]:
    """The field for each name of `numbers`."""
    return {var(name): fields[number - 1] for name, number in found.items()}
