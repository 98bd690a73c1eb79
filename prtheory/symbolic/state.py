"""A state (r, s), held exactly."""

from __future__ import annotations

from dataclasses import dataclass

from ..certify.kernel.exact import folded, sign_of
from ..certify.values import require_defined, value
from ..errors import InputError
from ..formula import Expr, Operand, formula, sqrt


@dataclass(frozen=True, init=False)
class State:
    """r = ‖x‖ and s = ⟨x, x*⟩. Give `r` or its square `r2`."""

    r: Expr
    s: Expr

    def __init__(
        self,
        r: str | Operand | None = None,
        s: str | Operand | None = None,
        *,
        r2: str | Operand | None = None,
    ) -> None:
        size = r2 if r is None else r
        if s is None or size is None or (r is not None and r2 is not None):
            raise InputError("A state needs s, and one of r and r2, as in r=1,s=1/2.")
        norm = formula(size) if r2 is None else sqrt(formula(size))
        require_defined(norm + formula(s), {})
        room = sign_of(folded(norm - abs(formula(s))))
        if room is None:
            raise InputError(f"Could not tell if r = {norm} exceeds |s|. Write them more simply.")
        if room == -1:
            raise InputError(f"No x has r = {norm} and s = {s}. Choose |s| ≤ r.")
        vars(self).update(r=norm, s=formula(s))

    @property
    def t(self) -> float:
        """√(r² − s²), without cancellation."""
        return value(sqrt(self.r**2 - self.s**2))

    @property
    def on_axis(self) -> bool:
        """Whether x is a multiple of x*."""
        return sign_of(folded(self.r - abs(self.s))) == 0

    def __str__(self) -> str:
        return f"r = {self.r}, s = {self.s}"
