"""The rules for Gamma and for periods: their false certificates, and their values by mpmath."""

from fractions import Fraction

import mpmath as mp
import pytest
from flint import arb, arb_series, ctx

from prtheory.certify.kernel.balls import program
from prtheory.certify.kernel.goal import Invalid
from prtheory.certify.kernel.interval import enclosure, hull
from prtheory.certify.kernel.rules import apply
from prtheory.certify.kernel.rules.functions import log_gamma
from prtheory.formula import formula
from tests.certify.kernel.forgery import Forgery as F
from tests.certify.kernel.spelling import box, exactly, goal, goal_text, value

LINE = "x=-inf:inf"


def period(start, stop):
    return ["period", "x", start, stop]


def stirling(part="log(Gamma(x))", n=1, u="u"):
    return ["stirling", part, n, u]


def chord(*points):
    return ["log_convex", *points]


# fmt: off
FORGERIES = [
    F("rules.recurrence", 'part.op == "Gamma" -> True', "sin(x) >= 0", "x=4:5", "x=4",
      [["recurrence", "sin(x)"]]),
    F("rules.recurrence", ") / z -> )", "Gamma(x) >= 2", "x=2:3", "x=2",
      [["recurrence", "Gamma(x)"]]),
    F("rules.stirling", 'part.op == "log" and ', "sin(Gamma(x)) >= 2", "x=10:11", "x=10",
      [stirling("sin(Gamma(x))")]),
    F("rules.stirling", ' and part.args[0].op == "Gamma"', "log(sqrt(x)) >= 2", "x=10:11", "x=10",
      [stirling("log(sqrt(x))")]),
    F("rules.stirling", " + var(u) * last", "log(Gamma(x)) <= -0.01", "x=1:1.001", "x=1",
      [stirling()]),
    F("rules.stirling", "var(u) * last -> last", "log(Gamma(x)) >= 0.0001", "x=1:1.001", "x=1",
      [stirling()]),
    F("rules.stirling", "is_fresh(goal, u) -> True", "log(Gamma(x)) + u >= -0.5",
      "x=1:1.001 u=-1:0", "x=1 u=-1", [stirling(), ["mean"]]),
    F("rules.log_convex", ", goal.show(b - a)", "log(Gamma(x)) <= 0", "x=1/4:1/2", "x=1/2",
      [chord("1", "x", "2")]),
    F("rules.log_convex", ", goal.show(c - b)", "log(Gamma(x)) <= 0", "x=3:4", "x=3",
      [chord("1", "x", "2")]),
    F("rules.log_convex", "goal.show(a, strict=True), ", "x > 0", "x=-0.5:-0.49", "x=-0.5",
      proof=[chord("x", "1/10", "1"), ["enclose"], ["enclose"], ["recurrence", "Gamma(x)"],
             ["empty", 0], ["known"]]),
    F("rules.log_convex", "Fact(room) -> Fact(room, strict=True)", "log(Gamma(x)) < 0", "x=1:2",
      "x=1", [chord("1", "x", "2")]),
    F("rules.log_convex", "Fact(room) -> Fact(-room)", "log(Gamma(x)) >= 0", "x=1:2", "x=3/2",
      [chord("1", "x", "2")]),
    F("rules.log_convex", "*defined(goal, a, b, c), ", "log(Gamma(x)) <= 0", "x=3:4", "x=3",
      [chord("1", "x + sqrt(2 - x)^2", "2")]),
    F("rules.period", "sign_of(length) == 1 -> True", "sin(x) >= 0", LINE, "x=-1",
      [period("0", "0")]),
    F("rules.period", "repeats(goal.f, goal.range(x).name, length) -> True", "x >= 0", LINE, "x=-1",
      [period("0", "1")]),
    F("rules.period", "high - low -> high + low", "cos(x) <= 1/2", LINE, "x=0",
      [period("pi/2", "3*pi/2")]),
    F("rules.period", " if repeats(fact.margin, x, length)", "sin(x) >= 0", LINE, "x=10",
      [period("0", "2*pi")], given=["x >= 10"]),
    F("rules.repeats", "turns.denominator == 1 -> True", "sin(x) >= -1/2", LINE, "x=-1",
      [period("0", "pi")]),
    F("rules.repeats", " and is_affine(node.args[0], x)", "sin(sign(x)) >= 0", LINE, "x=-1",
      [period("1", "2")]),
    F("rules.repeats", 'node.op in ("sin", "cos", "tan") -> node.args', "sinh(x) >= 0", LINE,
      "x=-1", [period("0", "2*pi")]),
    F("rules.repeats", " and node is not var(x)", "x >= 0", LINE, "x=-1", [period("0", "1")]),
    F("rules.repeats", "all(args) and ", "x + 1 >= 0", LINE, "x=-2", [period("0", "1")]),
    F("interval.gamma", " if start > _GAMMA_ARGMIN ->  if True", "Gamma(x) >= 0.9", "x=1:2",
      "x=3/2", proof=[["enclose"], ["enclose"]]),
    F("interval.gamma", " if stop < _GAMMA_ARGMIN ->  if True", "Gamma(x) >= 0.9", "x=1:2",
      "x=3/2", proof=[["enclose"], ["enclose"]]),
    F("interval.gamma", "max(first.high, last.high) -> last.high", "Gamma(x) <= 1.1", "x=1/2:2",
      "x=1/2"),
    F("interval.gamma", "max(first.high, last.high) -> first.high", "Gamma(x) <= 1.1", "x=1:3",
      "x=3"),
]
# fmt: on


