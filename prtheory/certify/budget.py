"""How much a search may spend."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from math import inf
from time import monotonic
from types import FrameType
from typing import TypeVar

from ..errors import InputError

T = TypeVar("T")

_LATEST = ContextVar("latest", default=inf)
_TICK = 0.03  # seconds between the rings of the alarm, once the time is up
_STOPPABLE = ("prtheory", "sympy", "fractions")  # the packages whose code the alarm may stop


class OutOfTime(Exception):
    """The time limit has passed."""


@contextmanager
def ending_by(deadline: float) -> Iterator[None]:
    """Inside, every search gives up at this time on the monotonic clock, if not before."""
    token = _LATEST.set(deadline)
    try:
        yield
    finally:
        _LATEST.reset(token)


def deadline_in(seconds: float | None) -> float:
    """That far ahead on the monotonic clock, but no later than `ending_by` allows."""
    if seconds is not None and not seconds > 0:
        raise InputError(f"A time limit of {seconds} s leaves no time. Give a positive number.")
    return min(monotonic() + (seconds or inf), _LATEST.get())


def by_deadline(deadline: float, work: Callable[[], T]) -> T:
    """Do some work, or raise `OutOfTime`, also in the middle of a step that counts no boxes.

    An alarm does that, where the system has one and the program has no use for it. It waits for a
    call into a library to return.
    """
    with ending_by(min(deadline, _LATEST.get())):
        left = _LATEST.get() - monotonic()
        if left > 1e6 or not _alarm_is_free():
            return work()
        # Python prints what is raised in a finaliser, and drops it. The next ring makes up for it.
        report = sys.unraisablehook
        sys.unraisablehook = lambda lost: None if lost.exc_type is OutOfTime else report(lost)
        signal.signal(signal.SIGALRM, _interrupt)
        try:
            signal.setitimer(signal.ITIMER_REAL, max(left, 0) + _TICK, _TICK)
            return work()
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            sys.unraisablehook = report


def _alarm_is_free() -> bool:
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        return False
    unset = not any(signal.getitimer(signal.ITIMER_REAL))
    return unset and signal.getsignal(signal.SIGALRM) == signal.SIG_DFL


def _interrupt(_: int, frame: FrameType | None) -> None:
    """Stop work that is late, but never halfway through an import or a library's clean-up."""
    if monotonic() <= _LATEST.get():
        return
    callers = []
    while frame is not None and frame.f_code is not by_deadline.__code__:
        callers.append(frame.f_globals.get("__name__", "").partition(".")[0])
        frame = frame.f_back
    if callers and callers[0] in _STOPPABLE and "importlib" not in callers:
        raise OutOfTime


@dataclass
class Budget:
    """Counts boxes, so that the outcome does not depend on the machine unless a time is set."""

    deadline: float = inf
    used: int = 0

    def spend(self, boxes: int = 1) -> None:
        self.used += boxes
        if monotonic() > min(self.deadline, _LATEST.get()):
            raise OutOfTime

    @property
    def seconds_left(self) -> float:
        return max(min(self.deadline, _LATEST.get()) - monotonic(), 0)

    def share(self, limit: int, part: float) -> int:
        """A limit that leaves the rest of what remains for other ideas."""
        return self.used + int((limit - self.used) * part)
