"""Showing that a formula has no upper bound: it outgrows t, log t or log log t along a path."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, islice, product

from flint import arb

from ..errors import InputError
from ..formula import Expr, Relation, formula, log, pi, var
from ..formula.tree import fold, folded, walk
from .budget import Budget
from .kernel.exact import Point
from .kernel.goal import Fact, Goal, Invalid, Range
from .kernel.interval import enclosure
from .kernel.normal import NormalForm
from .prover import Proof, prove
from .refute.charts import Chart, charts
from .samples import sample, simplest_first, value_at
from .scope import tidied
from .search.exact_zeros import special_values
from .search.probe import position
from .values import describe

_MOST_PATHS, _MOST_PROOFS, _BOXES = 400, 4, 3000
_BITS = 4096  # enough to tell π/2 from π/2 − 1/t² at the last sample
#: Samples of t, at which log log t takes equal steps. The second set is for towers of exponentials.
_SAMPLES = ((10, 10**4, 10**16, 10**64, 10**256), (3, 9, 81))
_WAVES = ("sin", "cos", "tan")


@dataclass(frozen=True)
class Escape:
    """For each whole t from `start` on, the path is in the region and f is at least `floor`."""

    path: Point
    t: Expr
    start: int
    floor: Expr  #: a positive multiple of t, log t or log log t
    proof: Proof

    def in_words(self, *, upper: bool) -> str:
        size = f"at least {self.floor}" if upper else f"at most -{self.floor}"
        return f"at {describe(self.path)} it is {size}, for each whole {self.t} >= {self.start}"


def escape(goals: Sequence[Goal], budget: Budget) -> Escape | None:
    """A proof that the goals' formula is unbounded above on one of their regions."""
    names = {each.name for each in goals[0].box}
    t = var(next(name for name in ("t", "n", *(f"t{i}" for i in range(12))) if name not in names))
    for goal, path, start, floor in islice(_promising(goals, t, budget), _MOST_PROOFS):
        claims = _claims(goal, path, floor, t)
        with suppress(InputError):  # They may be past the size of a formula.
            proof = prove(claims, on={t: (start, None)}, boxes=_BOXES)
            if proof:
                return Escape(path, t, start, floor, proof)
        budget.spend(0)
    return None


def _claims(goal: Goal, path: Point, floor: Expr, t: Expr) -> list[Relation]:
    """What makes a path an escape. The rest of this file only proposes."""
    facts = [*(fact for each in goal.box for fact in each.facts()), *goal.given]
    inside = [
        Relation(_along(g, path, t), ">" if strict else ">=", formula(0)) for g, strict in facts
    ]
    defined = [abs(x) >= 0 for x in path.values()]
    return [*defined, *inside, _along(goal.f, path, t) >= floor]


def _along(expr: Expr, path: Point, t: Expr) -> Expr:
    """The formula on the path, for a whole t: a wave's argument is rid of its whole turns."""

    def rebuild(node: Expr, args: list[Expr]) -> Expr:
        if node.op in _WAVES and (line := _line(args[0], t)):
            turns = tidied(line[1] / (2 * pi))
            if turns.is_integer:
                return Expr(node.op, line[0])
        return node.with_args(args)

    return fold(folded(expr.subs(path)), rebuild)


def _line(expr: Expr, t: Expr) -> tuple[Expr, Expr] | None:
    """Constants a and b ≠ 0 such that the formula is a + b·t, if the normal form shows them."""
    with suppress(Invalid):
        normal = NormalForm((Range(t.name, formula(1), None),))
        tree = normal(expr).tree
        start = normal(tree.subs({t: 0}))
        slope = (normal(tree) - start) / normal(t)
        if slope.top and not slope.tree.variables:
            return start.tree, slope.tree
    return None


