import json

import numpy as np
import pytest
import scipy.io

from prtheory.solver import distance

rng = np.random.default_rng(0)
A, x = rng.normal(size=(120, 20)), rng.normal(size=20)
b = np.abs(A @ x)


@pytest.fixture(autouse=True)
def files(tmp_path):
    for name, array in {"A": A, "b": b, "squares": b**2}.items():
        np.save(tmp_path / f"{name}.npy", array)
    scipy.io.savemat(tmp_path / "data.mat", {"A": A, "b": b, "x0": -x})


@pytest.mark.parametrize(
    "sources",
    [
        ["A.npy", "b.npy"],
        ["data.mat", "--start", "data.mat:x0"],
        ["data.mat", "squares.npy", "--squared"],
    ],
)
def test_it_recovers_and_writes_x(cli, tmp_path, sources):
    done = cli("solve", *sources, "--out", "x.npy", "--json")
    found = json.loads(done.stdout)
    assert done.returncode == 0 and found["converged"] and found["residual"] < 1e-10
    assert distance(np.load(tmp_path / "x.npy"), x) / np.linalg.norm(x) <= found["error_bound"]
    assert found["error_bound"] < 1e-10 and "error" not in found


def test_a_spreadsheet_with_an_outlier_twice(cli, tmp_path):
    table = np.column_stack([np.arange(120), A, b * np.where(np.arange(120) == 7, 100, 1)])
    lines = [";".join(f"{cell:.17g}".replace(".", ",") for cell in row) for row in table]
    header = ";".join(["", *(f"a{j}" for j in range(20)), "b"])
    (tmp_path / "data.csv").write_text("\n".join([header, *lines]), encoding="utf-8-sig")
    for _ in range(2):
        done = cli("solve", "data.csv", "--out", "x.mat")
        assert done.returncode == 0 and "Skipped row 7 " in done.stdout
    assert "the first column labels the rows" in done.stderr
    assert distance(scipy.io.loadmat(tmp_path / "x.mat")["x"].ravel(), x) < 1e-10


def test_complex_data_and_real_rows_for_a_complex_signal(cli, tmp_path):
    rows, signal = A[:, :10] + 1j * A[:, 10:], x[:10] + 1j * x[10:]
    np.savetxt(tmp_path / "complex.csv", rows, delimiter=",")
    np.save(tmp_path / "sizes.npy", np.abs(rows @ signal))
    done = cli("solve", "complex.csv", "sizes.npy", "--out", "x.npy", "--json")
    assert done.returncode == 0 and json.loads(done.stdout)["complex"]
    assert distance(np.load(tmp_path / "x.npy"), signal) < 1e-10
    np.savez(tmp_path / "twins.npz", A=rows.real, b=np.abs(rows.real @ signal))
    done = cli("solve", "twins.npz", "--complex")
    assert done.returncode == 1 and "conjugate twin" in done.stdout


def test_no_fit_is_a_no_with_its_cause(cli):
    done = cli("solve", "A.npy", "squares.npy")
    assert done.returncode == 1 and "Not converged" in done.stdout and "--squared" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["A.npy"], "only one of A and b"),
        (["A.npy", "b.npy", "--out", "b.npy"], "destroy"),
        (["A.npy", "b.npy", "--start", "data.mat:x0", "--out", "data.mat"], "is an input"),
        (["A.npy", "b.npy", "--out", "data.mat"], "not a solution as prtheory wrote it"),
        (["A.npy", "b.npy", "--out", "x.csv"], ".npy, .npz or .mat"),
    ],
)
def test_bad_input_loses_nothing(cli, tmp_path, arguments, cause):
    done = cli("solve", *arguments)
    assert done.returncode == 2 and cause in done.stderr
    assert np.array_equal(np.load(tmp_path / "b.npy"), b)
    assert len(scipy.io.whosmat(tmp_path / "data.mat")) == 3
