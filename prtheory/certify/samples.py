"""Exact points of a box at which to try a formula. They guide the search and prove nothing."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import islice, product
from math import ceil, floor, sqrt

from flint import arb, ctx

from ..formula import Expr, formula
from ..formula.tree import folded
from .kernel.balls import program
from .kernel.exact import Point
from .kernel.goal import Box, Invalid, Range
from .kernel.interval import enclosure, extent

_PRIMES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53)
_SHARES = (0.001, 0.004, 0.03, 0.11, 0.23, 0.41, 0.62, 0.79, 0.9, 0.97, 0.996, 0.999)
_HUGE = arb(2) ** 3000


def as_fraction(exact: arb) -> Fraction:
    """An exact Arb number, held to a size that can be written down."""
    if abs(exact) < 1 / _HUGE:
        return Fraction(0)
    mantissa, exponent = min(max(exact, -_HUGE), _HUGE).man_exp()
    return Fraction(int(mantissa)) * Fraction(2) ** int(exponent)


@lru_cache(maxsize=65536)
def ends(of: Range) -> tuple[Fraction | None, Fraction | None]:
    """The ends as fractions, close enough to tell apart."""

    def near(end: Expr) -> Fraction:
        return end.value if end.op == "num" else as_fraction(enclosure(end, (), 1024).low)

    return near(of.low) if of.low else None, near(of.high) if of.high else None


def simplest(low: Fraction, high: Fraction) -> Fraction:
    """A decimal with few digits in [low, high]."""
    if low >= high:
        return low
    width = high - low
    digits = (width.denominator.bit_length() - width.numerator.bit_length()) * 3 // 10 - 2
    while ceil(low * (scale := Fraction(10) ** digits)) > floor(high * scale):
        digits += 1
    return round((low + high) / 2 * scale) / scale


@lru_cache(maxsize=65536)
@lru_cache(maxsize=4096)
def inside(of: Range, share: float, slack: float = 0.01) -> Expr:
    """A short number about that share of the way along a range, which may be infinite."""
    if of.low and of.low is of.high:
        return of.low
    low, high = ends(of)

    def place(u: Fraction) -> Fraction:
        if low is not None and high is not None:
            return low + u * (high - low)
        if low is not None:
            return low + max(abs(low), Fraction(1)) * (u / (1 - u)) ** 2
        if high is not None:
            return high - max(abs(high), Fraction(1)) * ((1 - u) / u) ** 2
        return (2 * u - 1) / (u * (1 - u))

    room = slack * min(share, 1 - share)
    return formula(simplest(place(Fraction(share - room)), place(Fraction(share + room))))


def centre(box: Box) -> dict[str, Expr]:
    return {each.name: inside(each, 0.5, 0.1) for each in box}


def corners(box: Box) -> Iterator[dict[str, Expr]]:
    choices = [
        dict.fromkeys([each.low or inside(each, 0.02), each.high or inside(each, 0.98)])
        for each in box
    ]
    for values in islice(product(*choices), 64):
        yield {each.name: value for each, value in zip(box, values, strict=True)}


def scattered(box: Box, count: int, skip: int = 0) -> Iterator[dict[str, Expr]]:
    """Evenly spread points, from multiples of the square roots of primes."""
    for k in range(skip + 1, count + 1):
        yield {
            each.name: inside(each, 0.002 + 0.996 * (k * sqrt(_PRIMES[i % len(_PRIMES)]) % 1))
            for i, each in enumerate(box)
        }


@lru_cache(maxsize=1024)
def sample(box: Box) -> list[dict[str, Expr]]:
    """The corners, the centre, round points, points near the corners and some between."""
    near = [{each.name: inside(each, share, 0.3) for each in box} for share in (0.01, 0.99)]
    return [
        *corners(box),
        centre(box),
        *_round(box),
        *near,
        *scattered(box, 8 * max(len(box), 2)),
    ]


def toward_the_ends(box: Box) -> Iterator[dict[str, Expr]]:
    """Points that crowd the faces and corners of the box, where a small region tends to lie."""
    for k in range(1, 25 * len(box)):
        turns = (k * sqrt(_PRIMES[(i + 1) % len(_PRIMES)]) % 1 for i in range(len(box)))
        shares = (_SHARES[int(turn * len(_SHARES))] for turn in turns)
        yield {each.name: _along(each, share) for each, share in zip(box, shares, strict=True)}


def _along(of: Range, share: float) -> Expr:
    end = {min(_SHARES): of.low, max(_SHARES): of.high}.get(share)
    return end or inside(of, share)


def diagonal(box: Box) -> Iterator[dict[str, Expr]]:
    """Points at which the other variables equal one of them, as far as their ranges allow."""
    own = {each: inside(each, 0.37) for each in box}
    for value in dict.fromkeys(v for v in own.values() if v.op == "num" and len(box) > 1):
        yield {each.name: value if _holds(each, value.value) else own[each] for each in box}


def _holds(of: Range, number: Fraction | int) -> bool:
    low, high = ends(of)
    return (low is None or low <= number) and (high is None or number <= high)


def _round(box: Box) -> Iterator[dict[str, Expr]]:
    """Points whose coordinates are 0 or ±1, where formulas like to be tight."""
    choices = []
    for each in box:
        whole = [n for n in (0, 1, -1) if _holds(each, n)]
        choices.append([formula(n) for n in whole] or [inside(each, 0.5, 0.1)])
    for values in islice(product(*choices), 27):
        yield {each.name: value for each, value in zip(box, values, strict=True)}


def simplest_first(points: Iterable[Point]) -> list[Point]:
    """So that a witness is one that a person can check."""
    return sorted(points, key=lambda point: sum(len(str(x)) for x in point.values()))


@lru_cache(maxsize=65536)
def _constant(value: Expr, bits: int) -> arb:
    low, high = extent(Range("", value, value), bits)
    return low.union(high)


def value_at(expr: Expr, point: Point, bits: int = 128) -> arb | None:
    """A ball around the value, or None at or next to a point where the formula is not smooth."""
    try:
        with ctx.workprec(bits):
            values = {name: _constant(value, bits) for name, value in point.items()}
            result: arb = program((expr,), bits)(values)[0]
            return result
    except Invalid:
        return None


def on_every_scale(box: Box) -> Iterator[dict[str, Expr]]:
    """From the centre, one variable goes far out or close to an end, where floats give out."""
    for power in (2, 3, 4, 6, 9, 15, 30):
        for each in box:
            low, high = ends(each)
            step = Fraction(1, 10**power) * (1 if low is None or high is None else high - low)
            for end, side in ((each.low, -1), (each.high, 1)):
                value = folded(end - side * formula(step)) if end else formula(side * 10**power)
                yield {**centre(box), each.name: value}
