"""Steps worth trying on a goal that is tight at a point, most promising first.

They are proposals. A wrong one costs time, and never soundness.
"""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import count

from ...formula import Expr, derivative, var
from ...formula.tree import folded, walk
from ..kernel.algebra import Ratio
from ..kernel.exact import Point, is_defined, sign_of
from ..kernel.goal import Goal, Invalid, Range, conditions
from ..kernel.interval import enclosure
from ..kernel.normal import NormalForm
from ..kernel.rules import Step
from ..kernel.rules.slopes import is_affine
from ..samples import as_fraction, ends, inside, value_at
from .angles import angles
from .box_bound import size
from .curvature import bowl
from .ends import Ends
from .ends.at_infinity import factors_of
from .equations import eliminations
from .exact_zeros import atoms_in, coefficients, kinks, recognise, solve, special_values
from .probe import look, placed_sample

_NEAR = 1e-4  # as a share of a range
_MOST_SUBSTITUTIONS = 4
_LARGE = 150  # nodes of a formula whose Hessian is too costly


@lru_cache(maxsize=4096)
def collapses(goal: Goal) -> bool:
    """Whether the normal form is so much simpler that it should be tried before anything else."""
    try:
        normal = NormalForm(goal.box, goal.given)
        form = normal(goal.f)
        vast = len(goal.f.variables) > 1 and not all(each.low and each.high for each in goal.box)
        if vast and sum(bool(f.tree.variables) for f, _ in normal.factors(form)[1]) > 1:
            return True
        return 3 * size(form.tree) < 2 * size(goal.f) - 15
    except Invalid:
        return False


