"""Each operation's enclosure holds its range, and is no wider than rounding makes it."""

import mpmath as mp
import pytest
from flint import arb, ctx

from prtheory.certify.kernel.goal import Invalid
from prtheory.certify.kernel.interval import between, enclosure, hull
from prtheory.formula import formula
from tests.certify.kernel.spelling import box, exactly, value

# fmt: off
RANGES = [
    ("x", "x=-pi:1", "-pi", "1"), ("x", "x=-pi:sqrt(2)", "-pi", "sqrt(2)"),
    ("x", "x=sqrt(2):sqrt(3)", "sqrt(2)", "sqrt(3)"),
    ("x", "x=1/3:pi y=0:1", "1/3", "pi"), ("x", "x=-inf:inf", "-inf", "inf"),
    ("pi", "", "pi", "pi"), ("1/3", "", "1/3", "1/3"), ("-x", "x=1/3:2", "-2", "-1/3"),
    ("x + y", "x=1/3:2 y=-7:1/7", "-20/3", "15/7"), ("x - y", "x=1/3:2 y=-7:1/7", "4/21", "9"),
    ("x + y", "x=-inf:1 y=0:inf", "-inf", "inf"),
    ("x*y", "x=1/3:2 y=1/7:3", "1/21", "6"), ("x*y", "x=-1/3:2 y=1/7:3", "-1", "6"),
    ("x*y", "x=1/3:2 y=-1/7:3", "-2/7", "6"), ("x*y", "x=-2:-1 y=-3:-2", "2", "6"),
    ("x*y", "x=0:1 y=1:inf", "0", "inf"), ("x*y", "x=1:inf y=0:1", "0", "inf"),
    ("x*y", "x=0:0 y=1:inf", "0", "0"), ("x*y", "x=1:inf y=0:0", "0", "0"),
    ("y/x", "x=3:7 y=1:2", "1/7", "2/3"), ("1/x", "x=0:7", "1/7", "inf"),
    ("1/x", "x=-7:0", "-inf", "-1/7"), ("1/x", "x=-1/2:1/2", "-inf", "inf"),
    ("1/x", "x=1/2:inf", "0", "2"), ("1/x", "x=-7:-1/2", "-2", "-1/7"),
    ("1/x", "x=0:0", "0", "inf"),
    ("abs(x)", "x=-3:2", "0", "3"), ("abs(x)", "x=-3:-2", "2", "3"), ("abs(x)", "x=2:3", "2", "3"),
    ("x^0", "x=-inf:2", "1", "1"), ("x^1", "x=-1:2", "-1", "2"), ("x^2", "x=-3:2", "0", "9"),
    ("x^3", "x=-3:2", "-27", "8"), ("x^4", "x=-inf:-2", "16", "inf"),
    ("x^3", "x=-inf:2", "-inf", "8"), ("x^-1", "x=2:3", "1/3", "1/2"),
    ("x^-2", "x=-3:2", "1/9", "inf"), ("x^(1/2)", "x=-1:1/4", "0", "1/2"),
    ("x^y", "x=2:3 y=-1:2", "1/3", "9"), ("x^y", "x=-1:0 y=0:2", "0", "0"),
    ("sqrt(x)", "x=-1:2", "0", "sqrt(2)"), ("sqrt(x)", "x=2:inf", "sqrt(2)", "inf"),
    ("sqrt(x)", "x=-2:-1", "0", "0"), ("exp(x)", "x=-inf:1", "0", "exp(1)"),
    ("exp(x)", "x=1:inf", "exp(1)", "inf"), ("log(x)", "x=-1:2", "-inf", "log(2)"),
    ("log(x)", "x=1/2:inf", "log(1/2)", "inf"),
    ("sin(x)", "x=-1:1", "sin(-1)", "sin(1)"), ("sin(x)", "x=1:2", "sin(1)", "1"),
    ("sin(x)", "x=2:4", "sin(4)", "sin(2)"), ("sin(x)", "x=4:5", "-1", "sin(4)"),
    ("sin(x)", "x=2:7.5", "-1", "sin(7.5)"), ("sin(x)", "x=1:5", "-1", "1"),
    ("sin(x)", "x=-inf:1", "-1", "1"), ("sin(x)", "x=0:inf", "-1", "1"),
    ("sin(x)", "x=14:15", "sin(15)", "1"), ("sin(x)", "x=-2:-1", "-1", "sin(-1)"),
    ("cos(x)", "x=-1:2", "cos(2)", "1"), ("cos(x)", "x=1:2", "cos(2)", "cos(1)"),
    ("cos(x)", "x=3:4", "-1", "cos(4)"), ("cos(x)", "x=6:7", "cos(7)", "1"),
    ("cos(x)", "x=0:1e15", "-1", "1"), ("cos(x)", "x=-1e15:0", "-1", "1"),
    ("tan(x)", "x=1/2:1", "tan(1/2)", "tan(1)"), ("tan(x)", "x=1:2", "-inf", "inf"),
    ("asin(x)", "x=-2:1/2", "-pi/2", "pi/6"), ("asin(x)", "x=2:3", "pi/2", "pi/2"),
    ("acos(x)", "x=-1/2:2", "0", "2*pi/3"), ("atan(x)", "x=-1:inf", "-pi/4", "pi/2"),
    ("sinh(x)", "x=-1:2", "sinh(-1)", "sinh(2)"), ("sinh(x)", "x=-inf:inf", "-inf", "inf"),
    ("cosh(x)", "x=-2:1", "1", "cosh(2)"), ("cosh(x)", "x=-2:-1", "cosh(1)", "cosh(2)"),
    ("tanh(x)", "x=-inf:1", "-1", "tanh(1)"), ("erf(x)", "x=-1:inf", "erf(-1)", "1"),
    ("erfc(x)", "x=-inf:1", "erfc(1)", "2"), ("erfc(x)", "x=-1:inf", "0", "erfc(-1)"),
    ("Gamma(x)", "x=1/2:1/2", "sqrt(pi)", "sqrt(pi)"), ("Gamma(x)", "x=0:1", "1", "inf"),
    ("sign(x)", "x=-1/2:1/2", "-1", "1"), ("sign(x)", "x=0:0", "0", "0"),
    ("sign(x)", "x=-inf:0", "-1", "0"), ("sign(x)", "x=1/2:inf", "1", "1"),
    ("min(x, y)", "x=1:4 y=2:3", "1", "3"), ("min(x, y)", "x=2:3 y=1:4", "1", "3"),
    ("max(x, y)", "x=1:4 y=2:3", "2", "4"), ("max(x, y)", "x=2:3 y=1:4", "2", "4"),
]
# fmt: on


