"""The signs of a formula from those of its parts, and the rules that rest on less."""

import random

import mpmath as mp
import pytest

from prtheory.certify.kernel.exact import is_defined
from prtheory.certify.kernel.goal import Fact, Goal, Invalid, Range
from prtheory.certify.kernel.rules import apply
from prtheory.certify.kernel.signs import Signs
from prtheory.errors import InputError
from prtheory.formula import formula, var
from tests.certify.kernel.forgery import Forgery as F
from tests.certify.kernel.spelling import box, value
from tests.certify.kernel.spelling import goal as read_goal

UNIT, AROUND_ZERO, SIGNS = "x=0:1", "x=-1:1", [["signs"]]
BOX = (Range("x", formula(0), None), Range("y", None, None))
GIVEN = (Fact(formula("x - y"), strict=True),)

SYMBOLS = {"-": -1, "0": 0, "+": 1}


def signs(symbols):
    return {SYMBOLS[each] for each in symbols}


def by_parts(text, **parts):
    """The signs of a formula where nothing is known but those of its variables."""
    signs_of = Signs(box("a=-inf:inf b=-inf:inf"), ())
    signs_of.known.update({var(name): signs(symbols) for name, symbols in parts.items()})
    return signs_of(formula(text))


@pytest.mark.parametrize(
    ("text", "results"),
    [
        *((f"{f}(a)", "+ + +") for f in ("exp", "cosh", "erfc", "Gamma")),
        *((f"{f}(a)", "- 0 +") for f in ("sinh", "tanh", "atan", "asin", "erf", "sign")),
        *((text, "- 0 +") for text in ("a^3", "a^(-1)", "a^1", "a*pi")),
        *((text, "+ 0 +") for text in ("abs(a)", "sqrt(a)", "a^2", "a^(-2)")),
        ("-a", "+ 0 -"),
        ("a^b", "+ 0+ +"),
        ("a^(3/2)", "+ 0+ +"),
        ("a^0", "+ + +"),
    ],
)
def test_the_sign_of_a_function_at_each_sign_of_its_argument(text, results):
    assert [by_parts(text, a=a) for a in "-0+"] == list(map(signs, results.split()))


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("a + b", "-,-,-0+ -,0,+ -0+,+,+"),
        ("a - b", "-0+,-,- +,0,- +,+,-0+"),
        ("a*b", "+,0,- 0,0,0 -,0,+"),
        ("a/b", "+,,- 0,,0 -,,+"),
        ("min(a, b)", "-,-,- -,0,0 -,0,+"),
        ("max(a, b)", "-,0,+ 0,0,+ +,+,+"),
    ],
)
def test_the_sign_of_an_operation_at_each_pair_of_signs(text, rows):
    found = [[by_parts(text, a=a, b=b) for b in "-0+"] for a in "-0+"]
    assert found == [list(map(signs, row.split(","))) for row in rows.split()]


