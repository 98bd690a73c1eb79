import pickle

import numpy as np
import pytest

from prtheory import InputError, Model
from prtheory.formula import evaluate
from prtheory.lyapunov import prove_drift
from prtheory.model import Design, StateSpace
from prtheory.model.overlaps import Overlaps


@pytest.mark.parametrize(
    "loss", ["(p1 + p2 - y1)^2", "(p1 + p2 - y)^2", "(p_1 + p_2 - y_1)^2", "(p₁ + p₂ − y₁)²"]
)
def test_projections_as_people_spell_them(loss):
    model = Model.from_loss(loss)
    assert model == Model.from_loss("(p1 + p2 - y1)^2") == pickle.loads(pickle.dumps(model))
    assert model.space.names == ("q11", "q12", "q22", "s11", "s21") and not model.parameters


def test_numbered_names_are_parameters_where_they_cannot_be_projections():
    assert Model("max(p - p0, 0) - y_1*y + q11").parameters == ("p0", "q11", "y_1")


def test_a_signal_that_the_gradient_lacks_still_counts():
    model = Model.from_loss("c*(p - y1)^2 + y2").at(c=1)
    assert model.space.signals == 2 and model.gradient.variables == {"p1", "y1"}


def test_options_survive_values():
    options = {"batch": 3, "decay": "L", "spherical": True, "complex": True, "eta": "c/d"}
    model = Model.named("intensity", design="laplace", signal="sparse", **options)
    assert model.parameters == ("L", "c")
    assert str(model.at(L=2, c=1).at(design="uniform").in_dimension(4)) == (
        "g = (abs(p)^2 - abs(y)^2)*p, eta = 1/4, complex vectors, batches of 3, decay 2, "
        "the spherical step and the design uniform with a sparse signal"
    )


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Model.from_loss("p7*y1"), "7 vectors, and the limit is 6"),
        (lambda: Model.from_loss("p1*y1000000"), "1000000 signals"),
        (lambda: Model(["p1"] * 7), "7 vectors"),
        (lambda: Model.from_loss("Gamma(p^2 + 1)*y"), "derivative of Gamma"),
        (lambda: Model([]), "empty"),
        (lambda: Model("p1 + p2 - y"), "Give a gradient for each"),
        (lambda: Model(["p - y", "p + y"]), "ambiguous"),
        (lambda: Model.from_loss("(p + p2 - y)^2"), "Number them all"),
        (lambda: Model.from_loss("(p0 + p1 - y)^2"), "count from 1"),
        (lambda: Model.from_loss("(p1 + p2 - y)^2 + q12"), "part of the state"),
        (lambda: Model.from_loss("abs(p1) + abs(p2)", complex=True), "one vector and one signal"),
        (lambda: Model.from_loss("(p^2 - y^2)^2", complex=True), "depends on their phases"),
        (lambda: Model.from_loss("p^2", complex=True), "not real"),
        (lambda: Model.named("linear", complex=True), "depends on their phases"),
        (lambda: Model("abs(p) - abs(y)", complex=True), "turn with the phase of p"),
        (lambda: Model("sign(p/y)*y", complex=True), r"as sign\(p\)"),
        (lambda: Model("p", batch=0), "whole number from 1"),
        (lambda: Model("p", batch=2.5), "whole number from 1"),
        (lambda: Model("p", decay="p"), "decay cannot depend on `p`"),
        (lambda: Model("p", eta="r"), "step size cannot depend on `r`"),
        (lambda: Model("p - d*y"), "part of the state or the step"),
        (lambda: Model("p", design="cauchy"), "no design"),
        (lambda: Model("p", design="uniform", signal="flat"), "no signal"),
    ],
)
def test_a_bad_model_says_why(make, message):
    with pytest.raises(InputError, match=message):
        make()


@pytest.mark.parametrize("options", [{"spherical": True}, {"eta": "1/d"}])
def test_a_drift_condition_refuses_a_step_that_its_argument_does_not_cover(options):
    with pytest.raises(InputError, match="no projection and no d"):
        prove_drift(Model.named("amplitude", **options), "r^2", rate=1, region="r >= 2", least_d=9)


@pytest.mark.parametrize("name", ["sphere", "gaussian", "rademacher", "uniform", "laplace"])
@pytest.mark.parametrize("complex", [False, True])
def test_every_design_is_isotropic(name, complex):
    a = Design.named(name).sample(np.random.default_rng(0), 200_000, 3, complex=complex)
    assert a.T @ a.conj() / len(a) == pytest.approx(np.eye(3), abs=0.03)


@pytest.mark.parametrize("rank", range(4))
def test_the_factor_of_a_state_of_any_rank(rank):
    space, rng = StateSpace(3, 2), np.random.default_rng(rank)
    x = rng.integers(-3, 4, (3, 2 + rank))
    x[0, 2:] *= rank == 3  # Otherwise the first pivot is 0.
    q, s = x @ x.T, x[:, :2]
    values = {n: int({"q": q, "s": s}[n[0]][int(n[1]) - 1, int(n[2]) - 1]) for n in space.names}
    state = Overlaps.of(space, values)
    factor = np.array(state.factor)
    assert factor @ factor.T == pytest.approx(q) and not np.triu(factor[:, 2:], 1).any()
    assert state.rank == np.linalg.matrix_rank(np.hstack([x[:, 2:], np.zeros((3, 1))]))
    assert all(evaluate(each.margin, **values) >= 0 for each in space.region)
    outside = {**values, "q12": values["q12"] + 100}
    assert not all(evaluate(each.margin, **outside) >= 0 for each in space.region)


def test_the_factor_does_not_cancel():
    state = Overlaps.of(StateSpace(), {"r2": "1 + 1e-40", "s": 1})
    assert state.factor == [[1, pytest.approx(1e-20, rel=1e-14, abs=0)]]
