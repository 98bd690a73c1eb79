"""A proof, in floating point, that every point that fits is near y, up to its sign or phase."""

from functools import cached_property

import numpy as np
from numpy.linalg import eigvalsh, norm, solve

from .matrix import nonzero
from .rows import Rows
from .solution import Array


class Certificate:
    """Weights λ such that Y = Σ λ_i·q_iᴴq_i has Yy = 0 and is positive across y, where ‖y‖ = 1.

    As vᴴYv depends on |Qv| alone, it is nearly 0 if v fits, and so v is nearly parallel to y.
    """

    def __init__(self, rows: Rows, y: Array) -> None:
        self.rows, self.y, self.z = rows, y, rows.times(y)
        squares = np.abs(self.z) ** 2
        # Large where a row is nearly across y. `radius` makes the least change that gives Yy = 0.
        self._guess = rows.kept / nonzero(squares + 0.2 * rows.leverages / rows.rank)
        self._normal = rows.gram_of_slopes(y, self._guess * squares)

    @cached_property
    def slope(self) -> float:
        """The least rate at which |Qv| changes as v leaves y, to first order.

        Rows that are nearly across y count for less, as the first order says little of them.
        """
        if not self.rows.matrix.is_complex:  # A step moves |Qv| as far as it moves Qv.
            return 1.0
        return float(np.sqrt(max(eigvalsh(self._normal)[0] - 1e-14, 0)))

    def radius(self, slack: float) -> float:
        """A bound on the distance from y of every v with ‖|Qv| − |Qy|‖ ≤ slack, or inf."""
        rows, y, z, guess = self.rows, self.y, self.z, self._guess
        # The normal matrix is singular if only rows with z = 0 see some direction.
        normal = self._normal + 1e-14 * np.eye(len(self._normal))
        change = solve(normal, rows.coordinates(guess * z).view(float)).view(y.dtype)
        weights = guess * (1 - (z.conj() * rows.times(change)).real)
        form = rows.gram(weights)
        gap = eigvalsh(form + guess.max() * np.outer(y, y.conj()))[0]
        if not gap > 0:
            return np.inf
        rest = 2 * norm(weights * z) * slack + np.abs(weights).max() * slack**2
        rest += 4 * (1 + slack) ** 2 * norm(form @ y)
        radius = float(np.sqrt(2 * rest / gap) + slack)
        if rows.matrix.is_complex:
            return self._tightened_by_slope(slack, radius)
        return self._tightened_by_signs(slack, radius)

    def _tightened_by_signs(self, slack: float, radius: float) -> float:
        """Within the radius most real rows keep their signs, and on those the problem is linear."""
        rows, z = self.rows, self.z
        while True:
            doubtful = z**2 <= rows.leverages * radius**2
            smaller = slack + 2 * norm(z[doubtful])
            if 2 * slack < smaller and radius < 1:
                remaining = 1 - rows.leverages[doubtful].sum()  # Below the eigenvalue, and quicker.
                if remaining < 1 / 2:
                    remaining = eigvalsh(rows.gram(np.where(doubtful, 0.0, 1.0)))[0]
                if remaining > 0:
                    smaller = min(smaller, slack / np.sqrt(remaining))
            if smaller <= 2 * slack or smaller > 0.9 * radius:
                return float(min(smaller, radius))
            radius = smaller

    def _tightened_by_slope(self, slack: float, radius: float) -> float:
        """|z + w| is within |w|²/2|z| of linear in w. So slope·r ≤ slack + bend·r² at distance r.

        That leaves the r up to the smaller root, if the radius is below the larger one.
        """
        bend = np.sqrt(np.max(self._guess * self.rows.leverages)) / 2
        if self.slope * radius <= slack + bend * radius**2:
            return radius
        return float(2 * slack / (self.slope + np.sqrt(self.slope**2 - 4 * bend * slack)))
