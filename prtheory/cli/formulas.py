"""What `prove` and `bound` share."""

import re
from collections.abc import Sequence
from typing import Any

from ..certify.region import Ranges, as_box, as_relations, names_in, parse_ranges, ranges_of
from ..errors import InputError
from ..formula import Expr, Relation, formula
from ..formula.lets import definitions, written_out
from .models import Choice
from .options import assignments, lets

_ABOUT_A_LAW = re.compile(r"\b(E|Var)\s*(\[|\(\s*\w+\s*\))|\bP\s*\([^()]*[<>=≤≥]")


def require_no_law(*texts: str) -> None:
    if text := next(filter(_ABOUT_A_LAW.search, texts), None):
        raise InputError(f"`{text}` is about a law. Name its variable, as in --law X=-inf:inf.")


def for_every_law(
    law: Sequence[str], on: Sequence[str] | None, choice: Choice, model: str | None
) -> dict[str, Any]:
    """The options as the arguments of the calculus. A value of --at is a name for a number."""
    if choice.has_model(model):
        raise InputError("--law does not go with a model. Leave out one of the two.")
    values, named = assignments(choice.at), lets(choice.let)
    if twice := sorted(values.keys() & named.keys()):
        raise InputError(f"`{twice[0]}` has both a value and a formula. Give one.")
    return {"law": parse_ranges(law), "on": parse_ranges(on or ()), "let": {**named, **values}}


class Setting:
    """The options of a command without a model: the names of --let, and then the values of --at."""

    def __init__(self, choice: Choice, on: Sequence[str] | None) -> None:
        self.values, ranges = assignments(choice.at), parse_ranges(on or ())
        if twice := sorted(self.values.keys() & ranges.keys()):
            raise InputError(f"`{twice[0]}` has both a value and a range. Give one.")
        named = definitions(lets(choice.let), taken=names_in(ranges, self.values))
        self.named = {name: expr.subs(self.values) for name, expr in named.items()}
        self.on: Ranges = ranges_of(as_box(ranges, self.named))

    def formula(self, text: str) -> Expr:
        return written_out(formula(text), self.named).subs(self.values)

    def relations(self, texts: Sequence[str] | None) -> list[Relation]:
        return [each.subs(self.values) for each in as_relations(texts or (), self.named)]
