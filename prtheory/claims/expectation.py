"""Closed forms for expectations over one step, and three independent ways to check them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import inf

import numpy as np

from ..certify import enclose, value
from ..certify.identity import prove_identity
from ..formula import Expr, Operand, formula, var, variables
from ..formula.numeric import functions_of, numpy_arithmetic
from ..model import Model
from ..probability.confidence import bernstein_radius, catoni_mean
from ..simulate.sgd import Array
from ..simulate.single_steps import single_steps
from .evidence import Context, Evidence, Outcome, Plot, Series, Strength, Table, combined
from .notation import Printer
from .regional import Written, identity_evidence
from .statement import Statement

r, s, d, cosine = variables("r s d cos_theta")
#: In the value of an `Expectation`, this stands for what the engine derives.
DERIVED = var("derived")
_DESIGNS = {
    "sphere": "a on the sphere",
    "gaussian": "a Gaussian",
    "limit": "in the limit of large d",
}


@dataclass(frozen=True)
class Expectation(Written):
    """Each quantity has the given expectation over one step, for all states and dimensions.

    A quantity is a formula in alpha, beta, p, y, z, u and v, and its value is one in r, s, d and
    the model's parameters. The check derives the expectation and proves the two forms equal.
    """

    model: Model
    values: Mapping[Expr, Expr]

    def forms(self) -> dict[Expr, Expr]:
        """The values, with the engine's closed form in the place of `DERIVED`."""
        from ..symbolic.engine import closed_form

        return {
            quantity: claimed.subs({DERIVED: closed_form(self.model, quantity).explicit})
            if DERIVED.name in claimed.variables
            else claimed
            for quantity, claimed in self.values.items()
        }

    def at(self, quantity: Expr, point: dict[str, Expr]) -> tuple[float, float]:
        """The claimed value at a point, and its error if it comes from quadrature."""
        from ..symbolic import NoClosedForm, derive

        try:
            return value(
                replace(self, values={quantity: self.values[quantity]}).forms()[quantity], point
            ), 0
        except NoClosedForm:
            found = derive(self.model).at(quantity, **point)
            return value(
                self.values[quantity], {**point, "derived": repr(found.value)}
            ), found.error or 0

    def lines(self, show: Printer) -> list[str]:
        mean = (r"\mathbb{{E}}\left[{}\right]" if show.typeset else "E[{}]").format
        derived = [mean(show(q)) for q, claimed in self.values.items() if claimed is DERIVED]
        lines = [", ".join(derived[i : i + 7]) for i in range(0, len(derived), 7)]
        lines += [show.words("are what the engine derives")] * bool(derived)
        lines += [
            f"{mean(show(q))} = {show(v)}" for q, v in self.values.items() if v is not DERIVED
        ]
        rule = f"g = {show(self.model.gradient)}, {show(var('eta'))} = {show(self.model.eta)}"
        return [*lines, show.words("for ") + rule + show.words(f", {_DESIGNS[self.model.design]}")]

    def scope(self) -> str:
        dimensions = "d → ∞" if self.model.design == "limit" else "every d ≥ 2"
        return f"{dimensions}, r > 0 and |s| ≤ r, where the formulas are defined"

    def check(self, context: Context) -> Evidence:
        from ..symbolic import derive

        ranges = {r: (0, inf), s: (-inf, inf), d: (2, inf)}
        ranges |= dict.fromkeys(variables(" ".join(self.model.parameters)), (-inf, inf))
        evidence = Evidence(Outcome.INCONCLUSIVE, None, "There is no quantity.")
        for quantity, claimed in self.forms().items():
            form = derive(self.model).expect(quantity)
            if form.conditions:
                return replace(evidence, summary=f"The derivation assumes {form.conditions}.")
            same = prove_identity(form.explicit, claimed, on=ranges, given=[r > 0, -r <= s, s <= r])
            if same.verdict == "unknown":  # With s = r·cos θ, more signs can be seen.
                sides = (side.subs(s=r * cosine) for side in (form.explicit, claimed))
                again = prove_identity(*sides, on={**ranges, cosine: (-1, 1)}, given=r > 0)
                same = again if again.verdict == "proved" else same
            evidence = identity_evidence(same)
            if evidence.outcome != Outcome.HOLDS:
                return replace(evidence, summary=f"E[{quantity}]: {evidence.summary}")
        return replace(evidence, summary=f"Derived from the update rule. {evidence.summary}")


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
        limit = self.expectation.model.design == "limit"
        states: dict[str, list[str]] = {}
        for norm, along, dimension in points:
            states.setdefault(f"({formula(norm)}, {formula(along)})", []).append(str(dimension))
        groups: dict[str, list[str]] = {}
        for state, dimensions in states.items():
            key = "d → ∞" if limit else f"d = {', '.join(dimensions)}"
            groups.setdefault(key, []).append(state)
        return "; ".join(f"(r, s) = {', '.join(at)} with {key}" for key, at in groups.items())

    def points(self, context: Context) -> list[dict[str, Expr]]:
        more = [x for x in context.pick((), self.standard, self.standard) if x not in self.at]
        return [dict(zip("rsd", map(formula, x), strict=True)) for x in (*self.at, *more)]


