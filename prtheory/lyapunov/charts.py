"""The lower bound on the drift in coordinates that make all states and all d a few compact boxes.

With s = r·sin φ and h = 1/d, F(x) enters through x·F'(x), F''(x) and x·F'''(x). These are written
in w = x²/(x² + q), for a number q. The odd moments of β enter divided by s, which brings in
z = 1/r and κ = φ/sin φ. κ is a polynomial plus eps·φ⁸.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from math import factorial, inf

import numpy as np

from ..certify.kernel.goal import conditions
from ..certify.kernel.problem import Problem
from ..certify.region import Ranges, as_problem
from ..errors import InputError
from ..formula import Expr, Relation, cos, derivative, evaluate, pi, sin, sqrt, variables
from ..formula.tree import folded, walk
from ..model import Model
from ..symbolic import derive, monomial
from ..symbolic.integrand import degree
from .candidate import ONE, ZERO, Candidate, h, nth_derivative, product, r, s, simplified, total, x

phi, w, z, u, eps, c, n, theta, kappa = variables("phi w z u eps c n theta kappa")
INNER, OUTER = Fraction(1, 4), 2  #: the radii at which the charts meet

_SERIES = 1 + phi**2 * (Fraction(1, 6) + phi**2 * (Fraction(7, 360) + phi**2 * Fraction(31, 15120)))
KAPPA = _SERIES + eps * phi**8
EPS, EXACT_EPS = (0.0002, 0.00029), (phi / sin(phi) - _SERIES) / phi**8
#: On [0, π/2], φ = κ·sin φ for some eps in its range.
KAPPA_LEMMA = as_problem(
    [KAPPA.subs(eps=EPS[0]) * sin(phi) <= phi, phi <= KAPPA.subs(eps=EPS[1]) * sin(phi)],
    {phi: (0, pi / 2)},
)


def compact(V: Candidate, j: int, q: int) -> Expr:
    """x·F⁽ʲ⁾(x) for odd j, or F⁽ʲ⁾(x) for even j, in w."""
    parts = (x ** (j % 2) * nth_derivative(slope, x, j - 1) for slope in V.slopes)
    return total(simplified(part.subs(x=sqrt(q * w / (1 - w))), w, 1 - w) for part in parts)


@cache
def scale_of(V: Candidate) -> int:
    """The q for which F's terms are closest to polynomials in w, and so easiest to enclose."""

    def stretch(q: int) -> float:
        at = {"w": np.array([0.0, 1.0])}
        ends = [
            abs(evaluate(fact.margin, **at) + 0 * at["w"]) for fact in conditions(compact(V, 2, q))
        ]
        return round(max((end.max() / max(end.min(), 1e-9) for end in ends), default=1), 6)

    return min((2, 1, 3, 4, 6, 8, 12, 16, 32), key=stretch)


def _without_angles(expr: Expr) -> dict[Expr, Expr]:
    """Each sine and cosine of a whole multiple of θ in a formula, in c = cos θ and n = sin θ."""
    found = {}
    for node in walk(expr):
        if node.op in ("sin", "cos") and node.variables == {"theta"}:
            k = simplified(node.args[0] / theta)
            if k.op == "num" and k.value.denominator == 1:
                cosine, sine, turn = ONE, ZERO, n if k.value > 0 else -n
                for _ in range(abs(int(k.value))):
                    cosine, sine = cosine * c - sine * turn, sine * c + cosine * turn
                found[node] = sine if node.op == "sin" else cosine
    return found


@cache
def moment(model: Model, i: int, j: int, over_s: bool) -> Expr:
    """E αⁱβʲ, or that over s, in r, z, h, φ, c = sin φ and n = cos φ."""
    tidy = derive(model).expect(monomial(i, j)).tidy
    angle = kappa * c if over_s else phi
    found = tidy.subs({**_without_angles(tidy), theta: pi / 2 - angle, s: r * c, "d": 1 / h})
    if not over_s:
        found = simplified(found)
    else:  # (N₀ + r·N₁)/r = N₀·z + N₁
        top = simplified(found / c)
        first = simplified(top.subs(r=0))
        found = total([product(first, z), simplified((top - first) / r)])
    if degree(found, ["r", "c", "n"]) > 64:
        raise InputError(
            "With terms that are not polynomials, the model's moments must be polynomials in r, "
            "cos θ, sin θ and θ, and its odd moments must vanish at s = 0. Use a polynomial V."
        )
    return found


