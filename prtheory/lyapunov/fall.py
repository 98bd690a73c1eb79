"""Lower bounds on the fall d·E[X − X'] of a function X of the state, in the moments of a step."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import count
from math import factorial

from ..formula import Expr, Operand, derivative, formula, sqrt, var, variables
from ..model.terms import ONE, ZERO, minus
from ..symbolic.integrand import degree
from .algebra import NotCovered, above, h, is_zero, power, product, r, s, simplified, total, w
from .envelope import majorant
from .moments import ALPHA, BETA, Moments, Powers, vanishes_on_equator
from .shape import Slopes

r2, t = variables("r2 t")
#: The sign of s, which is either at s = 0. Charts give it a value.
side = var("side")
MAX_DEGREE = 8  #: of a polynomial, in r² and s
Term = tuple[Expr, Powers]  #: a coefficient, and the moment that it multiplies


@dataclass(frozen=True)
class Margin:
    """plain + over_s·w/s − loss, in r, s, w, h, `side` and the symbols of the moments.

    `over_s` is 0 on the equator, where that term counts as 0. `loss` is not negative.
    """

    plain: Expr = ZERO
    over_s: Expr = ZERO
    loss: Expr = ZERO

    def __add__(self, other: Margin | Operand) -> Margin:
        if not isinstance(other, Margin):
            other = Margin(formula(other))
        return Margin(
            total([self.plain, other.plain]),
            total([self.over_s, other.over_s]),
            total([self.loss, other.loss]),
        )

    def times(self, factor: Operand) -> Margin:
        """By a factor that is not negative."""
        return Margin(*(product(factor, part) for part in (self.plain, self.over_s, self.loss)))

    @property
    def net(self) -> Expr:
        return minus(self.plain, self.loss)


def error(signed: bool) -> Expr:
    """Ψ, the squared distance to x*, or else to the nearest vector with x*'s measurements."""
    return r**2 - 2 * (s if signed else abs(s)) + 1


def fall_of_error(signed: bool) -> Expr:
    """Ψ' is at most r'² − 2·side·s' + 1, with the side of s, and not of s'."""
    return 2 * product(ONE if signed else side, BETA.symbol) - ALPHA.symbol


def fall_of_polynomial(P: Expr, moments: Moments) -> Margin:
    terms = expansion(P, moments.model.space.complex)[1:]
    return _mean([(coefficient, powers) for powers, coefficient in terms], 1, moments)


def fall_of_product(P: Expr, f: Slopes, order: int, moments: Moments) -> Margin:
    """Of P·f, over (s² + q/d)^(−γ). P must not be negative at any state.

    f' is at most its Taylor polynomial in β with the top for the last coefficient. That is
    multiplied by P', which is a polynomial in the increments.
    """
    found = Margin()
    for n in range(order + 1):
        terms = [
            (product(Fraction(1, factorial(n)), coefficient), Powers(i, j + n, k))
            for (i, j, k), coefficient in expansion(P, moments.model.space.complex)
            if i + j + k + n
        ]
        found += _remainder(terms, f, n, moments) if n == order else _taylor(terms, f, n, moments)
    return found


def _taylor(terms: list[Term], f: Slopes, n: int, moments: Moments) -> Margin:
    """The terms with the n-th derivative of f in s, which is d^(n/2)·F⁽ⁿ⁾."""
    exact, sizes = [], []
    for coefficient, powers in terms:
        steps = sum(powers) - 1 - n // 2  # An odd n takes another 1/2 from this power of h.
        if _is_exact(powers, steps, moments) and (
            n % 2 == 0
            or is_zero(coefficient.subs(s=0))
            or vanishes_on_equator(moments.model, powers)
        ):
            exact.append(product(power(h, steps), coefficient, powers.symbol))
        elif n % 2 and not steps:
            raise NotCovered(
                "A function of s*sqrt(d) needs a model whose β̄ is 0 on the equator. Use a "
                "polynomial V."
            )
        else:
            sizes.append(_size(coefficient, powers, steps - Fraction(n % 2, 2), moments))
    main = -product(f.values[n], total(exact))
    loss = product(f.sizes[n], 1 - w if n >= 2 else ONE, majorant(total(sizes), moments.least_d))
    return Margin(over_s=main, loss=loss) if n % 2 else Margin(plain=main, loss=loss)


