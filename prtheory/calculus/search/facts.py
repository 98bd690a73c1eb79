"""Which facts an inequality may need. The prover is far quicker without the others."""

from collections import Counter
from collections.abc import Mapping, Set

from ...formula import Expr, Relation, var
from ...formula.functionals import free_names, outer_functionals
from ..kernel.knowledge import Knowledge


def _unknowns(relation: Relation) -> set[Expr]:
    return {*map(var, free_names(relation)), *outer_functionals(relation)}


def choices(known: Knowledge, claim: Relation) -> list[list[int]]:
    """Sets of facts, the likeliest first, and last all of them."""
    own, facts = _unknowns(claim), dict(enumerate(map(_unknowns, known.facts)))
    random, parameters = set(map(var, known.random)), set(map(var, known.lemma.parameters))
    tied = facts if own & random else {i: x for i, x in facts.items() if not x & random}
    while True:  # A fact with an unknown that stands nowhere else says little about the rest.
        uses = Counter(x for each in tied.values() for x in each)
        fewer = {i: each for i, each in tied.items() if all(x in own or uses[x] > 1 for x in each)}
        if fewer == tied:
            break
        tied = fewer
    direct = _linked(tied, own, but_by=parameters)
    reached = own.union(*(facts[i] for i in direct))
    signs = [i for i, each in tied.items() if len(each) == 1 and each <= reached]
    return [
        [i for i in signs if facts[i] <= own],
        [i for i, each in tied.items() if each <= own],
        sorted({*direct, *signs}),
        [i for i, each in tied.items() if each <= reached],
        _linked(tied, own),
        _linked(facts, own),
        list(facts),
    ]


def _linked(
    facts: Mapping[int, set[Expr]], start: set[Expr], but_by: Set[Expr] = frozenset()
) -> list[int]:
    """The facts to which a chain of shared unknowns leads."""
    reached = start - but_by
    while more := {x for each in facts.values() if each & reached for x in each} - reached - but_by:
        reached |= more
    return [i for i, each in facts.items() if each & reached]
