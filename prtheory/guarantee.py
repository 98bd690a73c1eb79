"""How many steps the paper's algorithm needs, by the theorems that the suite proves.

The claims `theorem.*` check the very objects in `THEOREMS`. docs/theorem.md has the proofs.
"""

from dataclasses import dataclass
from fractions import Fraction as F
from math import ceil

from .certify import enclose
from .certify.kernel.exact import sign_of
from .certify.samples import as_fraction
from .certify.values import require_defined
from .errors import InputError
from .formula import Expr, Operand, formula, log, maximum, variables
from .formula.tree import folded
from .lyapunov.any_start import Argument
from .model import AMPLITUDE

r, s, d = variables("r s d")
MAX_DIMENSION = 10**100
BASIN = F(1, 5)
OUTSIDE = (r**2 - 2 * abs(s) + 1 > BASIN,)
#: EΨ' ≤ (1 − CONTRACTION/d)·Ψ wherever Ψ ≤ TRAP.
CONTRACTION, TRAP = F("0.273"), F(1, 2)

THEOREMS = {
    "simple": Argument(
        AMPLITUDE,
        OUTSIDE,
        least_d=100,
        P=r**2 / 2,
        f=-log(s**2 + 2 / d) / 2,
        rate=F(1, 20),
        power=1,
        settled=F(1),
        growth=F(1, 2),
        offsets=(F(0), F("-0.3465")),
        floors=(F(0), F("0.489")),
    ),
    "sharp": Argument(
        AMPLITUDE,
        OUTSIDE,
        least_d=100,
        P=formula("0.32*r^4 - 3.64*s^2 + 1.51*r^2*s^2"),
        f=formula("1.72/(1 + d*s^2/8) - log(s^2 + 8/d)/2"),
        rate=1 / F("3.68"),
        power=2,
        settled=F("1.04"),
        growth=F("1.83"),
        offsets=(F(0), F("0.69")),
        floors=(F("-2.35"), F("0.49")),
    ),
    "every-d": Argument(
        AMPLITUDE,
        OUTSIDE,
        least_d=2,
        P=formula("0.673*r^2 + 0.404*r^4 - 2.44*s^2 + 0.633*r^2*s^2"),
        f=formula("2.85/(1 + d*s^2/8) - log(s^2 + 8/d)/2"),
        rate=F(1, 10),
        power=2,
        settled=F("3.01"),
        growth=F("1.1"),
        offsets=(F("0.17"), F("1.82")),
        floors=(F("-1.24"), F("0.49")),
    ),
}


@dataclass(frozen=True)
class Guarantee:
    """With probability at least 1 − failure, Ψ ≤ error at every step from `steps` on."""

    steps: int
    expected_steps_to_basin: int  #: a bound on the mean of the first step with Ψ ≤ 0.2
    leading_constant: float  #: of the theorem that gives that bound: C in C·d·log d
    claim: str  #: that theorem's id in the suite
    statement: str
    claims: tuple[str, ...]  #: the id of every claim that either number uses

    def __str__(self) -> str:
        return f"{self.statement}\nTo check the proof: prtheory verify {' '.join(self.claims)}"

    def _repr_markdown_(self) -> str:
        return str(self)


def guarantee(
    dim: int, *, r0: str | Operand = 1, error: str | Operand = 1e-6, failure: str | Operand = 0.05
) -> Guarantee:
    """The proved number of steps for any start of norm at most `r0`, with ‖x*‖ = 1.

    `error` bounds Ψ, the squared distance to the nearer of ±x*. Measurements are fresh and uniform
    on the sphere of radius √d, and the step is 1/d.
    """
    radius, epsilon, delta = map(formula, (r0, error, failure))
    least = min(theorem.least_d for theorem in THEOREMS.values())
    if dim != int(dim) or dim < least:
        raise InputError(
            f"The theorems are proved for whole d ≥ {least}, so d = {dim} gets no number."
        )
    if dim > MAX_DIMENSION:
        raise InputError(f"d is past the limit of {MAX_DIMENSION:.0e}. Give a smaller one.")
    for number, signs, need in (
        (radius, (0, 1), "r0 must be 0 or more"),
        (epsilon, (1,), "The error must be above 0"),
        (delta * (1 - delta), (1,), "The failure probability must lie strictly between 0 and 1"),
    ):
        require_defined(number, {})
        if sign_of(folded(number)) not in signs:
            raise InputError(f"{need}.")
    d = int(dim)

    def to_basin(r2: Expr) -> tuple[int, str]:
        return min(
            (
                _ceiling(a.power * d * _log_plus(r2))
                + _ceiling(a.leading * d * (log(d) + a.additive)),
                name,
            )
            for name, a in THEOREMS.items()
            if d >= a.least_d
        )

    mean_in_block, name_in_block = to_basin(10 / delta)
    block = 3 * mean_in_block + 2 * d
    blocks = _ceiling(log(2 / delta) / log(F(5, 3)))
    linear = _ceiling(d / CONTRACTION * _log_plus(TRAP / epsilon))
    steps = _ceiling(d * _log_plus(radius**2)) + blocks * block + linear
    mean, name = to_basin(radius**2)
    statement = (
        f"At d = {d:,}, from any start with ‖x₀‖ ≤ {radius}: with probability at least "
        f"{folded(1 - delta)},\nthe squared error is at most {epsilon} at every step from "
        f"{steps:,} on.\nThe mean of the first step with squared error at most {formula(BASIN)} "
        f"is at most {mean:,}."
    )
    used = dict.fromkeys([name, name_in_block, "trap", "any-probability"])
    claims = tuple(f"theorem.{each}" for each in used)
    return Guarantee(steps, mean, float(THEOREMS[name].leading), claims[0], statement, claims)


def _log_plus(x: Expr) -> Expr:
    return log(maximum(x, 1))


def _ceiling(x: Expr) -> int:
    """A whole number that is certainly not below x."""
    high = enclose(x).high
    if not high < 1e300:
        raise InputError("The number of steps is past 1e300. Ask for less extreme values.")
    return max(ceil(as_fraction(high)), int(high > 0))
