"""Sharp constants over every law, against values from closed forms and from mpmath."""

from fractions import Fraction

import mpmath as mp
import pytest

from prtheory import InputError
from prtheory.calculus import bound, majorant, prove, recheck
from prtheory.formula import formula
from prtheory.formula.numeric import function_of, mpmath_arithmetic

LINE, STANDARD = "-inf:inf", ["E[X] = 0", "E[X^2] = 1"]


def number(text):
    return function_of(formula(text), mpmath_arithmetic())({})


#: What is bounded, the same in Python, the range, the moments, the side and the constant
SHARP = [
    ("P(X >= 2)", lambda x: x >= 2, LINE, [0, 1], "max", "1/5"),
    ("E[max(X - 1, 0)]", lambda x: max(x - 1, 0), LINE, [0, 1], "max", "(sqrt(2) - 1)/2"),
    ("P(X > 1/2)", lambda x: x > 0.5, "0:inf", [1, 3], "min", "1/9"),
    ("E[exp(X)]", mp.exp, "-1:2", [0], "max", "(2/exp(1) + exp(2))/3"),
    ("E[exp(2X)]", lambda x: mp.exp(2 * x), "-inf:1", [0, "1/4"], "max", "(exp(2) + 4/exp(1/2))/5"),
    # Christoffel's function of the Hermite polynomials, 1/(1 + x² + (x² − 1)²/2), at 2
    ("P(X >= 2)", lambda x: x >= 2, LINE, [0, 1, 0, 3], "max", "2/19"),
    # Pearson's inequality: the kurtosis is at least 1 plus the squared skewness
    ("E[X^4]", lambda x: x**4, LINE, [0, 1, 2], "min", "5"),
    # Gauss-Laguerre with two nodes
    (
        "E[log(1 + X)]",
        mp.log1p,
        "0:inf",
        [1, 2, 6],
        "max",
        "((2 + sqrt(2))*log(3 - sqrt(2)) + (2 - sqrt(2))*log(3 + sqrt(2)))/4",
    ),
    # Not attained: an atom just above 2, and one that runs off to −∞
    ("P(X > 2)", lambda x: x > 2, LINE, [0, 1], "max", "1/5"),
    ("E[exp(2X)]", lambda x: mp.exp(2 * x), "-inf:1", [0, "1/4"], "min", "1"),
]
cases = pytest.mark.parametrize(
    ("f", "in_python", "where", "moments", "side", "constant"),
    SHARP,
    ids=[f"{side} {f} {moments}" for f, _, _, moments, side, _ in SHARP],
)


def setting(where, moments):
    powers = ["X", "X^2", "X^3", "X^4"]
    return {"law": {"X": where}, "given": [f"E[{x}] = {m}" for x, m in zip(powers, moments)]}  # noqa: B905


def mean_under(example, f, where, moments):
    """After a check, apart from the product's, that the law has the range and the moments."""
    atoms = [(number(x), number(p)) for x, p in example.to_data()["X"].items()]
    low, high = map(mp.mpf, where.split(":"))
    assert all(p > 0 and low <= x <= high for x, p in atoms)
    for k, moment in enumerate([1, *moments]):
        assert abs(sum(p * x**k for x, p in atoms) - number(moment)) < 1e-60
    return sum(p * f(x) for x, p in atoms)


@pytest.fixture(autouse=True)
def many_digits():
    with mp.workdps(200):
        yield


@cases
def test_bound_finds_the_constant_and_its_law(f, in_python, where, moments, side, constant):
    found = bound(f, **setting(where, moments), only=side)
    end, truth = getattr(found, side), number(constant)
    assert found and number(end.low) <= truth <= number(end.high)
    assert number(end.high) - number(end.low) < 1e-8
    assert abs(mean_under(end.law, in_python, where, moments) - truth) < 1e-8
    assert recheck(end.proof.certificate)
    assert end.exact is None or abs(number(end.exact) - truth) < 1e-100


