"""The Monte-Carlo check has power of its own, and its intervals keep their promise."""

import numpy as np
import pytest
from prtheory.verification.drift import MGF
from prtheory.verification.notation import beta, beta_bar

from prtheory import AMPLITUDE
from prtheory.claims import BySGD, Context, Expectation, load_suite
from prtheory.probability.confidence import (
    bernstein_radius,
    catoni_mean,
    clopper_pearson,
    dkw_radius,
)
from prtheory.simulate import sgd


@pytest.mark.parametrize(
    ("factor", "outcome"), [(1, "holds"), (1.01, "refuted"), (0.99, "refuted")]
)
def test_one_percent_of_the_drift_is_seen_at_r_100_s_100_d_2(factor, outcome):
    claim = Expectation(AMPLITUDE, {beta: factor * beta_bar})
    check = BySGD(claim, [(100, 100, 2)], mgf=MGF, work=(200_000_000,) * 3)
    assert check.check(Context(false_alarm=1e-9)).outcome == outcome


BUGS = {
    "a step of 1/(d + 1)": lambda x, new, a: x + (new - x) * a.shape[-1] / (a.shape[-1] + 1),
    "the wrong direction": lambda x, new, a: 2 * x - new,
    "the last coordinate left out": lambda x, new, a: np.where(
        np.arange(len(x)) < len(x) - 1, new, x
    ),
}


@pytest.mark.parametrize("bug", BUGS)
@pytest.mark.parametrize("id", ["drift.sgd", "state.markov"])
def test_a_bug_in_the_sgd_step_is_caught(monkeypatch, id, bug):
    step = sgd.step
    monkeypatch.setattr(
        sgd, "step", lambda model, x, a, *rest: BUGS[bug](x, step(model, x, a, *rest), a)
    )
    assert load_suite()[id].statement.check(Context("quick", false_alarm=1e-9)).outcome == "refuted"


def test_coverage():
    """At the level 0.1, in 2,000 trials. More than 290 misses has probability below 1e-9."""
    rng, n, miss = np.random.default_rng(0), 200, 0.1
    squares, heavy, uniform = (
        rng.chisquare(1, (2000, n)),
        rng.pareto(2.5, (2000, n)),
        rng.random((2000, n)),
    )
    estimates = [catoni_mean(row, 8 / 3, miss) for row in heavy]
    intervals = [clopper_pearson(k, n, miss) for k in (uniform < 0.1).sum(axis=1)]
    gaps = abs(np.sort(uniform) - (np.arange(n) + 0.5) / n).max(axis=1) + 0.5 / n
    misses = [
        np.sum(abs(squares.mean(axis=1) - 1) > bernstein_radius(2, 2, n, miss)),
        sum(abs(mean - 2 / 3) > radius for mean, radius in estimates),
        sum(not low <= 0.1 <= high for low, high in intervals),
        np.sum(gaps > dkw_radius(n, miss)),
    ]
    assert 0 < misses[0] <= max(misses) <= 290
