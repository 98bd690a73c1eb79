"""A statement's fields accept text and hold trees."""

from dataclasses import dataclass, fields, replace
from typing import Annotated

import pytest

from prtheory import InputError
from prtheory.claims import Chance, Grid, Identity, MeanValue, Mutant, Name, Stays
from prtheory.claims.fields import Parsed
from prtheory.formula import Expr, formula, variables

c, s = variables("c s")


@dataclass(frozen=True)
class Pair(Parsed):
    first: Annotated[Expr, formula]
    second: Annotated[Expr | None, formula] = None
    label: str = "c"


def test_only_marked_fields_are_read_and_a_copy_is_read_again():
    assert Pair("c") == Pair(c, None, "c")
    assert replace(Pair("c"), second="2*s") == Pair(c, 2 * s)


def test_none_is_refused_where_a_formula_is_needed():
    with pytest.raises(InputError):
        Identity(None, 1)


def test_a_mutant_reaches_into_text():
    statement = MeanValue("c*s", ("-c", "c"), "s >= c", cap="c*d", at=Grid([10], [("c", 0)]))
    changed = Mutant("", {c: 2}).apply(statement, {})
    assert changed == MeanValue("2*s", (-formula(2), "2"), "s >= 2", cap="2*d", at=changed.at)
    assert changed.at == Grid([10], [("2", 0)])


def test_no_reader_is_hidden_in_an_annotation_that_is_a_string():
    kinds = [Parsed]
    for kind in kinds:
        kinds += kind.__subclasses__()
    hidden = [
        f for k in kinds for f in fields(k) if isinstance(f.type, str) and "Annotated" in f.type
    ]
    assert len(kinds) > 10 and not hidden


def test_a_statement_about_runs_takes_short_names():
    names = [Name(s**2 + 1, "q", "q")]
    statement = Chance(Stays("s^2 + 1 <= 3", "d"), at=Grid([10]), at_least=0.5, names=names)
    assert statement.text().endswith("q <= 3\nwhere q = s^2 + 1")
