"""Examples of a lemma, made by a sequence of choices. Early options are the simple ones.

Atoms lie on the ends of ranges, on the edges of events and far out, and weights may be tiny.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from random import Random
from typing import Any

from ...certify.kernel.goal import Invalid, Range
from ...certify.samples import ends
from ...errors import InputError
from ...formula import Expr, formula
from ...formula.logic import Compound
from ...probability.exact import Exact
from ..example import Evaluation, Example, JointLaw, NoValue, Values
from ..kernel.lemma import Lemma
from .moments import Moments, Shape
from .witness import best_on

Choose = Callable[[Sequence[Any]], Any]

_PLAIN = [Fraction(x) for x in "1 0 2 -1 1/2 3 -2 1/4 -1/2 3/4 5 -3 3/2 1/10 9/10 -5 10".split()]  # noqa: SIM905
_FAR = [side * Fraction(10) ** n for n in (1, 2, 3, 6, -2, -6) for side in (1, -1)]
_WEIGHTS = (1, 1, 2, 3, 4, 9, 19, 99, 10**4, 10**6, 10**12)
_MOST_ATOMS, _MOST_STEPS = 5, 4


@lru_cache(maxsize=256)
def values_in(of: Range, *, far: bool) -> list[Exact]:
    numbers, (low, high) = Evaluation({}), ends(of)
    offsets = [*_PLAIN, *_FAR] if far else _PLAIN
    values: list[Exact] = [*offsets[:3], *(numbers(x) for x in of[1:] if x), *offsets[3:]]  # type: ignore[arg-type]
    if low is not None and high is not None and of.low is not of.high:
        shares = (x for x in offsets if 0 < x < 1)
        values += [(low + (high - low) * x).limit_denominator(10**20) for x in shares]
    for end in filter(None, (low, high)):
        values += [round(end) + x for x in offsets]
    return [x for x in dict.fromkeys(values) if numbers.is_within(of, x)]


def parameters(lemma: Lemma, choose: Choose) -> dict[str, Exact]:
    values = {each.name: choose(values_in(each, far=False)) for each in lemma.box}
    return _equated(lemma, values, None)


def _equated(lemma: Lemma, values: Values, law: JointLaw | None) -> dict[str, Exact]:
    """With each parameter that a hypothesis equates with a formula set to that formula's value."""
    found = dict(values)
    for each in lemma.on_the_law if law else lemma.on_parameters:
        if isinstance(each, Compound) and each.word == "=":
            a, b = each.parts[0].lhs, each.parts[0].rhs
            for x, y in [(x, y) for x, y in ((a, b), (b, a)) if x.name in values][:1]:
                with suppress(NoValue, InputError):
                    found[x.name] = Evaluation(found, law)(y)
    return found


def moments_at(shape: Shape, values: Values, choose: Choose) -> Moments:
    return shape.at(values, {x: choose([Fraction(0), *_PLAIN]) for x in shape.free})


def samples(shape: Shape, count: int) -> Iterator[Moments]:
    """The problem at up to so many values of its parameters, always the same ones."""
    lemma, rng, seen = shape.lemma, Random(0), set()
    for i in range(20 * count):

        def choose(options: Sequence[Any], most: int = 1 + i) -> Any:
            return rng.choice(options[:most])

        with suppress(NoValue):
            values = parameters(lemma, choose)
            moments = moments_at(shape, values, choose)
            key = tuple(moments.point.items())
            if key not in seen and all(map(Evaluation(values).holds, lemma.on_parameters)):
                seen.add(key)
                yield moments
        if len(seen) == count or not (lemma.box or shape.free):
            return


def draw_example(lemma: Lemma, choose: Choose) -> Example | None:
    """One that is likely to meet the hypotheses. The caller checks them."""
    with suppress(NoValue, Invalid):
        values = parameters(lemma, choose)
        if not lemma.state:
            return _with_a_law(lemma, values, choose)
        first = first_step(lemma)
        found = [
            _with_a_law(first, values, choose, set_parameters=False) for _ in range(choose((1, 2)))
        ]
        laws = tuple(each.laws[0] for each in found)
        return Example(lemma, values, laws, choose(range(1, _MOST_STEPS + 1)))
    return None


@lru_cache(maxsize=64)
def first_step(lemma: Lemma) -> Lemma:
    """The hypotheses of a process at its start, as those of a lemma about one law."""
    start = {each.name: each.start for each in lemma.state}
    given = tuple(each.subs(start) for each in lemma.given)
    return replace(lemma, claims=(formula(0) >= 0,), given=given, state=())


@lru_cache(maxsize=64)
def _shape(lemma: Lemma, margin: Expr) -> Shape:
    shape = Shape(lemma, margin)
    return shape if shape.is_usable else Shape(lemma, formula(0))


def _with_a_law(
    lemma: Lemma, values: Values, choose: Choose, *, set_parameters: bool = True
) -> Example:
    """Weights are drawn. If those miss the hypotheses, the worst that meet them are solved for."""
    margin = choose(lemma.claims).margin if set_parameters else _any_mean(lemma, choose)
    moments = moments_at(_shape(lemma, margin), values, choose)
    axes = [
        [
            *values_in(x, far=True),
            *(y for y in moments.landmarks[x.name] if Evaluation({}).is_within(x, y)),
        ]
        for x in lemma.laws
    ]

    def points(count: int) -> list[tuple[Exact, ...]]:
        return list(dict.fromkeys(tuple(map(choose, axes)) for _ in range(count)))

    support = points(choose(range(1, _MOST_ATOMS + 1)))
    weights = [choose(_WEIGHTS) for _ in support]
    shares = (Fraction(x, sum(weights)) for x in weights)
    law = JointLaw(tuple(x.name for x in lemma.laws), tuple(zip(support, shares, strict=True)))
    drawn = Example(lemma, _equated(lemma, values, law) if set_parameters else values, (law,))
    with suppress(NoValue):
        if drawn.meets(screen=True):
            return drawn
    more = [*support, *points(3 * len(moments.rows) + 3)]
    return Example(lemma, values, (best_on(moments, more, Fraction(1, 100)) or law,))


def _any_mean(lemma: Lemma, choose: Choose) -> Expr:
    """Something for the law of a step to be extreme in."""
    x = formula(choose(lemma.laws).name)
    return Expr("E", choose([-abs(x), -x, x, -(x**2), abs(x)]))
