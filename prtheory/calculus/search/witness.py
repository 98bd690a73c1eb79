"""Exact and short laws, near the best one that a programme has found."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import product

from ...certify.kernel.goal import Invalid
from ...probability.exact import Exact
from ..example import Evaluation, Example, JointLaw, NoValue
from .algebra import exact_solution
from .moments import Moments
from .numbers import around, near, recognised
from .programme import Point, Programme


def best_on(moments: Moments, points: Iterable[Point], room: Fraction) -> JointLaw | None:
    """The best law on these points. Its weights solve the binding rows exactly."""
    small = Programme(moments, room=room)
    small.solve(points)
    if not small.is_feasible:
        return None
    support = sorted(small.support, key=lambda point: list(map(near, point)))
    draws = [dict(zip(small.names, point, strict=True)) for point in support]
    value, rows = Evaluation({}), [[Fraction(1)] * (len(support) + 1)]
    with suppress(Invalid, NoValue):
        for i, h in enumerate(small.h):
            if moments.rows[i].op == "=" or not small.simplex.is_slack(i):
                rows.append([*(value(h, draw) for draw in draws), Fraction(0)])  # type: ignore[list-item]
        if weights := exact_solution(rows):
            atoms = zip(support, weights, strict=True)
            return JointLaw(tuple(small.names), tuple(atom for atom in atoms if atom[1] != 0))
    return None


def examples_near(programme: Programme) -> Iterator[Example]:
    """Laws that come ever closer to the best one. The caller checks the hypotheses."""
    moments, seen = programme.moments, set()
    for digits, points in _roundings(programme):
        law = best_on(moments, points, room=Fraction(1, 10 ** (digits + 1)))
        if law and law not in seen:
            seen.add(law)
            yield Example(moments.lemma, moments.values, (law,))


def _roundings(programme: Programme) -> Iterator[tuple[int, list[Point]]]:
    marks = [programme.moments.landmarks[name] for name in programme.names]
    basis = [list(map(near, point)) for point in programme.basis]

    def points(digits: int) -> list[Point]:
        def choices(x: Fraction, known: list[Exact]) -> list[Exact]:
            nearest = min(known, key=lambda y: abs(near(y) - x))
            beside = [near(nearest) + Fraction(side, 10**digits) for side in (1, -1)]
            return list(dict.fromkeys([nearest, *around(x, digits), *beside]))[
                : 64 // len(marks) ** 2
            ]

        return [p for point in basis for p in product(*map(choices, point, marks))]

    guessed = [tuple(map(recognised, point, marks)) for point in basis]
    yield 1, programme.grid(0, most=12)
    yield 1, programme.grid(0, most=40)
    yield 1, points(1)
    yield programme.digits, [p for p in guessed if None not in p]  # type: ignore[misc]
    for digits in range(2, programme.digits + 4):
        yield digits, points(digits)
    yield programme.digits + 20, programme.basis
