"""`prtheory solve` on real and complex data: accuracy, how few rows do, time and memory.

Run `python benchmarks/solver.py`. The exit status is 1 if a target is missed.
"""

import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import scipy.linalg
import scipy.sparse
from threadpoolctl import threadpool_limits

from prtheory.solver import distance, solve

SEEDS = range(20)


def instance(m, d, seed):
    rng = np.random.default_rng([m, d, seed])
    A, x = rng.standard_normal((m, d)), rng.standard_normal(d)
    return A, np.abs(A @ x), x


def complex_normal(rng, *shape):
    return rng.standard_normal(shape) + 1j * rng.standard_normal(shape)


def complex_instance(m, d, seed):
    rng = np.random.default_rng([m, d, seed])
    A, x = complex_normal(rng, m, d), complex_normal(rng, d)
    return A, np.abs(A @ x), x


def coded_diffraction(d, seed):
    """Eight masks: octanary, quaternary and uniform in turn. Every other signal is real."""
    rng = np.random.default_rng([d, seed])
    quaternary = rng.choice([1, -1, 1j, -1j], (8, d))
    octanary = quaternary * rng.choice([np.sqrt(1 / 2), np.sqrt(3)], (8, d), p=[0.8, 0.2])
    masks = [octanary, quaternary, np.exp(2j * np.pi * rng.random((8, d)))][seed % 3]
    x = rng.random(d) if seed % 2 else complex_normal(rng, d)
    A = np.vstack([scipy.linalg.dft(d) * mask for mask in masks])
    return A, np.abs(np.fft.fft(masks * x)).ravel(), x


def by_command(A, b, x, seed):
    """The relative error, or inf if the command did not report convergence, and the seconds."""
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


def accurate(title, make):
    """Whether the command reaches 1e-8 on the instance of each seed."""
    errors, seconds = np.transpose([by_command(*make(seed), seed) for seed in SEEDS])
    good = int(np.sum(errors <= 1e-8))
    met = good == len(SEEDS)
    print(f"prtheory solve {title}")
    print(f"  Seeds within 1e-8      {good} of 20   target 20 of 20   {'met' if met else 'MISSED'}")
    print(f"  Worst relative error   {errors.max():.1e}    target 1e-8")
    print(f"  Median time            {np.median(seconds):.2f} s")
    return met


def spectral_start(A, b):
    """Fifty power steps on Σ b_i²·a_iᴴa_i, scaled to fit b."""
    x = complex_normal(np.random.default_rng(0), A.shape[1])
    for _ in range(50):
        x = ((b**2 * (A @ x)).conj() @ A).conj()
        x /= np.linalg.norm(x)
    return x * np.linalg.norm(b) / np.linalg.norm(A @ x)


def until_it_fits(A, b, step):
    """From a spectral start to the residual that `solve` asks for. Nothing is proved of x."""
    x = spectral_start(A, b)
    for count in range(1, 10_000):
        z = A @ x
        if np.linalg.norm(np.abs(z) - b) <= 1e-10 * np.linalg.norm(b):
            break
        x = step(x, z, count)
    return x


def gerchberg_saxton(A, b):
    inverse = np.linalg.inv(A.conj().T @ A)
    return until_it_fits(A, b, lambda x, z, _: inverse @ ((b * np.sign(z)).conj() @ A).conj())


def wirtinger_flow(A, b):
    scale = np.sum(b**2) * np.mean(np.abs(A) ** 2)

    def step(x, z, count):
        gradient = (((np.abs(z) ** 2 - b**2) * z).conj() @ A).conj()
        return x - min(count / 100, 0.2) / scale * gradient

    return until_it_fits(A, b, step)


def against_peers():
    """The median processor time on one thread. The methods take turns on each instance."""
    methods = {
        "solve, with its proof": lambda A, b: solve(A, b).x,
        "Gerchberg–Saxton": gerchberg_saxton,
        "Wirtinger flow": wirtinger_flow,
    }
    seconds, good = {name: [] for name in methods}, dict.fromkeys(methods, 0)
    for seed in SEEDS:
        A, b, x = complex_instance(1600, 200, seed)
        for name, method in methods.items():
            with threadpool_limits(1):
                begun = time.process_time()
                found = method(A, b)
                seconds[name].append(time.process_time() - begun)
            good[name] += distance(found, x) <= 1e-8 * np.linalg.norm(x)
    print("Processor time on 8d complex rows at d = 200")
    ours = np.median(seconds["solve, with its proof"])
    for name in methods:
        median = np.median(seconds[name])
        print(
            f"  {name:<23}{1000 * median:4.0f} ms, {median / ours:.2f} of solve's"
            f"   {good[name]} of 20 within 1e-8"
        )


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
    met = accurate("on 6d real rows at d = 400", partial(instance, 2400, 400))
    met &= accurate("on 8d complex rows at d = 200", partial(complex_instance, 1600, 200))
    met &= accurate("on 8 coded diffraction masks at d = 256", partial(coded_diffraction, 256))
    print("Seeds of 20 that converge at d = 100, by the number of measurements")
    for name, make, counts in [
        ("real", instance, (200, 250, 300, 400)),
        ("complex", complex_instance, (400, 500, 600)),
    ]:
        for m in counts:
            count = sum(solve(*make(m, 100, seed)[:2], seed=seed).converged for seed in SEEDS)
            print(f"  {m / 100:g}d {name}: {count}")
    against_peers()
    print("Time and peak memory for a dense 240,000 × 400, and a sparse 199,000 × 1,000")
    met &= large("dense", 8 * 240_000 * 400, 1.5)
    met &= large("sparse", 8 * 199_000 * 1000, 0.3)
    return met


if __name__ == "__main__":
    if len(sys.argv) == 3:
        write_large(*sys.argv[1:])
    else:
        sys.exit(not main())
