import gc
import os
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

# The tests fill every core, so BLAS's threads would only wait for each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """Dask leaves a thread behind, after which workers cannot fork and are slow to start."""
    items.sort(key=lambda item: "dask" in item.name)


def pytest_collection_finish():
    """As in a command's worker: trees and caches live long, so most collections are wasted."""
    gc.set_threshold(100_000)


@pytest.fixture(scope="session")
def paper_results(tmp_path_factory, worker_id):
    from tests.paper import Results

    base = tmp_path_factory.getbasetemp()
    return Results((base if worker_id == "master" else base.parent) / "paper")


@pytest.fixture(scope="session")
def paper_run(paper_results):
    """A quick run of the paper's suite. It takes over what the tests of its claims have found."""
    return paper_results.run()


@pytest.fixture
def cli(tmp_path):
    """Run `prtheory ARGS...` as a user would, in an empty folder."""

    def run(*args):
        command = [sys.executable, "-m", "prtheory", *map(str, args)]
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run
