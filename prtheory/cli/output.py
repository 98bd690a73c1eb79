"""What all commands print and return in the same way."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import Any


class Exit(IntEnum):
    YES = 0
    NO = 1
    BAD_INPUT = 2
    UNDECIDED = 3


def status_of(verdict: str) -> Exit:
    return {"proved": Exit.YES, "unknown": Exit.UNDECIDED}.get(verdict, Exit.NO)


def print_rich(page: Any) -> None:
    """Print for a terminal, or for a file at a width that seldom wraps."""
    from rich.console import Console

    Console(width=None if sys.stdout.isatty() else 120).print(page)


def print_json(data: dict[str, Any]) -> None:
    print(json.dumps(data, allow_nan=False))


@contextmanager
def progress_bar(description: str, total: int) -> Iterator[Callable[[int], None]]:
    """A bar on standard error, if that is a terminal. Yields the function that advances it."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = [*Progress.get_default_columns()[:2], MofNCompleteColumn(), TimeElapsedColumn()]
    quiet = not sys.stderr.isatty()
    with Progress(*columns, console=Console(stderr=True), transient=True, disable=quiet) as bar:
        task = bar.add_task(description, total=total)
        yield lambda done: bar.advance(task, done)
