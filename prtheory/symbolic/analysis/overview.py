"""What `derive --analyse` and `derive --threshold` answer.

The numbers are computed in floating point, from closed forms where there are any. They are
predictions for large d, not proofs.
"""

from math import inf
from typing import Any, NamedTuple

from ...certify.region import as_box, parse_ranges
from ...errors import InputError
from ...formula import Expr
from ...model import Model
from ..place import as_dimension
from .equator import equator, threshold
from .fixed_points import fixed_points
from .flow import FINE, DriftFlow
from .hermite import information_exponent
from .solution import decays, largest_stable_step, settles_at_signal

_MOST_LINES = 16  # of fixed points, in text


class Answer(NamedTuple):
    text: str
    data: Any  #: for JSON


def answers(
    model: Model, dimension: Expr | None, analyse: bool, search: str | None
) -> dict[str, Answer]:
    """What was asked beyond the moments, by its field in JSON."""
    d, found = as_dimension(dimension) if dimension else None, {}
    if analyse:
        found["fixed_points"] = _fixed_points(model, d)
        found["equator"] = _equator(model, d)
        found["largest_stable_step"] = _largest_step(model)
        exponent = information_exponent(model)
        text = f"Information exponent: {exponent or 'above 8'}"
        found["information_exponent"] = Answer(text, exponent)
    for name, low, high in as_box(parse_ranges([search] if search else [])):
        if not (low and high):
            raise InputError(f"Give {name} two finite ends, as in --threshold {name}=0:2.")
        turn = threshold(model, name, (low, high), d=d)
        text = f"The equator's growth rate changes sign at {name} = {turn:.7g}"
        found["threshold"] = Answer(text, {name: turn})
    return found


def _fixed_points(model: Model, d: int | None) -> Answer:
    points, space = fixed_points(model, d=d), model.space
    region = "on the sphere" if space.spherical else "with r ≤ 3"
    if not space.single:
        region = "on the sphere" if space.spherical else "with norms up to 3"
        region += ", up to the model's symmetry"
    lines = [str(point) for point in points]
    if len(lines) > _MOST_LINES and not space.single:
        lines[_MOST_LINES:] = [f"and {len(lines) - _MOST_LINES} more, which --json lists"]
    if DriftFlow(model, d).accuracy is not FINE:
        lines.append("With no closed form, all these answers are rough: one or two digits.")
        if d and model.design.finite:
            lines.append("With --design limit there may be one.")
    listed = "".join(f"\n    {line}" for line in lines) or " none found"
    text = f"Fixed points {region}, {f'd = {d}' if d else 'd → ∞'}:{listed}"
    return Answer(text, [point.to_data() for point in points])


def _equator(model: Model, d: int | None) -> Answer:
    found = equator(model, d=d)
    if found is None:
        return Answer("Equator: the norm does not settle above 0 there", None)
    return Answer(f"Equator: {found}", found.to_data())


def _largest_step(model: Model) -> Answer:
    place = "x*" if model.space.single else "the solution"
    if settles_at_signal(model):
        step = largest_stable_step(model)
        size = "none, as every step contracts there" if step == inf else f"{step:.6g}"
        return Answer(f"Largest stable step at {place}, d → ∞: {size}", step)
    if decays(model):
        cause = f"Weight decay pulls away from {place}"
    elif model.space.single:
        cause = "The gradient does not die out at x*"
    else:
        return Answer("No largest step: no state is known at which the gradients die out", None)
    return Answer(f"{cause}, so SGD with a fixed step never rests there", None)
