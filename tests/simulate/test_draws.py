"""The hand-vectorised pieces, against NumPy's and SciPy's own."""

import math

import mpmath
import numpy as np
import pytest
from scipy import stats

from prtheory.formula import evaluate, formula
from prtheory.formula.numeric import functions_of
from prtheory.formula.tree import FUNCTIONS
from prtheory.probability.confidence import dkw_radius
from prtheory.simulate.compiled import draws, functions
from prtheory.simulate.compiled.constants import Constants
from prtheory.simulate.compiled.lanes import WORD
from prtheory.simulate.compiled.machine import MachineCode

WIDTH = 16
N = 8192 * WIDTH
rng = np.random.default_rng(0)


def in_lanes(function, *rows, results=1, numbers=(0.0,)):
    """The rows that `function(block, shared)` returns."""

    def emit(block, shared):
        for i, value in enumerate(function(block, shared)):
            block[len(rows) + i] = value

    data = np.vstack([*rows, np.zeros((results, len(rows[0])))])
    blocks = data.reshape(len(data), -1, WIDTH).swapaxes(0, 1).copy()
    MachineCode(emit, WIDTH)(blocks, np.array(numbers, dtype=float))
    return np.hstack(blocks)[len(rows) :]


def drawn(function, results=1, numbers=(0.0,), runs=N):
    def sample(block, shared):
        return function(draws.Stream(block), shared[0])

    words = draws.seeded(np.random.SeedSequence(1), range(runs)).T
    return in_lanes(sample, *words, results=results, numbers=numbers)


def follows(sample, law):
    return stats.ks_1samp(sample, law.cdf, method="asymp").statistic < dkw_radius(sample.size, 1e-9)


