"""An inequality for all states of a region and all d, as inequalities on a few compact boxes.

The coordinates are s = ±r·sin φ, h = 1/d and w, with u = 1/r in the place of a large r. w is a free
variable: only an inequality ties it to s, which enlarges the region.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from operator import or_

from ..certify.kernel.goal import Range
from ..certify.kernel.interval import enclosure
from ..certify.kernel.problem import Problem
from ..certify.region import End, as_problem
from ..certify.values import truth
from ..formula import Expr, Relation, asin, derivative, formula, pi, sin, variables
from ..formula.logic import Compound
from ..formula.tree import folded, walk
from ..model.terms import ZERO
from ..symbolic.cases import distance_from
from .algebra import (
    NotCovered,
    below,
    factor_out,
    h,
    is_zero,
    product,
    r,
    s,
    total,
    w,
    without_zeros,
)
from .fall import Margin, side
from .moments import Moments, chi, has_pole, is_mirrored, kinks, on_axis, phi, polar

u, c, angle = variables("u c angle")
STRIP = Fraction(1, 32)  #: the angle up to which a chart counts as next to the equator
Box = dict[Expr, tuple[End, End]]


@dataclass(frozen=True)
class Region:
    """The states with inner ≤ r ≤ outer and |s| ≥ steep·r at which the `sides` hold."""

    sides: tuple[Relation, ...] = ()
    inner: Fraction = Fraction(0)
    outer: Fraction | None = None
    steep: Fraction = Fraction(0)
    signs: tuple[int, ...] = (1, -1)  #: of s

    def may_hold(self, m: Expr) -> bool:
        """Whether x = m·x* may lie in it."""
        sides = [*self.sides, r >= self.inner, *([r <= self.outer] if self.outer else [])]
        sides += [] if -1 in self.signs else [s >= 0]
        return all(truth(each.subs(r=abs(m), s=m)) is not False for each in sides)


@dataclass(frozen=True)
class Atlas:
    moments: Moments
    q: Fraction | None = None  #: of w
    most_d: int | None = None
    #: The radii below which 1/r is a pole to be removed, and above which u takes the place of r.
    cuts: tuple[Fraction, Fraction] = (Fraction(1, 4), Fraction(2))

    def problems(
        self, title: str, near: Margin, region: Region, far: Margin | None = None
    ) -> dict[str, Problem]:
        """Inequalities that give near ≥ 0 on the region, or for a large r, far ≥ 0."""
        far = far or near
        used = self.moments.used_in(near.net, near.over_s, far.net, far.over_s)
        slopes = [ZERO, *(m for each in used for m in kinks(self.moments.model, each))]
        special = [m for m in dict.fromkeys(slopes) if region.may_hold(m)] if used else []
        found = {}
        for m in special:
            place = "the origin" if m is ZERO else f"x = {m}·x*"
            found[f"{title}, at {place}"] = self._at(m, near)
        sides = (*region.sides, *(distance_from(m) > 0 for m in special if m is not ZERO))
        signs = (1,) if self._is_even([near, far], sides) else region.signs
        for sign in signs:
            for place, problem in self._half(sign, near, far, replace(region, sides=sides)):
                found[f"{title}, for s {'≥' if sign > 0 else '≤'} 0, {place}"] = problem
        if any(chi.name in each.variables for p in found.values() for each in p.inequalities):
            found["a ratio of Gamma functions is near 1"] = self.moments.chi_lemma
        return found

    def has_pole(self, margin: Margin) -> bool:
        """Whether the term over s may grow without bound at the origin."""
        used = self.moments.used_in(margin.over_s)
        return any(has_pole(self.moments.model, each) for each in used if each.j % 2)

    @property
    def least_h(self) -> Fraction:
        return Fraction(1, self.most_d) if self.most_d else Fraction(0)

    def _is_even(self, margins: list[Margin], sides: tuple[Relation, ...]) -> bool:
        """Whether s ≥ 0 will do, as s → −s changes nothing."""
        model = self.moments.model
        if model.space.complex:
            return True
        even = [part for each in margins for part in (each.net, s * each.over_s)]
        even += [each.margin for each in sides]
        used = self.moments.used_in(*even)
        mirror = {s: -s, side: -side} | {m.symbol: (-1) ** m.j * m.symbol for m in used}
        same = all(is_mirrored(model, each) for each in used)
        return same and all(is_zero(x.subs(mirror) - x) for x in even)

    def _at(self, m: Expr, margin: Margin) -> Problem:
        """At x = m·x*, where the closed forms for the other states may be wrong."""
        model, at_origin = self.moments.model, m is ZERO
        whole = margin.net.subs(w=0) if at_origin else margin.net + margin.over_s * w / s
        values = {each.symbol: on_axis(model, each, m) for each in self.moments.used_in(whole)}
        sign = -1 if truth(m < 0) else 1
        claim = whole.subs(values).subs({r: abs(m), s: m, side: sign})
        ties = [*self._upper_tie(claim), *self._lower_tie(claim)]
        return self._problem(claim, {}, [tie.subs(s=m) for tie in ties])

    def _half(
        self, sign: int, near: Margin, far: Margin, region: Region
    ) -> Iterator[tuple[str, Problem]]:
        low, high = region.inner, region.outer or max(self.cuts[1], 2 * region.inner)
        if low == 0 and self.has_pole(near):
            # If the residue is not negative, the margin only rises from its value with 1/low.
            low = min(self.cuts[0], high / 2)
            box: Box = {r: (0, low)}
            residue, rest = Margin(over_s=near.over_s), near.over_s * r / low
            yield from self._band("the pole's sign", sign, residue, box, region, with_w=False)
            yield from self._band(f"r ≤ {formula(low)}", sign, Margin(near.net, rest), box, region)
        middle = f"{formula(low)} ≤ r ≤ {formula(high)}"
        yield from self._band(middle, sign, near, {r: (low, high)}, region)
        if region.outer is None:
            yield from self._band(f"r ≥ {formula(high)}", sign, far, {u: (0, 1 / high)}, region)

    def _band(
        self,
        place: str,
        sign: int,
        margin: Margin,
        radii: Box,
        region: Region,
        *,
        with_w: bool = True,
    ) -> Iterator[tuple[str, Problem]]:
        """The states of one sign between two radii.

        A term over s is cleared by the factor sin φ. That makes the margin 0 on the equator, so
        next to it, its derivative in φ is shown not to be negative.
        """
        whole = margin.net
        if margin.over_s is not ZERO:
            cleared = product(sign, w if with_w else 1, margin.over_s) / r
            whole = total([product(sin(phi), whole), cleared])
        # It is affine in the moments, so each needs to be written once.
        used = self.moments.used_in(whole)
        terms = [without_zeros(whole.subs({each.symbol: 0 for each in used}))]
        terms += [
            product(derivative(whole, each.symbol), polar(self.moments.model, each, sign))
            for each in used
        ]
        claim = _without_dividing_by_d(_in_chart(total(terms), sign, radii))
        # Where only sin φ occurs, it is the better coordinate.
        x, sine, first, last = phi, sin(phi), below(asin(region.steep), 4), pi / 2
        if phi.name not in (plain := claim.subs({sin(phi): c})).variables:
            claim, x, sine, first, last = plain, c, c, region.steep, formula(1)

        def in_chart(relation: Relation, sine: Expr) -> Relation:
            if isinstance(relation, Compound):
                return relation.map(lambda part: in_chart(part, sine))
            margin = _in_chart(relation.margin, sign, radii, keep_zero=True).subs({sin(phi): sine})
            return margin > 0 if relation.strict else margin >= 0

        upper = [in_chart(tie, sine) for tie in self._upper_tie(claim)]
        others = [*region.sides, *self._lower_tie(claim)]
        here = [*upper, *(in_chart(each, sine) for each in others)]
        if margin.over_s is ZERO or first > 0:
            yield place, self._problem(claim, {**radii, x: (first, last)}, here)
            return
        # The path from the equator to a state keeps its upper tie. The others hold at its end.
        at_end = [in_chart(each, sine.subs({x: angle})) for each in others]
        strip = {**radii, x: (0, STRIP), angle: (0, STRIP)}
        if any(node.op == "sign" and x.name in node.variables for node in walk(claim)):
            raise NotCovered("A moment may jump next to the equator. Use a polynomial V.")
        slope = derivative(claim, x)
        yield f"{place}, next to the equator", self._problem(slope, strip, [*upper, *at_end])
        yield place, self._problem(claim, {**radii, x: (STRIP, last)}, here)

    def _upper_tie(self, claim: Expr) -> list[Relation]:
        """From (1 − w)·s² = q·h·w."""
        if self.q is None or w.name not in claim.variables:
            return []
        return [(1 - w) * s**2 <= self.q * self.moments.most_h * w]

    def _lower_tie(self, claim: Expr) -> list[Relation]:
        if self.q is None or w.name not in claim.variables or not self.most_d:
            return []
        return [(1 - w) * s**2 >= self.q * self.least_h * w]

    def _problem(self, margin: Expr, box: Box, given: list[Relation]) -> Problem:
        """The conditions are part of the claim, so that a chart may miss the region."""
        claim = reduce(or_, [*(each.negation for each in given), folded(margin) >= 0])
        ranges: Box = {w: (0, 1), h: (self.least_h, self.moments.most_h)}
        ranges |= {chi: self.moments.chi_range}
        return as_problem(
            claim, {x: ends for x, ends in (box | ranges).items() if x.name in claim.variables}
        )


def _in_chart(expr: Expr, sign: int, radii: Box, *, keep_zero: bool = False) -> Expr:
    """A formula with the same sign for 0 < r < ∞, and if it can be, a value at the chart's ends."""
    along = r * sin(phi)
    found = expr.subs({abs(s): along, s: along if sign > 0 else -along, side: sign})
    if u in radii:
        return factor_out(found.subs(r=1 / u), u)[1]
    return found if keep_zero else factor_out(found, r)[1]


def _without_dividing_by_d(claim: Expr) -> Expr:
    """A positive multiple that is a polynomial in h, for which Taylor models go to a high order."""
    divisors = walk(*(node.args[1] for node in walk(claim) if node.op == "div"))
    for node in divisors:
        if node is chi or (node.op == "add" and node.variables == {"h"} and _is_positive(node)):
            claim = factor_out(claim, node)[1]
    return claim


def _is_positive(expr: Expr) -> bool:
    return bool(enclosure(expr, (Range("h", ZERO, formula(1)),), 64).low > 0)
