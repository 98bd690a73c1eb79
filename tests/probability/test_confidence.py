"""Coverage, by exact sums and exact tails, and power: no bound is much wider than it must be."""

from math import log, sqrt

import numpy as np
import pytest
from flint import arb, ctx
from scipy import stats

from prtheory.errors import InputError
from prtheory.probability.confidence import (
    bernstein_radius,
    catoni_mean,
    clopper_pearson,
    dkw_radius,
)


def binomial_tail(k, n, p, step):
    """The probability of k or more successes (step 1), or of k or fewer (step −1), in Arb."""
    with ctx.workprec(200):
        p, q = arb(p), 1 - arb(p)
        ways = arb(n + 1).lgamma() - arb(k + 1).lgamma() - arb(n - k + 1).lgamma()
        total = term = (ways + k * p.log() + (n - k) * q.log()).exp()
        while term > total * 1e-15:
            term *= (n - k) * p / ((k + 1) * q) if step == 1 else k * q / ((n - k + 1) * p)
            k, total = k + step, total + term
        return float(total)


@pytest.mark.parametrize(
    ("k", "n"),
    [(0, 1000), (1, 1000), (3, 300), (500, 1000), (2, 10**12), (20_000, 10**6)]
    + [(k, n) for k in (998, 999, 1000, 1001) for n in (1999, 78_086, 10**9)],
)
def test_each_end_of_clopper_pearson_leaves_half_the_miss_beyond_it(k, n):
    for miss in (0.9, 1e-9, 1e-300):
        low, high = clopper_pearson(k, n, miss)
        assert 0 <= low <= k / n < high < 1
        tails = [binomial_tail(k, n, high, -1), *([binomial_tail(k, n, low, 1)] if k else [])]
        assert all(1 - 1e-6 - 2e-15 * n < tail / (miss / 2) < 1 for tail in tails)


@pytest.mark.parametrize(("k", "n"), [(0, 0), (0, 1), (1, 2), (3, 30), (999, 78_086)])
def test_clopper_pearson_treats_failures_as_it_does_successes(k, n):
    low, high = clopper_pearson(k, n, 1e-9)
    assert clopper_pearson(n - k, n, 1e-9) == pytest.approx((1 - high, 1 - low), abs=1e-14)
    assert (low == 0) == (k == 0) and (high == 1) == (k == n)


def test_clopper_pearson_covers_every_probability():
    n, miss, chances = 60, 0.1, np.linspace(0, 1, 1001)[:, None]
    low, high = np.transpose([clopper_pearson(k, n, miss) for k in range(n + 1)])
    missed = stats.binom.pmf(range(n + 1), n, chances) * ((chances < low) | (high < chances))
    assert 0.9 * miss < missed.sum(axis=1).max() <= miss


@pytest.mark.parametrize("n", [1, 30, 10**6])
@pytest.mark.parametrize("miss", [0.1, 1e-9])
def test_bernsteins_radius_covers_by_the_exact_tails(n, miss):
    normal = 2 * stats.norm.sf(bernstein_radius(9, 0, n, miss), scale=3 / sqrt(n))
    assert miss / 20 < normal <= miss
    radius, mean = bernstein_radius(1, 1, n, miss), stats.gamma(n, scale=1 / n)  # of exponentials
    assert mean.sf(1 + radius) + mean.cdf(1 - radius) <= miss < mean.sf(1 + radius / 10)


def test_bernsteins_radius_is_where_chernoffs_bound_meets_the_miss():
    V, K, n, miss = 3, 5, 40, 1e-4
    l = np.linspace(0, 1 / K, 10_000, endpoint=False)
    exponent = np.max(l * bernstein_radius(V, K, n, miss) - l**2 * V / (2 * (1 - K * l)))
    assert 2 * np.exp(-n * exponent) == pytest.approx(miss, rel=1e-5)


def test_the_dkw_radius_covers_by_kolmogorovs_exact_law():
    assert all(stats.kstwo.sf(dkw_radius(n, 0.01), n) <= 0.01 for n in (1, 5, 100))
    assert 0.0098 < stats.kstwo.sf(dkw_radius(10_000, 0.01), 10_000) <= 0.01


