from dataclasses import replace
from math import log

import pytest

from prtheory import AMPLITUDE, InputError, Model
from prtheory.certify import value
from prtheory.claims import Context
from prtheory.claims.lyapunov import DriftCondition
from prtheory.formula import formula
from prtheory.lyapunov import drift_bound, fit, hitting_time, prove_drift
from tests.lyapunov.truth import true_fall

OUTSIDE = "r^2 - 2|s| + 1 > 0.2"
SIMPLE = "r^2/2 - log(s^2 + 2/d)/2"


@pytest.mark.parametrize(
    ("gradient", "V"), [("y*(1 - sign(p - y))", "(s + 3)^2"), ("y*sign(p - y)", "-r^2")]
)
def test_a_state_that_sits_on_a_kink_is_checked_apart(gradient, V):
    """Both fall everywhere but at x*, where sign(p − y) is +1 with probability 1."""
    assert not prove_drift(Model(gradient), V, rate=0.5, region="r < 2", least_d=100, boxes=2000)


@pytest.mark.parametrize("region", ["r > 3", "abs(r - 1) > 0.9"])
def test_a_region_may_miss_a_chart(region):
    assert prove_drift(AMPLITUDE, SIMPLE, rate=0.05, region=region, least_d=100)


def test_a_lower_bound_that_fails_refutes_nothing():
    """At d = 60 Taylor's bound falls below 1/20, and the true drift does not."""
    assert (
        prove_drift(AMPLITUDE, SIMPLE, rate=0.05, region=OUTSIDE, least_d=60, boxes=2000).verdict
        == "unknown"
    )


def test_a_refutation_is_one_of_the_true_drift():
    proof = prove_drift(AMPLITUDE, SIMPLE, rate=0.07, region=OUTSIDE, least_d=100)
    r, s, d = (float(proof.witness[name].value) for name in "rsd")
    assert proof.verdict == "refuted"
    assert true_fall(AMPLITUDE, formula(SIMPLE), r, s, min(int(d), 10**5)) < 0.07


def test_a_hitting_time_for_another_model():
    found = hitting_time(
        Model.named("linear"), "r^2 - 2s + 1", rate=0.2, region="r^2 - 2s + 1 > 0.2", least_d=2
    )
    assert value(found.steps, {"r": 1, "s": 0, "d": 50}) == 500


def test_fit_then_certify():
    proposal = fit(AMPLITUDE, "-log(s^2 + 2/d)/2", ["r^2"], region=OUTSIDE, least_d=100)
    assert proposal.rate == pytest.approx(0.065, abs=0.002)
    found = hitting_time(AMPLITUDE, proposal.V, rate=0.04, region=OUTSIDE, least_d=100)
    assert 0 < value(found.steps, {"r": 1, "s": 0, "d": 100}) < 100 * 25 * (log(50) / 2 + 0.1)


@pytest.mark.parametrize(
    ("model", "V", "says"),
    [
        ("amplitude", "r^2 - abs(s)", "neither"),
        ("amplitude", "r", "neither"),
        ("amplitude", "c*r^2", "`c`"),
        ("amplitude", "log(s^2 + s/sqrt(d) + 2/d)", "even"),
        ("linear", SIMPLE, "polynomial V"),
        ("amplitude", "r^2 - log(r^2)", "no value at the origin"),
    ],
)
def test_candidates_outside_the_method_are_refused(model, V, says):
    with pytest.raises(InputError, match=says):
        prove_drift(Model.named(model), V, rate=0.001, region="r^2 < 4", least_d=100)


def test_an_empty_region_is_an_error():
    with pytest.raises(InputError, match="region is empty"):
        prove_drift(AMPLITUDE, "r^2", rate=10**6, region="r^2 - 2|s| + 1 < -0.2", least_d=2)


def test_a_drift_condition_names_its_model():
    statement = DriftCondition(Model("p - y", design="gaussian", eta="1/2"), "r^2", 1, "r > 3", 2)
    assert statement.text().endswith("for g = p - y, eta = 1/2, a Gaussian")


