"""Each side condition and each subgoal, with a certificate of a false claim that only it rejects.

A row names a function, the condition in it, a claim, its ranges, a point at which it is false, and
the steps. Conditions that guard no falsehood are in the tests of their own modules.
"""

from importlib import import_module
from pathlib import Path

import pytest

from prtheory.certify.kernel.checker import FORMAT, check
from prtheory.certify.kernel.goal import Invalid
from prtheory.certify.kernel.rules import RULES
from tests.certify.kernel.forgery import Forgery as F
from tests.certify.kernel.spelling import problem

#: A constant with no value. Intervals take it for 1/2, and the normal form for −1/2.
UNDEFINED = "(sqrt(-1)^2 + 1/2)"
#: Positive, but too close to 0 for the kernel to tell.
TINY = "log(1+exp(-20000))"
UNIT, AROUND_ZERO, SQUARE, LINE = "x=0:1", "x=-1:1", "x=0:1 y=0:1", "x=-inf:inf"
ENCLOSE = ["enclose"]


def bare(text):
    """The step that leaves the goal `text` in the place of `text - 0`."""
    return ["below", "1", text]


def anchor(at, keep=(), steep=False):
    return ["anchor", "x", at, [[i, True] for i in keep], steep]


def substitute(phi, start, stop, x="x", u="u"):
    return ["substitute", x, phi, u, start, stop]


def lemma(claim, on, t, given=()):
    return ["lemma", problem(claim, on, given), {"t": t}]


# fmt: off
SHARED = [
    F("rules.settled", "low.is_zero() and ", "x >= 1/2", UNIT, "x=0"),
    F("rules.settled", " and not goal.strict", "x > 0", UNIT, "x=0"),
    F("rules.constant", "is_defined(value, {}) -> True", "(x - 1/2)*(x - 1) >= 0", UNIT, "x=3/4",
      [["split", "x", "1 + sqrt(-1)^2/2"]]),
    F("rules.formula_in", "expr.variables <= {each.name for each in goal.box} -> True",
      "x >= 1/2", UNIT, "x=0",
      [["cases", "u - x"], substitute("u", "0", "1"), substitute("u - 1", "1", "2")]),
]

CLOSING = [
    F("rules.enclose", ".low) -> .high)", "x >= 1/2", UNIT, "x=0"),
    F("rules.outside", ", not strict", "x >= 1", "x=-1:0", "x=0", given=["x >= 0"]),
    F("rules.outside", "-margin -> margin", "x >= 2", "x=1:2", "x=1", given=["x >= 0"]),
    F("rules.mean", "rational(-w) -> rational(w)", "x >= -1/2", AROUND_ZERO, "x=-1",
      [["mean", [0, "1"]]], given=["x <= 0"]),
    F("rules._multiplier", " and weight.value >= 0", "x >= -1/2", AROUND_ZERO, "x=-1",
      [["mean", [0, "-1"]]], given=["x <= 0"]),
    F("rules.taylor", " and order in range(1, 33)", "x >= 0", "x=-0.1:0.3", "x=-0.1",
      [["taylor", 0]]),
    F("rules.known", "{1} if goal.strict else ", "x > 0", UNIT, "x=0"),
    F("rules.known", " or n > 0", "x*y > 0", SQUARE, "x=0 y=1"),
    F("rules.known", "if b or n -> if n", "1/x > 0", "x=-2:-1", "x=-1"),
    F("rules.known", " - (unit < 0)", "x <= 0", UNIT, "x=1"),
    F("rules.known", "require(signs <= allowed -> require(True", "x >= 0", AROUND_ZERO, "x=-1"),
]

REGIONS = [
    F("rules.precision", "goal._replace(bits=bits)", "x >= 1", UNIT, "x=0", [["precision", 64]]),
    F("rules.widen", "goal.within(Range(x, None, None))", "x >= 1", UNIT, "x=0", [["widen", "x"]]),
    F("rules.split", "goal.within(Range(x, low, point)), ", "x >= 0", AROUND_ZERO, "x=-1",
      [["split", "x", "0"]]),
    F("rules.split", ", goal.within(Range(x, point, high))", "x <= 0", AROUND_ZERO, "x=1",
      [["split", "x", "0"]]),
    F("rules.cases", "*defined(goal, h), ", "x >= 1", UNIT, "x=0", [["cases", UNDEFINED]]),
    F("rules.cases", "goal.assuming(Fact(h, strict=True)), ", "x <= 0", AROUND_ZERO, "x=1",
      [["cases", "x"]]),
    F("rules.cases", ", goal.assuming(Fact(-h))", "x >= 0", AROUND_ZERO, "x=-1", [["cases", "x"]]),
    F("rules.cases", "Fact(-h) -> Fact(-h, True)", "x^2 > 0", AROUND_ZERO, "x=0", [["cases", "x"]]),
    F("rules.empty", ", not strict", "x >= 1", "x=-1:0", "x=0", given=["x >= 0"]),
    F("rules.empty", "goal._replace(given=tuple(g for g in goal.given if g != fact))"
      ".show(-margin, not strict)", "x >= 1", UNIT, "x=0", [["empty", 0]], given=["x >= 0"]),
]

