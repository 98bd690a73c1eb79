"""Runs of several vectors, complex ones, batches, the sphere and independent designs."""

import tracemalloc

import numpy as np
import pytest

from prtheory import InputError, Model
from prtheory.model import StateSpace
from prtheory.simulate import reference, rounds, simulate
from prtheory.simulate.state import State

SENSING = Model.from_loss("(p1^2 + p2^2 - y1^2 - y2^2)^2/4", eta="1/10")
ERF = Model.from_loss("(erf(p1) + erf(p2) - erf(y1) - erf(y2))^2/2", eta="1/2")
THREE = Model.from_loss("(tanh(p1) + tanh(p2) + tanh(p3) - y1*y2)^2/2")
COMPLEX = Model.named("amplitude", complex=True)
SIGNS = Model.named("amplitude", design="rademacher")


@pytest.mark.parametrize(
    "model",
    [
        ERF,
        COMPLEX,
        SENSING.with_options(batch=3, spherical=True),
        COMPLEX.with_options(design="uniform"),
        ERF.with_options(design="rademacher"),
    ],
    ids=str,
)
def test_the_error_is_followed_to_1e_minus_20(model):
    runs = simulate(model, d=30, runs=8, start="random", until=1e-20, jobs=1)
    assert runs.finished.all()
    assert 5e-21 < np.median(runs.final.psi) <= runs.final.psi.max() <= 1e-20


@pytest.mark.parametrize("options", [{}, {"batch": 2, "spherical": True}, {"design": "laplace"}])
def test_equal_vectors_stay_equal(options):
    model = THREE.with_options(**options)
    start = {"q12": "1/3", "q23": "1/3", "q13": 1, "s11": "1/7", "s31": "1/7"}
    final = simulate(model, d=9, runs=4, start=start, until=[], max_steps=20_000, jobs=1).final
    assert np.array_equal(final.factor[:, 0], final.factor[:, 2])


def test_equal_vectors_stay_equal_in_the_numpy_chain():
    state = State.of(THREE.space, {"q23": 1, "q12": "1/3", "q13": "1/3"}).repeated(4)
    for seed in range(100):
        state = reference.step(THREE, state, 9, np.random.default_rng(seed))
    assert np.array_equal(state.factor[:, 1], state.factor[:, 2])


@pytest.mark.parametrize("design", ["sphere", "rademacher"])
def test_nothing_cancels_where_the_solution_lies_outside_the_signals_span(design):
    """x₁ + x₂ is projected on a hyperplane through x*, which takes the share 1/d off Ψ."""
    model = Model.from_loss("(p1 + p2 - y1)^2/4", design=design)
    levels = [simulate(model, d=100, runs=32, until=x, jobs=1).steps for x in (1e-10, 1e-20)]
    assert np.mean(levels[1] - levels[0]) == pytest.approx(100 * np.log(1e10), rel=0.03)


def test_a_single_pair_that_is_numbered_has_both_kinds_of_name():
    simulate("p - y", d=9, runs=1, start={"r2": 2, "s": 1}, until="s >= 0.9*r2")
    runs = simulate("p1 - y1", d=9, runs=1, start={"q11": 2, "s11": 1}, until="s11 >= 0.9*r2")
    assert runs.finished.all() and runs.final.values["q11"] == pytest.approx(runs.final.r2)


def test_equal_vectors_part_if_their_gradients_differ_but_not_by_rounding():
    def gap(*gradients):
        start = {"q12": 1, "q13": 1, "q23": 1}
        final = simulate(Model(gradients), d=9, runs=4, start=start, until=[], max_steps=99).final
        return np.abs(final.factor[:, 0] - final.factor[:, 1]).max()

    assert gap("(p1 - y1)/3 + (p3 - p2)/7", "p2/3 - p1/7 + p3/7 - y1/3", "p3") == 0
    assert gap("p1 - y1", "p2 - y1*(1 + 1e-12)", "p3") > 1e-13
    assert gap("p1 - y1", "p3 - y1", "p3") > 0.1
    assert gap("p1 + sign(p1 - p2)*y1", "p2 - sign(p1 - p2)*y1", "p3") > 1e-3


def test_equal_units_never_leave_the_plateau_that_others_leave():
    options = {"d": 30, "runs": 8, "jobs": 1}
    assert simulate(ERF, start={"q12": 1}, **options).censored.all()
    assert simulate(ERF, start={"q12": "1 - 1e-20"}, **options).finished.all()


@pytest.mark.parametrize("model", [SENSING, SIGNS], ids=["chain", "literal"])
def test_a_run_from_a_random_start_depends_on_the_seed_and_its_number(model, monkeypatch):
    def final(runs=40, **options):
        found = simulate(model, d=20, runs=runs, start="random", paths=20, **options)
        for i, path in enumerate(found.paths):
            assert np.array_equal(path.states.factor[-1], found.final.factor[i])
        return found.final.factor

    expected = final(jobs=1)
    assert len(np.unique(expected[:, 0, 0])) == 40
    assert np.array_equal(final(runs=3), expected[:3])
    assert not np.array_equal(final(seed=1), expected)
    monkeypatch.setattr(rounds, "_ROUND", 20_000)
    monkeypatch.setattr(rounds, "_TABLE", 300)
    assert np.array_equal(final(jobs=2), expected)


