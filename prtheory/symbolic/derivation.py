"""The drift, covariance and higher moments of a model: as formulas if possible, else as numbers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from math import isfinite
from typing import Any

import numpy as np

from ..certify.kernel.exact import Point, folded, is_defined, sign_of
from ..certify.samples import value_at
from ..certify.values import exact_point, require_defined, value
from ..errors import InputError
from ..formula import Expr, Operand, evaluate, formula
from ..model import AMPLITUDE, Model, as_model
from ..model.overlaps import Overlaps
from ..steps import Step
from .cases import distance_from, exceptions
from .crosscheck import checked_form, numerically
from .exact.engine import ClosedForm
from .explain import explain
from .failures import NeedsDimension, NoClosedForm
from .integrand import as_quantity, integrand, monomial, parameters
from .numeric.quadrature import quadrature

ALPHA, BETA = monomial(1, 0), monomial(0, 1)


@dataclass(frozen=True)
class Value:
    """A number from a closed form (`error` is None), or from quadrature with an error estimate."""

    value: float
    error: float | None = None

    def __float__(self) -> float:
        return self.value

    def __repr__(self) -> str:
        return f"{self.value:.15g}" + (
            "" if self.error is None else f" ± {self.error:.0e} (numerical)"
        )


def derive(model: Model | str = AMPLITUDE) -> Derivation:
    """The one-step moments of a model, or of the catalogue's model of that name.

    One step moves the state (r², s) by (α, β)/d.

    >>> derive("linear").beta
    1 - s
    """
    return Derivation(as_model(model))


@dataclass(frozen=True)
class Derivation:
    """Formulas are in r, s, d and the parameters. Asking for one may raise `NoClosedForm`."""

    model: Model

    def expect(self, quantity: str | Expr) -> ClosedForm:
        """The expectation of a formula in alpha, beta, p, y, z, u, v and the state."""
        return checked_form(self.model, as_quantity(self.model, quantity))

    def closed(self, quantity: str | Expr) -> ClosedForm | None:
        """The same, or None without a closed form."""
        try:
            return self.expect(quantity)
        except NoClosedForm:
            return None

    def exceptions(self, quantity: str | Expr) -> dict[Expr, Expr | None]:
        """Each m for which the closed form may be wrong at x = m·x*, with the right one there."""
        asked, form = as_quantity(self.model, quantity), self.expect(quantity)
        found: dict[Expr, Expr | None] = dict.fromkeys(exceptions(self.model, asked, form))
        for m in found:
            with suppress(NoClosedForm):
                there = checked_form(self.model, asked, form.scope, m)
                found[m] = None if there.conditions else there.explicit
        return found

    def guarded(self, quantity: str | Expr) -> Expr:
        """The closed form, made to divide by zero at the states where it would be wrong."""
        guards = (0 / distance_from(m) for m in self.exceptions(quantity))
        return sum(guards, self.expect(quantity).explicit)

    def formula(self, quantity: str | Expr) -> Expr:
        """An expectation as a formula that is right wherever it has a value."""
        form = self.expect(quantity)
        if form.conditions:
            raise InputError(
                f"The closed form of E[{quantity}] assumes that {form.conditions[0]}. "
                "Give the parameters values."
            )
        return self.guarded(quantity)

    def moment(self, i: int, j: int) -> Expr:
        """E αⁱβʲ."""
        return self.formula(monomial(i, j))

    @property
    def alpha(self) -> Expr:
        return self.moment(1, 0)

    @property
    def beta(self) -> Expr:
        return self.moment(0, 1)

    @property
    def covariance(self) -> list[list[Expr]]:
        mixed = self.moment(1, 1) - self.alpha * self.beta
        return [
            [self.moment(2, 0) - self.alpha**2, mixed],
            [mixed, self.moment(0, 2) - self.beta**2],
        ]

    def steps(self, *quantities: str | Expr) -> list[Step]:
        """The derivation of some expectations, by default of the drift, for reading."""
        wanted = [as_quantity(self.model, quantity) for quantity in quantities or (ALPHA, BETA)]
        forms = {quantity: self.closed(quantity) for quantity in wanted}
        apart = {quantity: self.exceptions(quantity) for quantity in wanted if forms[quantity]}
        return explain(self.model, forms, apart)

    def at(self, quantity: str | Expr, /, **values: str | Operand) -> Value:
        """An expectation at `r` (or `r2`) and `s`, given `d` and the parameters if they matter."""
        place = _Place(self.model, quantity, values)
        exact = place.exactly()
        found = place.numerically() if exact is None else Value(value(*exact))
        if not isfinite(found.value):
            raise InputError(f"E[{quantity}] is past 1e308 in size. Give smaller values.")
        return found

    def exactly_at(self, quantity: str | Expr, /, **values: str | Operand) -> Expr:
        """The same as an exact constant. Raises `NoClosedForm`."""
        exact = _Place(self.model, quantity, values).exactly()
        if exact is None:
            raise NoClosedForm(f"E[{quantity}] has none at this state")
        return exact[0].subs(exact[1])

    def numeric(self, r: Any, s: Any, *, d: float = 1e9) -> tuple[Any, Any]:
        """(ᾱ, β̄) in floating point over arrays, for pictures and ODEs. Rough if numerical."""
        r, s = np.broadcast_arrays(np.asarray(r, float), np.asarray(s, float))
        self.model.require_values()
        if (first := self.closed(ALPHA)) and (second := self.closed(BETA)):
            at = {"r": r, "s": np.clip(s, -r, r), "d": d}
            return evaluate(first.explicit, **at) + 0 * r, evaluate(second.explicit, **at) + 0 * r

        def drift(r: float, s: float) -> tuple[float, ...]:
            t = np.sqrt(max(r * r - s * s, 0))
            return tuple(
                e.value for e in quadrature(self.model, [ALPHA, BETA], s, t, d, rough=True)
            )

        alpha, beta = np.vectorize(drift, otypes=[float, float])(r, s)
        return alpha[()], beta[()]

    def _repr_markdown_(self) -> str:
        return self.steps()[-1]._repr_markdown_()


class _Place:
    """A quantity at one state, in one dimension, with values for all the parameters."""

    def __init__(
        self, model: Model, quantity: str | Expr, given: Mapping[str, str | Operand]
    ) -> None:
        values = dict(given)
        names = [name for name in values if Overlaps.is_name(model.space, name)]
        self.state = Overlaps.of(model.space, {name: values.pop(name) for name in names})
        self.d = values.pop("d", None)
        self.general = model.at(eta="eta") if "eta" in values else model
        self.quantity = as_quantity(self.general, quantity)
        self.values = {name: require_defined(x, {}) for name, x in exact_point(values).items()}
        own = parameters(integrand(self.general, self.quantity)) - set(self.general.parameters)
        if missing := sorted(own - self.values.keys()):
            raise InputError(f"`{missing[0]}` has no value. Give one, as in {missing[0]}=1/2.")
        of_model = {name: x for name, x in self.values.items() if name not in own}
        self.model = model.at(design=None, **of_model)
        self.model.require_values()

    def exactly(self) -> tuple[Expr, Point] | None:
        """A closed form that holds here, and the point at which to take its value."""
        for form in self._forms():
            point = self._point(needs_d="d" in form.tidy.variables)
            if value_at(form.explicit, point) is not None or is_defined(form.explicit, point):
                return form.explicit, point
        return None

    def numerically(self) -> Value:
        point = self._point(needs_d=self.model.design.finite or "d" in self.quantity.variables)
        found = numerically(
            self.model, self.quantity.subs(point), self.state, int(point["d"].value)
        )
        return Value(found.value, found.error)

    def _forms(self) -> Iterator[ClosedForm]:
        """The closed forms that hold here: for all parameters, for these, and for this state."""
        concrete = self.quantity.subs(self.values)
        for model, quantity in ((self.general, self.quantity), (self.model, concrete)):
            with suppress(NoClosedForm):
                form = checked_form(model, quantity)
                if form.covers(self.values):
                    if self._on_a_kink(form):
                        break
                    yield form
        if not self.state.rank:
            with suppress(NoClosedForm):
                yield checked_form(self.model, concrete, on=self.state.point["s"])

    def _on_a_kink(self, form: ClosedForm) -> bool:
        gaps = (folded(self.state.point["s"] - m.subs(self.values)) for m in form.kinks)
        return not self.state.rank and not all(map(sign_of, gaps))

    def _point(self, *, needs_d: bool) -> Point:
        d = as_dimension(2 if self.d is None and not needs_d else self.d)
        return {**self.values, **self.state.point, "d": formula(d)}


def as_dimension(d: str | Operand | None) -> int:
    if d is None:
        raise NeedsDimension(
            "The value depends on the dimension. Give d, or take the design `limit`."
        )
    number = value(d)
    if not 2 <= number <= 1e18 or number != int(number):
        raise InputError(f"d = {d} is not a dimension. Give a whole number from 2 to 1e18.")
    return int(number)
