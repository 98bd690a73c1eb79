"""Gauss's function in the kernel, against mpmath."""

from fractions import Fraction
from itertools import product
from random import Random

import mpmath as mp
import pytest
from flint import arb, arb_series, ctx

from prtheory.certify.kernel.balls import program
from prtheory.certify.kernel.checker import FORMAT, check
from prtheory.certify.kernel.goal import Invalid, Range, conditions
from prtheory.certify.kernel.interval import _hyp2f1_is_positive, enclosure
from prtheory.certify.kernel.normal import NormalForm
from prtheory.formula import formula, hyp2f1
from tests.certify.kernel.spelling import box, exactly, fact_text, problem, value

ENDS = [*map(Fraction, ["-30", "-3", "-1", "-1/3", "0", "1e-9", "1/3", "3/4", "0.95", "0.999", 1])]
SLACK = 1e-30  # for mpmath's own rounding, at 40 digits


def real(q):
    return mp.mpf(q.numerator) / q.denominator


def gauss(a, b, c, x):
    try:
        return mp.hyp2f1(*(each.as_integer_ratio() for each in (a, b, c)), real(x))
    except ValueError:  # It seeks relative accuracy, and so gives up at a zero.
        return mp.mpf(0)


def parameters(rng):
    """Small denominators make whole differences, at which Arb changes its formulas."""
    n = rng.choice([1, 2, 2, 3, 3, 5])
    a, b = (Fraction(rng.randint(-4 * n, 4 * n), n) for _ in "ab")
    return a, b, Fraction(rng.randint(1, 4 * n), n)


def run(expr, x):
    with ctx.workprec(64):
        return program((formula(expr),), 64)({"x": x})[0]


# Intervals.


@pytest.mark.parametrize("seed", range(8))
def test_an_enclosure_holds_every_value(seed):
    rng = Random(seed)
    for _ in range(20):
        a, b, c = parameters(rng)
        low, high = sorted(rng.choices(ENDS, k=2))
        over = Range("x", formula(low), formula(high))
        with mp.workdps(40):
            below, above = map(exactly, enclosure(hyp2f1(a, b, c, "x"), (over,), 64))
            for x in {low + (high - low) * Fraction(k, 4) for k in range(5)}:
                if x < 1 or c - a - b > 0:
                    exact = gauss(a, b, c, x)
                    slack = SLACK * (1 + abs(exact))
                    assert below - slack <= exact <= above + slack, (a, b, c, low, high)


@pytest.mark.parametrize(
    "abc",
    [
        *("1/3, 1/5, 2", "1/3, 2/3, 2", "1/3, 4/3, 3/5", "1/3, 1/5, 4/3", "1/5, 1/3, 4/3"),
        *("1/3, -1/5, 17/15", "-3, 1/3, 1/5", "0, 7, 1/3"),
        *("1/3, 4/3, 2/3", "1/3, 4/3, 7/3", "1/3, 1/3, 2/3", "4/3, 1/3, 7/3", "7/3, 1/3, 4/3"),
    ],
)
@pytest.mark.parametrize("x", ["-30", "-3/2", "1/2", "63/64"])
def test_a_value_is_sharp_whichever_differences_are_whole(abc, x):
    with mp.workdps(40):
        exact = gauss(*map(Fraction, abc.split(", ")), Fraction(x))
        below, above = map(exactly, enclosure(formula(f"hyp2f1({abc}, {x})"), (), 64))
        assert below - SLACK <= exact <= above + SLACK
        assert above - below < 1e-13 * abs(exact)


@pytest.mark.parametrize(
    ("abc", "on", "low", "high"),
    [
        ("-1/2, 1/2, 2", "0:1", "8/(3*pi)", "1"),
        ("-1/2, 1/2, 2", "0:5", "8/(3*pi)", "1"),
        ("-1/2, -1/2, 1", "0:1", "1", "4/pi"),
        ("-1/2, 1/2, 1/2", "-3:1", "0", "2"),
        ("-1/2, 1/2, 1/2", "-inf:1", "0", "inf"),
        ("-3/2, -3/2, 1", "0:1", "1", "32/(3*pi)"),
        ("1/2, 1/2, 1", "0:1", "1", "inf"),
        ("1/2, 1/2, 1", "-inf:0", "0", "1"),
        ("1, 1, 2", "-1:1/2", "log(2)", "2*log(2)"),
        ("-1/2, 3, 1", "0:1", "-inf", "1"),
        ("0, 3, 1", "-2:1/2", "1", "1"),
        ("2, 2, 1", "0:1/2", "1", "12"),
        ("2, 2, 1", "-1/2:1/2", "4/27", "12"),  # (1 + x)/(1 - x)^3, which turns at -2
        ("2, 2, 1", "-9:-3", "-1/32", "-1/125"),
        ("-2, 1, 1/2", "-1:1/2", "-1/3", "23/3"),  # 1 - 4x + 8x^2/3, which turns at 3/4
        ("-2, 1, 1/2", "7/8:15/16", "-11/24", "-13/32"),
    ],
)
def test_where_it_is_monotone_the_enclosure_is_the_range(abc, on, low, high):
    found = enclosure(formula(f"hyp2f1({abc}, x)"), box(f"x={on}"), 64)
    ends = [float(end if "inf" in end else value(formula(end), {})) for end in (low, high)]
    assert [*map(float, found)] == pytest.approx(ends, abs=1e-14)


