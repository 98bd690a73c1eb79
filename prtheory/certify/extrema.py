"""`bound`: certified enclosures of a formula's least and greatest values."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from time import monotonic
from typing import Any

from flint import arb, ctx

from ..errors import InputError
from ..formula import Expr, Operand, Relation, formula, latex
from ..formula.lets import Lets
from ..formula.tree import folded
from .budget import Budget, OutOfTime, by_deadline, deadline_in, ending_by
from .exclusive import exclusive
from .kernel.exact import Point, in_region
from .kernel.goal import Goal
from .kernel.interval import INF, enclosure
from .kernel.problem import Problem, describe_region
from .place import shortened
from .prover import BOXES, Proof, Verdict, prove
from .refute.charts import Descents
from .region import Ranges, Relations, as_problem, ranges_of
from .samples import sample, value_at
from .unbounded import Escape, escape
from .values import decimal, describe, rounded

_FAR = 10**30  # times the typical size of a formula


@dataclass(frozen=True)
class Extremum:
    """An infimum or a supremum lies in [low, high], two decimals that are rounded outward."""

    low: str
    high: str
    at: Point | None  #: a point at which the formula is at least as extreme as the inner end
    proof: Proof | None = field(repr=False)  #: of the outer end, unless that is infinite
    sharp: bool  #: whether the two ends agree to about the digits that were asked for
    near: dict[str, str] = field(default_factory=dict)  #: `at` in short decimals, if it is sharp
    escape: Escape | None = field(default=None, repr=False)  #: shows that both ends are infinite


@dataclass(frozen=True)
class Extrema:
    """`min.low` is the best constant below the formula, and `max.high` the best above it.

    It is true only if the formula is defined and each enclosure is sharp and finite.
    """

    expr: Expr
    region: str
    domain: Proof  #: that the formula is defined on the region; without it there are no extrema
    min: Extremum | None = None
    max: Extremum | None = None

    @property
    def sharp(self) -> bool:
        return bool(self.domain) and not self.unbounded and not self._wide

    @property
    def _wide(self) -> bool:
        return any(end and not end.sharp for end in (self.min, self.max))

    @property
    def unbounded(self) -> list[str]:
        """Which of "min" and "max" are shown to be infinite."""
        return [name for name, end in (("min", self.min), ("max", self.max)) if end and end.escape]

    def __bool__(self) -> bool:
        return self.sharp

    def to_data(self) -> dict[str, Any]:
        ends = {name: e and [e.low, e.high] for name, e in (("min", self.min), ("max", self.max))}
        failure = {key: self.domain.to_data()[key] for key in ("verdict", "reason", "witness")}
        return {
            **ends,
            "sharp": self.sharp,
            "unbounded": self.unbounded,
            **({} if self.domain else failure),
        }

    def __str__(self) -> str:
        lines = [f"{self.expr} for {self.region}" if self.region else str(self.expr)]
        if not self.domain:
            return f"{self.domain.verdict}: {lines[0]}\n{self.domain.reason}"
        for name, end in (("min", self.min), ("max", self.max)):
            if end:
                near = f", near {describe(end.near)}" if end.near else ""
                lines.append(f"{name} in [{end.low}, {end.high}]{near}")
        for side, end in (("below", self.min), ("above", self.max)):
            if end and end.escape:
                path = end.escape.in_words(upper=side == "above")
                lines.append(f"Proved: the formula is unbounded {side}: {path}.")
        if self.min and self.max and self.min.proof and self.max.proof:
            lines.append(f"Proved: the formula lies between {self.min.low} and {self.max.high}.")
        if self._wide:
            lines.append("An enclosure is wide: the formula may be unbounded, or need more time.")
        return "\n".join(lines)

    def _repr_markdown_(self) -> str:
        if not self.domain:
            return self.domain._repr_markdown_()
        found = [(name, e) for name, e in (("inf", self.min), ("sup", self.max)) if e]
        lines = [f"- {name} lies in [{e.low}, {e.high}]" for name, e in found]
        return "\n".join([f"$\\displaystyle {latex(self.expr)}$ for `{self.region}`\n", *lines])


@exclusive
def bound(
    expr: str | Operand,
    *,
    on: Ranges | None = None,
    given: Relations = (),
    let: Lets | None = None,
    digits: int = 10,
    only: str | None = None,
    boxes: int = BOXES // 10,
    timeout: float | None = None,
) -> Extrema:
    """Enclose the infimum and the supremum on a region, or `only` the "min" or the "max".

    The outer ends are proved by `prove`, and the inner ends are values at exact points.

    >>> bound("x*log(x)", on={"x": (0.1, 1)}, digits=6).min.low
    '-0.36788'
    """
    if not 1 <= digits <= 30 or only not in (None, "min", "max"):
        raise InputError('Ask for 1 to 30 digits, and for only "min", only "max" or both.')
    deadline = deadline_in(timeout)
    problem = as_problem(abs(formula(expr)) >= 0, on, given, let)
    f = problem.inequalities[0].lhs.args[0]
    domain = _prove(abs(f) >= 0, problem, boxes, deadline)
    found: dict[str, Any] = {}
    names = [name for name in ("min", "max") if domain and only in (None, name)]
    for i, name in enumerate(names):
        stop = monotonic() + (deadline - monotonic()) / (len(names) - i)
        found[name] = _Side(f, problem, name == "max", digits).extremum(boxes, stop)
    return Extrema(f, describe_region(problem.box, problem.given), domain, **found)


def _prove(claim: Relation, region: Problem, boxes: int, deadline: float) -> Proof:
    seconds = max(deadline - monotonic(), 1e-3)
    return prove(claim, on=ranges_of(region.box), given=region.given, boxes=boxes, timeout=seconds)


class _Side:
    """The search for one extremum. The goals' formula is f, or −f if `upper`, and is minimised."""

    def __init__(self, f: Expr, region: Problem, upper: bool, digits: int) -> None:
        self.f, self.region, self.upper, self.digits = f, region, upper, digits
        self.objective = region.fact(f <= 0 if upper else f >= 0).margin
        self.goals = [Goal(self.objective, False, region.box, facts) for facts in region.cases]
        self.descents = Descents(self.goals, Budget())
        self.value, self.floor, self.scale = INF, -INF, arb(1)
        self.point: Point | None = None  #: in the region of `goal`, with at most that `value`
        self.goal = self.goals[0]
        self.outer = "inf" if upper else "-inf"
        self.proof: Proof | None = None
        self.escape: Escape | None = None
        self.near: dict[str, str] = {}
        self.tried: dict[tuple[str, int], Verdict] = {}  #: by the outer end and the budget

    def extremum(self, boxes: int, stop: float) -> Extremum:
        with suppress(OutOfTime):
            by_deadline(stop, lambda: self._search(boxes, stop))
        if self.escape:
            return Extremum(self.outer, self.outer, None, None, True, escape=self.escape)
        ends = (self.inner, self.outer) if self.upper else (self.outer, self.inner)
        return Extremum(*ends, self.point, self.proof, self.sharp, self.near)

    def _search(self, boxes: int, stop: float) -> None:
        def by(share: float) -> float:
            return monotonic() + (stop - monotonic()) * share

        self.floor = enclosure(self.objective, self.region.box, 128).low
        self.scale = _size(self.goal)
        if self.floor.is_finite():  # What plain intervals give is there even if the time runs out.
            self._settle(None, boxes // 50, by(0.5))
        else:
            rising = [goal.show(self.f if self.upper else -self.f) for goal in self.goals]
            with suppress(OutOfTime):
                self.escape = by_deadline(by(0.3), lambda: escape(rising, Budget()))
            if self.escape:
                return
        for limit in (boxes // 50, boxes // 8):
            self._descend(limit, by(0.2))
            if self._settle(None, boxes // 8, by(0.3)) == "proved" or self.sharp:
                break
        else:
            self._with_slack(boxes // 8 if self._runs_away() else boxes, lambda: by(0.4))
        if self.point and self.sharp:
            with ctx.workprec(512):
                attained = (-arb(self.inner) if self.upper else arb(self.inner)).upper()
            place = shortened(self.goal, self.point, attained)
            self.near = {name: decimal(x.value) for name, x in place.items()}

    def _with_slack(self, boxes: int, deadline: Callable[[], float]) -> None:
        """Try a little slack. If that fails, start from a very loose bound and tighten it."""
        if self._settle(self.digits, boxes, deadline()) == "proved" or self._runs_away():
            return
        for level in (-self.digits - 9, *range(self.digits % 3 - 3, self.digits + 1, 3)):
            if self._settle(level, boxes, deadline()) == "unknown":
                return

    def _descend(self, limit: int, deadline: float) -> None:
        with suppress(OutOfTime), ending_by(deadline):
            self.descents.minimise(limit, arb(10) ** -(self.digits + 2))
        self._offer(*self.descents.least())

    def _offer(self, value: arb, point: Point | None, goal: Goal) -> None:
        if value < self.value:
            self.value, self.point, self.goal = value, point, goal

    def _runs_away(self) -> bool:
        """Whether the values are so far out that a long search for a bound would be wasted."""
        return bool(not self.floor.is_finite() and self.value < -_FAR * self.scale)

    @property
    def _unit(self) -> arb:
        """What digits are counted against: the value, or a typical size if that is as good as 0."""
        zero = abs(self.value) < self.scale * arb(10) ** -(2 * self.digits + 20)
        return self.scale if zero else abs(self.value)

    def _settle(self, level: int | None, boxes: int, deadline: float) -> Verdict:
        """Try to prove the value itself as the outer end, or one that has `level` digits right."""
        with ctx.workprec(512):
            unit, low = self._unit, self.floor
            if self.value.is_finite():
                slack = arb(0) if level is None else unit * arb(10) ** -(level + 2)
                low = max(((0 if unit is self.scale else self.value) - slack).lower(), low)
            digits = self.digits if level is None else max(level, 2)
            outer = rounded(-low if self.upper else low, digits, up=self.upper)
        if "inf" in outer or abs(Decimal(outer).adjusted()) > 900:
            return "unknown"
        if Decimal(outer).compare(Decimal(self.outer)) != (-1 if self.upper else 1):
            return "proved"  # As much is known.
        if (outer, boxes) not in self.tried:
            self.tried[outer, boxes] = self._try(outer, boxes, deadline)
        return self.tried[outer, boxes]

    def _try(self, outer: str, boxes: int, deadline: float) -> Verdict:
        claim = self.f <= formula(outer) if self.upper else self.f >= formula(outer)
        proof = _prove(claim, self.region, boxes, deadline)
        if proof:
            self.outer, self.proof = outer, proof
        elif proof.verdict == "refuted":
            at = proof.witness or {}
            value = enclosure(folded(self.objective.subs(at)), (), 512).high
            self._offer(value, at, next(g for g in self.goals if in_region(at, g.box, g.given)))
        return proof.verdict

    @property
    def inner(self) -> str:
        with ctx.workprec(512):
            value = -self.value if self.upper else self.value
            return rounded(value, self.digits, up=not self.upper)

    @property
    def sharp(self) -> bool:
        with ctx.workprec(512):
            gap = abs(arb(self.inner) - arb(self.outer))
            return bool(gap.is_finite() and gap <= self._unit * arb(10) ** (2 - self.digits))


def _size(goal: Goal) -> arb:
    """A typical size of the formula, against which a value counts as zero."""
    values = (value_at(goal.f, point) for point in sample(goal.box))
    sizes = sorted(abs(value).lower() for value in values if value is not None and abs(value) > 0)
    return sizes[len(sizes) // 2] if sizes else arb(1)
