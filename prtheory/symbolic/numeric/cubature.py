"""Expectations in any number of dimensions, by rules that are shifted or scrambled at random.

Each replicate of a rule is unbiased, so their spread gives the error: Student's 99.9% interval.
A smooth integrand in few dimensions gets the trapezoid rule, which converges exponentially, and any
other gets Sobol's points. Neither sees a spike that lies between its nodes.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from math import gamma, pi, sqrt
from typing import Any

import numpy as np

from ...formula import Expr
from ...formula.numeric import functions_of, numpy_arithmetic
from ...formula.tree import walk
from ...model import Model
from ..failures import DoesNotExist
from .estimate import Approximation, Factor, has_edge, integrands_at, require_finite, unseen
from .frame import Array, Frame
from .survey import Reach, reach, require_no_pole

#: Points of a standard Gaussian, one in each column, and their weights.
Nodes = tuple[Array, Array]

_MOST_WORK = 5e8  # nodes times the operations at each
_CHUNK = 2**13  # nodes at a time, which stay in the cache
_STUDENT = {1: np.inf, 4: 12.93, 16: 4.08}  # 99.9% quantiles, by the number of replicates


def cubature(
    model: Model,
    quantities: Sequence[Expr],
    factor: Factor,
    d: float,
    *,
    most_nodes: int = 2**22,
) -> list[Approximation]:
    """E of each quantity. With at most 2¹² nodes, the result is smooth in the state and rough."""
    integrands = integrands_at(model, quantities, factor, d)
    rough = most_nodes <= 2**12
    frame = Frame(model, integrands, np.array(factor), d, keep_zeros=rough)
    function = functions_of(integrands, numpy_arithmetic())
    operations = sum(1 for _ in walk(*integrands)) + 10 * frame.dimension
    smooth = not model.space.complex and not has_edge(*integrands)
    extent = Reach(sqrt(frame.dimension + 4) + 4.5, 1.25) if rough else reach(frame, quantities)
    if not rough:
        require_no_pole(frame, quantities)
    best = np.full((3, len(integrands)), np.inf)
    budget = min(most_nodes, max(_MOST_WORK / operations, 2**16))
    for enough, replicates in _rules(frame.dimension, extent, budget, smooth=smooth):
        if (best[1] <= enough * best[2]).all() and np.isfinite(best).all():
            continue
        with np.errstate(all="ignore"):
            means = np.array([_means(function, frame, nodes) for nodes in replicates])
        require_finite(quantities, means.sum(axis=(0, 1)))
        value, size = means.mean(axis=0)
        spread = means[:, 0].std(axis=0, ddof=1) if len(means) > 1 else size + 1
        error = _STUDENT[len(means)] * spread / sqrt(len(means)) + 1e-11 * size
        best = np.where(error <= best[1], [value, error, size], best)
    for quantity, (_, error, size) in zip(quantities, best.T, strict=True):
        if most_nodes > 2**18 and error > 0.03 * size + 1e-12:
            raise DoesNotExist(
                f"E[{quantity}] does not exist, or converges too slowly to compute: a gradient may "
                "grow or turn too fast. Regularise it."
            )
    best[1] += unseen(budget, best[2]) * [has_edge(f) for f in integrands]
    return [Approximation(*map(float, column)) for column in best.T]


def _means(function: Callable[..., Any], frame: Frame, nodes: Nodes) -> Array:
    """The weighted sums of each integrand, and of its absolute value."""
    points, weights = nodes
    total = 0.0
    for start in range(0, len(weights), _CHUNK):
        part = weights[start : start + _CHUNK]
        found = function(frame.inputs(points[:, start : start + _CHUNK]))
        values = np.array(np.broadcast_arrays(part, *found)[1:])
        total = total + np.array([values @ part, abs(values) @ part])
    return total


# The rules.


def _rules(
    n: int, extent: Reach, budget: float, *, smooth: bool
) -> Iterator[tuple[float, Iterator[Nodes]]]:
    """The replicates of one rule after another, and the relative error that makes each needless."""
    radius, spread = extent
    if budget <= 2**12:
        rule, width = (_lattice, radius) if smooth and n <= 3 else (_sobol, spread)
        yield 0, iter([rule(n, 2**12, width, 0)])
        return
    if smooth and n <= 5:
        for count in sorted({min(2**15, budget / 4), min(2**18, budget / 4), budget / 4}):
            yield 1e-9, (_lattice(n, count, radius, seed) for seed in range(4))
    count = 2 ** int(np.log2(budget / 16))
    yield 1e-5, (_sobol(n, count, spread, seed) for seed in range(16))


def _kept_if_small(rule: Callable[..., Nodes]) -> Callable[..., Nodes]:
    """The checks of a model's closed forms ask for the same nodes again and again."""
    kept = lru_cache(maxsize=48)(rule)
    return lambda n, count, *others: (kept if count <= 2**15 else rule)(n, count, *others)


@_kept_if_small
def _lattice(n: int, count: float, radius: float, seed: int) -> Nodes:
    """About `count` points of a cubic lattice in a ball, turned and shifted at random."""
    rng = np.random.default_rng(seed)
    step = radius * (pi ** (n / 2) / gamma(n / 2 + 1) / count) ** (1 / n)
    points = np.zeros((0, 1))
    for shift in rng.random(n):
        line = step * (np.arange(-int(radius / step) - 1, int(radius / step) + 1) + shift)
        old, new = np.nonzero((points**2).sum(axis=0)[:, None] + line**2 < radius**2)
        points = np.vstack([points[:, old], line[new]])
    points = np.linalg.qr(rng.standard_normal((n, n)))[0] @ points
    return points, (step / sqrt(2 * pi)) ** n * np.exp(-(points**2).sum(axis=0) / 2)


@_kept_if_small
def _sobol(n: int, count: int, spread: float, seed: int) -> Nodes:
    """Scrambled points of a wider Gaussian, whose weights tame a polynomial's tails."""
    from scipy.special import ndtri
    from scipy.stats.qmc import Sobol

    normal = np.ascontiguousarray(ndtri(Sobol(n, seed=seed).random(count) + 2.0**-31).T)
    weights = spread**n * np.exp((1 - spread**2) * (normal**2).sum(axis=0) / 2) / count
    return spread * normal, weights
