"""Expectations of polynomials in any number of projections, by Wick's theorem.

For Gaussians, E[xᵢ·F] = Σⱼ Cᵢⱼ·E[∂ⱼF]. A monomial is homogeneous in a, so the design only
multiplies its Gaussian mean by a factor.
"""

from collections import defaultdict
from functools import cache
from math import prod
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from ...formula import Expr, formula, var
from ...model import Design
from ..failures import TooLarge
from .angular import design_factor, noise_moment
from .expansion import MAX_TERMS, lowered, terms
from .symbols import Projections, q, z
from .tidy import grouped, summed


def polynomial_expectation(integrand: Any, design: Design, projections: Projections) -> Expr:
    ring = _ring(projections)
    groups: dict[Any, Any] = defaultdict(lambda: ring.constant(0))
    for (*powers, noise, l), coefficient in terms(integrand, (*projections.all, z, q)):
        number, constant = (coefficient * noise_moment(noise)).as_coeff_Mul()
        if number and not sum(powers) % 2:
            mean = _moment(projections, tuple(powers)) * fmpq(int(number.p), int(number.q))
            groups[constant * design_factor(design, sum(powers), l)] += mean
    _require_small(*groups.values())
    names = [var(name) for name in ring.names()]
    return grouped({k: _tree(inner, names) for k, inner in groups.items() if inner})


def _ring(projections: Projections) -> Any:
    return fmpq_mpoly_ctx.get(projections.space.variables, "deglex")


@cache
def _moment(projections: Projections, powers: tuple[int, ...]) -> Any:
    """The Gaussian mean of a monomial of even degree, as a polynomial in the state."""
    ring = _ring(projections)
    if not any(powers):
        return ring.constant(1)
    i = next(i for i, power in enumerate(powers) if power)
    rest, total = lowered(powers, i), ring.constant(0)
    for j, power in enumerate(rest):
        c = projections.covariance(projections.all[i], projections.all[j])
        if power and c != 0:
            entry: Any = ring.gen(ring.variable_to_index(c.name)) if c.is_Symbol else int(c)
            total += power * entry * _moment(projections, lowered(rest, j))
    _require_small(total)
    return total


def _require_small(*polynomials: Any) -> None:
    if sum(map(len, polynomials)) > MAX_TERMS:
        raise TooLarge(f"it would have more than {MAX_TERMS:,} terms")


def _tree(polynomial: Any, names: list[Expr]) -> Expr:
    def term(powers: tuple[int, ...], number: Any) -> Expr:
        factors = [x if n == 1 else x ** int(n) for x, n in zip(names, powers, strict=True) if n]
        if number not in (1, -1) or not factors:
            return prod(factors, start=formula(int(number.p)) / int(number.q))
        return prod(factors[1:], start=factors[0] if number == 1 else -factors[0])

    by_degree = sorted(polynomial.terms(), key=lambda item: sum(item[0]))
    return summed(term(powers, number) for powers, number in by_degree)
