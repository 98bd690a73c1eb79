"""Drifts of several vectors, complex ones, batches, decay and the sphere."""

import json
from dataclasses import replace
from math import acos, pi, sin, sqrt
from pathlib import Path

import mpmath as mp
import numpy as np
import pytest
from typer.testing import CliRunner

from prtheory import InputError, Model
from prtheory.certify import value
from prtheory.claims import Context, Expectation
from prtheory.cli import app
from prtheory.formula import evaluate, formula
from prtheory.model.overlaps import Overlaps
from prtheory.simulate.single_steps import steps_from
from prtheory.symbolic import DoesNotExist, Mismatch, NoClosedForm, crosscheck, derive, prove_for
from prtheory.symbolic.crosscheck import general_state, numerically

ROWS = json.loads((Path(__file__).parents[1] / "data" / "general-drifts.json").read_text())
TWO = {"q11": 0.6, "q12": 0.1, "q22": 0.5, "s11": 0.4, "s12": 0.1, "s21": -0.2, "s22": 0.3}
UNIT = {**TWO, "q11": 1, "q22": 1}
EQUAL = {"q11": 0.5, "q12": 0.5, "q22": 0.5, "s11": 0.4, "s12": 0.1, "s21": 0.4, "s22": 0.1}
SENSING = "(p1^2 + p2^2 - y1^2 - y2^2)^2/4"
AMPLITUDE = "(abs(p) - abs(y))^2/2"


def committee(unit, n=2):
    students, teachers = ([unit.replace("#", f"{x}{i + 1}") for i in range(n)] for x in "py")
    return f"({' + '.join(students)} - {' - '.join(teachers)})^2/2"


ERF, RELU = committee("erf(#/sqrt(2))"), committee("max(#, 0)")


def derived(*arguments):
    done = CliRunner().invoke(app, ["derive", *arguments, "--json"], catch_exceptions=False)
    return json.loads(done.stdout)


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["name"])
def test_drifts_in_the_limit(row):
    at = ",".join(f"{name}={x}" for name, x in row["at"].items())
    found = derived(*row["options"], "--design", "limit", "--order", "1", "--at", at)
    assert not found["numerical"]
    for name, expected in row["values"].items():
        assert found["values"][name] == pytest.approx(expected, abs=1e-9, rel=0)
        printed = found["drift"].get(name) or found[name]
        assert evaluate(printed, **row["at"]) == pytest.approx(expected, abs=1e-9, rel=0)


