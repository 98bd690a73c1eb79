"""The rules `squares` and `symmetric`: what they leave to prove, and what they refuse."""

import pytest

from prtheory.certify.kernel.checker import FORMAT, check
from prtheory.certify.kernel.goal import Invalid
from prtheory.certify.kernel.rules import apply
from tests.certify.kernel.forgery import Forgery as F
from tests.certify.kernel.spelling import goal, goal_text, problem

LINE, PLANE, SQUARE = "x=-inf:inf", "x=-inf:inf y=-inf:inf", "x=0:1 y=0:1"
ONE, X = {"1": "1"}, {"x": "1"}
DENIAL = ["1", [0], ONE]
SWAP = ["symmetric", {"x": "y", "y": "x"}]


def squares(*terms, claims=(), kept=0):
    return ["squares", list(terms), list(claims), kept]


def left(text, step):
    start = goal(text)
    return [goal_text(each, start) for each in apply(start, step)]


def test_a_sum_of_squares_closes_the_goal():
    step = squares(DENIAL, ["1", [], {"x": "1", "y": "-1/2"}], ["3/4", [], {"y": "1"}])
    assert left(f"x^2 - x*y + y^2 >= 0 | {PLANE}", step) == []


def test_the_givens_are_numbered_before_the_ranges():
    step = squares(DENIAL, ["2", [1], ONE], ["3", [2], ONE])
    assert left("2*y + x > 0 | x=0:inf y=-inf:inf | y - x > 0", step) == []


def test_a_claim_becomes_a_goal_and_can_clear_a_denominator():
    step = squares(["1", [0, 2], ONE], ["1", [], {"x": "1", "1": "-1"}], claims=[["x", True]])
    assert left("x + 1/x - 2 >= 0 | x=0:inf", step) == ["x > 0"]


def test_the_zeros_of_a_multiplier_remain():
    step = squares(["1", [0], X], ["1", [], {"x^2": "1"}], kept=1)
    [rest] = apply(goal(f"x^2 >= 0 | {LINE}"), step)
    assert [str(margin) for margin, _ in rest.given] == ["0 + x*1", "-(0 + x*1)"]


def test_no_zeros_remain_unless_they_are_asked_for():
    assert left(f"x > 0 | {LINE}", ["squares", [["1", [], {}]]]) == ["x > 0"]


def test_an_empty_sum_is_zero():
    start = goal(f"x > 0 | {LINE}")
    assert apply(start, squares(["1", [], {}], kept=1)) == [goal(f"x > 0 | {LINE} | 0 >= 0")]


def test_the_identity_may_rest_on_the_givens():
    step = squares(DENIAL, ["1", [1], ONE])
    assert left(f"abs(x) >= 0 | {LINE} | x >= 0", step) == []


@pytest.mark.parametrize(
    ("of_size", "most"),
    [
        (lambda n: squares(*[["1", [], {}]] * n), 5000),
        (lambda n: squares(["1", [], {str(k): "0" for k in range(n)}]), 1000),
        (lambda n: squares(["1", [0] * n, {}]), 200),
        (lambda n: squares(claims=[["1", True]] * n), 200),
        (lambda n: ["symmetric", *[SWAP[1]] * n], 200),
    ],
)
def test_the_longest_steps(of_size, most):
    start = goal(f"x > 0 | {PLANE}")
    with pytest.raises(Invalid, match=r"too long|too many"):
        apply(start, of_size(most + 1))
    assert apply(start, of_size(most))[-1].f is start.f


def test_a_swap_puts_two_variables_in_order():
    assert left(f"x*y >= 0 | {SQUARE}", SWAP) == ["x*y - y*x >= 0", "x*y >= 0 | x - y >= 0"]


def test_the_order_is_that_of_the_box():
    assert left("x*y >= 0 | y=0:1 x=0:1", SWAP)[-1] == "x*y >= 0 | y - x >= 0"


def test_the_swapped_formula_must_be_defined():
    assert "y >= 0" in left(f"sqrt(x)^2 + y >= 0 | {PLANE}", SWAP)


