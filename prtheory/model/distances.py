"""Squared distances to sets of solutions, in the entries of `Overlaps.factor`.

Each is a sum of squares that all vanish on the set, so nothing cancels near it.
"""

from collections.abc import Iterable, Sequence
from functools import cache, reduce
from itertools import combinations, combinations_with_replacement
from operator import add

from ..formula import Expr, formula, maximum, minimum, sqrt
from ..formula.tree import folded
from .factor import rows_of
from .space import StateSpace
from .terms import ONE, ZERO, times

Row = tuple[Expr, ...]
Matrix = tuple[Row, ...]


def to_points(space: StateSpace, points: Iterable[Matrix]) -> Expr:
    """To the nearest of some matrices of overlaps sᵢⱼ.

    It takes a row for one vector after another. Choices that leave the same rows open share what
    follows, so K! permutations cost K·2ᴷ⁻¹ terms.
    """
    overlaps = [row[: space.signals] for row in rows_of(space)]

    @cache
    def nearest(rests: frozenset[Matrix]) -> Expr:
        following: dict[Row, set[Matrix]] = {}
        for rest in rests:
            following.setdefault(rest[0], set()).add(rest[1:])
        alike: dict[frozenset[Matrix], list[Row]] = {}
        for row in sorted(following, key=str):
            alike.setdefault(frozenset(following[row]), []).append(row)
        s = overlaps[-len(min(rests, key=len))]
        choices = [
            _total([_to_rows(s, rows), ZERO if () in after else nearest(after)])
            for after, rows in alike.items()
        ]
        return reduce(minimum, choices)

    return nearest(frozenset(points)) + _across(space)


def _to_rows(s: Row, rows: Sequence[Row]) -> Expr:
    """From one vector's overlaps to the nearest of some rows. The two rows ±c·eⱼ cost one term."""
    choices = []
    for row in rows:
        either = sum(c is not ZERO for c in row) == 1 and opposite(row) in rows
        if either and any(c.op == "neg" or c.value < 0 for c in row):
            continue
        gaps = [
            x if c is ZERO else (abs(x) if either else x) - c for x, c in zip(s, row, strict=True)
        ]
        choices.append(_squares(gaps))
    return reduce(minimum, choices)


def opposite(row: Row) -> Row:
    return tuple(c.args[0] if c.op == "neg" else -c for c in row)


def to_frames(space: StateSpace, square: Expr) -> Expr:
    """To the vectors in the span of the signals with sᵀs = square·I.

    It is Σ(σ − √square)² over the singular values of s, and the part across. With more than two
    signals that has no closed form, and this is an upper bound that is sharp near those vectors.
    """
    columns = list(zip(*rows_of(space), strict=True))[: space.signals]
    length = square if square is ONE else sqrt(square)
    if space.signals == 1:
        return (sqrt(_squares(columns[0])) - length) ** 2 + _across(space)
    if space.signals == 2:
        u, v = columns
        uu, vv, uv = _squares(u), _squares(v), _dot(u, v)
        minors = [u[i] * v[j] - u[j] * v[i] for i, j in combinations(range(space.vectors), 2)]
        product = abs(minors[0]) if len(minors) == 1 else sqrt(_squares(minors))  # σ₁·σ₂
        total = uu + vv + 2 * product  # (σ₁ + σ₂)²
        gap = ((uu - vv) ** 2 + 4 * uv**2) / maximum(total, formula("1e-100"))  # (σ₁ − σ₂)²
        return ((sqrt(total) - folded(2 * length)) ** 2 + gap) / 2 + _across(space)
    diagonal = _squares(_squares(u) - square for u in columns)
    others = _squares(_dot(u, v) for u, v in combinations(columns, 2))
    misfit = diagonal + 2 * others  # Σ(σ² − square)²
    least = sqrt(maximum(square - sqrt(misfit), 0))  # No σ is smaller.
    return misfit / (least + length) ** 2 + _across(space)


def to_plane(space: StateSpace, equations: Matrix) -> Expr:
    """To the vectors that solve some linear equations.

    An equation has a coefficient for each xᵢ and each x*ⱼ. Those of the xᵢ must be orthogonal to
    those of every other equation.
    """
    terms = []
    for equation in equations:
        misfit = _squares(_dot(equation, column) for column in _columns_with_signals(space))
        weight = folded(_squares(equation[: space.vectors]))
        terms.append(misfit if weight is ONE else misfit / weight)
    return _total(terms)


def misfit_of_forms(space: StateSpace, forms: Iterable[dict[tuple[int, int], Expr]]) -> Expr:
    """The squared Frobenius norms of the matrices of some quadratic forms in a.

    A form has a coefficient for the product of any two fields, which it names by their places.
    """
    columns = _columns_with_signals(space)

    def entry(form: dict[tuple[int, int], Expr], u: Row, v: Row) -> Expr:
        products = [
            times(u[i], v[i]) if i == j else times(formula("1/2"), _dot((u[i], u[j]), (v[j], v[i])))
            for i, j in form
        ]
        return _dot(tuple(form.values()), products)

    return _total(
        times(formula(1 if j == k else 2), _squares([entry(form, columns[j], columns[k])]))
        for form in forms
        for j, k in combinations_with_replacement(range(len(columns)), 2)
    )


def _columns_with_signals(space: StateSpace) -> list[Row]:
    """One coordinate of all the vectors and signals, for each coordinate."""
    places = range(space.signals + space.vectors)
    signals = [[ONE if j == k else ZERO for k in places] for j in range(space.signals)]
    return list(zip(*rows_of(space), *signals, strict=True))


def _across(space: StateSpace) -> Expr:
    return _squares(t for row in rows_of(space) for t in row[space.signals :])


def _dot(u: Sequence[Expr], v: Sequence[Expr]) -> Expr:
    return _total(times(a, b) for a, b in zip(u, v, strict=True))


def _squares(terms: Iterable[Expr]) -> Expr:
    return _total(term**2 for term in terms if term is not ZERO)


def _total(terms: Iterable[Expr]) -> Expr:
    return reduce(add, [term for term in terms if term is not ZERO] or [ZERO])
