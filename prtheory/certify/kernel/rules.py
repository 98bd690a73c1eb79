"""The rules of inference. Each takes a goal and returns goals that together imply it.

A step is a rule's name and its arguments, as JSON holds them. A rule that does not apply raises
`Invalid`. See `Goal` for what a goal asserts: nothing, at a point where its formula is undefined.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from operator import mul
from typing import Any

from flint import arb, ctx

from ...formula.calculus import derivative
from ...formula.parse import formula
from ...formula.tree import Expr, as_expr, folded, log, var, walk
from .balls import is_convex, mean_value_bound, taylor_bound
from .exact import in_region, is_defined, sign_of
from .goal import Fact, Goal, Invalid, Range, conditions
from .interval import enclosure, rational
from .limit import limit
from .normal import NormalForm
from .problem import Problem

Step = Sequence[Any]
Rule = Callable[..., list[Goal]]
RULES: dict[str, Rule] = {}


def apply(goal: Goal, step: Step) -> list[Goal]:
    _require(step[0] in RULES, f"there is no rule {step[0]}")
    return RULES[step[0]](goal, *step[1:])


def rule(function: Rule) -> Rule:
    RULES[function.__name__] = function
    return function


def _require(condition: object, complaint: str) -> None:
    if not condition:
        raise Invalid(complaint)


def _settled(goal: Goal, low: arb) -> list[Goal]:
    _require(low > 0 or (low.is_zero() and not goal.strict), "the lower bound is too low")
    return []


@lru_cache(maxsize=65536)
def _constant(text: str) -> Expr:
    value = formula(str(text))
    _require(is_defined(value, {}), f"{value} is not a constant")
    return value


def _formula(goal: Goal, text: str) -> Expr:
    expr = formula(str(text))
    _require(expr.variables <= {each.name for each in goal.box}, "a variable has no range")
    return expr


def _defined(goal: Goal, *exprs: Expr) -> list[Goal]:
    """The formulas are defined at every point of the region at which the goal's own is."""
    needed = dict.fromkeys(fact for expr in exprs for fact in conditions(expr))
    return [goal.show(*fact) for fact in needed if fact not in conditions(goal.f)]


def _has(expr: Expr, x: str, *ops: str) -> bool:
    return any(node.op in ops and x in node.variables for node in walk(expr))


# Rules that close a goal.


@rule
def enclose(goal: Goal) -> list[Goal]:
    return _settled(goal, enclosure(goal.f, goal.box, goal.bits).low)


@rule
def outside(goal: Goal, i: int) -> list[Goal]:
    """The i-th given fails on the whole box."""
    margin, strict = goal.given[i]
    return enclose(goal.show(-margin, not strict))


@rule
def mean(goal: Goal, *multipliers: tuple[int, str]) -> list[Goal]:
    """The mean-value form of f − Σ λᵢ·givenᵢ, with each λᵢ ≥ 0. That is at most f in the region."""
    weights = [_constant(text) for _, text in multipliers]
    _require(all(w.op == "num" and w.value >= 0 for w in weights), "a multiplier is negative")
    exprs = (goal.f, *(goal.given[i].margin for i, _ in multipliers))
    with ctx.workprec(goal.bits):
        signed = [arb(1), *(rational(-w.value) for w in weights)]
    return _settled(goal, mean_value_bound(exprs, signed, goal.box, goal.bits)[0])


@rule
def taylor(goal: Goal, order: int) -> list[Goal]:
    _require(len(goal.f.variables) == 1 and order in range(1, 33), "Taylor's form does not apply")
    return _settled(goal, taylor_bound(goal.f, order, goal.range(*goal.f.variables), goal.bits))


@rule
def known(goal: Goal) -> list[Goal]:
    """The normal form shows the sign, as a whole or factor by factor."""
    normal, allowed = NormalForm(goal.box, goal.given), {1} if goal.strict else {0, 1}
    if not normal.signs(normal(goal.f)) <= allowed:
        unit, factors = normal.factors(normal(goal.f))
        signs = {(unit > 0) - (unit < 0)}
        for f, n in factors:  # A denominator is not 0.
            signs = {a * b ** abs(n) for a in signs for b in normal.signs(f) if b or n > 0}
        _require(signs <= allowed, "no sign is known")
    return []


# Rules that divide or change the region.


@rule
def precision(goal: Goal, bits: int) -> list[Goal]:
    _require(bits in range(64, 16385), "the precision is out of range")
    return [goal._replace(bits=bits)]


