"""Conditions that are made of several inequalities: `a or b`, `a and b` and `g = h`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any, Literal

from ..errors import InputError
from .defined import side_of
from .tree import Expr, Operand, Relation, as_expr, maximum, minimum

Word = Literal["and", "or", "="]
#: Plain inequalities in the order in which they are read, each as it turns out.
Path = tuple[Relation, ...]

MAX_CASES = 256


@dataclass(frozen=True, repr=False)
class Compound(Relation):
    """Inequalities that are joined by a word. The parts of g = h are g ≥ h and g ≤ h.

    As a `Relation` it compares one margin with 0. That says the same wherever all parts are
    defined, and serves for evaluation. The checker goes by `readings`, and never uses it.
    """

    word: Word
    parts: tuple[Relation, ...]

    @property
    def negation(self) -> Relation:
        """By De Morgan's laws, so that the same parts are read, in the same order."""
        return joined("and" if self.word == "or" else "or", *(p.negation for p in self.parts))

    def map(self, change: Callable[[Relation], Relation]) -> Relation:
        return joined(self.word, *map(change, self.parts))

    def subs(self, values: Mapping[Any, Operand] | None = None, /, **named: Operand) -> Relation:
        return self.map(lambda part: part.subs(values, **named))

    def written(self, show: Callable[[Any], str], joints: Mapping[str, str]) -> str:
        if self.word == "=":
            return f"{show(self.parts[0].lhs)} = {show(self.parts[0].rhs)}"
        shown = (
            f"({show(part)})" if is_joined_by(part, "and", "or") else show(part)
            for part in self.parts
        )
        return joints[self.word].join(shown)

    def __repr__(self) -> str:
        return self.written(str, {"and": " and ", "or": " or "})


def is_joined_by(relation: Relation, *words: Word) -> bool:
    return isinstance(relation, Compound) and relation.word in words


def parts_of(relation: Relation, word: Word) -> tuple[Relation, ...]:
    """What the word joins in a relation, or else the relation alone."""
    if isinstance(relation, Compound) and relation.word == word:
        return relation.parts
    return (relation,)


def has_equation(relation: Relation) -> bool:
    if not isinstance(relation, Compound):
        return False
    return relation.word == "=" or any(map(has_equation, relation.parts))


def plain_parts(relation: Relation) -> list[Relation]:
    if isinstance(relation, Compound):
        return [each for part in relation.parts for each in plain_parts(part)]
    return [relation]


def joined(word: Word, *relations: Relation) -> Relation:
    if not all(isinstance(each, Relation) for each in relations):
        raise InputError("| and & join inequalities, each in brackets: (x <= 0) | (x >= 1).")
    parts = tuple(part for each in relations for part in parts_of(each, word))
    if len(parts) == 1:
        return parts[0]
    strict = all(part.strict for part in parts)
    margins = [part.margin if part.strict == strict else _weak(part.margin) for part in parts]
    margin = reduce(maximum if word == "or" else minimum, margins)
    return Compound(margin, ">" if strict else ">=", as_expr(0), word, parts)


def _weak(margin: Expr) -> Expr:
    """This is ≥ 0 just where the margin is > 0. The min keeps a nan, which a sign would lose."""
    return minimum(margin, -side_of(-margin))


def equal(lhs: Operand | str, rhs: Operand | str) -> Relation:
    """The condition lhs = rhs. Python's == only tells whether two trees are the same.

    >>> print(equal("a + b", 1))
    a + b = 1
    """
    lhs, rhs = as_expr(lhs), as_expr(rhs)
    return joined("=", lhs >= rhs, lhs <= rhs)


def all_of(relations: tuple[Relation, ...]) -> str:
    """The text of "all these hold"."""
    return str(joined("and", *relations))


def require_few(cases: int) -> None:
    if cases > MAX_CASES:
        raise InputError(f"`and` and `or` give more than {MAX_CASES} cases. Split the problem.")


def readings(relation: Relation) -> list[tuple[Path, bool]]:
    """Every way in which reading from the left can go, with the truth value at which it ends.

    `or` ends at its first true part, and `and` at its first false one. At any point, one path is
    followed to its end, or up to an inequality that is undefined there.
    """
    if not isinstance(relation, Compound):
        return [((relation,), True), ((relation.negation,), False)]
    goes_on = relation.word != "or"
    open_paths: list[Path] = [()]
    ended: list[Path] = []
    for part in relation.parts:
        ways = readings(part)
        require_few(len(ended) + len(open_paths) * len(ways))
        ended += [path + more for path in open_paths for more, truth in ways if truth != goes_on]
        open_paths = [
            path + more for path in open_paths for more, truth in ways if truth == goes_on
        ]
    return [*((path, goes_on) for path in open_paths), *((path, not goes_on) for path in ended)]