SUBSTITUTE = [
    F("rules.is_fresh", "all(each.name != u for each in goal.box) and ",
      "x >= y", SQUARE, "x=0 y=1", [substitute("y", "0", "1", u="y")]),
    # Every number has the name "", so with a variable of that name 2 tends to infinity.
    F("rules.is_fresh", " and formula(str(u)) is var(u)", "x/2 >= 0", "x=-1:1 y=0:0", "x=-1 y=0",
      [substitute("0", "0", "1", x="y", u=""), ["widen", ""], bare("x/2"),
       ["anchor", "", "inf", []]]),
    F("rules.substitute", " and order, -> ,", "x <= 0", f"x=-1:{TINY}", f"x={TINY}",
      [["split", "x", "0"], substitute("u", "0", TINY)], point="x=-1", digits=9000),
    F("rules.substitute", " if order == 1 else Range(u, b, a)", "x <= 0", UNIT, "x=1",
      [substitute("-u", "0", "-1")]),
    F("rules.substitute", "x not in phi.variables and ", "x >= y", SQUARE, "x=0 y=1",
      [substitute("x", "0", "1"), substitute("x", "0", "1", x="y", u="x")]),
    F("rules.substitute", ' and not has(phi, u, "sign")', "x^4 >= x^2", AROUND_ZERO, "x=1/2",
      [substitute("sign(u)", "-1", "1"), ["cases", "u"], ["cases", "-u"]]),
    F("rules.substitute", "*(path.show(*fact) for fact in conditions(phi)), ",
      "x^2 >= 1", AROUND_ZERO, "x=0", [substitute("1/u", "-1", "1")]),
    F("rules.substitute", "goal.show(var(x) - phi.subs({u: a})), ", "x >= 0", AROUND_ZERO, "x=-1",
      [substitute("u", "0", "1")]),
    F("rules.substitute", ", goal.show(phi.subs({u: b}) - var(x))", "x <= 0", AROUND_ZERO, "x=1",
      [substitute("u", "-1", "0")]),
    F("rules.substitute", ", image] -> ]", "x >= 1", UNIT, "x=0", [substitute("u", "0", "1")]),
    F("rules.substitute", "goal.strict, -> False,", "x > 0", UNIT, "x=0",
      [substitute("u", "0", "1")]),
]

INVERT = [
    F("rules.invert", "side and ", "x >= 0", "x=-1:inf", "x=-1", [["invert", "x"]]),
    F("rules.invert", " and sign_of(low) == 1", "x >= 0", "x=-1:inf", "x=-1", [["invert", "x"]]),
    F("rules.invert", " and sign_of(high) == -1", "x <= 0", "x=-inf:1", "x=1", [["invert", "x"]]),
    F("rules.invert", "f=goal.f.subs({x: 1 / var(x)}), ", "x <= 1", "x=1:inf", "x=2",
      [["invert", "x"]]),
    F("rules.invert", "fact.subs({x: 1 / var(x)}) -> fact", "x <= 1", "x=1:inf", "x=2",
      [["invert", "x"]], given=["x >= 2"]),
    F("rules.invert", "side * ", "x >= 0", "x=-inf:-1", "x=-1", [["invert", "x"]]),
    F("rules.invert", "goal._replace(f=goal.f.subs({x: 1 / var(x)}), given=given)"
      ".within(Range(x, start, stop))", "x <= 1", "x=1:inf", "x=2", [["invert", "x"]]),
]

