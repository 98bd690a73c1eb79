"""Taylor models hold the values that mpmath finds, and their Bernstein forms are never too high."""

from fractions import Fraction
from itertools import product

import mpmath as mp
import pytest
from flint import arb, fmpq, fmpz_mpoly_ctx

from prtheory.certify.kernel.bernstein import is_positive, place
from prtheory.certify.kernel.goal import Invalid
from prtheory.certify.kernel.rules import apply
from prtheory.certify.kernel.taylor import Frame, Model, Side, model
from prtheory.formula import formula
from prtheory.formula.tree import FUNCTIONS
from tests.certify.kernel.forgery import Forgery as F
from tests.certify.kernel.spelling import box, exactly, goal, ranges, value


def frame(on, order, bits=64):
    return Frame(tuple(Side(x, Fraction(a), Fraction(b)) for x, a, b in ranges(on)), order, bits)


def number(q):
    return mp.mpf(int(q.p)) / int(q.q)


def misses(text, on, order, bits=64):
    """The model's error, and its distance from the formula at each point of a grid."""
    expr, around = formula(text), frame(on, order, bits)
    found, distances = model(expr, around), []
    for t in product([fmpq(k, 4) for k in (-4, -3, -1, 0, 2, 4)], repeat=len(around.sides)):
        at = {
            x: (mp.mpf(1) * (low + high) + number(u) * (high - low)) / 2
            for (x, low, high), u in zip(around.sides, t, strict=True)
        }
        terms = [term for part in found.parts for term in part.terms()]
        near = sum(
            int(c) * mp.fprod(number(u) ** int(k) for u, k in zip(t, powers, strict=True))
            for powers, c in terms
        )
        if (true := value(expr, at)) is not None:
            distances.append(abs(near * number(found.unit) - true))
    assert distances
    return exactly(found.error), distances


FORMULAS = [
    *(f"{name}(x*y + 1/3)" for name, count in FUNCTIONS.items() if count == 1),
    *("min(x, y^2)", "max(x, y^2)", "min(x, y + 1)", "max(x, y + 1)", "abs(x - 1)", "sign(x - 1)"),
    *("x/(1 + y)", "x/(-3)", "-2*x*y", "0*x + y^0", "(1 + x)^y", "2^x", "(1 + x)^(-3)"),
    *("(x - 2)^(-2)", "(1 + x)^(2/3)", "(x - y)^7", "-(pi*x)^2", "hyp2f1(-1/2, 1/2, 2, x*y)"),
    *("exp(-40*(x - y)^2)", "1e-900*x + y", "exp(-1e9 - x) + y", "exp(sin(3*x))*log(2 + y)"),
]


@pytest.mark.parametrize("text", FORMULAS)
@pytest.mark.parametrize(
    ("on", "order", "bits"),
    [("x=0.2:0.3 y=0.1:0.4", 5, 64), ("x=-0.5:0.7 y=0:0.9", 2, 64), ("x=0.1:0.2 y=0.5:0.6", 8, 10)],
)
def test_a_model_holds_the_formula(text, on, order, bits):
    with mp.workdps(60):
        try:
            error, distances = misses(text, on, order, bits)
        except Invalid:
            assert on.startswith("x=-0.5")  # The wide box reaches the edges of some domains.
            return
        assert max(distances) <= error + mp.mpf(10) ** -50


@pytest.mark.parametrize("text", [text for text in FORMULAS if "40" not in text])
def test_a_model_is_close_on_a_small_box(text):
    with mp.workdps(60):
        assert misses(text, "x=0.3:0.32 y=0.2:0.22", 8)[0] < 1e-12


def test_the_model_of_a_polynomial_is_exact():
    assert model(formula("(x/3 - 0.1*y)^3"), frame("x=0:1 y=1/7:2", 3)).error == 0


