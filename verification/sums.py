"""Appendix E: two bounds on recursively defined sums."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate

from hypothesis import strategies as st

from prtheory.calculus import induction
from prtheory.claims import RECONSTRUCTED, Claim, ForEveryProcess, Identity, Mutant, Property
from prtheory.claims.quantities import Quantity, ever
from prtheory.formula import maximum, variables
from prtheory.probability import Law, Process
from prtheory.probability.strategies import rationals

from .dominance import FEWER, LINE, RAY

R, S, T, W, X, q, t, w, x, rho, xi = variables("R S T W X q t w x rho xi")


def _largest(steps: Sequence[int], rho: Fraction) -> Fraction:
    return max(map(abs, accumulate(steps, lambda w, x: rho * w + x, initial=Fraction(0))))


_sequences = Property(
    W <= 2 * R,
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
        R: Quantity(
            _largest,
            [x, 1],
            "max |#1_1 + ... + #1_t|",
            r"\max_t \left|\sum_{i \le t} #1_i\right|",
        ),
    },
    witnesses=[{x: [1, -2], rho: 0}],
)

discounted = Claim(
    "sums.discounted",
    title="Discounted sums are at most twice the sums",
    source="Lemma E.1",
    provenance=RECONSTRUCTED,
    statement=ForEveryProcess(
        ever(abs(W) > 2 * R) <= 0,
        {X: LINE},
        state={W: (0, rho * W + X), S: (0, S + X), R: (0, maximum(R, abs(S + X)))},
        on={rho: (0, 1)},
        by=[induction([abs(S) <= R, abs(S - W) <= R])],
        witnesses=[{X: Process([Law.point(1), Law.point(-2)], 2), rho: 0}],
        examples=FEWER,
    ),
    second_opinion=_sequences,
    note="R is the largest |S| so far. Every sequence of numbers is such a process.",
    mutants=[Mutant("1.5 for 2", {2 * R: 1.5 * R})],
)

discounted_step = Claim(
    "sums.discounted-step",
    title="The difference of the two is an average",
    source="Lemma E.1",
    provenance=RECONSTRUCTED,
    statement=Identity(
        (S + x) - (rho * W + x),
        rho * (S - W) + (1 - rho) * S,
        on={S: LINE, W: LINE, x: LINE, rho: (0, 1)},
    ),
    note="The next S − W is an average of the last S − W and the last S.",
    mutants=[Mutant("the weights are swapped", {rho * W: (1 - rho) * W})],
)


def _total(shares: Sequence[Fraction], rho: Fraction, xi: Fraction) -> Fraction:
    total = Fraction(0)
    for share in shares:
        total += share * rho * (xi + total)
    return total


_growth = xi * ((1 + rho) ** t - 1)
_shares = Property(
    T <= _growth,
    {
        w: st.lists(rationals(0, 1, denominator=4), min_size=1, max_size=6),
        rho: rationals("1/12", 2),
        xi: rationals("1/2", 3, denominator=2),
    },
    about="finite sequences w of numbers from 0 to 1",
    given=[rho >= 0, xi >= 0],
    where={
        t: Quantity(len, [w], "the length of #1"),
        T: Quantity(
            _total,
            [w, rho, xi],
            "the sum of all x_i = #1_i*#2*(#3 + x_0 + ... + x_(i-1))",
        ),
    },
    witnesses=[{w: [1, 1], rho: 1, xi: 1}],
)

gronwall = Claim(
    "sums.gronwall",
    title="A discrete Grönwall inequality",
    source="Lemma E.2",
    provenance=RECONSTRUCTED,
    statement=ForEveryProcess(
        ever(T > _growth) <= 0,
        {X: RAY},
        state={T: (0, T + X), t: (0, t + 1)},
        on={rho: RAY, xi: RAY},
        given=X <= rho * (xi + T),
        by=[induction(T <= _growth)],
        witnesses=[{X: Process([Law.point(1), Law.point(2)], 2), rho: 1, xi: 1}],
        examples=FEWER,
    ),
    second_opinion=_shares,
    mutants=[Mutant("no compounding", {(1 + rho) ** t - 1: t * rho})],
)

gronwall_step = Claim(
    "sums.gronwall-step",
    title="Its step of induction",
    source="Lemma E.2",
    provenance=RECONSTRUCTED,
    statement=Identity(
        xi * ((1 + rho) * q - 1) - (T + x),
        (1 + rho) * (xi * (q - 1) - T) + (rho * (xi + T) - x),
        on={xi: RAY, rho: RAY, q: RAY, T: RAY, x: RAY},
    ),
    note="With q = (1 + ρ)ᵗ, the sum so far T and the next term x, the left side is the next "
    "slack. Both terms on the right are non-negative, by induction and by hypothesis.",
    mutants=[Mutant("no compounding", {(1 + rho) * q: q + rho})],
)

CLAIMS = [discounted, discounted_step, gronwall, gronwall_step]
