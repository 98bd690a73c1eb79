"""The first page of anyone's suite says no more of a numbered result than its claims show."""

import doctest
import pkgutil
import re
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import pytest

import prtheory.report
from prtheory import Model
from prtheory.claims import (
    PRINTED,
    AtCases,
    Claim,
    Inequality,
    Outcome,
    Run,
    Suite,
    Unchecked,
    standard,
    verify,
)
from prtheory.claims.numbered import cited_in
from prtheory.report.markup import markdown
from prtheory.report.site import write_report
from prtheory.report.status import numbered_results, status_of
from tests.report.pages import Page

DATA = Path(__file__).parents[1] / "data"
TRUE = Inequality("x^2 <= c", on={"x": (0, 1)})


def claim(id, source, statement=TRUE, **more):
    more = {"provenance": PRINTED, "constants": {"c": 1}, "mutants": [{"c": 0.5}]} | more
    return Claim(id, source=source, statement=statement, **more)


SUITE = Suite(
    "Squares",
    [
        claim("a", "Lemma 1, Lemma 2"),
        claim("b", "Lemma 2", Unchecked("Words.", "No check."), mutants=[]),
        claim("c", "Lemma 3", on_paper="A step."),
        claim("d", "Lemma 4", AtCases("x^2 <= c", [{"x": 1}])),
        claim("e", "Lemma 5", uses=["b"]),
        claim("f", "Theorem 6", provenance="ours"),
        claim("g", "Lemma 7", constants={"c": 0.5}, corrected_by="h", mutants=[]),
        claim("h", "Lemma 7"),
    ],
    results={"Lemma 0": "It has no claim"},
)


@pytest.fixture(scope="module")
def run():
    return verify(SUITE, jobs=1)


def statuses(run):
    found = {each.name: status_of(run, each.claims) for each in numbered_results(run)}
    return {name: (status.word, status.hollow) for name, status in found.items()}


def test_a_status_is_that_of_all_the_claims(run):
    assert statuses(run) == {
        "Lemma 0": ("unchecked", False),
        "Lemma 1": ("proved", False),
        "Lemma 2": ("partly proved", True),
        "Lemma 3": ("proved", True),
        "Lemma 4": ("proved at cases", True),
        "Lemma 5": ("proved", True),
        "Theorem 6": ("unchecked", False),
        "Lemma 7": ("corrected", True),
    }


def test_a_result_is_not_proved_by_running_only_its_proved_claims():
    run = verify(SUITE, "a", jobs=1)
    assert [statuses(run)[f"Lemma {n}"][0] for n in (1, 2, 3)] == [
        "proved",
        "partly run",
        "not run",
    ]
    assert statuses(replace(run, numbered=None))["Lemma 2"][0] == "partly run"


def test_a_failure_shows_in_the_status_and_among_what_is_not_proved(run, tmp_path):
    run = replace(run, claims=[replace(run["a"], outcome=Outcome.REFUTED), *run.claims[1:]])
    assert statuses(run)["Lemma 2"][0] == "refuted"
    page = Page(write_report(run, tmp_path).with_name("not-proved.html"))
    assert "claims/a.html" in page.between("Did not come out as expected</h2>", "<h2")


def test_a_suite_with_no_outside_source_has_its_own_results(run, tmp_path):
    own = replace(run, claims=[run["f"]], numbered=None)
    assert statuses(own) == {"Theorem 6": ("proved", False)}
    assert "paper’s" not in Page(write_report(own, tmp_path)).words


def test_a_part_of_a_suite_still_knows_that_it_has_a_source(tmp_path):
    page = Page(write_report(verify(SUITE, "f", jobs=1), tmp_path))
    assert "The paper’s numbered results" in page.words


def test_a_suite_with_no_numbers_opens_on_its_claims(run, tmp_path):
    """As the standard suite of a model does."""
    own = replace(run, claims=[replace(run["f"], source="")], numbered=[])
    assert "claims/f.html" in Page(write_report(own, tmp_path)).between("The results", "<h2")


@pytest.mark.parametrize(
    ("model", "symbols"),
    [
        (Model.named("linear"), ["g = p - y", r"(\alpha, \beta)/d"]),
        (Model.named("linear", batch=2, decay=0.5), ["over 2 draws", "Weight decay"]),
        (Model.named("amplitude", complex=True), ["across it"]),
        (Model.from_loss("(p1 + p2 - y1)^2/2"), ["g_{2} = ", r"\alpha_{ij}"]),
    ],
)
def test_a_models_setting_has_its_step_and_its_symbols(model, symbols):
    setting = standard._setting(model)
    assert all(each in setting for each in symbols)
    assert not re.search(r"[\\$]", markdown(setting))


def test_the_standard_suite_of_a_model_has_a_setting():
    assert r"\alpha" in standard.model_suite("linear").setting


@pytest.mark.parametrize(
    ("source", "names"),
    [
        ("Theorem 2.1, Lemma A.1", ["Theorem 2.1", "Lemma A.1"]),
        ("Corollaries 1, 2 and 3b", ["Corollary 1", "Corollary 2", "Corollary 3b"]),
        ("Lemma 3.5, (3.8)", ["Lemma 3.5"]),
        ("Theorem A, Appendix C", ["Theorem A"]),
        ("Saad and Solla, 1995", []),
    ],
)
def test_the_results_that_a_source_cites(source, names):
    assert cited_in(source) == names


@pytest.mark.parametrize("name", ["format-1", "report-0.1.0"])
def test_a_record_of_an_earlier_release_makes_a_whole_report(name, tmp_path):
    old = Run.load(DATA / name / "run.json")
    assert "How to check this report" in Page(write_report(old, tmp_path)).words
    for each in old.claims:
        page = Page(tmp_path / "claims" / f"{each.id}.html")
        assert page.text.count("prtheory recheck") == len(each.evidence.certificates)


def test_the_examples_in_the_docstrings():
    found = pkgutil.iter_modules(prtheory.report.__path__, "prtheory.report.")
    for name in ["prtheory.claims.numbered", *(module.name for module in found)]:
        assert not doctest.testmod(import_module(name)).failed, name
