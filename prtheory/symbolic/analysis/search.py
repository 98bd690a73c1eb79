"""The search for the zeros of a drift: first roughly from many starts, then finely from a few."""

import numpy as np

from ...model.gram import Array, packed
from ...model.symmetry import UP_TO_SIGN, symmetry_of
from .copies import distinct
from .flow import FINE, SMALLEST, DriftFlow
from .newton import newton
from .starts import landmarks, starts


def zeros(flow: DriftFlow, reach: float) -> Array:
    """One state for each class of zeros that the search finds, with the plainest first."""
    accuracy, near = flow.accuracy, _near_zeros(flow, reach)
    found, _ = newton(flow, near, flow.finely, 12, goal=0.1**accuracy.digits)
    found = np.concatenate([landmarks(flow), _plainest_first(flow, found)])
    found = rounded(found, flow.units(found), FINE.digits)
    _, first = np.unique(found, axis=0, return_index=True)
    found = found[np.sort(first)]
    return distinct(flow, found[_at_rest(flow, found) & _in_range(flow, found, reach)])


def _near_zeros(flow: DriftFlow, reach: float) -> Array:
    if flow.closed:
        count = 400 if flow.space.single else 16_000 // (len(flow.space.names) + 6)
        first = starts(flow, reach, count)
    elif flow.accuracy is FINE:  # Quadrature starts from what the fixed rule finds.
        first = np.concatenate([_near_zeros(flow.coarse(), reach), starts(flow, reach, 4)])
    else:
        first = starts(flow, reach, 100 if len(flow.space.names) < 10 else 60)
    # A drift that saturates draws Newton's method to infinity, which only a closed form can afford.
    # No step from within reach goes past one and a half times that.
    goal, within = max(1e-5, flow.accuracy.rest), np.inf if flow.closed else 1.5 * reach
    near, misses = newton(flow, first, flow.roughly, 50, goal, within)
    near = near[(misses < max(1e-4, 5 * flow.accuracy.rest)) & _in_range(flow, near, 1.01 * reach)]
    if flow.space.planar and symmetry_of(flow.derivation.model) is UP_TO_SIGN:
        near = np.concatenate([near, near * [1, -1]])  # The starts may have led to only one side.
    return distinct(flow, _plainest_first(flow, _snapped(flow, near)))


def _in_range(flow: DriftFlow, states: Array, reach: float) -> Array:
    longest = flow.gram(states).norms.max(axis=1)
    # A rough drift has false zeros at small norms. In the plane, quadrature weeds them out.
    least = SMALLEST if flow.closed or flow.space.planar else 0.01
    return (longest == 0) | ((least <= longest) & (longest <= reach))


def _snapped(flow: DriftFlow, states: Array) -> Array:
    """With 0 for what is nearly 0, which Newton's method is slow to reach at a multiple zero."""
    small = abs(states) < flow.accuracy.same * flow.units(states)
    return flow.retracted(packed(*flow.gram(np.where(small, 0, states)).nearest(flow.space)))


def rounded(states: Array, units: Array, digits: int) -> Array:
    last = 10 ** (np.round(np.log10(units)) - digits)
    tidy = np.vectorize(lambda x: float(f"{x:.14g}"), otypes=[float])
    return tidy(np.round(states / last) * last) + 0.0


def _plainest_first(flow: DriftFlow, states: Array) -> Array:
    small = flow.accuracy.same * flow.units(states)
    return states[np.lexsort([(states < -small).sum(axis=1), (abs(states) > small).sum(axis=1)])]


def _at_rest(flow: DriftFlow, states: Array) -> Array:
    """Whether the drift is 0, beside its change over a hundredth of the norm."""
    here = flow(states, flow.finely)
    slopes = abs(flow.jacobian(states, here, 0.01, flow.roughly)).max(axis=2)
    norm = np.minimum(flow.norm(states), 1)[:, None]
    # A part of the drift that is 0 everywhere has only its rounding, which the others set.
    room = flow.accuracy.rest * np.maximum(slopes, 1e-4 * norm**2 * slopes.max(axis=1)[:, None])
    room[~states.any(axis=1)] = 0  # The origin has no scale to compare with.
    return np.all(abs(here / flow.units(states))[:, flow.free] <= room, axis=1)
