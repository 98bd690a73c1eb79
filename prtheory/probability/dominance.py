"""Stochastic dominance up to δ: X ⪰_δ Y if some coupling has P(X ≥ Y) ≥ 1 − δ."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, pairwise
from typing import Any

from ..errors import InputError
from .law import Law, Number, count, rational
from .printing import literal, shown


def dominance_gap(X: Law, Y: Law) -> Fraction:
    """The least δ with X ⪰_δ Y, which is sup (F_X − F_Y).

    >>> die = Law.uniform(range(1, 7))
    >>> dominance_gap(die, die + 1)
    Fraction(1, 6)
    """
    return max(
        Fraction(0), *(level - Y.cdf(x) for x, level in zip(X.values, X.levels, strict=True))
    )


def dominates(X: Law, Y: Law, delta: Number = 0) -> bool:
    """Whether X ⪰_δ Y.

    >>> die = Law.uniform(range(1, 7))
    >>> dominates(die, die + 1), dominates(die, die + 1, delta="1/6")
    (False, True)
    """
    return dominance_gap(X, Y) <= rational(delta)


@dataclass(frozen=True)
class Coupling:
    """A joint law: the probability of each pair (x, y)."""

    mass: Mapping[tuple[Fraction, Fraction], Fraction]

    @property
    def first(self) -> Law:
        return Law((x, p) for (x, _), p in self.mass.items())

    @property
    def second(self) -> Law:
        return Law((y, p) for (_, y), p in self.mass.items())

    @property
    def failure(self) -> Fraction:
        """P(X < Y)."""
        return sum((p for (x, y), p in self.mass.items() if x < y), Fraction(0))

    def glue(self, other: Coupling) -> Coupling:
        """From couplings of (X, Y) and (Y, Z), the one of (X, Z) that is independent given Y.

        It fails only where one of the two does, which is why dominance is transitive.
        """
        if (middle := self.second) != other.first:
            raise InputError(
                f"The couplings meet in {middle} and {other.first}. Give the same law."
            )
        onward: dict[Fraction, list[tuple[Fraction, Fraction]]] = {}
        weight = dict(middle)
        for (y, z), q in other.mass.items():
            onward.setdefault(y, []).append((z, q / weight[y]))
        return _joint(((x, z), p * q) for (x, y), p in self.mass.items() for z, q in onward[y])

    def __repr__(self) -> str:
        cells = (f"({literal(x)}, {literal(y)}): {literal(p)}" for (x, y), p in self.mass.items())
        return f"Coupling({{{', '.join(cells)}}})"

    def _repr_markdown_(self) -> str:
        columns, cells = self.second.values, {pair: shown(p) for pair, p in self.mass.items()}
        rows = [
            f"| **{shown(x)}** | {' | '.join(cells.get((x, y), '') for y in columns)} |"
            for x in self.first.values
        ]
        head = f"| X ↓ Y → | {' | '.join(map(shown, columns))} |"
        return "\n".join([head, "|:-:" * (len(columns) + 1) + "|", *rows])


def _joint(atoms: Iterable[tuple[tuple[Fraction, Fraction], Fraction]]) -> Coupling:
    mass: dict[tuple[Fraction, Fraction], Fraction] = {}
    for pair, p in atoms:
        mass[pair] = mass.get(pair, 0) + p
    return Coupling(mass)


def quantile_coupling(X: Law, Y: Law, shift: Number = 0) -> Coupling:
    """The pair (q_X(U + shift mod 1), q_Y(U)) of quantiles at one uniform U.

    >>> die = Law.uniform(range(1, 7))
    >>> quantile_coupling(die, die + 1).failure
    Fraction(1, 1)
    >>> quantile_coupling(die, die + 1, shift="1/6").failure
    Fraction(1, 6)
    """
    delta = rational(shift)
    cuts = sorted({Fraction(0), *Y.levels, *((level - delta) % 1 for level in X.levels)})
    return _joint(
        ((X.quantile(((a + b) / 2 + delta) % 1), Y.quantile(b)), b - a) for a, b in pairwise(cuts)
    )


def best_coupling(X: Law, Y: Law) -> Coupling:
    """A coupling with the least P(X < Y): the quantile coupling, shifted by the gap.

    >>> die = Law.uniform(range(1, 7))
    >>> best_coupling(die, die + 1).failure
    Fraction(1, 6)
    """
    return quantile_coupling(X, Y, dominance_gap(X, Y))


def least_failure(X: Law, Y: Law) -> float:
    """The least P(X < Y) over all couplings, by a linear programme in floating point.

    It knows nothing of distribution functions, so it is a second opinion on `dominance_gap`.

    >>> die = Law.uniform(range(1, 7))
    >>> round(least_failure(die, die + 1), 4)
    0.1667
    """
    import numpy as np
    from scipy.optimize import LinearConstraint, milp
    from scipy.sparse import coo_array

    m, n = len(X), len(Y)
    cells = range(m * n)
    rows = [cell // n for cell in cells] + [m + cell % n for cell in cells]
    # SciPy 1.14's solver takes only indices of 32 bits.
    marginals = coo_array(([1.0] * len(rows), np.array([rows, [*cells, *cells]], np.int32)))
    weights = [float(p) for p in X.weights + Y.weights]
    cost = [float(x < y) for x in X.values for y in Y.values]
    return float(milp(cost, constraints=LinearConstraint(marginals, weights, weights)).fun)


def soft_threshold(epsilon: Number) -> Callable[[Fraction], Fraction]:
    """The map ρ_ε, which moves x towards 0 by ε and stops there. Use it with `Law.map`.

    >>> Law.uniform([-3, 0, 1, 2]).map(soft_threshold(1))
    Law({-2: "1/4", 0: "1/2", 1: "1/4"})
    """
    if (width := rational(epsilon)) < 0:
        raise InputError(f"The threshold {shown(width)} is negative. Give one from 0 up.")
    return lambda x: x - max(-width, min(width, x))


class Kernel:
    """A Markov kernel on finitely many real states: the law of the next state from each one."""

    def __init__(self, rows: Mapping[Any, Law]) -> None:
        if not rows or not all(isinstance(row, Law) for row in rows.values()):
            raise InputError(
                "A kernel needs a law for each state. Write Kernel({state: Law(...)})."
            )
        self.rows = {rational(x): rows[x] for x in sorted(rows, key=rational)}

    def __call__(self, state: Number) -> Law:
        if (x := rational(state)) not in self.rows:
            raise InputError(f"The kernel has no row for the state {shown(x)}. Add one.")
        return self.rows[x]

    def run(self, start: Law | Number, steps: int) -> Law:
        """The law of the chain after so many steps."""
        law = start if isinstance(start, Law) else Law.point(start)
        for _ in range(count(steps, "The number of steps")):
            law = law.then(self)
        return law

    def gap(self, other: Kernel) -> Fraction:
        """The least δ with K(x) ⪰_δ L(x) at every state x of this kernel K."""
        return max(dominance_gap(row, other(x)) for x, row in self.rows.items())

    @property
    def monotonicity_gap(self) -> Fraction:
        """The least δ with K(x) ⪰_δ K(y) whenever x ≥ y. A monotone kernel has 0."""
        pairs = combinations(self.rows.values(), 2)
        return max((dominance_gap(high, low) for low, high in pairs), default=Fraction(0))

    def __repr__(self) -> str:
        rows = (f"{literal(x)}: {row}" for x, row in self.rows.items())
        return f"Kernel({{{', '.join(rows)}}})"
