from fractions import Fraction as F
from math import comb
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from prtheory.errors import InputError
from prtheory.probability import Law, compare, dominance_gap
from prtheory.probability.confidence import dkw_radius

#: sup (Φ(x) − Φ(x − 1/2)), which is taken at x = 1/4.
SHIFTED = 2 * stats.norm.cdf(0.25) - 1
COINS = Law.bernoulli(0.5).sum_of(10)
URN = Law.weighted({k: comb(7, k) * comb(13, 12 - k) for k in range(8)})
LISTED = stats.rv_discrete(values=([0.7, 0.1, 2.5], [0.3, 0.2, 0.5]))
LISTED_LAW = Law({0.1: 0.2, 0.7: 0.3, 2.5: 0.5})
newer_scipy = pytest.mark.skipif(not hasattr(stats, "Binomial"), reason="needs a newer SciPy")


def assert_is_the_law(distribution, law):
    """The gaps to the law, and to copies of it that are moved a little, are the exact ones."""
    for other in (law, law + "1e-30", law - "9/10"):
        for found, gap in (
            (compare(distribution, other), dominance_gap(law, other)),
            (compare(other, distribution), dominance_gap(other, law)),
        ):
            assert found.low <= gap <= found.high <= found.low + 1e-11


@pytest.mark.parametrize(
    ("distribution", "law"),
    [
        (stats.binom(10, 0.5), COINS),
        (stats.binom(10, 0.5, loc=0.1), COINS + 0.1),
        (stats.binom(10, 0.5, -7.3), COINS - 7.3),
        (stats.binom(10, p=0.5, loc=1e17), COINS + 10**17),
        (stats.bernoulli(1e-6), Law.bernoulli(1e-6)),
        (stats.bernoulli(0.999999), Law.bernoulli(0.999999)),
        (stats.hypergeom(20, 7, 12, loc=0.14), URN + 0.14),
        (stats.randint(-3, 4), Law.uniform(range(-3, 4))),
        (LISTED, LISTED_LAW),
        (LISTED(loc=0.1), LISTED_LAW + 0.1),
    ],
)
def test_a_discrete_distribution_is_read_at_its_atoms(distribution, law):
    assert_is_the_law(distribution, law)


@newer_scipy
def test_distributions_of_the_newer_kind():
    assert_is_the_law(stats.Binomial(n=10, p=0.5), COINS)
    for X, Y, gap in [
        (stats.Normal(), stats.norm(0.5), SHIFTED),
        (stats.truncate(stats.Normal(), 0, 2), stats.truncnorm(0, 2), 0),
        (2 * stats.Normal() + 1, Law.point(1), 0.5),
        (stats.Mixture([stats.Uniform(a=0, b=1), stats.Uniform(a=2, b=3)]), Law.point(2.5), 0.75),
    ]:
        found = compare(X, Y)
        assert found.low <= gap <= found.high <= found.low + 2e-4


@pytest.mark.parametrize(
    ("X", "Y", "gap"),
    [
        (Law.point("19/10"), stats.yulesimon(5), 1 / 6),
        (stats.norm(), stats.norm(0.5), SHIFTED),
        (stats.norm(0.5), stats.norm(), 0),
        (stats.norm(), stats.norm(200), 1),
        (stats.poisson(2), stats.poisson(2), 0),
        (stats.randint(0, 10**6), stats.uniform(10**5, 10**6), 0.100001),
        (stats.uniform(0, 10**6), stats.randint(10**5, 11 * 10**5), 0.1),
        (stats.binom(1, 0.5, loc=0.14), stats.binom(1, 0.5, loc=1.14), 0.5),
        (Law.point(0), stats.norm(), 0.5),
        (stats.norm(), Law.point(0), 0.5),
        (Law.point(4.2), stats.norm(), stats.norm.sf(4.2)),
        (stats.norm(), Law.point(-4.2), stats.norm.sf(4.2)),
    ],
)
def test_distributions_are_bracketed_tightly(X, Y, gap):
    found = compare(X, Y)
    assert 0 <= found.low <= gap <= found.high <= min(1, found.low + 2e-4)
    assert found.miss == 0


def test_a_pole_of_a_density_is_no_atom():
    law = stats.beta(1e-4, 1)
    with_pmf = SimpleNamespace(icdf=law.ppf, cdf=law.cdf, pdf=lambda x: np.inf, pmf=lambda x: 0)
    found = compare(with_pmf, Law.point(0.5))
    assert found.low <= 0.5**1e-4 <= found.high <= found.low + 2e-4


def test_rounding_is_allowed_for_in_both_distribution_functions():
    assert compare(Law.point(0), stats.randint(0, 1)).high == 2e-12


def test_the_rounding_of_an_atom_is_allowed_for_beside_a_narrow_density():
    for offset, gap in (("1e-17", 0.5 - 0.0398278), ("-1e-17", 0.5 + 0.0398278)):
        found = compare(Law.point(1) + offset, stats.norm(1, 1e-16))
        assert found.low <= gap <= found.high


@pytest.mark.parametrize("loc", [0.1, 0.14, -4.9, 1 / 3, 1e6 + 0.1])
def test_a_sample_agrees_with_its_own_shifted_law(loc):
    law = stats.binom(10, 0.5, loc=loc)
    counts = np.repeat(range(11), [10 * comb(10, k) for k in range(11)])
    as_typed = [float(k + F(str(loc))) for k in range(11)]
    for sample in (counts + loc, np.take(as_typed, counts)):
        assert compare(sample, law, delta=0.03) and compare(law, sample, delta=0.03)
    assert compare(counts + loc - 1e-9, law).verdict == "refuted"
    assert compare(law, counts + loc + 1e-9).verdict == "refuted"