@rule
def split(goal: Goal, x: str, at: str) -> list[Goal]:
    """The two parts cover the range, wherever the point lies."""
    (_, low, high), point = goal.range(x), _constant(at)
    return [goal.within(Range(x, low, point)), goal.within(Range(x, point, high))]


@rule
def widen(goal: Goal, x: str) -> list[Goal]:
    return [goal.within(Range(x, None, None))]


@rule
def cases(goal: Goal, text: str) -> list[Goal]:
    """h > 0, or h ≤ 0."""
    h = _formula(goal, text)
    return [*_defined(goal, h), goal.assuming(Fact(h, strict=True)), goal.assuming(Fact(-h))]


@rule
def empty(goal: Goal, i: int) -> list[Goal]:
    """The i-th given fails wherever the others hold."""
    margin, strict = fact = goal.given[i]
    return [
        goal._replace(given=tuple(g for g in goal.given if g != fact)).show(-margin, not strict)
    ]


@rule
def substitute(goal: Goal, x: str, text: str, u: str, start: str, stop: str) -> list[Goal]:
    """x = φ(u) for some u between two constants, by the intermediate value theorem."""
    old, a, b = goal.range(x), _constant(start), _constant(stop)
    fresh = all(each.name != u for each in goal.box) and formula(str(u)) is var(u)
    order = sign_of(folded(b - a))
    _require(fresh and order, "the new variable needs a new name and a range")
    new = Range(u, a, b) if order == 1 else Range(u, b, a)
    path = goal._replace(box=(*goal.box, new))
    phi = _formula(path, text)
    _require(x not in phi.variables and not _has(phi, u, "sign"), "the substitution may jump")
    image = Goal(
        goal.f.subs({x: phi}),
        goal.strict,
        tuple(new if each == old else each for each in goal.box),
        tuple(fact.subs({x: phi}) for fact in (*goal.given, *old.facts())),
        goal.bits,
    )
    reached = [goal.show(var(x) - phi.subs({u: a})), goal.show(phi.subs({u: b}) - var(x))]
    return [*(path.show(*fact) for fact in conditions(phi)), *reached, image]


@rule
def invert(goal: Goal, x: str) -> list[Goal]:
    """Put 1/x for x, on a range that keeps away from 0."""
    _, low, high = goal.range(x)
    side = 1 if low and sign_of(low) == 1 else -1 if high and sign_of(high) == -1 else 0
    _require(side and (not low or not high), "the range must be infinite and keep away from 0")
    start, stop = (folded(1 / end) if end else as_expr(0) for end in (high, low))
    given = (*(fact.subs({x: 1 / var(x)}) for fact in goal.given), Fact(side * var(x), strict=True))
    return [
        goal._replace(f=goal.f.subs({x: 1 / var(x)}), given=given).within(Range(x, start, stop))
    ]


# Algebra.


@rule
def factor(goal: Goal, signs: Sequence[int]) -> list[Goal]:
    """Show a sign for some factors of the normal form (1 or −1), then for the rest (0)."""
    normal = NormalForm(goal.box, goal.given)
    unit, factors = normal.factors(normal(goal.f))
    _require(len(signs) == len(factors) and set(signs) <= {-1, 0, 1}, "the factors differ")
    goals, rest = [], []
    for (f, n), sign in zip(factors, signs, strict=True):
        strict = goal.strict and n > 0  # A denominator is not 0.
        if n % 2 == 0 and not strict:
            continue
        if sign:
            goals.append(goal.show((f * sign).tree, strict))
            unit *= sign ** (n % 2)
        else:
            rest.append(f if n % 2 else normal.abs(f))
    side = (unit > 0) - (unit < 0)
    trees = [(f * (1 if i else side)).tree for i, f in enumerate(rest)]
    return [*goals, goal.show(reduce(mul, trees) if trees else as_expr(side), goal.strict)]


@rule
def inside(goal: Goal, side: int = 1) -> list[Goal]:
    """The outer function is positive always, or where its argument is."""
    f = goal.f
    if f.op in ("exp", "erfc"):
        return []
    _require(f.op in ("sqrt", "pow", "abs", "atan", "log", "acos"), "the outer function is another")
    h = f.args[0]
    inner = {"abs": h if side == 1 else -h, "log": h - 1, "acos": 1 - h}.get(f.op, h)
    return [goal.show(inner, goal.strict)]


@rule
def logarithms(goal: Goal, larger: str, smaller: str) -> list[Goal]:
    """f ≥ a − b, and log a ≥ log b."""
    a, b = _formula(goal, larger), _formula(goal, smaller)
    compared = goal.show(log(a) - log(b), goal.strict)
    return [*_defined(goal, compared.f), goal.show(goal.f - (a - b)), compared]


