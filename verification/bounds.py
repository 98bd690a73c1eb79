"""The bounds on the drift, with sharp constants: Lemma 2.3, Appendix C, and the phases of §2.3.

They are proved about the derived β̄. It is odd in s, and Var β and Ψ are even, so s ≥ 0 is enough.
"""

from fractions import Fraction
from math import inf

from prtheory.certify import Substitution
from prtheory.claims import (
    PRINTED,
    RECONSTRUCTED,
    Claim,
    Inequality,
    Mutant,
    Name,
    Section,
)
from prtheory.formula import Operand, Relation, formula, pi, sqrt, variables

from .drift import horizontal, odd, phase_3
from .moments import second
from .notation import (
    NAMES,
    Psi,
    alpha_bar,
    beta_bar,
    beta_r,
    beta_s,
    beta_ss,
    d,
    half,
    inequality,
    r,
    s,
    sigma2,
)

b_max, b_min, b_2, w, least, rate, radius, low, high = variables(
    "b_max b_min b_2 w L rho R low high"
)
c, k = variables("c k")
BY_COSINE = Substitution(s, r * c, c, (0, 1))
hair = Fraction(1, 10**6)


def on_states(
    claim: Relation | list[Relation], *given: Relation, least_r: Operand = 0
) -> Inequality:
    """An inequality for all states with 0 ≤ s ≤ r."""
    return inequality(claim, on={r: (least_r, inf), s: (0, inf)}, given=[s <= r, *given])


def near_circle(claim: Relation, width: Operand, *given: Relation, top: Operand = 2) -> Inequality:
    """An inequality for the states with |r² − 1| ≤ width and 0 ≤ s ≤ top."""
    ring = (sqrt(1 - formula(width)), sqrt(1 + formula(width)))
    return inequality(claim, on={r: ring, s: (0, top)}, given=[s <= r, *given])


concavity = Claim(
    "drift.concavity",
    title="β̄ is concave in s on [0, r]",
    source="Appendix C",
    provenance=PRINTED,
    uses=[horizontal],
    statement=inequality(beta_ss <= 0, on={r: (0, inf), s: (0, inf)}, given=[r > 0, s < r]),
    mutants=[
        Mutant("a strict bound, by a hair", {"claim": beta_ss <= -hair}),
        Mutant("s < 0 too", {"on": {r: (0, inf), s: (-inf, inf)}, "given": [r > 0, -r < s, s < r]}),
    ],
    on_paper="β̄ is continuous up to s = r, so it is concave on the closed interval.",
)
tangent_slope = 4 / (pi * r) - 1
tangent = Claim(
    "drift.tangent-bound",
    title="β̄ lies below its tangent at s = 0",
    source="Lemma 2.3",
    provenance=RECONSTRUCTED,
    uses=[horizontal, odd],
    statement=on_states(beta_bar <= tangent_slope * s, r > 0),
    mutants=[{tangent_slope: tangent_slope - hair}],
)
slope_bound = Claim(
    "drift.slope-bound",
    title="β̄ ≤ (8/π − 1)·s for r ≥ 1/2",
    source="Lemma 2.3",
    provenance=RECONSTRUCTED,
    uses=[horizontal, odd],
    statement=on_states(beta_bar <= b_max * s, least_r=half),
    constants={b_max: 8 / pi - 1},
    mutants=[{b_max: 8 / pi - 1 - hair}],
)
repulsion = Claim(
    "drift.equator-repels",
    title="The slope at s = 0 is positive for r < 4/π",
    source="Appendix C",
    uses=[horizontal],
    statement=inequality(beta_s > 0, on={r: (0, inf), s: (0, 0)}, given=[r > 0, r < 4 / pi]),
    mutants=[{4 / pi: 4 / pi + hair}],
)
slip_slope = Claim(
    "erratum.equator-slope",
    title="The slope at s = 0 is positive for every r",
    source="Appendix C",
    provenance=PRINTED,
    corrected_by=repulsion,
    correction="The slope at s = 0 is positive for r < 4/π",
    statement=inequality(beta_s > 0, on={r: (0, inf), s: (0, 0)}, given=[r > 0]),
    note="The slope is 4/(πr) − 1, which is positive only for r < 4/π. The proof needs its sign "
    "only near r = 1, so nothing that follows is affected.",
)
lower_bound = Claim(
    "drift.lower-bound",
    title="β̄ ≥ 0.0413643·s on D(0.1, 0.1)",
    source="Lemma 2.3",
    provenance=RECONSTRUCTED,
    uses=[horizontal, odd],
    statement=near_circle(beta_bar >= b_min * s, 0.1, top=0.9),
    constants={b_min: 0.041364322},
    mutants=[{b_min: 0.041364323}],
    note="D(ε, w) has the states with |s| ≤ 1 − ε and |r² − 1| ≤ w. The paper writes η for w.",
)
width = Claim(
    "drift.width",
    title="η(0.1) ≥ 0.1",
    source="§2.3",
    provenance=PRINTED,
    uses=[horizontal, odd],
    statement=near_circle(beta_bar >= b_min * s, w, top=0.9),
    constants={b_min: 0.04, w: 0.1},
    mutants=[{w: 0.105}],
)
widest = Claim(
    "drift.largest-width",
    title="The largest η(0.1) is 0.24876",
    source="§2.3",
    uses=[horizontal, odd],
    statement=near_circle(beta_bar >= b_min * s, w, top=0.9),
    constants={b_min: 1e-8, w: 0.24876},
    mutants=[{w: 0.248762, b_min: 0}],
)
steepest = 1 / (pi * r**2)
beta_r2 = Name(beta_r / (2 * r), "∂β̄/∂r²", r"\partial_{r^2} \bar\beta", spelled_out=False)
lipschitz = Claim(
    "drift.lipschitz",
    title="Lipschitz constants of β̄, up to s = r",
    source="Lemma C.1",
    provenance=RECONSTRUCTED,
    uses=[horizontal, odd],
    statement=inequality(
        [-least <= beta_s, beta_s <= tangent_slope, -steepest <= beta_r2.expr, beta_r2.expr <= 0],
        on={r: (0, inf), s: (0, inf)},
        given=[r > 0, s < r],
        names=[*NAMES, beta_r2],
        substitutions=[BY_COSINE],
    ),
    constants={least: 1},
    mutants=[
        {least: 0.999},
        {tangent_slope: tangent_slope - hair},
        {steepest: (1 - hair) * steepest},
    ],
    on_paper="β̄ is continuous up to s = r, so for r ≥ r₀ its Lipschitz constants are "
    "max(1, 4/(πr₀) − 1) in s and 1/(πr₀²) in r². The paper excludes s = r.",
)
by_k = sigma2.subs({d / (2 + d): k})
variance = Claim(
    "variance.bounds",
    title="0.96278 ≤ Var β ≤ 1.4842 on D(1/2, 0.1)",
    source="§4",
    uses=[second, horizontal],
    statement=inequality(
        [low <= by_k, by_k <= high],
        on={r: (sqrt(0.9), sqrt(1.1)), s: (-half, half), k: (Fraction(100, 102), 1)},
        names=[Name(by_k, "Var β", r"\operatorname{Var}\beta", spelled_out=False)],
    ),
    constants={low: 0.96278, high: 1.4842},
    mutants=[{low: 0.96279}, {high: 1.48419}],
    note="Var β depends on d through k = d/(d + 2) alone, so this covers every d ≥ 100. "
    "The paper writes σ² both for Var β and for Var β/d². Here it is always Var β.",
)
phase_2 = Claim(
    "ode.phase-2",
    title="Phase 2: s grows at the rate 0.016613",
    source="§2.3",
    provenance=RECONSTRUCTED,
    uses=[horizontal, odd],
    statement=near_circle(beta_bar >= b_2 * s, 0.1, Psi >= 0.2),
    constants={b_2: 0.016613},
    mutants=[{b_2: 0.0166132}],
)
cover = Claim(
    "ode.phase-2-region",
    title="Phase 2 lies in D(0.05, 0.1)",
    source="§2.3",
    statement=near_circle(s <= 1 - radius, 0.1, Psi >= 0.2),
    constants={radius: 0.05},
    mutants=[{radius: 0.050001}],
)
slip_cover = Claim(
    "erratum.phase-2-region",
    title="Phase 2 lies in D(0.1, 0.1)",
    source="§2.3",
    provenance=PRINTED,
    corrected_by=cover,
    correction="Phase 2 lies in D(0.05, 0.1)",
    statement=near_circle(s <= 0.9, 0.1, Psi > 0.2),
    note="From η(0.1) ≥ 0.1 the text concludes that s grows throughout phase 2, which reaches "
    "s = 0.95. With ε = 0.05 in the place of 0.1 the argument goes through unchanged.",
)


