"""Rules that divide or change the region."""

from ....formula.tree import as_expr, folded, var
from ..exact import sign_of
from ..goal import Fact, Goal, Range, conditions
from ..interval import enclosure
from .step import constant, defined, formula_in, has, is_fresh, part_of, replaced, require, rule


@rule
def precision(goal: Goal, bits: int) -> list[Goal]:
    require(bits in range(64, 16385), "the precision is out of range")
    return [goal._replace(bits=bits)]


@rule
def split(goal: Goal, x: str, at: str) -> list[Goal]:
    """The two parts cover the range, wherever the point lies."""
    (_, low, high), point = goal.range(x), constant(at)
    return [goal.within(Range(x, low, point)), goal.within(Range(x, point, high))]


@rule
def widen(goal: Goal, x: str) -> list[Goal]:
    return [goal.within(Range(x, None, None))]


@rule
def cases(goal: Goal, text: str) -> list[Goal]:
    """h > 0, or h ≤ 0."""
    h = formula_in(goal, text)
    return [*defined(goal, h), goal.assuming(Fact(h, strict=True)), goal.assuming(Fact(-h))]


@rule
def branch(goal: Goal, text: str) -> list[Goal]:
    """An abs, min, max or sign has the value of one of its pieces, each in its own case.

    If intervals show that one case holds on the whole box, that is the only one.
    """
    kink = part_of(goal, text)
    require(kink.op in ("abs", "min", "max", "sign"), "the part has no kink")
    a, b = kink.args[0], kink.args[-1]
    pieces = {
        "abs": [(a, [Fact(a)]), (-a, [Fact(-a)])],
        "max": [(a, [Fact(a - b)]), (b, [Fact(b - a)])],
        "min": [(a, [Fact(b - a)]), (b, [Fact(a - b)])],
        "sign": [
            (as_expr(1), [Fact(a, strict=True)]),
            (as_expr(0), [Fact(a), Fact(-a)]),
            (as_expr(-1), [Fact(-a, strict=True)]),
        ],
    }
    for piece, case in pieces[kink.op]:
        if all(_holds_throughout(fact, goal) for fact in case):
            return [replaced(goal, kink, piece)]
    return [replaced(goal, kink, piece).assuming(*case) for piece, case in pieces[kink.op]]


def _holds_throughout(fact: Fact, goal: Goal) -> bool:
    low = enclosure(fact.margin, goal.box, goal.bits).low
    return bool(low > 0 if fact.strict else low >= 0)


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
    old, a, b = goal.range(x), constant(start), constant(stop)
    order = sign_of(folded(b - a))
    require(is_fresh(goal, u) and order, "the new variable needs a new name and a range")
    new = Range(u, a, b) if order == 1 else Range(u, b, a)
    path = goal._replace(box=(*goal.box, new))
    phi = formula_in(path, text)
    require(x not in phi.variables and not has(phi, u, "sign"), "the substitution may jump")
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
def name(
    goal: Goal, text: str, u: str, start: str, stop: str, offset: str = "0", scale: str = "1"
) -> list[Goal]:
    """A part t is A + B·u for some u in a range, if A + B·start ≤ t ≤ A + B·stop.

    An end may be infinite if B > 0. The new goal forgets how u depends on the other variables.
    """
    t, a, b = part_of(goal, text), formula_in(goal, offset), formula_in(goal, scale)
    low = None if start == "-inf" else constant(start)
    high = None if stop == "inf" else constant(stop)
    ordered = not (low and high) or sign_of(folded(high - low)) == 1
    require(is_fresh(goal, u) and ordered, "the new variable needs a new name and a range")
    phi = var(u) if b is as_expr(1) else b * var(u)
    phi = phi if a is as_expr(0) else a + phi
    reached = [
        goal.show(t - phi.subs({u: low})) if low else goal.show(b, strict=True),
        goal.show(phi.subs({u: high}) - t) if high else goal.show(b, strict=True),
    ]
    image = replaced(goal, t, phi)._replace(box=(*goal.box, Range(u, low, high)))
    return [*defined(goal, a, b), *reached, image]


@rule
def invert(goal: Goal, x: str) -> list[Goal]:
    """Put 1/x for x, on a range that keeps away from 0."""
    _, low, high = goal.range(x)
    side = 1 if low and sign_of(low) == 1 else -1 if high and sign_of(high) == -1 else 0
    require(side and (not low or not high), "the range must be infinite and keep away from 0")
    start, stop = (folded(1 / end) if end else as_expr(0) for end in (high, low))
    given = (*(fact.subs({x: 1 / var(x)}) for fact in goal.given), Fact(side * var(x), strict=True))
    return [
        goal._replace(f=goal.f.subs({x: 1 / var(x)}), given=given).within(Range(x, start, stop))
    ]
