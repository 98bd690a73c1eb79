from prtheory.claims import load_suite
from prtheory.testing import lemma_tests

test_claim = lemma_tests(load_suite("literature"))
