"""The compiled chain against NumPy, on two workers, and in a million dimensions.

Run `python benchmarks/chain.py` on a quiet machine with at least two cores. The exit status is 1 if
a target is missed.
"""

import platform
import resource
import subprocess
import sys
import time
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from prtheory import AMPLITUDE, Model
from prtheory.simulate import reference, sgd
from prtheory.simulate.chain import simulate
from prtheory.simulate.state import State

D, REPEATS = 1000, 5
rng = np.random.default_rng(0)


def compiled(model=AMPLITUDE, runs=2048, d=D, jobs=1, until=0.2):
    """Whole runs from the equator, with the stopping rule and its idle lanes. Returns the steps."""
    return simulate(model, d=d, runs=runs, until=until, max_steps=40 * d, jobs=jobs).steps.sum()


def numpy_chain(batch):
    state, steps = State.at().repeated(batch), 2**20 // batch
    for _ in range(steps):
        state = reference.step(AMPLITUDE, state, D, rng)
    return batch * steps


def numpy_sgd(batch):
    signal, x, steps = np.eye(1, D)[0], np.tile(np.eye(2, D)[1], (batch, 1)), 2**12 // batch
    for _ in range(steps):
        x = sgd.step(AMPLITUDE, x, AMPLITUDE.design.sample(rng, batch, D), signal)
    return batch * steps


def nanoseconds(tasks, clock):
    """The least time a step of each task. They take turns, so that all meet the same machine."""
    best = dict.fromkeys(tasks, np.inf)
    for _ in range(REPEATS):
        for name, task in tasks.items():
            begun = clock()
            steps = task()
            best[name] = min(best[name], (clock() - begun) / steps * 1e9)
    return best


def report(name, figure, target="", met=True):
    print(f"{name:<48}{figure:>12}   {target:<20}{('met' if met else 'MISSED') * bool(target)}")
    return met


def main():
    print(f"{platform.platform()}, Python {platform.python_version()}, NumPy {np.__version__}")
    # First, while this process is small: a child's peak memory starts from its parent's.
    begun = time.perf_counter()
    command = ["-m", "prtheory", "simulate", "--dim", "1000000", "--runs", "100", "--json"]
    subprocess.run([sys.executable, *command], check=True, stdout=subprocess.DEVNULL)
    seconds = time.perf_counter() - begun
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    megabytes = peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6

    others = {
        "Gaussian design": AMPLITUDE.at(design="gaussian"),
        "noisy-amplitude": Model.named("noisy-amplitude").at(sigma=0.3),
        "erf": Model.named("erf"),
    }
    for name, model in {"first": AMPLITUDE, "next": others["erf"]}.items():
        begun = time.process_time()
        simulate(model, d=2, runs=1, jobs=1)
        report(f"Compiling the {name} kernel", f"{time.process_time() - begun:.2f} s")

    tasks = {("compiled", 0): compiled}
    tasks |= {("chain", n): partial(numpy_chain, n) for n in (1024, 4096, 16384, 65536)}
    tasks |= {("sgd", n): partial(numpy_sgd, n) for n in (16, 64, 256)}
    tasks |= {(name, 0): partial(compiled, model, 256) for name, model in others.items()}
    spelled = "Ψ spelled out in the rule"
    tasks[spelled, 0] = partial(compiled, until="r2 - 2*abs(s) + 1 <= 0.2")
    with threadpool_limits(1):
        times = nanoseconds(tasks, time.process_time)
    cost = {kind: min(t for (k, _), t in times.items() if k == kind) for kind, _ in times}
    report("Compiled chain, a step", f"{cost['compiled']:.2f} ns")
    for name in (spelled, *others):
        report(f"  {name}", f"{cost[name]:.1f} ns")
    report("NumPy chain at its best batch size, a step", f"{cost['chain']:.1f} ns")
    report(f"NumPy SGD at d = {D} and its best batch size", f"{cost['sgd']:,.0f} ns")

    shared = {jobs: partial(compiled, runs=4096, d=10_000, jobs=jobs) for jobs in (1, 2)}
    wall = nanoseconds(shared, time.perf_counter)
    chain, literal, gain = (
        cost["chain"] / cost["compiled"],
        cost["sgd"] / cost["compiled"],
        wall[1] / wall[2],
    )
    return all(
        [
            report("Against the NumPy chain", f"{chain:.1f}x", "at least 6, aim 15", chain >= 6),
            report("Against NumPy SGD", f"{literal:,.0f}x", "at least 1,000", literal >= 1000),
            report("Two workers against one", f"{gain:.2f}x", "at least 1.7", gain >= 1.7),
            report("100 runs at d = 1e6: time", f"{seconds:.1f} s", "under 60 s", seconds < 60),
            report(
                "100 runs at d = 1e6: memory",
                f"{megabytes:.0f} MB",
                "under 500 MB",
                megabytes < 500,
            ),
        ]
    )


if __name__ == "__main__":
    sys.exit(not main())
