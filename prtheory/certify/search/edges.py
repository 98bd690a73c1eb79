"""Steps that use the givens, and the edges and corners of the region."""

from collections.abc import Iterator

from ...formula import derivative, var
from ...formula.tree import folded
from ..kernel.algebra import Ratio
from ..kernel.goal import conditions
from ..kernel.rules import Step, apply
from ..kernel.rules.slopes import is_affine
from ..kernel.signs import Signs
from .ends import Ends
from .ends.plan import Plan
from .exact_zeros import atoms_in, coefficients, kinks, recognise, solve
from .monotonicity import vanishes
from .probe import has_samples, look
from .situation import NEAR, Situation

_MOST_SUBSTITUTIONS = 4


def no_points(here: Situation) -> Iterator[Step]:
    if not has_samples(here.goal):
        yield from (("empty", i) for i in reversed(range(len(here.goal.given))))


def needless_givens(here: Situation, at_ends: Ends) -> Iterator[Step]:
    """Drop what f can do without: givens that are curved, or that hold other variables.

    What they said about the domain of f is kept.
    """
    goal, dropped = here.goal, list[int]()
    domain = [fact for fact in conditions(goal.f) if not kinks(fact.margin)]
    for i, (margin, _) in enumerate(goal.given):
        is_curved = i in here.active and not all(is_affine(margin, x) for x in margin.variables)
        is_foreign = not margin.variables <= goal.f.variables
        if is_foreign or (is_curved and margin not in [fact.margin for fact in domain]):
            [rest] = apply(goal, ("forget", [*dropped, i]))
            if not look(rest).false:
                dropped.append(i)
    [rest] = apply(goal, ("forget", dropped))
    if rest != goal:
        plan, signs_of = Plan(at_ends.budget), Signs(rest.box, rest.given)
        for fact in domain if dropped else ():
            if fact.strict and fact not in goal.given and signs_of(fact.margin) != {1}:
                goal = plan.assume(goal, fact.margin)[-1]
        plan.do(goal, "forget", dropped)
        yield from at_ends.lay_out(plan.moves)


def multiples(here: Situation) -> Iterator[Step]:
    """f is a given times something positive."""
    f = here.normal(here.goal.f)
    for i in here.active:
        g = here.normal(here.goal.given[i].margin)
        if g.top and f.top and g.top % f.top == 0 and here.normal.known_sign(g / f) == 1:
            yield "subtract", i, str((f / g).tree)


def use_givens(here: Situation) -> Iterator[Step]:
    """Subtract the multiple of a given that removes an atom, as a lemma is used."""
    f = here.normal(here.goal.f)
    for i, (margin, _) in reversed(list(enumerate(here.goal.given))):
        g = here.normal(margin)
        atoms = {atom: None for x in sorted(margin.variables) for atom in atoms_in(g, x)}
        for atom in sorted(atoms, key=here.normal.atoms.index, reverse=True)[:2]:
            mine, yours = coefficients(f, atom), coefficients(g, atom)
            if len(mine) == len(yours) and (i in here.active or atom.op != "var"):
                scale = Ratio(here.normal, g.bottom, f.bottom)
                yield "subtract", i, str((mine[-1] / yours[-1] * scale).tree)
        if i in here.active and margin.variables:  # Lagrange's multiplier
            x = min(margin.variables)
            ratio = here.number(derivative(here.goal.f, x) / derivative(margin, x))
            yield from (("subtract", i, str(w)) for w in (recognise(ratio, NEAR) if ratio else []))


def straighten(here: Situation) -> Iterator[Step]:
    """Make an edge of the region a face of the box: x = start + u·(stop − start)."""
    u = here.fresh()
    if int(u[2:]) > _MOST_SUBSTITUTIONS:
        return
    found = []
    for each in reversed(here.goal.box):
        x = var(each.name)
        edges = [
            edge
            for i in here.active
            for edge in solve(here.goal.given[i].margin, each.name, here.normal)
        ]
        yield from here.splits(each, edges)
        edges = [edge for edge in edges if edge.variables]
        lows = [e for e in edges if here.seems(x - e)]
        highs = [e for e in edges if here.seems(e - x)]
        for side in (lows, highs):
            side.sort(key=lambda edge: not here.near(each, edge))
        start, stop = lows[0] if lows else each.low, highs[0] if highs else each.high
        if start and stop and any(here.near(each, edge) for edge in lows[:1] + highs[:1]):
            path = here.normal(start + var(u) * (stop - start)).tree
            pinched = here.near(each, start) and here.near(each, stop)
            found.append((not pinched, ("substitute", each.name, str(path), u, "0", "1")))
    yield from (step for _, step in sorted(found, key=lambda item: item[0]))


def blow_up(here: Situation) -> Iterator[Step]:
    """At a zero in a corner, cut along the diagonal; `straighten` makes it a whole face."""
    shares = []
    for each in here.ranges:
        if each.low and each.high:
            for end, other in ((each.low, each.high), (each.high, each.low)):
                if here.near(each, end) and not vanishes(here, each.name, end):
                    shares.append((var(each.name) - end) / (other - end))
    if len(shares) > 1 and not here.active:
        yield "cases", str(folded(shares[0] - shares[1]))
