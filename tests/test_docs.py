"""The manual's examples run, its links lead somewhere, and its generated page is current."""

import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import prtheory
from prtheory.calculus.kernel.rules import RULES

ROOT = Path(__file__).parents[1]
PAGES = [
    ROOT / "README.md",
    ROOT / "notebooks" / "README.md",
    *sorted((ROOT / "docs").glob("*.md")),
]
notebooks = runpy.run_path(ROOT / "notebooks" / "execute.py")
by_name = {"ids": lambda path: path.name}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], **by_name)
def test_python_examples(page, tmp_path):
    (tmp_path / "page.py").write_text("\n".join(blocks(page, "python")), encoding="utf-8")
    done = subprocess.run([sys.executable, "page.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "console")], **by_name)
def test_console_examples(page, cli, tmp_path):
    """Each command runs, and prints every line that the page shows for it."""
    for block in blocks(page, "py"):  # a file, named in its first line
        (tmp_path / block.split()[1]).write_text(block, encoding="utf-8")
    for example in "".join(blocks(page, "console")).split("$ prtheory")[1:]:
        command, *shown = example.replace("\\\n", "").splitlines()
        done = cli(*shlex.split(command))
        printed = " ".join((done.stdout + done.stderr).split())
        assert done.returncode == 0 or shown, printed
        for line in shown:
            assert line == "…" or " ".join(line.split()) in printed, (command, line, printed)


@pytest.mark.parametrize("page", PAGES, **by_name)
def test_links(page):
    for target in re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text(encoding="utf-8")):
        path = (page.parent / target).resolve().relative_to(ROOT.resolve())
        # The package may be installed, and not lie beside the tests.
        root = Path(prtheory.__file__).parents[1] if path.parts[0] == "prtheory" else ROOT
        assert (root / path).exists(), target


def test_each_textbook_rule_is_listed_as_trusted():
    page = (ROOT / "docs" / "lemmas.md").read_text(encoding="utf-8")
    for name, rule in RULES.items():
        assert not rule.textbook or f"| `{name}` | {rule.textbook}" in page


def test_the_page_of_results_is_current(paper_run):
    results = runpy.run_path(ROOT / "docs" / "results.py")
    tested = [claim for claim in paper_run.claims if claim.verdict == "tested"]
    assert [claim.id for claim in tested if "It stays tested, as" not in claim.note] == []
    expected = results["page"](paper_run)
    assert results["PAGE"].read_text(encoding="utf-8") == expected, "Run `make refresh`."


@pytest.mark.parametrize("path", notebooks["NOTEBOOKS"], **by_name)
def test_notebooks_run_from_a_clean_kernel(path):
    cells = notebooks["executed"](path).cells
    assert any(cell.get("outputs") for cell in cells)
    assert str(ROOT) not in str(cells)
    assert path.stat().st_size < 10**6
    assert path.name in (path.parent / "README.md").read_text(encoding="utf-8")
