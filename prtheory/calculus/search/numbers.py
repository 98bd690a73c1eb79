"""Short exact numbers near long ones."""

from collections.abc import Iterable
from fractions import Fraction
from math import ceil, floor, log10

from flint import arb, fmpz_mat

from ...certify.kernel.interval import enclosure
from ...certify.samples import as_fraction
from ...formula import sqrt
from ...formula.tree import folded
from ...probability.exact import Exact
from .algebra import simplified

_CLOSE = Fraction(1, 10**12)  # relative to the number, for a guess at what it is


def near(x: Exact | arb) -> Fraction:
    """The number itself if it is rational, and otherwise about 75 digits of it."""
    if isinstance(x, Fraction):
        return x
    return as_fraction(x.mid() if isinstance(x, arb) else enclosure(folded(x), (), 256).low)


def unit_of(x: Fraction, digits: int) -> Fraction:
    """The place of the last of so many significant digits."""
    size = floor(log10(abs(x.numerator)) - log10(x.denominator)) if x else 0
    return Fraction(10) ** (size + 1 - digits)


def shortened(x: Fraction, digits: int) -> Fraction:
    """A simple fraction that agrees to so many digits, or else the decimal."""
    unit = unit_of(x, digits)
    simple = x.limit_denominator(10 ** min(digits // 2, 6))
    return simple if abs(simple - x) <= unit else round(x / unit) * unit


def around(x: Fraction, digits: int) -> list[Fraction]:
    """Numbers of so many digits on both sides of x."""
    unit = unit_of(x, digits)
    return [
        shortened(x, digits),
        *(k * unit for k in range(ceil(x / unit) - 1, floor(x / unit) + 2)),
    ]


def recognised(x: Fraction, known: Iterable[Exact] = ()) -> Exact | None:
    """A known number, a simple fraction or a simple a + b·√c that x is very close to."""

    def fits(guess: Exact) -> bool:
        return abs(near(guess) - x) <= _CLOSE * max(abs(x), Fraction(1))

    is_close = (y for y in known if abs(near(y) - x) <= _CLOSE * abs(x))
    simple = [*is_close, x.limit_denominator(10**4), shortened(x, 6), *known]
    if (found := next(filter(fits, simple), None)) is not None:
        return found
    lattice = [[*(int(i == k) for i in range(3)), round(x**k / _CLOSE)] for k in range(3)]
    c, b, a, _ = map(int, fmpz_mat(lattice).lll().tolist()[0])
    if not a or b * b <= 4 * a * c or max(map(abs, (a, b, c))) > 2000:
        return None
    roots = ((-b + side * sqrt(b * b - 4 * a * c)) / (2 * a) for side in (1, -1))
    return next((simplified(root) for root in roots if fits(root)), None)