def _remainder(terms: list[Term], f: Slopes, n: int, moments: Moments) -> Margin:
    """The terms with the top of the n-th derivative."""
    if not f.gamma:
        return _mean(terms, 1 + n // 2, moments).times(f.tops[n])
    if n < 4:
        raise NotCovered("A power of s² + q/d needs a bounded region.")
    # F⁗ ≤ top·q^(−γ) everywhere. Over (ξ² + q)^(−γ), that is top·(1 + ξ²/q)^γ, which is below its
    # tangent at ξ² = 15q. With the h of this term, h·ξ² = s², and h = (1 − w)·(h + s²/q).
    at_15 = formula(16) ** f.gamma
    level, slope = above(at_15 * (1 - f.gamma * 15 / 16)), above(at_15 * f.gamma / 16 / f.q)
    factor = level * (1 - w) * (moments.most_h + above(1 / f.q) * s**2) + slope * s**2
    return _mean(terms, 4, moments).times(product(f.tops[n], factor))


def fall_of_origin_term(moments: Moments) -> Margin:
    """Of −log r², for r > 0.

    With u = h·α/r², log(1 + u) ≥ u − u²/2 − |u|³/(3·min(1, 1 + u)). A step moves x along a, so
    1 + u is at least the squared sine of the angle between the two. The inverse of that has a
    fourth moment of at most 2⁴ if d ≥ 10.
    """
    update = moments.model.update
    if update.batch > 1 or update.decay is not ZERO or moments.least_d < 10:
        raise NotCovered("A term in log(r^2) needs d ≥ 10, and a step with no batch and no decay.")
    cubic = moments.norm("alpha", 4) ** 3
    found = _mean([(-ONE, ALPHA)], 1, moments).times(1 / r**2)
    found += _mean([(ONE, Powers(2, 0))], 1, moments).times(1 / (2 * r**4))
    return found + Margin(loss=above(Fraction(2, 3) * moments.most_h**2) * cubic / r**6)


def _mean(terms: list[Term], gained: int, moments: Moments) -> Margin:
    """−Σ coefficient·h^(i + j + k − gained)·E αⁱβʲγᵏ."""
    exact, sizes = [], []
    for coefficient, powers in terms:
        steps = sum(powers) - gained
        if _is_exact(powers, steps, moments):
            exact.append(product(power(h, steps), coefficient, powers.symbol))
        else:
            sizes.append(_size(coefficient, powers, Fraction(steps), moments))
    return Margin(-total(exact), loss=majorant(total(sizes), moments.least_d))


def _is_exact(powers: Powers, steps: int, moments: Moments) -> bool:
    """A term with h² is too small to be worth its closed form, unless d is."""
    return powers in moments.exact and (steps < 2 or moments.least_d < 1000)


def _size(coefficient: Expr, powers: Powers, exponent: Fraction, moments: Moments) -> Expr:
    step = above(formula(moments.most_h) ** exponent)
    return product(step, majorant(coefficient, moments.least_d), moments.size(powers))


def in_r2(P: Expr) -> Expr | None:
    """A polynomial in r² and s, in the variables r2 and s. None if it is not one."""
    if degree(P, ["r", "s"]) > 2 * MAX_DEGREE:
        return None
    found = simplified(P.subs(r=sqrt(r2)), r2)
    return found if degree(found, ["r2", "s"]) <= MAX_DEGREE else None


@cache
def expansion(P: Expr, complex: bool) -> list[tuple[Powers, Expr]]:
    """P' = Σ coefficient·(hα)ⁱ(hβ)ʲ(hγ)ᵏ. The first term is P."""
    whole = in_r2(P)
    if whole is not None and complex:  # |s'|² = (s + hβ)² + (hγ)²
        whole = simplified(whole.subs(s=sqrt(s**2 + t**2)))
    if whole is None or degree(whole, ["s", "t"]) > MAX_DEGREE:
        raise NotCovered(
            f"{P} must be a polynomial in r^2 and {'s^2' if complex else 's'}, of degree at most "
            f"{MAX_DEGREE}."
        )
    found = []
    for i, by_r2 in _taylor_coefficients(whole, r2):
        for j, by_s in _taylor_coefficients(by_r2, s):
            for k, by_t in _taylor_coefficients(by_s, t):
                coefficient = simplified(by_t.subs(r2=r**2, t=0, d=1 / h))
                if coefficient is not ZERO or not i + j + k:
                    found.append((Powers(i, j, k), coefficient))
    return found or [(Powers(0, 0), ZERO)]


def _taylor_coefficients(polynomial: Expr, x: Expr) -> Iterator[tuple[int, Expr]]:
    for n in count():
        if polynomial is ZERO:
            return
        yield n, polynomial
        polynomial = simplified(derivative(polynomial, x) / (n + 1))