FACTOR = [
    F("rules.factor", "strict = goal.strict and n > 0 -> strict = False", "x > 0", UNIT, "x=0",
      [["factor", [1]]]),
    F("rules.factor", "n % 2 == 0 and ", "x >= 0", AROUND_ZERO, "x=-1", [["factor", [0]]]),
    F("rules.factor", " and not strict", "x^2 > 0", AROUND_ZERO, "x=0", [["factor", [0]]]),
    F("rules.factor", "goals.append(goal.show((f * sign).tree, strict))", "x >= 0", AROUND_ZERO,
      "x=-1", [["factor", [1]]]),
    F("rules.factor", "unit *= sign ** (n % 2)", "x >= 0", "x=-1:0", "x=-1", [["factor", [-1]]]),
    F("rules.factor", " ** (n % 2)", "x^2 < 0", "x=-2:-1", "x=-1", [["factor", [-1]]]),
    F("rules.factor", "f if n % 2 else ", "x >= 0", AROUND_ZERO, "x=-1", [["factor", [0]]]),
    F("rules.factor", " if n % 2 else normal.abs(f)", "x^2 < 0", "x=-2:-1", "x=-1",
      [["factor", [0]]]),
    F("rules.factor", " * (1 if i else side)", "x <= 0", UNIT, "x=1", [["factor", [0]]]),
    F("rules.factor", "as_expr(side) -> as_expr(1)", "x <= 0", UNIT, "x=1", [["factor", [1]]]),
    F("rules.factor", ", goal.strict)] -> )]", "x > 0", UNIT, "x=0", [["factor", [0]]]),
    F("rules.factor", ", goal.show(reduce(mul, trees) if trees else as_expr(side), goal.strict)",
      "x >= 0", AROUND_ZERO, "x=-1", [["factor", [0]]]),
]

COMPARISONS = [
    F("rules.inside", "require(f.op in -> require(True or f.op in", "cos(x) >= 0", "x=0:3", "x=3",
      [bare("cos(x)"), ["inside"]]),
    F("rules.inside", "goal.show(inner, goal.strict)", "atan(x) >= 0", AROUND_ZERO, "x=-1",
      [bare("atan(x)"), ["inside"]]),
    F("rules.inside", ", goal.strict", "sqrt(x) > 0", UNIT, "x=0", [bare("sqrt(x)"), ["inside"]]),
    F("rules.inside", '"log": h - 1, ', "log(x) >= 0", "x=1/2:1", "x=1/2",
      [bare("log(x)"), ["inside"]]),
    F("rules.inside", ', "acos": 1 - h', "acos(x) > 0", "x=1/2:1", "x=1",
      [bare("acos(x)"), ["inside"]]),
    F("rules.logarithms", "*defined(goal, compared.f), ", "x >= 0", AROUND_ZERO, "x=-1",
      [["logarithms", "-2", "-1"]]),
    F("rules.logarithms", "goal.show(goal.f - (a - b)), ", "x >= 0", AROUND_ZERO, "x=-1",
      [["logarithms", "2", "1"]]),
    F("rules.logarithms", ", compared] -> ]", "x >= 0", AROUND_ZERO, "x=-1",
      [["logarithms", "1", "2"]]),
    F("rules.logarithms", ", goal.strict", "x > 0", UNIT, "x=0", [["logarithms", "2", "2"]]),
    F("rules.powers", 'goal.f.op == "sub" and ', "1 + x >= 0", "x=-2:0", "x=-2",
      [bare("1 + x"), ["powers", 3]]),
    F("rules.powers", " and n in range(2, 33)", "x >= 9", "x=1:2", "x=1", [["powers", -1]]),
    F("rules.powers", "goal.show(a), ", "x >= 1", "x=-3:-2", "x=-2", [["powers", 2]]),
    F("rules.powers", ", goal.show((normal(a) ** int(n) - normal(b) ** int(n)).tree, goal.strict)",
      "x >= 1", UNIT, "x=0", [["powers", 2]]),
    F("rules.powers", ", goal.strict", "x > 1", "x=1:2", "x=1", [["powers", 2]]),
    F("rules.below", "*defined(goal, *parts), ", "x >= 0", "x=-1/2:0", "x=-1/2",
      [["below", "1", UNDEFINED]]),
    F("rules.below", "goal.show(goal.f - mul(*parts)), ", "x >= 1", UNIT, "x=0",
      [["below", "1", "1"]]),
    F("rules.below", "in parts] -> in parts[1:]]", "x >= 1", UNIT, "x=0", [["below", "-1", "1"]]),
    F("rules.below", "in parts] -> in parts[:1]]", "x >= 1", UNIT, "x=0", [["below", "1", "-1"]]),
    F("rules.below", ", goal.strict", "x > 0", UNIT, "x=0", [["below", "0", "1"]]),
    F("rules.subtract", "*defined(goal, weight), ", "x >= 0", "x=-1/2:0", "x=-1/2",
      [["subtract", 0, UNDEFINED]], given=["1 >= 0"]),
    F("rules.subtract", "goal.show(weight, gains), ", "x >= 0", AROUND_ZERO, "x=-1",
      [["subtract", 0, "-1"]], given=["x <= 0"]),
    F("rules.subtract", ", rest] -> ]", "x >= 1", UNIT, "x=0", [["subtract", 0, "1"]],
      given=["x >= 0"]),
    F("rules.subtract", " and strict", "2*x > x^2", UNIT, "x=0", [["subtract", 0, "2 - x"]],
      given=["x >= 0"]),
    F("rules.subtract", ", gains) -> )", "x > 0", SQUARE, "x=0 y=1", [["subtract", 0, "0"]],
      given=["y > 0"]),
    F("rules.subtract", ", goal.strict and not gains", "x > 0", UNIT, "x=0",
      [["subtract", 0, "1"]], given=["x >= 0"]),
]

