"""Runs are shared among workers in short rounds, so that Ctrl-C is prompt and memory bounded."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from ..workers import workers
from .compiled.engine import STATUS, STEPS, Engine
from .results import Path
from .sgd import Array
from .state import State, Status

PATH_POINTS = 400
_ROUND = 10**8  # What a worker does before it reports back, in steps of the paper's chain.
_TABLE = 2**21  # The numbers that the runs in hand may keep, unless each worker needs more.


class Pool(NamedTuple):
    share: Callable[..., Any]  #: calls a function with each of a list of arguments
    size: int


@contextmanager
def pool_of(jobs: int | None, scheduler: str | None) -> Iterator[Pool]:
    """Local workers are threads."""
    if jobs == 1 and scheduler is None:
        yield Pool(lambda function, tasks: [function(*task) for task in tasks], 1)
        return
    from joblib import Parallel, delayed, effective_n_jobs

    with workers(jobs, scheduler):
        size = effective_n_jobs(jobs or -1)
        with Parallel(size, backend=None if scheduler else "threading", batch_size=1) as parallel:

            def share(function: Callable[..., Any], tasks: list[tuple[Any, ...]]) -> Any:
                if len(tasks) == 1 and scheduler is None:  # A thread would only add its delay.
                    return [function(*tasks[0])]
                return parallel(delayed(function)(*task) for task in tasks)

            yield Pool(share, size)


def run_all(
    engine: Engine,
    starts: State,
    seed: np.random.SeedSequence,
    max_steps: int,
    pool: Pool,
    progress: Callable[[int], None] | None,
) -> Array:
    """The head of each run's row in the engine's table, once it has ended."""
    ended = np.empty((len(starts.factor), engine.head))
    for runs, table in _tables(engine, starts, seed, pool.size):
        step, live = 0, np.arange(len(runs))
        while live.size:
            width = engine.width(math.ceil(live.size / pool.size), step)
            blocks = math.ceil(live.size / width)
            parts = np.array_split(live, min(pool.size, blocks))
            lanes = width * math.ceil(blocks / len(parts))
            last = min(
                step + math.ceil(_ROUND / (max(lanes, engine.step.width) * engine.step.cost)),
                max_steps,
            )
            tasks = [(table[part], step, last) for part in parts]
            table[live] = np.vstack(pool.share(engine.advance, tasks))
            going = live[(table[live, STATUS] == Status.CENSORED) & (last < max_steps)]
            if progress:
                progress(live.size - going.size)
            step, live = last, going
        ended[runs.start : runs.stop] = table[:, : engine.head]
    return ended


def replayed(
    engine: Engine, starts: State, seed: np.random.SeedSequence, length: int
) -> tuple[Path, ...]:
    """The same runs once more. Now that their length is known, even thinning is simple."""
    stops = np.unique(np.linspace(0, length, PATH_POINTS).round()).astype(int).tolist()
    found = []
    for _, table in _tables(engine, starts, seed, 1):
        frames, step = [], 0
        for stop in stops:
            table, step = engine.advance(table, step, stop), stop
            frames.append(table[:, : engine.head].copy())
        for run in np.swapaxes(frames, 0, 1):
            steps, new = np.unique(run[:, STEPS], return_index=True)
            found.append(Path(steps, engine.state_of(run[new], starts)))
    return tuple(found)


def _tables(
    engine: Engine, starts: State, seed: np.random.SeedSequence, workers: int
) -> Iterator[tuple[range, Array]]:
    """The runs in groups that fit in memory, and for which one step fits in a round."""
    step, count = engine.step, len(starts.factor)
    most = min(_TABLE // (engine.head + step.size), int(workers * _ROUND / step.cost))
    size = max(most, workers * step.width)
    for first in range(0, count, size):
        runs = range(first, min(first + size, count))
        yield runs, engine.table(starts[runs.start : runs.stop], runs, seed)
