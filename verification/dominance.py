"""Definition 4.4 and Appendix D: dominance up to δ, and the Kolmogorov distance."""

from fractions import Fraction
from math import inf

from prtheory.calculus import at_quantile, exceeds, half_line, pointwise
from prtheory.claims import (
    OURS,
    RECONSTRUCTED,
    All,
    Claim,
    ForEveryLaw,
    Identity,
    Inequality,
    Mutant,
    Name,
    Property,
    Section,
    Unchecked,
)
from prtheory.claims.quantities import Quantity, chance, distance, gap, indicator, quantile
from prtheory.formula import Expr, derivative, equal, exp, maximum, minimum, variables
from prtheory.probability import (
    Law,
    best_coupling,
    kolmogorov,
    least_failure,
    normal_cdf,
    normal_density,
    quantile_coupling,
)
from prtheory.probability.strategies import dominated_pairs, laws, rationals

X, Y, Z, b, h, u, x, z, epsilon = variables("X Y Z b h u x z epsilon")
delta, D, P, P_min = variables("delta D P P_min")
LINE, RAY = (-inf, inf), (0, inf)
#: Generated cases by effort, for a lemma that also has a second opinion with cases of its own
FEWER = (15, 100, 1000)
_PAIR = {X: LINE, Y: LINE}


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


_COIN = Law.uniform([-1, 1])
_STAIRS = Law.uniform([0, 1, 2])

_couplings = Property(
    [P <= delta, delta <= P_min + 1e-8, D <= 0],
    {X: laws(), Y: laws()},
    about="finite laws X and Y with quantile functions q, and a uniform U",
    where={
        delta: gap(X, Y),
        P: Quantity(_failure, [X, Y, delta], "P(q_#1(U + #3 mod 1) < q_#2(U))"),
        P_min: Quantity(least_failure, [X, Y], "the least P(#1 < #2), by a linear programme"),
        D: Quantity(_marginal_error, [X, Y], "the error in the marginals of that coupling"),
    },
    witnesses=[{X: _STAIRS, Y: _STAIRS + 1}, {X: _COIN, Y: _COIN + 2}],
    examples=(40, 300, 3000),
)
_shifted = quantile(X, u + gap(X, Y))

coupling = Claim(
    "dominance.coupling",
    title="The least error is sup (F_X − F_Y)",
    source="Definition 4.4, Lemma D.2",
    provenance=RECONSTRUCTED,
    statement=All(
        [
            ForEveryLaw(
                gap(X, Y) <= chance(X < Y),
                _PAIR,
                by=[
                    exceeds(gap(X, Y), chance(X < Y), z),
                    pointwise(indicator(X <= z) - indicator(Y <= z) <= indicator(X < Y)),
                ],
                witnesses=[{X: _COIN, Y: Law.point(0)}],
                examples=FEWER,
            ),
            ForEveryLaw(
                quantile(Y, u) <= _shifted,
                _PAIR,
                on={u: (0, 1)},
                given=[u > 0, u + gap(X, Y) < 1],
                by=[
                    at_quantile(_shifted),
                    at_quantile(quantile(Y, u), _shifted),
                    half_line(gap(X, Y), x, x <= _shifted),
                ],
                witnesses=[{X: _STAIRS, Y: _STAIRS + 1, u: "1/100"}],
                examples=FEWER,
            ),
        ]
    ),
    second_opinion=_couplings,
    note="X dominates Y up to δ if some coupling has P(X < Y) ≤ δ. By the first part, none does "
    "better than δ = sup (F_X − F_Y).",
    on_paper="For a uniform U, the pair q_X(U + δ mod 1), q_Y(U) is a coupling. By the second "
    "part it fails only if U ≥ 1 − δ, so it attains δ.",
    mutants=[
        Mutant("the quantiles are not shifted", {_shifted: quantile(X, u)}),
        Mutant(
            "a coupling does a tenth better",
            {_shifted: quantile(X, u + 0.9 * gap(X, Y)), P: P / 0.9},
        ),
        Mutant("every coupling does a tenth worse", {chance(X < Y): 0.9 * chance(X < Y)}),
    ],
)

_errors = gap(X, Y), gap(Y, Z)

