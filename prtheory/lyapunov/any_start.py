"""A hitting-time bound that holds from any start, and grows only like log r₀."""

from dataclasses import dataclass
from fractions import Fraction
from math import ceil, inf

from ..certify.kernel.goal import Range
from ..certify.kernel.problem import Problem
from ..certify.region import as_problem
from ..certify.scope import Scope
from ..certify.values import describe
from ..formula import Expr, Relation, formula, log
from ..model import Model
from ..symbolic import monomial
from ..symbolic.cases import among_states, cases
from .candidate import ZERO, Candidate, d, h, r, s, simplified, total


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
            **self._settling(),
        }

    def _settling(self) -> dict[str, Problem]:
        """The third fact, for each case of the moments."""
        size = r ** (2 * self.power)
        terms = [(k, monomial(*ij)) for k, ij in Candidate.of(size).exact_terms()]
        steps = Range(h.name, ZERO, formula(Fraction(1, self.least_d)))
        states = among_states(Scope()).with_range(steps)
        found = {}
        for case in cases(self.model, [quantity for _, quantity in terms], states):
            fall = total(k * case.means[quantity].subs(d=1 / h) for k, quantity in terms)
            claim = case.put_in(simplified(-fall) <= self.settled - size)
            where = f" at {describe(case.scope.values)}" if case.scope.solved else ""
            found[f"the radius settles{where}"] = as_problem(claim, **case.scope.region)
        return found
