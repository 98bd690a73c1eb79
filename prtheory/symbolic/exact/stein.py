"""Gaussian expectations of polynomials times exp(linear − quadratic) times erf(linear).

The exponential only changes the mean μ and the covariance C. Stein's lemma,
E[x_i F] = μ_i E[F] + Σ_j C_ij E[∂_j F], then removes the polynomial one factor at a time, and
E erf(a)erf(b) is an arcsine. Sines and cosines are exponentials of imaginary linear forms.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from math import comb, prod
from typing import Any, NamedTuple

import sympy as sp

from ...formula import Expr, var
from ...formula.bridge import from_sympy
from ...model import Design
from ...model.terms import ZERO
from ..failures import NoClosedForm, TooLarge
from ..integrand import is_random_name
from .expansion import MAX_TERMS, in_lowest_terms, lowered
from .symbols import Projections, d, expanded, q, z
from .tidy import grouped, summed

_WAVES = (sp.sin, sp.cos, sp.sinh, sp.cosh)
Sum = dict[Any, Any]  #: a rational coefficient for each root, exponential or arcsine


def _random(expr: Any) -> set[Any]:
    return {x for x in expr.free_symbols if is_random_name(x.name)}


def is_transcendental(integrand: Any) -> bool:
    functions = integrand.atoms(sp.erf, sp.erfc, sp.exp, *_WAVES)
    exponents = (power.exp for power in integrand.atoms(sp.Pow))
    return any(map(_random, (*functions, *exponents)))


def gaussian_expectation(integrand: Any, design: Design, projections: Projections) -> Expr:
    if not design.gaussian:
        raise NoClosedForm("on the sphere, it is not a polynomial between its kinks")
    terms = _terms(integrand, projections)
    if projections.space.single:
        return _total(tuple(terms), projections)
    # Terms that differ only in the numbers of their vectors and signals are worked out once.
    groups: dict[Any, list[Expr]] = defaultdict(list)
    for constant, number, product in terms:
        real, turning = constant.as_independent(sp.I, as_Add=False)
        new = projections.in_order(sorted(_random(product), key=lambda x: _role(x, product)))
        mean = _total((_Term(turning.xreplace(new), number, product.xreplace(new)),), projections)
        if mean is not ZERO:
            groups[real].append(mean.subs({after.name: var(x.name) for x, after in new.items()}))
    return grouped({constant: summed(means) for constant, means in groups.items()})


class _Term(NamedTuple):
    constant: Any  #: in the parameters, the state and d
    number: Any
    product: Any  #: of powers, exponentials and erf of the projections


def _terms(integrand: Any, projections: Projections) -> Iterator[_Term]:
    """Those of the integrand's mean over the noise and ‖a‖²."""
    for power, f in sp.collect(_in_exponentials(integrand), q, evaluate=False).items():
        # ‖a‖² acts on a Gaussian expectation as d plus Euler's operator.
        terms = sp.Add.make_args(expanded(f))
        for i in range(sp.degree(power, q)):
            more = (new / d for term in terms for new in (2 * i * term, *_euler(term)))
            terms = sp.Add.make_args(sp.Add(*terms, *more))
        for term in filter(None, terms):
            coefficient, rest = term.as_independent(*projections.all, z, as_Add=False)
            product, noise = rest.as_independent(z, as_Add=False)
            for part in filter(None, sp.Add.make_args(expanded(coefficient * _over_noise(noise)))):
                number, constant = part.as_independent(*part.free_symbols, as_Add=False)
                yield _Term(constant, number, product)


def _euler(term: Any) -> Iterator[Any]:
    """The terms of Σ x·∂/∂x over the projections, by the product rule."""
    factors = sp.Mul.make_args(term)
    for i, factor in enumerate(factors):
        for part in _euler_of_factor(factor):
            yield sp.Mul(*factors[:i], part, *factors[i + 1 :])


@cache
def _euler_of_factor(f: Any) -> tuple[Any, ...]:
    total = sp.Add(*(x * f.diff(x) for x in _random(f) - {z}))
    return tuple(filter(None, sp.Add.make_args(expanded(total))))


