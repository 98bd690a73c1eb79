"""Reaching a Dask cluster."""

from typing import Any

from .errors import InputError


def connect(scheduler: str) -> Any:
    """A Dask client, to be used in a `with` statement."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError('A scheduler needs Dask. In a clone, run pip install ".[dask]".') from None
    try:
        return Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler} ({error}). "
            "Check the address, or leave it out to use this machine."
        ) from None
