import pickle
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from prtheory import InputError
from prtheory.formula import (
    evaluate,
    formula,
    latex,
    latex_text,
    maximum,
    relations,
    sqrt,
    var,
    variables,
)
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
        ("Log[Cosh[p - y]]", "log(cosh(p - y))"),
        ("Gamma[x] + Gamma{y} + ArcTan[x] + Sqrt(x)", "Gamma(x) + Gamma(y) + atan(x) + sqrt(x)"),
        ("n(n + 1)/2", "n*(n + 1)/2"),
        ("x²(1 - x)", "x^2*(1 - x)"),
        ("c(1 - s) + c", "c*(1 - s) + c"),
        ("s(1 - r^2)", "s*(1 - r^2)"),
        ("p^k (1 - p)^(n - k)", "p^k*(1 - p)^(n - k)"),
        ("eta x + b_max s + x1 x2", "eta*x + b_max*s + x1*x2"),
        ("(1 + x)[1 - x] + 2[x]", "(1 + x)*(1 - x) + 2*x"),
        ("||x| - 1| + |x||y|", "abs(abs(x) - 1) + abs(x)*abs(y)"),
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
        ("x = 1", "no comparison"),
        ("x or y", "joins inequalities"),
        ("atan2(x)", "two arguments"),
        ("log2 x", r"log2\(…\)"),
        ("__import__('os')", "not supported"),
        ("9^9^9^9", "at most 10,000"),
        ("1e999999999", "exponent"),
        ("(" * 100_001, "limit"),
        ("(" * 5000, "nests deeper"),
        ("-" * 5000 + "x", "nests deeper"),
        ("2^" * 5000 + "x", "nests deeper"),
    ],
    ids=lambda text: text[:20],
)
def test_refusals_name_the_cause(typed, says):
    with pytest.raises(InputError, match=says):
        formula(typed)


@pytest.mark.parametrize(
    "typed",
    [
        *("h(p)", "h(p - y)", "h (p - y) + h(p + y)", "σ(p - y)", "h²(p - y)", "h^2 (p - y)"),
        *("h⁻¹(p - y)", "x(0) + x", "x(-1) + x", "x[0]", "x[i + 1] + x", "x{1}", "E[x]", "x²[0]"),
        *("sech²(x)", "Relu[p]", "relu p", "relu|p|", "Log x", "sin(x)[0]", "(x + y)[i]"),
    ],
)
def test_a_call_or_an_index_is_never_a_product(typed):
    with pytest.raises(InputError, match=r"not a function|no indices"):
        formula(typed)


@pytest.mark.parametrize(
    ("typed", "says"),
    [
        ("np.exp(x) > 0", "`np.`.*prefix"),
        ("x < math.pi", "`math.`.*prefix"),
        ("x.^2 > 0", "Leave out the dot"),
        ("x1.*y > 0", "Leave out the dot"),
        (r"\frac{1}{2} < x", r"\(a\)/\(b\)"),
        (r"x \le 1", "not LaTeX"),
        ("x_{1} < 1", "not LaTeX"),
        ("x > 0 || y > 0", "Write `or`"),
        ("not x > 0", "opposite"),
        ("x if x > 0 else 0", "min, max"),
        ("x < 1 for x in [0, 1]", "ranges"),
        ("x != 1", r"abs\(a - b\)"),
        ("x =< 1", "comparisons"),
        ("n! > 1", "Gamma"),
        ("f'(x) > 0", "derivative"),
    ],
)
def test_other_languages_get_advice(typed, says):
    with pytest.raises(InputError, match=says):
        relations(typed)


@pytest.mark.parametrize("name", ["Log", "Sin", "ArcTan", "Gamma", "and", "or", "not", "in", "np"])
def test_a_printed_variable_parses_back_whatever_its_name(name):
    x = var(name)
    printed = abs(x) * (x + 1) * x**2 / (x - 0.5) - x ** (x + 1) <= x
    assert relations(str(printed)) == (printed,)


def test_variables_are_named_as_the_parser_names_them():
    assert variables("λ, x₁,σ_max y") == [*map(formula, ["lambda", "x1", "sigma_max", "y"])]
    assert evaluate(formula("2λ").subs(λ="μ"), μ=3) == 6


@pytest.mark.parametrize("names", ["pi", "sin", "x'", "x:3", "2x", "x-y", "#0", "x x", "φ ϕ"])
def test_what_cannot_be_a_variable_is_refused(names):
    with pytest.raises(InputError, match="variable"):
        variables(names)


def test_text_stands_for_a_formula():
    assert evaluate("x^2 + y", x=3, y="1/2") == 9.5
    assert sqrt("1 - x") is formula("sqrt(1 - x)")
    assert maximum("x", "2y") + "1/3" is formula("max(x, 2y) + 1/3")
    assert (latex("x/2"), latex("0 ≤ s < r")) == (r"\frac{x}{2}", r"0 \le s < r")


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
