"""How formulas behave as t falls to 0, judged from their values. It guides, and proves nothing."""

from fractions import Fraction
from functools import lru_cache
from math import log2
from typing import NamedTuple

from flint import arb, ctx

from ....formula import Expr, formula, var
from ....formula.tree import walk
from ...kernel.algebra import Ratio
from ...kernel.exact import Point
from ...kernel.goal import Box, Fact, Goal, Invalid, conditions
from ...kernel.normal import NormalForm
from ...samples import as_fraction, centre, ends, scattered, value_at
from ..exact_zeros import coefficients
from ..probe import placed_sample, position

NEAR = 10**12  #: how much nearer to the end than the width of the range a trend is judged


class Term(NamedTuple):
    """A monomial in some atoms, which is positive near t = 0, and what multiplies it."""

    monomial: Ratio
    coefficient: Ratio

    @property
    def whole(self) -> Ratio:
        return self.monomial * self.coefficient


@lru_cache(maxsize=256)
def _typical(box: Box, given: tuple[Fact, ...]) -> Point:
    """A point of the region that is in no way special."""
    return next((p for p in scattered(box, 12) if position(p, given) == 1), centre(box))


class Trends:
    """For a goal in which t runs over (0, width]."""

    def __init__(self, goal: Goal, t: str) -> None:
        self.goal, self.t = goal, t
        self.normal = NormalForm(goal.box, goal.given)
        self.f = self.normal(goal.f)
        self.width = ends(goal.range(t))[1] or Fraction(1)
        self.near = self.width / NEAR
        self.nearer = self.near**2
        self.bits = 8 * self.nearer.denominator.bit_length()
        self.typical = _typical(goal.box, goal.given)

    def value(self, expr: Expr, t: Fraction, others: Point | None = None) -> arb:
        bits = max(self.bits, 8 * t.denominator.bit_length())
        found = value_at(expr, {**(others or self.typical), self.t: formula(t)}, bits)
        if found is None:
            raise Invalid("the formula has no value near the end")
        return found

    def sign(self, expr: Expr) -> int:
        """As near to the end as it can be told."""
        for t in (self.near, self.width / 1000, self.width / 10, self.width):
            value = value_at(expr, {**self.typical, self.t: formula(t)}, self.bits)
            if value is not None and not value.contains(0):
                return 1 if value > 0 else -1
        raise Invalid("the sign near the end is not clear")

    def magnitude(self, expr: Expr) -> arb:
        with ctx.workprec(self.bits):
            return abs(self.value(expr, self.nearer)).mid()

    def grows(self, expr: Expr) -> bool:
        """Whether its size tends to infinity, at least as fast as log t."""
        return bool(2 * self.magnitude(expr) > 3 * abs(self.value(expr, self.near)))

    def vanishes(self, expr: Expr) -> bool:
        return bool(3 * self.magnitude(expr) < 2 * abs(self.value(expr, self.near)))

    def order(self, smooth: Expr) -> int:
        """The power of t at which the series of a smooth formula starts."""
        halving = abs(self.value(smooth, self.near) / self.value(smooth, self.near / 2))
        if not (halving > 0 and halving < 2**64):
            raise Invalid("the order of a zero is not clear")
        return round(log2(float(halving)))

    def steady(self, smooth: Ratio) -> Ratio:
        """A smooth formula without that power of t."""
        return smooth / smooth.algebra.atom(var(self.t)) ** self.order(smooth.tree)

    def values(self, expr: Expr, shorter: int = 1) -> list[Fraction]:
        """At both ends of the range of t, or of a shorter one, for a sample of other variables."""
        names = sorted(expr.variables - {self.t})
        sample = [point for point, at in placed_sample(self.goal.box, self.goal.given) if at]
        points = {tuple(p[name] for name in names): p for p in (self.typical, *sample)}
        return [
            as_fraction(self.value(expr, t, point).mid())
            for point in points.values()
            for t in (self.near / shorter, self.width / shorter)
        ]

    def is_smooth(self, expr: Expr) -> bool:
        """Whether t = 0 lies inside the domain, and at no kink."""
        margins = [fact.margin for fact in conditions(expr)]
        margins += [abs(node.args[0]) for node in walk(expr) if node.op in ("abs", "sign")]
        at_zero = {**self.typical, self.t: formula(0)}
        values = (value_at(each, at_zero) for each in margins if self.t in each.variables)
        return all(value is not None and value > 0 for value in values)

    def singular_atoms(self, f: Ratio) -> list[Expr]:
        atoms = [atom for atom in f.algebra.atoms if len(coefficients(f, atom)) > 1]
        return [atom for atom in atoms if not self.is_smooth(atom)]

    def terms(self, f: Ratio, atoms: list[Expr]) -> list[Term]:
        """The numerator of f as a polynomial in some atoms, with the largest term first."""
        terms = [Term(f.algebra.number(1), Ratio(f.algebra, f.top))]
        for atom in atoms:
            sign = self.sign(atom)
            terms = [
                Term(monomial * (f.algebra.atom(atom) * sign) ** n, part * sign**n)
                for monomial, rest in terms
                for n, part in enumerate(coefficients(rest, atom))
                if part.top
            ]
        return sorted(terms, key=lambda term: self.magnitude(term.whole.tree), reverse=True)