def _witness(quantity: Expr, point: Mapping[str, Expr]) -> dict[str, str]:
    return {"quantity": str(quantity), **{name: str(x) for name, x in point.items()}}


def _state(point: Mapping[str, Expr]) -> tuple[float, float, int]:
    return value(s, point), value(formula("sqrt(r^2 - s^2)"), point), int(point["d"].value)


@dataclass(frozen=True)
class ByQuadrature(AtPoints):
    """The closed forms agree with quadrature to `digits` digits of E|X|; past 12, mpmath's."""

    digits: int = 25

    def check(self, context: Context) -> Evidence:
        worst, forms = 0.0, self.expectation.forms()
        for point in self.points(context):
            errors = self._errors(forms, point)
            for quantity, (error, size) in errors.items():
                worst = max(worst, error / size)
                if not error <= size * 10.0**-self.digits:
                    # The fault is the formula's only if another rule finds the same difference.
                    again, _ = self._errors({quantity: forms[quantity]}, point, extra=3)[quantity]
                    return Evidence(
                        Outcome.REFUTED if abs(again / error - 1) < 0.01 else Outcome.INCONCLUSIVE,
                        Strength.TESTED,
                        f"Quadrature differs by {error / size:.1e} of its size.",
                        _witness(quantity, point),
                    )
        count = len(self.points(context)) * len(self.expectation.values)
        return Evidence(
            combined([Outcome.HOLDS] * count),
            Strength.TESTED,
            f"{count} values agree with quadrature, split at the kinks, to 1e-{self.digits} of "
            f"their size. The largest difference is {worst:.1e}.",
        )

    def _errors(
        self, values: dict[Expr, Expr], point: dict[str, Expr], extra: int = 0
    ) -> dict[Expr, tuple[float, float]]:
        import mpmath as mp

        from ..symbolic.precise import DIGITS, precise_quadrature
        from ..symbolic.quadrature import quadrature

        model = self.expectation.model
        if self.digits > 12:
            found = precise_quadrature(
                model, list(values), point["r"], point["s"], _state(point)[2], extra=extra
            )
        else:
            estimates = quadrature(model, list(values), *_state(point))
            found = [(e.value + extra * e.error, e.size) for e in estimates]
        errors = {}
        with mp.workdps(DIGITS):
            for (quantity, claimed), (mean, size) in zip(values.items(), found, strict=True):
                exact = mp.mpf(
                    tuple(map(int, enclose(claimed, point, digits=DIGITS).low.man_exp()))
                )
                errors[quantity] = float(abs(exact - mean)), max(float(size), 1e-15)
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
            steps = single_steps(
                self.expectation.model, value(r, point), *_state(point)[::2], n, context.rng(chunk)
            )
            for quantity, (mean, radius) in self._intervals(point, steps, miss).items():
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
        self, point: dict[str, Expr], steps: dict[str, Array], miss: float
    ) -> dict[Expr, tuple[float, float]]:
        from ..symbolic.quadrature import quadrature

        known, model = self.mgf or {}, self.expectation.model
        heavy = [quantity for quantity in self.expectation.values if quantity not in known]
        squares = (
            quadrature(model, [q**2 for q in heavy], *_state(point), rough=True) if heavy else []
        )
        intervals, quantities = {}, list(self.expectation.values)
        rounding = 1e-12 * value((1 + r**2) * d, point)
        samples = functions_of(quantities, numpy_arithmetic())(steps)
        for quantity, sample in zip(quantities, samples, strict=True):
            if quantity in known:
                variance, scale = (value(x, point) for x in known[quantity])
                mean, radius = sample.mean(), bernstein_radius(variance, scale, sample.size, miss)
            else:
                square = squares[heavy.index(quantity)]
                mean, radius = catoni_mean(sample, 1.1 * square.value + square.error, miss)
            intervals[quantity] = mean, radius + rounding
        return intervals
