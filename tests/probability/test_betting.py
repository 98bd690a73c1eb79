import numpy as np
import pytest
from scipy import optimize, stats

from prtheory.errors import InputError
from prtheory.probability.betting import betting_interval


@pytest.mark.parametrize("chance", [0.03, 0.5])
def test_the_intervals_of_all_looks_cover_together_by_exact_sums(chance):
    miss, covered = 0.3, np.ones(1)  # by the number of draws at the top of the range
    for n in range(4, 25, 4):
        covered = np.convolve(covered, stats.binom.pmf(range(5), 4, chance))
        for k in range(n + 1):
            low, high = betting_interval(np.repeat([2, 7], [n - k, k]), 2, 7, miss)
            covered[k] *= low <= 2 + 5 * chance <= high
    assert 1 - miss <= covered.sum() < 1


@pytest.mark.parametrize("sample", [[0.3, 0.9, 0.55] * 5, [0.4, 0.41] * 2000, [0.0, 1.0] * 5000])
def test_an_end_is_where_the_gamblers_average_wealth_reaches_villes_level(sample):
    stakes, miss = np.array([1, 0.85, 0.7, *2 ** -(np.arange(2, 16) / 2)])[:, None], 1e-3

    def end(x):
        def excess(m):
            with np.errstate(divide="ignore"):
                logs = np.log(1 - stakes + stakes * x / m).sum(axis=1)
            return np.logaddexp.reduce(logs) - np.log(len(stakes) * 2 / miss)

        return optimize.brentq(excess, 1e-9, x.mean())

    x = np.array(sample)
    low, high = betting_interval(2 + 5 * x, 2, 7, miss)
    for found, exact in (((low - 2) / 5, end(x)), ((7 - high) / 5, end(1 - x))):
        assert exact - 2**-14 < found <= exact


def test_it_is_nearly_as_narrow_as_a_normal_interval_that_knows_the_variance():
    sample = np.random.default_rng(0).uniform(9, 11, 20_000)
    low, high = betting_interval(sample, 0, 70, 1e-9)
    normal = 2 * stats.norm.isf(1e-9 / 2) * sample.std() / np.sqrt(sample.size)
    assert low < 10 < high < low + 3 * normal


def test_draws_at_one_end_of_the_range():
    assert betting_interval([2] * 50, 2, 7, 0.01)[0] == 2
    assert betting_interval([7] * 50, 6.5, 7, 0.01)[1] == 7


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([1, 3], 2, 7, 0.1), r"does not lie in \[2, 7\]"),
        (([3, 8], 2, 7, 0.1), "does not lie"),
        (([2], 2, 2, 0.1), "range"),
        (([3], 7, 2, 0.1), r"is \[7, 2\]. .* lower one first"),
        (([3], 2, np.inf, 0.1), "finite ends"),
        (([], 2, 7, 0.1), "shape"),
        (([3], 2, 7, 2), "miss"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        betting_interval(*arguments)
