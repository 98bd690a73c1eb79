"""A hitting-time bound that holds from any start, and grows only like log r₀."""

from dataclasses import dataclass
from fractions import Fraction
from math import ceil, inf

from ..certify.kernel.problem import Problem
from ..certify.region import as_problem
from ..formula import Expr, Relation, log
from ..model import Model
from ..symbolic import derive
from .candidate import Candidate, d, h, r, s, simplified, total


@dataclass(frozen=True)
class Argument:
    """Three facts about V = P + f, for all states and all d ≥ `least_d`.

    1. On the region, one step lowers V by at least rate/d in expectation.
    2. floor ≤ V ≤ growth·r^(2k) + offset + (log d)/2, with k = `power`.
    3. One step moves r^(2k) by at most (settled − r^(2k))/d in expectation.

    After ⌈k·d·log₊ r₀²⌉ steps, the third gives E r^(2k) ≤ settled + 1. Optional stopping then
    bounds the further time to leave the region by `leading`·d·(log d + `additive`).
    """

    model: Model
    region: tuple[Relation, ...]
    least_d: int
    P: Expr
    f: Expr
    rate: Fraction
    power: int
    settled: Fraction
    growth: Fraction
    offsets: tuple[Fraction, Fraction]  #: above P − growth·r^(2k), and above f − (log d)/2
    floors: tuple[Fraction, Fraction]  #: below P − s²/2, and below f + s²/2

    @property
    def V(self) -> Expr:
        return self.P + self.f

    @property
    def leading(self) -> Fraction:
        return 1 / (2 * self.rate)

    @property
    def additive(self) -> Fraction:
        """Rounded up to two decimals."""
        height = self.growth * (self.settled + 1) + sum(self.offsets) - sum(self.floors)
        return Fraction(ceil(200 * height), 100)

    def problems(self) -> dict[str, Problem]:
        """The second fact and the third, as inequalities."""
        top, size = Fraction(1, self.least_d), r ** (2 * self.power)
        states, sides = {r: (0, inf), s: (-inf, inf)}, [-r <= s, s <= r]
        fall = total(
            k * derive(self.model).moment(*ij).subs(d=1 / h)
            for k, ij in Candidate.of(size).exact_terms()
        )
        smooth = Candidate.of(self.f).in_h
        return {
            "P − s²/2 is bounded below": as_problem(
                self.P - s**2 / 2 >= self.floors[0], states, sides
            ),
            "P is bounded above": as_problem(
                self.P <= self.growth * size + self.offsets[0], states, sides
            ),
            "f + s²/2 is bounded below": as_problem(
                total(smooth) + s**2 / 2 >= self.floors[1], {s: (-inf, inf), h: (0, top)}, h > 0
            ),
            "f is bounded above": as_problem(
                self.f <= log(d) / 2 + self.offsets[1], {s: (-inf, inf), d: (self.least_d, inf)}
            ),
            "the radius settles": as_problem(
                simplified(-fall) <= self.settled - size, {**states, h: (0, top)}, sides
            ),
        }
