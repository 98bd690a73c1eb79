"""The steps of a proof, as a user gives them. None is trusted: the checker checks each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..certify.region import Ranges, Relations, as_box
from ..errors import InputError
from ..formula import Expr, formula
from .kernel.lemma import box_as_data
from .statement import Event, Term, as_events, event, term


@dataclass(frozen=True)
class Hint:
    """Its arguments are trees, so that a claim's constants reach them."""

    kind: str
    args: tuple[Any, ...]


def as_hints(by: Hint | Sequence[Hint]) -> tuple[Hint, ...]:
    hints = tuple(by) if isinstance(by, list | tuple) else (by,)
    for each in hints:
        if not isinstance(each, Hint):
            raise InputError(f"`{each}` is not a step. Wrap it, as in by=[pointwise(…)].")
    return hints


def _values(at: Mapping[Any, Term]) -> dict[str, Expr]:
    return {str(formula(name)): term(x) for name, x in at.items()}


def pointwise(relation: Event, *, when: Event | None = None) -> Hint:
    """An inequality or an equation that holds at every point, so that it holds in the mean.

    Its sides must be linear in indicators, and in what the statement has inside E[…].
    With `when`, a condition on numbers, it is needed and used only where that holds.

    >>> from prtheory.calculus import prove
    >>> prove("E[X^2] <= E[X]", law={"X": "0:1"}, by=pointwise("X^2 <= X")).verdict
    'proved'
    """
    return Hint("pointwise", (event(relation), None if when is None else event(when)))


def majorant(g: Term) -> Hint:
    """`pointwise(f <= g)` for a claim E[f] <= …, and `pointwise(f >= g)` for E[f] >= ….

    >>> from prtheory.calculus import prove
    >>> prove("P(X >= 2) <= E[X]/2", law={"X": "0:inf"}, by=majorant("X/2")).verdict
    'proved'
    """
    return Hint("majorant", (term(g),))


def have(
    relation: Event, *, on: Ranges | None = None, at: Mapping[Any, Term] | None = None
) -> Hint:
    """A stepping stone for the prover, which follows from what is known.

    With `at`, it is proved for all values of names of its own, and used at those values. `on` gives
    those names ranges.

    >>> from prtheory.calculus import prove
    >>> steps = [pointwise("X^2 <= X"), have("u - u^2 <= 1/4", at={"u": "E[X]"})]
    >>> prove("E[X^2] - E[X]^2 <= 1/4", law={"X": "0:1"}, by=steps).verdict
    'proved'
    """
    if on is None and at is None:
        return Hint("have", (event(relation),))
    values = _values(at or {})
    box = as_box(
        {**dict.fromkeys(values, "-inf:inf"), **{str(formula(x)): y for x, y in (on or {}).items()}}
    )
    if missing := {*event(relation).variables, *(each.name for each in box)} - values.keys():
        raise InputError(f"`{min(missing)}` has no value in `have`. Give it one in at=.")
    return Hint("general", (event(relation), box_as_data(box), values))


def let(name: Expr | str, value: Term, such_that: Relations = ()) -> Hint:
    """A new name for a number, which keeps the later inequalities short.

    With `such_that`, those properties are proved, and are all that is then known of it.

    >>> from prtheory.calculus import prove
    >>> steps = [let("m", "E[X]"), pointwise("(X - m)^2 >= 0")]
    >>> prove("E[X]^2 <= E[X^2]", law={"X": "-inf:inf"}, by=steps).verdict
    'proved'
    """
    return Hint("let", (formula(name), term(value), as_events(such_that)))


def instance(at: Mapping[Any, Term]) -> Hint:
    """The hypotheses for `every` value of some names, at these values.

    >>> from prtheory.calculus import prove
    >>> tails = {"law": {"X": "0:inf"}, "every": {"a": "1:inf"}, "given": "P(X >= a) <= 1/a^2"}
    >>> prove("P(X >= 2) <= 1/4", **tails, by=instance({"a": 2})).verdict
    'proved'
    """
    return Hint("instance", (_values(at),))


