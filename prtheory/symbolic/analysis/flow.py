"""A model's drift as a vector field, with its Jacobian.

A state is an array whose last axis holds R = q − S·Sᵀ and then S, in the order of `space.names`.
In these coordinates it is plain which moves from a singular state lead to other states.
"""

from collections.abc import Callable
from contextlib import suppress
from copy import copy
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from ...formula import Expr, evaluate, formula, sqrt
from ...formula.tree import walk
from ...model import Model, as_model
from ...model.gram import Array, Gram, matrices, packed
from ...model.symmetry import symmetry_of
from ..derivation import derive
from ..integrand import KINKS
from ..reduction import Irreducible
from .fixed_rule import FixedRule

SMALLEST = 1e-8  #: the least norm, other than 0, at which anything is looked for
_CHUNK = 2000  # states in one call, as a long formula keeps an array for each of its parts

Means = Callable[[list[Expr], Array], Array]  #: from quantities and rows of states, rows of means


class Accuracy(NamedTuple):
    """What a way to compute the drift can resolve. Each number is relative."""

    step: float  #: of a difference quotient
    rest: float  #: a drift below this is 0
    rate: float  #: an eigenvalue below this is 0
    same: float  #: states nearer than this are one
    digits: int  #: of a state that is reported


FINE = Accuracy(step=1e-7, rest=1e-8, rate=1e-6, same=1e-3, digits=11)
ROUGH = Accuracy(step=5e-3, rest=2e-3, rate=5e-3, same=3e-2, digits=3)


def in_dimension(model: Model | str, d: int | None) -> Model:
    """The model in that dimension, or in the limit if there is none."""
    model = as_model(model)
    model.design.require_invariant()
    model.require_values()
    if d is not None:
        if model.design.finite and model.update.spherical and model.update.batch > 1:
            raise InputError(
                "At a finite d the drift of a batch on the sphere can only be sampled, which is "
                "too noisy to analyse. Add --design limit."
            )
        if model.design.finite and d < (least := model.space.vectors + model.space.signals):
            raise InputError(f"The states of this model need {least} dimensions. Give a larger d.")
        return model.in_dimension(d)
    if "d" in model.update.variables:
        what = "step size" if "d" in model.eta.variables else "decay"
        raise InputError(f"The {what} depends on d. Give the dimension, as in --at d=1000.")
    return model.at(design="limit")


def _has_quadrature(model: Model) -> bool:
    """Whether numerical means have all their digits, as those of a real pair do.

    But scaling back to the sphere puts the noise and ‖a‖ under a root, with the kinks.
    """
    if not (model.space.planar and model.space.spherical and model.design.finite):
        return model.space.planar
    smooth = all(node.op not in KINKS for node in walk(model.gradient))
    return not model.noisy and (smooth or model.design.fixed_length)


