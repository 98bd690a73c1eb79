"""Random draws in lanes, exact in law up to the rounding of doubles.

The C library's log, expm1, sin and cos take one number at a time. The versions here are
polynomials on a reduced range, good to a few units in the last place, and take all lanes at once.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial
from numpy.typing import NDArray

from ...model import Design
from .lanes import REAL, WORD, Value, Variable, fma, loop, sqrt

_LOG_2 = math.log(2)
_ROUNDER = 1.5 * 2.0**52  # Added to a double, it leaves the nearest integer in the last bits.


def _bits(x: float) -> int:
    return int(np.float64(x).view(np.int64))


def _series(x: Value, taylor: Callable[[int], float], on: tuple[float, float], terms: int) -> Value:
    """Σ taylor(j)·xʲ for x in a range, where Chebyshev's economisation makes `terms` enough."""
    head = np.array([taylor(j) for j in range(terms)])
    tail = Polynomial([0] * terms + [taylor(j) for j in range(terms, 2 * terms)])
    folded = tail.convert(domain=on, kind=Chebyshev).truncate(terms).convert(kind=Polynomial)
    *lower, top = (head + folded.coef).tolist()
    total = x.like(top)
    for coefficient in reversed(lower):
        total = fma(total, x, coefficient)
    return total


def log(x: Value) -> Value:
    """For a positive, normal x = 2ⁿm with 1/√2 ≤ m < √2: n·log 2 + 2·atanh((m − 1)/(m + 1))."""
    low = _bits(math.sqrt(0.5))
    shifted = x.bits_as(WORD) + (_bits(1.0) - low)
    n = ((shifted >> 52) | _bits(2.0**52)).bits_as(REAL) - (2.0**52 + 1023)
    m = ((shifted & (2**52 - 1)) + low).bits_as(REAL)
    z = (m - 1.0) / (m + 1.0)
    return fma(n, _LOG_2, z * _series(z * z, lambda j: 2 / (2 * j + 1), (0, 0.0295), 7))


def expm1(x: Value) -> Value:
    """For x ≤ 0, as x = n·log 2 + y with |y| ≤ (log 2)/2: 2ⁿ(eʸ − 1) + (2ⁿ − 1)."""
    x = (x > -50.0).choose(x, -50.0)
    rounded = fma(x, 1 / _LOG_2, _ROUNDER)
    y = fma(rounded - _ROUNDER, -_LOG_2, x)
    power = ((rounded.bits_as(WORD) << 52) + _bits(1.0)).bits_as(REAL)
    series = y * _series(y, lambda j: 1 / math.factorial(j + 1), (-_LOG_2 / 2, _LOG_2 / 2), 11)
    return fma(power, series, power - 1.0)


def cos_sin(x: Value) -> tuple[Value, Value]:
    """For |x| ≤ π/4."""
    square, on = x * x, (0, math.pi**2 / 16)
    cos = _series(square, lambda j: (-1) ** j / math.factorial(2 * j), on, 7)
    sin = _series(square, lambda j: (-1) ** j / math.factorial(2 * j + 1), on, 7)
    return cos, x * sin


def _fraction(word: Value) -> Value:
    """The midpoint of the cell of (0, 1) that the top 52 bits number."""
    return ((word >> 12) | _bits(1.0)).bits_as(REAL) - (1 - 2.0**-53)


def seeded(seed: np.random.SeedSequence, runs: int) -> NDArray[np.uint64]:
    """The four words of each run's generator, in a column. Run i gets the same for any `runs`."""
    words = np.ones((4, runs), np.uint64)
    words[:3] = np.random.PCG64(seed).random_raw((runs, 3)).T
    return words


class Stream:
    """Doty-Humphrey's SFC64 generator, one in each lane."""

    def __init__(self, words: Sequence[Value]) -> None:
        self.state = [Variable(word.bits_as(WORD)) for word in words]

    def word(self) -> Value:
        a, b, c, counter = (part.get() for part in self.state)
        result = a + b + counter
        new = b ^ (b >> 11), c + (c << 3), ((c << 24) | (c >> 40)) + result, counter + 1
        for part, value in zip(self.state, new, strict=True):
            part.set(value)
        return result

    def log_uniform(self) -> Value:
        """Minus a standard exponential variable. It is never 0."""
        return log(_fraction(self.word()))

    def direction(self) -> tuple[Value, Value]:
        """A uniform point of the circle: an angle within π/4 of an axis that two bits choose."""
        word = self.word()
        cos, sin = cos_sin(fma(_fraction(word), math.pi / 2, -math.pi / 4))
        cos = (cos.bits_as(WORD) ^ (word << 63)).bits_as(REAL)
        swap = ((word & 2) << 61).bits_as(REAL) > 0.0
        return swap.choose(sin, cos), swap.choose(cos, sin)

    def normal(self) -> Value:
        """By the method of Box and Muller."""
        return sqrt(-2.0 * self.log_uniform()) * self.direction()[0]

    def gamma(self, shape: Value) -> Value:
        """For a shape of at least 1, by Marsaglia and Tsang's rejection method."""
        centre = shape - 1 / 3
        slope = 1.0 / sqrt(9.0 * centre)
        found = Variable(centre.like(0.0).spread())
        with loop(shape.builder) as go_on_if:
            before = [part.get() for part in self.state]
            waiting = found.get() <= 0.0
            x = self.normal()
            root = fma(slope, x, 1.0)
            cube = root * root * root
            level = 0.5 * x * x + centre * (1.0 - cube + log(cube))
            accepted = waiting & (root > 0.0) & (self.log_uniform() < level)
            found.set(accepted.choose(centre * cube, found.get()))
            # A lane that has its draw must not spend random numbers on its neighbours' retries.
            for part, old in zip(self.state, before, strict=True):
                part.set(waiting.choose(part.get(), old))
            go_on_if((waiting & ~accepted).anywhere())
        return found.get()


def measurement(stream: Stream, d: Value, design: Design) -> tuple[Value, Value, Value]:
    """u, v and ‖a‖² − u² − v², as in `reference.draw`.

    The share of ‖a‖² in the plane is Beta(1, (d − 2)/2), which is 1 − U^(2/(d − 2)). At d = 2 the
    exponent is infinite and the share is 1. A Gaussian a has an independent ‖a‖² ~ χ²(d).
    """
    square = 2.0 * stream.gamma(0.5 * d) if design.gaussian else d
    plane = -square * expm1(stream.log_uniform() * (2.0 / (d - 2.0)))
    radius = sqrt(plane)
    cos, sin = stream.direction()
    return radius * cos, radius * sin, square - plane
