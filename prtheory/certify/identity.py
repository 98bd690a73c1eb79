"""Identities, proved by the normal form and cross-checked at points."""

from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain

from ..formula import Operand, formula
from ..formula.tree import folded
from .exclusive import exclusive
from .kernel.exact import Point, in_region, is_defined, sign_of
from .kernel.goal import Fact, Invalid, fixed_values
from .kernel.interval import enclosure
from .kernel.normal import NormalForm
from .prover import Verdict
from .region import Ranges, Relations, as_box, as_relations, require_ranges
from .samples import centre, corners, sample, scattered, simplest_first

POINTS = 6


@dataclass(frozen=True)
class IdentityResult:
    """The outcome of `prove_identity`. It is true only if the verdict is "proved"."""

    verdict: Verdict
    reason: str
    witness: Point = field(default_factory=dict)

    def __bool__(self) -> bool:
        return self.verdict == "proved"


@exclusive
def prove_identity(
    lhs: str | Operand, rhs: str | Operand, *, on: Ranges | None = None, given: Relations = ()
) -> IdentityResult:
    """Whether two formulas agree at every point of a region at which both are defined.

    >>> prove_identity("(1 - x^2)/(1 - x)", "1 + x", on={"x": (0, 1)}).verdict
    'proved'
    """
    difference, box, sides = folded(formula(lhs) - formula(rhs)), as_box(on), as_relations(given)
    require_ranges(box, [difference, *sides])
    facts, same = tuple(map(Fact.of, sides)), False
    with suppress(Invalid):
        same = not NormalForm(box, facts)(difference.subs(fixed_values(box))).top
    agreed = 0
    spread = chain([centre(box)], scattered(box, 200 if box else 0))
    for point in chain(() if same else simplest_first(sample(box)), spread, corners(box)):
        if not (in_region(point, box, facts) and is_defined(difference, point)):
            continue
        gap = folded(difference.subs(point))
        low, high = enclosure(gap, (), 512)
        if same and (low > 0 or high < 0):
            raise AssertionError(f"The normal form is 0, but the two sides differ at {point}.")
        if not same and sign_of(gap):
            return IdentityResult(
                "refuted", f"The sides differ by {low.str(6, radius=False)}.", point
            )
        agreed += 1
        if agreed == (POINTS if same else 10 * POINTS):
            break
    if not agreed:
        return IdentityResult("unknown", "No point was found at which both sides are defined.")
    if not same:
        return IdentityResult("unknown", "The sides agree at points, but not in normal form.")
    return IdentityResult(
        "proved",
        "The difference has the normal form 0, and was cross-checked in 512-bit intervals.",
    )
