"""The simplex method in very high precision, with columns that can be added as it goes.

The best law may have an atom 10²⁰ away with the weight 10⁻⁸⁰, or two that are 10⁻²⁰ apart. No
solver in double precision can follow that.
"""

from collections.abc import Sequence

from flint import arb, arb_mat

from ...certify.budget import Budget

BITS = 1280  #: the precision at which to call it
_PIVOTS = 300  # in one solve


class Simplex:
    """Minimise Σ wⱼ·costⱼ over weights w ≥ 0 with Σ wⱼ = 1 and Σ wⱼ·momentsⱼ = 0, or ≥ 0.

    A row may be missed at a price, so there is always a solution, and no multiplier is above that
    price. The first columns are for that, and for the slack of the inequalities.
    """

    def __init__(self, is_equation: Sequence[bool], price: arb) -> None:
        self.rows, self.price = len(is_equation) + 1, price
        self.columns: list[list[arb]] = []  #: scaled to size 1, with the cost last
        self.sizes: list[arb] = []
        for i in range(self.rows):
            self._append(self._unit(i, 1), self.price if i else arb(10) ** 140)
        for i, exact in enumerate(is_equation, 1):
            self._append(self._unit(i, -1), self.price if exact else arb(0))
        self.first = len(self.columns)  #: the number of the first column that is added
        self.basis = list(range(self.rows))
        # A little off, so that no step has length 0 and none can be repeated.
        tiny = [(arb(i + 2).sqrt() * arb(10) ** -150).mid() for i in range(self.rows - 1)]
        self.target = arb_mat([[x] for x in (arb(1), *tiny)])
        self.levels: list[arb] = []  #: of the scaled columns in the basis
        self.duals: list[arb] = []  #: the least cost, and then a multiplier for each moment

    def _unit(self, i: int, sign: int) -> list[arb]:
        return [arb(sign if k == i else 0) for k in range(self.rows)]

    def _append(self, entries: Sequence[arb], cost: arb) -> None:
        size = max(abs(x).mid() for x in entries)
        self.columns.append([(x / size).mid() for x in (*entries, cost)])
        self.sizes.append(size)

    def add(self, cost: arb, moments: Sequence[arb]) -> None:
        self._append([arb(1), *moments], cost)

    def solve(self) -> None:
        """Pivot among the basis and the most promising columns, until no column gains."""
        whole, tolerance = arb_mat(self.columns), -(arb(10) ** -170)
        for _ in range(_PIVOTS // 10):
            self._inverse()
            gains = self._reduced(whole, self.duals)
            promising = sorted(
                (j for j, x in enumerate(gains) if x < tolerance), key=gains.__getitem__
            )
            if not promising:
                return
            chosen = [*self.basis, *promising[:: 1 + len(promising) // 60], *range(self.first)]
            part = arb_mat([self.columns[j] for j in chosen])
            for _ in range(_PIVOTS):
                Budget().spend(0)
                inverse = self._inverse()
                gains = self._reduced(part, self.duals)
                best = min(range(len(chosen)), key=gains.__getitem__)
                if not (gains[best] < tolerance and self._enter(chosen[best], inverse)):
                    break
        self._inverse()

    def _inverse(self) -> arb_mat:
        """Of the basis. It sets the levels and the duals."""
        matrix = arb_mat([self.columns[j][:-1] for j in self.basis]).transpose()
        identity = arb_mat([self._unit(i, 1) for i in range(self.rows)])
        inverse = matrix.solve(identity, algorithm="approx").mid()
        self.levels = (inverse * self.target).mid().entries()
        self.duals = (
            (arb_mat([[self.columns[j][-1] for j in self.basis]]) * inverse).mid().entries()
        )
        return inverse

    @staticmethod
    def _reduced(columns: arb_mat, duals: Sequence[arb]) -> list[arb]:
        found: list[arb] = (columns * arb_mat([*([-x] for x in duals), [1]])).mid().entries()
        return found

    def _enter(self, j: int, inverse: arb_mat) -> bool:
        change = (inverse * arb_mat([[x] for x in self.columns[j][:-1]])).mid().entries()
        least = arb(10) ** -250
        ratios = {i: (self.levels[i] / x).mid() for i, x in enumerate(change) if x > least}
        if ratios:
            self.basis[min(ratios, key=ratios.__getitem__)] = j
        return bool(ratios)

    def weights(self) -> dict[int, arb]:
        """Of the added columns in the basis, counted from 0. Some may be as good as 0."""
        pairs = zip(self.basis, self.levels, strict=True)
        return {j - self.first: (x / self.sizes[j]).mid() for j, x in pairs if j >= self.first}

    def is_slack(self, row: int) -> bool:
        """Whether the moment of that number, counted from 0, is left free by the basis."""
        return self.rows + row in self.basis or row + 1 in self.basis

    @property
    def is_feasible(self) -> bool:
        pairs = zip(self.basis, self.levels, strict=True)
        missed = (x for j, x in pairs if j < self.first and self.columns[j][-1] > 0)
        return all(x < arb(10) ** -100 for x in missed)

    def floor(self, multipliers: Sequence[arb]) -> arb:
        """The least of cost − Σ multiplier·moment over the added columns."""
        found = self._reduced(arb_mat(self.columns[self.first :]), [arb(0), *multipliers])
        return min(
            (x * size).mid() for x, size in zip(found, self.sizes[self.first :], strict=True)
        )
