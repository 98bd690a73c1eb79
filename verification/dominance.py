"""Definition 4.4 and Appendix D: dominance up to δ, and the Kolmogorov distance."""

from fractions import Fraction
from math import inf

from prtheory.claims import (
    OURS,
    RECONSTRUCTED,
    All,
    Claim,
    Identity,
    Inequality,
    Mutant,
    Name,
    Property,
    Section,
    Unchecked,
)
from prtheory.claims.quantities import Quantity, distance, gap
from prtheory.formula import Expr, derivative, exp, maximum, minimum, variables
from prtheory.probability import (
    Law,
    best_coupling,
    dominance_gap,
    kolmogorov,
    least_failure,
    normal_cdf,
    normal_density,
    quantile_coupling,
)
from prtheory.probability.strategies import dominated_pairs, laws, rationals

X, Y, Z, b, h, x, epsilon = variables("X Y Z b h x epsilon")
delta, delta_1, delta_2, D, D_2, P, P_min = variables("delta delta_1 delta_2 D D_2 P P_min")


def soft(x: Expr, epsilon: Expr) -> Expr:
    """Soft thresholding, ρ_ε(x)."""
    return maximum(x - epsilon, 0) + minimum(x + epsilon, 0)


def soft_name(x: Expr) -> Name:
    return Name(soft(x, epsilon), f"ρ_ε({x})", rf"\rho_\epsilon({x})")


def _failure(X: Law, Y: Law, shift: Fraction) -> Fraction:
    return quantile_coupling(X, Y, shift).failure


def _marginal_error(X: Law, Y: Law) -> Fraction:
    coupling = best_coupling(X, Y)
    return max(kolmogorov(coupling.first, X), kolmogorov(coupling.second, Y))


def _failure_at(shift: Expr | int) -> Quantity:
    return Quantity(
        _failure,
        [X, Y, shift],
        "P(q_#1(U + #3 mod 1) < q_#2(U))",
        r"\mathbb{P}\left(q_#1(U + #3 \text{ mod } 1) < q_#2(U)\right)",
    )


_COIN = Law.uniform([-1, 1])
_STAIRS = Law.uniform([0, 1, 2])
_excess = Quantity(dominance_gap, [X, Y], "sup (F_#1 - F_#2)", r"\sup\left(F_#1 - F_#2\right)")
_coupled = {
    delta: _excess,
    P: _failure_at(delta),
    P_min: Quantity(
        least_failure,
        [X, Y],
        "the least P(#1 < #2), by a linear programme",
        r"\min \mathbb{P}(#1 < #2) \text{ over all couplings, by a linear programme}",
    ),
    D: Quantity(_marginal_error, [X, Y], "the error in the marginals of that coupling"),
}

coupling = Claim(
    "dominance.coupling",
    title="The least error is sup (F_X − F_Y)",
    source="Definition 4.4, Lemma D.2",
    provenance=RECONSTRUCTED,
    statement=Property(
        [P <= delta, delta <= P_min + 1e-8, D <= 0],
        {X: laws(), Y: laws()},
        about="finite laws X and Y with quantile functions q, and a uniform U",
        where=_coupled,
        witnesses=[{X: _STAIRS, Y: _STAIRS + 1}, {X: _COIN, Y: _COIN + 2}],
        examples=(40, 300, 3000),
    ),
    note="X dominates Y up to δ if some coupling has P(X < Y) ≤ δ. The shifted quantile coupling "
    "attains sup (F_X − F_Y), and a linear programme over all couplings does no better.",
    mutants=[
        Mutant("the quantiles are not shifted", {"where": {**_coupled, P: _failure_at(0)}}),
        Mutant("a coupling does a tenth better", {"relation": P <= 0.9 * delta}),
    ],
)

transitivity = Claim(
    "dominance.transitivity",
    title="Errors add along a chain of dominance",
    source="Lemma D.3",
    provenance=RECONSTRUCTED,
    uses=[coupling],
    statement=Property(
        delta <= delta_1 + delta_2,
        {X: laws(), Y: laws(), Z: laws()},
        about="finite laws X, Y and Z",
        where={delta_1: gap(X, Y), delta_2: gap(Y, Z), delta: gap(X, Z)},
        witnesses=[{X: _STAIRS, Y: _STAIRS + 1, Z: _STAIRS + 2}],
    ),
    mutants=[
        Mutant("max(δ, δ') for the sum", {delta_1 + delta_2: maximum(delta_1, delta_2)}),
        Mutant(
            "the errors are independent", {delta_1 + delta_2: 1 - (1 - delta_1) * (1 - delta_2)}
        ),
    ],
)

from_distance = Claim(
    "dominance.kolmogorov",
    title="Laws within δ dominate each other up to δ",
    source="Lemma D.5",
    provenance=RECONSTRUCTED,
    uses=[coupling],
    statement=Property(
        delta <= D,
        {X: laws(), Y: laws()},
        about="finite laws X and Y",
        where={delta: gap(X, Y), D: distance(X, Y)},
        witnesses=[{X: _STAIRS, Y: _STAIRS + 1}, {X: _STAIRS + 1, Y: _STAIRS}],
    ),
    mutants=[
        Mutant("0.99 of the distance", {D: 0.99 * D}),
        Mutant("the converse", {"relation": D <= delta}),
    ],
)

