"""Where each run of a simulation starts."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from ..errors import InputError
from ..formula import Expr, formula
from ..model import StateSpace
from ..model.factor import places
from .state import Start, State, as_state, factor_from

AnyStart = Start | Literal["random"] | None


def starts_of(
    start: AnyStart, space: StateSpace, d: int, runs: int, seed: np.random.SeedSequence
) -> State:
    """A state for each run. By default the vectors and signals are orthonormal, if d has room."""
    if start is None:
        start = {} if d >= space.vectors + space.signals else "random"
    if isinstance(start, str) and start.strip().lower() == "random":
        return random_states(space, d, runs, seed).in_dimension(d)
    state = as_state(_with_dimension(start, d), space)
    if state.shape not in ((), (1,), (runs,)):
        raise InputError(f"The starts do not match the {runs} runs. Give one, or one for each run.")
    state.require_start()
    return state.in_dimension(d).repeated(runs)


def random_states(space: StateSpace, d: int, runs: int, seed: np.random.SeedSequence) -> State:
    """The states of independent xᵢ ~ N(0, I/d), which on the sphere are scaled to norm 1.

    By Bartlett's decomposition the factor's entries are independent. Each has a generator of its
    own, so a run's state depends on the seed and on its number alone.
    """
    entries = {}
    for number, (name, (i, j)) in enumerate(places(space).items()):
        rng = np.random.Generator(np.random.PCG64(seed).jumped(2 + number))
        # The last entry of a row is the length of all the coordinates from there on.
        count = d - j if j == space.signals + i else 1
        if j >= d:
            entries[name] = np.zeros(runs)
        elif space.complex:
            entries[name] = np.sqrt(rng.standard_gamma(count, runs) / d)
        elif j == space.signals + i:
            entries[name] = np.sqrt(rng.chisquare(count, runs) / d)
        else:
            entries[name] = rng.standard_normal(runs) / np.sqrt(d)
    state = State(space, factor_from(space, entries))
    if space.spherical:
        norms = np.linalg.norm(state.factor, axis=-1, keepdims=True)
        return replace(state, factor=state.factor / norms)
    return state


def _with_dimension(start: Any, d: int) -> Any:
    """The start with a number for the d in its formulas."""

    def at_d(value: Any) -> Any:
        return formula(value).subs(d=d) if isinstance(value, str | Expr) else value

    if isinstance(start, Mapping):
        return {name: at_d(value) for name, value in start.items()}
    return tuple(map(at_d, start)) if isinstance(start, tuple | list) else start
