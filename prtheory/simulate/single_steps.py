"""Many independent single steps of literal SGD from one state."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..model import Model
from . import sgd
from .sgd import Array, Vectors

_STEPS, _COORDINATES = 16_000, 200_000  # at a time, so that they stay in the cache


def single_steps(
    model: Model, r: float, s: float, d: int, n: int, rng: np.random.Generator
) -> dict[str, Array]:
    """alpha and beta for n steps from a random x at (r, s), with a random signal.

    There is the measurement too, or a batch's first: p, y, z, and if it is real, u and v.
    """
    return steps_from(model, [[s, np.sqrt((r - s) * (r + s))]], d, n, rng)


def steps_from(
    model: Model, factor: Any, d: int, n: int, rng: np.random.Generator
) -> dict[str, Array]:
    """The increments of n steps by name, from random vectors with the factor `Overlaps.factor`.

    For complex vectors beta is the change of the overlap along its own phase, and beta_across
    that across it. There are z and the fields too, or their moduli if complex. In a batch those
    are of the first measurement.
    """
    chunks = list(steps_in_chunks(model, factor, d, n, rng))
    return {name: np.concatenate([each[name] for each in chunks]) for name in chunks[0]}


def steps_in_chunks(
    model: Model, factor: Any, d: int, n: int, rng: np.random.Generator
) -> Iterator[dict[str, Array]]:
    """`steps_from`, a part at a time."""
    space = model.space
    if space.planar:
        signal, across = sgd.random_frame(model, d, 2, rng)
        x = factor[0][0] * signal + factor[0][1] * across
        axes = {"p": x, "y": signal, "u": signal, "v": across}
    else:
        x, signal = sgd.vectors_at(model, factor, d, rng)
        rows = [*np.atleast_2d(x), *np.atleast_2d(signal)]
        axes = {field.name: row for field, row in zip(space.fields, rows, strict=True)}
    increments = _increments(model, x, signal)

    def chunk(size: int) -> dict[str, Array]:
        a, z = sgd.measurements(model, d, size, rng)
        found = increments(sgd.step(model, x, a, signal, z))
        if model.update.batch > 1:
            a, z = a[:, 0], z[:, 0]
        for name, axis in axes.items():
            found[name] = abs(np.vecdot(a, axis)) if space.complex else a @ axis
        return {**found, "z": z}

    most = min(_STEPS, max(_COORDINATES // (d * max(model.update.batch, space.vectors)), 1))
    return (chunk(min(most, n - done)) for done in range(0, max(n, 1), most))


def _increments(model: Model, x: Vectors, signal: Vectors) -> Callable[[Vectors], dict[str, Array]]:
    """d times the change of each overlap, as a function of where x has moved to."""
    before, d = sgd.overlaps_of(model, x, signal), x.shape[-1]

    def increments(moved: Vectors) -> dict[str, Array]:
        after = sgd.overlaps_of(model, moved, signal)
        found = {
            entry.increment: d * (after[entry.name] - before[entry.name])
            for entry in model.space.entries
        }
        if model.space.complex:  # The overlap was real, and not negative.
            found |= {"beta": found["beta"].real, "beta_across": found["beta"].imag}
        return found

    return increments