def terms(model: Model, V: Candidate, order: int, top: Expr, q: int) -> list[tuple[Expr, Expr]]:
    """`Candidate.taylor_terms` in these coordinates, each as a factor in w and h, and the rest."""
    found = [
        (ONE, product(k.subs(s=r * c), moment(model, *ij, False))) for k, ij in V.exact_terms()
    ]
    for j in range(1, order + 1):
        factor = product(h if j > 2 else ONE, top if j == order else compact(V, j, q))
        if factor is not ZERO:
            found.append((factor, Fraction(-1, factorial(j)) * moment(model, 0, j, j % 2 == 1)))
    return found


def _finished(expr: Expr) -> Expr:
    return folded(expr.subs(c=sin(phi), n=cos(phi), kappa=KAPPA))


@dataclass(frozen=True)
class Charts:
    """Lower bounds on d·E[V − V'], from the tops of F⁽²⁾ and F⁽⁴⁾."""

    model: Model
    V: Candidate
    tops: dict[int, Expr]
    q: int

    def _terms(self, order: int) -> list[tuple[Expr, Expr]]:
        return terms(self.model, self.V, order, self.tops[order], self.q)

    @property
    def near(self) -> Expr:
        """To third order, with z for 1/r."""
        whole = total(product(*term) for term in self._terms(4))
        return _finished(whole)

    def far(self, power: int | None = None) -> tuple[Expr, int]:
        """To first order, in u = 1/r, and multiplied by the power of u that keeps it bounded."""
        found = self._terms(2)
        power = power or int(max([degree(m, ["r"]) for _, m in found], default=0))
        scaled = (product(k, simplified(m.subs(r=1 / u, z=u) * u**power)) for k, m in found)
        return _finished(total(scaled)), power

    def margins(self, rate: Expr, power: int | None = None) -> list[Expr]:
        """What must not be negative, in the order of `problems`. Each is linear in V and tops."""
        near, (far, power) = self.near, self.far(power)
        at_z = [near.subs(z=value) - rate for value in (1 / INNER, 1 / r)]
        rise = total(  # ∂/∂z, without the factor w that each of its terms has
            product(simplified(k / w), derivative(m, z))
            for k, m in self._terms(4)
            if "z" in m.variables
        )
        return [_finished(rise), *at_z, far - rate * u**power]

    def problems(self, rate: Expr, region: Sequence[Relation], least_d: int) -> dict[str, Problem]:
        """Inequalities that, with `KAPPA_LEMMA`, give the bound wherever r > 0 and s ≥ 0."""
        top = Fraction(1, least_d)
        sides = [side.subs({abs(s): s}).subs(s=r * sin(phi)) for side in region]
        beyond = [_times_power_of_u(side.margin.subs(r=1 / u)) >= 0 for side in sides]
        if self.V.smooth:  # from (1 − w)·s² = q·h·w
            sides.append((1 - w) * (r * sin(phi)) ** 2 <= self.q * top * w)
        places: dict[str, tuple[Ranges, list[Relation]]] = {
            f"the bound rises with 1/r for r ≤ {INNER}": ({r: (0, INNER)}, sides),
            f"0 < r ≤ {INNER}": ({r: (0, INNER)}, sides),
            f"{INNER} ≤ r ≤ {OUTER}": ({r: (INNER, OUTER)}, sides),
            f"r ≥ {OUTER}": ({u: (0, Fraction(1, OUTER))}, beyond),
        }
        common: Ranges = {phi: (0, pi / 2), w: (0, 1), h: (0, top), eps: EPS}
        return {
            title: as_problem(margin >= 0, {**radial, **common}, given)
            for (title, (radial, given)), margin in zip(
                places.items(), self.margins(rate), strict=True
            )
        }


def _times_power_of_u(margin: Expr) -> Expr:
    """A margin in u > 0 with the same sign and no pole at u = 0, or 0, which asks for nothing."""
    cleared = (simplified(margin * u**power) for power in range(9))
    return next((each for each in cleared if degree(each, ["u"]) < inf), ZERO)
