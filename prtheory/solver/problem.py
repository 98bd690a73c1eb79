"""One run of the solver on checked data: fit x, judge the fit, and put both in a `Solution`."""

from dataclasses import dataclass

import numpy as np

from .fit import Fit, Fitter
from .inputs import checked_max_error, checked_tolerance, root
from .judgement import Judgement, judged
from .phases import oriented
from .rows import Rows
from .solution import Array, Solution


@dataclass(frozen=True, eq=False, kw_only=True)
class Problem:
    """The data and the options of a call of `solve`."""

    rows: Rows
    b: Array
    rounding_of_b: float
    start: Array
    attempts: int
    seed: int
    squared: bool
    tolerance: float | None
    max_error: float | None

    @property
    def magnitudes(self) -> Array:
        if not self.squared:
            return self.b
        # A negative square has no root. It stays negative, so that it counts in the residual.
        negative = np.minimum(self.b, 0) / np.sqrt(np.abs(self.b).max() or 1)
        magnitudes: Array = root(self.b) + negative
        return magnitudes

    @property
    def rounding(self) -> float:
        return max(self.rows.matrix.rounding, self.rounding_of_b)

    def solved(self) -> Solution:
        tolerance = checked_tolerance(self.tolerance, self.rounding)
        max_error = checked_max_error(self.max_error, tolerance)
        fitter = Fitter(self.rows, self.magnitudes, tolerance, self.start, self.attempts, self.seed)
        fit, judgement = self._best(fitter)
        skipped = fit.skipped.tolist()
        return Solution(
            oriented(fit.x, self.start),
            fit.residual,
            tolerance,
            determined=judgement.error_bound < np.inf,
            steps=fitter.descent.steps,
            restarts=fitter.restarts,
            notes=tuple(filter(None, [judgement.doubt, _skipping(skipped)])),
            error_bound=judgement.error_bound,
            max_error=max_error,
            skipped=tuple(skipped),
            searched=judgement.searched,
            rival=judgement.rival,
        )

    def _best(self, fitter: Fitter) -> tuple[Fit, Judgement]:
        """Rows are skipped only if no x fits them all, and then only for a much better fit."""
        best, judgement = fitter.with_every_row(), Judgement(doubt=self.rows.shortage)
        if best.residual <= fitter.tolerance:
            return best, self._judged(best)
        if self.rows.shortage:
            return best, judgement
        for fit in fitter.without_outliers():
            if fit.residual <= fitter.tolerance:
                best, judgement = fit, self._judged(fit)
                if not (judgement.doubt and fit.skipped.size):
                    break
            elif best.residual > fitter.tolerance and fit.residual < best.residual / 2:
                best = fit
        return best, judgement

    def _judged(self, fit: Fit) -> Judgement:
        return judged(fit, self.magnitudes, self.tolerance, self.rounding_of_b, self.seed)


def _skipping(skipped: list[int]) -> str:
    if not skipped:
        return ""
    listed = ", ".join(map(str, skipped[:20]))
    if len(skipped) > 20:
        listed += f" and {len(skipped) - 20} more"
    rows = "row" if len(skipped) == 1 else "rows"
    return f"Skipped {rows} {listed} (counting from 0), where b is far from what the others say."
