"""Online SGD: each measurement is used once and forgotten."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np
from scipy.linalg import norm

from ..errors import InputError
from .inputs import (
    at_least,
    checked_magnitudes,
    checked_max_error,
    checked_start,
    checked_tolerance,
    checked_vector,
    double_type,
    root,
)
from .phases import distance, majority, oriented
from .solution import (
    NOISIEST,
    SQUARED,
    TWINS,
    USEFUL_ERROR,
    Array,
    Solution,
    misfit,
    rounded_up,
    two_solutions,
)
from .witnesses import QUORUM, Witnesses

_MORE = "Give more pairs, and raise max_steps if that ended the run."


def solve_stream(
    measurements: Iterable[tuple[Any, Any]],
    *,
    start: Any = None,
    votes: int = 1,
    tolerance: float | None = None,
    max_error: float | None = None,
    max_steps: int | None = None,
    complex: bool = False,
    seed: int = 0,
) -> Solution:
    """Recover x up to sign from pairs (a, |a @ x|), in O(votes·d) memory.

    x is complex, and found up to a global phase, if the first a has a complex type or `complex` is
    true.

    The pairs are dealt in turn to `votes` independent runs. Their majority vote is tested on the
    next max(2d, 128) pairs, which it has not seen. It is returned once it fits them, runs from
    other starts have reached it too, and its error is at most `max_error`. Otherwise the last vote
    tested is returned when the stream ends, or after `max_steps` pairs (500d a run).

    >>> import numpy as np
    >>> rows = np.random.default_rng(0).standard_normal((20_000, 3))
    >>> found = solve_stream((a, abs(a @ [1, 2, 3])) for a in rows)
    >>> found.converged, abs(found.x).round(6).tolist()
    (True, [1.0, 2.0, 3.0])
    """
    votes, pairs = at_least("number of votes", votes, 1), _checked(measurements, complex)
    if (first := next(pairs, None)) is None:
        raise InputError("The stream is empty. Give pairs (a, b).")
    d, noise = first[0].size, tolerance or first[2]
    tolerance = checked_tolerance(tolerance, first[2])
    max_error = checked_max_error(max_error, tolerance)
    limit = at_least("step limit", 500 * max(d, 8) * votes if max_steps is None else max_steps, 1)
    dtype = double_type(first[0])
    start = checked_start(start, d, dtype)
    runs = np.tile(start, (votes, 1))
    witnesses = Witnesses(d, dtype, tolerance, np.random.default_rng(at_least("seed", seed, 0)))
    rooted = runs[0].copy()  # One more run fits √b.
    vote, rooted_vote, record = runs[0].copy(), rooted.copy(), np.empty((4, max(2 * d, 128)))
    solution, steps, stray = None, 0, 0

    for a, b, _ in islice(chain([first], pairs), limit):
        if not (length := norm(a, check_finite=False)):
            stray += b != 0
            continue
        a, targets = a / length, (b / length, root(b) / length)
        record[:, steps % record.shape[1]] = (
            abs(a @ vote),
            targets[0],
            abs(a @ rooted_vote),
            targets[1],
        )
        for x, target in ((runs[steps % votes], targets[0]), (rooted, targets[1])):
            p = a @ x
            x += (target * (p / abs(p) if p else 1) - p) * a.conj()
        witnesses.step(a, targets[0])
        steps += 1
        if steps % record.shape[1] == 0:
            tested = Solution(
                vote, misfit(*record[:2]), tolerance, False, steps, max_error=max_error
            )
            solution = _judged(tested, witnesses, noise, _misread(record))
            if solution.converged:
                break
            vote, rooted_vote = majority(runs), rooted.copy()
            witnesses.start_test(vote)

    if solution is None:
        note = f"Too few measurements to test an estimate: {steps} for {d} unknowns. {_MORE}"
        solution = Solution(majority(runs), np.inf, tolerance, False, steps, notes=(note,))
    strays = [f"{stray} zero rows had a b that is not zero. They were left out."] if stray else []
    notes = (*solution.notes, *strays)
    return replace(solution, x=oriented(solution.x, start), steps=steps, notes=notes)


def _judged(tested: Solution, witnesses: Witnesses, noise: float, misread: str) -> Solution:
    """A vote with its residual, and now with what the witnesses say of it."""

    def noted(note: str) -> Solution:
        return replace(tested, notes=(note,))

    if not witnesses.spanned():
        return noted(
            f"Too few independent measurements to determine x: {tested.steps} for "
            f"{tested.x.size} unknowns. {_MORE} If the rows repeat, or their columns are alike or "
            "differ in size, collect them and use solve."
        )
    if witnesses.twins():
        return noted(TWINS)
    distances, residuals = witnesses.distances(tested.x), witnesses.residuals()
    condition = witnesses.condition(tested.x)
    if tested.residual > tested.tolerance:
        return noted(misread or _no_fit(tested, witnesses))

    bound = condition * (noise + tested.residual)
    # A witness that fits far better than its distance allows is on its way to another solution.
    astray = distances > 4 * condition * np.maximum(residuals, tested.tolerance)
    rivals = astray & (residuals <= 3 * tested.tolerance)
    if rivals.any():
        return _with_rival(tested, witnesses.estimate(int(np.argmax(distances * rivals))))
    settled = witnesses.settled(max(tested.max_error / 10, 3 * tested.tolerance))
    arrived = distances[settled & (distances <= max(tested.max_error, bound))]
    if arrived.size < QUORUM or astray.any():
        return noted(f"This x fits, but runs from other starts have not all reached it. {_MORE}")
    if (rival := witnesses.rival_on_latest(tested.x, tested.tolerance)) is not None:
        return _with_rival(tested, rival)
    error = max(bound, float(arrived.max()))
    tested = replace(tested, determined=True, error_bound=error, searched=True)
    if tested.converged:
        return tested
    note = f"Noise or rounding can move x by {error:.2g} of its norm, as the rows are conditioned."
    if error <= USEFUL_ERROR:
        note += f" To accept that error, pass max_error={rounded_up(1.5 * error)}."
    return noted(note)


def _misread(record: Array) -> str:
    """What b holds, if not magnitudes. The record has magnitudes and targets, for b and for √b."""
    products, b, rooted_products, roots = record
    if norm(np.minimum(b, 0)) > NOISIEST * norm(b):
        return "Much of b is negative, so it does not hold magnitudes. Pass abs(b)."
    if misfit(rooted_products, roots) < min(misfit(products, b) / 2, 0.1):
        return f"{SQUARED} Pass the square roots."
    return ""


def _with_rival(tested: Solution, rival: Array) -> Solution:
    size = norm(tested.x) or 1
    note = two_solutions(distance(rival / size, tested.x / size), tested.complex)
    return replace(tested, rival=rival, notes=(note,))


def _no_fit(tested: Solution, witnesses: Witnesses) -> str:
    """Where all the runs stall at one small residual, the data hold them back."""
    typical = float(np.median(witnesses.residuals()))
    if tested.residual > 100 * typical:
        return f"Runs from other starts fit better than the estimate. {_MORE} Or try another start."
    if witnesses.stalled() and max(tested.residual, typical) < NOISIEST:
        return (
            f"b looks noisy or rounded: the estimate leaves {tested.residual:.2g} of it "
            "unexplained. If you expect that much, pass "
            f"tolerance={rounded_up(1.5 * tested.residual)}."
        )
    return f"No estimate fitted fresh measurements. {_MORE} If that fails, b is not |a @ x|."


def _checked(
    measurements: Iterable[tuple[Any, Any]], complex_x: bool
) -> Iterator[tuple[Array, float, float]]:
    """Each row in the type of x, its magnitude, and the rounding error of their types."""
    d = None
    for i, pair in enumerate(measurements):
        try:
            try:
                row, magnitude = pair
            except (TypeError, ValueError):
                raise InputError("It is not a pair. Give pairs (a, b), as zip(A, b).") from None
            (a, first), (b, second) = checked_vector("a", row), checked_magnitudes(magnitude)
            if a.dtype.kind == "c" and not complex_x and i > 0:
                raise InputError("a is complex, but the first row was real. Pass complex=True.")
            complex_x = complex_x or a.dtype.kind == "c"
            d = d or a.size
            if a.size != d or b.size != 1 or not d:
                raise InputError(
                    f"a has {a.size} entries and b has {b.size}. "
                    "Give rows of one length, each with one magnitude."
                )
        except InputError as error:
            raise InputError(f"Measurement {i}: {error}") from None
        yield a.astype(complex) if complex_x else a, float(b[0]), max(first, second)