@pytest.mark.parametrize("scale", [1, 2**100])
def test_division_of_a_polynomial_by_a_number_moves_each_coefficient_by_less_than_one(scale):
    ring = fmpz_mpoly_ctx.get(("t", 2), "lex")
    p = ring.from_dict({(i, j): (7 * i - 5 * j**3) * scale + i for i in range(6) for j in range(6)})
    for divisor in (3, 16, 16 * scale, 1000 * scale):
        assert all(abs(c) < divisor for c in (p - p // divisor * divisor).coeffs())


def test_a_range_is_placed_exactly_or_else_outward():
    side = Side("x", Fraction(0), Fraction(4))
    assert place(*box("x=1/3:2"), side, 64) == (fmpq(-5, 6), 0)
    low, high = place(*box("x=sqrt(2):pi"), side, 64)
    assert 0 < arb(2).sqrt() / 2 - 1 - low < 1e-3
    assert 0 < high - (arb.pi() / 2 - 1) < 1e-3


@pytest.mark.parametrize("on", ["x=-1:1", "x=1:5", "x=0:inf", "x=3:1", "x=0:exp(exp(30))"])
def test_a_range_outside_its_frame_is_refused(on):
    with pytest.raises(Invalid):
        place(*box(on), Side("x", Fraction(0), Fraction(4)), 64)


def test_a_zero_on_a_face_is_allowed_unless_the_goal_is_strict():
    t = fmpz_mpoly_ctx.get(("t", 1), "lex").gen(0)
    rising, whole = Model([t**0, t], fmpq(1)), [(fmpq(-1), fmpq(1))]
    assert is_positive(rising, whole, [1], strict=False)
    assert not is_positive(rising, whole, [1], strict=True)
    assert is_positive(rising, [(fmpq(-1, 2), fmpq(1))], [1], strict=True)


def step(sides="x=0:1", order=4, bits=64, degrees=(4,), *multipliers):
    return ["bernstein", ranges(sides), order, bits, list(degrees), *multipliers]


@pytest.mark.parametrize(
    "bad",
    [
        *(step(order=n) for n in (0, 33, 2.5)),
        *(step(bits=n) for n in (7, 4097)),
        *(step(degrees=[d]) for d in (-1, 33, 1.0)),
        *(step(sides) for sides in ("", "x=1:1", "x=1:0", "x=0:pi", "y=0:1", "x=0:1 z=0:1")),
        step("x=0:1 y=0:1", degrees=[400, 400]),
    ],
    ids=str,
)
def test_arguments_out_of_range_are_refused(bad):
    easy = goal("x + 1 >= 0 | x=0:1 y=0:1")
    assert apply(easy, step()) == []
    with pytest.raises(Invalid):
        apply(easy, bad)


UNIT, AROUND_ZERO = "x=0:1", "x=-1:1"

# fmt: off
FORGERIES = [
    F("rules.bernstein", "total -= -> total +=", "x >= -1/2", AROUND_ZERO, "x=-1",
      [step(AROUND_ZERO, 4, 64, [4], [0, "1"])], given=["x <= 0"]),
    F("rules.bernstein", "goal.strict -> False", "x > 0", UNIT, "x=0", [step()]),
    F("bernstein.place", "-1 <= low <= high <= 1 -> True", "abs(x) <= x", AROUND_ZERO, "x=-1",
      [step("x=2:3", 1, 64, [1])]),
    F("bernstein.place", "low.floor() -> low.ceil()", "x >= 1.41422", "x=sqrt(2):2", "x=sqrt(2)",
      [step("x=0:2")]),
    F("bernstein.place", "high.ceil() -> high.floor()", "x <= 1.41421", "x=0:sqrt(2)", "x=sqrt(2)",
      [step("x=0:2")]),
    F("bernstein.is_positive", "norm(whole - p) + ", "x^2 <= 1/2", AROUND_ZERO, "x=1",
      [step(AROUND_ZERO, degrees=[1])]),
    F("bernstein.is_positive", " + (exactly(model.error) / unit).ceil()", "x^2 <= 1/2", AROUND_ZERO,
      "x=1", [step(AROUND_ZERO, order=1)]),
    F("bernstein.is_positive", " and (not strict or len(coefficients) == count)", "x*(1 - x) > 0",
      UNIT, "x=0", [step()]),
    F("taylor.times", "arb(unit * dropped) + ", "x^2 <= 1/2", AROUND_ZERO, "x=1",
      [step(AROUND_ZERO, order=1)]),
    F("taylor.times", "a.error * (b.size + b.error) + ", "x*x*(2 + x) <= 1/2", AROUND_ZERO, "x=1",
      [step(AROUND_ZERO, order=1)]),
    F("taylor.times", " + b.error * a.size", "(2 + x)*(x*x) <= 1/2", AROUND_ZERO, "x=1",
      [step(AROUND_ZERO, order=1)]),
    F("taylor.times", "(b.size + b.error) -> b.size", "(x*x)*(x*x) <= 1/2", AROUND_ZERO, "x=1",
      [step(AROUND_ZERO, order=1)]),
    F("taylor.__add__", "self.error + other.error -> self.error", "x^2 <= 1/2", AROUND_ZERO, "x=1",
      [step(AROUND_ZERO, order=1)]),
    F("taylor.scaled", "self.error * abs(factor) -> self.error", "9*(x*x) <= 2", AROUND_ZERO, "x=1",
      [step(AROUND_ZERO, order=1)]),
    F("taylor.scaled", "self if factor > 0 else -self -> self", "-2*x >= 0", UNIT, "x=1", [step()]),
    F("taylor.rounded", " + arb(unit * sum(map(len, self.parts)))", "(1 + 1e-9*x)*(1 + x) <= 2",
      "x=0:1", "x=1", [step(bits=8)]),
    F("taylor.through", "total.error + miss -> total.error", "exp(x) <= 1.1 + x", AROUND_ZERO,
      "x=1", [step(AROUND_ZERO, order=1)]),
    F("taylor.through", "y.size + y.error -> y.size", "cos(x*x) >= 0.9", AROUND_ZERO, "x=1",
      [step(AROUND_ZERO, order=1)]),
    F("taylor._remainder", "c + arb(0, radius) -> c", "sin(x) <= x", AROUND_ZERO, "x=-1",
      [step(AROUND_ZERO, order=1)]),
    F("taylor._remainder", 'function.op not in ("exp", "log", "sqrt", "div", "pow") -> False',
      "cos(x) >= 1/2", "x=6.28:18.85", "x=9", [step("x=6.28:18.85", order=1)]),
    F("taylor._remainder", "not abs(c) > radius -> False", "1/x >= -900", "x=-1:2", "x=-1/10000",
      [step("x=-1:2", order=1)], given=["abs(x) > 0"], point="x=1"),
    F("taylor._remainder", "abs(left).max(abs(right)) -> abs(left)", "exp(x) <= 1.4 + x",
      AROUND_ZERO, "x=1", [step(AROUND_ZERO, order=1)]),
    F("taylor._remainder", "abs(left).max(abs(right)) -> abs(right)", "log(1 + x) >= x - 0.1",
      "x=-1/2:1/2", "x=-1/2", [step("x=-1/2:1/2", order=1)]),
]
# fmt: on


@pytest.mark.parametrize("forgery", FORGERIES, ids=str)
def test_only_this_condition_rejects_the_false_claim(forgery):
    forgery.confirm()
