"""How the gradients of a batch become a step: x ← x − (eta/d)·(mean of g·a + decay·x)."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Real

from ..errors import InputError
from ..formula import Expr, Operand, formula
from ..formula.tree import walk
from .names import is_input, is_reserved
from .terms import ZERO

MAX_BATCH = 10**6


@dataclass(frozen=True)
class Update:
    """`eta` and `decay` are formulas in d and the parameters."""

    eta: Expr
    batch: int = 1
    decay: Expr = ZERO
    #: The step is projected on the tangent space at x, and x is then scaled back to norm 1.
    spherical: bool = False

    def __post_init__(self) -> None:
        _require_coefficient("step size", self.eta)
        _require_coefficient("decay", self.decay)

    @staticmethod
    def of(eta: str | Operand, batch: int, decay: str | Operand, spherical: bool) -> Update:
        if not isinstance(batch, Real) or not 1 <= float(batch) <= MAX_BATCH or batch % 1:
            raise InputError(
                f"The batch cannot be {batch!r}. Give a whole number from 1 to {MAX_BATCH:,}."
            )
        return Update(formula(eta), int(batch), formula(decay), bool(spherical))

    @property
    def variables(self) -> frozenset[str]:
        return self.eta.variables | self.decay.variables

    def subs(self, values: Mapping[str, Expr]) -> Update:
        return replace(self, eta=self.eta.subs(values), decay=self.decay.subs(values))

    @property
    def extras(self) -> list[str]:
        """In words, all that it has beyond a step size."""
        found = []
        if self.batch > 1:
            found.append(f"batches of {self.batch}")
        if self.decay is not ZERO:
            found.append(f"decay {self.decay}")
        if self.spherical:
            found.append("the spherical step")
        return found


def _require_coefficient(what: str, expr: Expr) -> None:
    others = expr.variables - {"eta", "d"}
    if taken := sorted(name for name in others if is_input(name) or is_reserved(name)):
        raise InputError(
            f"The {what} cannot depend on `{taken[0]}`. Give a number, or a formula in d and "
            "parameters."
        )
    if any(node.op == "sign" for node in walk(expr)):
        raise InputError(f"The {what} cannot hold `sign`. Put that factor in the gradient.")
