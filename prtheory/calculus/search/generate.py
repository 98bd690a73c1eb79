"""Examples of a lemma, made by a sequence of choices. Early options are the simple ones.

Atoms lie on the ends of ranges, on the edges of events and far out, and weights may be tiny.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from random import Random
from typing import Any

from ...certify.kernel.goal import Invalid, Range
from ...certify.samples import ends
from ...errors import InputError
from ...formula import Expr, formula
from ...formula.functionals import expectation
from ...formula.logic import Compound
from ...probability.exact import Exact, apply, total
from ..example import Evaluation, Example, JointLaw, NoValue, Values
from ..kernel.lemma import Lemma
from .moments import Moments, Shape
from .programme import Point
from .witness import best_on

Choose = Callable[[Sequence[Any]], Any]
Pairs = tuple[tuple[Any, Exact], ...]

_PLAIN = [Fraction(x) for x in "1 0 2 -1 1/2 3 -2 1/4 -1/2 3/4 5 -3 3/2 1/10 9/10 -5 10".split()]  # noqa: SIM905
_FAR = [side * Fraction(10) ** n for n in (1, 2, 3, 6, -2, -6) for side in (1, -1)]
_WEIGHTS = (1, 1, 2, 3, 4, 9, 19, 99, 10**4, 10**6, 10**12)
_ROOM = Fraction(1, 100)  # by which a strict hypothesis is met
_MOST_ATOMS, _MOST_STEPS = 5, 4


@lru_cache(maxsize=256)
def values_in(of: Range, *, far: bool) -> list[Exact]:
    numbers, (low, high) = Evaluation({}), ends(of)
    offsets = [*_PLAIN, *_FAR] if far else _PLAIN
    values: list[Exact] = [*offsets[:3], *(numbers(x) for x in of[1:] if x), *offsets[3:]]
    if low is not None and high is not None and of.low is not of.high:
        shares = (x for x in offsets if 0 < x < 1)
        values += [(low + (high - low) * x).limit_denominator(10**20) for x in shares]
    for end in filter(None, (low, high)):
        values += [round(end) + x for x in offsets]
    return [x for x in dict.fromkeys(values) if numbers.is_within(of, x)]


def parameters(lemma: Lemma, choose: Choose) -> dict[str, Exact]:
    """Of a few draws, the first that meets the hypotheses on the parameters alone."""
    for _ in range(4):
        drawn = {each.name: choose(values_in(each, far=False)) for each in lemma.box}
        values = _equated(lemma, drawn, None)
        if all(map(Evaluation(values).holds, lemma.on_parameters)):
            return values
    raise NoValue("The parameters miss their hypotheses.")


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


def _frozen(shape: Shape, choose: Choose) -> dict[Expr, Exact]:
    return {x: choose([Fraction(0), *_PLAIN]) for x in shape.free}


def _among_the_first(count: int, rng: Random) -> Choose:
    return lambda options: rng.choice(options[:count])


def simple_ones_first(lemma: Lemma, count: int) -> Iterator[Example | None]:
    """So many draws, always the same ones."""
    rng = Random(0)
    return (draw_example(lemma, _among_the_first(2 + i // 4, rng)) for i in range(count))


def samples(shape: Shape, count: int) -> Iterator[Moments]:
    """The problem at up to so many values of its parameters, always the same ones."""
    lemma, rng, seen = shape.lemma, Random(0), set()
    for i in range(20 * count):
        choose = _among_the_first(1 + i, rng)
        with suppress(NoValue):
            values = parameters(lemma, choose)
            moments = shape.at(values, _frozen(shape, choose))
            key = tuple(moments.point.items())
            if key not in seen:
                seen.add(key)
                yield moments
        if len(seen) == count or not (lemma.box or shape.free):
            return


def draw_example(lemma: Lemma, choose: Choose) -> Example | None:
    """One that seems to meet the hypotheses, if the choices lead to one."""
    with suppress(NoValue, Invalid):
        values = parameters(lemma, choose)
        if not lemma.state:
            margin = choose(lemma.claims).margin
            if _shape(lemma, margin).free or not _shape(lemma, margin).is_usable:
                margin = _any_mean(lemma, choose)
            laws = _with_a_law(lemma, margin, values, choose)
            return _first_to_meet(lemma, values, laws, set_parameters=True)
        first, menu = first_step(lemma), list[JointLaw]()
        for _ in range(choose((1, 2))):
            laws = _with_a_law(first, _any_mean(first, choose), values, choose)
            if found := _first_to_meet(first, values, laws, set_parameters=False):
                menu += found.laws
        if menu and any(each.variables & lemma.moving for each in lemma.given):
            menu += islice(_with_a_law(first, formula(0), values, choose), 1)  # for later states
        if menu:
            return Example(lemma, values, tuple(menu), choose(range(1, _MOST_STEPS + 1)))
    return None


@lru_cache(maxsize=64)
def first_step(lemma: Lemma) -> Lemma:
    """The hypotheses of a process at its start, as those of a lemma about one law."""
    start = {each.name: each.start for each in lemma.state}
    given = tuple(each.subs(start) for each in lemma.given)
    return replace(lemma, claims=(formula(0) >= 0,), given=given, state=())


_shape = lru_cache(maxsize=64)(Shape)


@lru_cache(maxsize=256)
def _setting(shape: Shape, values: Pairs, free: Pairs) -> tuple[Moments, list[list[Exact]]]:
    """The problem, and for each random variable the places that its atoms may take."""
    moments, is_within = shape.at(dict(values), dict(free)), Evaluation({}).is_within
    axes = [
        [*values_in(x, far=True), *(y for y in moments.landmarks[x.name] if is_within(x, y))]
        for x in shape.lemma.laws
    ]
    return moments, axes


def _with_a_law(lemma: Lemma, margin: Expr, values: Values, choose: Choose) -> Iterator[JointLaw]:
    """One whose weights are drawn, and one with the worst weights that meet the moments."""
    shape = _shape(lemma, margin)
    moments, axes = _setting(shape, tuple(values.items()), tuple(_frozen(shape, choose).items()))

    def points(count: int) -> list[Point]:
        return list(dict.fromkeys(tuple(map(choose, axes)) for _ in range(count)))

    support = points(choose(range(1, _MOST_ATOMS + 1)))
    weights = [choose(_WEIGHTS) for _ in support]
    shares = (Fraction(x, sum(weights)) for x in weights)
    yield JointLaw(tuple(x.name for x in lemma.laws), tuple(zip(support, shares, strict=True)))
    support += points(2 * len(moments.rows) + 1)
    plain = [tuple(axis[i % len(axis)] for axis in axes) for i in range(7)]
    if law := best_on(moments, support, _ROOM) or best_on(moments, support + plain, _ROOM):
        yield law


def _first_to_meet(
    lemma: Lemma, values: Values, laws: Iterable[JointLaw], *, set_parameters: bool
) -> Example | None:
    for law in laws:
        for each in (law, _with_its_mirror_image(law)):
            example = Example(
                lemma, _equated(lemma, values, each if set_parameters else None), (each,)
            )
            with suppress(NoValue):
                if example.meets(screen=True):
                    return example
    return None


def _with_its_mirror_image(law: JointLaw) -> JointLaw:
    atoms: dict[Point, Exact] = {}
    for point, p in law.atoms:
        for place in (point, tuple(apply("neg", x) for x in point)):
            atoms[place] = total([atoms.get(place, Fraction(0)), apply("div", p, Fraction(2))])
    return JointLaw(law.names, tuple(atoms.items()))


def _any_mean(lemma: Lemma, choose: Choose) -> Expr:
    """Something for a law to be extreme in, where the claim will not do."""
    x = formula(choose(lemma.laws).name)
    return expectation(choose([-abs(x), -x, x, -(x**2), abs(x)]))