@pytest.mark.parametrize(
    ("loss", "options", "state", "d", "closed"),
    [
        (SENSING, {"eta": 0.2}, TWO, 4, True),
        (SENSING, {"eta": 0.1, "design": "gaussian", "decay": 2}, EQUAL, 3, True),
        (SENSING, {"eta": 0.5, "batch": 3, "decay": 1}, TWO, 5, True),
        (SENSING, {"eta": 0.3, "spherical": True}, UNIT, 5, False),
        (
            SENSING,
            {"eta": 0.3, "spherical": True, "batch": 2, "design": "gaussian"},
            UNIT,
            5,
            False,
        ),
        (ERF, {"eta": 2, "design": "gaussian", "batch": 2}, TWO, 4, True),
        (ERF, {"eta": 2}, TWO, 6, False),
        (RELU, {"batch": 2}, TWO, 4, False),
        (RELU, {}, dict.fromkeys(TWO, 0), 3, False),
        ("(p1*y2 - y1 - z/2)^2/2", {"eta": "sqrt(d)/4"}, {"q11": 1, "s11": 0, "s12": 0.6}, 3, True),
        (AMPLITUDE, {"complex": True}, {"r": 1.3, "s": 0.7}, 2, True),
        (AMPLITUDE, {"complex": True, "design": "gaussian"}, {"r": 0, "s": 0}, 3, True),
        (AMPLITUDE, {"complex": True, "batch": 3, "eta": 2}, {"r": 1.3, "s": 0.7}, 3, True),
        (AMPLITUDE, {"complex": True, "spherical": True, "eta": 2}, {"s": 0.7}, 3, False),
        (AMPLITUDE, {"complex": True, "spherical": True, "batch": 2}, {"s": 0.3}, 3, False),
        ("(abs(p) - abs(y)^2 + z)^2", {"complex": True, "eta": 0.3}, {"r": 2, "s": 1}, 3, True),
        (AMPLITUDE, {"batch": 4, "eta": 2, "decay": 0.5}, {"r": 1.2, "s": 0.5}, 3, True),
        (AMPLITUDE, {"batch": 2}, {"r": 0, "s": 0}, 2, True),
        (AMPLITUDE, {"spherical": True, "eta": 2, "design": "gaussian"}, {"s": -0.4}, 3, False),
        (AMPLITUDE, {"spherical": True, "eta": 2}, {"s": 0.4}, 2, False),
        ("log(cosh(p - y))", {"batch": 5, "eta": 3}, {"r": 1.2, "s": 0.5}, 3, False),
        ("(sin(p) - sin(y))^2", {"batch": 2, "design": "gaussian"}, {"r": 1, "s": 0.5}, 3, True),
    ],
)
def test_moments_are_those_of_literal_sgd(loss, options, state, d, closed):
    model = Model.from_loss(loss, **options)
    drift, n = derive(model), 200_000
    first, *_, last = names = list(drift.increments.values())
    factor = Overlaps.of(model.space, state).factor
    steps = steps_from(model, factor, d, n, np.random.default_rng(0))
    quantities = [*names, first * last]
    found = drift.values(quantities, **state, d=d)
    assert (found[len(names) - 1].error is None) == closed
    for quantity, mean in zip(quantities, found, strict=True):
        sample = evaluate(quantity, **steps)
        room = 5.5 * sample.std() / sqrt(n) + (mean.error or 0) + 1e-12
        assert mean.value == pytest.approx(sample.mean(), abs=room), quantity


@pytest.mark.parametrize("options", [{"batch": 3}, {"decay": 0.5}, {"spherical": True}])
def test_the_limit_is_the_limit(options):
    limit, finite = (
        derive(Model.named("intensity", eta=0.2, design=design, **options))
        for design in ("limit", "sphere")
    )
    for quantity in ("alpha", "beta", "beta^2"):
        expected = finite.at(quantity, r=1, s=0.3, d=10**9).value
        assert limit.at(quantity, r=1, s=0.3).value == pytest.approx(expected, abs=1e-6)


def test_a_batch_divides_the_variance():
    one, four = (derive(Model.named("amplitude", design="limit", batch=n)) for n in (1, 4))
    variances = [evaluate(each.covariance[1][1], r=1.2, s=0.5) for each in (one, four)]
    assert variances[0] == pytest.approx(4 * variances[1], rel=1e-12)


def test_the_complex_amplitude_drift():
    drift = derive(Model.named("amplitude", complex=True))
    assert str(drift.alpha) == "1 - r^2"
    for r, s in [(1, 0), (1, 0.5), (2, 2), (1.3, 1.299999)]:
        expected = 3 * mp.pi / 8 * s / r * mp.hyp2f1(-0.5, 0.5, 2, (s / r) ** 2) - s
        assert drift.at("beta", r=r, s=s).value == pytest.approx(float(expected), abs=1e-13)


@pytest.mark.parametrize(("design", "s"), [("sphere", 0.7), ("gaussian", 0.4), ("limit", 1.3)])
def test_complex_quadrature_has_the_digits_that_it_claims(design, s):
    model = Model.named("amplitude", complex=True, design=design)
    quantities = [formula(x) for x in ("beta", "alpha^2", "beta_across^2")]
    found = numerically(model, quantities, Overlaps.of(model.space, {"r": 1.3, "s": s}), 3)
    for quantity, number in zip(quantities, found, strict=True):
        exact = derive(model).at(quantity, r=1.3, s=s, d=3)
        assert exact.error is None and abs(number.value - exact.value) <= number.error < 1e-6