squares = Claim(
    "dominance.squares",
    title="Squaring at most doubles the distance",
    source="Appendix D",
    provenance=OURS,
    statement=Property(
        D_2 <= 2 * D,
        {X: laws(-3, 3), Y: laws(-3, 3)},
        about="finite laws X and Y",
        where={D: distance(X, Y), D_2: distance(X**2, Y**2)},
        witnesses=[{X: _COIN, Y: Law.point(0)}],
    ),
    note="This is what section 4 needs. Squaring does not preserve dominance, so Lemma 4.5 has to "
    "use the Berry-Esseen bound on both sides.",
    mutants=[Mutant("1.9 for 2", {2 * D: 1.9 * D})],
)

thresholding = Claim(
    "dominance.thresholding",
    title="Soft thresholding preserves dominance",
    source="Lemma 4.5",
    provenance=RECONSTRUCTED,
    uses=[coupling],
    statement=Property(
        delta_2 <= delta,
        {
            delta: rationals(0, "1/2"),
            (X, Y): lambda delta: dominated_pairs(delta=delta),
            epsilon: rationals(0, 3, denominator=2),
        },
        about="finite laws X and Y",
        given=[delta_1 <= delta, epsilon >= 0],
        where={delta_1: gap(X, Y), delta_2: gap(soft(X, epsilon), soft(Y, epsilon))},
        names=[soft_name(X), soft_name(Y)],
        witnesses=[{delta: 0, X: Law.point(0), Y: Law.point(-1), epsilon: 0}],
    ),
    mutants=[
        Mutant("squaring preserves dominance", {soft(X, epsilon): X**2, soft(Y, epsilon): Y**2}),
    ],
)


def _inside(b: Expr) -> Expr:
    """P(|b + g| ≤ x)."""
    return normal_cdf(x - b) - normal_cdf(-x - b)


_QUADRANT = {x: (0, inf), b: (0, inf)}
_factor = 1 - exp(-2 * x * b)
_slope = derivative(_inside(b), b)
_SLOPE = Name(_slope, "∂/∂b P(|b + g| <= x)", r"\partial_b \mathbb{P}(|b + g| \le x)", False)

shift = Claim(
    "dominance.gaussian-shift",
    title="|b + g| increases stochastically in b ≥ 0",
    source="Lemma D.6, first part",
    provenance=RECONSTRUCTED,
    statement=All(
        [
            Identity(_slope, -normal_density(x - b) * _factor, on=_QUADRANT, names=[_SLOPE]),
            Inequality(_factor >= 0, on=_QUADRANT),
        ]
    ),
    on_paper="The square of ρ_ε[b + σg] is at most y² exactly when |b/σ + g| ≤ (y + ε)/σ.",
    mutants=[Mutant("the exponent has the wrong sign", {_factor: 1 - exp(2 * x * b)})],
)


def _thresholded(b: Expr) -> Name:
    return Name(
        _inside(b).subs(x=x + epsilon),
        f"P(ρ_ε[{b} + g]² <= x²)",
        rf"\mathbb{{P}}(\rho_\epsilon[{b} + g]^2 \le x^2)",
        spelled_out=False,
    )


_shifts = {h: rationals("1/12", 2), x: rationals("1/12", 3), epsilon: rationals(0, 2)}

shift_tested = Claim(
    "dominance.thresholded-shift",
    title="So does its soft-thresholded square",
    source="Lemma D.6, first part",
    provenance=RECONSTRUCTED,
    uses=[shift],
    statement=Property(
        _thresholded(b + h).expr <= _thresholded(b).expr,
        {b: rationals(0, 3), **_shifts},
        about="a standard normal g",
        given=[b >= 0, h >= 0, x >= 0, epsilon >= 0],
        names=[_thresholded(b + h), _thresholded(b)],
        witnesses=[{b: 0, h: 1, x: 1, epsilon: 1}, {b: -1, h: 1, x: 1, epsilon: 1}],
        examples=(30, 300, 3000),
    ),
    mutants=[
        Mutant("b may be negative", {"given": [], "over": {b: rationals(-3, 3), **_shifts}}),
    ],
)

lost = Claim(
    "dominance.lost",
    title="Two lemmas whose statements are lost",
    source="Lemmas D.1 and D.4",
    provenance=RECONSTRUCTED,
    statement=Unchecked(
        "Two facts about the Kolmogorov distance and dominance.",
        "Their statements do not survive in the text that we have. What section 4 needs from this "
        "appendix is checked by the claims beside this one.",
    ),
)

SECTION = Section(
    "Dominance up to δ (Definition 4.4, Appendix D)",
    [coupling, transitivity, from_distance, squares, thresholding, shift, shift_tested, lost],
)
