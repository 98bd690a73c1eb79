"""Rational numbers as text, however long they are. Python refuses to write out a long integer."""

from fractions import Fraction

from ..formula.parse import MAX_DIGITS

_TOO_LONG: int = 10**MAX_DIGITS


def is_long(x: Fraction) -> bool:
    """Whether the number has too many digits to be read back."""
    return max(abs(x.numerator), x.denominator) >= _TOO_LONG


def rounded(x: Fraction, digits: int) -> str:
    """So many significant digits, also beyond the range of a float."""
    if not x or 1e-300 < abs(x) < 1e300:
        return f"{float(x):.{digits}g}"
    from flint import arb

    return str((arb(x.numerator) / x.denominator).str(digits, radius=False))


def shown(x: Fraction) -> str:
    """Exactly, or else rounded and marked as such: `1/3`, `≈0.222963`."""
    return f"≈{rounded(x, 6)}" if is_long(x) else str(x)


def literal(x: Fraction) -> str:
    """As it is typed in Python: `2`, `"1/3"`."""
    return shown(x) if x.denominator == 1 or is_long(x) else f'"{x}"'
