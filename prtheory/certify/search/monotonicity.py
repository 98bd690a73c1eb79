"""Steps that follow one variable from a place where the goal is easier."""

from collections.abc import Iterator

from ...formula import Expr, derivative, var
from ..kernel.goal import Range, conditions
from ..kernel.interval import enclosure
from ..kernel.rules import Step
from ..kernel.rules.slopes import is_affine
from ..samples import inside
from .exact_zeros import recognise, solve, special_values
from .probe import look, placed_sample
from .situation import NEAR, Situation
from .zero_sets import zero_sets


def anchors(here: Situation, x: str, at: Expr) -> Iterator[Step]:
    goal = here.goal
    keep = []
    domain = (margin for margin, _ in conditions(goal.f) if x in margin.variables)
    needs_open_ends = not all(enclosure(margin, goal.box, 64).low > 0 for margin in domain)
    for i, (margin, strict) in enumerate(goal.given):
        if x in margin.variables <= goal.f.variables and is_affine(margin, x):
            there = goal.show(margin.subs({x: at}))
            stays = strict and needs_open_ends and not look(there._replace(strict=True)).false
            useful = i in here.active or (stays and not enclosure(margin, goal.box, 64).low > 0)
            if useful and not look(there).false:
                keep.append((i, stays))
    yield "anchor", x, str(at), keep
    if goal.strict:
        yield "anchor", x, str(at), keep, True


def from_an_edge(here: Situation) -> Iterator[Step]:
    """Monotonicity from where a given ends the range of a variable."""
    for each in here.ranges:
        for margin in (here.goal.given[i].margin for i in here.active):
            if each.name in margin.variables and is_affine(margin, each.name):
                for edge in solve(margin, each.name, here.normal):
                    if edge.variables:
                        yield from anchors(here, each.name, edge)


def vanishes(here: Situation, x: str, at: Expr) -> bool:
    on_face = here.goal.show(here.goal.f.subs({x: at}))
    seen = look(on_face)
    return seen.zero is not None and not (seen.false or look(on_face.show(-on_face.f)).false)


def zero_faces(here: Situation) -> Iterator[Step]:
    """Monotonicity from a face on which f is 0. Zeros of any order go this way, in turn."""
    for each in here.ranges:
        for end in (each.low, each.high):
            if end and vanishes(here, each.name, end):
                yield from anchors(here, each.name, end)


def zero_planes(here: Situation) -> Iterator[Step]:
    """Split where f is 0 throughout, which makes that a face."""
    for each in here.ranges:
        values = [x for x in exact_values(here, each) if vanishes(here, each.name, x)]
        yield from here.splits(each, values)


def toward_zero_faces(here: Situation) -> Iterator[Step]:
    """f is not yet monotone from a face on which it is 0, so halve the range."""
    roomy = sum(at for _, at in placed_sample(here.goal.box, here.goal.given)) > 3
    for each in here.ranges if roomy else ():
        if (
            each.low
            and each.high
            and any(vanishes(here, each.name, end) for end in (each.low, each.high))
        ):
            yield "split", each.name, str(inside(each, 0.5, 0.1))


def faces(here: Situation) -> Iterator[Step]:
    faces = [(each, end) for each in here.ranges for end in (each.low, each.high) if end]
    for each, end in sorted(faces, key=lambda face: not here.near(*face)):
        if not vanishes(here, each.name, end):
            yield from anchors(here, each.name, end)


def curves(here: Situation) -> Iterator[Step]:
    """Anchor on a curve through the tight spot on which f is stationary in one variable."""
    for each in here.ranges:
        slope = derivative(here.goal.f, each.name)
        for value in solve(slope, each.name, here.normal) or zero_sets(here, slope, each):
            if value.variables and (here.near(each, value) or look(here.goal).zero is None):
                yield from anchors(here, each.name, value)
                needs = [here.goal.show(*fact.subs({each.name: value})) for fact in each.facts()]
                if any(look(g).false for g in needs) and not conditions(here.goal.f + value):
                    yield "widen", each.name


def exact_values(here: Situation, over: Range) -> list[Expr]:
    """Exact numbers at which the tight spot may lie."""
    special = [v for v in special_values(here.goal, over.name) if not v.variables]
    number = here.number(var(over.name))
    return [
        *([here.spot[over.name]] if look(here.goal).zero is not None else []),
        *(value for value in special if here.near(over, value)),
        *(recognise(number, NEAR) if number is not None else []),
        *(special if len(here.ranges) == 1 else []),
    ]


def exact_splits(here: Situation) -> Iterator[Step]:
    for each in here.ranges:
        yield from here.splits(each, exact_values(here, each))


def chords(here: Situation) -> Iterator[Step]:
    """f is affine in a variable that no given ties to the others, so its ends decide."""
    tied = {x for i in here.active for x in here.goal.given[i].margin.variables}
    for each in here.ranges:
        if each.low and each.high and each.name not in tied and is_affine(here.goal.f, each.name):
            yield "concave", each.name


def concavity(here: Situation) -> Iterator[Step]:
    for each in here.ranges:
        curvature = derivative(derivative(here.goal.f, each.name), each.name)
        if not repeats(here, -curvature):
            yield "concave", each.name


def repeats(here: Situation, curvature: Expr) -> bool:
    """Whether a curvature is just f again, as for a sine, so that concavity would go round."""
    return not (here.normal(curvature) / here.normal(here.goal.f)).tree.variables and bool(
        curvature.variables
    )
