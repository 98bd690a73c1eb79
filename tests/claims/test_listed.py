from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from prtheory.claims import Context
from prtheory.claims.at_cases import AtCases, Simulated
from prtheory.claims.quantities import Quantity, chance, distance, gap, mean
from prtheory.errors import InputError
from prtheory.formula import exp, log, sqrt, variables
from prtheory.probability import Bounds, Law, berry_esseen, normal_cdf

X, Y, b, n, p, x, y = variables("X Y b n p x y")
QUICK = Context("quick", false_alarm=1e-9)


@pytest.mark.parametrize(
    ("function", "strength"),
    [
        (lambda k: 1 / (k + 1), "exact"),
        (lambda k: berry_esseen(Law.bernoulli(0.5), k).distance, "certified"),
        (lambda k: 0.5 ** float(k), "tested"),
    ],
)
def test_the_strength_is_that_of_the_weakest_quantity(function, strength):
    where = {y: Quantity(function, [n], "a term")}
    statement = AtCases(y <= 0.5 + 1 / n, [{n: 1}, {n: 4}, {n: 9}], where=where, against=n)
    evidence = statement.check(QUICK)
    assert (evidence.outcome, evidence.strength) == ("holds", strength)
    assert statement.scope() == "only at n = 1; n = 4; n = 9"
    assert [(s.label, s.line) for s in evidence.plot.series] == [("y", False), ("1/2 + 1/n", True)]


def test_the_first_failing_case_is_the_witness():
    evidence = AtCases("sin(x) >= 1/2", [{x: "pi/2"}, {x: 0.5}, {x: 0}]).check(QUICK)
    assert (evidence.outcome, evidence.witness) == ("refuted", {"x": "1/2"})


def test_a_tie_that_intervals_cannot_settle_is_not_proved():
    assert AtCases(exp(log(x)) <= x, [{x: 3}]).check(QUICK).outcome == "inconclusive"
    assert AtCases(sqrt(x) <= 2, [{x: 4}]).check(QUICK).outcome == "holds"


def test_a_float_in_a_case_is_the_decimal_that_was_typed():
    assert AtCases(x + y <= 0.3, [{x: 0.1, y: 0.2}]).check(QUICK).outcome == "holds"


COIN = Law.uniform([-1, 1])


def equals(value, where, **case):
    """The outcome of p = value, where X and Y are two coins."""
    statement = AtCases([p <= value, p >= value], [{X: COIN, Y: COIN, **case}], where=where)
    return statement.check(QUICK).outcome


@pytest.mark.parametrize(
    ("where", "value"),
    [
        ({"S": X + Y, p: mean("S*X")}, 1),
        ({"S": X, p: mean("S*X")}, 1),
        ({"S": X + Y, "T": "S - Y", "U": "T*T - S*X", p: mean("U")}, 0),
        ({"S": X + Y, p: chance("S > X")}, "1/2"),
        ({"S": X + Y, "m": mean("S^2"), "T": "S*m", p: mean("T*X")}, 2),
        ({"S": X + Y, p: Quantity(lambda law: law.variance, ["S - Y"], "")}, 1),
        ({"S": X + Y, p: Quantity(lambda event: event.mean, ["S - Y >= X"], "")}, 1),
        ({"S": X + Y, p: distance("S", X)}, "1/4"),
        ({"S": X + Y, "h": "sqrt(2)", p: chance("S >= h*h")}, "1/4"),
        ({"B": Quantity(Law.bernoulli, ["1/3"], ""), p: mean("(B + X)*B")}, "1/3"),
        ({"T": Quantity(lambda law: law.sum_of(2), [X], ""), p: mean("(T + Y)*T")}, 2),
        ({p: Quantity(lambda a, b: (a * b).mean, [X**2, Y + 1], "")}, 1),
    ],
)
def test_a_named_formula_keeps_its_joint_law(where, value):
    assert equals(value, where) == "holds"


def test_a_formula_in_the_case_keeps_its_joint_law_too():
    assert equals(1, {p: mean("S*X")}, S="X + Y") == "holds"


