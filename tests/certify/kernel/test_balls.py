from fractions import Fraction

import mpmath as mp
import pytest
from flint import arb, arb_series, ctx

from prtheory.certify.kernel.balls import (
    is_convex,
    mean_value_bound,
    program,
    series,
    slopes,
    taylor_bound,
)
from prtheory.certify.kernel.goal import Invalid
from prtheory.formula import formula
from tests.certify.kernel.spelling import box, value

# fmt: off
SMOOTH = [
    *(f"{name}(x)" for name in ("sqrt", "exp", "log", "sin", "cos", "tan", "asin", "acos", "atan")),
    *(f"{name}(x)" for name in ("sinh", "cosh", "tanh", "erf", "erfc", "Gamma", "abs", "sign")),
    "abs(-x)", "sign(-x)", "min(x, 1)", "min(1, x^2)", "max(x, -1)", "max(2*x, x)", "pi/x - x",
    "x^0", "x^1", "x^2", "x^3", "x^6", "x^-1", "(-x)^-2", "x^x", "2^x + x*x",
]
# fmt: on


def run(text, x):
    with ctx.workprec(64):
        return program((formula(text),), 64)({"x": x})[0]


def mean_bound(text, on):
    return float(mean_value_bound((formula(text),), [arb(1)], box(on), 64)[0])


def taylor(text, order, on):
    return float(taylor_bound(formula(text), order, *box(on), 64))


@pytest.mark.parametrize("text", SMOOTH)
def test_values_and_series_agree_with_mpmath(text):
    terms = run(text, arb_series([0.375, 1], prec=3)) + arb_series([], prec=3)
    found = [float(run(text, arb(0.375))), *(float(terms[k]) for k in range(3))]
    expected = mp.taylor(lambda x: value(formula(text), {"x": x}), 0.375, 2)
    assert found == pytest.approx([float(c) for c in (expected[0], *expected)], abs=1e-9)


@pytest.mark.parametrize(
    "text",
    ["sqrt(x)", "log(x)", "1/x", "x^-1", "x^(1/2)", "sign(x)", "asin(x + 1)", "Gamma(x - 1/2)"],
)
@pytest.mark.parametrize("middle", [0, 0.0625, -0.0625])
def test_an_edge_or_a_jump_in_the_ball_is_refused(text, middle):
    for x in (arb(middle, 0.125), arb_series([arb(middle, 0.125), 1], prec=3)):
        with pytest.raises(Invalid, match="not smooth"):
            run(f"({text})^0", x)


@pytest.mark.parametrize("text", ["abs(x)", "min(x, 0)", "max(x, 0)"])
def test_a_kink_has_a_value_but_no_series(text):
    assert run(text, arb(0, 1)).contains(0)
    with pytest.raises(Invalid, match="not smooth"):
        run(text, arb_series([arb(0, 1), 1], prec=3))


@pytest.mark.parametrize("x", [arb(0), arb_series([0, 1], prec=3)])
@pytest.mark.parametrize("text", ["sign(x)", "1/x", "1/(x - x)"])
def test_a_jump_or_a_pole_at_an_exact_point_is_refused(text, x):
    with pytest.raises(Invalid, match="not smooth"):
        run(text, x)


def test_a_series_with_one_infinite_term_is_refused():
    with pytest.raises(Invalid, match="not smooth"):
        run("exp(x)", arb_series([0, arb.pos_inf()], prec=2))


def test_a_power_of_a_ball_around_zero_has_a_value():
    assert run("x^5", arb(0, 1)).is_finite()


def test_the_largest_exponent():
    assert program((formula("x") ** 2**64,), 64)({"x": arb(1)}) == [1]
    with pytest.raises(Invalid, match="too large"):
        program((formula("x") ** (2**64 + 1),), 64)({"x": arb(1)})


@pytest.mark.parametrize(
    ("text", "on", "bound"),
    [
        ("3*x - y/4", "x=1:2 y=-1:4", 2),  # A plane is bounded at its lowest corner,
        ("x^2", "x=1:2", 1),  # and so is any monotone formula.
        ("x^2", "x=-2:-1", 1),
        ("x^2", "x=1:9", 1),
        ("x^2", "x=-1:1", -2),
        ("x^2", "x=-1:3", -6),  # Slopes from −2 to 6 give the centre 0.
        ("x^2", "x=-3:1", -6),
        ("x^2/64", "x=-1:3", -6 / 64),
        ("x/2^40", "x=2^40:2^41", 1),
        ("pi", "x=0:1", mp.pi),
    ],
)
def test_the_mean_value_form(text, on, bound):
    assert bound - 1e-6 < mean_bound(text, on) <= bound


