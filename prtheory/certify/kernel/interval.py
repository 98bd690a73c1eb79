"""Interval arithmetic with exact, possibly infinite, end points.

An enclosure holds the value at every point of the box at which the formula is defined. Arb is
evaluated at end points only: its balls overshoot, and would leave the domain of sqrt or acos.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial
from typing import NamedTuple

from flint import arb, ctx, fmpq, fmpz

from ...formula.program import Program, program_of
from ...formula.tree import Expr, parameters_of
from .goal import Box, Invalid, Range

ZERO, ONE, INF = arb(0), arb(1), arb.pos_inf()


class Interval(NamedTuple):
    low: arb
    high: arb

    def __repr__(self) -> str:
        return f"[{self.low.str(10, radius=False)}, {self.high.str(10, radius=False)}]"


LINE = Interval(-INF, INF)


def _below(ball: arb) -> arb:
    end: arb = ball.lower()
    return -INF if end.is_nan() else end


def _above(ball: arb) -> arb:
    end: arb = ball.upper()
    return INF if end.is_nan() else end


def hull(*balls: arb) -> Interval:
    """The interval that holds some balls. `min` and `max` are sound on exact numbers alone."""
    return Interval(min(map(_below, balls)), max(map(_above, balls)))


def between(low: arb, high: arb) -> Interval:
    return Interval(_below(low), _above(high))


def rational(value: Fraction) -> arb:
    return arb(fmpq(value.numerator, value.denominator))


def _clip(x: Interval, to: Interval) -> Interval:
    return Interval(min(max(x.low, to.low), to.high), max(min(x.high, to.high), to.low))


def _neg(x: Interval) -> Interval:
    return between(-x.high, -x.low)


def _add(x: Interval, y: Interval) -> Interval:
    return between(x.low + y.low, x.high + y.high)


def _mul(x: Interval, y: Interval) -> Interval:
    if x.low > 0 and y.low > 0:
        return between(x.low * y.low, x.high * y.high)
    return hull(*[ZERO if a.is_zero() or b.is_zero() else a * b for a in x for b in y])


def _reciprocal(x: Interval) -> Interval:
    if x.low >= 0:
        return Interval(max(_below(1 / x.high), ZERO), _above(1 / x.low))
    return _neg(_reciprocal(_neg(x))) if x.high <= 0 else LINE


def _abs(x: Interval) -> Interval:
    y = _neg(x)
    return Interval(max(x.low, y.low, ZERO), max(x.high, y.high))


def _integer_power(x: Interval, n: int) -> Interval:
    if n <= 0:
        return _reciprocal(_integer_power(x, -n)) if n else Interval(ONE, ONE)
    ends = x if n % 2 else _abs(x)
    return between(*[end**n if end.is_finite() else end for end in ends])


def _monotone(
    f: Callable[[arb], arb], domain: Interval, image: Interval, rising: bool = True
) -> Callable[[Interval], Interval]:
    def enclose(x: Interval) -> Interval:
        ends = _clip(x, domain)
        return _clip(between(*map(f, ends if rising else reversed(ends))), image)

    return enclose


def _wave(f: Callable[[arb], arb], phase: float) -> Callable[[Interval], Interval]:
    """For a function f with extreme values (−1)ᵏ at (k + phase)π."""

    def enclose(x: Interval) -> Interval:
        turns = between(x.low / arb.pi() - phase, x.high / arb.pi() - phase)
        if not (turns.high - turns.low < 2 and abs(turns.low) < 2 ** (ctx.prec - 8)):
            return _UNIT
        first, last = turns.low.ceil().fmpz(), turns.high.floor().fmpz()
        peaks = [-ONE if k % 2 else ONE for k in range(int(first), int(last) + 1)]
        return _clip(hull(f(x.low), f(x.high), *peaks), _UNIT)

    return enclose


def gamma(x: Interval) -> Interval:
    """Γ is convex for x > 0: it falls to its one minimum, and then rises.

    Arb's Γ of a ball is not used. Next to the minimum it misses values, as of FLINT 3.6.
    """
    start, stop = _clip(x, _POSITIVE)
    first = hull(start.gamma())  # At 0 and at ∞ this is the whole line.
    last = first if start == stop else hull(stop.gamma())
    low = first.low if start > _GAMMA_ARGMIN else last.low if stop < _GAMMA_ARGMIN else -INF
    return Interval(max(low, _below(_GAMMA_MIN)), max(first.high, last.high))


def _hyp2f1_at(a: Fraction, b: Fraction, c: Fraction, x: arb) -> arb:
    """F(a, b; c; x) at an exact x ≤ 1, or nan where it may have no finite value."""
    if not x.is_finite() or (x == 1 and c - a - b <= 0):
        return arb.nan()
    if x == 1:  # Gauss's theorem
        top = rational(c).gamma() * rational(c - a - b).gamma()
        return top * rational(c - a).rgamma() * rational(c - b).rgamma()
    return _hyp2f1_below_one(a, b, c, x.man_exp(), ctx.prec)


@lru_cache(maxsize=16384)
def _hyp2f1_below_one(
    a: Fraction, b: Fraction, c: Fraction, x: tuple[fmpz, fmpz], bits: int
) -> arb:
    """At a mantissa and an exponent. Call it at the precision `bits`."""
    # Arb needs other formulas if a − b or a + b − c is whole, which rounded parameters do not show.
    whole = {"ab": (a - b).denominator == 1, "abc": (a + b - c).denominator == 1}
    return arb(x).hypgeom_2f1(rational(a), rational(b), rational(c), **whole)


def _hyp2f1_is_positive(a: Fraction, b: Fraction, c: Fraction, x: Interval) -> bool:
    """Whether it is plain that F(a, b; c; x) > 0 on the part of an interval that is below 1.

    For 0 < b < c, F is a positive multiple of Euler's integral of t^(b−1)·(1−t)^(c−b−1)·(1−xt)^(−a)
    over [0, 1]. For b = 0 it is 1, for b = c it is (1 − x)^(−a), and it is symmetric in a and b.
    And if a, b, x ≥ 0, no term of its series is negative.
    """
    return 0 <= a <= c or 0 <= b <= c or (min(a, b) >= 0 and x.low >= 0)


def _hyp2f1_slope(a: Fraction, b: Fraction, c: Fraction, x: Interval) -> Interval:
    """F′(a, b; c; x) = ab/c·F(a + 1, b + 1; c + 1; x) for x < 1. Its sign will do, if it is plain.

    The recursion ends, since a parameter that is at most c is raised into [0, c] in the end.
    """
    factor = hull(rational(a * b / c))
    a, b, c = a + 1, b + 1, c + 1
    if _hyp2f1_is_positive(a, b, c, x):
        return _mul(factor, _POSITIVE)
    if min(a, b) > c:  # Euler: F(a, b; c; x) = (1 − x)^(c−a−b)·F(c − a, c − b; c; x).
        power = _exp(_mul(hull(rational(c - a - b)), _log(_add(hull(ONE), _neg(x)))))
        return _mul(_mul(factor, power), hyp2f1(c - a, c - b, c, x))
    return _mul(factor, hyp2f1(a, b, c, x))


def hyp2f1(a: Fraction, b: Fraction, c: Fraction, x: Interval) -> Interval:
    """F(a, b; c; x) for c > 0, from its values at the ends and its slope between them.

    F is continuous on its domain, at 1 by Abel's theorem. An end that is outside the domain has the
    value nan, which leaves that side of the result infinite.
    """
    x = _clip(x, Interval(-INF, ONE))
    first = _hyp2f1_at(a, b, c, x.low)
    if x.low == x.high:
        return hull(first)
    slope, last = _hyp2f1_slope(a, b, c, x), _hyp2f1_at(a, b, c, x.high)
    if slope.low >= 0:
        found = between(first, last)
    elif slope.high <= 0:
        found = between(last, first)
    else:  # by the mean value theorem
        found = _add(hull(first), _mul(slope, between(ZERO, x.high - x.low)))
    return _clip(found, _POSITIVE) if _hyp2f1_is_positive(a, b, c, x) else found


with ctx.workprec(256):  # Where Γ is least, and its value there (DLMF 5.4(iii)).
    _GAMMA_ARGMIN = arb("1.461632144968362341262659542325721328468196204006446351295988 +/- 1e-60")
    _GAMMA_MIN = arb("0.8856031944108887002788159005825887332079515336699034488712 +/- 1e-60")
_UNIT, _POSITIVE = Interval(-ONE, ONE), Interval(ZERO, INF)
_exp, _log = _monotone(arb.exp, LINE, _POSITIVE), _monotone(arb.log, _POSITIVE, LINE)
_sin, _cos = _wave(arb.sin, 0.5), _wave(arb.cos, 0)
_cosh = _monotone(arb.cosh, _POSITIVE, Interval(ONE, INF))
_OPERATIONS: dict[str, Callable[..., Interval]] = {
    "pi": lambda: hull(arb.pi()),
    "neg": _neg,
    "add": _add,
    "sub": lambda x, y: between(x.low - y.high, x.high - y.low),
    "mul": _mul,
    "div": lambda x, y: _mul(x, _reciprocal(y)),
    "pow": lambda x, y: _exp(_mul(y, _log(x))) if x.high > 0 else Interval(ZERO, ZERO),
    "sqrt": _monotone(arb.sqrt, _POSITIVE, _POSITIVE),
    "exp": _exp,
    "log": _log,
    "sin": _sin,
    "cos": _cos,
    "tan": lambda x: _mul(_sin(x), _reciprocal(_cos(x))),
    "asin": _monotone(arb.asin, _UNIT, LINE),
    "acos": _monotone(arb.acos, _UNIT, _POSITIVE, rising=False),
    "atan": _monotone(arb.atan, LINE, LINE),
    "sinh": _monotone(arb.sinh, LINE, LINE),
    "cosh": lambda x: _cosh(_abs(x)),
    "tanh": _monotone(arb.tanh, LINE, _UNIT),
    "erf": _monotone(arb.erf, LINE, _UNIT),
    "erfc": _monotone(arb.erfc, LINE, Interval(ZERO, arb(2)), rising=False),
    "Gamma": gamma,
    "abs": _abs,
    "sign": lambda x: Interval(*[ONE if end > 0 else -ONE if end < 0 else ZERO for end in x]),
    "min": lambda x, y: Interval(min(x.low, y.low), min(x.high, y.high)),
    "max": lambda x, y: Interval(max(x.low, y.low), max(x.high, y.high)),
}


def _operation(node: Expr) -> Callable[..., Interval]:
    if node.op == "num":
        return lambda: hull(rational(node.value))
    if node.op == "pow" and node.args[1].is_integer:
        n = int(node.args[1].value)
        return lambda x, _: _integer_power(x, n)
    if node.op == "hyp2f1":
        return partial(hyp2f1, *parameters_of(node))
    return _OPERATIONS[node.op]


@lru_cache(maxsize=512)
def _program(expr: Expr, bits: int) -> Program:
    return program_of([expr], _operation)


@lru_cache(maxsize=65536)
def extent(of: Range, bits: int) -> Interval:
    """An interval that holds a variable's range."""
    if of.low and of.high and of.low.op == of.high.op == "num":
        with ctx.workprec(bits):
            return between(rational(of.low.value), rational(of.high.value))
    low = enclosure(of.low, (), bits).low if of.low else -INF
    return Interval(low, enclosure(of.high, (), bits).high if of.high else INF)


def enclosure(expr: Expr, box: Box, bits: int) -> Interval:
    return _enclosure(expr, tuple([each for each in box if each.name in expr.variables]), bits)


@lru_cache(maxsize=65536)
def _enclosure(expr: Expr, box: Box, bits: int) -> Interval:
    if len(box) != len(expr.variables):
        raise Invalid("a variable has no range")
    ranges = {each.name: extent(each, bits) for each in box}
    with ctx.workprec(bits):
        found: Interval = _program(expr, bits)(ranges)[0]
    return found
