"""The best law on a set of points, which grows outward and grows finer around that law's atoms."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import product

from flint import arb, ctx

from ...certify.kernel.balls import program
from ...certify.kernel.goal import Invalid, Range
from ...certify.kernel.interval import enclosure
from ...certify.samples import ends
from ...formula import var
from ...formula.functionals import as_event, free_indicators
from ...probability import ball
from ...probability.exact import Exact
from ..example import Evaluation, NoValue
from .moments import Moments
from .numbers import near, recognised
from .simplex import BITS, Simplex

Point = tuple[Exact, ...]
_SHARES = (Fraction(1, 4), Fraction(1, 2), Fraction(3, 4))  # of the way to a neighbour
_MOST_POINTS = 1500  # in a grid for several variables


class Programme:
    """A linear programme for a problem of moments.

    With `push`, the cost is lowered by so much times Σ|hᵢ|, which leaves the dual room far out.
    A strict row must be met by the margin `room`. A row may be missed at the `price`.
    """

    def __init__(
        self,
        moments: Moments,
        *,
        push: Fraction | int = 0,
        room: Fraction | int = 0,
        price: int = 10**40,
    ) -> None:
        self.moments, self.names = moments, [each.name for each in moments.lemma.laws]
        self.h = [
            moments.integrand(form) - room if op == ">" and room else moments.integrand(form)
            for form, op in moments.rows
        ]
        self.cost = moments.integrand(moments.goal)
        for h in self.h if push else ():
            self.cost -= push * abs(h)
        events = {x: None for f in (self.cost, *self.h) for x in free_indicators(f)}
        self._events = {f"#{i}": x for i, x in enumerate(events)}
        named = {x: var(name) for name, x in self._events.items()}
        self._formulas = tuple(f.subs(named) for f in (self.cost, *self.h))
        self._exact = Evaluation({})
        self.points: list[Point] = []
        self._tried: set[Point] = set()
        self._axes: list[list[Fraction]] = [[] for _ in self.names]
        with ctx.workprec(BITS):
            self._scale = self._depth()
            self.simplex = Simplex([row.op == "=" for row in moments.rows], price * self._scale)
        self.digits = 0  #: of the last refinement

    def _depth(self) -> arb:
        """How far below 0 the cost goes at the ends of the ranges. Prices are in this unit."""
        depth = arb(1)
        for corner in product(*(filter(None, each[1:]) for each in self.moments.lemma.laws)):
            with suppress(NoValue):
                cost, *_ = self._values(
                    dict(zip(self.names, map(self._exact, corner), strict=True))
                )
                depth = max(depth, (-cost / 10**10).mid())
        return min(depth, arb(10) ** 80)

    @property
    def value(self) -> Fraction:
        return near(self.simplex.duals[0])

    @property
    def multipliers(self) -> list[Fraction]:
        return list(map(near, self.simplex.duals[1:]))

    @property
    def basis(self) -> list[Point]:
        """The points at which the dual touches the cost."""
        return [self.points[j] for j in self.simplex.weights()]

    @property
    def support(self) -> list[Point]:
        with ctx.workprec(BITS):
            weights = self.simplex.weights()
            sizes = self.simplex.sizes[self.simplex.first :]
            return [self.points[j] for j, p in weights.items() if p * sizes[j] > arb(10) ** -100]

    @property
    def spread(self) -> Fraction:
        """Σ E|hᵢ| under the best law."""
        with ctx.workprec(BITS):
            pairs = zip(self.simplex.basis, self.simplex.levels, strict=True)
            sizes = (p * abs(x) for j, p in pairs for x in self.simplex.columns[j][1:-1])
            return near(sum(sizes, arb(0)))

    @property
    def is_feasible(self) -> bool:
        with ctx.workprec(BITS):
            return self.simplex.is_feasible

    def floor(self, multipliers: Iterable[Fraction]) -> Fraction:
        with ctx.workprec(BITS):
            return near(self.simplex.floor([ball(x).mid() for x in multipliers]))

    def solve(self, points: Iterable[Point]) -> None:
        """Again, with more points."""
        with ctx.workprec(BITS):
            for point in points:
                if point not in self._tried:
                    self._tried.add(point)
                    with suppress(NoValue):
                        self._add(point)
            self.simplex.solve()

    def refine(self, digits: int) -> None:
        """Reach out to 10^digits, and place the atoms to about so many digits."""
        self.digits = digits = max(digits, self.digits)
        self.solve(self.grid(digits))
        for _ in range(2 * digits + 8):
            finer = [x for point in self.basis for x in self._beside(point, digits)]
            if not finer:
                break
            self.solve(finer)
        if not self.is_feasible:  # The moments may allow just one law, with irrational atoms.
            guesses = [tuple(recognised(near(x)) for x in point) for point in self.basis]
            self.solve(point for point in guesses if None not in point)  # type: ignore[misc]

    def _add(self, point: Point) -> None:
        draw, exact = dict(zip(self.names, point, strict=True)), self._exact
        if not all(exact.is_within(each, draw[each.name]) for each in self.moments.lemma.laws):
            return
        for axis, x in zip(self._axes, map(near, point), strict=True):
            if axis[(i := bisect_left(axis, x)) : i + 1] != [x]:
                insort(axis, x)
        if all(exact.holds(each, draw) for each in self.moments.surely):
            cost, *moments = self._values(draw)
            size = max([arb(1), *(abs(x).mid() for x in moments)])
            # Past these sizes, a row would be missed for what it gains.
            if size < arb(10) ** 110 and -size * self._scale * 10**25 < cost < arb(10) ** 130:
                self.simplex.add(cost, moments)
                self.points.append(point)

    def _values(self, draw: dict[str, Exact]) -> list[arb]:
        happens = (self._exact.holds(as_event(x.args[0]), draw) for x in self._events.values())
        values = {**draw, **dict(zip(self._events, map(Fraction, happens), strict=True))}
        try:
            return program(self._formulas, BITS)({name: _ball(x) for name, x in values.items()})
        except Invalid:  # It is on a kink, or on the edge of the domain.
            return [_ball(self._exact(f, values)) for f in self._formulas]

    def grid(self, digits: int, most: int = _MOST_POINTS) -> list[Point]:
        count = max(round(most ** (1 / len(self.names))), 2)
        axes = [
            _axis(each, self.moments.landmarks[each.name], digits)[:count]
            for each in self.moments.lemma.laws
        ]
        return list(product(*axes))

    def _beside(self, point: Point, digits: int) -> Iterator[Point]:
        """Points between this one and its neighbours on each axis, unless those are very near."""
        moves = []
        for axis, x in zip(self._axes, map(near, point), strict=True):
            i, least = bisect_left(axis, x), max(abs(x), Fraction(1, 1000)) / 10 ** (digits + 2)
            gaps = [y - x for y in axis[max(i - 1, 0) : i + 2] if abs(y - x) > least]
            shares = _SHARES if len(point) == 1 else _SHARES[1:2]
            moves.append([x + share * gap for gap in gaps for share in shares])
        if len(point) <= 2:
            both = product(*([x, *more] for x, more in zip(point, moves, strict=True)))
            yield from (each for each in both if each != point)
        else:
            yield from (
                (*point[:i], y, *point[i + 1 :]) for i, more in enumerate(moves) for y in more
            )


def _ball(x: Exact) -> arb:
    return ball(x) if isinstance(x, Fraction) else enclosure(x, (), BITS).low


def _axis(of: Range, landmarks: list[Exact], digits: int) -> list[Exact]:
    """Values in a range, the likeliest first."""
    low, high = ends(of)
    origin = next((x for x in (low, high) if x is not None and abs(x) > 10), Fraction(0))
    sizes = [Fraction(k) for k in (1, 2, "1/2", 3, 10, 5, "1/4", "3/2", 100)]
    top = max([Fraction(1), *(abs(near(x)) for x in landmarks)])
    reach = digits + len(str(int(top)))
    sizes += [k * Fraction(10) ** n for k in (1, 3) for n in range(-3, reach + 1)]
    sizes += [Fraction(k, 4) for k in range(1, 21)]
    values: list[Exact] = [*landmarks[:4], *(origin + side * x for x in sizes for side in (1, -1))]
    values[10:10] = landmarks[4:]
    if low is not None and high is not None:
        values += [low + (high - low) * Fraction(k, n) for n in (2, 4, 8, 32) for k in range(1, n)]
    slack = Fraction(1, 10**60)  # An irrational end is known only so well here.
    inside = (
        x
        for x in values
        if (low is None or near(x) >= low - slack) and (high is None or near(x) <= high + slack)
    )
    return list(dict.fromkeys(inside))
