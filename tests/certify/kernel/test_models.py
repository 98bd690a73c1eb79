"""The arithmetic of Taylor models, on cases that are small enough to work out by hand."""

import math
from fractions import Fraction

import pytest
from flint import arb, ctx, fmpq, fmpz_mpoly_ctx

from prtheory.certify.kernel.goal import Invalid
from prtheory.certify.kernel.taylor import Frame, Model, Side, model
from prtheory.formula import formula

RING = fmpz_mpoly_ctx.get(("t", 1), "lex")
T = RING.gen(0)


def made(*coefficients, unit=1, error=0):
    return Model([c * T**k for k, c in enumerate(coefficients)], fmpq(unit), arb(error))


def found(text, low=-1, high=1, order=2, bits=64):
    return model(formula(text), Frame((Side("x", Fraction(low), Fraction(high)),), order, bits))


def read(of):
    """The coefficients, and the error. Arb rounds that upward."""
    coefficients = [of.unit * part(1) for part in of.parts]
    return coefficients, pytest.approx(float(of.error), rel=1e-6, abs=0)


def roughly(of):
    coefficients, error = read(of)
    return pytest.approx([float(arb(c)) for c in coefficients], rel=1e-12, abs=1e-15), error


@pytest.mark.parametrize("value", [fmpq(-3), fmpq(-1, 2), fmpq(0), fmpq(1, 2), fmpq(3)])
def test_a_number_is_its_own_model(value):
    number = made(7).number(value)
    assert read(number) == ([value], 0)
    assert number.unit == (abs(value) or 1)


def test_a_ball_is_its_middle_and_its_radius():
    assert read(made(7).ball(arb(3, 0.5))) == ([3], 0.5)


def test_a_tiny_ball_is_all_error():
    edge = arb(2) ** -5000
    kept, dropped = made(7).ball(edge), made(7).ball(-edge * 0.75)
    assert read(kept) == ([fmpq(2) ** -5000], 0)
    assert (dropped.parts, dropped.error) == ([0], edge * 0.75)


def test_the_largest_numbers():
    assert made(7).ball(arb(2) ** 19_999).unit == 2**19_999
    for huge in (arb(2) ** 20_000, arb(2) ** 2**40, arb.nan()):
        with pytest.raises(Invalid, match="out of range"):
            made(7).ball(huge)
    with pytest.raises(Invalid, match="out of range"):
        made(1, unit=2**20_000)


@pytest.mark.parametrize("error", ["inf", "nan"])
def test_an_error_is_finite(error):
    with pytest.raises(Invalid, match="out of range"):
        made(1, error=error)


def test_an_error_is_the_top_of_its_ball():
    assert made(1, error=arb(2, 1)).error >= 3


def test_sums_and_multiples():
    a, b = made(1, 2, 3, unit=fmpq(2, 3), error=1), made(5, -7, unit=fmpq(1, 5), error=2)
    assert read(a + b) == read(b + a) == ([fmpq(5, 3), fmpq(-1, 15), 2], 3)
    assert read(a - b) == ([fmpq(-1, 3), fmpq(41, 15), 2], 3)
    assert read(a.scaled(fmpq(-1, 2))) == ([fmpq(-1, 3), fmpq(-2, 3), -1], 0.5)
    assert read(a.scaled(fmpq(1, 2))) == ([fmpq(1, 3), fmpq(2, 3), 1], 0.5)


def test_rounding_keeps_the_leading_bits_and_charges_a_unit_for_each_term():
    assert read(made(1000, 23).rounded(8)) == ([1000, 23], 0)
    assert read(made(1001, 23, error=1).rounded(8)) == ([1000, 20], 1 + 2 * 4)
    thirds = made(1001, 23, unit=fmpq(1, 3)).rounded(8)
    assert read(thirds) == ([332, 6], 2 * 2)


@pytest.mark.parametrize(
    ("order", "kept", "dropped"),
    [(0, [4], 86), (1, [4, 13], 73), (2, [4, 13, 28], 45), (5, [4, 13, 28, 27, 18], 0)],
)
def test_a_product_drops_its_high_terms_into_the_error(order, kept, dropped):
    product = made(1, 2, 3, error=2).times(made(4, 5, 6, error=3), order, 64)
    assert read(product) == (kept, dropped + 2 * 15 + 3 * 6 + 2 * 3)


def test_a_part_past_the_order_is_dropped_whole():
    assert read(made(0, 0, 0, 1, unit=2).times(made(1, 1, 1, unit=3), 1, 64)) == ([0, 0], 18)


def test_the_most_products_of_terms():
    ring = fmpz_mpoly_ctx.get(("t", 2), "lex")

    def long(terms):
        part = ring.from_dict({(k, terms - k): 1 for k in range(terms)})
        return Model([part], fmpq(1))

    assert long(1000).times(long(1000), 1, 64).norms == [10**6]
    with pytest.raises(Invalid, match="too many terms"):
        long(101).times(long(9901), 1, 64)


@pytest.mark.parametrize(
    ("n", "coefficients"), [(0, [1]), (1, [1, 1]), (2, [1, 2, 1]), (5, [1, 5, 10, 10, 5, 1])]
)
def test_a_whole_power_is_exact(n, coefficients):
    assert read(found(f"(1 + x)^{n}", order=5)) == (coefficients, 0)


@pytest.mark.parametrize(
    ("text", "coefficients"),
    [("x/3", [0, fmpq(1, 3)]), ("0*x", [0, 0]), ("-x*2", [0, -2]), ("max(x, 3)", [3, 0, 0])],
)
def test_a_line_is_exact(text, coefficients):
    assert read(found(text)) == (coefficients, 0)


