"""From an inequality at every point to one between expectations."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from operator import add

from ....certify.kernel.rules.step import require
from ....formula.tree import Expr, Relation
from ..knowledge import ONE, ZERO, Knowledge
from .step import rule

#: The pairs (λᵢ, E[gᵢ])
Terms = Sequence[Sequence[str]]


def read(known: Knowledge, constant: str, terms: Terms) -> list[tuple[Expr, Expr]]:
    """Numbers λ, each with 1 or with an expectation that is finite."""
    pairs = [(known.number(constant), ONE)]
    for weight, text in terms:
        expectation = known.number(text)
        require(expectation.op == "E", f"{expectation} is not an expectation")
        pairs.append((known.number(weight), expectation))
    return pairs


def in_the_mean(pairs: Iterable[tuple[Expr, Expr]]) -> Expr:
    """λ₀ + Σ λᵢ·E[gᵢ]."""
    parts = [x if w is ONE else w if x is ONE else w * x for w, x in pairs if w is not ZERO]
    return reduce(add, parts) if parts else ZERO


def at_a_point(pairs: Iterable[tuple[Expr, Expr]]) -> Expr:
    """λ₀ + Σ λᵢ·gᵢ."""
    return in_the_mean((w, x if x is ONE else x.args[0]) for w, x in pairs)


@rule("monotonicity and linearity of the mean")
def mean(known: Knowledge, constant: str, terms: Terms, strict: bool, when: str) -> list[Relation]:
    """If λ₀ + Σ λᵢ·gᵢ ≥ 0 almost surely, then λ₀ + Σ λᵢ·E[gᵢ] ≥ 0, and likewise with >.

    With a condition `when` on numbers, both are said only where that holds.
    """
    pairs = read(known, constant, terms)
    # A term whose weight is a negative rational number is written on the other side.
    small = [(-w, x) for w, x in pairs if w.op == "num" and w.value < 0]
    large = [(w, x) for w, x in pairs if w.op != "num" or w.value >= 0]

    def compared(form: Callable[[list[tuple[Expr, Expr]]], Expr]) -> Relation:
        claim = form(small) < form(large) if strict else form(small) <= form(large)
        return known.condition(when).negation | claim if when else claim

    known.show(compared(at_a_point))
    return [compared(in_the_mean)]
