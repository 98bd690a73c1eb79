"""The rows of A in the coordinates where they are isotropic, and whether they determine x."""

import numpy as np
from scipy.linalg import svd

from .inputs import unit_rows
from .solution import Array


class Rows:
    """Unit rows, and coordinates y = to_y @ x in which their columns are orthonormal.

    The theory is about isotropic rows. These coordinates make features of any scale or correlation
    as easy as Gaussian ones, as far as a linear map can.
    """

    def __init__(self, a: Array, rounding: float) -> None:
        self.unit, self.norms = unit_rows(a)
        self.rounding = max(rounding, 1e-12)
        widths = np.abs(self.unit).max(axis=0)
        widths[widths == 0] = 1
        balanced, lengths = unit_rows(self.unit / widths)
        left, values, right = svd(balanced, full_matrices=False, check_finite=False)
        self.rank = int(np.sum(values > self.rounding * values[0]))
        self._basis, values, right = left[:, : self.rank], values[: self.rank], right[: self.rank]
        self.to_x: Array = right.T / values / widths[:, None]
        self.to_y: Array = right * values[:, None] * widths
        self.white, self.gains = unit_rows(self._basis)
        self.gains *= lengths  #: unit @ x is gains · (white @ y)

    def shortage(self, rng: np.random.Generator) -> str:
        """Why these rows do not determine x up to sign, or nothing."""
        d = self.unit.shape[1]
        shadows = np.sort(np.abs(self.white @ rng.standard_normal((self.rank, 2))).view(complex), 0)
        distinct = 1 + int(np.sum(np.abs(np.diff(shadows[:, 0])) > min(100 * self.rounding, 1e-5)))
        if self.rank < d <= distinct:
            return (
                f"Too few independent measurements to determine x: A has rank {self.rank}, "
                f"and x has {d} entries."
            )
        if distinct < 2 * d - 1:
            return (
                f"Too few measurements to determine x: A has {distinct} different non-zero rows, "
                f"and it takes 2d − 1 = {2 * d - 1} to determine every x. The algorithm wants "
                f"about {4 * d}."
            )
        if not self._connected(rng):
            return (
                "The measurements do not determine x: the rows fall into groups that see separate "
                "parts of it, and each part has a free sign. Add rows that mix the parts."
            )
        return ""

    def _connected(self, rng: np.random.Generator) -> bool:
        """Whether no set of the signs of Ax can flip alone, for almost every x.

        A set can exactly when the projection onto A's range never links it to the other rows.
        """
        reached = np.arange(len(self._basis)) == 0
        while not reached.all():
            image = np.abs(self._basis @ ((reached * rng.normal(size=reached.size)) @ self._basis))
            new = ~reached & (image > min(10 * self.rounding, 1e-3) * image.max())
            if not new.any():
                return False
            reached |= new
        return True
