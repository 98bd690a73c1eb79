"""Every closed form is compared with quadrature before it is used."""

from functools import cache
from itertools import cycle, islice
from math import inf

from ..certify.exclusive import exclusive
from ..certify.scope import Scope
from ..certify.values import describe, value
from ..errors import InputError
from ..formula import Expr, formula
from ..formula.tree import walk
from ..model import Model
from ..model.overlaps import Overlaps
from .exact.engine import EVERYWHERE, ClosedForm, closed_form
from .failures import Mismatch
from .integrand import degree, integrand, on_axis
from .numeric.quadrature import Estimate, quadrature

_TRIALS = (("11/10", "2/5", 5), ("7/10", "-1/2", 2))  # states, and dimensions
_NEAR_ORIGIN = ("1/40", "1/100", 3)  # Elsewhere a factor exp(−k·r²) can hide a whole term.


@cache
@exclusive
def checked_form(
    model: Model, quantity: Expr, scope: Scope = EVERYWHERE, on: Expr | None = None
) -> ClosedForm:
    """As `closed_form`. Raises `Mismatch` if quadrature disagrees."""
    form = closed_form(model, quantity, scope, on)
    # The first point may be the one that placed the kinks, so the later ones are preferred.
    points = list(islice(form.scope.points(), 3))[::-1]
    unused = dict.fromkeys({*model.parameters, *(on.variables if on else ())}, formula(1))
    trials = (*_TRIALS, _NEAR_ORIGIN) if form.by_stein else _TRIALS
    for (r, s, d), point in zip(trials, cycle(points)):
        values = {**unused, **point}
        state = Overlaps.of(
            model.space,
            {"r": r, "s": s} if on is None else {"r": abs(on.subs(values)), "s": on.subs(values)},
        )
        at = {**values, **state.point, "d": formula(d)}
        concrete, asked = model.subs(values), quantity.subs(at)
        # Noise that is no polynomial makes a triple integral, of which a few digits must do.
        rough = degree(integrand(concrete, asked), ["z"]) == inf
        estimate = numerically(concrete, asked, state, d, rough=rough)
        exact = value(form.explicit, at)
        if abs(exact - estimate.value) > 10 * estimate.error + 1e-11 * abs(exact) + 1e-14:
            raise Mismatch(
                f"The closed form of E[{quantity}] gives {exact:.12g} at {describe(at)}, and "
                f"quadrature gives {estimate.value:.12g}. This is a fault in prtheory: please "
                "report it."
            )
    return form


def numerically(
    model: Model, quantity: Expr, state: Overlaps, d: int, *, rough: bool = False
) -> Estimate:
    """The expectation by quadrature, at a state that is given exactly."""
    if not state.rank:
        model, (quantity,) = on_axis(model, [quantity], state.point["s"])
    ((along, across),) = state.factor
    (found,) = quadrature(model, [quantity], along, across, d, rough=rough)
    if not state.rank or all(node.op != "sign" for node in walk(model.gradient, quantity)):
        return found
    # Next to the axis, the rounding of p = s·y + t·v blurs which side of a jump p is on.
    blur = 1e-15 * abs(along) / across if across else inf
    if blur > 1e-4:
        raise InputError(
            f"At {state}, x is too close to a multiple of x* for quadrature. "
            "Move it away, or onto that multiple."
        )
    return found._replace(error=found.error + blur * found.size)
