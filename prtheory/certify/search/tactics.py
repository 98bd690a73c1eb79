"""Steps worth trying on a goal that is tight at a point, most promising first.

They are proposals. A wrong one costs time, and never soundness.
"""

from collections.abc import Iterator
from contextlib import suppress

from ...errors import InputError
from ..kernel.exact import Point
from ..kernel.goal import Goal, Invalid
from ..kernel.rules import Step
from . import chains, curvature, edges, kinks, monotonicity, naming, rewriting
from .angles import angles
from .ends import Ends, reductions
from .equations import eliminations
from .probe import look
from .situation import Situation
from .squares.prospects import defeats_paving
from .strips import strips
from .summands import along_a_curve, summands
from .zero_sets import has_a_zero_set


class Tactics(Situation):
    def __init__(self, goal: Goal, spot: Point, at_ends: Ends) -> None:
        super().__init__(goal, spot)
        self.at_ends = at_ends

    def __iter__(self) -> Iterator[Step]:
        tried, at_ends = [], self.at_ends
        is_transcendental = chains.is_transcendental(self.goal.f)
        is_tight = look(self.goal).zero is not None
        is_hard = is_transcendental and (is_tight or defeats_paving(self.goal))
        is_closed = not any(fact.strict for fact in self.goal.given)
        for proposals in (  # Each is a generator, which does no work before its turn.
            # Steps that make the goal simpler, and lose little or nothing.
            eliminations(self.goal),
            angles(self.goal),
            reductions(self.goal),
            kinks.pinned(self),
            edges.no_points(self),
            kinks.zero_bases(self),
            rewriting.outer(self),
            kinks.all_pieces(self, at_ends),
            kinks.branches(self),
            edges.multiples(self),
            edges.needless_givens(self, at_ends),
            at_ends.convexity(),
            at_ends.tails_with_parameters(),
            at_ends.troubled() if len(self.ranges) == 1 else (),
            monotonicity.chords(self),
            naming.common_parts(self),
            naming.vanishing_parts(self),
            curvature.bowls(self) if is_closed and not has_a_zero_set(self.goal) else (),
            # Derivatives, from where f is 0 or least.
            naming.two_arguments(self, at_ends),
            along_a_curve(self, at_ends) if is_hard else (),
            chains.from_a_zero_set(self) if is_transcendental else (),
            naming.ratios(self, at_ends) if is_hard else (),
            monotonicity.curves(self) if is_hard else (),
            monotonicity.from_an_edge(self) if is_hard else (),
            at_ends.troubled(),
            # Cutting out the zeros, and rewriting.
            strips(self),
            curvature.bowls(self),
            rewriting.algebra(self) if rewriting.collapses(self.goal) else (),
            summands(self, at_ends),
            rewriting.without_logarithms(self),
            at_ends.tails() if is_transcendental else (),
            at_ends.cuts() if is_transcendental else (),
            rewriting.roots(self),
            () if is_transcendental else rewriting.without_a_root(self),
            rewriting.algebra(self),
            () if is_transcendental else chains.from_a_zero_set(self),
            at_ends.tails(),
            at_ends.cuts(),
            # Whatever else may help.
            monotonicity.zero_faces(self),
            at_ends.expansions() if len(self.ranges) == 1 else (),
            monotonicity.zero_planes(self),
            monotonicity.toward_zero_faces(self),
            edges.straighten(self),
            monotonicity.curves(self),
            monotonicity.faces(self),
            edges.use_givens(self),
            monotonicity.exact_splits(self),
            monotonicity.concavity(self),
            edges.blow_up(self),
            at_ends.far_away(),
            at_ends.expansions(),  # In several variables they are costly.
        ):
            with suppress(Invalid, NotImplementedError, InputError):
                for step in proposals:
                    if step not in tried:
                        tried.append(step)
                        yield step
