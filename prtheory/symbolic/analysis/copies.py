"""Which states are copies of each other under a model's symmetry."""

import numpy as np

from ...model.gram import Array
from .flow import SMALLEST, DriftFlow


def distinct(flow: DriftFlow, states: Array) -> Array:
    """The first state of each class."""
    if flow.space.complex:
        states = abs(states)
    marks, kept = invariants(flow, states), list[int]()
    for i, mark in enumerate(marks):
        if not (abs(marks[kept] - mark).max(axis=1) <= flow.accuracy.same).any():
            kept.append(i)
    return states[kept]


def invariants(flow: DriftFlow, states: Array) -> Array:
    """Numbers that tell states apart, unless a symmetry of the model turns one into the other.

    A symmetry permutes, reflects or rotates the vectors and the signals. That keeps the spectra of
    R and S, and of the drift at a state nearby, whichever of these moves the model allows.
    """
    units = flow.units(states)
    size = np.log(np.maximum(flow.norm(states), SMALLEST / 10))[:, None]
    if flow.space.single:
        return np.hstack([size, states / units])
    probes = np.stack(
        [0.6 * states + 0.3 * units * flow.identity, units * (flow.identity + flow.along) / 4]
    )
    drift, usual = flow(flow.retracted(probes), flow.roughly) / units
    drift /= np.maximum(abs(usual).max(axis=1), 1e-300)[:, None]
    found = [size]
    for across, along in (flow.gram(states / units), flow.gram(np.nan_to_num(drift))):
        found += [np.linalg.eigvalsh(across), np.linalg.svdvals(along)]
    return np.hstack(found)
