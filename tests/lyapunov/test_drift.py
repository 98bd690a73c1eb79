from dataclasses import replace
from fractions import Fraction
from math import ceil, log, sqrt

import numpy as np
import pytest

from prtheory import AMPLITUDE, InputError, Model
from prtheory.certify import value
from prtheory.claims import Context, load_suite
from prtheory.claims.lyapunov import DriftCondition
from prtheory.formula import evaluate, formula
from prtheory.guarantee import OUTSIDE, THEOREMS, guarantee
from prtheory.lyapunov import fit, hitting_time, prove_drift
from prtheory.lyapunov.candidate import Candidate
from prtheory.lyapunov.charts import _without_angles
from prtheory.lyapunov.condition import Condition, _prove, _remainder, obligations
from prtheory.simulate.chain import simulate
from prtheory.symbolic.numeric.quadrature import quadrature

SIMPLE = "r^2/2 - log(s^2 + 2/d)/2"


def true_drift(V, r, s, d):
    """d·E[V − V'] by quadrature of V itself, with no Taylor series and no moments."""
    r2 = formula(f"{r * r!r}") + formula("alpha") / d
    after = V.subs(
        {
            formula("r^2"): r2,
            formula("r^4"): r2**2,
            "s": formula(repr(s)) + formula("beta") / d,
            "d": d,
        }
    )
    (found,) = quadrature(AMPLITUDE, [after], s, sqrt(r * r - s * s), d)
    return d * (evaluate(V, r=r, s=s, d=d) - found.value)


@pytest.mark.parametrize("name", THEOREMS)
@pytest.mark.parametrize(
    ("r", "s"), [(0.0, 0.0), (0.1, 0.05), (0.72, 0.09), (1.0, 0.0), (1.04, -0.94), (3.0, 0.2)]
)
def test_taylors_bounds_enclose_the_true_drift(name, r, s):
    a = THEOREMS[name]
    condition, V = Condition.of(AMPLITUDE, a.V, a.rate, OUTSIDE, a.least_d), Candidate.of(a.V)
    truth, at = true_drift(a.V, r, s, a.least_d), {"r": r, "s": s, "h": Fraction(1, a.least_d)}
    assert truth >= a.rate
    for order, side in [(4, 1), (4, -1), (2, 1)][: 3 if r else 2]:
        top = _remainder(V, order, side)[0]
        bound = condition.bound(order, top, on=None if r else formula(0))
        assert side * (truth - value(bound, at)) >= -1e-9


@pytest.mark.parametrize("name", THEOREMS)
def test_every_certificate_is_stored(name):
    a, stored = THEOREMS[name], load_suite()[f"theorem.{name}"].statement.certificates()
    needed = obligations(Condition.of(a.model, a.V, a.rate, a.region, a.least_d)) | a.problems()
    assert [each.to_data() for each in needed.values()] == [each["problem"] for each in stored]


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
    assert true_drift(formula(SIMPLE), r, s, min(int(d), 10**5)) < 0.07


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
        ("amplitude", f"{SIMPLE} + s/100", "polynomial V"),
    ],
)
def test_candidates_outside_the_method_are_refused(model, V, says):
    with pytest.raises(InputError, match=says):
        prove_drift(Model.named(model), V, rate=0.001, region="r^2 > 4", least_d=100)


def test_the_guarantee_follows_its_formula():
    found = guarantee(100, r0=10, error=1e-6, failure=0.05)
    T = ceil(2 * 100 * log(200)) + ceil(1.84 * 100 * (log(100) + 12.57))
    assert found.steps == ceil(100 * log(100)) + 8 * (3 * T + 200) + ceil(100 / 0.273 * log(5e5))
    assert (found.leading_constant, found.claim) == (1.84, "theorem.sharp")
    assert guarantee(99).claim == "theorem.every-d"


@pytest.mark.parametrize("d", [2, 5, 100])
def test_runs_meet_the_guarantee(d):
    found = guarantee(d, r0=1000, error=1e-9)
    runs = simulate(d=d, runs=200, start=(10**6, 0), until=[], max_steps=found.steps, jobs=1)
    assert np.all(runs.final.psi <= 1e-9)


@pytest.mark.parametrize(
    "arguments", [{"dim": 1}, {"failure": 1}, {"failure": 0}, {"error": 0}, {"r0": -1}, {"r0": "x"}]
)
def test_no_number_outside_the_proved_range(arguments):
    with pytest.raises(InputError):
        guarantee(**{"dim": 100, **arguments})


def test_an_empty_region_is_an_error():
    with pytest.raises(InputError, match="region is empty"):
        prove_drift(AMPLITUDE, "r^2", rate=10**6, region="r^2 - 2|s| + 1 < -0.2", least_d=2)


def test_a_drift_condition_names_its_model():
    statement = DriftCondition(Model("p - y", design="gaussian", eta="1/2"), "r^2", 1, "r > 3", 2)
    assert statement.text().endswith("for g = p - y, eta = 1/2, a Gaussian")


def test_the_radius_settles_only_if_it_does_so_on_a_kink_too():
    """Off the origin ᾱ = −r², and at the origin ᾱ = 1."""
    step = Model("p + y*(sign(p) + sign(-p))/2")
    argument = replace(THEOREMS["simple"], model=step, settled=Fraction(1, 2))
    verdicts = {title: _prove(x).verdict for title, x in argument._settling().items()}
    assert verdicts == {
        "the radius settles at r = 0, s = 0": "refuted",
        "the radius settles": "proved",
    }


@pytest.mark.parametrize(
    "text", ["sin(2*theta)", "sin(theta*2)", "cos(theta + theta)", "sin(-3*theta)*cos(4*theta)"]
)
def test_the_charts_read_any_whole_multiple_of_the_angle(text):
    f = formula(text)
    found = evaluate(f.subs(_without_angles(f)), c=np.cos(0.7), n=np.sin(0.7))
    assert found == pytest.approx(evaluate(f, theta=0.7))


def test_a_stored_proof_that_no_longer_fits_is_named(tmp_path):
    path = tmp_path / "proof.json.gz"
    statement = DriftCondition(AMPLITUDE, "r^2", 1, "r > 3", 10, stored=path)
    fresh = statement.regenerate()
    assert fresh and "new search" not in fresh.summary
    assert statement.check(Context()).summary == fresh.summary

    note = "No stored certificate fits “r > 0”, so a new search was made."
    other_rate = replace(statement, rate=2).check(Context())
    assert other_rate and other_rate.summary.endswith(note)

    damaged = [{**each, "proof": []} for each in statement.certificates()]
    proof = prove_drift(AMPLITUDE, "r^2", rate=1, region="r > 3", least_d=10, stored=damaged)
    assert proof and proof.reason.endswith(note)
