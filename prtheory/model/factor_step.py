"""The step of `Transition` as formulas for the next triangular factor. Both chains evaluate them.

A step sees a measurement through its coordinates in the factor's frame, and through the squared
length of the rest. So it costs the same in every dimension, and nothing cancels near a solution.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from ..formula import Expr, formula, sqrt, var
from .factor import Row, dot, places, rows_of, triangle, vanishes
from .model import Model
from .space import StateSpace
from .terms import ONE, ZERO, minus, plus, times
from .transition import Transition

REST = var("‖rest of a‖²")


@dataclass(frozen=True)
class FactorStep:
    """Set the `sums` to 0, replace them once for each measurement, and then compute `moved`.

    A measurement is the noise z, `coordinates` and `REST`. The coordinates are real, with two for a
    complex one. Those past the dimension of the space are 0.
    """

    coordinates: tuple[str, ...]
    sums: dict[str, Expr]  #: from the factor, the sums so far and a measurement; none if no batch
    moved: dict[str, Expr]  #: each entry of the next factor, from the sums or the one measurement


@lru_cache(maxsize=64)
def factor_step(model: Model, d: int) -> FactorStep:
    model = model.in_dimension(d)
    transition, space = Transition(model.with_gradients(model.rules)), model.space
    vectors, batch = _in_real_frame(space), model.update.batch
    size = len(vectors[0])
    # Within a batch, the measurements so far have added a direction to the frame for each vector.
    a = [var(f"a #{j}") for j in range(size if batch == 1 else size + space.vectors)]
    coordinates = tuple(each.name for each in a)
    fields, turned = _seen(space, vectors, a[:size])

    # What one measurement adds to each −Gᵢ/d. The last column is in units of √REST.
    lengths = [push.subs(fields) * Fraction(-1, d * batch) for push in transition.pushes]
    shares = [[times(length, x) for x in (*turned, *a[size:], ONE)] for length in lengths]
    if batch == 1:
        return FactorStep(coordinates, {}, _moved(transition, d, shares, REST))

    totals = [
        [var(f"sum #{i},{j}") if j <= size + i else ZERO for j in range(len(a))]
        for i in range(space.vectors)
    ]
    added = [_added([*total, ZERO], share) for total, share in zip(totals, shares, strict=True)]
    sums = {
        name.name: new
        for total, row in zip(totals, _triangular_from(size, added, REST), strict=True)
        for name, new in zip(total, row, strict=True)
        if name is not ZERO
    }
    return FactorStep(coordinates, sums, _moved(transition, d, totals, ONE))


def _in_real_frame(space: StateSpace) -> Sequence[Row]:
    """Each vector's coordinates. A complex one has s and t as real parts, by choice of phases."""
    if space.complex:
        ((s, t),) = rows_of(space)
        return [(s, ZERO, t, ZERO)]
    return rows_of(space)


def _seen(space: StateSpace, vectors: Sequence[Row], a: Row) -> tuple[dict[Expr, Expr], Row]:
    """The fields, and the coordinates of what a push multiplies: a, or if complex sign(p)·a."""
    if not space.complex:
        values = [*(dot(x, a) for x in vectors), *a[: space.signals]]
        return dict(zip(space.fields, values, strict=True)), a
    (x,), (p, y) = vectors, space.fields
    real, imaginary = dot(x, a), -dot(x, [*a[1:], ZERO])
    square = real * real + imaginary * imaginary
    scale = 1 / (sqrt(square) + vanishes(square))
    cos, sin = (real + vanishes(square)) * scale, imaginary * scale
    turned = []
    for u, v in (a[:2], a[2:]):
        turned += [cos * u - sin * v, cos * v + sin * u]
    return {p: sqrt(square), y: sqrt(dot(a[:2], a[:2]))}, turned


def _moved(transition: Transition, d: int, moves: Sequence[Row], last: Expr) -> dict[str, Expr]:
    """The factor of the vectors xᵢ − (kᵢ·xᵢ + Gᵢ)/d, from the coordinates `moves` of −Gᵢ/d."""
    space, rows = transition.space, []
    for vector, move in zip(_in_real_frame(space), moves, strict=True):
        x = [*vector] + [ZERO] * (len(move) - len(vector))
        shrink = times(transition.shrink(dot(move, x) * -d), formula(Fraction(1, d)))
        change = [minus(by, times(shrink, at)) for by, at in zip(move, x, strict=True)]
        rows.append(_added(x, change))
    if space.complex:  # The frame turns, so that the overlap is real again.
        rows = [[sqrt(dot(row[:2], row[:2])), *row[2:]] for row in rows]
    rows = _triangular_from(space.signals, rows, last)
    if space.spherical:
        rows = [[times(x, 1 / sqrt(dot(row, row))) for x in row] for row in rows]
    return {name: rows[i][j] for name, (i, j) in places(space).items()}


def _added(a: Row, b: Row) -> Row:
    return [plus(x, y) for x, y in zip(a, b, strict=True)]


def _triangular_from(start: int, rows: Sequence[Row], last: Expr) -> list[Row]:
    """The rows, with a triangle in the place of the columns from `start` on."""
    tails = triangle([row[start:] for row in rows], last)
    return [[*row[:start], *tail] for row, tail in zip(rows, tails, strict=True)]