def test_a_relu_committee_has_an_honest_error():
    def active_overlap(q, s, own):
        """E[1(p > 0)·max(w, 0)·y] for ⟨p, p⟩ = q, ⟨p, y⟩ = s and own = ⟨w, (w, p, y)⟩."""
        variance, with_p, with_y = own
        angle = acos(with_p / sqrt(q * variance))
        return (with_y * (pi - angle) + s * sqrt(variance / q) * sin(angle)) / (2 * pi)

    units = [(-1, (0.6, 0.6, 0.4)), (-1, (0.5, 0.1, -0.2)), (1, (1, 0.4, 1)), (1, (1, 0.1, 0))]
    expected = sum(sign * active_overlap(0.6, 0.4, own) for sign, own in units)
    drift = derive(Model.from_loss(RELU, design="limit"))
    found = drift.at("beta11", **TWO)
    assert abs(found.value - expected) <= found.error < 2e-4
    with pytest.raises(NoClosedForm, match="kink"):
        drift.drift  # noqa: B018


@pytest.mark.parametrize("design", ["sphere", "gaussian"])
def test_cubature_has_the_digits_that_it_claims(design):
    model = Model.from_loss(SENSING, design=design)
    state, quantities = general_state(model.space, 2), [formula("alpha12"), formula("alpha11^2")]
    for quantity, number in zip(quantities, numerically(model, quantities, state, 7), strict=True):
        exact = derive(model).at(quantity, **state.point, d=7).value
        assert abs(number.value - exact) <= number.error < 1e-6 * number.size


def test_four_vectors_on_four_signals():
    model = Model.from_loss(committee("#^2", 4), eta=0.1)
    solution = {name: int(name[1] == name[2]) for name in model.space.names}
    drift = derive(model).drift
    assert len(drift) == 26
    assert all(value(x, {**solution, "d": 50}) == 0 for x in drift.values())
    assert evaluate(drift["s11"], **{**solution, "s11": 0.5}, d=50) != 0


@pytest.mark.parametrize(
    "model",
    [
        Model.from_loss("(p1*p2 - y)^2"),
        Model.from_loss("(erf(p1) + erf(p2) - y)^2", design="limit"),
        Model("p*abs(y)", complex=True),
        Model("p - y", batch=7),
    ],
)
def test_a_wrong_closed_form_is_not_shown(model, monkeypatch):
    right = crosscheck.closed_form

    def wrong(*arguments):
        form = right(*arguments)
        return replace(form, tidy=form.tidy * 1.01)

    monkeypatch.setattr(crosscheck, "closed_form", wrong)
    with pytest.raises(Mismatch):
        derive(model).drift  # noqa: B018


def test_a_numbered_pair_is_the_plane():
    found = derived("--loss", "(abs(p1) - abs(y1))^2/2", "--at", "q11=1.44,s11=0.5,d=5")
    plain = derived("--at", "r=1.2,s=0.5,d=5")["values"]
    for name, same in (("q11", "alpha"), ("s11", "beta")):
        printed = evaluate(found["drift"][name], q11=1.44, s11=0.5, eta=1)
        assert printed == pytest.approx(found["values"][name]) == pytest.approx(plain[same])


def test_a_step_size_in_d():
    found = derived("intensity", "--at", "eta=1/sqrt(d),r=1,s=1/2,d=100", "--order", "1")
    plain = derived("intensity", "--at", "eta=1/10,r=1,s=1/2,d=100", "--order", "1")
    assert found["values"] == pytest.approx(plain["values"])
    assert "eta" not in found["alpha"]


@pytest.mark.parametrize(
    ("model", "state", "message"),
    [
        (Model.from_loss(SENSING), {**TWO, "q12": 0.6, "d": 9}, "positive semidefinite"),
        (Model.from_loss(SENSING), {**EQUAL, "q12": 0.4, "q11": 0.17, "d": 9}, "semidefinite"),
        (Model.from_loss(SENSING), {"q11": 1, "d": 9}, "`q12` has no value"),
        (Model.from_loss(SENSING), {**TWO, "d": 3}, "takes 4 dimensions"),
        (Model.from_loss(SENSING), {**TWO, "q21": 0.2, "d": 9}, "second value"),
        (Model("p - y", spherical=True), {"r": 2, "s": 0, "d": 9}, "every norm is 1"),
        (Model("p", complex=True), {"r": 1, "s": -0.5, "d": 9}, "modulus"),
        (Model("p", spherical=True, batch=1000), {"s": 0.5, "d": 9}, "batches of 512"),
        (Model("p - y", design="laplace"), {"r": 1, "s": 0, "d": 9}, "no Markov chain"),
        (Model("p - y", design="limit", eta="1/d"), {"r": 1, "s": 0}, "Give d"),
    ],
)
def test_what_cannot_be_answered_says_why(model, state, message):
    with pytest.raises(InputError, match=message):
        drift = derive(model)
        drift.values(list(drift.increments.values()), **state)


