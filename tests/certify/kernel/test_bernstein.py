"""Bernstein coefficients and the rule that reads them, on cases that can be worked out by hand."""

from fractions import Fraction

import pytest
from flint import arb, fmpq, fmpz_mpoly_ctx

from prtheory.certify.kernel.bernstein import is_positive, place
from prtheory.certify.kernel.goal import Invalid
from prtheory.certify.kernel.rules import apply
from prtheory.certify.kernel.taylor import Model, Side
from tests.certify.kernel.forgery import Forgery as F
from tests.certify.kernel.spelling import box, goal, ranges
from tests.certify.kernel.test_models import made

WHOLE = (fmpq(-1), fmpq(1))
SIDE = Side("x", Fraction(-1), Fraction(5))


@pytest.mark.parametrize(
    ("on", "low", "high"),
    [
        ("x=-1:5", -1, 1),
        ("x=0:1/3", fmpq(-2, 3), fmpq(-5, 9)),
        ("x=3:3", fmpq(1, 3), fmpq(1, 3)),
        ("x=sqrt(2):3", fmpq(-800, 4096), fmpq(1, 3)),  # −799.8
        ("x=0:pi", fmpq(-2, 3), fmpq(1559, 4096)),  # 1558.7
        ("x=0:sqrt(5)", fmpq(-2, 3), fmpq(323, 4096)),  # 322.3
    ],
)
def test_where_a_range_lies_in_its_frame(on, low, high):
    assert place(*box(on), SIDE, 64) == (low, high)


@pytest.mark.parametrize("on", ["x=-1.1:1", "x=1:5.1", "x=3:1"])
def test_the_frame_must_hold_the_range(on):
    with pytest.raises(Invalid, match="does not hold"):
        place(*box(on), SIDE, 64)


@pytest.mark.parametrize("on", ["x=0:inf", "x=-inf:0", "x=0:4^10000", "x=2^(-5000):1"])
def test_an_end_that_would_be_a_long_number_is_refused(on):
    with pytest.raises(Invalid, match="not bounded"):
        place(*box(on), SIDE, 64)


def least_is_zero(of, cell, degrees):
    return [is_positive(of, cell, degrees, strict) for strict in (False, True)] == [True, False]


@pytest.mark.parametrize(
    ("coefficients", "cell", "degree", "least"),
    [
        ([0], WHOLE, 0, 0),
        ([0, 1], WHOLE, 1, -1),
        ([0, -1], WHOLE, 32, -1),
        ([0, 0, 1], WHOLE, 2, -1),
        ([0, 0, 3], WHOLE, 3, -1),
        ([0, 0, 1], WHOLE, 1, -1),  # The square counts as an error.
        ([0, 2, 1], WHOLE, 1, -3),
        ([0, 6, 36], (fmpq(1, 3), fmpq(1, 2)), 2, 6),
        ([0, -6, -36], (fmpq(1, 3), fmpq(1, 2)), 2, -12),
        ([0, 6], (fmpq(1, 6), fmpq(5, 6)), 1, 1),
        ([0, 6], (fmpq(-1, 3), fmpq(1, 3)), 1, -2),
        ([0, 6], (fmpq(1, 3), fmpq(1, 3)), 1, 2),
    ],
    ids=str,
)
@pytest.mark.parametrize("error", [0, 5])
def test_the_least_coefficient_decides(coefficients, cell, degree, least, error):
    def raised(by):
        constant, *rest = coefficients
        return made(constant + error - least + by, *rest, unit=fmpq(1, 4), error=error / 4)

    assert least_is_zero(raised(0), [cell], [degree])
    assert is_positive(raised(1), [cell], [degree], strict=True)
    assert not is_positive(raised(-1), [cell], [degree], strict=False)


def test_an_error_is_rounded_up_to_whole_units():
    assert not is_positive(made(0, error=0.25), [WHOLE], [0], strict=False)


def test_digits_far_below_the_error_are_dropped_at_a_unit_for_each_term():
    def holds(error, room):
        return is_positive(made(error + room + 64, 64, error=error), [WHOLE], [1], strict=False)

    assert holds(2**27, 0)
    for error, unit in ((2**28, 2), (2**30, 8)):
        assert holds(error, 2 * unit)
        assert not holds(error, unit)


def in_variables(count):
    ring = fmpz_mpoly_ctx.get(("t", count), "lex")
    return Model([ring.constant(count), sum(ring.gens())], fmpq(1), arb(0)), [WHOLE] * count


def test_every_variable_is_substituted():
    assert least_is_zero(*in_variables(3), [1, 2, 3])
    model, cell = in_variables(2)
    for bad in ((cell, [1]), ([*cell, WHOLE], [1, 1])):
        with pytest.raises(ValueError, match="zip"):
            is_positive(model, *bad, strict=False)


@pytest.mark.parametrize("degrees", [[-1, 1], [1, 33], [1.0, 1], [9, 9, 9, 9, 10]])
def test_degrees_out_of_range_are_refused(degrees):
    with pytest.raises(Invalid, match="degrees"):
        is_positive(*in_variables(len(degrees)), degrees, strict=False)


def test_the_most_coefficients():
    ring = fmpz_mpoly_ctx.get(("t", 5), "lex")
    assert is_positive(Model([ring.constant(0)], fmpq(1)), [WHOLE] * 5, [9] * 5, strict=False)


def step(sides="x=0:1", order=2, bits=64, degrees=(2,), *multipliers):
    return ["bernstein", ranges(sides), order, bits, list(degrees), *multipliers]


@pytest.mark.parametrize(
    ("text", "good"),
    [
        *(("x >= 0 | x=0:1", step(order=n)) for n in (1, 32)),
        *(("x >= 0 | x=0:1", step(bits=n)) for n in (8, 4096)),
        ("x*y >= 0 | x=0:1 y=0:1", step("x=0:1 y=0:2", degrees=[1, 1])),
        ("x >= 0 | x=-1:1 | 1/x >= 0, 2*x >= 0", step("x=-1:1", 2, 64, [2], [0, "0"], [1, "1/2"])),
    ],
    ids=str,
)
def test_the_rule_closes_its_goal(text, good):
    assert apply(goal(text), good) == []


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        *((step(order=n), "accuracy") for n in (0, 33)),
        *((step(bits=n), "accuracy") for n in (7, 4097)),
        *((step(sides), "twice") for sides in ("", "x=0:1 x=0:1")),
        *((step(sides), "not a range") for sides in ("x=1:1", "x=1:0", "x=-1:pi", "x=-pi:1")),
        (step("x=-pi:pi"), "not a range"),
        (step(), "too low"),
    ],
    ids=str,
)
def test_the_rule_names_what_is_wrong(bad, cause):
    with pytest.raises(Invalid, match=cause):
        apply(goal("x > 0 | x=0:1"), bad)


# fmt: off
FORGERIES = [
    F("bernstein.is_positive", "degrees, strict=True -> degrees", "y >= 0", "x=0:1 y=-1:1",
      "x=0 y=-1", [step("x=0:1 y=-1:1", degrees=[1])]),
    F("bernstein.is_positive", "0 <= d <= 32 -> d <= 32", "x >= 1/2", "x=0:1", "x=0",
      [step(degrees=[-1])]),
]
# fmt: on


@pytest.mark.parametrize("forgery", FORGERIES, ids=str)
def test_only_this_condition_rejects_the_false_claim(forgery):
    forgery.confirm()
