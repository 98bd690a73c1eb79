"""The way from the equator to the basin: the limits of §2, Theorem 4.1, and the sharp law."""

from fractions import Fraction

from prtheory.claims import (
    OURS,
    PRINTED,
    RECONSTRUCTED,
    All,
    Chance,
    Claim,
    Ends,
    Flow,
    Grid,
    Identity,
    MeanTime,
    MeanValue,
    Mutant,
    Name,
    Phase,
    Reaches,
    Section,
)
from prtheory.claims.dynamics import Psi, k, r0
from prtheory.formula import Expr, erf, evaluate, exp, formula, log, pi, sqrt, variables
from prtheory.simulate.limits import escape_law

from .notation import alpha_bar, beta_bar, d, growth_rate, half, r, s, sigma2
from .radius import W, log_plus

C, T, b, c, p, gamma_1, lam, sigma, epsilon = variables("C T b c p_0 gamma_1 lambda sigma epsilon")
GAMMA_1, ESCAPE_CHANCE = Fraction(2, 5), Fraction(3, 4)
DRIFT = [alpha_bar, beta_bar]
BASIN = Psi <= 0.2

printed_attractor = alpha_bar.subs({r**2: -1})
slip_attractor = Claim(
    "erratum.second-attractor",
    title="(−1, 1) is an attracting fixed point",
    source="§2.3",
    provenance=PRINTED,
    corrected_by="fixed.attractors",
    correction="(1, −1) is an attracting fixed point",
    statement=Identity(
        printed_attractor, 0, names=[Name(printed_attractor, "ᾱ(−1, 1)", r"\bar\alpha(-1, 1)")]
    ),
    note="The coordinates are swapped: −x* is the state (1, −1), as §2.1 has it. No state has "
    "r² = −1, and the drift's formula does not vanish there.",
)
total_time = Claim(
    "ode.total-time",
    title="The ODE's three phases, timed",
    source="§2.3, (2.8)",
    provenance=RECONSTRUCTED,
    uses=["ode.phase-1", "ode.phase-2", "ode.phase-3"],
    statement=Flow(
        DRIFT,
        [
            Phase(abs(W) <= 0.1, log_plus(10 * abs(W))),
            Phase(BASIN, log_plus(0.95 / abs(s)) / b),
            Phase(Psi <= epsilon, log(0.2 / epsilon) / c),
        ],
        [(1, 1e-6), (10**12, 10**5), (0.01, -0.001), (1.1, 0.94), (4, -1.9)],
    ),
    constants={b: 0.0166, c: half, epsilon: 1e-4},
    mutants=[{10 * abs(W): 9.9 * abs(W)}, {b: 0.28}, {c: 1}],
    note="It stays tested, as the ODE is solved in floating point from listed starts.",
    on_paper="(2.8) is the sum of the three times. For every start it follows from the three "
    "claims that this one rests on. Here the ODE is integrated from a few, as a second opinion.",
)


def follows_the_ode(step: Expr) -> Chance:
    """At that step r² is near the ODE's value at the time T, which has a closed form."""
    near = abs(W - (r0**2 - 1) * exp(-T)) <= 2 * log(d) / sqrt(d)
    grid = Grid([1000], [(4, 0), (0, 0)], standard=[10**4], deep=[10**5])
    return Chance(Ends(near, step), at_least=0.99, at=grid)


time_scale = Claim(
    "ode.time-scale",
    title="At step ⌊td⌋, r² is near the ODE at time t",
    source="§2.4",
    provenance=RECONSTRUCTED,
    uses=["ode.phase-1"],
    statement=follows_the_ode(T * d),
    constants={T: 1},
    mutants=[{T * d: 2 * T * d}],
)
slip_time_scale = Claim(
    "erratum.time-scale",
    title="Step ⌊t/d⌋ tends to the ODE at time t",
    source="§2.4",
    provenance=PRINTED,
    corrected_by=time_scale,
    correction="Step ⌊td⌋ tends to the ODE at time t",
    statement=follows_the_ode(T / d),
    constants={T: 1},
    on_paper="For every d > t the index ⌊t/d⌋ is 0, so the gap that is seen here never closes.",
    note="The index is meant as ⌊td⌋, and the paper's next sentence scales time that way.",
)

