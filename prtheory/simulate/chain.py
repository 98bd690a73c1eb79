"""Many runs of the two-number chain, which has the law of SGD at O(1) a step."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import InputError
from ..formula import Expr, evaluate, formula
from ..formula.tokens import plain_name
from ..model import AMPLITUDE, Model, as_model
from ..model.symmetry import symmetry_of
from ..workers import workers
from .compiled.kernel import STATUS, STEPS, Chain, new_batch
from .compiled.lanes import WIDTH
from .results import Path, Runs
from .rule import Until, read_rule, whole_part
from .sgd import Array
from .state import MAX_START, Start, State, Status, as_state

MAX_DIMENSION, MAX_RUNS, MAX_STEPS = 10**12, 10**6, 10**15
PATH_POINTS = 400
_ROUND = 10**8  # The steps, over all its runs, that a worker takes before it reports back.


def simulate(
    model: Model | str = AMPLITUDE,
    *,
    d: int,
    runs: int,
    start: Start = (1, 0),
    until: Until = 0.2,
    max_steps: int | str | Expr | None = None,
    guides: Mapping[str, Array] | None = None,
    paths: int = 0,
    seed: int | np.random.SeedSequence = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int], None] | None = None,
) -> Runs:
    """Run the chain from `start` until it meets a stopping rule, diverges, or takes `max_steps`.

    The model may be text: a name, or a gradient. Ψ is ‖x − x*‖², or the squared distance to the
    nearer of ±x* if the model cannot tell them apart.

    `start` is (r², s), or a `State` with an entry for each run, such as another result's `final`.
    `until` is a level of Ψ, or relations that must all hold, in r, r2, s, t, Psi, d, the step k and
    the names of `guides`, which are arrays with a value for each step. With `until=[]` every run
    takes `max_steps`. The first `paths` runs keep a thinned path. `progress` is told how many more
    runs have ended. Run i depends on the seed and on i, and not on `runs` or on the workers.
    """
    d, runs = _whole("dimension", d, 2, MAX_DIMENSION), _whole("number of runs", runs, 1, MAX_RUNS)
    paths = min(_whole("number of paths", paths, 0, 1000), runs)
    model, start = as_model(model), as_state(start)
    guides = {plain_name(name): guide for name, guide in (guides or {}).items()}
    rule = read_rule(until, d, guides)
    _check(model, start, runs)
    start = replace(start, symmetry=symmetry_of(model))
    if max_steps is None:
        max_steps = _patience(model, d, start)
    elif isinstance(max_steps, str | Expr):
        max_steps = whole_part(formula(max_steps).subs(d=d))
    max_steps = _whole("step limit", max_steps, 0, MAX_STEPS)
    if any(len(guide) <= max_steps for guide in guides.values()):
        raise InputError(f"A guide is too short. Give a value for each step from 0 to {max_steps}.")
    if not isinstance(seed, np.random.SeedSequence):
        seed = np.random.SeedSequence(_whole("seed", seed, 0, math.inf))

    # A start may lie exactly on the rule's boundary, where rounding must not decide.
    at_start = [start.meets(part.subs(d=d)) for part in rule]
    guides = {name: guide[: max_steps + 1] for name, guide in guides.items()}
    tested_from = 0 if None in at_start else 1
    chain = Chain(model, d, rule, guides, symmetry=start.symmetry, tested_from=tested_from)
    batch = new_batch(start, runs, seed)
    if rule and all(at_start):
        batch[STATUS] = Status.FINISHED
    watched = batch[:, :paths].copy()
    with _pool(jobs, scheduler) as (share, size):
        step, live = 0, np.arange(runs)
        while live.size:
            blocks = -(-live.size // WIDTH)
            parts = np.array_split(live, min(size, blocks))
            last = min(step + _ROUND // (WIDTH * -(-blocks // len(parts))), max_steps)
            tasks = [(batch.take(part, axis=1), step, last) for part in parts]
            batch[:, live] = np.hstack(share(chain.advance, tasks))
            going = live[(batch[STATUS, live] == Status.CENSORED) & (last < max_steps)]
            if progress:
                progress(live.size - going.size)
            step, live = last, going
    steps, status = batch[STEPS].astype(np.int64), batch[STATUS].astype(np.int8)
    kept = _replayed(chain, watched, int(steps[:paths].max())) if paths else ()
    return Runs(model, d, rule, max_steps, steps, status, chain.state_of(batch), kept)


@contextmanager
def _pool(jobs: int | None, scheduler: str | None) -> Iterator[tuple[Callable[..., Any], int]]:
    """A function that shares out calls, and the number of workers. Local workers are threads."""
    from joblib import Parallel, delayed, effective_n_jobs

    if jobs == 1 and scheduler is None:
        yield (lambda function, tasks: [function(*task) for task in tasks]), 1
        return
    with workers(jobs, scheduler):
        size = effective_n_jobs(jobs or -1)
        with Parallel(size, backend=None if scheduler else "threading", batch_size=1) as pool:
            yield (lambda function, tasks: pool(delayed(function)(*task) for task in tasks)), size


def _replayed(chain: Chain, batch: Array, length: int) -> tuple[Path, ...]:
    """The same runs once more. Now that their length is known, even thinning is simple."""
    stops = np.unique(np.linspace(0, length, PATH_POINTS).round()).astype(int).tolist()
    frames, step = [], 0
    for stop in stops:
        batch = chain.advance(batch, step, stop)
        frames.append(batch)
        step = stop
    found = []
    for run in np.transpose(frames, (2, 1, 0)):
        steps, new = np.unique(run[STEPS], return_index=True)
        found.append(Path(steps, chain.state_of(run[:, new])))
    return tuple(found)


def _whole(what: str, value: Any, least: int, most: float) -> int:
    if not isinstance(value, int | float | np.integer) or not least <= value <= most or value % 1:
        top = "up" if most == math.inf else f"to {most:,}"
        raise InputError(f"The {what} cannot be {value}. Give a whole number from {least} {top}.")
    return int(value)


def _check(model: Model, start: State, runs: int) -> None:
    model.design.require_finite()
    model.require_values()
    if not 0 < evaluate(model.eta) < math.inf:
        raise InputError(f"The step size eta is {model.eta}. Give a number above 0.")
    if np.size(start.s) not in (1, runs) or np.size(start.t) not in (1, runs):
        raise InputError(f"The starts do not match the {runs} runs. Give one, or one for each run.")
    if not np.all(start.r2 <= MAX_START * (1 + 1e-15)):
        raise InputError(f"A start has r² above {MAX_START:g}, or nan. Give smaller numbers.")


def _patience(model: Model, d: int, start: State) -> int:
    """A step limit that leaves the paper's model ample time for any level of Ψ down to 1e-20."""
    time = 150 + 4 * math.log(d) + 2 * math.log(max(np.max(start.r2), 1))
    return math.ceil(min(d * time / min(float(evaluate(model.eta)), 1), MAX_STEPS))
