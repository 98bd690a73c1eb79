"""Converged means that this x is the only fit, and that it is within the bound."""

import tracemalloc
from itertools import product

import numpy as np
import pytest
import scipy.sparse
from numpy.linalg import norm

from prtheory.solver import distance, solve, solve_stream
from prtheory.solver.certificate import Certificate
from prtheory.solver.fit import Fit
from prtheory.solver.judgement import judged
from prtheory.solver.matrix import Matrix
from prtheory.solver.rows import Rows
from tests.solver.reading import advised, within_bound

CHAIN = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, -1, 0], [0, 1, 1], [0, 1, -1]])


def gaussian(m=180, d=30, seed=0):
    rng = np.random.default_rng(seed)
    A, x = rng.normal(size=(m, d)), rng.normal(size=d)
    return A, np.abs(A @ x), x


def two_solutions(m, d, share=0.5, apart=1.0, seed=0):
    """Each row is across u or across v, so u + v and v − u have the same magnitudes."""
    rng = np.random.default_rng(seed)
    A, (u, v), k = rng.normal(size=(m, d)), rng.normal(size=(2, d)), int(share * m)
    A[:k] -= np.outer(A[:k] @ u, u) / (u @ u)
    A[k:] -= np.outer(A[k:] @ v, v) / (v @ v)
    return A, v + apart * u


def drawn(A, b, count=3000, seed=0):
    return ((A[i], b[i]) for i in np.random.default_rng(seed).integers(len(A), size=count))


A, b, x = gaussian()
SIGNS = np.random.default_rng(0).choice([-1, 1], size=(200, 20))
SPECIAL = {
    "a zero in a chain": (CHAIN, np.array([1, 0, -1])),
    "one entry under signs": (SIGNS, np.eye(20)[0]),
    "two entries under signs": (SIGNS, np.eye(20)[0] + 2 * np.eye(20)[1]),
    "few rows": two_solutions(60, 20),
    "many rows": two_solutions(400, 20),
    "few rows differ": two_solutions(120, 20, share=0.9),
}


@pytest.mark.parametrize("noise", [0, 1e-6, 1e-3])
@pytest.mark.parametrize("name", SPECIAL)
def test_a_special_x_has_a_second_solution(name, noise):
    rows, signal = SPECIAL[name]
    rng, exact = np.random.default_rng(1), np.abs(rows @ signal)
    found = solve(rows, exact + noise * rng.uniform(0, 0.3, len(rows)), tolerance=noise or None)
    assert not found.converged and not found.determined and "second solution" in found.notes[0]
    assert distance(found.rival, found.x) > 0.5
    assert norm(np.abs(rows @ found.rival) - exact) <= max(3 * noise, 1e-12) * norm(exact)


@pytest.mark.parametrize("name", SPECIAL)
def test_random_rows_settle_a_special_x(name):
    rows, signal = SPECIAL[name]
    more = np.vstack([rows, np.random.default_rng(1).normal(size=(2 * signal.size, signal.size))])
    assert within_bound(solve(more, np.abs(more @ signal)), signal)


def test_the_same_rows_determine_another_x():
    for rows, signal in [(CHAIN, [1, 2, -1]), (CHAIN, [1, 0, 0]), (SIGNS, np.arange(20) < 3)]:
        assert within_bound(solve(rows, np.abs(rows @ signal)), np.array(signal, float))


def test_a_second_solution_is_found_however_near():
    for apart in (1e-2, 1e-5, 1e-8):
        rows, signal = two_solutions(120, 20, apart=apart)
        assert solve(rows, np.abs(rows @ signal)).rival is not None


def test_small_problems_agree_with_trying_every_sign():
    rng, verdicts = np.random.default_rng(0), []
    for _ in range(150):
        rows, signal = rng.choice([-1, 0, 0, 1], size=(9, 3)), rng.integers(-1, 2, 3)
        sides = np.array(list(product([-1, 1], repeat=9))) * np.abs(rows @ signal)
        candidates = sides @ np.linalg.pinv(rows).T
        fits = candidates[norm(candidates @ rows.T - sides, axis=1) < 1e-9]
        unique = np.linalg.matrix_rank(rows) == 3 and distance(fits, signal).max() < 1e-9
        found = solve(rows, np.abs(rows @ signal))
        if "Too few" not in "".join(found.notes):
            assert found.converged == unique and not found.searched
            verdicts.append(unique)
    assert verdicts.count(False) > 3 and verdicts.count(True) > 50


