from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given

from prtheory.formula import formula
from prtheory.formula.numeric import function_of
from prtheory.formula.rounding import INTERVALS, Ends, around
from tests.formulas import formulas, numbers, reference


def ends(expr, **point):
    with np.errstate(all="ignore"):
        return tuple(map(float, function_of(formula(expr), INTERVALS)(point)))


@given(formulas(), numbers, numbers)
def test_the_ends_hold_the_exact_value(expr, x, y):
    low, high = ends(expr, x=around(x), y=around(y))
    if not np.isnan(low):
        assert low - 1e-90 <= reference(expr, {"x": x, "y": y}) <= high + 1e-90


@pytest.mark.parametrize(
    "expr", ["cosh(x - 1)", "Gamma(x)", "sin(x)", "cos(x - 1)", "abs(x - 1)", "x^(-3)", "2^x"]
)
def test_a_wide_interval_holds_the_turning_point(expr):
    low, high = ends(expr, x=Ends(np.float64(0.5), np.float64(2)))
    values = [reference(formula(expr), {"x": Fraction(k, 20)}) for k in range(10, 41)]
    assert low <= min(values) and max(values) <= high


@pytest.mark.parametrize("expr", ["1/(x - 1)", "tan(x)", "log(x - 1)^0", "(x - 1)^(-2)"])
def test_where_a_formula_may_be_undefined_the_ends_are_nan(expr):
    assert np.isnan(ends(expr, x=Ends(np.float64(0.9), np.float64(1.6)))).all()
