"""Second and higher moments, and what changes with the design and the step size."""

from fractions import Fraction
from math import inf

import numpy as np

from prtheory import AMPLITUDE, Model
from prtheory.claims import (
    DERIVED,
    OURS,
    RECONSTRUCTED,
    All,
    ByQuadrature,
    BySGD,
    Claim,
    Expectation,
    Mutant,
    Name,
    SameLaw,
    Sampler,
    Section,
    chain_step,
)
from prtheory.formula import cos, pi, sin, var
from prtheory.simulate import sgd
from prtheory.symbolic import monomial

from .drift import horizontal, lemma
from .notation import (
    BY_QUADRATURE,
    DIAGONAL,
    GRID,
    NAMES,
    Array,
    alpha,
    beta,
    d,
    drift,
    expectation,
    identity,
    p,
    r,
    s,
    sigma2,
    theta,
    u,
)
from .state_space import LAW_POINTS, update

k, c, n, A = d / (d + 2), cos(theta), sin(theta), pi / 2 - theta
SHORT = [Name(k, "k", "k"), Name(c, "c", "c"), Name(n, "n", "n"), Name(A, "A", "A"), NAMES[-1]]
mixed = 3 * A + c * n * (5 - 2 * c**2) - r**2 * ((1 + 2 * c**2) * A + 3 * c * n)

second = Claim(
    "moments.second",
    title="The second moments, exactly at every d",
    source="§2.2",
    provenance=OURS,
    uses=[update],
    statement=expectation(
        AMPLITUDE,
        {
            alpha**2: k * (3 + 3 * r**4 - 2 * r**2 - 4 * s**2),
            beta**2: k * (3 + r**2 + 2 * s**2 - 4 * r / pi * ((2 + c**2) * n + 3 * c * A)),
            alpha * beta: k * (3 * s * (r**2 - 1) + 2 / pi * mixed),
        },
        names=SHORT,
    ),
    mutants=[{k: 1}, {3 * c * A: 2 * c * A}, {mixed: -mixed}],
    derivation=drift.steps(beta**2),
)
saddle_variance = Claim(
    "moments.saddle-variance",
    title="Var β at the saddle",
    source="§2.6",
    provenance=RECONSTRUCTED,
    uses=[second, horizontal],
    statement=identity(sigma2, (4 - 8 / pi) * k, on={r: (1, 1), s: (0, 0), d: (2, inf)}),
    mutants=[{"rhs": 4 - 8 / pi}],
)


def derived(model: Model) -> Expectation:
    """All joint moments up to order 4, as the engine gives them."""
    orders = [(i, order - i) for order in range(1, 5) for i in range(order + 1)]
    return Expectation(model, {monomial(i, j): DERIVED for i, j in orders})


def both_checks(id: str, title: str, model: Model) -> list[Claim]:
    exact = Claim(
        f"{id}.quadrature",
        title=f"{title}, by quadrature",
        statement=ByQuadrature(derived(model), DIAGONAL[2:3], standard=DIAGONAL),
        note=BY_QUADRATURE,
        mutants=[{DERIVED: DERIVED + 1e-23 * DERIVED}],
    )
    if not model.design.finite:
        return [exact]
    simulated = Claim(
        f"{id}.sgd",
        title=f"{title}, by literal SGD",
        statement=BySGD(derived(model), DIAGONAL[:4], standard=GRID),
        mutants=[{DERIVED: 1.25 * DERIVED}],
    )
    return [exact, simulated]


step = Fraction(1, 2)
gaussian = AMPLITUDE.at(design="gaussian")
squared_residual = 1 + r**2 - 4 / pi * (r * n + s * A)
residual = Name(squared_residual, "ρ²", r"\rho^2")
sphere_or_gaussian = Claim(
    "design.gaussian",
    title="Gaussian a adds (2/d)·E(|u| − |p|)² to ᾱ",
    source="§1.1, Appendix A",
    uses=[update],
    statement=expectation(
        gaussian,
        {
            (abs(u) - abs(p)) ** 2: squared_residual,
            alpha: lemma[alpha] + 2 / d * squared_residual,
            beta: lemma[beta],
        },
        names=[residual, *SHORT],
    ),
    mutants=[{2 / d: 0}],
    note="The introduction speaks of Gaussian measurements, and Appendix A of the sphere. The two "
    "differ by O(1/d) in ᾱ, and not at all in β̄.",
)


def _normalised(scaled: bool) -> Sampler:
    def draw(rng: np.random.Generator, n: int, r: float, s: float, d: int) -> list[Array]:
        signal = sgd.random_signal(d, rng)
        x, a = sgd.vector_at(r, s, signal, rng), gaussian.design.sample(rng, n, d)
        move = sgd.step(gaussian, x, a, signal) - x
        r2, along = sgd.state_of(x + move * (d / np.vecdot(a, a)[:, None] if scaled else 1), signal)
        return [d * (r2 - r**2), d * (along - s)]

    return Sampler(
        "(α, β) for Gaussian a with the step 1/‖a‖²",
        r"(\alpha, \beta) \text{ for Gaussian } a \text{ with the step } 1/\lVert a \rVert^2",
        draw,
    )


kaczmarz = Claim(
    "design.normalised-step",
    title="The step 1/‖a‖² gives the sphere's chain",
    source="§1.1, Appendix A",
    statement=SameLaw([_normalised(True), chain_step(AMPLITUDE)], at=LAW_POINTS[:3]),
    mutants=[Mutant("the step 1/d", {"samplers": [_normalised(False), chain_step(AMPLITUDE)]})],
)
eta = var("eta")
step_size = Claim(
    "design.step-size",
    title="With a step η/d, ᾱ depends on θ unless η = 1",
    source="Theorem 1.2",
    uses=[update],
    statement=All(
        [
            expectation(
                AMPLITUDE.at(design=design, eta=eta),
                {
                    alpha: eta * lemma[alpha] - eta * (1 - eta) * squared_residual,
                    beta: eta * lemma[beta],
                },
                names=[residual, *SHORT],
            )
            for design in ("sphere", "limit")
        ]
    ),
    mutants=[{1 - eta: 0}],
    note="The paper writes η both for the step size and for the width of the region D. Here eta "
    "is the step size, and w is the width.",
)

SECTION = Section(
    "Moments, designs and step sizes (§2.2, §2.6)",
    [
        second,
        saddle_variance,
        *both_checks("moments", "Moments to order 4", AMPLITUDE),
        sphere_or_gaussian,
        kaczmarz,
        step_size,
        *both_checks("design.gaussian", "Gaussian moments at η = 1/2", gaussian.at(eta=step)),
        *both_checks(
            "design.limit", "Limit moments at η = 1/2", AMPLITUDE.at(design="limit", eta=step)
        ),
    ],
)
