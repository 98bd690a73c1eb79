"""Gaussian expectations of polynomials times exp(linear − quadratic) times erf(linear).

The exponential only changes the mean μ and the covariance C. Stein's lemma,
E[x_i F] = μ_i E[F] + Σ_j C_ij E[∂_j F], then removes the polynomial one factor at a time, and
E erf(a)erf(b) is an arcsine. Sines and cosines are exponentials of imaginary linear forms.
"""

from collections import defaultdict
from functools import cache
from typing import Any

import sympy as sp

from ...formula import Expr
from ...formula.bridge import from_sympy
from ...model import Design
from ..failures import NoClosedForm
from .symbols import RANDOM, d, expanded, factorised, p, q, r, s, y, z

_X = (p, y)
_COVARIANCE = sp.Matrix([[r**2, s], [s, 1]])
_WAVES = (sp.sin, sp.cos, sp.sinh, sp.cosh)
Sum = dict[Any, Any]  #: a rational coefficient for each root, exponential or arcsine


def is_transcendental(integrand: Any) -> bool:
    functions = integrand.atoms(sp.erf, sp.erfc, sp.exp, *_WAVES)
    exponents = (power.exp for power in integrand.atoms(sp.Pow))
    return any(part.has(*RANDOM) for part in (*functions, *exponents))


def gaussian_expectation(integrand: Any, design: Design) -> Expr:
    if not design.gaussian:
        raise NoClosedForm("on the sphere, it is not a polynomial between its kinks")
    groups: dict[Any, Sum] = defaultdict(lambda: defaultdict(int))
    for power, f in sp.collect(_in_exponentials(integrand), q, evaluate=False).items():
        l = sp.degree(power, q)
        # ‖a‖² acts on a Gaussian expectation as d plus Euler's operator.
        for i in range(l):
            f = f + (2 * i * f + p * f.diff(p) + y * f.diff(y)) / d
        for term in filter(None, sp.Add.make_args(expanded(f))):
            coefficient, rest = term.as_independent(*RANDOM, as_Add=False)
            rest, noise = rest.as_independent(z, as_Add=False)
            for part in filter(None, sp.Add.make_args(expanded(coefficient * _over_noise(noise)))):
                number, constant = part.as_independent(*part.free_symbols, as_Add=False)
                for basis, value in _expect(*_parts(rest)).items():
                    groups[constant][basis] += number * value
    total = sp.Add(
        *(
            constant * sp.Add(*(factorised(value) * basis for basis, value in inner.items()))
            for constant, inner in groups.items()
        )
    )
    return from_sympy(_real_part(total) if total.has(sp.I) else total)


def _in_exponentials(integrand: Any) -> Any:
    def is_exponential(f: Any) -> bool:
        return bool(f.exp.has(*RANDOM) if f.is_Pow else f.func in _WAVES and f.has(*RANDOM))

    def written_out(f: Any) -> Any:
        return sp.exp(f.exp * sp.log(f.base)) if f.is_Pow else f.rewrite(sp.exp, deep=False)

    found = expanded(integrand.rewrite(sp.erf).replace(is_exponential, written_out))
    if not found.is_polynomial(q):
        raise NoClosedForm("it is not a polynomial in ‖a‖²")
    return found


def _real_part(total: Any) -> Any:
    def by_euler(f: Any) -> Any:
        size, phase = _in_i(f.exp)
        return sp.exp(size) * (sp.cos(phase) + sp.I * sp.sin(phase))

    total = total.replace(lambda f: f.func == sp.exp and f.has(sp.I), by_euler)
    return sp.powsimp(_in_i(total)[0])


def _in_i(expr: Any) -> tuple[Any, Any]:
    """The a and b of a + ib, if i stands only as a factor of terms."""
    terms = sp.Add.make_args(expanded(expr, power_exp=False))
    real = sp.Add(*(term for term in terms if not term.has(sp.I)))
    imaginary = sp.Add(*(term / sp.I for term in terms if term.has(sp.I)))
    if imaginary.has(sp.I):
        raise NoClosedForm("its real part could not be taken")
    return real, imaginary


@cache
def _over_noise(f: Any) -> Any:
    """E zᵏ·exp(cz) is the k-th derivative of exp(c²/2)."""
    k, exponent = 0, sp.S.Zero
    for factor in sp.Mul.make_args(f):
        base, n = factor.as_base_exp()
        if base == z and n.is_Integer and n > 0:
            k += int(n)
        elif base == sp.E and not (n / z).has(*RANDOM):
            exponent += n
        elif factor != 1:
            raise NoClosedForm(f"it has the factor {_shown(factor)} in the noise")
    c = sp.Dummy()
    return sp.exp(c**2 / 2).diff(c, k).subs(c, expanded(exponent / z))


