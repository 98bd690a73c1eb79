"""The drift: Lemma 2.2, its fixed points, and the identities of §2.3 and Appendix C."""

from math import inf

from prtheory import AMPLITUDE
from prtheory.claims import (
    OURS,
    PRINTED,
    RECONSTRUCTED,
    All,
    ByQuadrature,
    BySGD,
    Claim,
    Identity,
    Name,
    Section,
)
from prtheory.formula import Expr, cos, derivative, exp, maximum, pi, sin, sqrt, variables

from .notation import (
    BY_QUADRATURE,
    GRID,
    NAMES,
    Psi,
    alpha,
    alpha_bar,
    beta,
    beta_bar,
    beta_r,
    beta_s,
    beta_ss,
    drift,
    everywhere,
    expectation,
    growth_rate,
    identity,
    r,
    s,
    t,
    theta,
)
from .state_space import update

lemma = {alpha: 1 - r**2, beta: 1 - s - (2 * theta - sin(2 * theta)) / pi}
wrong_sine = {sin(2 * theta): -sin(2 * theta)}

radial = Claim(
    "drift.alpha",
    title="The drift of r²",
    source="Lemma 2.2",
    provenance=RECONSTRUCTED,
    uses=[update],
    statement=expectation(AMPLITUDE, {alpha: lemma[alpha]}),
    mutants=[{r**2: r}],
    derivation=drift.steps(alpha),
)
horizontal = Claim(
    "drift.beta",
    title="The drift of s",
    source="Lemma 2.2",
    provenance=RECONSTRUCTED,
    uses=[update],
    statement=expectation(AMPLITUDE, {beta: lemma[beta]}),
    mutants=[wrong_sine, {lemma[beta]: lemma[beta] + 1e-30}],
    derivation=drift.steps(beta),
)
by_quadrature = Claim(
    "drift.quadrature",
    title="The drift, by quadrature to 25 digits",
    source="Lemma 2.2",
    provenance=OURS,
    statement=ByQuadrature(expectation(AMPLITUDE, lemma), GRID),
    note=BY_QUADRATURE,
    mutants=[{lemma[beta]: lemma[beta] + 1e-23}],
)
#: (V, K) of Lemma B.1, with t² = r² − s².
MGF = {
    alpha: (2 * ((1 - r**2) ** 2 + 2 * (r**2 - s**2)), 2 * maximum(1, r**2)),
    beta: (8 * (1 + r) ** 2, 2 * (1 + r)),
}
by_sgd = Claim(
    "drift.sgd",
    title="The drift, by literal SGD",
    source="Lemma 2.2",
    provenance=OURS,
    uses=["mgf.bounds"],
    statement=BySGD(expectation(AMPLITUDE, lemma), GRID, mgf=MGF),
    mutants=[wrong_sine, {lemma[alpha]: 2 - r**2}],
    note="The intervals come from the moment-generating bounds of Lemma B.1.",
)

odd = Claim(
    "drift.odd",
    title="β̄ is odd in s",
    source="Appendix C",
    provenance=PRINTED,
    uses=[horizontal],
    statement=everywhere(
        beta_bar.subs(s=-s),
        -beta_bar,
        names=[
            *NAMES,
            Name(beta_bar.subs(s=-s), "β̄(r², −s)", r"\bar\beta(r^2, -s)", spelled_out=False),
        ],
    ),
    mutants=[{"rhs": beta_bar}],
)
slope = 4 * sin(theta) / (pi * r) - 1
derivatives = Claim(
    "drift.derivatives",
    title="The derivatives of β̄",
    source="Appendix C",
    provenance=RECONSTRUCTED,
    uses=[horizontal],
    statement=All(
        [
            everywhere(beta_s, slope),
            everywhere(beta_ss, -4 * cos(theta) / (pi * r**2 * sin(theta))),
            everywhere(beta_r, -2 * sin(2 * theta) / (pi * r)),
        ]
    ),
    mutants=[
        {slope: slope + 1},
        {-4 * cos(theta): 4 * cos(theta)},
        {-2 * sin(2 * theta): -sin(2 * theta)},
    ],
)
(angle,) = variables("theta")
on_ray = beta_bar.subs({theta: angle, s: r * cos(angle)})
fixed_angle = Claim(
    "drift.fixed-angle",
    title="At fixed θ, β̄ has the slope −cos θ in r",
    source="Appendix C",
    provenance=RECONSTRUCTED,
    uses=[horizontal],
    statement=Identity(
        on_ray - on_ray.subs(r=1),
        -(r - 1) * cos(angle),
        on={r: (0, inf), angle: (0, pi)},
        names=[
            Name(on_ray, "β̄(r², r cos θ)", r"\bar\beta(r^2, r\cos\theta)"),
            Name(on_ray.subs(r=1), "β̄(1, cos θ)", r"\bar\beta(1, \cos\theta)", spelled_out=False),
        ],
    ),
    mutants=[{"rhs": (r - 1) * cos(angle)}],
)
slip_derivative = Claim(
    "erratum.radial-derivative",
    title="∂β̄/∂r = −cos θ at fixed s",
    source="Appendix C",
    provenance=PRINTED,
    corrected_by=derivatives,
    correction="∂β̄/∂r = −2 sin 2θ/(πr) at fixed s, and −cos θ at fixed θ",
    statement=everywhere(beta_r, -cos(theta)),
    note="The printed formula is the derivative at fixed θ. At fixed s, as the notation β̄(r², s) "
    "suggests, it is −2 sin 2θ/(πr). The remark is an aside, and the proof does not use it.",
)


