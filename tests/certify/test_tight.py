"""Inequalities with equality along a curve, at a zero of high order, or across a kink."""

import re

import pytest

from prtheory.certify import prove, recheck
from tests.certify.kernel.spelling import ranges

PLANE, QUADRANT = "x=-inf:inf y=-inf:inf", "x=0:inf y=0:inf"
POSITIVE, SQUARE = ["x > 0", "y > 0"], "x=0:1 y=0:1"
INSIDE = ["0 < x < 1", "0 < y < 1"]
DIVERGENCE = "x*log(x/y) + (1 - x)*log((1 - x)/(1 - y))"

# Each claim is true with the first value of c, and false with the second.
# fmt: off
CLAIMS = {
    "reverse triangle": ("abs(abs(x) - abs(y)) <= c*abs(x - y)", "1", "0.999", PLANE, []),
    "contraction by tanh": ("abs(tanh(x) - tanh(y)) <= c*abs(x - y)", "1", "0.999", PLANE, []),
    "shrinkage": ("abs(sign(x)*max(abs(x) - y, 0) - x) <= c*y", "1", "0.999",
                  "x=-inf:inf y=0:inf", []),
    "Bernoulli, with a base of 0": ("(1 + x)^y >= 1 + c*x*y", "1", "1.001",
                                    "x=-1:inf y=1:inf", []),
    "Pinsker": (f"{DIVERGENCE} >= c*(x - y)^2", "2", "2.01", SQUARE, INSIDE),
    "Fenchel and Young": ("x*y <= c*exp(x) + y*log(y) - y", "1", "0.999",
                          "x=-inf:inf y=0:inf", ["y > 0"]),
    "weighted means": ("x^t*y^(1 - t) <= c*(t*x + (1 - t)*y)", "1", "0.999",
                       f"{QUADRANT} t=0:1", POSITIVE),
    "Napier": ("(log(x) - log(y))/(x - y) < c/y", "1", "0.999", QUADRANT, ["0 < y < x"]),
    "factors that change sign together": ("x^x*y^y >= c*x^y*y^x", "1", "1.001",
                                          QUADRANT, POSITIVE),
    "a root that is squared away": ("atan(x) > c*x/(1 + 2*sqrt(1 + x^2))", "3", "3.001",
                                    "x=0:inf", ["x > 0"]),
    "a zero of order 7": ("atan(x) <= x*(15 + c*x^2)/(15 + 9*x^2)", "4", "3.999", "x=0:inf", []),
    "softplus": ("log(1 + exp(x)) >= max(c*x, 0)", "1", "1.001", "x=-inf:inf", []),
    "one part for two variables": ("sin(x*y) >= c", "0", "0.001", "x=0:pi y=0:1", []),
    "a curve made a plane": ("1 - cos(y - x^2) >= c*(y - x^2)^2*exp(-x*y)", "1/3", "1/2",
                             SQUARE, []),
    "a sum of parts": ("exp(cos(x)*cos(y)) - sqrt(x^2 + y^2) <= c*exp(1)", "1", "0.999",
                       "x=-9:9 y=-9:9", []),
    "two halves above their tangents": (
        f"c*(sqrt(x) - sqrt(y))^2 + (sqrt(1 - x) - sqrt(1 - y))^2 <= {DIVERGENCE}", "1", "1.1",
        SQUARE, INSIDE),
    "only a ratio matters": ("c*(x + y)^t <= x^t + y^t", "1", "1.001",
                             f"{QUADRANT} t=0:1", POSITIVE),
    "Jensen for the sine": ("sin(x) + sin(y) <= c*sin((x + y)/2)", "2", "1.999",
                            "x=0:pi y=0:pi", []),
    "a parabola that touches": ("sin(x) - sin(y) - cos(y)*(x - y) <= c*(x - y)^2",
                                "0.45", "0.4", "x=-1:1 y=-1:1", []),
    "a single zero in a triangle": ("cos(x) + cos(y) - cos(x + y) <= c", "3/2", "1.499",
                                    "x=0:pi y=0:pi", ["x + y <= pi"]),
}
# fmt: on


def decide(name, true):
    claim, good, bad, on, given = CLAIMS[name]
    claim = re.sub(r"\bc\b", good if true else bad, claim)
    box = {x: (low, high) for x, low, high in ranges(on)}
    return prove(claim, on=box, given=given, boxes=20_000)


@pytest.mark.parametrize("name", CLAIMS)
def test_a_tight_inequality_is_proved(name):
    proof = decide(name, true=True)
    assert proof.verdict == "proved"
    assert recheck(proof.certificate)


@pytest.mark.parametrize("name", CLAIMS)
def test_a_little_more_is_refuted(name):
    assert decide(name, true=False).verdict == "refuted"


def test_a_variable_that_only_a_given_holds_is_split_too():
    on, given = {"r": ("1/4", 2), "c": (0, "0.94")}, "r^2 - 2*r*c + 1 <= 0.2"
    claim = "0.3182393*(1 - c^2) + c*sqrt(1 - c^2) >= acos(c)"
    assert prove(claim, on=on, given=given, boxes=3000).verdict == "proved"


def test_a_failed_search_for_an_identity_leaves_the_other_methods_their_turn():
    ring = {"r": ("sqrt(0.8)", "sqrt(1.2)"), "s": (0, 2)}
    assert prove("s <= 0.9", on=ring, given=["s <= r", "r^2 - 2*s + 1 >= 0.4"], boxes=20_000)
