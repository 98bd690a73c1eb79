import pytest

from prtheory.certify.kernel.exact import all_hold, holds, in_region, is_defined, sign_of
from prtheory.formula import formula
from prtheory.formula.tree import folded
from tests.certify.kernel.spelling import box, fact

#: Positive, but too close to 0 to tell.
TINY = "log(1 + exp(-20000))"


def at(**values):
    return {name: formula(text) for name, text in values.items()}


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("x^(2 + 3)", "x^5"),
        ("x*(2 - 7)", "x*(-5)"),
        ("2*3", "6"),
        ("0.5/0.75", "2/3"),
        ("0.5^-3", "8"),
        ("0^2", "0^2"),
        ("0.5/0", "0.5/0"),
        ("2^0.5", "2^0.5"),
        ("max(1, 2)", "max(1, 2)"),
        ("sqrt(4)", "sqrt(4)"),
        ("(pi + 1)*(1 + pi)*(pi + pi)", "(pi + 1)*(1 + pi)*(pi + pi)"),
    ],
)
def test_arithmetic_on_rational_numbers_is_done(text, result):
    assert folded(formula(text)) is formula(result)


@pytest.mark.parametrize(("bits", "done"), [(1499, True), (1500, False)])
def test_long_numbers_are_left_as_they_are(bits, done):
    long, half = formula(2 ** (bits - 1)), formula("1/2")
    for expr in (long + half, half * (1 / long), long / half):
        assert (folded(expr).op == "num") == done


@pytest.mark.parametrize(("bits", "exponent", "done"), [(2999, 1, True), (1500, -2, False)])
def test_long_powers_are_left_as_they_are(bits, exponent, done):
    assert (folded(formula(2 ** (bits - 1)) ** exponent).op == "num") == done


@pytest.mark.parametrize(
    ("text", "sign"),
    [
        ("pi - 3", 1),
        ("3 - pi", -1),
        ("0*pi", 0),
        ("sqrt(2)^2 - 2", 0),
        ("sqrt(3 + 2*sqrt(2)) - 1 - sqrt(2)", 0),
        ("sqrt(2)^2 - 2 + exp(-20000)", 1),
        ("1 - cos(1e-30)", 1),
        ("cos(1e-900) - 1", -1),
        ("log(1 + exp(-11000))", 1),
        ("cos(1e-30) - 1 + 0*pi^999", -1),  # It has no normal form.
        (TINY, None),
        (f"-{TINY}", None),
    ],
)
def test_the_sign_of_a_constant(text, sign):
    assert sign_of(formula(text)) == sign


def test_a_fact_at_a_point():
    truths = [holds(fact(f"x {op} 0"), at(x=x)) for op in (">=", ">") for x in (-1, 0, 1, TINY)]
    assert truths == [False, True, True, None, False, False, True, None]


def test_facts_hold_only_where_they_are_defined():
    facts = [fact("sqrt(x) >= 0"), fact("1 - x >= 0")]
    assert [all_hold(facts, at(x=x)) for x in (-1, 0, 2)] == [False, True, False]


def test_where_a_formula_is_defined():
    expr = formula("sqrt(x) + log(y)")
    assert is_defined(expr, at(x=0, y=1)) and is_defined(expr, at(x=0, y=1, z=1))
    assert not any(is_defined(expr, point) for point in (at(x=0, y=0), at(x=0), at(x=0, y=TINY)))


@pytest.mark.parametrize(
    ("point", "inside"),
    [
        (at(x=1, y=0), True),
        (at(x=2, y=0), False),
        (at(x=0, y=0), False),
        (at(x=1), False),
        (at(x=1, y="sqrt(-1)"), False),
        (at(x=1, y="x"), False),
    ],
)
def test_a_point_of_the_region(point, inside):
    assert in_region(point, box("x=0:1 y=-inf:inf"), [fact("x > 0")]) == inside