# fmt: off
FORGERIES = [
    F("rules.facts_at_a_failure", "not goal.strict -> True", "x^2 > 0", LINE, "x=0",
      [squares(DENIAL, ["1", [], X])]),
    F("rules.squares", "not total.top -> True", "x >= 0", LINE, "x=-1", [squares(DENIAL)]),
    F("rules.squares", "_rational(weight) > 0 -> _rational(weight) != 0", "x^2 <= 0", LINE, "x=1",
      [squares(DENIAL, ["-1", [], X])]),
    F("rules.squares", "_rational(weight) > 0 -> _rational(weight) >= 0", "x >= 0", LINE, "x=-1",
      [squares(["0", [0], ONE])]),
    F("rules.squares", "s * s * -> s *", "x >= 0", LINE, "x=-1", [squares(DENIAL, ["1", [], X])]),
    F("rules.squares", "not weak and ", "x > 0", "x=0:1", "x=0",
      [squares(DENIAL, ["1", [1], ONE])]),
    F("rules.squares", "(None, 0) -> (None,)", "x >= 0", LINE, "x=-1", [squares(["1", [0], {}])]),
    F("rules.squares", "(None, 0) -> (0,)", "x^2 > 0", LINE, "x=0",
      [squares(DENIAL, ["1", [], X])]),
    F("rules.squares", "reduce(mul, weak, sum(written, as_expr(0))) -> sum(written, as_expr(0))",
      "x > 0", "x=0:1", "x=0", [squares(DENIAL, ["1", [1], ONE], kept=1)]),
    F("rules.squares", "[goal.show(*fact) for fact in claimed] -> []", "x >= 0", LINE, "x=-1",
      [squares(DENIAL, ["1", [1], ONE], claims=[["x", False]])]),
    F("rules.squares", "goal.show(*fact) -> goal.show(fact.margin)", "x > 0", "x=0:1", "x=0",
      [squares(DENIAL, ["1", [3], ONE], claims=[["x", True]])]),
    F("rules.squares", "*parts.values(), ", "x >= 0", LINE, "x=-1",
      [squares(DENIAL, ["1", [], {"sqrt(x)": "1"}])]),
    F("rules.squares", ", *(fact.margin for fact in claimed)", "x >= 0", LINE, "x=-1",
      [squares(DENIAL, ["1", [1], ONE], claims=[["sqrt(x)^2", False]])]),
    F("rules.squares", "form.bottom == ONE -> True", "x <= 1", "x=2:3", "x=2",
      [squares(["1", [], {"1/x": "1", "1": "-1"}], kept=1)]),
    F("rules.squares", "all(form.bottom -> any(form.bottom", "x <= 1", "x=2:3", "x=2",
      [squares(["1", [], {"1/x": "1", "1": "-1"}], kept=1)]),
    F("rules.squares", "[*goals, goal.assuming -> [goal.assuming", "x >= 0", LINE, "x=-1",
      [squares(["1", [0], X], ["1", [1], X], claims=[["x", False]], kept=1)]),
    F("rules.symmetric", "goal.show(goal.f - f), ", "x >= y", SQUARE, "x=0 y=1", [SWAP]),
    F("rules.symmetric", ", *(goal.show(*fact) for fact in facts)", "x + y >= 2", "x=0:1 y=1:2",
      "x=0 y=1", [SWAP, squares(DENIAL, ["1", [1], ONE], ["2", [4], ONE])]),
    F("rules.symmetric", "min(image, key=[each.name for each in goal.box].index) -> [*image][0]",
      "(x - y)^2 <= 0", SQUARE, "x=0 y=1",
      [[*SWAP, {"y": "x", "x": "y"}]]),
]
# fmt: on


@pytest.mark.parametrize("forgery", FORGERIES, ids=str)
def test_only_this_condition_rejects_the_false_claim(forgery):
    forgery.confirm()


@pytest.mark.parametrize(
    "step",
    [
        squares([1, [0], ONE]),
        squares(["1/0", [0], ONE]),
        squares(["1e999999999", [0], ONE]),
        squares(["9" * 10**5, [0], ONE]),
        squares(["1", [7], ONE]),
        squares(["1", ["0"], ONE]),
        squares(["1", [0] * 10**5, ONE]),
        squares(["1", [0], ["x"]]),
        squares(["1", [0], {"y": "1"}]),
        squares(["1", [0], {"1/(1 + x^2)": "1"}]),
        squares(["1", [0], {"x^9999": "1"}]),
        squares(["1", [0], {f"x + {n}": "1" for n in range(2000)}]),
        squares(*[DENIAL] * 10**5),
        squares(DENIAL, ["1", [], X], claims=[["1", True]] * 10**5),
        squares(DENIAL, ["1", [], X], kept=3),
        ["squares", None],
        ["symmetric", {}],
        ["symmetric", ["x"]],
        ["symmetric", {"x": "y", "y": "x"}],
        ["symmetric", *[{"x": "x"}] * 10**5],
    ],
    ids=lambda step: str(step)[:50],
)
def test_a_damaged_step_is_refused(step):
    data = problem("x^2 >= 0", LINE)
    certificate = {"format": FORMAT, "problem": data, "point": {"x": "0"}}
    check({**certificate, "proof": [squares(DENIAL, ["1", [], X])]})
    with pytest.raises(Invalid, match=r"step 1|damaged"):
        check({**certificate, "proof": [step]})
