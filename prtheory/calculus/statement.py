"""Lemmas as users give them: as text or as trees."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..certify.kernel.goal import Range
from ..certify.region import INFINITY, End, Ranges, Relations, as_box, names_in, two_ends
from ..errors import InputError
from ..formula import Expr, Operand, Relation, formula, var
from ..formula.lets import Lets, Named, definitions, written_out
from ..formula.logic import parts_of
from ..formula.parse import relation
from ..formula.parse_laws import LawParser
from .kernel.lemma import Lemma, State, as_name

Term = Operand | str
Event = Relation | str
#: For each variable of a process, its first value and its value after a step: `{S: (0, S + X)}`.
States = Mapping[Any, tuple[Term, Term]]


def term(source: Term) -> Expr:
    """A formula, whose text may have E[…] and P(…) in it."""
    return formula(source, LawParser)


def event(source: Event) -> Relation:
    if isinstance(source, str) and re.match(r"\s*\w+\s*[~∼]\s*\w", source):
        raise InputError(f"`{source}` names one law. Give its range and some of its moments.")
    return relation(source, LawParser)


def as_term(source: Term, let: Lets | None) -> Expr:
    """With the names of `let` written out."""
    return written_out(term(source), definitions(let, (), LawParser), LawParser)


def as_events(source: Relations, named: Named | None = None) -> tuple[Relation, ...]:
    """The relations that must all hold."""
    parts = source if isinstance(source, Iterable) and not isinstance(source, str) else [source]
    links = (link for part in parts for link in parts_of(event(part), "and"))
    return tuple(written_out(link, named or {}, LawParser) for link in links)


def as_states(state: States | None) -> dict[str, tuple[Expr, Expr]]:
    found = {}
    for name, pair in (state or {}).items():
        if not isinstance(pair, list | tuple) or len(pair) != 2:
            raise InputError(f"Give {name} a first value and a next one, as in {{S: (0, S + X)}}.")
        found[as_name(str(formula(name)))] = formula(pair[0]), formula(pair[1])
    return found


def as_lemma(
    claim: Relations,
    law: Ranges,
    on: Ranges | None = None,
    given: Relations = (),
    every: Ranges | None = None,
    state: States | None = None,
    let: Lets | None = None,
) -> Lemma:
    """The statement that `prove` would decide, as `recheck` takes it.

    >>> print(as_lemma("E[X^2] <= E[X]", {"X": "0:1"}))
    E[X^2] <= E[X] for every law of X with 0 <= X <= 1; assumed finite: E[X^2], E[X]
    """
    named = definitions(let, names_in(law, on, every, state), LawParser)

    def ranges(by_name: Ranges | None) -> Iterator[Range]:
        for key, ends in (by_name or {}).items():
            name = as_name(str(formula(key)))
            low, high = two_ends(var(name), ends)
            yield Range(name, _end(low, named, is_low=True), _end(high, named, is_low=False))

    constant_ends, sides = {}, list(as_events(given, named))
    for name, low, high in ranges(law):  # An end that is a formula is a hypothesis.
        constant_ends[name] = _if_constant(low), _if_constant(high)
        if high and high.variables:
            sides.insert(0, var(name) <= high)
        if low and low.variables:
            sides.insert(0, low <= var(name))
    if len(constant_ends) < len(law):
        raise InputError("A variable has two ranges. Give one.")

    def step(name: str, start: Expr, following: Expr) -> State:
        return State(name, *(written_out(x, named, LawParser) for x in (start, following)))

    return Lemma(
        as_events(claim, named),
        as_box(constant_ends),
        as_box(on, named),
        tuple(sides),
        tuple(ranges(every)),
        tuple(step(name, *pair) for name, pair in as_states(state).items()),
    )


def _if_constant(end: Expr | None) -> Expr | None:
    return None if end and end.variables else end


def _end(end: End, named: Named, *, is_low: bool) -> Expr | None:
    """None for an infinite end."""
    infinite = INFINITY.fullmatch(str(end))
    if infinite and (infinite[1] not in ("", "+")) != is_low:
        raise InputError("The region is empty: a range is the wrong way round. Swap its ends.")
    return None if end is None or infinite else written_out(formula(end), named)
