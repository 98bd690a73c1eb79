"""Users' arrays, checked and put in double precision."""

import math
from typing import Any

import numpy as np
from scipy.sparse import issparse

from ..errors import InputError
from .solution import Array

MAX_ENTRIES = 2 * 10**8
TOLERANCE = 1e-10


def real_array(name: str, given: Any) -> tuple[Array, float]:
    """The array in doubles, and the relative rounding error of the type that it came in."""
    if math.prod(getattr(given, "shape", ())) > MAX_ENTRIES:
        raise InputError(
            f"{name} has more than {MAX_ENTRIES:,} entries. "
            "Use fewer rows, or pass them one at a time to solve_stream in Python."
        )
    if np.ma.is_masked(given):
        raise InputError(f"{name} has masked entries. Leave out those measurements.")
    try:
        array = given.toarray() if issparse(given) else np.asarray(given)
    except ValueError:
        raise InputError(f"The rows of {name} differ in length. Give a full array.") from None
    if array.dtype.kind == "c":
        mend = "Pass the magnitudes abs(b)." if name == "b" else "Give real data."
        raise InputError(f"{name} is complex, and this algorithm is for the real problem. {mend}")
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} holds {array.dtype.name}, not numbers. Give a real array.")
    rounding = np.finfo(array.dtype if array.dtype.kind == "f" else float).eps
    with np.errstate(over="ignore"):
        array = np.asarray(array, dtype=float, order="C")
    if not np.isfinite(array).all():
        where = np.argwhere(~np.isfinite(np.atleast_1d(array)))[0].tolist()
        found = "NaN" if np.isnan(np.atleast_1d(array)[tuple(where)]) else "an infinite value"
        raise InputError(f"{name} has {found} at index {where}. Remove or replace it.")
    return array, float(rounding)


def real_vector(name: str, given: Any) -> tuple[Array, float]:
    """As `real_array`, for a flat array, a row or a column."""
    array, rounding = real_array(name, given)
    if sum(length != 1 for length in array.shape) > 1:
        raise InputError(f"{name} has shape {array.shape}. Give one row or one column.")
    return array.ravel(), rounding


def checked_start(start: Any, d: int) -> Array:
    x = np.zeros(d) if start is None else real_vector("The start", start)[0]
    if x.size != d:
        raise InputError(f"The start has {x.size} entries, but x has {d}. Give one of that length.")
    return x.copy()


def checked_tolerance(tolerance: float | None, rounding: float) -> float:
    """By default 1e-10, or what the data's own rounding allows."""
    if tolerance is not None and not 0 < tolerance < 1:
        raise InputError(f"The tolerance {tolerance:g} is not between 0 and 1. Try 1e-8.")
    return tolerance or max(TOLERANCE, 8 * rounding)


def at_least(what: str, value: int, least: int) -> int:
    if not value >= least or value % 1:
        raise InputError(f"The {what} cannot be {value}. Give a whole number from {least} up.")
    return int(value)


def unit_rows(rows: Array) -> tuple[Array, Array]:
    """The rows scaled to norm 1, and their norms, at any scale. None of them may be zero."""
    largest = np.abs(rows).max(axis=-1, keepdims=True)
    scaled = rows / largest
    lengths = np.sqrt(np.vecdot(scaled, scaled))[..., None]
    scaled /= lengths
    return scaled, (largest * lengths)[..., 0]


def root(b: Any) -> Any:
    """The magnitudes, if b holds their squares."""
    return np.sqrt(np.maximum(b, 0))
