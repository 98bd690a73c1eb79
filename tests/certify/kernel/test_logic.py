"""From `and`, `or` and `=` to goals: false certificates, and what stored ones rely on."""

import pytest

from prtheory import InputError
from prtheory.certify.kernel.checker import check
from prtheory.certify.kernel.goal import Fact, Invalid
from prtheory.certify.region import as_problem
from prtheory.formula import formula
from prtheory.formula.logic import has_equation, joined, plain_parts, readings
from prtheory.formula.parse import relation
from tests.certify.kernel.spelling import problem


def certificate(claim, on, given=(), point="0", proof=()):
    return {
        "format": "prtheory-certificate/1",
        "problem": problem(claim, on, given),
        "point": {on.partition("=")[0]: point},
        "proof": list(proof),
    }


def test_the_goal_of_a_or_b_is_b_given_not_a():
    (goal,) = as_problem("x > 1 or y >= 2 or x < y", {"x": (0, 3), "y": (0, 3)}).truth_goals()
    assert (goal.f, goal.strict) == (formula("y - x"), True)
    assert goal.given == (Fact(formula("1 - x")), Fact(formula("2 - y"), strict=True))


def test_an_equation_is_two_facts():
    facts = as_problem("x > 0", {"x": (0, 3)}, "x^2 = 2").facts
    assert facts == (Fact(formula("x^2 - 2")), Fact(formula("2 - x^2")))


ENCLOSE, KNOWN = ["enclose"], ["known"]


@pytest.mark.parametrize(
    ("true", "false", "proof"),
    [
        (("x < 0 or x >= 0", []), ("x < 0 or x > 0", []), [KNOWN]),
        (("x <= 0 or x > 0", []), ("x <= 0 and x > 0", []), [KNOWN]),
        (("x < 0 or sqrt(x) >= 0", []), ("sqrt(x) >= 0 or x < 0", []), [KNOWN, ENCLOSE]),
        (("x >= 0", ["x > 0 or x >= 0"]), ("x >= 0", ["x > 0 or x <= 0"]), [KNOWN, KNOWN]),
        (("x = 0", ["x = 0"]), ("x = 0", ["x >= 0"]), [KNOWN, KNOWN]),
    ],
)
def test_a_proof_does_not_pass_for_a_false_neighbour(true, false, proof):
    assert check(certificate(true[0], "x=-1:1", true[1], proof=proof))
    for count in range(5):
        for steps in (proof[:count], [KNOWN] * count):
            with pytest.raises(Invalid):
                check(certificate(false[0], "x=-1:1", false[1], proof=steps))


def test_the_point_must_lie_in_one_case():
    given, proof = ["x < 0 or x > 0"], [ENCLOSE, ENCLOSE]
    assert check(certificate("x <= 1", "x=-1:1", given, "1", proof))
    with pytest.raises(Invalid, match="its point"):
        check(certificate("x <= 1", "x=-1:1", given, "0", proof))


@pytest.mark.parametrize(
    "lemma",
    [
        problem("t <= 0 or log(t) < 1", "t=-1:1"),  # As one fact it would rule out all x <= 0.
        problem("t^2 > 0", "t=-1:1", ["t < 0 or t > 0"]),
    ],
)
def test_a_lemma_has_no_or(lemma):
    with pytest.raises(Invalid, match=r"not one inequality|several cases"):
        check(certificate("x > 0", "x=-1:1", proof=[["lemma", lemma, {"t": "x"}]]))


def test_the_cases_of_the_givens_and_the_claim_count_together():
    def with_ors(count, claim):
        return as_problem(claim, {"x": (0, 1)}, ["x < 1/3 or x > 1/2"] * count)

    assert len(with_ors(8, "x >= 0").cases) == 256
    with pytest.raises(InputError, match="256 cases"):
        len(with_ors(9, "x >= 0").cases)
    assert len(with_ors(7, "x >= 0").truth_goals()) == 128
    with pytest.raises(InputError, match="256 cases"):
        with_ors(7, "x >= 0 or x > 1").truth_goals()


def test_the_readings_of_one_condition_are_limited():
    def either(count):
        return relation(" or ".join(["x = 1"] * count))

    assert len(readings(either(7))) == 255
    with pytest.raises(InputError, match="256 cases"):
        readings(either(8))


def test_the_plain_parts_come_in_the_order_of_reading():
    parts = plain_parts(relation("x > 1 or (x = y and y < 0)"))
    assert list(map(str, parts)) == ["x > 1", "x >= y", "x <= y", "y < 0"]


@pytest.mark.parametrize(
    ("text", "opposite", "is_equation"),
    [
        ("x > 1", "x <= 1", False),
        ("x = 1", "x < 1 or x > 1", True),
        ("x > 1 or y >= 2", "x <= 1 and y < 2", False),
        ("x > 1 and y = 2", "x <= 1 or y < 2 or y > 2", True),
    ],
)
def test_the_negation_of_a_condition_and_whether_it_has_an_equation(text, opposite, is_equation):
    assert relation(text).negation == relation(opposite)
    assert has_equation(relation(text)) is is_equation


def test_only_inequalities_are_joined():
    with pytest.raises(InputError, match="join inequalities"):
        joined("or", relation("x > 1"), formula("x"))


def test_too_many_cases_are_refused_at_once():
    with pytest.raises(InputError, match="cases"):
        as_problem("x >= 0", {"x": (0, 1)}, ["x < 1/3 or x > 1/2"] * 50).truth_goals()
    with pytest.raises(Invalid, match="cases"):
        check(certificate(" or ".join(["x = 1"] * 50), "x=0:1"))


@pytest.mark.parametrize("name", ["Phi", "log2", "log10", "atan2", "Log2", "or", "and", "OR"])
def test_a_stored_variable_may_have_the_name_of_a_later_word(name):
    claim, proof = f"{name}*(1 - {name}) >= 0", [["concave", name], ENCLOSE, ENCLOSE, ENCLOSE]
    stored = certificate(claim, f"{name}=0:1", [f"{name} <= 1 + {name}^2"], proof=proof)
    assert str(check(stored)).startswith(f"{claim} for 0 <= {name} <= 1")
