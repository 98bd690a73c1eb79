"""Each command on a small and on a large input, beside the same command of an earlier release.

The argument is the Python of a checkout of commit b378bc4. Times are the processor's, from the
start of the program to its end. There is no target: the other scripts have those.
"""

import contextlib
import subprocess
import sys
import tempfile
from shlex import split

import numpy as np
from common.commands import timed_command

SHAFER = '"atan(x) >= 3*x/(1 + 2*sqrt(1 + x^2))" --on x=0:inf'
WAVES = '"sin(3*x)*cos(2*y) + x*y/5 + z^2 - x*z" --on x=-2:2,y=-2:2,z=-1:1'
COMMANDS = [
    "verify drift.beta",
    "show theorem.every-d",
    'prove "exp(x) >= 1 + x" --on x=-inf:inf',
    f"prove {SHAFER} --certificate shafer.json",
    "recheck shafer.json",
    'bound "x*exp(-x)" --on x=0:10',
    f"bound {WAVES}",
    "derive amplitude",
    'derive --loss "(p^3 - y^3)^2/2" --analyse',
    "simulate --dim 100 --runs 10",
    "simulate --dim 30000 --runs 500",
    "guarantee --dim 1000",
    "solve small.npz",
    "solve large.npz",
]


def write_instances():
    rng = np.random.default_rng(0)
    for name, d in (("small", 50), ("large", 1000)):
        A = rng.standard_normal((8 * d, d))
        np.savez(f"{name}.npz", A=A, b=abs(A @ rng.standard_normal(d)))


def seconds(python, command):
    try:
        return f"{timed_command(python, *split(command))[0]:7.1f} s"
    except subprocess.CalledProcessError as error:
        return f"status {error.returncode}"


def main():
    pythons = [sys.executable, *sys.argv[1:2]]
    print(f"{'this tree':>10}{'release' if sys.argv[1:] else '':>10}")
    with contextlib.ExitStack() as stack:
        folders = [stack.enter_context(tempfile.TemporaryDirectory()) for _ in pythons]
        for folder in folders:  # Each release reads the files that it wrote itself.
            with contextlib.chdir(folder):
                write_instances()
        for command in COMMANDS:
            times = []
            for python, folder in zip(pythons, folders, strict=True):
                with contextlib.chdir(folder):
                    times.append(seconds(python, command))
            print("".join(f"{each:>10}" for each in times), f" {command}", flush=True)


if __name__ == "__main__":
    main()
