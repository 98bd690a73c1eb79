"""The expectations of any model as numbers, by the rule that suits it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from math import inf
from typing import Literal

from ...formula import Expr, derivative, evaluate, formula, var
from ...model import Model
from ...model.transition import COS, Crossing
from ..failures import DoesNotExist
from ..integrand import degree, direction
from ..reduction import Irreducible, Reduction, reduced
from .complex_plane import complex_quadrature
from .cubature import cubature
from .estimate import Approximation, Factor, point_of
from .quadrature import quadrature
from .sampling import by_sampling

#: A few digits that are smooth in the state; enough to check a closed form; all that can be had.
Effort = Literal["picture", "check", "value"]
_NODES = {"picture": 2**12, "check": 2**17, "value": 2**22}


def expectations(
    model: Model, quantities: Sequence[Expr], factor: Factor, d: float, effort: Effort = "value"
) -> list[Approximation]:
    if model.update.batch == 1:
        return _of_one_measurement(model, quantities, factor, d, effort)
    reductions: dict[Expr, Reduction] = {}
    for quantity in quantities:
        try:
            reductions[quantity] = reduced(model, quantity)
        except Irreducible:
            continue
    others = [quantity for quantity in quantities if quantity not in reductions]
    sampled = by_sampling(model, others, factor, d, _NODES[effort]) if others else []
    found = dict(zip(others, sampled, strict=True))

    written = {q: _without_crossings(model, each, factor) for q, each in reductions.items()}
    needed = list(dict.fromkeys(f for each in written.values() for f in each.means.values()))
    with _named(list(written)):
        means = _of_one_measurement(model, needed, factor, d, effort) if needed else []
    known, point = dict(zip(needed, means, strict=True)), point_of(model.space, factor, d)
    for quantity, each in written.items():
        parts = {name.name: known[f] for name, f in each.means.items()}
        found[quantity] = _combined(each.outer.subs(point), parts)
    return [found[quantity] for quantity in quantities]


def has_plane_rule(model: Model, quantities: Sequence[Expr]) -> bool:
    """Whether the means over one measurement are found by the rule that splits the plane."""
    # Scaling back to the sphere puts the whole push under a root, which is slow to split.
    is_slow = _is_rooted(model) and (model.noisy or not model.design.fixed_length)
    return model.space.planar and not is_slow and _is_polynomial_in_length(model, quantities)


def _has_complex_rule(model: Model, quantities: Sequence[Expr]) -> bool:
    is_slow = _is_rooted(model) or model.noisy
    return model.space.complex and not is_slow and _is_polynomial_in_length(model, quantities)


def _is_rooted(model: Model) -> bool:
    return model.space.spherical and model.design.finite


def _is_polynomial_in_length(model: Model, quantities: Sequence[Expr]) -> bool:
    """In ‖a‖², which enters through alpha."""
    return model.design.fixed_length or all(degree(x, ["alpha"]) < inf for x in quantities)


def _of_one_measurement(
    model: Model, quantities: Sequence[Expr], factor: Factor, d: float, effort: Effort
) -> list[Approximation]:
    if has_plane_rule(model, quantities):
        ((s, t),) = factor
        return quadrature(model, quantities, s, t, d, rough=effort == "picture")
    if effort == "value" and any(factor[0]) and _has_complex_rule(model, quantities):
        ((s, t),) = factor
        with _named(quantities):
            return complex_quadrature(model, quantities, s, t, d)
    return cubature(model, quantities, factor, d, most_nodes=_NODES[effort])


@contextmanager
def _named(quantities: Sequence[Expr]) -> Iterator[None]:
    """A failure of an integral that the user never wrote, under the names that were asked for."""
    try:
        yield
    except DoesNotExist:
        means = " or ".join(f"E[{quantity}]" for quantity in quantities)
        raise DoesNotExist(
            f"{means} does not exist, or converges too slowly to compute: a gradient may be "
            "undefined, have a pole, or grow too fast. Regularise it."
        ) from None


def _without_crossings(model: Model, reduction: Reduction, factor: Factor) -> Reduction:
    """The same with each crossing as a sum over the coordinates of an orthonormal frame."""
    means = dict(reduction.means)

    def mean(f: Expr) -> Expr:
        name = var(f"coordinate #{len(means)}")
        means[name] = f
        return name

    def product(crossing: Crossing) -> Expr:
        parts = _coordinates(model, factor)
        return sum((mean(crossing.push * u) * mean(crossing.other * u) for u in parts), formula(0))

    products = {name: product(crossing) for name, crossing in reduction.crossings.items()}
    return Reduction(reduction.outer.subs(products), means, {})


def _coordinates(model: Model, factor: Factor) -> list[Expr]:
    """Those of a in the frame. For complex vectors, their parts along the phase of p."""
    space = model.space
    if space.planar:
        return [var("y"), var("v")]
    if not space.complex:
        return [*space.y, *map(direction, range(space.vectors))]
    (s, t), along = map(Fraction, factor[0]), var("y") * COS
    return [along, (var("p") - s * along) / t] if t > 1e-8 * s else [along]


def _combined(outer: Expr, parts: dict[str, Approximation]) -> Approximation:
    """A formula in some approximations, with their errors carried to first order."""
    values = {name: part.value for name, part in parts.items()}
    slopes = {name: abs(float(evaluate(derivative(outer, var(name)), **values))) for name in parts}
    error = sum(slopes[name] * part.error for name, part in parts.items())
    size = sum(slopes[name] * part.size for name, part in parts.items())
    return Approximation(float(evaluate(outer, **values)), error, size)
