"""Second opinions on the lemmas about martingales: exact probabilities for long processes."""

from fractions import Fraction
from functools import cache

from hypothesis import strategies as st

from prtheory.claims import Property
from prtheory.claims.quantities import Quantity, crossing, length
from prtheory.formula import variables
from prtheory.probability import (
    Law,
    Process,
    bernstein_bound,
    bernstein_scale,
    chernoff_bound,
    ville_bound,
)
from prtheory.probability.strategies import (
    martingales,
    processes,
    rationals,
    supermartingale_factors,
)

K, M, P, W_0, X, m, z, epsilon, rho, theta = variables("K M P W_0 X m z epsilon rho theta")
COIN = Law.uniform([-1, 1])

_bound = bernstein_bound(epsilon, M, K)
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


maximal = Property(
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
)

walks = {
    X: martingales(4, max_steps=6, max_laws=2),
    W_0: st.integers(-12, 12),
    epsilon: lambda X: rationals(0, X.reach - 1).map(lambda below: (X.reach - below) / 2),
}
rhos = rationals(0, 1, denominator=4).map(lambda loss: 1 - loss)

contracting = Property(
    P <= _bound,
    {**walks, rho: rhos},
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
)

_largest_mean = Quantity(
    lambda X: max(law.mean for law in X.laws),
    [X],
    "the largest mean of #1_t given the past",
    r"\max_t \mathbb{E}_{t-1} #1_t",
)


@cache
def _trials(theta: Fraction) -> st.SearchStrategy[Process]:
    trial = rationals(0, 1, denominator=4).map(lambda loss: Law.bernoulli(theta * (1 - loss)))
    return processes(trial, max_steps=40, max_laws=2)


trials = {theta: rationals("1/20", "1/2", denominator=20), X: _trials}

chernoff = Property(
    P <= chernoff_bound(epsilon, M, theta),
    {**trials, epsilon: rationals("1/12", 1)},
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
)

ville = Property(
    P <= ville_bound(z),
    {X: supermartingale_factors(max_steps=4), z: rationals(1, 6, denominator=4)},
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
)
