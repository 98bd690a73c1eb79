from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from prtheory.errors import InputError
from prtheory.probability import (
    Kernel,
    Law,
    best_coupling,
    dominance_gap,
    dominates,
    least_failure,
    quantile_coupling,
    soft_threshold,
)
from prtheory.probability.strategies import (
    dominated_pairs,
    kernels,
    laws,
    nearby_kernels,
    rationals,
)


@given(laws(max_atoms=6), laws(max_atoms=6))
def test_the_best_coupling_attains_the_optimum_of_the_linear_programme(X, Y):
    coupling = best_coupling(X, Y)
    assert (coupling.first, coupling.second) == (X, Y)
    assert coupling.failure == dominance_gap(X, Y)
    assert least_failure(X, Y) == pytest.approx(float(coupling.failure), abs=1e-9)


@given(laws(), laws(), rationals(0, 1))
def test_every_shift_gives_a_coupling(X, Y, shift):
    coupling = quantile_coupling(X, Y, shift)
    assert (coupling.first, coupling.second) == (X, Y)


def test_the_shift_matters():
    X = Law.uniform(range(10))
    assert quantile_coupling(X, X + 1).failure == 1
    assert best_coupling(X, X + 1).failure == F(1, 10)
    assert dominates(X, X + 1, 0.1) and not dominates(X, X + 1, 0.09) and dominates(X + 1, X)
    assert "| **0** |" in best_coupling(X, X + 1)._repr_markdown_()


@given(laws(), laws(), laws())
def test_gluing_keeps_the_marginals_and_adds_the_failures(X, Y, Z):
    glued = best_coupling(X, Y).glue(best_coupling(Y, Z))
    assert (glued.first, glued.second) == (X, Z)
    assert glued.failure <= dominance_gap(X, Y) + dominance_gap(Y, Z)


def test_soft_thresholding():
    assert [soft_threshold(2)(F(x)) for x in (-5, -2, 1, 3)] == [-3, 0, 0, 1]


def test_a_kernel_runs_like_its_matrix():
    K = Kernel({0: Law.bernoulli("1/4"), 1: Law.bernoulli("1/2")})
    power = np.linalg.matrix_power(np.array([[3, 1], [2, 2]]), 5)
    assert K.run(0, 5) == Law.weighted(enumerate(power[0]))
    flip = Kernel({0: Law.point(1), 1: Law.point(0)})
    assert (K.monotonicity_gap, flip.monotonicity_gap) == (0, 1)
    assert (K.gap(flip), flip.gap(K)) == (F(3, 4), F(1, 2))


@given(kernels(monotone=True), laws(0, 2), laws(0, 2))
def test_a_monotone_kernel_never_widens_the_gap(K, X, Y):
    assert K.monotonicity_gap == 0
    assert dominance_gap(X.then(K), Y.then(K)) <= dominance_gap(X, Y)


@given(st.data(), rationals(0, 1))
def test_generated_pairs_are_dominated(data, delta):
    assert dominates(*data.draw(dominated_pairs(delta=delta)), delta)


@given(st.data(), kernels())
def test_nearby_kernels_dominate_each_other_within_their_delta(data, L):
    K = data.draw(nearby_kernels(L, delta="1/6"))
    assert max(K.gap(L), L.gap(K)) <= F(1, 6)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: soft_threshold(-1), "negative"),
        (lambda: Kernel({0: {0: 1}}), "needs a law"),
        (lambda: Kernel({0: Law.point(1)}).run(0, 2), "no row for the state 1"),
        (
            lambda: best_coupling(*[Law.point(0)] * 2).glue(best_coupling(*[Law.point(1)] * 2)),
            "same",
        ),
    ],
)
def test_bad_input_names_its_cause(make, cause):
    with pytest.raises(InputError, match=cause):
        make()