def exceeds(supremum: Term, level: Term, z: Expr | str) -> Hint:
    """If a gap or a distance is above the level, name z a point where that shows.

    >>> from prtheory.calculus import prove
    >>> steps = [exceeds("gap(X, Y)", "P(X < Y)", "z")]
    >>> steps += [pointwise("indicator(X <= z) - indicator(Y <= z) <= indicator(X < Y)")]
    >>> prove("gap(X, Y) <= P(X < Y)", law={"X": "0:1", "Y": "0:1"}, by=steps).verdict
    'proved'
    """
    return Hint("exceeds", (term(supremum), term(level), formula(z)))


def half_line(supremum: Term, x: Expr | str, condition: Event) -> Hint:
    """The reals x that meet the condition form a lower set. So the gap or the distance of two
    variables bounds the difference between their chances of meeting it.

    >>> from prtheory.calculus import prove
    >>> step = half_line("gap(X, Y)", "x", "x <= 1")
    >>> law = {"X": "-inf:inf", "Y": "-inf:inf"}
    >>> prove("P(X <= 1) - P(Y <= 1) <= gap(X, Y)", law=law, by=step).verdict
    'proved'
    """
    return Hint("half_line", (term(supremum), formula(x), event(condition)))


def same_law(distance: Term, x: Expr | str, f: Term) -> Hint:
    """The distance of two variables is 0, so a formula f in x has the same mean at both.

    >>> from prtheory.calculus import prove
    >>> law, step = {"X": "0:1", "Y": "0:1"}, same_law("distance(X, Y)", "x", "x^2")
    >>> prove("E[X^2] <= E[Y^2]", law=law, given="distance(X, Y) <= 0", by=step).verdict
    'proved'
    """
    return Hint("same_law", (term(distance), formula(x), term(f)))


def at_quantile(q: Term, z: Term | None = None) -> Hint:
    """What defines a quantile: the distribution function at it, and at a point z below it.

    >>> from prtheory.calculus import prove
    >>> step = at_quantile("quantile(X, 1/2)")
    >>> prove("P(X <= quantile(X, 1/2)) >= 1/2", law={"X": "-inf:inf"}, by=step).verdict
    'proved'
    """
    return Hint("at_quantile", (term(q), term(q if z is None else z)))


def induction(
    invariant: Relations,
    *,
    of: Term | None = None,
    until: Term | None = None,
    by: Sequence[Hint] = (),
) -> Hint:
    """Each step keeps the invariant, which rules out the event of the claim's ever(A), or of `of`.

    With `until=ever(B)`, that is so only up to B, and ever(A) ≤ ever(B). `by` is for one step.

    >>> from prtheory.calculus import prove
    >>> average, step = {"W": (0, "(W + X)/2")}, induction("W <= 1")
    >>> prove("ever(W > 1) <= 0", law={"X": "0:1"}, state=average, by=step).verdict
    'proved'
    """
    return Hint("induction", (of and term(of), as_events(invariant), until and term(until), by))


def supermartingale(
    V: Term,
    *,
    of: Term | None = None,
    invariant: Relations = (),
    below: Term | None = None,
    by: Sequence[Hint] = (),
) -> Hint:
    """V ≥ 0 does not rise in the mean, so its first value bounds the claim's functional, or `of`.

    On the event, V is at least 1 for ever(…) and at least f for mean_at(f, …). For mean_time(…) it
    falls by 1 in a step. The next V, or a formula that it lies `below`, must be linear in what the
    hypotheses have inside E[…]. `by` is for one step.

    >>> from prtheory.calculus import prove
    >>> wealth = {"law": {"X": "0:inf"}, "given": "E[X] <= 1", "state": {"W": (1, "W*X")}}
    >>> step = supermartingale("W/10", invariant="W >= 0")
    >>> prove("ever(W >= 10) <= 1/10", **wealth, by=step).verdict
    'proved'
    """
    above = None if below is None else term(below)
    return Hint("supermartingale", (of and term(of), term(V), as_events(invariant), above, by))
