"""The error Ψ of each kind of model, against distances that are found another way."""

import pickle
from itertools import permutations, product

import numpy as np
import pytest

from prtheory import Model
from prtheory.formula import evaluate
from prtheory.formula.tree import walk
from prtheory.model.symmetry import UP_TO_PHASE, symmetry_of
from prtheory.simulate.state import State


def committee(unit, vectors, signals):
    students = " + ".join(unit.replace("X", f"p{i + 1}") for i in range(vectors))
    teachers = " - ".join(unit.replace("X", f"y{j + 1}") for j in range(signals))
    return f"({students} - {teachers})^2"


def psi(model, s, t):
    entries = {f"s{i + 1}{j + 1}": x for (i, j), x in np.ndenumerate(s)}
    entries |= {f"t{i + 1}{k + 1}": x for (i, k), x in np.ndenumerate(t)}
    return evaluate(symmetry_of(model).error, **entries)


def nearest(points):
    return lambda s: min(np.sum((s - np.array(point)) ** 2) for point in points)


def orders(rows, signs=(1,)):
    flips = product(signs, repeat=len(rows))
    return [np.array(flip)[:, None] * order for flip in flips for order in permutations(rows)]


def frames(length):
    return lambda s: np.sum((np.linalg.svd(s, compute_uv=False) - length) ** 2)


@pytest.mark.parametrize(
    ("loss", "distance"),
    [
        (committee("erf(X/sqrt(2))", 2, 2), nearest(orders(np.eye(2)))),
        (committee("max(X, 0)", 4, 4), nearest(orders(np.eye(4)))),
        (committee("abs(X)", 3, 3), nearest(orders(np.eye(3), (1, -1)))),
        (committee("tanh(X)", 3, 2), nearest(orders(np.eye(3, 2)))),
        ("(erf(p1) + 2*erf(p2) - erf(y1) - 2*erf(y2))^2", nearest([np.eye(2)])),
        ("(erf(p1) - erf(p2) - erf(y1) + erf(y2))^2", nearest([np.eye(2), [[0, -1], [-1, 0]]])),
        (
            "(erf(p1) + erf(p2) + p3^2 - erf(y1) - erf(y2) - y3^2)^2",
            nearest([np.eye(3)[[*o, 2]] * [1, 1, c] for o in [(0, 1), (1, 0)] for c in (1, -1)]),
        ),
        ("(p1*p2 - y1*y2)^2 + (p1^2 - y1^2)^2", nearest([np.eye(2), -np.eye(2)])),
        ("(p1 - y2)^2 + abs(p2 - 2*y1)", nearest([[[0, 1], [2, 0]]])),
        ("(p1^2 - y1^2)^2 + (p2^2 - 4*y1^2)^2", nearest(list(product([[1], [-1]], [[2], [-2]])))),
        ("(p - (y1 + y2)/sqrt(2))^2", nearest([[[0.5**0.5] * 2]])),
        ("(p1^2 + p2^2 - y1^2 - y2^2 - sigma*z)^2", frames(1)),
        ("abs(p1^2 + p2^2 - y1^2 - y2^2)", frames(1)),
        ("(sqrt(p1^2 + p2^2) - sqrt(y1^2 + y2^2))^2", frames(1)),
        (committee("X^2", 4, 2), frames(1)),
        ("((p1^2 + p2^2)/2 - y1^2)^2", frames(2**0.5)),
        ("(p1 + p2 - y1)^4", lambda s: (s.sum() - 1) ** 2 / 2),
    ],
    ids=lambda item: item if isinstance(item, str) else "",
)
def test_psi_is_the_squared_distance_to_the_solutions(loss, distance):
    model, rng = Model.from_loss(loss), np.random.default_rng(0)
    shape = model.space.vectors, model.space.signals
    for _ in range(20):
        s, t = rng.normal(size=shape), np.tril(rng.normal(size=(shape[0], shape[0])))
        across = np.sum(t.sum(axis=0) ** 2) / 2 if "p1 + p2 - y1" in loss else np.sum(t**2)
        assert psi(model, s, t) == pytest.approx(distance(s) + across)
    example = np.array([[evaluate(x) for x in row] for row in symmetry_of(model).example])
    near = example + 1e-12 * s
    assert psi(model, near, 0 * t) == pytest.approx(distance(near), rel=0.01, abs=0)
    assert np.isfinite(psi(model, 0 * s, 0 * t))