LEMMA = [
    F("rules.lemma", "*problem.domain_goals(),", "x >= 1", UNIT, "x=0",
      [lemma(f"{UNDEFINED} >= 0", "t=0:1", "x")]),
    F("rules.lemma", "*problem.truth_goals(),", "x >= 1", UNIT, "x=0",
      [lemma("t >= 1", "t=0:1", "x")]),
    F("rules.lemma", "*defined(goal, *at.values()),", "x >= 1", UNIT, "x=0",
      [lemma("t >= 0", "t=0:1", UNDEFINED)]),
    F("rules.lemma", "*(fact for each in problem.box for fact in each.facts()), ",
      "x >= 1", UNIT, "x=0", [lemma("t >= 1", "t=1:2", "x")]),
    F("rules.lemma", ", *problem.facts", "x >= 1", UNIT, "x=0",
      [lemma("t >= 1", "t=0:2", "x", given=["t >= 1"])]),
    F("rules.lemma",
      "goal.assuming(*(problem.fact(each).subs(at) for each in problem.inequalities)),",
      "x >= 1", UNIT, "x=0", [lemma("t >= 0", "t=0:1", "x")]),
]

CONVEX = [
    F("rules.convex", "in_region(c, goal.box, ()) -> True", "(x + 2)^2*(x - 3) >= 0", UNIT, "x=0",
      [["convex", {"x": "-2"}]]),
    F("rules.convex", "is_convex(goal.f, goal.box, goal.bits) -> True", "x^2 <= 0", UNIT, "x=1",
      [["convex", {"x": "0"}]]),
    F("rules.convex", "sum(rises, goal.f.subs(c)) -> goal.f.subs(c)", "x^2 + x >= 0", AROUND_ZERO,
      "x=-1/2", [["convex", {"x": "0"}]]),
    F("rules.convex", ", goal.strict", "x^2 > 0", AROUND_ZERO, "x=0", [["convex", {"x": "0"}]]),
    F("rules.convex", "goal.show(folded(sum(rises, goal.f.subs(c))), goal.strict)",
      "x^2 >= 1", AROUND_ZERO, "x=0", [["convex", {"x": "0"}]]),
]

# x³ − 3x rises wherever x² ≥ 1, and falls in the gap between.
LINES = [
    F("rules._lines", "all(is_affine(margin, x) for margin, _ in kept) -> True",
      "x^3 >= 3*x", "x=-1:2", "x=1", [anchor("-1", keep=[0])], given=["x^2 >= 1"]),
    F("rules.is_affine", "not all(varies) -> True",
      "x^3 >= 3*x", "x=-1:2", "x=1", [anchor("-1", keep=[0])], given=["x*x >= 1"]),
    F("rules.is_affine", "varies == [True, False] -> True", "x^2/2 + log(x) - 5*x/2 >= -2",
      "x=1/2:3", "x=2", [anchor("1/2", keep=[0])], given=["x + 1/x >= 5/2"]),
    F("rules.is_affine", 'node.op in ("add", "sub", "neg") -> True',
      "x^3 >= 3*x", "x=-1:2", "x=1", [anchor("-1", keep=[0])], given=["x^2 >= 1"]),
    F("rules._lines", " if x not in fact.margin.variables",
      "x^3 >= 3*x", "x=-1:2", "x=1", [anchor("-1")], given=["x^2 >= 1"]),
    F("rules._lines", 'not has(goal.f, x, "sign") -> True', "sign(x) <= 0", AROUND_ZERO, "x=1",
      [anchor("-1")]),
    F("rules._lines", "strict or bool(_steady_slope(g, x)) -> True", "x <= 0", SQUARE, "x=1 y=0",
      [anchor("0", keep=[0])], given=["y <= 0"]),
    F("rules._lines", "*domain, ", "tan(x) >= 0", "x=0:3", "x=3", [anchor("0")],
      given=["abs(cos(x)) > 0"]),
    F("rules._lines", ", *defined(inner, *slopes)", "sqrt(x^2) >= 1/2", AROUND_ZERO, "x=0",
      [["concave", "x"]]),
]

