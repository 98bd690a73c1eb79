"""What `derive --analyse` and `derive --threshold` answer."""

from typing import Any

from ...certify.region import as_box, parse_ranges
from ...errors import InputError
from ...formula import Expr
from ...model import Model
from ..place import as_dimension
from .fixed_points import fixed_points
from .questions import (
    equator,
    information_exponent,
    largest_stable_step,
    settles_at_signal,
    threshold,
)

_NEVER_STILL = "The gradient does not die out at x*, so SGD with a fixed step never rests there"


def answers(
    model: Model, dimension: Expr | None, analyse: bool, search: str | None
) -> dict[str, tuple[str, Any]]:
    """What was asked beyond the moments, as a line of text and as JSON."""
    d, found = as_dimension(dimension) if dimension else None, dict[str, tuple[str, Any]]()
    if analyse:
        points, near_zero = fixed_points(model, d=d), equator(model, d=d)
        step = largest_stable_step(model) if settles_at_signal(model) else None
        exponent = information_exponent(model)
        listed = "".join(f"\n    {point}" for point in points) or " none found"
        data = [
            {**vars(x), "eigenvalues": [[e.real, e.imag] for e in x.eigenvalues]} for x in points
        ]
        found = {
            "fixed_points": (
                f"Fixed points with r ≤ 3, {f'd = {d}' if d else 'd → ∞'}:{listed}",
                data,
            ),
            "equator": (
                f"Equator: {near_zero or 'the norm does not settle there'}",
                near_zero and vars(near_zero),
            ),
            "largest_stable_step": (
                _NEVER_STILL if step is None else f"Largest stable step at x*, d → ∞: {step:.6g}",
                step,
            ),
            "information_exponent": (f"Information exponent: {exponent or 'above 8'}", exponent),
        }
    for name, low, high in as_box(parse_ranges([search] if search else [])):
        if not (low and high):
            raise InputError(f"Give {name} two finite ends, as in --threshold {name}=0:2.")
        turn = threshold(model, name, (low, high), d=d)
        found["threshold"] = (
            f"The equator's growth rate changes sign at {name} = {turn:.7g}",
            {name: turn},
        )
    return found
