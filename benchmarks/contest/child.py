"""Running a function in a process of its own, which can be ended and whose caches end with it."""

import multiprocessing
from collections.abc import Callable
from typing import Any

CONTEXT = multiprocessing.get_context("fork")


def in_child(function: Callable[[], Any], seconds: float) -> Any:
    """What the function returns. Raises TimeoutError if it is late, and EOFError if it fails."""
    receiver, sender = CONTEXT.Pipe(duplex=False)
    child = CONTEXT.Process(target=lambda: sender.send(function()))
    child.start()
    sender.close()
    try:
        if not receiver.poll(seconds):
            raise TimeoutError
        return receiver.recv()
    finally:
        child.kill()
        child.join()
        receiver.close()