def test_log():
    near_one = 1 - np.geomspace(2.0**-53, 0.5, N // 2)
    x = np.concatenate([near_one, np.geomspace(1e-300, 1e300, N // 4), rng.random(N // 4)])
    (found,) = in_lanes(lambda block, _: [functions.log(block[0])], x)
    np.testing.assert_array_max_ulp(found, np.log(x), 4)


def test_expm1():
    x = -np.concatenate([np.geomspace(1e-30, 1e3, N // 2), rng.random(N // 2 - 1), [np.inf]])
    (found,) = in_lanes(lambda block, _: [functions.expm1(block[0])], x)
    np.testing.assert_array_max_ulp(found, np.expm1(x), 4)


def test_the_quicker_expm1_covers_every_draw_in_a_large_dimension():
    x = np.geomspace(1e-30, 1, N) * np.log(2.0**-53) * 2 / (draws.LARGE - 2)
    (found,) = in_lanes(lambda block, _: [functions.small_expm1(block[0])], x)
    np.testing.assert_array_max_ulp(found, np.expm1(x), 4)


@pytest.mark.parametrize(
    ("name", "oracle"), [("exp", np.exp), ("tanh", np.tanh), ("erf", np.vectorize(math.erf))]
)
def test_functions_on_the_whole_line(name, oracle):
    sizes = [
        *np.geomspace(1e-300, 1e300, 1020),
        *rng.uniform(0, 7, 8192),
        *rng.uniform(0, 760, 2048),
    ]
    x = np.array([*sizes, 0, 709.7, np.inf, np.nan])
    x = np.concatenate([x, -x])
    (found,) = in_lanes(lambda block, _: [functions.ARITHMETIC[name](block[0])], x)
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(found, oracle(x), rtol=1e-15, atol=1e-323)


def test_cos_and_sin():
    x = np.linspace(-np.pi / 4, np.pi / 4, N)
    found = in_lanes(lambda block, _: functions.cos_sin(block[0]), x, results=2)
    np.testing.assert_array_max_ulp(found, np.array([np.cos(x), np.sin(x)]), 4)


def test_the_generator_is_numpys_sfc64_bit_for_bit():
    found = drawn(lambda stream, _: [stream.word() for _ in range(8)], 8, runs=WIDTH)
    for lane, words in enumerate(
        draws.seeded(np.random.SeedSequence(1), range(WIDTH)).view(np.uint64)
    ):
        generator = np.random.SFC64()
        generator.state = generator.state | {"state": {"state": words.copy()}}
        assert found[:, lane].view(np.uint64).tolist() == generator.random_raw(8).tolist()


def test_directions_and_normals():
    cos, sin, normal = drawn(
        lambda stream, _: [*draws.direction(stream.word()), draws.normal(stream.word)], 3
    )
    assert np.abs(np.hypot(cos, sin) - 1).max() < 1e-15
    assert follows(np.arctan2(sin, cos), stats.uniform(-np.pi, 2 * np.pi))
    assert follows(normal, stats.norm())


@pytest.mark.parametrize("shape", [1, 1.5, 5e5])
def test_gamma(shape):
    (found,) = drawn(lambda stream, shape: [stream.gamma(shape)], numbers=[shape])
    assert follows(found, stats.gamma(shape))


@pytest.mark.parametrize("shape", [1, 1.5, 6, 500, 5e11])
def test_the_shortcut_for_gamma_accepts_only_what_the_full_test_does(shape):
    centre = mpmath.mpf(shape) - mpmath.mpf(1) / 3
    for x in np.linspace(-8.6, 8.6, 200):
        with mpmath.workdps(60):
            x = mpmath.mpf(x)
            root = 1 + x / mpmath.sqrt(9 * centre)
            if root > 0:
                level = x**2 / 2 + centre * (1 - root**3 + 3 * mpmath.log(root))
                assert level >= -(x**4) / (108 * centre * min(root, 1))

    if shape < 1e6:  # Beyond that the level cancels in doubles.
        x, centre = 3 * rng.normal(size=N), float(centre)
        root = 1 + x / np.sqrt(9 * centre)
        with np.errstate(invalid="ignore"):
            level = x**2 / 2 + centre * (1 - root**3 + 3 * np.log(root))
        words = rng.integers(2**64, size=N, dtype=np.uint64)

        def accepted(block, shared):
            flag = draws._accepts(block[0].bits_as(WORD), block[1], block[2], shared[0])
            return [flag.choose(1.0, 0.0)]

        (found,) = in_lanes(accepted, words.view(float), x, root, numbers=[centre])
        assert np.array_equal(found, np.log(words / 2.0**64) < level)


@pytest.mark.parametrize("d", [2, 3, 4, 5, 6, draws.LARGE + 5])
def test_measurements_have_the_exact_law(d):
    def measured(stream, size):
        coordinates, rest = draws.measurement(stream.word, 5, size, size, large=d > draws.LARGE)
        return [*coordinates, rest]

    found = drawn(measured, 6, [d])
    a, rest, half = found[:5], found[5], (d - 1) / 2
    law = stats.beta(half, half, loc=-np.sqrt(d), scale=2 * np.sqrt(d))
    np.testing.assert_allclose((a * a).sum(axis=0) + rest, d, rtol=1e-14)
    assert all(follows(x, law) for x in a[:d]) and not a[d:].any()
    assert rest.min() > 0 if d > 5 else not rest.any()


def test_independent_entries_have_their_laws():
    signs, uniform, laplace = drawn(
        lambda stream, _: [law.from_word(stream.word()) for law in draws.ENTRIES.values()], 3
    )
    assert set(signs) == {-1, 1} and abs(signs.mean()) < 2 * dkw_radius(N, 1e-9)
    assert follows(uniform, stats.uniform(-np.sqrt(3), np.sqrt(12)))
    assert follows(laplace, stats.laplace(scale=np.sqrt(1 / 2)))


CALLS = [f"{name}(p)" if count == 1 else f"{name}(log(p), y)" for name, count in FUNCTIONS.items()]


def test_every_operation_agrees_with_numpy():
    trees = [*map(formula, [*CALLS, "-p/y - pi", "p^7*y^-2 + p^0", "2^p + p^y", "p^(1/3)", "3"])]
    p, y = rng.normal(size=(2, 4 * WIDTH))
    p[0], constants = 0, Constants()
    hoisted = constants.hoisted(trees)

    def values(block, shared):
        known = {name: shared[i] for i, name in enumerate(constants.values)}
        return functions_of(hoisted, functions.ARITHMETIC)(known | {"p": block[0], "y": block[1]})

    found = in_lanes(
        values, p, y, results=len(trees), numbers=[c.head for c in constants.values.values()]
    )
    for tree, row in zip(trees, found, strict=True):
        np.testing.assert_allclose(row, evaluate(tree, p=p, y=y), rtol=1e-12, err_msg=str(tree))