def test_a_long_chain_of_names_is_neither_deep_nor_exponential():
    sums = {f"S{i}": f"S{i - 1} + X{i}" for i in range(1, 41)}
    aliases = {f"T{i}": f"T{i - 1} + 1" for i in range(1, 600)}
    where = {"S0": X, **sums, "T0": "sign(S40)^2*S40", **aliases, p: mean("(T599 - 599)*X")}
    assert equals(1, where, **{f"X{i}": COIN for i in range(1, 41)}) == "holds"


DOUBLED = Quantity(lambda law: 2 * law, [X], "2#1")


@pytest.mark.parametrize(
    "where",
    [
        {"T": DOUBLED, p: mean("T*X")},
        {"T": DOUBLED, "S": X + Y, p: chance("T >= S")},
        {"T": DOUBLED, "U": DOUBLED, p: mean("T*U")},
        {"T": DOUBLED, "U": Quantity(abs, ["T"], ""), p: mean("U*X")},
        {"S": X + Y, p: Quantity(lambda a, b: (a * b).mean, ["S", X], "")},
        {"S": X + Y, p: Quantity(lambda a, b: ((COIN - a) ** 2 + abs(b)).mean, ["S", X], "")},
    ],
)
def test_a_joint_law_that_a_quantity_cannot_know_is_refused(where):
    with pytest.raises(InputError, match=r"both (come from|depend on) X"):
        equals(0, where)


def test_a_hypothesis_that_is_a_tie_is_decided_exactly():
    statement = AtCases(x <= 1, [{x: 0.01}], where={y: sqrt(x)}, given=y >= 0.1)
    assert statement.check(QUICK).outcome == "holds"
    with pytest.raises(InputError, match="hypotheses"):
        replace(statement, given=y > 0.1).check(QUICK)


def test_greek_names_are_the_same_in_text_and_in_keys():
    statement = Simulated(
        "π_1 >= 0.9",
        [{"λ": 2}],
        where={"π_1": chance("ξ >= λ")},
        draw=lambda rng, n, λ: np.full(n, λ),
        variables=["ξ"],
        runs="500λ",
    )
    assert statement.check(QUICK).outcome == "holds"


def constant(draws, relation, **where):
    """X and Y have the same two values in every run."""
    options = {"draw": lambda rng, runs: [np.full(runs, x) for x in draws], "runs": 2000}
    statement = Simulated(relation, [{n: 100}], where=where, variables=[X, Y], **options)
    return statement.check(QUICK).outcome


@pytest.mark.parametrize(
    ("draw", "level"),
    [
        (7, "0.07*n"),
        (7.0, "0.7*sqrt(n)"),
        (29, "0.29*n"),
        (0.3, "0.1*3"),
        (np.float32(0.1), "0.1"),
        (1 / 3, "1/3"),
        (2, "sqrt(2)*sqrt(2)"),
        (2**60 + 1, "2^60 + 1"),
        (Fraction(1, 10**30), "1e-30"),
        (True, "(1 + 1e-20 - 1)*1e20"),
    ],
)
def test_a_draw_on_its_threshold_is_a_tie(draw, level):
    events = {"X >= h": 1, "X <= h": 1, "X > h": 0, "X < h": 0, "X >= h + 1e-60": 0}
    for event, truth in (events | {"sign(X - h) > 0": 0, "X/3 - h/3 >= 0": 1}).items():
        assert constant([draw, 0], abs(p - truth) < 0.1, h=level, p=chance(event)) == "holds"


@pytest.mark.parametrize(
    ("left", "right", "truth"),
    [
        ("X*0.1", "Y/10", 0),
        ("Y/10", "X*0.1", 0),
        ("0.3", "X*0.1", 0),
        ("sqrt(X)*sqrt(2)", "sqrt(2*Y)", 0),
        ("sqrt(2*Y)", "sqrt(X)*sqrt(2)", 0),
        ("X", "Y + 1e-30", 1),
        ("X", "3 + 1e-30", 1),
    ],
)
def test_a_gap_between_draws_sees_their_exact_order(left, right, truth):
    assert constant([3, 3], abs(p - truth) < 0.4, p=gap(left, right)) == "holds"


