"""What all commands print and return in the same way."""

import atexit
import io
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from time import monotonic
from typing import Any, TextIO

from ..plain import plain
from .supervisor import tell


class Exit(IntEnum):
    YES = 0
    NO = 1
    BAD_INPUT = 2
    UNDECIDED = 3


def status_of(verdict: str) -> Exit:
    return {"proved": Exit.YES, "unknown": Exit.UNDECIDED}.get(verdict, Exit.NO)


class _Stream(io.TextIOWrapper):
    """Spells out control codes and what the encoding lacks. It goes on if its reader has left."""

    def write(self, text: str) -> int:
        self.write_styled(plain(text))
        return len(text)

    def write_styled(self, text: str) -> None:
        try:
            super().write(text)
            self.flush()
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())


def guard_streams() -> None:
    """From here on, whatever is printed is plain text, and printing it cannot fail."""
    sys.stdout, sys.stderr = _guarded(sys.stdout), _guarded(sys.stderr)


def _guarded(stream: TextIO | None) -> TextIO:
    if stream is None:  # It was closed before we began.
        return _Stream(open(os.devnull, "wb"), "utf-8", "backslashreplace")
    if not isinstance(stream, io.TextIOWrapper) or isinstance(stream, _Stream):
        return stream
    stream.reconfigure(errors="backslashreplace")
    guarded = _Stream(stream.buffer, stream.encoding, stream.errors)
    atexit.register(guarded.flush)  # This also keeps it, and so its buffer, open to the end.
    return guarded


def print_rich(page: Any) -> None:
    """Print for a terminal, or for a file at a width that seldom wraps. Colours get through."""
    from rich.console import Console

    console = Console(width=None if sys.stdout.isatty() else 200)
    with console.capture() as captured:
        console.print(page)
    write = sys.stdout.write_styled if isinstance(sys.stdout, _Stream) else sys.stdout.write
    write("".join(line.rstrip() + "\n" for line in captured.get().splitlines()))


def print_json(data: dict[str, Any]) -> None:
    """Give the command's JSON object. JSON has no inf or nan, so they become null."""
    finite = json.loads(json.dumps(data), parse_constant=lambda _: None)
    if not tell(answer=finite):
        print(json.dumps(finite))


@contextmanager
def progress_bar(description: str, total: int) -> Iterator[Callable[[int], None]]:
    """A bar on standard error, if that is a terminal. Yields the function that advances it."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = [*Progress.get_default_columns()[:2], MofNCompleteColumn(), TimeElapsedColumn()]
    with Progress(
        *columns,
        console=Console(file=sys.__stderr__),
        transient=True,
        auto_refresh=False,  # That would take a thread, beside which workers start slowly.
        redirect_stdout=False,
        redirect_stderr=False,
    ) as bar:
        task = bar.add_task(description, total=total)
        yield lambda done: bar.update(task, advance=done, refresh=True)


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """Yields a function that shows news on standard error.

    A terminal gets one line that is rewritten. A file gets a line every ten seconds.
    """
    began = told = monotonic()
    terminal = sys.__stderr__ if sys.stderr.isatty() else None

    def show(news: str) -> None:
        nonlocal told
        line = f"{monotonic() - began:3.0f} s  {news}"
        if terminal:
            print(f"\r\033[K{line[:79]}", end="", file=terminal, flush=True)
        elif monotonic() > told + 10:
            print(line, file=sys.stderr)
            told = monotonic()

    try:
        yield show
    finally:
        if terminal:
            print("\r\033[K", end="", file=terminal, flush=True)