def test_with_many_signals_psi_is_the_distance_to_the_rotations_to_first_order():
    model, rng = Model.from_loss(committee("X^2", 4, 4)), np.random.default_rng(0)
    s = np.linalg.qr(rng.normal(size=(4, 4)))[0] + 1e-8 * rng.normal(size=(4, 4))
    assert psi(model, s, np.zeros((4, 4))) == pytest.approx(frames(1)(s), rel=1e-5, abs=0)
    assert "upper bound" in symmetry_of(model).words


def test_other_quadratic_models_have_the_error_of_their_matrices():
    model, rng = Model.from_loss("(p1*p2 - y1*y2)^2"), np.random.default_rng(0)
    s, t = rng.normal(size=(2, 2)), np.tril(rng.normal(size=(2, 2)))
    misfit = np.outer(*np.hstack([s, t])) - np.outer(*np.eye(2, 4))
    assert psi(model, s, t) == pytest.approx(np.sum((misfit + misfit.T) ** 2) / 4)
    assert psi(model, np.diag([4, 1 / 4]), 0 * t) == 0


@pytest.mark.parametrize(
    "model",
    [
        Model.from_loss(committee("max(X, 0)", 3, 2)),  # Two units can share a signal.
        Model.from_loss(committee("erf(X)", 3, 1)),  # Two units can cancel.
        Model.from_loss(committee("X^2", 1, 2)),
        Model.from_loss("((p1 - y1)*(p2 - y2))^2"),
        Model.from_loss("(p1*p2*p3 - y1*y2*y3)^2"),
        Model.from_loss("(p1^2 + p2^2 - y1^2 - c*y2^2)^2"),
        Model.from_loss("(p1^2 + p2^2 + y1^2)^2"),
        Model.from_loss("log(1 + exp(-(p1 + p2)*y1))"),
        Model(["log(-p1^2) - y1", "p2"]),
        Model(["Gamma(p1) - y1", "p2"]),
        Model(["0", "0"]),
    ],
    ids=str,
)
def test_there_is_no_psi_where_the_solutions_are_not_known(model):
    assert symmetry_of(model).error is None


def test_gradients_alone_give_the_symmetry_of_their_loss():
    model = Model.from_loss(committee("X^2", 2, 2))
    found = symmetry_of(Model(model.gradients, batch=3))
    assert found == symmetry_of(model) == pickle.loads(pickle.dumps(found))
    assert symmetry_of(Model.named("amplitude", complex=True)) == UP_TO_PHASE


def test_an_assignment_of_six_units_does_not_try_every_order():
    error = symmetry_of(Model.from_loss(committee("erf(X)", 6, 6))).error
    assert len(list(walk(error))) < 720


def test_the_error_of_higher_rank_is_never_below_the_distance():
    model = Model.from_loss("(p1^2 + p2^2 + p3^2 - y1^2 - y2^2 - y3^2)^2/4")
    for s33, distance in [(0, 1), (0.5, 0.25), (2, 1), (1.001, 1e-6)]:
        values = {"s11": 1, "s22": 1, "s33": s33, "q33": f"{s33}^2"}
        psi = State.of(model.space, values, symmetry_of(model)).psi
        assert psi >= distance * (1 - 1e-9)
    assert psi == pytest.approx(1e-6, rel=0.01)


@pytest.mark.parametrize("unit", ["abs({})", "max({}, 0)"])
@pytest.mark.parametrize("weight", [5, 10])
def test_units_that_can_change_places_by_their_norms_have_no_simple_error(unit, weight):
    p1, p2, y1, y2 = map(unit.format, ["p1", "p2", "y1", "y2"])
    model = Model.from_loss(f"({weight}*{p1} + {p2} - {weight}*{y1} - {y2})^2/2")
    assert symmetry_of(model).error is None


def test_a_weighted_matrix_has_a_solution():
    example = symmetry_of(Model.from_loss("(p1^2 + p2^2 - 2*y1^2 - y2^2)^2/4")).example
    assert str(example) == "((sqrt(2), 0), (0, 1))"
