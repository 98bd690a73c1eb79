"""Choosing a burn-in and fences from the drift of the norm."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from math import log

import numpy as np

from ...formula import evaluate
from ..charts import Atlas, Region
from ..moments import ALPHA, polar
from ..results.radius import Fence, Pull
from .family import atlas_for
from .grid import grids
from .programme import Array, short

_SAFE = 0.96  # the share of the true pull that is claimed


def inward_drift(atlas: Atlas, radii: Array, sign: int = 1) -> Array:
    """The least of −sign·ᾱ at each radius, over all angles and dimensions."""
    model = atlas.moments.model
    r, phi, h = np.ix_(radii, np.linspace(0, np.pi / 2, 61), np.linspace(0, 1, 3))
    at = {"r": r, "phi": phi, "h": h * float(atlas.moments.most_h)}
    at["chi"] = 1 + at["h"] / 2
    with np.errstate(all="ignore"):
        sides = (1,) if model.space.complex else (1, -1)
        values = [evaluate(polar(model, ALPHA, x), **at) + 0 * (r + phi + h) for x in sides]
    return np.nanmin(-sign * np.array(values), axis=(0, 2, 3))


def _pulls(atlas: Atlas, start: Fraction, radii: Array, sign: int) -> Iterator[Pull]:
    """Lines below the inward drift on these radii, from steep to flat."""
    drift, square = inward_drift(atlas, radii, sign), float(start) ** 2
    if drift.min() <= 0:
        return
    for gap in np.geomspace(0.03, 30, 31) * square:
        settled = short(square - sign * gap)
        rate = _SAFE * np.min(drift / (sign * (radii**2 - float(settled))))
        yield Pull(start, short(rate), settled)


def burn_in(atlas: Atlas, start: Fraction, tail_rate: float = 0) -> Pull | None:
    """The pull that is quickest from far away, if ᾱ ≤ −c·r² there, and keeps up with a tail."""
    radii = float(start) / np.concatenate([np.linspace(1, 0.01, 100), [1e-3, 1e-4]])
    last, before = inward_drift(atlas, radii[-2:])[::-1] / radii[-2:][::-1] ** 2
    if not last > 0.9 * before > 0:
        return None

    def time(pull: Pull) -> float:
        gap = float(start**2 - pull.settled)
        tangent, share = float(start**2) / gap, tail_rate / float(pull.rate)
        if share >= 1 or share * tangent > 0.8:
            return np.inf
        return (log(100 * float(start**2) / gap) + tangent) / float(pull.rate)

    best = min(_pulls(atlas, start, radii, 1), key=time, default=None)
    return best if best and time(best) < np.inf else None


def fence(
    atlas: Atlas, start: Fraction, edge: Fraction, decay: Fraction, reach: Fraction | None = None
) -> Fence | None:
    """The one with the least risk between two radii."""
    sign, moments = 1 if edge > start else -1, atlas.moments
    radii = float(start) + float(edge - start) * np.linspace(0, 1, 58) ** 2
    third = float(start + (edge - start) / 5) ** 2
    pulls = list(_pulls(atlas, start, radii, sign))
    if not pulls:
        return None
    pull = max(pulls, key=lambda each: each.rate * abs(third - each.settled))
    band, before = (
        grids(atlas_for(atlas), each, even=False)[0]
        for each in Fence(pull, edge, 4, Fraction(0)).regions(reach)
    )
    ends = start, start + (edge - start) / 12
    close = grids(atlas_for(atlas), Region((), min(ends), max(ends)), even=False)
    found = []
    for k in (4, 6, 8, 12):
        plain = Fence(pull, edge, k, Fraction(0), decay)
        lack = plain.loss(moments) - moments.least_d * plain.past ** (k - 1) * plain.gain
        leak = max(
            np.nanmax(x) for x in (band(lack), close[0](lack), before(plain.moment(k, moments)))
        )
        if band(plain.gain).min() > 0 and leak < 1e100:
            found.append(replace(plain, leak=short(1.3 * leak, 2)))
    return min(found, key=lambda each: each.risk, default=None)


def nearest_fence(
    atlas: Atlas,
    start: Fraction,
    cost: Callable[[Fence], float],
    decay: Fraction = Fraction(0),
    *,
    reach: Fraction | None = None,
) -> Fence | None:
    """The first whose cost is at most 1, or else the cheapest. With a `reach`, it faces inward."""
    if start > 1e6:  # Its powers would pass the range of floats.
        return None
    found = []
    for ratio in (1.2, 1.3, 1.4, 1.5, 1.65, 1.8, 2, 2.3, 2.7, 3.2):
        edge = short(float(start) / ratio**2 if reach else float(start) * ratio)
        if built := fence(atlas, start, edge, decay, reach):
            found.append(built)
            if cost(built) <= 1:
                return built
    return min(found, key=cost, default=None)
