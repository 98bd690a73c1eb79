import tracemalloc
from itertools import cycle, islice

import numpy as np
import pytest
import scipy.sparse
from latex2mathml.converter import convert
from scipy.linalg import block_diag

from prtheory import InputError
from prtheory.solver import distance, majority, solve, solve_stream


def instance(m=180, d=30, seed=0):
    rng = np.random.default_rng(seed)
    A, x = rng.normal(size=(m, d)), rng.normal(size=d)
    return A, np.abs(A @ x), x


def error(solution, x):
    return distance(solution.x / np.abs(x).max(), x / np.abs(x).max())


A, b, x = instance()
rng = np.random.default_rng(1)


@pytest.mark.parametrize(("m", "d"), [(1, 1), (12, 2), (90, 30), (2400, 400), (20_000, 3)])
def test_recovery(m, d):
    A, b, x = instance(m, d)
    solution = solve(A, b)
    assert solution.converged and not solution.notes and error(solution, x) < 1e-10
    assert np.array_equal(solve(A, b).x, solution.x)


@pytest.mark.parametrize("start", [x * 0, x * 1e300, np.full(30, 1e-300), A[0], -x[:, None]])
def test_any_start(start):
    assert error(solve(A, b, start=start, restarts=1), x) < 1e-10


def test_the_start_is_used_and_left_alone():
    for start in (x + 0.01, -x + 0.01):
        kept = start.copy()
        assert solve(A, b, start=start).x @ start > 0 and np.array_equal(start, kept)


@pytest.mark.parametrize(
    "rows",
    [
        A * 10.0 ** rng.uniform(-200, 200, (180, 1)),
        A * 10.0 ** rng.uniform(-2, 2, 30),
        A + 5,
        np.vstack([A, np.zeros((500, 30)), A[:9]]),
        rng.integers(0, 2, (300, 30)).astype(bool),
        scipy.sparse.random_array((600, 30), density=0.2, random_state=rng),
        np.asfortranarray(A),
    ],
    ids=["row scales", "column scales", "correlated", "zero rows", "0/1", "sparse", "by columns"],
)
def test_awkward_rows(rows):
    solution = solve(rows, np.abs(rows @ x))
    assert solution.converged and error(solution, x) < 1e-9


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_any_size_of_signal(scale):
    assert error(solve(A, b * scale), x * scale) < 1e-10


def test_the_zero_signal():
    solution = solve(A, 0 * b, start=x)
    assert solution.converged and not solution.x.any()


@pytest.mark.parametrize("kind", ["f2", "f4", ">f8", np.longdouble, "i2"])
def test_any_real_type(kind):
    rows, signal = np.round(4 * A), np.round(3 * x) if kind == "i2" else x
    solution = solve(rows.astype(kind), np.abs(rows @ signal).astype(kind)[None])
    assert solution.converged and error(solution, signal) < solution.tolerance


def test_restarts_rescue_a_stalled_attempt():
    problems = [instance(42, 20, seed) for seed in range(12)]
    once = sum(solve(A, b, restarts=0).converged for A, b, _ in problems)
    again = [(solve(A, b, restarts=60), x) for A, b, x in problems]
    assert once < sum(solution.converged for solution, _ in again)
    assert all(solution.converged == (error(solution, x) < 1e-8) for solution, x in again)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (A[:15], "Too few measurements"),
        (A[:30], "Too few measurements"),
        (A[:58], "Too few measurements"),
        (np.vstack([A[:30], -2 * A[:30], 3 * A[:30]]), "30 different"),
        (A[:, :20] @ A[:20], "rank 20"),
        ((A[:, :20] @ A[:20]).astype("f4"), "rank 20"),
        (A * (np.arange(30) > 0), "rank 29"),
        (block_diag(A[:, :15], A[:, 15:]) @ A[:30], "free sign"),
    ],
)
def test_rows_that_do_not_determine_x(rows, cause):
    solution = solve(rows, np.abs(rows @ x), restarts=0)
    assert not solution.converged and not solution.determined and cause in solution.notes[0]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b**2, "squared"),
        (b**2 + rng.normal(size=180), "squared"),
        (b.round(5), "looks noisy"),
        (b + rng.normal(size=180), "looks noisy"),
        (A @ x, "negative"),
        (-b, "negative"),
        (rng.permutation(b), "No attempt"),
    ],
)
def test_data_that_nothing_fits(data, cause):
    solution = solve(A, data)
    assert not solution.converged and cause in solution.notes[0]
    lengths = np.linalg.norm(A, axis=1)
    gap = np.linalg.norm((np.abs(A @ solution.x) - data) / lengths) / np.linalg.norm(data / lengths)
    assert solution.residual == pytest.approx(gap)
    assert "not" in convert(solution._repr_latex_().strip("$"))