@pytest.mark.parametrize("rare", [0.5, 0.05, 0.002, 1e-4])
def test_catonis_mean_covers_laws_on_two_points_by_exact_sums(rare):
    n, miss, values = 100, 0.01, np.array([-sqrt(rare / (1 - rare)), sqrt((1 - rare) / rare)])
    found = [catoni_mean(np.repeat(values, [n - k, k]), 1, miss) for k in range(n + 1)]
    missed = [abs(mean) > radius for mean, radius in found]
    assert stats.binom.pmf(range(n + 1), n, rare) @ missed <= miss


def test_catonis_radius_is_that_of_a_normal_sample():
    mean, radius = catoni_mean(np.tile([-1, 3], 5000), 5, 1e-6)
    assert radius == pytest.approx(bernstein_radius(5, 0, 10_000, 1e-6))
    assert mean == pytest.approx(1, abs=0.002)


def test_the_influence_of_one_draw_is_within_what_markovs_inequality_needs():
    miss, square = 0.5, 2 * log(4)  # Then l = 1.
    x = np.linspace(-4, 4, 161)
    influence = np.array([catoni_mean(draw, square, miss)[0] for draw in x])
    assert np.all(np.exp(influence) <= 1 + x + x**2 / 2)
    assert np.all(np.exp(-influence) <= 1 - x + x**2 / 2)
    assert influence[[0, 100, -1]] == pytest.approx([-sqrt(8) / 3, 5 / 6, sqrt(8) / 3])


def test_catonis_mean_of_parts_is_that_of_the_whole():
    sample = np.random.default_rng(0).standard_t(3, 1000) + 1
    whole, radius = catoni_mean(sample, 4, miss=1e-6)
    first, last = (catoni_mean(part, 4, 1e-6, part_of=1000) for part in np.split(sample, [300]))
    assert 0.3 * first[0] + 0.7 * last[0] == pytest.approx(whole, rel=1e-12)
    assert first[1] == last[1] == radius
    with pytest.raises(InputError, match="part_of is 999"):
        catoni_mean(sample, 4, 1e-6, part_of=999)


def test_catonis_mean_with_all_or_nothing_known():
    assert catoni_mean([0, 0], 0, 0.1) == (0, 0)
    assert catoni_mean([1, 2], np.inf, 0.1) == (1.5, np.inf)


def test_counts_may_be_floats_or_numpy_integers():
    assert clopper_pearson(np.int64(3), 1e3, np.float32(0.5)) == clopper_pearson(3, 1000, 0.5)


@pytest.mark.parametrize(
    ("bound", "arguments", "cause"),
    [
        (clopper_pearson, (31, 30, 0.05), "31 successes in 30 trials"),
        (clopper_pearson, (-1, 30, 0.05), "successes is -1"),
        (clopper_pearson, (0.1, 30, 0.05), "successes is 0.1"),
        (clopper_pearson, ("3", 30, 0.05), "successes is '3'"),
        (clopper_pearson, (0, -1, 0.05), "n is -1"),
        (clopper_pearson, (3, 10**12 + 1, 0.05), "1e12 trials"),
        *((clopper_pearson, (3, 30, miss), "miss") for miss in (2, 1, 0, 1e-301, np.nan, "0.1")),
        (dkw_radius, (0, 0.1), "n is 0"),
        (dkw_radius, (np.nan, 0.1), "n is nan"),
        (dkw_radius, (np.inf, 0.1), "n is inf"),
        (dkw_radius, (10, 2), "miss"),
        (bernstein_radius, (-0.5, 1, 10, 0.1), "variance"),
        (bernstein_radius, (1, np.nan, 10, 0.1), "scale"),
        (bernstein_radius, (1, None, 10, 0.1), "scale"),
        (bernstein_radius, (1, 1, 0, 0.1), "n is 0"),
        (bernstein_radius, (1, 1, 10, 1.5), "miss"),
        (catoni_mean, ([], 1, 0.1), "shape"),
        (catoni_mean, ([[1, 2], [3, 4]], 1, 0.1), "shape"),
        (catoni_mean, ([1, np.nan], 1, 0.1), "nan"),
        (catoni_mean, ("heights", 1, 0.1), "not a sample"),
        (catoni_mean, ({1: 2}, 1, 0.1), "not a sample"),
        (catoni_mean, ([1], -1, 0.1), "square"),
        (catoni_mean, ([1], 1, 3), "miss"),
    ],
)
def test_bad_input_names_its_cause(bound, arguments, cause):
    with pytest.raises(InputError, match=cause):
        bound(*arguments)