@cache
def _total(terms: tuple[_Term, ...], projections: Projections) -> Expr:
    """The real part of the mean of a sum."""
    groups: dict[Any, Sum] = defaultdict(lambda: defaultdict(int))
    for constant, number, product in terms:
        for basis, value in _mean(product, projections).items():
            groups[constant][basis] += number * value
    total = sp.Add(
        *(
            constant * sp.Add(*(in_lowest_terms(value) * basis for basis, value in inner.items()))
            for constant, inner in groups.items()
        )
    )
    return from_sympy(_real_part(total) if total.has(sp.I) else total)


def _in_exponentials(integrand: Any) -> Any:
    def is_exponential(f: Any) -> bool:
        return bool(_random(f.exp) if f.is_Pow else f.func in _WAVES and _random(f))

    def written_out(f: Any) -> Any:
        return sp.exp(f.exp * sp.log(f.base)) if f.is_Pow else f.rewrite(sp.exp, deep=False)

    written = integrand.rewrite(sp.erf).replace(is_exponential, written_out)
    if _most_terms(written) > MAX_TERMS:
        raise TooLarge(f"multiplied out, it may have more than {MAX_TERMS:,} terms")
    found = expanded(written)
    if not found.is_polynomial(q):
        raise NoClosedForm("it is not a polynomial in ‖a‖²")
    return found


def _most_terms(expr: Any) -> int:
    """A bound on the number of terms once it is multiplied out."""
    if expr.is_Pow and expr.exp.is_Integer and expr.exp > 0:
        return comb(_most_terms(expr.base) + int(expr.exp) - 1, int(expr.exp))
    counts = [_most_terms(arg) for arg in expr.args]
    return sum(counts) if expr.is_Add else prod(counts) if expr.is_Mul else 1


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
        elif base == sp.E and not _random(n / z):
            exponent += n
        elif factor != 1:
            raise NoClosedForm(f"it has the factor {_shown(factor)} in the noise")
    c = sp.Dummy()
    return sp.exp(c**2 / 2).diff(c, k).subs(c, expanded(exponent / z))


def _role(x: Any, term: Any) -> tuple[Any, ...]:
    """How a variable enters a term, apart from its name."""
    factors = [factor for factor in sp.Mul.make_args(term) if factor.has(x)]
    parts = (factor.as_base_exp() for factor in factors)
    return sorted((str(base.func), str(n) if n.is_number else "") for base, n in parts), x.name


def _mean(term: Any, projections: Projections) -> Sum:
    x = tuple(each for each in projections.all if term.has(each))
    rows = [[projections.covariance(a, b) for b in x] for a in x]
    law = _Gaussian(x, sp.ImmutableMatrix(rows))
    return _expect(law, *_parts(term, x)) if x else {sp.S.One: term}


@dataclass(frozen=True)
class _Gaussian:
    x: tuple[Any, ...]
    covariance: Any

    def coefficients(self, form: Any) -> Any:
        """The vector of the linear part."""
        return sp.Matrix([form.diff(x).subs(dict.fromkeys(self.x, 0)) for x in self.x])


def _parts(term: Any, x: tuple[Any, ...]) -> tuple[tuple[int, ...], Any, tuple[Any, ...]]:
    """The power of each variable, the exponent, and the arguments of erf."""

    def is_form(expr: Any, degree: int) -> bool:
        plain = expr.is_polynomial(*x) and _random(expr) <= set(x)
        return bool(plain and expr.as_poly(*x).homogeneous_order() == degree)

    def is_real_form(expr: Any, degree: int) -> bool:
        return is_form(expr, degree) and not expr.has(sp.I)

    powers, exponent, erfs = [0] * len(x), sp.S.Zero, []
    for factor in sp.Mul.make_args(term):
        base, n = factor.as_base_exp()
        if base == sp.E and (is_form(n, 1) or is_real_form(n, 2)):
            exponent += n
        elif base in x and n.is_Integer and n > 0:
            powers[x.index(base)] += int(n)
        elif base.func == sp.erf and is_real_form(base.args[0], 1) and n.is_Integer and n > 0:
            erfs += [base.args[0]] * int(n)
        elif factor != 1:
            raise NoClosedForm(f"it has the factor {_shown(factor)}")
    return tuple(powers), exponent, tuple(erfs)


