"""Polynomials on [−1, 1]ⁿ as arrays of floats, with one axis for each variable's powers."""

from functools import cache, lru_cache
from itertools import chain
from math import comb, prod

import numpy as np
from numpy.polynomial import polynomial
from numpy.typing import NDArray

from ..kernel.taylor import Model, Polynomial

Array = NDArray[np.float64]


def as_array(model: Model, most: int) -> Array | None:
    """The coefficients, unless there would be too many entries, or floats cannot hold them."""
    whole: Polynomial = sum(model.parts)
    shape = [max(int(d), 0) + 1 for d in whole.degrees()]
    if prod(shape) > most or (whole and not 1e-200 < model.size < 1e200):
        return None
    array, total = np.zeros(shape), sum(model.norms)
    if whole:
        short = max(total.bit_length() - 900, 0)
        shares = np.array([int(c) >> short for c in whole.coeffs()], np.float64) / (
            int(total) >> short
        )
        places = np.fromiter(map(int, chain.from_iterable(whole.monoms())), np.intp)
        array[tuple(places.reshape(-1, len(shape)).T)] = shares * float(model.size)
    return array


def along(matrix: Array, array: Array, axis: int) -> Array:
    """A linear map applied to one axis."""
    before, after = array.shape[:axis], array.shape[axis + 1 :]
    if prod(after) == 1:
        result = array.reshape(-1, array.shape[axis]) @ matrix.T
    else:
        result = matrix @ array.reshape(prod(before), -1, prod(after))
    return result.reshape(*before, -1, *after)


def half(array: Array, axis: int, side: int) -> Array:
    """The polynomial on the lower (−1) or upper (1) half of a variable's range."""
    return along(_halving(array.shape[axis] - 1, side), array, axis)


def bernstein(array: Array, degrees: tuple[int, ...]) -> Array:
    """The Bernstein coefficients of the terms up to the degrees."""
    array = array[tuple(slice(d + 1) for d in degrees)]
    for axis, d in enumerate(degrees):
        array = along(_to_bernstein(d)[:, : array.shape[axis]], array, axis) if d else array
    return array


def on_grid(array: Array) -> Array:
    """The values where each variable is −1, 0 or 1, or only ±1 if there are many."""
    points = (-1, 0, 1) if array.ndim < 5 else (-1, 1)
    for axis, n in enumerate(array.shape):
        array = along(_powers(points, n), array, axis) if n > 1 else array
    return array


def degrees_within(array: Array, tolerance: float) -> tuple[tuple[int, ...], float]:
    """Low degrees past which the terms add up to at most a tolerance, and that sum."""
    sizes, degrees = np.abs(array), []
    for masses in by_power(sizes):
        tails = np.cumsum(masses[:0:-1])
        degrees.append(int(np.count_nonzero(tails > tolerance / array.ndim)))
    kept = sizes[tuple(slice(d + 1) for d in degrees)]
    return tuple(degrees), float(sizes.sum() - kept.sum())


def by_power(sizes: Array) -> list[Array]:
    """For each variable, the sum of the entries that go with each of its powers."""
    found = []
    for n in sizes.shape:
        rows = sizes.reshape(n, -1)
        found.append(rows.sum(axis=1))
        sizes = rows.sum(axis=0)
    return found


def shares(array: Array, lowest: int) -> list[float]:
    """How much of the terms of some degree and higher is owed to each variable."""
    sizes = np.abs(array) * (_total_degrees(array.shape) >= lowest)
    return [float(masses @ np.arange(len(masses))) for masses in by_power(sizes)]


def minus(a: Array, b: Array) -> Array:
    difference = np.zeros(np.maximum(a.shape, b.shape))
    difference[tuple(map(slice, a.shape))] = a
    difference[tuple(map(slice, b.shape))] -= b
    return difference


@lru_cache(maxsize=64)
def _total_degrees(shape: tuple[int, ...]) -> NDArray[np.int_]:
    degrees: NDArray[np.int_] = np.indices(shape).sum(axis=0)
    return degrees


@cache
def _halving(degree: int, side: int) -> Array:
    powers = range(degree + 1)
    return np.array([[comb(k, j) * side ** (k + j) / 2**k for k in powers] for j in powers])


@cache
def _to_bernstein(degree: int) -> Array:
    columns = [
        polynomial.polymul(polynomial.polypow([-1, 1], k), polynomial.polypow([1, 1], degree - k))
        for k in range(degree + 1)
    ]
    binomials = np.array([[comb(degree, j)] for j in range(degree + 1)], np.float64)
    return np.array(columns, np.float64).T / binomials


@cache
def _powers(points: tuple[int, ...], count: int) -> Array:
    return np.vander(np.array(points, float), count, increasing=True)
