"""Section 5: the moments of the comparison process, and a small-ball bound from them."""

from fractions import Fraction
from math import inf
from typing import Any

from prtheory.calculus import have, pointwise, same_law
from prtheory.claims import (
    OURS,
    RECONSTRUCTED,
    All,
    AtCases,
    Claim,
    ForEveryLaw,
    Identity,
    Inequality,
    Mutant,
    Name,
    Property,
    Section,
    Unchecked,
)
from prtheory.claims.quantities import central_moment, chance, distance, mean
from prtheory.formula import Expr, equal, exp, log, maximum, sqrt, variables
from prtheory.probability import Law, normal_cdf, soft_moment
from prtheory.probability.strategies import laws, rationals

from .berry_esseen import B
from .comparison import INFERRED, KAPPA, THRESHOLD, kappa, sigma_B
from .concentration import lowers_moments
from .dominance import FEWER, LINE, RAY, soft, soft_name
from .notation import d, growth_rate, r, s, sigma2

D, S, b, g, m, x, epsilon = variables("D S b g m x epsilon")
_PLANE = {m: LINE, D: LINE}

expansion = Claim(
    "small-ball.expansion",
    title="The powers of a mean plus an increment",
    source="Lemma 5.1",
    provenance=RECONSTRUCTED,
    statement=All(
        [
            Identity((m + D) ** 2, m**2 + 2 * m * D + D**2, on=_PLANE),
            Identity(
                (m + D) ** 4 + 2 * D**2 * (m - D) ** 2,
                m**4 + 4 * m**3 * D + 8 * m**2 * D**2 + 3 * D**4,
                on=_PLANE,
            ),
        ]
    ),
    mutants=[Mutant("7 for 8", {8 * m**2: 7 * m**2})],
)

_m, _v, _mu = mean(S), central_moment(S, 2), central_moment(S, 4)
_D = S - _m

fourth = Claim(
    "small-ball.fourth-moment",
    title="The second and fourth moments from the central ones",
    source="Lemma 5.1",
    provenance=RECONSTRUCTED,
    statement=All(
        [
            ForEveryLaw(
                mean(S**4) <= _m**4 + 8 * _m**2 * _v + 3 * _mu,
                {S: LINE},
                by=[pointwise(S**4 <= _m**4 + 4 * _m**3 * _D + 8 * _m**2 * _D**2 + 3 * _D**4)],
                over={S: laws(min_atoms=2)},
                witnesses=[
                    {S: Law({1: "9/10", 3: "1/10"})},
                    {S: Law({0: "4/5", 1: "1/5"})},
                    {S: Law({4: "9/10", 6: "1/10"})},
                ],
            ),
            ForEveryLaw(
                equal(mean(S**2), _m**2 + _v),
                {S: LINE},
                by=[pointwise(equal(S**2, _m**2 + 2 * _m * _D + _D**2))],
                examples=FEWER,
            ),
        ]
    ),
    note="The paper takes for S the law of the next value given the past, and averages.",
    mutants=[Mutant("6 for 8", {8 * _m**2: 6 * _m**2}), Mutant("1 for 3", {3 * _mu: _mu})],
)


def _moment(k: int, text: str, tex: str, *, central: bool = False) -> Name:
    return Name(soft_moment(k, b, epsilon, central=central), text, tex, spelled_out=False)


_RHO = r"\rho_\epsilon(b + g)"
_NAMES = [
    _moment(1, "E[ρ_ε(b + g)]", rf"\mathbb{{E}}\,{_RHO}"),
    _moment(2, "Var[ρ_ε(b + g)]", rf"\operatorname{{Var}} {_RHO}", central=True),
    _moment(4, "μ₄[ρ_ε(b + g)]", rf"\mu_4\left({_RHO}\right)", central=True),
    _moment(4, "E[ρ_ε(b + g)⁴]", rf"\mathbb{{E}}\,{_RHO}^4"),
    Name(
        normal_cdf(b - epsilon) + normal_cdf(-b - epsilon),
        "P(|b + g| > ε)",
        r"\mathbb{P}(|b + g| > \epsilon)",
        spelled_out=False,
    ),
]
_mean, _variance, _central, _fourth, _survival = (name.expr for name in _NAMES)
_SCALING = "With X = b + σ_B·g, divide b and ε by σ_B."


