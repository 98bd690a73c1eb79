"""Child processes that can always be stopped, and that never outlive their parent.

Only the system can stop a long call into FLINT or BLAS, which does not return to the interpreter.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any


def can_fork() -> bool:
    """A fork starts at once, with all that is loaded. It is safe while no other thread runs."""
    return sys.platform == "linux" and threading.active_count() == 1


class Child:
    """Runs `function(connection)` in a process, whose other end is `self.connection`.

    With `group`, it leads a process group, and whatever it starts ends with it.
    """

    def __init__(self, function: Callable[[Connection], None], *, group: bool = False) -> None:
        self.connection, theirs = multiprocessing.Pipe()
        lifeline, self._lifeline = multiprocessing.Pipe(duplex=False)
        self._group = group and sys.platform != "win32"
        context: Any
        if can_fork():
            context, ours = multiprocessing.get_context("fork"), [self.connection, self._lifeline]
        else:  # Unlike the standard library, loky does not run the user's script a second time.
            from joblib.externals.loky.backend import get_context

            context, ours = get_context("loky"), []
        # A daemon, such as a Dask worker, is denied children lest it orphan them. Ours die with it.
        multiprocessing.current_process().daemon = False
        arguments = function, theirs, lifeline, ours, self._group
        self.process = context.Process(target=_live, args=arguments, daemon=True)
        self.process.start()
        theirs.close()
        lifeline.close()

    def kill(self) -> None:
        if self._group:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
        if self.process.is_alive():
            os.kill(self.process.pid, signal.SIGTERM if sys.platform == "win32" else signal.SIGKILL)
        self.process.join()
        self.connection.close()
        self._lifeline.close()


def _live(
    function: Callable[[Connection], None],
    connection: Connection,
    lifeline: Connection,
    parents_ends: list[Connection],
    group: bool,
) -> None:
    for end in parents_ends:
        end.close()
    if group:
        os.setpgid(0, 0)
    _die_with(lifeline, -os.getpid() if group else os.getpid())
    multiprocessing.current_process().daemon = False
    # Trees and caches live long, so most garbage collections are wasted, and the full ones most.
    gc.set_threshold(10_000, 10, 100)
    function(connection)


def _die_with(lifeline: Connection, target: int) -> None:
    """Kill a process, or a group if `target` is negative, once the pipe's other end is closed."""

    def die() -> None:
        wait([lifeline])
        os.kill(target, signal.SIGTERM if sys.platform == "win32" else signal.SIGKILL)

    if sys.platform == "linux":  # The kernel sends the signal, whatever the interpreter is doing.
        import fcntl

        fcntl.fcntl(lifeline, fcntl.F_SETOWN, target)
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
        if lifeline.poll():
            die()
    else:
        threading.Thread(target=die, daemon=True).start()
