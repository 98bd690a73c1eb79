"""The compiled chain against NumPy, on two workers, and in a million dimensions.

Run `python benchmarks/chain.py` on a quiet machine with at least two cores. Given the Python of
commit b378bc4 as its argument, it times three steps and one whole command in both. The exit status
is 1 if a target is missed.
"""

import platform
import resource
import subprocess
import sys
import time
from functools import partial

import numpy as np
from common.commands import least_times
from common.releases import least_figures
from threadpoolctl import threadpool_limits

from prtheory import AMPLITUDE, Model
from prtheory.simulate import reference, sgd
from prtheory.simulate.chain import simulate
from prtheory.simulate.state import State

D, REPEATS = 1000, 5
rng = np.random.default_rng(0)
SENSING = Model.from_loss("(p1^2 + p2^2 - y1^2 - y2^2)^2/4", eta="1/20")
A_STEP = """
import sys, time
from prtheory import Model
from prtheory.simulate.chain import simulate

model, runs = Model.named(sys.argv[1], design=sys.argv[2]), int(sys.argv[3])

def once():
    begun = time.process_time()
    steps = simulate(model, d=1000, runs=runs, jobs=1).steps.sum()
    return (time.process_time() - begun) / steps * 1e9

print(min(once() for _ in range(5)))
"""
#: The arguments of `A_STEP`, and by how much a step must beat that of commit b378bc4.
GAINS = {
    ("amplitude", "sphere", "2048"): 1,
    ("amplitude", "gaussian", "1024"): 1.3,
    ("erf", "sphere", "1024"): 2,
}


def committee(size):
    """As many erf units as signals."""
    units = (f"erf(p{i}/sqrt(2)) - erf(y{i}/sqrt(2))" for i in range(1, size + 1))
    return Model.from_loss(f"({' + '.join(units)})^2/2", eta=f"1/{size}")


def compiled(model=AMPLITUDE, runs=2048, d=D, jobs=1, until=0.2):
    """Whole runs from the equator, with the stopping rule and its idle lanes. Returns the steps."""
    return simulate(model, d=d, runs=runs, until=until, max_steps=40 * d, jobs=jobs).steps.sum()


def numpy_chain(batch):
    state, steps = State.at().repeated(batch), 2**20 // batch
    for _ in range(steps):
        state = reference.step(AMPLITUDE, state, D, rng)
    return batch * steps


def numpy_sgd(batch, model=AMPLITUDE):
    x, signal = sgd.vectors_at(model, State.of(model.space, {}).factor, D, rng)
    x, steps = np.stack([x] * batch), 2**12 // batch
    for _ in range(steps):
        x = sgd.step(model, x, model.design.sample(rng, batch, D), signal)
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
    verdict = "met" if met else "MISSED"
    print(f"{name:<48}{figure:>12}   {target:<20}{verdict if target else ''}")
    return met


def compiling(name, model):
    begun = time.process_time()
    simulate(model, d=D, runs=1, max_steps=1, jobs=1)
    seconds = time.process_time() - begun
    return report(f"Compiling {name}", f"{seconds:.2f} s", "under 5 s", seconds < 5)


def in_a_million_dimensions():
    begun = time.perf_counter()
    command = ["-m", "prtheory", "simulate", "--dim", "1000000", "--runs", "100", "--json"]
    subprocess.run([sys.executable, *command], check=True, stdout=subprocess.DEVNULL)
    seconds = time.perf_counter() - begun
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    size = peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6
    return [
        report("100 runs at d = 1e6: time", f"{seconds:.1f} s", "under 60 s", seconds < 60),
        report("100 runs at d = 1e6: memory", f"{size:.0f} MB", "under 500 MB", size < 500),
    ]


def steps_of_each_model():
    models = {
        "Gaussian design": AMPLITUDE.at(design="gaussian"),
        "noisy-amplitude": Model.named("noisy-amplitude").at(sigma=0.3),
        "erf": Model.named("erf"),
        "complex": AMPLITUDE.with_options(complex=True),
        "a batch of 8": AMPLITUDE.with_options(batch=8),
        "two on two": SENSING,
        **{f"{size} erf units on {size}": committee(size) for size in (2, 4, 6)},
    }
    tasks = {("amplitude", 0): compiled}
    tasks["Ψ spelled out in the rule", 0] = partial(compiled, until="r2 - 2*abs(s) + 1 <= 0.2")
    tasks |= {(name, 0): partial(compiled, model, 256) for name, model in models.items()}
    tasks |= {("NumPy chain", n): partial(numpy_chain, n) for n in (1024, 4096, 16384, 65536)}
    for n in (16, 64, 256):
        tasks["NumPy SGD", n] = partial(numpy_sgd, n)
        tasks["NumPy SGD, two on two", n] = partial(numpy_sgd, n, SENSING)
    with threadpool_limits(1):
        times = nanoseconds(tasks, time.process_time)
    cost = {kind: min(t for (k, _), t in times.items() if k == kind) for kind, _ in times}
    for name, each in cost.items():
        report(f"A step: {name}", f"{each:,.1f} ns")

    chain, literal = cost["NumPy chain"] / cost["amplitude"], cost["NumPy SGD"] / cost["amplitude"]
    several = cost["NumPy SGD, two on two"] / cost["two on two"]
    complex_ = cost["complex"] / cost["amplitude"]
    return [
        report("Against the NumPy chain", f"{chain:.1f}x", "at least 12, aim 15", chain >= 12),
        report("Against NumPy SGD", f"{literal:,.0f}x", "at least 1,000", literal >= 1000),
        report("Two on two against NumPy SGD", f"{several:,.0f}x", "at least 100", several >= 100),
        report("A complex step in real ones", f"{complex_:.2f}", "at most 4", complex_ <= 4),
    ]


def on_two_workers():
    shared = {jobs: partial(compiled, runs=4096, d=10_000, jobs=jobs) for jobs in (1, 2)}
    wall = nanoseconds(shared, time.perf_counter)
    gain = wall[1] / wall[2]
    return report("Two workers against one", f"{gain:.2f}x", "at least 1.7", gain >= 1.7)


def faster(name, ours, theirs, least):
    gain = theirs / ours
    return report(f"Beside the release: {name}", f"{gain:.2f}x", f"at least {least}", gain >= least)


def against_release(python):
    pythons, met = [sys.executable, python], []
    for case, least in GAINS.items():
        times = least_figures(pythons, A_STEP, *case, repeats=3)
        met.append(faster(f"{case[0]}, {case[1]}", *times, least))
    times = least_times(pythons, "simulate", "--dim", "1e6", "--runs", "1", repeats=3)
    return all([*met, faster("one run at d = 1e6", *times, 3)])


def main():
    print(f"{platform.platform()}, Python {platform.python_version()}, NumPy {np.__version__}")
    # First, while this process is small: a child's peak memory starts from its parent's.
    met = in_a_million_dimensions()
    met.append(compiling("the first model", AMPLITUDE))
    met += [compiling(f"{size} erf units on {size}", committee(size)) for size in (4, 6)]
    met += [*steps_of_each_model(), on_two_workers(), *map(against_release, sys.argv[1:])]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
