"""Cutting the plane into sectors on which a formula is defined and has no kink.

The lines p = m·y cut the half-plane y > 0, and in the same order for every state. The other
half-plane is its mirror image through the origin.
"""

from dataclasses import dataclass
from functools import cmp_to_key
from itertools import pairwise
from typing import Any

from ...certify.kernel.exact import Point, all_hold
from ...certify.kernel.goal import Fact
from ...certify.scope import Scope
from ...formula import Expr, Relation, formula
from ...formula.bridge import from_sympy, to_sympy
from ...formula.tree import fold, walk
from ..failures import NoClosedForm, Unconfirmed
from ..integrand import switch
from .domain import is_kink, random_domain
from .signs import Factored, factored, sign_at

Sector = tuple[int, int]  #: the sign of y, and the number of slopes that p/y exceeds


@dataclass(frozen=True)
class Sectors:
    slopes: list[Any]  #: the m of each line, rising
    upper: list[Any]  #: the formula on each sector of y > 0, from p = −∞ to p = +∞
    lower: list[Any]  #: the formula on the mirror image of each
    conditions: list[Relation]  #: on the parameters, under which the kinks lie like this
    proposals: list[Factored]  #: what gave each kink its sign on each sector

    def confirm(self, scope: Scope) -> None:
        """Have the checker confirm every sign, throughout a scope where the conditions hold."""
        for proposal in self.proposals:
            proposal.confirm(scope.where(*self.conditions))


def cut(expr: Expr, near: Point) -> Sectors:
    """Resolve the kinks from the inside out, as they lie at the parameters `near`."""
    needs = random_domain(expr)
    plane = _Plane(near)
    for node in walk(expr, *(margin for margin, _ in needs)):
        if is_kink(node):
            plane.add_lines(switch(node))
    for margin, strict in needs:
        plane.add_lines(margin)
        if any(plane.sign(margin, sector) < int(strict) for sector in plane.sectors()):
            raise NoClosedForm("it is undefined with positive probability")
    pieces = [to_sympy(plane.resolved(expr, sector)) for sector in plane.sectors()]
    half = len(pieces) // 2
    proposals = list(plane.proposals.values())
    assumed = [*(each for proposal in proposals for each in proposal.conditions), *plane.order()]
    return Sectors(
        plane.slopes, pieces[:half], pieces[half:], list(dict.fromkeys(assumed)), proposals
    )


class _Plane:
    """The lines found so far."""

    def __init__(self, near: Point) -> None:
        self.near = near
        self.slopes: list[Any] = []
        self.proposals: dict[Expr, Factored] = {}

    def sectors(self) -> list[Sector]:
        return [(side, i) for side in (1, -1) for i in range(len(self.slopes) + 1)]

    def add_lines(self, h: Expr) -> None:
        """Add those on which h can change sign. The lines of the kinks inside h are there."""
        if h.variables & {"r", "s", "d"}:
            raise NoClosedForm(f"the kink {h} = 0 moves with the state")
        for piece in dict.fromkeys([self.resolved(h, sector) for sector in self.sectors()]):
            if piece not in self.proposals:
                self.proposals[piece] = found = factored(piece, self.near, self.slopes)
                self.slopes = list(dict.fromkeys([*self.slopes, *(m for m, _ in found.lines)]))
        self.slopes.sort(key=cmp_to_key(self._compared))

    def _compared(self, a: Any, b: Any) -> int:
        return sign_at(from_sympy(a - b), self.near)

    def sign(self, h: Expr, sector: Sector) -> int:
        return self._sign(self.resolved(h, sector), sector)

    def resolved(self, expr: Expr, sector: Sector) -> Expr:
        """The formula on a sector, with each kink replaced by the branch that it takes there."""

        def branch(node: Expr, args: list[Expr]) -> Expr:
            if not is_kink(node):
                return node.with_args(args)
            a, b = args[0], args[-1]
            if self._sign(switch(node.with_args(args)), sector) >= 0:
                return {"abs": a, "sign": formula(1), "max": a, "min": b}[node.op]
            return {"abs": -a, "sign": formula(-1), "max": b, "min": a}[node.op]

        return fold(expr, branch)

    def _sign(self, piece: Expr, sector: Sector) -> int:
        side, count = sector
        return self.proposals[piece].sign_on(side, self.slopes[:count])

    def order(self) -> list[Relation]:
        """The conditions under which the slopes rise. A sector may shrink to nothing."""
        found = []
        for a, b in pairwise(self.slopes):
            gap = from_sympy(b - a)
            if not gap.variables and not all_hold([Fact(gap)], {}):
                raise Unconfirmed(f"the checker could not confirm that {gap} >= 0")
            if gap.variables:
                found.append(gap >= 0)
        return found
