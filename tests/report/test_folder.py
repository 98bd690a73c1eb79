"""A report replaces the files of an earlier report and no others, whole or not at all."""

import errno
import os
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from prtheory import InputError, files
from prtheory.claims import Run
from prtheory.report.site import require_free, write_report

FIRST_RELEASE = Path(__file__).parents[1] / "data" / "report-0.1.0"
RUN = Run.load(FIRST_RELEASE / "run.json")
OLD = replace(RUN, claims=[RUN["drift.slope-bound"]])
NEW = replace(RUN, seed=1, claims=[replace(RUN["drift.slope-bound"], id="new")])
CERTIFICATE = (FIRST_RELEASE / "certificates" / "drift.slope-bound.1.json").read_bytes()


def contents(folder):
    found = filter(Path.is_file, folder.rglob("*"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


@pytest.fixture(scope="module")
def new(tmp_path_factory):
    return contents(write_report(NEW, tmp_path_factory.mktemp("new")).parent)


@pytest.fixture(params=["this release", "the first release"])
def folder(request, tmp_path):
    if request.param == "this release":
        return write_report(OLD, tmp_path / "report").parent
    return shutil.copytree(FIRST_RELEASE, tmp_path / "report")


def test_only_the_earlier_report_is_replaced(folder, new):
    own = {
        "notes.txt": b"mine",
        "claims/notes.html": b"mine",
        "claims/copy.html": (folder / "claims" / "drift.slope-bound.html").read_bytes(),
        "claims/drift.slope-bound.html": b"mine, in the place of a page that is no longer needed",
        "certificates/mine.1.json": CERTIFICATE,
    }
    for name, content in own.items():
        (folder / name).write_bytes(content)
    write_report(NEW, folder)
    assert contents(folder) == new | own


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("claims/new.html", b"mine"),
        ("certificates/new.1.json", CERTIFICATE),
        *[(name, b"mine") for name in ("index.html", "style.css", "constants.tex", "run.json")],
    ],
    ids=lambda value: value[:24],
)
def test_a_users_file_of_the_same_name_is_refused_early(folder, name, content):
    (folder / name).write_bytes(content)
    before = contents(folder)
    with pytest.raises(InputError, match=f"holds {name}, which is not from a report"):
        require_free(folder, ["new"])
    with pytest.raises(InputError, match="not from a report"):
        write_report(NEW, folder)
    assert contents(folder) == before


def test_an_edited_or_read_only_file_is_refused(tmp_path):
    write_report(OLD, tmp_path)
    table = tmp_path / "constants.tex"
    table.chmod(0o444)
    with pytest.raises(InputError, match="read-only"):
        require_free(tmp_path)
    table.chmod(0o644)
    text = table.read_text()
    for edited in (text.replace("2cm", "3cm"), text.partition("\n")[2]):
        table.write_text(edited)
        with pytest.raises(InputError, match="changed since"):
            require_free(tmp_path)


@pytest.mark.skipif(os.name != "posix", reason="needs modes and links")
def test_modes_and_links_are_kept(folder, tmp_path, new):
    (folder / "index.html").chmod(0o600)
    for name in ("claims", "constants.tex"):
        (folder / name).symlink_to((folder / name).rename(tmp_path / name))
    write_report(NEW, folder)
    assert (folder / "index.html").stat().st_mode & 0o777 == 0o600
    assert (tmp_path / "constants.tex").read_bytes() == new["constants.tex"]
    assert list(contents(tmp_path / "claims")) == ["new.html"]


def at_step(step, action):
    """`files._install`, with an action before its call of that number."""
    install, calls = files._install, []

    def interrupted(*arguments):
        calls.append(arguments)
        if len(calls) == step:
            action()
        install(*arguments)

    return interrupted


@pytest.mark.parametrize("step", [1, 3, 6, 10])
def test_ctrl_c_waits_for_the_new_report(folder, new, monkeypatch, step):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    monkeypatch.setattr(files, "_install", at_step(step, lambda: signal.raise_signal(2)))
    with pytest.raises(KeyboardInterrupt):
        write_report(NEW, folder)
    assert signal.signal(signal.SIGINT, previous) is signal.default_int_handler
    assert contents(folder) == new


@pytest.mark.parametrize("step", [1, 3, 6, 10])
def test_a_failure_brings_back_the_old_report(folder, monkeypatch, step):
    def fail():
        raise OSError(errno.EIO, "Input/output error")

    before = contents(folder)
    monkeypatch.setattr(files, "_install", at_step(step, fail))
    with pytest.raises((InputError, OSError)):
        write_report(NEW, folder)
    assert contents(folder) == before


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_a_process_that_is_ended_half_way(tmp_path, new, name):
    """SIGTERM waits for the new report. After SIGKILL, which cannot, the next report works."""
    write_report(OLD, tmp_path)
    script = f"""
import runpy, signal
from prtheory import files
test = runpy.run_path({__file__!r})
files._install = test["at_step"](6, lambda: signal.raise_signal(signal.{name}))
test["write_report"](test["NEW"], {str(tmp_path)!r})
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -getattr(signal, name)
    if name == "SIGKILL":
        write_report(NEW, tmp_path)
        assert contents(tmp_path).items() >= new.items()
    else:
        assert contents(tmp_path) == new


def test_an_id_in_a_record_cannot_lead_out_of_the_folder(tmp_path):
    run = replace(NEW, claims=[replace(NEW["new"], id="../../outside")])
    with pytest.raises(InputError, match="cannot name a file"):
        write_report(run, tmp_path / "report")
    assert not contents(tmp_path)
