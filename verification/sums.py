"""Appendix E: two bounds on recursively defined sums."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate
from math import inf

from hypothesis import strategies as st

from prtheory.claims import RECONSTRUCTED, Claim, Identity, Mutant, Property, Quantity
from prtheory.formula import variables
from prtheory.probability.strategies import (
    rationals,
)

S, T, W, n, q, w, x, rho, xi = variables("S T W n q w x rho xi")
REAL, POSITIVE = (-inf, inf), (0, inf)


def _largest(steps: Sequence[int], rho: Fraction) -> Fraction:
    return max(map(abs, accumulate(steps, lambda w, x: rho * w + x, initial=Fraction(0))))


discounted = Claim(
    "sums.discounted",
    title="Discounted sums are at most twice the sums",
    source="Lemma E.1",
    provenance=RECONSTRUCTED,
    uses=["sums.discounted-step"],
    statement=Property(
        W <= 2 * S,
        {x: st.lists(st.integers(-6, 6), min_size=1, max_size=6), rho: rationals(0, 1)},
        about="finite sequences x",
        given=[rho >= 0, rho <= 1],
        where={
            W: Quantity(
                _largest,
                [x, rho],
                "max |sum of #2^(t - i)*#1_i over i <= t|",
                r"\max_t \left|\sum_{i \le t} #2^{t-i} #1_i\right|",
            ),
            S: Quantity(
                _largest,
                [x, 1],
                "max |#1_1 + ... + #1_t|",
                r"\max_t \left|\sum_{i \le t} #1_i\right|",
            ),
        },
        witnesses=[{x: [1, -2], rho: 0}],
    ),
    mutants=[Mutant("1.5 for 2", {2 * S: 1.5 * S})],
)

discounted_step = Claim(
    "sums.discounted-step",
    title="Their difference stays within the sums",
    source="Lemma E.1",
    provenance=RECONSTRUCTED,
    statement=Identity(
        (S + x) - (rho * W + x),
        rho * (S - W) + (1 - rho) * S,
        on={S: REAL, W: REAL, x: REAL, rho: (0, 1)},
    ),
    on_paper="So the next S − W is an average of the last S − W and the last S. By induction "
    "|S_t − W_t| ≤ max |S_j|, and so |W_t| ≤ 2 max |S_j|.",
    mutants=[Mutant("the weights are swapped", {rho * W: (1 - rho) * W})],
)


def _total(shares: Sequence[Fraction], rho: Fraction, xi: Fraction) -> Fraction:
    total = Fraction(0)
    for share in shares:
        total += share * rho * (xi + total)
    return total


gronwall = Claim(
    "sums.gronwall",
    title="A discrete Grönwall inequality",
    source="Lemma E.2",
    provenance=RECONSTRUCTED,
    uses=["sums.gronwall-step"],
    statement=Property(
        T <= xi * ((1 + rho) ** n - 1),
        {
            w: st.lists(rationals(0, 1, denominator=4), min_size=1, max_size=6),
            rho: rationals("1/12", 2),
            xi: rationals("1/2", 3, denominator=2),
        },
        about="finite sequences w of numbers from 0 to 1",
        given=[rho >= 0, xi >= 0],
        where={
            n: Quantity(len, [w], "the length of #1"),
            T: Quantity(
                _total,
                [w, rho, xi],
                "the sum of all x_t = #1_t*#2*(#3 + x_0 + ... + x_(t-1))",
                r"\sum_{t < n} x_t, \quad x_t = #1_t\, #2 \left(#3 + \sum_{i < t} x_i\right)",
            ),
        },
        witnesses=[{w: [1, 1], rho: 1, xi: 1}],
    ),
    mutants=[Mutant("no compounding", {(1 + rho) ** n - 1: n * rho})],
)

gronwall_step = Claim(
    "sums.gronwall-step",
    title="Its step of induction",
    source="Lemma E.2",
    provenance=RECONSTRUCTED,
    statement=Identity(
        xi * ((1 + rho) * q - 1) - (T + x),
        (1 + rho) * (xi * (q - 1) - T) + (rho * (xi + T) - x),
        on={xi: POSITIVE, rho: POSITIVE, q: POSITIVE, T: POSITIVE, x: POSITIVE},
    ),
    on_paper="With q = (1 + ρ)ᵗ, the sum so far T and the next term x, the left side is the next "
    "slack. Both terms on the right are non-negative, by induction and by hypothesis.",
    mutants=[Mutant("no compounding", {(1 + rho) * q: q + rho})],
)

CLAIMS = [discounted, discounted_step, gronwall, gronwall_step]
