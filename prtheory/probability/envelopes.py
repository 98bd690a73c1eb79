"""What is known of the distribution function F of a sample, a `Law` or a SciPy distribution."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from .confidence import checked_sample
from .law import Law

Array = NDArray[Any]

# Of the quantiles of a distribution. Between two of them, F is known by monotonicity alone.
_LEVELS = (np.arange(20_000) + 0.5) / 20_000
_TAIL_ATOMS = 64  # of a discrete distribution that are read beyond those quantiles, on each side
_SPREAD = np.sinh(np.arange(-1000, 1000) / 100).round()  # whole numbers, ever farther apart


class Envelope(NamedTuple):
    """At each x of a grid, least ≤ F(x) ≤ most and P(X < x) ≤ most_before."""

    least: Array
    most: Array
    most_before: Array


@dataclass(frozen=True)
class Continuous:
    points: Array  #: between neighbours, F moves by little
    cdf: Callable[[Array], Array]

    def on(self, grid: Array) -> Envelope:
        """F is read one float away on each side, since the grid may hold rounded fractions."""
        least, most = (self.cdf(np.nextafter(grid, side)) for side in (-np.inf, np.inf))
        return Envelope(least, most, most)


@dataclass(frozen=True)
class Discrete:
    """A step function, read at its atoms only: between them SciPy may interpolate, or give nan."""

    atoms: Array  #: in order, and before the shift; some of little weight may be left out
    before: Array  #: P(X < x) at each atom
    at: Array  #: P(X ≤ x)
    shift: Any = 0
    draws: int = 0  #: the size of a sample

    @property
    def points(self) -> Array:
        points: Array = self.atoms + self.shift
        return points

    def on(self, grid: Array) -> Envelope:
        points, at, before = self.points, np.append(0, self.at), np.append(self.before, 1)
        below, up_to = np.searchsorted(points, grid), np.searchsorted(points, grid, "right")
        return Envelope(at[up_to], before[up_to], before[below])

    def exact(self) -> Discrete:
        """With fractions for positions. A float means the decimal that was typed."""
        atoms = [x if isinstance(x, Fraction) else Fraction(str(x)) for x in self.atoms]
        return replace(self, atoms=np.array(atoms), shift=Fraction(str(self.shift)))

    def rounded(self) -> Discrete:
        """With floats for positions."""
        try:
            return replace(self, atoms=self.atoms.astype(float))
        except OverflowError:
            raise InputError("A law has a value too large for a float. Scale it down.") from None

    def matched_to(self, other: Discrete) -> Discrete:
        """A draw is at an atom of `other` if only the rounding of its shift lies between them."""
        if not other.shift:
            return self
        theirs = other.points
        nearest = theirs[np.searchsorted((theirs[:-1] + theirs[1:]) / 2, self.atoms)]
        rounding = np.spacing(np.abs(nearest)) + np.spacing(abs(other.shift))
        is_at_atom = np.abs(self.atoms - nearest) <= rounding
        return replace(self, atoms=np.where(is_at_atom, nearest, self.atoms))


def read(source: Any, name: str) -> Continuous | Discrete:
    if isinstance(source, Law):
        return _finite(np.array(source.values), np.array(source.levels, float))
    if hasattr(source, "cdf"):
        return _distribution(source, name)
    sample = checked_sample(source, name)
    values, counts = np.unique(sample, return_counts=True)
    if (kind := np.asarray(source).dtype) in (np.float16, np.float32):  # 5.1 is to stay 5.1.
        values = values.astype(kind).astype(str).astype(float)
    return replace(_finite(values, np.cumsum(counts) / sample.size), draws=sample.size)


def _finite(atoms: Array, levels: Array) -> Discrete:
    return Discrete(atoms, np.append(0, levels[:-1]), levels)


def _distribution(source: Any, name: str) -> Continuous | Discrete:
    from scipy.stats import rv_discrete

    family = getattr(source, "dist", source)
    if not isinstance(family, rv_discrete):
        if _has_atoms(source, name):
            return _on_integers(source, name)
        return Continuous(_quantiles(source, _LEVELS, name), source.cdf)
    unshifted, shift = (source, 0) if source is family else _without_shift(source, name)
    if hasattr(family, "xk"):  # It was made from a list of values.
        return replace(_finite(family.xk, np.cumsum(family.pk)), shift=shift)
    return replace(_on_integers(unshifted, name), shift=shift)


def _has_atoms(source: Any, name: str) -> bool:
    """For SciPy's newer classes. Some continuous ones cannot be asked for their `pmf`."""
    if not hasattr(source, "pmf"):
        return False
    (median,) = _quantiles(source, np.array([0.5]), name)
    return bool(np.isinf(source.pdf(median)) and source.pmf(median))


def _without_shift(frozen: Any, name: str) -> tuple[Any, float]:
    """SciPy takes `loc` off in floating point, and can then miss the atom that it was asked for."""
    count, named = frozen.dist.numargs, dict(frozen.kwds)
    (shift,) = frozen.args[count:] or [named.pop("loc", 0)]
    if np.ndim(shift) or not np.isfinite(float(shift)):
        raise InputError(f"{name} has the loc {shift}. Give it one finite number.")
    return frozen.dist(*frozen.args[:count], **named), float(shift)


def _on_integers(source: Any, name: str) -> Discrete:
    try:
        atoms = _weighty_atoms(source, name)
    except RuntimeError:  # SciPy's search for a quantile gives up far out in a heavy tail.
        atoms = np.unique(_quantiles(source, np.array([0.5]), name) + _SPREAD)
    return Discrete(atoms, source.cdf(atoms - 1), source.cdf(atoms))


def _weighty_atoms(source: Any, name: str) -> Array:
    ends = _quantiles(source, _LEVELS[[0, -1]], name)
    first, last = ends[0], ends[-1]
    few = last - first < _LEVELS.size
    middle = np.arange(first, last) if few else _quantiles(source, _LEVELS, name)
    tail = np.arange(_TAIL_ATOMS)
    return np.unique([*(first - tail), *middle, *(last + tail)])


def _quantiles(source: Any, levels: Array, name: str) -> Array:
    with suppress(AttributeError, TypeError, ValueError):
        inverse = source.ppf if hasattr(source, "ppf") else source.icdf
        points = inverse(levels[:, None])  # A column, so that arrays of parameters show.
        if np.shape(points) == (levels.size, 1) and np.isfinite(points).all():
            return np.unique(points)
    raise InputError(f"{name} has no quantiles. Give it valid parameters, as in stats.t(3).")