BUMP = "exp(-(x - 1)^2) <= 0"  # The left side rises up to 1, and has the limit 0 on both sides.
ANCHOR = [
    F("rules.anchor", "not keep and ", BUMP, "x=0:inf", "x=1", [anchor("inf", keep=[0])],
      given=["x <= 1"]),
    F("rules.anchor", "over.high if side -> None if side", BUMP, UNIT, "x=1", [anchor("inf")]),
    F("rules.anchor", "else over.low) -> else None)", BUMP, "x=1:2", "x=1", [anchor("-inf")]),
    F("rules.anchor", "(goal, *parts, start) -> (goal, start)", "exp(-x)^(1/x) >= 0.9", "x=1:inf",
      "x=1", [anchor("inf"), ["cases", "exp(-x)"]]),
    F("rules.anchor", "(goal, *parts, start) -> (goal, *parts)", "1/(-exp(-x)) >= 0", "x=0:inf",
      "x=0", [bare("1/(-exp(-x))"), anchor("inf")]),
    F("rules.anchor", "inner.show(-slope if side == 1 else slope, steep)", "exp(-x) <= 0",
      "x=0:inf", "x=0", [anchor("inf")]),
    F("rules.anchor", "-slope if side == 1 else ", "exp(-x) <= 0", LINE, "x=0", [anchor("inf")]),
    F("rules.anchor", " if side == 1 else slope", "exp(x) <= 0", LINE, "x=0", [anchor("-inf")]),
    F("rules.anchor", "else slope, steep) -> else slope)", "0*exp(-x) > 0", LINE, "x=0",
      [anchor("inf", steep=True)]),
    F("rules.anchor", "x not in phi.variables -> True", "x^2 >= 1/2", LINE, "x=1/2",
      [anchor("-10*x")], given=["x^2 >= 1/200"]),
    F("rules.anchor", "goals += defined(goal, phi)", "x >= 0", "x=-1/2:1", "x=-1/2",
      [anchor(UNDEFINED)]),
    F("rules.anchor", "(*over.facts(), *kept) -> kept", "x^2 >= 9", UNIT, "x=0", [anchor("-5")]),
    F("rules.anchor", "(*over.facts(), *kept) -> over.facts()", "x^2 >= 9", "x=-5:1", "x=0",
      [anchor("-5", keep=[0])], given=["x >= 0"]),
    F("rules.anchor", "if steep: -> if False:", "x > 0", UNIT,
      "x=0", [anchor("0", steep=True)]),
    F("rules.anchor", "abs(offset), strict=True -> abs(offset)", "x > 0", UNIT, "x=0",
      [anchor("0", steep=True)]),
    F("rules.anchor", ".show(slope, steep) -> .show(slope)", "0*x > 0", UNIT, "x=1",
      [anchor("0", steep=True)], given=["x > 0"]),
    F("rules.anchor", ".show(-slope, steep) -> .show(-slope)", "0*x > 0", UNIT, "x=0",
      [anchor("1", steep=True)], given=["x < 1"]),
    F("rules.anchor", "[above] if -> [] if", "x <= 0", UNIT, "x=1", [anchor("0")]),
    F("rules.anchor", "[below] if -> [] if", "x >= 1", UNIT, "x=0", [anchor("1")]),
    F("rules.anchor", "[above, below] -> [below]", "x <= 0", AROUND_ZERO, "x=1", [anchor("0")]),
    F("rules.anchor", "[above, below] -> [above]", "x >= 0", AROUND_ZERO, "x=-1", [anchor("0")]),
    F("rules.anchor", "goal.show(start, goal.strict and not steep), ", "x >= 1", UNIT, "x=0",
      [anchor("0")]),
    F("rules.anchor", ", goal.strict and not steep", "x > 0", UNIT, "x=0", [anchor("0")]),
]

