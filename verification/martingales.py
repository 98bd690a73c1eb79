"""Ville's, Bernstein's and Chernoff's inequalities: Lemmas 3.2, 3.4 and F.1."""

from typing import Any

from hypothesis import strategies as st

from prtheory.calculus import have, induction, instance, let, supermartingale
from prtheory.claims import RECONSTRUCTED, Claim, ForEveryProcess, Inequality, Mutant
from prtheory.claims.quantities import ever, mean
from prtheory.formula import exp, log, minimum, variables
from prtheory.probability import Law, Process, bernstein_bound, bernstein_scale, chernoff_bound
from prtheory.probability.strategies import rationals

from . import martingale_cases as cases
from .dominance import FEWER, LINE, RAY
from .martingale_cases import COIN, W_0, K, M, X, epsilon, rho, theta, z

S, W, Z, a, b, l, l_0, t = variables("S W Z a b l l_0 t")

ville = Claim(
    "martingale.ville",
    title="Ville's inequality",
    source="§7, Lemma 3.2",
    provenance=RECONSTRUCTED,
    statement=ForEveryProcess(
        ever(Z >= z) <= 1 / z,
        {X: RAY},
        state={Z: (1, Z * X)},
        on={z: RAY},
        given=[z > 0, mean(X) <= 1],
        by=[supermartingale(Z / z, invariant=Z >= 0)],
        witnesses=[{X: Process(COIN + 1, 2), z: 4}, {X: Law.point(2), z: 2}],
        examples=FEWER,
    ),
    second_opinion=cases.ville,
    note="It is one step from the rule of optional stopping, which is taken on trust.",
    mutants=[
        Mutant("0.9 of the bound", {1 / z: 0.9 / z}),
        Mutant("the means may exceed 1", {"given": z > 0}),
    ],
)

_bound = bernstein_bound(epsilon, M, K)
_regimes = epsilon**2 / (4 * M * K**2), epsilon / (4 * K)
_crosses = ever((abs(S) >= epsilon) & (t <= M))
_exponent = l_0 * epsilon - l_0**2 * K**2 * M
_STEPS: dict[str, Any] = {
    "law": {X: LINE},
    "given": [epsilon > 0, M > 0, K > 0, mean(exp(l * X)) <= exp(l**2 * K**2)],
    "every": {l: (-1 / (2 * K), 1 / (2 * K))},
    "examples": FEWER,
}
_SIZES = {epsilon: RAY, M: RAY, K: RAY}
_by_exponentials = [
    let(
        l_0,
        minimum(epsilon / (2 * M * K**2), 1 / (2 * K)),
        such_that=[l_0 >= 0, l_0 <= 1 / (2 * K), _exponent >= minimum(*_regimes)],
    ),
    supermartingale(
        (exp(l_0 * (S - epsilon)) + exp(l_0 * (-S - epsilon))) * exp(l_0**2 * K**2 * (M - t)),
        of=_crosses,
        by=[instance({l: l_0}), instance({l: -l_0})],
    ),
    have(
        (a < b) | (exp(-a) <= exp(-b)),
        on={a: LINE, b: LINE},
        at={a: _exponent, b: minimum(*_regimes)},
    ),
]


def _walk(step: Law, steps: int, **more: Any) -> dict[Any, Any]:
    return {X: Process(step, steps), M: steps, K: bernstein_scale(step), **more}


maximal = Claim(
    "bernstein.maximal",
    title="The maximal Bernstein inequality",
    source="Lemma 3.2",
    provenance=RECONSTRUCTED,
    statement=ForEveryProcess(
        _crosses <= _bound,
        **_STEPS,
        state={S: (0, S + X), t: (0, t + 1)},
        on=_SIZES,
        by=_by_exponentials,
        witnesses=[
            _walk(Law({-1: "1/40", 0: "19/20", 1: "1/40"}), 1, epsilon=1),
            _walk(COIN, 1, epsilon=1),
            _walk(COIN, 30, epsilon=8),
        ],
    ),
    second_opinion=cases.maximal,
    mutants=[
        Mutant("no linear regime", {minimum(*_regimes): _regimes[0]}),
        Mutant("no quadratic regime", {minimum(*_regimes): _regimes[1]}),
        Mutant("no factor 2", {_bound: exp(-minimum(*_regimes))}),
    ],
)

