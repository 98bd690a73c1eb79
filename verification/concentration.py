"""Bernstein's inequality and its kin: Lemmas 3.2 and 3.4, and Appendices B, E and F."""

from fractions import Fraction
from typing import Any

from hypothesis import strategies as st

from prtheory.claims import RECONSTRUCTED, Claim, Inequality, Mutant, Property, Section
from prtheory.claims.quantities import Quantity, central_moment, chance, crossing, length, mean
from prtheory.formula import Expr, exp, log, minimum, variables
from prtheory.probability import (
    Law,
    Process,
    bernstein_bound,
    bernstein_scale,
    chernoff_bound,
    paley_zygmund_bound,
    ville_bound,
)
from prtheory.probability.strategies import (
    laws,
    martingales,
    processes,
    rationals,
    supermartingale_factors,
    symmetric_laws,
)

from . import mgf, sums
from .dominance import soft, soft_name

K, M, P, W_0, X, Z, m, m_2, m_rho, q, v, v_rho, z = variables(
    "K M P W_0 X Z m m_2 m_rho q v v_rho z"
)
epsilon, mu, mu_rho, rho, theta = variables("epsilon mu mu_rho rho theta")
COIN = Law.uniform([-1, 1])

_bound = bernstein_bound(epsilon, M, K)
_regimes = epsilon**2 / (4 * M * K**2), epsilon / (4 * K)
_ADAPTED = "centred steps X whose laws are chosen from the past"
_scale = {
    M: length(X),
    K: Quantity(
        lambda process: bernstein_scale(*process.laws),
        [X],
        "a constant with E[exp(l*#1_t) | past] <= exp(l^2*K^2) for |l| <= 1/(2*K)",
        r"\text{a constant with } \mathbb{E}_{t-1} e^{l #1_t} \le e^{l^2 K^2}"
        r" \text{ for } |l| \le \frac{1}{2K}",
    ),
}


def _levels(X: Process) -> st.SearchStrategy[int]:
    """Levels that the sums can reach, from about where the bound falls below 1."""
    least = min(int(X.reach), int(bernstein_scale(*X.laws) * max(1.6 * X.steps**0.5, 2.7)) or 1)
    return st.integers(least, min(int(X.reach), 2 * least + 2))


maximal = Claim(
    "bernstein.maximal",
    title="The maximal Bernstein inequality",
    source="Lemma 3.2",
    provenance=RECONSTRUCTED,
    uses=["martingale.ville"],
    statement=Property(
        P <= _bound,
        {X: martingales(max_steps=4) | martingales(3, max_steps=40), epsilon: _levels},
        about=_ADAPTED,
        given=epsilon > 0,
        where={**_scale, P: crossing(X, epsilon)},
        witnesses=[
            {X: Process(Law({-1: "1/40", 0: "19/20", 1: "1/40"}), 1), epsilon: 1},
            {X: Process(COIN, 1), epsilon: 1},
            {X: Process([COIN, Law({-1: "3/4", 3: "1/4"})], 30), epsilon: 18},
            {X: Process(COIN, 100), epsilon: 20},
        ],
    ),
    note="A rule or the best adversary chooses. Each probability is exact, and each K certified.",
    mutants=[
        Mutant("no linear regime", {minimum(*_regimes): _regimes[0]}),
        Mutant("no quadratic regime", {minimum(*_regimes): _regimes[1]}),
        Mutant("no factor 2", {_bound: exp(-minimum(*_regimes))}),
    ],
)

_walks: dict[Expr, Any] = {
    X: martingales(4, max_steps=6, max_laws=2),
    W_0: st.integers(-12, 12),
    epsilon: lambda X: rationals(0, X.reach - 1).map(lambda below: (X.reach - below) / 2),
}
_rhos = rationals(0, 1, denominator=4).map(lambda loss: 1 - loss)

