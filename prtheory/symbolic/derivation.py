"""The drift, covariance and higher moments of a model: as formulas if possible, else as numbers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import ceil, inf, isfinite, log10
from typing import Any

import numpy as np

from ..certify.values import value
from ..errors import InputError
from ..formula import Expr, Operand, var
from ..model import AMPLITUDE, Model, as_model
from ..model.dimension import without_gamma
from ..simulate.state import State
from ..steps import Step
from .cases import distance_from, exceptions
from .crosscheck import checked_form
from .exact.engine import ClosedForm
from .explain import explain
from .failures import NoClosedForm
from .integrand import as_quantity, monomial
from .numeric.estimate import in_doubles
from .numeric.expectations import expectations
from .place import Place, require_update

ALPHA, BETA = monomial(1, 0), monomial(0, 1)


@dataclass(frozen=True)
class Value:
    """A number from a closed form (`error` is None), or from quadrature with an error estimate."""

    value: float
    error: float | None = None

    def __float__(self) -> float:
        return self.value

    def __repr__(self) -> str:
        if self.error is None:
            return f"{self.value:.15g}"
        known = log10(abs(self.value) / self.error) if self.value and 0 < self.error < inf else 15
        return f"{self.value:.{min(max(ceil(known) + 1, 2), 15)}g} ± {self.error:.0e} (numerical)"


def derive(model: Model | str = AMPLITUDE) -> Derivation:
    """The one-step moments of a model, or of the catalogue's model of that name.

    One step moves the state (r², s) by (α, β)/d. With several vectors or signals it moves q12 by
    alpha12/d, s21 by beta21/d, and so on.

    >>> derive("linear").beta
    1 - s
    """
    model = as_model(model)
    model.design.require_invariant()
    require_update(model)
    return Derivation(model)


@dataclass(frozen=True)
class Derivation:
    """Formulas are in the state, d and the parameters. Asking for one may raise `NoClosedForm`."""

    model: Model

    @property
    def increments(self) -> dict[str, Expr]:
        """The quantity that is d times the change of each number of the state, by its name."""
        return {entry.name: var(entry.increment) for entry in self.model.space.entries}

    def expect(self, quantity: str | Expr) -> ClosedForm:
        """The expectation of a formula in the increments, the projections, z and the state."""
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
        fixed = self.model.space.fixed
        guards = (0 / distance_from(m).subs(fixed) for m in self.exceptions(quantity))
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
    def drift(self) -> dict[str, Expr]:
        """d times the expected change of each number of the state, by its name."""
        return {name: self.formula(x) for name, x in self.increments.items()}

    @property
    def covariance(self) -> list[list[Expr]]:
        """Of the increments, in the order of `drift`."""
        x, mean = list(self.increments.values()), list(self.drift.values())

        def entry(i: int, j: int) -> Expr:
            if i == j:
                return self.formula(x[i] ** 2) - mean[i] ** 2
            return self.formula(x[i] * x[j]) - mean[i] * mean[j]

        return [[entry(min(i, j), max(i, j)) for j in range(len(x))] for i in range(len(x))]

    def steps(self, *quantities: str | Expr) -> list[Step]:
        """The derivation of some expectations, by default of the drift, for reading."""
        wanted = [as_quantity(self.model, x) for x in quantities or self.increments.values()]
        forms = {quantity: self.closed(quantity) for quantity in wanted}
        apart = {quantity: self.exceptions(quantity) for quantity in wanted if forms[quantity]}
        return explain(self.model, forms, apart)

    def at(self, quantity: str | Expr, /, **values: str | Operand) -> Value:
        """An expectation at a state, given `d` and the parameters if they matter.

        A state is `r` (or `r2`) and `s`, or else `q11`, `q12`, … and `s11`, `s12`, ….
        """
        return self.values([quantity], **values)[0]

    def values(self, quantities: Sequence[str | Expr], /, **values: str | Operand) -> list[Value]:
        """The same for several quantities. Those with no closed form share one integration."""
        place = Place(self.model, quantities, values)
        exact = {x: place.exactly(x) for x in place.quantities}
        found = {x: Value(value(*form)) for x, form in exact.items() if form}
        if others := [x for x in exact if x not in found]:
            numbers = zip(others, place.numerically(others), strict=True)
            found |= {x: Value(each.value, each.error) for x, each in numbers}
        if huge := [x for x in found if not isfinite(found[x].value)]:
            raise InputError(f"E[{huge[0]}] is past 1e308 in size. Give smaller values.")
        return [found[x] for x in place.quantities]

    def exactly_at(self, quantity: str | Expr, /, **values: str | Operand) -> Expr:
        """The same as an exact constant. Raises `NoClosedForm`."""
        place = Place(self.model, [quantity], values)
        exact = place.exactly(place.quantities[0])
        if exact is None:
            raise NoClosedForm(f"E[{quantity}] has none at this state")
        return exact[0].subs(exact[1])

    def means(
        self, quantities: Sequence[str | Expr], point: Mapping[str, Any], *, d: float = 1e9
    ) -> Any:
        """Expectations in floating point, for pictures and ODEs. They are rough if numerical.

        `point` has a number or an array for each variable of the state. Each quantity gets a row.
        """
        self.model.require_values()
        space, asked = self.model.space, [as_quantity(self.model, x) for x in quantities]
        known = {**point, **dict.fromkeys(space.fixed, 1)}
        arrays = np.broadcast_arrays(*(np.asarray(known[name], float) for name in space.variables))
        at = dict(zip(space.variables, arrays, strict=True))
        closed = {x: without_gamma(form.explicit, d) for x in asked if (form := self.closed(x))}
        with np.errstate(all="ignore"):
            numbers = in_doubles(tuple(closed.values()))({**at, "d": d})
        found = {x: each + 0 * arrays[0] for x, each in zip(closed, numbers, strict=True)}
        if others := [x for x in asked if x not in closed]:
            overlaps = {**at, "r2": at["r"] ** 2} if space.single else at
            factors = State.from_overlaps(space, overlaps).factor
            table = np.empty((*arrays[0].shape, len(others)))
            for index in np.ndindex(arrays[0].shape):
                rough = expectations(self.model, others, factors[index].tolist(), d, "picture")
                table[index] = [each.value for each in rough]
            found |= dict(zip(others, np.moveaxis(table, -1, 0), strict=True))
        return np.array([found[x] for x in asked])

    def numeric(self, r: Any, s: Any, *, d: float = 1e9) -> tuple[Any, Any]:
        """The `means` of α and β, for one vector on one signal."""
        alpha, beta = self.means([ALPHA, BETA], {"r": r, "s": np.clip(s, np.negative(r), r)}, d=d)
        return alpha, beta

    def _repr_markdown_(self) -> str:
        return self.steps()[-1]._repr_markdown_()
