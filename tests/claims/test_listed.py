from dataclasses import replace

import pytest

from prtheory.claims import Context
from prtheory.claims.listed import AtCases, Simulated
from prtheory.claims.quantities import Quantity, chance, gap, mean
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