def at(lhs: Expr, rhs: Expr | int, signal: int) -> Identity:
    """An identity at the state (1, signal)."""
    return identity(lhs, rhs, on={r: (1, 1), s: (signal, signal)}, names=[*NAMES, *JACOBIAN])


alpha_r2 = derivative(alpha_bar, r) / (2 * r)
JACOBIAN = [
    Name(alpha_r2, "∂ᾱ/∂r²", r"\partial_{r^2} \bar\alpha", spelled_out=False),
    Name(slope, "∂β̄/∂s ", r"\partial_s \bar\beta"),
]
TRIANGULAR = "ᾱ does not depend on s, so the Jacobian is triangular and these are its eigenvalues."
points = Claim(
    "fixed.points",
    title="(1, 0) and (1, ±1) are fixed points",
    source="Lemma 2.2",
    provenance=RECONSTRUCTED,
    uses=[radial, horizontal],
    statement=All([at(abs(alpha_bar) + abs(beta_bar), 0, signal) for signal in (-1, 0, 1)]),
    mutants=[{beta_bar: beta_bar + s}],
)
saddle = Claim(
    "fixed.saddle",
    title="(1, 0) is a saddle: eigenvalues −1, 4/π − 1",
    source="§2.3",
    provenance=RECONSTRUCTED,
    uses=[points],
    statement=All([at(alpha_r2, -1, 0), at(beta_s, growth_rate, 0)]),
    mutants=[{growth_rate: 2 / pi - 1}],
    on_paper=TRIANGULAR,
)
attractors = Claim(
    "fixed.attractors",
    title="(1, ±1) attract: both eigenvalues are −1",
    source="§2.3",
    provenance=RECONSTRUCTED,
    uses=[points, derivatives],
    statement=All([at(entry, -1, signal) for signal in (-1, 1) for entry in (alpha_r2, slope)]),
    mutants=[{slope: slope + 2}],
    on_paper=f"{TRIANGULAR} At |s| = r the derivative is the limit from inside.",
)

(r0,) = variables("r0")
r2_t = 1 + exp(-t) * (r0**2 - 1)
phase_1 = Claim(
    "ode.phase-1",
    title="Phase 1: r² − 1 decays like exp(−t)",
    source="§2.3",
    provenance=PRINTED,
    uses=[radial],
    statement=All(
        [
            Identity(
                derivative(r2_t, t),
                alpha_bar.subs(r=sqrt(r2_t)),
                on={r0: (0, inf), t: (0, inf)},
                names=[
                    Name(r2_t, "r²(t)", "r^2(t)"),
                    Name(
                        derivative(r2_t, t),
                        "d/dt r²(t)",
                        r"\tfrac{d}{dt} r^2(t)",
                        spelled_out=False,
                    ),
                    Name(
                        alpha_bar.subs(r=sqrt(r2_t)),
                        "ᾱ(r²(t))",
                        r"\bar\alpha(r^2(t))",
                        spelled_out=False,
                    ),
                ],
            ),
            Identity(
                r2_t, r0**2, on={r0: (0, inf), t: (0, 0)}, names=[Name(r2_t, "r²(t)", "r^2(t)")]
            ),
        ]
    ),
    mutants=[{r2_t: 1 + exp(-2 * t) * (r0**2 - 1)}],
)
angle_term = 2 / pi * (2 * theta - sin(2 * theta))
phase_3 = Claim(
    "ode.error-drift",
    title="Phase 3: the drift of the squared error Ψ",
    source="§2.3",
    provenance=RECONSTRUCTED,
    uses=[radial, horizontal],
    statement=identity(
        alpha_bar - 2 * beta_bar,
        -Psi + angle_term,
        on={r: (0, inf), s: (0, inf)},
        given=[r > 0, s <= r],
    ),
    mutants=[{angle_term: angle_term / 2}],
)

SECTION = Section(
    "The drift (§2.3, Appendix C)",
    [
        radial,
        horizontal,
        by_quadrature,
        by_sgd,
        odd,
        derivatives,
        fixed_angle,
        slip_derivative,
        points,
        saddle,
        attractors,
        phase_1,
        phase_3,
    ],
)
