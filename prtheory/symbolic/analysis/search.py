"""The search for zeros of a drift: Newton's method, damped, from many states at once."""

import numpy as np

from ...model.gram import Array, packed
from .flow import FINE, SMALLEST, Flow, Means


def newton(flow: Flow, starts: Array, means: Means, steps: int, goal: float) -> tuple[Array, Array]:
    """The best state on the way from each start, and its drift relative to the Jacobian.

    The damping is Levenberg and Marquardt's, by the squared drift. So no step is longer than half
    the norm, and next to a family of zeros a step goes straight to the family.
    """
    states, best, spans = starts.copy(), starts.copy(), _spans(flow, starts)
    least, misses = np.full((2, len(starts)), np.inf)
    idle, live = np.zeros(len(starts), int), np.arange(len(starts))
    for _ in range(steps):
        if not live.size:
            break
        now, units = states[live], flow.units(states[live])[:, flow.free]
        drift, jacobian = _linearised(flow, now, means)
        left, rates, right = np.linalg.svd(jacobian)
        size = np.linalg.norm(drift, axis=1)

        idle[live] = np.where(size < 0.9 * least[live], 0, idle[live] + 1)
        better = size < least[live]
        best[live[better]], least[live[better]] = now[better], size[better]
        misses[live[better]] = size[better] / np.maximum(rates[better, 0], 1e-300)

        damping = size[:, None] ** 2 + (flow.accuracy.rate / 2 * rates[:, :1]) ** 2 + 1e-300
        parts = np.einsum("nij,ni->nj", left, np.nan_to_num(drift)) * rates / (rates**2 + damping)
        step = -np.einsum("nji,nj->ni", right, np.nan_to_num(parts))
        across, along = flow.gram(flow.moved(now, units * step))
        span = spans[live]
        states[live] = flow.retracted(packed(span @ across @ span, span @ along))

        lengths = abs((states[live] - now)[:, flow.free] / units).max(axis=1)
        going = (lengths > goal) & (idle[live] < (6 if flow.closed else 3))
        if not flow.closed:
            going &= ~_following(flow, states, live, lengths)
        live = live[going]
    return best, misses


def _linearised(flow: Flow, states: Array, means: Means) -> tuple[Array, Array]:
    """The drift and its Jacobian in relative units. Where undefined, they are nan and 0."""
    here = flow(states, means)
    if flow.accuracy is FINE:
        jacobian = flow.jacobian(states, here, FINE.step, means)
    else:  # A rough slope leads to the same zero.
        jacobian = flow.jacobian(states, flow(states, flow.roughly), 0.02, flow.roughly)
    undefined = ~np.isfinite(jacobian).all(axis=(1, 2))
    here[undefined], jacobian[undefined] = np.nan, 0
    return (here / flow.units(states))[:, flow.free], jacobian


def _spans(flow: Flow, states: Array) -> Array:
    """For each state, the projection that keeps the linear relations among its vectors.

    Rough slopes would part equal vectors, and a kink would then keep them apart. Fine ones need no
    such help, so they get the identity.
    """
    q = flow.gram(states).q
    if flow.accuracy is FINE:
        return np.broadcast_to(np.eye(flow.space.vectors), q.shape)
    return q @ np.linalg.pinv(q, rcond=1e-9, hermitian=True)


def _following(flow: Flow, states: Array, live: Array, lengths: Array) -> Array:
    """Whether each live state has come nearer to an earlier one than the length of its step."""
    gaps = abs(states[live, None] - states) / flow.units(states[live])[:, None]
    near = gaps.max(axis=2) < np.minimum(lengths[:, None], 0.2)
    return np.any(near & (np.arange(len(states)) < live[:, None]), axis=1)  # type: ignore[no-any-return]


def landmarks(flow: Flow) -> Array:
    """The solution, its opposite and the origin, where the drift may jump to 0."""
    solution = flow.solution
    if solution is None:
        k, m = flow.space.vectors, flow.space.signals
        solution = packed(np.zeros((k, k)), np.eye(k, m))
    found = np.outer([1, -1, 0], solution)
    return found[flow.gram(found).norms.all(axis=1)] if flow.space.spherical else found


def starts(flow: Flow, reach: float, count: int) -> Array:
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
