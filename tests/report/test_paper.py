"""The paper's report, as a referee reads it: its pages, and how two browsers lay them out."""

import re
import shlex
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from prtheory.certify import recheck
from prtheory.claims import load_suite
from prtheory.report.graph import ancestry
from prtheory.report.markup import markdown
from prtheory.report.site import write_report
from prtheory.report.status import status_of
from tests.report.browsers import BROWSERS, evaluate
from tests.report.pages import Page

WIDTHS = [390, 1280]
_SUM = "<mn>12.57</mn><mo>+</mo>" * 40
#: Pages with a fault put in, and how the test of the layout must name it at both widths.
BROKEN = {
    "wide.html": (f"<div><math>{_SUM}</math></div>", "sticks out"),
    "table.html": (f"<table><tr>{'<td>12.57</td>' * 40}</tr></table>", "the page scrolls sideways"),
    "scrolled.html": ('<div class="scrolled"><math><mn>12.57</mn></math></div>', "can be clipped"),
    "split.html": (f"<p>{'1' * 200}</p>", "a number is split"),
}


@pytest.fixture(scope="module")
def folder(paper_run, tmp_path_factory):
    """Plots are slow to draw and all of one size, so it has only the first."""
    plotted = [claim for claim in paper_run.claims if claim.evidence.plot]
    claims = [
        replace(claim, evidence=replace(claim.evidence, plot=None))
        if claim in plotted[1:]
        else claim
        for claim in paper_run.claims
    ]
    return write_report(replace(paper_run, claims=claims), tmp_path_factory.mktemp("paper")).parent


@pytest.fixture(scope="module")
def suite():
    return load_suite()


@pytest.fixture(scope="module")
def names(folder):
    paths = [*folder.glob("*.html"), *folder.glob("claims/*.html")]
    return sorted(path.relative_to(folder).as_posix() for path in paths)


@pytest.fixture(scope="module")
def pages(folder, names):
    return {name: Page(folder / name) for name in names}


@pytest.fixture(scope="module", params=BROWSERS)
def seen(request, folder, names, tmp_path_factory):
    """All that one browser finds, from a single start of it."""
    broken = folder / "broken"
    broken.mkdir(exist_ok=True)
    style = (folder / "style.css").read_text(encoding="utf-8")
    (broken / "style.css").write_text(style + ".scrolled { overflow-x: auto }", encoding="utf-8")
    head = (folder / "errata.html").read_text(encoding="utf-8").partition("<main>")[0]
    script = "<script>document.title = 'ran'</script>"
    for name, (body, _) in {**BROKEN, "script.html": (script, "")}.items():
        (broken / name).write_text(f"{head}<main>{body}</main>", encoding="utf-8")
    arguments = {
        "pages": [*names, *(f"broken/{name}" for name in BROKEN)],
        "widths": WIDTHS,
        "searches": [
            ["claims.html#tested", "", False],
            ["claims.html#step", "", False],
            ["claims.html", "GRONWALL", True],
            ["claims.html#proved", "lemma 2.2 drift", True],
        ],
        "intruded": "broken/script.html",
    }
    measure = Path(__file__).with_name("measure.js").read_text(encoding="utf-8")
    return evaluate(request.param, tmp_path_factory.mktemp("profile"), folder, measure, arguments)


def test_in_a_browser(seen, names, paper_run):
    """These are one test, so that each browser starts once however the tests are shared out."""
    assert len(names) > len(paper_run.claims)
    assert {name: seen["faults"][name] for name in names if seen["faults"][name]} == {}

    for name, (_, fault) in BROKEN.items():
        for width in WIDTHS:
            assert f"{width} px, {fault}" in " ".join(seen["faults"][f"broken/{name}"])

    assert seen["listed"] == [
        [claim.id for claim in paper_run.claims if claim.verdict == "tested"],
        [claim.id for claim in paper_run.claims if claim.on_paper],
        ["sums.gronwall", "sums.gronwall-step"],
        ["drift.alpha", "drift.beta"],
    ]
    assert seen["title"] == "Errata", "The page's policy lets a foreign script run."


def test_every_link_is_local_and_leads_somewhere(folder, pages):
    for name, page in pages.items():
        assert page.tags.count("script") == (name == "claims.html")
        for link in map(urlsplit, set(page.links)):
            target = ((folder / name).parent / (link.path or Path(name).name)).resolve()
            assert not link.scheme and not link.netloc and target.is_file()
            if link.fragment:
                assert link.fragment in pages[target.relative_to(folder.resolve()).as_posix()].ids
    assert not re.search(r"url\(|@import", (folder / "style.css").read_text(encoding="utf-8"))


def test_all_latex_is_typeset(pages):
    for name, page in pages.items():
        assert name == "claims.html" or not re.search(r"\\[a-zA-Z]|\$", page.text), name


def test_the_papers_results_are_told_from_ours(paper_run, pages):
    found = {each.name: status_of(paper_run, each.claims) for each in paper_run.numbered}
    assert all(each.title for each in paper_run.numbered)
    assert found["Theorem 1.2"].word == "simulated"
    assert found["Theorem 2.1"].word == "partly proved"
    assert (found["Lemma 2.2"].word, found["Lemma 4.5"].word) == ("proved", "tested")
    assert found["Lemma D.6, second part"].word == "unchecked"
    assert (found["Lemma 3.2"].word, found["Lemma 3.2"].hollow) == ("proved", False)
    assert "claims/theorem." not in pages["index.html"].between('id="results"', 'id="ours"')
    assert "claims/theorem.tails.html" in pages["index.html"].between('id="ours"', "<h2")


