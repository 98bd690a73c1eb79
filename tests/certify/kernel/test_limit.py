import mpmath as mp
import pytest

from prtheory.certify.kernel.exact import is_defined
from prtheory.certify.kernel.goal import Invalid
from prtheory.certify.kernel.limit import limit
from prtheory.formula import formula
from tests.certify.kernel.spelling import box, value

ON = box("x=-inf:inf y=1/4:1/2 z=-1:1 w=0:1")
# fmt: off
BOTH_SIDES = [
    "-x", "abs(x)", "exp(x)", "sinh(x)", "cosh(x)", "tanh(x)", "atan(x)", "erf(x)", "erfc(x)",
    "log(abs(x))", "sqrt(abs(x))", "x + 1", "1 + x", "1 - x", "x - 1", "x + x", "x - (-x)", "y/x",
    "x/y", "x/(-y)", "x*y", "-y*x", "x*x", "x*(-x)", "x^2", "x^3", "x^4", "x^-1", "x^-2",
    "abs(x)^(2/3)", "abs(x)^y", "abs(x)^(-y)", "y + pi", "2^(1/x)", "min(1/x, -y)",
    "-y*sinh(x)", "x^2 + 1",
]
# fmt: on


@pytest.mark.parametrize("text", BOTH_SIDES)
@pytest.mark.parametrize("side", [1, -1])
def test_a_limit_is_the_value_far_out(text, side):
    found = limit(formula(f"atan({text})"), "x", side, ON)[-1]
    far = mp.mpf(50 if any(name in text for name in ("exp", "sinh", "cosh", "erf")) else 1e7)
    expected = value(formula(f"atan({text})"), {"x": side * far, "y": mp.mpf(0.5)})
    assert value(found, {"y": mp.mpf(0.5)}) == pytest.approx(expected, abs=0.07)


@pytest.mark.parametrize(
    "text",
    ["x - x", "x/x", "x*z", "x*w", "x*(-w)", "sin(x)", "2^x", "x^x", "x^0", "x^z", "max(x, 1)"],
)
@pytest.mark.parametrize("side", [1, -1])
def test_a_limit_that_needs_more_than_signs_is_refused(text, side):
    with pytest.raises(Invalid, match="indeterminate"):
        limit(formula(f"atan({text})"), "x", side, ON)


@pytest.mark.parametrize("text", ["log(x)", "sqrt(x)", "x^y", "x^(1/3)"])
def test_there_is_no_limit_outside_the_domain(text):
    with pytest.raises(Invalid, match="indeterminate"):
        limit(formula(f"atan({text})"), "x", -1, ON)


def test_an_infinite_limit_is_refused():
    with pytest.raises(Invalid, match="infinite"):
        limit(formula("x + 1"), "x", 1, ON)


def test_the_limits_of_the_parts_come_before_that_of_the_whole():
    parts = limit(formula("y^(1/x) - exp(-x)"), "x", 1, ON)
    assert list(map(str, parts)) == ["1", "y", "0", "log(y)", "y^0", "0", "y^0 - 0"]


@pytest.mark.parametrize(
    ("text", "exists"),
    [
        ("exp(-x)^(1/x)", False),
        ("0^(1/x)", False),
        ("2^(1/x)", True),
        ("exp(-x)^tanh(x)", True),
        ("exp(-x)^0", True),
        ("(1/x - 1)^2", True),
        ("exp(-x) + 1/x", True),
    ],
)
def test_the_limit_of_a_power_is_defined_only_where_the_power_is_continuous(text, exists):
    assert all(is_defined(part, {}) for part in limit(formula(text), "x", 1, ())) == exists


def test_what_is_bounded_times_what_vanishes_tends_to_zero():
    assert limit(formula("sin(x)*exp(-x)"), "x", 1, ON)[-1] is formula(0)


@pytest.mark.parametrize(
    "text", ["sin(x)*w", "-w*sin(x)", "sin(x)*y", "exp(-x)*exp(x - x)", "exp(-x)*(x - x)"]
)
def test_a_squeeze_needs_both_zero_and_a_bound_on_each_side(text):
    with pytest.raises(Invalid, match="indeterminate"):
        limit(formula(text), "x", 1, ON)


def test_the_limit_that_squeezes_is_among_the_parts():
    assert formula("y/z*0") in limit(formula("y/z*exp(-x)*sin(x)"), "x", 1, ON)
