"""Every simulator has the law of literal SGD at small d, where a slip of order 1/d would show."""

from functools import lru_cache

import numpy as np
import pytest

from prtheory import Model
from prtheory.probability.confidence import dkw_radius
from prtheory.simulate import reference, sgd, simulate
from prtheory.simulate.state import State

N = 50_000
#: Two samples of N from one law differ by more with a probability of at most about 1e-8.
CHANCE = np.sqrt(2) * dkw_radius(N, 1e-8)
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
    "a batch of two on two": (loss(SENSING, eta="1/3", batch=4), 9, INSIDE),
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
    "complex, a batch and decay": (
        complex_model(batch=3, decay="1/2", eta=2),
        4,
        {"r2": 4, "s": 2},
    ),
    "complex, a batch on the sphere": (
        complex_model("noisy-amplitude", batch=2, spherical=True, eta=2).at(sigma=1),
        4,
        {"s": "1/2"},
    ),
}


#: The same for designs that have no chain. A d of 19 leaves a last chunk of lanes partly empty.
INDEPENDENT = {
    "signs": (Model.named("amplitude", design="rademacher"), 3, {"s": "1/2"}),
    "signs, sparse": (Model.named("relu", design="rademacher", signal="sparse", eta=9), 19, {}),
    "uniform, complex": (complex_model(design="uniform", signal="sparse"), 2, {"r2": 0}),
    "Laplace, two on two": (loss(SENSING, eta="1/200", design="laplace", decay=9), 3, EQUAL),
    "everything real": (
        loss(COMMITTEE, eta=3, batch=2, spherical=True, design="rademacher", signal="sparse"),
        9,
        GENERIC,
    ),
    "everything complex": (
        complex_model("noisy-amplitude", batch=2, spherical=True, design="laplace").at(sigma=1),
        3,
        {"s": "1/2"},
    ),
}


def vectors_at(model, d, start, rng):
    """x and the signals in a random frame, which is new for each run if it matters."""
    factor, signals = (
        State.of(model.space, start).in_dimension(d).factor[:, :d],
        model.space.signals,
    )
    columns = rng.standard_normal((1 if model.design.invariant else N, d, factor.shape[1]))
    if model.space.complex:
        columns = columns + 1j * rng.standard_normal(columns.shape)
    if model.design.signal == "sparse":
        columns[..., :signals] = np.eye(d, signals)
    q, r = np.linalg.qr(columns)
    frames = (q * np.sign(np.diagonal(r, axis1=1, axis2=2).real)[:, None]).mT
    x, signal = factor @ frames, frames[:, :signals]
    return (x[:, 0], signal[:, 0]) if model.space.single else (x, signal)


def literal(model, d, start, steps):
    rng = np.random.default_rng(1)
    x, signal = vectors_at(model, d, start, rng)
    for _ in range(steps):
        a, z = sgd.measurements(model, d, N, rng)
        x = sgd.step(model, x, a, signal, z)
    return State.from_overlaps(model.space, sgd.overlaps_of(model, x, signal))


def plain(model, d, start, steps):
    rng, state = np.random.default_rng(2), State.of(model.space, start).repeated(N)
    for _ in range(steps):
        state = reference.step(model, state, d, rng)
    return state


def compiled(model, d, start, steps):
    return simulate(model, d=d, runs=N, start=start, until=[], max_steps=steps, jobs=1).final


@lru_cache(maxsize=2)  # Literal SGD is compared with each chain in turn.
def features(state):
    """Each overlap, and what tests their joint law: random mixtures, and the volume across.

    Each is sorted.
    """
    overlaps = np.array([state.values[name] for name in state.space.names])
    mixtures = np.random.default_rng(3).standard_normal((6, len(overlaps))) @ overlaps
    t = state.factor[..., state.space.signals :]
    assert np.isfinite(overlaps).all()
    return np.sort([*overlaps, *mixtures, *np.linalg.eigvalsh(t @ t.mT).T])


def same_law(one, other):
    """No distribution function exceeds the other by more than chance, with room for rounding."""

    def excess(a, b):
        below = np.searchsorted(b, a + 1e-7 * (1 + abs(a)), side="right")
        return (np.arange(1, N + 1) - below).max() / N

    pairs = zip(features(one), features(other), strict=True)
    return max(max(excess(a, b), excess(b, a)) for a, b in pairs) < CHANCE


@pytest.mark.parametrize("case", CASES)
def test_both_chains_have_the_law_of_literal_sgd(case):
    for steps in (1, 6):
        truth = literal(*CASES[case], steps)
        assert same_law(plain(*CASES[case], steps), truth)
        assert same_law(compiled(*CASES[case], steps), truth)


@pytest.mark.parametrize("case", INDEPENDENT)
def test_compiled_sgd_has_the_law_of_literal_sgd(case):
    for steps in (1, 6):
        assert same_law(compiled(*INDEPENDENT[case], steps), literal(*INDEPENDENT[case], steps))


@pytest.mark.parametrize(
    ("case", "slip"),
    [
        ("two on two", {"design": "gaussian"}),
        ("two on two, Gaussian", {"eta": "1/16"}),
        ("a batch", {"batch": 4}),
        ("decay", {"decay": "2/5"}),
        ("the sphere", {"spherical": False}),
        ("complex", {"complex": False}),
        ("complex, a batch and decay", {"design": "gaussian"}),
        ("signs", {"design": "uniform"}),
        ("signs", {"signal": "sparse"}),
    ],
    ids=str,
)
def test_the_comparison_catches_a_model_that_is_slightly_wrong(case, slip):
    model, d, start = (CASES | INDEPENDENT)[case]
    wrong = literal(model.with_options(**slip), d, start, 1)
    assert not same_law(compiled(model, d, start, 1), wrong)


@pytest.mark.parametrize("case", ["two on two", "a batch of two on two", "complex"])
def test_the_comparison_catches_a_chain_that_forgets_the_rest_of_a(case, monkeypatch):
    draw = reference.draw
    monkeypatch.setattr(reference, "draw", lambda *given: (*draw(*given)[:-1], 0.0))
    assert not same_law(plain(*CASES[case], 1), literal(*CASES[case], 1))


@pytest.mark.parametrize(
    ("case", "d"), [("two on two", 5), ("two on two", 3), ("the sphere", 4), ("complex", 3)]
)
def test_a_random_start_has_the_law_of_gaussian_vectors(case, d):
    model, rng = CASES[case][0], np.random.default_rng(4)
    space = model.space
    x = rng.standard_normal((N, space.vectors, d)) / np.sqrt(d)
    if space.complex:
        x = (x + 1j * rng.standard_normal(x.shape) / np.sqrt(d)) / np.sqrt(2)
    if space.spherical:
        x /= np.linalg.norm(x, axis=-1, keepdims=True)
    signal = np.eye(space.signals, d)
    overlaps = sgd.overlaps_of(model, *((x[:, 0], signal[0]) if space.single else (x, signal)))
    assert same_law(compiled(model, d, "random", 0), State.from_overlaps(space, overlaps))
