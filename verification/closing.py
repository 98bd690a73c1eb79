"""Section 8's other remarks: batches, matrix sensing, other designs, and a complex signal.

The paper makes them in words, so the statements and their constants are ours.
"""

from functools import partial
from math import inf

from prtheory import Model
from prtheory.claims import (
    DERIVED,
    All,
    ByQuadrature,
    BySGD,
    Chance,
    Claim,
    Expectation,
    Grid,
    Identity,
    MeanTime,
    Mutant,
    Name,
    Reaches,
    Section,
    Stays,
)
from prtheory.formula import Expr, Operand, derivative, hyp2f1, log, pi, sin, sqrt, var, variables

from .escape import LAW_CONSTANTS
from .notation import BY_QUADRATURE, alpha, beta, d, p, r, s, theta

B, C, Psi, c, eta, lam, q, sigma, y = variables("B C Psi c eta lambda q sigma y")
BASIN = Psi <= 0.2
HEURISTIC = (
    "A diffusion that grows at the rate λ needs the time (log d)/2λ to lift the overlap from "
    "1/√d to a constant. That limit is a heuristic: what is checked is the band, in the listed "
    "dimensions, with τ capped 30d steps past its centre."
)


def near_the_law(model: Model, tolerance: Operand, at: Grid) -> MeanTime:
    """Eτ/d is within the tolerance of (log d)/2λ + c."""
    centre = log(d) / (2 * lam) + c
    return MeanTime(
        BASIN,
        model=model,
        cap=d * (centre + 30),
        at_least=d * (centre - tolerance),
        at_most=d * (centre + tolerance),
        at=at,
    )


def other_rates(first: int) -> list[Mutant]:
    """Laws that agree with d·log d in the first dimension."""
    return [
        Mutant(f"the rate d, from the same value at d = {first}", {log(d): log(first)}),
        Mutant("the rate d·log²d, likewise", {log(d): log(d) ** 2 / log(first)}),
    ]


# Batches

critical = 16 / pi**2
product = 2 / pi * (r * sin(theta) + (pi / 2 - theta) * s)  #: E|p||y|
alpha_bar = 2 * eta * (product - r**2) + eta**2 * (r**2 - 2 * product + 1 + sigma**2) / B
beta_bar = eta * (1 - s - (2 * theta - sin(2 * theta)) / pi)
ANGLE = Name(theta, "θ", r"\theta")
on_equator = partial(
    Identity,
    on={r: (0, inf), s: (0, 0), eta: (0, 2), sigma: (0, inf), B: (1, inf)},
    given=[r > 0],
    names=[
        Name(alpha_bar, "ᾱ", r"\bar\alpha"),
        Name(derivative(beta_bar, s), "∂β̄/∂s", r"\partial_s \bar\beta", spelled_out=False),
        ANGLE,
    ],
)


def drift_of(batch: int, divisor: int) -> Expectation:
    model = Model.named("noisy-amplitude", batch=batch, eta=eta, design="limit")
    return Expectation(model, {alpha: alpha_bar.subs(B=divisor), beta: beta_bar}, names=[ANGLE])


batch_drift = Claim(
    "batch.drift",
    title="Batches of 2 and of 8 divide the η² term of ᾱ",
    source="§8",
    statement=All([drift_of(2, 2), drift_of(8, 8)]),
    mutants=[Mutant("a batch of 8 divides it by 64", {"parts": [drift_of(8, 64)]})],
)
batch_threshold = Claim(
    "batch.threshold",
    title="A batch moves the threshold to η(1 + σ²) = 16B/π²",
    source="§8",
    uses=[batch_drift, "noise.threshold"],
    asymptotic=True,
    statement=All(
        [
            on_equator(derivative(beta_bar, s), eta * (4 / (pi * r) - 1)),
            on_equator(
                alpha_bar,
                eta * (eta * (1 + sigma**2) / B - critical)
                - eta * (r - 4 / pi) * ((2 - eta / B) * r + 4 / pi),
            ),
        ]
    ),
    mutants=[Mutant("the threshold of one measurement", {critical: critical / B})],
    on_paper="The drift is derived for B = 2 and B = 8. It has this form for every B, as a mean of "
    "B independent terms has 1/B of their variance. The rest is argued as without batches.",
)


def noisy(batch: int) -> Model:
    """With η(1 + σ²) = 2.21, which is above the threshold 1.62 of single measurements."""
    return Model.named("noisy-amplitude", batch=batch).at(sigma=1.1)


