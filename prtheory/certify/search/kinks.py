"""Cases that make a formula smooth: the pieces of abs, min, max and sign, and a base that is 0."""

from collections.abc import Iterator

from ...formula import Expr
from ...formula.tree import walk
from ..kernel.rules import Step
from ..kernel.signs import Signs
from .chains import is_transcendental
from .ends import Ends
from .ends.plan import Plan
from .equations import equations, still_needed
from .exact_zeros import kinks, solve, switch
from .probe import has_samples
from .situation import Situation

_MOST_BRANCHES = 200  # in one plan


def all_pieces(here: Situation, at_ends: Ends) -> Iterator[Step]:
    """Lay out all the cases of a piecewise polynomial at once. Those that look empty stay whole."""
    goal = here.goal
    if len(here.ranges) < 2 or len(kinks(goal.f)) < 3 or is_transcendental(goal.f):
        return
    plan, waiting = Plan(at_ends.budget), [goal]
    while waiting and len(plan.moves) < _MOST_BRANCHES:
        case = waiting.pop()
        if (inner := kinks(case.f)) and has_samples(case):
            waiting += plan.do(case, "branch", inner[0])
    if plan.moves:
        yield from at_ends.lay_out(plan.moves)


def branches(here: Situation) -> Iterator[Step]:
    """Take the innermost kink by cases, or cut a range if the kink lies at one value."""
    for kink in kinks(here.goal.f)[:1]:
        h = switch(kink)
        signs = here.normal.signs(here.normal(h))
        if len(signs) == 1 or not ({-1, 1} <= signs or kink.op == "sign"):
            yield "below", "1", str(here.goal.f.subs({kink: _piece(here, kink)}))
            return
        if {-1, 1} <= signs and len(h.variables) == 1:
            [name] = h.variables
            yield from here.splits(here.goal.range(name), solve(h, name, here.normal))
        # If h keeps its sign, `branch` would leave a thin case, and this leaves an empty one.
        plain = Signs(here.goal.box, here.goal.given)(h)
        if {-1, 1} <= signs and len(plain & {-1, 1}) == 1:
            yield "cases", str(h if -1 in plain else -h)
        yield "branch", str(kink)


def _piece(here: Situation, kink: Expr) -> Expr:
    """The piece that holds on the whole region."""
    a, b = kink.args[0], kink.args[-1]
    rises = here.normal.known_sign(here.normal(switch(kink))) == 1
    if kink.op == "sign":
        return here.normal(kink).tree
    if kink.op == "abs":
        return a if rises else -a
    return a if rises == (kink.op == "max") else b


def zero_bases(here: Situation) -> Iterator[Step]:
    """A power is exp(y·log x) only where x > 0."""
    for node in walk(here.goal.f):
        if node.op == "pow" and node.args[0].variables and node.args[1].variables:
            signs = here.normal.signs(here.normal(node.args[0]))
            if signs not in ({1}, {0}):
                yield "cases", str(node.args[0])
                return


def pinned(here: Situation) -> Iterator[Step]:
    """A given that can hold only with equality fixes a variable."""
    if any(len(each.variables) > 1 for each in equations(here.goal.box, here.goal.given)):
        return  # On a curve, a multiplier does better than a solution with an edge to its domain.
    for i in reversed(here.active):
        margin = here.goal.given[i].margin
        if here.normal.signs(here.normal(margin)) == {0}:
            for x in sorted(margin.variables & here.goal.f.variables):
                for value in solve(margin, x, here.normal):
                    yield "eliminate", x, "1", str(value), still_needed(here.goal, x, value)
