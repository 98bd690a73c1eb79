"""One rule holds for every output: prtheory replaces only what it wrote itself."""

import gzip
import io
import os
import shutil
import stat
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import scipy.io
from matplotlib.figure import Figure
from PIL import Image

from prtheory import InputError
from prtheory.certify.certificate import check_certificate_path, load_certificate, save_certificates
from prtheory.claims import Run
from prtheory.files import check_output, write
from prtheory.marks import CERTIFICATE, STORE
from prtheory.report.portrait import save
from prtheory.solver import save_vector

STORED = Path(__file__).parent / "data" / "format-1"
posix = pytest.mark.skipif(os.name != "posix", reason="needs modes, links and devices")


def certificate(path, version=1):
    save_certificates([load_certificate(STORED / f"certificate-{version}.json")], path)


def record(path, version=1):
    run = Run.load(STORED / "run.json")
    del run.claims[version:]
    run.save(path)


def store(path, version=1):
    text = (STORED / f"certificate-{version}.json").read_bytes()
    write(path, gzip.compress(b"[" + text + b"]", mtime=0), STORE)


def plot(path, version=1):
    save(Figure(figsize=(1, version)), path)


def vector(path, version=1):
    save_vector(path, np.arange(3.0) * version)


WRITERS = {
    "proof.json": certificate,
    "run.json": record,
    "proofs.json.gz": store,
    **dict.fromkeys(["plot.png", "plot.svg", "plot.pdf"], plot),
    **dict.fromkeys(["x.npy", "x.npz", "x.mat"], vector),
}


@pytest.fixture(params=WRITERS)
def output(request, tmp_path):
    return WRITERS[request.param], tmp_path / request.param


def test_its_own_file_is_replaced_and_nothing_is_left_beside_it(output):
    writer, path = output
    writer(path)
    first = path.read_bytes()
    writer(path, 2)
    assert path.read_bytes() != first and list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    "content",
    [b"\\documentclass{article}", b'{"format": "mine/1"}', b'{"on": "prtheory-run/1"}', b"[]"],
)
def test_another_file_is_kept(output, content):
    writer, path = output
    path.write_bytes(content)
    with pytest.raises(InputError, match="as prtheory wrote it"):
        writer(path)
    assert path.read_bytes() == content


def test_a_file_that_was_added_to_is_kept(output):
    writer, path = output
    writer(path)
    path.write_bytes(path.read_bytes() + b"\n% a note")
    with pytest.raises(InputError, match="as prtheory wrote it"):
        writer(path)


def test_arrays_that_a_user_added_or_changed_are_kept(tmp_path):
    paths = npy, npz, mat = [tmp_path / f"x.{suffix}" for suffix in ("npy", "npz", "mat")]
    for path in paths:
        vector(path)
    np.load(npy, mmap_mode="r+")[0] = 7
    with zipfile.ZipFile(npz, "a") as archive:
        archive.write(npy, "mine.npy")
    with mat.open("ab") as file:
        scipy.io.savemat(file, {"mine": 1})
    assert "mine" in scipy.io.loadmat(mat) and "mine" in np.load(npz)
    for path in paths:
        with pytest.raises(InputError, match="as prtheory wrote it"):
            vector(path)


def test_the_usual_readers_ignore_the_seal(tmp_path):
    for name, writer in WRITERS.items():
        writer(tmp_path / name)
    assert np.load(tmp_path / "x.npy", mmap_mode="r").tolist() == [0, 1, 2]
    assert list(np.load(tmp_path / "x.npz")) == ["x"]
    assert scipy.io.whosmat(tmp_path / "x.mat") == [("x", (3, 1), "double")]
    Image.open(io.BytesIO((tmp_path / "plot.png").read_bytes())).verify()
    assert ElementTree.parse(tmp_path / "plot.svg").getroot().tag.endswith("svg")


def test_files_of_the_first_release_are_its_own_but_kinds_do_not_mix(tmp_path):
    proof = shutil.copyfile(STORED / "certificate-3.json", tmp_path / "proof.json")
    run = shutil.copyfile(STORED / "run.json", tmp_path / "run.json")
    certificate(proof)
    record(run)
    with pytest.raises(InputError, match="not a certificate"):
        check_certificate_path(run)
    with pytest.raises(InputError, match="not a run record"):
        record(proof)


def test_a_read_only_file_is_kept(output):
    writer, path = output
    writer(path)
    first = path.read_bytes()
    path.chmod(0o444)
    with pytest.raises(InputError, match="read-only"):
        writer(path, 2)
    assert path.read_bytes() == first


@posix
def test_an_empty_file_is_filled_and_keeps_its_mode(output):
    writer, path = output
    path.touch()
    path.chmod(0o640)
    os.utime(path, (0, 0))
    writer(path)
    found = path.stat()
    assert found.st_size and found.st_mtime and stat.S_IMODE(found.st_mode) == 0o640


@posix
def test_links_are_kept(tmp_path):
    real, soft, hard = (tmp_path / name for name in ("real", "soft", "hard"))
    soft.symlink_to("real")
    certificate(soft)
    os.link(real, hard)
    certificate(soft, 2)
    assert soft.is_symlink() and hard.samefile(real)
    assert load_certificate(hard) == load_certificate(STORED / "certificate-2.json")


@posix
def test_an_input_is_refused_under_any_name(tmp_path):
    certificate(tmp_path / "input")
    (tmp_path / "soft").symlink_to("input")
    os.link(tmp_path / "input", tmp_path / "hard")
    for name in ("input", "soft", "hard"):
        with pytest.raises(InputError, match="is an input"):
            check_output(tmp_path / name, CERTIFICATE, [tmp_path / "gone", tmp_path / "input"])


@posix
def test_streams_are_written_to_and_not_replaced(tmp_path, capfd):
    expected = (STORED / "certificate-1.json").read_text()
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    certificate(tmp_path / "pipe")
    assert os.read(reader, 10**5).decode() == expected and (tmp_path / "pipe").is_fifo()
    os.close(reader)
    print("before")
    certificate("/dev/stdout")
    print("after")
    assert capfd.readouterr().out == f"before\n{expected}after\n"
    leader, follower = os.openpty()
    write(os.ttyname(follower), "shown", CERTIFICATE)
    assert os.read(leader, 10) == b"shown"
    os.close(follower)
    os.close(leader)


@posix
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("closed", "is a folder"),
        ("closed/new/proof.json", "closed is read-only"),
        ("file/proof.json", "Not a directory"),
        ("loop", "symbolic links"),
        ("n" * 300, "too long"),
    ],
)
def test_a_path_that_cannot_be_written_is_refused_early(tmp_path, name, cause):
    (tmp_path / "closed").mkdir(0o555)
    (tmp_path / "file").touch()
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(InputError, match=cause):
        check_certificate_path(tmp_path / name)


def test_a_plot_is_refused_before_the_simulation(cli, tmp_path):
    (tmp_path / "paper.pdf").write_text("mine")
    done = cli("simulate", "--dim", 10, "--plot", "paper.pdf")
    assert done.returncode == 2 and "not a plot" in done.stderr and not done.stdout
