"""Kolmogorov distances between samples, in which rounding error does not count.

Floating point smears an atom: a difference that is 0 comes out as ±1e-16. How far that can reach is
judged from the samples alone, in a way that no common change of scale or of location alters.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..simulate.sgd import Array

_OF_SPREAD = 1e-11  # cancellation may leave an error of this share of the law's spread
_OF_SIZE = 8  # and rounding one of this many times the precision of the numbers
_ISOLATION = 1e4  # an atom is this many times narrower than the room around it
_STRETCH = 32  # sorted values, of which `_excess` first looks at only one


class Distance(NamedTuple):
    least: float  #: if all differences that rounding could explain are due to it
    most: float  #: if only those within an isolated atom are


def spread_and_size(values: Array, tail: float) -> tuple[float, float]:
    """The width and the greatest size of the values, without this share at either end."""
    low, high = np.quantile(values, [tail, 1 - tail], method="nearest")
    return float(high - low), float(max(abs(low), abs(high)))


def resolution(rows: list[Any], tail: float) -> float:
    """How far apart rounding may put equal values in these samples of one coordinate."""
    precisions = [np.finfo(row.dtype).eps for row in rows if row.dtype.kind == "f"]
    if not precisions:
        return 0.0
    spread, size = spread_and_size(np.concatenate(rows, dtype=float), tail)
    return _OF_SPREAD * spread + _OF_SIZE * float(max(precisions)) * size


def distance(x: Array, y: Array, blur: float, doubt: float, step: float) -> Distance:
    """For sorted samples. An atom has a mass of `step` or more, and is at most `blur` wide."""
    least = _shifted(x, y, max(blur, doubt))
    x, y = x.copy(), y.copy()
    for low, high in _atoms(np.sort(np.concatenate([x, y]), kind="stable"), blur, step):
        for sample in (x, y):
            sample[sample.searchsorted(low) : sample.searchsorted(high, "right")] = low
    most = _shifted(x, y, 0.0)
    return Distance(min(least, most), most)


def _shifted(x: Array, y: Array, shift: float) -> float:
    """The greatest excess of either distribution function over the other, `shift` further on."""
    return max(_excess(x, y, shift), _excess(y, x, shift), 0.0)


def _excess(a: Array, b: Array, shift: float) -> float:
    """Of equal values in a, the last has the right count, and the greatest excess.

    From one value to the next it grows by at most 1/len(a). So most stretches need only one look.
    """

    def at(places: NDArray[np.intp]) -> Array:
        return (places + 1) / len(a) - b.searchsorted(a[places] + shift, "right") / len(b)

    starts = np.arange(0, len(a), _STRETCH)
    first = at(starts)
    likely = starts[first + _STRETCH / len(a) >= first.max()]
    places = np.add.outer(likely, np.arange(_STRETCH)).ravel()
    return float(at(places[places < len(a)]).max())


def _atoms(pooled: Array, blur: float, step: float) -> list[tuple[float, float]]:
    """The intervals that hold some of a sorted sample, are narrow, and lie far from the rest."""
    cells = int(1 / step) + 1
    grid = pooled[np.round((np.arange(cells) + 0.5) / cells * (len(pooled) - 1)).astype(int)]
    padded = np.concatenate([[-np.inf] * 2, grid, [np.inf] * 2])
    before, after = grid - padded[:-4], padded[4:] - grid
    found, free = [], 0
    for first in np.flatnonzero(np.diff(grid) <= blur).tolist():
        if first < free:
            continue
        widths = grid[first + 1 :] - grid[first]
        room = np.minimum(before[first], after[first + 1 :])
        fits = np.flatnonzero((widths <= blur) & (widths * _ISOLATION < room))
        if fits.size:
            last = first + 1 + int(fits[-1])
            fringe = min(blur, room[fits[-1]] / _ISOLATION)
            found.append((grid[first] - fringe, grid[last] + fringe))
            free = last + 1
    return found
