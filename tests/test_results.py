"""A result is true only if it is good news, so that `assert verify(...)` can fail."""

import numpy as np
import pytest

from prtheory.claims import AtCases, Claim, Context, Suite, verify
from prtheory.solver import solve


@pytest.mark.parametrize(("most", "good"), [(2, True), (1, False)])
def test_evidence_results_and_runs(most, good):
    claim = Claim("a", statement=AtCases(f"n <= {most}", [{"n": 2}]), mutants=[{most: 0}])
    run = verify(Suite("One claim", [claim]), jobs=1)
    assert [bool(x) for x in (claim.statement.check(Context()), run["a"], run)] == [good] * 3


@pytest.mark.parametrize(("rows", "good"), [(80, True), (12, False)])
def test_solutions(rows, good):
    A = np.random.default_rng(0).normal(size=(rows, 10))
    assert bool(solve(A, abs(A @ np.arange(10)))) == good