def test_the_mends_that_the_notes_name():
    assert error(solve(A, b**2, squared=True), x) < 1e-10
    noisy = solve(A, b + 0.01 * rng.normal(size=180), tolerance=0.01)
    assert noisy.converged and error(noisy, x) < 0.01


def test_negative_squares_are_not_the_zero_signal():
    assert not solve(A, -(b**2), squared=True, restarts=0).converged


def test_an_outlier_among_a_handful_of_rows():
    solution = solve([[1], [2], [-1], [3], [1]], [2, 4, 2, 6, 90])
    assert (
        solution.converged and solution.skipped == (4,) and error(solution, np.array([2])) < 1e-10
    )


def test_a_zero_row_with_a_magnitude_is_not_a_fit():
    solution = solve(np.vstack([A, 0 * x]), [*b, 5])
    assert not solution.converged and "Row 180" in solution.notes[0] and error(solution, x) < 1e-10


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"A": A.T}, "Transpose"),
        ({"b": b[1:]}, "179 entries"),
        ({"A": b, "b": A}, "Give a matrix"),
        ({"A": b[:, None], "b": A}, "matrix first"),
        ({"b": b.reshape(2, 90)}, "one row or one column"),
        ({"start": x * 1j}, "start is complex"),
        ({"b": np.where(np.arange(180) == 7, np.nan, b)}, r"NaN at index \[7\]"),
        ({"A": A * np.inf}, "infinite"),
        ({"b": b.astype(str)}, "not numbers"),
        ({"b": np.ma.masked_greater(b, 1)}, "masked"),
        ({"A": [[1, 2], [3]]}, "differ in length"),
        ({"A": 0 * A}, "Every row"),
        ({"A": np.empty((0, 3))}, "shape"),
        ({"A": scipy.sparse.coo_array((10**6, 10**6))}, "more than"),
        ({"start": x[1:]}, "start has 29"),
        ({"tolerance": 2}, "tolerance"),
        ({"restarts": -1}, "restarts"),
    ],
)
def test_bad_input(arguments, cause):
    with pytest.raises(InputError, match=cause):
        solve(**{"A": A, "b": b} | arguments)


def stream(x, measure=abs):
    rng = np.random.default_rng(2)
    while True:
        a = rng.normal(size=x.size) * rng.choice([0, 1e-30, 1, 1, 1e30])
        yield a, measure(a @ x)


@pytest.mark.parametrize("options", [{}, {"votes": 3}, {"start": 1e12 * A[0]}])
def test_a_stream(options):
    solution = solve_stream(stream(x), **options)
    assert solution.converged and not solution.notes and error(solution, x) < 1e-8


def test_a_stream_takes_memory_in_proportion_to_d():
    d = 600
    tracemalloc.start()
    solve_stream(stream(np.ones(d)), max_steps=5 * d)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60 * 8 * d


@pytest.mark.parametrize(
    ("pairs", "cause"),
    [
        (zip(A[:20], b[:20], strict=True), "Too few"),
        (cycle(zip(A[:30], b[:30], strict=True)), "Too few"),
        (((a * (np.arange(30) > 0), abs(a[1:] @ x[1:])) for a, _ in stream(x)), "Too few"),
        (((a, (a @ x) ** 2) for a in np.random.default_rng(3).normal(size=(3000, 30))), "squared"),
        (stream(x, lambda p: p), "negative"),
        (stream(x, lambda p: abs(p) * rng.uniform(0.9, 1.1)), "noisy"),
    ],
)
def test_streams_that_do_not_converge(pairs, cause):
    solution = solve_stream(pairs, max_steps=3000)
    assert not solution.converged and cause in solution.notes[0]


@pytest.mark.parametrize(
    ("pairs", "cause"),
    [
        ([], "empty"),
        (A, "not a pair"),
        ([*islice(stream(x), 4), (x[1:], 1)], "Measurement 4: a has 29"),
        ([(x, np.nan)], "NaN"),
    ],
)
def test_bad_streams(pairs, cause):
    with pytest.raises(InputError, match=cause):
        solve_stream(pairs)


def test_the_majority_ignores_signs_and_a_tight_minority():
    estimates = np.array([x + 1, x + 1, x + 1, x + 0.01, -x, x - 0.01, -x + 0.02])
    assert distance(majority(estimates), x) < 0.2
