"""The drift, covariance and higher moments of a model: as formulas if possible, else as numbers."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from ..certify.kernel.exact import all_hold
from ..certify.kernel.goal import Fact
from ..certify.values import exact_point, value
from ..errors import InputError
from ..formula import Expr, Operand, evaluate, formula
from ..formula.tree import walk
from ..model import AMPLITUDE, Model
from ..steps import Step
from .engine import ClosedForm, closed_form
from .explain import explain
from .integrand import monomial
from .quadrature import Estimate, quadrature
from .sectors import NoClosedForm, typical_values
from .state import State

ALPHA, BETA = monomial(1, 0), monomial(0, 1)
# Every closed form is compared with quadrature at these states and dimensions.
_TRIALS = ((State("11/10", "2/5"), 5), (State("7/10", "-1/2"), 2))


class Mismatch(InputError):
    """A closed form disagrees with quadrature, so it is not shown."""


class NoLimit(InputError):
    """An expectation takes different values as the state is approached from different sides."""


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
    return Derivation(Model.named(model) if isinstance(model, str) else model)


@dataclass(frozen=True)
class Derivation:
    """Formulas are in r, s, d and the parameters. Asking for one may raise `NoClosedForm`."""

    model: Model

    def expect(self, quantity: str | Expr) -> ClosedForm:
        """The expectation of a formula in alpha, beta, p, y, z, u and v."""
        return _checked(self.model, formula(quantity))

    def closed(self, quantity: str | Expr) -> ClosedForm | None:
        """The same, or None without a closed form."""
        try:
            return self.expect(quantity)
        except NoClosedForm:
            return None

    def formula(self, quantity: str | Expr) -> Expr:
        """An expectation as a formula that holds for all values of the parameters."""
        form = self.expect(quantity)
        if form.conditions:
            raise InputError(
                f"The closed form of E[{quantity}] assumes that {form.conditions[0]}. "
                "Give the parameters values."
            )
        return form.explicit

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
        wanted = [formula(quantity) for quantity in quantities or (ALPHA, BETA)]
        return explain(self.model, {quantity: self.closed(quantity) for quantity in wanted})

    def at(self, quantity: str | Expr, /, **values: str | Operand) -> Value:
        """An expectation at `r` (or `r2`) and `s`, given `d` and the parameters if they matter."""
        state = State(values.pop("r", None), values.pop("s", None), r2=values.pop("r2", None))
        d = values.pop("d", None)
        model, quantity = self.model.at(design=None, **values), formula(quantity)
        model.require_values()
        # The formula for all values of the parameters serves, unless it assumes otherwise.
        general = self.model.at(eta="eta") if "eta" in values else self.model
        point = exact_point(values)
        form = Derivation(general).closed(quantity)
        if form is None or not all_hold(map(Fact.of, form.conditions), point):
            form = Derivation(model).closed(quantity)
        dimension = as_dimension(d if d is not None or self.needs_d(form) else 2)

        def exactly(at: State) -> Value:
            assert form
            return Value(value(form.explicit, {**point, "r": at.r, "s": at.s, "d": dimension}))

        def numerically(at: State) -> Value:
            return Value(*quadrature(model, [quantity], value(at.s), at.t, dimension)[0][:2])

        if form:
            try:
                return exactly(state)
            except InputError:  # The formula has no value at the state itself.
                return Value(
                    round(_limit(exactly, quantity, state, "1e-40", 1e-15).value, 30) + 0.0
                )
        result = numerically(state)
        if state.t == 0 and any(node.op == "sign" for node in walk(model.gradient)):
            limit = _limit(numerically, quantity, state, "1e-9", 1e-6)
            return result if abs(limit.value - result.value) < 1e-6 else Value(limit.value, 1e-6)
        return result

    def needs_d(self, form: ClosedForm | None) -> bool:
        """Whether a value from this closed form, or from quadrature if None, depends on d."""
        return "d" in form.tidy.variables if form else self.model.design != "limit"

    def numeric(self, r: Any, s: Any, *, d: float = 1e9) -> tuple[Any, Any]:
        """(ᾱ, β̄) in floating point over arrays, for pictures and ODEs. Rough if numerical."""
        r, s = np.broadcast_arrays(np.asarray(r, float), np.asarray(s, float))
        if self.closed(ALPHA) and self.closed(BETA):
            at = {"r": r, "s": np.clip(s, -r, r), "d": d}
            return evaluate(self.alpha, **at) + 0 * r, evaluate(self.beta, **at) + 0 * r

        def drift(r: float, s: float) -> tuple[float, ...]:
            t = np.sqrt(max(r * r - s * s, 0))
            return tuple(
                e.value for e in quadrature(self.model, [ALPHA, BETA], s, t, d, rough=True)
            )

        alpha, beta = np.vectorize(drift, otypes=[float, float])(r, s)
        return alpha[()], beta[()]

    def _repr_markdown_(self) -> str:
        return self.steps()[-1]._repr_markdown_()


def as_dimension(d: str | Operand | None) -> int:
    if d is None:
        raise InputError("The value depends on the dimension. Give d, or take the design `limit`.")
    number = value(d)
    if not 2 <= number <= 1e18 or number != int(number):
        raise InputError(f"d = {d} is not a dimension. Give a whole number from 2 to 1e18.")
    return int(number)


def _limit(
    compute: Callable[[State], Value], quantity: Expr, state: State, distance: str, tolerance: float
) -> Value:
    first, *others = (compute(near) for near in state.nearby(formula(distance)))
    for other in others:
        if abs(other.value - first.value) > tolerance * (1 + abs(first.value)):
            raise NoLimit(
                f"E[{quantity}] has no limit at {state}: from different sides it tends to "
                f"{first.value:.6g} and to {other.value:.6g}. Choose a state next to it."
            )
    return first


@cache
def _checked(model: Model, quantity: Expr) -> ClosedForm:
    form = closed_form(model, quantity)
    parameters = typical_values(frozenset(model.parameters) | quantity.variables - _OF_A_STEP)
    concrete = Model(
        model.gradient.subs(parameters), design=model.design, eta=model.eta.subs(parameters)
    )
    for state, d in _TRIALS:
        (estimate,) = quadrature(concrete, [quantity.subs(parameters)], value(state.s), state.t, d)
        exact = value(form.explicit, {"r": state.r, "s": state.s, "d": d, **parameters})
        if not _agrees(exact, estimate):
            raise Mismatch(
                f"The closed form of E[{quantity}] gives {exact:.12g} at {state}, and quadrature "
                f"gives {estimate.value:.12g}. This is a fault in prtheory: please report it."
            )
    return form


_OF_A_STEP = frozenset({"alpha", "beta", "p", "y", "z", "u", "v"})


def _agrees(exact: float, estimate: Estimate) -> bool:
    return abs(exact - estimate.value) <= 10 * estimate.error + 1e-11 * abs(exact) + 1e-14
