import json
from math import log, pi, sqrt

import numpy as np
import pytest

from prtheory import InputError, Model
from prtheory.symbolic import (
    equator,
    fixed_points,
    information_exponent,
    largest_stable_step,
    settles_at_signal,
    threshold,
)
from prtheory.symbolic.analysis.overview import answers

SENSING = "(p1^2 + p2^2 - y1^2 - y2^2)^2/4"
ERF = "(erf(p1/sqrt(2)) + erf(p2/sqrt(2)) - erf(y1/sqrt(2)) - erf(y2/sqrt(2)))^2/2"
RELU = "(max(p1, 0) + max(p2, 0) - max(y1, 0) - max(y2, 0))^2/2"
SIGNALS = [1, 0, 1, 1, 0, 0, 1]  # the state xᵢ = x*ᵢ, two on two


def at(points, numbers, within=1e-6):
    return [x for x in points if list(x.state.values()) == pytest.approx(numbers, abs=within)]


def test_the_plateau_and_the_solution_of_a_committee_are_listed_once():
    points = fixed_points(Model.from_loss(ERF, eta=0.01))
    assert [x for x in points if x.kind == "stable"] == at(points, SIGNALS) == points[:1]
    (plateau,) = at(points, [1 / 3] * 3 + [1 / sqrt(6)] * 4, within=2e-4)
    assert (plateau.kind, plateau.dimension) == ("saddle", 0)

    with pytest.raises(InputError, match="Read it from `state`"):
        _ = plateau.s


def test_rotations_of_a_fixed_point_are_one_family():
    points = fixed_points(Model.from_loss(SENSING, eta=0.05))
    (solution,), (origin,) = at(points, SIGNALS), at(points, [0] * 7)
    assert (solution.kind, solution.dimension, solution.eigenvalues.count(0)) == ("stable", 1, 1)
    assert (origin.kind, origin.dimension) == ("unstable", 0)
    assert "marginal" not in {x.kind for x in points}
    assert len({x.eigenvalues for x in points}) == len(points)
    # One vector alone is a model of its own, and the zero vector beside it may turn with it.
    for alone in fixed_points(Model.from_loss("(p1^2 - y1^2 - y2^2)^2/4", eta=0.05)):
        traces = [x.state["q11"] + x.state["q22"] for x in points]
        assert pytest.approx(alone.state["q11"]) in traces


def test_a_family_that_no_symmetry_explains_is_listed_once():
    (line,) = fixed_points(Model.from_loss("(p1 + p2 - y1)^2/2", eta=0.3))
    # x1 − x2 is free: it has an overlap with the signal, and a length across it.
    assert (line.kind, line.dimension) == ("stable", 2)


def test_a_multiple_zero_is_no_family():
    point = fixed_points(Model("(p - y)^3", eta=0.05))[0]
    assert (point.r2, point.s, point.kind, point.dimension) == (1, 1, "marginal", 0)


def test_a_symmetric_model_has_its_fixed_points_on_both_sides():
    points = fixed_points(Model.from_loss("(1/(1 + p^2) - 1/(1 + y^2))^2", eta=4))
    stable = [(round(x.r2, 3), round(x.s, 3)) for x in points if x.kind == "stable"]
    assert stable == [(1.517, -1.108), (1.517, 1.108)]


def test_a_committee_with_no_closed_form():
    model = Model.from_loss(RELU, eta=0.2)
    points = fixed_points(model)
    assert [x for x in points if x.kind == "stable"] == at(points, SIGNALS)
    assert any(x.kind == "saddle" and x.state["s11"] > 0.3 < x.state["s12"] for x in points)
    # The drift of the errors (R11, R12), with R22 = R11, is η²·noise − η·pull times them.
    pull, noise = np.array([[1, 0.5], [0.5, 1]]), np.array([[0.75, 0.5], [0.5, 0.5]])
    exact = 1 / np.linalg.eigvals(np.linalg.solve(pull, noise)).real.max()
    assert largest_stable_step(model) == pytest.approx(exact, rel=0.04)
    assert equator(model).drift == pytest.approx(0.2 / 4, rel=0.01)


def test_the_complex_amplitude_model():
    model, rate = Model.named("amplitude", complex=True), 3 * pi / 8 - 1
    saddle, solution = fixed_points(model)
    assert (saddle.s, saddle.kind, solution.s, solution.kind) == (0, "saddle", 1, "stable")
    assert saddle.eigenvalues == pytest.approx((-1, rate), abs=1e-5)
    near_zero = equator(model)
    assert (near_zero.r, near_zero.growth) == pytest.approx((1, rate))
    assert near_zero.escape_steps(1000) == pytest.approx(2.807 * 1000 * log(1000), rel=1e-3)


