import pytest

from prtheory.claims import load_suite, verify


@pytest.fixture(scope="session")
def paper_run():
    return verify(load_suite(), "*", effort="quick")
