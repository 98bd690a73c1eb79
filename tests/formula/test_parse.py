import pickle
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from prtheory import InputError
from prtheory.formula import formula, latex, latex_text, relations, var
from prtheory.formula.bridge import from_sympy, to_sympy
from tests.formulas import formulas


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("2x", "2*x"),
        ("2 x y", "2*x*y"),
        ("x(1−x)", "x*(1-x)"),
        ("(1+x)(1-x)", "(1+x)*(1-x)"),
        ("2πx", "2*pi*x"),
        ("√x + √(1 − x²)", "sqrt(x) + sqrt(1 - x^2)"),
        ("x⁻¹ × y · z", "x^(-1)*y*z"),
        ("2𝑥 + 𝜃", "2*x + theta"),
        ("x²y", "x^2*y"),
        ("sin²(θ)", "sin(theta)^2"),
        ("ln(x)\u00a0+\u202farccos(x) - Abs(λ)", "log(x) + acos(x) - abs(lambda)"),
        ("|p² − y²| + 2|x|", "abs(p^2 - y^2) + 2*abs(x)"),
        ("\ufeff x**2\r\n", "x^2"),
        ("-x^2", "-(x^2)"),
        ("2^-x", "2^(-x)"),
        ("2^3^x", "2^(3^x)"),
        ("1e-12", "1/1000000000000"),
        ("0.1", "1/10"),
        ("½[x₁ + 1]", "(1/2)*(x1 + 1)"),
        ("max(x, y, 0)", "max(max(x, y), 0)"),
        ("min(0,5)", "min(0, 5)"),
    ],
)
def test_what_people_paste(typed, clean):
    assert formula(typed) is formula(clean)


@pytest.mark.parametrize(
    ("typed", "says"),
    [
        ("1/2x", r"\(1/2\)\*x or 1/\(2\*x\)"),
        ("x^2y", "ambiguous"),
        ("√2π", "ambiguous"),
        ("0,5", r"0\.5"),
        ("max(x,0,5)", r"0\.5"),
        ("sin^-1(x)", "ambiguous"),
        ("relu(p)", "not a function"),
        ("sin x", "needs brackets"),
        ("(x", r"Expected `\)`"),
        ("1 000", "Unexpected"),
        ("", "found the end"),
        ("x = 1", "comparisons"),
        ("__import__('os')", "Expected"),
        ("9^9^9^9", "at most 10,000"),
        ("1e999999999", "exponent"),
        ("(" * 100_000, "limit"),
        ("(" * 5000, "nests deeper"),
        ("-" * 5000 + "x", "nests deeper"),
        ("2^" * 5000 + "x", "nests deeper"),
    ],
    ids=lambda text: text[:20],
)
def test_refusals_name_the_cause(typed, says):
    with pytest.raises(InputError, match=says):
        formula(typed)


def test_names_that_others_reserve_are_variables():
    assert formula("beta + lambda + E + I + gamma + x1").variables == {
        "beta",
        "lambda",
        "E",
        "I",
        "gamma",
        "x1",
    }


def test_nothing_is_simplified_away():
    assert formula("x/x").op == "div"
    assert formula("0*log(x)").op == "mul"


def test_chains():
    assert [str(link) for link in relations("0 ≤ s < r")] == ["0 <= s", "s < r"]
    with pytest.raises(InputError, match="chain"):
        _ = 0 <= var("s") <= 1


def test_a_float_is_the_decimal_that_was_typed():
    assert formula(0.1).value == Fraction(1, 10)
    with pytest.raises(InputError, match="rounded"):
        formula(1 / 3)


def test_a_long_sum_is_no_deep_nest():
    long = formula("+".join(["x"] * 9000))
    assert pickle.loads(pickle.dumps(long)) is long
    assert latex(long).count("+") == 8999


@given(st.text("0123456789.,+-*/^()[]|<=> exsinlogπ√²−\u00a0", max_size=30) | st.text(max_size=20))
def test_the_parser_never_crashes(text):
    for parse in (formula, relations):
        try:
            assert parse(text)
        except InputError as error:
            assert str(error)


@given(formulas())
def test_text_parses_back_to_the_same_tree(expr):
    assert formula(str(expr)) is expr


def test_sympy_round_trip():
    assert str(from_sympy(to_sympy(formula("(x - y/3)/sqrt(pi) + 0")))) == "(x - y/3)/sqrt(pi)"


def test_latex():
    assert (
        latex(formula("beta_bar/b_max - x1^2"))
        == r"\frac{\bar{\beta}}{b_{\mathrm{max}}} - x_{1}^{2}"
    )
    assert latex_text(r"\input{x} 5%") == r"\text{\textbackslash{}input\{x\} 5\%}"