def test_a_stored_proof_that_no_longer_fits_is_named(tmp_path):
    path = tmp_path / "proof.json.gz"
    statement = DriftCondition(AMPLITUDE, "r^2", 1, "r > 3", 10, stored=path)
    fresh = statement.regenerate()
    assert fresh and "new search" not in fresh.summary
    assert statement.check(Context()).summary == fresh.summary

    note = "“the drift, for s ≥ 0, r ≥ 2”, so a new search was made."
    other_rate = replace(statement, rate=2).check(Context())
    assert other_rate and other_rate.summary.endswith(note)

    damaged = [{**each, "proof": []} for each in statement.certificates()]
    proof = prove_drift(AMPLITUDE, "r^2", rate=1, region="r > 3", least_d=10, stored=damaged)
    assert proof and proof.reason.endswith(note)


def test_the_fitted_function_has_a_floor():
    family = ["r^4", "s^2", "r^2*s^2", "1/(1 + d*s^2/8)"]
    proposal = fit(AMPLITUDE, "-log(s^2 + 8/d)/2", family, region=OUTSIDE, least_d=100, price=0.004)
    assert proposal.rate == pytest.approx(0.273, abs=0.003)
    found = hitting_time(AMPLITUDE, proposal.V, rate=0.25, region=OUTSIDE, least_d=100)
    assert 11 < value(found.steps, {"r": 1, "s": 0, "d": 100}) / 100 < 25


def test_a_term_in_d_alone_does_not_change_the_hitting_time():
    shifted = "r^2/2 - log(d*s^2 + 2)/2"
    times = [
        hitting_time(AMPLITUDE, V, rate=0.05, region=OUTSIDE, least_d=100).steps
        for V in (SIMPLE, shifted)
    ]
    one, other = (value(each, {"r": 1, "s": 0, "d": 10**6}) for each in times)
    assert one == pytest.approx(other, rel=0.01)


def test_neither_the_function_nor_the_region_need_be_even():
    V, region = f"{SIMPLE} + s/1000", "r^2 - 2s + 1 > 0.2 and r^2 + 2s + 1 > 0.3"
    assert prove_drift(AMPLITUDE, V, rate=0.045, region=region, least_d=100)


@pytest.mark.parametrize("options", [{"complex": True}, {"batch": 3}, {"decay": "1/10"}])
def test_other_steps(options):
    model = Model.named("amplitude", **options)
    assert prove_drift(model, "r^2", rate=1, region="r >= 2", least_d=9)
    assert prove_drift(model, "r^2", rate=9, region="r >= 2", least_d=9).verdict == "refuted"


def test_a_function_must_have_a_value_wherever_it_is_proved_to_fall():
    V = "r^2 - 2*s + 1 - log(r^2)*sqrt(r - 4)^2/(r - 4)/10^6"
    region = "r^2 - 2s + 1 > 0.2 and r > 1/2"
    assert not prove_drift("linear", V, rate=0.1, region=region, least_d=100, boxes=2000)


@pytest.mark.parametrize(
    ("model", "r", "s"),
    [
        (AMPLITUDE, "1", "0"),  # on the equator
        (AMPLITUDE, "0.9", "0.02"),  # in the strip next to it
        (AMPLITUDE, "0.7", "-0.4"),
        (AMPLITUDE, "0.1", "0.09"),  # where 1/r is taken at the cut
        (Model.named("intensity", eta="1/20"), "0.6", "0.2"),
        (Model.named("robust", eta="1/10"), "0.45", "-0.449"),  # next to the axis
        (Model("sign(p)*sign(abs(p) - abs(y))", eta="1/4"), "1.5", "0.2"),  # with Gamma functions
        (Model.named("amplitude", complex=True), "1.2", "0.5"),
    ],
)
def test_no_chart_shows_more_than_the_bound_that_it_stands_for(model, r, s):
    """On a small region, a rate a little below the bound is proved, and one above it is not."""
    V = formula(SIMPLE) + (0 if model.space.complex else formula("s/100"))
    region = [f"abs(r - {r}) <= 1e-4", f"abs(s - ({s})) <= 1e-4"]
    bound = drift_bound(model, V)
    least = min(value(bound, {"r": r, "s": s, "d": d}) for d in (1000, 10**6))

    def verdict(share):
        rate = f"{share * least:.4g}"
        return bool(prove_drift(model, V, rate=rate, region=region, least_d=1000, boxes=20_000))

    assert not verdict(1.02)
    assert verdict(0.3)
