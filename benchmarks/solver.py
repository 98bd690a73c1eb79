"""`prtheory solve` on Gaussian measurements, and how few of them it can do with.

Run `python benchmarks/solver.py`. The exit status is 1 if the target is missed.
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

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
    return met


if __name__ == "__main__":
    sys.exit(not main())
