import pytest

from prtheory.certify.kernel.goal import Fact, Goal, Invalid, Range, conditions, fixed_values
from prtheory.formula import formula, relations
from tests.certify.kernel.spelling import box, fact, fact_text, goal


@pytest.mark.parametrize(
    ("text", "needs"),
    [
        ("x/2 + x^0 + x^2 + pi", []),
        ("x/y", ["abs(y) > 0"]),
        ("x/0", ["abs(0) > 0"]),
        ("x/(y - y + 1)", ["abs(y - y + 1) > 0"]),
        ("x^-1", ["abs(x) > 0"]),
        ("x^y", ["x >= 0", "max(x, y) > 0"]),
        ("sqrt(x) + 2*sqrt(x)*x^(1/2)", ["x >= 0", "max(x, 1/2) > 0"]),
        ("log(sqrt(x))", ["x >= 0", "sqrt(x) > 0"]),
        ("Gamma(x)", ["x > 0"]),
        ("asin(x)", ["1 - x >= 0", "1 + x >= 0"]),
        ("acos(x)", ["1 - x >= 0", "1 + x >= 0"]),
        ("tan(x)", ["abs(cos(x)) > 0"]),
    ],
)
def test_the_conditions_of_each_operation_inner_ones_first(text, needs):
    assert [fact_text(*each) for each in conditions(formula(text))] == needs


def test_a_fact_keeps_its_strictness():
    assert Fact.of(*relations("x < 2")).subs({"x": formula("y")}) == fact("2 - y > 0")


def test_the_facts_of_a_range():
    both, left, right = box("x=1:2 y=-inf:2 z=1:inf")
    assert both.facts() == (fact("x - 1 >= 0"), fact("2 - x >= 0"))
    assert left.facts(strict=True) + right.facts() == (fact("2 - y > 0"), fact("z - 1 >= 0"))


def test_only_a_range_of_one_point_fixes_its_variable():
    assert fixed_values(box("x=1:1 y=1:2 z=-inf:inf w=-inf:1")) == {"x": formula(1)}


def test_a_derived_goal_keeps_the_region_and_the_precision():
    old = goal("x > 0 | x=0:1 y=2:3 | x - y > 0")
    assert old.bits == 64
    old = old._replace(bits=99)
    y = formula("y")
    assert old.show(y) == Goal(y, False, old.box, old.given, 99)
    assert old.within(Range("y", None, None)) == old._replace(box=box("x=0:1 y=-inf:inf"))
    assert old.assuming(Fact(y)).assuming(Fact(y)).given == (*old.given, Fact(y))


def test_a_range_is_found_by_its_name():
    assert (goal("x > 0 | x=0:1 y=2:3").range("y"),) == box("y=2:3")
    with pytest.raises(Invalid, match="no variable y"):
        goal("x > 0 | x=0:1").range("y")
