import pytest

from prtheory.certify.kernel.goal import Invalid
from prtheory.certify.kernel.problem import Problem
from tests.certify.kernel.spelling import box, goal, problem


def read(*parts):
    return Problem.from_data(problem(*parts))


def test_a_problem_is_stored_and_printed_whole():
    data = problem("x > y", "x=0:1 y=-inf:2 z=3:inf u=-inf:inf w=4:4", ["x <= z"])
    assert Problem.from_data(data).to_data() == data
    assert str(Problem.from_data(data)) == (
        "x > y for 0 <= x <= 1, y <= 2, z >= 3, any real u, w = 4, x <= z"
    )
    assert str(read("0 < 1 < 2", "")) == "0 < 1 and 1 < 2"


def test_a_problem_cannot_be_changed_after_its_checks():
    with pytest.raises(AttributeError):
        read("x > 0", "x=0:1").box = ()


def test_the_goals_of_a_problem():
    on = "x=0:1 n=1:1"
    found = read("0 < log(x)*x^(n + 1) <= log(x)", on, ["sqrt(x) > 0", "x <= n", "1/x >= n"])
    assert found.box == box(on)
    given = ["1 - x >= 0", "sqrt(x) - 0 > 0", "1/x - 1 >= 0"]

    def where(claim, facts):
        return goal(f"{claim} | {on} | {', '.join(given[:facts])}")

    assert found.domain_goals() == [where("x >= 0", 1), where("abs(x) > 0", 2), where("x > 0", 3)]
    assert found.truth_goals() == [
        where("log(x)*x^2 - 0 > 0", 3),
        where("log(x) - log(x)*x^2 >= 0", 3),
    ]


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        (("x > 0", "x=0:1 x=0:2"), "one range"),
        (("x > 0", "x=log(0):1"), "between constants"),
        (("x > 0", "x=0:y y=0:1"), "between constants"),
        (("y > 0", "x=0:1"), "no range"),
        (("x > 0", "x=0:1", ["x > 0", "y > 0"]), "no range"),
        (("x > 0", "x=0:1 pi=0:1"), "not that of a variable"),
        (("x > 0", "x=0:1 2*y=0:1"), "not that of a variable"),
    ],
)
def test_each_variable_needs_one_range(parts, cause):
    with pytest.raises(Invalid, match=cause):
        read(*parts)
