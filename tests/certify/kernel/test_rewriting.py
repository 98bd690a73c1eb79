"""False certificates for the rules that eliminate a variable and that unfold an angle."""

import pytest

from prtheory.certify.kernel.rules import apply
from prtheory.formula import formula
from tests.certify.kernel.forgery import Forgery as F
from tests.certify.kernel.spelling import fact, goal

SQUARE, AROUND = "x=0:1 y=0:1", "x=-1:1 y=-1:1"


def eliminate(a, b, keep=()):
    return ["eliminate", "x", a, b, list(keep)]


ANGLE = ["angle", "y", "x"]
# fmt: off
FORGERIES = [
    F("rules.eliminate", "goal.show(a * var(x) - b), ", "x >= 1", SQUARE, "x=0 y=0",
      [eliminate("1", "1")]),
    F("rules.eliminate", ", goal.show(b - a * var(x))", "x <= 0", SQUARE, "x=1 y=0",
      [eliminate("1", "0")]),
    F("rules.eliminate", "goal.show(abs(a) + abs(b), strict=True), ", "x <= 0", SQUARE, "x=1 y=0",
      [eliminate("0", "0")]),
    F("rules.eliminate", ", image", "x >= 1", SQUARE, "x=0 y=0", [eliminate("1", "y")],
      given=["x = y"]),
    F("rules.angle", "(slope, [Fact(x, strict=True)]), -> ", "atan2(y, x) >= 1", "x=1:2 y=0:1",
      "x=1 y=0", [ANGLE]),
    F("rules.angle", "slope + pi, [left, Fact(y)] -> slope + pi, [left, Fact(y, strict=True)]",
      "atan2(y, x) <= 0", "x=-2:-1 y=-1:0", "x=-1 y=0", [ANGLE]),
    F("rules.angle", "slope - pi -> slope + pi", "atan2(y, x) >= 0", "x=-2:-1 y=-2:-1", "x=-1 y=-1",
      [ANGLE]),
    F("rules.angle", "(sign(y) * pi / 2, [Fact(x), Fact(-x)]), -> ", "atan2(y, 0) <= 0", "y=1:2",
      "y=1", [["angle", "y", "0"]]),
]
# fmt: on


@pytest.mark.parametrize("forgery", FORGERIES, ids=str)
def test_only_one_condition_rejects_it(forgery):
    forgery.confirm()


def test_an_angle_may_stand_in_a_given():
    old = goal("y > 0 | x=1:2 y=-1:1").assuming(fact("atan2(y, x) > 0"))
    assert apply(old, ANGLE)[0].given == (fact("atan(y/x) > 0"), fact("x > 0"))


def test_the_tree_of_an_angle_is_the_one_that_stored_proofs_step_through():
    mirrored = "2*atan(y/(abs(x) + sqrt(x^2 + y^2)))"
    side = "sign(sign(y + 4*max(x, 0)) + 1/2)"
    written = f"{mirrored} + (1 - sign(x))*(pi/2*{side} - {mirrored})"
    assert formula(written) is formula("atan2(y, x)")
