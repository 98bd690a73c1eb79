"""Online SGD: each measurement is used once and forgotten."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import numpy as np
from scipy.linalg import norm

from ..errors import InputError
from .inputs import at_least, checked_start, checked_tolerance, real_vector, root
from .solution import SQUARED, Array, Solution, majority, misfit


def solve_stream(
    measurements: Iterable[tuple[Any, Any]],
    *,
    start: Any = None,
    votes: int = 1,
    tolerance: float | None = None,
    max_steps: int | None = None,
    seed: int = 0,
) -> Solution:
    """Recover x up to sign from pairs (a, |⟨a, x⟩|), in O(votes·d) memory.

    The pairs are dealt in turn to `votes` independent runs. Their majority vote is tested on the
    next max(2d, 128) pairs, which it has not seen, and is returned once it fits them. Otherwise the
    last vote tested is returned when the stream ends, or after `max_steps` pairs (500d a run).
    """
    votes, pairs = at_least("number of votes", votes, 1), _checked(measurements)
    if (first := next(pairs, None)) is None:
        raise InputError("The stream is empty. Give pairs (a, b).")
    d, tolerance = first[0].size, checked_tolerance(tolerance, first[2])
    limit = at_least("step limit", 500 * max(d, 8) * votes if max_steps is None else max_steps, 1)
    runs = np.tile(checked_start(start, d), (votes, 1))
    # Two more runs watch the data. One fits √b. One fits 0, which it reaches only if the rows span.
    rooted = runs[0].copy()
    probe, screen = np.random.default_rng(at_least("seed", seed, 0)).normal(size=(2, d))
    shadows: set[float] = set()  # Of the first 2d − 1 different rows, on the screen.
    vote, rival, record = runs[0].copy(), rooted.copy(), np.empty((4, max(2 * d, 128)))
    tested, residual, other, determined, steps, stray = None, np.inf, np.inf, False, 0, 0

    for a, b, _ in islice(chain([first], pairs), limit):
        if not (length := norm(a, check_finite=False)):
            stray += b != 0
            continue
        a, targets = a / length, (b / length, root(b) / length)
        record[:, steps % record.shape[1]] = a @ vote, targets[0], a @ rival, targets[1]
        for x, target in ((runs[steps % votes], targets[0]), (rooted, targets[1]), (probe, 0.0)):
            p = a @ x
            x += ((target if p >= 0 else -target) - p) * a
        steps += 1
        if len(shadows) < 2 * d - 1:
            shadows.add(round(abs(a @ screen), 10))
        if steps % record.shape[1] == 0:
            tested, residual, other = vote, misfit(*record[:2]), misfit(*record[2:])
            determined = bool(norm(probe) < 1e-6) and len(shadows) == 2 * d - 1
            if residual <= tolerance and determined:
                break
            vote, rival = majority(runs), rooted.copy()

    notes = []
    if not determined:
        notes.append(f"Too few independent measurements to determine x: {steps} for {d} unknowns.")
    if other < min(residual / 2, 0.1) and residual > tolerance:
        notes.append(f"{SQUARED} Pass the square roots.")
    elif determined and residual > tolerance:
        notes.append("No estimate fitted fresh measurements: b is noisy, or more are needed.")
    if stray:
        notes.append(f"{stray} zero rows had a b that is not zero. They were left out.")
    x = majority(runs) if tested is None else tested
    return Solution(x, residual, tolerance, determined, steps, notes=tuple(notes))


def _checked(measurements: Iterable[tuple[Any, Any]]) -> Iterator[tuple[Array, float, float]]:
    """Each row, its magnitude, and the rounding error of their types."""
    d = None
    for i, pair in enumerate(measurements):
        try:
            try:
                row, magnitude = pair
            except (TypeError, ValueError):
                raise InputError("It is not a pair. Give pairs (a, b), as zip(A, b).") from None
            (a, first), (b, second) = real_vector("a", row), real_vector("b", magnitude)
            d = d or a.size
            if a.size != d or b.size != 1 or not d:
                raise InputError(
                    f"a has {a.size} entries and b has {b.size}. "
                    "Give rows of one length, each with one magnitude."
                )
        except InputError as error:
            raise InputError(f"Measurement {i}: {error}") from None
        yield a, float(b[0]), max(first, second)
