"""What keeps the norm in bounds: a pull toward some radius, and a fence that is seldom crossed."""

from dataclasses import dataclass
from fractions import Fraction
from math import comb

from ...formula import Expr, log, maximum
from ..algebra import above, h, power, product, r, total
from ..charts import Atlas, Region
from ..fall import Margin
from ..moments import ALPHA, Moments, Powers
from ..proving import Obligations
from .setting import require

MAX_POWER = 16


@dataclass(frozen=True)
class Pull:
    """Past the radius `start`, ᾱ pulls r² toward `settled` at least at the `rate`."""

    start: Fraction
    rate: Fraction
    settled: Fraction

    def __post_init__(self) -> None:
        require(self.start > 0 and self.rate > 0, "a pull with a positive start and rate")
        require(self.start**2 != self.settled, "a pull that starts away from where it settles")

    @property
    def sign(self) -> int:
        """1 if it acts on the radii above `start`, and −1 if on those below."""
        return 1 if self.start**2 > self.settled else -1

    def obligations(self, atlas: Atlas, title: str, until: Fraction | None = None) -> Obligations:
        """With no end, it holds for all larger radii."""
        require(until or self.sign > 0, "a burn-in that pulls inward")
        inner, outer = (self.start, until) if self.sign > 0 else (until or self.start, self.start)
        margin = -self.sign * (ALPHA.symbol + self.rate * (r**2 - self.settled))
        return atlas.problems(title, Margin(margin), Region((), inner, outer))

    def _stretch(self, radius: Expr) -> Expr:
        return maximum((radius**2 - self.settled) / (self.start**2 - self.settled), 1)

    @property
    def _tangent(self) -> Fraction:
        """How far the logarithm's tangent at `start` falls on the way to the origin."""
        return self.start**2 / (self.start**2 - self.settled)

    def time(self, radius: Expr) -> Expr:
        """Above the mean number of steps from a radius to r ≤ `start`, over d."""
        return product(above(1 / self.rate), log(self._stretch(radius)) + above(self._tangent))

    def toll(self, radius: Expr, c: Fraction) -> Expr:
        """Above the mean of exp(c·steps/d), for the same steps."""
        share = c / self.rate
        require(0 < share <= 1 and share * self._tangent < 1, "a burn-in faster than the tail")
        return above(1 / (1 - share * self._tangent)) * self._stretch(radius) ** above(share)


@dataclass(frozen=True)
class Fence:
    """B is the `power` of how far r² is past the pull's start, and 0 before it.

    Up to the radius `edge`, d·E[B − B'] ≥ decay·B − leak/d.
    """

    pull: Pull
    edge: Fraction
    power: int
    leak: Fraction
    decay: Fraction = Fraction(0)

    def __post_init__(self) -> None:
        require(self.edge > 0 and self.pull.sign * (self.edge - self.pull.start) > 0, "a fence's "
                "edge past its start")  # fmt: skip
        require(self.power in range(2, MAX_POWER + 1, 2), "a small even power for a fence")
        require(self.leak >= 0 and self.decay >= 0, "a leak and a decay that are not negative")

    @property
    def height(self) -> Fraction:
        """B at the edge."""
        return (self.edge**2 - self.pull.start**2) ** self.power

    @property
    def risk(self) -> Fraction:
        """The chance to cross in n steps is at most risk·n/d²."""
        return self.leak / self.height

    @property
    def gain(self) -> Expr:
        """Between the start and the edge, d·E[B − B'] − decay·B ≥ past^(k − 1)·gain − loss/d."""
        pull = self.pull
        return self.power * pull.rate * pull.sign * (r**2 - pull.settled) - self.decay * self.past

    def loss(self, moments: Moments) -> Expr:
        k = self.power
        terms = (
            (comb(k, j), power(self.past, k - j), self.moment(j, moments)) for j in range(2, k + 1)
        )
        return total(product(*term) for term in terms)

    def moment(self, j: int, moments: Moments) -> Expr:
        """Above h^(j − 2)·E(±α)ʲ. A high power has too many moments for closed forms."""
        if self.power <= 4 and Powers(j, 0) in moments.exact:
            return product(self.pull.sign**j, power(h, j - 2), Powers(j, 0).symbol)
        return product(moments.most_h ** (j - 2), moments.size(Powers(j, 0)))

    def regions(self, reach: Fraction | None) -> tuple[Region, Region]:
        """From the start to the edge, and before the start. `reach` may bound the latter."""
        start = self.pull.start
        if self.pull.sign > 0:
            return Region((), start, self.edge), Region((), outer=start)
        require(reach and reach >= start, "a fence that faces outward")
        return Region((), self.edge, start), Region((), start, reach)

    @property
    def past(self) -> Expr:
        return r**2 - self.pull.start**2 if self.pull.sign > 0 else self.pull.start**2 - r**2

    def obligations(self, atlas: Atlas, title: str, reach: Fraction | None = None) -> Obligations:
        """A fence toward the origin holds for the states with r ≤ `reach`."""
        moments, k = atlas.moments, self.power
        band, before = self.regions(reach)
        held = moments.least_d * self.past ** (k - 1) * self.gain + self.leak - self.loss(moments)
        seldom = self.leak - self.moment(k, moments)
        return {
            **self.pull.obligations(atlas, f"{title} has its pull", self.edge),
            **atlas.problems(f"{title} gains", Margin(self.gain), band),
            **atlas.problems(f"{title} holds", Margin(held), band),
            **atlas.problems(f"{title} is seldom jumped", Margin(seldom), before),
        }
