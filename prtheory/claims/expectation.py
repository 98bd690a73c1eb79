"""The statement that one step has given expectations, at every state and in every dimension."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import floor
from typing import TYPE_CHECKING, Annotated

from ..certify import value
from ..certify.identity import IdentityResult, prove_identity
from ..certify.kernel.exact import Point
from ..certify.kernel.goal import Range, conditions
from ..certify.scope import Scope
from ..errors import InputError
from ..formula import Expr, formula, var, variables
from ..formula.tree import walk
from ..model import Model, as_model
from ..model.signs import as_in_a_run, for_doubles, with_constant_signs
from ..outcome import Outcome
from .evidence import Context, Evidence, Strength
from .identity import identity_evidence
from .notation import Printer, model_line
from .statement import Written

if TYPE_CHECKING:
    from ..symbolic.cases import Case

r, cosine = variables("r cos_theta")
#: In the value of an `Expectation`, this stands for what the engine derives.
DERIVED = var("derived")


def _means(given: Mapping[Expr, Expr]) -> dict[Expr, Expr]:
    if not isinstance(given, Mapping) or not given:
        raise InputError('Give each quantity its expectation, as in {"beta": "1 - s"}.')
    means = {formula(quantity): formula(mean) for quantity, mean in given.items()}
    if len(means) < len(given):
        raise InputError("A quantity stands twice, in two spellings. Leave one out.")
    return means


@dataclass(frozen=True)
class Expectation(Written):
    """Each quantity has the given expectation over one step, for all states and dimensions.

    A quantity is a formula in the increments and the projections, and its value is one in the
    state, d and the parameters. The check derives the expectation and proves the two forms equal.
    """

    model: Annotated[Model, as_model]
    values: Annotated[Mapping[Expr, Expr], _means]

    def __post_init__(self) -> None:
        super().__post_init__()
        in_quantity = any(DERIVED.name in quantity.variables for quantity in self.values)
        if in_quantity or DERIVED.name in self.model.parameters:
            raise InputError("`derived` stands for the engine's value. Rename the parameter.")

    def claimed(self, quantity: Expr) -> Expr:
        """Its value, for exact arithmetic. A sign that is in the step too is +1 at 0, as there."""
        of_the_step = {x for x in walk(quantity, *self.model.gradients) if x.op == "sign"}
        return self.values[quantity].subs({x: as_in_a_run(x) for x in of_the_step})

    def require_known_names(self, quantity: Expr) -> None:
        """In its value."""
        from ..symbolic.integrand import as_quantity, parameters

        model, claimed = self.model, self.values[quantity]
        known = {*model.space.variables, "d", DERIVED.name, *model.parameters}
        known |= parameters(model, as_quantity(model, quantity))
        if unknown := claimed.variables - known:
            raise InputError(
                f"`{min(unknown)}` has no meaning in {claimed}. Use "
                f"{', '.join(model.space.variables)}, d and parameters."
            )

    def exactly_at(self, quantity: Expr, point: dict[str, Expr]) -> Expr:
        """The claimed value at a point, with the engine's in the place of `DERIVED`."""
        from ..symbolic import derive

        claimed = self.claimed(quantity).subs(point)
        if DERIVED.name not in claimed.variables:
            return claimed
        return claimed.subs({DERIVED: derive(self.model).exactly_at(quantity, **point)})

    def integrands(self, point: dict[str, Expr]) -> tuple[Model, list[Expr]]:
        """The model and the quantities at a point, for floating point."""
        from ..model.overlaps import Overlaps
        from ..symbolic.integrand import as_quantity, on_axis

        asked = [as_quantity(self.model, quantity).subs(point) for quantity in self.values]
        model, quantities = for_doubles(self.model), [with_constant_signs(x) for x in asked]
        space = model.space
        if space.single and not Overlaps.of(space, {"r": point["r"], "s": point["s"]}).rank:
            return on_axis(model, quantities, point["s"])
        return model, quantities

    def lines(self, show: Printer) -> list[str]:
        mean = show.either("E[{}]", r"\mathbb{{E}}\left[{}\right]").format
        derived = [mean(show(q)) for q, claimed in self.values.items() if claimed is DERIVED]
        lines = [", ".join(derived[i : i + 7]) for i in range(0, len(derived), 7)]
        if derived:
            lines.append(show.words("are what the engine derives"))
        lines += [
            f"{mean(show(q))} = {show(v)}" for q, v in self.values.items() if v is not DERIVED
        ]
        return [*lines, model_line(self.model, show)]

    def scope(self) -> str:
        dimensions = "every d ≥ 2" if self.model.design.finite else "d → ∞"
        space, states = self.model.space, "every state"
        if space.single:
            norm = "r = 1" if space.spherical else "r > 0"
            states = f"{norm} and {'0 ≤ s' if space.complex else '|s|'} ≤ r"
        return f"{dimensions}, {states}, where the formulas are defined"

    def check(self, context: Context) -> Evidence:
        from ..symbolic.cases import cases
        from ..symbolic.failures import Unconfirmed
        from ..symbolic.integrand import as_quantity

        for quantity in self.values:
            self.require_known_names(quantity)
            asked, claimed = as_quantity(self.model, quantity), self.claimed(quantity)
            try:
                parts = list(cases(self.model, [asked], self._everywhere(asked)))
            except Unconfirmed as error:
                return Evidence(Outcome.INCONCLUSIVE, None, f"E[{quantity}]: {error}")
            results = [self._compared(case, case.means[asked], claimed) for case in parts]
            found = [result for result in results if result is not None]
            if not found:
                raise InputError(f"The value of E[{quantity}] is defined nowhere. Check {claimed}.")
            for verdict in ("refuted", "unknown"):
                for result in found:
                    if result.verdict == verdict:
                        evidence = identity_evidence(result)
                        return replace(evidence, summary=f"E[{quantity}]: {evidence.summary}")
        return Evidence(
            Outcome.HOLDS,
            Strength.EXACT,
            "Derived from the update rule, with any state on a kink apart. Each difference has "
            "the normal form 0, and was cross-checked in 512-bit intervals.",
        )

    def _everywhere(self, quantity: Expr) -> Scope:
        from ..symbolic.cases import among_states
        from ..symbolic.exact.domain import parameter_domain
        from ..symbolic.integrand import parameters

        model, update = self.model, self.model.update
        scope = among_states(Scope((Range("d", formula(2), None),)), model.space)
        scope = scope.where(r > 0) if model.space.single else scope
        for name in sorted({*model.parameters, *parameters(model, quantity)}):
            scope = scope.with_range(Range(name, None, None))
        return scope.where(
            *parameter_domain(model, quantity, update.eta, update.decay, *model.gradients)
        )

    def _compared(self, case: "Case", mean: Expr, claimed: Expr) -> IdentityResult | None:
        """Whether the claimed value is the mean in a case. None if it is defined nowhere there."""
        from ..symbolic.crosscheck import general_state

        scope, space = case.scope, self.model.space
        claimed = claimed.subs({**scope.values, DERIVED: mean})
        if any(strict and scope.vanishes(margin) for margin, strict in conditions(claimed)):
            return None
        if not space.single:  # Few points of a box are states, so one is given.
            there = _on(scope, general_state(space, space.vectors).point, mean, claimed)
            if there.verdict == "refuted":
                return self._in_a_dimension(scope, there, mean, claimed)
            if same := _on_larger_region(scope, mean, claimed):
                return same
        same = _on(scope, {}, mean, claimed)
        if same.verdict == "refuted":
            return self._in_a_dimension(scope, same, mean, claimed)
        if same.verdict == "unknown":
            again = _on_larger_region(scope, mean, claimed)
            return again if again.verdict == "proved" else same
        return same

    def _in_a_dimension(
        self, scope: Scope, found: IdentityResult, mean: Expr, claimed: Expr
    ) -> IdentityResult:
        """A refutation, with a whole d that is large enough for every state."""
        space = self.model.space
        least = max(floor(value("d", found.witness)), space.vectors + space.signals)
        for whole in (least, least + 1):
            again = _on(scope, {**found.witness, "d": formula(whole)}, mean, claimed)
            if again.verdict == "refuted":
                return again
        return IdentityResult("unknown", "The sides differ, but at no dimension that was tried.")


def _on(scope: Scope, point: Point, mean: Expr, claimed: Expr) -> IdentityResult:
    """The comparison where some variables have values."""
    for name, x in point.items():
        scope = scope if name in scope.values else scope.with_value(name, x)
    found = prove_identity(mean.subs(scope.values), claimed.subs(scope.values), **scope.region)
    return (
        replace(found, witness=scope.completed(found.witness))
        if found.verdict == "refuted"
        else found
    )


def _on_larger_region(scope: Scope, mean: Expr, claimed: Expr) -> IdentityResult:
    """With s = r·cos θ, more signs can be seen. Without the givens, more points can be tried."""
    if scope.solved or scope.names & {"r", "s", cosine.name} != {"r", "s"}:
        return prove_identity(mean, claimed, on=scope.over((mean - claimed).variables).region["on"])
    polar = scope.with_range(Range(cosine.name, formula(-1), formula(1)))
    polar = polar.over(polar.names - {"s"})
    return prove_identity(mean.subs(s=r * cosine), claimed.subs(s=r * cosine), **polar.region)
