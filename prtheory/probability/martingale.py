"""Exact tail probabilities of processes whose steps depend on the past, by dynamic programming."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import lcm
from typing import Any, NamedTuple

from ..errors import InputError
from .law import Law, Number, count, rational
from .printing import literal

MAX_STEPS = 10_000
MAX_STATES = 2_000_000  #: pairs of a time and a position, in one dynamic programme


class Situation(NamedTuple):
    steps_taken: int
    position: Fraction

    def __repr__(self) -> str:
        return f"Situation(steps_taken={self.steps_taken}, position={literal(self.position)})"


@dataclass(frozen=True)
class Play:
    """The greatest probability of an event, and how an adversary gets it."""

    probability: Fraction
    #: The law to draw the next step from, in each situation in which the event is still open.
    strategy: dict[Situation, Law]

    def __repr__(self) -> str:
        return f"Play(probability={literal(self.probability)}, strategy={self.strategy})"


class Process:
    """Steps X_1, ..., X_M, each drawn from one of `laws`, chosen in the light of the past.

    With `after`, the first step has the first law, and when law i draws its j-th smallest value,
    the next step has law `after[i][j]`. Without it, an adversary who sees the whole past chooses,
    and each probability is the greatest that any strategy attains. If all the laws have mean 0,
    the sums of the steps are a martingale.
    """

    def __init__(
        self, laws: Law | Iterable[Law], steps: int, *, after: Sequence[Sequence[int]] | None = None
    ) -> None:
        self.laws = (laws,) if isinstance(laws, Law) else tuple(laws)
        self.steps = count(steps, "The number of steps")
        self.after = None if after is None else [list(row) for row in after]
        if self.steps > MAX_STEPS:
            raise InputError(f"A process has at most {MAX_STEPS:,} steps. Take fewer steps.")
        if not self.laws or not all(isinstance(law, Law) for law in self.laws):
            raise InputError("A process needs laws for its steps. Give a Law, or a list of them.")
        if self.after is not None and (
            list(map(len, self.after)) != list(map(len, self.laws))
            or any(i not in range(len(self.laws)) for row in self.after for i in row)
        ):
            raise InputError(
                "`after` does not fit the laws. Give it a row for each law, and in the row, for "
                f"each value of that law, the number of the next law, 0 to {len(self.laws) - 1}."
            )

    @property
    def reach(self) -> Fraction:
        """A bound on every |X_1 + ... + X_t|."""
        return self.steps * max(abs(x) for law in self.laws for x in law.values)

    def crossing(
        self, level: Number, *, rho: Number = 1, start: Number = 0, two_sided: bool = True
    ) -> Fraction:
        """P(max |W_t| ≥ level) over 0 ≤ t ≤ M, for W_t = ρW_(t−1) + X_t and W_0 = `start`.

        With `two_sided=False`, P(max W_t ≥ level).
        """
        return self._walk(level, rho, start, two_sided, at_end=False)[0]

    def tail(self, level: Number) -> Fraction:
        """P(X_1 + ... + X_M ≥ level)."""
        return self._walk(level, 1, 0, False, at_end=True)[0]

    def product_crossing(self, level: Number) -> Fraction:
        """P(max X_1 ⋯ X_t ≥ level) over 0 ≤ t ≤ M. The empty product is 1."""
        height = rational(level)
        return self._solve(Fraction(1), lambda z, x: z * x, lambda _, z: z >= height or None)[0]

    def best_play(
        self, level: Number, *, rho: Number = 1, start: Number = 0, two_sided: bool = True
    ) -> Play:
        """The adversary's best strategy for `crossing`, free of any rule `after`."""
        free = Process(self.laws, self.steps)
        probability, choices, unit = free._walk(level, rho, start, two_sided, at_end=False)
        strategy = {Situation(t, Fraction(w, unit)): self.laws[i] for (t, w), i in choices.items()}
        return Play(probability, dict(sorted(strategy.items())))

    def _walk(
        self, level: Number, rho: Number, start: Number, two_sided: bool, at_end: bool
    ) -> tuple[Fraction, dict[tuple[int, Any], int], int]:
        """Positions are counted in a unit so fine that they are all integers."""
        height, first, factor = rational(level), rational(start), rational(rho)
        a, b = factor.as_integer_ratio()
        values = [x for law in self.laws for x in law.values]
        unit = lcm(*(x.denominator for x in (*values, first))) * b**self.steps
        goal, stride = -(-height * unit // 1), int(max(map(abs, values)) * unit)

        def settled(t: int, w: int) -> bool | None:
            size, left = abs(w) if two_sided else w, self.steps - t
            if size >= goal and not (at_end and left):
                return True
            return False if abs(a) <= b and abs(w) + left * stride < goal else None

        found = self._solve(
            int(first * unit), lambda w, x: w * a // b + x, settled, lambda x: int(x * unit)
        )
        return *found, unit

    def _solve(
        self,
        start: Hashable,
        move: Callable[[Any, Any], Hashable],
        settled: Callable[[int, Any], bool | None],
        encode: Callable[[Fraction], Any] = Fraction,
    ) -> tuple[Fraction, dict[tuple[int, Any], int]]:
        """Backward induction on the states (position, index of the next law or None for any).

        `settled` says whether the event is already certain, already impossible, or open (None).
        With n steps left, probabilities are integers over `total` to the power n.
        """
        total = lcm(*(p.denominator for law in self.laws for p in law.weights))
        after: Sequence[Sequence[int | None]] = self.after or [[None] * len(x) for x in self.laws]
        atoms = [
            [(encode(x), int(p * total), then) for (x, p), then in zip(law, row, strict=True)]
            for law, row in zip(self.laws, after, strict=True)
        ]
        menus: dict[int | None, Sequence[int]] = {i: [i] for i in range(len(atoms))}
        menus[None] = range(len(atoms))
        origin = (start, 0 if self.after else None)
        layers, states = [{origin: settled(0, start)}], 0
        for t in range(1, self.steps + 1):
            reached = {
                (move(w, x), then)
                for (w, mode), outcome in layers[-1].items()
                if outcome is None
                for i in menus[mode]
                for x, _, then in atoms[i]
            }
            if (states := states + len(reached) + 1) > MAX_STATES:
                raise InputError(
                    f"The process has more than {MAX_STATES:,} states. Take fewer steps, or round "
                    "the values to a coarser grid."
                )
            layers.append({state: settled(t, state[0]) for state in reached})
        value = {state: int(bool(outcome)) for state, outcome in layers.pop().items()}
        choices, certain = {}, 1
        for t in reversed(range(self.steps)):
            later, value, certain = value, {}, certain * total
            for (w, mode), outcome in layers.pop().items():
                if outcome is not None:
                    value[w, mode] = certain * outcome
                    continue
                menu = menus[mode]
                gains = [sum(p * later[move(w, x), j] for x, p, j in atoms[i]) for i in menu]
                value[w, mode] = best = max(gains)
                if best:
                    choices[t, w] = menu[gains.index(best)]
        return Fraction(value[origin], certain), choices

    def __repr__(self) -> str:
        rule = f", after={self.after}" if self.after else ""
        return f"Process({list(self.laws)}, {self.steps}{rule})"
