"""From a drift condition to a bound on the expected time to leave its region."""

from dataclasses import dataclass, field
from fractions import Fraction
from math import inf

from ..certify import Proof, bound
from ..certify.region import Ranges, Relations
from ..certify.values import truth
from ..errors import InputError
from ..formula import Expr, Operand, formula, latex
from ..model import Model
from ..model.terms import minus
from .algebra import d, h, r, s
from .candidate import candidate_of
from .condition import prove_drift
from .proving import BOXES, DriftProof, decide
from .results.mean import below_v


@dataclass(frozen=True)
class HittingTime:
    """If `steps` is not None, Eτ ≤ steps from the state (r, s), for every d ≥ `least_d`.

    τ is the first step outside the region. The bound follows from the proofs by optional
    stopping, which is argued on paper: see argument.md.
    """

    steps: Expr | None
    least_d: int
    drift: DriftProof
    floors: tuple[Proof, ...] = field(default=(), repr=False)  #: that V is bounded below

    def __bool__(self) -> bool:
        return self.steps is not None

    def _repr_markdown_(self) -> str:
        if self.steps is None:
            return f"**{self.drift.verdict}**: `{self.drift.reason}`"
        result = rf"\mathbb{{E}}\tau \le {latex(self.steps)}"
        return rf"$\displaystyle {result}$ for every $d \ge {self.least_d}$"


def hitting_time(
    model: Model | str,
    V: str | Operand,
    *,
    rate: str | Operand,
    region: Relations,
    least_d: int,
    boxes: int = BOXES,
) -> HittingTime:
    """Certify that V falls by rate/d a step on a region, and bound the time to leave it.

    >>> error = "r^2 - 2s + 1"
    >>> hitting_time("linear", error, rate=0.2, region=f"{error} > 0.2", least_d=2).steps
    d*(r^2 - 2*s + 1)/0.2
    """
    V = formula(V)
    drift = prove_drift(model, V, rate=rate, region=region, least_d=least_d, boxes=boxes)
    if not drift:
        return HittingTime(None, least_d, drift)
    candidate, offset = candidate_of(V)
    ranges: Ranges = {r: (0, inf), s: (-inf, inf), h: (0, Fraction(1, least_d))}
    states = [-r <= s, s <= r, h > 0]
    # A flat tangent to the logarithms asks less of the polynomial, and gives a lower floor.
    for touch in (1, 4, 25, 10**4) if truth(candidate.C >= 0) else ():
        low, lemmas = below_v(candidate, Fraction(1, least_d), touch)
        least = bound(low.subs(d=1 / h), on=ranges, given=states, digits=3, only="min").min
        if least and least.proof and all(proofs := [least.proof, *map(decide, lemmas.values())]):
            floor = Fraction(least.low)
            height = minus(V - floor if floor > 0 else V + -floor if floor else V, offset)
            return HittingTime(d * height / formula(rate), least_d, drift, tuple(proofs))
    raise InputError(
        "V falls as claimed, but no lower bound of it was found. Its polynomial must outgrow its "
        "logarithms in every direction. `guarantee` chooses such a V itself."
    )
