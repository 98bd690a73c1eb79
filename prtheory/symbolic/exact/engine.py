"""Exact expectations of functions of one step, each with the conditions under which it holds."""

from dataclasses import dataclass
from functools import cache, cached_property

from ...certify.kernel.exact import Point, all_hold, folded
from ...certify.kernel.goal import Fact
from ...certify.scope import Scope
from ...formula import Expr, Relation, var
from ...formula.bridge import from_sympy
from ...model import Design, Model
from ..failures import NoClosedForm, TooLarge, Unconfirmed
from ..integrand import RANDOM_NAMES, degree, integrand, parameters
from .angular import integrate
from .sectors import Sectors, cut, parameter_domain
from .stein import gaussian_expectation, is_transcendental
from .tidy import explicit, tidy

MAX_DEGREE = 64
EVERYWHERE = Scope()


@dataclass(frozen=True)
class ClosedForm:
    """An expectation, for the parameters of `scope`, at every state that is not on a kink.

    The states on a kink are x = m·x* for m in `kinks`. The formula may have a value there, and a
    wrong one. `cases` derives them apart.
    """

    tidy: Expr  #: in r, s, d and theta, which stands for acos(s/r)
    sectors: Sectors
    scope: Scope  #: the values of the parameters for which the checker has confirmed the sectors
    conditions: list[Relation]  #: those of the scope's that the sectors need: h > 0 or h ≥ 0
    by_stein: bool = False

    @cached_property
    def explicit(self) -> Expr:
        """The same without theta."""
        return explicit(self.tidy)

    @property
    def kinks(self) -> list[Expr]:
        return [from_sympy(m) for m in self.sectors.slopes]

    def covers(self, values: Point) -> bool:
        """Whether these values of the parameters certainly lie in the scope."""
        ends = (fact for each in self.scope.box for fact in each.facts())
        return all_hold([*ends, *map(Fact.of, self.scope.given)], values)


def closed_form(
    model: Model, quantity: Expr, scope: Scope = EVERYWHERE, on: Expr | None = None
) -> ClosedForm:
    """The expectation of `quantity` over one step. Raises `NoClosedForm`.

    It holds on a part of `scope`, which its conditions describe. With `on` = m, it is the
    expectation at the one state x = m·x*.
    """
    if on is None:
        expr = integrand(model, quantity)
    else:
        exact = model.with_gradients(model.rules)
        expr = folded(integrand(exact, quantity).subs(p=on * var("y"), r=abs(on), s=on))
    within = scope.over(parameters(expr)).where(*parameter_domain(expr))
    found = _attempt(expr, model.design, within)
    if isinstance(found, NoClosedForm):
        raise found.with_traceback(None)
    return found


@cache  # A failure can take as long as a success, and is asked for as often.
def _attempt(expr: Expr, design: Design, scope: Scope) -> ClosedForm | NoClosedForm:
    try:
        return _integral(expr, design, scope)
    except NoClosedForm as failure:
        return failure
    except (NotImplementedError, TypeError):  # SymPy met a complex number or a foreign function.
        return NoClosedForm("it would lie outside the formula language")


def _integral(expr: Expr, design: Design, scope: Scope) -> ClosedForm:
    if degree(expr, RANDOM_NAMES, piecewise=True) > MAX_DEGREE:
        raise TooLarge(f"the degree is above {MAX_DEGREE}")
    near = next(scope.points(), None)
    if near is None:
        raise Unconfirmed(f"no value of the parameters was found with {scope}")
    sectors = cut(expr, near)
    piece, *others = {*sectors.upper, *sectors.lower}
    by_stein = not others and is_transcendental(piece)
    found = gaussian_expectation(piece, design) if by_stein else tidy(integrate(sectors, design))
    needed = [each for each in sectors.conditions if not scope.implies(each, boxes=100)]
    scope = scope.where(*needed)
    sectors.confirm(scope)
    return ClosedForm(found, sectors, scope, needed, by_stein)