class Tactics:
    def __init__(self, goal: Goal, spot: Point) -> None:
        self.goal, self.spot = goal, spot
        self.ranges = [each for each in goal.box if each.name in goal.f.variables]
        bounds = {fact.margin for each in goal.box for fact in each.facts()}
        self.active = [
            i
            for i, (g, _) in enumerate(goal.given)
            if g not in bounds and not enclosure(g, goal.box, goal.bits).low >= 0
        ]

    @cached_property
    def normal(self) -> NormalForm:
        return NormalForm(self.goal.box, self.goal.given)

    def __iter__(self) -> Iterator[Step]:
        tried, at_ends = [], Ends(self.goal, self.spot)
        for tactic in (
            self.no_points,
            lambda: eliminations(self.goal),
            lambda: angles(self.goal),
            self.outer,
            self.bowls,
            self.multiples,
            self.algebra if collapses(self.goal) else at_ends.tails,
            at_ends.tails,
            self.roots,
            self.algebra,
            self.branches,
            at_ends.exponentials,
            self.zero_faces,
            self.zero_planes,
            self.toward_zero_faces,
            self.straighten,
            self.curves,
            self.faces,
            self.use_givens,
            self.exact_splits,
            self.concavity,
            self.blow_up,
            at_ends.far_away,
        ):
            with suppress(Invalid, NotImplementedError):
                for step in tactic():
                    if step not in tried:
                        tried.append(step)
                        yield step

    def number(self, expr: Expr) -> Fraction | None:
        value = value_at(expr, self.spot)
        return None if value is None else as_fraction(value.mid())

    def near(self, over: Range, value: Expr | None) -> bool:
        """Whether the tight spot is about at x = value."""
        gap, (low, high) = self.number(var(over.name) - value) if value else None, ends(over)
        width = 1 if low is None or high is None else min(high - low, Fraction(10**6))
        return gap is not None and abs(gap) <= _NEAR * width

    def no_points(self) -> Iterator[Step]:
        if not any(at for _, at in placed_sample(self.goal.box, self.goal.given)):
            yield from (("empty", i) for i in reversed(range(len(self.goal.given))))

    def outer(self) -> Iterator[Step]:
        if self.goal.f.op == "abs":
            yield "inside", -1
        yield ("inside",)
        sides = self.goal.f.args
        if self.goal.f.op == "sub" and sides[0].op == "exp" and len(self.ranges) > 1:
            yield "logarithms", *map(str, sides)

    def bowls(self) -> Iterator[Step]:
        bounded = all(each.low and each.high for each in self.ranges)
        if len(self.ranges) > 1 and bounded and size(self.goal.f) < _LARGE and not self.goal.strict:
            yield from bowl(self.goal, self.spot)

    def roots(self) -> Iterator[Step]:
        """Raise both sides to a power, if one of them is a root."""
        for side in self.goal.f.args if self.goal.f.op == "sub" else ():
            for factor, _ in factors_of(side):
                exponent = factor.args[1].value if factor.op == "pow" else Fraction(0)
                if (
                    factor.variables
                    and (n := 2 if factor.op == "sqrt" else exponent.denominator) > 1
                ):
                    yield "powers", n

    def multiples(self) -> Iterator[Step]:
        """f is a given times something positive."""
        f = self.normal(self.goal.f)
        for i in self.active:
            g = self.normal(self.goal.given[i].margin)
            if g.top and f.top and g.top % f.top == 0 and self.normal.known_sign(g / f) == 1:
                yield "subtract", i, str((f / g).tree)

    def algebra(self) -> Iterator[Step]:
        signs, factors = [], self.normal.factors(self.normal(self.goal.f))[1]
        # With several variables, clearing a denominator tends to spoil the next derivative.
        splits = sum(max(n, 0) for f, n in factors if f.tree.variables) != 1
        if (
            len(self.ranges) > 1
            and not (splits or collapses(self.goal))
            and size(self.goal.f) < min(80, 1.5 * size(self.normal(self.goal.f).tree))
        ):
            yield from self.zero_faces()
        for f, _ in factors:
            fits = [side for side in (1, -1) if not look(self.goal.show((f * side).tree)).false]
            signs.append(self.normal.known_sign(f) or (fits[0] if fits else 0))
        yield "factor", signs

    def branches(self) -> Iterator[Step]:
        for h in kinks(self.goal.f):
            signs = self.normal.signs(self.normal(h))
            if {-1, 1} <= signs:
                for name in sorted(h.variables):
                    yield from self.splits(self.goal.range(name), solve(h, name, self.normal))
                yield "cases", str(h)
                return
            if len(signs) == 2 and Expr("sign", h) in walk(self.goal.f):
                yield "cases", str(h if 1 in signs else -h)

    def splits(self, over: Range, values: list[Expr]) -> Iterator[Step]:
        for value in values:
            margins = [fact.margin.subs({over.name: value}) for fact in over.facts()]
            if is_defined(value, {}) and all(sign_of(folded(m)) == 1 for m in margins):
                yield "split", over.name, str(value)
                return

    def anchors(self, x: str, at: Expr) -> Iterator[Step]:
        goal = self.goal
        keep = []
        for i, (margin, strict) in enumerate(goal.given):
            if x in margin.variables <= goal.f.variables and is_affine(margin, x):
                there = goal.show(margin.subs({x: at}))
                stays = strict and not look(there._replace(strict=True)).false
                useful = i in self.active or (stays and not enclosure(margin, goal.box, 64).low > 0)
                if useful and not look(there).false:
                    keep.append((i, stays))
        yield "anchor", x, str(at), keep
        if goal.strict:
            yield "anchor", x, str(at), keep, True

    def zero_faces(self) -> Iterator[Step]:
        """Monotonicity from a face on which f is 0. Zeros of any order go this way, in turn."""
        for each in self.ranges:
            for end in (each.low, each.high):
                if end and self.vanishes(each.name, end):
                    yield from self.anchors(each.name, end)

    def zero_planes(self) -> Iterator[Step]:
        """Split where f is 0 throughout, which makes that a face."""
        for each in self.ranges:
            values = [x for x in self.exact_values(each) if self.vanishes(each.name, x)]
            yield from self.splits(each, values)

    def toward_zero_faces(self) -> Iterator[Step]:
        """f is not yet monotone from a face on which it is 0, so halve the range."""
        roomy = sum(at for _, at in placed_sample(self.goal.box, self.goal.given)) > 3
        for each in self.ranges if roomy else ():
            if (
                each.low
                and each.high
                and any(self.vanishes(each.name, end) for end in (each.low, each.high))
            ):
                yield "split", each.name, str(inside(each, 0.5, 0.1))

    def faces(self) -> Iterator[Step]:
        faces = [(each, end) for each in self.ranges for end in (each.low, each.high) if end]
        for each, end in sorted(faces, key=lambda face: not self.near(*face)):
            if not self.vanishes(each.name, end):
                yield from self.anchors(each.name, end)

    def vanishes(self, x: str, at: Expr) -> bool:
        on_face = self.goal.show(self.goal.f.subs({x: at}))
        seen = look(on_face)
        return seen.zero is not None and not (seen.false or look(on_face.show(-on_face.f)).false)

    def curves(self) -> Iterator[Step]:
        """Anchor on a curve through the tight spot on which f is stationary in one variable."""
        for each in self.ranges:
            for value in solve(derivative(self.goal.f, each.name), each.name, self.normal):
                if value.variables and (self.near(each, value) or look(self.goal).zero is None):
                    yield from self.anchors(each.name, value)
                    needs = [
                        self.goal.show(*fact.subs({each.name: value})) for fact in each.facts()
                    ]
                    if any(look(g).false for g in needs) and not conditions(self.goal.f + value):
                        yield "widen", each.name

    def straighten(self) -> Iterator[Step]:
        """Make an edge of the region a face of the box: x = start + u·(stop − start)."""
        names = {each.name for each in self.goal.box}
        taken = [int(name[2:]) for name in names if name[:2] == "u_" and name[2:].isdecimal()]
        u = next(f"u_{n}" for n in count(max(taken, default=0) + 1))
        if int(u[2:]) > _MOST_SUBSTITUTIONS:
            return
        found = []
        for each in reversed(self.goal.box):
            x = var(each.name)
            edges = [
                edge
                for i in self.active
                for edge in solve(self.goal.given[i].margin, each.name, self.normal)
            ]
            yield from self.splits(each, edges)
            edges = [edge for edge in edges if edge.variables]
            lows = [e for e in edges if not look(self.goal.show(x - e)).false]
            highs = [e for e in edges if not look(self.goal.show(e - x)).false]
            for side in (lows, highs):
                side.sort(key=lambda edge: not self.near(each, edge))
            start, stop = lows[0] if lows else each.low, highs[0] if highs else each.high
            if start and stop and any(self.near(each, edge) for edge in lows[:1] + highs[:1]):
                path = self.normal(start + var(u) * (stop - start)).tree
                pinched = self.near(each, start) and self.near(each, stop)
                found.append((not pinched, ("substitute", each.name, str(path), u, "0", "1")))
        yield from (step for _, step in sorted(found, key=lambda item: item[0]))

    def use_givens(self) -> Iterator[Step]:
        """Subtract the multiple of a given that removes an atom, as a lemma is used."""
        f = self.normal(self.goal.f)
        for i, (margin, _) in reversed(list(enumerate(self.goal.given))):
            g = self.normal(margin)
            atoms = {atom: None for x in sorted(margin.variables) for atom in atoms_in(g, x)}
            for atom in sorted(atoms, key=self.normal.atoms.index, reverse=True)[:2]:
                mine, yours = coefficients(f, atom), coefficients(g, atom)
                if len(mine) == len(yours) and (i in self.active or atom.op != "var"):
                    scale = Ratio(self.normal, g.bottom, f.bottom)
                    yield "subtract", i, str((mine[-1] / yours[-1] * scale).tree)
            if i in self.active and margin.variables:  # Lagrange's multiplier
                x = min(margin.variables)
                ratio = self.number(derivative(self.goal.f, x) / derivative(margin, x))
                yield from (
                    ("subtract", i, str(w)) for w in (recognise(ratio, _NEAR) if ratio else [])
                )

    def exact_values(self, over: Range) -> list[Expr]:
        """Exact numbers at which the tight spot may lie."""
        special = [v for v in special_values(self.goal, over.name) if not v.variables]
        number = self.number(var(over.name))
        return [
            *([self.spot[over.name]] if look(self.goal).zero is not None else []),
            *(value for value in special if self.near(over, value)),
            *(recognise(number, _NEAR) if number is not None else []),
            *(special if len(self.ranges) == 1 else []),
        ]

    def exact_splits(self) -> Iterator[Step]:
        for each in self.ranges:
            yield from self.splits(each, self.exact_values(each))

    def concavity(self) -> Iterator[Step]:
        for each in self.ranges:
            curvature = derivative(derivative(self.goal.f, each.name), each.name)
            if not self.repeats(-curvature):
                yield "concave", each.name

    def repeats(self, curvature: Expr) -> bool:
        """Whether a curvature is just f again, as for a sine, so that concavity would go round."""
        return not (self.normal(curvature) / self.normal(self.goal.f)).tree.variables and bool(
            curvature.variables
        )

    def blow_up(self) -> Iterator[Step]:
        """At a zero in a corner, cut along the diagonal; `straighten` makes it a whole face."""
        shares = []
        for each in self.ranges:
            if each.low and each.high:
                for here, there in ((each.low, each.high), (each.high, each.low)):
                    if self.near(each, here) and not self.vanishes(each.name, here):
                        shares.append((var(each.name) - here) / (there - here))
        if len(shares) > 1 and not self.active:
            yield "cases", str(folded(shares[0] - shares[1]))