def test_all_that_is_not_proved_is_listed_and_no_dagger_is_solid(paper_run, pages):
    listed = re.findall(r"<small><code>(.*?)</code>", pages["not-proved.html"].html)
    assert len(listed) == len(set(listed))
    for claim in paper_run.claims:
        footing = [paper_run[id] for id in (claim.id, *paper_run.ancestors(claim.id))]
        is_firm = all(each.proved and not each.on_paper for each in footing)
        assert (claim.id in listed) == (not is_firm or "only at " in claim.scope), claim.id
    for page in pages.values():
        assert all("hollow" in each for each in re.findall(r'"badge ([^"]*)">[^<]*†', page.html))


def test_a_theorem_leads_to_its_certificates_and_its_steps(paper_run, pages):
    theorems = [claim for claim in paper_run.claims if claim.exposition]
    assert len(theorems) >= 10
    for claim in theorems:
        page = pages[f"claims/{claim.id}.html"]
        proof = page.between('id="proof"', 'id="certificates"')
        for number in range(1, len(claim.evidence.certificates) + 1):
            assert f'href="#certificate-{number}"' in proof
            assert f"prtheory recheck certificates/{claim.id}.{number}.json" in page.text
        assert not claim.exposition.proof[1].paragraphs[0].certificates, "An inequality is astray."
        assert all(f"claims/{id}.html" in proof for id in claim.uses)
        assert any(id.endswith(".quadrature") for id in claim.uses)
        assert r"\beta^3" in claim.exposition.trusted[0]
        statement = claim.exposition.statement
        assert all(f"C_{c.name[1]} = {c.value_latex}" in statement for c in claim.constants)
        assert ("$K = " in statement) == ("tails" in claim.id)


def test_the_first_pages_command_checks_a_certificate(folder, pages):
    command = shlex.split(re.search("<pre>(prtheory recheck .*?)<", pages["index.html"].html)[1])
    assert recheck(folder / command[2])


def test_each_erratum_has_its_correction_in_place(paper_run, pages):
    for claim in filter(lambda claim: claim.corrected_by, paper_run.claims):
        pair = f"As printed{claim.title} It should read{claim.correction}"
        assert claim.correction and pair in pages["errata.html"].words


def test_each_edge_of_a_graph_leads_to_the_claim_that_is_used(paper_run):
    for claim in paper_run.claims:
        graph = ancestry(paper_run, claim.id)
        assert sorted(row.id for row in graph.rows[1:]) == sorted(paper_run.ancestors(claim.id))
        for i, row in enumerate(graph.rows):
            ends = [next(x.id for x in graph.rows[i + 1 :] if x.lane == lane) for lane in row.turns]
            assert ends == paper_run[row.id].uses


def test_an_outcome_says_no_more_than_was_checked(paper_run, pages):
    for claim in paper_run.claims:
        page = pages[f"claims/{claim.id}.html"]
        outcome, holds = page.between("<dt>Outcome", "</dd>"), claim.outcome == "holds"
        assert ("argued on paper" in outcome) == (holds and bool(claim.on_paper)), claim.id
        assert ("within its scope" in outcome) == (holds and not claim.proved), claim.id
    for id in ("convergence.theorem", "moments.quadrature"):
        scope = pages[f"claims/{id}.html"].between("<dt>Scope", "</dd>")
        assert "standard effort" in scope and "This run was at quick effort" in scope


def test_the_chance_of_a_false_alarm_is_no_python_float(pages):
    assert "with probability at most 0.000001." in pages["index.html"].words


def test_a_result_of_the_paper_leads_to_ours_on_it(pages):
    page = pages["claims/convergence.theorem.html"]
    assert "claims/theorem.tails.html" in page.between('id="beside"', "<h2")
    assert "each of our constants by its value" in page.words
    assert "beside" not in pages["claims/theorem.tails.html"].ids
    assert "beside it: The comparison kernel is not quite monotone." in pages["index.html"].words


def test_an_erratum_with_no_witness_says_why_it_fails(pages):
    check = pages["errata.html"].between("<code>erratum.second-attractor</code>", "</dd>")
    assert "<math" in check and "differ" in check


def test_the_setting_defines_the_notation_of_the_lemmas(suite):
    for symbol in ("d_K", "F_X", r"\rho_\epsilon", r"\succeq", r"\Phi", r"\hat{s}", r"\sigma_B"):
        assert symbol in suite.setting
    assert "<code>" not in markdown(suite.setting)


def test_a_theorems_data_are_explained_where_they_are_given(suite):
    claims = {claim.id: claim for claim in suite.claims}
    roles = {
        "theorem.tails": [r"\theta", "c_*", r"\nu", r"\ell", "$A$", r"\kappa", "$M$"],
        "theorem.sharp": [r"\rho", "$L$", "$A$", r"\kappa"],
    }
    found = {id: claims[id].statement.exposition() for id in roles}
    for id, symbols in roles.items():
        assert all(symbol in found[id].proof[0].paragraphs[-1].text for symbol in symbols)
    assert r"1 - \delta" in dict(found["theorem.tails"].symbols)["$K$"]
    assert "in this bound" in found["theorem.sharp"].statement
