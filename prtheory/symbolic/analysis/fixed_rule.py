"""Means with no closed form at thousands of states, by one fixed set of even points.

The points come with their mirror images across the signals, and have exactly the covariance of a
standard Gaussian. So the error has no term in √R, which would swamp a slope at a singular state.
"""

from collections.abc import Sequence
from functools import cache
from statistics import NormalDist

import numpy as np

from ...formula import Expr
from ...formula.numeric import functions_of, numpy_arithmetic
from ...model import Model
from ...model.gram import Array, Gram
from ..numeric.frame import Frame
from ..reduction import Irreducible, reduced

_CHUNK = 2**12  # points at a time, which stay in the cache
_IRRATIONALS = [(1 + 5**0.5) / 2, 2**0.5, 3**0.5]


class FixedRule:
    def __init__(self, model: Model, quantities: Sequence[Expr], d: int) -> None:
        """Raises `Irreducible` if the measurements of a batch interact in a quantity."""
        self.space, self.d = model.space, d
        self.parts = [reduced(model, quantity) for quantity in quantities]
        if any(part.crossings for part in self.parts):
            raise Irreducible("at finite d the measurements of a batch interact in it")
        self.integrands = list(dict.fromkeys(f for x in self.parts for f in x.means.values()))
        self.function = functions_of(self.integrands, numpy_arithmetic())
        self.outers = [functions_of([part.outer], numpy_arithmetic()) for part in self.parts]
        k, m = model.space.vectors, model.space.signals
        self.frame = Frame(model, self.integrands, np.ones((k, m + k)), d, keep_zeros=True)

    def means(self, states: Gram, bits: int) -> Array:
        """A row for each state, from 2 to the power `bits` points."""
        variances, axes = np.linalg.eigh(states.across)
        roots = (axes * np.sqrt(np.maximum(variances, 0))[:, None]) @ axes.mT
        parts = 2 if self.space.complex else 1
        points = _points(self.frame.dimension, parts * self.space.signals, self.frame.along, bits)
        known = states.point(self.space)
        sums = np.zeros((len(self.integrands), len(roots)))
        for i, factor in enumerate(np.concatenate([states.along, roots], axis=-1)):
            self.frame.factor = factor
            at = {name: x[i] for name, x in known.items()} | {"d": self.d}
            for start in range(0, 2**bits, _CHUNK):
                inputs = self.frame.inputs(points[:, start : start + _CHUNK])
                sums[:, i] += [np.mean(each) for each in self.function(at | inputs)]
        means = dict(zip(self.integrands, sums / max(2**bits // _CHUNK, 1), strict=True))
        found = [
            outer({**known, "d": self.d, **{x.name: means[f] for x, f in part.means.items()}})[0]
            for outer, part in zip(self.outers, self.parts, strict=True)
        ]
        return np.stack(np.broadcast_arrays(*found), axis=-1)


@cache
def _points(dimension: int, first: int, last: int, bits: int) -> Array:
    """One in each column. The mirror turns the coordinates from `first` up to `last`."""
    half = _normal_points(dimension, 2 ** (bits - 1))
    mirrored = half.copy()
    mirrored[first:last] *= -1
    points = np.hstack([half, mirrored])
    variances, axes = np.linalg.eigh(points @ points.T / 2**bits)
    return (axes / np.sqrt(variances)) @ axes.T @ points


def _normal_points(dimension: int, count: int) -> Array:
    """Sobol's. A few in few dimensions are Kronecker's, as SciPy takes longer to load than they."""
    if count < _CHUNK and dimension <= 1 + len(_IRRATIONALS):
        uniform = np.outer([1 / count, *_IRRATIONALS][:dimension], np.arange(count) + 0.5) % 1
        return np.asarray(np.vectorize(NormalDist().inv_cdf)(uniform))
    from scipy.special import ndtri
    from scipy.stats.qmc import Sobol

    return np.asarray(ndtri(Sobol(dimension, seed=0).random(count) + 2.0**-31).T)