def _promising(
    goals: Sequence[Goal], t: Expr, budget: Budget
) -> Iterator[tuple[Goal, Point, int, Expr]]:
    """Paths along which samples grow, each with where to start and a floor that fits them."""
    seen = set()
    for goal in goals:
        for chart in [*charts(goal)] or [Chart(goal, goal)]:
            for free in islice(_paths(chart.goal, t), _MOST_PATHS):
                smooth = dict(free)
                for name, value in chart.solved:
                    smooth[name] = value.subs(smooth)
                for path in _in_phase(goal.f, smooth, t):
                    budget.spend()
                    f = _along(goal.f, path, t)
                    if f not in seen and (found := _floor(goal, path, f, t)):
                        seen.add(f)
                        yield goal, {each.name: path[each.name] for each in goal.box}, *found


def _paths(goal: Goal, t: Expr) -> Iterator[Point]:
    """From a simple point, one variable runs away or to an edge. Then all do, and then two."""
    inside = (point for point in sample(goal.box) if position(point, goal.given) == 1)
    points = simplest_first(inside) or sample(goal.box)
    bases = [*points[:2], points[-1]]
    moves = {each.name: _moves(goal, each, t) for each in goal.box}
    changes = [{name: move} for name in moves for move in moves[name]]
    changes.append({name: moves[name][0] for name in moves if moves[name]})
    for x, y in combinations(moves, 2):
        changes += [{x: a, y: b} for a, b in islice(product(moves[x], moves[y]), _MOST_PATHS)]
    for change in changes:
        for base in bases if len(change) < len(goal.box) else bases[:1]:
            path = {**base, **change}
            path = {name: folded(x.subs(path)) for name, x in path.items()}  # An edge may move too.
            if {name for x in path.values() for name in x.variables} == {t.name}:
                yield path


def _moves(goal: Goal, of: Range, t: Expr) -> list[Expr]:
    """Ways to infinity, to an end, and to or along a curve where something happens."""
    zero = formula(0)

    def toward(edge: Expr, side: int) -> Expr:
        if edge is zero:
            return side / t
        return edge + 1 / t if side > 0 else edge - 1 / t

    moves = [toward(end, side) for end, side in ((of.low, 1), (of.high, -1)) if end]
    moves = [*(x for x, end in ((t, of.high), (-t, of.low)) if end is None), *moves]
    for edge in special_values(goal, of.name)[:6]:
        moves += [toward(edge, 1), toward(edge, -1), *([edge] if edge.variables else [])]
    return list(dict.fromkeys(moves))


def _in_phase(f: Expr, path: Point, t: Expr) -> Iterator[Point]:
    """The path, or if f waves along it, the points at which a wave is at each quarter turn."""
    for node in walk(f):
        if node.op in _WAVES and (line := _line(node.args[0].subs(path), t)):
            for phase in (pi / 2, 3 * pi / 2, formula(0), pi):
                step = tidied((2 * pi * t + phase) / abs(line[1]) - line[0] / line[1])
                yield {name: x.subs({t: step}) for name, x in path.items()}
            return
    yield path


def _floor(goal: Goal, path: Point, f: Expr, t: Expr) -> tuple[int, Expr] | None:
    def at(expr: Expr, sample: int) -> arb | None:
        return value_at(expr, {t.name: formula(sample)}, _BITS)

    def fails(fact: Fact, sample: int) -> bool:
        margin = at(_along(fact.margin, path, t), sample)
        return margin is None or margin < 0 or (fact.strict and not margin > 0)

    facts = [*(fact for each in goal.box for fact in each.facts()), *goal.given]
    samples = next((each for each in _SAMPLES if at(f, each[-1]) is not None), ())
    values: dict[int, arb] = {}  # at the samples from which on all looks well
    for each in reversed(samples):
        value = at(f, each)
        if value is None or not value > 0 or any(fails(fact, each) for fact in facts):
            break
        values[each] = value
    if len(values) < 2:
        return None
    for gauge in (t, log(t), log(log(t))):
        ratios = [
            value / enclosure(gauge.subs({t: each}), (), 64).low for each, value in values.items()
        ]
        if ratios[0] > ratios[1] * 0.9:
            room = min(ratio.lower() for ratio in ratios) / 1.5
            power = int((room.log() / arb(10).log()).mid().floor().fmpz())
            part = gauge / 2 if room > 0.5 else Fraction(10) ** power * gauge
            return min(values), gauge if room > 1 else part
    return None