spread = sigma * sqrt((exp(2 * lam * T) - 1) / (2 * lam * d))
SADDLE = Grid([1000], standard=[10**4], deep=[10**5])
diffusion = Claim(
    "escape.diffusion",
    title="Near the saddle s follows a linear SDE",
    source="§2.6",
    provenance=RECONSTRUCTED,
    uses=["fixed.saddle", "moments.saddle-variance"],
    asymptotic=True,
    statement=All(
        [
            MeanValue((s / spread) ** 2, (0, 25), cap=T * d, at_least=0.9, at_most=1.1, at=SADDLE),
            Chance(
                Ends(abs(s) <= spread, T * d),
                at_least=erf(1 / sqrt(2)) - 0.03,
                at_most=erf(1 / sqrt(2)) + 0.03,
                at=SADDLE,
            ),
        ]
    ),
    constants={lam: growth_rate, sigma: sqrt(4 - 8 / pi), T: 2},
    mutants=[{lam: 2 / pi - 1}, {sigma: 1}],
    on_paper="The solution of ds = λs·dt + (σ/√d)·dB from 0 is normal, with the standard deviation "
    "that s is compared with here. The check is of its variance, and of one quantile, at one time.",
)
equator = Claim(
    "escape.equator",
    title="|s| reaches a constant in O(d log d) steps",
    source="Theorem 4.1",
    provenance=RECONSTRUCTED,
    uses=["state.markov"],
    statement=Chance(
        Reaches(abs(s) >= gamma_1, C * d * log(d)),
        at_least=p,
        at=Grid(
            [100],
            [(1, 0), (1 + log(d) / sqrt(d), 0), (1 - log(d) / sqrt(d), 0)],
            standard=[1000, 10**4],
            deep=[10**5],
        ),
    ),
    constants={C: 2, gamma_1: GAMMA_1, p: ESCAPE_CHANCE},
    mutants=[Mutant("O(d) steps", {C * d * log(d): C * d}), {p: 0.99}],
    note="This is checked on the true chain, from s = 0 at the centre and the edges of the band "
    "where phase 1 ends. The paper's comparison process is a device for very large d.",
)

LAW = escape_law(beta_bar, evaluate(sigma2, r=1, s=0, d=1e15))
LAW_CONSTANTS = {lam: growth_rate, c: formula(round(LAW.constant, 4))}
predicted = log(d) / (2 * lam) + c
CAP = d * (predicted + 50)
DERIVED = (
    "The diffusion at the saddle hands s to the ODE at the size σ|Z|/√(2λd), with Z standard "
    "normal. So τ/d − (log d)/2λ tends to a constant minus (log|Z|)/λ. The constants come from the "
    "derived drift and variance, by quadrature. The limit is a heuristic, which the paper does not "
    "state; what is checked is the band, in the listed dimensions."
)


def mean_time(tolerance: float, at: Grid) -> MeanTime:
    low, high = d * (predicted - tolerance), d * (predicted + tolerance)
    return MeanTime(BASIN, cap=CAP, at_least=low, at_most=high, at=at)


sharp_constant = Claim(
    "escape.sharp-constant",
    title=f"Eτ/d is near (log d)/2λ + {LAW.constant:.3f}",
    source="§2.6",
    provenance=OURS,
    uses=[diffusion],
    asymptotic=True,
    statement=mean_time(0.3, Grid([1000], standard=[10**4])),
    constants=LAW_CONSTANTS,
    mutants=[{c: 1.4}, {c: 3.4}],
    on_paper=DERIVED,
    note="No sample can bound an unbounded mean, so τ is capped 50d steps past the prediction. "
    "Under the limit law the cap moves the mean by less than 0.00001d.",
)
sharp_slope = Claim(
    "escape.sharp-slope",
    title="Eτ/d grows like (log d)/2λ",
    source="§2.6",
    provenance=OURS,
    uses=[sharp_constant],
    asymptotic=True,
    statement=mean_time(1.5, Grid([100, 1000], standard=[10**4, 10**5], deep=[10**6])),
    constants=LAW_CONSTANTS,
    mutants=[
        Mutant(
            f"{factor} times the slope, from the same value at d = 100",
            {log(d): log(100) + factor * log(d / 100)},
        )
        for factor in (0.25, 2)
    ],
    on_paper=DERIVED,
)
deviation = pi / (sqrt(8) * lam)
sharp_spread = Claim(
    "escape.sharp-spread",
    title=f"τ/d has a standard deviation near {LAW.deviation:.3f}",
    source="§2.6",
    provenance=OURS,
    uses=[sharp_constant],
    asymptotic=True,
    statement=MeanValue(
        (k / d - predicted) ** 2,
        (0, 30**2),
        until=BASIN,
        cap=CAP,
        at_least=(0.85 * deviation) ** 2,
        at_most=(1.15 * deviation) ** 2,
        at=Grid([300], standard=[3000], deep=[10**4]),
    ),
    constants=LAW_CONSTANTS,
    mutants=[{deviation: deviation / 1.5}, {deviation: 1.5 * deviation}],
    on_paper=f"{DERIVED} The square is about the predicted mean, and Var log|Z| is π²/8.",
)

SECTION = Section(
    "From the equator to the basin (§2.3 to §2.6, Theorem 4.1)",
    [
        slip_attractor,
        total_time,
        time_scale,
        slip_time_scale,
        diffusion,
        equator,
        sharp_constant,
        sharp_slope,
        sharp_spread,
    ],
)
