import subprocess
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from prtheory import InputError
from prtheory.certify import recheck
from prtheory.claims import Claim, Inequality, Name, Run, Suite, Unchecked, load_suite, verify
from prtheory.formula import var
from prtheory.report import site
from prtheory.report.verdicts import footing
from tests.programs import program
from tests.report.pages import Page

HOSTILE = "<script>document.title='ran'</script> $5 & {\\input x} %#_^~ ≤"
x, c = var("x"), var("c")


@pytest.fixture(scope="module")
def run():
    paper = load_suite()
    wanted = [
        "state.update",
        "drift.beta",
        "drift.odd",
        "drift.sgd",
        "drift.slope-bound",
        "drift.derivatives",
        "erratum.radial-derivative",
    ]
    own = Claim(
        "own",
        title=HOSTILE,
        source=HOSTILE,
        note=HOSTILE,
        uses=["lost"],
        constants={c: 1},
        mutants=[{c: 0.5}],
        statement=Inequality(
            x**2 <= c, on={x: (0, 1)}, names=[Name(x**2, HOSTILE, r"\href{http://example.org}{y}")]
        ),
    )
    lost = Claim("lost", statement=Unchecked(HOSTILE, HOSTILE))
    return verify(
        Suite(
            HOSTILE,
            [*paper.sections, own, lost],
            HOSTILE,
            setting=HOSTILE,
            results={HOSTILE: HOSTILE},
        ),
        *wanted,
        "own",
        "lost",
        effort="quick",
        jobs=1,
    )


@pytest.fixture(scope="module")
def folder(run, tmp_path_factory):
    return site.write_report(run, tmp_path_factory.mktemp("report")).parent


def test_anyones_text_stays_text(folder):
    for name in ("index.html", "not-proved.html", "constants.html", "claims/own.html"):
        page = Page(folder / name)
        assert HOSTILE in page.text and "script" not in page.tags
        assert not any(urlsplit(link).netloc for link in page.links)
    assert Page(folder / "claims.html").tags.count("script") == 1


def test_the_constants_compile(folder, tmp_path):
    command = [
        program("pdflatex"),
        "-interaction=nonstopmode",
        "-halt-on-error",
        folder / "constants.tex",
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-800:]


def test_the_record_alone_gives_the_same_site(folder, tmp_path):
    site.write_report(Run.load(folder / "run.json"), tmp_path)
    for path in filter(Path.is_file, folder.rglob("*")):
        assert (tmp_path / path.relative_to(folder)).read_bytes() == path.read_bytes(), path


def test_each_certificate_passes(folder):
    assert [bool(recheck(path)) for path in (folder / "certificates").iterdir()] == [True, True]


def test_checked_is_told_from_checked_with_all_it_rests_on(run):
    assert footing(run, run["own"]) == ("unchecked", ["lost"])
    assert footing(run, run["drift.beta"]) == ("proved", ["drift.beta", "state.update"])
    assert footing(run, run["drift.sgd"])[0] == "not run"


def test_other_files_are_never_replaced(run, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(InputError, match="not from a report"):
        site.write_report(run, tmp_path)
    assert (tmp_path / "index.html").read_text() == "mine"


def test_a_new_report_replaces_an_old_one_whole_or_not_at_all(run, tmp_path, monkeypatch):
    site.write_report(run, tmp_path)
    site.write_report(replace(run, claims=run.claims[:1]), tmp_path)
    assert len(list((tmp_path / "claims").iterdir())) == 1
    monkeypatch.setattr(site, "gaps", lambda run: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        site.write_report(run, tmp_path)
    assert len(Run.load(tmp_path / "run.json").claims) == 1