def test_the_sphere_has_one_free_number():
    # β̄ = 2η·s(1 − s²) − η²·s·E g²/2, with E g² = 12 at s = 0
    model = Model.named("intensity", spherical=True, eta=0.1)
    points = fixed_points(model)
    assert [(x.s, x.kind) for x in points] == [(-1, "stable"), (0, "unstable"), (1, "stable")]
    assert points[1].eigenvalues == pytest.approx((0.2 - 0.06,))
    assert threshold(model, "eta", (0.1, 1)) == pytest.approx(1 / 3)


def test_the_equator_of_several_vectors():
    # With q = c·I there, ᾱ = 0 gives c = 1/2 as η → 0, and s grows at the rate η·(4 − 4c).
    found = equator(Model.from_loss(SENSING, eta=1e-4))
    assert list(found.state.values()) == pytest.approx([0.5, 0, 0.5, 0, 0, 0, 0], abs=1e-3)
    assert (found.drift, found.growth) == pytest.approx((0, 2e-4), rel=1e-3)


@pytest.mark.parametrize(
    "model",
    [
        Model.named("amplitude", batch=4),
        Model.named("intensity", complex=True),
        Model.named("he3", spherical=True, decay=1),
        Model.from_loss(SENSING, batch=2, spherical=True),
    ],
)
def test_the_solution_loses_its_stability_at_the_largest_step(model):
    step = largest_stable_step(model)
    solution = [1, 1] if model.space.single else SIGNALS
    for factor, stable in ((0.99, True), (1.01, False)):
        (point,) = at(fixed_points(model.at(eta=f"{factor * step:.6g}")), solution)
        assert (point.kind == "stable") == stable


def test_a_batch_multiplies_the_largest_step():
    assert largest_stable_step(Model.named("amplitude", batch=4)) == 8


def test_where_there_is_no_largest_step():
    decaying = Model.named("amplitude", decay=0.25)
    assert not settles_at_signal(decaying) and largest_stable_step(decaying) == 0
    assert "Weight decay" in answers(decaying, None, True, None)["largest_stable_step"].text
    assert largest_stable_step(Model("(p - y)^3")) == np.inf


@pytest.mark.parametrize(
    ("model", "exponent"),
    [
        (Model.from_loss(ERF), 1),
        (Model.from_loss(SENSING), 2),
        (Model.from_loss("(p1*p2*p3 - y1*y2*y3)^2"), 3),
        (Model.named("amplitude", complex=True), 2),
        (Model("p*(abs(y)^4 - 4*abs(y)^2)", complex=True), 4),
    ],
)
def test_the_information_exponent_is_a_total_degree(model, exponent):
    assert information_exponent(model) == exponent


def test_a_step_in_d_needs_the_dimension():
    model = Model.named("amplitude", eta="10/d")
    with pytest.raises(InputError, match="--at d="):
        fixed_points(model)
    assert equator(model, d=20).growth == pytest.approx(equator(model.at(eta=0.5), d=20).growth)


def test_the_sphere_at_a_given_dimension():
    noisy = Model.named("noisy-amplitude", spherical=True).at(sigma=0.3)
    near, limit = fixed_points(noisy, d=200), fixed_points(noisy)
    assert [x.kind for x in near] == [x.kind for x in limit] == ["stable", "unstable", "stable"]
    assert [x.s for x in near] == pytest.approx([x.s for x in limit], abs=0.01)
    with pytest.raises(InputError, match="Add --design limit"):
        equator(noisy.with_options(batch=2), d=200)


def test_a_ratio_of_gammas_does_not_overflow():
    model = Model("sign(p) - sign(y)")
    assert equator(model, d=10**6).r == pytest.approx(equator(model).r, rel=1e-5)


def test_independent_entries_have_no_drift_to_analyse():
    for question in (fixed_points, equator, largest_stable_step):
        with pytest.raises(InputError, match="no Markov chain"):
            question(Model.named("amplitude", design="rademacher"))


def test_the_command_names_the_state(cli):
    done = cli("derive", "--loss", SENSING, "--at", "eta=0.05", "--analyse", "--json")
    found = json.loads(done.stdout)
    first = found["fixed_points"][0]
    assert (first["state"]["s22"], first["s22"], first["kind"]) == (1, 1, "stable")
    assert found["equator"]["growth"] > 0 and found["information_exponent"] == 2
    assert found["largest_stable_step"] == pytest.approx(0.25)


def test_the_radius_on_the_equator_keeps_its_digits_where_the_drift_is_flat():
    triple_zero = Model("p^7/105 - p^5/5 + p^3 - p", design="limit", eta="1e-30")
    assert equator(triple_zero).r == pytest.approx(1, abs=1e-5)
