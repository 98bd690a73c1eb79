"""The hand-vectorised pieces, against NumPy's and SciPy's own."""

import math
from copy import deepcopy
from types import SimpleNamespace

import mpmath
import numpy as np
import pytest
from scipy import stats
from scipy.integrate import cumulative_trapezoid

from prtheory.formula import evaluate, formula
from prtheory.formula.numeric import functions_of
from prtheory.formula.tree import FUNCTIONS
from prtheory.probability.confidence import dkw_radius
from prtheory.simulate.compiled import draws, functions, ziggurat
from prtheory.simulate.compiled.constants import Constants
from prtheory.simulate.compiled.generator import quick_generator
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


def test_the_polynomial_for_a_small_share():
    x = np.concatenate([np.geomspace(1e-30, 0.01, 512), np.linspace(0.01, functions.SMALL, 512)])
    (found,) = in_lanes(lambda block, _: [functions.root_of_expm1_ratio(block[0])], x)
    np.testing.assert_array_max_ulp(found, np.sqrt(-np.expm1(-x) / x), 4)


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


def test_the_generator_is_numpys_sfc64_bit_for_bit():
    found = drawn(lambda stream, _: [stream.word() for _ in range(8)], 8, runs=WIDTH)
    for lane, words in enumerate(
        draws.seeded(np.random.SeedSequence(1), range(WIDTH)).view(np.uint64)
    ):
        generator = np.random.SFC64()
        generator.state = generator.state | {"state": {"state": words.copy()}}
        assert found[:, lane].view(np.uint64).tolist() == generator.random_raw(8).tolist()


def as_normals(words):
    def converted(block, _):
        ziggurat.to_normals(block)
        return [block[0]]

    return in_lanes(converted, words.view(float))[0]


def test_the_layers_have_one_area_and_cover_the_graph():
    widths = ziggurat.WIDTHS
    heights = np.exp(-(widths[1:-1] ** 2) / 2)
    assert len(widths) == ziggurat.LAYERS + 1 and widths[-1] == 0
    np.testing.assert_allclose(widths[1:-2] * np.diff(heights), ziggurat.AREA, rtol=1e-11)
    assert widths[0] * heights[0] == pytest.approx(ziggurat.AREA, rel=1e-15)
    assert heights[-1] + ziggurat.AREA / widths[-2] >= 1


def test_a_normal_number_depends_on_its_word_alone():
    words, order = rng.integers(2**64, size=N, dtype=np.uint64), rng.permutation(N)
    assert follows(as_normals(words), stats.norm())
    assert np.array_equal(as_normals(words)[order], as_normals(words[order]))


@pytest.mark.parametrize("layer", [0, 1, 2, 1000, ziggurat.LAYERS - 2, ziggurat.LAYERS - 1])
def test_a_layer_keeps_what_is_under_the_graph_and_draws_the_rest_anew(layer):
    """All the words pick the part of one layer that the next does not cover, where few ever go."""
    width, inner = ziggurat.WIDTHS[layer : layer + 2]
    shares = rng.uniform(inner / width, 1, N)
    words = ((1 + shares) * 2**51).astype(np.uint64) << 12 | np.uint64(layer)
    grid = np.linspace(inner, width if layer else 10, 100_001)
    under = np.exp(-(grid**2) / 2) - (np.exp(-(width**2) / 2) if layer else 0)
    kept = cumulative_trapezoid(under, grid, initial=0) / (ziggurat.AREA * (1 - inner / width))
    assert 0.4 < kept[-1] < 1

    def cdf(x):
        return np.interp(x, grid, kept) + (1 - kept[-1]) * stats.norm.cdf(x)

    assert follows(as_normals(words), SimpleNamespace(cdf=cdf))


def test_the_quick_generator_is_normal_into_the_tails():
    x = quick_generator(np.random.SeedSequence(0)).standard_normal((2, 10**7 + 1))
    edges = np.array([-np.inf, *np.linspace(-4.5, 4.5, 181), np.inf])
    counts = np.bincount(edges.searchsorted(x.ravel()))[1:]
    assert stats.chisquare(counts, x.size * np.diff(stats.norm.cdf(edges))).pvalue > 1e-9
    for lag in (1, 8, 10**7 + 1):
        products = x.ravel()[lag:] * x.ravel()[:-lag]
        assert abs(products.mean()) < 6.5 / np.sqrt(products.size)


@pytest.mark.parametrize("degrees", [1, 2, 3.5, 998, 10**12])
def test_the_quick_generators_chi_squares(degrees):
    generator = quick_generator(np.random.SeedSequence(0))
    assert follows(generator.chisquare(degrees, (3, N)).ravel(), stats.chi2(degrees))
    assert generator.chisquare([degrees] * N, N).shape == (N,)


@pytest.mark.parametrize("size", [None, 3, 5000, (5001, 3), [0, 9000], (np.uint64(5000), 2)])
def test_the_quick_generator_is_used_as_numpys_is(size):
    first = quick_generator(np.random.SeedSequence(0))
    same = deepcopy(first)
    x = first.standard_normal(size)
    assert np.shape(x) == np.shape(rng.standard_normal(size))
    assert np.array_equal(x, same.standard_normal(size))
    assert not np.isin(first.standard_normal(size), x).any()
    assert first.standard_normal(5000, dtype=np.float32).dtype == np.float32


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


@pytest.mark.parametrize("d", [2, 3, 4, 5, 6, 7, 25, 500])
def test_measurements_have_the_exact_law(d):
    def measured(stream, size):
        coordinates, rest = draws.measurement([stream.normal() for _ in range(6)], size, size)
        return [*coordinates, rest]

    found = drawn(measured, 7, [d])
    a, rest, half = found[:6], found[6], (d - 1) / 2
    law = stats.beta(half, half, loc=-np.sqrt(d), scale=2 * np.sqrt(d))
    np.testing.assert_allclose((a * a).sum(axis=0) + rest, d, rtol=1e-14)
    assert all(follows(x, law) for x in a[:d]) and not a[d:].any()
    assert follows(rest, stats.beta((d - 6) / 2, 3, scale=d)) if d > 6 else not rest.any()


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
