"""Statements about formulas on a whole region: identities and inequalities."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

from ..certify.identity import IdentityResult, prove_identity
from ..certify.kernel.goal import Box, Range, conditions
from ..certify.kernel.problem import describe_region
from ..certify.region import INFINITY, Ranges, Relations, as_box, as_relations, two_ends
from ..formula import Operand, Relation, formula, latex, var
from ..outcome import Outcome
from .evidence import Context, Evidence, Strength
from .notation import Printer
from .statement import Written


def as_ranges(on: Ranges) -> Ranges:
    def tree(end: Any) -> Any:
        return formula(end) if isinstance(end, str) and not INFINITY.fullmatch(end) else end

    return {name: tuple(map(tree, two_ends(formula(name), ends))) for name, ends in on.items()}


def region_parts(box: Box, given: Sequence[Relation], show: Printer) -> list[str]:
    """The ranges, and then the side conditions."""
    parts = []
    for name, low, high in box:
        x = var(name)
        named = any(name in side.variables for side in given)
        if not high and ((x > low) in given if low else named):
            continue  # The side conditions say as much.
        if not show.typeset:
            parts.append(describe_region((Range(name, low, high),)))
        elif low and low is high:
            parts.append(f"{latex(x)} = {latex(low)}")
        elif low and high:
            parts.append(rf"{latex(low)} \le {latex(x <= high)}")
        elif low:
            parts.append(latex(x >= low))
        elif high:
            parts.append(latex(x <= high))
        else:
            parts.append(rf"{latex(x)} \in \mathbb{{R}}")
    return [*parts, *map(show, given)]


@dataclass(frozen=True, kw_only=True)
class OnRegion(Written):
    """`on` gives each variable a range, and `given` adds side conditions."""

    on: Annotated[Ranges, as_ranges] = field(default_factory=dict)
    given: Annotated[Relations, as_relations] = ()

    def region(self, show: Printer) -> str:
        parts = region_parts(as_box(self.on), as_relations(self.given), show)
        return show.words("for ") + show.listed(parts) if parts else ""

    def scope(self) -> str:
        return self.region(Printer(self.names, typeset=False)).removeprefix("for ") or "constants"


@dataclass(frozen=True)
class Identity(OnRegion):
    """lhs = rhs at every point of the region at which both are defined."""

    lhs: Annotated[str | Operand, formula]
    rhs: Annotated[str | Operand, formula]

    def lines(self, show: Printer) -> list[str]:
        return [f"{show(self.lhs)} = {show(self.rhs)}", self.region(show)]

    def scope(self) -> str:
        partial = conditions(formula(self.lhs) - formula(self.rhs))
        if any(fact.margin.variables for fact in partial):
            return f"{super().scope()}, where both sides are defined"
        return super().scope()

    def check(self, context: Context) -> Evidence:
        return identity_evidence(prove_identity(self.lhs, self.rhs, on=self.on, given=self.given))


def identity_evidence(result: IdentityResult) -> Evidence:
    if result.verdict == "unknown":
        return Evidence(Outcome.INCONCLUSIVE, None, result.reason)
    if result.verdict == "proved":
        return Evidence(Outcome.HOLDS, Strength.EXACT, result.reason)
    witness = {name: str(value) for name, value in result.witness.items()}
    return Evidence(Outcome.REFUTED, Strength.CERTIFIED, result.reason, witness)
