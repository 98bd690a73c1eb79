"""The sign of a Taylor model on a part of its frame, from Bernstein coefficients.

Put t = (s − 1)/(s + 1) in a polynomial of degree d, and multiply by (s + 1)ᵈ. The coefficients of
the result are its Bernstein coefficients on [−1, 1], each times a binomial coefficient. If none is
negative then the polynomial is not, for s ≥ 0 and so by continuity for −1 ≤ t ≤ 1. If all d + 1
are positive, so is the polynomial. The same holds in several variables, one after the other.
"""

from collections.abc import Sequence
from math import prod

from flint import fmpq, fmpz

from .goal import Invalid, Range
from .interval import extent
from .taylor import HUGE, TINY, Model, Polynomial, Side, as_fmpq, exactly, norm

MAX_COEFFICIENTS = 100_000
_GRID = fmpq(2**12)  # An end that is not rational is rounded outward, to keep the numbers short.


def place(of: Range, side: Side, bits: int) -> tuple[fmpq, fmpq]:
    """Two values of t in [−1, 1] between which the range lies."""
    mid, rad = as_fmpq((side.low + side.high) / 2), as_fmpq((side.high - side.low) / 2)
    outer = extent(of, bits)
    if not (of.low and of.high and all(end == 0 or TINY < abs(end) < HUGE for end in outer)):
        raise Invalid("the box is not bounded")
    low, high = ((exactly(end) - mid) / rad * _GRID for end in outer)
    low = (as_fmpq(of.low.value) - mid) / rad if of.low.op == "num" else low.floor() / _GRID
    high = (as_fmpq(of.high.value) - mid) / rad if of.high.op == "num" else high.ceil() / _GRID
    if not -1 <= low <= high <= 1:
        raise Invalid("the frame does not hold the box")
    return low, high


def is_positive(
    model: Model, cell: Sequence[tuple[fmpq, fmpq]], degrees: Sequence[int], strict: bool
) -> bool:
    """Whether each value that the model allows on a cell is > 0, or else ≥ 0.

    Terms past the `degrees` count as errors, which makes the work less.
    """
    count = prod(d + 1 for d in degrees)
    if not (all(type(d) is int and 0 <= d <= 32 for d in degrees) and count <= MAX_COEFFICIENTS):
        raise Invalid("the degrees are out of range")
    whole, unit = _on_cell(model, cell)
    p, axes = whole, list(zip(whole.context().gens(), degrees, strict=True))
    for t, d in axes:
        p %= t ** (d + 1)
    error = norm(whole - p) + (exactly(model.error) / unit).ceil()
    p -= error
    if (spare := error.bit_length() - 28) > 0:  # Digits far below the error only cost time.
        p = p // 2**spare - len(p)
    for t, d in axes:
        p = _substituted(p, t, d)
    coefficients = p.coeffs()  # those that are not 0
    return min(coefficients, default=1) > 0 and (not strict or len(coefficients) == count)


def _on_cell(model: Model, cell: Sequence[tuple[fmpq, fmpq]]) -> tuple[Polynomial, fmpq]:
    """The polynomial and its unit, in variables that run over [−1, 1] on the cell."""
    lines = [((low + high) / 2, (high - low) / 2) for low, high in cell]
    scale = fmpz(1)
    for mid, rad in lines:
        scale = scale.lcm(mid.q).lcm(rad.q)
    top = len(model.parts) - 1
    p: Polynomial = sum(part * scale ** (top - k) for k, part in enumerate(model.parts))
    pairs = zip(lines, p.context().gens(), strict=True)
    moved = [(mid * scale).p + (rad * scale).p * t for (mid, rad), t in pairs]
    return p.compose(*moved), model.unit / scale**top


def _substituted(p: Polynomial, t: Polynomial, degree: int) -> Polynomial:
    """Σ cₖ·tᵏ as Σ cₖ·(t − 1)ᵏ·(t + 1)^(degree − k)."""
    total = p * 0
    for k in range(degree + 1):
        p, coefficient = divmod(p, t)
        total += coefficient * ((t - 1) ** k * (t + 1) ** (degree - k))
    return total
