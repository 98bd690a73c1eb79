"""Complex data: x up to a global phase, and converged only if nothing else fits."""

import numpy as np
import pytest
import scipy.sparse
from numpy.linalg import norm
from scipy.linalg import block_diag, dft

from prtheory import InputError
from prtheory.solver import distance, majority, solve, solve_stream
from prtheory.solver.certificate import Certificate
from prtheory.solver.matrix import Matrix
from prtheory.solver.rows import Rows
from tests.solver.reading import advised, within_bound


def normal(rng, *shape):
    return rng.normal(size=shape) + 1j * rng.normal(size=shape)


def phases(rng, *shape):
    return np.exp(2j * np.pi * rng.random(shape))


MASKS = {
    "uniform": phases,
    "quaternary": lambda rng, d: rng.choice([1, -1, 1j, -1j], d),
    "octanary": lambda rng, d: (
        rng.choice([1, -1, 1j, -1j], d) * rng.choice([0.5**0.5, 3**0.5], d, p=[0.8, 0.2])
    ),
}


def diffraction(rng, d, kind="octanary", count=8):
    return np.vstack([dft(d) * MASKS[kind](rng, d) for _ in range(count)])


def drawn(A, b, count=3000):
    return ((A[i], b[i]) for i in np.random.default_rng(0).integers(len(A), size=count))


rng = np.random.default_rng(0)
A, x = normal(rng, 96, 12), normal(rng, 12)
b, NOISE = np.abs(A @ x), rng.normal(size=96)
BLOCKS = block_diag(A[:48, :6], A[48:, 6:])
TURNED = phases(rng, 96, 1) * A.real * phases(rng, 12)


def test_8d_gaussian_rows_for_twenty_seeds():
    for seed in range(20):
        rng = np.random.default_rng(seed)
        rows, signal = normal(rng, 1600, 200), normal(rng, 200)
        found = solve(rows, np.abs(rows @ signal))
        assert within_bound(found, signal) and found.error_bound < 1e-8 and not found.searched


@pytest.mark.parametrize("kind", MASKS)
@pytest.mark.parametrize("d", [7, 32, 100])
def test_eight_masks(kind, d):
    for seed in range(2):
        rng = np.random.default_rng(seed)
        rows = diffraction(rng, d, kind)
        for signal in (normal(rng, d), rng.random(d)):
            found = solve(rows, np.abs(rows @ signal))
            assert within_bound(found, signal) and found.error_bound < 1e-8


def test_masks_on_a_peaked_signal():
    rng = np.random.default_rng(0)
    rows, signal = diffraction(rng, 32, "uniform"), np.eye(32)[5] + 0.02 * normal(rng, 32)
    assert within_bound(solve(rows, np.abs(rows @ signal)), signal)


@pytest.mark.parametrize(
    "rows",
    [
        A[:, :1],
        A[:44],
        A * 10.0 ** rng.uniform(-200, 200, (96, 1)),
        A * np.geomspace(1, 1e6, 12) @ dft(12),
        np.vstack([A, np.zeros((9, 12)), 1j * A[:9]]),
        scipy.sparse.csr_array(normal(rng, 300, 12) * (rng.random((300, 12)) < 0.25)),
        np.asfortranarray(A),
        A.astype(np.clongdouble),
        BLOCKS + 1e-5 * A[::-1],
        A.real + 1e-4j * A.imag,
    ],
    ids=[
        "one unknown",
        "4d − 4",
        "row scales",
        "ill conditioned",
        "zero and repeated rows",
        "sparse",
        "by columns",
        "long",
        "barely linked blocks",
        "nearly real",
    ],
)
def test_awkward_rows(rows):
    signal = x[: rows.shape[1]]
    assert within_bound(solve(rows, np.abs(rows @ signal)), signal)


def test_a_matrix_in_many_blocks(monkeypatch):
    monkeypatch.setattr("prtheory.solver.matrix._BLOCK", 2**6)
    found = solve(A, b * np.where(np.arange(96) == 50, 9, 1), restarts=1)
    assert within_bound(found, x) and found.skipped == (50,)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_any_size_of_signal(scale):
    assert distance(solve(A, b * scale).x / scale, x) < 1e-10


