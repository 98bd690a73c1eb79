"""Claims as pytest tests: `test_lemma = lemma_tests(SUITE)` in any test file."""

from collections.abc import Callable

import pytest

from .claims import Suite, verify
from .claims.evidence import Effort


def lemma_tests(suite: Suite, *, effort: Effort = "quick", seed: int = 0) -> Callable[[str], None]:
    """A test function with one case for each claim, named by the claim's id.

    A case passes if the outcome is as expected and every mutant is refuted. An unchecked claim is
    skipped, with its reason.
    """

    @pytest.mark.parametrize("claim", [claim.id for claim in suite.claims])
    def test(claim: str) -> None:
        result = verify(suite, claim, effort=effort, seed=seed, jobs=1)[claim]
        evidence = result.evidence
        if result.outcome != result.expected:
            found = f"{result.outcome}, expected {result.expected}. {evidence.summary}"
            pytest.fail(f"{claim}: {found} {evidence.witness or ''}", pytrace=False)
        for mutant in result.mutants.results:
            if mutant.outcome != "refuted":
                found = f"{mutant.outcome}. {mutant.summary}"
                pytest.fail(
                    f"{claim}: the mutant `{mutant.description}` survived: {found}", pytrace=False
                )
        if result.outcome == "unchecked":
            pytest.skip(evidence.summary)

    return test
