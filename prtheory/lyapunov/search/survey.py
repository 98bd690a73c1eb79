"""What the flow of a model suggests for its theorem, and what stands in the way of one."""

from dataclasses import dataclass
from fractions import Fraction
from math import inf, sqrt

import numpy as np

from ...model import Model
from ...model.symmetry import SIGNED, symmetry_of
from ...symbolic import equator, fixed_points
from ...symbolic.integrand import degree
from ..charts import Atlas
from ..moments import (
    ALPHA,
    BETA,
    UP_TO_FOURTH,
    Powers,
    absorbs,
    has_closed_form,
    is_mirrored,
    polar,
    require_covered,
    vanishes_on_equator,
)
from ..proving import NoProof
from ..results.setting import Setting
from .grid import Grid
from .programme import Array, short
from .radii import inward_drift

BASIN = Fraction(1, 5)
#: Closed forms of the others cost the prover more than they gain, unless d is small.
_USEFUL = (ALPHA, BETA, Powers(2, 0), Powers(1, 1), Powers(0, 2), Powers(0, 0, 2))
_LEAST_ROOM, _MUCH_ROOM = 0.015, 0.08
_LONG = 650  # characters of a closed form
_OF_A_SHAPE = (Powers(0, 3), Powers(0, 4))


def where(obstacle: tuple[float, ...] | None) -> str:
    if obstacle is None:
        return "no function of the family is bounded below and falls"
    radius, along = obstacle
    place = "for a large r" if radius > 20 else f"near (r², s) = ({radius**2:.3g}, {along:.2g})"
    return f"the drift of every function that was tried fails {place}"


@dataclass(frozen=True)
class Trap:
    r2: float
    s: float
    error: float

    def __str__(self) -> str:
        return f"(r², s) = ({self.r2:.4g}, {self.s:.4g}), where Ψ = {self.error:.3g}"


@dataclass(frozen=True)
class Survey:
    model: Model
    signed: bool
    even: bool  #: s → −s leaves the drift as it is
    traps: tuple[Trap, ...]  #: the stable fixed points, the best first
    saddle: float  #: the norm at which a run settles on the equator
    growth: float  #: λ, if β̄ is 0 on the equator, and otherwise 0
    width: float  #: σ²/λ, which is the scale of d·s² below which the noise moves s
    absorbs: bool  #: a run that is at the origin stays there

    @property
    def escapes(self) -> bool:
        """Whether it takes d·log d steps to leave the equator."""
        return self.growth > 0

    @property
    def floor(self) -> float:
        """The error at which the flow comes to rest."""
        return self.traps[0].error if self.traps else 0

    @property
    def level(self) -> Fraction:
        """One above the floor, and below the equator."""
        floor = self.floor
        return BASIN if floor <= 0.1 else short(min(2 * floor, floor + self.saddle**2 / 2 + 0.1), 2)

    def setting(self, least_d: int, most_d: int | None = None, *, lean: bool = True) -> Setting:
        """A lean one bounds a moment by its size, if its closed form is long and can be spared."""
        model, wanted = self.model, (*_USEFUL, *(_OF_A_SHAPE if self.escapes else ()))
        if degree(polar(model, ALPHA, 1), ["r"]) in range(3, 99):  # Large steps need a good fence.
            wanted += (Powers(3, 0), Powers(4, 0))
        needed = (ALPHA, BETA, *([Powers(0, 2)] if self.escapes else []))
        exact = tuple(
            each
            for each in (UP_TO_FOURTH if least_d < 100 else wanted)
            if (model.space.complex or not each.k) and has_closed_form(model, each)
            if not lean or each in needed or _is_cheap(model, each)
        )
        largest = max([1, self.saddle, *(sqrt(trap.r2) for trap in self.traps)])
        cuts = short(min(self.saddle, 1) / 4, 1), short(2 * largest, 1)
        return Setting(least_d, most_d, self.signed, exact, cuts)

    def room(self, grid: Grid) -> Array:
        """The share of the rate that is left for the prover.

        Only at the saddle does it raise the leading constant, so there it is small.
        """
        if not self.escapes:
            return _MUCH_ROOM
        radius, along = (x / self.saddle for x in grid.places)
        away = 6 * (radius - 1) ** 2 + 4 * along**2 + 3 * (1 - grid.at.get("w", 1))
        return _LEAST_ROOM + _MUCH_ROOM * np.tanh(away)

    def require_no_trap(self, level: Fraction | None) -> None:
        """Raise `NoProof` if the flow can come to rest outside the level, or the default one."""
        for trap in self.traps:
            if abs(trap.s) < 1e-6 and (level is None or trap.error >= level):
                raise NoProof(
                    f"The equator attracts, so runs stay trapped near {trap}. There s does "
                    "not grow, as happens past the threshold for the step and the noise. A smaller "
                    "eta may help, and `derive --threshold` finds that threshold."
                )
        for trap in self.traps:
            if trap.error >= 0.98 * (level or self.level):
                raise NoProof(
                    f"Runs can come to rest at {trap}, which is not below the level "
                    f"{float(level or self.level):g}. Ask for a level above {trap.error:.3g}, or "
                    "try a smaller eta."
                )

    def pulled_from(self, atlas: Atlas, least: float) -> Fraction:
        """A radius, at least `least` and past every trap, from which ᾱ pulls inward."""
        rest = max([1, *(sqrt(trap.r2) for trap in self.traps)])
        radii = max(least, 1.1 * rest) * np.geomspace(1, 4, 30)
        pulled = inward_drift(atlas, radii) > 0
        if not pulled.any():
            raise NoProof(
                f"At r = {radii[0]:.3g} and beyond, the norm grows in the mean, so runs from there "
                "can diverge. Ask for a smaller --r0, or try a smaller eta."
            )
        first = int(np.argmax(pulled))
        radius = short(radii[first] * (1.1 if first else 1))
        return radius if radius >= least else short(1.01 * radius)


def _is_cheap(model: Model, powers: Powers) -> bool:
    """The prover is slow on the roots in a closed form that is no polynomial in r."""
    moment = polar(model, powers, 1)
    return degree(moment, ["r"]) < inf or (sum(powers) <= 2 and len(str(moment)) <= _LONG)


def survey(model: Model) -> Survey:
    require_covered(model)
    for drift in (ALPHA, BETA):
        if not has_closed_form(model, drift):
            mend = "Kinks have one only along lines through p = y = 0."
            if model.design.fixed_length:
                mend += " Smooth losses often have one with --design gaussian."
            raise NoProof(f"E[{drift.quantity}] has no closed form, and a proof needs one. {mend}")
    signed = symmetry_of(model) is SIGNED
    traps = [
        Trap(x.r2, x.s, max(x.r2 - 2 * (x.s if signed else abs(x.s)) + 1, 0))
        for x in fixed_points(model)
        if x.kind == "stable"
    ]
    found = equator(model)
    flat = found is not None and vanishes_on_equator(model, BETA) and found.growth > 1e-9
    return Survey(
        model,
        signed,
        even=not signed and is_mirrored(model, ALPHA) and is_mirrored(model, BETA),
        traps=tuple(sorted(traps, key=lambda trap: (round(trap.error, 6), -trap.s))),
        saddle=found.r if found and found.r > 0 else 1,
        growth=found.growth if found and flat else 0,
        width=found.diffusion / found.growth if found and flat else 0,
        absorbs=absorbs(model),
    )