BY_CONCAVITY = [["concave", "x"]]
CONCAVE = [
    F("rules.concave", "low and ", "x >= 0", "x=-inf:1", "x=-1", BY_CONCAVITY),
    F("rules.concave", "high and ", "x <= 1", "x=0:inf", "x=2", BY_CONCAVITY),
    F("rules.concave", '"abs", ', "abs(x) >= 1/2", AROUND_ZERO, "x=0", BY_CONCAVITY),
    F("rules.concave", '"min", ', "min(x, -x) <= -1/2", AROUND_ZERO, "x=0", BY_CONCAVITY),
    F("rules.concave", ', "max"', "max(x, -x) >= 1/2", AROUND_ZERO, "x=0", BY_CONCAVITY),
    F("rules.concave", "*goals, ", "log(x^2) >= 0", AROUND_ZERO, "x=1/2", BY_CONCAVITY,
      given=["x^2 > 0"]),
    F("rules.concave", "in (low, high) -> in [high]", "x >= 1", UNIT, "x=0", BY_CONCAVITY),
    F("rules.concave", "in (low, high) -> in [low]", "x <= 0", UNIT, "x=1", BY_CONCAVITY),
    F("rules.concave", ", goal.strict", "x > 0", UNIT, "x=0", BY_CONCAVITY),
    F("rules.concave", ", inner.show(-curvature)", "x^2 >= 1", AROUND_ZERO, "x=0", BY_CONCAVITY),
]

PROBLEMS = [
    F("checker.check", "*problem.domain_goals(), ", "sqrt(x) >= 0", AROUND_ZERO, "x=-1",
      proof=[ENCLOSE]),
    F("checker.check", ", *problem.truth_goals()", "x >= 1", UNIT, "x=0", proof=[]),
    F("checker.check", "if goals: -> if False:", "x >= 0", AROUND_ZERO, "x=-1",
      proof=[["split", "x", "0"]]),
    F("checker.check", "goals += ", "x >= 0", AROUND_ZERO, "x=-1", proof=[["split", "x", "0"]]),
    F("problem.__post_init__", " or not all(is_defined(end, {}) for end in ends)",
      "x >= 1", UNIT, "x=0", [lemma("t >= 0", "t=sqrt(-1)^2:1", "-1")]),
    F("problem.__post_init__", "r.variables <= set(names) -> True", "x >= 1/2", UNIT, "x=0",
      [lemma("x >= t", "t=0:1", "1/2"), substitute("x", "0", "1", x="t", u="x")]),
    F("problem.from_data", "formula(name) is not var(name) -> False", "x/2 >= 0", "x=-1:1 =0:inf",
      "x=-1 =0", [bare("x/2"), ["anchor", "", "inf", []]]),
    F("problem.fact", ", relation.strict", "x > 0", UNIT, "x=0"),
    F("problem.domain_goals", "self._stages[i] -> self.cases", "x <= 1", AROUND_ZERO, "x=-1",
      given=["sqrt(x)^2 >= 0"], point="x=0"),
    F("problem.domain_goals", "enumerate(self._in_order) -> []", "x <= 1", AROUND_ZERO, "x=-1",
      given=["sqrt(x) >= 0"], point="x=0"),
    F("problem.domain_goals", "in self.inequalities -> in []", "sqrt(x) >= 0", AROUND_ZERO, "x=-1"),
    F("problem.truth_goals", "in self.inequalities -> in self.inequalities[:1]", "0 <= x <= 1/2",
      UNIT, "x=1"),
    F("goal.fixed_values", " and each.low is each.high", "x <= 0", UNIT, "x=1"),
]

DOMAINS = [
    F("goal.domain", 'y.op != "num" or y.value == 0 -> y.op == "num" and y.value == 0',
      "1/x >= 0", UNIT, "x=0"),
    F("goal.domain", " or y.value == 0", "x/0 >= 0", UNIT, "x=1"),
    F("goal.domain", "abs(y), strict=True -> abs(y)", "1/x >= 0", UNIT, "x=0"),
    F("goal.domain", "y.value < 0 -> False", "x^-1 >= 0", UNIT, "x=0"),
    F("goal.domain", "abs(x), strict=True -> abs(x)", "x^-1 >= 0", UNIT, "x=0"),
    F("goal.domain", "[Fact(x), Fact(max -> [Fact(max", "x^(1/3) >= 0", AROUND_ZERO, "x=-1"),
    F("goal.domain", ", Fact(maximum(x, y), strict=True)", "x^(-1/2) >= 0", UNIT, "x=0"),
    F("goal.domain", "maximum(x, y), strict=True -> maximum(x, y)", "x^(-1/2) >= 0", UNIT, "x=0"),
    F("goal.domain", "[Fact(x)] -> []", "sqrt(x) >= 0", AROUND_ZERO, "x=-1"),
    F("goal.domain", '"log" | ', "log(x) <= 0", UNIT, "x=0"),
    F("goal.domain", ' | "Gamma"', "Gamma(x) >= 0", UNIT, "x=0"),
    F("goal.domain", "Fact(x, strict=True) -> Fact(x)", "log(x) <= 0", UNIT, "x=0"),
    F("goal.domain", '"asin" | ', "asin(x) >= 0", "x=0:2", "x=2"),
    F("goal.domain", ' | "acos"', "acos(x) >= 0", "x=0:2", "x=2"),
    F("goal.domain", "Fact(1 - x), ", "acos(x) >= 0", "x=0:2", "x=2"),
    F("goal.domain", ", Fact(1 + x)", "acos(x) >= 0", "x=-2:0", "x=-2"),
    F("goal.domain", "abs(cos(x)), strict=True -> abs(cos(x))", "tan(x)^2 >= 0", "x=0:2", "x=pi/2"),
]