batch_converges = Claim(
    "batch.converges",
    title="Above the noise threshold, batches of 8 converge",
    source="§8",
    uses=[batch_threshold, "noise.trapped"],
    statement=Chance(
        [Reaches(Psi <= 0.1, C * d * log(d)), Stays(BASIN, 10 * d)],
        model=noisy(8),
        at_least=0.8,
        at=Grid([300], standard=[1000], deep=[10**4]),
    ),
    constants={C: 3},
    mutants=[Mutant("no batches", {"model": noisy(1)}), {C: 1}],
    note="The noise leaves an error of about ησ²/(2B − η), which is 0.08 here.",
)

# Matrix sensing

SENSING = Model.from_loss("(p1^2 + p2^2 - y1^2 - y2^2)^2/4", eta="1/10")
q11, q12, q22, s11, s12, s21, s22 = variables("q11 q12 q22 s11 s12 s21 s22")
alpha11, beta11 = variables("alpha11 beta11")
SENSING_RATE = 2 * (sqrt(2) - 1) / 5

pull = 4 * q11 - 6 * q11**2 - 2 * q11 * q22 - 4 * q12**2 + 4 * s11**2 + 4 * s12**2
#: E g₁², but for the terms that have an overlap with a signal
spread = (8 - 12 * q11 - 4 * q22 + 15 * q11**2 + 6 * q11 * q22 + 3 * q22**2) * q11 + (
    24 * q11 + 12 * q22 - 8
) * q12**2
rest = (
    (16 - 24 * q11 - 4 * q22) * (s11**2 + s12**2)
    - 4 * q11 * (s21**2 + s22**2)
    - 16 * q12 * (s11 * s21 + s12 * s22)
)
norm_drift = pull / 10 + (spread + rest) / 100
overlap_drift = ((4 - 3 * q11 - q22) * s11 - 2 * q12 * s21) / 10

OTHERS: dict[Expr, tuple[Operand, Operand]] = {
    **dict.fromkeys([q11, q22], (q, q)),
    **dict.fromkeys([q12, s12, s21, s22], (0, 0)),
}
sensing_identity = partial(
    Identity,
    names=[
        Name(norm_drift, "ᾱ₁₁", r"\bar\alpha_{11}", spelled_out=False),
        Name(overlap_drift, "β̄₁₁", r"\bar\beta_{11}", spelled_out=False),
    ],
)

sensing_saddle = Claim(
    "sensing.saddle",
    title="Rank-2 sensing at η = 1/10 has λ = 2(√2 − 1)/5",
    source="§8",
    asymptotic=True,
    statement=All(
        [
            Expectation(
                SENSING.with_options(design="limit"), {alpha11: norm_drift, beta11: overlap_drift}
            ),
            sensing_identity(norm_drift, 0, on={**OTHERS, s11: (0, 0)}),
            sensing_identity(overlap_drift, lam * s11, on={**OTHERS, s11: (-0.5, 0.5)}),
        ]
    ),
    constants={q: 2 - sqrt(2), lam: SENSING_RATE},
    mutants=[Mutant("the saddle of gradient flow", {q: "1/2", lam: "1/5"}), {lam: "1/6"}],
    on_paper="The other entries of the drift follow by exchanging the vectors or the signals. With "
    "every sᵢⱼ = 0 and q₁₂ = 0, the norms rest at qᵢᵢ = q, and there each sᵢⱼ grows at the rate λ.",
)
sensing_time = Claim(
    "sensing.time",
    title="Rank-2 sensing at η = 1/10 takes about d(3.02·log d + 12.2)",
    source="§8",
    uses=[sensing_saddle],
    asymptotic=True,
    statement=near_the_law(
        SENSING, 2.5, Grid([100, 1000], ["random"], standard=[10**4], deep=[10**5])
    ),
    constants={lam: SENSING_RATE, c: 12.2},
    mutants=other_rates(100),
    on_paper=HEURISTIC,
    note="The paper conjectures that its ideas work for low-rank sensing. Ψ is the squared "
    "distance to the nearest rotation of the signals. The constant c is fitted to runs.",
)

# Rademacher vectors

SPREAD = Model.named("amplitude", design="rademacher")
SPARSE = SPREAD.with_options(signal="sparse")
DIMENSIONS = Grid([100, 300], standard=[600], deep=[2000])

