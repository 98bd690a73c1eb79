"""Dominance between samples, scipy.stats distributions and finite laws, from bands around F."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from .confidence import dkw_radius
from .dominance import dominance_gap
from .law import Law, Number, rational

Array = NDArray[np.float64]

_QUANTILES = 20_000  # of a distribution; between two of them its F is known by monotonicity alone
_ROUNDING = 1e-12  # allowed for each value of F in floating point


@dataclass(frozen=True)
class Comparison:
    """The least δ with X ⪰_δ Y lies in [low, high], except with probability `miss`."""

    verdict: Literal["holds", "refuted", "inconclusive"]
    low: float
    high: float
    miss: float


@dataclass(frozen=True)
class _Band:
    points: Array  #: between neighbours, F moves by little or not at all
    cdf: Callable[[Array], Array]
    draws: int = 0  #: the size of a sample


def compare(X: Any, Y: Any, *, delta: Number = 0, miss: float = 1e-6) -> Comparison:
    """Whether X ⪰_δ Y. Each is a sample of independent draws, a distribution or a `Law`.

    The verdict is "holds" only if the whole interval for the least δ lies at or below `delta`, and
    "refuted" only if it lies above. So samples can refute plain dominance but hardly confirm it.
    The two samples need not be independent of each other, and may have ties.
    """
    allowed = delta if isinstance(delta, float) else rational(delta)
    if not 0 <= allowed <= 1:
        raise InputError(f"delta is {delta}. Give a probability from 0 to 1.")
    if not 0 < miss < 1:
        raise InputError(f"miss is {miss}. Give a probability between 0 and 1, such as 1e-6.")
    if isinstance(X, Law) and isinstance(Y, Law):
        gap = dominance_gap(X, Y)
        holds = gap <= rational(delta)
        return Comparison("holds" if holds else "refuted", float(gap), float(gap), 0.0)
    F, G = _band(X, "X"), _band(Y, "Y")
    sizes = [band.draws for band in (F, G) if band.draws]
    radius = sum(dkw_radius(n, miss / len(sizes)) for n in sizes) + 2 * _ROUNDING
    grid = np.union1d(F.points, G.points)
    # From one grid point up to the next, F is at most its left limit at the next, and G is at
    # least its value at the first.
    most = np.append(F.cdf(np.nextafter(grid, -np.inf)), 1) - np.append(0, G.cdf(grid))
    low = max(0.0, float(np.max(F.cdf(grid) - G.cdf(grid))) - radius)
    high = min(1.0, float(np.max(most)) + radius)
    return Comparison(
        "holds" if high <= allowed else "refuted" if low > allowed else "inconclusive",
        low,
        high,
        miss if sizes else 0.0,
    )


def _band(source: Any, name: str) -> _Band:
    if isinstance(source, Law):
        values, levels = np.array(source.values, float), np.array([0, *source.levels], float)
        return _Band(values, lambda x: levels[np.searchsorted(values, x, "right")])
    if hasattr(source, "cdf"):
        return _distribution(source, name)
    try:
        sample = np.sort(np.atleast_1d(np.squeeze(np.asarray(source, dtype=float))))
    except (TypeError, ValueError):
        raise InputError(
            f"{name} is not a sample. Give an array of numbers, a Law or a SciPy distribution."
        ) from None
    if sample.ndim != 1 or not sample.size:
        raise InputError(f"{name} has the shape {sample.shape}. Give one row of draws.")
    if not np.isfinite(sample).all():
        raise InputError(f"{name} holds nan or inf. Give finite draws.")
    return _Band(sample, lambda x: np.searchsorted(sample, x, "right") / sample.size, sample.size)


def _distribution(source: Any, name: str) -> _Band:
    levels = (np.arange(_QUANTILES) + 0.5) / _QUANTILES
    try:
        points = np.unique(source.ppf(levels) if hasattr(source, "ppf") else source.icdf(levels))
    except (AttributeError, TypeError, ValueError):
        points = np.array([np.nan])
    if not np.isfinite(points).all():
        raise InputError(f"{name} has no quantiles. Give it valid parameters, as in stats.t(3).")
    # SciPy's newer discrete distributions interpolate F between the integers.
    if hasattr(source, "icdf") and np.any(source.pmf(points) > 0):
        return _Band(points, lambda x: source.cdf(np.floor(x)))
    return _Band(points, source.cdf)
