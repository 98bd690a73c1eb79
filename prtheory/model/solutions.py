"""The solutions of a model with several vectors or signals, as a set that has a distance.

Each kind of set is guessed from the exact fits that a descent finds. A guess stands only if it has
all those fits, and if its own points fit.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import combinations_with_replacement, permutations, product
from math import factorial
from operator import add

import numpy as np

from ..formula import Expr, derivative, evaluate, formula, sqrt
from ..formula.tree import meant
from . import distances
from .distances import Matrix
from .factor import rows_of
from .fits import Array, Fits
from .space import StateSpace
from .terms import ONE, ZERO


@dataclass(frozen=True)
class Solutions:
    error: Expr
    words: str
    example: Matrix | None = None  #: the overlaps sᵢⱼ of one, which lies in the signals' span


def solutions_of(fits: Fits) -> Solutions | None:
    found = fits.found()
    if not len(found):
        return None
    for kind in (_rearranged, _linear, _quadratic):
        for guess in kind(fits, found):
            if np.max(_error_at(fits.space, guess.error, found)) < 1e-6:
                return guess
    return None


def _error_at(space: StateSpace, error: Expr, vectors: Array) -> Array:
    entries = dict.fromkeys(error.variables, np.zeros(len(vectors)))
    for i, row in enumerate(rows_of(space)):
        entries |= {x.name: vectors[:, i, j] for j, x in enumerate(row[: space.signals + 1])}
    values: Array = evaluate(error, **entries)
    return values


def _rearranged(fits: Fits, found: Array) -> Iterator[Solutions]:
    """One fit, and those that differ from it in the order and the signs of the vectors."""
    space, count = fits.space, fits.space.vectors
    sizes = np.sort(abs(found).reshape(len(found), -1))
    if not np.allclose(sizes, sizes[0], atol=1e-2):
        return
    base = _exact_matrix(found[0, :, :-1])
    rows = [*base, *map(distances.opposite, base)]
    numbers = np.array([[*map(evaluate, row), 0] for row in rows])
    orders = np.array(list(permutations(range(count))))
    flips = np.array(list(product((0, count), repeat=count)))
    choices = (orders[:, None] + flips).reshape(-1, count)
    fitting = choices[fits.hold(numbers[choices])]
    points = {tuple(rows[i] for i in choice) for choice in fitting}
    if base not in points:
        return
    first = max(fitting, key=lambda choice: numbers[choice].tolist())
    example = tuple(rows[i] for i in first)
    words = f"the squared distance to {_described(example, points)}"
    yield Solutions(distances.to_points(space, points), words, example)


def _described(example: Matrix, points: set[Matrix]) -> str:
    count = len(example)
    are_signals = example == _diagonal(count, count, ONE)
    target = "the signals" if are_signals else f"the overlaps s = {[list(row) for row in example]}"
    if len(points) == 1:
        return target
    orders = set(permutations(example))
    signs = set(product(*({row, distances.opposite(row)} for row in example)))
    if points == orders:
        return f"{target}, up to the order of the vectors"
    if points == signs:
        return f"{target}, up to the sign of each vector"
    if points == {example, tuple(map(distances.opposite, example))}:
        return f"{target}, up to one sign"
    if len(points) == factorial(count) * 2**count:
        return f"{target}, up to the order and the signs of the vectors"
    return f"{target}, up to the {len(points)} choices of an order and signs that fit"


def _diagonal(rows: int, columns: int, entry: Expr) -> Matrix:
    return tuple(tuple(entry if i == j else ZERO for j in range(columns)) for i in range(rows))


def _linear(fits: Fits, found: Array) -> Iterator[Solutions]:
    """The vectors that solve some linear equations."""
    space, count = fits.space, fits.space.vectors
    equations = _equations(fits, found, list(space.fields))
    if not len(equations) or not equations[:, :count].any(axis=1).all():
        return
    misfits = [_combination(row, space.fields) for row in _exact_matrix(equations)]
    if not _implies_fit(fits, misfits):
        return
    for i in range(len(equations)):  # Gram-Schmidt on the coefficients of the vectors
        own = equations[i, :count]
        equations[i + 1 :] -= np.outer(equations[i + 1 :, :count] @ own / (own @ own), equations[i])
    least = np.linalg.lstsq(equations[:, :count], -equations[:, count:])[0].astype(float)
    yield Solutions(
        distances.to_plane(space, _exact_matrix(equations)),
        f"the squared distance to the vectors with {_stated(misfits)} for every a",
        _exact_matrix(least),
    )


def _quadratic(fits: Fits, found: Array) -> Iterator[Solutions]:
    """The vectors at which some quadratic forms in the p equal forms in the y."""
    space, count, fields = fits.space, fits.space.vectors, fits.space.fields
    kinds = range(count), range(count, len(fields))
    pairs = [pair for kind in kinds for pair in combinations_with_replacement(kind, 2)]
    terms = [fields[i] ** 2 if i == j else fields[i] * fields[j] for i, j in pairs]
    equations = _exact_matrix(_equations(fits, found, terms))
    misfits = [_combination(row, tuple(terms)) for row in equations]
    if not misfits or not _implies_fit(fits, misfits):
        return
    forms = [dict(zip(pairs, row, strict=True)) for row in equations]
    target = f"the vectors with {_stated(misfits)} for every a"
    square = distances.opposite(equations[0])[-1]
    of_frames = {
        (i, j): ZERO if i != j else ONE if i < count else equations[0][-1] for i, j in pairs
    }
    if forms == [of_frames]:
        example = _diagonal(count, space.signals, _exact(evaluate(sqrt(square))))
        words = f"the squared distance to {target}"
        if space.signals > 2:
            words = f"an upper bound on {words}, which is sharp near them"
        yield Solutions(distances.to_frames(space, square), words, example)
    matrices = "matrix" if len(forms) == 1 else "matrices"
    words = f"the squared Frobenius norm of the {matrices} of {', '.join(map(str, misfits))}"
    signals = np.eye(count, space.signals + 1) * np.linalg.norm(found[0], axis=0)
    signals[:, -1] = 0
    yield Solutions(
        distances.misfit_of_forms(space, forms),
        words,
        _exact_matrix(signals[:, :-1]) if fits.hold(signals[None])[0] else None,
    )


def _equations(fits: Fits, found: Array, terms: list[Expr]) -> Array:
    """The combinations of the terms that are 0 at all the fits, in reduced echelon form."""
    fields = fits.fields(found)
    table = np.column_stack([evaluate(term, **fields).ravel() for term in terms])
    _, sizes, axes = np.linalg.svd(table, full_matrices=False)
    rows: Array = axes[sizes < 1e-6 * sizes[0]]
    for i in range(len(rows)):
        column = np.argmax(abs(rows[i:]).max(axis=0) > 1e-4)
        best = i + int(np.argmax(abs(rows[i:, column])))
        rows[[i, best]] = rows[[best, i]]
        pivot = rows[i] / rows[i, column]
        rows -= np.outer(rows[:, column], pivot)
        rows[i] = pivot
    return np.where(abs(rows) < 1e-7, 0, rows)


def _implies_fit(fits: Fits, misfits: list[Expr]) -> bool:
    """Whether the model fits wherever a descent makes all the misfits 0."""
    loss = reduce(add, [each**2 for each in misfits])
    solving = Fits(fits.space, [derivative(loss, p) for p in fits.space.p], loss).found()
    return bool(len(solving) and fits.hold(solving).all())


def _combination(coefficients: tuple[Expr, ...], terms: tuple[Expr, ...]) -> Expr:
    total = ZERO
    for c, term in zip(coefficients, terms, strict=True):
        if c is ZERO:
            continue
        negative = evaluate(c) < 0
        (size,) = distances.opposite((c,)) if negative else (c,)
        scaled = term if size is ONE else size * term
        if total is ZERO:
            total = -scaled if negative else scaled
        else:
            total = total - scaled if negative else total + scaled
    return total


def _stated(misfits: list[Expr]) -> str:
    return " and ".join(f"{each} = 0" for each in misfits)


def _exact_matrix(numbers: Array) -> Matrix:
    return tuple(tuple(_exact(x) for x in row) for row in numbers.tolist())


def _exact(number: float) -> Expr:
    """A simple fraction or the root of one, if the number is near it. Otherwise 12 digits."""
    for denominator, tolerance in ((12, 1e-5), (10**4, 1e-11)):
        plain, square = (Fraction(x).limit_denominator(denominator) for x in (number, number**2))
        if abs(plain - number) < tolerance:
            return formula(plain)
        if square and abs(square - number**2) < tolerance:
            return sqrt(square) if number > 0 else -sqrt(square)
    return formula(meant(float(f"{number:.12g}")))