@pytest.mark.parametrize("slack", [1e-12, 1e-6, 1e-3])
def test_a_certified_radius_holds_a_near_second_solution(slack):
    """With x₂ this small, flipping x₃ changes the magnitudes by less than the slack."""
    matrix = Matrix(CHAIN.astype(float), 1e-16)
    rows = Rows(matrix, matrix.seen)
    for third in (1, 1e-2, 10 * slack):
        y, other = (rows.to_y @ [1, slack / 10, sign * third] for sign in (1, -1))
        y, other = y / norm(y), other / norm(y)
        assert norm(np.abs(rows.times(y)) - np.abs(rows.times(other))) < slack
        assert Certificate(rows, y).radius(slack) >= distance(y, other)


def test_the_output_says_what_the_verdict_rests_on():
    many, few = solve(A, b), solve(A[:75], b[:75])
    assert within_bound(many, x) and not many.searched and "No other x fits" in str(many)
    assert within_bound(few, x) and few.searched and "A search found no second" in str(few)


def test_a_fit_that_cannot_be_found_again_is_not_vouched_for(monkeypatch):
    monkeypatch.setattr("prtheory.solver.survey._ROUNDS", 2)
    rows, magnitudes, signal = gaussian(199, 100)
    found = solve(rows, magnitudes, start=signal)
    assert found.residual < 1e-12 and not found.converged and "too special" in found.notes[0]


@pytest.mark.parametrize("degree", [3, 7, 11])
def test_the_conditioning_decides(degree):
    rng = np.random.default_rng(0)
    rows = np.vander(rng.uniform(0, 1, 300), degree + 1)
    signal = rng.normal(size=degree + 1)
    exact = np.abs(rows @ signal)
    single = solve(rows, exact.astype("f4"), start=signal)
    assert single.residual < single.tolerance and single.converged == (degree == 3)
    assert distance(single.x, signal) <= single.error_bound * norm(single.x)
    assert single.converged or "double precision" in single.notes[0]
    assert within_bound(solve(rows, exact, start=signal), signal)
    if degree == 7:
        again = solve(rows, exact.astype("f4"), start=signal, **advised(single))
        assert within_bound(again, signal)


def test_the_bound_holds_for_the_worst_noise():
    rows = A * np.geomspace(1, 30, 30)
    rows /= norm(rows, axis=1)[:, None]
    weakest = np.linalg.svd(rows)[2][-1]
    moved = x + 0.9e-6 * norm(rows @ x) / norm(rows @ weakest) * weakest
    found = solve(rows, np.abs(rows @ moved), tolerance=1e-6)
    assert within_bound(found, x) and found.error_bound < 5 * distance(found.x, x) / norm(x)


@pytest.mark.parametrize(
    "spoil", [lambda v: 100 * v, lambda v: 0 * v, lambda v: -v, lambda v: v + 1e-3, lambda v: 1e30]
)
@pytest.mark.parametrize("wrong", [[7], [0, 20, 21, 90, 150, 179]])
def test_gross_outliers_are_skipped_and_named(spoil, wrong):
    spoilt = b.copy()
    spoilt[wrong] = spoil(b[wrong])
    found = solve(A, spoilt, restarts=2)
    assert within_bound(found, x) and found.error_bound < 1e-10 and found.skipped == tuple(wrong)
    assert ", ".join(map(str, wrong)) in str(found)


def test_outliers_in_sparse_rows_keep_their_numbers():
    rows = np.tile(A, (5, 1)) * (np.random.default_rng(1).random((900, 30)) < 0.1)
    wrong = np.flatnonzero(rows.any(axis=1))[::100]
    magnitudes = np.abs(rows @ x)
    magnitudes[wrong] += 50
    found = solve(scipy.sparse.csr_array(rows), magnitudes, restarts=2)
    assert not rows.any(axis=1).all() and within_bound(found, x) and found.skipped == tuple(wrong)


@pytest.mark.parametrize("witnesses", [2, 3])
def test_a_wrong_row_does_not_outvote_the_right_ones(witnesses):
    """Few rows see the last entry of x, and the first of them reads 0."""
    rows = A.copy()
    rows[witnesses:, -1] = 0
    magnitudes = np.abs(rows @ x)
    magnitudes[0] = 0
    wrong = x.copy()
    wrong[-1] -= rows[0] @ x / rows[0, -1]
    matrix = Matrix(rows, 1e-16)
    without_the_right = Rows(matrix, matrix.seen).without(np.arange(1, witnesses))
    assert judged(Fit(without_the_right, wrong, 0.0), magnitudes, None, 1e-16, 0).doubt
    for start in (None, wrong):
        found = solve(rows, magnitudes, start=start, restarts=2)
        assert not found.converged or (witnesses == 3 and within_bound(found, x))


