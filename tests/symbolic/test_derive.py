import json
from dataclasses import replace
from math import exp, pi, sqrt
from pathlib import Path

import pytest
from scipy.special import erfcx
from scipy.stats import norm

from prtheory import AMPLITUDE, InputError, Model
from prtheory.certify import prove_identity
from prtheory.formula import derivative, evaluate, formula
from prtheory.symbolic import (
    DoesNotExist,
    Mismatch,
    NoClosedForm,
    crosscheck,
    derive,
    equator,
    fixed_points,
    hermite_coefficients,
    information_exponent,
    largest_stable_step,
    settles_at_signal,
    threshold,
)
from prtheory.symbolic.numeric.quadrature import quadrature
from prtheory.symbolic.summary import summarise

ROWS = json.loads((Path(__file__).parents[1] / "data" / "drift-values.json").read_text())


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row['name']}-{row['design']}-{row['r']}")
def test_drift_values(row):
    drift = derive(Model(row["gradient"], design=row["design"]))
    for name in ("alpha", "beta"):
        found = drift.at(name, **{key: row[key] for key in ("r", "s", "eta", "d")})
        assert found.value == pytest.approx(row[name], abs=1e-12, rel=0)
        assert (found.error is None) == ((row["name"], row["design"]) != ("erf", "sphere"))


def test_the_drift_reads_as_in_the_paper():
    assert str(derive().expect("alpha").tidy) == "1 - r^2"
    assert str(derive().expect("beta").tidy) == "1 - s - (2*theta - sin(2*theta))/pi"
    assert any("0 < ψ < theta" in step.text for step in derive().steps())


@pytest.mark.parametrize(
    ("gradient", "design"),
    [
        ("sign(p - y)", "sphere"),  # odd degree, so Gamma
        ("sign(p^2 - 2*y^2)*p", "gaussian"),  # irrational slopes
        ("max(p - y, 0) + min(p, 2*y)*abs(y - 3*p)", "sphere"),
        ("abs(abs(p) - abs(y))*(1 + z^2) - z*p", "gaussian"),
        ("p*sign(max(p, 0) - max(y, 0))", "limit"),  # sign(0) on a whole sector
        ("p*abs(y)/abs(p) - c*z", "limit"),
        ("(p*erf(p) - y*erf(y))*exp(-p^2)", "gaussian"),
        ("erf(p) - erf(y) + z", "limit"),
        ("exp(p) - exp(y)", "gaussian"),
        ("(sin(p) - sin(y))*cos(p) + cos(p + c)*y", "gaussian"),
        ("sinh(p - y) + p*cosh(y/2)*exp(-p^2)", "limit"),
        ("2^p*erf(y) + exp(y)*z^2", "limit"),
    ],
)
def test_other_closed_forms_agree_with_quadrature_at_a_new_state(gradient, design):
    model = Model(gradient, design=design)
    model = model.at(**dict.fromkeys(model.parameters, 2))
    (expected,) = quadrature(model, [formula("beta")], 1.2, 1.6, 3)
    found = derive(model).at("beta", r=2, s=1.2, d=3)
    assert found.error is None
    assert found.value == pytest.approx(expected.value, abs=1e-10)


def test_a_formula_states_what_it_assumes_of_a_parameter():
    leaky = derive(Model("max(p, c*p)"))
    assert [str(c) for c in leaky.expect("alpha").conditions] == ["1 - c > 0"]
    assert leaky.at("alpha", r=1, s=0, c=3).value == pytest.approx(5 - 4)  # (1 + 9)/2 − (1 + 3)
    with pytest.raises(InputError, match="assumes"):
        _ = leaky.alpha


@pytest.mark.parametrize(
    ("gradient", "beta"),
    [
        ("max(-1, min(1, p - y))", 0.5 * 0.682689492137086),  # (1 − s)·P(|N(0, 1)| < 1)
        ("max(exp(p), 0) - exp(y)*sign(2 + sin(y))", 0.5 * sqrt(2.718281828459045)),
        ("sign(p - y - z/2)", 0.5 * sqrt(2 / pi / 1.25)),
    ],
)
def test_numerical_values_lie_within_their_error(gradient, beta):
    drift = derive(Model(gradient, design="limit"))
    found = drift.at("beta", r=1, s=0.5)
    assert abs(found.value - beta) <= found.error < 1e-5
    with pytest.raises(NoClosedForm):
        _ = drift.beta