@pytest.mark.parametrize(
    ("text", "region", "symbols"),
    [
        ("x", "x=-1/2:0", "-0"),
        ("x", "x=0:1/2", "0+"),
        ("x", "x=-1/2:1/2", "-0+"),
        ("x", "x=1/4:1/2", "+"),
        ("x", "x=-1/2:-1/4", "-"),
        ("x", "x=0:1 | x > 0", "+"),
        ("x + y", "x=-1:1 y=-1:1 | x + y > 0", "+"),
        ("acos(x)", "x=-1:1/2", "+"),
        ("acos(x)", "x=-1:1", "0+"),
        ("acos(x)", "x=1:1", "0"),
        ("sin(x)", "x=4:7", "-0+"),
        ("erfc(x) - erfc(y)", "x=-1:1 y=-1:1 | x - y > 0", "-0+"),
        ("exp(x) - sinh(y)", "x=-2:2 y=-2:2 | y - x > 0", "-0+"),
        ("exp(atan(x)) - exp(atan(y))", "x=-1:1 y=-1:1 | x - y > 0", "+"),
        ("exp(atan(x)) - exp(sinh(y))", "x=-2:2 y=-2:2 | x - y > 0", "-0+"),
        ("exp(cos(x)) - exp(cos(y))", "x=-1:1 y=-1:1 | x - y > 0", "-0+"),
        *(
            (f"{f}(x) - {f}(y)", "x=0:1 y=0:1 | x - y > 0", "+")
            for f in ("exp", "log", "sqrt", "sinh", "tanh", "atan", "asin", "erf")
        ),
        ("log(x)", "x=0:3 | x - 1 > 0", "+"),
        ("log(x)", "x=0:3 | 1 - x >= 0", "-0"),
        ("sin(x)", "x=-9:9 | x > 0, pi - x > 0", "+"),
        ("sin(x)", "x=-9:9 | x >= 0, pi - x > 0", "0+"),
        ("sin(x)", "x=-9:9 | x > 0, pi - x >= 0", "0+"),
        ("sin(x)", "x=-9:9 | x > 0", "-0+"),
        ("sin(x)", "x=-9:9 | x >= 0, -x >= 0, pi - x > 0", "0+"),
        ("cos(x)", "x=-9:9 | x + pi/2 > 0, pi/2 - x > 0", "+"),
        ("cos(x)", "x=-9:9 | x + pi/2 >= 0, pi/2 - x > 0", "0+"),
        ("cos(x)", "x=-9:9 | x + pi/2 > 0, pi/2 - x >= 0", "0+"),
        ("tan(x)", "x=0:pi/2 | x > 0, pi - x > 0", "+"),
        ("tan(x)", "x=0:pi/2", "0+"),
        ("tan(x)", "x=2:3", "-"),
    ],
)
def test_the_signs_in_a_region(text, region, symbols):
    start = read_goal(f"{text} > 0 | {region}")
    assert Signs(start.box, start.given)(start.f) == signs(symbols)


# fmt: off
FORGERIES = [
    F("rules._allowed", "{1} if strict else ", "x > 0", UNIT, "x=0", proof=SIGNS),
    F("rules.signs", "not signs_of(margin) & _allowed(strict) -> True", "x >= 1", UNIT, "x=1/2",
      given=["x > 0"], proof=SIGNS),
    F("rules.signs", "& _allowed(strict) -> & {1}", "x >= 1", UNIT, "x=0",
      given=["x <= 0"], proof=SIGNS),
    F("rules.forget", "return [ -> return [] and [", "x >= 1", UNIT, "x=0", [["forget", []]]),
    F("signs._by_parts", "{-a for a -> {a for a", "-x >= 0", UNIT, "x=1", proof=SIGNS),
    F("signs._by_parts", "{abs(a) for a in parts[0]} -> {1}", "abs(x) > 0", UNIT, "x=0",
      proof=SIGNS),
    F("signs._by_parts", "{-b for b -> {b for b", "x >= 1", UNIT, "x=0", proof=SIGNS),
    F("signs._by_parts", 'min if node.op == "min" else ', "min(x, 1) > 0", UNIT, "x=0",
      proof=SIGNS),
    F("signs._by_parts", "a if n % 2 else ", "x^3 >= 0", AROUND_ZERO, "x=-1", proof=SIGNS),
    F("signs._by_parts", " if 0 not in parts[0] else {0, 1}", "x^pi > 0", UNIT, "x=0",
      proof=[["enclose"], ["enclose"], *SIGNS]),
    F("signs._by_parts", "node.args[0] - 1 -> node.args[0]", "log(x) >= 0", "x=1/2:1", "x=1/2",
      proof=[["enclose"], *SIGNS]),
    F("signs._by_parts", "self._as_a_whole(pi - node.args[0]) -> {1}", "sin(x) >= 0", "x=0:4",
      "x=4", proof=SIGNS),
    F("signs._by_parts", "self(cos(*node.args)) -> {1}", "tan(x) >= 0", "x=2:3", "x=2",
      proof=[["enclose"], *SIGNS]),
    F("signs._compared", "a.op == b.op and a.op in _INCREASING -> a.op == b.op and a.args",
      "exp(-x) >= exp(-(x/2))", UNIT, "x=1", proof=SIGNS),
    F("signs._of_an_arch", "else distances -> else {1}", "cos(x) > 0", "x=0:pi/2", "x=pi/2",
      proof=SIGNS),
    F("signs._of_a_sum", "a * b < 0 -> False", "1 + x >= 0", "x=-2:-1", "x=-2", proof=SIGNS),
]
# fmt: on


