"""Taylor models in several variables: a polynomial, and a bound on its distance from a formula.

A frame is a box with rational ends. Its k-th variable is mid + rad·tₖ, with tₖ in [−1, 1]. The
model of a formula holds at each point of the frame at which the formula is defined.
"""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache
from itertools import zip_longest
from typing import Any, NamedTuple

from flint import arb, ctx, fmpq, fmpz, fmpz_mpoly_ctx

from ...formula.tree import Expr, as_expr, exp, fold, log, var
from .balls import series
from .goal import Invalid, Range
from .interval import ZERO, enclosure

Polynomial = Any  #: flint's fmpz_mpoly

MAX_PRODUCTS, MAX_BITS = 10**6, 20_000
_X, HUGE, TINY = var("x"), arb(2) ** MAX_BITS, arb(2) ** -(MAX_BITS // 4)
_POLYNOMIAL = ("add", "sub", "neg", "mul")


class Side(NamedTuple):
    name: str
    low: Fraction
    high: Fraction


class Frame(NamedTuple):
    sides: tuple[Side, ...]
    order: int  #: the highest degree that is kept
    bits: int  #: of the coefficients. A polynomial whose own are shorter has an exact model.


class Model:
    """A value within `error` of unit·Σ parts[k](t), where unit > 0 and parts[k] has degree k."""

    def __init__(self, parts: list[Polynomial], unit: fmpq, error: arb = ZERO) -> None:
        if unit.height_bits() > MAX_BITS or not error.is_finite():
            raise Invalid("a value is out of range for a Taylor model")
        self.parts, self.unit, self.error = parts, unit, error.upper()
        self._norms: list[fmpz] = []

    @property
    def norms(self) -> list[fmpz]:
        """A bound on each part."""
        if not self._norms:
            self._norms = [norm(part) for part in self.parts]
        return self._norms

    @property
    def size(self) -> arb:
        return arb(self.unit) * sum(self.norms)

    def number(self, value: fmpq, error: arb = ZERO) -> Model:
        sign = 1 if value > 0 else -1 if value < 0 else 0
        return Model([self.parts[0].context().constant(sign)], abs(value) or fmpq(1), error)

    def ball(self, value: arb) -> Model:
        if not abs(value) < HUGE:
            raise Invalid("a value is out of range for a Taylor model")
        if abs(value) < TINY:
            return self.number(fmpq(0), abs(value))
        return self.number(exactly(value.mid()), value.rad())

    def __neg__(self) -> Model:
        return Model([-part for part in self.parts], self.unit, self.error)

    def __add__(self, other: Model) -> Model:
        ratio = self.unit / other.unit
        mine, yours = ratio.p, ratio.q
        pairs = zip_longest(self.parts, other.parts, fillvalue=0)
        parts = [p * mine + q * yours for p, q in pairs]
        return Model(parts, self.unit / mine, self.error + other.error)

    def __sub__(self, other: Model) -> Model:
        return self + -other

    def scaled(self, factor: fmpq) -> Model:
        """The model times a number that is not 0."""
        signed = self if factor > 0 else -self
        return Model(signed.parts, self.unit * abs(factor), self.error * abs(factor))

    def rounded(self, bits: int) -> Model:
        """With shorter coefficients. Each moves by less than the new unit."""
        if sum(self.norms).bit_length() <= bits + 2:
            return self
        size = self.unit * sum(self.norms)
        unit = fmpq(2) ** (size.p.bit_length() - size.q.bit_length() - bits)
        ratio = self.unit / unit
        parts = [part * ratio.p // ratio.q for part in self.parts]
        return Model(parts, unit, self.error + arb(unit * sum(map(len, self.parts))))

    def times(self, other: Model, order: int, bits: int) -> Model:
        """The product up to an order. The rest goes into the error."""
        a, b = self.rounded(bits), other.rounded(bits)
        parts = [a.parts[0] * 0] * min(len(a.parts) + len(b.parts) - 1, order + 1)
        dropped = fmpz(0)
        for i, p in enumerate(a.parts):
            kept = max(order + 1 - i, 0)
            for j, q in enumerate(b.parts[:kept] if p else ()):
                if len(p) * len(q) > MAX_PRODUCTS:
                    raise Invalid("a Taylor model has too many terms")
                parts[i + j] = parts[i + j] + p * q
            dropped += a.norms[i] * sum(b.norms[kept:])
        unit = a.unit * b.unit
        error = arb(unit * dropped) + a.error * (b.size + b.error) + b.error * a.size
        return Model(parts, unit, error)

    def power(self, n: int, order: int, bits: int) -> Model:
        if n < 2:
            return self if n else self.number(fmpq(1))
        half = self.power(n // 2, order, bits)
        square = half.times(half, order, bits)
        return square.times(self, order, bits) if n % 2 else square

    def through(self, function: Expr, order: int, bits: int) -> Model:
        """F(c + y), by the series of a function F of x at the constant term c."""
        constant, *rest = self.parts
        c = arb(self.unit * constant.leading_coefficient())
        y = Model([constant * 0, *rest], self.unit, self.error).rounded(bits)
        terms = series(function, c, order if any(rest) else 0)
        miss = _remainder(function, c, (y.size + y.error).upper(), terms)
        total = self.ball(terms[-1])
        for k in reversed(range(len(terms) - 1)):  # Horner's rule; k more factors y are to come.
            total = total.times(y, order - k, bits) + self.ball(terms[k])
        return Model(total.parts, total.unit, total.error + miss)


def norm(polynomial: Polynomial) -> fmpz:
    """A bound on a polynomial where each |tₖ| ≤ 1."""
    return sum(map(abs, polynomial.coeffs()), fmpz(0))


def exactly(number: arb) -> fmpq:
    mantissa, exponent = number.man_exp()
    return fmpq(mantissa) * fmpq(2) ** int(exponent)


def as_fmpq(value: Fraction) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def _remainder(function: Expr, c: arb, radius: arb, terms: list[arb]) -> arb:
    """A bound on R(y) = F(c + y) − Σ termₖ·yᵏ for |y| ≤ radius. F must be smooth there.

    By Lagrange's form, R′(y) has the sign of yⁿ⁻¹ times F's n-th derivative at some point. So if
    that derivative keeps its sign, as those of exp, log and powers do, |R| is largest at an end.
    """
    n = len(terms)
    if function.op not in ("exp", "log", "sqrt", "div", "pow"):
        return abs(series(function, c + arb(0, radius), n)[n]) * radius**n
    if function.op != "exp" and not abs(c) > radius:
        raise Invalid("the formula is not smooth on the box")
    left, right = (
        series(function, c + y, 0)[0] - sum(term * y**k for k, term in enumerate(terms))
        for y in (-radius, radius)
    )
    return abs(left).max(abs(right))


@lru_cache(maxsize=2048)
def model(expr: Expr, frame: Frame) -> Model:
    with ctx.workprec(frame.bits + 32):
        return _Models(frame).of(expr)


@lru_cache(maxsize=256)
def _table(sides: tuple[Side | None, ...], order: int, bits: int) -> dict[Expr, Model]:
    """The models found so far of formulas in some variables. Frames with those sides share it."""
    return {}


class _Models:
    def __init__(self, frame: Frame) -> None:
        self.sides, self.order, self.bits = frame
        self.box = tuple(Range(x, as_expr(low), as_expr(high)) for x, low, high in self.sides)
        self.ring = fmpz_mpoly_ctx.get(("t", len(self.sides)), "lex")
        self.one = Model([self.ring.constant(1)], fmpq(1))

    def of(self, expr: Expr) -> Model:
        tables: dict[frozenset[str], dict[Expr, Model]] = {}

        def remembered(node: Expr, args: list[Model]) -> Model:
            if node.variables not in tables:
                sides = tuple(side if side.name in node.variables else None for side in self.sides)
                tables[node.variables] = _table(sides, self.order, self.bits)
            known = tables[node.variables]
            if node not in known:
                known[node] = self._model(node, args)
            return known[node]

        return fold(expr, remembered)

    def _model(self, node: Expr, args: list[Model]) -> Model:
        if node.op == "num":
            return self.one.number(as_fmpq(node.value))
        for (x, low, high), t in (
            zip(self.sides, self.ring.gens(), strict=True) if node.name else ()
        ):
            if x == node.name:
                mid, rad = as_fmpq((low + high) / 2), as_fmpq((high - low) / 2)
                return self.one.number(mid) + Model([t * 0, t], rad)
        if not node.args:
            return self.one.ball(self._range(node))
        try:
            found = self._smooth(node, *args)
        except Invalid:  # as at a kink, or at the edge of a domain
            return self.one.ball(self._range(node))
        if node.op not in _POLYNOMIAL and 8 * found.error > found.size:
            values = self._range(node)
            if values.rad() < found.error:
                return self.one.ball(values)
        return found

    def _range(self, node: Expr) -> arb:
        """An interval is a model too."""
        return arb.union(*enclosure(node, self.box, ctx.prec))

    def _smooth(self, node: Expr, *args: Model) -> Model:
        x, y, last = args[0], args[-1], node.args[-1]
        match node.op:
            case "add":
                return x + y
            case "sub":
                return x - y
            case "neg":
                return -x
            case "mul" if node.args[0].op == "num" and node.args[0].value:
                return y.scaled(as_fmpq(node.args[0].value))
            case "mul":
                return self._times(x, y)
            case "div" if last.op == "num" and last.value:
                return x.scaled(as_fmpq(1 / last.value))
            case "div":
                return self._times(x, self._through(1 / _X, y))
            case "pow" if last.is_integer and 0 <= last.value < 2**64:
                return x.power(int(last.value), self.order, self.bits)
            case "pow" if last.op == "num":
                return self._through(_X**last, x)
            case "pow":
                return self._through(exp(_X), self._times(y, self._through(log(_X), x)))
            case "min" | "max":
                gap = self._through(abs(_X), x - y)
                return (x + y + (gap if node.op == "max" else -gap)).scaled(fmpq(1, 2))
        return self._through(node.with_args([*node.args[:-1], _X]), y)

    def _times(self, x: Model, y: Model) -> Model:
        return x.times(y, self.order, self.bits)

    def _through(self, function: Expr, x: Model) -> Model:
        return x.through(function, self.order, self.bits)
