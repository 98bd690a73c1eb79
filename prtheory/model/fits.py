"""Exact fits: vectors at which every gradient is 0 for every measurement, when there is no noise.

They are found in floating point, on a fixed sample of measurements. Vectors are rows of
coordinates: along each signal, and then along one direction across them all.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from ..formula import Expr, derivative
from ..formula.numeric import functions_of, numpy_arithmetic
from .space import StateSpace

Array = NDArray[np.float64]

_MEASUREMENTS, _STARTS, _ITERATIONS = 300, 16, 150
# Sizes of the gradients, relative to those at random vectors.
_SETTLED, _FITS = 1e-14, 1e-9


class Fits:
    def __init__(self, space: StateSpace, gradients: Sequence[Expr], loss: Expr | None) -> None:
        gradients = [_softened(g, space) for g in gradients]
        slopes = [derivative(g, p) for g in gradients for p in space.p]
        self.space = space
        self._gradients = functions_of(gradients, numpy_arithmetic())
        self._slopes = functions_of(slopes, numpy_arithmetic())
        self._loss = None if loss is None else functions_of([loss], numpy_arithmetic())

        rng, shape = np.random.default_rng(0), (_STARTS, space.vectors, space.signals + 1)
        self.sample = rng.standard_normal((space.signals + 1, _MEASUREMENTS))
        anywhere = rng.standard_normal(shape) / np.sqrt(space.signals + 1)
        near_signals = np.eye(space.vectors, space.signals + 1) + 0.1 * rng.standard_normal(shape)
        # Units of unlike weights can change places, if their norms make up for it.
        scales = np.exp(rng.uniform(-2.5, 2.5, (_STARTS, space.vectors, 1)))
        exchanged = scales * np.array([rng.permutation(rows) for rows in near_signals])
        self._starts = np.concatenate([near_signals[: _STARTS // 2], anywhere, exchanged])
        self._scale = np.nanmedian(_size(self._at(self._gradients, anywhere, self.sample)))

    def found(self) -> Array:
        """The exact fits at which a descent ends, from the signals and from random vectors.

        The origin is none, and nor are vectors at which the loss could be less.
        """
        with threadpool_limits(1, "blas"):  # On a busy machine its threads wait for each other.
            ends = self._descended(self._starts.copy())
        good = self.hold(ends) & (_size(ends) > 1e-2)
        if self._loss is not None:
            losses = self._at(self._loss, ends, self.sample).mean(axis=(1, 2))
            at_starts = self._at(self._loss, self._starts, self.sample).mean(axis=(1, 2))
            least = np.nanmin(losses)
            good &= losses - least <= 1e-4 * (np.nanmedian(at_starts) - least)
        fits: Array = ends[good]
        return fits

    def hold(self, vectors: Array) -> NDArray[np.bool_]:
        """Which of some sets of vectors fit. A few measurements rule out most of them."""
        good = np.ones(len(vectors), dtype=bool)
        for sample in (self.sample[:, :4], self.sample):
            for part in np.array_split(np.flatnonzero(good), len(vectors) // 1000 + 1):
                size = _size(self._at(self._gradients, vectors[part], sample))
                good[part] = size <= _FITS * self._scale
        return good

    def fields(self, vectors: Array) -> dict[str, Array]:
        """Each p and y, for each set of vectors and each measurement."""
        return self._fields(vectors, self.sample)

    def _fields(self, vectors: Array, sample: Array) -> dict[str, Array]:
        rows = np.broadcast_arrays(*(vectors @ sample).swapaxes(0, 1), *sample[:-1])
        return {field.name: row for field, row in zip(self.space.fields, rows, strict=True)}

    def _at(self, formulas: Any, vectors: Array, sample: Array) -> Array:
        """Values by set of vectors, by formula and by measurement."""
        zeros = np.zeros((len(vectors), sample.shape[1]))
        values = formulas({**self._fields(vectors, sample), "z": 0.0})
        return np.stack([each + zeros for each in values], axis=1)

    def _descended(self, vectors: Array) -> Array:
        """Damped Newton steps by the size of each curvature, so that a saddle repels them."""
        (_, count, width), sample = vectors.shape, self.sample
        products = (sample[:, None] * sample).reshape(width * width, -1)
        going = np.arange(len(vectors))
        for _ in range(_ITERATIONS):
            g = self._at(self._gradients, vectors[going], sample)
            slopes = self._at(self._slopes, vectors[going], sample)
            size, pull = _size(g), (g @ sample.T).reshape(len(going), -1, 1)
            stuck = _size(pull) <= 1e-9 * size
            keep = (size > _SETTLED * self._scale) & ~stuck & np.isfinite(size + _size(slopes))
            going, slopes, pull = going[keep], slopes[keep], pull[keep]
            if not going.size:
                break
            blocks = (slopes @ products.T).reshape(-1, count, count, width, width)
            hessian = blocks.swapaxes(2, 3).reshape(-1, count * width, count * width)
            _, curvatures, axes = np.linalg.svd(hessian)
            damped = curvatures[..., None] + 2 * np.linalg.norm(pull, axis=1, keepdims=True)
            vectors[going] -= (axes.mT @ (axes @ pull / damped)).reshape(-1, count, width)
        return vectors


def _size(values: Array) -> Array:
    """The root mean square of each matrix."""
    size: Array = np.sqrt((values * values).mean(axis=(1, 2)))
    return size


def _softened(g: Expr, space: StateSpace) -> Expr:
    """A formula with the sign of g, in which a factor sign(misfit) or misfit³ is the misfit."""
    if g.op in ("mul", "neg"):
        return g.with_args([_softened(factor, space) for factor in g.args])
    if g.op == "div":
        return _softened(g.args[0], space) / g.args[1]
    is_odd_power = g.op == "pow" and g.args[1].value > 0 and g.args[1].value % 2 == 1
    is_misfit = all(any(x.name in g.variables for x in kind) for kind in (space.p, space.y))
    return _softened(g.args[0], space) if is_misfit and (g.op == "sign" or is_odd_power) else g
