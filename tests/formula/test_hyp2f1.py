"""Gauss's function as a formula: read, printed, evaluated and differentiated."""

import pickle
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest

from prtheory.certify import value
from prtheory.errors import InputError
from prtheory.formula import Expr, derivative, evaluate, formula, hyp2f1, latex, var
from prtheory.formula.bridge import from_sympy, to_sympy
from prtheory.formula.doubled import evaluate_doubled
from prtheory.formula.numeric import function_of, mpmath_arithmetic, numpy_arithmetic
from prtheory.formula.rounding import INTERVALS, around

F = hyp2f1(Fraction(-1, 2), 0.5, 2, var("x"))


@pytest.mark.parametrize(
    "text",
    [
        "hyp2f1(-1/2, 1/2, 2, x)",
        "hyp2f1(-0.5,0.5,2,x)",
        "hyp2f1((1 - 2)/2, ½, 1 + 1, x)",
        "Hypergeometric2F1[−1/2, 1/2, 2, x]",
    ],
)
def test_spellings(text):
    assert formula(text) is F


def test_it_is_printed_and_pickled():
    assert str(F**2) == "hyp2f1(-1/2, 1/2, 2, x)^2"
    assert latex(F) == r"{}_2F_1\left(-\frac{1}{2}, \frac{1}{2}; 2; x\right)"
    assert pickle.loads(pickle.dumps(F)) is F


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hyp2f1(a, 1, 2, x)", "a must be a rational number .* `a`"),
        ("hyp2f1(1, pi, 2, x)", "b must be a rational number .* `pi`"),
        ("hyp2f1(1, 1, 1/0, x)", "c must be a rational number"),
        ("hyp2f1(1, 1, 0, x)", "c must be positive"),
        ("hyp2f1(1, 1, -1/2, x)", "c must be positive"),
        ("hyp2f1(-101, 1, 2, x)", "up to 100 in size"),
        ("hyp2f1(x)", "four arguments"),
        ("hyp2f1(1, 1, 2, x, y)", "four arguments"),
        ("hyp2f1(0,5, 1, 2, x)", "`0,5` is ambiguous"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=message):
        formula(text)


def test_no_tree_holds_other_parameters():
    with pytest.raises(InputError, match="c must be positive"):
        Expr("hyp2f1", *map(formula, [1, 1, -2, "x"]))
    with pytest.raises(InputError, match="c must be a rational number"):
        F.subs({formula(2): var("c")})


def test_each_arithmetic_gives_the_elliptic_integral():
    f, x = formula("pi/2*hyp2f1(-1/2, 1/2, 1, x)"), np.array([-40, -1, 0, 0.3, 1 - 1e-9, 1])
    exact = [float(mp.ellipe(each)) for each in x]
    assert evaluate(f, x=x) == pytest.approx(exact, rel=1e-12)
    assert evaluate_doubled(f, x=x).head == pytest.approx(exact, rel=1e-12)
    with mp.workdps(40):
        assert mp.almosteq(function_of(f, mpmath_arithmetic())({"x": 0.3}), mp.ellipe(0.3), 1e-38)


@pytest.mark.parametrize(
    ("abc", "x"), [("-1/2, 1/2, 2", 1.5), ("-1, 1, 3", 2), ("1/2, 1/2, 1", 1), ("-1, 3, 1", 1)]
)
def test_outside_the_domain_the_double_is_not_finite(abc, x):
    assert not np.isfinite(evaluate(f"hyp2f1({abc}, x)", x=x))


@pytest.mark.parametrize("abc", ["3/2, 7/10, 11/5", "5/3, -4/3, 4/3", "-9/2, 15/2, 3/2"])
def test_doubles_are_right_where_scipy_is_not(abc):
    x = [0.999, 1 - 2**-30]
    exact = [value(f"hyp2f1({abc}, x)", {"x": Fraction(each)}) for each in x]
    assert evaluate(f"hyp2f1({abc}, x)", x=x) == pytest.approx(exact, rel=1e-12)
    assert np.isnan(evaluate(f"hyp2f1({abc}, x)", x=[2, np.nan])).all()


def test_there_is_a_value_at_an_exact_zero():
    assert evaluate("hyp2f1(1, -1, 3/4, 3/4)") == pytest.approx(0, abs=1e-15)


def test_rounding_vouches_for_no_value():
    assert np.isnan(function_of(F, INTERVALS)({"x": around(np.array([0.5]))})).all()


def test_an_arithmetic_without_it_refuses_it_by_name():
    arithmetic = {op: f for op, f in numpy_arithmetic().items() if op != "hyp2f1"}
    with pytest.raises(InputError, match="hyp2f1 cannot be used here"):
        function_of(F, arithmetic)


@pytest.mark.parametrize("abc", ["-1/2, 1/2, 2", "1/3, 5, 1/2", "0, 1, 1", "-2, 1, 2"])
def test_the_derivative_is_the_slope(abc):
    f = formula(f"hyp2f1({abc}, x^2)")
    slope = mp.diff(lambda x: function_of(f, mpmath_arithmetic())({"x": x}), 0.6)
    assert evaluate(derivative(f, "x"), x=0.6) == pytest.approx(float(slope), rel=1e-10)


@pytest.mark.parametrize("abc", ["-1/2, 1/2, 2", "1/2, -1/2, 2", "1/2, 2, 2", "2, 2, 2", "0, 1, 3"])
def test_it_goes_to_sympy_and_back(abc):
    f = formula(f"x*hyp2f1({abc}, x^2)")
    there = to_sympy(f)
    assert float(there.subs(*there.free_symbols, 0.6)) == pytest.approx(evaluate(f, x=0.6))
    assert evaluate(from_sympy(there), x=0.6) == pytest.approx(evaluate(f, x=0.6))
