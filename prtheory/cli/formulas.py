"""What `prove` and `bound` share."""

from collections.abc import Mapping, Sequence

from ..errors import InputError
from ..formula import Expr, Relation, relations


def with_values(
    texts: Sequence[str] | None, values: Mapping[str, Expr], ranges: Mapping[str, str]
) -> list[Relation]:
    """Inequalities with the values of --at put in."""
    if twice := sorted(values.keys() & ranges.keys()):
        raise InputError(f"`{twice[0]}` has both a value and a range. Give one.")
    return [link.subs(values) for text in texts or () for link in relations(text)]
