"""Lemma B.1: bounds on the moment-generating functions of α and β."""

from functools import partial

from hypothesis import strategies as st

from prtheory.claims import OURS, RECONSTRUCTED, All, Claim, Inequality, Mutant, Property, Quantity
from prtheory.formula import Expr, log, variables
from prtheory.probability.strategies import (
    rationals,
)

from . import one_step
from .drift import MGF
from .notation import alpha, beta, d, r, s

L, l, x = variables("L l x")


def _mgf_bound(name: Expr, h: one_step.Shape) -> Property:
    V_X, K_X = _CONSTANTS[name]
    return Property(
        L <= l**2 * V_X / (2 * (1 - K_X * abs(l))),
        {
            r: rationals("1/12", 3),
            s: lambda r: rationals(-r, r),
            d: st.sampled_from([1000, 2, 3, 5, 10, 100]),
            x: rationals("-0.95", "0.95", denominator=20).filter(bool),
        },
        about="a state with radius r and correlation s, in dimension d",
        given=[abs(s) <= r, abs(x) < 1],
        where={
            l: x / MGF[name][1],
            L: Quantity(
                partial(one_step.log_mgf, h),
                [r, s, d, l],
                f"log E exp(l*({name} - E {name}))",
                rf"\log \mathbb{{E}}\, e^{{l(\{name} - \bar\{name})}}",
            ),
        },
        witnesses=[{r: "1/12", s: 0, d: 1000, x: share} for share in ("1/20", "9/10")],
        examples=(40, 400, 4000),
    )


V_alpha, K_alpha, V_beta, K_beta = variables("V_alpha K_alpha V_beta K_beta")
_CONSTANTS = {alpha: (V_alpha, K_alpha), beta: (V_beta, K_beta)}

bounds = Claim(
    "mgf.bounds",
    title="Moment-generating bounds for α and β",
    source="Lemma B.1",
    provenance=RECONSTRUCTED,
    uses=["state.markov", "mgf.chi-square"],
    statement=All([_mgf_bound(alpha, one_step.alpha), _mgf_bound(beta, one_step.beta)]),
    constants={
        symbol: value
        for name in (alpha, beta)
        for symbol, value in zip(_CONSTANTS[name], MGF[name], strict=True)
    },
    note="Each value is a certified sum of the series of moments. The bound for α is sharp as "
    "l → 0 and d → ∞; the one for β is not. It stays tested, as the proof compares the sphere "
    "with the Gaussian in convex order, for which the calculus has no rule.",
    on_paper="For every state and d: α and β are 2-homogeneous in a, so a Gaussian a dominates "
    "the sphere in convex order. Then α is a sum of two weighted χ² variables, and |β| is at most "
    "1 + r times a χ² with two degrees of freedom, which gives Bernstein's moment condition.",
    mutants=[
        Mutant("V for α is a quarter less", {V_alpha: 0.75 * V_alpha}),
        Mutant("α is sub-Gaussian", {K_alpha: 0}),
        Mutant("V for β is a tenth of it", {V_beta: V_beta / 10}),
    ],
)

chi_square = Claim(
    "mgf.chi-square",
    title="The moment-generating bound of a χ² term",
    source="Lemma B.1",
    provenance=OURS,
    statement=Inequality(
        -log(1 - 2 * x) / 2 - x <= x**2 / (1 - 2 * abs(x)),
        on={x: (-0.5, 0.5)},
        given=[2 * x < 1, 2 * x > -1],
    ),
    note="The left side is log E exp(x(g² − 1)) for a standard normal g.",
    mutants=[Mutant("0.99 of the bound", {x**2: 0.99 * x**2})],
)


CLAIMS = [bounds, chi_square]
