"""The functions of a formula, in lanes.

The C library's functions take one number at a time. The versions here are polynomials on a reduced
range, good to a few units in the last place, and take all lanes at once.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from .lanes import REAL, WORD, Lanes, fma, sqrt

SMALL = 0.15  #: the end of the range of `root_of_expm1_ratio`
_LOG_2 = math.log(2)
# The head is short, so that its whole multiples are exact.
_LOG_2_HEAD, _LOG_2_TAIL = 0.6931471803691238, 1.9082149292705877e-10
_ROUNDER = 1.5 * 2.0**52  # Added to a double, it leaves the nearest integer in the last bits.


def bits_of(x: float) -> int:
    return int(np.float64(x).view(np.int64))


def fraction(word: Lanes) -> Lanes:
    """The midpoint of the cell of (0, 1) that the top 52 bits number."""
    return ((word >> 12) | bits_of(1.0)).bits_as(REAL) - (1 - 2.0**-53)


def _series(x: Lanes, taylor: Callable[[int], float], on: tuple[float, float], terms: int) -> Lanes:
    """Σ taylor(j)·xʲ for x in a range, where Chebyshev's economisation makes `terms` enough."""
    return _horner(x, _economised(tuple(map(taylor, range(2 * terms))), on, terms))


@cache
def _economised(taylor: tuple[float, ...], on: tuple[float, float], terms: int) -> list[float]:
    tail = Polynomial([0] * terms + [*taylor[terms:]])
    folded = tail.convert(domain=on, kind=Chebyshev).truncate(terms).convert(kind=Polynomial)
    return [float(c) for c in np.add(taylor[:terms], folded.coef)]


def _horner(x: Lanes, coefficients: Sequence[float]) -> Lanes:
    """A long polynomial is split by parity, so that the processor can overlap the two halves."""
    if len(coefficients) > 10:
        first, *others = coefficients
        square = x * x
        return fma(fma(_horner(square, others[1::2]), x, _horner(square, others[::2])), x, first)
    *lower, top = coefficients
    total = x.like(top)
    for coefficient in reversed(lower):
        total = fma(total, x, coefficient)
    return total


def log(x: Lanes) -> Lanes:
    """For a positive, normal x = 2ⁿm with 1/√2 ≤ m < √2: n·log 2 + 2·atanh((m − 1)/(m + 1))."""
    low = bits_of(math.sqrt(0.5))
    shifted = x.bits_as(WORD) + (bits_of(1.0) - low)
    n = ((shifted >> 52) | bits_of(2.0**52)).bits_as(REAL) - (2.0**52 + 1023)
    m = ((shifted & (2**52 - 1)) + low).bits_as(REAL)
    z = (m - 1.0) / (m + 1.0)
    return fma(n, _LOG_2, z * _series(z * z, lambda j: 2 / (2 * j + 1), (0, 0.0295), 7))


def expm1(x: Lanes) -> Lanes:
    """For x ≤ 0, as x = n·log 2 + y with |y| ≤ (log 2)/2: 2ⁿ(eʸ − 1) + (2ⁿ − 1)."""
    x = (x < -50.0).choose(-50.0, x)
    rounded = fma(x, 1 / _LOG_2, _ROUNDER)
    y = fma(rounded - _ROUNDER, -_LOG_2, x)
    power = _two_to(rounded)
    return fma(power, _reduced_expm1(y), power - 1.0)


def _reduced_expm1(y: Lanes) -> Lanes:
    return y * _series(y, lambda j: 1 / math.factorial(j + 1), (-_LOG_2 / 2, _LOG_2 / 2), 11)


def root_of_expm1_ratio(x: Lanes) -> Lanes:
    """√((1 − e⁻ˣ)/x), for 0 ≤ x ≤ `SMALL`."""
    return _series(x, _of_the_root, (0, SMALL), 7)


@cache
def _of_the_root(j: int) -> float:
    """The square of the series is Σ (−x)ʲ/(j + 1)!, which gives each term from the earlier ones."""
    earlier = sum(_of_the_root(i) * _of_the_root(j - i) for i in range(1, j))
    return ((-1) ** j / math.factorial(j + 1) - earlier) / 2 if j else 1.0


def _two_to(rounded: Lanes) -> Lanes:
    """2ⁿ from n + `_ROUNDER`."""
    return ((rounded.bits_as(WORD) << 52) + bits_of(1.0)).bits_as(REAL)


def exp(x: Lanes) -> Lanes:
    """As x = n·log 2 + y. The power 2ⁿ comes in two halves, as it may be no normal double."""
    x = (x < -750.0).choose(-750.0, (x > 710.0).choose(710.0, x))
    n = fma(x, 1 / _LOG_2, _ROUNDER) - _ROUNDER
    y = fma(n, -_LOG_2_TAIL, fma(n, -_LOG_2_HEAD, x))
    half = fma(n, 0.5, _ROUNDER)
    other_half = n - (half - _ROUNDER) + _ROUNDER
    return (1.0 + _reduced_expm1(y)) * _two_to(half) * _two_to(other_half)


def tanh(x: Lanes) -> Lanes:
    below = expm1(-2.0 * abs(x))
    return (below / (2.0 + below)).instruction("copysign", x)


def erf(x: Lanes) -> Lanes:
    """For 0 ≤ x ≤ 6, −log erfc x is x(x + 3) times a polynomial in x/(x + 3). Beyond, erf is 1."""
    size = (abs(x) > 6.0).choose(6.0, abs(x))
    shifted = size + 3.0
    exponent = size * shifted * _horner(size / shifted, _erf_coefficients())
    return expm1(-exponent).instruction("copysign", x)


@cache
def _erf_coefficients() -> list[float]:
    import mpmath

    mp = mpmath.mp.clone()
    mp.dps = 30

    def wanted(w: Any) -> Any:
        x = 3 * w / (1 - w)
        return -mp.log(mp.erfc(x)) / (x * (x + 3))

    return [float(c) for c in reversed(mp.chebyfit(wanted, [0, mp.mpf(2) / 3], 20))]


def _power(x: Lanes, exponent: Lanes | float) -> Lanes:
    if isinstance(exponent, Lanes):
        return x.library("pow", exponent)
    if exponent < 0:
        return 1.0 / _power(x, -exponent)
    if exponent < 2:
        return x if exponent else x.like(1.0)
    root = _power(x, exponent // 2)
    return root * root * x if exponent % 2 else root * root


def _from_library(name: str) -> Callable[[Lanes], Lanes]:
    return lambda x: x.library(name)


_LIBRARY = "log sin cos tan asin acos atan sinh cosh erfc"

#: For `formula.numeric.function_of`, on trees whose only numbers are whole exponents. As in NumPy,
#: min and max pass on a nan.
ARITHMETIC: dict[str, Callable[..., Any]] = {
    **{name: _from_library(name) for name in _LIBRARY.split()},
    "Gamma": _from_library("tgamma"),
    "exp": exp,
    "tanh": tanh,
    "erf": erf,
    "add": Lanes.__add__,
    "sub": Lanes.__sub__,
    "mul": Lanes.__mul__,
    "div": Lanes.__truediv__,
    "neg": Lanes.__neg__,
    "pow": _power,
    "abs": abs,
    "sqrt": sqrt,
    "sign": lambda x: (x >= 0.0).choose(1.0, -1.0),
    "min": lambda x, y: (x <= y).choose(x, (y <= x).choose(y, math.nan)),
    "max": lambda x, y: (x >= y).choose(x, (y >= x).choose(y, math.nan)),
    "num": int,
    "var": lambda x: x,
}
