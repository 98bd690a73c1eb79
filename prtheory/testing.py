"""Claims as pytest tests: `test_lemma = lemma_tests(SUITE)` in any test file."""

from collections.abc import Callable

import pytest

from .claims import Result, Suite
from .claims.evidence import Effort
from .claims.running.runner import checker_for
from .plain import plain
from .workers import Routine, Worker, interleave


def lemma_tests(
    suite: Suite,
    *,
    effort: Effort = "quick",
    seed: int = 0,
    check_timeout: float | None = None,
    on_result: Callable[[Result], object] = lambda _: None,
) -> Callable[[str], None]:
    """A test function with one case for each claim, named by the claim's id.

    A case passes if the outcome is as expected and every mutant is refuted. An unchecked claim is
    skipped, with its reason. `on_result` is given each result, and the other options are those
    of `verify`.

    >>> from prtheory.claims import Claim, Inequality, Suite
    >>> square = Inequality("x^2 <= x", on={"x": (0, 1)})
    >>> claim = Claim("square", statement=square, mutants=[{"on": {"x": (0, 2)}}])
    >>> test_lemma = lemma_tests(Suite("Squares", [claim]))
    >>> test_lemma("square")  # pytest makes this call for each claim
    """
    checker = checker_for(suite, effort, seed, check_timeout)
    worker = Worker()  # One for all the cases, which share its derivations and compiled chains.

    def check(claim: str) -> Routine[None]:
        result = yield from checker.check(suite[claim], worker)
        on_result(result)
        _judge(result)

    @pytest.mark.parametrize("claim", [claim.id for claim in suite.claims])
    def test(claim: str) -> None:
        interleave([check(claim)])

    return test


def _judge(result: Result) -> None:
    evidence = result.evidence
    if result.outcome != result.expected:
        found = f"{result.outcome}, expected {result.expected}. {evidence.summary}"
        pytest.fail(plain(f"{result.id}: {found} {evidence.witness or ''}"), pytrace=False)
    for mutant in result.mutants.results:
        if mutant.outcome != "refuted":
            found = f"the mutant `{mutant.description}` {mutant.fate}. {mutant.summary}"
            pytest.fail(plain(f"{result.id}: {found}"), pytrace=False)
    if result.outcome == "unchecked":
        pytest.skip(plain(evidence.summary))