def test_skipping_does_not_hide_a_second_solution():
    rows, signal = SPECIAL["many rows"]
    magnitudes = np.abs(rows @ signal) * np.where(np.arange(400) == 5, 100, 1)
    found = solve(rows, magnitudes, restarts=2)
    assert found.skipped == (5,) and not found.converged


NOISE = np.random.default_rng(1).normal(size=180)
SPIKE = np.where(np.arange(180) == 7, 100, 1)


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (b**2, {}, "looks squared"),
        (b**2 * SPIKE, {}, "looks squared"),
        (b**2 + NOISE, {}, "looks squared"),
        (b, {"squared": True}, "does not look squared"),
        (b.round(4), {}, "b looks noisy"),
        (b + 0.3 * NOISE, {}, "b looks noisy"),
        (b * SPIKE + 0.01 * NOISE, {}, "b looks noisy"),
        (b + 0.01 * NOISE, {"tolerance": 1e-4}, "b looks noisy"),
        (b, {"tolerance": 0.01, "max_error": 1e-3}, "as large as the tolerance"),
    ],
)
def test_advice_helps_when_followed(data, options, cause):
    found = solve(A, data, restarts=1, **options)
    assert not found.converged and cause in found.notes[0]
    assert within_bound(solve(A, data, restarts=1, **options | advised(found)), x)


@pytest.mark.parametrize("kind", ["f8", "f4", "by columns", "sparse"])
def test_the_matrix_is_not_copied_or_changed(monkeypatch, kind):
    monkeypatch.setattr("prtheory.solver.matrix._BLOCK", 2**14)
    monkeypatch.setattr("prtheory.solver.descent._POOL", 2**14)
    rows, _, signal = gaussian(12_000, 100)
    if kind == "sparse":
        rows = scipy.sparse.csr_array(rows * (np.abs(rows) > 2))
    else:
        rows = np.asfortranarray(rows) if kind == "by columns" else rows.astype(kind)
    magnitudes, total = np.abs(rows @ signal), rows.sum()
    tracemalloc.start()
    found = solve(rows, magnitudes)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert within_bound(found, signal) and rows.sum() == total
    assert peak < 8 * 12_000 * 100 / 2


@pytest.mark.parametrize(
    ("rows", "signal"),
    [
        SPECIAL["a zero in a chain"],
        SPECIAL["two entries under signs"],
        # On these, all the runs from random starts meet at one of the two solutions.
        *(two_solutions(32, 4, seed=seed) for seed in (18, 22, 35, 36)),
        two_solutions(160, 20, apart=0.01),
    ],
)
def test_a_stream_with_a_second_solution(rows, signal):
    found = solve_stream(drawn(rows, np.abs(rows @ signal), 2000))
    assert not found.converged and not found.determined


@pytest.mark.parametrize("apart", [1, 1e-3])
def test_a_second_solution_of_a_stream_too_wide_to_keep_rows(apart):
    rows, signal = two_solutions(1000, 110, apart=apart)
    found = solve_stream(drawn(rows, np.abs(rows @ signal), 11_000))
    assert not found.converged and "second solution" in found.notes[0]
    assert np.allclose(np.abs(rows @ found.rival), np.abs(rows @ signal))


def test_a_stream_has_a_bound_from_its_conditioning():
    rows = np.random.default_rng(0).normal(size=(2000, 4)) * [1, 1, 1, 0.1]
    signal, moved = np.array([1, 2, 3, 1]), np.array([1, 2, 3, 1.002])
    found = solve_stream(
        drawn(rows, np.abs(rows @ moved), 20_000), tolerance=1e-4, max_steps=20_000
    )
    assert within_bound(found, signal)
    rows = np.vander(np.linspace(0, 1, 300), 12)
    assert not solve_stream(drawn(rows, np.abs(rows @ x[:12]).astype("f4")), start=x[:12]).converged


def test_advice_on_a_stream_helps_when_followed():
    noisy = b + 0.01 * NOISE
    found = solve_stream(drawn(A, noisy, 4000))
    assert not found.converged and "noisy" in found.notes[0]
    assert within_bound(solve_stream(drawn(A, noisy, 4000), **advised(found)), x)
    assert "more pairs" in solve_stream(drawn(A, b, 1500)).notes[0]
    assert within_bound(solve_stream(drawn(A, b, 6000)), x)
