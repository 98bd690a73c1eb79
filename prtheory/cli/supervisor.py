"""A command works in a child process, and its parent keeps the time and prints its JSON.

So the command ends on time, and with one JSON object, whatever its work does or prints.
"""

import signal
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from math import inf
from multiprocessing.connection import Connection
from time import monotonic
from typing import Any

from ..processes import Child

_UNWINDING = 1.5  # The seconds that a command gets to clean up, before it is killed.
_HASTE = 0.05  # The same for one that is late, and has at most a small draft to remove.
_ENDINGS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]
_supervisor: Connection | None = None


@dataclass
class Progress:
    """What the supervisor knows of a command."""

    seconds: float = inf  #: it is stopped this long after it says so
    when_late: dict[str, Any] = field(default_factory=dict)  #: its JSON if that happens
    answer: dict[str, Any] = field(default_factory=dict)  #: its JSON so far
    status: int | None = None  #: None unless it came to an end of its own
    late: bool = False
    tidies: bool = True  #: whether it needs time to clean up, even if it is late
    signal: int | None = None  #: the signal that ended it from outside


def tell(**news: Any) -> bool:
    """Set fields of the supervisor's `Progress`. False if this command has no supervisor."""
    if _supervisor is not None:
        _supervisor.send(news)
    return _supervisor is not None


def supervise(command: Callable[[], int]) -> Progress:
    """Run a command until it returns its status, runs out of time, dies, or a signal comes."""
    progress = Progress()

    def note(number: int, _: object) -> None:
        progress.signal = number

    child = Child(partial(_work, command))
    _on_ending(note)
    try:
        _follow(child, progress)
        if progress.status is None and (progress.late or progress.signal):
            child.process.terminate()
        child.process.join(_HASTE if progress.late and not progress.tidies else _UNWINDING)
    finally:
        child.kill()
    return progress


def _follow(child: Child, progress: Progress) -> None:
    deadline = inf
    while progress.status is None and progress.signal is None and not progress.late:
        if child.connection.poll(0.02):
            try:
                news = child.connection.recv()
            except (EOFError, OSError):
                return
            if "seconds" in news:
                deadline = monotonic() + news["seconds"]
            progress.answer |= news.pop("answer", {})
            vars(progress).update(news)
        elif monotonic() > deadline:
            progress.late = True
        elif not child.process.is_alive() and not child.connection.poll():
            return


def _work(command: Callable[[], int], connection: Connection) -> None:
    global _supervisor
    _supervisor = connection

    def unwind(*_: object) -> None:
        _on_ending(lambda *_: None)  # A second signal must not break off the cleaning up.
        raise KeyboardInterrupt

    with suppress(KeyboardInterrupt):
        _on_ending(unwind)
        tell(status=command())


def _on_ending(handler: Callable[[int, Any], None]) -> None:
    for number in _ENDINGS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, handler)
