"""The exact chain in plain NumPy: the readable reference."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from ..formula.numeric import functions_of, numpy_arithmetic
from ..model import Model
from ..model.factor_step import REST, factor_step
from ..model.signs import for_doubles
from .sgd import Array
from .state import State, factor_from
from .twins import with_twins_tied


def draw(
    model: Model, d: int, n: int | tuple[int, ...], rng: np.random.Generator, count: int = 2
) -> tuple[Array, ...]:
    """The first `count` real coordinates of n measurements, and the squared length of the rest."""
    model.design.require_finite()
    size = 2 * d if model.space.complex else d
    found = [rng.standard_normal(n) if j < size else np.zeros(n) for j in range(count)]
    rest = rng.chisquare(size - count, n) if size > count else np.zeros(n)
    variance = d / (rest + sum(x * x for x in found) if model.design.fixed_length else size)
    deviation = np.sqrt(variance)
    return (*(deviation * x for x in found), variance * rest)


def step(model: Model, state: State, d: int, rng: np.random.Generator) -> State:
    """One step of each run. For many runs from one state, give `state.repeated(runs)`."""
    model = with_twins_tied(for_doubles(model), state)
    formulas, (gather, move) = factor_step(model, d), _functions(model, d)
    known = state.in_dimension(d).entries | dict.fromkeys(formulas.sums, 0.0)
    with np.errstate(all="ignore"):
        for _ in range(model.update.batch):
            drawn = draw(model, d, state.shape, rng, len(formulas.coordinates))
            known.update(zip((*formulas.coordinates, REST.name), drawn, strict=True))
            if model.noisy:
                known["z"] = rng.standard_normal(state.shape)
            known.update(zip(formulas.sums, gather(known), strict=True))
        moved = dict(zip(formulas.moved, move(known), strict=True))
    return replace(state, space=model.space, factor=factor_from(model.space, moved), exact=None)


@lru_cache(maxsize=64)
def _functions(model: Model, d: int) -> list[Callable[[Mapping[str, Any]], list[Any]]]:
    formulas = factor_step(model, d)
    parts = (formulas.sums, formulas.moved)
    return [functions_of(list(part.values()), numpy_arithmetic()) for part in parts]
