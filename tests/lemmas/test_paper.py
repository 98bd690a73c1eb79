"""Each claim of the paper is a test with its own id: try `pytest -k drift`."""

import pytest

from prtheory.claims import load_suite
from prtheory.testing import lemma_tests

found = []
test_claim = lemma_tests(load_suite("paper"), on_result=found.append)


@pytest.fixture(autouse=True)
def shared_with_the_tests_of_the_report(paper_results):
    yield
    while found:
        paper_results.keep(found.pop())
