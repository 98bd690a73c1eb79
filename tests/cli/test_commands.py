import json
import subprocess
import sys

import pytest


def test_help_imports_nothing_heavy():
    code = "import sys, prtheory.cli; assert not {'numpy', 'sympy', 'flint'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_verify_and_show(cli, tmp_path):
    done = cli(
        "verify", "drift.beta", "erratum.radial*", "--effort", "quick", "--json", "--report", "out"
    )
    claims = json.loads(done.stdout)["claims"]
    assert done.returncode == 0
    assert [(c["id"], c["expected"], c["outcome"], c["strength"]) for c in claims] == [
        ("drift.beta", "holds", "holds", "exact"),
        ("erratum.radial-derivative", "refuted", "refuted", "certified"),
    ]
    assert (tmp_path / "out" / "index.html").exists()
    shown = cli("show", "drift.beta").stdout
    assert all(
        word in shown for word in ("Statement", "Derivation", "Evidence", "Mutants", "state.update")
    )


def test_a_false_claim_in_a_users_suite_fails_the_run(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from prtheory.claims import *\n"
        "SUITE = Suite('[bold]Mine', [Claim('a', statement=Inequality('x <= 1/2', on={'x': '0:1'}),"
        " mutants=[{'claim': 'x < 0'}])])"
    )
    done = cli("verify", "--suite", "mine.py")
    assert done.returncode == 1
    assert "[bold]Mine" in done.stdout and "refuted" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "verdict", "status"),
    [
        (["sin(x) ≥ 2x/π", "--on", "x=0:π/2"], "proved", 0),
        (["-x^2 <= 0", "--on", "x=-inf:inf"], "proved", 0),
        (["x*y <= 1/5", "--on", "x=0:1, y=0:1", "--given", "x + y <= 1"], "refuted", 1),
        (["beta <= 1 + r", "--model", "linear", "--on", "r=0:1", "--on", "s=-2:1"], "proved", 0),
        (["log(x) < 1", "--on", "x=0:1"], "undefined", 1),
        (["Gamma(x+1) >= x*Gamma(x)", "--on", "x=1:2", "--timeout", "0.5"], "unknown", 3),
        (
            ["beta <= (8/pi - 1)*s", "--model", "amplitude", "--on", "r=1/2:2", "--on", "s=0:1/2"],
            "proved",
            0,
        ),
        (
            [
                "alpha < 0",
                "--loss",
                "(p - y)^2/2",
                "--at",
                "s=0",
                "--on",
                "r=2:3",
                "--on",
                "eta=0.1:1",
            ],
            "proved",
            0,
        ),
    ],
)
def test_prove(cli, arguments, verdict, status):
    done = cli("prove", *arguments, "--json")
    assert (json.loads(done.stdout)["verdict"], done.returncode) == (verdict, status)


def test_a_certificate_goes_to_a_file_and_back(cli, tmp_path):
    cli("prove", "exp(x) >= 1 + x", "--on", "x=-1:1", "--certificate", "proof.json")
    done = cli("recheck", "proof.json", "--json")
    assert (done.returncode, json.loads(done.stdout)["claim"]) == (
        0,
        "exp(x) >= 1 + x for -1 <= x <= 1",
    )
    assert (
        cli("recheck", "proof.json", "--claim", "exp(x) >= 1 + x", "--on", "x=-2:1").returncode == 1
    )
    (tmp_path / "cut.json").write_text((tmp_path / "proof.json").read_text()[:-9])
    assert cli("recheck", "cut.json").returncode == 1


def test_a_proof_about_a_drift_states_the_claim_and_saves_every_case(cli):
    leaky = ["--gradient", "max(p, c*p) - max(y, c*y)", "--design", "limit", "--at", "r=1"]
    region = ["--on", "s=0:0.4", "--on", "c=0:2"]
    done = cli("prove", "beta > 0", *leaky, *region, "--certificate", "proof.json")
    assert done.stdout.startswith(
        "proved: beta > 0 for r = 1, 0 <= s <= 0.4, 0 <= c <= 2, where beta is the drift for "
        "g = max(p, c*p) - max(y, c*y), eta = 1 and the design limit\n"
    )
    again = json.loads(cli("recheck", "proof.json", "--json").stdout)
    assert again["valid"] and again["claim"].count(" > 0 for ") == 3  # c < 1, c = 1 and c > 1


def test_the_standard_suite_of_a_model_with_a_kink_at_twice_the_signal(cli):
    done = cli("verify", "drift", "--gradient", "abs(p - 2y) - abs(y)", "--effort", "quick")
    assert done.returncode == 0, done.stdout


def test_bound(cli):
    found = json.loads(
        cli("bound", "x*log(x)", "--on", "x=0.1:1", "--digits", "6", "--json").stdout
    )
    assert (found["min"], found["max"]) == (["-0.36788", "-0.367879"], ["0", "0"])


def test_derive(cli):
    found = json.loads(cli("derive", "--at", "r2=1, s=1/2", "--json").stdout)
    assert found["beta"] == "eta*(1 - s - (2*acos(s/r) - sin(2*acos(s/r)))/pi)"
    assert found["values"] == pytest.approx({"alpha": 0, "beta": 0.108997781044229})
    numerical = json.loads(
        cli("derive", "--gradient", "tanh(p-y)", "--at", "r=1,s=0,d=5", "--json").stdout
    )
    assert numerical["alpha"] is None and numerical["errors"]["beta"] < 1e-10
    assert r"\begin{align*}" in cli("derive", "linear", "--latex").stdout
    asked = json.loads(cli("derive", "intensity", "--at", "eta=0.1", "--analyse", "--json").stdout)
    assert asked["largest_stable_step"] == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["verify", "drift.bta"], "Did you mean drift.beta"),
        (["show", "Lemma 2.3"], "drift.slope-bound"),
        (["verify", "--suite", "absent.py"], "no file"),
        (["verify", "--model", "noisy-amplitude"], "`sigma` has no value"),
        (["prove", "x <= 0,5", "--on", "x=0:1"], "0.5"),
        (["prove", "x <= 1", "--on", "x=0,1"], "0.1"),
        (["prove", "x <= 1", "--on", "x=[0, 1]"], "two ends"),
        (["prove", "s <= 1", "--on", "s=0:r"], "--given"),
        (["prove", "x <= y", "--on", "x=0:1"], "`y` has no range"),
        (["prove", "x <= 1/2", "--at", "x=0-1"], "ambiguous"),
        (["prove", "9^9^9^9 > 1"], "exponent"),
        (["recheck", "absent.json"], "Cannot read"),
        (["derive", "amplitud"], "Did you mean amplitude"),
        (["derive", "--gradient", "p - y^2/p"], "does not exist"),
        (["derive", "--at", "r=1e200,s=0.5,d=10"], "past 1e308"),
        (["derive", "--at", "r=1,s=0,5"], "0.5"),
        (["guarantee", "--dim", "1"], "no number"),
        (["guarantee", "noisy-amplitude", "--dim", "9"], "`sigma` has no value"),
        (["guarantee", "--dim", "9", "--until", "0"], "above 0"),
        (["guarantee", "--dim", "9", "--r0", "2:1"], "upward"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_bad_input_names_its_cause(cli, arguments, says):
    done = cli(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert says in done.stderr
