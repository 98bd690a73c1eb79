"""Lemma 4.5: the Berry-Esseen bound, for finite laws and for batch sums of β."""

from hypothesis import strategies as st

from prtheory.claims import (
    OURS,
    RECONSTRUCTED,
    All,
    AtCases,
    Claim,
    Mutant,
    Property,
    Quantity,
    Unchecked,
)
from prtheory.formula import pi, sqrt, variables
from prtheory.probability import (
    ESSEEN,
    SHEVTSOVA,
    Law,
    berry_esseen,
    esseen_law,
)
from prtheory.probability.strategies import laws

from .epoch import epoch_length
from .notation import d, half, r, s
from .one_step import batch_distance, standard_moment

B, D, G, R, X, n, C_BE, C_E, gamma, mu, mu_max = variables("B D G R X n C_BE C_E gamma mu mu_max")

_ratio = Quantity(
    lambda X, n: berry_esseen(X, n).ratio,
    [X, n],
    "sup |F - Phi|*sigma^3*sqrt(#2)/E|#1 - E#1|^3, for the standardised sum of #2 copies of #1",
    r"\frac{\sigma^3 \sqrt{#2}}{\mathbb{E}|#1 - \mathbb{E}#1|^3} \sup |F_#2 - \Phi|",
)

theorem = Claim(
    "cited.berry-esseen",
    title="The Berry-Esseen theorem",
    source="Lemma 4.5",
    statement=Unchecked(
        "The standardised sum of n independent copies of X is within 0.4748·E|X − EX|³/(σ³√n) of "
        "the normal law, in Kolmogorov distance.",
        "The constant is from I. Shevtsova, On the absolute constants in the Berry-Esseen type "
        "inequalities for identically distributed summands, arXiv:1111.6554 (2011).",
        cited=True,
    ),
)

classical = Claim(
    "berry-esseen.bound",
    title="The Berry-Esseen bound",
    source="Lemma 4.5",
    provenance=RECONSTRUCTED,
    uses=[theorem],
    statement=Property(
        R <= C_BE,
        {X: laws(min_atoms=2, max_atoms=3), n: st.integers(1, 16)},
        about="finite laws X of positive variance, and standardised sums of n copies",
        where={R: _ratio},
        witnesses=[{X: Law.uniform([-1, 1]), n: 1}, {X: Law.bernoulli("2/5"), n: 6}],
    ),
    constants={C_BE: SHEVTSOVA},
    note="The constant is Shevtsova's. No law is known to pass Esseen's 0.409732, which is 0.863 "
    "of it. It stays tested, as the proof goes through characteristic functions, and is cited.",
    mutants=[{C_BE: 0.3}, {C_BE: 0.39}],
)

extremal = Claim(
    "berry-esseen.extremal",
    title="Sums of Esseen's law come close to 0.409732",
    source="Lemma 4.5",
    provenance=OURS,
    statement=AtCases(
        abs(R - C_E) <= 1 / (3 * n),
        [{X: esseen_law(), n: size} for size in (1, 3, 10, 30, 100, 300, 1000, 2000)],
        about="a Bernoulli law whose mean is close to 2 - sqrt(10)/2",
        where={R: _ratio},
        against=n,
    ),
    constants={C_E: ESSEEN},
    mutants=[Mutant("the limit is 1/√(2π)", {C_E: 1 / sqrt(2 * pi)}), {C_E: 0.41}],
)

_state = [r, s, d]
_mu = Quantity(
    standard_moment, _state, "E|β - β̄|^3/σ^3", r"\mathbb{E}|\beta - \bar\beta|^3 / \sigma^3"
)
_distance = Quantity(
    batch_distance,
    [*_state, B],
    "sup |F - Phi| for the standardised sum of B copies of β",
    r"\sup_x \left|\mathbb{P}\left(\frac{\sum_{k \le B} (\beta_k - \bar\beta)}{\sigma\sqrt{B}}"
    r" \le x\right) - \Phi(x)\right|",
)
_CORNERS = [(1, 0), (1, half), (0.95, 0), (0.95, half), (1.04, 0), (1.04, half)]
MU_MAX = 3.7

batch_sums = Claim(
    "berry-esseen.batch",
    title="Batch sums of β obey the bound",
    source="Lemma 4.5",
    provenance=RECONSTRUCTED,
    uses=[classical],
    statement=All(
        [
            AtCases(
                [D <= C_BE * mu / sqrt(B), mu <= mu_max],
                [
                    {d: size, B: epoch_length(size), r: r0, s: s0}
                    for size in (100, 1000)
                    for r0, s0 in _CORNERS
                ],
                where={mu: _mu, D: _distance},
            ),
            AtCases("3.6325 <= mu <= 3.6335", [{d: 10**9, r: 1, s: 0}], where={mu: _mu}),
        ]
    ),
    constants={C_BE: SHEVTSOVA, mu_max: MU_MAX},
    note="The law of β comes from quadrature, and its sums from an FFT. β has a density, so the "
    "bound is about 15 times too large, and far more so at s = 0. It stays tested, as both are in "
    "floating point.",
    mutants=[{C_BE: 0.025}, {mu_max: 3.6}],
)

_BATCHES = [4**j for j in range(1, 7)]

rate = Claim(
    "berry-esseen.rate",
    title="Their distance falls like 1/√B",
    source="Lemma 4.5",
    provenance=OURS,
    uses=[batch_sums],
    statement=All(
        [
            AtCases(
                [G / sqrt(B) <= D, D <= (G + 1 / B) / sqrt(B)],
                [{d: 10**4, r: 1, s: half, B: size} for size in _BATCHES],
                where={
                    gamma: Quantity(
                        lambda *state: standard_moment(*state, absolute=False),
                        _state,
                        "the skewness of β",
                        r"\mathbb{E}(\beta - \bar\beta)^3 / \sigma^3",
                    ),
                    G: gamma / (6 * sqrt(2 * pi)),
                    D: _distance,
                },
                against=B,
            ),
            AtCases(
                D <= 0.38 / B,
                [{d: 10**4, r: 1, s: 0, B: size} for size in _BATCHES[:5]],
                where={D: _distance},
            ),
        ]
    ),
    note="G/√B is the first term of Edgeworth's expansion. At s = 0 the law of β is symmetric, so "
    "that term vanishes and the distance falls like 1/B. It stays tested, as the distances "
    "come from quadrature and an FFT in floating point.",
    mutants=[
        Mutant("the rate is B^(−0.49)", {sqrt(B): B**0.49}),
        Mutant("the rate is B^(−0.51)", {sqrt(B): B**0.51}),
    ],
)

CLAIMS = [theorem, classical, extremal, batch_sums, rate]
