"""Every command ends on time, and leaves no process behind."""

import json
import signal
import subprocess
import sys
import time
from math import inf

import psutil
import pytest
from typer.testing import CliRunner

from prtheory.certify import prove
from prtheory.certify.budget import ending_by
from prtheory.cli import app
from prtheory.cli.limits import LIMITS

HANGING_CLAIMS = """
import itertools, os, pathlib, subprocess, sys
from dataclasses import dataclass
from prtheory.claims import *

@dataclass(frozen=True)
class Hangs(Statement):
    true: bool = True
    latex = text = scope = lambda self: "x"

    def check(self, context):
        helper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"])
        pathlib.Path(f"{context.key}.began").touch()
        sum(itertools.repeat(0))

SUITE = Suite("s", [Claim(id, statement=Hangs(), mutants=[{"true": False}]) for id in "ab"])
"""


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("command", LIMITS)
def test_every_command_has_a_limit(command):
    assert "--timeout" in CliRunner().invoke(app, [command, "--help"]).stdout


@pytest.mark.parametrize("seconds", ["0", "-1", "nan"])
def test_a_limit_must_leave_time(cli, seconds):
    done = cli("guarantee", "--dim", "100", "--timeout", seconds)
    assert (done.returncode, "leaves no time" in done.stderr) == (2, True)


def test_the_limit_covers_a_derivation(cli):
    done = cli("derive", "--gradient", "(p-y+z)^15", "--order", "4", "--timeout", "1", "--json")
    found = json.loads(done.stdout)
    assert (done.returncode, found["beta"]) == (3, None)
    assert "limit is 1 s" in found["error"] and "--timeout 10" in done.stderr


def test_prove_is_unknown_if_the_time_runs_out_before_its_search(cli):
    gradient, ranges = "(p-y+z)^15*(p+a*y)^8*(p+b*z)^8", "r=0:1,s=0:1,d=2:inf,a=0:1,b=0:1"
    done = cli(
        "prove", "beta >= 0", "--gradient", gradient, "--on", ranges, "--timeout=1", "--json"
    )
    assert (done.returncode, json.loads(done.stdout)["verdict"]) == (3, "unknown")


def test_a_search_gives_up_at_the_commands_deadline():
    problem = {"claim": "Gamma(x+1) >= x*Gamma(x)", "on": {"x": (1, 2)}, "boxes": 10**9}
    with ending_by(time.monotonic() + 0.3):
        assert "time ran out" in prove(**problem, timeout=inf).reason
    assert prove("x <= 2", on={"x": (0, 1)})


def test_a_call_that_never_returns_is_stopped(cli, tmp_path):
    (tmp_path / "suite.py").write_text("import itertools; sum(itertools.repeat(0))")
    done = cli("verify", "--suite", "suite.py", "--timeout", "2", "--json")
    assert (done.returncode, "limit is 2 s" in json.loads(done.stdout)["error"]) == (3, True)


def test_a_command_that_dies_is_not_a_success(cli, tmp_path):
    (tmp_path / "suite.py").write_text("import os; os._exit(0)")
    done = cli("verify", "--suite", "suite.py", "--json")
    assert (done.returncode, "died" in json.loads(done.stdout)["error"]) == (3, True)


def test_a_single_claim_that_hangs_is_inconclusive(cli, tmp_path):
    (tmp_path / "suite.py").write_text(HANGING_CLAIMS)
    done = cli("show", "a", "--suite", "suite.py", "--check-timeout", "0.5")
    assert (done.returncode, "out of time at 0.5 s" in done.stdout) == (1, True)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals")
def test_an_ending_command_cleans_up(tmp_path):
    draft = tmp_path / "draft"
    (tmp_path / "suite.py").write_text(
        "import os, time\ntry:\n open('draft', 'w').close(); time.sleep(300)\n"
        "finally:\n os.remove('draft')"
    )
    command = [sys.executable, "-m", "prtheory", "verify", "--suite", "suite.py"]
    with subprocess.Popen(command, cwd=tmp_path) as process:
        wait_until(draft.exists)
        process.terminate()
    assert not draft.exists()


@pytest.mark.skipif(sys.platform != "linux", reason="It takes the kernel to stop these workers")
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_no_worker_outlives_its_command(tmp_path, name, status):
    (tmp_path / "suite.py").write_text(HANGING_CLAIMS)
    command = [sys.executable, "-m", "prtheory", "verify", "--suite", "suite.py", "--jobs", "2"]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # also in a background job
    ) as process:
        try:
            wait_until(lambda: len(list(tmp_path.glob("*.began"))) == 2)
            family = psutil.Process(process.pid).children(recursive=True)
        finally:
            process.send_signal(signal.Signals[name])
        assert len(family) >= 4
        wait_until(lambda: all(map(is_gone, family)))
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == status
