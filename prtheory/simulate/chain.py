"""Many runs of SGD: by the exact chain at O(1) a step, or literally where there is no chain."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import InputError
from ..formula import Expr, evaluate, formula
from ..formula.tokens import plain_name
from ..model import AMPLITUDE, Model, as_model
from ..model.signs import for_doubles
from ..model.symmetry import symmetry_of
from .compiled.chain_step import ChainStep
from .compiled.engine import STATUS, STEPS, Engine
from .compiled.sgd_step import SgdStep
from .compiled.stopping import Stopping
from .results import Runs
from .rounds import pool_of, replayed, run_all
from .rule import Until, read_rule, whole_part
from .sgd import Array
from .starts import AnyStart, starts_of
from .state import State
from .twins import with_twins_tied

MAX_DIMENSION, MAX_RUNS, MAX_STEPS, MAX_PATHS = 10**12, 10**6, 10**15, 1000


def simulate(
    model: Model | str = AMPLITUDE,
    *,
    d: int,
    runs: int,
    start: AnyStart = None,
    until: Until = 0.2,
    max_steps: int | str | Expr | None = None,
    guides: Mapping[str, Array] | None = None,
    paths: int = 0,
    seed: int | np.random.SeedSequence = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int], None] | None = None,
) -> Runs:
    """Run SGD from `start` until it meets a stopping rule, diverges, or takes `max_steps`.

    The model may be text: a name, or a gradient. Ψ is its error, up to its own symmetry.

    `start` is (r², s), or values by name such as {"s11": "1/sqrt(d)"}, or "random", or a `State`
    with an entry for each run, such as another result's `final`. Unless it says otherwise, norms
    are 1 and overlaps 0. `until` is a level of Ψ, or relations that must all hold, in the names of
    the state, Psi, d, the step k and the names of `guides`, which are arrays with a value for each
    step. With `until=[]` every run takes `max_steps`. The first `paths` runs keep a thinned path.
    `progress` is told how many more runs have ended. Run i depends on the seed and on i, and not on
    `runs` or on the workers.

    >>> runs = simulate(d=100, runs=200, until=0.2)
    >>> runs
    Runs(d=100: 0 censored, 200 finished, 0 diverged)
    >>> 500 < runs.quantile(0.5).value < 1500  # the median number of steps
    True
    """
    d, runs = _whole("dimension", d, 2, MAX_DIMENSION), _whole("number of runs", runs, 1, MAX_RUNS)
    paths = min(_whole("number of paths", paths, 0, MAX_PATHS), runs)
    if not isinstance(seed, np.random.SeedSequence):
        seed = np.random.SeedSequence(_whole("seed", seed, 0, math.inf))
    model = as_model(model)
    _require_numbers(model, d)
    starts = starts_of(start, model.space, d, runs, seed)
    tied = with_twins_tied(for_doubles(model), starts)
    step = ChainStep.of(tied, d) if model.design.invariant else SgdStep.of(tied, d)
    starts = replace(starts, symmetry=symmetry_of(model))
    guides = {plain_name(name): guide for name, guide in (guides or {}).items()}
    rule = read_rule(until, model.space, d, guides)
    stopping = Stopping.of(rule, model.space, starts.symmetry, d, tuple(guides))
    max_steps = _step_limit(max_steps, model, d, starts)
    if any(len(guide) <= max_steps for guide in guides.values()):
        raise InputError(f"A guide is too short. Give a value for each step from 0 to {max_steps}.")
    guides = {name: guide[: max_steps + 1] for name, guide in guides.items()}

    # A start may lie exactly on the rule's boundary, where rounding must not decide.
    at_start = [starts.meets(part.subs(d=d)) for part in rule]
    met_at_start = None if None in at_start else bool(rule) and all(at_start)
    engine = Engine(step, stopping, guides, met_at_start, stride=max(256, d // 2))
    if runs == 1 and jobs is None:  # There is nothing to share.
        jobs = 1
    with pool_of(jobs, scheduler) as pool:
        ended = run_all(engine, starts, seed, max_steps, pool, progress)
    steps, status = ended[:, STEPS].astype(np.int64), ended[:, STATUS].astype(np.int8)
    kept = replayed(engine, starts[:paths], seed, int(steps[:paths].max())) if paths else ()
    final = engine.state_of(ended, starts)
    return Runs(model, d, rule, max_steps, steps, status, final, kept)


def _whole(what: str, value: Any, least: int, most: float) -> int:
    if not isinstance(value, int | float | np.integer) or not least <= value <= most or value % 1:
        top = "up" if most == math.inf else f"to {most:,}"
        raise InputError(f"The {what} cannot be {value}. Give a whole number from {least} {top}.")
    return int(value)


def _require_numbers(model: Model, d: int) -> None:
    model.design.require_finite()
    model.require_values()
    if not 0 < evaluate(model.eta, d=d) < math.inf:
        raise InputError(f"The step size eta is {model.eta}. Give a number above 0.")
    if not math.isfinite(evaluate(model.update.decay, d=d)):
        raise InputError(f"The decay is {model.update.decay}. Give a finite number.")


def _step_limit(given: int | str | Expr | None, model: Model, d: int, starts: State) -> int:
    if given is None:
        return _patience(model, d, starts)
    if isinstance(given, str | Expr):
        given = whole_part(formula(given).subs(d=d))
    return _whole("step limit", given, 0, MAX_STEPS)


def _patience(model: Model, d: int, starts: State) -> int:
    """A step limit that leaves the paper's model ample time for any level of Ψ down to 1e-20.

    Several vectors or signals get more, for their plateaus. A step size above 1 is counted on only
    as far as a batch can make it safe.
    """
    time = 150 + 4 * math.log(d) + 2 * math.log(max(np.max(starts.r2), 1))
    time *= model.space.vectors * model.space.signals
    pace = min(float(evaluate(model.eta, d=d)), model.update.batch, d)
    return math.ceil(min(d * time / pace, MAX_STEPS))
