"""What the commands print, whatever the encoding, the reader and the suite do."""

import json
import os
import subprocess
import sys
from math import inf, nan

import pytest

from prtheory.cli.output import print_json

TITLE = "x² ≤ 1 \x1b[2J"
NOISY = f"""
import os
from dataclasses import dataclass
from prtheory.claims import *

print("at import ≤")
os.write(1, b"at the descriptor")

@dataclass(frozen=True)
class Noisy(Statement):
    true: bool = True
    latex = text = scope = lambda self: "x"

    def check(self, context):
        print("in a check")
        os.write(1, b"at a worker's descriptor")
        return Evidence(Outcome.HOLDS if self.true else Outcome.REFUTED, Strength.TESTED, "")

SUITE = Suite("s", [Claim("a", title={TITLE!r}, statement=Noisy(), mutants=[{{"true": False}}])])
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "noisy.py").write_text(NOISY, encoding="utf-8")

    def run(*arguments, encoding="utf-8", stdout=subprocess.PIPE):
        done = subprocess.run(
            [sys.executable, "-m", "prtheory", *arguments],
            cwd=tmp_path,
            env=os.environ | {"PYTHONIOENCODING": encoding},
            stdout=stdout,
            stderr=subprocess.PIPE,
            encoding=encoding,
        )
        assert "Traceback" not in done.stderr and "Exception" not in done.stderr
        return done

    return run


def test_json_is_one_lossless_object_whatever_a_suite_prints(run):
    done = run("verify", "--suite", "noisy.py", "--json", encoding="ascii")
    assert (done.returncode, json.loads(done.stdout)["claims"][0]["title"]) == (0, TITLE)
    assert all(words in done.stderr for words in ("at import", "in a check", "worker's descriptor"))


def test_text_is_printed_in_an_encoding_that_lacks_its_symbols(run):
    done = run("verify", "--suite", "noisy.py", encoding="cp1252")
    assert (done.returncode, r"x² \u2264 1 \x1b[2J" in done.stdout) == (0, True)


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["verify", "--bad"], "--bad"),
        (["verify", "--jobs", "0"], "--jobs"),
        (["recheck"], "Missing argument"),
        (["nonsense"], "No such command"),
        (["prove", "x <"], "x <"),
    ],
)
def test_bad_arguments_give_one_json_object(run, arguments, says):
    done = run(*arguments, "--json")
    assert (done.returncode, says in json.loads(done.stdout)["error"]) == (2, True)


@pytest.mark.parametrize("arguments", [["recheck", "\x1bc.json"], ["recheck", "a", "\x1bc"]])
def test_control_codes_in_an_error_are_spelled_out(run, arguments):
    message = run(*arguments).stderr
    assert "\x1b" not in message and r"\x1bc" in message


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_the_report_is_written_when_nobody_reads(run, tmp_path, form):
    suite = NOISY.replace("os.write(1, ", "print(")
    (tmp_path / "noisy.py").write_text(suite, encoding="utf-8")
    reader, writer = os.pipe()
    os.close(reader)
    done = run("verify", "--suite", "noisy.py", "--report", "out", *form, stdout=writer)
    os.close(writer)
    assert (done.returncode, (tmp_path / "out" / "index.html").exists()) == (0, True)


def test_json_has_null_for_what_is_not_finite(capsys):
    print_json({"a": [inf, -inf, 0.1], "b": {"c": nan, "d": "NaN"}})
    assert capsys.readouterr().out == '{"a": [null, null, 0.1], "b": {"c": null, "d": "NaN"}}\n'