# The range 0:0*1 holds one value, and leaves its variable in the formula.
LIMITS = [
    F("limit.limit", "parts.append(log(finite[0])) -> pass", "exp(-x)^(1/x) >= 0.9", "x=1:inf",
      "x=1", [anchor("inf"), ["cases", "exp(-x)"]]),
    F("limit.limit", "parts.extend(finite)", "1/(-exp(-x))/x >= 0", "x=1:inf", "x=1",
      [anchor("inf")]),
    F("limit.limit", "infinite.pop() if len(infinite) == 1 else None -> max(infinite)",
      "tanh(x - 2*x) >= 1/2", "x=0:inf", "x=0", [anchor("inf")]),
    F("limit.limit", " if finite else None", "x/(x + 1) <= 0", "x=0:inf", "x=1", [anchor("inf")]),
    F("limit.limit", "low > 0 -> low >= 0", "tanh(x*y) >= 1/2", "x=0:inf y=0:0*1", "x=0 y=0",
      [anchor("inf")]),
    F("limit.limit", "high < 0 -> high <= 0", "tanh(x*y) <= -1/2", "x=0:inf y=0:0*1", "x=0 y=0",
      [anchor("inf")]),
    F("limit.limit", "** (b.value.numerator % 2)", "tanh(x^2) <= 0", "x=-inf:0", "x=-1",
      [anchor("-inf")]),
    F("limit.limit", "all(end.is_finite() for end in enclosure(other, box, 64)) -> True",
      "1/x*(x - 2*x) >= 0", "x=1:inf", "x=1", [anchor("inf")]),
    F("limit.limit", "all(end.is_zero() for end in enclosure(value, box, 64)) -> True",
      "-1*(sin(x)^2 + cos(x)^2) >= 0", "x=1:inf", "x=1", [anchor("inf")]),
    F("limit.limit", "all(end.is_finite() -> any(end.is_finite()", "-1/x^2*(x - 2*x)^2 >= 0",
      "x=1:inf", "x=1", [anchor("inf")]),
    F("limit.limit", "all(end.is_zero() -> any(end.is_zero()", "y*(sin(x)^2 + cos(x)^2) >= 0",
      "x=1:inf y=-1:0", "x=1 y=-1", [anchor("inf")]),
    F("limit.limit", "parts.extend(arg for arg in known if isinstance(arg, Expr)) -> pass",
      "-exp(-x)/exp(-x)*(sin(x)^2 + cos(x)^2) >= 0", "x=1:inf", "x=1", [anchor("inf")]),
    F("limit.limit", 'node.op == "mul" -> len(args) == 2', "0 - (sin(x)^2 + cos(x)^2) >= 0",
      "x=1:inf", "x=1", [anchor("inf")]),
]

BALLS = [
    F("balls._sign", "arb.nan() -> arb(1)", "sign(x) >= 1/2", "x=-1:3", "x=-1", [["mean"]]),
    F("balls._PARTIAL", "_sign(x) * x -> x", "abs(x) <= x + 1/2", AROUND_ZERO, "x=-1",
      [["taylor", 2]]),
    F("balls.mean_value_bound", " - sum(costs.values())", "x^2 <= 1/2", AROUND_ZERO, "x=1",
      [["mean"]]),
    F("balls.mean_value_bound", "abs(ratio) < 1 -> True", "x^2 >= 2", "x=1:2", "x=1", [["mean"]]),
    F("balls.is_convex", "return False -> return True", "x^2 >= abs(x)", AROUND_ZERO, "x=1/2",
      [["convex", {"x": "0"}]]),
    F("balls.is_convex", " and hessian[0][0] > 0", "x^2 >= 2*x^4", AROUND_ZERO, "x=1",
      [["convex", {"x": "0"}]]),
    F("balls.is_convex", " - a * b / pivot", "x^2 + y^2 >= 3*x*y", SQUARE, "x=1 y=1",
      [["convex", {"x": "0", "y": "0"}]]),
    F("balls.taylor_bound", "on_range[order] -> at_middle[order]", "x^2 <= 1/2", AROUND_ZERO,
      "x=1", [["taylor", 1]]),
    F("balls.taylor_bound", "abs(c) -> c", "x <= 1/2", AROUND_ZERO, "x=1", [["taylor", 2]]),
]

