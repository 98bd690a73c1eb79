import numpy as np
import pytest
from scipy import stats

from prtheory import AMPLITUDE, InputError
from prtheory.formula import formula, var
from prtheory.probability.confidence import dkw_radius
from prtheory.simulate.chain import simulate
from prtheory.simulate.limits import escape_law, euler, ode, sde
from prtheory.simulate.state import State
from prtheory.symbolic import derive

LINEAR = [formula("1 - r^2"), formula("s/4")]


@pytest.mark.parametrize("drift", [LINEAR, lambda r, s: (1 - r * r, s / 4)])
def test_the_ode_follows_a_known_solution(drift):
    path = ode(drift, State.at(1e12, 1e-9), 40)
    np.testing.assert_allclose(path.states.r2, 1 + (1e12 - 1) * np.exp(-path.at), rtol=1e-7)
    np.testing.assert_allclose(path.states.s, 1e-9 * np.exp(path.at / 4), rtol=1e-7)


def test_the_ode_stops_on_its_rule_or_on_blowing_up():
    start = State.at(1, 0.01)
    assert ode(LINEAR, start, 99, until=var("s") >= 0.5).at[-1] == pytest.approx(4 * np.log(50))
    assert ode(LINEAR, start, 99, until=var("s") >= 0).at.tolist() == [0]
    assert ode([formula("r^2"), formula("0")], start, 1e4).at[-1] < 200


def test_the_euler_path():
    path = euler(LINEAR, State.at(3, 0.1), 10, 20)
    np.testing.assert_allclose(path.states.r2, 1 + 2 * 0.9 ** np.arange(21))
    np.testing.assert_allclose(path.states.s, 0.1 * 1.025 ** np.arange(21))


def test_the_derived_sde_matches_the_chain():
    found, d, n, start = derive(AMPLITUDE), 1000, 10_000, State.at(2, 0.8)
    limit = sde([found.alpha, found.beta], found.covariance, start, 0.5, d=d, runs=n, dt=0.002)
    final = simulate(d=d, runs=n, start=start, until=[], max_steps=d // 2).final
    for name in ("s", "r2", "Psi"):  # Ψ = r² − 2s + 1 sees the covariance of r² and s.
        gap = stats.ks_2samp(limit.states[-1].values[name], final.values[name]).statistic
        assert gap < 2 * dkw_radius(n, 1e-9)


def test_the_escape_law_of_a_drift_with_a_known_flow():
    # The flow of s(1 − s²)/2 takes the time log(s²/(1 − s²)), up to a constant.
    law = escape_law(formula("s*(1 - s^2)/2"), variance=3, level=0.2)
    assert (law.rate, law.shift) == pytest.approx((0.5, np.log(0.81 / 0.19 / 3)))
    density = stats.halfnorm()
    mean = density.expect(lambda z: law.shift - np.log(z) / law.rate)
    variance = density.expect(lambda z: (law.shift - np.log(z) / law.rate - mean) ** 2)
    assert (law.constant, law.deviation**2) == pytest.approx((mean, variance))
    with pytest.raises(InputError, match="does not carry"):
        escape_law(formula("-s"), variance=1)
