"""Finite-sample confidence bounds. Each one misses with probability at most `miss`."""

from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError

_LEAST_MISS = 1e-300  # Below this, floats lose their digits.
_MOST_TRIALS = 10**12


def bernstein_radius(variance: float, scale: float, n: int, miss: float) -> float:
    """How far the mean of n independent copies of X can be from EX.

    X must satisfy log E exp(l(X − EX)) ≤ l²V / (2(1 − K|l|)), with V = `variance`, K = `scale`.

    >>> round(bernstein_radius(1, 1, 10_000, miss=1e-6), 3)
    0.055
    """
    x = np.log(2 / checked_miss(miss)) / _count(n, "n", least=1)
    return float(np.sqrt(2 * _size(variance, "variance") * x) + _size(scale, "scale") * x)


def catoni_mean(
    sample: ArrayLike, square: float, miss: float, *, part_of: int | None = None
) -> tuple[float, float]:
    """An estimate of EX and its radius, from no more than EX² ≤ `square`: tails may be heavy.

    The function ψ(x) = x − x³/6, held constant beyond ±√2, has exp(±ψ(x)) ≤ 1 ± x + x²/2. So
    Markov's inequality puts the mean of ψ(lX)/l within l·EX²/2 + log(2/miss)/(nl) of EX.

    If the sample is `part_of` n draws, the radius holds only for the mean of all the parts'
    estimates, weighted by their sizes.

    >>> estimate, radius = catoni_mean([0, 2] * 5000, square=2, miss=1e-6)
    >>> round(float(estimate), 2), round(float(radius), 2)
    (1.0, 0.08)
    """
    draws, miss = checked_sample(sample, "The sample"), checked_miss(miss)
    square = _size(square, "square")
    if square in (0, np.inf):
        return float(draws.mean()), square
    n = draws.size if part_of is None else _count(part_of, "part_of", least=draws.size)
    l = np.sqrt(2 * np.log(2 / miss) / n) / np.sqrt(square)
    x = l * draws
    x.clip(-np.sqrt(2), np.sqrt(2), out=x)
    return float((x.sum() - np.einsum("i,i", x * x, x) / 6) / (x.size * l)), float(l * square)


def clopper_pearson(successes: int, n: int, miss: float) -> tuple[float, float]:
    """The exact interval for a probability, from the successes in n independent trials.

    Its ends are found from the binomial tails themselves. SciPy's inverses of them can fail.

    >>> [round(float(end), 3) for end in clopper_pearson(50, 100, miss=0.05)]
    [0.398, 0.602]
    """
    from scipy.special import betainc, betaincc

    k, n = _count(successes, "successes", least=0), _count(n, "n", least=0)
    if k > n:
        raise InputError(f"There are {k} successes in {n} trials. Give the successes first.")
    if n > _MOST_TRIALS:
        raise InputError("There are more than 1e12 trials. Use dkw_radius or bernstein_radius.")
    rounding = 1e-9 + 1e-15 * n  # allowed for in a tail, relative to its size
    tail = checked_miss(miss) / 2 * (1 - rounding)
    low = _last(lambda p: betainc(k, n - k + 1, p) <= tail, 0.0, k / n) if k else 0.0
    high = _last(lambda p: betaincc(k + 1, n - k, p) <= tail, 1.0, k / n) if k < n else 1.0
    return low, high


def _last(is_excluded: Callable[[float], bool], excluded: float, kept: float) -> float:
    """The last float that is excluded, on the way from one that is to one that is not."""
    while (middle := (excluded + kept) / 2) not in (excluded, kept):
        if is_excluded(middle):
            excluded = middle
        else:
            kept = middle
    return excluded


def dkw_radius(n: int, miss: float) -> float:
    """How far the empirical distribution function of n draws can be from the true one.

    >>> round(dkw_radius(10_000, miss=0.05), 4)
    0.0136
    """
    return float(np.sqrt(np.log(2 / checked_miss(miss)) / (2 * _count(n, "n", least=1))))


def checked_miss(miss: Any) -> float:
    if not (isinstance(miss, Real) and _LEAST_MISS <= float(miss) < 1):
        raise InputError(
            f"miss is {miss!r}. Give a probability below 1 and from {_LEAST_MISS} up, such as 1e-6."
        )
    return float(miss)


def checked_sample(sample: Any, name: str) -> NDArray[np.float64]:
    """One row of finite draws. A column is taken for a row."""
    try:
        draws = np.atleast_1d(np.squeeze(np.asarray(sample, dtype=float)))
    except (TypeError, ValueError):
        raise InputError(f"{name} is not a sample. Give an array of numbers.") from None
    if draws.ndim != 1 or not draws.size:
        raise InputError(f"{name} has the shape {draws.shape}. Give one row of draws.")
    if not np.isfinite(draws).all():
        raise InputError(f"{name} holds nan or inf. Give finite draws.")
    return draws


def _count(value: Any, name: str, least: int) -> int:
    """A whole number, which may be written as a float such as 1e6."""
    if not (isinstance(value, Real) and least <= float(value) < np.inf and value % 1 == 0):
        raise InputError(f"{name} is {value!r}. Give a whole number from {least} up.")
    return int(float(value))


def _size(value: Any, name: str) -> float:
    if not (isinstance(value, Real) and float(value) >= 0):
        raise InputError(f"{name} is {value!r}. Give a number from 0 up.")
    return float(value)
