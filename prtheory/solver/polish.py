"""From a point that nearly fits to the nearest minimum of ‖|Qy| − target‖."""

import numpy as np
from numpy.linalg import norm, solve

from .matrix import nonzero
from .phases import with_signs
from .rows import Rows
from .solution import Array

_STEPS = 25  # The conjugate gradient steps that stand for one round of real least squares.
_PATIENCE = 8  # Those that may pass without a thousandth off the residual.
_EXACT = 4e-16  # The residual that rounding leaves of a target with norm 1.
_CLOSE = 0.01  # Above this residual, a point is not worth a Gauss–Newton step.


def polished(rows: Rows, target: Array, y: Array, rounds: int = 30) -> Array:
    """Least squares with the signs of Qy, again while that helps. y may hold many columns."""
    if rows.matrix.is_complex:
        columns = y.reshape(len(y), -1)
        return _by_conjugate_gradients(rows, target, columns, _STEPS * rounds).reshape(y.shape)
    before = np.inf
    for _ in range(rounds):
        products = rows.times(y)
        gaps = with_signs(target, products) - products
        now = norm(gaps, axis=0)
        if np.all(now >= 0.999 * before):
            break
        y, before = y + rows.coordinates(gaps), np.minimum(now, before)
    return y


def refined(rows: Rows, target: Array, y: Array) -> Array:
    """Gauss–Newton steps from a polished complex y, down a valley too flat for the gradient."""

    def residual(v: Array) -> float:
        return float(norm(np.abs(rows.times(v)) - target))

    if not rows.matrix.is_complex:
        return y
    for _ in range(40):
        if not 10 * _EXACT < (before := residual(y)) < _CLOSE:
            break
        z = rows.times(y)
        normal = rows.gram_of_slopes(y, np.ones(z.size)) + 1e-15 * np.eye(2 * y.size)
        downhill = rows.coordinates(with_signs(target, z) - z).view(float)
        step = solve(normal, downhill)
        if step @ downhill < 0.01 * before**2:  # What it promises to take off the square.
            break
        step = step.view(complex) / max(1, 2 * norm(step))
        # The valley bends, so each trial has to be brought back to its floor.
        trials = polished(rows, target, y[:, None] + np.outer(step, [1, 0.3, 0.1]), rounds=1)
        best = min(trials.T, key=residual)
        if not residual(best) < 0.999 * before:
            break
        y = best.copy()
    return y


def _by_conjugate_gradients(rows: Rows, target: Array, y: Array, steps: int) -> Array:
    """Phases, unlike signs, never stop moving, so plain least squares would only creep nearer."""
    y = y.copy()
    products, direction, previous = rows.times(y), np.zeros_like(y), np.zeros_like(y)
    best, idle = np.full(y.shape[1], np.inf), np.zeros(y.shape[1], int)
    for _ in range(steps):
        signs, sizes = with_signs(1.0, products), np.abs(products)
        gaps = target[:, None] - sizes
        now = norm(gaps, axis=0)
        better = now < 0.999 * best
        best, idle = np.where(better, now, best), np.where(better, 0, idle + 1)
        going = (idle < _PATIENCE) & (now > _EXACT)
        if not going.any():
            break

        downhill = rows.coordinates(signs * gaps) * going
        memory = _inner(downhill, downhill - previous) / nonzero(_inner(previous, previous))
        direction, previous = downhill + np.maximum(memory, 0) * direction, downhill
        change = rows.times(direction)
        turned = signs.conj() * change
        outside = np.maximum(-gaps, 0) / nonzero(sizes)
        curvature = np.sum(turned.real**2 + outside * turned.imag**2, axis=0)
        gain = _inner(downhill, direction)
        length = gain / nonzero(curvature)  # Newton's. Where it overshoots, that of least squares.
        overshoots = norm(np.abs(products + length * change) - target[:, None], axis=0) > now
        length = np.where(overshoots, gain / nonzero(_inner(direction, direction)), length)
        y += length * direction
        products += length * change
    return y


def _inner(u: Array, v: Array) -> Array:
    """The real inner product of each pair of columns."""
    return np.asarray(np.vecdot(u.T, v.T).real)
