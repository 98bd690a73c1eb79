"""Published results on other models, reproduced by the engine alone: `verify --suite literature`.

The formulas are restated in our notation, with ‖x*‖ = 1. They were not compared with the printed
pages, so all are marked as reconstructed.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import partial, reduce
from operator import add

from prtheory import Model
from prtheory.claims import (
    RECONSTRUCTED,
    All,
    Chance,
    Claim,
    Expectation,
    Grid,
    Identity,
    Inequality,
    MeanValue,
    Mutant,
    Name,
    Reaches,
    Stays,
    Suite,
)
from prtheory.formula import (
    Expr,
    Operand,
    acos,
    asin,
    cos,
    formula,
    latex,
    log,
    maximum,
    pi,
    sign,
    sin,
    sqrt,
    var,
    variables,
)

r, s, d, p, y, alpha, beta, eta = variables("r s d p y alpha beta eta")
theta = acos(s / r)

both = (1 + sign(p)) * (1 + sign(y)) / 4
arc_cosine = Claim(
    "kernels.arc-cosine",
    title="The arc-cosine kernels of order 0, 1 and 2",
    source="Cho and Saul, 2009",
    provenance=RECONSTRUCTED,
    statement=Expectation(
        Model.named("relu", design="gaussian"),
        {
            2 * both: (pi - theta) / pi,
            2 * both * p * y: r / pi * (sin(theta) + (pi - theta) * cos(theta)),
            2 * both * p**2 * y**2: r**2
            / pi
            * (3 * sin(theta) * cos(theta) + (pi - theta) * (1 + 2 * cos(theta) ** 2)),
        },
        names=[
            Name(theta, "θ", r"\theta"),
            Name(both, "1[p, y > 0]", r"\mathbf{1}_{p, y > 0}", spelled_out=False),
        ],
    ),
    mutants=[{pi - theta: theta}, {3 * sin(theta): 2 * sin(theta)}],
)

NEURON = Model.named("erf", design="limit", eta=eta)
LOSS = formula("(erf(p1/sqrt(2)) + erf(p2/sqrt(2)) - erf(y1/sqrt(2)) - erf(y2/sqrt(2)))^2/2")
COMMITTEE = Model.from_loss(LOSS, design="limit")


def C(a: Expr, b: Expr) -> Expr:
    """The covariance of two fields: p and y, or those of two units on two."""
    return (NEURON if p in (a, b) or y in (a, b) else COMMITTEE).space.overlap(a, b)


def I3(a: Expr, b: Expr, c: Expr) -> Expr:
    """E f'(a)·b·f(c), for f(x) = erf(x/√2)."""
    spread = (1 + C(a, a)) * (1 + C(c, c)) - C(a, c) ** 2
    return 2 / pi * (C(b, c) * (1 + C(a, a)) - C(a, b) * C(a, c)) / (sqrt(spread) * (1 + C(a, a)))


def I4(a: Expr, b: Expr) -> Expr:
    """E f'(p)²·f(a)·f(b)."""
    spread = 1 + 2 * r**2

    def tilted(a: Expr, b: Expr) -> Expr:
        return C(a, b) - 2 * C(p, a) * C(p, b) / spread

    return (
        4
        / (pi**2 * sqrt(spread))
        * asin(tilted(a, b) / sqrt((1 + tilted(a, a)) * (1 + tilted(b, b))))
    )


integrals = {
    "I₃(p, y, y)": I3(p, y, y),
    "I₃(p, y, p)": I3(p, y, p),
    "I₃(p, p, y)": I3(p, p, y),
    "I₃(p, p, p)": I3(p, p, p),
    "I₄(y, y)": I4(y, y),
    "I₄(p, y)": I4(p, y),
    "I₄(p, p)": I4(p, p),
}
one_neuron = Claim(
    "committee.one-neuron",
    title="The equations of motion of one erf neuron",
    source="Saad and Solla, 1995",
    provenance=RECONSTRUCTED,
    statement=Expectation(
        NEURON,
        {
            beta: eta * (I3(p, y, y) - I3(p, y, p)),
            alpha: 2 * eta * (I3(p, p, y) - I3(p, p, p))
            + eta**2 * (I4(y, y) - 2 * I4(p, y) + I4(p, p)),
        },
        names=[
            Name(x, name, name.replace("₃", "_3").replace("₄", "_4"))
            for name, x in integrals.items()
        ],
    ),
    mutants=[{2 * I4(p, y): I4(p, y)}, {I3(p, y, p): 0}],
    note="Their order parameters are R = s, Q = r² and T = 1, and their time is the step over d.",
)