@pytest.mark.parametrize("forgery", FORGERIES, ids=str)
def test_only_this_condition_rejects_the_false_claim(forgery):
    forgery.confirm()


@pytest.mark.parametrize(
    "text",
    ["exp(y)", "max(x - y, y)", "atan(x) - atan(y)", "(x - y)^x/cosh(y)", "x^2 + tanh(x - y)"],
)
def test_a_strict_sign_follows_from_the_parts(text):
    assert apply(Goal(formula(text), True, BOX, GIVEN), ("signs",)) == []


def random_formula(rng, depth):
    if not depth:
        return rng.choice(["x", "y", "(x - y)", "0", "1", "(-2)"])
    a, b = (random_formula(rng, rng.randrange(depth)) for _ in range(2))
    f = rng.choice(
        [
            "exp",
            "log",
            "sqrt",
            "abs",
            "sign",
            "sin",
            "cos",
            "tanh",
            "atan",
            "asin",
            "erf",
            "erfc",
            "sinh",
            "cosh",
        ]
    )
    forms = [f"({a} {op} {b})" for op in "+-*/^"]
    forms += [f"{f}({a})", f"({f}({a}) - {f}({b}))", f"min({a}, {b})", f"max({a}, {b})"]
    return rng.choice([*forms, f"(abs({a})^{b})", f"({a}^2)", f"({a}^(-3))"])


def test_the_sign_at_a_point_is_among_those_found():
    rng, compared = random.Random(0), 0
    points = [(0, -1), (0, -0.25), (1, 0), (0.5, 0.25), (2, 1), (4, -3), (1, -1)]
    for _ in range(400):
        try:
            expr = formula(random_formula(rng, 3))
            signs = Signs(BOX, GIVEN)(expr)
        except (InputError, Invalid):
            continue
        for x, y in points:
            if not is_defined(expr, {"x": formula(x), "y": formula(y)}):
                continue
            found = value(expr, {"x": mp.mpf(x), "y": mp.mpf(y)})
            if found is not None and (found == 0 or abs(found) > 1e-9):
                assert mp.sign(found) in signs, (expr, x, y)
                compared += len(signs) < 3
    assert compared > 500


def test_forgetting_drops_the_variables_that_are_left_over():
    goal = Goal(formula("x"), False, BOX, GIVEN)
    assert apply(goal, ("forget", [])) == [goal]
    assert apply(goal, ("forget", [0])) == [Goal(formula("x"), False, BOX[:1])]


@pytest.mark.parametrize("text", ["x^2 >= 0 | x=-1:1", "-1 > 0 | x=-1:1 | x > 0, x >= 0, -x^2 > 0"])
def test_a_weak_sign_or_a_last_given_that_never_holds_closes_a_goal(text):
    assert apply(read_goal(text), ["signs"]) == []


def test_only_the_last_given_is_looked_at():
    with pytest.raises(Invalid, match="no sign"):
        apply(read_goal("-1 > 0 | x=-1:1 | -exp(x) > 0, 1 > 0"), ["signs"])


def test_the_largest_formula_counts_the_last_given_too():
    def with_nodes(count):
        margin = var("x")
        for _ in range(count - 2):
            margin = abs(margin)
        return Goal(formula(1), True, BOX, (Fact(margin),))

    assert apply(with_nodes(1000), ["signs"]) == []
    with pytest.raises(Invalid, match="too large"):
        apply(with_nodes(1001), ["signs"])
