"""Lemmas 4.2 to 4.6: over an epoch, the chain dominates a process with Gaussian steps."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from hypothesis import strategies as st

from prtheory.claims import (
    OURS,
    RECONSTRUCTED,
    Claim,
    Inequality,
    Mutant,
    Property,
    Section,
    Simulated,
)
from prtheory.claims.quantities import Quantity, chance, gap
from prtheory.formula import Expr, log, sqrt, variables
from prtheory.probability import (
    SHEVTSOVA,
    Kernel,
    Law,
    dominance_gap,
)
from prtheory.probability.strategies import kernels, nearby_kernels
from prtheory.simulate import simulate

from . import berry_esseen
from .berry_esseen import C_BE, MU_MAX, B, batch_sums, mu_max
from .epoch import epoch, epoch_length
from .notation import NAMES, Array, beta_bar, d, half, r, s, sigma2

C, K, L, P, Y, g, g_2, k, m, n, x, s_B, s_Q = variables("C K L P Y g g_2 k m n x s_B s_Q")
Delta, delta, delta_k, kappa, sigma_B = variables("Delta delta delta_k kappa sigma_B")

KAPPA = 0.166
#: How far s moves in an epoch, and how far it strays from the batch update, up to constants.
MOVEMENT = B / d * (abs(s) + sqrt(log(d) / B))
THRESHOLD = B**2 * log(d) / d**2 * (abs(s) + sqrt(log(d) / B))
INFERRED = (
    "The displayed threshold is lost. We infer ε(s) = C(B² log d/d²)(|s| + √(log d/B)) from the "
    "end of the proof of Lemma 4.3."
)
_NO_THRESHOLD = (
    "The check has no soft threshold. Thresholding only shrinks the right side, so the statement "
    "with any threshold follows, and nothing here rests on the inferred one."
)


def _case(dimension: int, start: Any, radius: Any = 1, **more: Any) -> dict[Any, Any]:
    return {d: dimension, B: epoch_length(dimension), r: radius, s: start, **more}


#: The paper's 1/d² can be resolved by simulation only in low dimension.
_LEVELS = [
    *(_case(size, start, delta=Fraction(1, size**2)) for size in (16, 32) for start in (0, half)),
    *(_case(1000, start, delta=Fraction(1, 20)) for start in (0, half)),
]


def _rarely(distance: Expr, bound: Expr, about: str) -> Simulated:
    """With 60/δ runs, up to 15 failures pass. At the listed cases fewer than 1 is expected."""
    return Simulated(
        P <= delta,
        _LEVELS,
        about=f"an epoch of B steps from the state with radius r and correlation s, {about}",
        where={P: chance(distance > bound)},
        draw=epoch,
        variables=[s_B, Delta, s_Q],
        runs=60 / delta,
    )


movement = Claim(
    "epoch.movement",
    title="s moves little in an epoch",
    source="Lemma 4.2",
    provenance=RECONSTRUCTED,
    uses=["bernstein.maximal", "sums.gronwall", "mgf.bounds", "drift.slope-bound"],
    statement=_rarely(Delta, C * MOVEMENT, "in which s strays from its start by at most Delta"),
    constants={C: 4},
    note="The paper's failure probability 1/d² is checked at d = 16 and 32, and 1/20 at d = 1000.",
    mutants=[{C: 1.5}, Mutant("no fluctuation term", {abs(s) + sqrt(log(d) / B): abs(s)})],
)

batch = Claim(
    "epoch.batch",
    title="An epoch is close to one batch update",
    source="Lemma 4.3",
    provenance=RECONSTRUCTED,
    uses=[movement, "chernoff.adapted"],
    statement=_rarely(
        abs(s_B - s_Q), C * THRESHOLD, "and the batch update Q with the same measurements"
    ),
    constants={C: 2},
    note=f"{INFERRED} The failure probability 1/d² is checked at d = 16 and 32, and 1/20 at "
    "d = 1000.",
    mutants=[{C: 0.4}],
)

slope = Claim(
    "comparison.slope",
    title="κ = 0.166 is a valid slope on D(1/2, 0.1)",
    source="(4.9)",
    provenance=OURS,
    uses=["drift.beta", "drift.odd"],
    statement=Inequality(
        beta_bar >= kappa * s, on={r: (sqrt(0.9), sqrt(1.1)), s: (0, half)}, names=NAMES
    ),
    constants={kappa: KAPPA},
    mutants=[{kappa: 0.167}],
)


def _with_normals(
    rng: np.random.Generator, n: int, r: float, s: float, d: float, B: float, k: float
) -> Sequence[Array]:
    seed = int(rng.integers(2**63))
    runs = simulate(
        d=int(d), runs=n, start=(r * r, s), until=[], max_steps=int(k * B), seed=seed, jobs=1
    )
    return [runs.final.s, *rng.standard_normal((2, n))]


def _dominates(other: Expr, cases: list[dict[Any, Any]]) -> Simulated:
    """s² after k epochs dominates the square of a formula in two standard normals.

    The DKW bands add 7/√n to the gap, and the same inequality bounds the sampling error by as
    much again. So each case has n with 14/√n below what the true gap leaves of kδ.
    """
    return Simulated(
        delta_k <= k * delta,
        cases,
        about="the correlation Y after k epochs of B steps from the state with radius r and "
        "correlation s, in n or more runs, and independent standard normals g",
        where={
            sigma_B: sqrt(B * sigma2) / d,
            delta: 1 / d**2 + 2 * C_BE * mu_max / sqrt(B),
            delta_k: gap(Y**2, other**2),
        },
        names=NAMES,
        draw=_with_normals,
        variables=[Y, g, g_2],
        runs=n,
    )


one_epoch = Claim(
    "comparison.epoch",
    title="An epoch dominates a Gaussian step",
    source="Lemma 4.5",
    provenance=RECONSTRUCTED,
    uses=[batch, batch_sums, "dominance.squares", "dominance.kolmogorov", "dominance.transitivity"],
    statement=_dominates(
        s + B * beta_bar / d + sigma_B * g,
        [
            _case(300, 0, k=1, n=4400),
            _case(300, half, 0.95, k=1, n=8500),
            _case(300, half, 1.04, k=1, n=4800),
            _case(1000, 0, k=1, n=11500),
        ],
    ),
    constants={C_BE: SHEVTSOVA, mu_max: MU_MAX},
    note=f"{_NO_THRESHOLD} At these sizes δ is 0.13 to 0.22, so only a gross error would show.",
    mutants=[Mutant("five times the noise", {sigma_B * g: 5 * sigma_B * g})],
)

epochs = Claim(
    "comparison.epochs",
    title="Two epochs dominate two Gaussian steps",
    source="Lemma 4.6",
    provenance=RECONSTRUCTED,
    uses=[one_epoch, slope, "comparison.kernels", "dominance.gaussian-shift", "variance.bounds"],
    statement=_dominates(
        (1 + kappa * B / d) * sigma_B * g + sigma_B * g_2,
        [_case(1000, 0, k=2, n=2900)],
    ),
    constants={C_BE: SHEVTSOVA, mu_max: MU_MAX, kappa: KAPPA},
    note=f"{_NO_THRESHOLD} Here σ is held at its value at the saddle, and no run is stopped.",
    mutants=[{kappa: 20}],
)


def _run_gap(K: Kernel, L: Kernel, x: Fraction, k: int) -> Fraction:
    return dominance_gap(K.run(x, k), L.run(x, k))


_SINK, _STAY = Law.point(0), Law.point(1)

composition = Claim(
    "comparison.kernels",
    title="Errors add along monotone kernels",
    source="Lemma 4.6",
    provenance=RECONSTRUCTED,
    uses=["dominance.transitivity"],
    statement=Property(
        delta_k <= k * delta + (k - 1) * m,
        {
            L: kernels(monotone=True) | kernels(),
            K: lambda L: nearby_kernels(L) | kernels(),
            x: st.integers(0, 2),
            k: st.integers(2, 5),
        },
        about="Markov kernels K and L on the same finitely many real states",
        given=k >= 1,
        where={
            delta: Quantity(
                Kernel.gap,
                [K, L],
                "the least error with which each #1(y) dominates #2(y)",
                r"\min\left\{t : #1(y) \succeq_t #2(y) \text{ for all } y\right\}",
            ),
            m: Quantity(
                lambda L: L.monotonicity_gap,
                [L],
                "the same for #1(y) over #1(z), for all y >= z",
                r"\min\left\{t : #1(y) \succeq_t #1(z) \text{ for all } y \ge z\right\}",
            ),
            delta_k: Quantity(
                _run_gap,
                [K, L, x, k],
                "the same for #4 steps of #1 over #4 of #2, from #3",
                r"\min\left\{t : #1^#4(#3) \succeq_t #2^#4(#3)\right\}",
                probability=True,
            ),
        },
        witnesses=[
            {
                L: Kernel({0: _SINK, 1: _STAY}),
                K: Kernel({0: _SINK, 1: Law.bernoulli("99/100")}),
                x: 1,
                k: 2,
            },
            {
                L: Kernel({0: _STAY, 1: _SINK, 2: _SINK}),
                K: Kernel({0: _STAY, 1: _SINK, 2: _STAY}),
                x: 2,
                k: 2,
            },
        ],
    ),
    note="A monotone L has m = 0, which gives the paper's kδ. The term in m covers a kernel that "
    "is only nearly monotone. It stays tested, as a kernel is an arbitrary function of the state, "
    "and the calculus speaks only of formulas.",
    mutants=[
        Mutant("errors do not add up", {k * delta: delta}),
        Mutant("monotonicity is not needed", {(k - 1) * m: 0}),
    ],
)

SECTION = Section(
    "Comparison with a Gaussian process (§4)",
    [movement, batch, *berry_esseen.CLAIMS, slope, one_epoch, composition, epochs],
)
