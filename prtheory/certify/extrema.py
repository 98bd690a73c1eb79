"""`bound`: certified enclosures of a formula's least and greatest values."""

from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from time import monotonic
from typing import Any

from flint import arb, ctx

from ..errors import InputError
from ..formula import Expr, Operand, formula, latex
from ..formula.lets import Lets
from ..formula.tree import folded
from .budget import Budget, OutOfTime, deadline_in
from .exclusive import exclusive
from .kernel.exact import Point
from .kernel.goal import Goal
from .kernel.interval import enclosure
from .kernel.problem import describe_region
from .place import shortened
from .prover import BOXES, Proof, prove
from .refute.descent import Descent
from .region import Ranges, Relations, as_problem, ranges_of
from .samples import sample, value_at
from .values import decimal, describe, rounded


@dataclass(frozen=True)
class Extremum:
    """An infimum or a supremum lies in [low, high], two decimals that are rounded outward."""

    low: str
    high: str
    at: Point | None  #: a point at which the formula is at least as extreme as the inner end
    proof: Proof | None = field(repr=False)  #: of the outer end, unless that is infinite
    sharp: bool  #: whether the two ends agree to about the digits that were asked for
    near: dict[str, str] = field(default_factory=dict)  #: `at` in short decimals, if it is sharp


@dataclass(frozen=True)
class Extrema:
    """`min.low` is the best constant below the formula, and `max.high` the best above it.

    It is true only if the formula is defined and each enclosure is sharp.
    """

    expr: Expr
    region: str
    domain: Proof  #: that the formula is defined on the region; without it there are no extrema
    min: Extremum | None = None
    max: Extremum | None = None

    @property
    def sharp(self) -> bool:
        return bool(self.domain) and all(end.sharp for end in (self.min, self.max) if end)

    def __bool__(self) -> bool:
        return self.sharp

    def to_data(self) -> dict[str, Any]:
        ends = {name: e and [e.low, e.high] for name, e in (("min", self.min), ("max", self.max))}
        failure = {key: self.domain.to_data()[key] for key in ("verdict", "reason", "witness")}
        return {**ends, "sharp": self.sharp, **({} if self.domain else failure)}

    def __str__(self) -> str:
        lines = [f"{self.expr} for {self.region}" if self.region else str(self.expr)]
        if not self.domain:
            return f"{self.domain.verdict}: {lines[0]}\n{self.domain.reason}"
        for name, end in (("min", self.min), ("max", self.max)):
            if end:
                near = f", near {describe(end.near)}" if end.near else ""
                lines.append(f"{name} in [{end.low}, {end.high}]{near}")
        if self.min and self.max and self.min.proof and self.max.proof:
            lines.append(f"Proved: the formula lies between {self.min.low} and {self.max.high}.")
        if not self.sharp:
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
    f, on, given = problem.inequalities[0].lhs.args[0], ranges_of(problem.box), problem.given
    domain = prove(problem.inequalities, on=on, given=given, boxes=boxes, timeout=timeout)
    found: dict[str, Any] = {}
    names = [name for name in ("min", "max") if domain and only in (None, name)]
    for i, name in enumerate(names):
        stop = monotonic() + (deadline - monotonic()) / (len(names) - i)
        goal = Goal(
            problem.fact(f >= 0 if name == "min" else f <= 0).margin,
            False,
            problem.box,
            problem.cases[0],
        )
        found[name] = _extremum(
            f, goal, name == "max", {"on": on, "given": given}, digits, boxes, stop
        )
    return Extrema(f, describe_region(problem.box, problem.given), domain, **found)


def _extremum(
    f: Expr, goal: Goal, upper: bool, region: dict[str, Any], digits: int, boxes: int, stop: float
) -> Extremum:
    """The goal's formula is f, or −f for the `upper` side, and is minimised."""

    def seconds(share: float) -> float:
        return max(stop - monotonic(), 1e-3) * share

    descent = Descent(goal, Budget(monotonic() + seconds(0.3)))
    with suppress(OutOfTime):
        for limit in (boxes // 50, boxes // 8):
            descent.minimise(limit, arb(10) ** -(digits + 2))
    value, point = descent.value, descent.best
    scale = _size(goal)
    floor = enclosure(goal.f, goal.box, 128).low

    # Try the value itself, then ever more slack, and last what plain intervals give.
    for level in (None, *range(digits, -4, -3), -digits - 9):
        with ctx.workprec(512):
            zero = abs(value) < scale * arb(10) ** -(2 * digits + 20)
            slack = (
                0 if level is None else (scale if zero else abs(value)) * arb(10) ** -(level + 2)
            )
            low = (
                max(((0 if zero else value) - arb(slack)).lower(), floor)
                if value.is_finite()
                else floor
            )
            outer = rounded(
                -low if upper else low, digits if level is None else max(level, 2), up=upper
            )
        if "inf" in outer or abs(Decimal(outer).adjusted()) > 900:
            continue
        claim = f <= formula(outer) if upper else f >= formula(outer)
        proof = prove(claim, **region, boxes=boxes if level else boxes // 8, timeout=seconds(0.4))
        if proof:
            break
        if (
            proof.witness
            and (better := enclosure(folded(goal.f.subs(proof.witness)), (), 512).high) < value
        ):
            point, value = proof.witness, better
    else:
        outer = "inf" if upper else "-inf"
    with ctx.workprec(512):
        inner = rounded(-value if upper else value, digits, up=not upper)
        gap = abs(arb(inner) - arb(outer))
        sharp = gap <= (scale if zero else abs(value)) * arb(10) ** (2 - digits) and gap.is_finite()
        attained = (-arb(inner) if upper else arb(inner)).upper()
    place = shortened(goal, point, attained) if point and sharp else {}
    near = {name: decimal(x.value) for name, x in place.items()}
    ends = (inner, outer) if upper else (outer, inner)
    return Extremum(*ends, point, None if "inf" in outer else proof, sharp, near)


def _size(goal: Goal) -> arb:
    """A typical size of the formula, against which a value counts as zero."""
    values = (value_at(goal.f, point) for point in sample(goal.box))
    sizes = sorted(abs(value).lower() for value in values if value is not None and abs(value) > 0)
    return sizes[len(sizes) // 2] if sizes else arb(1)
