"""A table says how far each verdict reaches, and shows anyone's text as text."""

import io
import re
import runpy
from dataclasses import replace
from pathlib import Path

import pytest
from rich.console import Console

from prtheory.claims import AtCases, Claim, Inequality, Outcome, Run, Strength, Suite, Table, verify
from prtheory.formula import variables
from prtheory.report.site import write_report
from prtheory.report.terminal import details, overview
from prtheory.report.tex import constants_latex

ROOT = Path(__file__).parents[2]
m, n = variables("m n")


@pytest.fixture(scope="module")
def run():
    def claim(id, statement):
        title = "Squares are small for all n"
        return Claim(id, title=title, statement=statement, constants={m: 100}, mutants=[{m: 99}])

    claims = [
        claim("two-cases", AtCases(n**2 <= m, [{n: 1}, {n: 10}])),
        claim("many-cases", AtCases(n**2 <= m, [{n: k} for k in range(-10, 11)])),
        claim("region", Inequality(n**2 <= m, on={n: (0, 10)}, given=[abs(n) >= 1])),
    ]
    return verify(Suite("s", claims), jobs=1)


SCOPES = {
    "two-cases": "only at n = 1; n = 10",
    "many-cases": "only at listed cases",
    "region": "0 <= n <= 10, abs(n) >= 1",
}


def shown(page, width=200):
    file = io.StringIO()
    Console(file=file, width=width, color_system=None).print(page)
    return file.getvalue()


def test_each_claims_line_has_its_scope(run):
    results = runpy.run_path(ROOT / "docs" / "results.py")["page"](run)
    for text in (shown(overview(run)), shown(overview(run), 80), run._repr_markdown_(), results):
        for id, scope in SCOPES.items():
            (line,) = [line for line in text.splitlines() if id in line]
            assert "proved" in line and scope in line


def test_the_report_has_each_scope(run, tmp_path):
    index = write_report(run, tmp_path / "out").read_text(encoding="utf-8")
    scopes = [re.sub("<.*?>", "", each) for each in re.findall('"scope">(.*?)</span>', index)]
    assert scopes == ["only at n=1; n=10", "only at listed cases", "0≤n≤10, |n|≥1"]
    assert constants_latex(run).count("proved at listed cases") == 2


@pytest.mark.parametrize(
    ("strength", "scope", "brief"),
    [
        (Strength.STATISTICAL, "d = 2; d = 3", "only at d = 2; d = 3"),
        (Strength.STATISTICAL, "d = 2; " * 20, "only at listed cases"),
        (Strength.TESTED, "generated cases", "only on generated cases"),
        (Strength.CERTIFIED, "x >= 0, " * 20 + "y < 1", "x >= 0, " * 20 + "y < 1"),
        (Strength.EXACT, "x >= 0; only at " + "n = 1; " * 20, "x >= 0; only at listed cases"),
    ],
)
def test_only_lists_of_cases_are_cut_short(run, strength, scope, brief):
    assert replace(run["region"], strength=strength, scope=scope).brief_scope == brief


def test_a_record_of_format_1_is_shown_with_its_scopes():
    old = Run.load(ROOT / "tests" / "data" / "format-1" / "run.json")
    text = shown(overview(old), 1000)
    assert all(claim.scope in text for claim in old.claims if claim.proved)
    assert all(c.brief_scope.startswith("only") for c in old.claims if c.verdict == "simulated")


@pytest.mark.parametrize("width", [20, 40, 110])
def test_a_narrow_table_loses_no_word(run, width):
    text = shown(overview(run), width)
    assert max(map(len, text.splitlines())) <= width
    assert "".join(text.split()).count("Squaresaresmallforalln") == 3


@pytest.mark.parametrize(
    ("outcome", "verdict", "fate"),
    [
        (Outcome.HOLDS, "mutant survived", "survived"),
        (Outcome.ERROR, "mutant error", "ended in an error"),
        (Outcome.INCONCLUSIVE, "mutant inconclusive", "is inconclusive"),
    ],
)
def test_only_a_mutant_that_holds_has_survived(run, outcome, verdict, fate):
    claim = run["region"]
    mutant = replace(claim.mutants.results[0], outcome=outcome)
    claim = replace(claim, mutants=replace(claim.mutants, refuted=0, results=[mutant]))
    text = shown(overview(replace(run, claims=[claim])))
    assert verdict in text and f"`{mutant.description}` {fate}." in text
    assert ("survived" in text) == (outcome == Outcome.HOLDS)


def test_control_codes_are_spelled_out(run):
    codes = "\x1b[2J\x1b]0;t\x07\x9b1m\r\x08\u202e"
    claim = run["region"]
    evidence = replace(
        claim.evidence, summary=codes, witness={codes: codes}, table=Table([codes], [[codes]])
    )
    texts = ("title", "section", "source", "statement", "scope", "note", "on_paper")
    claim = replace(claim, outcome=Outcome.ERROR, evidence=evidence, **dict.fromkeys(texts, codes))
    page = overview(replace(run, suite=codes, left_out=[codes], claims=[claim]))
    for text in (shown(page), shown(page, 60), shown(details(claim, {"a": codes}))):
        assert text.replace("\n", "").isprintable() and r"\x1b[2J" in text
