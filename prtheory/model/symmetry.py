"""What SGD cannot tell from the signals, which decides what its error Ψ is."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any
from warnings import catch_warnings

import numpy as np

from ..formula import Expr, variables
from ..formula.numeric import function_of, numpy_arithmetic
from ..formula.rounding import INTERVALS, Ends
from ..formula.tree import walk
from .distances import Matrix
from .fits import Fits
from .model import Model
from .names import is_input
from .solutions import solutions_of
from .terms import ONE

s, t = variables("s t")


@dataclass(frozen=True)
class Symmetry:
    #: Ψ, in s and t for a single pair, and otherwise in the entries sᵢⱼ and tᵢₖ of
    #: `Overlaps.factor`. It does not cancel near a solution. None if no solution is known.
    error: Expr | None
    words: str  #: what Ψ is
    #: The overlaps sᵢⱼ of one state with Ψ = 0, if one is known. It lies in the signals' span.
    example: Matrix | None = ((ONE,),)


SIGNED = Symmetry((s - 1) ** 2 + t**2, "the squared distance to x*")
UP_TO_SIGN = Symmetry((abs(s) - 1) ** 2 + t**2, "the squared distance to the nearer of ±x*")
UP_TO_PHASE = Symmetry((abs(s) - 1) ** 2 + t**2, "the squared distance to x*, up to a phase")
UNKNOWN = Symmetry(None, "not defined, as the model's solutions are not known", None)


@lru_cache(maxsize=128)
def symmetry_of(model: Model) -> Symmetry:
    """The error that suits the model's gradients, as found by trying them at many points."""
    if model.space.complex:
        return UP_TO_PHASE
    if model.space.single:
        return UP_TO_SIGN if _is_blind_to_sign(model.gradient) else SIGNED
    # Parameters that have no value get two sets of them, and Ψ must not depend on which.
    used = frozenset[str]().union(*(x.variables for x in (*model.gradients, model.loss) if x))
    names = sorted(name for name in used if not is_input(name))
    found = {
        _of_several(model, {name: Fraction(top, 13 + i) for i, name in enumerate(names)})
        for top in ((7, 17) if names else (0,))
    }
    return found.pop() if len(found) == 1 else UNKNOWN


def _of_several(model: Model, values: Mapping[str, Fraction]) -> Symmetry:
    gradients = [g.subs(values) for g in model.gradients]
    loss = None if model.loss is None else model.loss.subs(values)
    if any(node.op == "Gamma" and node.variables for node in walk(*gradients)):
        return UNKNOWN  # The descent needs derivatives, and formulas have none for Gamma.
    with np.errstate(all="ignore"), catch_warnings(action="ignore", category=RuntimeWarning):
        found = solutions_of(Fits(model.space, gradients, loss))
    return UNKNOWN if found is None else Symmetry(found.error, found.words, found.example)


_POINTS = 4000


def _sign(x: Ends) -> Ends:
    """As a run computes it, so that a kink that fills a whole sector leaves no doubt."""
    sign = np.where(np.isnan(x.low), np.nan, numpy_arithmetic()["sign"](x.low + x.high))
    return Ends(sign, sign)


def _is_blind_to_sign(gradient: Expr) -> bool:
    """Whether a step has the same law with the signal −x* as with x*.

    A measurement a is as likely as −a, and the noise z as −z. So the four steps that these give
    must be the same four for either signal. That holds if g is even in y, or odd in p, with or
    without a change of sign of z. It is tried at points of many sizes, up to rounding error.
    """
    rng, g = np.random.default_rng(0), function_of(gradient, {**INTERVALS, "sign": _sign})
    p, y, z = rng.standard_normal((3, _POINTS)) * rng.choice([0.01, 1, 1, 3], (3, _POINTS))
    p = p * rng.choice([1, 1, 1, 1, 1e-4, 0.1, 10, 1e2, 1e4], _POINTS)
    names = sorted(gradient.variables - {"p", "y", "z"})
    parameters = {name: rng.uniform(0.1, 2, _POINTS) for name in names}

    def steps(signal: int) -> Any:
        """The lower and the upper ends of the four lengths along a, each in order."""
        found = []
        for a in (1, -1):
            for noise in (z, -z):
                point = {**parameters, "p": a * p, "y": a * signal * y, "z": noise}
                low, high = g({name: Ends(x, x) for name, x in point.items()})
                ends = (low, high) if a == 1 else (-high, -low)
                found.append([np.broadcast_to(end, _POINTS) for end in ends])
        return np.sort(found, axis=0).swapaxes(0, 1)

    with np.errstate(all="ignore"):
        (low, high), (other_low, other_high) = both = np.array([steps(1), steps(-1)])
    defined = np.isfinite(both).all(axis=(0, 1, 2))
    differ = ((low > other_high) | (other_low > high)).any(axis=0)
    return bool(defined.any() and not differ[defined].any())