@pytest.mark.parametrize(
    "gradient", ["p - y^2/p", "log(p)", "exp(p^2)", "1/sqrt(abs(p))", "0*sqrt(y) + p"]
)
def test_an_expectation_that_does_not_exist_is_refused_by_name(gradient):
    with pytest.raises(DoesNotExist, match=r"E\[alpha\]"):
        derive(Model(gradient, design="limit")).at("alpha", r=1, s=0.5)


def test_a_mean_that_is_lost_to_cancellation_is_not_said_to_diverge():
    cancelling, sound = (
        Model.from_loss(f"-log({twice_the_chance})", design="gaussian")
        for twice_the_chance in ("1 + erf(sign(y)*p)", "erfc(-sign(y)*p)")
    )
    with pytest.raises(DoesNotExist, match=r"or is beyond doubles.*erfc\(-x\)"):
        derive(cancelling).at("beta", r=1, s=0.5, d=10)
    # On the equator p and y are independent, so the mean is E|y| times the mean of |g|.
    size_of_g = norm.expect(lambda p: 2 / sqrt(pi) / erfcx(-p))
    found = derive(sound).at("beta", r=1, s=0, d=10)
    assert found.value == pytest.approx(sqrt(2 / pi) * size_of_g, rel=1e-8)


@pytest.mark.parametrize("r", [2, 50])
def test_a_bounded_gradient_whose_parts_overflow(r):
    from_loss = derive(Model.from_loss("log(cosh(10*(p - y)))/10", design="limit")).at(
        "beta", r=r, s=0.5
    )
    direct = derive(Model("tanh(10*(p - y))", design="limit")).at("beta", r=r, s=0.5)
    assert from_loss.value == pytest.approx(direct.value, abs=1e-11)


@pytest.mark.parametrize("loss", ["(p - y)^2 + x^2", "(p - y)^2 + r^2", "(e^p - y)^2"])
def test_no_part_of_a_loss_is_dropped_in_silence(loss):
    with pytest.raises(InputError):
        Model.from_loss(loss)


def test_two_jumps_that_nearly_coincide():
    r, s = 1.003, 1.002
    found = derive(Model("sign(p - 1/2) - sign(y - 1/2)", design="limit")).at("beta", r=r, s=s)
    exact = sqrt(2 / pi) * (exp(-1 / 8) - s / r * exp(-1 / (8 * r**2)))
    assert abs(found.value - exact) <= found.error < 1e-12


def test_a_gradient_that_oscillates():
    (found,) = quadrature(Model("sin(4p)", design="limit"), [formula("alpha")], 1, sqrt(99), 2)
    assert abs(found.value - 1 / 2) <= found.error < 1e-8


@pytest.mark.parametrize(
    ("loss", "slope"),
    [("log(cosh(2p - y))", 2), ("log(1 + exp(p*y))/3", 1), ("log(exp(p) + 1)", 1)],
)
def test_the_gradient_of_a_soft_loss_does_not_overflow(loss, slope):
    g = Model.from_loss(loss).gradient
    assert evaluate(g, p=1e4, y=3.0) == slope
    assert evaluate(g, p=0.3, y=3.0) == pytest.approx(
        evaluate(derivative(formula(loss), "p"), p=0.3, y=3.0)
    )


def test_the_signal_itself():
    assert derive("robust").at("beta", r=1, s=1).value == -2  # There g = 2y·sign(0) = 2y.
    assert derive(Model("abs(p - y)*(p - y)", design="limit")).at("beta", r=1, s=1).value == 0
    near = derive().at("beta", r2="1 + 1e-24", s=1).value
    assert near == pytest.approx(-4 / (3 * pi) * 1e-36, rel=1e-9, abs=0)


def test_a_wrong_closed_form_is_not_shown(monkeypatch):
    def wrong(*arguments):
        return replace(right(*arguments), tidy=formula("1 - s + 1e-8"))

    right = crosscheck.closed_form
    monkeypatch.setattr(crosscheck, "closed_form", wrong)
    with pytest.raises(Mismatch):
        _ = derive(Model("p - y + 0")).beta


