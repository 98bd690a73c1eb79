"""Cutting a region of states and parameters into cases, on each of which closed forms hold.

A closed form is derived for one order of the kinks, and for states that are not on a kink. Whatever
proves something about an expectation goes through here, so that nothing else is left out.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..certify.kernel.goal import Range, conditions
from ..certify.scope import Scope
from ..formula import Expr, Relation, formula, var, variables
from ..formula.tree import folded
from ..model import Model, StateSpace
from .crosscheck import checked_form
from .exact.engine import ClosedForm
from .failures import NoClosedForm, Unconfirmed, Vanishes

r, s = variables("r s")
ZERO, PLANE = formula(0), StateSpace()


@dataclass(frozen=True)
class Case:
    scope: Scope
    means: dict[Expr, Expr]  #: the expectation of each quantity, in the scope's free variables

    def put_in(self, relation: Relation) -> Relation:
        """A relation between the expectations, in the scope's free variables."""
        return self.scope.put_in(relation.subs(self.means))


def cases(
    model: Model, quantities: Sequence[Expr], scope: Scope, on: Expr | None = None
) -> Iterator[Case]:
    """Cases that together cover the scope. A part is left out only if it is proved to be empty.

    With `on` = m, the scope holds only states x = m·x*.
    """
    if scope.is_empty():
        return
    values = scope.values
    here, line = model.subs(values), on and on.subs(values)
    of_parameters = {
        name: x for name, x in values.items() if name not in ("d", *model.space.variables)
    }
    asked = [quantity.subs(of_parameters) for quantity in quantities]
    try:
        forms = [checked_form(here, quantity, scope, line) for quantity in asked]
    except Vanishes as special:
        h = special.coefficient
        edge = scope.where_zero(h)
        if edge.solved == scope.solved:  # No variable can be put in, so nothing would change.
            raise
        for part in (scope.where(h > 0), scope.where(h < 0), edge):
            yield from cases(model, quantities, part, on)
        return

    for condition in dict.fromkeys(each for form in forms for each in form.conditions):
        for part in _complement(condition, scope):
            yield from cases(model, quantities, part, on)
        scope = scope.where(condition)

    for need in (each for form in forms for each in form.scope.given):
        if not scope.implies(need):
            raise Unconfirmed(f"the model is defined only where {need}")

    pairs = list(zip(asked, forms, strict=True))
    for m in dict.fromkeys(m for form in forms for m in form.kinks):
        there = on_kink(scope, m)
        if not there.is_empty() and not all(_extends(here, *pair, m) for pair in pairs):
            yield from cases(model, quantities, there, m)
            scope = off_kink(scope, m)
    if not scope.is_empty():
        means = [folded(form.explicit.subs(values)) if values else form.explicit for form in forms]
        yield Case(scope, dict(zip(quantities, means, strict=True)))


def among_states(scope: Scope, space: StateSpace = PLANE) -> Scope:
    """The part where the variables are a state. Those for which it has no range are added."""
    for name in space.variables:
        scope = scope.with_range(Range(name, ZERO if name == "r" else None, None))
    return on_its_norms(scope, space).where(*space.region)


def on_its_norms(scope: Scope, space: StateSpace) -> Scope:
    """The part where the norms are 1, if the space is a sphere."""
    for name, one in space.fixed.items():
        scope = scope.where_zero(var(name) - one, first=name)
    return scope


def on_kink(scope: Scope, m: Expr) -> Scope:
    """The part where x = m·x*, so that p = m·y with probability 1."""
    return among_states(scope).where_zero(s - m, first="s").where_zero(r - abs(m), first="r")


def off_kink(scope: Scope, m: Expr) -> Scope:
    if m is ZERO and "r" in scope.names:
        return scope.where(r > 0)
    return among_states(scope).where(distance_from(m) > 0)


def distance_from(m: Expr) -> Expr:
    """A formula that is 0 at x = m·x*, and positive at all other states."""
    return r if m is ZERO else r**2 - 2 * m * s + m**2


def _complement(condition: Relation, scope: Scope) -> list[Scope]:
    """Where h ≥ 0 or h > 0 fails. An edge is a part of its own, because kinks can vanish there."""
    h = condition.lhs
    return [scope.where(h < 0), scope.where_zero(h)] if condition.strict else [scope.where(h < 0)]


# Whether a formula goes on to be right at a state on a kink.


def _extends(model: Model, quantity: Expr, form: ClosedForm, m: Expr) -> bool:
    """Whether the formula is certainly defined and right at x = m·x*."""
    partial = any(fact.margin.variables & {"r", "s"} for fact in conditions(form.explicit))
    return not partial and _agrees(model, quantity, form, m)


def exceptions(model: Model, quantity: Expr, form: ClosedForm) -> list[Expr]:
    """The m for which the formula may have a value at x = m·x*, and a wrong one."""

    def undefined(m: Expr) -> bool:
        needs = conditions(form.explicit.subs(r=abs(m), s=m))
        return any(strict and form.scope.vanishes(margin) for margin, strict in needs)

    return [m for m in form.kinks if not undefined(m) and not _agrees(model, quantity, form, m)]


def _agrees(model: Model, quantity: Expr, form: ClosedForm, m: Expr) -> bool:
    try:
        there = checked_form(model, quantity, form.scope, m)
    except NoClosedForm:
        return False
    difference = form.explicit.subs(r=abs(m), s=m) - there.explicit
    return not there.conditions and form.scope.vanishes(difference)