def _shown(factor: Any) -> Expr:
    return from_sympy(factor.subs(sp.I, sp.Symbol("i")))


@cache
def _tilted(law: _Gaussian, exponent: Any) -> tuple[Any, Any, Any]:
    """The mean and the covariance under the weight exp(exponent), and det(I + AC).

    With the exponent bᵀx − xᵀAx/2, the covariance C becomes C − C(I + AC)⁻¹AC. Only the variables
    of the quadratic part take part in the inverse.
    """
    a, b, c = -sp.hessian(exponent, law.x), law.coefficients(exponent), law.covariance
    used = [i for i in range(len(law.x)) if any(a[i, :])]
    determinant, covariance = sp.S.One, c
    if used:
        a, across = a[used, used], c[used, :]
        if not a.is_positive_semidefinite:
            raise NoClosedForm("its exponential may grow")
        stretch = sp.eye(len(used)) + a * c[used, used]
        determinant = in_lowest_terms(stretch.det(method="laplace"))
        top = c * determinant - across.T * stretch.adjugate(method="laplace") * a * across
        covariance = top.applyfunc(in_lowest_terms) / determinant
    return (covariance * b).applyfunc(in_lowest_terms), covariance, determinant


@cache
def _expect(law: _Gaussian, powers: tuple[int, ...], exponent: Any, erfs: tuple[Any, ...]) -> Sum:
    mean, covariance, _ = _tilted(law, exponent)
    if not any(mean) and (sum(powers) + len(erfs)) % 2:
        return {}
    if not any(powers):
        return _expect_erfs(law, exponent, erfs)

    i = next(i for i, power in enumerate(powers) if power)
    rest = lowered(powers, i)
    terms = [(mean[i], _expect(law, rest, exponent, erfs))] if mean[i] else []
    for j, x in enumerate(law.x):
        if rest[j]:
            after = _expect(law, lowered(rest, j), exponent, erfs)
            terms.append((covariance[i, j] * rest[j], after))
        for k, form in enumerate(erfs):
            if form.has(x):
                after = _expect(law, rest, expanded(exponent - form**2), erfs[:k] + erfs[k + 1 :])
                terms.append((covariance[i, j] * (2 / sp.sqrt(sp.pi) * form.diff(x)), after))
    total = defaultdict[Any, Any](int)
    for weight, expectation in terms:
        for basis, value in expectation.items():
            total[basis] += weight * value
    return total


def _expect_erfs(law: _Gaussian, exponent: Any, erfs: tuple[Any, ...]) -> Sum:
    """With no polynomial factor left."""
    mean, covariance, determinant = _tilted(law, exponent)
    mass = sp.exp(expanded(law.coefficients(exponent).dot(mean) / 2)) / sp.sqrt(determinant)
    if not erfs:
        return {mass: 1}
    if len(erfs) > (1 if any(mean) else 2) or mean.has(sp.I):
        raise NoClosedForm("it has too many erf, sines and exponentials in one product")
    a, b = law.coefficients(erfs[0]), law.coefficients(erfs[-1])
    aa, ab, bb = (2 * (f.T * covariance * g)[0] for f, g in ((a, a), (a, b), (b, b)))
    if len(erfs) == 1:
        return {mass * sp.erf(in_lowest_terms(a.dot(mean)) / sp.sqrt(1 + in_lowest_terms(aa))): 1}
    # The determinant is positive, and clears the denominators.
    first, both, second = (in_lowest_terms(determinant * x) for x in (1 + aa, ab, 1 + bb))
    return {mass * sp.asin(both / (first if a == b else sp.sqrt(first * second))): 2 / sp.pi}