# F(-1, 2; 1; x) is 1 - 2x, F(2, 2; 1; x) is (1 + x)/(1 - x)^3, F(-2, 1; 1/2; x) is 1 - 4x + 8x^2/3.
HYP2F1 = [
    F("goal.domain", "[Fact(1 - y, strict=c - a - b <= 0)] -> []", "hyp2f1(-1/2, 1/2, 2, x) >= 0",
      "x=0:2", "x=2"),
    F("goal.domain", "c - a - b <= 0 -> c - a - b < 0", "hyp2f1(1/2, 1/2, 1, x) >= 1", UNIT, "x=1"),
    F("interval.extent", "of.low.op == of.high.op -> of.high.op", "x >= 0", "x=-pi:1", "x=-3"),
    F("interval.extent", "of.low.op == of.high.op -> of.low.op", "x <= 0", "x=-1:pi", "x=3"),
    F("interval._hyp2f1_is_positive", "0 <= a <= c -> a <= c", "hyp2f1(-1, 2, 1, x) >= 0",
      "x=0:3/4", "x=3/4"),
    F("interval._hyp2f1_is_positive", "0 <= b <= c -> 0 <= b", "hyp2f1(-1, 2, 1, x) >= 0",
      "x=0:3/4", "x=3/4"),
    F("interval._hyp2f1_is_positive", " and x.low >= 0", "hyp2f1(2, 2, 1, x) >= 0", "x=-3:0",
      "x=-2"),
    F("interval.hyp2f1", "slope.low >= 0 -> slope.high >= 0", "hyp2f1(-2, 1, 1/2, x) >= -0.4",
      "x=1/2:0.9", "x=3/4"),
    F("interval.hyp2f1", "slope.high <= 0 -> slope.low <= 0", "hyp2f1(-2, 1, 1/2, x) >= -0.45",
      "x=1/2:0.9", "x=3/4"),
    F("balls._hyp2f1", " + (rational(a * b / c) * raised * x.derivative()).integral()",
      "hyp2f1(-1, 2, 1, x) >= 1/4", "x=0:1/2", "x=1/2", [["taylor", 2]]),
    F("normal.hyp2f1", "x.value == 1 and ", "hyp2f1(-1/2, 1/2, 2, x) <= 8/(3*pi)", UNIT, "x=0"),
    F("normal.hyp2f1", "min(a, b), max(a, b) -> min(a, b), min(a, b)",
      "hyp2f1(1/2, 1/2, 3, x) >= hyp2f1(1/2, 1, 3, x)", UNIT, "x=1"),
]
# fmt: on

FORGERIES = [
    *(*SHARED, *CLOSING, *REGIONS, *SUBSTITUTE, *INVERT, *FACTOR, *COMPARISONS, *LEMMA, *CONVEX),
    *(*LINES, *ANCHOR, *CONCAVE, *PROBLEMS, *DOMAINS, *LIMITS, *BALLS, *HYP2F1),
]


@pytest.mark.parametrize("forgery", FORGERIES, ids=str)
def test_only_this_condition_rejects_the_false_claim(forgery):
    forgery.confirm()


def test_every_rule_has_a_false_certificate():
    folder = Path(__file__).parent
    modules = [
        import_module(f"tests.certify.kernel.{path.stem}") for path in folder.glob("test_*.py")
    ]
    places = {each.place for module in modules for each in getattr(module, "FORGERIES", [])}
    assert {f"rules.{name}" for name in RULES} <= places


def test_only_the_point_rejects_a_claim_about_an_empty_region():
    forgery = F(
        "checker.check", "not any(in_region -> False and any(in_region", "0 >= 1", UNIT, "x=0"
    )
    certificate = {
        "format": FORMAT,
        "problem": problem(forgery.claim, forgery.on, given=["x >= 2"]),
        "point": {"x": "0"},
        "proof": [["outside", 0]],
    }
    with forgery.weakened_kernel() as weak:
        weak.checker.check(certificate)
    with pytest.raises(Invalid, match="not empty"):
        check(certificate)
