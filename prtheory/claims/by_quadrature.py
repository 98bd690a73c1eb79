"""A second opinion on an `Expectation`, at listed points, by numerical integration."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

from flint import arb

from ..certify import value
from ..errors import InputError
from ..formula import Expr
from ..formula.cancellation import uncancelled
from ..formula.tree import folded, walk
from ..outcome import Outcome
from .at_points import NO_POINT, AtPoints, Point, integrated, witness
from .blur import blurs
from .evidence import Context, Evidence, Strength, Table

_SAFETY = 10  # A tolerance is this many times a rule's own estimate of its error.
_ROUGHEST = 0.1  # Each quantity needs a point with a relative tolerance below this.
_IN_DOUBLES = 12  # digits
_NEXT_TO_0 = 1e-300  # the absolute tolerance of the exact rule
_RULES_OWN = 1e-42  # The exact rule's angles have 45 digits, so it may err by this share itself.
_UNSEEN = 1e-30  # The nodes leave out tails of less than this probability.


@dataclass(frozen=True)
class ByQuadrature(AtPoints):
    """The closed forms agree with quadrature to `digits` digits of E|X|.

    By default that is 25 digits if there is an exact rule for the quantities, and otherwise as many
    as the rule in doubles can give.
    """

    digits: int | None = None

    @property
    def is_sharp(self) -> bool:
        """Whether the rule is split at the kinks: one real vector, no batch, and no sphere."""
        space = self.model.space
        return space.planar and self.model.update.batch == 1 and not space.spherical

    def check(self, context: Context) -> Evidence:
        from ..symbolic.numeric.precise import is_exact

        points, digits = self.points(context), self.digits
        if digits is not None and (not isinstance(digits, int) or digits < 1):
            raise InputError(f"`digits` is {digits!r}. Give a whole number from 1 up.")
        if not points:
            return NO_POINT
        if digits is not None and digits <= _IN_DOUBLES:
            return self._in_doubles(points)
        if self.is_sharp and all(is_exact(f) for at in points for f in self._integrands(at)):
            return self._precisely(points, digits or 25)
        if digits is not None:
            raise InputError(
                f"No rule has more than {_IN_DOUBLES} digits for this model and these quantities. "
                "Leave out `digits`."
            )
        return self._in_doubles(points)

    def _integrands(self, point: Point) -> list[Expr]:
        from ..symbolic.integrand import integrand

        model, quantities = self.expectation.integrands(point)
        model.require_values()
        return [folded(integrand(model, quantity).subs(point)) for quantity in quantities]

    def _precisely(self, points: Sequence[Point], digits: int) -> Evidence:
        shares, zeros, quantities = [], 0, list(self.expectation.values)
        for point in points:
            for i, (difference, size) in enumerate(self._differences(point)):
                if abs(difference) * 10**digits < size:
                    shares.append(float(difference.abs_upper() / size))
                elif difference.contains(0) and abs(difference) < _NEXT_TO_0:
                    zeros += 1
                elif difference.contains(0):
                    at = witness(quantities[i], point)
                    return Evidence(Outcome.INCONCLUSIVE, None, "Rounding hides the value.", at)
                else:
                    # The fault is the formula's only if a finer rule finds the same difference.
                    again, _ = self._differences(point, extra=3)[i]
                    share = _share(abs(difference.mid()), size.abs_lower())
                    is_sure = abs(again / difference - 1) < 0.01 and share > _RULES_OWN
                    return _differing(share, quantities[i], point, is_sure=is_sure)
        summary = []
        if shares:
            summary.append(
                f"{_agree(len(shares))} with quadrature, split at the kinks, to 1e-{digits} "
                f"of E|X|. The largest difference is {max(shares):.1e}."
            )
        if zeros:
            summary.append(f"{zeros} cannot be told from 0, and agree to {_NEXT_TO_0}.")
        return Evidence(Outcome.HOLDS, Strength.TESTED, " ".join(summary))

    def _differences(self, point: Point, extra: int = 0) -> list[tuple[arb, arb]]:
        """For each quantity, the claimed value's difference from the rule's, and E|X|."""
        from ..symbolic.numeric.in_balls import ball_of
        from ..symbolic.numeric.precise import precise_quadrature
        from ..symbolic.numeric.sectors import DIGITS

        claim, place = self.expectation, (point["r"], point["s"], int(point["d"].value))
        found = precise_quadrature(self.model.design, self._integrands(point), *place, extra=extra)
        return [
            (ball_of(claim.exactly_at(quantity, point), DIGITS + 5) - mean, size)
            for quantity, (mean, size) in zip(claim.values, found, strict=True)
        ]

    def _in_doubles(self, points: Sequence[Point]) -> Evidence:
        claim = self.expectation
        tolerances: dict[Expr, list[float]] = {quantity: [] for quantity in claim.values}
        differs = None
        for point in points:
            found = integrated(self.model, list(claim.values), point)
            blur = blurs(claim, point)
            for quantity, (mean, error, size) in zip(claim.values, found, strict=True):
                difference = abs(value(claim.exactly_at(quantity, point)) - mean)
                tolerance = _SAFETY * error + 1e-11 * size
                allowed = tolerance if self.digits is None else size * 10.0**-self.digits
                if not difference <= (allowed if size else 0):
                    doubt = _SAFETY * error + blur[quantity] + self._in_tails(quantity, point, size)
                    is_sure = difference > doubt and error <= size
                    differs = _differing(_share(difference, size), quantity, point, is_sure=is_sure)
                    if is_sure:
                        return differs
                elif size:
                    tolerances[quantity].append(max(tolerance, allowed, blur[quantity]) / size)
        return self._agreeing(tolerances, len(points)) if differs is None else differs

    def _in_tails(self, quantity: Expr, point: Point, size: float) -> float:
        """What random steps do not show: cancellation far out, and all beyond the last node."""
        if any(node.op in ("add", "sub") for node in walk(quantity)):
            size = integrated(self.model, [uncancelled(quantity)], point, rough=True)[0].size
        return 1e-13 * size + _UNSEEN

    def _agreeing(self, tolerances: dict[Expr, list[float]], points: int) -> Evidence:
        """There is a tolerance for each point at which a quantity is not 0 at every node."""
        rows = [[str(x), ", ".join(f"{t:.0e}" for t in own)] for x, own in tolerances.items()]
        table = Table(["E of", "tolerance at each point, relative to E|X|"], rows)
        if any(min(own, default=1) > _ROUGHEST for own in tolerances.values()):
            reason = (
                "At these points quadrature is too rough for a quantity, or sees it only as 0. Add "
                "one of low rank and small d, where it is not 0."
            )
            return Evidence(Outcome.INCONCLUSIVE, None, reason, table=table)
        every = [tolerance for own in tolerances.values() for tolerance in own]
        summary = (
            f"{_agree(len(every))} with quadrature, with tolerances from {min(every):.0e} to "
            f"{max(every):.0e} of E|X|. Each is at least {_SAFETY} times the estimated error."
        )
        if zeros := len(tolerances) * points - len(every):
            summary += (
                f" {zeros} more are 0, as at every node. Rare events would not be seen, nor what "
                "rounding hides."
            )
        return Evidence(Outcome.HOLDS, Strength.TESTED, summary, table=table)


def _agree(count: int) -> str:
    return "1 value agrees" if count == 1 else f"{count} values agree"


def _share(difference: Any, size: Any) -> float:
    if not size > 0:
        return inf if difference else 0.0
    return float(difference / size)


def _differing(share: float, quantity: Expr, point: Point, *, is_sure: bool) -> Evidence:
    summary = f"Quadrature differs by {share:.1e} of its size."
    if share == inf:
        summary = "Quadrature finds 0 at every node, and the stated value is not 0."
    if not is_sure:
        summary += " The fault may be the rule's."
    outcome = Outcome.REFUTED if is_sure else Outcome.INCONCLUSIVE
    return Evidence(outcome, Strength.TESTED, summary, witness(quantity, point))
