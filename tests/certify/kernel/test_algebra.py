from fractions import Fraction

import pytest

from prtheory.certify.kernel.algebra import Algebra, Ratio
from prtheory.certify.kernel.goal import Invalid
from prtheory.certify.kernel.normal import NormalForm
from prtheory.formula import formula, var
from tests.certify.kernel.spelling import box


def form(text):
    return NormalForm(box("x=0:1 y=0:1"))(formula(text))


def polynomial(algebra, name, terms):
    """1 + x + x² + ..., in FLINT."""
    x = algebra.atom(var(name)).top
    return sum(x**k for k in range(terms))


def test_arithmetic_with_numbers():
    x = form("x")
    assert str(((x + 1) * Fraction(1, 2) - 3).tree) == "-5/2 + 1/2*x"
    assert [each.value for each in (x, x**-1, x / x / 3, x - x)] == [None, None, Fraction(1, 3), 0]


@pytest.mark.parametrize(
    ("text", "reciprocal"),
    [("sqrt(2)", "1/2*sqrt(2)"), ("1 + sqrt(2)", "1/(1 + sqrt(2))"), ("4^(1/3)", "1/(2^(1/3))^2")],
)
def test_only_a_square_root_that_is_a_factor_leaves_the_denominator(text, reciprocal):
    assert str((form(text) ** -1).tree) == reciprocal


def test_division_by_zero_is_refused():
    with pytest.raises(Invalid, match="division by zero"):
        form("1/(x - x)")


@pytest.mark.parametrize(
    ("text", "unit", "factors"),
    [
        ("3*(x^2 - y^2)*y^2/(2*x + 1)^3", -3, {"-x + y": 1, "1 + 2*x": -3, "x + y": 1, "y": 2}),
        ("x*y + sqrt(x)", 1, {"1 + y*sqrt(x)": 1, "sqrt(x)": 1}),
        ("x^2*y + x*sqrt(x)", 1, {"1 + y*sqrt(x)": 1, "sqrt(x)": 3}),
        ("x*y + x^(1/3)", 1, {"1 + y*(x^(1/3))^2": 1, "x^(1/3)": 1}),
        ("x/sqrt(x)", 1, {"sqrt(x)": 1}),
        ("(sqrt(x) + x)/sqrt(x)", 1, {"1 + sqrt(x)": 1}),
        ("2*y + sqrt(2)", 1, {"2*y + sqrt(2)": 1}),
        ("1 - cos(x)^2 + sin(x)", 1, {"1 - cos(x)^2 + sin(x)": 1}),
        ("0*sqrt(x)", 0, {}),
    ],
)
def test_factors_in_the_order_of_their_text(text, unit, factors):
    x = form(text)
    found, parts = x.algebra.factors(x)
    assert found == unit
    assert [(str(f.tree), n) for f, n in parts] == list(factors.items())


@pytest.mark.parametrize(
    ("text", "conjugate"),
    [("sqrt(x) + 3*sqrt(y)", "sqrt(x) - 3*sqrt(y)"), ("1 + sqrt(x) + 0*sqrt(y)", "1 - sqrt(x)")],
)
def test_the_conjugate_turns_the_last_square_root(text, conjugate):
    x = form(text)
    assert x.conjugate().tree is x.algebra(formula(conjugate)).tree
    assert form("1 + x^(1/3)").conjugate() is None


def test_the_most_atoms():
    algebra = Algebra()
    atoms = [algebra.atom(var(f"x{k}")) for k in range(48)]
    assert [str(atom.tree) for atom in atoms] == [f"x{k}" for k in range(48)]
    with pytest.raises(Invalid, match="too many"):
        algebra.atom(var("y"))


@pytest.mark.parametrize(
    ("largest", "past"),
    [
        (formula("x^200"), formula("x^201")),
        (formula(2) ** 19_999, formula(2) ** 20_000),
        (formula(1) ** 2**64, formula(1) ** (2**64 + 1)),
    ],
    ids=["degree", "bits", "exponent"],
)
def test_the_largest_power(largest, past):
    assert form(largest).top
    with pytest.raises(Invalid, match="too large"):
        form(past)


def first_terms(algebra, count):
    """A polynomial of low degree with so many terms."""
    a, b, c = (polynomial(algebra, name, 18) for name in "abc")
    whole = a * b * c
    return whole.context().from_dict(dict(list(whole.terms())[:count]))


def test_the_most_products_of_terms():
    algebra = Algebra()
    assert algebra.times(first_terms(algebra, 400), first_terms(algebra, 500))
    with pytest.raises(Invalid, match="too large"):
        algebra.times(first_terms(algebra, 409), first_terms(algebra, 489))  # 200,001


def test_the_most_terms_after_a_relation():
    algebra = form("sqrt(2)").algebra
    assert algebra.times(first_terms(algebra, 5000), algebra.one.top)
    assert algebra.times(first_terms(algebra, 5000), 2 * algebra.one.top)
    with pytest.raises(Invalid, match="too large"):
        algebra.times(first_terms(algebra, 5001), algebra.one.top)


def test_the_most_terms_to_factor():
    algebra = Algebra()
    z = algebra.atom(var("z")).top
    assert algebra.factors(Ratio(algebra, z + first_terms(algebra, 1499)))
    with pytest.raises(Invalid, match="too large"):
        algebra.factors(Ratio(algebra, z + first_terms(algebra, 1500)))
