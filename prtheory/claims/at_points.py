"""Second opinions on an `Expectation`, at listed points: by quadrature, and by literal SGD."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..certify import enclose, value
from ..formula import Expr, Operand, formula, variables
from ..formula.numeric import functions_of, numpy_arithmetic
from ..outcome import Outcome
from ..probability.confidence import bernstein_radius, catoni_mean
from ..simulate.single_steps import single_steps
from .evidence import Context, Evidence, Plot, Series, Strength, Table, combined
from .expectation import Expectation
from .statement import Statement

r, s, d = variables("r s d")
Points = Sequence[tuple[Operand, Operand, int]]


@dataclass(frozen=True)
class AtPoints(Statement):
    """An `Expectation` at listed points (r, s, d), and from standard effort at `standard` too."""

    expectation: Expectation
    at: Points
    standard: Points = field(default=(), kw_only=True)

    def text(self) -> str:
        return self.expectation.text()

    def latex(self) -> str:
        return self.expectation.latex()

    def scope(self) -> str:
        more = f". From standard effort, {self._listed(self.standard)}" if self.standard else ""
        return self._listed(self.at) + more

    def _listed(self, points: Points) -> str:
        limit = not self.expectation.model.design.finite
        states: dict[str, list[str]] = {}
        for norm, along, dimension in points:
            states.setdefault(f"({formula(norm)}, {formula(along)})", []).append(str(dimension))
        groups: dict[str, list[str]] = {}
        for state, dimensions in states.items():
            key = "d → ∞" if limit else f"d = {', '.join(dimensions)}"
            groups.setdefault(key, []).append(state)
        return "; ".join(f"(r, s) = {', '.join(at)} with {key}" for key, at in groups.items())

    def points(self, context: Context) -> list[dict[str, Expr]]:
        from ..symbolic.place import as_dimension

        more = [x for x in context.pick((), self.standard, self.standard) if x not in self.at]
        return [
            {"r": formula(norm), "s": formula(along), "d": formula(as_dimension(dimension))}
            for norm, along, dimension in (*self.at, *more)
        ]


def _witness(quantity: Expr, point: Mapping[str, Expr]) -> dict[str, str]:
    return {"quantity": str(quantity), **{name: str(x) for name, x in point.items()}}


def _state(point: Mapping[str, Expr]) -> tuple[float, float, int]:
    return value(s, point), value(formula("sqrt(r^2 - s^2)"), point), int(point["d"].value)


@dataclass(frozen=True)
class ByQuadrature(AtPoints):
    """The closed forms agree with quadrature to `digits` digits of E|X|; past 12, mpmath's."""

    digits: int = 25

    def check(self, context: Context) -> Evidence:
        worst, claim = 0.0, self.expectation
        for point in self.points(context):
            for quantity, (error, size) in self._errors(claim, point).items():
                worst = max(worst, error / size)
                if not error <= size * 10.0**-self.digits:
                    # The fault is the formula's only if another rule finds the same difference.
                    alone = replace(claim, values={quantity: claim.values[quantity]})
                    again, _ = self._errors(alone, point, extra=3)[quantity]
                    return Evidence(
                        Outcome.REFUTED if abs(again / error - 1) < 0.01 else Outcome.INCONCLUSIVE,
                        Strength.TESTED,
                        f"Quadrature differs by {error / size:.1e} of its size.",
                        _witness(quantity, point),
                    )
        count = len(self.points(context)) * len(self.expectation.values)
        return Evidence(
            Outcome.HOLDS if count else Outcome.INCONCLUSIVE,
            Strength.TESTED,
            f"{count} values agree with quadrature, split at the kinks, to 1e-{self.digits} of "
            f"their size. The largest difference is {worst:.1e}.",
        )

    def _errors(
        self, claim: Expectation, point: dict[str, Expr], extra: int = 0
    ) -> dict[Expr, tuple[float, float]]:
        import mpmath as mp

        from ..symbolic.numeric.precise import DIGITS, precise_quadrature
        from ..symbolic.numeric.quadrature import quadrature

        model, quantities = claim.integrands(point)
        if self.digits > 12:
            found = precise_quadrature(
                model, quantities, point["r"], point["s"], _state(point)[2], extra=extra
            )
        else:
            estimates = quadrature(model, quantities, *_state(point))
            found = [(e.value + extra * e.error, e.size) for e in estimates]
        errors = {}
        with mp.workdps(DIGITS):
            for quantity, (mean, size) in zip(claim.values, found, strict=True):
                claimed = enclose(claim.exactly_at(quantity, point), digits=DIGITS)
                exact = mp.mpf(tuple(map(int, claimed.low.man_exp())))
                errors[quantity] = float(abs(exact - mean)), max(float(size), 1e-300)
        return errors


