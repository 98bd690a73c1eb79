"""A suite on a result from outside the paper: Cantelli's inequality, and what it says of medians.

prtheory verify --suite examples/cantelli.py
pytest examples/test_cantelli.py
"""

from math import inf

from prtheory.claims import Claim, Identity, Mutant, Suite
from prtheory.claims.generated import Property
from prtheory.claims.quantities import Quantity, central_moment, chance, mean
from prtheory.formula import variables
from prtheory.probability import Law
from prtheory.probability.strategies import laws, rationals

X, a, m, median, p, u, v = variables("X a m median p u v")
bound = v / (v + a**2)

shift = Claim(
    "cantelli.shift",
    title="The best shift in Markov's inequality",
    statement=Identity(
        (v + u**2) / (a + u) ** 2,
        bound + (a * u - v) ** 2 / ((a + u) ** 2 * (v + a**2)),
        on={a: (0, inf), u: (0, inf), v: (0, inf)},
        given=[a > 0],
    ),
    on_paper="By Markov's inequality for (X − m + u)², the left side bounds P(X − m ≥ a). It is "
    "least at u = v/a.",
    mutants=[Mutant("the best shift is a/v", {a * u - v: v * u - a})],
)

cantelli = Claim(
    "cantelli.tail",
    title="Cantelli's inequality",
    uses=[shift],
    statement=Property(
        p <= bound,
        {X: laws(min_atoms=2), a: rationals("1/4", 6, denominator=4)},
        about="finite laws X",
        given=a > 0,
        where={m: mean(X), v: central_moment(X, 2), p: chance(X - m >= a)},
        witnesses=[{X: Law.uniform([-1, 1]), a: 1}],
    ),
    mutants=[
        Mutant("0.99 of the bound", {bound: 0.99 * bound}),
        Mutant("both tails at once", {X - m: abs(X - m)}),
    ],
)

# This one stores no witness, so Hypothesis has to find and shrink one for the mutant.
mean_and_median = Claim(
    "cantelli.median",
    title="A median lies within σ of the mean",
    uses=[cantelli],
    statement=Property(
        (median - m) ** 2 <= v,
        {X: laws(min_atoms=2)},
        about="finite laws X",
        where={
            m: mean(X),
            v: central_moment(X, 2),
            median: Quantity(lambda law: law.quantile("1/2"), [X], "the least median of #1"),
        },
    ),
    mutants=[Mutant("within σ/2", {v: v / 4})],
)

SUITE = Suite("Cantelli's inequality", [shift, cantelli, mean_and_median])
