import json
import os
import signal
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from prtheory import InputError, Model
from prtheory.cli import app
from prtheory.simulate.chain import simulate


def run(*arguments):
    return CliRunner().invoke(app, ["simulate", *map(str, arguments)], catch_exceptions=False)


def test_json_holds_the_librarys_runs(cli):
    done = cli(
        "simulate", "--dim", "1e2", "--runs", 40, "--start", "r=2,s=1/2", "--seed", 3, "--json"
    )
    found, runs = json.loads(done.stdout), simulate(d=100, runs=40, start=(4, 0.5), seed=3)
    assert (done.returncode, done.stderr) == (0, "") and found["steps"] == runs.steps.tolist()
    assert found["quantiles"]["0.5"] == runs.quantile(0.5)._asdict()


def test_the_summary_says_what_the_error_is():
    done = run("linear", "--dim", 50, "--start", "r2=1,s=-1", "--max-steps", 0)
    assert "median Psi of 4." in done.stdout and "squared distance to x*" in done.stdout
    assert "nearer of ±x*" in run("--dim", 50).stdout


def test_any_model_and_rule():
    model = Model("p - y + sigma*z", design="gaussian", eta="1/2").at(sigma=0.3)
    done = run(
        *("--gradient", "p - y + sigma*z", "--design", "gaussian", "--at", "η=1/2, sigma=0.3"),
        *("--dim", 30, "--until", "s ≥ 0.8", "--json"),
    )
    expected = simulate(model, d=30, runs=100, until="s >= 0.8")
    assert json.loads(done.stdout)["steps"] == expected.steps.tolist()


@pytest.mark.parametrize(
    ("arguments", "status", "kind"),
    [(["--max-steps", "9d"], 3, "censored"), (["linear", "--at", "eta=5"], 1, "diverged")],
)
def test_unfinished_runs_are_named_and_never_averaged(arguments, status, kind):
    done = run("--dim", 100, *arguments, "--json")
    found = json.loads(done.stdout)
    assert done.exit_code == status and found["mean"] is None
    assert found["steps"].count(None) == found[kind] > 0
    assert kind in run("--dim", 100, *arguments).stdout


@pytest.mark.parametrize(
    "arguments", [["--start", "r2=0"], ["intensity"], ["--gradient", "tanh(p - y)"]]
)
def test_plots(tmp_path, arguments):
    run(*arguments, "--dim", 50, "--plot", tmp_path / "paths.svg")
    assert "ODE from the same start" in (tmp_path / "paths.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--dim", "many"], "--dim"),
        (["--dim", "1,000"], "--dim"),
        (["--runs", "2.5"], "whole number"),
        (["--start", "r=1,r2=1"], "one of r and r2"),
        (["--start", "r=-1"], "norm"),
        (["--at", "d=5"], "--dim"),
        (["--at", "sigma=1"], "no parameter"),
        (["--plot", "paths.txt"], ".png"),
    ],
)
def test_bad_input(arguments, cause):
    with pytest.raises(InputError, match=cause):
        run(*arguments)


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_terminal_sees_progress_and_ctrl_c_stops_an_endless_run():
    reader, terminal = os.openpty()
    command = [sys.executable, "-m", "prtheory", "simulate", "--dim", "1e12", "--jobs", "2"]
    with subprocess.Popen(
        command,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(terminal)
        try:
            shown = b""
            while b"0:00:03" not in shown and b"0:00:04" not in shown:
                shown += os.read(reader, 4096)
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 130 and b"Simulating" in shown
        finally:
            process.kill()
            os.close(reader)


def test_several_vectors_start_by_name_or_at_random():
    model = ["--loss", "(p1^2 + p2^2 - y1^2 - y2^2)^2/4", "--at", "eta=1/10", "--dim", 100]
    named = run(*model, "--start", "q22=4,s12=1/sqrt(d)", "--until", "k >= 0", "--json")
    final = json.loads(named.stdout)["final"]
    assert (final["q11"], final["q22"], final["s12"]) == pytest.approx((1, 4, 0.1))
    assert run(*model, "--start", "random", "--runs", 4).stdout.startswith("4 of 4 runs reached")


def test_the_summary_says_when_it_ran_literal_sgd():
    assert "literal SGD" in run("--design", "rademacher", "--dim", 20, "--runs", 2).stdout
    assert "literal SGD" not in run("--dim", 20, "--runs", 2).stdout
