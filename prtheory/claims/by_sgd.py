"""A second opinion on an `Expectation`, at listed points, by single steps of literal SGD."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..certify import value
from ..errors import InputError
from ..formula import Expr, formula
from ..formula.numeric import functions_of, numpy_arithmetic
from ..outcome import Outcome
from ..probability.confidence import bernstein_radius, catoni_mean
from ..simulate.single_steps import steps_in_chunks
from .at_points import NO_POINT, AtPoints, Point, integrated, state_at, witness
from .blur import blurs
from .evidence import Context, Evidence, Plot, Series, Strength, Table
from .expectation import DERIVED

_NEGLIGIBLE = 1e-9  # Rounding up to this is no reason for doubt, however narrow the interval.
_NO_INTERVAL = (
    "There is no confidence interval here, as the quantity overflows, or is large only in a rare "
    "event. Take another point."
)
_ROUGH = "The interval rests on a rough bound on the square, as large values are rare here."


class _Interval(NamedTuple):
    mean: float
    radius: float
    is_rough: bool  #: whether the error of EX² is above its value


@dataclass(frozen=True)
class BySGD(AtPoints):
    """The closed forms agree with the mean over single steps of literal d-dimensional SGD.

    `mgf` gives some quantities a pair (V, K) with log E exp(l(X − EX)) ≤ l²V/(2(1 − K|l|)), for
    Bernstein's interval. The others get Catoni's, which needs only EX², taken from quadrature.
    The tolerance is twice the interval's radius, so it is fixed before anything is drawn.
    """

    mgf: Mapping[Expr, tuple[Expr, Expr]] | None = None
    #: for each point and effort: the number of measurements times d + 10
    work: tuple[int, int, int] = (1_000_000, 10_000_000, 100_000_000)

    def check(self, context: Context) -> Evidence:
        points, values = self.points(context), self.expectation.values
        if not points:
            return NO_POINT
        miss = context.false_alarm / (len(points) * len(values))
        rows, scores, undecided, single = [], [], None, self.model.space.single
        for chunk, point in enumerate(points):
            n = context.pick(*self.work) // ((int(point["d"].value) + 10) * self.model.update.batch)
            if not n:
                raise InputError(f"At d = {point['d']} the work allows no step. Give more `work`.")
            with np.errstate(all="ignore"):  # An overflow shows in the mean, or in the blur.
                intervals = self._intervals(point, n, context.rng(chunk), miss)
            blur = blurs(self.expectation, point, of_a_move=1e-15 * self._scale(point))
            for quantity, (claimed, error) in self._claimed(point).items():
                mean, radius, is_rough = intervals[quantity]
                radius += error
                at = witness(quantity, point)
                if not np.isfinite(mean + radius):
                    undecided = Evidence(Outcome.INCONCLUSIVE, None, _NO_INTERVAL, at)
                    continue
                seen = f"{n:,} steps give {mean:.6g} ± {radius:.2g}, against {claimed:.6g}."
                if abs(mean - claimed) > radius and is_rough:
                    undecided = Evidence(Outcome.INCONCLUSIVE, None, f"{seen} {_ROUGH}", at)
                    continue
                if abs(mean - claimed) > radius + blur[quantity]:
                    return Evidence(Outcome.REFUTED, Strength.STATISTICAL, seen, at)
                if abs(mean - claimed) > radius or blur[quantity] > radius + _NEGLIGIBLE:
                    doubt = f"{seen} Rounding may move that by {blur[quantity]:.2g}."
                    return Evidence(Outcome.INCONCLUSIVE, None, doubt, at)
                scores.append((mean - claimed) / (2 * radius))
                numbers = [f"{claimed:.6g}", f"{mean:.6g}", f"{2 * radius:.2g}", f"{n:,}"]
                where = point.values() if single else [chunk + 1, point["d"]]
                rows.append([str(quantity), *map(str, where), *numbers])
        if undecided is not None:
            return undecided
        place = ["r", "s", "d"] if single else ["point", "d"]
        index = list(range(1, len(rows) + 1))
        bars = Series(
            "SGD, with its interval",
            index,
            scores,
            [x - 0.5 for x in scores],
            [x + 0.5 for x in scores],
        )
        return Evidence(
            Outcome.HOLDS,
            Strength.STATISTICAL,
            "Literal SGD with a random signal. Each finite-sample confidence interval lies within "
            "the tolerance of the stated value. A smaller error would not be seen.",
            table=Table(["E of", *place, "stated", "SGD", "tolerance", "steps"], rows),
            plot=Plot("row of the table", "(SGD − stated) / tolerance", [bars]),
        )

    def _scale(self, point: Point) -> float:
        """An increment is a difference of two numbers of this size."""
        state, d = state_at(self.model.space, point)
        return float((1 + np.square(state.factor).sum()) * d)

    def _claimed(self, point: Point) -> dict[Expr, tuple[float, float]]:
        """Each claimed value, and its error if it comes from quadrature."""
        from ..symbolic import NoClosedForm

        claim, found = self.expectation, {}
        for quantity in claim.values:
            with suppress(NoClosedForm):
                found[quantity] = value(claim.exactly_at(quantity, point)), 0.0
        others = [quantity for quantity in claim.values if quantity not in found]
        numbers = integrated(self.model, others, point, rough=self.model.space.spherical)
        for quantity, each in zip(others, numbers, strict=True):
            at = {**point, DERIVED.name: formula(repr(float(each.value)))}
            found[quantity] = value(claim.claimed(quantity), at), each.error
        return found

    def _intervals(
        self, point: Point, n: int, rng: np.random.Generator, miss: float
    ) -> dict[Expr, _Interval]:
        known, (model, integrands) = self.mgf or {}, self.expectation.integrands(point)
        quantities = list(self.expectation.values)
        heavy = [quantity for quantity in quantities if quantity not in known]
        found = integrated(self.model, [quantity**2 for quantity in heavy], point, rough=True)
        squares = dict(zip(heavy, found, strict=True))
        state, d = state_at(model.space, point)
        bounds = {q: 1.1 * each.value + each.error for q, each in squares.items()}
        means, radii = dict.fromkeys(quantities, 0.0), {}
        for quantity in known.keys() & quantities:
            variance, scale = (value(x, point) for x in known[quantity])
            radii[quantity] = bernstein_radius(variance, scale, n, miss)
        samples = functions_of(integrands, numpy_arithmetic())
        for steps in steps_in_chunks(model, state.factor, d, n, rng):
            size = len(steps[model.space.entries[0].increment])
            for quantity, values in zip(quantities, samples(steps), strict=True):
                sample = np.full(size, values) if np.ndim(values) == 0 else values
                if quantity in known:
                    mean = sample.mean()
                else:
                    if not squares[quantity].size and abs(sample).max() > 1:
                        bounds[quantity] = np.inf  # It took what no node saw to be at most 1.
                    mean, radii[quantity] = catoni_mean(sample, bounds[quantity], miss, part_of=n)
                means[quantity] += mean * size / n
        rounding = 1e-12 * self._scale(point)
        rough = {q for q, each in squares.items() if each.error > each.size + rounding**2}
        return {q: _Interval(means[q], radii[q] + rounding, q in rough) for q in quantities}
