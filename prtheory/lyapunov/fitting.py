"""Choosing the weights of a family of candidates by linear programming on a grid. No proof."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from ..certify.region import Relations
from ..errors import InputError
from ..formula import Expr, Operand, formula
from ..model import Model
from ..model.terms import ONE
from .algebra import combination, is_zero, r, s, total
from .candidate import candidate_of
from .charts import Atlas, Region
from .condition import moments_for, region_of
from .fall import Margin, fall_of_origin_term, fall_of_polynomial
from .search.family import atlas_for, bound_shapes, falls_of_shapes, require_fall, require_sign
from .search.grid import grids
from .search.programme import Programme, short
from .shape import Shape


@dataclass(frozen=True)
class Fit:
    """A proposal. `rate` is the least value of the bound on the grid; certify a little less."""

    V: Expr
    weights: list[Fraction]
    rate: float


def fit(
    model: Model | str,
    fixed: str | Operand,
    family: Sequence[str | Expr],
    *,
    region: Relations,
    least_d: int,
    price: float = 0.001,
    digits: int = 3,
) -> Fit:
    """The V = fixed + Σ weight·member whose drift bound has the largest minimum on the region.

    It is bounded below too. Each unit of weight costs `price` in rate, which keeps V, and so the
    hitting time, small.

    >>> found = fit("linear", "r^2", ["s"], region="r^2 - 2s + 1 > 0.2", least_d=100)
    >>> found.V
    r^2 - 2*s
    """
    members = [formula(fixed), *map(formula, family)]
    q = candidate_of(total(members))[0].q or next(
        filter(None, (candidate_of(member)[0].q for member in members)), None
    )
    candidates = [candidate_of(member, q)[0] for member in members]
    moments = moments_for(model, least_d, *candidates)
    atlas, states = Atlas(moments, q), region_of(moments.model, region)
    even = all(
        is_zero(member.subs(s=-s) - member)
        for member in [*members, *(x.margin for x in states.sides)]
    )

    programme = Programme()
    own: dict[Hashable, Margin] = {}
    shapes: dict[Hashable, Shape] = {}
    for i, V in enumerate(candidates):
        programme.unknown(i, price=price)
        own[i] = fall_of_polynomial(V.P, moments)
        own[i] += fall_of_origin_term(moments).times(V.origin) if V.origin else Margin()
        if V.q:
            ((_, shapes[i]),) = V.shapes
    programme.unknown(0, 1, 1)
    programme.unknown("rate", cost=-1)
    of_shapes = {n: falls_of_shapes(ONE, shapes, n, moments) for n in (2, 4) if shapes}
    if shapes:
        bound_shapes(programme, ONE, shapes, falling=moments.model.space.complex)
    pole = any(map(atlas.has_pole, of_shapes.get(4, {}).values()))
    for grid in grids(atlas, states, even=even, pole=pole):
        more = of_shapes.get(2 if grid.far else 4, {})
        falls = {name: own.get(name, Margin()) + more.get(name, Margin()) for name in own | more}
        require_fall(programme, grid, falls, others={"rate": -1})

    # V must have a floor, or its fall would bound nothing.
    programme.unknown("floor")
    lows: dict[Hashable, Expr] = {
        i: V.P.subs(d=least_d) - (V.C * s**2 + V.origin * r**2) / 25
        for i, V in enumerate(candidates)
    }
    for grid in grids(atlas_for(atlas), Region(), even=even):
        require_sign(programme, grid, {**lows, "floor": -ONE})

    best = programme.solve()
    if best is None or best.obstacle or best["rate"] < -1e3:
        raise InputError(
            "No member of this family has a floor and a bounded drift. Add a higher power of r."
        )
    weights = [short(best[i], digits) for i in range(1, len(members))]
    return Fit(combination([Fraction(1), *weights], members), weights, best["rate"])
