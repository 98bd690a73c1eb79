"""A confidence interval for the mean of a bounded variable, however often one looks at the data."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError
from .confidence import checked_miss, checked_sample

_STAKES = np.array([1, 0.85, 0.7, *0.5 ** np.arange(1, 8, 0.5)])[:, None]
_CELLS = 2**14


def betting_interval(
    sample: ArrayLike, low: float, high: float, miss: float
) -> tuple[float, float]:
    """Bounds on EX from independent copies of X in [low, high].

    The intervals of a growing sample all hold together, but with probability `miss`. They adapt to
    the variance, so a generous range costs little.

    >>> low, high = betting_interval([0, 1] * 500, 0, 1, miss=1e-6)
    >>> bool(0.4 < low < 0.5 < high < 0.6)
    True
    """
    draws, miss, width = checked_sample(sample, "The sample"), checked_miss(miss), high - low
    if not 0 < width < np.inf:
        raise InputError(f"The range is [{low}, {high}]. Give finite ends, the lower one first.")
    if draws.min() < low or draws.max() > high:
        raise InputError(f"The sample does not lie in [{low}, {high}]. Widen the range.")
    return (
        low + width * _lower_bound((draws - low) / width, miss / 2),
        high - width * _lower_bound((high - draws) / width, miss / 2),
    )


def _lower_bound(x: NDArray[np.float64], miss: float) -> float:
    """A gambler who stakes the share f on each x/m ends with Π(1 − f + f·x/m).

    At m = EX that is a martingale, and so is its average over the stakes. By Ville's inequality
    the average ever reaches 1/miss with probability at most `miss`, and it falls as m grows.
    Rounding x down to a grid only lowers it, and bounds the work.
    """
    values, counts = np.unique(np.floor(x * _CELLS) / _CELLS, return_counts=True)
    excluded, kept = 0.0, float(x.mean())
    for _ in range(24 if kept else 0):
        m = (excluded + kept) / 2
        with np.errstate(divide="ignore"):
            wealth = np.log(1 - _STAKES + _STAKES * (values / m)) @ counts
        if np.logaddexp.reduce(wealth) >= np.log(_STAKES.size / miss):
            excluded = m
        else:
            kept = m
    return excluded
