"""Users' arrays and options, checked."""

import math
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from ..errors import InputError
from .solution import Array

MAX_ENTRIES = 2 * 10**8
TOLERANCE = 1e-10


def check_size(name: str, entries: int) -> None:
    if entries > MAX_ENTRIES:
        raise InputError(
            f"{name} would take more than {MAX_ENTRIES:,} entries in memory. "
            "Use fewer rows, or pass them one at a time to solve_stream in Python."
        )


def numeric_array(name: str, given: Any) -> tuple[Any, float]:
    """The array, dense or in sparse rows, and the relative rounding error of its type.

    It is not copied, and its entries are not read.
    """
    if np.ma.is_masked(given):
        raise InputError(f"{name} has masked entries. Leave out those measurements.")
    if issparse(given) and given.ndim == 2:
        m, d = given.shape
        check_size(name, max(given.nnz, m, min(m, 10 * d) * d))  # The descent holds 10d dense rows.
        array = csr_array(given)
    else:
        check_size(name, math.prod(getattr(given, "shape", ())))
        try:
            array = given.toarray() if issparse(given) else np.asarray(given)
        except ValueError:
            raise InputError(f"The rows of {name} differ in length. Give a full array.") from None
    if array.dtype.kind not in "biufc":
        raise InputError(f"{name} holds {array.dtype.name}, not numbers. Give a numeric array.")
    rounding = np.finfo(array.dtype if array.dtype.kind in "fc" else float).eps
    return array, float(max(rounding, np.finfo(float).eps))


def double_type(array: Any) -> type:
    return complex if array.dtype.kind == "c" else float


def doubles(array: Any) -> Array:
    with np.errstate(over="ignore"):
        return np.asarray(array.toarray() if issparse(array) else array, dtype=double_type(array))


def check_finite(name: str, array: Array, first_row: int = 0) -> None:
    if not np.isfinite(array).all():
        where = np.argwhere(~np.isfinite(array))[0].tolist()
        found = "NaN" if np.isnan(array[tuple(where)]) else "an infinite value"
        where[0] += first_row
        raise InputError(f"{name} has {found} at index {where}. Remove or replace it.")


def checked_vector(name: str, given: Any) -> tuple[Array, float]:
    """A flat array, a row or a column in doubles, and the rounding error of its type."""
    array, rounding = numeric_array(name, given)
    if sum(length != 1 for length in array.shape) > 1:
        raise InputError(f"{name} has shape {array.shape}. Give one row or one column.")
    vector = doubles(array).ravel()
    check_finite(name, vector)
    return vector, rounding


def checked_magnitudes(given: Any) -> tuple[Array, float]:
    """As `checked_vector`. A complex b is real if only rounding says otherwise, as in z·conj(z)."""
    b, rounding = checked_vector("b", given)
    if b.dtype.kind != "c":
        return b, rounding
    if np.any(np.abs(b.imag) > 4 * rounding * np.abs(b.real)):
        raise InputError("b has imaginary parts, so it does not hold magnitudes. Pass abs(b).")
    return b.real.copy(), rounding


def checked_start(start: Any, d: int, dtype: type) -> Array:
    x = np.zeros(d) if start is None else checked_vector("The start", start)[0]
    if x.size != d:
        raise InputError(f"The start has {x.size} entries, but x has {d}. Give one of that length.")
    if dtype is complex:
        return x.astype(complex)
    if x.imag.any():
        raise InputError(
            "The start is complex, but the rows are real. Give a real start, or seek a complex x "
            "with --complex (complex=True in Python)."
        )
    return x.real.copy()


def checked_tolerance(tolerance: float | None, rounding: float) -> float:
    """By default 1e-10, or what the data's own rounding allows."""
    if tolerance is not None and not 0 < tolerance < 1:
        raise InputError(f"The tolerance {tolerance:g} is not between 0 and 1. Try 1e-8.")
    return tolerance or max(TOLERANCE, 8 * rounding)


def checked_max_error(max_error: float | None, tolerance: float) -> float:
    """By default the conditioning may cost half of the digits that the tolerance asks for."""
    if max_error is not None and not 0 < max_error < 1:
        raise InputError(f"The largest error {max_error:g} is not between 0 and 1. Try 1e-3.")
    return max_error or math.sqrt(max(tolerance, TOLERANCE))


def at_least(what: str, value: int, least: int) -> int:
    if not value >= least or value % 1:
        raise InputError(f"The {what} cannot be {value}. Give a whole number from {least} up.")
    return int(value)


def root(b: Any) -> Any:
    """The magnitudes, if b holds their squares."""
    return np.sqrt(np.maximum(b, 0))
