import json
import os
import re
import subprocess
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from prtheory import InputError
from prtheory.certify import recheck
from prtheory.claims import Claim, Inequality, Name, Run, Suite, Unchecked, load_suite, verify
from prtheory.formula import var
from prtheory.report import site
from prtheory.report.typeset import mathml
from prtheory.report.verdicts import footing
from tests.programs import program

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
        Suite(HOSTILE, [*paper.sections, own, lost], HOSTILE),
        *wanted,
        "own",
        "lost",
        effort="quick",
        jobs=1,
    )


@pytest.fixture(scope="module")
def folder(run, tmp_path_factory):
    return site.write_report(run, tmp_path_factory.mktemp("report")).parent


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.ids, self.text = set(), [], {""}, ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [
            value for key, value in attributes if key in ("href", "src") and value != "data:,"
        ]
        self.ids |= {value for key, value in attributes if key == "id"}

    def handle_data(self, data):
        self.text += data


def test_every_link_is_local_and_leads_somewhere(folder):
    pages = {path: Page(path.read_text(encoding="utf-8")) for path in folder.rglob("*.html")}
    for path, page in pages.items():
        assert "script" not in page.tags
        for link in map(urlsplit, page.links):
            target = (path.parent / link.path).resolve() if link.path else path
            assert not link.scheme and not link.netloc and target.is_file()
            assert not link.fragment or link.fragment in pages[target].ids
    assert not re.search(r"url\(|@import", (folder / "style.css").read_text())


@pytest.mark.parametrize("name", ["index.html", "claims/own.html", "claims/drift.sgd.html"])
def test_in_a_browser_text_stays_text_and_nothing_is_fetched(folder, tmp_path, name):
    flags = [
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
        "--disable-background-networking",
        "--disable-component-update",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    log = tmp_path / "network.json"
    command = [
        program("chromium"),
        *flags,
        f"--user-data-dir={tmp_path}",
        f"--log-net-log={log}",
        "--dump-dom",
        (folder / name).as_uri(),
    ]
    page = Page(
        subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    )
    assert "script" not in page.tags
    assert HOSTILE in page.text or "math" in page.tags
    # The browser makes requests of its own. Those of a page have an origin as their initiator.
    events = [event.get("params", {}) for event in json.loads(log.read_text())["events"]]
    assert not [
        e
        for e in events
        if e.get("initiator") in ("null", "file://") and e.get("url", "").startswith("http")
    ]


def test_the_title_is_shown_as_text(folder):
    assert HOSTILE in Page((folder / "claims" / "own.html").read_text(encoding="utf-8")).text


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


def test_every_statement_of_the_paper_is_typeset():
    for claim in load_suite().claims:
        page = mathml(claim.checked_statement().latex())
        assert page.startswith("<div") and "\\" not in page, claim.id


def test_other_files_are_never_replaced(run, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(InputError, match="not from a report"):
        site.write_report(run, tmp_path)
    assert (tmp_path / "index.html").read_text() == "mine"


def test_a_new_report_replaces_an_old_one_whole_or_not_at_all(run, tmp_path, monkeypatch):
    site.write_report(run, tmp_path)
    site.write_report(replace(run, claims=run.claims[:1]), tmp_path)
    assert len(list((tmp_path / "claims").iterdir())) == 1
    monkeypatch.setattr(site, "layout", lambda run: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        site.write_report(run, tmp_path)
    assert len(Run.load(tmp_path / "run.json").claims) == 1
