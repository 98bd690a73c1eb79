"""The states from which the search for fixed points starts."""

import numpy as np

from ...model.gram import Array, packed
from .flow import SMALLEST, DriftFlow


def landmarks(flow: DriftFlow) -> Array:
    """The solution, its opposite and the origin, where the drift may jump to 0."""
    solution = flow.solution
    if solution is None:
        k, m = flow.space.vectors, flow.space.signals
        solution = packed(np.zeros((k, k)), np.eye(k, m))
    found = np.outer([1, -1, 0], solution)
    return found[flow.gram(found).norms.all(axis=1)] if flow.space.spherical else found


def starts(flow: DriftFlow, reach: float, count: int) -> Array:
    """States of every size, shape and rank. They are the same in every call."""
    space, rng = flow.space, np.random.default_rng(0)
    k, m = space.vectors, space.signals
    factors = np.array([(_patterned if i % 4 else _plain)(rng, k, m) for i in range(count)])
    norms = reach * rng.uniform(0.1, 1, count) ** 1.5
    norms[::5] = np.geomspace(SMALLEST, reach / 20, len(norms[::5]))
    if space.spherical:
        factors[..., -1] += ~factors.any(axis=2)
    factors *= (norms / np.linalg.norm(factors, axis=2).max(axis=1))[:, None, None]
    along, across = factors[..., :m], factors[..., m:]
    # Noise and small steps put fixed points right next to the signals.
    beside = [landmarks(flow)[:2] + size * flow.identity for size in (1e-6, 1e-2)]
    return flow.retracted(np.concatenate([*beside, packed(across @ across.mT, along)]))


def _plain(rng: np.random.Generator, k: int, m: int) -> Array:
    """The coordinates of k vectors in a frame that starts with the m signals."""
    return rng.standard_normal((k, m + k))


def _patterned(rng: np.random.Generator, k: int, m: int) -> Array:
    """The same with some symmetry, as most fixed points have, which Newton's method then keeps.

    The vectors fall into groups, and each signal is followed by one of the groups, or by none.
    """
    groups = int(rng.integers(1, k + 1))
    group = np.sort(np.concatenate([np.arange(groups), rng.integers(groups, size=k - groups)]))
    follower = np.sort(rng.permutation(np.resize(np.arange(groups + rng.integers(2)), m + k))[:m])
    weights = np.eye(groups, groups + 1) * rng.uniform(0.4, 1, (groups, 1))
    weights += rng.choice([0, 0.2]) * rng.standard_normal(weights.shape)
    along = weights[group][:, follower]
    along /= np.sqrt(np.bincount(follower)[follower])
    along *= rng.choice([1, 0], (groups, 1), p=[0.8, 0.2])[group]
    owner = group if rng.integers(2) else np.arange(k)  # A group may share its direction across.
    across = np.eye(k)[owner] * rng.choice([0, 0.1, 1], groups)[group, None]
    found = np.hstack([along, across]) * rng.choice([1, -1], (k, 1), p=[0.8, 0.2])
    if rng.random() < 0.25:
        found[rng.integers(1, k + 1) :] = 0
    return found if found.any() else _plain(rng, k, m)
