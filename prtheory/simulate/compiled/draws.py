"""Random draws in lanes, exact in law up to the rounding of doubles."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .functions import bits_of, cos_sin, expm1, log, small_expm1
from .lanes import REAL, WORD, Block, Lanes, Variable, fma, loop, sqrt, when

WORDS = 4  #: in the state of a generator
LARGE = 492  #: From this n on, log U·2/(n − 2) is above −0.15 for every U that is drawn.

Words = Callable[[], Lanes]  #: gives the next random word


def _fraction(word: Lanes) -> Lanes:
    """The midpoint of the cell of (0, 1) that the top 52 bits number."""
    return ((word >> 12) | bits_of(1.0)).bits_as(REAL) - (1 - 2.0**-53)


def seeded(seed: np.random.SeedSequence, numbers: range) -> NDArray[np.float64]:
    """The bits of a generator for each number, in a row. They depend on the seed and the number."""
    source = np.random.PCG64(seed).advance(3 * numbers.start)
    words = np.ones((len(numbers), WORDS), np.uint64)
    words[:, :3] = source.random_raw((len(numbers), 3))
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

    def gamma(self, shape: Lanes) -> Lanes:
        """For a shape of at least 1, by Marsaglia and Tsang's rejection method."""
        centre = shape - 1 / 3
        slope = 1.0 / sqrt(9.0 * centre)
        found = Variable(self._block.filled(0.0))
        with loop(shape.builder) as go_on_if:
            before = [part.get() for part in self.state]
            waiting = found.get() <= 0.0
            x = normal(self.word)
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
    uniform, square = _fraction(word), x * x
    room = (1.0 - uniform) * (108.0 * centre) * (root < 1.0).choose(root, 1.0)
    accepted = Variable(square * square < room)
    with when((~accepted.get()).anywhere()):
        cube = root * root * root
        level = 0.5 * square + centre * (1.0 - cube + log(cube))
        accepted.set(accepted.get() | ((root > 0.0) & (log(uniform) < level)))
    return accepted.get()


def direction(word: Lanes) -> tuple[Lanes, Lanes]:
    """A uniform point of the circle: an angle within π/4 of an axis that two bits choose."""
    cos, sin = cos_sin(fma(_fraction(word), math.pi / 2, -math.pi / 4))
    cos = (cos.bits_as(WORD) ^ (word << 63)).bits_as(REAL)
    swap = ((word & 2) << 61).bits_as(REAL) > 0.0
    return swap.choose(sin, cos), swap.choose(cos, sin)


def normal(word: Words) -> Lanes:
    """By the method of Box and Muller, from two words."""
    return sqrt(-2.0 * log(_fraction(word()))) * direction(word())[0]


def measurement(
    word: Words, count: int, size: Lanes, square: Lanes, *, large: bool
) -> tuple[list[Lanes], Lanes]:
    """`count` coordinates of a uniform vector of a size and a squared length, and that of the rest.

    Of n coordinates, two have the share Beta(1, (n − 2)/2), which is 1 − U^(2/(n − 2)). For n ≤ 2
    the exponent is infinite, and they have all that is left. A `large` size is at least
    `LARGE` + `count`. Each pair of coordinates takes two words.
    """
    found: list[Lanes] = []
    while len(found) < count:
        left = size - float(len(found))
        exponent = (left > 2.0).choose(2.0 / (left - 2.0), math.inf)
        logarithm = log(_fraction(word())) * exponent
        plane = -square * (small_expm1(logarithm) if large else expm1(logarithm))
        cos, sin = direction(word())
        if found and not large:  # There may be just one coordinate left.
            alone = left < 2.0
            cos, sin = alone.choose((cos > 0.0).choose(1.0, -1.0), cos), alone.choose(0.0, sin)
        radius = sqrt(plane)
        found += [radius * cos, radius * sin]
        square = square - plane
    if count % 2:
        spare = found.pop()
        square = fma(spare, spare, square)
    return found, square


class Entries(NamedTuple):
    """A law of variance 1 for the entries of a measurement."""

    from_word: Callable[[Lanes], Lanes]
    #: How many entries a random word yields, if it is shifted left by a bit for each.
    per_word: int = 1


def _rademacher(word: Lanes) -> Lanes:
    return ((word & -(2**63)) | bits_of(1.0)).bits_as(REAL)


def _uniform(word: Lanes) -> Lanes:
    return (_fraction(word) - 0.5) * math.sqrt(12)


def _laplace(word: Lanes) -> Lanes:
    size = log(_fraction(word)) * math.sqrt(1 / 2)
    return (size.bits_as(WORD) ^ (word << 63)).bits_as(REAL)


ENTRIES = {
    "rademacher": Entries(_rademacher, per_word=64),
    "uniform": Entries(_uniform),
    "laplace": Entries(_laplace),
}
