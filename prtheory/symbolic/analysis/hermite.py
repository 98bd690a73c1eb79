"""Hermite coefficients, and the information exponent."""

from math import comb, factorial, sqrt

import numpy as np

from ...errors import InputError
from ...formula import Expr, formula, variables
from ...formula.numeric import functions_of, numpy_arithmetic
from ...model import Model
from ..numeric.quadrature import quadrature

p, y = variables("p y")


def hermite(k: int, x: Expr) -> Expr:
    """Heₖ(x), orthogonal under the standard normal law."""
    before, now = formula(0), formula(1)
    for n in range(k):
        before, now = now, x * now - n * before
    return now


def hermite_coefficients(link: str | Expr, count: int = 8) -> list[float]:
    """E[f(y)·Heₖ(y)]/√k! for k < count, for a link f given as a formula in y.

    >>> [round(c, 4) for c in hermite_coefficients("abs(y)", 3)]
    [0.7979, 0.0, 0.5642]
    """
    f = formula(link)
    if not f.variables <= {"y"}:
        raise InputError("Write the link as a formula in y alone, such as abs(y).")
    rows = _coefficients(f, _hermites(y, count), 1)
    return [row[0] / sqrt(factorial(k)) for k, row in enumerate(rows)]


def information_exponent(of: Model | str | Expr, most: int = 8) -> int | None:
    """The least k ≥ 1 at which a link has a Hermite coefficient, or None if none up to `most` has.

    For a model it is that of y ↦ g(p, y), which for a squared loss is the link's. With several
    signals, or the two parts of a complex one, k is the total degree of the Hermite polynomial.

    >>> information_exponent("y^3 - 3*y"), information_exponent(Model.named("amplitude"))
    (3, 2)
    """
    if not isinstance(of, Model):
        found = [c != 0 for c in hermite_coefficients(of, most + 1)]
    else:
        of.with_options(eta=1, decay=0).require_values()
        if of.space.complex:
            found = _complex_degrees(of.gradient, most)
        elif of.space.single:
            found = [any(row) for row in _coefficients(of.gradient, _hermites(y, most + 1), 4)]
        else:
            found = _degrees_of_several(of, most)
    return next((k for k, present in enumerate(found) if k and present), None)


def _complex_degrees(g: Expr, most: int) -> list[bool]:
    """Whether each degree is present. As g sees only |y|, that is a Laguerre coefficient in |y|².

    A complex modulus is that of a real normal variable over √2, weighted by itself.
    """
    moduli = g.subs(p=abs(p) / formula("sqrt(2)"), y=abs(y) / formula("sqrt(2)")) * abs(p) * abs(y)
    rows = _coefficients(moduli, [_laguerre(j, y**2 / 2) for j in range(most // 2 + 1)], 7)
    return [k % 2 == 0 and any(rows[k // 2]) for k in range(most + 1)]


def _laguerre(j: int, x: Expr) -> Expr:
    return sum((comb(j, i) * (-x) ** i / factorial(i) for i in range(1, j + 1)), formula(1))


def _degrees_of_several(model: Model, most: int) -> list[bool]:
    """Whether each degree is present, along some random directions and at some random p.

    The means over y and z are by Sobol's points, and one within ten standard errors of 0 is 0.
    """
    from scipy.special import eval_hermitenorm, ndtri
    from scipy.stats.qmc import Sobol

    rng, space = np.random.default_rng(0), model.space
    gradients = functions_of(model.gradients, numpy_arithmetic())
    fixed = {x.name: rng.standard_normal((4, 1)) for x in space.p}
    directions = np.linalg.qr(rng.standard_normal((space.signals, space.signals))).Q
    names, means = [*(x.name for x in space.y), "z"], []
    for _ in range(16):
        points = ndtri(Sobol(len(names), seed=rng).random_base2(13) + 2.0**-31).T
        with np.errstate(all="ignore"):
            values = gradients(fixed | dict(zip(names, points, strict=True)))
        g = np.vstack([np.broadcast_to(each, (4, 2**13)) for each in values])
        tests = eval_hermitenorm(np.arange(most + 1)[:, None, None], directions @ points[:-1])
        means.append(tests @ (g - g.mean(axis=1, keepdims=True)).T / 2**13)
    error = np.std(means, axis=0, ddof=1) / 4 + 1e-12 * abs(g).mean(axis=1)
    return list((abs(np.mean(means, axis=0)) > 10 * error).any(axis=(1, 2)))


def _hermites(x: Expr, count: int) -> list[Expr]:
    return [hermite(k, x) for k in range(count)]


def _coefficients(f: Expr, in_y: list[Expr], in_p: int) -> list[list[float]]:
    """A row of E[f·h(y)·Heⱼ(p)] for each h, by quadrature with p independent of y.

    What lies within its error estimate is 0.
    """
    products = [f * h * other for h in in_y for other in _hermites(p, in_p)]
    found = quadrature(Model(f, design="limit"), products, 0, 1.1, 2)
    exact = [e.value if abs(e.value) > 10 * e.error + 1e-11 * e.size else 0.0 for e in found]
    return [exact[k * in_p : (k + 1) * in_p] for k in range(len(in_y))]
