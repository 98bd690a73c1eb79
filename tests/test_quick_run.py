"""What keeps a quick run of the paper's suite both whole and quick."""

from prtheory.verification.store import needs_a_search

from prtheory.claims import load_suite
from prtheory.claims.running.checking import SEARCHED_ANEW


def test_it_leaves_nothing_out():
    suite = load_suite("paper")
    assert suite.select(quick=True) == suite.claims


def test_the_stored_proofs_are_current(paper_run):
    for claim in load_suite("paper").claims:
        evidence = paper_run[claim.id].evidence
        if needs_a_search(claim.statement) and evidence.certificates:
            assert claim.certificates, f"{claim.id} has none. Run `make certificates`."
            assert SEARCHED_ANEW not in evidence.summary, "Run `make certificates`."
