"""One dimension, start, error and confidence, and the numbers that a result gives for them."""

from dataclasses import dataclass
from math import ceil, floor
from typing import Any

from ..certify import enclose
from ..certify.kernel.exact import sign_of
from ..certify.samples import as_fraction
from ..certify.values import require_defined, truth
from ..errors import InputError
from ..formula import Expr, Operand, formula
from ..formula.tree import folded
from .results.lower import LowerBound
from .results.mean import MeanTime
from .results.tails import Tails

MAX_DIMENSION = 10**100


@dataclass(frozen=True)
class Question:
    d: int
    low: Expr  #: the least norm of a start. It matters only if the origin is a fixed point.
    high: Expr
    epsilon: Expr
    delta: Expr

    def mean(self, mean: MeanTime) -> int | None:
        bounds: list[Expr | None] = []
        if truth(self.low <= mean.start) is not False:
            bounds.append(mean.from_the_ball.subs(r0=self.low))
        if truth(self.high <= mean.start) is not True:
            bounds.append(mean.from_outside and mean.from_outside.subs(r0=self.high))
        if None in bounds or not mean.setting.covers(self.d):
            return None
        return max(self._ceiling(each) for each in bounds if each)

    def steps(self, tails: Tails) -> int | None:
        steps: Expr | None = tails.from_the_ball
        if truth(self.high <= tails.start) is not True:
            steps = tails.burn_in_cost and tails.from_the_ball + tails.burn_in_cost
        too_sure = tails.least_failure and truth(self.delta >= tails.least_failure) is not True
        if steps is None or too_sure or not tails.setting.covers(self.d):
            return None
        return self._ceiling(steps.subs(r0=self.high, epsilon=self.epsilon, delta=self.delta))

    def least(self, lower: LowerBound) -> int | None:
        low, high = lower.starts
        if not (lower.setting.covers(self.d) and truth((self.high >= low) & (self.high <= high))):
            return None
        return max(
            floor(as_fraction(enclose(self.d * lower.from_the_equator, {"d": self.d}).low)), 0
        )

    def _ceiling(self, over_d: Expr) -> int:
        """A whole number that is certainly not below d times a formula."""
        high = enclose(self.d * over_d.subs(d=self.d)).high
        if not high < 1e300:
            raise InputError("The number of steps is past 1e300. Ask for less extreme values.")
        return max(ceil(as_fraction(high)), int(high > 0))


def question_of(dim: int, r0: Any, error: str | Operand, failure: str | Operand) -> Question:
    if dim != int(dim) or dim < 2:
        raise InputError(f"The theorems are for whole d ≥ 2, so d = {dim} gets no number.")
    if dim > MAX_DIMENSION:
        raise InputError(f"d is past the limit of {MAX_DIMENSION:.0e}. Give a smaller one.")
    ends = r0.split(":") if isinstance(r0, str) else r0 if isinstance(r0, tuple | list) else [r0]
    if len(ends) not in (1, 2):
        raise InputError("r0 is one norm, or a range with two ends such as 0.1:2.")
    low, high, epsilon, delta = map(formula, (ends[0], ends[-1], error, failure))
    for number, signs, need in (
        (low, (0, 1), "r0 must be 0 or more"),
        (high - low, (0, 1), "The range of r0 must run upward"),
        (epsilon, (1,), "The error must be above 0"),
        (delta * (1 - delta), (1,), "The failure probability must lie strictly between 0 and 1"),
    ):
        require_defined(number, {})
        if sign_of(folded(number)) not in signs:
            raise InputError(f"{need}.")
    return Question(int(dim), low, high, epsilon, delta)
