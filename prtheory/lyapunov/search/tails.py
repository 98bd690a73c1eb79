"""Choosing U and its constants for a bound that holds at any confidence."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from ...formula import Expr, evaluate, formula
from ...model.terms import ONE, ZERO
from ..algebra import NotCovered, above, below, power, product, r
from ..candidate import Candidate
from ..charts import Atlas, Region
from ..fall import Margin, fall_of_error
from ..proving import NoProof
from ..results.radius import Fence, Pull
from ..results.setting import Setting, ball
from ..results.tails import Tails, least_plain, peak_factor
from ..shape import Shape
from .family import (
    atlas_for,
    bound_shapes,
    bumps,
    extreme,
    falls_of_shapes,
    fitted,
    monomials,
    require_fall,
    require_sign,
)
from .grid import grids
from .programme import Programme, short
from .radii import burn_in, nearest_fence
from .survey import Survey, where

_BUMPS, _DEGREE = 6, 3


@dataclass(frozen=True)
class Wish:
    """The numbers at which the bound should be least."""

    d: float
    radius: float
    error: float
    failure: float

    def steps(self, tails: Tails) -> float:
        at = {"d": self.d, "epsilon": self.error, "delta": self.failure}
        return float(evaluate(tails.from_the_ball, **at))


def tails(flow: Survey, setting: Setting, wish: Wish) -> Iterator[Tails]:
    """Proposals, the best first."""
    if flow.floor > 1e-6:
        raise NoProof(f"The flow comes to rest at an error of about {flow.floor:.2g}.")
    if flow.absorbs:
        raise NoProof("A run near the origin stays there for long, and U has no term for that.")
    atlas = setting.atlas(flow.model, short(3 * flow.width, 2) if flow.escapes else None)
    kappa = _contraction(setting, atlas)
    found: list[Tails] = []
    obstacle = None
    for draft in _drafts(flow, setting, atlas, kappa, wish):
        outcome = _fit(flow, atlas, draft, _DEGREE if draft.fence or atlas.q is None else 2)
        if not isinstance(outcome, Tails):
            obstacle = outcome or obstacle
        elif found and wish.steps(outcome) > wish.steps(found[0]):
            found.append(outcome)
            break
        else:
            found.insert(0, outcome)
    yield from found[:2]
    raise NoProof(f"No function for the tails was found: {where(obstacle)}. A larger d may help.")


def _level(atlas: Atlas) -> Fraction:
    """Up to this error, Ψ contracts alone. Next to x*, a complex drift is slow to prove."""
    return Fraction(1, 25 if atlas.moments.model.space.complex else 1000)


def _contraction(setting: Setting, atlas: Atlas) -> Fraction:
    level = _level(atlas)
    near = grids(Atlas(atlas.moments, cuts=atlas.cuts), setting.around_the_signal(level))[0]
    near = near.where(near(setting.psi) > level / 100)
    least = float(np.nanmin(near(fall_of_error(setting.signed) / setting.psi)))
    if least <= 0:
        raise NoProof("Next to x*, the error does not shrink in the mean in every direction.")
    return short(0.99 * least)


def _drafts(
    flow: Survey, setting: Setting, atlas: Atlas, kappa: Fraction, wish: Wish
) -> Iterator[Tails]:
    """All but the weights of U, from high rates to low ones."""
    start = flow.pulled_from(atlas, 0)
    returns = burn_in(atlas, start) is not None
    for rate, gamma in _rates(flow, setting, float(kappa)):
        # With a sum for U, its own rate near x* is below 0, and Ψ must make up for that.
        spare = 1.07 if gamma or atlas.q is None else 1.5
        theta = above(short(spare * rate / kappa, 6))
        starts = (short(float(start) * ratio) for ratio in (1, 1.05, 1.1, 1.2, 1.35, 1.6, 2))
        pull = next(filter(None, (burn_in(atlas, each, rate) for each in starts)), None)
        if returns and not pull:
            continue  # A lower rate will hold from every start, and at every confidence.
        radius = pull.start if pull else flow.pulled_from(atlas, wish.radius)
        U = Candidate(
            ONE, atlas.q, (ZERO,) * (0 if atlas.q is None else 2 if gamma else 1), gamma=gamma
        )
        c = short(rate)
        if theta < 1:
            draft = Tails(setting, U, theta, c, c, _level(atlas), kappa, radius, Fraction(10), pull)
            if setting.most_d or (pull and not gamma):
                yield draft
            elif fenced := _fenced(draft, atlas, pull, wish):
                yield fenced


def _rates(flow: Survey, setting: Setting, kappa: float) -> Iterator[tuple[float, Fraction]]:
    """c and γ. At the saddle, U's rate is 2γλ, and that of Ψ is 0."""
    if not flow.escapes or setting.most_d:
        highest = min(kappa, flow.growth or kappa)
        for share in (0.7, 0.5, 0.35, 0.25, 0.15, 0.1, 0.06, 0.035, 0.02, 0.01, 0.005, 0.002):
            yield share * highest, Fraction(0)
        return
    for gamma, excess in ((0.34, 1.08), (0.28, 1.1), (0.27, 1.2), (0.2, 1.2), (0.12, 1.5)):
        own = 2 * gamma * flow.growth / excess
        yield own / (1 + 1.07 * own / kappa), short(gamma)


