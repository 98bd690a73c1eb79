"""The states and dimensions at which the standard suite tries a model.

They are exact, and have no symmetry unless they are singular. None is a solution.
"""

from collections.abc import Callable
from fractions import Fraction
from itertools import product

from ..formula import Operand
from ..model import StateSpace

Point = dict[str, Operand]
_PAIRS = [(0.8, -0.6), (1, 0), (1.5, 0.3), (2, 2), (0.01, 0.003)]
_ON_THE_SPHERE = [(1, -0.6), (1, 0), (1, 0.3), (1, 0.9), (1, 0.003)]


def for_means(space: StateSpace) -> list[Point]:
    """The first are in few dimensions, where numerical integration is sharpest."""
    if space.single:
        pairs = 2 * (_ON_THE_SPHERE if space.spherical else _PAIRS)
        dimensions = (3, 2, 10, 3, 10, 100, 10, 100)
        return [_pair(space, *pair, d) for pair, d in zip(pairs, dimensions, strict=False)]
    room = space.signals + space.vectors
    return [
        {**_rank_one(space), "d": space.signals + 2},
        {**_general(space), "d": room + 1},
        *({**state, "d": room} for state in _inside(space)),
        {**_general(space), "d": 30},
    ]


def for_laws(space: StateSpace) -> list[Point]:
    """Small dimensions, where a slip of order 1/d shows, and singular states."""
    if space.single and space.spherical:
        return [_pair(space, 1, 0.3, 3), _pair(space, 1, -0.6, 20), _pair(space, 1, 0, 2)]
    if space.single:
        cases = [(1.5, 0.3, 3), (0.8, -0.6, 20), (2, 2, 2), (0, 0, 4)]
        return [_pair(space, *case) for case in cases]
    room = space.signals + space.vectors
    points = [
        {**_general(space), "d": room + 2},
        {**_rank_one(space), "d": space.signals + 1},
        *({**state, "d": room} for state in _inside(space)),
    ]
    if space.spherical:
        return points
    first = {entry.name: 0 for entry in space.entries if entry.a is space.p[0]}
    return [*points, {**_general(space), **first, "d": room}]


def _pair(space: StateSpace, r: float, s: float, d: int) -> Point:
    return {"r": r, "s": abs(s) if space.complex else s, "d": d}


def _overlaps(space: StateSpace) -> list[list[Fraction]]:
    """Irregular sᵢⱼ, whose rows have a squared norm below 0.4."""
    size = max(space.vectors, space.signals)
    return [
        [
            Fraction(round(((7 * i * i + 13 * i * j + 5 * j * j) % 23 - 9.5) * 6 / size), 100)
            for j in range(1, space.signals + 1)
        ]
        for i in range(1, space.vectors + 1)
    ]


def _general(space: StateSpace) -> Point:
    """A state of full rank: q − ssᵀ has a dominant diagonal."""
    s = _overlaps(space)

    def q(i: int, j: int) -> Fraction:
        if i == j:
            return Fraction(1) if space.spherical else Fraction(8 + i, 10)
        return round(_dot(s[i], s[j]) + Fraction((-1) ** (i + j), 5 * space.vectors), 2)

    return _named(space, s, q)


def _rank_one(space: StateSpace) -> Point:
    """The vectors take one direction across the signals. Off the sphere, they are all equal."""
    if not space.spherical:
        return _named(space, _overlaps(space)[:1] * space.vectors, lambda i, j: Fraction(9, 10))
    rows = [_unit(i, space.signals + 1, i % space.signals, -1) for i in range(space.vectors)]
    return _named(space, rows, lambda i, j: _dot(rows[i], rows[j]))


def _inside(space: StateSpace) -> list[Point]:
    """A state in the span of the signals, unless the sphere leaves only ±x* there."""
    size, s = space.signals, _overlaps(space)
    if space.spherical:
        if size == 1:
            return []
        s = [_unit(i, size, i % size, (i + 1) % size) for i in range(space.vectors)]
    return [_named(space, s, lambda i, j: _dot(s[i], s[j]))]


def _unit(number: int, size: int, first: int, second: int) -> list[Fraction]:
    """A row of norm 1 with two entries: (3/5, 4/5) for the number 0, then (4/5, 3/5), and so on."""
    row, a = [Fraction(0)] * size, number + 2
    row[first], row[second] = Fraction(a * a - 1, a * a + 1), Fraction(2 * a, a * a + 1)
    return row


def _named(space: StateSpace, s: list[list[Fraction]], q: Callable[[int, int], Fraction]) -> Point:
    vectors, signals = range(space.vectors), range(space.signals)
    return {
        **{f"q{i + 1}{j + 1}": q(i, j) for i, j in product(vectors, vectors) if i <= j},
        **{f"s{i + 1}{j + 1}": s[i][j] for i, j in product(vectors, signals)},
    }


def _dot(a: list[Fraction], b: list[Fraction]) -> Fraction:
    return sum(map(Fraction.__mul__, a, b), Fraction(0))
