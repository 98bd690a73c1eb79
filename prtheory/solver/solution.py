"""What a solver returns, and how estimates compare when their sign means nothing."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import norm

from ..formula import latex_text

Array = NDArray[np.float64]

SQUARED = "b looks squared: its square roots fit far better than b does."


@dataclass(frozen=True, eq=False)
class Solution:
    """The best estimate found. Trust it as the signal only if `converged`."""

    x: Array = field(repr=False)
    residual: float  #: ‖|Ax| − b‖/‖b‖, with every row of A scaled to norm 1
    tolerance: float
    determined: bool  #: whether the rows are enough to single out x up to sign
    steps: int
    restarts: int = 0
    notes: tuple[str, ...] = ()  #: why it did not converge

    @property
    def converged(self) -> bool:
        return self.determined and self.residual <= self.tolerance

    def __str__(self) -> str:
        verdict = "Converged" if self.converged else "Not converged"
        found = f"residual {self.residual:.2g} (tolerance {self.tolerance:.2g})"
        return "\n".join([f"{verdict}: {found} after {self.steps:,} steps.", *self.notes])

    def _repr_latex_(self) -> str:
        from textwrap import wrap

        verdict = "converged" if self.converged else "not converged"
        lines = [
            rf"\frac{{\|\,|Ax| - b\,\|}}{{\|b\|}} = \text{{{self.residual:.2g}}}, \quad "
            + latex_text(f"{verdict} after {self.steps:,} steps"),
            *(latex_text(line) for note in self.notes for line in wrap(note, 70)),
        ]
        return r"$$\begin{gathered}" + r" \\ ".join(lines) + r"\end{gathered}$$"


def misfit(products: Array, b: Array) -> float:
    """‖|products| − b‖/‖b‖. With b = 0 it is 0 for a perfect fit, and 1 for any other."""
    gap, size = norm(np.abs(products) - b, check_finite=False), norm(b, check_finite=False)
    return float(gap / size if size else gap > 0)


def distance(x: Any, y: Any) -> Any:
    """min(‖x − y‖, ‖x + y‖) along the last axis."""
    x, y = np.asarray(x), np.asarray(y)
    return np.minimum(np.linalg.norm(x - y, axis=-1), np.linalg.norm(x + y, axis=-1))


def majority(estimates: Array) -> Array:
    """The row with the smallest ball around it that holds most of the rows, modulo sign.

    If most rows are within ε of ±x*, that ball has radius at most 2ε and holds one of them. So the
    winner is within 3ε.
    """
    scaled = estimates / (np.abs(estimates).max() or 1)
    gaps = (scaled - np.outer(np.copysign(1, scaled @ x), x) for x in scaled)
    radii = np.sort([np.vecdot(gap, gap) for gap in gaps])[:, len(scaled) // 2]
    winner: Array = estimates[np.argmin(radii)].copy()
    return winner