@cases
def test_a_millionth_decides_the_claim(f, in_python, where, moments, side, constant):
    op, looser, tighter = ("<=", "+", "-") if side == "max" else (">=", "-", "+")
    proof = prove(f"{f} {op} {constant} {looser} 1e-6", **setting(where, moments))
    assert proof and recheck(proof.certificate)
    assert proof.rules == ["monotonicity and linearity of the mean"]
    false = prove(f"{f} {op} {constant} {tighter} 1e-6", **setting(where, moments))
    assert false.verdict == "refuted"
    mean, limit = mean_under(false.witness, in_python, where, moments), f"{constant} {tighter} 1e-6"
    assert mean > number(limit) if side == "max" else mean < number(limit)


@pytest.mark.parametrize(
    ("claim", "where", "given", "verdict"),
    [
        ("P(X >= 2) <= 1/5", LINE, STANDARD, "proved"),
        ("P(X >= 2) < 1/5", LINE, STANDARD, "refuted"),
        ("E[max(X - 1, 0)] <= (sqrt(2) - 1)/2", LINE, STANDARD, "proved"),
        ("E[exp(X)] <= (2/exp(1) + exp(2))/3", "-1:2", ["E[X] = 0"], "proved"),
        ("P(|X - E[X]| >= 2) <= 1/4", LINE, ["Var[X] = 1"], "proved"),
        ("P(X >= 3) <= 1/3", "0:inf", ["E[X] <= 1"], "proved"),
        ("P(X >= 3) <= 1/3", LINE, ["E[X] <= 1"], "refuted"),
        ("P(X >= 3) <= 1/3", LINE, ["E[X] <= 1", "X > 0"], "proved"),
        ("P(X = 0) <= 1/2", "0:inf", ["E[X] = 1", "E[X^2] = 2"], "proved"),
        ("P(X = sqrt(2)) <= 0.3", LINE, STANDARD, "refuted"),
        ("E[X]^2 <= E[X^2]", LINE, [], "proved"),
        ("exp(E[X]) <= E[exp(X)]", LINE, [], "proved"),
        ("E[X^2] <= E[X]^2 + 100", LINE, [], "refuted"),
        ("E[X^3] <= 1e9", LINE, STANDARD, "refuted"),
        ("E[exp(X)] <= 1e9", LINE, STANDARD, "refuted"),
        ("E[X] < 1", "0:1", ["X < 1"], "proved"),
        ("E[X^2] = 1", LINE, ["X = 1 or X = -1"], "proved"),
        ("P(X >= 2) <= 1/5", LINE, [*STANDARD, "E[X] = 0", "Var[X] = 1"], "proved"),
        ("E[log(X)] <= 0", "0:2", ["E[X] = 1"], "undefined"),
        ("E[log(X)] <= 0", "0:2", ["E[X] = 1", "X > 0"], "proved"),
        ("Var[X] <= E[X^2]", LINE, [], "proved"),
        ("Var[X] <= 1/4", "0:1", [], "proved"),
        ("E[|X|] <= sqrt(E[X^2])", LINE, [], "proved"),
        ("E[log(X)] <= log(E[X])", "0:inf", ["X > 0"], "proved"),
        ("P(X > 0) <= 0.500001", LINE, [*STANDARD, "E[X^4] = 1"], "proved"),
        ("E[exp(X)] <= 1e30", "0:100", ["E[X] = 1"], "refuted"),
        ("P(X >= 3e-9) <= 1/5", LINE, ["E[X] = 1e-9", "E[X^2] = 2e-18"], "proved"),
        ("P(X > 0) <= 0.27", LINE, [*STANDARD, "E[X^3] = 1", "E[X^4] = 2"], "refuted"),
        ("P(X > 0) <= 0.28", LINE, [*STANDARD, "E[X^3] = 1", "E[X^4] = 2"], "proved"),
        ("E[X]/0 <= 1", "0:1", [], "undefined"),
        ("gap(X^3, X^3) = gap(X, X)", LINE, [], "proved"),
        ("gap(exp(X), exp(2X)) <= 0", LINE, [], "refuted"),
    ],
)
def test_verdicts_with_no_hint(claim, where, given, verdict):
    assert prove(claim, law={"X": where}, given=given).verdict == verdict


