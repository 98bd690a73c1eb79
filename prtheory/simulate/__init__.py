"""Runs of SGD: the exact chain, literal SGD, and the limits for large d.

`simulate` loads on first use, so that importing literal SGD does not import the chain.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .chain import simulate

__all__ = ["simulate"]


def __getattr__(name: str) -> Any:
    if name != "simulate":
        raise AttributeError(name)
    from .chain import simulate

    return simulate
