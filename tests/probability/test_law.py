import pickle
import subprocess
import sys
from fractions import Fraction as F
from functools import reduce
from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from prtheory.errors import InputError
from prtheory.probability import Law, kolmogorov
from prtheory.probability.strategies import laws, rationals

DIE = Law.uniform(range(1, 7))


def test_a_die():
    assert (DIE.mean, DIE.variance, DIE.central_moment(3)) == (F(7, 2), F(35, 12), 0)
    assert (DIE + DIE).probability(lambda x: x == 7) == F(1, 6)
    assert (2 * DIE).values == (2, 4, 6, 8, 10, 12)
    assert 7 - DIE == DIE
    assert (DIE / 2).mean == F(7, 4)
    assert abs(DIE - 3) ** 2 == Law.uniform([4, 1, 0, 1, 4, 9])


def test_every_spelling_of_a_number_gives_the_same_law():
    spellings = [
        Law({0.1: 0.25, 2: 0.75}),
        Law({"1/10": "1/4", np.int64(2): F(3, 4), 5: 0}),
        Law([(2, 0.5), (np.float64(0.1), " 0.25 "), (2.0, 0.25)]),
        Law.weighted({0.1: 1, 2: 3}),
    ]
    assert len(set(spellings)) == 1


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Law({0: 0.5, 1: 0.4}), "add up to 9/10"),
        (lambda: Law({0: 1.5, 1: -0.5}), "weight -1/2"),
        (lambda: Law({0: 1 / 3, 1: 2 / 3}), "probably rounded"),
        (lambda: Law({"pi": 1}), "not a rational"),
        (lambda: Law({float("nan"): 1}), "nan"),
        (lambda: Law([1, 2, 3]), "Law.uniform"),
        (lambda: Law.uniform([]), "needs an atom"),
        (lambda: Law.bernoulli(2), "weight -1"),
        (lambda: DIE.quantile(2), "from 0 to 1"),
        (lambda: DIE.sum_of(-1), "whole number"),
        (lambda: DIE.sum_of(10**9), "too large"),
        (lambda: Law.uniform(range(1500)) + Law.uniform(range(1500)), "coarser grid"),
    ],
)
def test_bad_input_names_its_cause(make, cause):
    with pytest.raises(InputError, match=cause):
        make()


@given(laws(), st.sampled_from([1, F(1, 3)]), st.integers(0, 4), st.booleans())
def test_n_fold_sums_agree_with_repeated_convolution(X, scale, n, sparse):
    X = scale * (X**7 if sparse else X)
    assert X.sum_of(n) == reduce(Law.__add__, [X] * n, Law.point(0))


def test_a_sum_of_bernoullis_is_binomial():
    expected = {k: F(comb(200, k) * 2 ** (200 - k), 3**200) for k in range(201)}
    assert Law.bernoulli("1/3").sum_of(200) == Law(expected)


def test_a_sum_on_a_huge_lattice_stays_sparse():
    assert len(Law.uniform([0, 1, 10**30]).sum_of(20)) == comb(22, 2)


@given(laws(), rationals("1/24", 1, denominator=24), rationals(-7, 7))
def test_quantile_and_cdf_are_adjoint(X, u, x):
    assert (X.quantile(u) <= x) == (u <= X.cdf(x))
    assert X.cdf(x) == X.probability(lambda value: value <= x)


@given(laws(), laws())
def test_kolmogorov_distance_is_the_largest_difference_on_a_fine_grid(X, Y):
    grid = [F(k, 2) for k in range(-14, 15)]
    assert kolmogorov(X, Y) == max(abs(X.cdf(x) - Y.cdf(x)) for x in grid)


def test_a_kernel_mixes_its_rows():
    heads = DIE.then(lambda n: Law.bernoulli("1/2").sum_of(n))
    assert heads.mean == F(7, 4)


def test_a_law_prints_as_it_is_typed_and_pickles():
    X = Law({-1: "1/3", "1/2": "2/3"})
    assert repr(X) == 'Law({-1: "1/3", "1/2": "2/3"})'
    assert r"\frac{2}{3}" in X._repr_latex_()
    assert pickle.loads(pickle.dumps(X)) == X


def test_importing_the_package_and_its_statements_loads_no_heavy_library():
    code = (
        "import sys, prtheory.probability.confidence, prtheory.claims.generated;"
        "print([m for m in ('scipy', 'hypothesis') if m in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
