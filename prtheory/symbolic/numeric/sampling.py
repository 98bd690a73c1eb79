"""Expectations over a batch whose measurements interact, by drawing whole batches.

Only the inner products of the B measurements matter. Outside the frame of the vectors and signals,
Bartlett's triangle gives those in B coordinates, whatever d is.
"""

from collections.abc import Sequence
from functools import cache
from math import sqrt

import numpy as np

from ...formula import Expr
from ...model import Model
from ...model.transition import LENGTH, BatchMean, Crossing, transition_of
from ..failures import DoesNotExist
from .estimate import (
    Approximation,
    Factor,
    has_edge,
    in_doubles,
    integrands_at,
    point_of,
    require_finite,
    unseen,
)
from .frame import Array, Frame
from .survey import reach, require_no_pole

_MOST_BATCH = 512
_STUDENT = 3.4  # the 99.9% quantile, for 256 samples or more


def by_sampling(
    model: Model, quantities: Sequence[Expr], factor: Factor, d: float, most_draws: int
) -> list[Approximation]:
    batch = model.update.batch
    if batch > _MOST_BATCH:
        raise DoesNotExist(
            f"At finite d, E[{quantities[0]}] needs whole batches to be drawn, and the limit for "
            f"that is batches of {_MOST_BATCH}. Take the design `limit`."
        )
    frame = Frame(model, [], np.array(factor), d, keep_zeros=False)
    integrands = tuple(integrands_at(model, quantities, factor, d))
    function, used = in_doubles(integrands), {name for f in integrands for name in f.variables}
    point, rng = point_of(model.space, factor, d), np.random.default_rng(0)
    _require_means(model, quantities, factor, d)
    each = batch * (batch + frame.along + 8)
    count, chunk = max(256, 8 * most_draws // each), max(1, 2**20 // each)
    values = []
    with np.errstate(all="ignore"):
        for _ in range(0, count, chunk):
            statistics = _statistics(frame, used, point, min(chunk, count), rng)
            values.append(np.broadcast_arrays(*function(statistics)))
        samples = np.concatenate(values, axis=1)
        mean, size = samples.mean(axis=1), abs(samples).mean(axis=1)
        error = _STUDENT * samples.std(axis=1, ddof=1) / sqrt(samples.shape[1]) + 1e-13 * size
    require_finite(quantities, error)
    if has_edge(*model.gradients, *integrands):
        error += unseen(samples.shape[1], abs(samples).max(axis=1))
    return [Approximation(*map(float, row)) for row in zip(mean, error, size, strict=True)]


def _require_means(model: Model, quantities: Sequence[Expr], factor: Factor, d: float) -> None:
    """Refuse gradients whose squares have a pole, or grow too fast for a sample to show them."""
    squares = integrands_at(model, [push**2 for push in transition_of(model).pushes], factor, d)
    frame = Frame(model, squares, np.array(factor), d, keep_zeros=False)
    named = [quantities[0]] * len(squares)
    require_no_pole(frame, named)
    if reach(frame, named).radius > sqrt(frame.dimension) + 9:
        raise DoesNotExist(
            f"E[{quantities[0]}] converges too slowly to compute: a gradient grows too fast at "
            "this state."
        )


def _statistics(
    frame: Frame, used: set[str], point: dict[str, Expr], count: int, rng: np.random.Generator
) -> dict[str, Array]:
    """Those of the transition that are `used`, for `count` batches."""
    model, batch = frame.model, frame.model.update.batch
    a = _gaussian_batches(frame.along, int(frame.entries), count, batch, rng)
    if not model.design.gaussian:
        a *= np.sqrt(frame.entries / (a**2).sum(axis=0))
    square = (a**2).sum(axis=0)
    inputs = frame.projections(a[: frame.along])
    inputs |= {"z": rng.standard_normal(square.shape), LENGTH.name: square / frame.entries}
    a[: frame.along] = frame.turned(a[: frame.along])

    @cache
    def values(expr: Expr) -> Array:
        return in_doubles((expr.subs(point),))(inputs)[0] + 0 * square

    @cache
    def total(push: Expr) -> Array:
        """The sum of push·a over each batch."""
        return np.einsum("bm,cbm->cb", values(push), a)

    def crossing(statistic: Crossing) -> Array:
        one, other = values(statistic.push), values(statistic.other)
        all_pairs = (total(statistic.push) * total(statistic.other)).sum(axis=0)
        different = all_pairs - (one * other * square).sum(axis=1)
        return different * frame.d / frame.entries / (batch * (batch - 1))

    return {
        name.name: values(x.of).mean(axis=1) if isinstance(x, BatchMean) else crossing(x)
        for name, x in transition_of(model).statistics.items()
        if name.name in used
    }


def _gaussian_batches(n: int, d: int, count: int, batch: int, rng: np.random.Generator) -> Array:
    """By coordinate, batch and measurement: n coordinates of a Gaussian, and then the triangle."""
    width = min(batch, d - n)
    a = rng.standard_normal((n + width, count, batch))
    for k in range(width):
        a[n + k, :, :k] = 0
        a[n + k, :, k] = np.sqrt(rng.chisquare(float(d - n - k), count))
    return a
