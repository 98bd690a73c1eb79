"""The places where a function changes sign, on many rows of points at once."""

from collections.abc import Callable
from typing import Any

import numpy as np

Array = Any
OnRows = Callable[[Array, Array], Array]  #: a function of a table of points and of their rows

_PAIR = np.array([[0], [1]])


def zeros_between(f: OnRows, points: Array, count: int, bits: int, is_rounding: OnRows) -> Array:
    """A zero between each two points where f changes sign. Rows are padded with their start.

    The `count` rows may share one row of points. A zero is found to so many bits of the distance
    between its two points, or to the last bit.
    """
    rows = np.arange(count)[:, None]
    values = f(points, rows)
    points = np.broadcast_to(points, values.shape)
    change = (values[:, 1:] > 0) != (values[:, :-1] > 0)
    if change.sum(axis=1).max() > 8:  # So many may be noise, and a cut at each would be slow.
        noise = is_rounding(points, rows)
        change &= ~(noise[:, 1:] & noise[:, :-1])
    row, column = np.nonzero(change)
    pairs = row, column + _PAIR
    zeros = np.repeat(points[:, :1], change.sum(axis=1).max(), axis=1)
    found = _narrowed(f, row, points[pairs], values[pairs], bits)
    zeros[row, change.cumsum(axis=1)[row, column] - 1] = found
    return zeros


@np.errstate(all="ignore")
def _narrowed(f: OnRows, row: Array, ends: Array, values: Array, bits: int) -> Array:
    """The upper end of each bracket, once it is narrow.

    A round probes beside the secant's zero, which is near a smooth zero, and beside the ends, where
    a jump has often been found before. Either squares the width, and the middle at least halves it.
    """
    found, live = ends[1].copy(), np.arange(len(row))
    last_bit = np.spacing(abs(ends).max(axis=0))
    goal = np.maximum((ends[1] - ends[0]) * 2.0**-bits, last_bit)
    while (going := ends[1] - ends[0] > goal[live]).any():
        if not going.all():
            live, ends, values = live[going], ends[:, going], values[:, going]
        (low, high), width = ends, ends[1] - ends[0]
        secant = low + width * (values[0] / (values[0] - values[1]))
        near = np.maximum(width * np.minimum(width, 0.25) / 2, last_bit[live])
        least, middle, most = low + near, low + width / 2, high - near
        a, b = np.fmin(np.fmax([secant - near, secant + near], least), most)
        ordered = np.minimum(a, middle), np.minimum(np.maximum(a, middle), b), np.maximum(b, middle)
        points = np.array([low, least, *ordered, most, high])
        levels = np.concatenate([values[:1], f(points[1:-1], row[live]), values[1:]])
        first = ((levels[1:] > 0) != (levels[0] > 0)).argmax(axis=0)
        pairs = (first + _PAIR) * len(live) + np.arange(len(live))
        ends, values = points.take(pairs), levels.take(pairs)
        found[live] = ends[1]
    return found
