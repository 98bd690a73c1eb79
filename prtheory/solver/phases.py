"""Signs, which for complex numbers are phases, and estimates whose global sign means nothing."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .solution import Array

TINY = 1e-300  #: to divide a complex number by much less overflows, however small it is


def with_signs(sizes: Any, z: Any) -> Array:
    """The numbers of these sizes that are nearest to z, or to each of its columns."""
    if z.dtype.kind == "c":
        signs = np.sign(z)
        return np.asarray(sizes * np.where(signs == 0, 1, signs).T).T
    return np.asarray(np.copysign(sizes, z.T).T)


def aligned(x: Array, guide: Array) -> Array:
    """x with the global sign or phase that brings it nearest to the guide, along the last axis."""
    return x * with_signs(1.0, np.vecdot(x, guide)[..., None])


def distance(x: Any, y: Any) -> Any:
    """The least ‖x − cy‖ with |c| = 1, along the last axis. For real vectors c is 1 or −1.

    >>> float(distance([3, 4], [-3, -4]))
    0.0
    """
    x, y = np.asarray(x), np.asarray(y)
    gap = x - aligned(y, x)
    return np.sqrt(np.vecdot(gap, gap).real)


def majority(estimates: Array) -> Array:
    """The row with the smallest ball around it that holds most of the rows, in `distance`.

    If most rows are within ε of x*, that ball has radius at most 2ε and holds one of them. So the
    winner is within 3ε.

    >>> import numpy as np
    >>> winner = majority(np.array([[1.0, 2.0], [-1.0, -2.0], [9.0, 0.0]]))
    >>> abs(winner).tolist()
    [1.0, 2.0]
    """
    scaled = _near_one(estimates)
    radii = np.sort([distance(x, scaled) for x in scaled])[:, len(scaled) // 2]
    winner: Array = estimates[np.argmin(radii)].copy()
    return winner


def oriented(x: Array, start: Array) -> Array:
    """A complex x at the phase that is nearest to the start or, without one, to real."""
    if not np.iscomplexobj(x):
        return x
    scaled = _near_one(x)
    overlap = np.vdot(scaled, _near_one(start)) or np.sqrt(scaled @ scaled).conj()
    return x * with_signs(1.0, overlap)


def gaussian(rng: np.random.Generator, shape: Any, dtype: DTypeLike) -> Array:
    """Real or complex normal numbers with a uniform sign and E|g|² = 1."""
    real = rng.standard_normal(shape)
    if np.issubdtype(dtype, np.complexfloating):
        return np.asarray((real + 1j * rng.standard_normal(shape)) / np.sqrt(2))
    return np.asarray(real)


def fewest_rows(d: int, dtype: DTypeLike) -> int:
    """The number of random rows that determine every x."""
    if np.issubdtype(dtype, np.complexfloating):
        return max(4 * d - 4, 1)
    return 2 * d - 1


def _near_one(x: Array) -> Array:
    """Scaled so that products of its entries neither overflow nor vanish."""
    return x / max(np.abs(x).max(), TINY)