def test_the_mean_value_form_of_a_weighted_sum_and_its_costs():
    exprs, weights = (formula("x^2 + y"), formula("y"), formula("x^2")), [arb(2), arb(-3), arb(1)]
    bound, costs = mean_value_bound(exprs, weights, box("x=-1:1 y=0:5 z=0:1"), 64)
    assert float(bound) == pytest.approx(-11)
    assert {x: float(costs[x]) for x in costs} == pytest.approx({"x": 6, "y": 0}, abs=1e-6)


@pytest.mark.parametrize("slope", [2, -2, Fraction(1, 2**99)])
def test_a_constant_slope_costs_nothing(slope):
    assert mean_value_bound((slope * formula("x"),), [arb(1)], box("x=0:1"), 64)[1] == {"x": 0}


@pytest.mark.parametrize("on", ["x=-1:2", "x=-2:1"])
def test_the_cost_covers_both_sides_however_the_centre_is_rounded(on):
    exprs = (formula("x^2"),)
    balls, [[slope]] = slopes(exprs, box(on), 200)
    cost = mean_value_bound(exprs, [arb(1)], box(on), 200)[1]["x"]
    with ctx.workprec(200):
        slope = arb(0) + arb(1) * slope  # Weighting it widens it a little.
        least = -slope.lower() * slope.upper() / slope.rad() * balls["x"].rad()
        assert not cost < least


def test_a_slope_that_just_reaches_zero_is_expanded_at_the_lower_end(monkeypatch):
    known = {"x": arb(0, 1)}, [[arb(arb(0, 1).rad(), 1)]]
    monkeypatch.setattr("prtheory.certify.kernel.balls.slopes", lambda *_: known)
    assert mean_bound("x", "x=-1:1") == pytest.approx(-1)


def test_bounds_are_exact_numbers_below_the_value():
    third, on = formula("1/3 + 0*x"), box("x=0:1")
    for bound in (
        mean_value_bound((third,), [arb(1)], on, 200)[0],
        taylor_bound(third, 1, *on, 200),
    ):
        with ctx.workprec(400):
            assert bound.is_exact() and 0 < 1 - 3 * bound < 1e-55


@pytest.mark.parametrize("on", ["x=0:inf", "x=-inf:0"])
def test_an_unbounded_box_is_refused(on):
    with pytest.raises(Invalid, match="not bounded"):
        mean_bound("atan(x)", on)


@pytest.mark.parametrize(
    ("text", "convex"),
    [
        ("x^2/8", True),
        ("x^2 + y^2 + 1.9*x*y", True),
        ("x^2 + y^2 + 2.1*x*y", False),
        ("x^2 + 9*y^2 + 5.9*x*y", True),
        ("x^2 + y^2 + z^2 - 0.9*(x*y + y*z + x*z)", True),
        ("x^2 + y^2 + z^2 - 1.1*(x*y + y*z + x*z)", False),
        ("x^2 - y^2", False),
        ("x", False),
        ("x^2 - abs(x)", False),
    ],
)
def test_convexity_is_a_positive_definite_hessian(text, convex):
    assert is_convex(formula(text), box("x=-1:1 y=-1:1 z=-1:1"), 64) is convex


@pytest.mark.parametrize(
    ("text", "order", "on", "bound"),
    [
        ("x^2", 1, "x=1:5", 9 - 10 * 2),
        ("x^2", 2, "x=1:5", 9 - 6 * 2 - 4),
        ("-x^3", 2, "x=1:5", -27 - 27 * 2 - 15 * 4),
        ("x^3", 3, "x=-3:3", -27),
        ("x^0", 2, "x=-3:3", 1),
        ("x^32", 32, "x=-1:1", -1),
    ],
)
def test_taylors_form(text, order, on, bound, monkeypatch):
    monkeypatch.setattr(ctx, "cap", 2)
    assert bound - 1e-5 < taylor(text, order, on) <= bound


def test_a_series_that_lost_a_term_to_cancellation_is_refused():
    with pytest.raises(Invalid, match="too short"):
        taylor("x/x", 3, "x=0:0")


def test_a_series_ends_at_its_order():
    assert series(formula("x^3"), arb(2), 2) == [8, 12, 6]
