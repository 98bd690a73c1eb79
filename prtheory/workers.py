"""Where parallel work runs: this machine's cores, or a Dask cluster."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

from .errors import InputError


def collect_rarely() -> None:
    """For our own processes. Trees and caches live long, so most garbage collections are wasted."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


@contextmanager
def workers(jobs: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Point joblib at `jobs` processes (all cores by default), or at a Dask scheduler."""
    from joblib import parallel_config

    if jobs is not None and jobs < 1:
        raise InputError(f"{jobs} jobs cannot do the work. Give 1 or more, or leave it out.")
    if scheduler is None:
        with parallel_config(
            backend="loky", n_jobs=jobs or -1, inner_max_num_threads=1, initializer=collect_rarely
        ):
            yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError('A scheduler needs Dask. In a clone, run pip install ".[dask]".') from None
    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler} ({error}). "
            "Check the address, or leave it out to use this machine."
        ) from None
    with client, parallel_config(backend="dask", n_jobs=jobs or -1):
        yield