contracting = Claim(
    "bernstein.contracting",
    title="The same bound for a contracting process",
    source="Lemma 3.4",
    provenance=RECONSTRUCTED,
    uses=[maximal, "sums.discounted"],
    statement=Property(
        P <= _bound,
        {**_walks, rho: _rhos},
        about=f"{_ADAPTED}, and the process W that adds them to rho times its last value",
        given=[epsilon > 0, rho >= 0, rho <= 1],
        where={
            **_scale,
            P: Quantity(
                lambda X, level, rho, start: X.crossing(level, rho=rho, start=start),
                [X, abs(W_0) + 2 * epsilon, rho, W_0],
                "P(max |W_t| >= #2)",
                r"\mathbb{P}\left(\max_t |W_t| \ge #2\right)",
                probability=True,
            ),
        },
        witnesses=[
            {X: Process(COIN, 4), W_0: 1, epsilon: 4, rho: 2},
            {X: Process(COIN, 1), W_0: 8, epsilon: 3, rho: 1},
            {X: Process(COIN, 100), W_0: 0, epsilon: 9, rho: 1},
        ],
    ),
    note="The search stays far from this bound, which loses a factor 4 in its exponent: the 2 of "
    "Lemma E.1 is attained by single paths, and not by likely ones. The prose asks for the "
    "moment-generating bound at 0 < λ ≤ 1/2K; a two-sided tail needs it for both signs.",
    mutants=[
        Mutant("the start is forgotten", {abs(W_0) + 2 * epsilon: 2 * epsilon}),
        Mutant(
            "ρ may exceed 1",
            {"given": epsilon > 0, "over": {**_walks, rho: rationals(0, 2, denominator=2)}},
        ),
    ],
)


_largest_mean = Quantity(
    lambda X: max(law.mean for law in X.laws),
    [X],
    "the largest mean of #1_t given the past",
    r"\max_t \mathbb{E}_{t-1} #1_t",
)
_trials = {
    theta: rationals("1/20", "1/2", denominator=20),
    X: lambda theta: processes(
        rationals(0, 1, denominator=4).map(lambda loss: Law.bernoulli(theta * (1 - loss))),
        max_steps=40,
        max_laws=2,
    ),
}

chernoff = Claim(
    "chernoff.adapted",
    title="Chernoff's bound for adapted trials",
    source="Lemma F.1",
    provenance=RECONSTRUCTED,
    uses=["chernoff.exponent"],
    statement=Property(
        P <= chernoff_bound(epsilon, M, theta),
        {**_trials, epsilon: rationals("1/12", 1)},
        about="trials X with values 0 and 1, whose means are chosen from the past",
        given=[m <= theta, epsilon >= 0, epsilon <= 1],
        where={
            M: length(X),
            m: _largest_mean,
            P: Quantity(
                Process.tail,
                [X, (1 + epsilon) * M * theta],
                "P(#1_1 + ... + #1_M >= #2)",
                r"\mathbb{P}\left(#1_1 + \dots + #1_M \ge #2\right)",
                probability=True,
            ),
        },
        witnesses=[
            {theta: 0.1, X: Process(Law.bernoulli(0.1), 30), epsilon: 1},
            {theta: 0.1, X: Process(Law.bernoulli(0.1), 1), epsilon: 9},
        ],
    ),
    mutants=[
        Mutant("no 3", {epsilon**2 * M * theta / 3: epsilon**2 * M * theta}),
        Mutant(
            "ε may exceed 1",
            {"given": m <= theta, "over": {**_trials, epsilon: rationals(1, 9, denominator=1)}},
        ),
    ],
)

chernoff_exponent = Claim(
    "chernoff.exponent",
    title="Its exponent",
    source="Lemma F.1",
    provenance=RECONSTRUCTED,
    statement=Inequality(
        (1 + epsilon) * log(1 + epsilon) - epsilon >= epsilon**2 / 3, on={epsilon: (0, 1)}
    ),
    on_paper="Given the past, each trial has E(1 + ε)^X ≤ exp(εθ). Markov's inequality then "
    "bounds the tail by exp(−Mθ times the left side).",
    mutants=[Mutant("2.58 for 3", {epsilon**2 / 3: epsilon**2 / 2.58})],
)

_heights = rationals(1, 6, denominator=4)

