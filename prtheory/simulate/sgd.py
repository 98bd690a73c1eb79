"""Literal SGD on d-dimensional vectors. It knows nothing of states, drifts or closed forms."""

import numpy as np
from numpy.typing import NDArray

from ..formula import evaluate
from ..model import Model

Array = NDArray[np.float64]


def step(model: Model, x: Array, a: Array, signal: Array, z: Array | float = 0.0) -> Array:
    """x − (eta/d)·g·a. Vectors lie along the last axis, and the other axes broadcast."""
    g = evaluate(model.rules[0], p=np.vecdot(a, x), y=np.vecdot(a, signal), z=z)
    moved: Array = x - (evaluate(model.eta) / a.shape[-1] * g)[..., None] * a
    return moved


def state_of(x: Array, signal: Array) -> tuple[Array, Array]:
    """(r², s)."""
    return np.vecdot(x, x), np.vecdot(x, signal)


def random_signal(d: int, rng: np.random.Generator) -> Array:
    direction = rng.standard_normal(d)
    return direction / np.linalg.norm(direction)


def vector_at(r: float, s: float, signal: Array, rng: np.random.Generator) -> Array:
    """A random x with ‖x‖ = r and ⟨x, signal⟩ = s."""
    across = rng.standard_normal(signal.size)
    across -= (across @ signal) * signal
    x: Array = s * signal + np.sqrt((r - s) * (r + s)) * across / np.linalg.norm(across)
    return x