@pytest.mark.parametrize(("text", "on", "low", "high"), RANGES)
def test_an_enclosure_is_the_range_rounded_outward(text, on, low, high):
    with mp.workdps(50):
        low, high = (
            mp.mpf(end) if "inf" in end else value(formula(end), {}) for end in (low, high)
        )
        below, above = map(exactly, enclosure(formula(text), box(on), 64))
        assert low - 1e-15 <= below <= low + 1e-45
        assert high - 1e-45 <= above <= high + 1e-15


@pytest.mark.parametrize(
    ("text", "at"),
    [(f"{f}(x)", at) for f in ("-", "1/", "sqrt", "exp", "log", "sin") for at in (3, 7, 11)],
)
def test_rounding_goes_outward_from_an_exact_point(text, at):
    with mp.workdps(50):
        below, above = map(exactly, enclosure(formula(text), box(f"x={at}:{at}"), 64))
        assert below <= value(formula(text), {"x": at}) <= above


def test_gamma_is_enclosed_across_its_minimum():
    low, high = enclosure(formula("Gamma(x)"), box("x=1.4:1.5"), 64)
    assert 0.5 < float(low) <= mp.gamma(1.4616) < mp.gamma(1.4) <= float(high) < 1.5


@pytest.mark.parametrize(
    ("text", "low", "high"),
    [("tanh(x)", -1, 1), ("erf(x)", -1, 1), ("erfc(x)", 0, 2), ("sin(pi/2 + 1/x)", -1, 1)],
)
@pytest.mark.parametrize("on", ["x=1e30:1e31", "x=-1e31:-1e30"])
def test_rounding_does_not_leave_the_image(text, low, high, on):
    below, above = enclosure(formula(text), box(on), 64)
    assert low <= below <= above <= high


def test_a_wave_is_resolved_as_far_out_as_the_precision_reaches():
    near, far = (enclosure(formula(f"sin(3*2^{k})"), (), 64) for k in (56, 57))
    assert near.high - near.low < 1e-9
    assert tuple(far) == (-1, 1)


def test_more_bits_give_a_narrower_enclosure_and_leave_the_precision_alone():
    before = ctx.prec
    low, high = enclosure(formula("exp(x)"), box("x=1/3:1/3"), 256)
    assert 0 < high - low < 1e-70
    assert ctx.prec == before


def test_what_arb_does_not_know_may_be_anything():
    unknown = arb.nan()
    assert tuple(map(exactly, hull(arb(1), unknown))) == (-mp.inf, mp.inf)
    assert tuple(map(exactly, between(unknown, unknown))) == (-mp.inf, mp.inf)


def test_a_variable_needs_a_range():
    with pytest.raises(Invalid, match="no range"):
        enclosure(formula("x + y"), box("x=0:1 z=0:1"), 64)


def test_an_interval_prints_ten_digits():
    assert repr(hull(arb(1) / 3, arb(2) / 3)) == "[0.3333333333, 0.6666666667]"
