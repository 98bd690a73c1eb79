"""Where an integrand is defined and smooth, as far as its shape tells."""

from ...certify.kernel.exact import all_hold
from ...certify.kernel.goal import Fact, conditions
from ...certify.kernel.interval import enclosure
from ...certify.scope import Scope
from ...formula import Expr, Relation
from ...model import Model
from ..failures import NoClosedForm
from ..integrand import KINKS, free_names, is_random


def parameter_domain(model: Model, *exprs: Expr) -> list[Relation]:
    """What the parameters must satisfy for the parts of formulas that hold them alone to exist."""
    return [
        margin > 0 if strict else margin >= 0
        for expr in exprs
        for margin, strict in conditions(expr)
        if margin.variables and margin.variables == free_names(model.space, margin)
    ]


def random_domain(expr: Expr) -> list[Fact]:
    """What the random quantities must satisfy for a formula to exist, and may fail to."""
    if not all_hold((fact for fact in conditions(expr) if not fact.margin.variables), {}):
        raise NoClosedForm("a constant in it is undefined")
    return [fact for fact in conditions(expr) if is_random(fact.margin) and not _always(fact)]


def _always(fact: Fact) -> bool:
    return bool(enclosure(fact.margin, Scope().over(fact.margin.variables).box, 64).low > 0)


def is_kink(node: Expr) -> bool:
    """A sign of parameters counts too, because in an update rule sign(0) is +1."""
    return node.op == "sign" or (node.op in KINKS and is_random(node))
