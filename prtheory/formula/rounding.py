"""Intervals of doubles, over arrays: how far rounding may have moved a formula's value.

They tell which floating-point comparisons are safe. Never for a proof: the library's functions are
taken to be good to 12 digits. An end is nan wherever the formula may be undefined or too large.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from .numeric import Arithmetic, numpy_arithmetic

_OPERATION, _FUNCTION = 2.0**-51, 1e-12  # relative errors
_UNDERFLOW = 1e-300
_GAMMA_TURNS, _GAMMA_LEAST = (1.46, 1.47), 0.885
_PLAIN = numpy_arithmetic()


class Ends(NamedTuple):
    low: Any
    high: Any


def around(numbers: Any) -> Ends:
    """Doubles around a fraction, or around all that rounds to each number of an array."""
    if isinstance(numbers, Fraction):
        near = _PLAIN["num"](numbers)
        exact = np.isfinite(near) and Fraction(near) == numbers
        return Ends(near, near) if exact else _hull([near], _OPERATION, _UNDERFLOW)
    near = numbers if numbers.dtype.kind == "f" else numbers.astype(float)
    whole: Any = (near == numbers) & (near % 1 == 0) & (np.spacing(abs(near)) < 1)
    below, above = np.nextafter(near, -np.inf), np.nextafter(near, np.inf)
    low, high = np.where(whole, near, below), np.where(whole, near, above)
    return Ends(np.asarray(low, float), np.asarray(high, float))


def _hull(values: list[Any], relative: float, absolute: Any = 0.0) -> Ends:
    low, high = np.minimum.reduce(values), np.maximum.reduce(values)
    low, high = low - (abs(low) * relative + absolute), high + (abs(high) * relative + absolute)
    return _where(np.isfinite(low) & np.isfinite(high), Ends(low, high))


def _where(defined: Any, x: Ends) -> Ends:
    return Ends(np.where(defined, x.low, np.nan), np.where(defined, x.high, np.nan))


def _is_zero(x: Ends) -> Any:
    return (x.low == 0) & (x.high == 0)


def _off_zero(x: Ends) -> Any:
    return (x.low > 0) | (x.high < 0)


def _add(x: Ends, y: Ends) -> Ends:
    return _hull([x.low + y.low, x.high + y.high], _OPERATION)


def _neg(x: Ends) -> Ends:
    return Ends(-x.high, -x.low)


def _abs(x: Ends) -> Ends:
    return Ends(np.maximum(np.maximum(x.low, -x.high), 0), np.maximum(x.high, -x.low))


def _mul(x: Ends, y: Ends) -> Ends:
    underflow = np.where(_is_zero(x) | _is_zero(y), 0, _UNDERFLOW)
    return _hull([a * b for a in x for b in y], _OPERATION, underflow)


def _div(x: Ends, y: Ends) -> Ends:
    underflow = np.where(_is_zero(x), 0, _UNDERFLOW)
    return _where(_off_zero(y), _hull([a / b for a in x for b in y], _OPERATION, underflow))


def _pow(x: Ends, y: Ends) -> Ends:
    whole = (y.low == y.high) & (y.low % 1 == 0)
    positive = ((x.low > 0) & np.isfinite(y.low)) | ((x.low == 0) & (y.low > 0))
    corners = _hull([a**b for a in x for b in y], _FUNCTION, np.where(_is_zero(x), 0, _UNDERFLOW))
    return _where(positive | (whole & _off_zero(x)), corners)


def _monotone(name: str) -> Callable[[Ends], Ends]:
    def function(x: Ends) -> Ends:
        underflow = np.where(_is_zero(x), 0, _UNDERFLOW)
        return _hull([_PLAIN[name](end) for end in x], _FUNCTION, underflow)

    return function


def _wave(name: str) -> Callable[[Ends], Ends]:
    """For sin and cos, whose slope is at most 1."""
    return lambda x: _hull([_PLAIN[name](x.low)], _FUNCTION, 2 * (x.high - x.low))


def _tan(x: Ends) -> Ends:
    no_pole = (x.high - x.low < 1) & (np.tan(x.low) <= np.tan(x.high))
    return _where(no_pole, _monotone("tan")(x))


def _gamma(x: Ends) -> Ends:
    low, high = _monotone("Gamma")(x)
    turns = (x.low < _GAMMA_TURNS[1]) & (x.high > _GAMMA_TURNS[0])
    return _where(x.low > 0, Ends(np.where(turns, np.minimum(low, _GAMMA_LEAST), low), high))


_MONOTONE = ("sqrt", "exp", "log", "asin", "acos", "atan", "sinh", "tanh", "erf", "erfc")

#: For `numeric.function_of`, with `Ends` for values. As in proofs, sign(0) is 0.
INTERVALS: Arithmetic = {
    **{name: _monotone(name) for name in _MONOTONE},
    "add": _add,
    "sub": lambda x, y: _add(x, _neg(y)),
    "mul": _mul,
    "div": _div,
    "neg": _neg,
    "pow": _pow,
    "abs": _abs,
    "sign": lambda x: Ends(*map(np.sign, x)),
    "min": lambda x, y: Ends(*map(np.minimum, x, y)),
    "max": lambda x, y: Ends(*map(np.maximum, x, y)),
    "sin": _wave("sin"),
    "cos": _wave("cos"),
    "tan": _tan,
    "cosh": lambda x: _monotone("cosh")(_abs(x)),
    "Gamma": _gamma,
    "hyp2f1": lambda a, b, c, x: _where(False, x),  # SciPy's is not always good to 12 digits.
    "pi": lambda: _hull([np.pi], _OPERATION),
    "num": around,
    "var": lambda x: x,
}
