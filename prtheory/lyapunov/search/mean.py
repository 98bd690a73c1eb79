"""Choosing V and its constants for a bound on the mean time, from above or from below."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from math import log

import numpy as np

from ...formula import Expr, formula
from ...formula import log as logarithm
from ...model.terms import ONE, ZERO
from ..algebra import above, r, s
from ..candidate import Candidate
from ..charts import Atlas, Region
from ..fall import Margin, fall_of_origin_term, fall_of_polynomial
from ..proving import ADVICE, NoProof
from ..results.lower import LowerBound
from ..results.mean import MeanTime, above_v, below_v
from ..results.radius import Fence
from ..results.setting import Setting, ball
from ..shape import Shape
from .family import (
    LINE,
    atlas_for,
    bound_shapes,
    bumps,
    extreme,
    falls_of_shapes,
    fitted,
    monomials,
    on_line,
    require_fall,
    require_sign,
)
from .grid import grids
from .programme import Array, Programme, Solution, short
from .radii import burn_in, inward_drift, nearest_fence
from .survey import Survey, where

_BUMPS = 4


@dataclass(frozen=True)
class _Family:
    """V = a polynomial + bumps(w) − C·log(s² + q/d) − k·log r², with C given."""

    flow: Survey
    atlas: Atlas
    degree: int
    C: Fraction
    origin: bool

    @property
    def terms(self) -> list[Expr]:
        return monomials(self.degree, even=self.flow.even or self.flow.model.space.complex)

    @property
    def shapes(self) -> dict[Hashable, Shape]:
        if self.atlas.q is None:
            return {}
        found: dict[Hashable, Shape] = {G: Shape(self.atlas.q, G) for G in bumps(_BUMPS)}
        return {"log": Shape(self.atlas.q, ZERO, ONE), **found}

    def falling(self, region: Region, rate: float) -> Programme:
        """Its unknowns are the weights of a V that falls at the rate."""
        programme, moments, shapes = Programme(), self.atlas.moments, self.shapes
        falls: dict[Hashable, Margin] = {x: fall_of_polynomial(x, moments) for x in self.terms}
        for name in [*falls, *shapes]:
            programme.unknown(name, price=1e-4)
        if self.origin:
            programme.unknown("origin", 0, cost=1)
            falls["origin"] = fall_of_origin_term(moments)
        of_shapes = {n: falls_of_shapes(ONE, shapes, n, moments) for n in (2, 4) if shapes}
        if shapes:
            programme.unknown("log", float(self.C), float(self.C))
            bound_shapes(programme, ONE, shapes, falling=moments.model.space.complex)
        pole = bool(shapes) and self.atlas.has_pole(of_shapes[4]["log"])
        for grid in grids(
            self.atlas, region, even=self.flow.even, pole=pole, saddle=self.flow.saddle
        ):
            together = falls | of_shapes.get(2 if grid.far else 4, {})
            require_fall(programme, grid, together, constant=-rate - self.flow.room(grid))
        return programme

    def require_sign(
        self, programme: Programme, region: Region, terms: dict[Hashable, Expr]
    ) -> None:
        for grid in grids(atlas_for(self.atlas, *terms.values()), region, even=self.flow.even):
            require_sign(programme, grid, terms)

    def extreme(self, expr: Expr, region: Region, sign: int) -> Fraction:
        return extreme(self.atlas, expr, region, sign, even=self.flow.even)

    def candidate(self, solution: Solution) -> Candidate:
        P, q = fitted(solution, self.terms), self.atlas.q
        origin = short(solution["origin"], 5) if self.origin else Fraction(0)
        G = (fitted(solution, bumps(_BUMPS)),) if q else ()
        return Candidate(P, q, G, formula(self.C), origin=origin)


def _scale(flow: Survey) -> Fraction | None:
    return short(2 * flow.width, 2) if flow.escapes else None


def mean_times(
    flow: Survey, setting: Setting, level: Fraction, radius: float
) -> Iterator[MeanTime]:
    """Proposals, the best first: for every start, and then for a ball of this radius."""
    atlas, obstacle = setting.atlas(flow.model, _scale(flow)), None
    draft = None
    for draft in _drafts(flow, setting, atlas, level, radius):
        for excess in (1.04, 1.12, 1.3, 1.48, 2.5, 6) if flow.escapes else (0,):
            C = short(excess / (2 * flow.growth), 4) if flow.escapes else Fraction(0)
            found: list[tuple[float, MeanTime]] = []
            for degree in (2, 3, 4) if flow.escapes else (1, 2, 3, 4):
                family = _Family(flow, atlas, degree, C, flow.absorbs)
                solution = _highest_floor(family, draft)
                if solution is None or solution.obstacle:
                    obstacle = solution.obstacle if solution else obstacle
                    continue
                cost = float(C) * log(setting.least_d) + solution.cost
                if found and cost > 0.9 * found[0][0]:
                    break
                found.insert(0, (cost, _finished(draft, family, solution)))
            yield from (theorem for _, theorem in found[:2])
    if draft is None:
        raise NoProof(
            f"Runs can diverge, and at d = {setting.least_d:,} the steps are too large to show "
            f"that they stay near r ≤ {radius:.3g}. A smaller eta, a smaller --r0 or a larger d "
            "may help."
        )
    raise NoProof(f"No Lyapunov function was found: {where(obstacle)}. {ADVICE}")


def _drafts(
    flow: Survey, setting: Setting, atlas: Atlas, level: Fraction, radius: float
) -> Iterator[MeanTime]:
    """All but V and its bounds."""
    start = flow.pulled_from(atlas, 0)
    draft = MeanTime(setting, level, Candidate(ZERO), Fraction(1), Fraction(0), start, Fraction(0))
    if pull := burn_in(atlas, start):
        yield replace(draft, burn_in=pull)
    elif inward_drift(atlas, np.array([1e2, 1e4])).min() > 0:
        yield replace(draft, start=max(start, above(short(min(radius, 3), 6))))
    start = flow.pulled_from(atlas, radius)
    fence = nearest_fence(atlas, start, lambda x: float(x.risk) * 1e8 / setting.least_d)
    if fence and 10 * fence.risk < setting.least_d:
        yield replace(draft, start=start, fence=fence)


def _highest_floor(family: _Family, draft: MeanTime) -> Solution | None:
    """The V that falls at the rate 1, with the least gap from its floor to its ceiling."""
    edge, outside = draft.fence.edge if draft.fence else None, draft.setting.psi > draft.level
    programme = family.falling(ball(edge, outside), 1)
    own: dict[Hashable, Expr] = {term: term for term in family.terms}
    programme.unknown("floor", cost=-1)
    programme.unknown("ceiling", cost=1)
    low = own | {"floor": -ONE} | ({"origin": 1 - r**2} if family.origin else {})
    if family.atlas.q is not None:
        low["log"] = 1 - s**2 - family.atlas.q * family.atlas.moments.most_h
        values: dict[Hashable, Array] = {G: on_line(G) for G in bumps(_BUMPS)}
        programme.unknown("depth", cost=1)
        programme.unknown("height", cost=1)
        programme.require(0, {"depth": 1, **values})
        of_log = np.log(float(family.atlas.q)) + LINE + LINE**2 / 2
        programme.require(0, {"height": 1, "log": of_log, **{G: -x for G, x in values.items()}})
    family.require_sign(programme, Region(), low)
    family.require_sign(
        programme, ball(draft.start), {x: -x for x in family.terms} | {"ceiling": ONE}
    )
    return programme.solve()


def _finished(draft: MeanTime, family: _Family, solution: Solution) -> MeanTime:
    V = family.candidate(solution)
    floor = family.extreme(below_v(V, family.atlas.moments.most_h)[0], Region(), -1)
    ceiling = family.extreme(above_v(V)[0], ball(draft.start), 1)
    return replace(draft, V=V, floor=floor, ceiling=ceiling)


def lower_bounds(flow: Survey, setting: Setting, level: Fraction) -> Iterator[LowerBound]:
    """Proposals, the best first. The programme's unknowns are the weights of −V."""
    atlas = setting.atlas(flow.model, _scale(flow))
    if not flow.escapes or flow.model.space.complex or level >= 1:
        raise NoProof("A lower bound needs real vectors, a level below 1 and a saddle at s = 0.")

    def cost(fence: Fence) -> float:
        return float(fence.risk) * 3e4 / setting.least_d / flow.growth

    outer = nearest_fence(atlas, flow.pulled_from(atlas, 0), cost)
    inner = outer and nearest_fence(atlas, short(0.85 * flow.saddle, 2), cost, reach=outer.edge)
    if not outer or not inner:
        raise NoProof("No fence was found that keeps the norm away from 0 and from infinity.")
    between = Region((setting.psi > level,), inner.edge, outer.edge)
    starts, basin = Region((), inner.pull.start, outer.pull.start), LowerBound.basin(setting, level)
    obstacle = None
    for share in (0.975, 0.9, 0.7):
        C = short(share / (2 * flow.growth), 4)
        family = _Family(flow, atlas, 3, -C, origin=False)
        programme = family.falling(between, -1)
        own: dict[Hashable, Expr] = {x: x for x in [*family.terms, *bumps(_BUMPS)]}
        for name, price in (("low", -1), ("top", 1), ("peak", 0.001)):
            programme.unknown(name, cost=price)
        on_equator = {x: -term.subs(s=0, w=0) for x, term in own.items()}
        family.require_sign(programme, starts, on_equator | {"low": -ONE})
        family.require_sign(programme, basin, own | {"log": -logarithm(s**2), "top": ONE})
        family.require_sign(programme, Region(), {x: x for x in family.terms} | {"peak": ONE})
        solution = programme.solve()
        if solution is None or solution.obstacle:
            obstacle = solution.obstacle if solution else obstacle
            continue
        turned = replace(solution, values={name: -x for name, x in solution.values.items()})
        V = replace(family, C=C).candidate(turned)
        low = family.extreme(V.plain.subs(s=0, w=0) - C * logarithm(V.q or 1), starts, -1)
        top = family.extreme(V.plain - C * logarithm(s**2), basin, 1)
        peak = max(family.extreme(above_v(V)[0], Region(), 1) + 1, top + C)
        height = C * logarithm(setting.least_d) + (peak - top)
        leak = above(
            Fraction(21, 20) * above(inner.risk + outer.risk) * height / setting.least_d, 2
        )
        yield LowerBound(setting, level, V, inner, outer, low, top, above(peak), leak)
    raise NoProof(f"No function for a lower bound was found: {where(obstacle)}.")