class DriftFlow:
    """The drift in the time k/d. A complex model's s may be negative, which turns its phase."""

    def __init__(self, model: Model | str, d: int | None) -> None:
        self.derivation, self.d = derive(in_dimension(model, d)), d or 2
        self.space = space = self.derivation.model.space
        self.increments = list(self.derivation.increments.values())
        self.closed = all(map(self.derivation.closed, self.increments))
        self.accuracy = FINE if self.closed or _has_quadrature(self.derivation.model) else ROUGH
        #: A fine rule has 2 to this power of points, and so fewer where each costs more.
        self._bits = 19 if space.single else 16 if len(space.names) < 10 else 15
        self._rules: dict[tuple[Expr, ...], FixedRule] = {}
        #: For each coordinate, whether it belongs to S, and whether it can vary on its own.
        self.along = np.array([entry.b in space.y for entry in space.entries])
        self.free = np.array([name not in space.fixed for name in space.variables])

    @property
    def exact(self) -> bool:
        """Whether its means can be had without cancellation, and on a kink."""
        return self.space.single and self.accuracy is FINE

    def coarse(self) -> "DriftFlow":
        """The same by the fixed rule, which costs a hundredth of a quadrature."""
        found = copy(self)
        found.accuracy = ROUGH
        return found

    # There are three ways to take means, from the fastest to the best.

    def roughly(self, quantities: list[Expr], states: Array) -> Array:
        """In floating point, from closed forms or else from a small rule."""
        return self._in_floats(
            quantities, states, bits=10 if _has_quadrature(self.derivation.model) else 13
        )

    def finely(self, quantities: list[Expr], states: Array) -> Array:
        """As well as a search can afford: exactly only where floating point would mislead."""
        if not self.exact:
            return self._in_floats(quantities, states, bits=self._bits)
        on_a_signal = (abs(states) == self.along).all(axis=1)
        delicate = on_a_signal | (self.norm(states) < SMALLEST / 100) | (not self.closed)
        found = np.empty((len(states), len(quantities)))
        found[delicate] = self.exactly(quantities, states[delicate])
        found[~delicate] = self.roughly(quantities, states[~delicate])
        return found

    def exactly(self, quantities: list[Expr], states: Array) -> Array:
        """For a single pair without cancellation, and right on a kink too."""
        if not self.exact:
            return self._in_floats(quantities, states, bits=self._bits + 2)
        found = np.full((len(states), len(quantities)), np.nan)
        for row, state in zip(found, states, strict=True):
            across, along = (Fraction(f"{x:.15g}") for x in state)
            r2, s = formula(along**2 + across), formula(along)
            at = (
                {"r": formula(1), "s": s / sqrt(r2)} if self.space.spherical else {"r2": r2, "s": s}
            )
            try:
                row[:] = [x.value for x in self.derivation.values(quantities, **at, d=self.d)]
            except InputError:  # The model is undefined there.
                continue
        return found

    def _in_floats(self, quantities: list[Expr], states: Array, bits: int) -> Array:
        found = np.empty((len(states), len(quantities)))
        for start in range(0, len(states), _CHUNK):
            part = slice(start, start + _CHUNK)
            found[part] = self._means(quantities, self.gram(states[part]), bits)
        undefined = ~np.isfinite(found).all(axis=1)
        if undefined.any():  # A closed form may be 0/0 at a singular state.
            edge = states[undefined]
            inside = self.retracted(edge + 1e-14 * self.units(edge) * self.identity)
            found[undefined] = self._means(quantities, self.gram(inside), bits)
        return found

    @np.errstate(all="ignore")
    def _means(self, quantities: list[Expr], states: Gram, bits: int) -> Array:
        derivation, key = self.derivation, tuple(quantities)
        if self.accuracy is ROUGH or not (self.exact or all(map(derivation.closed, quantities))):
            with suppress(Irreducible):
                if key not in self._rules:
                    self._rules[key] = FixedRule(derivation.model, quantities, self.d)
                return self._rules[key].means(states, bits)
        return np.transpose(derivation.means(quantities, states.point(self.space), d=self.d))

    def __call__(self, states: Array, means: Means) -> Array:
        """The drift of R and of S."""
        rows = states.reshape(-1, states.shape[-1])
        found = (
            self._of_complex(rows, means) if self.space.complex else means(self.increments, rows)
        )
        alpha, beta = matrices(self.space, found)
        mixed = beta @ self.gram(rows).along.mT
        return packed(alpha - mixed - mixed.mT, beta).reshape(states.shape)

    def _of_complex(self, states: Array, means: Means) -> Array:
        """ᾱ and β̄, of which β̄ is odd in s."""
        found = means(self.increments, abs(states))
        if not self.closed:  # At s = 0 it is 0, so what a rule gives there is the rule's error.
            r2 = np.maximum(self.norm(states) ** 2, 1e-300)
            error = means(self.increments, np.outer(r2, self.identity))[:, 1]
            found[:, 1] -= error * states[:, 0] / r2
        found[states[:, 1] < 0, 1] *= -1
        return found

    def jacobian(self, states: Array, here: Array, step: Array | float, means: Means) -> Array:
        """In the free coordinates and their `units`, from the drift `here` and a step away."""
        units = self.units(states)[:, None]
        # The moves are turned to the axes of q. Then a kink where two vectors are equal spoils no
        # slope along the states at which they are.
        axes = np.linalg.eigh(self.gram(np.nan_to_num(states)).q).eigenvectors[:, None]
        across, along = self.gram(self.moves)
        moves = np.reshape(step, (-1, 1, 1)) * packed(axes @ across @ axes.mT, axes @ along)
        moved = self.retracted(states[:, None] + units * moves)
        run = ((moved - states[:, None]) / units)[..., self.free]
        rise = ((self(moved, means) - here[:, None]) / units)[..., self.free]
        return (np.linalg.pinv(run) @ rise).mT

    @cached_property
    def moves(self) -> Array:
        """A basis of moves that lead from any state to a state: v·vᵀ in R, and each entry of S."""
        k, found = self.space.vectors, np.eye(len(self.along))
        for move, i, j in zip(found, *np.triu_indices(k), strict=False):
            v = np.isin(np.arange(k), (i, j))
            move[:] = packed(np.outer(v, v), np.zeros((k, self.space.signals)))
        return found

    @cached_property
    def identity(self) -> Array:
        """The state of orthonormal vectors across the signals."""
        k, m = self.space.vectors, self.space.signals
        return packed(np.eye(k), np.zeros((k, m)))

    @cached_property
    def solution(self) -> Array | None:
        """A state whose error Ψ is 0, if one is known."""
        space = self.space
        example = [[1]] if space.single else symmetry_of(self.derivation.model).example
        if example is None:
            return None
        along = np.array([[evaluate(x) for x in row] for row in example])
        if space.spherical and not np.allclose(np.linalg.norm(along, axis=1), 1):
            return None
        return packed(np.zeros((space.vectors, space.vectors)), along)

    def gram(self, states: Array) -> Gram:
        return Gram(*matrices(self.space, states))

    def norm(self, states: Array) -> Array:
        """The root mean square over the vectors, which no symmetry changes."""
        return np.sqrt(np.mean(self.gram(states).norms ** 2, axis=-1))

    def units(self, states: Array) -> Array:
        """The size of each coordinate at such a norm, to which every tolerance is relative."""
        norm = self.norm(states)[..., None]
        norm = np.where(norm > 0, norm, 1)
        return np.where(self.along, norm, norm**2)

    def retracted(self, states: Array) -> Array:
        """With norms of 1, if the step is spherical."""
        return packed(*self.gram(states).normalised()) if self.space.spherical else states

    def moved(self, states: Array, change: Array) -> Array:
        """The states nearest to where a change of the free coordinates leads."""
        found = states.copy()
        found[:, self.free] += change
        across, along = self.gram(found)
        if self.space.spherical:
            i = np.arange(self.space.vectors)
            across[:, i, i] = 1 - (along**2).sum(axis=-1)
        return packed(*Gram(across, along).nearest(self.space))
