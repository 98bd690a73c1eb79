"""False certificates for the rules that replace a part of a formula."""

import pytest

from tests.certify.kernel.forgery import Forgery as F

UNIT, AROUND_ZERO = "x=0:1", "x=-1:1"


def name(part, start, stop, *form, u="u"):
    return ["name", part, u, start, stop, *form]


# fmt: off
FORGERIES = [
    F("rules.part_of", "part.variables and ", "x^2 <= 0", "x=-2:-1", "x=-1",
      [name("2", "1", "3")]),
    F("rules.part_of", " and part in parts", "x >= 0", "x=-2:-1", "x=-1",
      proof=[["branch", "abs(sqrt(x)^2 + 1/2 + (x - x)*3/4)"], ["empty", 0], ["known"],
             ["split", "x", "-3/2"], ["outside", 0], ["outside", 0]]),
    F("rules.branch", ", (-a, [Fact(-a)])", "abs(x) <= x", AROUND_ZERO, "x=-1",
      [["branch", "abs(x)"]]),
    F("rules.branch", "(a, [Fact(a)]), (-a -> (-a", "abs(x) <= -x", AROUND_ZERO, "x=1",
      [["branch", "abs(x)"]]),
    F("rules.branch", "(a, [Fact(a - b)]), ",
      "max(x, 0) <= 0", AROUND_ZERO, "x=1", [["branch", "max(x, 0)"]]),
    F("rules.branch", "(a, [Fact(b - a)]), ",
      "min(x, 0) >= 0", AROUND_ZERO, "x=-1", [["branch", "min(x, 0)"]]),
    F("rules.branch", "(as_expr(0), [Fact(a), Fact(-a)]),", "sign(x)^2 >= 1", AROUND_ZERO, "x=0",
      [["branch", "sign(x)"]]),
    F("rules.branch", "if all( -> if any(", "sign(x) <= 0", UNIT, "x=1", [["branch", "sign(x)"]]),
    F("rules._holds_throughout", "low > 0 if fact.strict else ", "sign(x) >= 1", UNIT, "x=0",
      [["branch", "sign(x)"]]),
    F("rules._holds_throughout", ").low -> ).high", "abs(x) <= x", AROUND_ZERO, "x=-1",
      [["branch", "abs(x)"]]),
    F("rules.name", "is_fresh(goal, u) -> True", "x >= exp(x)", UNIT, "x=0",
      [name("exp(x)", "1", "3", u="x")]),
    F("rules.is_fresh", "all( -> any(", "x >= exp(x)", "x=0:1 y=0:1", "x=0 y=0",
      [name("exp(x)", "1", "3", u="x")]),
    F("rules.name", " and ordered", "x >= 1/2", UNIT, "x=0",
      [name("x", "1", "0", "1", "-1")]),
    F("rules.name", "goal.show(t - phi.subs({u: low})) if low -> goal.show(as_expr(1)) if low",
      "x >= 1/2", UNIT, "x=0", [name("x", "1/2", "1")]),
    F("rules.name", "goal.show(phi.subs({u: high}) - t) if high -> goal.show(as_expr(1)) if high",
      "x <= 1/2", UNIT, "x=1", [name("x", "0", "1/2")]),
    F("rules.name", "if low else goal.show(b, strict=True) -> if low else goal.show(b)",
      "x >= 1", UNIT, "x=0", [name("x", "-inf", "0", "1", "0")]),
    F("rules.name", "if high else goal.show(b, strict=True) -> if high else goal.show(b)",
      "x <= 0", UNIT, "x=1", [name("x", "0", "inf", "0", "0")]),
    F("rules.name", "*defined(goal, a, b), ", "x >= 1/2", UNIT, "x=0",
      [name("x", "0", "1", "sqrt(-1)^2 + 1", "1")]),
]
# fmt: on


@pytest.mark.parametrize("forgery", FORGERIES, ids=str)
def test_only_this_condition_rejects_the_false_claim(forgery):
    forgery.confirm()