@pytest.mark.parametrize("forgery", FORGERIES, ids=str)
def test_only_this_condition_rejects_the_false_claim(forgery):
    forgery.confirm()


@pytest.mark.parametrize("n", [1, 2, 3, 6, 16])
@pytest.mark.parametrize("x", ["1/4", "1", "5/2", "8"])
def test_log_gamma_lies_between_two_sums_of_stirlings_series(n, x):
    [new] = apply(goal("log(Gamma(x)) >= 0 | x=0:inf"), stirling(n=n))
    with mp.workdps(120):
        at = value(formula(x), {})
        sums = sorted(value(new.f, {"x": at, "u": mp.mpf(u)}) for u in (0, 1))
        assert sums[0] < mp.loggamma(at) < sums[1]


@pytest.mark.parametrize("z", ["1/2", "1", "7/2", "100", "1/3", "101", "pi"])
def test_the_known_values_of_gamma_are_right(z):
    with mp.workdps(60):
        logarithm = exactly(enclosure(log_gamma(formula(z)), (), 200).low)
        assert mp.almosteq(logarithm, mp.loggamma(value(formula(z), {})), 1e-50)


@pytest.mark.parametrize(
    ("z", "written_out"),
    [
        *((z, True) for z in ("1/2", "1", "100")),
        *((z, False) for z in ("-1/2", "0", "4/3", "201/2", "101", "pi")),
    ],
)
def test_which_values_of_gamma_are_written_out(z, written_out):
    assert (str(log_gamma(formula(z))) != f"log(Gamma({z}))") is written_out


@pytest.mark.parametrize("n", [0, -1, 17, 10**100, 1.5, "2", None])
def test_a_bad_number_of_terms_is_refused(n):
    with pytest.raises(Invalid, match="number of terms"):
        apply(goal("log(Gamma(x)) >= 0 | x=2:inf"), stirling(n=n))


def test_a_period_keeps_the_givens_that_repeat():
    old = goal("sin(2*x + y) >= 0 | x=0:inf y=0:1 | cos(4*x) > 0, x > 0, sin(x) > 0, y > 0")
    [new] = apply(old, period("0", "pi"))
    assert goal_text(new, old) == "sin(2*x + y) >= 0 | x=0:pi y=0:1 | cos(4*x) > 0, y > 0"


def test_a_tangent_repeats_too():
    [new] = apply(goal(f"tan(x) >= 0 | {LINE}"), period("-pi", "pi"))
    assert new.box == box("x=-pi:pi")


@pytest.mark.parametrize("f", ["sin(x*y)", "sin(x) + 0*log(x)", "sin(x/2)", "sin(x + 0/x)"])
def test_what_may_change_in_a_turn_has_no_period(f):
    with pytest.raises(Invalid, match="does not have this period"):
        apply(goal(f"{f} >= 0 | x=0:inf y=0:1"), period("0", "2*pi"))


@pytest.mark.parametrize(
    ("on", "least", "greatest"),
    [("0:1", 1, mp.inf), ("1/10:1/2", 0.5, "0.1"), ("3:30", 3, 30), ("1:inf", None, mp.inf),
     ("1:3", None, 3), ("7/2:4", 3.5, 4)],
)  # fmt: skip
def test_gamma_is_enclosed_tightly_on_wide_ranges(on, least, greatest):
    with mp.workdps(40):
        low, high = map(exactly, enclosure(formula("Gamma(x)"), box(f"x={on}"), 64))
        smallest = mp.gamma(least or mp.findroot(mp.digamma, 1.5))
        largest = mp.gamma(greatest)
        assert smallest * (1 - 1e-12) < low <= smallest
        assert largest <= high <= largest * (1 + 1e-12)


@pytest.mark.parametrize("radius", [2.0**-17, 2.0**-20, 2.0**-26])
@pytest.mark.parametrize("offset", [0, 1 / 2, 1, -1, 2])
def test_gamma_is_enclosed_on_a_short_range_at_its_minimum(radius, offset):
    middle, f = 1.4616321449683623 + offset * radius, formula("Gamma(x)")
    ends = Fraction(middle) - Fraction(radius), Fraction(middle) + Fraction(radius)
    with ctx.workprec(64):
        ball, run = arb(middle, radius), program((f,), 64)
        in_series = [run({"x": arb_series([ball, 1], prec=n)})[0][0] for n in (1, 2)]
        found = [hull(each) for each in (run({"x": ball})[0], *in_series)]
    found.append(enclosure(f, box("x={}:{}".format(*ends)), 64))
    with mp.workdps(40):
        for x in (mp.mpf(middle) + side * radius for side in (-1, -1 / 2, 0, 1 / 2, 1)):
            assert all(exactly(low) <= mp.gamma(x) <= exactly(high) for low, high in found)


def test_the_least_value_of_gamma_is_right_to_its_last_digit():
    with mp.workdps(90):
        least = mp.gamma(mp.findroot(mp.digamma, 1.5))
        assert 0 < least - exactly(enclosure(formula("Gamma(x)"), box("x=1:2"), 256).low) < 1e-59
