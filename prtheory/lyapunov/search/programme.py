"""Linear programmes with many rows, in which a weight may also count by its size."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from ...certify.budget import Budget

Array = Any
Columns = Mapping[Hashable, Array]
_LARGEST, _SHORTFALL = 1e5, 1e6  # the limit of a weight, and the price of missing a soft row


def short(x: float, digits: int = 3) -> Fraction:
    return Fraction(Decimal(f"{x:.{digits}g}"))


@dataclass(frozen=True)
class Solution:
    values: dict[Hashable, float]
    cost: float
    #: If the soft rows cannot all be met, the `places` of the one that stands in the way most.
    obstacle: tuple[float, ...] | None

    def __getitem__(self, name: Hashable) -> float:
        return self.values[name]


@dataclass
class Programme:
    _ranges: dict[Hashable, tuple[float, float, float, float]] = field(default_factory=dict)
    _blocks: list[tuple[Array, Columns, Columns, Array]] = field(default_factory=list)

    def unknown(
        self,
        name: Hashable,
        low: float = -_LARGEST,
        high: float = _LARGEST,
        *,
        cost: float = 0,
        price: float = 0,
    ) -> None:
        """The programme minimises the sum of cost·x + price·|x|."""
        self._ranges[name] = low, high, cost, price

    def require(
        self, constant: Array, columns: Columns, losses: Columns | None = None, places: Array = None
    ) -> None:
        """constant + Σ x·column − Σ |x|·loss ≥ 0, entry by entry. Rows with places are soft."""
        self._blocks.append((constant, columns, losses or {}, places))

    def solve(self) -> Solution | None:
        """Rows join the programme only once they are violated."""
        from scipy.optimize import linprog

        matrix, constant, places = self._rows()
        low, high, cost, price = np.array(list(self._ranges.values())).T
        # Each unknown is a positive part less a negative part, and the shortfall comes last.
        ends = np.maximum([[*low, *-high, 0], [*high, *-low, np.inf]], 0).T
        costs = [*(price + cost), *(price - cost), _SHORTFALL]
        chosen = np.arange(0, len(matrix), max(len(matrix) // 400, 1))
        for _ in range(60):
            Budget().spend(0)
            best = linprog(costs, -matrix[chosen], constant[chosen], bounds=ends)
            if best.x is None:
                return None
            slack = constant + matrix @ best.x
            violated = np.setdiff1d(np.flatnonzero(slack < -2e-6), chosen)
            if not len(violated):
                break
            worst = violated[np.argsort(slack[violated])]
            chosen = np.union1d(chosen, [*worst[:40], *worst[:: max(len(worst) // 160, 1)]])
        obstacle = None
        if best.x[-1] > 1e-6:
            blame = best.ineqlin.marginals * matrix[chosen[: len(best.slack)], -1]
            obstacle = tuple(places[chosen[np.argmin(blame)]])
        n = len(self._ranges)
        values = dict(zip(self._ranges, (best.x[:n] - best.x[n:-1]).tolist(), strict=True))
        return Solution(values, float(best.fun), obstacle)

    def _rows(self) -> tuple[Array, Array, Array]:
        index, n = {name: i for i, name in enumerate(self._ranges)}, len(self._ranges)
        matrices, constants, all_places = [], [], []
        for constant, columns, losses, places in self._blocks:
            shape = np.broadcast_shapes(*map(np.shape, [constant, *columns.values()]), (1,))
            matrix = np.zeros((2 * n + 1, *shape))
            for name, column in columns.items():
                matrix[index[name]] += column
                matrix[n + index[name]] -= column
            for name, loss in losses.items():
                matrix[index[name]] -= loss
                matrix[n + index[name]] -= loss
            # A row far out has huge entries. It is scaled down, and no row is scaled up.
            scale = np.maximum(np.abs(matrix).max(axis=0) / 100, 1)
            matrix /= scale
            matrix[-1] = places is not None
            matrices.append(matrix.reshape(2 * n + 1, -1))
            constants.append((constant / scale).ravel())
            where = (0, 0) if places is None else places
            all_places.append(np.stack([(x + np.zeros(shape)).ravel() for x in where], axis=1))
        whole, ends = np.concatenate(matrices, axis=1).T, np.concatenate(constants)
        usable = np.isfinite(whole).all(axis=1) & np.isfinite(ends)
        return whole[usable], ends[usable], np.concatenate(all_places)[usable]
