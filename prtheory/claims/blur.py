"""How far rounding may move a mean that is computed in doubles, from intervals at random steps.

No error estimate of a quadrature rule, and no confidence interval, includes that.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from ..formula import Expr, evaluate
from ..formula.numeric import Arithmetic, functions_of, numpy_arithmetic
from ..formula.rounding import INTERVALS, Ends
from ..model import Model
from ..model.transition import COS, LENGTH, SIN, transition_of
from ..simulate.reference import draw
from .at_points import Point, state_at
from .expectation import Expectation

_STEPS = 500
_INPUT, _HYP2F1 = 1e-15, 1e-12  # relative errors


def blurs(claim: Expectation, point: Point, of_a_move: float = 0.0) -> dict[Expr, float]:
    """For each quantity. Each increment has the further error `of_a_move`."""
    single = claim.model.with_options(batch=1)
    model, quantities = Expectation(single, claim.values).integrands(point)
    known = _measurements(model, point)
    known |= {name: _around(evaluate(x)) for name, x in point.items()}
    batches = _batches(claim.model.update.batch)
    with np.errstate(all="ignore"):
        for name, ends in _increments(model)(known).items():
            low, high = (batches @ np.broadcast_to(end, _STEPS) for end in ends)
            known[name] = Ends(low - of_a_move, high + of_a_move)
        widths = [np.mean(high - low) for low, high in functions_of(quantities, _IN_A_RUN)(known)]
    return {
        quantity: np.inf if np.isnan(width) else float(width)
        for quantity, width in zip(claim.values, widths, strict=True)
    }


@lru_cache(maxsize=4)
def _batches(size: int) -> Any:
    """The share of each step in each batch. To first order a batch moves by its steps' mean."""
    if size == 1:
        return np.eye(_STEPS)
    return np.random.default_rng(0).multinomial(size, [1 / _STEPS] * _STEPS, _STEPS) / size


@lru_cache(maxsize=64)
def _increments(model: Model) -> Callable[[Mapping[str, Ends]], dict[str, Ends]]:
    formulas = transition_of(model.with_gradients(model.rules)).increments
    function = functions_of(list(formulas.values()), _IN_A_RUN)
    return lambda known: dict(zip(formulas, function(known), strict=True))


def _measurements(model: Model, point: Point) -> dict[str, Ends]:
    """The random names of a step."""
    space, rng = model.space, np.random.default_rng(0)
    state, d = state_at(space, point)
    rows = np.vstack([state.factor, np.eye(space.signals, space.signals + space.vectors)])
    finite = model if model.design.finite else model.at(design="gaussian")
    *parts, rest = draw(finite, d, _STEPS, rng, rows.shape[1] * (2 if space.complex else 1))
    a = np.array(parts)
    found = {"z": _around(rng.standard_normal(_STEPS)), "u": _around(a[0]), "v": _around(a[1])}
    found[LENGTH.name] = _around((np.square(a).sum(axis=0) + rest) / d)
    if space.complex:
        a = a[::2] + 1j * a[1::2]
    fields, errors = rows @ a, _INPUT * abs(rows) @ abs(a)
    if space.complex:
        angle = np.angle(fields[0] * fields[1].conj())
        found |= {COS.name: _around(np.cos(angle)), SIN.name: _around(np.sin(angle))}
        fields = abs(fields)
    for field, x, error in zip(space.fields, fields, errors, strict=True):
        found[field.name] = Ends(x - error, x + error)
    return found


def _around(x: Any, error: float = _INPUT) -> Ends:
    return Ends(x - error * abs(x), x + error * abs(x))


def _hyp2f1(a: Any, b: Any, c: Any, x: Ends) -> Ends:
    values = [numpy_arithmetic()["hyp2f1"](a, b, c, end) for end in x]
    return Ends(
        _around(np.minimum(*values), _HYP2F1).low, _around(np.maximum(*values), _HYP2F1).high
    )


def _sign(x: Ends) -> Ends:
    """It is +1 at 0, and may be either where an end is nan."""
    return Ends(np.where(x.low >= 0, 1.0, -1.0), np.where(x.high < 0, -1.0, 1.0))


def _pow(x: Ends, y: Ends) -> Ends:
    """A root is taken of the part from 0 up: below that a run would show a nan itself."""
    is_whole = (y.low == y.high) & (y.low % 1 == 0)
    found: Ends = INTERVALS["pow"](Ends(np.where(is_whole, x.low, np.maximum(x.low, 0)), x.high), y)
    return found


_IN_A_RUN: Arithmetic = {
    **INTERVALS,
    "sign": _sign,
    "pow": _pow,
    "sqrt": lambda x: _pow(x, Ends(0.5, 0.5)),
    "hyp2f1": _hyp2f1,
}
