"""What a simulation returns. A run that did not finish never counts as if it had."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..formula import Relation, latex
from ..model import Model
from .sgd import Array
from .state import State, Status


class Estimate(NamedTuple):
    """A value with a confidence interval. Whatever the finished runs do not bound is inf."""

    value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Path:
    """The states of one run at some steps, or of a limit at some times."""

    at: Array
    states: State
    reached: bool = False  #: whether a flow ended because its rule came true


@dataclass(frozen=True, eq=False, repr=False)
class Runs:
    """Independent runs of the chain. Each array has one entry for each run."""

    model: Model
    d: int
    until: tuple[Relation, ...]
    max_steps: int
    steps: NDArray[np.int64]  #: how many steps the run took, however it ended
    status: NDArray[np.int8]
    final: State
    paths: tuple[Path, ...] = ()

    @property
    def finished(self) -> NDArray[np.bool_]:
        return np.equal(self.status, Status.FINISHED)

    @property
    def censored(self) -> NDArray[np.bool_]:
        return np.equal(self.status, Status.CENSORED)

    @property
    def diverged(self) -> NDArray[np.bool_]:
        return np.equal(self.status, Status.DIVERGED)

    @property
    def times(self) -> Array:
        """The stopping time τ of each run, with inf for one that did not finish."""
        return np.where(self.finished, self.steps, np.inf)

    def quantile(self, q: float, confidence: float = 0.95) -> Estimate:
        """The q-quantile of τ, between two order statistics: exact for any number of runs."""
        if not 0 < q < 1:
            raise InputError(f"There is no {q:g}-quantile. Give a level between 0 and 1.")
        n, miss = self.steps.size, _miss(confidence)
        ordered = np.concatenate([[0], np.sort(self.times), [np.inf]])
        low, high = np.searchsorted(_binomial_cdf(n, q), [miss / 2, 1 - miss / 2])
        value = np.quantile(ordered[1:-1], q, method="inverted_cdf")
        return Estimate(float(value), float(ordered[low]), float(ordered[high + 1]))

    def mean(self, confidence: float = 0.95) -> Estimate | None:
        """The mean of τ with Student's approximate interval, or None unless every run finished."""
        n, mean, miss = self.steps.size, float(self.steps.mean()), _miss(confidence)
        if not self.finished.all():
            return None
        if n == 1:
            return Estimate(mean, 0.0, np.inf)
        from scipy.special import stdtrit

        radius = stdtrit(n - 1, 1 - miss / 2) * self.steps.std(ddof=1) / n**0.5
        return Estimate(mean, float(max(mean - radius, 0)), float(mean + radius))

    def __repr__(self) -> str:
        counts = (f"{(self.status == status).sum()} {status.name.lower()}" for status in Status)
        return f"Runs(d={self.d}: {', '.join(counts)})"

    def _repr_latex_(self) -> str:
        rule = r",\ ".join(map(latex, self.until))
        lines = [
            rf"\tau = \min\{{k : {rule}\}}, \quad d = {self.d}" if rule else f"d = {self.d}",
            rf"{self.finished.sum()} \text{{ finished, }} {self.censored.sum()}"
            rf" \text{{ censored, }} {self.diverged.sum()} \text{{ diverged}}",
        ]
        if np.isfinite((median := self.quantile(0.5)).high):
            value, low, high = (f"{steps / self.d:.4g}" for steps in median)
            lines.append(rf"\text{{median }} \tau/d = {value}, \quad 95\%: [{low}, {high}]")
        return r"$$\begin{gathered}" + r" \\ ".join(lines) + r"\end{gathered}$$"


def _binomial_cdf(n: int, q: float) -> Array:
    """At 0, 1, …, n. To load SciPy for it would take as long as ten million steps."""
    k = np.arange(n)
    logs = np.append(0, np.cumsum(np.log((n - k) / (k + 1) * q / (1 - q))))
    totals: Array = np.cumsum(np.exp(logs - logs.max()))
    return totals / float(totals[-1])


def _miss(confidence: float) -> float:
    if not 0 < confidence < 1:
        raise InputError(f"{confidence:g} is not a confidence level. Give one such as 0.95.")
    return 1 - confidence