def _parts(term: Any) -> tuple[tuple[int, int], Any, tuple[Any, ...]]:
    """The powers of p and y, the exponent, and the arguments of erf."""
    powers, exponent, erfs = [0, 0], sp.S.Zero, []
    for factor in sp.Mul.make_args(term):
        base, n = factor.as_base_exp()
        if base == sp.E and (_is_form(n, 1) or _is_real_form(n, 2)):
            exponent += n
        elif base in _X and n.is_Integer and n > 0:
            powers[_X.index(base)] += int(n)
        elif base.func == sp.erf and _is_real_form(base.args[0], 1) and n.is_Integer and n > 0:
            erfs += [base.args[0]] * int(n)
        elif factor != 1:
            raise NoClosedForm(f"it has the factor {_shown(factor)}")
    return (powers[0], powers[1]), exponent, tuple(erfs)


def _shown(factor: Any) -> Expr:
    return from_sympy(factor.subs(sp.I, sp.Symbol("i")))


def _is_form(expr: Any, degree: int) -> bool:
    plain = expr.is_polynomial(*_X) and not expr.has(*set(RANDOM) - set(_X))
    return bool(plain and expr.as_poly(*_X).homogeneous_order() == degree)


def _is_real_form(expr: Any, degree: int) -> bool:
    return _is_form(expr, degree) and not expr.has(sp.I)


def _coefficients(form: Any) -> Any:
    """The vector of the linear part."""
    return sp.Matrix([form.diff(x).subs({p: 0, y: 0}) for x in _X])


@cache
def _tilted(exponent: Any) -> tuple[Any, Any, Any]:
    """The mean and the covariance under the weight exp(exponent), and the mean of that weight."""
    a, b = -sp.hessian(exponent, _X), _coefficients(exponent)
    if not a.is_positive_semidefinite:
        raise NoClosedForm("its exponential may grow")
    stretch = sp.eye(2) + a * _COVARIANCE
    determinant = expanded(stretch.det())
    covariance = (_COVARIANCE * stretch.adjugate() / determinant).applyfunc(sp.cancel)
    mean = covariance * b
    gain = sp.exp(expanded(b.dot(mean) / 2))
    return mean, covariance, gain * determinant ** sp.Rational(-1, 2)


@cache
def _expect(powers: tuple[int, int], exponent: Any, erfs: tuple[Any, ...]) -> Sum:
    mean, covariance, _ = _tilted(exponent)
    if not any(mean) and (sum(powers) + len(erfs)) % 2:
        return {}
    if not any(powers):
        return _expect_erfs(exponent, erfs)

    def lowered(powers: tuple[int, int], i: int) -> tuple[int, int]:
        return powers[0] - (i == 0), powers[1] - (i == 1)

    i = 0 if powers[0] else 1
    rest = lowered(powers, i)
    terms = [(mean[i], _expect(rest, exponent, erfs))] if mean[i] else []
    for j, x in enumerate(_X):
        if rest[j]:
            terms.append((covariance[i, j] * rest[j], _expect(lowered(rest, j), exponent, erfs)))
        for k, form in enumerate(erfs):
            after = _expect(rest, expanded(exponent - form**2), erfs[:k] + erfs[k + 1 :])
            terms.append((covariance[i, j] * (2 / sp.sqrt(sp.pi) * form.diff(x)), after))
    total = defaultdict[Any, Any](int)
    for weight, expectation in terms:
        for basis, value in expectation.items():
            total[basis] += weight * value
    return total


def _expect_erfs(exponent: Any, erfs: tuple[Any, ...]) -> Sum:
    """With no polynomial factor left."""
    mean, covariance, mass = _tilted(exponent)
    if not erfs:
        return {mass: 1}
    if len(erfs) > (1 if any(mean) else 2) or mean.has(sp.I):
        raise NoClosedForm("it has too many erf, sines and exponentials in one product")
    a, b = _coefficients(erfs[0]), _coefficients(erfs[-1])
    aa, ab, bb = (factorised(2 * (f.T * covariance * g)[0]) for f, g in ((a, a), (a, b), (b, b)))
    if len(erfs) == 1:
        return {mass * sp.erf(factorised(a.dot(mean)) / sp.sqrt(1 + aa)): 1}
    return {mass * sp.asin(ab / sp.sqrt(factorised((1 + aa) * (1 + bb)))): 2 / sp.pi}
