"""The terms from which a Lyapunov function is put together, and their columns in a programme."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import reduce

import numpy as np

from ...formula import Expr, evaluate, formula
from ...model.terms import ONE, ZERO
from ..algebra import above, combination, power, product, r, s, w
from ..charts import Atlas, Region
from ..fall import Margin, fall_of_product
from ..moments import Moments
from ..shape import ORDERS, Shape, Slopes
from .grid import Grid, grids
from .programme import Array, Programme, Solution, short

LINE = np.linspace(0, 1, 201)  #: of values of w
#: The share of each term that a row gives up, to leave room for rounding and for the prover.
_ROOM, _FAR_ROOM = 3e-4, 4e-3
Falls = Mapping[Hashable, Margin]


def monomials(degree: int, *, even: bool) -> list[Expr]:
    """The products of r² and s that grow at most like r^(2·degree), without 1."""
    return [
        product(power(r, 2 * i), power(s, j))
        for i in range(degree + 1)
        for j in range(0, 2 * (degree - i) + 1, 2 if even else 1)
        if i + j
    ]


def bumps(count: int) -> list[Expr]:
    """Functions of w that vanish far from the equator."""
    return [power(1 - w, j) for j in range(1, count + 1)]


def fitted(solution: Solution, terms: Sequence[Expr], factor: Expr = ONE) -> Expr:
    """The sum of the terms, with the weights that the solution gives to factor·term."""
    weights = [solution[product(factor, term)] for term in terms]
    return combination([short(round(x, 6), 5) for x in weights], terms)


def on_line(expr: Expr) -> Array:
    return evaluate(expr, w=LINE) + 0 * LINE


def falls_of_shapes(
    P: Expr, shapes: Mapping[Hashable, Shape], order: int, moments: Moments
) -> dict[Hashable, Margin]:
    """For P·Σ weight·shape. The bounds on its derivatives are unknowns too: see `bound_shapes`."""
    some = next(iter(shapes.values()))
    none = Slopes((ZERO,) * 4, (ZERO,) * 4, dict.fromkeys(ORDERS, ZERO), some.q, some.gamma)
    slopes: dict[Hashable, Slopes] = {
        name: replace(none, values=tuple(map(shape.slope, range(4))))
        for name, shape in shapes.items()
    }
    for n in range(4):
        slopes[P, "size", n] = replace(none, sizes=tuple(formula(int(k == n)) for k in range(4)))
    slopes[P, "top", order] = replace(none, tops={**none.tops, order: ONE})
    return {name: fall_of_product(P, each, order, moments) for name, each in slopes.items()}


def bound_shapes(
    programme: Programme, P: Expr, shapes: Mapping[Hashable, Shape], *, falling: bool
) -> None:
    """Add the unknowns that stand above the derivatives of Σ weight·shape."""
    for n in range(4):
        programme.unknown((P, "size", n), 0, cost=1e-6)
        values = {name: on_line(shape.scaled_slope(n)) for name, shape in shapes.items()}
        for sign in (1, -1):
            programme.require(0, {(P, "size", n): 0.98, **{k: sign * x for k, x in values.items()}})
    for n in ORDERS:
        programme.unknown((P, "top", n), 0, cost=1e-6)
        values = {name: -on_line(shape.slope(n)) for name, shape in shapes.items()}
        programme.require(-2e-4, {(P, "top", n): 0.98, **values})
    if falling:
        near = np.minimum(LINE, 1 - 1e-6)  # The slope of a bump is 0 at w = 1. Its order counts.
        values = {name: evaluate(-F.slope(1) / (1 - w), w=near) for name, F in shapes.items()}
        programme.require(-1e-3, values, {name: 2e-3 * abs(x) for name, x in values.items()})


def require_fall(
    programme: Programme,
    grid: Grid,
    falls: Falls,
    factor: Array = 1,
    others: Mapping[Hashable, Array] | None = None,
    constant: Array = 0,
) -> None:
    """constant + Σ weight·(factor·fall + other) ≥ 0 on the grid."""
    columns, losses = dict(others or {}), {}
    for name, margin in falls.items():
        exact, loss = grid.parts(margin)
        columns[name], losses[name] = columns.get(name, 0) + factor * exact, factor * loss
    room = _FAR_ROOM if grid.far else _ROOM
    losses = {name: losses.get(name, 0) + room * abs(x) for name, x in columns.items()}
    programme.require(constant - _at_infinity(grid, columns), columns, losses, grid.places)
    if grid.pole and (close := grid.at["r"] <= grid.pole).any():
        inside = grid.where(close)
        residues = {name: inside.residue(x) for name, x in falls.items() if x.over_s is not ZERO}
        sizes = {name: 0.01 * abs(x) for name, x in residues.items()}
        programme.require(0, residues, sizes, inside.places)


def require_sign(
    programme: Programme, grid: Grid, terms: Mapping[Hashable, Expr], constant: Expr = ZERO
) -> None:
    """constant + Σ weight·term ≥ 0 on the grid, with a little room."""
    columns = {name: grid(term) + 0 * grid.at["r"] for name, term in terms.items()}
    room = _FAR_ROOM if grid.far else _ROOM
    losses = {name: room * abs(x) for name, x in columns.items()}
    programme.require(grid(constant) - _at_infinity(grid, columns), columns, losses)


def _at_infinity(grid: Grid, columns: Mapping[Hashable, Array]) -> Array:
    """Room that grows as the largest term does at every angle, so that the limit has it too."""
    if not grid.far:
        return 0
    largest = reduce(np.maximum, (np.abs(x + 0 * grid.at["r"]) for x in columns.values()))
    found = np.zeros_like(grid.at["r"])
    for radius in np.unique(grid.at["r"]):
        here = grid.at["r"][:, 0] == radius
        found[here] = _FAR_ROOM * np.nanmin(largest[here])
    return found


def atlas_for(atlas: Atlas, *exprs: Expr) -> Atlas:
    """Without w, if the formulas have none. Its grids are then smaller."""
    has_w = any(w.name in expr.variables for expr in exprs)
    return atlas if has_w else Atlas(atlas.moments, cuts=atlas.cuts)


def extreme(atlas: Atlas, expr: Expr, region: Region, sign: int, *, even: bool) -> Fraction:
    """A number a little above (sign 1) or below (−1) a formula in the state."""
    on = grids(atlas_for(atlas, expr), region, even=even)
    peak = max(float(np.nanmax(sign * grid(expr))) for grid in on)
    return sign * above(short(peak + 0.004 * abs(peak) + 0.02, 6))
