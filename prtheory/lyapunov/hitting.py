"""From a drift condition to a bound on the expected time to leave its region."""

from dataclasses import dataclass, field
from fractions import Fraction
from math import inf

from ..certify import Proof, bound
from ..certify.region import Relations
from ..errors import InputError
from ..formula import Expr, Operand, formula, latex
from ..model import Model
from .candidate import Candidate, d, h, r, s
from .condition import BOXES, DriftProof, prove_drift


@dataclass(frozen=True)
class HittingTime:
    """If `steps` is not None, Eτ ≤ steps from the state (r, s), for every d ≥ `least_d`.

    τ is the first step outside the region. The bound follows from the proofs by optional
    stopping, which is argued on paper: see docs/theorem.md.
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
    """Certify that V falls by rate/d a step on a region, and bound the time to leave it."""
    V = formula(V)
    drift = prove_drift(model, V, rate=rate, region=region, least_d=least_d, boxes=boxes)
    if not drift:
        return HittingTime(None, least_d, drift)
    candidate, step = Candidate.of(V), {h: (0, Fraction(1, least_d))}
    for weight in (Fraction(1, 2), Fraction(1, 50)) if candidate.smooth else (Fraction(0),):
        # V = (P − weight·s²) + (f + weight·s²), and each part is bounded below on its own.
        polynomial, smooth = candidate.in_h
        lows = [
            bound(part, on={**on, **step}, given=[*given, h > 0], digits=3, only="min").min
            for part, on, given in (
                (polynomial - weight * s**2, {r: (0, inf), s: (-inf, inf)}, [-r <= s, s <= r]),
                (smooth + weight * s**2, {s: (-inf, inf)}, []),
            )
        ]
        proofs = tuple(low.proof for low in lows if low and low.proof)
        if len(proofs) == 2:
            floor = sum(Fraction(low.low) for low in lows if low)
            height = V - floor if floor > 0 else V + -floor if floor else V
            return HittingTime(d * height / formula(rate), least_d, drift, proofs)
    raise InputError("V falls as claimed, but no lower bound of V was found. Add a term in r^2.")
