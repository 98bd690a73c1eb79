"""One step of literal SGD and one step of the chain, as samplers for `SameLaw`.

Their points have d and a state by name, as in {"r": 1.5, "s": 0.3, "d": 3}. Each row is d times the
change of one number of the state. Norms that the sphere fixes have no row.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..formula import latex_text
from ..model import AMPLITUDE, Model, StateSpace, as_model
from ..model.signs import for_doubles
from ..model.space import Entry
from ..simulate import reference
from ..simulate.sgd import Array
from ..simulate.single_steps import steps_from
from ..simulate.state import State
from .same_law import Sampler

_GRID = 2.0**-38  # relative to the norms, and far above the rounding error of an overlap


def sgd_step(model: Model | str, start: str = "a random x") -> Sampler:
    """The increments of one step of literal SGD, with a random signal.

    >>> from prtheory.claims import Context, SameLaw
    >>> steps = [sgd_step("p - y"), sgd_step("2*(p - y)")]
    >>> print(SameLaw(steps, [{"s": "1/2", "d": 4}]).check(Context("quick")).outcome)
    refuted
    """
    model = as_model(model)

    def draw(rng: np.random.Generator, n: int, d: int, **values: Any) -> Array:
        state = State.of(model.space, values)
        steps = steps_from(for_doubles(model), state.factor, int(d), n, rng)
        if model.space.complex:  # The state has only the modulus of the overlap.
            along = d * state.s
            steps["beta"] = np.hypot(along + steps["beta"], steps["beta_across"]) - along
        return _rows(
            state, d, {name: steps[increment] for name, increment, *_ in state.space.entries}
        )

    return _sampler(model, f"of SGD from {start}", draw)


def chain_step(model: Model | str) -> Sampler:
    """The increments of one step of the chain.

    >>> from prtheory.claims import Context, SameLaw, sgd_step
    >>> steps = [chain_step("linear"), sgd_step("linear")]
    >>> bool(SameLaw(steps, [{"s": "1/2", "d": 4}]).check(Context("quick")))
    True
    """
    model = as_model(model)

    def draw(rng: np.random.Generator, n: int, d: int, **values: Any) -> Array:
        state = State.of(model.space, values)
        before, after = state.values, reference.step(model, state.repeated(n), int(d), rng).values
        return _rows(
            state, d, {name: d * (after[name] - before[name]) for name in state.space.names}
        )

    return _sampler(model, f"of {chain_name(model.space)}", draw)


def _rows(state: State, d: int, increments: Mapping[str, Array]) -> Array:
    """On a grid, so that an increment that is constant has one value in both samplers."""
    space, rows = state.space, []
    norms = dict(zip(space.p, np.linalg.norm(state.factor, axis=1), strict=True))
    for name, _, a, b in moving(space):
        grid = _GRID * d * norms[a] * norms.get(b, 1)
        rows.append(grid * np.round(increments[name] / grid) if grid else increments[name])
    return np.array(rows)


def moving(space: StateSpace) -> list[Entry]:
    """The numbers of the state that a step can change."""
    return [entry for entry in space.entries if not (space.spherical and entry.a is entry.b)]


def chain_name(space: StateSpace) -> str:
    return "the two-number chain" if space.single else "the chain of the overlaps"


def _sampler(model: Model, words: str, draw: Callable[..., Array]) -> Sampler:
    space, words = model.space, words if model == AMPLITUDE else f"{words}, for {model}"
    if space.planar and not space.spherical:
        return Sampler(f"(α, β) {words}", rf"(\alpha, \beta) {latex_text(' ' + words)}", draw)
    text = f"the change of state in a step {words}"
    return Sampler(text, latex_text(text), draw)
