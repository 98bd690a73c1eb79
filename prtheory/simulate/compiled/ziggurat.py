"""Standard normal numbers in lanes, by the ziggurat method of Marsaglia and Tsang.

Layers of equal area cover the graph of f(x) = exp(−x²/2). A random word picks a layer and a point
in it, which is kept if it lies under the graph. That is nearly always plain from its x alone.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .functions import bits_of, exp, fraction, log
from .lanes import REAL, WORD, Block, Lanes, Variable, each_set, loop, pairs_at, sqrt, when

LAYERS = 2048
#: The lowest layer is a rectangle up to here, and then the region under (x/TAIL)·f(x).
TAIL = 4.2170186
AREA = (TAIL + 1 / TAIL) * math.exp(-(TAIL**2) / 2)


def _widths() -> NDArray[np.float64]:
    """Of the layers from the bottom up, and then 0. The lowest counts as a rectangle."""
    found = [TAIL + 1 / TAIL, TAIL]
    while len(found) < LAYERS:
        top = math.exp(-(found[-1] ** 2) / 2) + AREA / found[-1]
        found.append(math.sqrt(-2 * math.log(top)))
    return np.array([*found, 0.0])


WIDTHS = _widths()  # Machine code holds its address.


def to_normals(row: Block) -> None:
    """Replace each random word in a row by a normal number, which depends on that word alone."""
    words, each = row[0].bits_as(WORD), row.part(0, 1)
    # The processor reads a word from memory sooner than from a lane.
    x, _, is_inside = _point(words, [each[i].bits_as(WORD) for i in range(row.width)])
    row[0] = x
    with each_set(~is_inside) as lane:
        each.part(lane)[0] = _by_rejection(words.lane(lane))


def _point(words: Lanes, apart: Sequence[Lanes]) -> tuple[Lanes, Lanes, Lanes]:
    """Its x, the width of its layer, and whether the next layer is above it."""
    width, next_width = pairs_at(WIDTHS, [word & (LAYERS - 1) for word in apart])
    share = ((words >> 12) | (bits_of(2.0) + 1)).bits_as(REAL) - 3.0  # in (−1, 1), and never 0
    x = share * width
    return x, width, abs(x) < next_width


def _by_rejection(first: Lanes) -> Lanes:
    """For one lane. Its further words are hashes of the first, so no generator is held up."""
    word, found = Variable(first), Variable(first.bits_as(REAL))

    def uniform() -> Lanes:
        word.set(_hashed(word.get()))
        return fraction(word.get())

    with loop(first.builder) as go_on_if:
        x, width, is_inside = _point(word.get(), [word.get()])
        found.set(x)
        go_on_if(~is_inside)
        height = uniform()
        is_under = Variable(_f(width) + height * AREA / width < _f(x))
        with when(width > TAIL):
            far = sqrt(TAIL**2 - 2.0 * log(uniform()))
            found.set(far.instruction("copysign", x))
            is_under.set(height * far < TAIL)
        go_on_if(~is_under.get())
        word.set(_hashed(word.get()))
    return found.get()


def _f(x: Lanes) -> Lanes:
    return exp(-0.5 * x * x)


def _hashed(word: Lanes) -> Lanes:
    """The output of the generator SplitMix64 from this state."""
    word = word + 0x9E3779B97F4A7C15
    word = (word ^ (word >> 30)) * 0xBF58476D1CE4E5B9
    word = (word ^ (word >> 27)) * 0x94D049BB133111EB
    return word ^ (word >> 31)