def _fenced(draft: Tails, atlas: Atlas, pull: Pull | None, wish: Wish) -> Tails | None:
    least = None if pull else short(min(wish.failure / 1.01, 1e-3), 1)

    def with_fence(fence: Fence) -> Tails:
        return replace(draft, fence=fence, least_failure=least)

    def cost(fence: Fence) -> float:
        try:
            return float(evaluate(with_fence(fence).lost_at(fence) / draft.rate)) * 500
        except NotCovered:
            return np.inf

    band = grids(Atlas(atlas.moments, cuts=atlas.cuts), Region((), draft.start, 3 * draft.start))[0]
    of_error = np.nanmin(band(fall_of_error(draft.setting.signed) / draft.setting.psi))
    decay = 1.1 * (draft.rate - draft.theta * min(of_error, 0)) / (1 - draft.theta)
    fence = nearest_fence(atlas, draft.start, cost, short(float(decay), 2))
    return with_fence(fence) if fence and cost(fence) < 50 else None


def _fit(flow: Survey, atlas: Atlas, draft: Tails, degree: int) -> Tails | tuple[float, ...] | None:
    """The U with the lowest peak, or else the state that stands in the way."""
    U, moments, setting = draft.U, atlas.moments, draft.setting
    terms = [ONE, *monomials(degree, even=flow.even or moments.model.space.complex)]
    layers = [power(r, 2 * m) for m in range(len(U.G))]
    programme, falls = Programme(), {4: dict[Hashable, Margin](), 2: dict[Hashable, Margin]()}
    orders = (4,) if draft.fence else (4, 2)
    values: dict[Hashable, Expr] = {term: term for term in terms}
    for term in terms:
        for order in orders:
            falls[order][term] = replace(U, P=term, G=()).fall(moments, order)
    for layer in layers:
        shapes: dict[Hashable, Shape] = {
            product(layer, G): Shape(U.q or Fraction(1), G, ZERO, U.gamma) for G in bumps(_BUMPS)
        }
        values |= {product(layer, G): product(layer, G) for G in bumps(_BUMPS)}
        bound_shapes(programme, layer, shapes, falling=moments.model.space.complex)
        for order in orders:
            falls[order] |= falls_of_shapes(layer, shapes, order, moments)
    for name in values:
        programme.unknown(name, price=1e-3)

    # θ·(the rate of Ψ) + (1 − θ)·(the rate of U) ≥ c, with some room, times U/c
    theta, c = float(draft.theta), float(draft.rate)
    roomy = 2 if setting.least_d < 1000 or moments.model.space.complex else 1  # Those prove slowly.
    pole = any(atlas.has_pole(each) for each in falls[4].values())
    outside = ball(draft.fence.edge if draft.fence else None, setting.psi >= draft.level)
    for region in (outside, setting.around_the_signal(draft.level)):
        for grid in grids(atlas, region, even=flow.even, pole=pole, saddle=flow.saddle):
            psi = grid(setting.psi)
            rate = fall_of_error(setting.signed) / setting.psi
            of_error = grid(rate) if region is outside else float(draft.contraction)
            room = roomy * flow.room(grid) * np.minimum(0.15 + 3 * psi, 1)
            own = {name: (theta * of_error / c - 1 - room) * grid(x) for name, x in values.items()}
            require_fall(programme, grid, falls[2 if grid.far else 4], (1 - theta) / c, own)

    for grid in grids(atlas, Region(), even=flow.even):
        require_sign(programme, grid, values, -1.02 * least_plain(U, moments.most_h))
    for grid in grids(atlas_for(atlas), Region(), even=flow.even):
        require_sign(programme, grid, {term: term for term in terms}, formula("-0.05"))
    programme.unknown("peak", cost=1)
    for grid in grids(atlas, ball(draft.start), even=flow.even):
        heights = {name: -product(peak_factor(U), x) for name, x in values.items()}
        require_sign(programme, grid, {**heights, "peak": ONE})

    solution = programme.solve()
    if solution is None or solution.obstacle:
        return solution.obstacle if solution else None
    G = tuple(fitted(solution, bumps(_BUMPS), layer) for layer in layers)
    U = replace(U, P=fitted(solution, terms), G=G)
    peak = extreme(atlas, product(peak_factor(U), U.plain), ball(draft.start), 1, even=flow.even)
    found = replace(draft, U=U, peak=max(peak, Fraction(1)))
    if found.fence is None:
        return found
    net = below(found.rate - above(found.lost_at(found.fence)))
    return replace(found, net_rate=net) if net > found.rate / 2 else None
