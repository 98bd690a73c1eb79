"""Rules from calculus. All but `convex` work along the lines on which only x varies."""

from collections.abc import Sequence

from ....formula.calculus import derivative
from ....formula.tree import Expr, folded, var, walk
from ..balls import is_convex
from ..exact import in_region, sign_of
from ..goal import Fact, Goal, conditions
from ..limit import limit
from .step import constant, defined, formula_in, has, require, rule


@rule
def convex(goal: Goal, at: dict[str, str]) -> list[Goal]:
    """On a box where f is convex, it lies above its tangent plane at any point c of the box."""
    c = {each.name: constant(at[each.name]) for each in goal.box}
    require(in_region(c, goal.box, ()), "the point is outside the box")
    require(is_convex(goal.f, goal.box, goal.bits), "the formula is not shown to be convex")
    rises = (derivative(goal.f, x).subs(c) * (var(x) - c[x]) for x in sorted(goal.f.variables))
    return [goal.show(folded(sum(rises, goal.f.subs(c))), goal.strict)]


def _lines(goal: Goal, x: str, kept: Sequence[Fact], *slopes: Expr) -> tuple[Goal, list[Goal]]:
    """The inside of a larger region that is convex in x, and goals that make f regular on it.

    The larger region has the box, the givens without x, and the `kept` facts, which are affine in
    x. On it f is continuous in x. Strictly between two of its points the derivatives exist.
    """
    require(all(is_affine(margin, x) for margin, _ in kept), "a given is not affine")
    require(not has(goal.f, x, "sign"), "the formula may jump")
    free = [fact for fact in goal.given if x not in fact.margin.variables]
    closed = goal._replace(given=()).assuming(*free, *kept)
    between = [Fact(g, strict or bool(_steady_slope(g, x))) for g, strict in kept]
    inner = goal._replace(given=()).assuming(*free, *between, *goal.range(x).facts(strict=True))
    domain = [closed.show(*fact) for fact in conditions(goal.f) if x in fact.margin.variables]
    return inner, [*domain, *defined(inner, *slopes)]


def _steady_slope(margin: Expr, x: str) -> int | None:
    slope = folded(derivative(margin, x))
    return sign_of(slope) if slope.op == "num" else None


def is_affine(expr: Expr, x: str) -> bool:
    """Whether x enters only through sums, and products and quotients with what is free of x."""
    for node in walk(expr):
        varies = [x in arg.variables for arg in node.args]
        linear = {"mul": not all(varies), "div": varies == [True, False]}
        if any(varies) and not linear.get(node.op, node.op in ("add", "sub", "neg")):
            return False
    return True


@rule
def anchor(
    goal: Goal, x: str, text: str, keep: Sequence[tuple[int, bool]], steep: bool = False
) -> list[Goal]:
    """f holds at x = φ, and grows as x moves away from φ. φ may be inf or −inf.

    `keep` lists the givens to carry along, each with whether it stays strict. With `steep`,
    f ≥ 0 at φ is enough for a strict goal: f grows strictly, and x is not φ.
    """
    slope, over, steep = derivative(goal.f, x), goal.range(x), bool(steep)
    kept = [Fact(goal.given[i].margin, goal.given[i].strict and bool(same)) for i, same in keep]
    inner, goals = _lines(goal, x, kept, slope)
    if text in ("inf", "-inf"):
        side = 1 if text == "inf" else -1
        require(not keep and not (over.high if side == 1 else over.low), "the range is bounded")
        *parts, start = limit(goal.f, x, side, goal.box)
        goals += defined(goal, *parts, start)
        growth = [inner.show(-slope if side == 1 else slope, steep)]
    else:
        phi = formula_in(goal, text)
        require(x not in phi.variables, "the anchor depends on the variable")
        start, offset = folded(goal.f.subs({x: phi})), var(x) - phi
        goals += defined(goal, phi)
        goals += [goal.show(*fact.subs({x: phi})) for fact in (*over.facts(), *kept)]
        if steep:
            goals.append(goal.show(abs(offset), strict=True))
        above = inner.assuming(Fact(offset, strict=True)).show(slope, steep)
        below = inner.assuming(Fact(phi - var(x), strict=True)).show(-slope, steep)
        growth = [above] if phi is over.low else [below] if phi is over.high else [above, below]
    return [*goals, goal.show(start, goal.strict and not steep), *growth]


@rule
def concave(goal: Goal, x: str) -> list[Goal]:
    """A concave function is least at an end."""
    _, low, high = goal.range(x)
    require(low and high and not has(goal.f, x, "abs", "min", "max"), "concavity does not apply")
    slope = derivative(goal.f, x)
    inner, goals = _lines(goal, x, (), slope, curvature := derivative(slope, x))
    ends = [goal.show(folded(goal.f.subs({x: end})), goal.strict) for end in (low, high) if end]
    return [*goals, *ends, inner.show(-curvature)]
