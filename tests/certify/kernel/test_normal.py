"""Normal forms keep their values. Stored certificates depend on how they are spelled, too."""

import mpmath as mp
import pytest

from prtheory.certify.kernel.normal import NormalForm
from prtheory.formula import formula
from tests.certify.kernel.spelling import box, fact, goal, grid, value

FORMS = {
    "x=-2:2 y=-2:2": {
        "(x + y)^3 - x*y": "x^3 + ((-1 + 3*x)*x + (3*x + y)*y)*y",
        "x/y - y/(2*x)": "(x^2 + (-1/2*y^2))/(x*y)",
        "y*x + y": "(1 + x)*y",
        "-x*(y + 1)": "-x + (-x*y)",
        "1/(x + 1) + 1/(x^2 - 1)": "x/(-1 + x^2)",
        "(x/y)^-2 + x^0": "(x^2 + y^2)/x^2",
        "1/sqrt(2) + x/sqrt(3)": "1/2*sqrt(2) + 1/3*x*sqrt(3)",
        "1/(1 + sqrt(2))": "1/(1 + sqrt(2))",
        "1/2^(1/3)": "1/2^(1/3)",
        "1/sqrt(x + 3)": "1/sqrt(3 + x)",
        "sqrt(12)": "2*sqrt(3)",
        "sqrt(1/18)": "1/6*sqrt(2)",
        "sqrt(x^2)": "abs(x)",
        "sqrt(x^3*y)": "abs(x)*sqrt(x*y)",
        "sqrt(x^4*y^2)": "x^2*abs(y)",
        "sqrt(x^2*y)": "sqrt(x^2*y)",
        "sqrt((x^2 + 1)*y)": "sqrt(1 + x^2)*sqrt(y)",
        "sqrt((x + 3)*y)": "sqrt(3 + x)*sqrt(y)",
        "sqrt((x - 3)*y)": "sqrt(3 - x)*sqrt(-y)",
        "sqrt((x + 2)*y)": "sqrt((2 + x)*y)",
        "sqrt(y/(x + 2))": "sqrt(y)/sqrt(2 + x)",
        "sqrt(y/x^2)": "sqrt(y)/abs(x)",
        "sqrt((x - 3)^2*y)": "(3 - x)*sqrt(y)",
        "sqrt((x - 3)^3*(y - 3))": "(3 - x)*sqrt(3 - x)*sqrt(3 - y)",
        "sqrt(x/y)^2": "x/y",
        "sqrt(-x)^3": "-x*sqrt(-x)",
        "sqrt(0*x)": "0",
        "(8*x)^(1/3)": "(8*x)^(1/3)",
        "(x + 3)^(2/3)*(x + 3)^(2/3)": "(3 + x)*(3 + x)^(1/3)",
        "(54*(x + 2))^(1/3)": "3*(2 + x)^(1/3)*2^(1/3)",
        "(x + 3)^(1/24)": "(3 + x)^(1/24)",
        "(x + 3)^(1/25)": "exp(0.04*log(3 + x))",
        "(x + 2)^(y + 3)": "(2 + x)^(3 + y)",
        "(x + 3)^y": "exp(y*log(3 + x))",
        "0^(x + 3)": "0",
        "1^x": "1",
        "exp(2*x - y/2)": "exp(x)^2/sqrt(exp(y))",
        "exp(24*x)": "exp(x)^24",
        "exp(25*x)": "exp(25*x)",
        "exp(-25*x)": "1/exp(25*x)",
        "exp(x/24)": "exp(x)^(1/24)",
        "exp(x/25)": "exp(0.04*x)",
        "exp(3*log(x + 3)/2)": "(3 + x)*sqrt(3 + x)",
        "exp((x + 1)/y)": "exp(x/y)*exp(1/y)",
        "log(12*x^2/5)": "2*log(abs(x)) + 2*log(2) + log(3) - log(5)",
        "log(x*y)": "log(abs(x)) + log(abs(y))",
        "log(x*(y - 3))": "log(3 - y) + log(abs(x))",
        "log(exp(2*x)/sqrt(y + 3)^3)": "2*x + (-3/2*log(3 + y))",
        "log(sqrt(y + 3))": "1/2*log(3 + y)",
        "log(2^64 - 1)": "log(3) + log(5) + log(17) + log(257) + log(641) + log(65537) "
        "+ log(6700417)",
        "log(sqrt((x + 2)*y/(x + 3))^2)": "log(2 + x) - log(3 + x) + log(abs(y))",
        "log(2^64)": "log(18446744073709551616)",
        "sin(2*x)": "2*cos(x)*sin(x)",
        "cos(x - y)": "cos(y)*cos(x) + sin(y)*sin(x)",
        "sin(-3*x/2)": "(1 + (-4*cos(1/2*x)^2))*sin(1/2*x)",
        "sin(-x/2)": "-sin(1/2*x)",
        "tan(x)": "sin(x)/cos(x)",
        "sin(x/24)": "sin(1/24*x)",
        "sin(2*x/11)": "2*cos(1/11*x)*sin(1/11*x)",
        "sin(2*x/13)": "sin(2/13*x)",
        "sin(3*x/8)": "(-1 + 4*cos(1/8*x)^2)*sin(1/8*x)",
        "sin(5*x/6)": "sin(5/6*x)",
        "sin(25*x)": "sin(25*x)",
        "sin(-25*x)": "-sin(25*x)",
        "sin(pi/12)": "-1/4*sqrt(2) + 1/4*sqrt(2)*sqrt(3)",
        "cos(5*pi/12)": "-1/4*sqrt(2) + 1/4*sqrt(2)*sqrt(3)",
        "sin(-pi/3)": "-1/2*sqrt(3)",
        "cos(25*pi/12)": "1/4*sqrt(2) + 1/4*sqrt(2)*sqrt(3)",
        "sin(pi/5)": "sin(0.2*pi)",
        "sin(pi/24)": "sin(1/24*pi)",
        "sin(2*acos(x/2))": "1/2*x*sqrt(2 - x)*sqrt(2 + x)",
        "cos(asin(x/2))": "1/2*sqrt(2 - x)*sqrt(2 + x)",
        "sin(atan(x))": "x/sqrt(1 + x^2)",
        "cos(atan(x))": "1/sqrt(1 + x^2)",
        "acos(-x/2)": "pi - acos(1/2*x)",
        "asin(x/2)": "1/2*pi - acos(1/2*x)",
        "acos(1/2)": "1/3*pi",
        "acos(-1)": "pi",
        "acos(1)": "0",
        "asin(-sqrt(2)/2)": "-1/4*pi",
        "acos((sqrt(6) - sqrt(2))/4)": "5/12*pi",
        "acos(-1/3)": "pi - acos(1/3)",
        "acos(cos(x))": "acos(cos(x))",
        "atan(sqrt(3))": "1/3*pi",
        "atan(-2)": "-1/2*pi + acos(0.4*sqrt(5))",
        "atan(-x)": "-atan(x)",
        "atan(x/2)": "atan(1/2*x)",
        "atan(x - 3)": "-atan(3 - x)",
        "cosh(x)": "(1/2 + 1/2*exp(x)^2)/exp(x)",
        "sinh(x)": "(-1/2 + 1/2*exp(x)^2)/exp(x)",
        "tanh(x)": "(-1 + exp(x)^2)/(1 + exp(x)^2)",
        "erf(-x)": "-1 + erfc(x)",
        "erfc(x - 3)": "2 - erfc(3 - x)",
        "erf(x - x)": "0",
        "erfc(0)": "1",
        "abs(-2*x*y^2/(x - y))": "2*y^2*abs(x)/abs(-x + y)",
        "abs(x)^2": "x^2",
        "abs((x - 3)*y)": "(3 - x)*abs(y)",
        "abs(x - 2)": "2 - x",
        "abs(x + 2)": "2 + x",
        "abs(x/2)": "1/2*abs(x)",
        "min(x, y)": "1/2*x + 1/2*y + (-1/2*abs(-x + y))",
        "max(x, y)": "1/2*x + 1/2*y + 1/2*abs(-x + y)",
        "max(x, 3)": "3",
        "sign(x)": "sign(x)",
        "sign(x - 3)": "-1",
        "sign(x + 3)": "1",
        "sign(x - x)": "0",
        "sign(1/x)": "abs(x)/x",
        "sign(x + 2)": "sign(2 + x)",
        "Gamma(x + 3 + 0*y)": "Gamma(3 + x)",
        "abs(x*sqrt(x + 2) + (x + 2)*y)": "abs((2 + x)*y + x*sqrt(2 + x))",
        "sqrt(x*sqrt(x + 2) + (x + 2)*y)": "sqrt((2 + x)*y + x*sqrt(2 + x))",
    },
    "x=0:1 y=-1:0": {
        "acos(cos(x))": "x",
        "asin(sin(x))": "x",
        "acos(cos(y))": "acos(cos(y))",
        "acos(sin(x + 2))": "acos(-sin(x) + 2*sin(x)*cos(1)^2 + 2*cos(x)*cos(1)*sin(1))",
        "sqrt(x^2*y^2)": "-x*y",
        "sqrt(-x*y)": "sqrt(x)*sqrt(-y)",
        "sqrt(x*(x + y))": "sqrt(x^2 + x*y)",
        "log(-x*y)": "log(x) + log(-y)",
        "(-y)^(1/3)": "(-y)^(1/3)",
    },
    "x=pi:5": {
        "abs(x - pi)": "x - pi",
        "acos(cos(x))": "acos(cos(x))",
    },
    "x=-2:2 y=-2:2 | x - y > 0": {
        "abs(2*y - 2*x)": "2*x + (-2*y)",
        "sign(y - x)": "-1",
        "sign((x - y)/3)": "1",
        "abs(x + y)": "abs(x + y)",
        "abs((x - y)/x)": "(x - y)/abs(x)",
        "(x - y)^x": "exp(x*log(x - y))",
    },
    "x=-2:2 y=-2:2 | x - y >= 0": {
        "sign(x - y)": "sign(x - y)",
        "max(x, y)": "x",
    },
    "x=-2:2 y=-2:2 | 3*x - 3*y > 0, 0 >= 0": {
        "abs(x - y)": "x - y",
        "sign(x - x)": "0",
    },
    "x=-2:2 y=-2:2 | abs(x) > 0": {
        "sign(x)": "x/abs(x)",
    },
    "x=-2:2 y=-2:2 | abs(x) - y >= 0, x >= 0": {
        "abs(x)": "x",
    },
    "x=-2:2 y=-2:2 | x/y > 0": {
        "abs(x)": "abs(x)",
        "sign(-x/y)": "-1",
    },
}
CASES = [(region, *pair) for region, forms in FORMS.items() for pair in forms.items()]


