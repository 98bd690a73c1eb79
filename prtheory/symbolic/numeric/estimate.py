"""What every numerical rule is given, and what it returns."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import fsum, hypot, sqrt
from typing import Any, NamedTuple

import numpy as np

from ...formula import Expr, evaluate, formula
from ...model import Model, StateSpace
from ..failures import DoesNotExist
from ..integrand import integrand

#: The coordinates of each vector, as in `Overlaps.factor`.
Factor = Sequence[Sequence[float]]


class Approximation(NamedTuple):
    value: float
    error: float
    size: float  #: the expectation of the absolute value


def point_of(space: StateSpace, factor: Factor, d: float) -> dict[str, Expr]:
    """The state's variables and d, as numbers in a formula."""
    width = len(factor[0])
    signals = [[float(i == j) for i in range(width)] for j in range(space.signals)]
    rows = dict(zip(space.fields, (*factor, *signals), strict=True))
    found = {"d": d}
    for name, (_, _, a, b) in zip(space.variables, space.entries, strict=True):
        products = (x * y for x, y in zip(rows[a], rows[b], strict=True))
        found[name] = hypot(*rows[a]) if name == "r" else fsum(products)
    return {name: formula(Fraction(x)) for name, x in found.items()}


def factor_of(space: StateSpace, point: Mapping[str, Any]) -> Factor:
    """The factor of a state in floating point. What lies outside the region is cut off."""
    rows = [[float(evaluate(space.overlap(p, y), **point)) for y in space.y] for p in space.p]
    rest = np.array([[evaluate(space.residual(a, b), **point) for b in space.p] for a in space.p])
    for k in range(space.vectors):
        column = rest[k] / sqrt(rest[k, k]) if rest[k, k] > 0 else 0 * rest[k]
        column = np.clip(column, -np.sqrt(abs(rest.diagonal())), np.sqrt(abs(rest.diagonal())))
        column[:k] = 0
        rest = rest - np.outer(column, column)
        for row, entry in zip(rows, column, strict=True):
            row.append(float(entry))
    return rows


def integrands_at(model: Model, quantities: Sequence[Expr], factor: Factor, d: float) -> list[Expr]:
    """Formulas in the random quantities alone."""
    model.require_values()
    found = [integrand(model, quantity) for quantity in quantities]
    if not any(f.variables & {"d", *model.space.variables} for f in found):
        return found
    point = point_of(model.space, factor, d)
    return [f.subs(point) for f in found]


def require_finite(quantities: Sequence[Expr], means: Any) -> None:
    finite = np.isfinite(means)
    if not finite.all():
        raise DoesNotExist(
            f"E[{quantities[int(np.argmin(finite))]}] does not exist: it is undefined, or "
            "overflows, at this state. Mend the domain or the growth of the gradient."
        )
