"""Literal SGD on d-dimensional vectors. It knows nothing of states, drifts or closed forms.

Vectors lie along the last axis, and the leading axes broadcast. Unless the model has one vector on
one signal, x and the signal have a row for each vector. With batches, a has a row for each
measurement, and z an entry for each.
"""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..formula import evaluate
from ..formula.numeric import Arithmetic, functions_of, numpy_arithmetic
from ..formula.tree import FUNCTIONS
from ..model import Model

Array = NDArray[np.float64]
Vectors = NDArray[Any]  #: real or complex


def step(model: Model, x: Vectors, a: Vectors, signal: Vectors, z: Array | float = 0.0) -> Vectors:
    """x − (eta/d)·(the batch's mean of g·a + decay·x), or the spherical form of that step."""
    space, update, d = model.space, model.update, a.shape[-1]
    if space.single:
        x, signal = x[..., None, :], signal[..., None, :]
    if update.batch == 1:
        a, z = a[..., None, :], np.asarray(z)[..., None]
    gradients, eta, decay = _numbers(model, d)

    with np.errstate(all="ignore"):
        found = gradients({**projections(model, x, a, signal), "z": z})
    *runs, batch = np.broadcast(a[..., 0], *found).shape
    g = np.empty((*runs, len(found), batch), np.result_type(float, *found))
    for i, gradient in enumerate(found):
        g[..., i, :] = eta / (d * batch) * gradient
    move = g * a if update.batch == 1 else g @ a
    if decay:
        move = move + eta / d * decay * x
    if update.spherical:
        move = move - (np.vecdot(x, move).real / np.vecdot(x, x).real)[..., None] * x
    moved: Vectors = x - move
    if update.spherical:
        moved /= np.linalg.norm(moved, axis=-1, keepdims=True)
    return moved[..., 0, :] if space.single else moved


def inner(x: Vectors, y: Vectors) -> Vectors:
    """xᴴy. For many short vectors this is several times quicker than `vecdot`."""
    found: Vectors = np.einsum("...i,...i", x.conj(), y)
    return found


def projections(model: Model, x: Vectors, a: Vectors, signal: Vectors) -> dict[str, Vectors]:
    """Each p = aᴴx and y = aᴴx*, by name. Here x, a and the signal all have their rows."""
    return {
        field.name: inner(a, rows[..., i, None, :])
        for fields, rows in ((model.space.p, x), (model.space.y, signal))
        for i, field in enumerate(fields)
    }


@lru_cache(maxsize=64)
def _numbers(model: Model, d: int) -> tuple[Callable[..., list[Any]], float, float]:
    """The gradients as one function, the step size and the decay."""
    update = model.in_dimension(d).update
    arithmetic = _complex_arithmetic() if model.space.complex else numpy_arithmetic()
    return functions_of(model.rules, arithmetic), evaluate(update.eta), evaluate(update.decay)


@cache
def _complex_arithmetic() -> Arithmetic:
    """With sign(p) = p/|p|, and 1 at 0. A model gives the other functions only real arguments."""
    real = numpy_arithmetic()

    def of_real_parts(name: str) -> Callable[..., Any]:
        return lambda *args: real[name](*map(np.real, args))

    return {
        **real,
        **{name: of_real_parts(name) for name in FUNCTIONS},
        "abs": abs,
        "sign": lambda p: np.where(p == 0, 1, p / abs(p)),
        "var": np.asarray,
    }


def state_of(x: Array, signal: Array) -> tuple[Array, Array]:
    """(r², s), for one real vector on one signal."""
    return np.vecdot(x, x), np.vecdot(x, signal)


def overlaps_of(model: Model, x: Vectors, signal: Vectors) -> dict[str, Vectors]:
    """The state of any model, by name. For complex vectors s is x*ᴴx, with its phase."""
    space = model.space
    if space.single:
        return {"r2": inner(x, x).real, "s": inner(signal, x)}
    rows = [*np.moveaxis(x, -2, 0), *np.moveaxis(signal, -2, 0)]
    vector = dict(zip(space.fields, rows, strict=True))
    return {entry.name: inner(vector[entry.a], vector[entry.b]) for entry in space.entries}


def measurements(model: Model, d: int, n: int, rng: np.random.Generator) -> tuple[Vectors, Array]:
    """The a and the z of n steps."""
    batch = model.update.batch
    shape = (n,) if batch == 1 else (n, batch)
    a = model.design.sample(rng, n * batch, d, complex=model.space.complex).reshape(*shape, d)
    return a, rng.standard_normal(shape) if model.noisy else np.zeros(shape)


def random_signal(d: int, rng: np.random.Generator) -> Array:
    direction = rng.standard_normal(d)
    return direction / np.linalg.norm(direction)


def vector_at(r: float, s: float, signal: Array, rng: np.random.Generator) -> Array:
    """A random x with ‖x‖ = r and ⟨x, signal⟩ = s."""
    across = rng.standard_normal(signal.size)
    across -= (across @ signal) * signal
    x: Array = s * signal + np.sqrt((r - s) * (r + s)) * across / np.linalg.norm(across)
    return x


def random_frame(model: Model, d: int, size: int, rng: np.random.Generator) -> Vectors:
    """Orthonormal rows, of which the first are the model's signals."""
    if size > d:
        raise InputError(f"This state spans {size} dimensions. Give a d of at least {size}.")
    columns: Vectors = rng.standard_normal((d, size))
    if model.space.complex:
        columns = columns + 1j * rng.standard_normal((d, size))
    if model.design.signal == "sparse":
        columns[:, : model.space.signals] = np.eye(d, model.space.signals)
    q, r = np.linalg.qr(columns)
    frame: Vectors = (q * np.sign(np.diag(r).real)).T
    return frame


def vectors_at(
    model: Model, factor: Any, d: int, rng: np.random.Generator
) -> tuple[Vectors, Vectors]:
    """A random x and signal for `step`. The rows of `factor` are those of `Overlaps.factor`."""
    factor, signals = np.asarray(factor, dtype=float), model.space.signals
    spanned = factor.any(axis=0)
    spanned[:signals] = True
    frame = random_frame(model, d, int(spanned.sum()), rng)
    x, signal = factor[:, spanned] @ frame, frame[:signals]
    return (x[0], signal[0]) if model.space.single else (x, signal)
