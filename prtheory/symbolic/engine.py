"""Exact expectations of functions of one step."""

from dataclasses import dataclass
from functools import cache, cached_property

import sympy as sp

from ..formula import Expr, Relation
from ..model import Model
from .angular import integrate
from .integrand import RANDOM_NAMES, degree, integrand
from .sectors import RANDOM, NoClosedForm, Sectors, cut
from .stein import gaussian_expectation
from .tidy import explicit, tidy

MAX_DEGREE = 64


@dataclass(frozen=True)
class ClosedForm:
    tidy: Expr  #: in r, s, d and theta, which stands for acos(s/r)
    sectors: Sectors
    by_stein: bool = False

    @cached_property
    def explicit(self) -> Expr:
        """The same without theta."""
        return explicit(self.tidy)

    @property
    def conditions(self) -> list[Relation]:
        """What the formula assumes of the parameters."""
        return self.sectors.conditions


@cache
def closed_form(model: Model, quantity: Expr) -> ClosedForm:
    """The expectation of `quantity` over one step. Raises `NoClosedForm`."""
    expr = integrand(model, quantity)
    if degree(expr, RANDOM_NAMES, piecewise=True) > MAX_DEGREE:
        raise NoClosedForm(f"the degree is above {MAX_DEGREE}")
    try:
        sectors = cut(expr)
        piece, *others = {*sectors.upper, *sectors.lower}
        if not others and any(f.has(*RANDOM) for f in piece.atoms(sp.erf, sp.erfc, sp.exp)):
            return ClosedForm(gaussian_expectation(piece, model.design), sectors, by_stein=True)
        return ClosedForm(tidy(integrate(sectors, model.design)), sectors)
    except (NotImplementedError, TypeError):  # SymPy met a complex number or a foreign function.
        raise NoClosedForm("it would lie outside the formula language") from None
