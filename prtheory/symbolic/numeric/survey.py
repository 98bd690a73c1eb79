"""A first look at some integrands: how far out their mass lies, and whether they have a pole.

Replicates of a rule agree with each other about what they all miss, so their spread shows neither.
"""

from collections.abc import Callable, Sequence
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np

from ...certify.kernel.goal import conditions
from ...formula import Expr
from ...formula.numeric import functions_of, numpy_arithmetic
from ..failures import DoesNotExist
from ..integrand import is_random
from .frame import Array, Frame

_RADII = np.arange(1, 61) / 2
_DIRECTIONS, _STARTS = 128, 12


class Reach(NamedTuple):
    radius: float  #: of the ball that holds all but 1e-11 of each integrand's mass
    spread: float  #: the deviation of a Gaussian that covers it


def reach(frame: Frame, quantities: Sequence[Expr]) -> Reach:
    """From the size of each integrand on some rays, weighted by the Gaussian."""
    n, rng = frame.dimension, np.random.default_rng(0)
    rays = rng.standard_normal((n, _DIRECTIONS))
    points = (rays / np.linalg.norm(rays, axis=0))[:, None, :] * _RADII[:, None]
    found = _on_points(frame, frame.integrands)(points.reshape(n, -1))
    sizes = np.nan_to_num(abs(found), posinf=1e300).reshape(-1, _RADII.size, _DIRECTIONS)
    mass = sizes.mean(axis=2) * np.exp(-(_RADII**2) / 2) * _RADII ** (n - 1)
    radius, square = sqrt(n) + 6, float(n)
    for quantity, profile in zip(quantities, mass, strict=True):
        if not profile.any():
            continue
        last = _RADII[profile > 1e-12 * profile.max()][-1]
        if last == _RADII[-1]:
            raise DoesNotExist(
                f"E[{quantity}] does not exist, or lies too far out to compute: a gradient grows "
                "too fast at this state. Mend its growth, or take a smaller norm."
            )
        radius, square = max(radius, last), max(square, profile @ _RADII**2 / profile.sum())
    # Rounded up, so that similar integrands can share their nodes.
    return Reach(ceil(2 * radius) / 2, ceil(8 * sqrt((square + 1) / n)) / 8)


def require_no_pole(frame: Frame, quantities: Sequence[Expr]) -> None:
    """Walk towards the zeros of each denominator, and refuse an integrand that grows on the way."""
    needs = (fact for f in frame.integrands for fact in conditions(f))
    for margin in dict.fromkeys(fact.margin for fact in needs if is_random(fact.margin)):
        near, nearer = _towards_zero(_on_points(frame, [margin]), frame.dimension)
        if near.size:
            before, after = (abs(_on_points(frame, frame.integrands)(x)) for x in (near, nearer))
            growing = (after > 10 * before + 1e-6).any(axis=1)
            if growing.any():
                raise DoesNotExist(
                    f"E[{quantities[int(np.argmax(growing))]}] may not exist: a gradient has a "
                    "pole, and this rule cannot tell whether its mean is finite. Regularise it."
                )


def _towards_zero(h: Callable[[Array], Array], n: int) -> tuple[Array, Array]:
    """Points about 1e-6 and 1e-11 from zeros of h, by Newton's method with short steps."""
    x = np.random.default_rng(0).standard_normal((n, _STARTS))
    near, length = x.copy(), np.ones(_STARTS)
    for _ in range(130):
        step = 1e-3 * np.minimum(length, 1)
        around = x[:, None, :] + np.eye(n, n + 1)[:, :, None] * step
        *moved, here = h(around.reshape(n, -1)).reshape(n + 1, _STARTS)
        with np.errstate(all="ignore"):
            slope = (np.array(moved) - here) / step
            move = 0.4 * here * slope / (slope**2).sum(axis=0)
        going = (length > 1e-11) & np.isfinite(move).all(axis=0)
        if not going.any():
            break
        near = np.where(going & (length > 1e-6), x, near)
        x = np.where(going, x - move, x)
        length = np.where(going, np.linalg.norm(move, axis=0), length)
    arrived = (length <= 1e-11) & (np.linalg.norm(x, axis=0) < 12)
    return near[:, arrived], x[:, arrived]


def _on_points(frame: Frame, exprs: Sequence[Expr]) -> Callable[[Array], Array]:
    function = functions_of(exprs, numpy_arithmetic())

    def values(points: Array) -> Array:
        with np.errstate(all="ignore"):
            return np.array(np.broadcast_arrays(points[0], *function(frame.inputs(points)))[1:])

    return values