_length = {M: lambda X: st.just(X.steps)}
_walks = {**cases.walks, **_length, K: lambda X: st.just(bernstein_scale(*X.laws))}
_strays = ever((abs(W) >= abs(W_0) + 2 * epsilon) & (t <= M))

contracting = Claim(
    "bernstein.contracting",
    title="The same bound for a contracting process",
    source="Lemma 3.4",
    provenance=RECONSTRUCTED,
    statement=ForEveryProcess(
        _strays <= _bound,
        **_STEPS,
        state={W: (W_0, rho * W + X), S: (0, S + X), t: (0, t + 1)},
        on={**_SIZES, rho: (0, 1), W_0: LINE},
        by=[
            *_by_exponentials,
            induction((t > M) | (abs(S - W) <= abs(W_0) + epsilon), until=_crosses),
        ],
        over={**_walks, rho: cases.rhos},
        witnesses=[
            _walk(COIN, 1, W_0=8, epsilon=3, rho=1),
            _walk(COIN, 4, W_0=1, epsilon=4, rho=2),
        ],
    ),
    second_opinion=cases.contracting,
    note="The bound loses a factor 4 in its exponent: the 2 of Lemma E.1 is attained by single "
    "paths, and not by likely ones. The prose asks for the moment-generating bound at "
    "0 < λ ≤ 1/2K; a two-sided tail needs it for both signs.",
    mutants=[
        Mutant("the start is forgotten", {abs(W_0) + 2 * epsilon: 2 * epsilon}),
        Mutant(
            "ρ may exceed 1",
            {
                "on": {**_SIZES, rho: (0, 2), W_0: LINE},
                "over": {**_walks, rho: rationals(0, 2, denominator=2)},
            },
        ),
    ],
)

_rate = (1 + epsilon) * log(1 + epsilon) - epsilon
_level = (1 + epsilon) * M * theta
_V = exp(log(1 + epsilon) * (S - _level) + epsilon * theta * (M - t))
_TRIALS = {epsilon: (0, 1), M: RAY, theta: (0, 1)}

chernoff = Claim(
    "chernoff.adapted",
    title="Chernoff's bound for adapted trials",
    source="Lemma F.1",
    provenance=RECONSTRUCTED,
    statement=ForEveryProcess(
        ever((S >= _level) & (t <= M)) <= chernoff_bound(epsilon, M, theta),
        {X: (0, 1)},
        state={S: (0, S + X), t: (0, t + 1)},
        on=_TRIALS,
        given=mean(X) <= theta,
        by=[
            supermartingale(
                _V,
                below=_V * exp(-epsilon * theta) * (1 + epsilon * X),
                by=[
                    have(exp(log(1 + epsilon) * X) <= 1 + epsilon * X),
                    have(1 + epsilon * mean(X) <= exp(epsilon * theta)),
                ],
            ),
            have(_rate >= epsilon**2 / 3),
            have(M * theta * _rate >= epsilon**2 * M * theta / 3),
            have(
                (a < b) | (exp(-a) <= exp(-b)),
                on={a: LINE, b: LINE},
                at={a: M * theta * _rate, b: epsilon**2 * M * theta / 3},
            ),
        ],
        over={**cases.trials, **_length, epsilon: rationals("1/12", 1)},
        witnesses=[
            {theta: 0.1, X: Law.bernoulli(0.1), M: 1, epsilon: 9},
            {theta: 0.1, X: Process(Law.bernoulli(0.1), 30), M: 30, epsilon: 1},
        ],
        examples=FEWER,
    ),
    second_opinion=cases.chernoff,
    note="A trial may take any value from 0 to 1.",
    mutants=[
        Mutant("no 3", {epsilon**2 * M * theta / 3: epsilon**2 * M * theta}),
        Mutant(
            "ε may exceed 1",
            {
                "on": {**_TRIALS, epsilon: (0, 9)},
                "over": {**cases.trials, **_length, epsilon: rationals(1, 9, denominator=1)},
            },
        ),
    ],
)

chernoff_exponent = Claim(
    "chernoff.exponent",
    title="Its exponent",
    source="Lemma F.1",
    provenance=RECONSTRUCTED,
    statement=Inequality(_rate >= epsilon**2 / 3, on={epsilon: (0, 1)}),
    mutants=[Mutant("2.58 for 3", {epsilon**2 / 3: epsilon**2 / 2.58})],
)
