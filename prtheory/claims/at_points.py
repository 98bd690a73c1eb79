"""Second opinions on an `Expectation`, at listed points: by quadrature, and by literal SGD."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..certify import enclose, value
from ..errors import InputError
from ..formula import Expr, Operand, formula
from ..formula.numeric import functions_of, numpy_arithmetic
from ..model import Model, StateSpace
from ..model.overlaps import Overlaps
from ..outcome import Outcome
from ..probability.confidence import bernstein_radius, catoni_mean
from ..simulate.single_steps import steps_in_chunks
from ..simulate.state import State
from .evidence import Context, Evidence, Plot, Series, Strength, Table, combined
from .expectation import DERIVED, Expectation
from .starts import Named, by_name, defaults_text, start_text
from .statement import Statement

if TYPE_CHECKING:
    from ..symbolic.numeric.estimate import Approximation
    from ..symbolic.numeric.expectations import Effort

#: (r, s, d), or d and a state by name.
Given = tuple[Operand, Operand, int] | Named
Point = dict[str, Expr]  #: the state's variables and d
_SAFETY = 10  # A tolerance is this many times a rule's own estimate of its error.
_ROUGHEST = 0.1  # Each quantity needs a point with a relative tolerance below this.


@dataclass(frozen=True)
class AtPoints(Statement):
    """An `Expectation` at listed points, and from standard effort at `standard` too.

    A point is (r, s, d), or has its values by name, as in {"s11": "1/2", "q12": "1/4", "d": 5}.
    """

    expectation: Expectation
    at: Sequence[Given]
    standard: Sequence[Given] = field(default=(), kw_only=True)

    @property
    def model(self) -> Model:
        return self.expectation.model

    def text(self) -> str:
        return self.expectation.text()

    def latex(self) -> str:
        return self.expectation.latex()

    def scope(self) -> str:
        more = f". From standard effort, {self._listed(self.standard)}" if self.standard else ""
        states = [_named(point) for point in (*self.at, *self.standard)]
        return self._listed(self.at) + more + defaults_text(states, self.model.space)

    def _listed(self, points: Sequence[Given]) -> str:
        states: dict[tuple[str, str], list[str]] = {}
        for state in map(_named, points):
            dimension = str(state.pop("d"))
            if state.keys() == {"r", "s"}:
                label = "(r, s) = ", start_text((state["r"], state["s"]))
            else:
                label = "", start_text(state)
            states.setdefault(label, []).append(dimension)
        groups: dict[tuple[str, str], list[str]] = {}
        for (names, numbers), dimensions in states.items():
            where = f"d = {', '.join(dimensions)}" if self.model.design.finite else "d → ∞"
            groups.setdefault((names, where), []).append(numbers)
        return "; ".join(f"{names}{', '.join(at)} with {d}" for (names, d), at in groups.items())

    def points(self, context: Context) -> list[Point]:
        more = [x for x in context.pick((), self.standard, self.standard) if x not in self.at]
        return [_point(self.model.space, given) for given in (*self.at, *more)]


def _named(given: Given) -> dict[str, Any]:
    if isinstance(given, Mapping) and "d" in by_name(given):
        return by_name(given)
    if isinstance(given, Mapping) or len(given) != 3:
        raise InputError(f'{given} is no point. Give (r, s, d), or names as in {{"s": 0, "d": 5}}.')
    return dict(zip("rsd", given, strict=True))


def _point(space: StateSpace, given: Given) -> Point:
    from ..symbolic.place import as_dimension

    values = _named(given)
    d = as_dimension(values.pop("d"))
    exact = State.of(space, {name: formula(x).subs(d=d) for name, x in values.items()}).exact
    assert exact is not None
    return {**exact.point, "d": formula(d)}


def _state(space: StateSpace, point: Point) -> tuple[Overlaps, int]:
    state = Overlaps.of(space, {name: point[name] for name in space.variables})
    return state, int(point["d"].value)


def integrated(
    model: Model, quantities: Sequence[Expr], at: Given, *, rough: bool = False
) -> list["Approximation"]:
    """Expectations by numerical integration. With `rough`, a digit or two will do."""
    from ..symbolic.crosscheck import numerically
    from ..symbolic.integrand import as_quantity

    point = _point(model.space, at)
    asked = [as_quantity(model, quantity).subs(point) for quantity in quantities]
    # Only the rule for the plane is good enough at its least effort.
    is_flat = not model.space.spherical or (model.design.fixed_length and not model.noisy)
    by_plane = model.space.planar and model.update.batch == 1 and is_flat
    effort: Effort = "picture" if rough and by_plane else "check"
    return numerically(model, asked, *_state(model.space, point), effort) if asked else []


def _in_the_plane(model: Model) -> bool:
    """Whether a step is a function of one measurement in a plane, with nothing under a root."""
    return model.space.planar and model.update.batch == 1 and not model.space.spherical


def _witness(quantity: Expr, point: Point) -> dict[str, str]:
    return {"quantity": str(quantity), **{name: str(x) for name, x in point.items()}}


@dataclass(frozen=True)
class ByQuadrature(AtPoints):
    """The closed forms agree with quadrature to `digits` digits of E|X|; past 12, mpmath's.

    By default that is 25 digits if mpmath's rule is exact for the quantities, and otherwise as many
    as the rule in doubles can give.
    """

    digits: int | None = None

    @property
    def is_sharp(self) -> bool:
        """Whether the rule is split at the kinks: one real vector, no batch, and no sphere."""
        return _in_the_plane(self.model)

    def check(self, context: Context) -> Evidence:
        if self.digits is not None and self.digits <= 12:
            return self._to_digits(self.digits, context)
        if self.is_sharp and all(map(self._has_an_exact_rule, self.points(context))):
            return self._to_digits(self.digits or 25, context)
        if self.digits is not None:
            raise InputError(
                "No rule has more than 12 digits for this model and these quantities. "
                "Leave out `digits`."
            )
        return self._within_errors(context)

    def _has_an_exact_rule(self, point: Point) -> bool:
        from ..symbolic.numeric.precise import is_exact

        model, quantities = self.expectation.integrands(point)
        return all(is_exact(model, quantity) for quantity in quantities)

    def _to_digits(self, digits: int, context: Context) -> Evidence:
        worst, claim = 0.0, self.expectation
        for point in self.points(context):
            for quantity, (error, share) in _errors(claim, point, digits).items():
                worst = max(worst, share)
                if not share <= 10.0**-digits:
                    # The fault is the formula's only if another rule finds the same difference.
                    alone = replace(claim, values={quantity: claim.values[quantity]})
                    again, _ = _errors(alone, point, digits, extra=3)[quantity]
                    outcome = (
                        Outcome.REFUTED if abs(again / error - 1) < 0.01 else Outcome.INCONCLUSIVE
                    )
                    return _differing(outcome, share, quantity, point)
        count = len(self.points(context)) * len(claim.values)
        rule = "quadrature, split at the kinks," if self.is_sharp else "quadrature"
        return Evidence(
            Outcome.HOLDS if count else Outcome.INCONCLUSIVE,
            Strength.TESTED,
            f"{count} values agree with {rule} to 1e-{digits} of their size. The largest "
            f"difference is {worst:.1e}.",
        )

    def _within_errors(self, context: Context) -> Evidence:
        claim = self.expectation
        tolerances: dict[Expr, list[float]] = {quantity: [] for quantity in claim.values}
        for point in self.points(context):
            found = integrated(self.model, list(claim.values), point)
            for quantity, (mean, error, size) in zip(claim.values, found, strict=True):
                difference = abs(value(claim.exactly_at(quantity, point)) - mean)
                tolerance, size = _SAFETY * error + 1e-11 * size, max(size, 1e-300)
                if not difference <= tolerance:
                    return _differing(Outcome.REFUTED, difference / size, quantity, point)
                tolerances[quantity].append(tolerance / size)
        rows = [[str(x), ", ".join(f"{t:.0e}" for t in own)] for x, own in tolerances.items()]
        table = Table(["E of", "tolerance at each point, relative to E|X|"], rows)
        if any(min(own, default=1) > _ROUGHEST for own in tolerances.values()):
            reason = "Quadrature is too rough at these points. Add one of low rank and small d."
            return Evidence(Outcome.INCONCLUSIVE, None, reason, table=table)
        every = [tolerance for own in tolerances.values() for tolerance in own]
        summary = (
            f"{len(every)} values agree with quadrature to {_SAFETY} times its estimated error, "
            f"which is from {min(every):.0e} to {max(every):.0e} of their size."
        )
        return Evidence(Outcome.HOLDS, Strength.TESTED, summary, table=table)


def _differing(outcome: Outcome, share: float, quantity: Expr, point: Point) -> Evidence:
    summary = f"Quadrature differs by {share:.1e} of its size."
    return Evidence(outcome, Strength.TESTED, summary, _witness(quantity, point))


def _errors(
    claim: Expectation, point: Point, digits: int, extra: int = 0
) -> dict[Expr, tuple[Any, float]]:
    """For each quantity, the difference from quadrature, and that as a share of E|X|."""
    import mpmath as mp

    from ..symbolic.numeric.precise import DIGITS, precise_quadrature

    if digits > 12:
        r, s, d = point["r"], point["s"], int(point["d"].value)
        found = precise_quadrature(*claim.integrands(point), r, s, d, extra=extra)
    else:
        estimates = integrated(claim.model, list(claim.values), point)
        found = [(each.value + extra * each.error, max(each.size, 1e-300)) for each in estimates]
    errors = {}
    with mp.workdps(DIGITS):
        for quantity, (mean, size) in zip(claim.values, found, strict=True):
            claimed = enclose(claim.exactly_at(quantity, point), digits=DIGITS)
            exact = mp.mpf(tuple(map(int, claimed.low.man_exp())))
            error = abs(exact - mean)
            errors[quantity] = error, float(error / size) if size else math.inf if error else 0.0
    return errors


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
        miss = context.false_alarm / max(len(points) * len(values), 1)
        rows, scores, outcomes, single = [], [], [], self.model.space.single
        for chunk, point in enumerate(points):
            n = context.pick(*self.work) // ((int(point["d"].value) + 10) * self.model.update.batch)
            intervals = self._intervals(point, n, context.rng(chunk), miss)
            for quantity, (claimed, error) in self._claimed(point).items():
                mean, radius = intervals[quantity]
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
                where = point.values() if single else [chunk + 1, point["d"]]
                rows.append([str(quantity), *map(str, where), *numbers])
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
            combined(outcomes),
            Strength.STATISTICAL,
            "Literal SGD with a random signal. Each finite-sample confidence interval lies within "
            "the tolerance of the stated value. A smaller error would not be seen.",
            table=Table(["E of", *place, "stated", "SGD", "tolerance", "steps"], rows),
            plot=Plot("row of the table", "(SGD − stated) / tolerance", [bars]),
        )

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
            found[quantity] = value(claim.values[quantity], at), each.error
        return found

    def _intervals(
        self, point: Point, n: int, rng: np.random.Generator, miss: float
    ) -> dict[Expr, tuple[float, float]]:
        known, (model, integrands) = self.mgf or {}, self.expectation.integrands(point)
        quantities = list(self.expectation.values)
        heavy = [quantity for quantity in quantities if quantity not in known]
        squares = integrated(self.model, [quantity**2 for quantity in heavy], point, rough=True)
        state, d = _state(model.space, point)
        bounds = {q: 1.1 * each.value + each.error for q, each in zip(heavy, squares, strict=True)}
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
                    mean, radii[quantity] = catoni_mean(sample, bounds[quantity], miss, part_of=n)
                means[quantity] += mean * size / n
        rounding = 1e-12 * (1 + np.square(state.factor).sum()) * d
        return {quantity: (means[quantity], radii[quantity] + rounding) for quantity in quantities}
