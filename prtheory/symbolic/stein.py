"""Gaussian expectations of polynomials times exp(−quadratic) times erf(linear).

The exponential only changes the covariance. Stein's lemma, E[x_i F] = Σ_j C_ij E[∂_j F], then
removes the polynomial one factor at a time, and E erf(a)erf(b) is an arcsine.
"""

from collections import defaultdict
from functools import cache
from typing import Any

import sympy as sp

from ..formula import Expr
from ..formula.bridge import from_sympy
from ..model import Design
from .angular import d, noise_moment, r, s
from .sectors import RANDOM, NoClosedForm, p, q, y, z

_X = (p, y)
_COVARIANCE = sp.Matrix([[r**2, s], [s, 1]])
Sum = dict[Any, Any]  #: a rational coefficient for each root or arcsine


def gaussian_expectation(integrand: Any, design: Design) -> Expr:
    if design == "sphere":
        raise NoClosedForm("on the sphere, it is not a polynomial between its kinks")
    integrand = sp.expand(integrand.rewrite(sp.erf))
    if not integrand.is_polynomial(z, q):
        raise NoClosedForm("it is not a polynomial in the noise")
    groups: dict[Any, Sum] = defaultdict(lambda: defaultdict(int))
    for (noise, l), f in sp.Poly(integrand, z, q).terms():
        # ‖a‖² acts on a Gaussian expectation as d plus Euler's operator.
        for i in range(l if design == "gaussian" else 0):
            f = f + (2 * i * f + p * f.diff(p) + y * f.diff(y)) / d
        for term in filter(None, sp.Add.make_args(sp.expand(f * noise_moment(noise)))):
            coefficient, rest = term.as_independent(*RANDOM, as_Add=False)
            number, constant = coefficient.as_independent(*coefficient.free_symbols, as_Add=False)
            for basis, value in _expect(*_parts(rest)).items():
                groups[constant][basis] += number * value
    return from_sympy(
        sp.Add(
            *(
                constant * sp.Add(*(sp.factor(value) * basis for basis, value in inner.items()))
                for constant, inner in groups.items()
            )
        )
    )


def _parts(term: Any) -> tuple[tuple[int, int], Any, tuple[Any, ...]]:
    """The powers of p and y, the exponent, and the arguments of erf."""
    powers, exponent, erfs = [0, 0], sp.S.Zero, []
    for factor in sp.Mul.make_args(term):
        base, n = factor.as_base_exp()
        if base == sp.E and _is_form(n, 2):
            exponent += n
        elif base in _X and n.is_Integer and n > 0:
            powers[_X.index(base)] += int(n)
        elif base.func == sp.erf and _is_form(base.args[0], 1) and n.is_Integer and n > 0:
            erfs += [base.args[0]] * int(n)
        elif factor != 1:
            raise NoClosedForm(f"it has the factor {from_sympy(factor)}")
    return (powers[0], powers[1]), exponent, tuple(erfs)


def _is_form(expr: Any, degree: int) -> bool:
    plain = expr.is_polynomial(*_X) and not expr.has(*set(RANDOM) - set(_X))
    return bool(plain and expr.as_poly(*_X).homogeneous_order() == degree)


@cache
def _tilted(exponent: Any) -> tuple[Any, Any]:
    """The covariance under the weight exp(exponent), and the mean of that weight."""
    a = -sp.hessian(exponent, _X)
    if not a.is_positive_semidefinite:
        raise NoClosedForm("its exponential may grow")
    stretch = sp.eye(2) + a * _COVARIANCE
    determinant = sp.expand(stretch.det())
    return (_COVARIANCE * stretch.adjugate() / determinant).applyfunc(
        sp.cancel
    ), determinant ** sp.Rational(-1, 2)


@cache
def _expect(powers: tuple[int, int], exponent: Any, erfs: tuple[Any, ...]) -> Sum:
    covariance, mass = _tilted(exponent)
    if (sum(powers) + len(erfs)) % 2:
        return {}
    if not any(powers):
        if len(erfs) > 2:
            raise NoClosedForm("it has a product of four erf")
        if not erfs:
            return {mass: 1}
        a, b = (sp.Matrix([form.diff(x) for x in _X]) for form in erfs)
        aa, ab, bb = (sp.factor(2 * (f.T * covariance * g)[0]) for f, g in ((a, a), (a, b), (b, b)))
        return {mass * sp.asin(ab / sp.sqrt(sp.factor((1 + aa) * (1 + bb)))): 2 / sp.pi}

    def lowered(powers: tuple[int, int], i: int) -> tuple[int, int]:
        return powers[0] - (i == 0), powers[1] - (i == 1)

    i = 0 if powers[0] else 1
    rest, total = lowered(powers, i), defaultdict[Any, Any](int)
    for j, x in enumerate(_X):
        terms = [(rest[j], _expect(lowered(rest, j), exponent, erfs))] if rest[j] else []
        for k, form in enumerate(erfs):
            after = _expect(rest, sp.expand(exponent - form**2), erfs[:k] + erfs[k + 1 :])
            terms.append((2 / sp.sqrt(sp.pi) * form.diff(x), after))
        for weight, expectation in terms:
            for basis, value in expectation.items():
                total[basis] += covariance[i, j] * weight * value
    return total
