"""The chains have the law of literal SGD, at small d, where a slip of order 1/d would show."""

from functools import cache

import numpy as np
import pytest

from prtheory import Model
from prtheory.probability.confidence import dkw_radius
from prtheory.simulate import reference, sgd
from prtheory.simulate.state import State

N = 20_000
SENSING = "(p1^2 + p2^2 - y1^2 - y2^2)^2/4"
COMMITTEE = "(erf(p1) + erf(p2) + erf(p3) - erf(y1) - erf(y2) + z/4)^2/2"
RELU = "(max(p1, 0) + max(p2, 0) - max(y1, 0))^2/2"
GENERIC = {"q11": 1, "q12": "1/4", "q22": 1, "s11": "1/2", "s21": "-1/4"}
EQUAL = {"q12": 1, "s11": "1/2", "s21": "1/2"}
INSIDE = {"q12": "3/5", "s11": 1, "s21": "3/5", "s22": "4/5"}


def loss(text, **options):
    return Model.from_loss(text, **options)


def complex_model(name="amplitude", **options):
    return Model.named(name, complex=True, **options)


#: A model, a dimension and a start.
CASES = {
    "two on two": (loss(SENSING, eta="1/5"), 6, GENERIC),
    "two on two, Gaussian": (loss(SENSING, eta="1/20", design="gaussian"), 5, GENERIC),
    "no room beside the frame": (loss(SENSING, eta="1/5"), 4, GENERIC),
    "equal vectors": (loss(SENSING, eta="1/5"), 3, EQUAL),
    "inside the signals' span": (loss(SENSING, eta="1/5"), 5, INSIDE),
    "only the signals' span": (loss(SENSING, eta="1/5"), 2, INSIDE),
    "the first vector is 0": (loss(RELU), 2, {"q11": 0, "s21": "1/2"}),
    "all are 0, on a kink": (loss(RELU), 4, {"q11": 0, "q22": 0}),
    "three on two": (loss(COMMITTEE, eta=2), 7, GENERIC),
    "a gap in the triangle": (loss(COMMITTEE, eta=2), 4, EQUAL),
    "one on two": (loss("(p1 - y1*y2)^2/2"), 3, {"s11": "1/2"}),
    "a batch": (Model.named("amplitude", batch=3, eta=2), 4, {"r2": 2, "s": "1/3"}),
    "a batch in the plane": (Model.named("amplitude", batch=2), 2, {"r2": 0}),
    "a batch of two on two": (loss(SENSING, eta="1/3", batch=4), 7, GENERIC),
    "a batch with little room": (loss(SENSING, eta="1/3", batch=3), 5, EQUAL),
    "decay": (Model.named("linear", decay="1/2", eta="3/sqrt(d)"), 5, {"s": "-1/2"}),
    "the sphere": (Model.named("he3", spherical=True, eta="1/10"), 4, {"s": "1/2"}),
    "everything real": (
        loss(COMMITTEE, eta=3, batch=2, decay=1, spherical=True, design="gaussian"),
        6,
        GENERIC,
    ),
    "complex": (complex_model(), 3, {"r2": 2, "s": "1/2"}),
    "complex, in the plane": (complex_model(), 2, {"r2": 0}),
    "complex, Gaussian": (complex_model("intensity", eta="1/5", design="gaussian"), 4, {}),
    "complex, a batch and decay": (complex_model(batch=3, decay="1/2", eta=2), 3, {"s": 1}),
    "complex, a batch on the sphere": (
        complex_model("noisy-amplitude", batch=2, spherical=True, eta=2).at(sigma=1),
        4,
        {"s": "1/2"},
    ),
}


@cache
def literal(case, steps):
    model, d, start = CASES[case]
    rng = np.random.default_rng(1)
    x, signal = sgd.vectors_at(model, State.of(model.space, start).factor, d, rng)
    for _ in range(steps):
        a, z = sgd.measurements(model, d, N, rng)
        x = sgd.step(model, x, a, signal, z)
    return State.from_overlaps(model.space, sgd.overlaps_of(model, x, signal))


def plain(model, d, start, steps):
    rng, state = np.random.default_rng(2), State.of(model.space, start).repeated(N)
    for _ in range(steps):
        state = reference.step(model, state, d, rng)
    return state


def features(state):
    """Each overlap, and what tests their joint law: random mixtures, and the volume across."""
    overlaps = np.array([state.values[name] for name in state.space.names])
    mixtures = np.random.default_rng(3).standard_normal((6, len(overlaps))) @ overlaps
    t = state.factor[..., state.space.signals :]
    return [*overlaps, *mixtures, *np.linalg.eigvalsh(t @ t.mT).T]


def same_law(one, other):
    """No distribution function exceeds the other by more than chance, with room for rounding."""

    def excess(a, b):
        a = np.sort(a)
        below = np.searchsorted(np.sort(b), a + 1e-7 * (1 + abs(a)), side="right")
        return (np.arange(1, N + 1) - below).max() / N

    pairs = zip(features(one), features(other), strict=True)
    return max(max(excess(a, b), excess(b, a)) for a, b in pairs) < 2 * dkw_radius(N, 1e-8)


@pytest.mark.parametrize("chain", [plain])
@pytest.mark.parametrize("case", CASES)
def test_a_chain_has_the_law_of_literal_sgd(case, chain):
    for steps in (1, 6):
        assert same_law(chain(*CASES[case], steps), literal(case, steps))
