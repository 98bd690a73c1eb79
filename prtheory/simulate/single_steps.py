"""Many independent single steps of literal SGD from one vector."""

import numpy as np

from ..model import Model
from . import sgd
from .sgd import Array

_BATCH = 100_000  # coordinates at a time, so that a batch stays in the cache


def single_steps(
    model: Model, r: float, s: float, d: int, n: int, rng: np.random.Generator
) -> dict[str, Array]:
    """alpha, beta, p, y, z, u and v for n steps from a random x at (r, s), with a random signal."""
    signal = sgd.random_signal(d, rng)
    across = sgd.vector_at(1, 0, signal, rng)
    x = s * signal + np.sqrt((r - s) * (r + s)) * across
    before = sgd.state_of(x, signal)
    rows = np.empty((6, n))
    for batch in np.array_split(rows, n * d // _BATCH + 1, axis=1):
        a = model.design.sample(rng, batch.shape[1], d)
        z = rng.standard_normal(len(a)) if "z" in model.gradient.variables else np.zeros(len(a))
        after = sgd.state_of(sgd.step(model, x, a, signal, z), signal)
        batch[:] = (
            d * (after[0] - before[0]),
            d * (after[1] - before[1]),
            a @ x,
            a @ signal,
            a @ across,
            z,
        )
    return dict(zip(("alpha", "beta", "p", "u", "v", "z", "y"), (*rows, rows[3]), strict=True))