@pytest.mark.parametrize(("region", "text", "form"), CASES)
def test_the_normal_form_is_as_recorded(region, text, form):
    _, _, on, given, _ = goal(f"0 >= 0 | {region}")
    assert str(NormalForm(on, given)(formula(text)).tree) == form


def test_each_recorded_form_has_the_value_of_its_formula_wherever_that_is_defined():
    for region, text, form in CASES:
        _, _, on, given, _ = goal(f"0 >= 0 | {region}")
        expr, normal, compared = formula(text), formula(form), 0
        for point in grid(on, 4):
            margins = [(value(margin, point), strict) for margin, strict in given]
            inside = all(x is not None and (x > 0 if strict else x >= 0) for x, strict in margins)
            if inside and (expected := value(expr, point)) is not None:
                assert mp.almosteq(value(normal, point), expected, 1e-7, 1e-7), (text, point)
                compared += 1
        assert compared, text


@pytest.mark.parametrize(
    ("text", "signs"),
    [
        ("x", {0, 1}),
        ("-x/2", {-1, 0}),
        ("x - 1/2", {-1, 0, 1}),
        ("x + 1/2", {1}),
        ("x - 3/2", {-1}),
        ("0", {0}),
        ("1 - cos(1e-30)", {1}),
        ("sqrt(3 + 2*sqrt(2)) - 1 - sqrt(2)", {0}),
        ("(1 + sqrt(2) - sqrt(3 + 2*sqrt(2)))/pi", {0}),
        # Conjugates are tried on numbers only.
        ("(sqrt(3 + 2*sqrt(2)) - 1 - sqrt(2))*(x + 1)", {-1, 0, 1}),
        # Its conjugate is 0, so their product is, and says nothing.
        ("(sqrt(3 + 2*sqrt(2)) + 1 + sqrt(2))*log(1 + exp(-999))", {-1, 0, 1}),
        ("sqrt(3 + 2*sqrt(2)) - 1 - sqrt(2) + exp(-999)", {-1, 0, 1}),
        ("log(1 + exp(-999))", {-1, 0, 1}),
    ],
)
def test_the_signs_that_a_form_may_have(text, signs):
    normal = NormalForm(box("x=0:1"))
    assert normal.signs(normal(formula(text))) == signs


def test_a_conjugate_settles_a_number_of_which_one_sign_is_excluded():
    small = "sqrt(log(1 + exp(-999)))"
    normal = NormalForm((), (fact(f"-{small} >= 0"),))
    assert normal.signs(normal(formula(f"sqrt(1 + {small}) - 1"))) == {0}


def test_variables_take_the_order_of_the_box():
    assert str(NormalForm(box("x=-inf:inf y=0:1"))(formula("y + x")).tree) == "x + y"
