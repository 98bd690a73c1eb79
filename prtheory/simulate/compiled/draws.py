"""Random draws in lanes, exact in law up to the rounding of doubles."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .functions import SMALL, bits_of, expm1, fraction, log, root_of_expm1_ratio
from .lanes import REAL, WORD, Block, Lanes, Variable, fma, loop, sqrt, when
from .ziggurat import to_normals

WORDS = 4  #: in the state of a generator


def seeded(seed: np.random.SeedSequence, numbers: range) -> NDArray[np.float64]:
    """The bits of a generator for each number, in a row. They depend on the seed and the number."""
    return started(np.random.PCG64(seed).advance(3 * numbers.start), len(numbers))


def started(source: np.random.BitGenerator, count: int) -> NDArray[np.float64]:
    """The bits of so many generators, in a row for each."""
    words = np.ones((count, WORDS), np.uint64)
    words[:, :3] = source.random_raw((count, 3))
    return words.view(np.float64)


class Stream:
    """Doty-Humphrey's SFC64 generator, one in each lane, from the first rows of a block."""

    def __init__(self, block: Block) -> None:
        self._block = block
        self.state = [Variable(block[i].bits_as(WORD)) for i in range(WORDS)]

    def save(self) -> None:
        for i, word in enumerate(self.state):
            self._block[i] = word.get()

    def word(self) -> Lanes:
        a, b, c, counter = (part.get() for part in self.state)
        result = a + b + counter
        new = b ^ (b >> 11), c + (c << 3), ((c << 24) | (c >> 40)) + result, counter + 1
        for part, value in zip(self.state, new, strict=True):
            part.set(value)
        return result

    def normal(self) -> Lanes:
        row = self._block.scratch(1)
        row[0] = self.word()
        to_normals(row)
        return row[0]

    def gamma(self, shape: Lanes) -> Lanes:
        """For a shape of at least 1, by Marsaglia and Tsang's rejection method."""
        centre = shape - 1 / 3
        slope = 1.0 / sqrt(9.0 * centre)
        found = Variable(self._block.filled(0.0))
        with loop(shape.builder) as go_on_if:
            before = [part.get() for part in self.state]
            waiting = found.get() <= 0.0
            x = self.normal()
            root = fma(slope, x, 1.0)
            accepted = waiting & _accepts(self.word(), x, root, centre)
            found.set(accepted.choose(centre * (root * root * root), found.get()))
            # A lane that has its draw must not spend random numbers on its neighbours' retries.
            for part, old in zip(self.state, before, strict=True):
                part.set(waiting.choose(part.get(), old))
            go_on_if((waiting & ~accepted).anywhere())
        return found.get()


def _accepts(word: Lanes, x: Lanes, root: Lanes, centre: Lanes) -> Lanes:
    """Whether log U is below the level x²/2 + centre·(1 − root³ + log root³).

    With root = 1 + w, the level is −3·centre·∫₀ʷ t³/(1 + t) dt ≥ −x⁴/(108·centre·min(root, 1)). As
    log U ≤ U − 1, that settles all but one draw in 36·centre with no logarithm.
    """
    uniform, square = fraction(word), x * x
    room = (1.0 - uniform) * (108.0 * centre) * (root < 1.0).choose(root, 1.0)
    accepted = Variable(square * square < room)
    with when((~accepted.get()).anywhere()):
        cube = root * root * root
        level = 0.5 * square + centre * (1.0 - cube + log(cube))
        accepted.set(accepted.get() | ((root > 0.0) & (log(uniform) < level)))
    return accepted.get()


def measurement(normals: Sequence[Lanes], size: Lanes, square: Lanes) -> tuple[list[Lanes], Lanes]:
    """Coordinates of a uniform vector of a size and a squared length, and that of the rest.

    There is one for each normal number, and those come in pairs.
    """
    found: list[Lanes] = []
    for x, y in zip(normals[::2], normals[1::2], strict=True):
        left = size - float(len(found))
        if found:  # There may be just one coordinate left.
            y = (left < 2.0).choose(0.0, y)
        scale, square = _scale_and_rest(fma(x, x, y * y), left, square)
        found += [scale * x, scale * y]
    return found, square


def _scale_and_rest(q: Lanes, n: Lanes, square: Lanes) -> tuple[Lanes, Lanes]:
    """What turns a normal pair of squared length q into two of n coordinates, and what they leave.

    Two coordinates have the share Beta(1, (n − 2)/2) of the square. As q/2 is exponential, that is
    1 − e⁻ˣ at x = q/(n − 2). For n ≤ 2 it is all that is left. A small x needs only a polynomial.
    """
    rate = (n > 2.0).choose(1.0 / (n - 2.0), math.inf)
    x = q * rate
    near = sqrt(square * rate) * root_of_expm1_ratio(x)
    scale, rest = Variable(near), Variable(fma(near * near, -q, square))
    is_far = x > SMALL
    with when(is_far.anywhere(), likely=False):
        plane = -square * expm1(-x)
        scale.set(is_far.choose(sqrt(plane / q), scale.get()))
        rest.set(is_far.choose(square - plane, rest.get()))
    return scale.get(), rest.get()


class Entries(NamedTuple):
    """A law of variance 1 for the entries of a measurement."""

    from_word: Callable[[Lanes], Lanes]
    #: How many entries a random word yields, if it is shifted left by a bit for each.
    per_word: int = 1


def _rademacher(word: Lanes) -> Lanes:
    return ((word & -(2**63)) | bits_of(1.0)).bits_as(REAL)


def _uniform(word: Lanes) -> Lanes:
    return (fraction(word) - 0.5) * math.sqrt(12)


def _laplace(word: Lanes) -> Lanes:
    size = log(fraction(word)) * math.sqrt(1 / 2)
    return (size.bits_as(WORD) ^ (word << 63)).bits_as(REAL)


ENTRIES = {
    "rademacher": Entries(_rademacher, per_word=64),
    "uniform": Entries(_uniform),
    "laplace": Entries(_laplace),
}