ville = Claim(
    "martingale.ville",
    title="Ville's inequality",
    source="§7, Lemma 3.2",
    provenance=RECONSTRUCTED,
    statement=Property(
        P <= ville_bound(z),
        {X: supermartingale_factors(max_steps=4), z: _heights},
        about="non-negative factors X whose laws are chosen from the past",
        given=[m <= 1, z > 0],
        where={
            m: _largest_mean,
            P: Quantity(
                Process.product_crossing,
                [X, z],
                "P(max #1_1*...*#1_t >= #2)",
                r"\mathbb{P}\left(\max_t #1_1 \cdots #1_t \ge #2\right)",
                probability=True,
            ),
        },
        witnesses=[{X: Process(COIN + 1, 2), z: 4}, {X: Process(Law.point(2), 1), z: 2}],
    ),
    mutants=[
        Mutant("0.9 of the bound", {1 / z: 0.9 / z}),
        Mutant(
            "the means may exceed 1",
            {"given": [], "over": {X: processes(laws(0, 2), max_steps=4), z: _heights}},
        ),
    ],
)

_thresholds = rationals(0, 4, denominator=4)

contraction = Claim(
    "threshold.moments",
    title="Thresholding lowers central moments",
    source="Lemma F.2",
    provenance=RECONSTRUCTED,
    statement=Property(
        [v_rho <= v, mu_rho <= mu],
        {X: laws(min_atoms=2), epsilon: _thresholds},
        about="finite laws X",
        given=epsilon >= 0,
        where={
            v: central_moment(X, 2),
            mu: central_moment(X, 4),
            v_rho: central_moment(soft(X, epsilon), 2),
            mu_rho: central_moment(soft(X, epsilon), 4),
        },
        names=[soft_name(X)],
        witnesses=[{X: Law.uniform([2, 3]), epsilon: 1}, {X: Law.uniform([-2, 2]), epsilon: 1}],
    ),
    mutants=[
        Mutant("the threshold pushes outward", {soft(X, epsilon): soft(X, -epsilon)}),
        Mutant("the fourth moment falls by 1%", {"relation": mu_rho <= 0.99 * mu}),
    ],
)

shrinkage = Claim(
    "threshold.mean",
    title="It shrinks the mean of a symmetric law",
    source="Lemma F.2",
    provenance=RECONSTRUCTED,
    statement=Property(
        abs(m_rho) <= abs(m),
        {X: symmetric_laws(), epsilon: _thresholds},
        about="finite laws X that are symmetric about their mean",
        given=epsilon >= 0,
        where={m: mean(X), m_rho: mean(soft(X, epsilon))},
        names=[soft_name(X)],
        witnesses=[{X: Law.uniform([-1, 3]), epsilon: 1}],
    ),
    mutants=[
        Mutant(
            "the law need not be symmetric",
            {
                "over": {X: laws(), epsilon: _thresholds},
                "witnesses": [{X: Law({-1: "2/3", 2: "1/3"}), epsilon: 1}],
            },
        )
    ],
)


def _shares(Z: Law) -> st.SearchStrategy[Fraction]:
    """Values of q. The worst ones put q·EZ on an atom."""
    on_atoms = [value / Z.mean for value in Z.values if value < Z.mean]
    return st.sampled_from(on_atoms) | rationals(0, 1)


paley_zygmund = Claim(
    "small-ball.paley-zygmund",
    title="The Paley-Zygmund inequality",
    source="§5",
    provenance=RECONSTRUCTED,
    statement=Property(
        P >= paley_zygmund_bound(q, m, m_2),
        {Z: laws(0, 12, min_atoms=2, max_atoms=3, max_weight=40), q: _shares},
        about="finite laws Z on the non-negative numbers",
        given=[q >= 0, q <= 1, m > 0],
        where={m: mean(Z), m_2: mean(Z**2), P: chance(Z > q * m)},
        witnesses=[{Z: Law({1: "9/10", 11: "1/10"}), q: "1/2"}, {Z: Law.bernoulli("1/2"), q: 0}],
    ),
    mutants=[
        Mutant("1 − q is not squared", {(1 - q) ** 2: 1 - q}),
        Mutant("no factor (1 − q)²", {(1 - q) ** 2: 1}),
    ],
)

SECTION = Section(
    "Concentration (Lemmas 3.2 and 3.4, Appendices B, E and F)",
    [
        ville,
        maximal,
        contracting,
        *sums.CLAIMS,
        chernoff,
        chernoff_exponent,
        *mgf.CLAIMS,
        contraction,
        shrinkage,
        paley_zygmund,
    ],
)
