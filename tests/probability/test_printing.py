from fractions import Fraction as F

import pytest

from prtheory.errors import InputError
from prtheory.probability import (
    Bounds,
    Kernel,
    Law,
    Process,
    bernstein_scale,
    best_coupling,
    compare,
    soft_threshold,
)
from prtheory.probability.strategies import rationals

TINY, HUGE = F(1, 3 * 10**5000), F(2 * 10**5000)
RARE = Law.bernoulli(TINY)


def test_a_law_with_long_fractions_prints_them_rounded():
    text = repr(Law.bernoulli("1/1000").sum_of(1500))
    assert text.startswith("Law({0: ≈0.222963, 1: ≈0.334779, ")
    assert text.endswith(", 1500: ≈1.00000e-4500})")


def test_whatever_can_be_read_back_is_printed_exactly():
    X = Law.bernoulli(F(1, 10**1000 - 1))
    assert eval(repr(X)) == X


@pytest.mark.parametrize(
    "make",
    [
        lambda: repr(RARE),
        lambda: repr(Kernel({TINY: Law.point(0)})),
        lambda: repr(Process(RARE, 2)),
        lambda: repr(Process(RARE, 1).best_play(1)),
        lambda: repr(Process(Law.uniform([0, 1]), 1).best_play(1, start=TINY)),
        lambda: repr(best_coupling(RARE, RARE)),
        lambda: best_coupling(RARE * HUGE, RARE * HUGE)._repr_markdown_(),
        lambda: repr(Bounds(TINY, TINY)),
    ],
)
def test_results_with_long_fractions_print(make):
    assert "3.33333" in make()


def test_numbers_beyond_floats_print():
    assert repr(Bounds(HUGE, 2 * HUGE)) == "Bounds(3.00000000000e+5000 ± 1e+5000)"
    assert RARE._repr_latex_() is None


@pytest.mark.parametrize(
    "make",
    [
        lambda: Law({0: TINY}),
        lambda: Law({HUGE: -TINY}),
        lambda: RARE.quantile(HUGE),
        lambda: RARE.sum_of(TINY),
        lambda: bernstein_scale(RARE),
        lambda: soft_threshold(-TINY),
        lambda: Kernel({0: RARE})(TINY),
        lambda: compare(RARE, RARE, delta=-TINY),
        lambda: rationals(TINY, 2 * TINY),
    ],
)
def test_errors_about_long_fractions_print(make):
    with pytest.raises(InputError, match="≈"):
        make()