def test_the_phase_follows_the_start_or_else_makes_a_real_signal_real():
    assert np.allclose(solve(A, b, start=1j * x + 0.01).x, 1j * x, atol=0.02)
    found = solve(A, np.abs(A @ x.real))
    assert found.complex and "up to a global phase" in str(found)
    assert norm(found.x.imag) < 1e-10 and distance(found.x.real, x.real) < 1e-10


def test_single_precision():
    found = solve(A.astype("c8"), b.astype("f4"))
    assert within_bound(found, x) and 1e-8 < found.error_bound < 1e-4


@pytest.mark.parametrize(
    "rows",
    [A[:23], A[:43], dft(12), diffraction(rng, 12, count=3), np.vstack([A[:30], 1j * A[:30]])],
)
def test_too_few_rows(rows):
    found = solve(rows, np.abs(rows @ x), start=x)
    assert not found.determined and "4d − 4 = 44" in found.notes[0]


def with_a_flat_second_solution(rng, m, d):
    """The rows give x and another point one set of magnitudes. Near that, they change slowly."""
    rows, basis = normal(rng, m, d), np.column_stack([x[:d], normal(rng, d, d - 1)])
    rows[:, 0] = rows[:, 1] * phases(rng, m)
    rows[:, 2:4] = 1j * rows[:, 1:2] * rng.normal(size=(m, 2))
    return rows @ np.linalg.inv(basis)


UNDETERMINED = {
    "real rows": (A.real, x, "conjugate twin"),
    "real but for phases": (TURNED, x, "conjugate twin"),
    "real in another basis": (TURNED @ A[:12], x, "conjugate twin"),
    "an oversampled DFT": (dft(96)[:, :12], x, "conjugate twin"),
    "blocks": (BLOCKS, x, "second solution"),
    "blocks with one link": (np.vstack([BLOCKS, A[0]]), x, "second solution"),
    "two entries under phases": (
        diffraction(rng, 12, "uniform"),
        x * (np.arange(12) < 2),
        "second",
    ),
    **{
        f"a flat second solution {i}": (with_a_flat_second_solution(rng, 40, 6), x[:6], "second")
        for i in range(4)
    },
}


@pytest.mark.parametrize("name", UNDETERMINED)
def test_a_second_solution_and_the_rows_that_settle_it(name):
    rows, signal, cause = UNDETERMINED[name]
    exact = np.abs(rows @ signal)
    for tolerance in (None, 1e-4):
        found = solve(rows, exact, start=signal, tolerance=tolerance, complex=True)
        assert not found.determined and cause in found.notes[0]
        assert distance(found.rival, found.x) > 0.01 * norm(signal)
        assert norm(np.abs(rows @ found.rival) - exact) < 10 * found.tolerance * norm(exact)
    more = np.vstack([rows, normal(np.random.default_rng(1), 2 * signal.size, signal.size)])
    assert within_bound(solve(more, np.abs(more @ signal)), signal)


def test_real_rows_never_vouch_for_a_complex_signal():
    as_real = solve(A.real, np.abs(A.real @ x), restarts=1)
    assert not as_real.converged and not as_real.complex
    for signal in (x, x.real):
        found = solve(A.real, np.abs(A.real @ signal), complex=True)
        assert found.residual < 1e-10 and not found.converged and "twin" in found.notes[0]
        assert min(distance(found.x, signal), distance(found.x, signal.conj())) < 1e-6


def test_two_unknowns_agree_with_linear_algebra():
    """|a·x|² is linear in xxᴴ. With four independent rows in that sense, x is determined."""
    rng, verdicts = np.random.default_rng(0), []
    for _ in range(60):
        rows, signal = rng.choice([0, 1, 1, -1, 2, 1j], size=(6, 2)), normal(rng, 2)
        lifted = (rows[:, :, None] * rows[:, None].conj()).reshape(6, 4)
        found = solve(rows, np.abs(rows @ signal))
        verdicts.append(np.linalg.matrix_rank(lifted) == 4)
        assert within_bound(found, signal) if verdicts[-1] else not found.converged
    assert 5 < sum(verdicts) < 55


