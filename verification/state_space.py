"""The state space: (1.5), Theorem 2.1 and Appendix A."""

from math import inf

import numpy as np

from prtheory import AMPLITUDE, Model
from prtheory.claims import (
    OURS,
    RECONSTRUCTED,
    All,
    ByQuadrature,
    BySGD,
    Claim,
    Mutant,
    Name,
    SameLaw,
    Sampler,
    Section,
    chain_step,
    sgd_step,
)
from prtheory.formula import pi, sign, sin
from prtheory.simulate import sgd

from .notation import (
    BY_QUADRATURE,
    DIAGONAL,
    GRID,
    Array,
    d,
    expectation,
    identity,
    p,
    s,
    t,
    theta,
    u,
    v,
)

Rng = np.random.Generator


def _squared_cosine(rng: Rng, n: int, d: int) -> Array:
    signal = sgd.random_signal(d, rng)
    r2, s = sgd.state_of(rng.standard_normal((n, d)), signal)
    return s**2 / r2


def _beta_law(shift: int) -> Sampler:
    return Sampler(
        f"Beta(1/2, (d − {shift})/2)",
        rf"\operatorname{{Beta}}\left(\tfrac12, \tfrac{{d - {shift}}}{{2}}\right)",
        lambda rng, n, d: rng.beta(1 / 2, (d - shift) / 2, n),
    )


random_start = Sampler(
    "cos²θ for x₀ ~ N(0, I)", r"\cos^2\theta \text{ for } x_0 \sim N(0, I)", _squared_cosine
)
start = Claim(
    "state.random-start",
    title="A random start has cos²θ of order 1/d",
    source="(1.5)",
    provenance=RECONSTRUCTED,
    statement=SameLaw([random_start, _beta_law(1)], at=[{"d": k} for k in (2, 3, 10, 100)]),
    mutants=[Mutant("d for d − 1", {"samplers": [random_start, _beta_law(0)]})],
)

# In coordinates x = (s, t, 0) and a = (u, v, w), with w² = d − u² − v².
projection = s * u + t * v
g = AMPLITUDE.gradient.subs(p=projection, y=u)
next_s = s - g * u / d
next_r2 = next_s**2 + (t - g * v / d) ** 2 + g**2 * (d - u**2 - v**2) / d**2
mismatch = (1 - sign(p) * sign(u)) / 2  #: the indicator of the event 𝒜
indicator = Name(mismatch, "1_𝒜", r"\mathbf{1}_{\mathcal{A}}")
names = [
    Name(next_s, "s'", "s'"),
    Name(next_r2, "r'²", "r'^2"),
    Name(g, "g", "g"),
    Name(projection, "p", "p"),
    Name(mismatch.subs(p=projection), indicator.text, indicator.latex),
]
increments = [
    (d * (next_r2 - (s**2 + t**2)), u**2 - projection**2),
    (d * (next_s - s), (1 - s - 2 * mismatch.subs(p=projection)) * u**2 - t * u * v),
]
update = Claim(
    "state.update",
    title="The increments α and β of the state",
    source="Theorem 2.1",
    provenance=RECONSTRUCTED,
    statement=All(
        [
            identity(
                lhs,
                rhs,
                names=names,
                given=[abs(projection) > 0, abs(u) > 0],
                on={s: (-inf, inf), t: (0, inf), u: (-inf, inf), v: (-inf, inf), d: (2, inf)},
            )
            for lhs, rhs in increments
        ]
    ),
    mutants=[{t * u * v: -t * u * v}, {projection**2: 2 * projection**2}],
    note="The axes are chosen so that x* = (1, 0, 0), x = (s, t, 0) and a = (u, v, w).",
)


vectors = [sgd_step(AMPLITUDE, "one x"), sgd_step(AMPLITUDE, "another x with the same state")]
LAW_POINTS = [
    {"r": 1.0, "s": 0.0, "d": 2},
    {"r": 0.8, "s": -0.6, "d": 3},
    {"r": 2.0, "s": 2.0, "d": 10},
    {"r": 1.5, "s": 0.3, "d": 100},
]
markov = Claim(
    "state.markov",
    title="The next state's law depends on (r², s) alone",
    source="Theorem 2.1, Lemma A.1",
    provenance=RECONSTRUCTED,
    uses=[update],
    statement=SameLaw([*vectors, chain_step(AMPLITUDE)], at=LAW_POINTS),
    mutants=[
        Mutant(
            "Gaussian (u, v) in the chain",
            {"samplers": [*vectors, chain_step(AMPLITUDE.at(design="gaussian"))]},
        ),
        Mutant(
            "a chain that knows the sign of u",
            {"samplers": [*vectors, chain_step(Model.named("linear"))]},
        ),
    ],
    note="Each sample has its own random signal and its own random x.",
)

on_event = expectation(
    AMPLITUDE,
    {
        mismatch: theta / pi,
        u**2 * mismatch: (2 * theta - sin(2 * theta)) / (2 * pi),
        v**2 * mismatch: (2 * theta + sin(2 * theta)) / (2 * pi),
        u * v * mismatch: -(sin(theta) ** 2) / pi,
    },
    names=[indicator, Name(theta, "θ", r"\theta")],
)
sine_sign = {sin(2 * theta): -sin(2 * theta)}
event = Claim(
    "event.moments",
    title="Moments on the event that the signs differ",
    source="Lemma A.2",
    provenance=RECONSTRUCTED,
    statement=on_event,
    mutants=[sine_sign, {sin(theta) ** 2: sin(theta)}],
)
event_checks = [
    Claim(
        f"event.{id}",
        title=f"Moments on that event, by {method}",
        source="Lemma A.2",
        provenance=OURS,
        statement=check(on_event, DIAGONAL, standard=GRID),
        note=BY_QUADRATURE if check is ByQuadrature else "",
        mutants=[sine_sign],
    )
    for id, method, check in (
        ("quadrature", "quadrature", ByQuadrature),
        ("sgd", "literal SGD", BySGD),
    )
]

SECTION = Section(
    "State space (§1, §2.1, Appendix A)", [start, update, markov, event, *event_checks]
)
