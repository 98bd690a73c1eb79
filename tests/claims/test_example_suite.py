"""The example suite, run as its reader would run it."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def suite(tmp_path):
    for file in EXAMPLES.glob("*cantelli.py"):
        shutil.copy(file, tmp_path)
    return tmp_path / "cantelli.py"


def run_pytest(folder):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_it_verifies_alike_on_one_worker_and_two(cli, suite):
    alone, shared = (
        cli("verify", "--suite", suite.name, "--effort", "quick", "--json", "--jobs", jobs)
        for jobs in (1, 2)
    )
    assert (alone.returncode, alone.stdout) == (0, shared.stdout)
    assert [c["strength"] for c in json.loads(alone.stdout)["claims"]] == ["certified"] * 3


def test_it_passes_under_pytest_until_a_lemma_is_made_false(suite):
    assert "3 passed" in run_pytest(suite.parent).stdout
    suite.write_text(
        suite.read_text("utf-8").replace("a**2 <= variance,", "a**2 <= variance / 2,"), "utf-8"
    )
    output = run_pytest(suite.parent).stdout
    assert "1 failed, 2 passed" in output
    assert "It is false for X ~ {" in output
