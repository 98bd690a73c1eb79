"""A bound on the mean time to reach a level of the error: Theorem A of the argument."""

from dataclasses import dataclass
from fractions import Fraction

from ...formula import Expr, formula, log
from ...model import Model
from ...model.terms import minus, plus
from ..algebra import above, combination, d, product, r, s, w
from ..candidate import Candidate
from ..charts import Region
from ..envelope import majorant
from ..martingales import MEAN_TIME, bound_of
from ..proving import Obligations
from ..shape import ceiling_of
from .radius import Fence, Pull
from .setting import OFF_THE_ORIGIN, Setting, ball, everywhere, r0, require


def require_sum(V: Candidate) -> Fraction:
    """The weight C of the logarithm, for a V of the kind that bounds a mean."""
    require(not V.gamma and "d" not in V.P.variables, "a sum for V, with no d in its polynomial")
    require(len(V.G) <= 1, "a G with no r in it")
    require(V.C.op == "num" and V.C.value >= 0, "a weight C that is rational and not negative")
    return V.C.value


def below_v(V: Candidate, most_h: Fraction, touch: int = 1) -> tuple[Expr, Obligations]:
    """A polynomial below V, if C ≥ 0. Each logarithm is replaced by its tangent at `touch`."""

    def tangent(x: Expr) -> Expr:
        return x - 1 if touch == 1 else x / touch - 1 + log(touch)

    found = minus(V.P, product(V.origin, tangent(r**2)))
    if V.q is None:
        return found, {}
    depth, problem = ceiling_of(-V.bumps)
    return found - product(V.C, tangent(s**2 + V.q * most_h)) - depth, {"G has a floor": problem}


def above_v(V: Candidate) -> tuple[Expr, Obligations]:
    """A polynomial above V + origin·log r² − C·log d, which is P + G + C·log((1 − w)/q)."""
    if V.q is None:
        return V.P, {}
    height, problem = ceiling_of(V.bumps - product(V.C, log(V.q) + w + w**2 / 2))
    return V.P + height, {"G has a ceiling": problem}


@dataclass(frozen=True)
class MeanTime:
    """τ is the first step with Ψ ≤ `level`, or with r past the fence if there is one."""

    setting: Setting
    level: Fraction
    V: Candidate
    rate: Fraction  #: d·E[V − V'] is at least this until τ
    floor: Fraction  #: below V at every state
    start: Fraction
    ceiling: Fraction  #: above V + origin·log r² − C·log d for r ≤ `start`
    burn_in: Pull | None = None  #: brings any larger start to r ≤ `start`
    fence: Fence | None = None

    def __post_init__(self) -> None:
        require_sum(self.V)
        require(min(self.level, self.rate, self.start) > 0, "a positive level, rate and start")
        require(not self.V.origin or self.setting.least_d >= 10, "d ≥ 10 for a term in log r²")
        require(not (self.burn_in and self.fence), "a burn-in or a fence, but not both")
        require(not self.burn_in or self.burn_in.start == self.start, "a burn-in up to the start")
        require(not self.fence or self.fence.pull.start >= self.start, "a fence past the start")

    @property
    def leading(self) -> Fraction:
        return above(require_sum(self.V) / self.rate, 4)

    @property
    def from_the_ball(self) -> Expr:
        """Above Eτ/d for r0 ≤ `start`."""
        constant = bound_of(MEAN_TIME, V_0=self.ceiling, L=self.floor, rho=self.rate)
        weights = [self.leading, above(constant), self._near_origin]
        return combination(weights, [log(d), formula(1), log(1 / r0**2)])

    @property
    def from_outside(self) -> Expr | None:
        """Above Eτ/d for r0 > `start`. It rises with r0."""
        least = self.setting.least_d
        if self.fence:
            return None
        if self.burn_in is None:
            height = majorant(above_v(self.V)[0] - self.floor, least).subs(r=r0)
            weights = [self.leading, above(1 / self.rate), self._near_origin]
            return combination(weights, [log(d), height, log(1 / formula(self.start) ** 2)])
        # The burn-in's last step may come near the origin.
        factor = above(1 + self._near_origin * least / (least - 3)) if self.V.origin else 1
        return plus(product(factor, self.burn_in.time(r0)), self.from_the_ball.subs(r0=self.start))

    @property
    def chance_of_leaving(self) -> Expr | None:
        return above(self.fence.risk) * self.from_the_ball / d if self.fence else None

    @property
    def _near_origin(self) -> Fraction:
        """Exact, as the logarithm that it multiplies may have either sign."""
        return self.V.origin / self.rate

    def formulas(self) -> dict[str, Expr | None]:
        return {
            "mean steps over d, from the ball": self.from_the_ball,
            "mean steps over d, from outside the ball": self.from_outside,
            "chance of leaving": self.chance_of_leaving,
        }

    def obligations(self, model: Model) -> Obligations:
        V, atlas = self.V, self.setting.atlas(model, self.V.q)
        sides = [self.setting.psi > self.level, *([OFF_THE_ORIGIN] if V.origin else [])]
        low, floor_lemmas = below_v(V, atlas.moments.most_h)
        high, ceiling_lemmas = above_v(V)
        return {
            **floor_lemmas,
            **ceiling_lemmas,
            **everywhere(atlas, "V has its floor", low >= self.floor, Region()),
            **everywhere(atlas, "V has its ceiling", high <= self.ceiling, ball(self.start)),
            **(self.burn_in.obligations(atlas, "the burn-in") if self.burn_in else {}),
            **(self.fence.obligations(atlas, "the fence") if self.fence else {}),
            **V.falls(self.rate, ball(self.fence.edge if self.fence else None, *sides), atlas),
        }