def _gaussian(relation: object, witnesses: list[tuple[object, object]]) -> Property:
    return Property(
        relation,
        {b: rationals(-4, 4).filter(bool), epsilon: rationals("1/48", 3, denominator=48)},
        about="a standard normal g",
        given=epsilon >= 0,
        names=_NAMES,
        witnesses=[{b: centre, epsilon: width} for centre, width in witnesses],
        examples=(25, 250, 2500),
    )


_rho = soft(b + g, epsilon)
_outside = chance(abs(b + g) > epsilon)
_AROUND: dict[str, Any] = {
    "on": {b: LINE, epsilon: RAY},
    "names": [soft_name(b + g)],
    "examples": FEWER,
}
_LIKE_A_NORMAL = [equal(mean(g**2), 1), mean(g**4) <= 3]
_COIN = Law.uniform([-1, 1])


def _three_points(a: Fraction) -> Law:
    """Mean 0 and variance 1, on 0 and ±a."""
    return a * _COIN * Law.bernoulli(1 / a**2)


increments = Claim(
    "small-ball.increments",
    title="The variance of a thresholded Gaussian",
    source="Lemma 5.2",
    provenance=RECONSTRUCTED,
    statement=ForEveryLaw(
        [
            _outside**2 <= central_moment(_rho, 2),
            central_moment(_rho, 2) <= 1,
            central_moment(_rho, 4) <= 3,
        ],
        {g: LINE},
        **_AROUND,
        given=[equal(mean(g), 0), *_LIKE_A_NORMAL, _outside <= mean(g * _rho)],
        by=[
            *lowers_moments(b + g, b, 2, 4),
            pointwise((_rho - mean(_rho) - _outside * g) ** 2 >= 0),
        ],
        witnesses=[
            {g: _three_points(Fraction(3, 2)), b: 0, epsilon: "3/4"},
            {g: _three_points(Fraction(12, 7)), b: 0, epsilon: 0},
        ],
    ),
    second_opinion=_gaussian(
        [_survival**2 <= _variance, _variance <= 1, _central <= 3], [(0, 1), (5, 1)]
    ),
    on_paper="A standard normal g has these moments. It meets the last hypothesis with equality, "
    f"by Gaussian integration by parts. {_SCALING}",
    mutants=[
        Mutant("the probability is not squared", {_outside**2: _outside, _survival**2: _survival}),
        Mutant("2.9 for 3", {"claim": central_moment(_rho, 4) <= 2.9}),
    ],
)

_mirrored = soft(b + -g, epsilon)
_both = _rho + _mirrored

means = Claim(
    "small-ball.mean",
    title="Its mean and its fourth moment",
    source="Lemma 5.3, (5.9)",
    provenance=RECONSTRUCTED,
    statement=ForEveryLaw(
        [
            maximum(abs(b) - epsilon, 0) <= abs(mean(_rho)),
            abs(mean(_rho)) <= abs(b),
            mean(_rho**4) <= b**4 + 8 * b**2 + 9,
        ],
        {g: LINE},
        **_AROUND,
        given=[distance(g, -g) <= 0, *_LIKE_A_NORMAL],
        by=[
            same_law(distance(g, -g), x, soft(b + x, epsilon)),
            pointwise((_both <= 2 * abs(b)) & (-_both <= 2 * abs(b))),
            pointwise((2 * (b - epsilon) <= _both) & (_both <= 2 * (b + epsilon))),
            same_law(distance(g, -g), x, soft(b + x, epsilon) ** 4),
            *(
                have(soft(x, m) ** 4 <= x**4, on={x: LINE, m: RAY}, at={x: at, m: epsilon})
                for at in (b + g, b + -g)
            ),
            pointwise(_rho**4 + _mirrored**4 <= 2 * (b**4 + 6 * b**2 * g**2 + g**4)),
        ],
        witnesses=[{g: _COIN, b: 4, epsilon: 1}, {g: _COIN, b: 4, epsilon: 0}],
    ),
    second_opinion=_gaussian(
        [
            maximum(abs(b) - epsilon, 0) <= abs(_mean),
            abs(_mean) <= abs(b),
            _fourth <= b**4 + 8 * b**2 + 9,
        ],
        [(4, 1), (4, "1/100"), (1, "1/100")],
    ),
    on_paper=f"A standard normal g meets the hypotheses. {_SCALING} Then put b = Gŝ with "
    "G = 1 + κB/d, and average over ŝ: Eŝ'⁴ ≤ G⁴Eŝ⁴ + 8G²σ_B²Eŝ² + 9σ_B⁴, which is (5.9).",
    note="The constants 6 and 3 would do for 8 and 9, since |ρ_ε(X)| ≤ |X|.",
    mutants=[
        Mutant("the threshold costs only half", {abs(b) - epsilon: abs(b) - epsilon / 2}),
        Mutant("4 for 8", {8 * b**2: 4 * b**2}),
    ],
)

