"""A number of steps after which the error stays small, at any confidence: Theorem B.

One function, Ψ^θ·U^(1 − θ), shrinks by a fixed factor at each step in the mean. So the costs of
the dimension, the confidence and the error add.
"""

from dataclasses import dataclass
from fractions import Fraction

from ...formula import Expr, formula, log, maximum
from ...model import Model
from ...model.terms import ONE, ZERO, plus
from ..algebra import above, combination, d, product, s, w
from ..candidate import Candidate
from ..charts import Atlas, Region
from ..fall import Margin, fall_of_error
from ..proving import Obligations
from .radius import Fence, Pull
from .setting import Setting, ball, constants, delta, epsilon, everywhere, r0, require


def least_plain(U: Candidate, most_h: Fraction) -> Expr:
    """Where P + G is at least this, U ≥ 1. It is the tangent of (s² + q·h)^γ at 1."""
    return plus(ONE, product(U.gamma, s**2 + (U.q or 0) * most_h - 1))


def peak_factor(U: Candidate) -> Expr:
    """Above (s² + q/d)^(−γ)/d^γ, which is ((1 − w)/q)^γ."""
    return above(formula(U.q or 1) ** -U.gamma) * (1 - U.gamma * w) if U.gamma else ONE


@dataclass(frozen=True)
class Tails:
    """With probability at least 1 − δ, Ψ ≤ ε at every step from d·`from_the_ball` on."""

    setting: Setting
    U: Candidate
    theta: Fraction
    rate: Fraction  #: at which Ψ^θ·U^(1 − θ) shrinks
    net_rate: Fraction  #: what the fence leaves of that
    level: Fraction  #: up to this error, Ψ alone shrinks at the rate `contraction`
    contraction: Fraction
    start: Fraction
    peak: Fraction  #: above U/d^γ for r ≤ `start`
    burn_in: Pull | None = None  #: brings any larger start, and any run that crosses, back
    fence: Fence | None = None  #: U is used only up to its edge
    #: With a fence and no burn-in, the chance of ever crossing it. δ must be at least this.
    least_failure: Fraction | None = None

    def __post_init__(self) -> None:
        U = self.U
        require(not U.origin and U.C is ZERO, "a U with no logarithm")
        require("d" not in U.P.variables, "a U with no d in its polynomial")
        require(0 < self.theta < 1 and 0 < self.net_rate <= self.rate, "0 < θ < 1 and a rate")
        require(min(self.level, self.start) > 0 and self.peak >= 1, "a level, a start and a peak")
        require(not self.burn_in or self.burn_in.start == self.start, "a burn-in up to the start")
        stops = bool(self.fence and not self.burn_in)
        require(stops == (self.least_failure is not None), "a least δ just if a crossing is final")
        require(not stops or 0 < (self.least_failure or 0) < 1, "a least δ between 0 and 1")
        if self.fence:
            require(self.fence.pull.start >= self.start, "a fence past the start")
            require(self.fence.edge > 1, "a fence past the signal")

    @property
    def costs(self) -> tuple[Fraction, Fraction, Fraction, Fraction]:
        """C₁ to C₄, of log d, log(1/δ), log(1/ε) and 1."""
        theta, c = self.theta, self.net_rate
        top = theta * log(self._largest_error) + (1 - theta) * log(self.peak)
        return above(self.U.gamma * (1 - theta) / c), above(1 / c), above(theta / c), above(top / c)

    @property
    def from_the_ball(self) -> Expr:
        """K/d for r0 ≤ `start`."""
        terms = [log(d), log(1 / delta), log(maximum(1 / epsilon, 1)), ONE]
        return combination(self.costs, terms)

    @property
    def burn_in_cost(self) -> Expr | None:
        """What a larger r0 adds to that."""
        if self.burn_in is None:
            return None
        return self.costs[1] * log(self.burn_in.toll(r0, self.net_rate))

    @property
    def _largest_error(self) -> Fraction:
        """Ψ for r ≤ `start`."""
        return (1 + self.start) ** 2 if self.setting.signed else 1 + self.start**2

    def formulas(self) -> dict[str, Expr | None]:
        return {
            "steps over d, from the ball": self.from_the_ball,
            "further steps over d, from outside the ball": self.burn_in_cost,
        }

    def obligations(self, model: Model) -> Obligations:
        U, atlas = self.U, self.setting.atlas(model, self.U.q)
        low, high = least_plain(U, atlas.moments.most_h), product(peak_factor(U), U.plain)
        psi, basin = self.setting.psi, self.setting.around_the_signal(self.level)
        contracts = Margin(fall_of_error(self.setting.signed) - self.contraction * psi)
        outside = ball(self.fence.edge if self.fence else None, psi >= self.level)
        far = None if self.fence else self._outside(atlas, 2)
        return {
            **U.lemmas(atlas),
            **everywhere(atlas, "U is at least 1", U.plain >= low, Region()),
            **everywhere(atlas, "U has its peak", high <= self.peak, ball(self.start)),
            **(self.burn_in.obligations(atlas, "the burn-in") if self.burn_in else {}),
            **(self._of_the_fence(self.fence, atlas) if self.fence else {}),
            **atlas.problems("Ψ contracts", contracts, basin),
            **atlas.problems("the drift near x*", self._inside(atlas), basin),
            **atlas.problems("the drift", self._outside(atlas, 4), outside, far),
        }

    def _inside(self, atlas: Atlas) -> Margin:
        """θ·κ + (1 − θ)·(the rate of U) − c, times U."""
        own = self.U.fall(atlas.moments).times(1 - self.theta)
        return own + (self.theta * self.contraction - self.rate) * self.U.plain

    def _outside(self, atlas: Atlas, order: int) -> Margin:
        """θ·(the rate of Ψ) + (1 − θ)·(the rate of U) − c, times Ψ·U."""
        psi = self.setting.psi
        own = self.U.fall(atlas.moments, order).times((1 - self.theta) * psi)
        of_error = self.theta * fall_of_error(self.setting.signed) - self.rate * psi
        return own + of_error * self.U.plain

    def lost_at(self, fence: Fence) -> Expr:
        """The part of the rate that goes to a fence which is high enough to pay for a crossing."""
        theta, most_h = self.theta, Fraction(1, self.setting.least_d)
        if self.burn_in:
            toll = self.burn_in.toll(formula(fence.edge), self.net_rate)
            share = self.net_rate / self.burn_in.rate
            require(fence.power * (1 - theta) >= share, "a fence that outgrows the burn-in's toll")
        else:
            toll = 1 / formula(self.least_failure or 1)
        errors = formula(self._largest_error / (fence.edge - 1) ** 2)
        weight = self.peak * (errors**theta * toll) ** (1 / (1 - theta))
        return weight * above(fence.risk) * formula(most_h) ** (1 - self.U.gamma)

    def _of_the_fence(self, fence: Fence, atlas: Atlas) -> Obligations:
        own = ((1 - self.theta) * fence.decay - self.rate) * self.setting.psi
        together = Margin(self.theta * fall_of_error(self.setting.signed) + own)
        band = Region((), fence.pull.start, fence.edge)
        return {
            **fence.obligations(atlas, "the fence"),
            **atlas.problems("the fence decays with Ψ", together, band),
            **constants("the fence costs little", self.rate - self.lost_at(fence) >= self.net_rate),
        }
