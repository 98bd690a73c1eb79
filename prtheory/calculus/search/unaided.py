"""The proofs that are tried with no hint, beside that by linear programming."""

from collections.abc import Iterator
from contextlib import suppress

from ...certify.kernel.goal import Invalid
from ...errors import InputError
from ...formula import Expr, Relation, equal, formula, var
from ...formula.functionals import expectation, free_names, functionals, outer_functionals
from ...formula.logic import Compound, plain_parts
from ...model.terms import plus, times
from ..hints import Hint, exceeds, half_line, pointwise
from ..kernel.lemma import Lemma
from ..kernel.rules import Step
from .algebra import weights_of
from .moments import Shape
from .steps import new_names, steps_for


def for_a_supremum(lemma: Lemma, claim: Relation) -> list[Hint]:
    """The usual proof that a gap or a distance is small: compare at the point where it is not."""
    small, large = (claim.lhs, claim.rhs) if claim.op in ("<=", "<") else (claim.rhs, claim.lhs)
    if small.op not in ("gap", "distance"):
        return []
    parts = [part for each in lemma.claims for part in plain_parts(each)]
    names = new_names(f"z{parts.index(claim) or ''}", lemma)
    z, x = var(next(names)), var(next(names))
    hints = [exceeds(small, large, z)]
    for other in dict.fromkeys(y for h in (claim, *lemma.given) for y in outer_functionals(h)):
        if other.op in ("gap", "distance") and other is not small:
            f, g = (a.subs({b: x}) for a, b in zip(small.args, other.args, strict=True))
            is_a_map = f is g and not free_names(f) & lemma.random
            hints.append(half_line(other, x, (f if is_a_map else x) <= z))
    return hints


def for_the_means(lemma: Lemma) -> list[Hint]:
    """What a range says of E[X], for each such mean in the statement that is not a known number."""
    fixed = Shape(lemma, formula(0)).fixed
    known = {x for x, value in fixed.items() if not value.variables}
    hints = []
    for each in () if lemma.state else lemma.laws:
        X = var(each.name)
        if expectation(X) in lemma.assumed_finite and expectation(X) not in known:
            sides = [fact.margin >= 0 for fact in each.facts()]
            sides += [h for h in lemma.on_the_law if _is_an_end(h, X, lemma)]
            hints += [pointwise(side) for side in sides]
    return hints


def _is_an_end(hypothesis: Relation, X: Expr, lemma: Lemma) -> bool:
    others = [side for side in (hypothesis.lhs, hypothesis.rhs) if side is not X]
    return len(others) == 1 and not free_names(others[0]) & lemma.random


def usual_steps(lemma: Lemma) -> list[Step]:
    """The means of what plainly holds at every point, as far as the statement has those means."""
    steps: list[Step] = []
    for relation in _plain_truths(lemma):
        with suppress(InputError):
            steps += steps_for(lemma, [pointwise(relation)])
    return steps


def _plain_truths(lemma: Lemma) -> Iterator[Relation]:
    for each in lemma.laws:
        sides = [fact.margin for fact in each.facts()]
        yield from (side >= 0 for side in sides)
        yield from [sides[0] * sides[1] >= 0] if len(sides) == 2 else []
    yield from (
        h for h in lemma.on_the_law if free_names(h) & lemma.random and not isinstance(h, Compound)
    )
    means = [x for x in functionals(*lemma.claims, *lemma.on_the_law) if x.op == "E"]
    earlier: list[Expr] = []
    for mean in sorted(means, key=lambda x: len(str(x))):
        g = mean.args[0]
        yield (g - mean) ** 2 >= 0
        with suppress(Invalid):
            if weights := weights_of(g, earlier, lemma.random):
                total = weights[0]
                for weight, other in zip(weights[1:], earlier, strict=True):
                    total = plus(total, times(weight, other))
                yield equal(g, total)
        earlier.append(g)