rademacher_spread = Claim(
    "rademacher.spread",
    title="±1 entries take the Gaussian time, if x* is spread",
    source="§8",
    uses=["escape.sharp-slope"],
    asymptotic=True,
    statement=All(
        [
            near_the_law(model, 1, DIMENSIONS)
            for model in (SPREAD, Model.named("amplitude", design="gaussian"))
        ]
    ),
    constants=LAW_CONSTANTS,
    mutants=[
        other_rates(100)[0],
        Mutant("the signal e₁", {"parts": [near_the_law(SPARSE, 1, DIMENSIONS)]}),
    ],
    on_paper=HEURISTIC,
    note="The runs with ±1 entries are literal SGD. Both designs keep to the band of the sphere.",
)
rademacher_axes = Claim(
    "rademacher.axes",
    title="With ±1 entries and x* = e₁, no step leaves any axis",
    source="§8",
    statement=All(
        [Identity(SPARSE.gradient, 0, on={p: (a, a), y: (b, b)}) for a in (c, -c) for b in (1, -1)]
    ),
    constants={c: 1},
    mutants=[Mutant("twice an axis", {c: 2})],
    on_paper="At x = ±eⱼ both p and y are ±1, so ±eⱼ fits every measurement as well as x* does.",
)
rademacher_sparse = Claim(
    "rademacher.sparse",
    title="With ±1 entries, few runs find x* = e₁",
    source="§8",
    uses=[rademacher_axes],
    statement=Chance(
        Reaches(BASIN, 10 * d * log(d)),
        model=SPARSE,
        at_most=0.1,
        at=Grid([100], ["random"], standard=[300], deep=[1000]),
    ),
    mutants=[Mutant("a spread signal", {"model": SPREAD})],
    on_paper="Nothing tells the axes apart, so from a random start the chance of ending at ±e₁ is "
    "at most 1/d.",
)

# A complex signal

COMPLEX = Model.named("amplitude", complex=True)
COMPLEX_RATE, cosine = 3 * pi / 8 - 1, s / r
series = hyp2f1("-1/2", "1/2", 2, cosine**2)
complex_beta = 3 * pi / 8 * cosine * series - s
complex_means = Expectation(COMPLEX, {alpha: 1 - r**2, beta: complex_beta})

complex_drift = Claim(
    "complex.drift",
    title="The drift of a complex signal",
    source="§1",
    statement=complex_means,
    mutants=[{3 * pi / 8: 4 / pi}, {series: 1}],
    note="Here s = |⟨x, x*⟩|, and β is the change of the overlap along its own phase.",
)
complex_sgd = Claim(
    "complex.sgd",
    title="That drift against literal SGD",
    source="§1",
    statement=BySGD(complex_means, [(1, 0.5, 2), (1.5, 1.4, 4)], standard=[(0.5, 0.1, 30)]),
    mutants=[{series: 1}],
)
across = var("beta_across")
complex_moments = [alpha**2, alpha * beta, beta**2, across**2, beta**3, beta**4]
complex_quadrature = Claim(
    "complex.quadrature",
    title="Complex moments of order 2 to 4, by quadrature",
    statement=ByQuadrature(
        Expectation(COMPLEX, dict.fromkeys(complex_moments, DERIVED)), [(1.5, 0.3, 2), (2, 2, 3)]
    ),
    mutants=[{DERIVED: 1.1 * DERIVED}],
    note=BY_QUADRATURE,
)
complex_rate = Claim(
    "complex.rate",
    title="At the saddle, a complex overlap grows at λ = 3π/8 − 1",
    source="§1",
    uses=[complex_drift],
    statement=Identity(derivative(complex_beta, s), lam, on={r: (1, 1), s: (0, 0)}),
    constants={lam: COMPLEX_RATE},
    mutants=[Mutant("the real rate", {lam: 4 / pi - 1})],
)
complex_time = Claim(
    "complex.time",
    title="A complex signal takes about 2.807·d·log d + 3·d steps",
    source="§1",
    uses=[complex_rate],
    asymptotic=True,
    statement=near_the_law(COMPLEX, 1, Grid([100, 1000], standard=[10**4], deep=[10**5])),
    constants={lam: COMPLEX_RATE, c: 3},
    mutants=[
        *other_rates(100),
        Mutant("the real slope, likewise", {log(d): log(100) + 0.652 * log(d / 100)}),
    ],
    on_paper=HEURISTIC,
    note="The paper treats real signals only. The constant c is fitted to runs.",
)

SECTION = Section(
    "Batches, matrix sensing, other designs and complex signals (§8)",
    [
        batch_drift,
        batch_threshold,
        batch_converges,
        sensing_saddle,
        sensing_time,
        rademacher_spread,
        rademacher_axes,
        rademacher_sparse,
        complex_drift,
        complex_sgd,
        complex_quadrature,
        complex_rate,
        complex_time,
    ],
)
