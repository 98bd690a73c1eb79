"""Rules that need no probability."""

from collections.abc import Mapping, Sequence

from ....certify.kernel.goal import Box
from ....certify.kernel.rules.step import require
from ....formula.logic import equal
from ....formula.parse import formula, relation
from ....formula.parse_laws import LawParser
from ....formula.tree import Expr, Relation, var
from ..knowledge import Knowledge
from ..lemma import box_from_data
from .step import rule


@rule()
def have(known: Knowledge, text: str) -> list[Relation]:
    """It follows from the facts."""
    claim = relation(str(text), LawParser)
    known.show(claim)
    return [claim]


@rule()
def general(
    known: Knowledge, text: str, on: Sequence[list[str]], at: Mapping[str, str]
) -> list[Relation]:
    """It holds on a whole box, in names of its own, and so at values that lie in the box."""
    claim, box = relation(str(text)), box_from_data(on)
    require(len({each.name for each in box}) == len(box), "a name has two ranges")
    require(not any(end and end.variables for x in box for end in x[1:]), "an end is no constant")
    Knowledge(known.lemma, known.discharge).with_names(box).show(claim)
    values = {each.name: formula(str(at[each.name]), LawParser) for each in box}
    _show_within(known, values, box)
    return [claim.subs(values)]


@rule()
def let(known: Knowledge, name: str, text: str, such_that: Sequence[str]) -> list[Relation]:
    """A new name for a number. What is known of it is its value, or else some of its properties."""
    value, new = known.number(text), known.fresh(name)
    known.show_defined(value)
    properties = [relation(str(each), LawParser) for each in such_that]
    for each in properties:
        known.show(each.subs({name: value}))
    known.ranges[name] = new
    return properties or [equal(var(name), value)]


@rule()
def instance(known: Knowledge, at: Mapping[str, str]) -> list[Relation]:
    """The hypotheses for every value of some names hold for these values."""
    require(known.random, "there is no law here")
    values = {each.name: known.number(at[each.name]) for each in known.lemma.every}
    _show_within(known, values, known.lemma.every)
    hypotheses = [each.subs(values) for each in known.lemma.quantified]
    known.admit(*hypotheses, assumed=True)
    return hypotheses


def _show_within(known: Knowledge, values: Mapping[str, Expr], box: Box) -> None:
    known.show_defined(*values.values())
    for name, low, high in box:
        if low:
            known.show(low <= values[name])
        if high:
            known.show(values[name] <= high)
