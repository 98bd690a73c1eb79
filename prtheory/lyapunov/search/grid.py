"""Many states and dimensions of a region at once, for the values of a margin in floating point."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...formula import Expr, evaluate
from ...model.terms import ZERO
from ..charts import Atlas, Region
from ..fall import Margin
from ..moments import is_mirrored, polar
from .programme import Array

_FAR = 1e8  # times the last cut
_WIDTHS = np.array([0, 0.07, 0.15, 0.25, 0.35, 0.45, 0.55, 0.65, 0.74, 0.82, 0.89, 0.95, 1])


@dataclass(frozen=True)
class Grid:
    """Each entry of `at` has a row for each state and d, and w has a column for each value."""

    atlas: Atlas
    at: dict[str, Array]
    far: bool = False  #: it lies in the chart that uses Taylor's formula of order 2
    pole: float = 0  #: below this radius, the charts put it in the place of r under w/s

    def __call__(self, expr: Expr) -> Array:
        moments = self.atlas.moments
        for each in moments.used_in(expr):
            if each.symbol.name not in self.at:
                own = {name: self.at[name] for name in ("r", "phi", "h", "chi")}
                signs = np.unique(self.at["side"])
                halves = [(self.at["side"] == x, polar(moments.model, each, int(x))) for x in signs]
                self.at[each.symbol.name] = sum(
                    np.where(here, _value(form, own), 0) for here, form in halves
                )
        return _value(expr, self.at)

    def parts(self, margin: Margin) -> tuple[Array, Array]:
        """A margin without its loss, and the loss."""
        found = self(margin.plain)
        if margin.over_s is not ZERO:
            found = found + self.residue(margin) * self.at["w"] / np.maximum(
                self.at["r"], self.pole
            )
        return found, self(margin.loss)

    def residue(self, margin: Margin) -> Array:
        return self(margin.over_s) * self.at["r"] / self.at["s"]

    @property
    def places(self) -> tuple[Array, Array]:
        return self.at["r"], self.at["s"]

    def where(self, kept: Array) -> Grid:
        at = {name: x[kept.ravel()] for name, x in self.at.items()}
        return Grid(self.atlas, at, self.far, self.pole)


def _value(expr: Expr, at: dict[str, Array]) -> Any:
    with np.errstate(all="ignore"):
        return evaluate(expr, **{name: at[name] for name in expr.variables})


def grids(
    atlas: Atlas, region: Region, *, even: bool = True, pole: bool = False, saddle: float = 0
) -> list[Grid]:
    """One for the bounded part of a region, and one for the rest if there is any.

    `even` says that the functions to be tried are unchanged by s → −s. The radii lie closer
    next to the `saddle`.
    """
    moments = atlas.moments
    low, high = float(region.inner), float(region.outer or max(atlas.cuts[1], 2 * region.inner))
    mirrored = even and all(is_mirrored(moments.model, each) for each in moments.exact)
    signs = [1] if mirrored or moments.model.space.complex else list(region.signs)
    cut = min(float(atlas.cuts[0]), high / 2) if pole and not low else 0
    radii = np.concatenate([np.linspace(low, high, 56), np.linspace(low, min(high, low + 1), 23)])
    if low < 0.9 * saddle and 1.1 * saddle < high:
        radii = np.concatenate([radii, saddle * np.linspace(0.9, 1.1, 21)])
    found = [Grid(atlas, _points(atlas, region, np.maximum(radii, 1e-3), signs), pole=cut)]
    if region.outer is None:
        outside = high / np.linspace(1, 1 / _FAR, 14)
        radii = np.concatenate([outside, high * np.geomspace(15, _FAR, 12)])
        found.append(Grid(atlas, _points(atlas, region, radii, signs), far=True))
    return [grid for grid in found if len(grid.at["r"])]


def _points(atlas: Atlas, region: Region, radii: Array, signs: list[int]) -> dict[str, Array]:
    angles = np.concatenate([np.geomspace(1e-4, 0.1, 12), np.linspace(0.13, np.pi / 2, 40)])
    least_angle = np.arcsin(float(region.steep))
    angles = least_angle + angles * (1 - least_angle / (np.pi / 2))
    r, phi = (x.ravel() for x in np.meshgrid(radii, angles))
    # Rings around x*, where the edge of the region is small and the drift is weak.
    gap, turn = np.meshgrid(np.geomspace(0.01, 0.8, 36), np.linspace(0, np.pi, 21))
    along, across = (1 + gap * np.cos(turn)).ravel(), (gap * np.sin(turn)).ravel()
    r = np.concatenate([r, np.hypot(along, across)])
    phi = np.concatenate([phi, np.arctan2(along, across)])
    inside = (radii.min() <= r) & (r <= radii.max()) & (phi >= least_angle)
    r, phi = r[inside], phi[inside]
    kept = []
    for sign in signs:
        states = _with_edges(region, r, phi, sign)
        kept.append(np.stack([*states, np.full(len(states[0]), sign)]))
    least, most = float(atlas.least_h), float(atlas.moments.most_h)
    # A margin is nearly linear in a small h.
    steps = least + (most - least) * np.linspace(0, 1, 2 if most <= 0.01 else 8) ** 2
    r, phi, side = np.tile(np.concatenate(kept, axis=1), len(steps))[:, :, None]
    h = np.repeat(steps, len(r) // len(steps))[:, None]
    s = side * r * np.sin(phi)
    at = {"r": r, "phi": phi, "side": side, "s": s, "h": h, "chi": 1 + h / 2}
    if atlas.q is not None:
        first, last = (s**2 / (s**2 + float(atlas.q) * end) for end in (most, least))
        at["w"] = first + (last - first) * _WIDTHS
    return at


def _with_edges(region: Region, r: Array, phi: Array, sign: int) -> tuple[Array, Array]:
    """The points that lie in the region, and some on its edge, where the minimum often is."""

    def inside(r: Array, phi: Array) -> Array:
        at = {"r": r, "s": sign * r * np.sin(phi)}
        margins = [_value(each.margin, at) + 0 * r for each in region.sides]
        return np.all([np.isfinite(r), *(margin >= 0 for margin in margins)], axis=0)

    kept = inside(r, phi)
    if kept.all() or not kept.any():
        return r[kept], phi[kept]
    rng = np.random.default_rng(0)
    points = np.stack([r, phi])
    near, beyond = (points[:, rng.choice(np.flatnonzero(x), 300)] for x in (kept, ~kept))
    near[1, :60], beyond[1, :60] = np.pi / 2, np.pi / 2
    for _ in range(20):
        middle = (near + beyond) / 2
        near, beyond = np.where(inside(*middle), [middle, beyond], [near, middle])
    edge = near[:, inside(*near)]
    return np.concatenate([r[kept], edge[0]]), np.concatenate([phi[kept], edge[1]])
