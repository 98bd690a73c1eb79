"""Every closed form is compared with quadrature before it is used."""

from functools import cache
from itertools import cycle, islice
from math import inf

from ..certify.exclusive import exclusive
from ..certify.scope import Scope
from ..certify.values import describe, value
from ..formula import Expr, formula
from ..model import Model
from .engine import EVERYWHERE, ClosedForm, closed_form
from .failures import Mismatch
from .integrand import degree, integrand, on_axis
from .quadrature import Estimate, quadrature
from .state import State

_TRIALS = ((State("11/10", "2/5"), 5), (State("7/10", "-1/2"), 2))  # states, and dimensions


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
    for (state, d), point in zip(_TRIALS, cycle(points)):
        values = {**unused, **point}
        if on is not None:
            state = State(abs(on.subs(values)), on.subs(values))
        at = {**values, "r": state.r, "s": state.s, "d": formula(d)}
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
    model: Model, quantity: Expr, state: State, d: int, *, rough: bool = False
) -> Estimate:
    """The expectation by quadrature, at a state that is given exactly."""
    if state.on_axis:
        model, (quantity,) = on_axis(model, [quantity], state.s)
    return quadrature(model, [quantity], value(state.s), state.t, d, rough=rough)[0]
