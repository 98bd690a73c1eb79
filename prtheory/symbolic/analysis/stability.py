"""The eigenvalues at fixed points, and the families on which they lie."""

from math import log10
from typing import Literal, NamedTuple

import numpy as np

from ...model.gram import Array
from .copies import invariants
from .flow import FINE, SMALLEST, DriftFlow
from .newton import newton

Kind = Literal["stable", "saddle", "unstable", "marginal", "not smooth"]


class Family(NamedTuple):
    dimension: int
    is_orbit: bool  #: the model's symmetry turns each of its points into any other


def spectra_at(flow: DriftFlow, states: Array) -> list[tuple[complex, ...]]:
    """The eigenvalues at each state, or none where the drift has no Jacobian."""
    accuracy, here = flow.accuracy, flow(states, flow.finely)
    step = np.full(len(states), accuracy.step)
    if flow.closed and flow.space.single:  # Nothing cancels, and the origin has no scale.
        step[~states.any(axis=1)] = SMALLEST**3
    near, far = (flow.jacobian(states, here, n * step, flow.finely) for n in (1, 4))
    # On a singular state a kink gives the quotients an error in √step. This cancels it.
    limits = 2 * near - far
    if accuracy is FINE:  # This cancels the error in the step too.
        limits = (8 * near - 6 * far + flow.jacobian(states, here, 16 * step, flow.finely)) / 3
    found: list[tuple[complex, ...]] = []
    for limit, first, second in zip(limits, near, far, strict=True):
        size, doubt = abs(first).max(), abs(first - second).max()
        steepens = size > abs(second).max() * (1 if accuracy is FINE else 1.4)
        if not np.isfinite(limit).all() or (doubt > 0.1 * size and steepens):
            found.append(())
            continue
        rates = np.linalg.eigvals(limit)
        error = abs(2 * first - second - limit).max()
        rates[abs(rates) <= max(3 * error, accuracy.rate * size)] = 0
        places = min(accuracy.digits - 1, 5) - round(log10(size)) if size else 0
        found.append(tuple(complex(x) + 0 for x in np.sort_complex(rates.round(places))))
    return found


def families_at(flow: DriftFlow, states: Array, spectra: list[tuple[complex, ...]]) -> list[Family]:
    """The zeros around each state.

    A point that is pushed aside and then brought to rest comes back, except along its family.
    """
    found, n = [Family(0, is_orbit=True)] * len(states), int(flow.free.sum())
    doubtful = [i for i, rates in enumerate(spectra) if not rates or 0 in rates]
    if not doubtful:
        return found
    points, slide = states[doubtful], 0.02 if flow.accuracy is FINE else 0.15
    jacobians = flow.jacobian(points, flow(points, flow.finely), flow.accuracy.step, flow.finely)
    flattest = np.linalg.svd(np.nan_to_num(jacobians)).Vh[:, ::-1]
    nullity = [spectra[i].count(0) or n for i in doubtful]
    pushes = [np.vstack([v[:most], -v[:most]]) for v, most in zip(flattest, nullity, strict=True)]
    owners = np.repeat(doubtful, [len(each) for each in pushes])
    units = flow.units(states[owners])[:, flow.free]
    pushed = flow.moved(states[owners], slide * units * np.vstack(pushes))
    slid, misses = newton(flow, pushed, flow.finely, 14, goal=flow.accuracy.rest / 10)
    moves = (slid - states[owners])[:, flow.free] / units / slide
    changes = abs(invariants(flow, slid) - invariants(flow, states)[owners]).max(axis=1)
    for i, most in zip(doubtful, nullity, strict=True):
        own = (owners == i) & (misses <= flow.accuracy.rest)
        dimension = min(int(np.linalg.matrix_rank(moves[own], tol=0.2)), most) if own.any() else 0
        is_orbit = not dimension or changes[own].max() < flow.accuracy.same / 15
        found[i] = Family(dimension, bool(is_orbit))
    return found


def kind_of(eigenvalues: tuple[complex, ...], dimension: int) -> Kind:
    if not eigenvalues:
        return "not smooth"
    rates = [x.real for x in sorted(eigenvalues, key=abs)[dimension:]] or [0]
    if min(rates) < 0 < max(rates):
        return "saddle"
    return "stable" if max(rates) < 0 else "unstable" if max(rates) > 0 else "marginal"