@rule
def powers(goal: Goal, n: int) -> list[Goal]:
    """f is a − b, with a ≥ 0 and aⁿ ≥ bⁿ."""
    _require(goal.f.op == "sub" and n in range(2, 33), "the formula is not a difference")
    (a, b), normal = goal.f.args, NormalForm(goal.box, goal.given)
    return [goal.show(a), goal.show((normal(a) ** int(n) - normal(b) ** int(n)).tree, goal.strict)]


@rule
def below(goal: Goal, weight: str, text: str) -> list[Goal]:
    """f ≥ λ·g, and the goal holds for λ and for g."""
    parts = _formula(goal, weight), _formula(goal, text)
    signs = [goal.show(part, goal.strict) for part in parts]
    return [*_defined(goal, *parts), goal.show(goal.f - mul(*parts)), *signs]


@rule
def subtract(goal: Goal, i: int, text: str) -> list[Goal]:
    """f ≥ λ·given, with λ ≥ 0."""
    (margin, strict), weight = goal.given[i], _formula(goal, text)
    gains = goal.strict and strict
    rest = goal.show(goal.f - weight * margin, goal.strict and not gains)
    return [*_defined(goal, weight), goal.show(weight, gains), rest]


@rule
def lemma(goal: Goal, data: dict[str, Any], values: dict[str, str]) -> list[Goal]:
    """Prove another problem, show that an instance lies in its region, and then assume that."""
    problem = Problem.from_data(data)
    at = {each.name: _formula(goal, values[each.name]) for each in problem.box}
    needs = [*(fact for each in problem.box for fact in each.facts()), *problem.facts]
    return [
        *problem.domain_goals(),
        *problem.truth_goals(),
        *_defined(goal, *at.values()),
        *(goal.show(*fact.subs(at)) for fact in needs),
        goal.assuming(*(problem.fact(each).subs(at) for each in problem.inequalities)),
    ]


@rule
def convex(goal: Goal, at: dict[str, str]) -> list[Goal]:
    """On a box where f is convex, it lies above its tangent plane at any point c of the box."""
    c = {each.name: _constant(at[each.name]) for each in goal.box}
    _require(in_region(c, goal.box, ()), "the point is outside the box")
    _require(is_convex(goal.f, goal.box, goal.bits), "the formula is not shown to be convex")
    rises = (derivative(goal.f, x).subs(c) * (var(x) - c[x]) for x in sorted(goal.f.variables))
    return [goal.show(folded(sum(rises, goal.f.subs(c))), goal.strict)]


# Calculus along the lines on which only x varies.


def _lines(goal: Goal, x: str, kept: Sequence[Fact], *slopes: Expr) -> tuple[Goal, list[Goal]]:
    """The inside of a larger region that is convex in x, and goals that make f regular on it.

    The larger region has the box, the givens without x, and the `kept` facts, which are affine in
    x. On it f is continuous in x. Strictly between two of its points the derivatives exist.
    """
    _require(all(is_affine(margin, x) for margin, _ in kept), "a given is not affine")
    _require(not _has(goal.f, x, "sign"), "the formula may jump")
    free = [fact for fact in goal.given if x not in fact.margin.variables]
    closed = goal._replace(given=()).assuming(*free, *kept)
    between = [Fact(g, strict or bool(_steady_slope(g, x))) for g, strict in kept]
    inner = goal._replace(given=()).assuming(*free, *between, *goal.range(x).facts(strict=True))
    domain = [closed.show(*fact) for fact in conditions(goal.f) if x in fact.margin.variables]
    return inner, [*domain, *_defined(inner, *slopes)]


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
        _require(not keep and not (over.high if side == 1 else over.low), "the range is bounded")
        *parts, start = limit(goal.f, x, side, goal.box)
        goals += _defined(goal, *parts, start)
        growth = [inner.show(-slope if side == 1 else slope, steep)]
    else:
        phi = _formula(goal, text)
        _require(x not in phi.variables, "the anchor depends on the variable")
        start, offset = folded(goal.f.subs({x: phi})), var(x) - phi
        goals += _defined(goal, phi)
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
    _require(low and high and not _has(goal.f, x, "abs", "min", "max"), "concavity does not apply")
    slope = derivative(goal.f, x)
    inner, goals = _lines(goal, x, (), slope, curvature := derivative(slope, x))
    ends = [goal.show(folded(goal.f.subs({x: end})), goal.strict) for end in (low, high) if end]
    return [*goals, *ends, inner.show(-curvature)]
