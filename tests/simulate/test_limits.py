import numpy as np
import pytest
from scipy import stats

from prtheory import AMPLITUDE, InputError, Model
from prtheory.formula import evaluate, formula, var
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


SENSING = Model.from_loss("(p1^2 + p2^2 - y1^2 - y2^2)^2/4", eta=0.05)
RELU = Model.from_loss("(max(p1, 0) + max(p2, 0) - max(y1, 0) - max(y2, 0))^2/2", eta=0.5)
COMPLEX = Model.named("amplitude", complex=True)
SKEWED = {"q11": 0.6, "q12": 0.1, "q22": 0.5, "s11": 0.4, "s12": 0.1, "s21": -0.2, "s22": 0.3}
ON_THE_SPHERE = {**SKEWED, "q11": 1, "q22": 1}


@pytest.mark.parametrize(
    ("model", "start"),
    [
        (SENSING, SKEWED),
        (SENSING.with_options(spherical=True), ON_THE_SPHERE),
        (RELU, SKEWED),
        (COMPLEX.with_options(batch=2, decay=0.1), (2, 0.3)),
    ],
)
def test_the_ode_of_any_model_follows_its_chain(model, start):
    d, time = 10**4, 5
    flow = ode(derive(model), start, time)
    final = simulate(model, d=d, runs=32, start=start, until=[], max_steps=time * d).final
    for name in (*model.space.names, "Psi"):
        assert flow.states[-1].values[name] == pytest.approx(final.values[name].mean(), abs=0.015)


def test_the_drift_may_be_given_by_name():
    derived = derive(SENSING)
    expected, found = (ode(drift, SKEWED, 5).states.factor for drift in (derived, derived.drift))
    np.testing.assert_allclose(found, expected, atol=1e-8)
    steps = euler(derived, SKEWED, 200, 1000).states.factor
    np.testing.assert_allclose(steps[-1], expected[-1], atol=2e-3)
    with pytest.raises(InputError, match="one for each of q11, q12, q22, s11, s21"):
        ode({"q11": "1", "s21": "0"}, {}, 1)
    with pytest.raises(InputError, match="no error Psi"):
        ode(derived.drift, SKEWED, 5, until="Psi <= 0.1")


def test_the_ode_stops_at_any_rotation_of_the_signals():
    flow = ode(derive(SENSING), SKEWED, 500, until="Psi <= 1e-4")
    assert flow.reached and flow.states.psi[-1] == pytest.approx(1e-4)
    assert abs(flow.states[-1].values["s12"]) > 0.1


def test_a_step_in_d_has_no_limit():
    derived = derive(Model.named("linear", eta="100/d"))
    with pytest.raises(InputError, match="Give the dimension"):
        ode(derived, (1, 0), 1)
    assert ode(derived, (1, 0), 1, d=200).states.s[-1] == pytest.approx(1 - np.exp(-0.5))


@pytest.mark.parametrize(
    ("model", "start", "time", "dt"),
    [
        (SENSING, SKEWED, 1, 0.1),
        (Model.named("intensity", spherical=True, eta=0.1, batch=2), (1, 0), 1, 0.05),
        (COMPLEX, (1, 0), 1, 0.01),
    ],
)
def test_the_sde_of_any_model_matches_its_chain(model, start, time, dt):
    d, n = 1000, 4000
    limit = sde(derive(model), start, time, d=d, runs=n, dt=dt).states[-1]
    final = simulate(model, d=d, runs=n, start=start, until=[], max_steps=time * d).final
    for name in {*model.space.names, "Psi"} - ({"r2"} if model.space.spherical else set()):
        gap = stats.ks_2samp(limit.values[name], final.values[name]).statistic
        assert gap < 2 * dkw_radius(n, 1e-6)


def test_the_sde_stays_on_the_sphere():
    model = SENSING.with_options(spherical=True)
    cloud = sde(derive(model), ON_THE_SPHERE, time=2, d=2, runs=200, dt=0.1)
    np.testing.assert_allclose(cloud.states.r2, 1)


def test_the_complex_sde_needs_the_derivation():
    derived = derive(COMPLEX)
    with pytest.raises(InputError, match="across its own phase"):
        sde(derived, derived.covariance, (1, 0), 1, d=100, runs=2)


def test_the_complex_escape_law_matches_the_chain():
    derived, d = derive(COMPLEX.at(design="limit")), 2000
    law = escape_law(derived.beta, evaluate(derived.covariance[1][1], r=1, s=0), complex=True)
    assert (1 / (2 * law.rate), law.deviation) == pytest.approx((2.807, 3.60), abs=2e-3)
    times = simulate(COMPLEX, d=d, runs=1024).times / d
    assert (times.mean(), times.std()) == pytest.approx((law.mean(d), law.deviation), abs=0.6)