def test_a_draw_is_at_the_atom_that_it_rounds_from_and_at_no_other():
    assert compare([1 / 3] * 999, Law.point("1/3"), delta=0.1)
    assert compare([1 - 1e-16] * 999, stats.randint(1, 2)).verdict == "refuted"


def test_the_three_verdicts_of_which_one_is_true():
    x = np.random.default_rng(0).standard_normal(20_000)
    found = [compare(x, stats.norm(0.5), delta=d) for d in (0.1, SHIFTED, "3/10")]
    assert [each.verdict for each in found] == ["refuted", "inconclusive", "holds"]
    assert list(map(bool, found)) == [False, False, True]
    assert compare(x, x).verdict == "inconclusive"
    assert compare(x, x + 9, delta=1)
    assert compare(list(x), x[:, None] + 1) == compare(x, x + 1)


def test_two_laws_are_compared_exactly():
    X, Y = Law.point(0), Law.bernoulli("1/3")
    assert vars(compare(X, Y, delta="1/3")) == {
        "verdict": "holds",
        "low": 1 / 3,
        "high": 1 / 3,
        "miss": 0,
    }
    assert compare(X, Y, delta=0.333333333333).verdict == "refuted"


def test_each_sample_has_its_own_band_and_its_share_of_the_miss():
    x, y = np.tile([0, 1], 500), np.ones(3000)
    for other, radius in [
        (Law.point(1), dkw_radius(1000, 1e-6)),
        (y, dkw_radius(1000, 5e-7) + dkw_radius(3000, 5e-7)),
    ]:
        found = compare(x, other)
        assert (found.low, found.high, found.miss) == pytest.approx(
            (0.5 - radius, 0.5 + radius, 1e-6)
        )
        assert found.low < 0.5 - radius and 0.5 + radius < found.high


def test_the_band_covers_at_its_level_by_exact_sums():
    n, miss = 100, 0.2
    found = [compare(np.arange(n) >= k, Law.point(1), miss=miss) for k in range(n + 1)]
    missed = stats.binom.pmf(range(n + 1), n, 0.5) @ [not c.low <= 0.5 <= c.high for c in found]
    assert 0.1 * miss < missed <= miss


def test_the_bands_of_two_samples_cover_even_with_ties():
    rng = np.random.default_rng(1)
    found = [compare(rng.integers(0, 5, 60), rng.integers(1, 6, 90), miss=0.2) for _ in range(500)]
    assert np.mean([not c.low <= 0.2 <= c.high for c in found]) <= 0.2


BROKEN = SimpleNamespace(ppf=lambda u: u, cdf=lambda x: np.where(x < 0.5, x, np.nan))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: compare([], [1]), "shape"),
        (lambda: compare([1], np.ones((3, 3))), "Y has the shape"),
        (lambda: compare([1, np.nan], [1]), "nan"),
        (lambda: compare("heights", [1]), "not a sample"),
        (lambda: compare(stats.t, [1]), "parameters"),
        (lambda: compare(stats.binom, [1]), "parameters"),
        (lambda: compare(stats.norm(0, -1), [1]), "no quantiles"),
        (
            lambda: compare(
                SimpleNamespace(cdf=None, ppf=lambda u: np.where(u < 0.9, u, np.inf)), [1]
            ),
            "no quantiles",
        ),
        (
            lambda: compare(SimpleNamespace(cdf=None, ppf=lambda u: u if u < 1 else 1), [1]),
            "no quantiles",
        ),
        (lambda: compare(stats.norm([0, 1]), [1]), "parameters"),
        (lambda: compare(stats.poisson([1, 2]), [1]), "parameters"),
        (lambda: compare(stats.ecdf([1, 2]), [1]), "no quantiles"),
        (lambda: compare(stats.poisson(1, loc=np.inf), [1]), "loc"),
        (lambda: compare(stats.poisson(1, loc=[1, 2]), [1]), "loc"),
        (lambda: compare(BROKEN, [1]), "gave nan"),
        (lambda: compare([1], BROKEN), "gave nan"),
        (lambda: compare(Law.point("1e400"), [1]), "too large"),
        (lambda: compare([1], [1], delta=1.5), "delta is 1.5"),
        (lambda: compare([1], [1], delta="-1/2"), "delta is -1/2"),
        (lambda: compare(Law.point(1), Law.point(1), miss=0), "miss"),
    ],
)
def test_bad_input_names_its_cause(make, cause):
    with pytest.raises(InputError, match=cause):
        make()


def test_a_tail_too_heavy_for_scipys_quantiles():
    law = stats.zipf(3)
    for point in (2, 50):
        found = compare(Law.point(point), law)
        assert found.low <= law.sf(point) <= found.high < found.low + 1e-9


@pytest.mark.parametrize("kind", ["f2", "f4"])
def test_short_floats_are_at_the_atoms_that_they_round(kind):
    draws = (stats.binom(10, 0.5).rvs(20_000, random_state=0) + 0.1).astype(kind)
    assert compare(draws, stats.binom(10, 0.5, loc=0.1), delta=0.05)


def test_a_law_with_more_atoms_than_fit_in_memory():
    found = compare(Law.point(10**12 // 2), stats.randint(1, 10**12 + 1))
    assert found.low <= 1 / 2 <= found.high < found.low + 1e-3
