"""Claims with a little room, on bounded boxes: Taylor models, kinks, denominators, multipliers."""

from collections import Counter

import numpy as np
import pytest
from scipy.optimize import linprog

from prtheory.certify import prove, recheck
from prtheory.certify.search.multipliers import best_weights

UNIT = (0, 1)
CUBE = dict.fromkeys("xyz", UNIT)
SIX = dict.fromkeys("abcxyz", UNIT)
#: Each claim holds with the first constant and fails with the second.
SHARP = {
    "error of a polynomial": (
        "abs(exp(x) - (1 + x + x^2/2 + x^3/6 + x^4/24 + x^5/120)) <= {}",
        {"x": ("-1/4", "1/4")},
        (),
        ("3.5159e-7", "3.5158e-7"),
    ),
    "relative error": (
        "abs((x - x^3/6)/sin(x) - 1) <= {}",
        {"x": ("1/100", "pi/4")},
        (),
        ("0.0034708", "0.0034706"),
    ),
    "error below the last bit of a double": (
        "abs((x - x^3/6)/sin(x) - 1) <= {}",
        {"x": ("1e-7", "1e-5")},
        (),
        ("8.34e-23", "8.33e-23"),
    ),
    "three variables": (
        "sin(3*x)*sin(3*y)*sin(3*z)*exp(-x - y - z) <= {}",
        CUBE,
        (),
        ("0.24486", "0.24484"),
    ),
    "six variables": (
        "(a + b + c + x + y + z)/sqrt(3 + a^2 + b^2 + c^2 + x^2 + y^2 + z^2) <= {}",
        SIX,
        (),
        ("2.0001", "1.9999"),
    ),
    "a corner of two side conditions": (
        "x + y + sin(z) <= {}",
        CUBE,
        ("x^2 + y^2 <= 1", "z <= x*y"),
        ("1.89365", "1.89363"),
    ),
    "the least of four": (
        "min(x*y, min(1 - x, min(1 - y, exp(-z)))) <= {}",
        CUBE,
        (),
        ("0.38197", "0.38196"),
    ),
    "a jump": ("sign(x - y)*cos(x + y) + x <= {}", {"x": UNIT, "y": UNIT}, (), ("1.5404", "1.54")),
}


@pytest.mark.parametrize(("claim", "on", "given", "constants"), SHARP.values(), ids=SHARP)
def test_a_constant_is_decided_on_both_sides_of_the_sharp_one(claim, on, given, constants):
    true, false = (prove(claim.format(c), on=on, given=given, boxes=30_000) for c in constants)
    assert (true.verdict, false.verdict) == ("proved", "refuted")
    assert recheck(true.certificate)
    assert len(true.certificate["proof"]) < 600


def test_a_polynomial_may_touch_zero_at_a_corner():
    proof = prove("x*y*(1 - z) + z*(2 - x - y) + x*y*z*(x - y)/3 >= 0", on=CUBE)
    assert [step[0] for step in proof.certificate["proof"]] == ["bernstein"]


def test_the_boxes_of_a_proof_share_their_models():
    proof = prove(
        "sin(9*x + y)*cos(7*y - x) + sin(9*x + y)^2 >= -0.2501", on={"x": UNIT, "y": UNIT}
    )
    frames = Counter(str(step[1]) for step in proof.certificate["proof"] if step[0] == "bernstein")
    assert max(frames.values()) > 1


@pytest.mark.parametrize("count", [1, 2, 5])
def test_the_multipliers_are_those_of_a_general_solver(count):
    rng = np.random.default_rng(count)
    for _ in range(20):
        f, givens = rng.normal(size=60), rng.normal(size=(count, 60))
        rows = np.column_stack([np.ones(60), givens.T])
        best = linprog([-1] + [0] * count, rows, f, bounds=[(None, None)] + [(0, None)] * count)
        weights = best_weights(f, givens)
        assert (weights >= 0).all()
        assert (f - weights @ givens).min() == pytest.approx(-best.fun)


@pytest.mark.parametrize(
    ("claim", "on"),
    [
        ("cosh(x) <= exp(x^2/2.00001)", {"x": ("-inf", "inf")}),
        ("(1 - p)*exp(-p*t) + p*exp((1 - p)*t) <= exp(t^2/8.001)", {"p": UNIT, "t": "-inf:inf"}),
        ("Gamma(x + 1)/Gamma(x + 1/2) >= 1.00001*sqrt(x)", {"x": "1:inf"}),
    ],
)
def test_a_claim_that_fails_only_next_to_its_zeros_or_far_out_is_refuted(claim, on):
    assert prove(claim, on=on, boxes=10_000).verdict == "refuted"


def test_a_side_condition_ends_infinite_ranges_before_they_are_halved():
    names = [f"x{i}" for i in range(12)]
    ball = " + ".join(f"{x}^2" for x in names) + " < 1"
    proof = prove("*".join(names) + " <= 1", on=dict.fromkeys(names, "-inf:inf"), given=ball)
    assert len(proof.certificate["proof"]) == 4 * len(names) + 1


def test_a_paving_that_began_well_does_not_keep_the_search_from_a_counterexample():
    claim = "p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) >= 2.00001*(p - q)^2"
    assert prove(claim, on=dict.fromkeys("pq", (0.02, 0.98)), boxes=10_000).verdict == "refuted"