def test_a_pole_is_refused():
    with pytest.raises(DoesNotExist):
        derive(Model(["1/p2", "y"], design="limit")).at(
            "alpha11", q11=1, q12=0, q22=1, s11=0, s21=0
        )


ON_TWO = {"q11": (0, 1), "q22": (0, 1), **dict.fromkeys(["q12", "s11", "s21"], (-1, 1))}
LINEAR = Model.from_loss("(p1 + p2 - y)^2/2", design="limit")
SPHERE = Model.named("intensity", spherical=True, design="limit", eta=0.1)


@pytest.mark.parametrize(
    ("model", "claim", "on", "verdict"),
    [
        (LINEAR, "beta11 >= -1", ON_TWO, "proved"),
        (LINEAR, "beta11 >= -1/2", ON_TWO, "refuted"),
        (SPHERE, "beta >= 0", {"s": (0, 1)}, "proved"),
        (SPHERE, "beta <= 0.14*s", {"r": (0, 2), "s": (0, 2)}, "proved"),
        (SPHERE, "beta <= 0.13*s", {"s": (0, 1)}, "refuted"),
        (
            Model.named("intensity", complex=True),
            "beta >= 0",
            {"r": (0, 1), "s": (-1, 1), "d": (2, 9)},
            "proved",
        ),
        (Model("p - y", eta="1/d"), "beta <= 1/2", {"s": (0, 1), "d": (2, "inf")}, "proved"),
        (Model("p", eta="0*sqrt(d - 5)"), "beta <= 1", {"s": (0, 1), "d": (2, 9)}, "undefined"),
        # At the origin g = 1, so the drift is 1/2 there, and at most 1/4 elsewhere.
        (
            Model.from_loss("max(p, 0)", batch=2, design="limit"),
            "alpha <= 1/4",
            {"r": (0, 1)},
            "refuted",
        ),
    ],
)
def test_proofs(model, claim, on, verdict):
    proof = prove_for(model, claim, on=on, timeout=20)
    assert proof.verdict == verdict, proof
    if verdict == "refuted" and not model.space.single:
        Overlaps.of(model.space, proof.witness)


APART = {"q11": 1, "q12": 0, "q22": 1, "s11": 0.5, "s21": 0}


def test_a_kink_that_several_vectors_meet_surely():
    drift = derive(Model.from_loss("abs(p1 + p2 - y1)", design="limit"))
    solution = {"q11": 0.34, "q12": -0.04, "q22": 0.74, "s11": 0.3, "s21": 0.7}
    alpha, beta = drift.values(["alpha11", "beta11"], **solution)
    assert (alpha.value, beta.value) == pytest.approx((1, 0), abs=1e-9)
    with pytest.raises(InputError, match="rounding hides the sign"):
        drift.at("beta11", **{**solution, "q22": "0.74 + 1e-30"})


@pytest.mark.parametrize("eta", ["30/d", "-10/d"])
def test_a_kink_that_moves_with_the_step_size(eta):
    in_d = Model("p - y", eta=eta)
    found, expected = (
        derive(model).at("abs(alpha)", r=1, s=0.5, d=10) for model in (in_d, in_d.in_dimension(10))
    )
    assert found.value == pytest.approx(expected.value)


def test_cubature_follows_an_exponential_tail():
    drift = derive(Model(["exp(p1)*tanh(p1)", "p2 - y1"], design="limit"))
    found = drift.at("alpha11", **{**APART, "q11": 16})

    def alpha(x):
        g = mp.exp(4 * x) * mp.tanh(4 * x)
        return (g**2 - 8 * x * g) * mp.npdf(x)

    assert abs(found.value - mp.quad(alpha, [-10, 0, 4, 8, 12, 20])) <= found.error
    assert found.error < 1e-3 * found.value
    assert derive(Model.from_loss("exp(p1 + p2) - exp(y1)*(p1 + p2)", design="limit")).drift


