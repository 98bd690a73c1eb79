"""What `prove` and `bound` share."""

from collections.abc import Sequence

from ..certify.region import Ranges, as_box, as_relations, names_in, parse_ranges, ranges_of
from ..errors import InputError
from ..formula import Expr, Relation, formula
from ..formula.lets import definitions, written_out
from .models import Choice
from .options import assignments, lets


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
