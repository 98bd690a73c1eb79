"""The triangular factor of a state, as formulas: the coordinates of each xᵢ in a frame.

The frame is orthonormal and starts with the signals. Row i has the overlaps sᵢⱼ, and then the
lower triangle tᵢₖ, so that q = ssᵀ + ttᵀ. `Overlaps.factor` has the numbers for an exact state.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache, reduce

from ..formula import Expr, formula, maximum, minimum, sign, sqrt, var
from .space import StateSpace
from .terms import ONE, ZERO, minus, plus, times

Row = Sequence[Expr]
_TINY = formula(Fraction(1, 10**300))  # A sum of squares below this may have underflowed.


@cache
def rows_of(space: StateSpace) -> tuple[tuple[Expr, ...], ...]:
    """The entries as variables, with 0 above the diagonal of t. A single pair has (s, t)."""
    if space.single:
        return ((var("s"), var("t")),)
    vectors, signals = range(1, space.vectors + 1), range(1, space.signals + 1)
    return tuple(
        (
            *(var(f"s{i}{j}") for j in signals),
            *(var(f"t{i}{k}") if k <= i else ZERO for k in vectors),
        )
        for i in vectors
    )


@cache
def places(space: StateSpace) -> dict[str, tuple[int, int]]:
    """The row and the column of each entry, by name."""
    return {
        entry.name: (i, j)
        for i, row in enumerate(rows_of(space))
        for j, entry in enumerate(row)
        if entry is not ZERO
    }


def definitions(space: StateSpace) -> dict[str, Expr]:
    """Each name that a formula of the state may use, in terms of the entries."""
    return _definitions(space, space.numbered)


@cache
def _definitions(space: StateSpace, numbered: bool) -> dict[str, Expr]:
    """`numbered` is for the cache, as spaces that differ only in that are equal."""
    rows = dict(zip(space.p, rows_of(space), strict=True))
    found = {
        entry.name: dot(rows[entry.a], rows[entry.b]) if entry.b in rows else var(entry.name)
        for entry in space.entries
    }
    if space.single:
        found |= {"r": sqrt(found["r2"]), "t": var("t")}
    for name, meaning in space.meanings.items():
        if name not in found and meaning.variables <= found.keys():
            found[name] = without_radius(meaning).subs(found)
    return found


def in_entries(expr: Expr, space: StateSpace) -> Expr:
    """A formula of the state in terms of the entries, which rounding has not mixed."""
    return without_radius(expr).subs(definitions(space))


def without_radius(expr: Expr) -> Expr:
    """The formula with r2 in the place of the square of r."""
    r = var("r")
    return expr.subs({r**2: var("r2"), r * r: var("r2")})


def dot(a: Row, b: Row, last: Expr = ONE) -> Expr:
    """The inner product, with the weight `last` on its last term."""
    *terms, final = (times(x, y) for x, y in zip(a, b, strict=True))
    return reduce(plus, [*terms, times(final, last)])


def vanishes(square: Expr) -> Expr:
    """In floating point, 1 if a sum of squares is 0 or too small to divide by, and otherwise 0."""
    return (1 + sign(_TINY - square)) * Fraction(1, 2)


def triangle(rows: Sequence[Row], last: Expr = ONE) -> list[Row]:
    """The lower triangle with the same inner products as these rows, by Householder's reflections.

    There are more columns than rows, and the last is in units of √last. In floating point, rows
    that are equal or opposite stay so exactly, and so do columns of zeros at the end.
    """
    first, *others = rows
    norm, side = sqrt(dot(first, first, last)), sign(first[0])

    def along_normal(row: Row) -> Expr:
        """The inner product with first + side·norm·e₁, which is normal to the mirror."""
        return dot(first, row, last) + side * norm * row[0]

    column, rest = [], []
    for row in others:
        share = along_normal(row) / (along_normal(first) + vanishes(along_normal(first)))
        head, *tail = (minus(x, times(share, y)) for x, y in zip(row, first, strict=True))
        column.append(share * norm - side * head)
        rest.append(tail)
    return _bordered(norm, column, triangle(rest, last) if rest else [])


def cholesky(products: Sequence[Row]) -> list[Row]:
    """The lower triangle with these inner products, of which it reads the lower triangle.

    Where rounding has left them just outside the positive semidefinite matrices, it clips.
    """
    (square, *_), *others = products
    square = maximum(square, 0)
    column = []
    for i, row in enumerate(others, 1):
        room = sqrt(maximum(row[i], 0))
        entry = row[0] * (1 - vanishes(square)) / (sqrt(square) + vanishes(square))
        column.append(maximum(-room, minimum(entry, room)))
    rest = [
        [row[j + 1] - column[i] * column[j] for j in range(i + 1)] for i, row in enumerate(others)
    ]
    return _bordered(sqrt(square), column, cholesky(rest) if rest else [])


def _bordered(corner: Expr, column: Row, below: Sequence[Row]) -> list[Row]:
    """A lower triangle from its first column and the triangle beside that."""
    top = [corner] + [ZERO] * len(column)
    return [top, *([head, *tail] for head, tail in zip(column, below, strict=True))]
