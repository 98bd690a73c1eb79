"""Statements about formulas on a whole region: identities and inequalities."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeGuard

from ..certify.identity import IdentityResult, prove_identity
from ..certify.kernel.goal import conditions
from ..certify.kernel.problem import describe_region
from ..certify.region import INFINITY, Ranges, Relations, as_box, as_relations, two_ends
from ..formula import Operand, formula, latex, var
from .evidence import Context, Evidence, Outcome, Strength
from .notation import Name, Printer
from .statement import Statement


@dataclass(frozen=True, kw_only=True)
class Written(Statement):
    """A statement whose text and LaTeX are written by one method."""

    names: Sequence[Name] = ()

    @abstractmethod
    def lines(self, show: Printer) -> list[str]: ...

    def text(self) -> str:
        show = Printer(self.names, typeset=False)
        return show.lines(*self.lines(show))

    def latex(self) -> str:
        show = Printer(self.names, typeset=True)
        return show.lines(*self.lines(show))


@dataclass(frozen=True, kw_only=True)
class OnRegion(Written):
    """`on` gives each variable a range, and `given` adds side conditions."""

    on: Ranges = field(default_factory=dict)
    given: Relations = ()

    def __post_init__(self) -> None:
        # Text becomes trees at once, so that constants and mutants can reach into it.
        ranges = {
            name: tuple(
                formula(end) if _is_formula(end) else end for end in two_ends(formula(name), ends)
            )
            for name, ends in self.on.items()
        }
        vars(self).update(on=ranges, given=as_relations(self.given))

    def region(self, show: Printer) -> str:
        parts, given = [], as_relations(self.given)
        for name, low, high in as_box(self.on):
            x = var(name)
            named = any(name in side.variables for side in given)
            if not high and ((x > low) in given if low else named):
                continue  # The side conditions say as much.
            if not show.typeset:
                parts.append(describe_region(as_box({x: (low, high)})))
            elif low and low is high:
                parts.append(f"{latex(x)} = {latex(low)}")
            elif low and high:
                parts.append(rf"{latex(low)} \le {latex(x <= high)}")
            else:
                parts.append(
                    latex(x >= low)
                    if low
                    else latex(x <= high)
                    if high
                    else rf"{latex(x)} \in \mathbb{{R}}"
                )
        parts += map(show, given)
        return show.words("for ") + (r",\ " if show.typeset else ", ").join(parts) if parts else ""

    def scope(self) -> str:
        return self.region(Printer(self.names, typeset=False)).removeprefix("for ") or "constants"


def _is_formula(end: object) -> TypeGuard[str]:
    return isinstance(end, str) and not INFINITY.fullmatch(end)


@dataclass(frozen=True)
class Identity(OnRegion):
    """lhs = rhs at every point of the region at which both are defined."""

    lhs: str | Operand
    rhs: str | Operand

    def __post_init__(self) -> None:
        super().__post_init__()
        vars(self).update(lhs=formula(self.lhs), rhs=formula(self.rhs))

    def lines(self, show: Printer) -> list[str]:
        return [f"{show(formula(self.lhs))} = {show(formula(self.rhs))}", self.region(show)]

    def scope(self) -> str:
        partial = conditions(formula(self.lhs) - formula(self.rhs))
        doubtful = any(fact.margin.variables for fact in partial)
        return super().scope() + ", where both sides are defined" * doubtful

    def check(self, context: Context) -> Evidence:
        return identity_evidence(prove_identity(self.lhs, self.rhs, on=self.on, given=self.given))


def identity_evidence(result: IdentityResult) -> Evidence:
    if result.verdict == "unknown":
        return Evidence(Outcome.INCONCLUSIVE, None, result.reason)
    if result.verdict == "proved":
        return Evidence(Outcome.HOLDS, Strength.EXACT, result.reason)
    witness = {name: str(value) for name, value in result.witness.items()}
    return Evidence(Outcome.REFUTED, Strength.CERTIFIED, result.reason, witness)
