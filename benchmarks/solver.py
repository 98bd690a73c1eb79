"""`prtheory solve` on Gaussian measurements, how few of them it can do with, and its memory.

Run `python benchmarks/solver.py`. The exit status is 1 if a target is missed.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import scipy.sparse

from prtheory.solver import distance, solve

SEEDS = range(20)


def instance(m, d, seed):
    rng = np.random.default_rng([m, d, seed])
    A, x = rng.standard_normal((m, d)), rng.standard_normal(d)
    return A, np.abs(A @ x), x


def by_command(seed):
    """The relative error, or inf if the command did not report convergence, and the seconds."""
    A, b, x = instance(2400, 400, seed)
    with TemporaryDirectory() as folder:
        np.save(Path(folder, "A.npy"), A)
        np.save(Path(folder, "b.npy"), b)
        command = ["solve", "A.npy", "b.npy", "--out", "x.npy", "--seed", str(seed)]
        begun = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-m", "prtheory", *command], cwd=folder, stdout=subprocess.DEVNULL
        )
        seconds = time.perf_counter() - begun
        if done.returncode:
            return np.inf, seconds
        return distance(np.load(Path(folder, "x.npy")), x) / np.linalg.norm(x), seconds


def write_large(kind, folder):
    rng = np.random.default_rng(0)
    if kind == "dense":
        A = rng.standard_normal((240_000, 400))
        np.save(Path(folder, "A.npy"), A)
    else:
        A = scipy.sparse.random_array((199_000, 1000), density=0.01, format="csr", random_state=rng)
        A.data = rng.standard_normal(A.nnz)
        scipy.sparse.save_npz(Path(folder, "A.npz"), A)
    np.save(Path(folder, "b.npy"), np.abs(A @ rng.standard_normal(A.shape[1])))


def large(kind, dense_bytes, target):
    """Whether the command converges with a peak memory within `target` times the dense A's."""
    with TemporaryDirectory() as folder:
        # In a process of its own, as a child's peak starts from its parent's.
        subprocess.run([sys.executable, __file__, kind, folder], check=True)
        command = ["solve", next(Path(folder).glob("A.*")), Path(folder, "b.npy")]
        begun = time.perf_counter()
        child = subprocess.Popen(
            [sys.executable, "-m", "prtheory", *command], stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - begun
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    met = status == 0 and peak <= target * dense_bytes
    print(
        f"  {kind:<7}{seconds:5.1f} s {peak / 1e6:6.0f} MB, {peak / dense_bytes:.2f} of the dense A"
        f"   target {target}   {'met' if met else 'MISSED'}"
    )
    return met


def main():
    errors, seconds = np.transpose([by_command(seed) for seed in SEEDS])
    good = int(np.sum(errors <= 1e-8))
    met = good == len(SEEDS)
    print("prtheory solve at d = 400, with 6d measurements")
    print(f"  Seeds within 1e-8      {good} of 20   target 20 of 20   {'met' if met else 'MISSED'}")
    print(f"  Worst relative error   {errors.max():.1e}    target 1e-8")
    print(f"  Median time            {np.median(seconds):.2f} s")
    print("Seeds of 20 that converge at d = 100, by the number of measurements")
    for m in (200, 250, 300, 400):
        count = sum(solve(*instance(m, 100, seed)[:2], seed=seed).converged for seed in SEEDS)
        print(f"  {m / 100:g}d: {count}")
    print("Time and peak memory for a dense 240,000 × 400, and a sparse 199,000 × 1,000")
    met &= large("dense", 8 * 240_000 * 400, 1.5)
    met &= large("sparse", 8 * 199_000 * 1000, 0.3)
    return met


if __name__ == "__main__":
    if len(sys.argv) == 3:
        write_large(*sys.argv[1:])
    else:
        sys.exit(not main())
