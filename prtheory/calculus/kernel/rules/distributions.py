"""Rules about distribution functions F_X(z) = P(X ≤ z).

gap(X, Y) is sup (F_X − F_Y), distance(X, Y) is sup |F_X − F_Y|, and for 0 < u < 1 quantile(X, u) is
the least z with F_X(z) ≥ u.
"""

from ....certify.kernel.rules.step import require
from ....formula.functionals import expectation, free_names, functionals, probability
from ....formula.logic import equal
from ....formula.parse import formula, relation
from ....formula.parse_laws import LawParser
from ....formula.tree import Expr, Relation, var
from ..knowledge import Knowledge
from .step import rule


def _functional(known: Knowledge, text: str, *ops: str) -> Expr:
    found = known.number(text)
    require(found.op in ops, f"{found} is not a {' or a '.join(ops)}")
    return found


def _require_function(known: Knowledge, x: str, item: Expr | Relation) -> None:
    """It depends on x, which is a new name, and otherwise only on numbers."""
    known.fresh(x)
    require(not free_names(item) & known.random, f"`{item}` is random")
    require(not any(x in each.variables for each in functionals(item)), f"{x} is in a functional")


@rule("continuity of measure, for half-lines")
def half_line(known: Knowledge, text: str, x: str, y: str, event_text: str) -> list[Relation]:
    """A set of reals that holds with each y every x below it is empty, the line or a half-line.

    Its probability under a law is a value or a limit of the distribution function.
    """
    supremum, event = _functional(known, text, "gap", "distance"), relation(event_text, LawParser)
    _require_function(known, x, event)
    require(x != y and y not in event.variables, f"the name {y} is in use")
    two_points = known.with_names([known.fresh(x), known.fresh(y)])
    two_points.show((var(x) > var(y)) | event.subs({x: var(y)}).negation | event)
    first, second = (probability(event.subs({x: X})) for X in supremum.args)
    if supremum.op == "gap":
        return [first - second <= supremum]
    return [first - second <= supremum, second - first <= supremum]


@rule("the definition of a supremum")
def exceeds(known: Knowledge, text: str, level_text: str, z: str) -> list[Relation]:
    """A supremum that is above a level is so at some point, which gets the new name z."""
    supremum, level = _functional(known, text, "gap", "distance"), known.number(level_text)
    known.show_defined(level)
    known.ranges[z] = known.fresh(z)
    first, second = (probability(X <= var(z)) for X in supremum.args)
    fact = (supremum <= level) | (first - second > level)
    return [fact if supremum.op == "gap" else fact | (second - first > level)]


@rule("uniqueness of a law with a given distribution function")
def same_law(known: Knowledge, text: str, x: str, f_text: str) -> list[Relation]:
    """If X and Y are at distance 0 and E[f(X)] is finite, then E[f(Y)] is the same number."""
    distance, f = _functional(known, text, "distance"), formula(f_text, LawParser)
    _require_function(known, x, f)
    known.show(distance <= 0)
    first, second = (expectation(f.subs({x: X})) for X in distance.args)
    known.admit(first)
    known.admit(second, assumed=True)
    return [equal(first, second)]


@rule("the definition of a quantile")
def at_quantile(known: Knowledge, text: str, z_text: str) -> list[Relation]:
    """For the quantile q of X at u: P(X < q) ≤ u ≤ P(X ≤ q), and P(X ≤ z) < u for z < q."""
    q, z = _functional(known, text, "quantile"), known.number(z_text)
    known.show_defined(z)
    X, u = q.args
    return [probability(X < q) <= u, u <= probability(X <= q), (z >= q) | (probability(X <= z) < u)]