@pytest.mark.parametrize(
    ("abc", "on", "least"),
    [("2, 2, 1", "-2.01:-1.99", -1 / 27), ("-2, 1, 1/2", "0.749:0.751", -1 / 2)],
)
def test_at_a_turn_the_enclosure_is_good_to_second_order(abc, on, least):
    low, high = map(float, enclosure(formula(f"hyp2f1({abc}, x)"), box(f"x={on}"), 64))
    assert least - 2e-4 < low <= least < high < least + 2e-4


@pytest.mark.parametrize(
    ("abc", "on", "plain"),
    [
        *((abc, "-9:1", True) for abc in ("0, 5, 1", "5, 0, 1", "1, -5, 1", "-5, 1, 1")),
        *(("1/2, 3/4, 1/4", on, on == "0:1") for on in ("0:1", "-1/2:1")),
        *((abc, "0:1", False) for abc in ("-1/2, 2, 1", "2, -1/2, 1")),
    ],
)
def test_it_is_plainly_positive_by_eulers_integral_or_by_its_series(abc, on, plain):
    x = enclosure(formula("x"), box(f"x={on}"), 64)
    assert _hyp2f1_is_positive(*map(Fraction, abc.split(", ")), x) == plain


def test_an_infinite_range_is_enclosed_without_a_value_at_its_end():
    for a, b, c in product([-2, -0.5, 3], [-1, 0.5, 4], [0.5, 2]):
        low, high = enclosure(hyp2f1(a, b, c, "x"), box("x=-inf:0"), 64)
        for x in (0, -1.1, -7.1, -1e6):
            exact = float(mp.hyp2f1(a, b, c, x))
            assert float(low) - 1e-12 <= exact <= float(high) + 1e-12


# The domain.


@pytest.mark.parametrize(
    ("abc", "condition"),
    [
        *((abc, "1 - x >= 0") for abc in ("-1/2, 1/2, 2", "1/2, 1/3, 1")),
        *((abc, "1 - x > 0") for abc in ("1/2, 1/2, 1", "1, 2, 5/2", "2, 1, 5/2", "-1, 3, 1")),
    ],
)
def test_one_is_in_the_domain_if_c_exceeds_a_plus_b(abc, condition):
    assert [fact_text(*fact) for fact in conditions(formula(f"hyp2f1({abc}, x)"))] == [condition]


@pytest.mark.parametrize("abc", ["1, 1, 0", "1, 1, -1/2", "x, 1, 2", "1, pi, 2", "1, 1, 1 + x"])
@pytest.mark.parametrize("place", ["claim", "step"])
def test_a_certificate_with_other_parameters_is_rejected(abc, place):
    def certificate(abc):
        term = f"0*hyp2f1({abc}, 0)"
        claim, proof = f"{term} + 1 > 0", [["enclose"]] * 2
        if place == "step":
            claim, proof = "1 > 0", [["cases", term], *[["enclose"]] * 3]
        data = problem(claim, "x=0:1")
        return {"format": FORMAT, "problem": data, "point": {"x": "0"}, "proof": proof}

    check(certificate("1, 1, 2"))
    with pytest.raises(Invalid, match="hyp2f1"):
        check(certificate(abc))


# Balls and series.