@dataclass(frozen=True)
class BySGD(AtPoints):
    """The closed forms agree with the mean over single steps of literal d-dimensional SGD.

    `mgf` gives some quantities a pair (V, K) with log E exp(l(X − EX)) ≤ l²V/(2(1 − K|l|)), for
    Bernstein's interval. The others get Catoni's, which needs only EX², taken from quadrature.
    The tolerance is twice the interval's radius, so it is fixed before anything is drawn.
    """

    mgf: Mapping[Expr, tuple[Expr, Expr]] | None = None
    #: for each point and effort: the number of steps times d + 10
    work: tuple[int, int, int] = (1_000_000, 10_000_000, 100_000_000)

    def check(self, context: Context) -> Evidence:
        points, values = self.points(context), self.expectation.values
        miss = context.false_alarm / (len(points) * len(values))
        rows, scores, outcomes = [], [], []
        for chunk, point in enumerate(points):
            n = context.pick(*self.work) // (int(point["d"].value) + 10)
            intervals = self._intervals(point, n, context.rng(chunk), miss)
            for quantity, (mean, radius) in intervals.items():
                claimed, error = self.expectation.at(quantity, point)
                radius += error
                if not np.isfinite(mean + radius):
                    outcomes.append(Outcome.INCONCLUSIVE)
                    continue
                if abs(mean - claimed) > radius:
                    return Evidence(
                        Outcome.REFUTED,
                        Strength.STATISTICAL,
                        f"{n:,} steps give {mean:.6g} ± {radius:.2g}, against {claimed:.6g}.",
                        _witness(quantity, point),
                    )
                outcomes.append(Outcome.HOLDS)
                scores.append((mean - claimed) / (2 * radius))
                numbers = [f"{claimed:.6g}", f"{mean:.6g}", f"{2 * radius:.2g}", f"{n:,}"]
                rows.append([*_witness(quantity, point).values(), *numbers])
        index = list(range(1, len(rows) + 1))
        bars = Series(
            "SGD, with its interval",
            index,
            scores,
            [x - 0.5 for x in scores],
            [x + 0.5 for x in scores],
        )
        return Evidence(
            combined(outcomes),
            Strength.STATISTICAL,
            "Literal SGD with a random signal. Each finite-sample confidence interval lies within "
            "the tolerance of the closed form. A smaller error would not be seen.",
            table=Table(["E of", "r", "s", "d", "closed form", "SGD", "tolerance", "steps"], rows),
            plot=Plot("row of the table", "(SGD − closed form) / tolerance", [bars]),
        )

    def _intervals(
        self, point: dict[str, Expr], n: int, rng: np.random.Generator, miss: float
    ) -> dict[Expr, tuple[float, float]]:
        from ..symbolic.numeric.quadrature import quadrature

        known, (model, integrands) = self.mgf or {}, self.expectation.integrands(point)
        quantities = dict(zip(self.expectation.values, integrands, strict=True))
        heavy = [quantity for quantity in quantities if quantity not in known]
        squared = [quantities[quantity] ** 2 for quantity in heavy]
        squares = quadrature(model, squared, *_state(point), rough=True) if heavy else []
        along, _, dimension = _state(point)
        steps = single_steps(model, value(r, point), along, dimension, n, rng)
        intervals, rounding = {}, 1e-12 * value((1 + r**2) * d, point)
        samples = functions_of(integrands, numpy_arithmetic())(steps)
        for quantity, sample in zip(quantities, samples, strict=True):
            if quantity in known:
                variance, scale = (value(x, point) for x in known[quantity])
                mean, radius = sample.mean(), bernstein_radius(variance, scale, sample.size, miss)
            else:
                square = squares[heavy.index(quantity)]
                mean, radius = catoni_mean(sample, 1.1 * square.value + square.error, miss)
            intervals[quantity] = mean, radius + rounding
        return intervals