@pytest.mark.parametrize(
    ("values", "says"),
    [
        ({"r": 1, "s": 2}, "No x has"),
        ({"s": 0}, "needs s"),
        ({"r": 1, "s": 0, "sigma": 1}, "no parameter"),
        ({"r": 1, "s": 0}, "dimension"),
        ({"r": 1, "s": 0, "d": 1.5}, "not a dimension"),
    ],
)
def test_bad_states(values, says):
    with pytest.raises(InputError, match=says):
        derive().at("beta^2", **values)


def test_a_loss_gives_its_gradient():
    from_loss = derive(Model.from_loss("(|p| − |y|)²/2")).beta
    assert (
        prove_identity(from_loss, derive().beta, on={"r": (1, 2), "s": (-1, 1)}).verdict == "proved"
    )


@pytest.mark.parametrize(
    ("name", "step", "exponent"),
    [
        ("linear", 2, 1),
        ("amplitude", 2, 2),
        ("relu", 2, 1),
        ("intensity", 1 / 3, 2),
        ("he3", 1 / 135, 3),
        ("erf", 4.05578, 1),
        ("robust", 0, 2),
    ],
)
def test_largest_step_and_exponent(name, step, exponent):
    assert largest_stable_step(Model.named(name)) == pytest.approx(step, rel=1e-6)
    assert information_exponent(Model.named(name)) == exponent


def test_largest_step_without_a_closed_form():
    assert largest_stable_step(Model("tanh(3*(p - y))")) == pytest.approx(2 / 3, rel=1e-6)


def test_hermite_coefficients():
    assert hermite_coefficients("abs(y)", 3) == pytest.approx([sqrt(2 / pi), 0, sqrt(1 / pi)])
    assert information_exponent("y^4 - 6*y^2") == 4
    assert information_exponent("1") is None


def test_fixed_points_and_the_equator():
    found = fixed_points(AMPLITUDE)
    assert [(round(x.r2, 8), round(x.s, 8), x.kind) for x in found] == [
        (1, -1, "stable"),
        (1, 0, "saddle"),
        (1, 1, "stable"),
    ]
    assert found[1].eigenvalues == pytest.approx((-1, 4 / pi - 1), abs=1e-4)
    saddle = equator(AMPLITUDE)
    assert (saddle.r, saddle.growth, saddle.diffusion) == pytest.approx((1, 4 / pi - 1, 4 - 8 / pi))
    assert equator(Model.named("linear")).escape_steps(100) is None


def test_stability_does_not_depend_on_how_small_the_step_is():
    points = fixed_points(AMPLITUDE.at(eta="1e-5"))
    assert [point.kind for point in points] == ["stable", "saddle", "stable"]


def test_a_fixed_point_without_a_jacobian_has_no_eigenvalues():
    assert {(x.kind, x.eigenvalues) for x in fixed_points(Model("sign(p) - sign(y)"))} == {
        ("not smooth", ())
    }


def test_the_noise_threshold():
    noisy = Model.named("noisy-amplitude", eta=0.5)
    assert threshold(noisy, "sigma", (0, 3)) == pytest.approx(sqrt(32 / pi**2 - 1), abs=1e-7)


def test_exponentials_and_waves_of_linear_forms_have_closed_forms():
    beta = derive(Model("exp(p) - exp(y)", design="gaussian")).at("beta", r=1, s="1/10")
    assert (beta.value, beta.error) == (pytest.approx(0.9 * exp(1 / 2)), None)
    # p − y + z/2 has the variance 5/4, and the covariance −1/2 with y.
    beta = derive(Model("sin(p - y + z/2)", design="limit")).at("beta", r=1, s="1/2")
    assert (beta.value, beta.error) == (pytest.approx(exp(-5 / 8) / 2), None)


DENSITY = exp(-2 / 3) / (2 * pi * sqrt(3 / 4))  # of (p, y) at (1, 1), for r = 1 and s = 1/2


