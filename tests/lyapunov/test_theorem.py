"""A theorem as a file, and as a document."""

import json
import subprocess
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest

from prtheory import InputError, Model
from prtheory.guarantee import THEOREMS
from prtheory.lyapunov import Theorem, recheck_theorem
from prtheory.lyapunov.moments import ALPHA, BETA, Moments
from tests.programs import program

SAVED = sorted((Path(__file__).parents[1] / "data" / "theorem-1").glob("*.json"))


def content(name, tmp_path):
    THEOREMS[name].save(tmp_path / "theorem.json")
    return json.loads((tmp_path / "theorem.json").read_text())


@pytest.mark.parametrize("name", THEOREMS)
def test_a_stored_theorem_has_a_certificate_for_each_obligation_and_survives_a_file(name, tmp_path):
    theorem = THEOREMS[name]
    assert theorem.uncertified() is None
    again = Theorem.load(content(name, tmp_path))
    assert again == theorem and again.certificates == theorem.certificates


@pytest.mark.parametrize("path", SAVED, ids=lambda path: path.stem)
def test_a_file_of_the_first_format_still_checks(path):
    """These files are never written again. A change that breaks them needs a migration."""
    assert recheck_theorem(path)


def test_the_files_of_the_first_format_have_each_kind_of_result():
    theorems = [Theorem.load(path) for path in SAVED]
    assert {name for each in theorems for name in each.results} == {"mean", "tails", "lower"}


def test_recheck_prints_the_statement(cli, tmp_path):
    THEOREMS["simple"].save(tmp_path / "simple.json")
    done = cli("recheck", "simple.json", "--latex", "simple.tex")
    assert done.returncode == 0
    assert "d >= 100" in done.stdout and "10*log(d)" in done.stdout
    assert r"\begin{theorem}" in (tmp_path / "simple.tex").read_text("utf-8")


@pytest.mark.parametrize(
    ("part", "field", "new"),
    [
        ("model", "eta", "1/2"),
        ("model", "gradient", "p - sign(p)*abs(y)/2"),
        ("model", "design", "gaussian"),
        ("model", "batch", 2),
        ("model", "decay", "1/100"),
        ("mean", "level", "0.1"),
    ],
)
def test_certificates_for_other_inequalities_are_rejected(part, field, new, tmp_path):
    data = content("simple", tmp_path)
    data[part][field] = new
    result = recheck_theorem(data)
    assert not result and "no certificate is for" in result.reason


@pytest.mark.parametrize(
    "change",
    [
        lambda mean: replace(mean, rate=mean.rate * 2),
        lambda mean: replace(mean, floor=mean.floor + 1),
        lambda mean: replace(mean, ceiling=mean.ceiling - 1),
        lambda mean: replace(mean, setting=replace(mean.setting, least_d=2)),
        lambda mean: replace(mean, setting=replace(mean.setting, signed=True)),
        lambda mean: replace(mean, burn_in=replace(mean.burn_in, rate=Fraction(2))),
        lambda mean: replace(mean, V=replace(mean.V, q=Fraction(3))),
    ],
)
def test_no_constant_can_be_changed(change):
    theorem = THEOREMS["simple"]
    assert not replace(theorem, mean=change(theorem.mean)).recheck()


def test_each_certificate_is_needed_and_is_checked():
    theorem = THEOREMS["simple"]
    for i in range(0, len(theorem.certificates), 4):
        others = theorem.certificates[:i] + theorem.certificates[i + 1 :]
        assert replace(theorem, certificates=others).uncertified()
    hollow = tuple({**each, "proof": []} for each in theorem.certificates)
    assert "goals still open" in replace(theorem, certificates=hollow).recheck().reason


@pytest.mark.parametrize(
    ("path", "new", "says"),
    [
        (
            ["statement", "mean steps over d, from the ball"],
            "log(d)",
            "not what its constants give",
        ),
        (["mean", "setting", "exact"], [[1, 0, 0], [0, 1, 0]] * 20, "listed once"),
        (["mean", "setting", "exact"], [], "closed forms"),
        (["mean", "setting", "cuts"], ["2", "1"], "rising cuts"),
        (["mean", "rate"], "-1", "positive"),
        (["mean", "rate"], 0.05, "as text"),
        (["mean", "rate"], "pi", "rational"),
        (["mean", "V", "P"], "r^2/2 + m100", "no polynomial"),
        (["mean", "V", "P"], "r^2/2 + 1/d", "no d"),
        (["mean", "V", "G"], ["h"], "formulas in w"),
        (["mean", "V", "C"], "-1/2", "not negative"),
        (["mean", "V", "origin"], "-1", "subtracted"),
        (["mean", "burn_in", "start"], "5", "up to the start"),
        (["mean"], None, "needs a result"),
        (["model", "loss"], "p^2", "a gradient or a loss"),
        (["format"], "prtheory-theorem/2", "format"),
    ],
)
def test_a_damaged_file_is_rejected_with_its_fault(path, new, says, tmp_path):
    part = data = content("simple", tmp_path)
    for key in path[:-1]:
        part = part[key]
    part[path[-1]] = new
    result = recheck_theorem(data)
    assert not result and says in result.reason


def test_a_moment_that_is_listed_twice_counts_once():
    moments = Moments(Model.named("linear"), 9, (ALPHA, BETA) * 2)
    assert moments.used_in(ALPHA.symbol) == [ALPHA]


def test_a_theorem_does_not_replace_another_kind_of_file(tmp_path):
    (tmp_path / "notes.json").write_text("{}")
    with pytest.raises(InputError, match="not a theorem"):
        THEOREMS["simple"].save(tmp_path / "notes.json")


@pytest.mark.parametrize("names", [("tight", "tails", "lower"), ("complex", "complex-tails")])
def test_the_document_compiles_and_keeps_to_its_margins(names, tmp_path):
    parts = {part: x for name in names for part, x in THEOREMS[name].results.items()}
    text = Theorem(THEOREMS[names[0]].model, **parts).latex()
    assert text.count(r"\begin{theorem}") == len(names)
    assert ("Theorem C" in text) == ("lower" in parts)
    (tmp_path / "theorem.tex").write_text(text, "utf-8")
    command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "theorem.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    assert "Overfull" not in done.stdout


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_again_still_checks(encoding, cli, tmp_path):
    text = json.dumps(json.loads(SAVED[1].read_bytes()), sort_keys=True, indent=2)
    (tmp_path / "saved.json").write_text("\n" + text, encoding)
    assert cli("recheck", "saved.json").returncode == 0