def test_several_variables_have_any_joint_law():
    law, given = {"X": LINE, "Y": LINE}, [*STANDARD, "E[Y] = 0", "E[Y^2] = 1"]
    assert prove("E[X*Y] <= 1", law=law, given=given)
    witness = prove("E[X*Y] <= 0", law=law, given=given).witness
    assert sum(x * y * p for (x, y), p in witness.laws[0].atoms) > 0


def test_a_majorant_with_parameters_is_checked():
    markov = {"law": {"X": "0:inf"}, "on": {"a": "0:inf"}, "given": "a > 0"}
    assert prove("P(X >= a) <= E[X^2]/a^2", **markov, by=majorant("X^2/a^2"))
    assert prove("P(X >= a) <= E[X^2]/a", **markov, by=majorant("X^2/a")).verdict == "refuted"
    wrong = prove("P(X >= a) <= E[X^2]/a^2", **markov, by=majorant("X^2/a^2/2"))
    assert wrong.verdict == "unknown" and "does not follow" in wrong.reason
    with pytest.raises(InputError, match="not a combination of the known expectations"):
        prove("P(X >= a) <= E[X^2]/a^2", **markov, by=majorant("X/a"))


@pytest.mark.parametrize(
    ("where", "given"),
    [(LINE, ["E[X] = 2", "E[X^2] = 1"]), ("0:1", ["E[X] = 2"]), ("0:1", ["X > 2"])],
)
def test_hypotheses_that_no_law_meets_are_an_error(where, given):
    with pytest.raises(InputError, match="No law meets"):
        prove("P(X > 0) <= 1/2", law={"X": where}, given=given)
    with pytest.raises(InputError, match="No law meets"):
        bound("P(X > 0)", law={"X": where}, given=given)


def test_an_unbounded_mean_gets_no_constant():
    found = bound("E[X^4]", law={"X": LINE}, given=STANDARD)
    assert not found and found.max.high == "inf" and Fraction(found.max.low) > 10**6
    assert str(found.min.exact) == "1"


@pytest.mark.parametrize(
    ("f", "where", "given", "least"),
    [("E[sqrt(X)]", "0:inf", ["E[X] = 2"], 0), ("P(X > 0)", LINE, [*STANDARD, "E[X^4] = 1"], 0.5)],
)
def test_a_slow_limit_and_moments_that_allow_one_law(f, where, given, least):
    found = bound(f, law={"X": where}, given=given, digits=6, only="min")
    assert found and float(found.min.low) <= least <= float(found.min.high)


def test_a_huge_constant_on_a_bounded_range():
    found = bound("E[exp(X)]", law={"X": "-100:100"}, given=STANDARD, only="max")
    truth = number("(exp(100) + 10000*exp(-1/100))/10001")
    assert found and number(found.max.low) <= truth <= number(found.max.high)


def test_a_range_holds_the_mean():
    hoeffding = "E[exp(t*X)] <= exp(t*E[X] + t^2/8)"
    assert prove(hoeffding, law={"X": "0:1"}, on={"t": LINE}, by=majorant("1 - X + X*exp(t)"))


def test_the_statement_names_what_it_assumes_finite():
    proof = prove("E[|X - E[X]|] >= P(X > 0) - 1", law={"X": LINE})
    assert proof.to_data()["assumed_finite"] == ["E[X]", "E[abs(X - E[X])]"]
    assert str(proof.lemma).endswith("assumed finite: E[X], E[abs(X - E[X])]")