@pytest.mark.parametrize(
    ("spike", "mass"),
    [
        ("exp(-1e6*((p - 1)^2 + (y - 1)^2))", pi),
        ("exp(-1e6*(p - 1)^2)*exp(-1e6*(y - 1)^2)", pi),
        ("exp(-1e12*((p - 1)^2 + (y - 1)^2)^2)", pi**1.5 / 2),
        ("(1 + sign(1e-6 - (p - 1)^2 - (y - 1)^2))/2", pi),
        ("max(0, 1 - 1000*abs(p - 1) - 1000*abs(y - 1))", 2 / 3),
        ("1/cosh(1000*(p - 1))^2/cosh(1000*(y - 1))^2", 4),
    ],
)
def test_quadrature_finds_a_narrow_spike(spike, mass):
    found = derive(Model(f"p - y + 1e6*{spike}")).at("beta", r=1, s="1/2", d=10**12)
    assert found.value == pytest.approx(1 / 2 - mass * DENSITY, abs=2e-6)


@pytest.mark.parametrize(
    ("gradient", "beta"),
    [
        ("1e3*y*exp(-1e6*(p^2 + y^2 - 1.3)^2)", -1.3 / 4 * sqrt(pi) * exp(-0.65)),
        ("1e12*y*exp(-1e6*(p^2 + y^2))", -1 / 4),
    ],
)
def test_quadrature_finds_a_thin_ring_and_a_spike_at_the_origin(gradient, beta):
    found = derive(Model(gradient)).at("beta", r=1, s=0, d=10**12)
    assert found.value == pytest.approx(beta, abs=2e-6)


def test_a_bounded_gradient_with_thin_ridges_has_no_pole():
    drift = derive(Model.from_loss("1 - exp(-(p^2 - y^2)^2)"))
    beta = drift.at("beta", r=1, s="1/2", d=100)
    assert abs(beta.value) <= beta.error < 1e-10  # At r = 1, p·y·(p² − y²) is odd under p ↔ y.
    assert drift.at("alpha^2", r=1, s="1/2", d=100).error < 1e-9


@pytest.mark.parametrize("scale", [100, 10**6])
def test_fixed_points_are_found_at_any_scale(scale):
    model = Model(f"p - sign(p)*abs(y)/{scale}")
    found = [(x.r2 * scale**2, x.s * scale, x.kind) for x in fixed_points(model)]
    expected = [(1, -1, "stable"), (1, 0, "saddle"), (1, 1, "stable")]
    assert found == [pytest.approx(point, abs=1e-7) for point in expected]
    assert equator(model).growth == pytest.approx(4 / pi - 1)


def test_attractors_next_to_the_axis_are_found():
    quiet = Model.named("noisy-amplitude", eta=0.5).at(sigma=0.001)
    assert [point.kind for point in fixed_points(quiet)] == ["stable", "saddle", "stable"]


def test_no_largest_step_is_given_where_sgd_never_rests(cli):
    assert settles_at_signal("amplitude") and settles_at_signal("sign(p) - sign(y)")
    assert not settles_at_signal("robust")
    done = cli("derive", "noisy-amplitude", "--at", "eta=1/2,sigma=0.3", "--analyse")
    assert "never rests there" in done.stdout and "Largest" not in done.stdout


def test_a_dimension_goes_into_the_formulas():
    beta = summarise(derive("intensity"), 1, d=formula(10)).moments[formula("beta")].tidy
    assert beta.variables == {"r", "s"}
    assert evaluate(beta, r=2, s=1) == pytest.approx(10 / 12 * (3 - 12))


def test_a_quantity_may_use_the_state():
    assert evaluate(derive().formula("s*alpha"), r=2, s=0.5) == -1.5
    assert derive().at("r2*alpha + k*t^2", r=2, s=1, k=2).value == -12 + 6


def test_too_large_a_polynomial_is_given_up_at_once():
    with pytest.raises(NoClosedForm, match="terms"):
        derive("(p - y + z)^15*(p + a*y)^8*(p + b*z)^8").expect("beta")


def test_text_stands_for_a_model_and_for_a_formula():
    assert derive("p - y").beta is derive("linear").beta
    assert derivative("x^3", "x") is formula("3*x^2")
    with pytest.raises(InputError, match="Did you mean amplitude"):
        derive("amplitud")


def test_a_penalty_on_p_is_not_offered_as_weight_decay():
    with pytest.raises(InputError, match="only through") as refusal:
        Model.from_loss("(p - y)^2 + r^2")
    assert "decay" not in str(refusal.value)
