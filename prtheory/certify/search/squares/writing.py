"""An identity, written as a step of a certificate."""

from collections.abc import Iterator, Sequence
from functools import cache, reduce
from operator import mul

from flint import fmpq

from ...kernel.rules import Step
from ...kernel.rules.identities import facts_at_a_failure
from .system import Powers, System, Term


def is_absurd(term: Term) -> bool:
    """Whether the term is positive, so that a sum with it cannot be 0."""
    return all(side.strict for side in term.sides) and term.base.is_constant()


def as_step(system: System, terms: Sequence[Term]) -> Step:
    """The step for terms that add up to 0 where the equations hold."""
    terms = [term._replace(base=term.base.compose(*system.unknowns)) for term in terms]
    kept = []
    if not any(map(is_absurd, terms)):
        # What is left to prove lies where the goal's multiplier is 0, or where a strict goal is 0.
        kept = [term for term in terms if (system.denial in term.sides) != system.goal.strict]
    terms = [*kept, *(term for term in terms if term not in kept), *_multiples(system, terms)]

    facts = facts_at_a_failure(system.goal)
    sources = {fact: None for term in terms for side in term.sides for fact in side.sources}
    claims = [fact for fact in sources if fact not in facts]
    numbers = {fact: n for n, fact in enumerate([*facts, *claims])}

    @cache
    def text(powers: Powers) -> str:
        pairs = zip(system.atoms, powers, strict=False)
        factors = [x if n == 1 else x ** int(n) for x, n in pairs if n]
        return str(reduce(mul, factors[::-1])) if factors else "1"

    written = [
        (
            str(weight),
            [numbers[fact] for side in sides for fact in side.sources],
            {text(powers): str(coefficient) for powers, coefficient in base.terms()},
        )
        for weight, sides, base in terms
    ]
    return "squares", written, [(str(margin), strict) for margin, strict in claims], len(kept)


def _multiples(system: System, terms: Sequence[Term]) -> Iterator[Term]:
    """Terms that cancel the multiples of the equations, by 4q·h = (q + 1)²·h + (q − 1)²·(−h)."""
    if not system.equations:
        return
    total = sum(
        reduce(mul, [side.written for side in sides], weight * base**2)
        for weight, sides, base in terms
    )
    for k, cofactor in system.divided(total)[1].items():
        side, opposite = system.equations[k]
        scale = side.written.leading_coefficient() / -opposite.written.leading_coefficient()
        if cofactor:
            yield Term(fmpq(1, 4), (side,), 1 - cofactor)
            yield Term(scale / 4, (opposite,), 1 + cofactor)
