"""How long `guarantee` takes for a model that it has not seen, and how tight its theorems are.

The exit status is 1 if a target is missed.
"""

import json
import subprocess
import sys
import time
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from prtheory.guarantee import guarantee
from prtheory.simulate.chain import simulate

#: The arguments, and 1/(2λ) if it takes d·log d steps to leave the equator.
MODELS = {
    "amplitude --at eta=1/2": 1.855,
    "amplitude --design gaussian": 1.830,
    "noisy-amplitude --at eta=1/2,sigma=0.3": 2.017,
    "robust --at eta=1/10": 3.50,
    "intensity --at eta=1/20 --r0 1.2": 5.18,
    "linear": None,
    "erf --design gaussian": None,
    "amplitude --complex --at eta=0.9": 2.728,
}
SECONDS, LEADING, STEPS = 120, 1.5, 3
RUNS = 20_000


def timed(*arguments: str) -> tuple[dict, float]:
    begun = time.perf_counter()
    command = [sys.executable, "-m", "prtheory", *arguments, "--json"]
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    return json.loads(done.stdout), time.perf_counter() - begun


def search(arguments: str, predicted: float | None, folder: Path) -> bool:
    file = str(folder / "theorem.json")
    found, seconds = timed("guarantee", *arguments.split(), "--dim", "1000", "--save", file)
    if found.get("verdict") != "proved":
        print(f"{arguments:<42}{seconds:6.0f} s  no theorem", flush=True)
        return False
    checked, again = timed("recheck", file)
    ratio = found["leading_constant"] / predicted if predicted else 1
    leading = f"{found['leading_constant']:9.3f}{ratio:7.3f}" if predicted else ""
    steps = f"{found['steps']:12,}" if found["steps"] else ""
    print(
        f"{arguments:<42}{seconds:6.0f} s{again:7.1f} s{leading:16}"
        f"{found['expected_steps_to_basin']:12,}{steps}",
        flush=True,
    )
    return checked["valid"] and seconds <= SECONDS and ratio <= LEADING


def tails(d: int, error: float) -> bool:
    """Against the first step at the error, which comes no later than the last one above it."""
    times = simulate(d=d, runs=RUNS, start=(1, 0), until=error).times
    ratios = []
    for failure in (0.05, 0.001):
        steps = guarantee(d, error=error, failure=failure).steps
        quantile = np.quantile(times, 1 - failure)
        ratios.append(steps / quantile)
        print(f"{d:>7}{error:>8g}{failure:>8g}{steps:>12,}{quantile:>12,.0f}{ratios[-1]:7.2f}")
    return max(ratios) <= STEPS


def main() -> bool:
    print(f"{'d':>7}{'error':>8}{'failure':>8}{'K':>12}{'quantile':>12}{'ratio':>7}")
    met = [tails(d, error) for d, error in product((10**3, 10**4), (1e-6, 1e-12))]
    print(f"\n{'model':<42}{'search':>8}{'recheck':>9}{'C':>9}{'ratio':>7}{'mean':>12}{'K':>12}")
    with TemporaryDirectory() as folder:
        met += [search(*model, Path(folder)) for model in MODELS.items()]
    print(
        f"The targets are {STEPS} times the quantile, {LEADING} times the predicted constant and "
        f"{SECONDS} s: {'met' if all(met) else 'MISSED'}."
    )
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
