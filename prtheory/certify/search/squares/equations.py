"""The linear equations that the Gram matrices of an identity solve, one for each monomial."""

from collections.abc import Sequence
from math import comb

from flint import fmpq

from ...budget import Budget
from ...kernel.algebra import Polynomial
from .ansatz import Block
from .system import Powers, System

Place = tuple[int, int, int]  #: a block, and a row and a column of its Gram matrix


class Equations:
    """There is a column for each entry of the lower triangle of each block's matrix, by rows.

    The product of a block's sides is multiplied by its entry of `scales`.
    """

    def __init__(self, system: System, shape: Sequence[Block], budget: Budget) -> None:
        entries: dict[Place, dict[Powers, fmpq]] = {}
        scales = []
        for b, (sides, basis) in enumerate(shape):
            product = system.product(sides)
            scales.append(unit_scale(product))
            for i, left in enumerate(basis):
                row, terms = product * scales[b] * left, 0
                for j, right in enumerate(basis[: i + 1]):
                    entry = system.reduced(row * right * (1 if i == j else 2))
                    entries[b, i, j] = dict(entry.terms())
                    terms += 2 + len(entry)
                budget.spend(terms // 25)

        alive = _alive(entries, budget)
        self.blocks, self.scales = list[Block](), list[fmpq]()
        for b, (sides, basis) in enumerate(shape):
            if left_over := [each for i, each in enumerate(basis) if (b, i) in alive]:
                self.blocks.append(Block(sides, left_over))
                self.scales.append(scales[b])
        self.sizes = [len(block.basis) for block in self.blocks]
        self.columns = [c for (b, i, j), c in entries.items() if {(b, i), (b, j)} <= alive]
        monomials = dict.fromkeys(powers for column in self.columns for powers in column)
        self.rows = {powers: i for i, powers in enumerate(monomials)}

    def errors(self, values: Sequence[fmpq]) -> list[fmpq]:
        """By how much these entries miss each equation."""
        found = [fmpq(0)] * len(self.rows)
        for column, value in zip(self.columns, values, strict=True):
            for powers, entry in column.items():
                found[self.rows[powers]] += entry * value
        return found

    @property
    def cost(self) -> int:
        """About how many boxes take as long as one run of the solver."""
        rows, entries = len(self.rows), [comb(n + 1, 2) for n in self.sizes]
        dense = sum(n * n // 200 + n * (n + rows) ** 2 // 1_000_000 for n in entries)
        return 15 + sum(entries) + rows * len(self.columns) // 1000 + dense


def unit_scale(polynomial: Polynomial) -> fmpq:
    """A power of 2 that brings the largest coefficient near 1."""
    largest: fmpq = max(map(abs, polynomial.coeffs()))
    return fmpq(2) ** (largest.q.bit_length() - largest.p.bit_length())


def _alive(entries: dict[Place, dict[Powers, fmpq]], budget: Budget) -> set[tuple[int, int]]:
    """The places in the bases, without those that an equation plainly rules out.

    If only diagonal entries give a monomial, and all with one sign, then they are 0. With no
    sides, what is left is half of Newton's polytope.
    """
    sources: dict[Powers, list[tuple[int, int, int, bool]]] = {}
    for (b, i, j), column in entries.items():
        for powers, entry in column.items():
            sources.setdefault(powers, []).append((b, i, j, entry > 0))
    alive, before = {(b, i) for b, i, _ in entries}, 0
    while len(alive) != before:
        before = len(alive)
        budget.spend(len(entries) // 200)
        for row in sources.values():
            live = [(b, i, j, up) for b, i, j, up in row if (b, i) in alive and (b, j) in alive]
            if all(i == j and up == live[0][3] for _, i, j, up in live):
                alive -= {(b, i) for b, i, _, _ in live}
    return alive
