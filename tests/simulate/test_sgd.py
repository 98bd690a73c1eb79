"""Literal SGD for every kind of model, against steps that are written out by hand."""

import numpy as np
import pytest

from prtheory import InputError, Model
from prtheory.model.overlaps import Overlaps
from prtheory.simulate import sgd
from prtheory.simulate.single_steps import single_steps, steps_from

SENSING = "(p1^2 + p2^2 - y1^2 - y2^2 - z)^2/4"
STATE = {"q11": 0.6, "q12": 0.1, "q22": 0.5, "s11": 0.4, "s12": 0.1, "s21": -0.2, "s22": 0.3}


def test_several_vectors_with_batches_decay_and_a_step_in_d():
    model = Model.from_loss(SENSING, batch=3, decay="1/d", eta="1/sqrt(d)")
    rng, d = np.random.default_rng(0), 9
    x, signal = rng.normal(size=(2, 2, d))
    a, z = sgd.measurements(model, d, 5, rng)
    for moved, rows, noise in zip(sgd.step(model, x, a, signal, z), a, z, strict=True):
        total = np.zeros((2, d))
        for row, each in zip(rows, noise, strict=True):
            p, y = x @ row, signal @ row
            total += np.outer((p @ p - y @ y - each) * p, row)
        assert np.allclose(moved, x - (total / 3 + x / d) / (3 * d))


def test_a_complex_step_is_a_projection_on_the_measured_modulus():
    model, rng = Model.named("amplitude", complex=True), np.random.default_rng(0)
    x, signal = sgd.vectors_at(model, [[0.3, 0.8]], 5, rng)
    a, _ = sgd.measurements(model, 5, 7, rng)
    p, y = a.conj() @ x, a.conj() @ signal
    assert np.allclose(np.vecdot(a, sgd.step(model, x, a, signal)), p / abs(p) * abs(y))
    assert np.allclose(np.vecdot(a, sgd.step(model, 0 * x, a, signal)), abs(y))


def test_the_spherical_step_is_tangent_and_then_scaled_back():
    model = Model("p - 3*y", spherical=True, decay=5, eta=2)
    moved = sgd.step(model, np.array([0.0, 1.0]), np.array([1.0, 1.0]), np.array([1.0, 0.0]))
    assert np.allclose(moved, np.array([2, 1]) / 5**0.5)


def test_vectors_have_the_overlaps_that_were_asked_for():
    model, rng = Model.from_loss(SENSING), np.random.default_rng(0)
    factor = Overlaps.of(model.space, STATE).factor
    assert sgd.overlaps_of(model, *sgd.vectors_at(model, factor, 4, rng)) == pytest.approx(STATE)
    with pytest.raises(InputError, match="at least 4"):
        sgd.vectors_at(model, factor, 3, rng)
    sparse = model.with_options(design="rademacher", signal="sparse")
    x, signal = sgd.vectors_at(sparse, [[0, 1, 2, 0], [0, 0, 1, 0]], 3, rng)
    assert np.allclose(signal, np.eye(2, 3)) and np.allclose(abs(x), [[0, 1, 2], [0, 0, 1]])


def test_increments_come_under_their_names():
    model, rng = Model.from_loss(SENSING), np.random.default_rng(0)
    steps = steps_from(model, Overlaps.of(model.space, STATE).factor, 6, 20_001, rng)
    p1, p2, y1, y2, z = (steps[name] for name in ("p1", "p2", "y1", "y2", "z"))
    assert np.allclose(steps["beta21"], -(p1**2 + p2**2 - y1**2 - y2**2 - z) * p2 * y1)
    assert steps["alpha12"].shape == (20_001,)
    turning = single_steps(Model("p", complex=True, batch=2), 1, 1, 3, 10, rng)
    assert turning.keys() == {"alpha", "beta", "beta_across", "p", "y", "z"}
    assert np.allclose(turning["beta_across"], 0) and (turning["beta"] < 0).all()
