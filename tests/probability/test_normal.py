from fractions import Fraction as F

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from prtheory.errors import InputError
from prtheory.formula import evaluate
from prtheory.probability import ESSEEN, Law, berry_esseen, esseen_law, smooth_distance, soft_moment
from prtheory.probability.strategies import laws


def real(x):
    return mp.mpf(x.numerator) / x.denominator


@given(laws(min_atoms=2), st.integers(1, 5))
def test_the_certified_distance_contains_mpmaths(X, n):
    S, found = X.sum_of(n), berry_esseen(X, n)
    with mp.workdps(60):
        normal = [mp.ncdf(real(x - S.mean) / mp.sqrt(real(S.variance))) for x in S.values]
        distance = max(
            abs(real(level) - phi)
            for (x, p), phi in zip(S, normal, strict=True)
            for level in (S.cdf(x), S.cdf(x) - p)
        )
        assert real(found.distance.low) <= distance <= real(found.distance.high)
    assert found.distance.high - found.distance.low < F(1, 10**20)
    assert found.distance.high < found.bound.low


def test_one_coin():
    found = berry_esseen(Law.uniform([-1, 1]), 1)
    assert float(found.ratio) == pytest.approx(stats.norm.cdf(1) - 0.5)
    assert float(found.lyapunov) == 1


def test_esseens_law_approaches_his_constant():
    assert float(esseen_law().mean) == pytest.approx((4 - 10**0.5) / 2, abs=1e-5)
    assert evaluate(ESSEEN) == pytest.approx(0.409732, abs=1e-6)
    assert float(berry_esseen(esseen_law(), 2000).ratio) == pytest.approx(0.409732, abs=1e-4)


@pytest.mark.parametrize(("X", "n"), [(Law.point(1), 3), (Law.bernoulli(0.5), 0)])
def test_a_constant_sum_is_refused(X, n):
    with pytest.raises(InputError, match="constant"):
        berry_esseen(X, n)


@pytest.mark.parametrize("n", [4, 64, 1024])
def test_sums_of_exponentials_are_as_far_from_normal_as_the_gamma_law(n):
    x = (np.arange(30_000) + 0.5) / 1000
    z = np.linspace(-4, 4, 8001)
    exact = np.abs(stats.gamma(n).cdf(n + z * n**0.5) - stats.norm.cdf(z)).max()
    assert smooth_distance(x, np.exp(-x), n) == pytest.approx(exact, rel=1e-3)


@pytest.mark.parametrize("k", range(5))
@pytest.mark.parametrize(("b", "epsilon"), [(0, 0), (0.7, 0.3), (-1.5, 2)])
def test_soft_moments_agree_with_quadrature(k, b, epsilon):
    def expect(f):
        def integrand(x):
            return f(x - max(-epsilon, min(epsilon, x))) * mp.npdf(x, b)

        return float(mp.quad(integrand, [-14, -epsilon, epsilon, 14]))

    mean = expect(lambda y: y)
    raw, central = (evaluate(soft_moment(k, b, epsilon, central=c)) for c in (False, True))
    assert raw == pytest.approx(expect(lambda y: y**k), abs=1e-10)
    assert central == pytest.approx(expect(lambda y: (y - mean) ** k), abs=1e-10)
