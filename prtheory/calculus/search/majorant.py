"""From the dual of a programme to the step h₀ − Σ λᵢ·hᵢ ≥ c, with short exact multipliers λ."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

from ...certify.kernel.goal import Invalid
from ...certify.samples import simplest
from ...formula import derivative
from ...formula.functionals import free_indicators
from ...formula.tree import as_expr
from ...probability.exact import Exact
from ..example import Evaluation, NoValue
from .algebra import exact_solution
from .linear import Linear
from .moments import Moments
from .numbers import near, recognised, shortened
from .programme import Programme


def _less(moments: Moments, multipliers: Sequence[Exact], level: Exact) -> Linear:
    form = moments.goal.less(level, Linear(as_expr(1), {}))
    for multiplier, row in zip(multipliers, moments.rows, strict=True):
        form = form.less(multiplier, row.form)
    return form


def _tamed(programme: Programme, loss: Fraction) -> Programme:
    """The same with small multipliers. They are huge if the moments only just allow a law."""
    if max(map(abs, programme.multipliers), default=0) > 10**20:
        for price in (10, 10**3, 10**6, 10**12, 10**18):
            cheap = Programme(programme.moments, price=price)
            cheap.solve(programme.points)
            cheap.refine(programme.digits)
            if cheap.value >= programme.value - loss:
                return cheap
    return programme


def with_room(programme: Programme, level: Fraction) -> Iterator[Linear]:
    """Forms that seem positive at every point, and then show that E[h₀] is above the level.

    The second comes from a programme that is pushed, for a first that fails only far out.
    """
    moments, room = programme.moments, programme.value - level
    programme = _tamed(programme, room / 4)
    above = simplest(level + room / 8, level + room / 4)
    yield from _rounded(programme, above, level + room / 2)
    pushed = Programme(moments, push=shortened(room / 100 / (1 + programme.spread), 1))
    pushed.solve(programme.points)
    pushed.refine(programme.digits + 4)
    if pushed.points:
        yield from _rounded(pushed, above, level + room / 2)


def _rounded(programme: Programme, constant: Fraction, floor: Fraction) -> Iterator[Linear]:
    """With the fewest digits that keep it above the floor at the programme's points."""
    rows, exact = programme.moments.rows, programme.multipliers
    for digits in range(1, 2 * programme.digits + 12):
        tiny = max([Fraction(1), *map(abs, exact)]) / 10**digits
        rounded = [shortened(x, digits) for x in exact]
        for short in ([x if abs(x) > tiny else Fraction(0) for x in rounded], rounded):
            signed = [
                x if row.op == "=" else max(x, Fraction(0))
                for x, row in zip(short, rows, strict=True)
            ]
            if programme.floor(signed) >= floor:
                yield _less(programme.moments, signed, constant)
                return


def touching(programme: Programme, level: Exact) -> Iterator[Linear]:
    """Guesses at a form that shows E[h₀] ≥ level, where that is sharp."""
    programme = _tamed(programme, Fraction(1, 10**20))
    guessed = [recognised(x) for x in programme.multipliers]
    if None not in guessed:
        yield _less(programme.moments, guessed, level)  # type: ignore[arg-type]
    if len(programme.names) == 1 and programme.h:
        with suppress(Invalid, NoValue, NotImplementedError):
            if (solved := _by_contact(programme, level)) and solved != guessed:
                yield _less(programme.moments, solved, level)


def _by_contact(programme: Programme, level: Exact) -> list[Exact] | None:
    """The form is 0 at each point of the basis, and flat where two of those have come together."""
    [name], value = programme.names, Evaluation({})
    formulas = [*programme.h, programme.cost - level]
    rows, seen = [], set()
    for (x,) in programme.basis:
        place = recognised(near(x), programme.moments.landmarks[name])
        if place is not None and abs(near(x)) < 10**programme.digits:
            pieces = [
                f.subs({e: value(e, {name: x}) for e in free_indicators(f)}) for f in formulas
            ]
            pieces = [derivative(f, name) for f in pieces] if place in seen else pieces
            rows.append([value(f, {name: place}) for f in pieces])
            seen.add(place)
    for i in range(len(programme.h)):
        if programme.simplex.is_slack(i):
            rows.append([Fraction(k == i) for k in range(len(formulas))])
    return exact_solution(rows) if rows else None
