"""Arb's precision belongs to the whole process, so threads take turns at it."""

from collections.abc import Callable
from functools import wraps
from threading import RLock
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
_TURN = RLock()


def exclusive(function: Callable[P, T]) -> Callable[P, T]:
    @wraps(function)
    def in_turn(*args: P.args, **options: P.kwargs) -> T:
        with _TURN:
            return function(*args, **options)

    return in_turn
