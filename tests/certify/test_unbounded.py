"""`bound` says "unbounded" where it has a proof, and only there."""

import pytest

from prtheory.certify import bound, enclose, recheck
from prtheory.certify.region import parse_ranges
from prtheory.certify.values import truth
from prtheory.formula import formula, relations


@pytest.mark.parametrize(
    ("text", "on", "given", "sides"),
    [
        ("1/x", "x=0:1", ["x > 0"], ["max"]),
        ("log(t)", "t=0:1", ["t > 0"], ["min"]),
        ("log(log(x))", "x=2:inf", [], ["max"]),
        ("x*sin(x/2 + 1)", "x=0:inf", [], ["min", "max"]),
        ("x^2 - y", "x=-inf:inf, y=0:inf", [], ["min", "max"]),
        ("1/(x - y)", "x=0:1, y=0:1", ["x > y"], ["max"]),
        ("x + y", "x=0:inf, y=0:inf", ["x*y = 1"], ["max"]),
        ("1/(x - 1)", "x=0:3", ["x > 1 or x < 1"], ["min", "max"]),
    ],
)
def test_the_path_lies_in_the_region_and_the_formula_grows_along_it(text, on, given, sides):
    found = bound(text, on=parse_ranges([on]), given=given)
    assert (found.to_data()["unbounded"], found.sharp) == (sides, False)
    for side in sides:
        end = getattr(found, side)
        assert end.low == end.high == ("inf" if side == "max" else "-inf")
        assert recheck(end.escape.proof.certificate)
        for n in (end.escape.start, 12345):
            at = {name: x.subs({end.escape.t: n}) for name, x in end.escape.path.items()}
            assert all(truth(each.subs(at)) for text in given for each in relations(text))
            f = formula(text) if side == "max" else -formula(text)
            assert enclose(f, at).low >= enclose(end.escape.floor, {end.escape.t: n}).high


@pytest.mark.parametrize(
    ("text", "on", "given"),
    [
        ("x*exp(-x/1e300)", "x=0:inf", []),  # It turns only past the last sample.
        ("x - y", "x=0:inf, y=0:inf", ["x - y <= 1e290"]),
        ("x*sin(x)", "x=0:inf", ["sin(x) <= 0"]),
    ],
)
def test_a_bounded_formula_that_looks_otherwise(text, on, given):
    found = bound(text, on=parse_ranges([on]), given=given, only="max", boxes=500)
    assert not found.unbounded and found.max.low != "inf"


def test_extrema_on_an_equation_and_on_two_cases():
    circle = bound("x + y", on={"x": (-2, 2), "y": (-2, 2)}, given="x^2 + y^2 = 1", digits=5)
    assert circle and (circle.max.low, circle.max.high) == ("1.4142", "1.4143")
    parts = bound("u", on={"x": (-3, 2)}, given="x <= -1 or x >= 1/2", let={"u": "x^2"})
    assert parts and (parts.min.low, parts.max.high) == ("0.25", "9")