def test_literal_runs_take_bounded_memory():
    simulate(SIGNS, d=2, runs=1, max_steps=0)
    tracemalloc.start()
    simulate(SIGNS, d=20_000, runs=300, max_steps=1, jobs=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300 * 20_000 * 3 * 8  # what the vectors of all the runs would take


def test_signs_cannot_tell_the_first_axis_from_any_other():
    options = {"d": 40, "runs": 16, "start": "random", "jobs": 1}
    assert simulate(SIGNS, **options).finished.all()
    assert simulate(SIGNS.with_options(signal="sparse"), **options).censored.sum() >= 12


def test_a_start_may_name_any_overlap_and_depend_on_d():
    start = {"q21": "1/2", "s12": "1/sqrt(d)", "q22": 4}
    values = simulate(SENSING, d=100, runs=1, start=start, max_steps=0).final[0].values
    expected = {"q11": 1, "q12": 0.5, "q21": 0.5, "q22": 4, "s11": 0, "s12": 0.1, "s22": 0}
    assert {name: values[name] for name in expected} == pytest.approx(expected)
    assert simulate(d=100, runs=1, start=(1, "1/sqrt(d)"), max_steps=0).final.s == [0.1]


def test_the_default_start_is_random_only_where_orthonormal_vectors_do_not_fit():
    roomy, tight = (simulate(SENSING, d=d, runs=2, max_steps=0).final for d in (4, 3))
    assert np.array_equal(roomy.factor[1], np.eye(4)[2:])
    assert tight.s.all() and not tight.factor[..., 3].any()


def test_a_rule_reads_any_overlap_and_ties_are_exact_at_the_start():
    runs = simulate(SENSING, d=30, runs=16, until="s11^2 + s12^2 >= 0.9*q11", jobs=1)
    assert runs.finished.all() and runs.final.evaluate("(s11^2 + s12^2)/q11").min() >= 0.9
    start = {"q11": 3, "q12": "1/3", "s11": "1/7"}
    for rule, steps in (("q12 >= 1/3", 0), ("q12 > 1/3", 1), ("q21 <= 1/3", 0), ("q12 < 1/3", 1)):
        assert simulate(SENSING, d=9, runs=1, start=start, until=rule, max_steps=1).steps == steps


def test_the_step_limit_follows_the_step_size_and_the_batch():
    def limit(**options):
        model = Model.named("amplitude", **options)
        return simulate(model, d=100, runs=1, until="k >= 0").max_steps

    assert limit(eta="1/d") == pytest.approx(100 * limit(), rel=1e-3)
    assert limit(eta=10, batch=10) == pytest.approx(limit() / 10, rel=1e-3)
    assert limit(batch=10) == limit(eta=10) == limit()


def test_overlaps_that_rounding_left_outside_the_region_are_clipped():
    space = StateSpace(2, 1)
    overlaps = {"q11": [1, 1, 0], "q12": [0.5, 1 + 1e-9, 1e-9], "q22": 1, "s11": 0, "s21": 0}
    state = State.from_overlaps(space, overlaps)
    assert state.t[0] == pytest.approx(np.linalg.cholesky([[1, 0.5], [0.5, 1]]))
    assert state.t[1:].tolist() == [[[1, 0], [1, 0]], [[0, 0], [0, 1]]]


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        (SENSING, {"start": {"s11": 1, "s21": 1}}, "positive semidefinite"),
        (SENSING, {"start": {"s13": 0}}, "no part of the state"),
        (SENSING, {"start": (1, 0)}, "Give names"),
        (SENSING, {"start": State.at()}, "the model has"),
        (SENSING, {"start": {}, "d": 3}, "span 4 dimensions"),
        (SENSING, {"until": "s >= 1"}, "cannot use `s`"),
        (Model("p1 - y3"), {"d": 2}, "3 orthonormal signals"),
        (THREE, {}, "no error Psi"),
        (COMPLEX, {"start": (1, "-1/2")}, "modulus"),
        (Model.named("he3", spherical=True), {"start": (4, 0)}, "every norm is 1"),
        (Model.named("he3", spherical=True), {"start": State.at(4, 0)}, "every norm is 1"),
        (Model.named("amplitude", eta="10 - d"), {}, "step size"),
        (Model("hyp2f1(1, 1, 2, -p^2) - y"), {}, "hyp2f1"),
        (SENSING, {"until": "hyp2f1(1, 1, 2, s11) >= 2"}, "hyp2f1"),
        (SIGNS, {"d": 10**6 + 1}, "number of vectors"),
        (SIGNS.with_options(batch=10**6), {"d": 10**4}, "the batch"),
    ],
)
def test_bad_input(model, options, cause):
    with pytest.raises(InputError, match=cause):
        simulate(model, **{"d": 10, "runs": 2} | options)


@pytest.mark.parametrize("design", ["sphere", "rademacher"])
@pytest.mark.parametrize("zero", ["c^2 - 1/2", "1/2 - c^2"])
def test_the_sign_of_a_constant_that_is_exactly_0_is_1(zero, design):
    tied = Model(f"sign({zero})*(p - y)", design=design).at(c="1/sqrt(2)")
    ends = [
        simulate(model, d=10, runs=4, until=[], max_steps=50).final.s
        for model in (tied, Model("p - y", design=design))
    ]
    np.testing.assert_allclose(*ends)
