"""What every numerical rule is given, and what it returns."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ...formula import Expr, formula
from ...formula.numeric import functions_of, numpy_arithmetic
from ...formula.tree import walk
from ...model import Model, StateSpace
from ...simulate.state import State
from ..failures import DoesNotExist
from ..integrand import KINKS, integrand

#: The coordinates of each vector, as in `Overlaps.factor`.
Factor = Sequence[Sequence[float]]
NOT_FINITE_MEND = (
    "Mend the gradient's domain or growth, or avoid a cancellation, as erfc(-x) does "
    "for 1 + erf(x)."
)


class Approximation(NamedTuple):
    value: float
    error: float
    size: float  #: the expectation of the absolute value


def unseen(nodes: float, seen: Any) -> Any:
    """What a rare event may add to a mean, when so many random nodes have all missed it.

    At 99.9% it has a probability below 7/nodes. Its values are taken to be of the size that was
    `seen` elsewhere, or of size 1 if that is 0. So an error above the size means that the nodes
    have met too little of a quantity to tell even its scale.
    """
    return 7 / nodes * np.where(seen > 0, seen, 1)


def has_edge(*exprs: Expr) -> bool:
    """Whether a formula has a kink or a jump, so that it can be 0 but for a rare event."""
    return any(node.op in KINKS and node.variables for node in walk(*exprs))


def point_of(space: StateSpace, factor: Factor, d: float) -> dict[str, Expr]:
    """The state's variables and d, as numbers in a formula."""
    values = State(space, np.array(factor)).values
    found = {"d": d, **{name: float(values[name]) for name in space.variables}}
    return {name: formula(Fraction(x)) for name, x in found.items()}


def integrands_at(model: Model, quantities: Sequence[Expr], factor: Factor, d: float) -> list[Expr]:
    """Formulas in the random quantities alone."""
    model.require_values()
    found = [integrand(model, quantity) for quantity in quantities]
    if not any(f.variables & {"d", *model.space.variables} for f in found):
        return found
    point = point_of(model.space, factor, d)
    return [f.subs(point) for f in found]


@lru_cache(maxsize=256)
def in_doubles(exprs: tuple[Expr, ...]) -> Callable[[Mapping[str, Any]], list[Any]]:
    """The formulas as a function of arrays, which is kept for the next state."""
    return functions_of(exprs, numpy_arithmetic())


def require_finite(quantities: Sequence[Expr], means: Any) -> None:
    finite = np.isfinite(means)
    if not finite.all():
        raise DoesNotExist(
            f"E[{quantities[int(np.argmin(finite))]}] does not exist, or is beyond doubles: it is "
            f"undefined, or overflows, at this state. {NOT_FINITE_MEND}"
        )
