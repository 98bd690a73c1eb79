"""How a case computes a probability, a gap, a distance or a quantile, from laws or from draws."""

from fractions import Fraction
from typing import Any

from ...errors import InputError
from ...formula import Expr
from ...formula.functionals import as_event, is_probability
from ...probability import Bounds, Law, compare, dominance_gap, kolmogorov
from ...probability.confidence import clopper_pearson
from ..quantities import Definition, Quantity
from .draws import Sample, in_order


def as_quantity(functional: Expr) -> Quantity:
    """Any but a mean, which the case sums itself."""
    if is_probability(functional):
        return Quantity(_chance, [as_event(functional.args[0].args[0])], "P(#1)")
    if functional.op not in _FUNCTIONS:
        raise InputError(f"`{functional}` is about a process. State it in a ForEveryProcess.")
    return Quantity(_FUNCTIONS[functional.op], functional.args, f"{functional.op}(#1, #2)")


def is_at_most_one(item: Definition) -> bool:
    if isinstance(item, Quantity):
        return item.probability
    return is_probability(item) or item.op in ("gap", "distance", "ever")


def _law(value: Any) -> Law:
    if not isinstance(value, Law | Fraction):
        raise InputError(f"This quantity needs a Law, and got a {type(value).__name__}.")
    return value if isinstance(value, Law) else Law.point(value)


def _chance(event: Any) -> Fraction | Bounds:
    if not isinstance(event, Sample):
        return _law(event).mean
    surely, possibly = event.happens()
    low, _ = clopper_pearson(int(surely.sum()), surely.size, event.miss)
    _, high = clopper_pearson(int(possibly.sum()), possibly.size, event.miss)
    return Bounds(Fraction(low), Fraction(high))


def _gap(X: Any, Y: Any) -> Fraction | Bounds:
    samples = [side for side in (X, Y) if isinstance(side, Sample)]
    if not samples:
        return dominance_gap(_law(X), _law(Y))
    sides = [side if isinstance(side, Sample) else _law(side) for side in (X, Y)]
    found = [compare(x, y, miss=samples[0].miss) for x, y in in_order(*sides)]
    return Bounds(Fraction(found[0].low), Fraction(found[-1].high))


def _quantile(X: Any, u: Any) -> Fraction:
    if not isinstance(u, Fraction) or not 0 < u < 1:
        raise InputError("A quantile needs a rational level between 0 and 1. Give one such as 1/2.")
    return _law(X).quantile(u)


_FUNCTIONS: dict[str, Any] = {
    "gap": _gap,
    "distance": lambda X, Y: kolmogorov(_law(X), _law(Y)),
    "quantile": _quantile,
}