def contracts(rate: Operand, radius: Operand) -> Inequality:
    """The drift of Ψ is at most −rate·Ψ in a ball around x*."""
    return inequality(
        alpha_bar - 2 * beta_bar <= -rate * Psi,
        on={r: (Fraction(1, 4), 2), s: (0, 2)},
        given=[s <= r, Psi <= radius],
        substitutions=[BY_COSINE],
    )


ONE_STEP = (
    "For s ≥ 0, Ψ' ≤ r'² − 2s' + 1, so EΨ' ≤ Ψ + (ᾱ − 2β̄)/d. The case s < 0 is its mirror image. "
    "The ball lies inside the stated ranges, since |r − 1| ≤ √Ψ."
)
decay = Claim(
    "ode.phase-3",
    title="Phase 3: Ψ decays at the rate 0.594805",
    source="§2.3",
    provenance=RECONSTRUCTED,
    uses=[phase_3],
    statement=contracts(rate, 0.2),
    constants={rate: 0.594805},
    mutants=[{rate: 0.594807}],
)
contraction = Claim(
    "basin.contraction",
    title="EΨ' ≤ (1 − 1/2d)·Ψ on Ψ ≤ 0.2",
    source="§7",
    provenance=RECONSTRUCTED,
    uses=[phase_3],
    statement=contracts(rate, 0.2),
    constants={rate: half},
    mutants=[{rate: 0.594807}],
    on_paper=ONE_STEP,
)
largest_basin = Claim(
    "basin.largest",
    title="EΨ' ≤ (1 − 1/2d)·Ψ up to Ψ = 0.285759",
    source="§7",
    uses=[phase_3],
    statement=contracts(half, radius),
    constants={radius: 0.285759},
    mutants=[{radius: 0.285761}],
    on_paper=ONE_STEP,
)

SECTION = Section(
    "Bounds on the drift (Lemma 2.3, §2.3, Appendix C)",
    [
        concavity,
        tangent,
        slope_bound,
        repulsion,
        slip_slope,
        lower_bound,
        width,
        widest,
        lipschitz,
        variance,
        phase_2,
        cover,
        slip_cover,
        decay,
        contraction,
        largest_basin,
    ],
)
