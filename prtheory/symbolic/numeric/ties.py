"""Jumps that several vectors meet with positive probability, where rounding would pick the side.

At a solution of the loss |p1 + p2 − y1|, the residual is 0 for every measurement.
"""

from collections.abc import Sequence

import numpy as np

from ...certify.scope import Scope
from ...errors import InputError
from ...formula import Expr, formula
from ...formula.numeric import function_of, numpy_arithmetic
from ...formula.rounding import INTERVALS, Ends
from ...formula.tree import fold
from ...model.factor import dot
from ...model.overlaps import Overlaps
from ..integrand import direction

_POINTS = 2000


def without_ties(exprs: Sequence[Expr], state: Overlaps) -> list[Expr]:
    """The formulas with 1 for each sign whose argument is exactly 0 at the state.

    A sign that rounding still leaves in doubt is refused.
    """
    space, rng = state.space, np.random.default_rng(0)
    frame = [*space.y, *map(direction, range(space.vectors))]
    exact = {p: dot(row, frame) for p, row in zip(space.p, state.exact_factor, strict=True)}
    factor, a = np.array(state.factor), rng.standard_normal((len(frame), _POINTS))
    values = dict(zip(space.fields, [*(factor @ a), *a], strict=False))
    errors = dict(zip(space.p, 1e-13 * abs(factor) @ abs(a), strict=True))
    inputs = {x.name: Ends(y - errors.get(x, 0), y + errors.get(x, 0)) for x, y in values.items()}
    inputs["z"] = Ends(*[rng.standard_normal(_POINTS)] * 2)
    arithmetic = {**INTERVALS, "sign": lambda x: Ends(*[numpy_arithmetic()["sign"](x.low)] * 2)}

    def in_doubt(h: Expr) -> bool:
        with np.errstate(all="ignore"):
            low, high = function_of(h, arithmetic)(inputs)
        return bool(np.mean((low < -1e-290) & (high >= 0)) > 0.002)

    def settled(node: Expr, args: list[Expr]) -> Expr:
        if node.op != "sign" or not node.variables <= inputs.keys() or not in_doubt(args[0]):
            return node.with_args(args)
        if Scope().vanishes(args[0].subs(exact)):
            return formula(1)
        raise InputError(
            f"At this state rounding hides the sign of {args[0]}, so the mean cannot be computed. "
            "Move the state a little."
        )

    return [fold(expr, settled) for expr in exprs]