@pytest.mark.parametrize("quantity", [chance("X >= h"), gap("X + 0*h", "Y*h/7")])
@pytest.mark.parametrize("relation", [p <= 0.5, p >= 0.5])
def test_a_threshold_that_is_known_only_roughly_leaves_a_tie_open(quantity, relation):
    rough = Quantity(lambda: 7.0, [], "about 7")
    assert constant([7, 7], relation, h=rough, p=quantity) == "inconclusive"


def test_a_users_quantity_sees_a_tie_as_zero():
    zero = Quantity(lambda sample: Bounds(sample.draws.min(), sample.draws.max()), ["X - h"], "")
    assert constant([7, 0], [p <= 0, p >= 0], h="0.07*n", p=zero) == "holds"


def shifted(rng, n, b):
    return rng.standard_normal(n), b + rng.standard_normal(n)


def simulated(relation, **where):
    return Simulated(relation, [{b: 1}], where=where, draw=shifted, variables=[X, Y], runs=20_000)


@pytest.mark.parametrize(
    ("quantity", "truth"),
    [(chance(Y <= 0), normal_cdf(-b)), (gap(X, Y), 2 * normal_cdf(b / 2) - 1)],
)
def test_a_simulated_bound_holds_only_clear_of_the_confidence_interval(quantity, truth):
    found = [simulated(p <= truth + room, p=quantity).check(QUICK) for room in (0.1, 0, -0.1)]
    assert [evidence.outcome for evidence in found] == ["holds", "inconclusive", "refuted"]
    assert {evidence.strength for evidence in found} == {"statistical"}


def test_all_intervals_together_keep_to_the_false_alarm_budget():
    truth = normal_cdf(-b)
    statement = replace(
        simulated([p <= truth, p >= truth], p=chance(Y <= 0)), cases=[{b: 1}] * 5, runs=200
    )
    found = [statement.check(Context("quick", seed, false_alarm=0.2)) for seed in range(150)]
    assert 0 < sum(evidence.outcome == "refuted" for evidence in found) <= 0.2 * 150


def test_an_irrational_atom_of_a_continuous_variable_is_one_atom():
    same = gap("sign(X)*sqrt(2)", "sign(Y - b)*sqrt(2)")
    assert simulated(p <= 0.1, p=same).check(QUICK).outcome == "holds"


def test_the_seed_alone_decides_the_draws():
    statement = simulated(p <= 0.5, p=chance(Y <= 0))
    assert statement.check(QUICK) == statement.check(QUICK)
    assert statement.check(QUICK) != statement.check(replace(QUICK, seed=1))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: AtCases(x <= 1, []), "no cases"),
        (
            lambda: AtCases(y <= 1, [{}], where={y: Quantity(lambda: Bounds(2, 0), [], "")}),
            "reverse",
        ),
        (lambda: AtCases(x <= y, [{x: 1, y: 2}, {x: 1}]), "`y` has no value"),
        (lambda: AtCases(x <= 1, [{x: "y", y: "x"}]), "by each other"),
        (lambda: AtCases(x <= 1, [{x: "y"}]), "`y` has no value"),
        (lambda: simulated(p <= 1, p=chance(1 / (X - X) > 0)), "undefined"),
        (lambda: replace(simulated(p <= 1, p=chance(X > y)), cases=[{b: 1, y: COIN}]), "mixes"),
        (lambda: AtCases(x <= 1, [{x: -1}], given=x >= 0), "hypotheses"),
        (lambda: simulated(p <= 1, p=mean(X)), "needs a Law"),
        (lambda: simulated(p <= 1, p=Quantity(lambda s: 0.5, [X], "#1")), "must return Bounds"),
        (lambda: simulated(p <= 1, p=chance(log(X) > 0)), "undefined"),
        (lambda: replace(simulated(p <= 1, p=chance(X > 0)), variables=[X]), "shape"),
        (lambda: replace(simulated(p <= 1, p=chance(X > 0)), cases=[{x: 1}]), "`b`"),
        (lambda: replace(simulated(p <= 1, p=chance(X > 0)), runs=0), "runs"),
    ],
)
def test_bad_statements_name_their_cause(make, cause):
    with pytest.raises(InputError, match=cause):
        make().check(QUICK)
