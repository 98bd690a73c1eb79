"""The suite beside this file under pytest: one test for each claim."""

from pathlib import Path

from prtheory.claims import load_suite
from prtheory.testing import lemma_tests

test_lemma = lemma_tests(load_suite(Path(__file__).with_name("cantelli.py")))
