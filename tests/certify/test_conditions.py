"""Proofs and counterexamples with equations, `or`, the defined functions and names."""

import pytest

from prtheory import InputError
from prtheory.certify import prove, recheck
from prtheory.certify.region import as_problem, parse_ranges
from prtheory.certify.values import truth
from prtheory.formula import Phi, equal, relations, variables

TRIANGLE = "a=0:1, b=0:1, c=0:1"
PLANE = "x=-2:2, y=-2:2"


@pytest.mark.parametrize(
    ("true", "false", "on", "given"),
    [
        ("x < 1/3 or x >= 1/3", "x < 1/3 or x > 1/3", "x=0:1", []),
        ("x <= 0 or log2(x) < 2", "x <= 0 or log2(x) < 1", "x=-1:2", []),
        ("x^2 >= 1", "x^2 > 1", "x=-5:5", ["x < -1 or x >= 1"]),
        ("x^2 = x", "x^2 = 0", "x=-5:5", ["x = 0 or x = 1"]),
        ("x = 0 or y = 0", "x = 0 or y > 0", PLANE, ["x*y = 0"]),
        ("a*b*c <= 0.038", "a*b*c < 1/27", TRIANGLE, ["a + b + c = 1"]),
        ("a*b*c <= 1/27", "a*b*c <= 0.037", TRIANGLE, ["a + b + c = 1"]),
        ("a + b + c >= 3", "a + b + c > 3", "a=0:inf, b=0:inf, c=0:inf", ["a*b*c = 1"]),
        ("x + y <= 1.42", "x + y <= 1.4", PLANE, ["x^2 + y^2 = 1"]),
        ("a + b >= 2", "a + b >= 2.001", "a=0:inf, b=0:inf", ["a*b = 1"]),
        ("1/a + 1/b >= 4", "1/a + 1/b > 4", "a=0:1, b=0:1", ["a + b = 1", "a > 0 and b > 0"]),
        ("x + y <= 0", "x + 2y <= 0.1", PLANE, ["exp(x) + exp(y) = 2"]),
        ("x*y*z <= 0.14", "x*y*z <= 0.136", f"{PLANE}, z=-2:2", ["x+y+z = 0", "x^2+y^2+z^2 = 1"]),
        ("atan2(y, x) <= pi", "atan2(y, x) < pi", PLANE, ["x^2 + y^2 > 0"]),
        ("atan2(y, x) <= 3pi/4", "atan2(y, x) <= 2.356", "x=-1:1, y=1:2", []),
        ("Phi(x) <= 1/2 + x/sqrt(2pi)", "Phi(x) <= 1/2 + 0.39x", "x=0:inf", []),
    ],
)
def test_a_true_claim_and_a_false_neighbour(true, false, on, given):
    ranges = parse_ranges([on])
    proof = prove(true, on=ranges, given=given)
    assert proof and recheck(proof.certificate, as_problem(true, ranges, given))
    assert not recheck(proof.certificate, as_problem(false, ranges, given))
    refutation = prove(false, on=ranges, given=given)
    assert refutation.verdict == "refuted"
    at = refutation.witness
    assert all(truth(side.subs(at)) for text in given for side in relations(text))
    assert truth(*(claim.subs(at) for claim in relations(false))) is False


@pytest.mark.parametrize(
    ("claim", "says"),
    [
        ("atan2(y, x) < 4", "atan2 at the origin, in atan2(y, x)"),
        ("log10(x + 2) < 1 or x < 0", "in log10(x + 2)"),
        ("x > 0 or log2(sqrt(x)) < 1", "in sqrt(x)"),
    ],
)
def test_an_undefined_point_names_what_was_typed(claim, says):
    found = prove(claim, on=parse_ranges([PLANE]))
    assert (found.verdict, says in found.reason) == ("undefined", True)


def test_a_region_is_empty_only_if_each_case_is():
    assert prove("x >= 1", on={"x": (0, 1)}, given="x < 0 or x >= 1")
    with pytest.raises(InputError, match="empty"):
        prove("x >= 1", on={"x": (0, 1)}, given="x < 0 or x > 1")


def test_trees_and_names():
    x, u = variables("x u")
    claim = (u > 0.6) | (x < 1)
    proof = prove(claim, on={x: (0, "c")}, given=equal(x**2, x), let={u: Phi(x), "c": 2})
    assert str(proof).startswith("proved: Phi(x) > 0.6 or x < 1 for 0 <= x <= 2, x^2 = x\n")
    with pytest.raises(InputError, match="has a meaning"):
        prove("x > 0", on={x: (1, 2)}, let={x: 3})


def test_a_certificate_is_for_the_order_in_which_its_claim_is_defined():
    on = {"x": (-1, 1)}
    partial, total = prove("x <= 0 or sqrt(x) >= 0", on=on), prove("x <= 0 or x >= 0", on=on)
    assert prove("sqrt(x) >= 0 or x <= 0", on=on).verdict == "undefined"
    assert not recheck(partial.certificate, as_problem("sqrt(x) >= 0 or x <= 0", on))
    assert recheck(partial.certificate, as_problem("0 >= x or 0 <= sqrt(x)", on))
    assert recheck(total.certificate, as_problem("x >= 0 or x <= 0", on))