error = r**2 - 2 * s + 1
kaczmarz = Claim(
    "kaczmarz.rate",
    title="Kaczmarz's method contracts by 1 − 1/d a step",
    source="Strohmer and Vershynin, 2009",
    provenance=RECONSTRUCTED,
    statement=Expectation(
        Model.named("linear"),
        {alpha - 2 * beta: -error},
        names=[Name(error, "‖x − x*‖²", r"\lVert x - x^* \rVert^2")],
    ),
    mutants=[{error: error / 2}],
    on_paper="One step changes ‖x − x*‖² by (α − 2β)/d. For isotropic rows the scaled condition "
    "number κ has κ² = d, so this is their rate 1 − 1/κ², attained.",
)

# Two erf units on two

SPACE = COMMITTEE.space


def total(terms: Iterable[Expr]) -> Expr:
    return reduce(add, terms)


def I2(a: Expr, b: Expr) -> Expr:
    """E f(a)·f(b)."""
    scale = 1 + C(a, a) if a is b else sqrt((1 + C(a, a)) * (1 + C(b, b)))
    return 2 / pi * asin(C(a, b) / scale)


def pull(a: Expr, b: Expr) -> Expr:
    """−E g·b, for the gradient g of the unit with the field a."""
    return total(I3(a, b, c) for c in SPACE.y) - total(I3(a, b, c) for c in SPACE.p)


def correlation(first: Sequence[Expr], second: Sequence[Expr]) -> Expr:
    """E of the product of two committees' outputs."""
    return total(I2(a, b) for a in first for b in second)


# The teacher's output has the mean square 2/3.
mean_loss = Fraction(1, 3) + correlation(SPACE.p, SPACE.p) / 2 - correlation(SPACE.p, SPACE.y)
gradient = dict(zip(SPACE.p, COMMITTEE.gradients, strict=True))
pairs = [(a, b) for a in SPACE.p for b in SPACE.fields]
COMMITTEE_NAMES = [
    Name(mean_loss, "L", "L"),
    *(Name(g, f"g{i}", f"g_{i}", spelled_out=False) for i, g in enumerate(gradient.values(), 1)),
    *(
        Name(pull(a, b), f"F({a}, {b})", f"F({latex(a)}, {latex(b)})", spelled_out=False)
        for a, b in pairs
    ),
]
PULL = (
    "F(a, b) is the sum of I₃(a, b, c) over the fields c of the teacher, less that over those of "
    "the student, with I₃ as for one neuron."
)
two_units = Claim(
    "committee.two-units",
    title="The loss and the mean gradient of two erf units on two",
    source="Saad and Solla, 1995",
    provenance=RECONSTRUCTED,
    statement=Expectation(
        COMMITTEE,
        {LOSS: mean_loss, **{-gradient[a] * b: pull(a, b) for a, b in pairs}},
        names=COMMITTEE_NAMES,
    ),
    mutants=[{I2(*SPACE.p): 0}, {I3(SPACE.p[0], SPACE.p[0], SPACE.y[0]): 0}],
    note=PULL,
)

q, plateau_loss = var("q"), Fraction(1, 3) - 4 / pi * asin(Fraction(1, 4))
PLATEAU: dict[Expr, Operand] = {q: Fraction(1, 3), s: 1 / sqrt(6)}
symmetric = {var(name): q if name.startswith("q") else s for name in SPACE.names}
at_plateau = partial(
    Identity, on={name: (x, x) for name, x in symmetric.items()}, names=COMMITTEE_NAMES
)
plateau = Claim(
    "committee.plateau",
    title="The plateau has qᵢⱼ = 1/3, sᵢⱼ = 1/√6 and the loss 0.0116108",
    source="Saad and Solla, 1995",
    provenance=RECONSTRUCTED,
    uses=[two_units],
    statement=All(
        [
            at_plateau(total(abs(pull(a, b)) for a, b in pairs), 0),
            at_plateau(mean_loss, plateau_loss),
            Inequality(abs(plateau_loss - 0.0116108) <= 5e-8),
        ]
    ),
    constants=PLATEAU,
    mutants=[{q: Fraction(1, 2), s: Fraction(1, 2)}, {s: 0.408}, {formula(0.0116108): 0.0116109}],
    on_paper="As η → 0, the drift of sᵢⱼ is η·F(pᵢ, yⱼ), and that of qᵢⱼ is "
    "η·F(pᵢ, pⱼ) + η·F(pⱼ, pᵢ). So the flow rests where every F is 0.",
    note=PULL,
)

