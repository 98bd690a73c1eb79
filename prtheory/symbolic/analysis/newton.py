"""Newton's method for the zeros of a drift, damped, from many states at once."""

import numpy as np

from ...model.gram import Array, packed
from .flow import FINE, DriftFlow, Means


def newton(
    flow: DriftFlow, starts: Array, means: Means, steps: int, goal: float, within: float = np.inf
) -> tuple[Array, Array]:
    """The best state on the way from each start, and its drift relative to the Jacobian.

    The damping is Levenberg and Marquardt's, by the squared drift. So no step is longer than half
    the norm, and next to a family of zeros a step goes straight to the family. A way ends
    where its norm passes `within`.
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
        with np.errstate(over="ignore"):  # Where the drift is flat, no zero is near.
            misses[live[better]] = size[better] / np.maximum(rates[better, 0], 1e-300)

        damping = size[:, None] ** 2 + (flow.accuracy.rate / 2 * rates[:, :1]) ** 2 + 1e-300
        parts = np.einsum("nij,ni->nj", left, np.nan_to_num(drift)) * rates / (rates**2 + damping)
        step = -np.einsum("nji,nj->ni", right, np.nan_to_num(parts))
        across, along = flow.gram(flow.moved(now, units * step))
        span = spans[live]
        states[live] = flow.retracted(packed(span @ across @ span, span @ along))

        lengths = abs((states[live] - now)[:, flow.free] / units).max(axis=1)
        going = (lengths > goal) & (idle[live] < (6 if flow.closed else 3))
        going &= flow.norm(states[live]) <= within
        if not flow.closed:
            going &= ~_following(flow, states, live, lengths)
        live = live[going]
    return best, misses


def _linearised(flow: DriftFlow, states: Array, means: Means) -> tuple[Array, Array]:
    """The drift and its Jacobian in relative units. Where undefined, they are nan and 0."""
    here = flow(states, means)
    if flow.accuracy is FINE:
        jacobian = flow.jacobian(states, here, FINE.step, means)
    else:  # A rough slope leads to the same zero.
        rough = here if means == flow.roughly else flow(states, flow.roughly)
        jacobian = flow.jacobian(states, rough, 0.02, flow.roughly)
    undefined = ~np.isfinite(jacobian).all(axis=(1, 2))
    here[undefined], jacobian[undefined] = np.nan, 0
    return (here / flow.units(states))[:, flow.free], jacobian


def _spans(flow: DriftFlow, states: Array) -> Array:
    """For each state, the projection that keeps the linear relations among its vectors.

    Rough slopes would part equal vectors, and a kink would then keep them apart. Fine ones need no
    such help, so they get the identity.
    """
    q = flow.gram(states).q
    if flow.accuracy is FINE:
        return np.broadcast_to(np.eye(flow.space.vectors), q.shape)
    return q @ np.linalg.pinv(q, rcond=1e-9, hermitian=True)


def _following(flow: DriftFlow, states: Array, live: Array, lengths: Array) -> Array:
    """Whether each live state has come nearer to an earlier one than the length of its step."""
    gaps = abs(states[live, None] - states) / flow.units(states[live])[:, None]
    near = gaps.max(axis=2) < np.minimum(lengths[:, None], 0.2)
    return np.any(near & (np.arange(len(states)) < live[:, None]), axis=1)