def test_batches_are_drawn_from_the_limit():
    model = Model("p - y", batch=2, design="limit")
    found = derive(model).at("abs(beta)", r=1, s=0.5)
    far = derive(model.at(design="sphere")).at("abs(beta)", r=1, s=0.5, d=10**6)
    assert abs(found.value - far.value) <= found.error + far.error < 0.01


@pytest.mark.parametrize(
    ("model", "quantity", "state"),
    [
        (Model(["p1 - y1 + 1/(1000*p2)", "p2"]), "alpha11", APART),
        (Model.from_loss("(p1 - y1)^2 + sqrt(abs(p1 - p2))/100"), "alpha11", APART),
        (Model(["p1 + 1e-3/sqrt(p1^2 + p2^2)", "y1"]), "alpha11", APART),
        (Model("p - y + abs(p)^(-1/3)/10", batch=2), "alpha^2", {"r": 1, "s": 0.5}),
        (Model(["exp(p1^2)*tanh(p2)", "y1"], design="gaussian"), "alpha11", APART),
    ],
)
def test_an_infinite_mean_gets_no_number(model, quantity, state):
    with pytest.raises(DoesNotExist):
        derive(model).at(quantity, **state, d=10)


def test_a_quotient_that_stays_bounded_is_no_pole():
    model = Model.from_loss("(sqrt(p1^2 + p2^2) - abs(y1))^2/2", design="limit")
    found = derive(model).at("alpha11", **{**APART, "s11": 0})
    # With R² ~ χ²(2), the mean of cos² is 1/2 and alpha is cos²·(y² − R²).
    assert abs(found.value + 1 / 2) <= found.error < 1e-3


def test_a_proof_needs_every_gradient_to_be_defined():
    with pytest.raises(InputError):
        prove_for(Model("log(-1 - p^2)", spherical=True), "alpha >= 0", on={"s": (0, 1)})
    with pytest.raises(InputError):
        prove_for(Model(["p1", "log(p2)"]), "beta11 <= 1", on=ON_TWO)


@pytest.mark.parametrize(
    ("model", "values", "message"),
    [
        (Model("p - y"), {"at": {"decay": 5}}, "neither the claim nor the model"),
        (Model("p - y"), {"at": {"d": "5/2"}}, "not a dimension"),
        (Model("p - y", eta="1/d"), {"at": {"eta": 1}}, "both"),
    ],
)
def test_no_value_is_passed_over(model, values, message):
    with pytest.raises(InputError, match=message):
        prove_for(model, "beta >= 0", on={"s": (0, 1)}, **values)


def test_an_update_in_d_with_a_value_for_d():
    assert prove_for(Model("p - y", eta="1/d"), "beta >= 0", on={"s": (0, 1)}, at={"d": 10})
    with pytest.raises(InputError, match=r"step size 1/\(10 - 10\) is undefined"):
        derived("linear", "--at", "eta=1/(d-10),d=10")


@pytest.mark.parametrize(
    ("model", "values", "outcome"),
    [
        (Model.from_loss("(p1 + p2 - y1 - y2)^2/2"), {"beta11": "1 - s11 - s21"}, "holds"),
        (Model.from_loss("(p1 + p2 - y1 - y2)^2/2"), {"beta11": "1"}, "refuted"),
        (Model.from_loss(committee("#", 3)), {"beta12": "1 - s12 - s22 - s32"}, "holds"),
        (SPHERE, {"beta": "0.14*s*(1 - s^2)"}, "holds"),
        (SPHERE, {"beta": "0.2*s*(1 - s^2)"}, "refuted"),
        # These two sides agree for every whole d.
        (Model("p", eta="abs(d - 5/2)"), {"beta": "-s*max(abs(d - 5/2), 1/2)"}, "inconclusive"),
    ],
)
def test_stated_expectations(model, values, outcome):
    assert Expectation(model, values).check(Context("quick")).outcome == outcome