SLOW = COMMITTEE.with_options(design="gaussian", eta="1/4")
SMALL = Grid([100], [{"q11": "1/100", "q22": "1/100"}], standard=[300], deep=[1000])
distance = reduce(maximum, (abs(name - x) for name, x in symmetric.items()))
plateau_runs = Claim(
    "committee.plateau-runs",
    title="Runs from small weights rest on the plateau, and then learn",
    source="Saad and Solla, 1995",
    provenance=RECONSTRUCTED,
    uses=[plateau],
    statement=Chance(
        [
            Reaches(distance <= 0.03, 20 * d),
            Stays(distance <= 0.05, 80 * d),
            Reaches(var("Psi") <= 0.01, 2000 * d),
        ],
        model=SLOW,
        at_least=0.7,
        at=SMALL,
    ),
    constants=PLATEAU,
    mutants=[{q: 0.4}, {s: Fraction(1, 3)}],
)
plateau_height = Claim(
    "committee.plateau-loss",
    title="In runs, the plateau's loss is within 10% of 0.0116108",
    source="Saad and Solla, 1995",
    provenance=RECONSTRUCTED,
    uses=[plateau],
    statement=MeanValue(
        mean_loss,
        (0, 0.03),
        cap=150 * d,
        model=SLOW.at(eta="1/10"),
        at_least=0.9 * plateau_loss,
        at_most=1.1 * plateau_loss,
        at=SMALL,
        names=COMMITTEE_NAMES[:1],
    ),
    mutants=[{plateau_loss: 0.009}, {plateau_loss: 0.016}],
    note="The noise of the steps raises it, by about 0.005·η.",
)

# The third Hermite polynomial on the sphere

HE3 = Model.named("he3", spherical=True)
noise = 1728 + 648 * s**2 - 3348 * s**3 + 972 * s**4  #: half of E g²
he3_drift = Claim(
    "hermite.drift",
    title="On the sphere, He3 pulls the overlap only like s²",
    source="Ben Arous, Gheissari and Jagannath, 2021",
    provenance=RECONSTRUCTED,
    statement=Expectation(
        HE3.with_options(design="limit", eta=eta),
        {beta: 18 * eta * s**2 * (1 - s**2) - eta**2 * s * noise},
    ),
    mutants=[{18 * eta * s**2: 18 * eta * s}, {noise: 0}],
    note="Its information exponent is 3. A small s grows only if s > 96η, so from s = 1/√d the "
    "step must have η < 0.0104/√d.",
)
budget = d**2
he3_time = Claim(
    "hermite.time",
    title="From s = 1/√d, He3 mostly takes 12·d² to 60·d² steps",
    source="Ben Arous, Gheissari and Jagannath, 2021",
    provenance=RECONSTRUCTED,
    uses=[he3_drift],
    statement=Chance(
        [Stays(s < 0.9, 12 * budget), Reaches(s >= 0.9, 48 * budget)],
        model=HE3.with_options(design="gaussian", eta="1/(400*sqrt(d))"),
        at_least=0.6,
        at=Grid([25, 100], [{"s": "1/sqrt(d)"}], standard=[200], deep=[600]),
    ),
    mutants=[
        Mutant(
            "the rate d·log d, from the same value at d = 25", {budget: 25 * d * log(d) / log(25)}
        ),
        Mutant("at least the rate d³, likewise", {12 * budget: 12 * d**3 / 25}),
    ],
    note="With η = c/√d, the leading term of the drift alone takes d²/18c steps, which is 22·d² "
    "here. Only this step size is run.",
)

SUITE = Suite(
    "Published results, reproduced by the engine",
    [
        arc_cosine,
        one_neuron,
        two_units,
        plateau,
        plateau_runs,
        plateau_height,
        he3_drift,
        he3_time,
        kaczmarz,
    ],
)
