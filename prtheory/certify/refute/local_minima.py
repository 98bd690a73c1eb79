"""Local minima in floating point, as candidates for exact points."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import Any

from ...formula import Expr, derivative, formula
from ...formula.numeric import functions_of, numpy_arithmetic
from ..kernel.exact import Point
from ..kernel.goal import Goal
from ..samples import ends, simplest, value_at


@lru_cache(maxsize=16)
def _functions(exprs: tuple[Expr, ...], names: tuple[str, ...]) -> list[Any]:
    slopes = [derivative(expr, name) for expr in exprs for name in names]
    return [functions_of(part, numpy_arithmetic()) for part in (exprs, slopes)]


def polished(goal: Goal, start: Point, edge: int | None = None) -> Iterator[Point]:
    """Points at and next to the local minimum that SLSQP reaches, on the side of the start.

    With `edge`, it keeps to the part of the boundary on which that given is an equality.
    """
    import numpy as np
    from scipy.optimize import minimize

    names, exprs = [each.name for each in goal.box], [goal.f, *(g for g, _ in goal.given)]
    limits = [
        [None if x is None or abs(x) > 1e300 else float(x) for x in ends(r)] for r in goal.box
    ]
    first = np.array([float(value_at(start[name], {}) or 0) for name in names])
    try:
        values, jacobian = _functions(tuple(exprs), tuple(names))
    except NotImplementedError:
        return

    def at(function: Any, x: Any) -> Any:
        return evaluated(function, tuple(x))

    @lru_cache(maxsize=2)  # SLSQP asks for the objective and for each constraint at the same x.
    def evaluated(function: Any, x: tuple[float, ...]) -> Any:
        found = np.array(function(dict(zip(names, x, strict=True))), float).reshape(len(exprs), -1)
        return np.nan_to_num(
            found, nan=1e6 if function is values else 0, posinf=1e100, neginf=-1e100
        )

    rest = [i + 1 for i in range(len(goal.given)) if i != edge]
    inside = {
        "type": "ineq",
        "fun": lambda x: at(values, x)[rest, 0],
        "jac": lambda x: at(jacobian, x)[rest],
    }
    along = [
        {
            "type": "eq",
            "fun": lambda x, i=i: at(values, x)[i],
            "jac": lambda x, i=i: at(jacobian, x)[i],
        }
        for i in ([] if edge is None else [edge + 1])
    ]
    with np.errstate(all="ignore"):
        last = minimize(
            lambda x: at(values, x)[0, 0],
            first,
            jac=lambda x: at(jacobian, x)[0],
            method="SLSQP",
            bounds=limits,
            constraints=[inside, *along] if rest else along,
            options={"ftol": 1e-16, "maxiter": 40},
        ).x
    if not np.isfinite([*first, *last]).all():
        return
    for back in (1e-3, 1e-6, 1e-9, 1e-12, 1e-14, 0):
        point = {}
        for each, x, (low, high) in zip(
            goal.box, last + back * (first - last), limits, strict=True
        ):
            room = Fraction(abs(x) * max(back / 1000, 1e-16) + 1e-30)
            exact = each.low if x == low else each.high if x == high else None
            point[each.name] = exact or formula(simplest(Fraction(x) - room, Fraction(x) + room))
        yield point
