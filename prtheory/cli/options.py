"""Options that several commands share."""

import re
from collections.abc import Collection, Sequence
from typing import Annotated, Literal

from typer import Option

from ..errors import InputError
from ..formula import Expr, formula
from ..formula.numeric import reads_as_range

Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
Seed = Annotated[int, Option(min=0, help="The root of all randomness.")]
Jobs = Annotated[int | None, Option(min=1, help="Worker processes.  [default: all cores]")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on a Dask cluster.")]
CheckTimeout = Annotated[
    float | None,
    Option(metavar="S", help="The seconds for one check.  [default: 45, 600 or 21600, by effort]"),
]
EffortOption = Annotated[
    Literal["quick", "standard", "deep"], Option("--effort", help="How many samples and cases.")
]
SuiteOption = Annotated[
    str | None,
    Option("--suite", metavar="FILE.py", help="A file that defines SUITE, or `literature`."),
]


def assignments(texts: Sequence[str] | None, in_d: Collection[str] = ()) -> dict[str, Expr]:
    """`["r=1, s=1/2", "η=1"]` as exact values by name. Those `in_d` may be formulas in d."""
    values: dict[str, Expr] = {}
    for text in texts or ():
        # Split only before the next `name=`, so that the parser sees and explains a decimal comma.
        for item in re.split(r"[,;\s]+(?=[^\W\d]\w*\s*=)", text.strip(" ,;")):
            left, equals, right = item.partition("=")
            name = formula(left.replace("²", "2")) if equals else None
            if name is None or name.op != "var":
                raise InputError(f"`{item}` is not NAME=VALUE. Write values as in r=1,s=1/2.")
            if name.name in values:
                raise InputError(f"`{name}` has two values. Give one.")
            values[name.name] = formula(right)
            if name.name in in_d and values[name.name].variables - {"d"}:
                raise InputError(f"The value of `{name}` must be a number, or a formula in d.")
            if name.name not in in_d and values[name.name].variables:
                raise InputError(f"The value of `{name}` must be a number, such as 0.5 or pi/4.")
            if reads_as_range(values[name.name]):
                a, b = values[name.name].args
                raise InputError(f"`{item}` is ambiguous. This takes no range: write {-b + a}.")
    return values


def lets(texts: Sequence[str] | None) -> dict[str, str]:
    """`["u = x*y", "v = 1 + u"]` by name."""
    found: dict[str, str] = {}
    for text in texts or ():
        for item in re.split(r"[,;]\s*(?=[^\W\d]\w*\s*:?=)", text.strip(" ,;")):
            left, equals, right = item.partition("=")
            name = left.strip().removesuffix(":").strip()
            if not (name and equals and right.strip()):
                raise InputError(f'`{item}` is not NAME=FORMULA. Write it as in --let "u=x*y".')
            if name in found:
                raise InputError(f"`{name}` names two formulas. Rename one.")
            found[name] = right
    return found


Let = Annotated[
    list[str] | None, Option(metavar="NAME=FORMULA", help="A name for a formula. Repeat it.")
]
On = Annotated[
    list[str] | None, Option(metavar="X=LOW:HIGH", help="A variable's range; ends may be inf.")
]
Law = Annotated[
    list[str] | None,
    Option(metavar="X=LOW:HIGH", help="A random variable with any law on a range, for E[…], P(…)."),
]
Given = Annotated[
    list[str] | None, Option(metavar="INEQUALITY", help="A side condition. It may have =, and, or.")
]
#: Every command has --timeout, from `limits`. One with this parameter is told the seconds left.
Timeout = float
