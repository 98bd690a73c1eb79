"""§3: the squared norm falls to 1 and stays there. W is r² − 1."""

from fractions import Fraction
from math import inf

from prtheory.claims import (
    OURS,
    PRINTED,
    RECONSTRUCTED,
    Chance,
    Claim,
    Grid,
    Inequality,
    Mutant,
    Reaches,
    Section,
    Stays,
)
from prtheory.claims.dynamics import r0
from prtheory.formula import Expr, log, maximum, sqrt, variables

from .notation import d, drift, identity, r, s

C, M, delta, w = variables("C M delta W_0")
W, W0 = r**2 - 1, r0**2 - 1
#: The equator, the origin, a huge norm across the signal, and a huge norm along it.
HOSTILE = [(1, 0), (0, 0), (10**12, 0), (10**12, -(10**6))]


def log_plus(x: Expr) -> Expr:
    return log(maximum(x, 1))


square = 2 * (W - 1) ** 2
recursion = Claim(
    "radius.recursion",
    title="Eα² is at most 5W² + 6, by a sum of squares",
    source="Lemma 3.1",
    provenance=OURS,
    uses=["drift.alpha", "moments.second"],
    statement=identity(
        drift.moment(2, 0),
        d / (d + 2) * (5 * W**2 + 6 - square - 4 * s**2),
        on={r: (0, inf), s: (-inf, inf), d: (2, inf)},
    ),
    mutants=[{square: (W - 1) ** 2}],
    on_paper="Drop the two squares. With W = r² − 1 and ᾱ = −W, one step then has "
    "EW'² ≤ (1 − 2/d + 5/d²)W² + 6/d², which is at most (1 − 1/d)W² + 6/d² for d ≥ 5. "
    "By induction EW_k² ≤ exp(−k/d)·W₀² + 6/d.",
)
contraction = Claim(
    "radius.contraction",
    title="r² nears 1 in O(d log d + d log₊|W₀|) steps",
    source="Lemma 3.1",
    provenance=RECONSTRUCTED,
    uses=[recursion],
    statement=Chance(
        Reaches(abs(W) <= log(d) / sqrt(d), C * d * (log(d) + log_plus(abs(W0)))),
        at_least=1 - 7 / log(d) ** 2,
        at=Grid([100], [(2, 0), *HOSTILE[1:]], standard=[1000, 10**4], deep=[10**5]),
    ),
    constants={C: 2},
    mutants=[Mutant("no term for the start", {log_plus(abs(W0)): 0}), {C: Fraction(1, 2)}],
    note="After that many steps the recursion gives EW² ≤ 7/d, and Chebyshev's inequality gives "
    "this probability. It is more than the paper's 1 − C/log d.",
)
slip_logarithm = Claim(
    "erratum.radius-time",
    title="τ₁ ≤ Cd(log d + log|r₀² − 1|)",
    source="Lemma 3.1",
    provenance=PRINTED,
    corrected_by=contraction,
    correction="τ₁ ≤ Cd(log d + log₊|r₀² − 1|), where log₊ is max(log, 0)",
    statement=Inequality(log(d) + log(w) >= 0, on={d: (1000, 10**6), w: (Fraction(1, 10**9), 1)}),
    on_paper="τ₁ is never negative, so for any C > 0 the printed bound needs this inequality, "
    "where W₀ is |r₀² − 1|.",
    note="τ₁ is the step at which phase 1 ends, with r² near 1. In every dimension the bound is "
    "negative for a start with |r₀² − 1| < 1/d, which is already where it should be. The second "
    "logarithm is meant as log₊. Nothing else changes.",
)


def stays_within(width: Expr, at: Grid) -> Chance:
    """The proofs bound the increments by their law on |W| ≤ 1, so the width must not pass 1."""
    bound = abs(W0) + width
    return Chance(Stays(abs(W) <= bound, M), at_least=1 - delta, given=[bound <= 1], at=at)


x, y = log(2 / delta), log(2 * M / delta)
maximal_width = 2 / d * (sqrt(20 * M * x) + 4 * x)
union_width = sqrt(20 * y / (2 * d - 1)) + 4 * y / d
NEAR = [(1, 0), (1.1, 1)]

uniform = Claim(
    "radius.uniform",
    title="r² stays near 1 for d log d steps",
    source="Lemma 3.5, (3.8)",
    provenance=RECONSTRUCTED,
    uses=["drift.alpha", "mgf.bounds", "bernstein.contracting"],
    statement=stays_within(maximal_width, Grid([4000], NEAR, standard=[10**4], deep=[10**5])),
    constants={M: d * log(d), delta: Fraction(1, 20)},
    mutants=[Mutant("a width of 2/√d", {maximal_width: 2 / sqrt(d)})],
    note="This is the width that the paper's maximal Bernstein argument gives. The paper takes "
    "δ = 1/d, which makes it O(log d/√d). That δ is checked in radius.union's narrower band.",
)
union = Claim(
    "radius.union",
    title="A union bound gives a narrower band for r²",
    source="Lemma 3.5",
    provenance=OURS,
    uses=["drift.alpha", "mgf.bounds"],
    statement=stays_within(union_width, Grid([300], NEAR, standard=[1000], deep=[4000])),
    constants={M: d * log(d), delta: 1 / d},
    mutants=[Mutant("a quarter of the width", {union_width: union_width / 4})],
    note="W_k is a sum of increments with geometric weights, so its variance stays below "
    "10/(2d − 1). Bernstein's inequality at each step and a union bound give a width of order "
    "√(log d/d), which is √(log d) times narrower than the paper's.",
)
long_run = Claim(
    "radius.long-run",
    title="r² stays bounded for d²/log d steps",
    source="Lemma 3.5, (3.9)",
    provenance=RECONSTRUCTED,
    uses=[union],
    statement=stays_within(union_width, Grid([300], standard=[500], deep=[1000])),
    constants={M: d**2 / log(d), delta: 1 / d},
    mutants=[Mutant("a quarter of the width", {union_width: union_width / 4})],
)

SECTION = Section(
    "The radius (§3)", [recursion, contraction, slip_logarithm, uniform, union, long_run]
)