def test_a_number_scales_a_model_without_rounding_it():
    for text in ("3*(1001 + 23*x)", "(1001 + 23*x)/(1/3)"):
        assert read(found(text, bits=8)) == ([3003, 69], 0)


def test_a_remainder_that_grows_outward_is_taken_at_the_ends():
    assert roughly(found("exp(x)")) == ([1, 1, 0.5], float(arb(1).exp() - 2.5))
    assert roughly(found("1/x", 1, 3)) == ([1 / 2, -1 / 4, 1 / 8], 1 / 8)


def test_another_remainder_is_lagranges():
    sine = found("sin(x)", "-1/2", "1/2")
    assert [float(arb(c)) for c in read(sine)[0]] == [0, 0.5, 0]
    assert 1 / 48 <= sine.error < 1.2 / 48
    assert found("cos(x)", "-1/2", "1/2").error >= math.sin(1 / 2) / 48


@pytest.mark.parametrize(
    ("text", "low", "high", "middle", "radius"),
    [("abs(x)", -1, 1, 0.5, 0.5), ("sqrt(x)", 0, 4, 1, 1), ("sin(x)", -9, 9, 0, 1)],
)
def test_an_interval_serves_where_a_series_fails_or_is_worse(text, low, high, middle, radius):
    [coefficient], error = read(found(text, low, high))
    assert (float(arb(coefficient)), error) == (pytest.approx(middle, abs=1e-6), radius)


def test_a_polynomial_keeps_its_terms_however_large_its_error():
    assert read(found("x*x*x*4 + x", order=1)) == ([0, 1], 4)


@pytest.mark.parametrize("text", ["x/0", "1/x", "log(x)"])
def test_a_formula_with_no_bound_has_no_model(text):
    with pytest.raises(Invalid):
        found(text)


@pytest.mark.parametrize(
    ("text", "function", "coefficients"),
    [
        ("log(1 + x)", math.log1p, [0, 1, -1 / 2]),
        ("sqrt(1 + x)", lambda x: (1 + x) ** 0.5, [1, 1 / 2, -1 / 8]),
        ("(1 + x)^(3/2)", lambda x: (1 + x) ** 1.5, [1, 3 / 2, 3 / 8]),
        ("(x - 1)^(-1)", lambda x: 1 / (x - 1), [-1, -1, -1]),
        ("2^x", lambda x: 2**x, [1, math.log(2), math.log(2) ** 2 / 2]),
        ("exp(x*x)", lambda x: math.exp(x * x), [1, 0, 1]),
    ],
)
def test_the_error_of_a_series_is_its_miss_at_an_end(text, function, coefficients):
    def miss(x):
        return abs(function(x) - sum(c * x**k for k, c in enumerate(coefficients)))

    in_t = [c / 4**k for k, c in enumerate(coefficients)]
    assert roughly(found(text, "-1/4", "1/4")) == (in_t, max(miss(-1 / 4), miss(1 / 4)))


def test_a_function_of_a_constant_and_an_error_has_only_a_constant_term():
    through = made(0, 0, error=0.5).through(formula("exp(x)"), 2, 64)
    assert roughly(through) == ([1], math.exp(0.5) - 1)


def test_a_series_may_not_reach_a_pole():
    for reaching in (made(1, 2), made(2, 2), made(1, 0, error=1)):
        with pytest.raises(Invalid, match="not smooth"):
            reaching.through(formula("1/x"), 2, 64)


def test_the_series_of_a_power_may_not_reach_zero():
    with pytest.raises(Invalid, match="not smooth"):
        made(2, 2).through(formula("x^3"), 2, 64)


def test_the_parameters_of_a_function_stay():
    assert roughly(found("hyp2f1(-1, 2, 4, x)", "-1/2", "1/2"))[0] == [1, -1 / 4, 0]


def test_a_smaller_argument_is_the_minimum():
    assert read(found("min(x, 3)")) == ([0, 1, 0], 0)


def test_a_product_with_zero_keeps_a_positive_unit():
    assert found("0*x").unit > 0


def test_the_rounded_unit_is_a_power_of_two():
    assert read(made(4001, 95, unit=fmpq(5, 3)).rounded(10)) == ([6664, 152], 2 * 8)


@pytest.mark.parametrize("text", ["x^2*x^2", "x^2*x^2 + 0", "x^2*x^2 - 0", "-(x^2*x^2)"])
def test_arithmetic_never_gives_way_to_an_interval(text):
    assert read(found(text, order=1))[1] == 3 / 4


def test_only_an_error_above_an_eighth_of_the_size_may_give_way_to_an_interval():
    def error(constant):  # At order 1, x^2 is 1/2 ± 1/2, and its square 1/4 ± 3/4.
        return read(found(f"abs({constant} + x^2*x^2)", order=1))[1]

    assert (error("5.8"), error("5.7")) == (3 / 4, 1 / 2)


def test_the_largest_exponent():
    def power(n):
        return model(formula("x") ** n, Frame((Side("x", Fraction(-1), Fraction(1)),), 2, 64))

    assert read(power(2**64 - 1)) == ([0, 0, 0], 1)
    assert len(power(2**64).parts) == 1


def test_the_reach_of_an_argument_is_rounded_up():
    with ctx.workprec(8):
        through = made(0, 1, unit=fmpq(31, 3)).through(formula("exp(x)"), 0, 64)
    assert through.error >= math.exp(31 / 3) - 1


def test_each_side_has_its_own_variable():
    sides = Side("x", Fraction(0), Fraction(2)), Side("y", Fraction(-3), Fraction(3))
    product = model(formula("x*y"), Frame(sides, 2, 64))
    assert product.unit * sum(product.parts)(5, 7) == (1 + 5) * (3 * 7)