@pytest.mark.parametrize("link", [1, 1e-2])
@pytest.mark.parametrize("size", [1e-9, 1e-5, 1e-2])
def test_the_bound_holds_for_the_worst_noise(link, size):
    rows = BLOCKS + link * A[::-1]
    rows /= norm(rows, axis=1)[:, None]
    slopes = (np.sign(rows @ x)[:, None] * rows.conj()).view(float)
    weakest = np.linalg.svd(slopes)[2][-2].view(complex)  # The last is the global phase.
    noisy, exact = np.abs(rows @ (x + size * norm(x) * weakest)), np.abs(rows @ x)
    found = solve(rows, noisy, tolerance=1.01 * norm(noisy - exact) / norm(exact), max_error=0.5)
    assert within_bound(found, x) and found.error_bound < 10 * size


@pytest.mark.parametrize("apart", [1, 1e-3, 1e-6])
def test_a_certified_radius_holds_a_point_that_nearly_fits(apart):
    matrix = Matrix(BLOCKS + 1e-3 * A[::-1], 1e-16)
    rows = Rows(matrix, matrix.seen)
    y, other = rows.to_y @ x, rows.to_y @ (x * np.exp(1j * apart * (np.arange(12) < 6)))
    y, other = y / norm(y), other / norm(y)
    slack = norm(np.abs(rows.times(y)) - np.abs(rows.times(other)))
    assert slack < apart / 100 and Certificate(rows, y).radius(slack) >= distance(y, other)


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (b**2, {}, "looks squared"),
        (b, {"squared": True}, "does not look squared"),
        (b.round(4), {}, "b looks noisy"),
        (b + 0.2 * NOISE, {}, "b looks noisy"),
        (b * np.where(np.arange(96) == 7, 100, 1) + 0.01 * NOISE, {}, "b looks noisy"),
        (b, {"tolerance": 0.01, "max_error": 1e-3}, "as large as the tolerance"),
    ],
)
def test_advice_helps_when_followed(data, options, cause):
    found = solve(A, data, restarts=1, **options)
    assert not found.converged and cause in found.notes[0]
    assert within_bound(solve(A, data, restarts=1, **options | advised(found)), x)


def test_b_may_have_a_complex_type_but_no_imaginary_part():
    products = A @ x
    assert np.array_equal(solve(A, b + 0j).x, solve(A, b).x)
    assert within_bound(solve(A, products * products.conj(), squared=True), x)
    with pytest.raises(InputError, match=r"imaginary parts.*abs\(b\)"):
        solve(A, products)


@pytest.mark.parametrize("options", [{}, {"votes": 3}, {"tolerance": 1e-4}])
def test_a_stream(options):
    assert within_bound(solve_stream(drawn(A, b, 9000), **options), x)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (A.real, "twin"),
        (TURNED, "second solution"),
        (BLOCKS, "second solution"),
        (A[:40], "Too few"),
    ],
)
def test_streams_that_do_not_determine_x(rows, cause):
    found = solve_stream(drawn(rows, np.abs(rows @ x)), complex=True)
    assert not found.determined and cause in found.notes[0]


def test_a_stream_has_a_bound_from_how_its_parts_are_linked():
    rows = normal(np.random.default_rng(0), 500, 2) * np.tile([[1, 0.1], [0.1, 1]], (250, 1))
    rows /= norm(rows, axis=1)[:, None]
    signal, moved = np.array([1, 1]), np.array([1, np.exp(1e-3j)])
    noisy, exact = np.abs(rows @ moved), np.abs(rows @ signal)
    tolerance = norm(noisy - exact) / norm(exact)
    found = solve_stream(drawn(rows, noisy, 9000), tolerance=tolerance, max_steps=9000)
    assert within_bound(found, signal)


def test_a_stream_that_turns_complex_needs_the_keyword():
    pairs = [(A[0].real, abs(A[0].real @ x)), *drawn(A, b)]
    with pytest.raises(InputError, match=r"Measurement 1: .*complex=True"):
        solve_stream(pairs)
    assert within_bound(solve_stream(pairs, complex=True), x)


def test_distance_and_majority_ignore_the_global_phase():
    assert distance(x, np.exp(2j) * x) < 1e-14 < 1 < distance(x, x.conj())
    assert distance([[1, 0], [0, 2j]], [1j, 0]) == pytest.approx([0, 5**0.5])
    estimates = np.array([x + 1, x + 1, x + 1, 1j * x + 0.01, -x, x - 0.01, np.exp(1j) * x])
    assert distance(majority(estimates), x) < 0.1
