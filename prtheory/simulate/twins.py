"""Equal vectors with equal gradients stay equal in SGD. Rounding must not part them.

Two formulas for one gradient may round differently, and the gap would grow on a plateau.
"""

from functools import lru_cache

import numpy as np

from ..certify.kernel.goal import Invalid
from ..certify.kernel.normal import NormalForm
from ..formula import Expr
from ..model import Model
from ..model.signs import as_in_a_run
from .state import State


def with_twins_tied(model: Model, state: State) -> Model:
    """The model with one formula for all the vectors that stay equal, from each of these states."""
    rows = list(np.moveaxis(state.factor, -2, 0))
    twins = [next(i for i, x in enumerate(rows) if x is y or np.array_equal(x, y)) for y in rows]
    return model if len(set(twins)) == len(twins) else _tied(model, tuple(twins))


@lru_cache(maxsize=64)
def _tied(model: Model, twins: tuple[int, ...]) -> Model:
    """`twins` has, for each vector, the first that equals it. Those that would part are dropped."""
    p = model.space.p
    rules = [g.subs({p[j]: p[i] for j, i in enumerate(twins)}) for g in model.rules]
    staying = tuple(
        next(i for i in range(j + 1) if twins[i] == twins[j] and _same(rules[i], rules[j]))
        for j in range(len(p))
    )
    if staying != twins:
        return _tied(model, staying)
    return model.with_gradients([model.rules[i] for i in twins])


def _same(a: Expr, b: Expr) -> bool:
    """Whether two formulas are shown to be equal."""
    try:
        return a is b or not NormalForm()(as_in_a_run(a - b)).top
    except Invalid:
        return False
