"""The laws of α and β that the suite integrates and simulates, against literal SGD."""

from fractions import Fraction as F

import numpy as np
import pytest
from prtheory.verification import one_step
from prtheory.verification.epoch import epoch
from prtheory.verification.notation import beta_bar, sigma2
from scipy import stats

from prtheory import AMPLITUDE
from prtheory.formula import evaluate
from prtheory.probability import compare
from prtheory.probability.confidence import dkw_radius
from prtheory.simulate import sgd


def start(r, s, d):
    signal = np.eye(d)[0]
    return np.array([s, (r * r - s * s) ** 0.5, *[0] * (d - 2)], float), signal


@pytest.mark.parametrize(("r", "s"), [(1, 0), (F(3, 2), F(-1, 2)), (2, 2), (F(1, 2), F(-1, 2))])
@pytest.mark.parametrize("l", [F(1, 9), F(-1, 9)])
def test_the_moment_series_agrees_with_every_direction_in_three_dimensions(r, s, l):
    height, weights = np.polynomial.legendre.leggauss(40)
    phi = (np.arange(4000) + 0.5) * 2 * np.pi / 4000
    ring = np.sqrt(1 - height**2)[:, None]
    a = np.stack(np.broadcast_arrays(ring * np.cos(phi), ring * np.sin(phi), height[:, None]), -1)
    x, signal = start(r, s, 3)
    moved = sgd.state_of(sgd.step(AMPLITUDE, x, 3**0.5 * a, signal), signal)
    for h, new, old in zip((one_step.alpha, one_step.beta), moved, (r * r, s), strict=True):
        X = 3 * (new - float(old))
        mean = weights @ X.mean(1) / 2
        expected = np.log(weights @ np.exp(float(l) * (X - mean)).mean(1) / 2)
        found = one_step.log_mgf(h, F(r), F(s), F(3), l)
        assert float(found) == pytest.approx(expected, rel=2e-3)


def test_the_quadrature_rule_has_the_derived_moments():
    values, weights = one_step.beta_rule(F(11, 10), F(1, 2), F(7))
    mean = weights @ values
    assert mean == pytest.approx(evaluate(beta_bar, r=1.1, s=0.5))
    assert weights @ (values - mean) ** 2 == pytest.approx(evaluate(sigma2, r=1.1, s=0.5, d=7))


def test_the_distance_of_a_batch_agrees_with_sampled_batches():
    rng, d, n = np.random.default_rng(0), 5, 400_000
    x, signal = start(1, 0.5, d)
    beta = d * (sgd.step(AMPLITUDE, x, AMPLITUDE.design.sample(rng, 4 * n, d), signal)[:, 0] - 0.5)
    mean, variance = (evaluate(f, r=1, s=0.5, d=d) for f in (beta_bar, sigma2))
    sampled = stats.kstest((beta - mean).reshape(n, 4).sum(1) / np.sqrt(4 * variance), "norm")
    found = one_step.batch_distance(F(1), F(1, 2), F(d), F(4))
    assert abs(found - sampled.statistic) < dkw_radius(n, 1e-9) < found / 5


def test_an_epoch_has_the_law_of_literal_sgd():
    rng, d, n, B = np.random.default_rng(0), 6, 50_000, 8
    first, signal = start(1.2, 0.3, d)
    x, batch, furthest = np.tile(first, (n, 1)), np.full(n, 0.3), np.zeros(n)
    for _ in range(B):
        a = AMPLITUDE.design.sample(rng, n, d)
        x = sgd.step(AMPLITUDE, x, a, signal)
        batch += sgd.step(AMPLITUDE, first, a, signal)[:, 0] - 0.3
        furthest = np.maximum(furthest, abs(x[:, 0] - 0.3))
    for ours, literal in zip(
        epoch(rng, n, 1.2, 0.3, d, B), (x[:, 0], furthest, batch), strict=True
    ):
        for pair in ((ours, literal), (literal, ours)):
            assert compare(*pair, delta=0.06, miss=1e-9).verdict == "holds"