@pytest.mark.parametrize("seed", range(4))
def test_a_series_on_a_ball_holds_the_taylor_coefficients_of_each_point(seed):
    rng = Random(seed)
    for _ in range(5):
        a, b, c = parameters(rng)
        middle, radius = rng.choice([-1.5, 0, 0.25, 0.5]), rng.choice([0, 2**-20, 2**-5])
        series = run(hyp2f1(a, b, c, "x^2/4 + x"), arb_series([arb(middle, radius), 1], prec=4))
        assert series.prec == 4
        with mp.workdps(40):
            f = [each.as_integer_ratio() for each in (a, b, c)]
            for x in {middle - radius, middle + radius}:
                terms = mp.taylor(lambda t, f=f: mp.hyp2f1(*f, t * t / 4 + t), x, 3)
                for k, term in enumerate(terms):
                    error = abs(exactly(series[k].mid()) - term)
                    assert error <= exactly(series[k].rad()) + SLACK
                    assert radius or error <= 1e-12 * (1 + abs(term))


def test_a_series_claims_no_more_terms_than_its_argument():
    assert run("hyp2f1(1, 1, 2, x)", arb_series([0.5, 1], prec=1)).prec == 1


def test_a_ball_may_touch_one_as_far_as_the_derivatives_exist():
    f = "hyp2f1(-1/2, 1/2, 2, x)"  # c − a − b is 2, so it has one derivative at 1.
    assert float(run(f, arb(1))) == pytest.approx(8 / (3 * mp.pi))
    assert float(run(f, arb_series([1, 1], prec=2))[1]) == pytest.approx(-2 / (3 * mp.pi))
    assert float(run("hyp2f1(-1/2, 1/4, 1/4, x)", arb(1))) == 0
    with pytest.raises(Invalid, match="not smooth"):
        run(f, arb_series([1, 1], prec=3))


@pytest.mark.parametrize(
    ("abc", "x"),
    [
        *(("-1/2, 1/2, 2", x) for x in (arb(1, 2**-40), arb(1.5), arb.nan())),
        *((abc, arb(1)) for abc in ("1/2, 1/2, 1", "-1, 2, 1", "2, -1, 1/2")),
    ],
)
def test_a_ball_that_leaves_the_domain_is_refused(abc, x):
    for ball in (x, arb_series([x, 1], prec=1)):
        with pytest.raises(Invalid, match="not smooth"):
            run(f"hyp2f1({abc}, x)", ball)


# The normal form.


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("hyp2f1(1/3, 1/5, 2, x - x)", "1"),
        ("hyp2f1(-1/2, 1/2, 2, x/x)", "8/3/pi"),
        ("hyp2f1(-1/2, -1/2, 1, 1)", "4/pi"),
        ("hyp2f1(1/2, 1/2, 3/2, 1)", "1/2*pi"),
        ("hyp2f1(1, 1, 3, 1)", "2"),
        ("hyp2f1(-5/2, 2, 1, 1)", "0"),
        ("hyp2f1(1/2, -1/2, 1/2, 1)", "0"),
        ("hyp2f1(1/3, 1/3, 1, 1)", "Gamma(1/3)/Gamma(2/3)^2"),
        ("hyp2f1(1/2, 1/2, 1, 1)", "hyp2f1(1/2, 1/2, 1, 1)"),
        ("hyp2f1(1/2, 3/4, 1, 1)", "hyp2f1(1/2, 3/4, 1, 1)"),
        ("hyp2f1(-2, 1, 1/2, x)", "1 + (-4 + 8/3*x)*x"),
        ("hyp2f1(3, -1, 2, x)", "1 + (-3/2*x)"),
        ("hyp2f1(0, 1/2, 2, x)", "1"),
        ("hyp2f1(1, -1/2, 2, x + x)", "hyp2f1(-1/2, 1, 2, 2*x)"),
    ],
)
def test_normal_forms(text, form):
    assert str(NormalForm()(formula(text)).tree) == form


@pytest.mark.parametrize("seed", range(4))
def test_the_normal_form_keeps_the_value(seed):
    rng = Random(seed)
    for _ in range(60):
        (a, b, c), x = parameters(rng), Fraction(rng.choice([-2, 0, 1, 1]))
        if x < 1 or c - a - b > 0:
            with mp.workdps(40):
                found = value(NormalForm()(hyp2f1(a, b, c, x)).tree, {})
                assert mp.almosteq(found, gauss(a, b, c, x), 1e-25, 1e-25), (a, b, c, x)


@pytest.mark.parametrize("q", ["1", "4", "1/2", "7/2", "-1/2", "-5/2", "1/3", "7/3", "-1/3"])
def test_gamma_is_reduced_to_its_value_between_zero_and_one(q):
    found = value(NormalForm().gamma(Fraction(q)).tree, {})
    assert mp.almosteq(found, mp.gamma(real(Fraction(q))), 1e-14)
    assert "Gamma(-" not in str(NormalForm().gamma(Fraction(q)).tree)
