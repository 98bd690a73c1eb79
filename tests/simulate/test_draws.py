"""The hand-vectorised pieces, against NumPy's and SciPy's own."""

import numpy as np
import pytest
from scipy import stats

from prtheory.formula import evaluate, formula
from prtheory.formula.numeric import function_of
from prtheory.formula.tree import FUNCTIONS
from prtheory.model import Design
from prtheory.probability.confidence import dkw_radius
from prtheory.simulate.compiled import draws
from prtheory.simulate.compiled.kernel import _hoisted
from prtheory.simulate.compiled.lanes import ARITHMETIC, WIDTH, Kernel

N = 4096 * WIDTH
rng = np.random.default_rng(0)


def in_lanes(function, *rows, results=1, numbers=(0.0,)):
    """The rows that `function(block)` returns."""

    def emit(block):
        for i, value in enumerate(function(block)):
            block[len(rows) + i] = value

    data = np.vstack([*rows, np.zeros((results, len(rows[0])))])
    Kernel(emit)(data, np.array(numbers, dtype=float))
    return data[len(rows) :]


def drawn(function, results=1, numbers=(0.0,), runs=N):
    def sample(block):
        return function(draws.Stream([block[i] for i in range(4)]), block.number(0))

    words = draws.seeded(np.random.SeedSequence(1), runs).view(float)
    return in_lanes(sample, *words, results=results, numbers=numbers)


def follows(sample, law):
    return stats.ks_1samp(sample, law.cdf, method="asymp").statistic < dkw_radius(sample.size, 1e-9)


def test_log():
    near_one = 1 - np.geomspace(2.0**-53, 0.5, N // 2)
    x = np.concatenate([near_one, np.geomspace(1e-300, 1e300, N // 4), rng.random(N // 4)])
    (found,) = in_lanes(lambda block: [draws.log(block[0])], x)
    np.testing.assert_array_max_ulp(found, np.log(x), 4)


def test_expm1():
    x = -np.concatenate([np.geomspace(1e-30, 1e3, N // 2), rng.random(N // 2 - 1), [np.inf]])
    (found,) = in_lanes(lambda block: [draws.expm1(block[0])], x)
    np.testing.assert_array_max_ulp(found, np.expm1(x), 4)


def test_cos_and_sin():
    x = np.linspace(-np.pi / 4, np.pi / 4, N)
    found = in_lanes(lambda block: draws.cos_sin(block[0]), x, results=2)
    np.testing.assert_array_max_ulp(found, np.array([np.cos(x), np.sin(x)]), 4)


def test_the_generator_is_numpys_sfc64_bit_for_bit():
    found = drawn(lambda stream, _: [stream.word() for _ in range(8)], 8, runs=WIDTH)
    for lane, words in enumerate(draws.seeded(np.random.SeedSequence(1), WIDTH).T):
        generator = np.random.SFC64()
        generator.state = generator.state | {"state": {"state": words.copy()}}
        assert found[:, lane].view(np.uint64).tolist() == generator.random_raw(8).tolist()


def test_directions_and_normals():
    cos, sin, normal = drawn(lambda stream, _: [*stream.direction(), stream.normal()], 3)
    assert np.abs(np.hypot(cos, sin) - 1).max() < 1e-15
    assert follows(np.arctan2(sin, cos), stats.uniform(-np.pi, 2 * np.pi))
    assert follows(normal, stats.norm())


@pytest.mark.parametrize("shape", [1, 1.5, 5e5])
def test_gamma(shape):
    (found,) = drawn(lambda stream, shape: [stream.gamma(shape)], numbers=[shape])
    assert follows(found, stats.gamma(shape))


@pytest.mark.parametrize("d", [2, 3, 10, 10**6])
@pytest.mark.parametrize("design", ["sphere", "gaussian"])
def test_measurements_have_the_exact_law(design, d):
    u, v, rest = drawn(lambda stream, d: draws.measurement(stream, d, Design.named(design)), 3, [d])
    if design == "sphere":
        half = (d - 1) / 2
        law = stats.beta(half, half, loc=-np.sqrt(d), scale=2 * np.sqrt(d))
        np.testing.assert_allclose(u * u + v * v + rest, d, rtol=1e-14)
    else:
        law = stats.norm()
        assert follows(rest, stats.chi2(d - 2)) if d > 2 else not rest.any()
    assert follows(u, law) and follows(v, law) and rest.min() >= 0


CALLS = [f"{name}(p)" if count == 1 else f"{name}(log(p), y)" for name, count in FUNCTIONS.items()]


def test_every_operation_agrees_with_numpy():
    trees = [*map(formula, [*CALLS, "-p/y - pi", "p^7*y^-2 + p^0", "2^p + p^y", "p^(1/3)", "3"])]
    p, y = rng.normal(size=(2, 4 * WIDTH))
    p[0], constants = 0, []
    hoisted = [_hoisted(tree, constants) for tree in trees]

    def values(block):
        known = {f"#{i}": block.number(i) for i in range(len(constants))}
        return [function_of(h, ARITHMETIC)(known | {"p": block[0], "y": block[1]}) for h in hoisted]

    found = in_lanes(values, p, y, results=len(trees), numbers=[c.head for c in constants])
    for tree, row in zip(trees, found, strict=True):
        np.testing.assert_allclose(row, evaluate(tree, p=p, y=y), rtol=1e-12, err_msg=str(tree))
