"""What the tactics know of a goal that is tight at a spot."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property

from ...formula import Expr, var
from ...formula.tree import folded
from ..kernel.algebra import Ratio
from ..kernel.exact import Point, is_defined, sign_of
from ..kernel.goal import Goal, Invalid, Range
from ..kernel.interval import enclosure
from ..kernel.normal import NormalForm
from ..kernel.rules import Step
from ..samples import as_fraction, ends, value_at
from .probe import look

NEAR = 1e-4  # as a share of a range


class Situation:
    def __init__(self, goal: Goal, spot: Point) -> None:
        self.goal, self.spot = goal, spot
        self.ranges = [each for each in goal.box if each.name in goal.f.variables]
        bounds = {fact.margin for each in goal.box for fact in each.facts()}
        self.active = [
            i
            for i, (g, _) in enumerate(goal.given)
            if g not in bounds and not enclosure(g, goal.box, goal.bits).low >= 0
        ]

    @cached_property
    def normal(self) -> NormalForm:
        """It meets f first, as that of a rule does, so that both have the same factors."""
        normal = NormalForm(self.goal.box, self.goal.given)
        with suppress(Invalid):
            normal(self.goal.f)
        return normal

    @cached_property
    def factors(self) -> list[tuple[Ratio, int]]:
        return self.normal.factors(self.normal(self.goal.f))[1]

    @cached_property
    def factoring(self) -> Step:
        """The step that gives each factor the sign that it seems to have."""
        signs = []
        for f, _ in self.factors:
            fits = (side for side in (1, -1) if self.seems((f * side).tree))
            signs.append(self.normal.known_sign(f) or next(fits, 0))
        return "factor", signs

    def fresh(self) -> str:
        """A name for a new variable."""
        names = [each.name for each in self.goal.box]
        taken = [int(name[2:]) for name in names if name[:2] == "u_" and name[2:].isdecimal()]
        return f"u_{max(taken, default=0) + 1}"

    def seems(self, margin: Expr, strict: bool = False) -> bool:
        """Whether no sample of the region speaks against margin ≥ 0, or > 0."""
        return not look(self.goal.show(margin, strict)).false

    def number(self, expr: Expr) -> Fraction | None:
        value = value_at(expr, self.spot)
        return None if value is None else as_fraction(value.mid())

    def near(self, over: Range, value: Expr | None) -> bool:
        """Whether the tight spot is about at x = value."""
        gap, (low, high) = self.number(var(over.name) - value) if value else None, ends(over)
        width = 1 if low is None or high is None else min(high - low, Fraction(10**6))
        return gap is not None and abs(gap) <= NEAR * width

    def splits(self, over: Range, values: list[Expr]) -> Iterator[Step]:
        for value in values:
            margins = [fact.margin.subs({over.name: value}) for fact in over.facts()]
            if is_defined(value, {}) and all(sign_of(folded(m)) == 1 for m in margins):
                yield "split", over.name, str(value)
                return
