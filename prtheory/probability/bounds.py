"""A real number known by two rational bounds."""

from __future__ import annotations

from fractions import Fraction
from typing import Any, NamedTuple

from ..errors import InputError
from .printing import rounded

_MAX_LOG = 50_000


class Bounds(NamedTuple):
    """The number lies in [low, high]. Unlike an Arb ball, this pickles and has no precision."""

    low: Fraction
    high: Fraction

    @staticmethod
    def of(ball: Any) -> Bounds:
        """The ends of an Arb ball. One that is too tiny to write out is widened."""
        size = abs(ball).log() if ball != 0 and ball.is_finite() else 0
        if not ball.is_finite() or size > _MAX_LOG:
            raise InputError("A value is too large to compute with. Keep the numbers smaller.")
        if size < -_MAX_LOG:
            return Bounds(-Fraction(1, 2**_MAX_LOG), Fraction(1, 2**_MAX_LOG))
        middle, radius = (
            int(mantissa) * Fraction(2) ** int(exponent)
            for mantissa, exponent in (ball.mid().man_exp(), ball.rad().man_exp())
        )
        return Bounds(middle - radius, middle + radius)

    def __float__(self) -> float:
        return float((self.low + self.high) / 2)

    def __repr__(self) -> str:
        middle, radius = Fraction(self.low + self.high) / 2, Fraction(self.high - self.low) / 2
        return f"Bounds({rounded(middle, 12)} ± {rounded(radius, 1)})"


def ball(x: Fraction | int) -> Any:
    """An Arb ball around a rational number, at the working precision.

    >>> third = ball(Fraction(1, 3))
    >>> bool(0.333 < third < 0.334)
    True
    """
    from flint import arb

    return arb(x.numerator) / x.denominator
