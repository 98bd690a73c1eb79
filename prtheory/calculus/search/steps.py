"""From a user's hints to the steps of a certificate."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import count
from typing import Any

from ...certify.kernel.goal import Invalid
from ...errors import InputError
from ...formula import Expr, Relation
from ...formula.functionals import (
    as_event,
    expectation,
    free_indicators,
    free_names,
    outer_functionals,
)
from ...formula.logic import is_joined_by, plain_parts
from ...formula.tree import folded
from ...model.terms import ONE, ZERO, plus, times
from ..hints import Hint, as_hints
from ..kernel.checker import hypotheses
from ..kernel.knowledge import Knowledge
from ..kernel.lemma import Lemma
from ..kernel.rules import Step, apply
from ..kernel.rules.processes import after_a_step, one_step
from .algebra import weights_of
from .linear import Linear


def steps_for(lemma: Lemma, hints: Sequence[Hint]) -> list[Step]:
    """The hints are followed once with nothing proved, to learn what is known at each."""
    try:
        return _follow(hypotheses(lemma, lambda known, claim: None), hints)
    except Invalid as error:
        raise InputError(f"A step does not apply: {error}.") from None


def _follow(known: Knowledge, hints: Iterable[Hint]) -> list[Step]:
    steps: list[Step] = []
    for hint in as_hints(tuple(hints)):
        new = _as_steps(known, hint.kind, *hint.args)
        apply(known, new)
        steps += new
    return steps


def _as_steps(known: Knowledge, kind: str, *args: Any) -> list[Step]:
    match kind, args:
        case "pointwise", (relation, when):
            if is_joined_by(relation, "or"):
                raise InputError(f"`{relation}` has no mean. Give its cases with when=.")
            return [
                _combination(known, part.margin).as_step(strict=part.strict, when=_written(when))
                for part in plain_parts(relation)
            ]
        case "majorant", (g,):
            return _as_steps(known, "pointwise", _against(known.lemma.claims[0], g), None)
        case "half_line", (supremum, x, event):
            y = next(new_names("y", known.lemma, {x.name, *known.ranges}))
            return [_written([kind, supremum, x, y, event])]
        case "induction", (of, invariant, until, by):
            _, inner = _in_a_step(known, invariant, until, by)
            return [_written([kind, of or _subject(known.lemma), invariant, until, inner])]
        case "supermartingale", (of, V, invariant, below, by):
            of = of or _subject(known.lemma)
            step, inner = _in_a_step(known, invariant, of, by)
            above = _combination(step, below or V.subs(after_a_step(known)))
            return [_written(["stopping", of, V, invariant, inner, above.constant, above.terms])]
    if kind == "instance" and args[0].keys() != {each.name for each in known.lemma.every}:
        raise InputError("Give `instance` a value for each name in every=, and for no other.")
    return [_written([kind, *args])]


def _written(item: Any) -> Any:
    if isinstance(item, list | tuple):
        return list(map(_written, item))
    if isinstance(item, dict):
        return {name: _written(x) for name, x in item.items()}
    return "" if item is None else str(item) if isinstance(item, Expr | Relation) else item


def _in_a_step(
    known: Knowledge, invariant: Sequence[Relation], until: Expr | None, by: Sequence[Hint]
) -> tuple[Knowledge, list[Step]]:
    if until and until.op not in ("ever", "mean_time", "mean_at"):
        raise InputError(f"`{until}` is not about a process. Give one such as ever(S >= 1).")
    stop = as_event(until.args[-1]) if until else None
    _, step = one_step(known, _written(invariant), stop, [])
    return step, _follow(step, as_hints(by))


def _subject(lemma: Lemma) -> Expr:
    found = {x: None for claim in lemma.claims for x in outer_functionals(claim)}
    if len(found) != 1:
        raise InputError("Say with of= which ever(…), mean_time(…) or mean_at(…) a step bounds.")
    return next(iter(found))


def _against(claim: Relation, g: Expr) -> Relation:
    if claim.lhs.op != "E":
        raise InputError(
            f"A majorant needs one E[…] or P(…) on the left of `{claim}`. Put it there."
        )
    return Relation(claim.lhs.args[0], "<=" if claim.op in ("<=", "<") else ">=", g)


def _combination(known: Knowledge, f: Expr) -> Linear:
    if not known.random:
        raise InputError("A step about one draw belongs in the by= of a step about the process.")
    if unknown := f.variables - {*known.ranges, *known.lemma.names}:
        raise InputError(f"`{min(unknown)}` in `{f}` has no meaning. Give it a range, or use let.")
    means = [x for x in known.finite if x.op == "E"]
    means += [x for x in map(expectation, free_indicators(f)) if x not in means]
    means.sort(key=lambda x: len(str(x)))
    written, rest = dict.fromkeys(means, ZERO), ZERO
    for weight, part in _terms(f, ONE, {x.args[0] for x in means}, known.random):
        if expectation(part) in written:
            written[expectation(part)] = plus(written[expectation(part)], weight)
        else:
            rest = plus(rest, times(weight, part))
    box = tuple(known.ranges.values())
    found = weights_of(rest, [x.args[0] for x in means], known.random, box)
    if found is None:
        listed = ", ".join(map(str, means)) or "none"
        raise InputError(
            f"The mean of `{f}` is not a combination of the known expectations, which are "
            f"{listed}. Give a formula that is, or add the missing one to the hypotheses."
        )
    weights = zip(means, found[1:], strict=True)
    return Linear(found[0], {x: folded(plus(written[x], more)) for x, more in weights})


def _terms(
    f: Expr, weight: Expr, whole: Collection[Expr], random: frozenset[str]
) -> Iterator[tuple[Expr, Expr]]:
    """The terms of a sum as it is written. So X² stays, though (X − m)² and X would give it."""

    def is_number(x: Expr) -> bool:
        return not free_names(x) & random

    match f.op, f.args:
        case _ if f in whole or is_number(f):
            parts = []
        case "add", (a, b):
            parts = [(a, weight), (b, weight)]
        case "sub", (a, b):
            parts = [(a, weight), (b, folded(-weight))]
        case "neg", (a,):
            parts = [(a, folded(-weight))]
        case "mul", (a, b) if is_number(a) or is_number(b):
            parts = [(b, times(weight, a)) if is_number(a) else (a, times(weight, b))]
        case "div", (a, b) if is_number(b):
            parts = [(a, weight / b)]
        case _:
            parts = []
    for part, factor in parts:
        yield from _terms(part, factor, whole, random)
    if not parts:
        yield weight, f


def new_names(stem: str, lemma: Lemma, taken: Iterable[str] = ()) -> Iterator[str]:
    used = {*lemma.names, *taken}
    return (name for name in map(f"{stem}_{{}}".format, count(1)) if name not in used)