recursion = Claim(
    "small-ball.recursion",
    title="The second moment grows geometrically",
    source="Lemma 5.3, (5.8)",
    provenance=RECONSTRUCTED,
    uses=[fourth, increments, means],
    statement=Unchecked(
        "For large d, the second moment of the comparison process obeys a linear recursion from "
        "below, with nearly the same factor as if there were no threshold.",
        "The step is purely asymptotic: it needs the threshold to cost less than the drift gains, "
        "which with the inferred threshold happens only beyond any d that can be simulated. "
        "Theorem 4.1 is checked on the true chain instead.",
    ),
    asymptotic=True,
)

_loss = x**2 * exp(-x / 3)  # B log d/d for x = log d, with B not rounded
_LOSS = [Name(_loss, "loss(x)", r"\operatorname{loss}(x)")]

outward = Claim(
    "remark.asymptotic-device",
    title="The threshold beats the drift to d = 10^9.8",
    source="§5",
    provenance=OURS,
    uses=["comparison.slope"],
    statement=All(
        [
            Inequality(_loss > growth_rate, on={x: (log(2), 9.8 * log(10))}, names=_LOSS),
            Inequality(_loss > kappa, on={x: (log(2), 10.6 * log(10))}, names=_LOSS),
            Inequality(_loss < kappa, on={x: (10.7 * log(10), inf)}, names=_LOSS),
        ]
    ),
    constants={kappa: KAPPA},
    note=f"A remark, not an erratum. {INFERRED} With C = 1, the comparison process is drawn "
    "towards 0 for every d up to 10^9.8 even with the slope λ of the saddle, and up to 10^10.6 "
    "with the slope κ. It is an asymptotic device, so Theorem 4.1 is checked on the true chain.",
    on_paper="With x = log d, in one epoch the drift adds κ(B/d)|s| and the threshold takes away "
    "at least loss(x)·(B/d)|s|.",
    mutants=[Mutant("up to 10^9.9", {9.8 * log(10): 9.9 * log(10)}), {kappa: 0.16}],
)


def _stops(start: Expr | int) -> Expr:
    """P(ŝ' = 0) from ŝ = start."""
    centre, width = (1 + kappa * B / d) * start, THRESHOLD.subs(s=start)
    return normal_cdf((width - centre) / sigma_B) - normal_cdf((-width - centre) / sigma_B)


_rise = _stops(s) - _stops(0)

nearly_monotone = Claim(
    "remark.nearly-monotone",
    title="The comparison kernel is not quite monotone",
    source="Lemma D.6, second part",
    provenance=OURS,
    uses=["comparison.kernels"],
    statement=AtCases(
        [4e-8 <= _rise, _rise <= 6e-8],
        [{d: 10**12, B: 2_763_102_112, s: 4e-11}],
        where={sigma_B: sqrt(B * sigma2.subs({r: 1, s: 0})) / d},
        names=[
            Name(_stops(s), "P(ŝ' = 0 | ŝ = s)", r"\mathbb{P}(\hat s' = 0 \mid \hat s = s)", False),
            Name(_stops(0), "P(ŝ' = 0 | ŝ = 0)", r"\mathbb{P}(\hat s' = 0 \mid \hat s = 0)", False),
            Name(sigma2.subs({r: 1, s: 0}), "Var β(1, 0)", r"\operatorname{Var}\beta(1, 0)", False),
        ],
    ),
    constants={kappa: KAPPA},
    note="A remark, not an erratum. The step is ŝ' = ρ_ε(ŝ)[(1 + κB/d)ŝ + σ_B·g]. "
    f"{INFERRED} It grows with |s|, so with C = 1 a start a little "
    "further from 0 is a little more likely to be sent to 0. The rise at this point is far below "
    "the error δ ≈ 7·10⁻⁵ of an epoch, and comparison.kernels allows for such a term.",
    mutants=[Mutant("a constant threshold", {abs(s): 0})],
)

SECTION = Section(
    "The small-ball argument (§5)",
    [expansion, fourth, increments, means, recursion, outward, nearly_monotone],
)
