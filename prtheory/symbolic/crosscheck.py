"""Every closed form is compared with numerical integration before it is used."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import count, cycle, islice
from math import inf

from ..certify.exclusive import exclusive
from ..certify.scope import Scope
from ..certify.values import describe, value
from ..errors import InputError
from ..formula import Expr, formula, sqrt, var
from ..formula.tree import walk
from ..model import Model, StateSpace
from ..model.overlaps import Overlaps
from ..model.signs import for_doubles, with_constant_signs
from ..model.terms import ONE
from .exact.engine import EVERYWHERE, ClosedForm, closed_form
from .failures import Mismatch, NoClosedForm
from .integrand import degree, integrand, on_axis
from .numeric.estimate import Approximation
from .numeric.expectations import Effort, expectations
from .numeric.ties import without_ties

_TRIALS = (("11/10", "2/5", 5), ("7/10", "-1/2", 2))  # r, s and d
_NEAR_ORIGIN = ("1/40", "1/100", 3)  # Elsewhere a factor exp(−k·r²) can hide a whole term.


@cache
@exclusive
def checked_form(
    model: Model, quantity: Expr, scope: Scope = EVERYWHERE, on: Expr | None = None
) -> ClosedForm:
    """As `closed_form`. Raises `Mismatch` if numerical integration disagrees."""
    if "d" in model.update.variables:
        return _with_update_in_d(model, quantity, scope, on)
    form = closed_form(model, quantity, scope, on)
    # The first point may be the one that placed the kinks, so the later ones are preferred.
    points = list(islice(form.scope.points(), 3))[::-1]
    unused = dict.fromkeys({*model.parameters, *(on.variables if on else ())}, formula(1))
    for (state, d), point in zip(_trials(form), cycle(points)):
        values = {**unused, **point}
        if on is not None:
            state = Overlaps.of(model.space, {"r": abs(on.subs(values)), "s": on.subs(values)})
        at = {**values, **state.point, "d": formula(d)}
        concrete, asked = model.subs(values), quantity.subs(at)
        # Noise that is no polynomial makes a triple integral, of which a few digits must do.
        triple = model.space.planar and degree(integrand(concrete, asked), ["z"]) == inf
        (estimate,) = numerically(concrete, [asked], state, d, "picture" if triple else "check")
        exact = value(form.explicit, at)
        if abs(exact - estimate.value) > 10 * estimate.error + 1e-11 * abs(exact) + 1e-14:
            raise Mismatch(
                f"The closed form of E[{quantity}] gives {exact:.12g} at {describe(at)}, and "
                f"quadrature gives {estimate.value:.12g}. This is a fault in prtheory: please "
                "report it."
            )
    return form


def _with_update_in_d(model: Model, quantity: Expr, scope: Scope, on: Expr | None) -> ClosedForm:
    """Formulas in d go in after the integration, so they keep their domain and their shape."""
    update, taken = model.update, {*model.parameters, *quantity.variables, *scope.names}
    free = (var(name) for name in (f"update{i}" for i in count()) if name not in taken)
    names = {x: next(free) for x in (update.eta, update.decay) if "d" in x.variables}
    eta, decay = (names.get(x, x) for x in (update.eta, update.decay))
    form = checked_form(model.with_options(eta=eta, decay=decay), quantity, scope, on)
    sectors = [part.sectors for part in form.integrals if part.sectors]
    slopes = {x.name for each in sectors for m in each.slopes for x in m.free_symbols}
    assumed = slopes.union(*(each.variables for each in form.scope.given))
    if any(name.name in assumed for name in names.values()):
        raise NoClosedForm("its kinks move with d")
    tidy = form.tidy.subs({name: x for x, name in names.items()})
    others = form.scope.names - {name.name for name in names.values()}
    return replace(form, tidy=tidy, scope=form.scope.over(others))


def _trials(form: ClosedForm) -> Iterator[tuple[Overlaps, int]]:
    """States and dimensions."""
    space = form.space
    if not space.single:
        # The rules are sharp only in few dimensions, and a wrong term can vanish at low rank.
        yield general_state(space, 1), space.signals + 4
        yield general_state(space, space.vectors), space.signals + space.vectors + 5
        return
    by_stein = any(part.method == "stein" for part in form.integrals)
    for r, s, d in (*_TRIALS, _NEAR_ORIGIN) if by_stein else _TRIALS:
        along = abs(formula(s)) if space.complex else formula(s)
        yield Overlaps.of(space, {"r": 1 if space.spherical else r, "s": along}), d


@cache
def general_state(space: StateSpace, rank: int) -> Overlaps:
    """Vectors of norm about 1, with no symmetry, that take `rank` directions across the signals."""
    width = space.signals + rank
    scales = dict.fromkeys(space.y, ONE)
    rows = {y: [Fraction(j == k) for k in range(width)] for j, y in enumerate(space.y)}
    for i, p in enumerate(space.p, 1):
        rows[p] = [_scattered(i, k) for k in range(width)]
        square = sum(x * x for x in rows[p])
        to_about_one = Fraction(8 + i, 1 + round(11 * square**0.5))
        scales[p] = 1 / sqrt(square) if space.spherical else formula(to_about_one)
    values = {}
    for name, _, a, b in space.entries:
        product = sum(x * y for x, y in zip(rows[a], rows[b], strict=True))
        values[name] = scales[a] * scales[b] * product
    return Overlaps.of(space, values)


def _scattered(i: int, k: int) -> Fraction:
    """A number between −1/2 and 3/4 that is never 0, and follows no pattern in i and k."""
    return Fraction((7 * i * i + 13 * i * k + 5 * k * k) % 23 - 9, 20) + Fraction(1, 50)


def numerically(
    model: Model, quantities: Sequence[Expr], state: Overlaps, d: int, effort: Effort = "value"
) -> list[Approximation]:
    """Expectations by numerical integration, at a state that is given exactly."""
    model, quantities = for_doubles(model), [with_constant_signs(x) for x in quantities]
    if not model.space.single:
        settled = model.with_gradients(without_ties(model.rules, state))
        return expectations(settled, without_ties(quantities, state), state.factor, d, effort)
    if not state.rank:
        model, quantities = on_axis(model, quantities, state.point["s"])
    found = expectations(model, quantities, state.factor, d, effort)
    jumps = (node for node in walk(model.gradient, *quantities) if node.op == "sign")
    if not state.rank or all(model.space.complex and node.args[0].op == "var" for node in jumps):
        return found
    # Next to the axis, the rounding of p = s·y + t·v blurs which side of a jump p is on.
    ((along, across),) = state.factor
    blur = 1e-15 * abs(along) / across if across else inf
    if blur > 1e-4:
        raise InputError(
            f"At {state}, x is too close to a multiple of x* for quadrature. "
            "Move it away, or onto that multiple."
        )
    return [each._replace(error=each.error + blur * each.size) for each in found]
