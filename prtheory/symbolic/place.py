"""An expectation at one state, in one dimension, with values for all the parameters."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from ..certify.kernel.exact import Point, all_hold, is_defined, sign_of
from ..certify.kernel.goal import conditions
from ..certify.samples import value_at
from ..certify.values import exact_point, require_defined, value
from ..errors import InputError
from ..formula import Expr, Operand, formula
from ..formula.tree import folded
from ..model import Model
from ..model.overlaps import Overlaps
from .crosscheck import checked_form, numerically
from .exact.engine import ClosedForm
from .failures import NeedsDimension, NoClosedForm
from .integrand import as_quantity, parameters
from .numeric.estimate import Approximation


class Place:
    """`given` has the state, d and the parameters, for the model and for the `quantities`."""

    def __init__(
        self, model: Model, quantities: Sequence[str | Expr], given: Mapping[str, str | Operand]
    ) -> None:
        values = dict(given)
        names = [name for name in values if Overlaps.is_name(model.space, name)]
        self.state = Overlaps.of(model.space, {name: values.pop(name) for name in names})
        self.d = values.pop("d", None)
        self.general = model.at(eta="eta") if "eta" in values else model
        self.quantities = [as_quantity(self.general, quantity) for quantity in quantities]
        self.values = {name: require_defined(x, {}) for name, x in exact_point(values).items()}
        used = {name for each in self.quantities for name in parameters(self.general, each)}
        own = used - set(self.general.parameters)
        if missing := sorted(own - self.values.keys()):
            raise InputError(f"`{missing[0]}` has no value. Give one, as in {missing[0]}=1/2.")
        of_model = {name: x for name, x in self.values.items() if name not in own}
        self.model = model.at(design=None, **of_model)
        self.model.require_values()
        require_update(self.model)

    def exactly(self, quantity: Expr) -> tuple[Expr, Point] | None:
        """A closed form that holds here, and the point at which to take its value."""
        for form in self._forms(quantity):
            point = self._point(needs_d="d" in form.tidy.variables)
            if value_at(form.explicit, point) is not None or is_defined(form.explicit, point):
                return form.explicit, point
        return None

    def numerically(self, quantities: Sequence[Expr]) -> list[Approximation]:
        names = self.model.update.variables.union(*(each.variables for each in quantities))
        point = self._point(needs_d=self.model.design.finite or "d" in names)
        asked = [quantity.subs(point) for quantity in quantities]
        return numerically(self.model, asked, self.state, int(point["d"].value))

    def _forms(self, quantity: Expr) -> Iterator[ClosedForm]:
        """The closed forms that hold here: for all parameters, for these, and for this state."""
        concrete = quantity.subs(self.values)
        for model, asked in ((self.general, quantity), (self.model, concrete)):
            with suppress(NoClosedForm):
                form = checked_form(model, asked)
                if form.covers(self.values):
                    if self._on_a_kink(form):
                        break
                    yield form
        if self.model.space.single and not self.state.rank:
            with suppress(NoClosedForm):
                yield checked_form(self.model, concrete, on=self.state.point["s"])

    def _on_a_kink(self, form: ClosedForm) -> bool:
        gaps = (folded(self.state.point["s"] - m.subs(self.values)) for m in form.kinks)
        return not self.state.rank and not all(map(sign_of, gaps))

    def _point(self, *, needs_d: bool) -> Point:
        least = self.model.space.signals + self.state.rank
        d = as_dimension(max(least, 2) if self.d is None and not needs_d else self.d)
        if d < least and self.model.design.finite:
            raise InputError(f"This state takes {least} dimensions, and d is {d}. Give a larger d.")
        if self.d is not None:
            require_update(self.model.in_dimension(d))
        return {**self.values, **self.state.point, "d": formula(d)}


def require_update(model: Model) -> None:
    """Refuse a step size or a decay with a constant part that has no value."""
    for what, expr in (("step size", model.eta), ("decay", model.update.decay)):
        if not all_hold((fact for fact in conditions(expr) if not fact.margin.variables), {}):
            raise InputError(f"The {what} {expr} is undefined. Give other values.")


def as_dimension(d: str | Operand | None) -> int:
    if d is None:
        raise NeedsDimension(
            "The value depends on the dimension. Give d, or take the design `limit`."
        )
    number = value(d)
    if not 2 <= number <= 1e18 or number != int(number):
        raise InputError(f"d = {d} is not a dimension. Give a whole number from 2 to 1e18.")
    return int(number)
