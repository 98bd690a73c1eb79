"""Properties of one step of the paper's update, on literal vectors."""

import numpy as np
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import ortho_group

from prtheory import AMPLITUDE
from prtheory.simulate import sgd


@st.composite
def steps(draw):
    """x, a and the signal."""
    d, rng = draw(st.integers(2, 12)), np.random.default_rng(draw(st.integers(0, 2**32)))
    r = 10 ** draw(st.floats(-3, 3))
    signal = sgd.random_signal(d, rng)
    x = sgd.vector_at(r, r * draw(st.floats(-1, 1)), signal, rng)
    return x, AMPLITUDE.design.sample(rng, 1, d)[0], signal


def close(a, b, x):
    return np.allclose(a, b, rtol=0, atol=1e-11 * (1 + x @ x))


@given(steps())
def test_a_step_projects_onto_the_nearer_hyperplane(case):
    x, a, signal = case
    feet = [x + (side * abs(a @ signal) - a @ x) * a / (a @ a) for side in (1, -1)]
    assert close(
        sgd.step(AMPLITUDE, x, a, signal), min(feet, key=lambda foot: np.sum((foot - x) ** 2)), x
    )


@given(steps(), st.integers(0, 1000), st.floats(0.01, 100))
def test_a_step_commutes_with_rotation_and_scale(case, seed, scale):
    x, a, signal = case
    Q = ortho_group.rvs(len(x), random_state=seed)
    moved = sgd.step(AMPLITUDE, scale * Q @ x, Q @ a, scale * Q @ signal)
    assert close(moved / scale, Q @ sgd.step(AMPLITUDE, x, a, signal), x)


@given(steps())
def test_the_vector_moves_as_the_state_says(case):
    x, a, signal = case
    (r2, s), u, p, d = sgd.state_of(x, signal), a @ signal, a @ x, len(x)
    assume(u * p != 0)
    alpha, beta = u**2 - p**2, (1 - s - 2 * (u * p < 0)) * u**2 - (p - s * u) * u
    assert close(
        sgd.state_of(sgd.step(AMPLITUDE, x, a, signal), signal), (r2 + alpha / d, s + beta / d), x
    )


def test_the_origin_does_not_absorb():
    assert sgd.step(AMPLITUDE, np.zeros(2), np.ones(2), np.array([1.0, 0.0])).tolist() == [0.5, 0.5]
