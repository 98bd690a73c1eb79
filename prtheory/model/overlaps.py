"""One state, held exactly, with a triangular factor in which nothing has cancelled."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from ..certify.kernel.exact import sign_of
from ..certify.values import describe, require_defined, value
from ..errors import InputError
from ..formula import Expr, Operand, formula, sqrt
from ..formula.tree import folded
from .space import StateSpace
from .terms import ZERO


@dataclass(frozen=True)
class Overlaps:
    space: StateSpace
    numbers: tuple[Expr, ...]  #: the value of each of the space's variables
    #: How far outside the region it may lie, relative to the norms, as a rounded state may.
    slack: Expr = ZERO

    @staticmethod
    def of(space: StateSpace, given: Mapping[str, str | Operand], slack: Operand = 0) -> Overlaps:
        """The state with these values, under any of their names. It is refused if there is none."""
        values: dict[str, Expr] = {}
        for spelt, number in given.items():
            name, exact = _as_variable(space, spelt, require_defined(formula(number), {}))
            if name in values:
                raise InputError(f"`{spelt}` gives `{name}` a second value. {_needs(space)}")
            values[name] = exact
        for name, one in space.fixed.items():
            if _sign(values.setdefault(name, one) - one, slack):
                raise InputError(
                    f"On the sphere every norm is 1, so {name} cannot be {values[name]}."
                )
        if missing := [name for name in space.variables if name not in values]:
            raise InputError(f"`{missing[0]}` has no value. {_needs(space)}")
        values |= space.fixed
        state = Overlaps(space, tuple(values[name] for name in space.variables), formula(slack))
        state.require_possible()
        return state

    @staticmethod
    def is_name(space: StateSpace, name: str) -> bool:
        """Whether `of` takes a value under this name."""
        return name in space.variables or (name in space.meanings and name[0] in "qrs")

    @cached_property
    def point(self) -> dict[str, Expr]:
        return dict(zip(self.space.variables, self.numbers, strict=True))

    @cached_property
    def factor(self) -> list[list[float]]:
        """A row for each xᵢ: its overlaps sᵢⱼ, and then the lower triangle tᵢₖ with q = ssᵀ + ttᵀ.

        These are the coordinates of xᵢ in an orthonormal frame that starts with the signals. For
        one vector on one signal, the row is (s, t).
        """
        return [[value(entry) for entry in row] for row in self.exact_factor]

    @cached_property
    def exact_factor(self) -> list[list[Expr]]:
        space = self.space
        rows = [[space.overlap(p, y).subs(self.point) for y in space.y] for p in space.p]
        for k, column in enumerate(self._columns):
            for row, entry in zip(rows, column, strict=True):
                row.append(ZERO if entry is ZERO else folded(entry / column[k]) * sqrt(column[k]))
        return rows

    @property
    def rank(self) -> int:
        """The number of directions that the vectors take across the signals."""
        return sum(column[k] is not ZERO for k, column in enumerate(self._columns))

    def require_possible(self) -> None:
        if self.space.single and _sign(self.point["r"]) < 0:
            raise InputError(f"The norm r cannot be {self.point['r']}. Give a number from 0 up.")
        if self.space.complex and _sign(self.point["s"]) < 0:
            raise InputError("For complex vectors s is the modulus |⟨x, x*⟩|. Give one from 0 up.")
        _ = self._columns  # The elimination refuses what is not positive semidefinite.

    @cached_property
    def _columns(self) -> list[list[Expr]]:
        """Exact Gaussian elimination on q − ssᵀ. Column k is tₖₖ times that of the factor."""
        fields, n = self.space.p, self.space.vectors
        rest = [
            [folded(self.space.residual(a, b).subs(self.point)) for b in fields] for a in fields
        ]
        size = [abs(self.space.overlap(p, p).subs(self.point)) for p in fields]
        columns = []
        for k in range(n):
            pivot = rest[k][k]
            if _sign(pivot) > 0:
                columns.append([ZERO] * k + [rest[i][k] for i in range(k, n)])
                for i in range(k + 1, n):
                    for j in range(k + 1, n):
                        rest[i][j] = folded(rest[i][j] - rest[i][k] * rest[j][k] / pivot)
                continue
            others = (
                _sign(rest[i][k] ** 2, self.slack * size[k] * size[i]) for i in range(k + 1, n)
            )
            if _sign(pivot, self.slack * size[k]) or any(others):
                raise self._impossible()
            columns.append([ZERO] * n)
        return columns

    def _impossible(self) -> InputError:
        if self.space.single:
            r, s = self.numbers
            return InputError(f"No x has r = {r} and s = {s}. Choose |s| ≤ r.")
        return InputError(
            f"No vectors have {self}. The matrix q − s·sᵀ must be positive semidefinite: "
            "raise the norms qᵢᵢ, or lower the overlaps."
        )

    def __str__(self) -> str:
        return describe(self.point)


def _as_variable(space: StateSpace, name: str, number: Expr) -> tuple[str, Expr]:
    if not Overlaps.is_name(space, name):
        raise InputError(f"`{name}` is no part of the state. {_needs(space)}")
    meaning = space.meanings.get(name)
    if meaning is None or meaning.op == "var":
        return name if meaning is None else meaning.name, number
    if _sign(number) < 0:
        raise InputError(f"`{name}` is a squared norm, so it cannot be {number}.")
    return "r", sqrt(number)


def _needs(space: StateSpace) -> str:
    if space.single:
        return "A state needs s, and one of r and r2, as in r=1,s=1/2."
    return f"A state needs {', '.join(name for name in space.names if name not in space.fixed)}."


def _sign(constant: Expr, slack: Operand = 0) -> int:
    """The sign, or 0 within the slack."""
    found = sign_of(folded(constant))
    if found is None:
        raise InputError(f"Could not tell the sign of {constant}. Write the state more simply.")
    if found and formula(slack) is not ZERO and sign_of(folded(slack - abs(constant))) in (0, 1):
        return 0
    return found
