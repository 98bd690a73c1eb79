"""Workers: processes that run one task at a time, each within a time limit.

The precision of Arb and of mpmath belongs to the process, so tasks never share one.
"""

import io
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from enum import Enum, auto
from functools import partial
from math import inf
from multiprocessing.connection import Connection, wait
from time import monotonic
from typing import Any, TypeVar

import cloudpickle
from threadpoolctl import threadpool_limits

from .cluster import connect
from .errors import InputError
from .processes import Child, can_fork

T = TypeVar("T")
#: Work that yields whenever it waits for a worker, so that `interleave` can attend to the others.
Routine = Generator[Connection, None, T]

_START_SECONDS = 120  # for a worker to start and to import what its task needs
_THREAD_SETTINGS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
_IN_THIS_PROCESS = threading.RLock()
_RLOCK = type(threading.RLock())


class TaskTimedOut(Exception):
    """The task passed its own limit."""


class DeadlinePassed(Exception):
    """The time for all tasks is over."""


class WorkerDied(Exception):
    """The task ended its process."""


class _Receipt(Enum):
    BEGUN = auto()
    UNREADABLE = auto()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """A re-entrant lock travels as a new one. A union `a | b` of Hypothesis strategies has one."""

    def reducer_override(self, item: Any) -> Any:
        if isinstance(item, _RLOCK):
            return threading.RLock, ()
        return super().reducer_override(item)


def pickled(item: Any) -> bytes:
    file = io.BytesIO()
    _Pickler(file).dump(item)
    return file.getvalue()


class Worker:
    """A process that starts when it is first needed, and again after a task has ended it.

    No task runs past `deadline`, a time on the monotonic clock.
    """

    def __init__(self, deadline: float = inf) -> None:
        self.deadline = deadline
        self._child: Child | None = None

    def call(self, task: Callable[[], T], limit: float) -> Routine[T]:
        """The value of `task()`, which must not raise. After `limit` seconds the task is killed."""
        if monotonic() > self.deadline:
            raise DeadlinePassed
        try:
            if not (yield from self._send(task)):
                if not can_fork():
                    return _call_here(task)
                self.close()
                self._child = Child(partial(_serve, inherited=task), group=True)
            value: T = yield from self._receive(limit)
        except BaseException:
            self.close()
            raise
        return value

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            child.kill()

    def _send(self, task: Callable[[], Any]) -> Routine[bool]:
        """False if the task holds something that cannot travel, such as an open file."""
        try:
            packed = pickled(task)
        except Exception:  # An object may refuse with any error.
            return False
        if self._child is None or not self._child.process.is_alive():
            self.close()
            self._child = Child(_serve, group=True)
        with suppress(ConnectionError):  # Receiving finds out that it has died.
            self._child.connection.send_bytes(packed)
        receipt = yield from self._receive(_START_SECONDS)
        return receipt is _Receipt.BEGUN

    def _receive(self, limit: float) -> Routine[Any]:
        assert self._child
        connection, end = self._child.connection, monotonic() + limit
        while not connection.poll():
            if not self._child.process.is_alive() and not connection.poll():
                raise WorkerDied
            if monotonic() > self.deadline:
                raise DeadlinePassed
            if monotonic() > end:
                raise TaskTimedOut
            yield connection
        try:
            return connection.recv()
        except (EOFError, OSError):
            raise WorkerDied from None


def interleave(routines: Sequence[Routine[None]], watch: Callable[[], None] = lambda: None) -> None:
    """Run routines to their ends, side by side. `watch` is called often, and may raise to stop."""
    with ExitStack() as stack:
        for routine in routines:
            stack.enter_context(closing(routine))
        while True:
            watch()
            waiting = {connection: each for each in routines if (connection := next(each, None))}
            if not waiting:
                return
            wait(list(waiting), timeout=0.1)
            routines = list(waiting.values())


def count(jobs: int | None) -> int:
    """How many workers to use: `jobs`, or one for each core."""
    from joblib import cpu_count

    if jobs is not None and jobs < 1:
        raise InputError(f"{jobs} jobs cannot do the work. Give 1 or more, or leave it out.")
    return jobs or int(cpu_count())


@contextmanager
def workers(jobs: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Point joblib at threads or at a Dask cluster, for floating-point work that always ends."""
    from joblib import parallel_config

    size = count(jobs)
    if scheduler is None:
        with parallel_config(backend="threading", n_jobs=size):
            yield
        return
    with connect(scheduler) as client, parallel_config("dask", client=client, n_jobs=jobs or -1):
        yield


def _call_here(task: Callable[[], T]) -> T:
    """Run a task in this process, where nothing can stop it. Threads take turns."""
    with _IN_THIS_PROCESS, threadpool_limits(1):
        return task()


def _serve(connection: Connection, inherited: Callable[[], Any] | None = None) -> None:
    def answer(task: Callable[[], Any]) -> None:
        value = task()
        for stream in (sys.stdout, sys.stderr):
            with suppress(AttributeError, OSError, ValueError):  # It may be absent, or closed.
                stream.flush()
        connection.send(value)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    # BLAS sums in another order on more threads. The settings are for libraries that load later.
    os.environ.update(dict.fromkeys(_THREAD_SETTINGS, "1"))
    threadpool_limits(1)
    if inherited:
        answer(inherited)
    with suppress(EOFError, ConnectionError):
        while True:
            packed = connection.recv_bytes()
            try:
                task = cloudpickle.loads(packed)
            except Exception:
                connection.send(_Receipt.UNREADABLE)
            else:
                connection.send(_Receipt.BEGUN)
                answer(task)
