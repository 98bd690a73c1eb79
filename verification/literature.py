"""Published results on other models, reproduced by the engine alone: `verify --suite literature`.

The formulas are restated in our notation, with ‖x*‖ = 1. They were not compared with the printed
pages, so all are marked as reconstructed.
"""

from prtheory import Model
from prtheory.claims import RECONSTRUCTED, Claim, Expectation, Name, Suite
from prtheory.formula import Expr, acos, asin, cos, formula, pi, sign, sin, sqrt, variables

r, s, p, y, alpha, beta, eta = variables("r s p y alpha beta eta")
theta = acos(s / r)

both = (1 + sign(p)) * (1 + sign(y)) / 4
arc_cosine = Claim(
    "kernels.arc-cosine",
    title="The arc-cosine kernels of order 0, 1 and 2",
    source="Cho and Saul, 2009",
    provenance=RECONSTRUCTED,
    statement=Expectation(
        Model.named("relu", design="gaussian"),
        {
            2 * both: (pi - theta) / pi,
            2 * both * p * y: r / pi * (sin(theta) + (pi - theta) * cos(theta)),
            2 * both * p**2 * y**2: r**2
            / pi
            * (3 * sin(theta) * cos(theta) + (pi - theta) * (1 + 2 * cos(theta) ** 2)),
        },
        names=[
            Name(theta, "θ", r"\theta"),
            Name(both, "1[p, y > 0]", r"\mathbf{1}_{p, y > 0}", spelled_out=False),
        ],
    ),
    mutants=[{pi - theta: theta}, {3 * sin(theta): 2 * sin(theta)}],
)


def C(a: Expr, b: Expr) -> Expr:
    """The covariance of two of the fields p and y."""
    return s if a is not b else r**2 if a is p else formula(1)


def I3(a: Expr, b: Expr, c: Expr) -> Expr:
    """E f'(a)·b·f(c), for f(x) = erf(x/√2)."""
    spread = (1 + C(a, a)) * (1 + C(c, c)) - C(a, c) ** 2
    return 2 / pi * (C(b, c) * (1 + C(a, a)) - C(a, b) * C(a, c)) / (sqrt(spread) * (1 + C(a, a)))


def I4(a: Expr, b: Expr) -> Expr:
    """E f'(p)²·f(a)·f(b)."""
    spread = 1 + 2 * r**2

    def tilted(a: Expr, b: Expr) -> Expr:
        return C(a, b) - 2 * C(p, a) * C(p, b) / spread

    return (
        4
        / (pi**2 * sqrt(spread))
        * asin(tilted(a, b) / sqrt((1 + tilted(a, a)) * (1 + tilted(b, b))))
    )


integrals = {
    "I₃(p, y, y)": I3(p, y, y),
    "I₃(p, y, p)": I3(p, y, p),
    "I₃(p, p, y)": I3(p, p, y),
    "I₃(p, p, p)": I3(p, p, p),
    "I₄(y, y)": I4(y, y),
    "I₄(p, y)": I4(p, y),
    "I₄(p, p)": I4(p, p),
}
one_neuron = Claim(
    "committee.one-neuron",
    title="The equations of motion of one erf neuron",
    source="Saad and Solla, 1995",
    provenance=RECONSTRUCTED,
    statement=Expectation(
        Model.named("erf", design="limit", eta=eta),
        {
            beta: eta * (I3(p, y, y) - I3(p, y, p)),
            alpha: 2 * eta * (I3(p, p, y) - I3(p, p, p))
            + eta**2 * (I4(y, y) - 2 * I4(p, y) + I4(p, p)),
        },
        names=[
            Name(x, name, name.replace("₃", "_3").replace("₄", "_4"))
            for name, x in integrals.items()
        ],
    ),
    mutants=[{2 * I4(p, y): I4(p, y)}, {I3(p, y, p): 0}],
    note="Their order parameters are R = s, Q = r² and T = 1, and their time is the step over d.",
)

error = r**2 - 2 * s + 1
kaczmarz = Claim(
    "kaczmarz.rate",
    title="Kaczmarz's method contracts by 1 − 1/d a step",
    source="Strohmer and Vershynin, 2009",
    provenance=RECONSTRUCTED,
    statement=Expectation(
        Model.named("linear"),
        {alpha - 2 * beta: -error},
        names=[Name(error, "‖x − x*‖²", r"\lVert x - x^* \rVert^2")],
    ),
    mutants=[{error: error / 2}],
    on_paper="One step changes ‖x − x*‖² by (α − 2β)/d. For isotropic rows the scaled condition "
    "number κ has κ² = d, so this is their rate 1 − 1/κ², attained.",
)

SUITE = Suite("Published results, reproduced by the engine", [arc_cosine, one_neuron, kaczmarz])
