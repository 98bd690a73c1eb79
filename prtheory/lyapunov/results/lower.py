"""A lower bound on the mean time from the equator, by the reverse drift condition: Theorem C."""

from dataclasses import dataclass, replace
from fractions import Fraction
from math import inf

from ...certify.region import as_problem
from ...formula import Expr, log
from ...model import Model
from ...model.terms import ONE
from ..algebra import above, below, combination, d, r, s
from ..candidate import Candidate
from ..charts import Region
from ..proving import Obligations
from .mean import above_v, require_sum
from .radius import Fence
from .setting import Setting, everywhere, require


@dataclass(frozen=True)
class LowerBound:
    """For the first step with Ψ ≤ `level`, from s = 0 and a norm between the fences' starts."""

    setting: Setting
    level: Fraction
    V: Candidate  #: d·E[V − V'] ≤ 1 between the fences' edges, while Ψ > `level`
    inner: Fence
    outer: Fence
    low: Fraction  #: below V − C·log d at those starts
    top: Fraction  #: above V where Ψ ≤ `level`
    peak: Fraction  #: above V − C·log d at every state
    leak: Fraction  #: what the fences add to the rate 1

    def __post_init__(self) -> None:
        require(require_sum(self.V) > 0 and not self.V.origin, "a V with log(s² + q/d) alone")
        require(0 < self.level < 1 and self.leak >= 0, "a level below 1, and a leak")
        require(self.top <= self.peak, "a peak above the top")
        require(self.inner.pull.sign < 0 < self.outer.pull.sign, "a fence on each side")
        require(self.starts[0] <= self.starts[1], "room between the fences")

    @property
    def starts(self) -> tuple[Fraction, Fraction]:
        return self.inner.pull.start, self.outer.pull.start

    @property
    def leading(self) -> Fraction:
        return below(require_sum(self.V) / (1 + self.leak), 4)

    @property
    def from_the_equator(self) -> Expr:
        """Below Eτ/d."""
        constant = below((self.low - self.top) / (1 + self.leak))
        return combination([self.leading, constant], [log(d), ONE])

    @staticmethod
    def basin(setting: Setting, level: Fraction) -> Region:
        return replace(setting.around_the_signal(level), sides=(setting.psi <= level,))

    def formulas(self) -> dict[str, Expr | None]:
        return {"least mean steps over d, from the equator": self.from_the_equator}

    def obligations(self, model: Model) -> Obligations:
        V, setting = self.V, self.setting
        require(not model.space.complex, "real vectors for a lower bound")
        atlas = setting.atlas(model, V.q)
        high, lemmas = above_v(V)
        at_the_start = V.P.subs(s=0) + V.bumps.subs(w=0) - V.C * log(V.q or 1)
        in_the_basin = V.P + V.bumps - V.C * log(s**2)
        risk = above(self.inner.risk + self.outer.risk)
        crossings = risk * (V.C * log(d) + (self.peak - self.top)) <= self.leak * d
        between = Region((setting.psi > self.level,), self.inner.edge, self.outer.edge)
        return {
            **lemmas,
            "V starts high": as_problem(at_the_start >= self.low, {r: self.starts}),
            "crossings cost little": as_problem(crossings, {d: (setting.least_d, inf)}),
            **everywhere(atlas, "V has its peak", high <= self.peak, Region()),
            **everywhere(
                atlas, "V ends low", in_the_basin <= self.top, self.basin(setting, self.level)
            ),
            **self.inner.obligations(atlas, "the inner fence", reach=self.outer.edge),
            **self.outer.obligations(atlas, "the outer fence"),
            **(-V).falls(Fraction(-1), between, atlas),
        }
