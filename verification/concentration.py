"""Concentration: Lemma F.2 and the Paley-Zygmund inequality, and the section that holds them."""

from fractions import Fraction

from hypothesis import strategies as st

from prtheory.calculus import Hint, have, let, pointwise, same_law
from prtheory.claims import RECONSTRUCTED, All, Claim, ForEveryLaw, Mutant, Section
from prtheory.claims.quantities import central_moment, chance, distance, indicator, mean
from prtheory.formula import Expr, variables
from prtheory.probability import Law, paley_zygmund_bound
from prtheory.probability.strategies import laws, rationals, symmetric_laws

from . import mgf, sums
from .dominance import LINE, RAY, soft, soft_name
from .martingales import chernoff, chernoff_exponent, contracting, maximal, ville

X, Z, c, h, n, q, x, y, epsilon = variables("X Z c h n q x y epsilon")


def lowers_moments(U: Expr, centre: Expr, *orders: int) -> list[Hint]:
    """Steps that bound some even central moments of ρ_ε(U), if U has the mean `centre`.

    What the threshold takes from U, less its mean, has the sign of ρ_ε(U). So the tangent of the
    power at ρ_ε(U) = 0 may stand for every other tangent.
    """
    rho = soft(U, epsilon)
    taken = U - centre - (rho - mean(rho))
    steps = [pointwise((U - rho <= epsilon) & (rho - U <= epsilon)), have(rho * taken >= 0)]
    for k in orders:
        tangent = (y - n) ** k <= (y - n + h) ** k + k * n ** (k - 1) * h
        at = {y: rho, n: mean(rho), h: taken}
        steps += [
            have((y * h < 0) | tangent, on=dict.fromkeys(at, LINE), at=at),
            have(tangent.subs(at)),
            pointwise(tangent.subs(at)),
        ]
    return steps


_rho = soft(X, epsilon)
_thresholds = rationals(0, 4, denominator=4)

contraction = Claim(
    "threshold.moments",
    title="Thresholding lowers central moments",
    source="Lemma F.2",
    provenance=RECONSTRUCTED,
    statement=All(
        [
            ForEveryLaw(
                central_moment(_rho, k) <= central_moment(X, k),
                {X: LINE},
                on={epsilon: RAY},
                by=lowers_moments(X, mean(X), k),
                names=[soft_name(X)],
                over={X: laws(min_atoms=2), epsilon: _thresholds},
                witnesses=[
                    {X: Law.uniform([2, 3]), epsilon: 1},
                    {X: Law.uniform([-2, 2]), epsilon: 1},
                ],
            )
            for k in (4, 2)
        ]
    ),
    mutants=[
        Mutant("the threshold pushes outward", {_rho: soft(X, -epsilon)}),
        Mutant(
            "the fourth moment falls by 1%", {central_moment(X, 4): 0.99 * central_moment(X, 4)}
        ),
    ],
)

_mirrored = 2 * mean(X) - X
_both = _rho + soft(_mirrored, epsilon)

shrinkage = Claim(
    "threshold.mean",
    title="It shrinks the mean of a symmetric law",
    source="Lemma F.2",
    provenance=RECONSTRUCTED,
    statement=ForEveryLaw(
        abs(mean(_rho)) <= abs(mean(X)),
        {X: LINE},
        on={epsilon: RAY},
        given=distance(X, _mirrored) <= 0,
        by=[
            same_law(distance(X, _mirrored), x, soft(x, epsilon)),
            pointwise((_both <= 2 * abs(mean(X))) & (-_both <= 2 * abs(mean(X)))),
        ],
        names=[soft_name(X)],
        over={X: symmetric_laws(), epsilon: _thresholds},
        witnesses=[
            {X: Law.uniform([-1, 3]), epsilon: 1},
            {X: Law({-1: "2/3", 2: "1/3"}), epsilon: 1},
        ],
    ),
    mutants=[Mutant("the law need not be symmetric", {"given": [], "over": None})],
)


def _shares(Z: Law) -> st.SearchStrategy[Fraction]:
    """Values of q. The worst ones put q·EZ on an atom."""
    on_atoms = [value / Z.mean for value in Z.values if value < Z.mean]
    return st.sampled_from(on_atoms) | rationals(0, 1)


_m, _m_2 = mean(Z), mean(Z**2)

paley_zygmund = Claim(
    "small-ball.paley-zygmund",
    title="The Paley-Zygmund inequality",
    source="§5",
    provenance=RECONSTRUCTED,
    statement=ForEveryLaw(
        chance(Z > q * _m) >= paley_zygmund_bound(q, _m, _m_2),
        {Z: RAY},
        on={q: (0, 1)},
        given=_m > 0,
        by=[
            pointwise(Z**2 >= 2 * _m * Z - _m**2),
            have(_m_2 > 0),
            let(c, (1 - q) * _m / _m_2),
            have(c >= 0),
            pointwise(indicator(Z > q * _m) >= 2 * c * (Z - q * _m) - c**2 * Z**2),
        ],
        over={Z: laws(0, 12, min_atoms=2, max_atoms=3, max_weight=40), q: _shares},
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