transitivity = Claim(
    "dominance.transitivity",
    title="Errors add along a chain of dominance",
    source="Lemma D.3",
    provenance=RECONSTRUCTED,
    uses=[coupling],
    statement=ForEveryLaw(
        gap(X, Z) <= gap(X, Y) + gap(Y, Z),
        {**_PAIR, Z: LINE},
        over={X: laws(), Y: laws(), Z: laws()},
        witnesses=[{X: _STAIRS, Y: _STAIRS + 1, Z: _STAIRS + 2}],
    ),
    mutants=[
        Mutant("max(δ, δ') for the sum", {gap(X, Y) + gap(Y, Z): maximum(*_errors)}),
        Mutant(
            "the errors are independent",
            {gap(X, Y) + gap(Y, Z): 1 - (1 - gap(X, Y)) * (1 - gap(Y, Z))},
        ),
    ],
)

from_distance = Claim(
    "dominance.kolmogorov",
    title="Laws within δ dominate each other up to δ",
    source="Lemma D.5",
    provenance=RECONSTRUCTED,
    uses=[coupling],
    statement=ForEveryLaw(
        gap(X, Y) <= distance(X, Y),
        _PAIR,
        over={X: laws(), Y: laws()},
        witnesses=[{X: _STAIRS, Y: _STAIRS + 1}, {X: _STAIRS + 1, Y: _STAIRS}],
    ),
    mutants=[
        Mutant("0.99 of the distance", {distance(X, Y): 0.99 * distance(X, Y)}),
        Mutant("the converse", {"claim": distance(X, Y) <= gap(X, Y)}),
    ],
)

# The set x² ≤ z is one half-line less another.
_up_to_the_top, _below_the_bottom = (x <= 0) | (x**2 <= z), (x <= 0) & (x**2 > z)
_between = equal(indicator(x**2 <= z), indicator(_up_to_the_top) - indicator(_below_the_bottom))

squares = Claim(
    "dominance.squares",
    title="Squaring at most doubles the distance",
    source="Appendix D",
    provenance=OURS,
    statement=ForEveryLaw(
        distance(X**2, Y**2) <= 2 * distance(X, Y),
        _PAIR,
        by=[
            exceeds(distance(X**2, Y**2), 2 * distance(X, Y), z),
            half_line(distance(X, Y), x, _up_to_the_top),
            half_line(distance(X, Y), x, _below_the_bottom),
            pointwise(_between.subs(x=X)),
            pointwise(_between.subs(x=Y)),
        ],
        over={X: laws(-3, 3), Y: laws(-3, 3)},
        witnesses=[{X: _COIN, Y: Law.point(0)}],
    ),
    note="This is what section 4 needs. Squaring does not preserve dominance, so Lemma 4.5 has to "
    "use the Berry-Esseen bound on both sides.",
    mutants=[Mutant("1.9 for 2", {2 * distance(X, Y): 1.9 * distance(X, Y)})],
)

thresholding = Claim(
    "dominance.thresholding",
    title="Soft thresholding preserves dominance",
    source="§4",
    provenance=RECONSTRUCTED,
    uses=[coupling],
    statement=ForEveryLaw(
        gap(soft(X, epsilon), soft(Y, epsilon)) <= delta,
        _PAIR,
        on={epsilon: RAY, delta: (0, 1)},
        given=gap(X, Y) <= delta,
        names=[soft_name(X), soft_name(Y)],
        over={
            delta: rationals(0, "1/2"),
            (X, Y): lambda delta: dominated_pairs(delta=delta),
            epsilon: rationals(0, 3, denominator=2),
        },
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
_falls = _thresholded(b + h).expr <= _thresholded(b).expr
_ORTHANT = dict.fromkeys([b, h, x, epsilon], RAY)

thresholded_shift = Claim(
    "dominance.thresholded-shift",
    title="So does its soft-thresholded square",
    source="Lemma D.6, first part",
    provenance=RECONSTRUCTED,
    statement=Inequality(_falls, on=_ORTHANT, names=[_thresholded(b + h), _thresholded(b)]),
    second_opinion=Property(
        _falls,
        {b: rationals(0, 3), **_shifts},
        about="a standard normal g",
        names=[_thresholded(b + h), _thresholded(b)],
        witnesses=[{b: 0, h: 1, x: 1, epsilon: 1}],
        examples=(30, 300, 3000),
    ),
    note="For a standard normal g, P(ρ_ε[b + g]² ≤ x²) is Φ(x + ε − b) − Φ(−x − ε − b).",
    mutants=[
        Mutant("b may be negative", {"on": {**_ORTHANT, b: (-3, 3)}}),
        Mutant("it falls in b", {b + h: b, b: b + h}),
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
    [coupling, transitivity, from_distance, squares, thresholding, shift, thresholded_shift, lost],
)
