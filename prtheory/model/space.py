"""The overlaps of the vectors xᵢ and the orthonormal signals x*ⱼ, which are the state of SGD."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations, combinations_with_replacement, product
from typing import NamedTuple

from ..errors import InputError
from ..formula import Expr, Relation, acos, formula, sqrt, var, variables

r, s = variables("r s")


class Entry(NamedTuple):
    """One number of the state: the overlap of the vectors on which `a` and `b` project."""

    name: str  #: r2 or s; with several vectors or signals, q12 or s21
    increment: str  #: d times its change in a step: alpha or beta; alpha12 or beta21
    a: Expr
    b: Expr


@dataclass(frozen=True)
class StateSpace:
    """A vector is known by its field, which is its projection pᵢ = ⟨a, xᵢ⟩ or yⱼ = ⟨a, x*ⱼ⟩.

    One vector on one signal has the fields p and y, the state (r², s), and formulas in r and s.
    If they are complex, s is the modulus of their overlap.
    """

    vectors: int = 1
    signals: int = 1
    complex: bool = False
    spherical: bool = False  #: every xᵢ has norm 1
    #: The model was written with p1 or y1. With a single pair, q11 and s11 then name r² and s too.
    numbered: bool = False

    def __post_init__(self) -> None:
        if self.complex and not self.single:
            raise InputError(
                "A complex model has one vector and one signal. Write it in p and y, or make it "
                "real."
            )

    @property
    def single(self) -> bool:
        """Whether there is one vector on one signal."""
        return self.vectors == self.signals == 1

    @property
    def planar(self) -> bool:
        """Whether x and x* span a real plane."""
        return self.single and not self.complex

    @cached_property
    def p(self) -> tuple[Expr, ...]:
        return self._fields("p", self.vectors)

    @cached_property
    def y(self) -> tuple[Expr, ...]:
        return self._fields("y", self.signals)

    def _fields(self, letter: str, count: int) -> tuple[Expr, ...]:
        if self.single:
            return (var(letter),)
        return tuple(var(f"{letter}{i}") for i in range(1, count + 1))

    @property
    def fields(self) -> tuple[Expr, ...]:
        return (*self.p, *self.y)

    @property
    def entries(self) -> tuple[Entry, ...]:
        """The state: ⟨xᵢ, xⱼ⟩ for i ≤ j, and then ⟨xᵢ, x*ⱼ⟩, each row by row."""
        return _entries(self)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(entry.name for entry in self.entries)

    @property
    def variables(self) -> tuple[str, ...]:
        """The names in which formulas of the state are written."""
        return ("r", "s") if self.single else self.names

    @property
    def fixed(self) -> dict[str, Expr]:
        """The variables that have one value at every state: the norms, on the sphere."""
        pairs = zip(self.variables, self.entries, strict=True)
        return {name: formula(1) for name, entry in pairs if self.spherical and entry.a is entry.b}

    @property
    def meanings(self) -> dict[str, Expr]:
        """Other names that a user's formula may have, in terms of `variables` and increments."""
        if not self.single:
            pairs = combinations(range(1, self.vectors + 1), 2)
            names = product(("q", "alpha"), pairs)
            return {f"{x}{j}{i}": var(f"{x}{i}{j}") for x, (i, j) in names}
        found = {"r2": r**2, "t": sqrt(r**2 - s**2), "theta": acos(s / r)}
        if self.numbered:
            found |= {"q11": r**2, "s11": s, "p1": var("p"), "y1": var("y")}
            found |= {"alpha11": var("alpha"), "beta11": var("beta")}
        return found

    def overlap(self, a: Expr, b: Expr) -> Expr:
        """The inner product of the vectors of two fields, which is the covariance of the fields."""
        if a in self.y and b in self.y:
            return formula(1 if a is b else 0)
        name = next(entry.name for entry in self.entries if {entry.a, entry.b} == {a, b})
        return r**2 if name == "r2" else var(name)

    @property
    def region(self) -> list[Relation]:
        """What the variables satisfy at exactly the states, given `fixed`, and r ≥ 0."""
        if self.single:
            return [0 <= s if self.complex else -r <= s, s <= r]
        sizes = range(1, self.vectors + 1)
        subsets = (subset for size in sizes for subset in combinations(self.p, size))
        return [_minor(self, subset, subset) >= 0 for subset in subsets]

    def residual(self, a: Expr, b: Expr) -> Expr:
        """The inner product of the parts of two vectors that lie across all the signals."""
        total = self.overlap(a, b)
        for y in self.y:
            total = total - self.overlap(a, y) * self.overlap(b, y)
        return total

    def __str__(self) -> str:
        return "(r², s)" if self.single else f"({', '.join(self.names)})"


@cache
def _entries(space: StateSpace) -> tuple[Entry, ...]:
    if space.single:
        p, y = space.fields
        return Entry("r2", "alpha", p, p), Entry("s", "beta", p, y)
    p_i, y_j = list(enumerate(space.p, 1)), list(enumerate(space.y, 1))
    among = combinations_with_replacement(p_i, 2)
    return (
        *(Entry(f"q{i}{j}", f"alpha{i}{j}", a, b) for (i, a), (j, b) in among),
        *(Entry(f"s{i}{j}", f"beta{i}{j}", a, b) for (i, a), (j, b) in product(p_i, y_j)),
    )


@cache
def _minor(space: StateSpace, rows: tuple[Expr, ...], columns: tuple[Expr, ...]) -> Expr:
    """A determinant of residuals, expanded along its first row."""
    total = space.residual(rows[0], columns[0])
    if len(rows) == 1:
        return total
    total = total * _minor(space, rows[1:], columns[1:])
    for j in range(1, len(columns)):
        rest = _minor(space, rows[1:], columns[:j] + columns[j + 1 :])
        term = space.residual(rows[0], columns[j]) * rest
        total = total - term if j % 2 else total + term
    return total
