"""Finite-sample confidence bounds. Each one misses with probability at most `miss`."""

import numpy as np
from numpy.typing import NDArray


def bernstein_radius(variance: float, scale: float, n: int, miss: float) -> float:
    """How far the mean of n independent copies of X can be from EX.

    X must satisfy log E exp(l(X − EX)) ≤ l²V / (2(1 − K|l|)), with V = `variance`, K = `scale`.
    """
    x = np.log(2 / miss) / n
    return float(np.sqrt(2 * variance * x) + scale * x)


def catoni_mean(sample: NDArray[np.float64], square: float, miss: float) -> tuple[float, float]:
    """An estimate of EX and its radius, from no more than EX² ≤ `square`: tails may be heavy.

    The function ψ(x) = x − x³/6, held constant beyond ±√2, has exp(±ψ(x)) ≤ 1 ± x + x²/2. So
    Markov's inequality puts the mean of ψ(lX)/l within l·EX²/2 + log(2/miss)/(nl) of EX.
    """
    if square == 0:
        return float(sample.mean()), 0.0
    l = np.sqrt(2 * np.log(2 / miss) / (sample.size * square))
    x = np.clip(l * sample, -np.sqrt(2), np.sqrt(2))
    return float(np.mean(x - x * x * x / 6) / l), float(l * square)


def clopper_pearson(successes: int, n: int, miss: float) -> tuple[float, float]:
    """The exact interval for a probability, from the successes in n independent trials."""
    from scipy.special import betainccinv, betaincinv

    low = betaincinv(successes, n - successes + 1, miss / 2) if successes else 0.0
    high = betainccinv(successes + 1, n - successes, miss / 2) if successes < n else 1.0
    return float(low), float(high)


def dkw_radius(n: int, miss: float) -> float:
    """How far the empirical distribution function of n draws can be from the true one."""
    return float(np.sqrt(np.log(2 / miss) / (2 * n)))
