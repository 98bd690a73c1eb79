import sys
from dataclasses import replace
from fractions import Fraction as F
from importlib import import_module

import cloudpickle
import pytest
from hypothesis import strategies as st
from latex2mathml.converter import convert

from prtheory.claims import Claim, Context, Mutant, Name, Suite, verify
from prtheory.claims.generated import Property
from prtheory.claims.quantities import (
    Quantity,
    central_moment,
    chance,
    crossing,
    distance,
    gap,
    length,
    mean,
)
from prtheory.errors import InputError
from prtheory.formula import exp, log, sqrt, variables
from prtheory.probability import Law, Process
from prtheory.probability.strategies import dominated_pairs, laws, martingales, rationals
from prtheory.workers import pickled

X, Y, a, m, n, p, v, x, y = variables("X Y a m n p v x y")
QUICK = Context("quick")
MARKOV = Property(
    p <= m / a,
    {X: laws(0, 6), a: st.integers(1, 6)},
    about="laws X & levels a",
    where={m: mean(X), p: chance("X >= a")},
)


def test_a_true_property_is_tested_and_never_proved():
    suite = Suite("s", [Claim("markov", statement=MARKOV, mutants=[{m / a: m / a**2}])])
    result = verify(suite, jobs=1)["markov"]
    assert (result.verdict, result.strength, result.proved) == ("tested", "tested", False)
    assert result.evidence.table.rows[0][1] == "1.000"


def test_a_counterexample_is_found_unaided_shrunk_and_exact():
    evidence = Mutant("", {m / a: m / a**2}).apply(MARKOV, {}).check(QUICK)
    assert (evidence.outcome, evidence.strength) == ("refuted", "exact")
    assert evidence.witness == {"X": "Law({2: 1})", "a": "2", "m": "2", "p": "1"}


def test_a_stored_witness_refutes_what_the_search_cannot_reach():
    false = Property("x <= 100", {x: st.integers(0, 9)})
    assert false.check(QUICK).outcome == "holds"
    evidence = replace(false, witnesses=[{x: 5}, {"x": "100.5"}]).check(QUICK)
    assert (evidence.outcome, evidence.witness) == ("refuted", {"x": "201/2"})


def test_a_witness_outside_the_hypotheses_refutes_nothing():
    statement = Property(x <= 100, {x: st.integers(0, 9)}, given=x < 50, witnesses=[{x: 101}])
    assert statement.check(QUICK).outcome == "holds"


def test_the_search_is_steered_to_a_corner_that_chance_would_miss():
    names = variables("a b c d e f")
    corner = Property(sum(names) < 5990, {name: st.integers(0, 1000) for name in names})
    assert corner.search(1500, 0, shrink=False).finding.outcome == "refuted"


@pytest.mark.parametrize(
    ("relation", "outcome", "strength"),
    [
        (x <= x, "holds", "tested"),
        (x < x, "refuted", "exact"),
        (x + 1e-40 <= x, "refuted", "exact"),
        (1 + x <= exp(x), "holds", "tested"),
        (exp(x) <= 1 + x + x**2 / 2, "refuted", "certified"),
        (exp(log(x)) + 1e-60 <= x + 0 * sqrt(2), "inconclusive", "tested"),
        (exp(-(10**12) * x) <= 1, "holds", "tested"),
        (sqrt(x - 3) >= 0, "error", None),
        (0 * log(3 - x) <= 1, "error", None),
        (1 / (x - 2) <= 9, "error", None),
    ],
)
def test_ties_irrational_sides_and_undefined_ones(relation, outcome, strength):
    evidence = Property(relation, {x: st.integers(2, 5)}).check(QUICK)
    assert (evidence.outcome, evidence.strength) == (outcome, strength)


def test_rounding_in_a_float_quantity_is_no_counterexample():
    def tenth(claimed):
        rounded = Quantity(lambda k: sum([0.1] * int(k)), [n], "a sum of #1 tenths")
        return Property(y <= claimed, {n: st.integers(1, 40)}, where={y: rounded}).check(QUICK)

    assert tenth(n / 10).outcome == "inconclusive"
    assert (tenth(n / 11).outcome, tenth(n / 11).strength) == ("refuted", "tested")


def test_a_search_that_shows_nothing_is_inconclusive():
    assert replace(MARKOV, given=a > 9).check(QUICK).outcome == "inconclusive"
    assert replace(MARKOV, relation=p <= 2).check(QUICK).outcome == "inconclusive"


def test_a_law_named_twice_is_one_draw_and_two_laws_are_independent():
    where = {v: central_moment(X + X, 2), y: central_moment(X + Y, 2), m: central_moment(X, 2)}
    statement = Property(
        ["4*m <= v <= 4*m", "2*m <= y <= 2*m"], {X: laws(), Y: lambda X: st.just(X)}, where=where
    )
    assert statement.check(QUICK).outcome == "holds"


def test_a_strategy_may_fill_several_names():
    where = {x: gap(X, Y), y: distance(X, Y)}
    statement = Property(x <= F(1, 3), {(X, Y): dominated_pairs(delta="1/3")}, where=where)
    assert statement.check(QUICK).outcome == "holds"
    assert replace(statement, relation=y <= F(1, 3)).check(QUICK).outcome == "refuted"


def test_kolmogorovs_maximal_inequality():
    top = Quantity(lambda steps: max(law.variance for law in steps.laws), [X], "the most variance")
    statement = Property(
        p <= n * v / a**2,
        {X: martingales(3), a: st.integers(1, 9)},
        where={n: length(X), v: top, p: crossing(X, a)},
        witnesses=[{X: Process(Law.uniform([-1, 1]), 2), a: 2}],
    )
    assert statement.check(QUICK).table.rows[0][3] == "1.000"


def test_a_failing_function_is_an_error_with_its_simplest_case():
    broken = Quantity(lambda k: [0, 0, 0][int(k)], [n], "entry #1")
    evidence = Property(y <= 1, {n: st.integers(0, 99)}, where={y: broken}).check(QUICK)
    assert (evidence.outcome, evidence.witness) == ("error", {"n": "3"})
    assert "IndexError" in evidence.summary


def test_a_function_that_changes_its_mind_is_an_error():
    answers = iter([5, *[0] * 999])
    fickle = Quantity(lambda _: next(answers), [n], "anything")
    evidence = Property(y <= 1, {n: st.integers(0, 99)}, where={y: fickle}).check(QUICK)
    assert (evidence.outcome, "two results" in evidence.summary) == ("error", True)


def test_a_union_of_strategies_gives_the_same_cases_after_it_has_travelled():
    either = Property(x**2 <= 100, {x: st.integers(-10, -5) | rationals(0, 9)})
    assert cloudpickle.loads(pickled(either)).check(QUICK) == either.check(QUICK)


def test_one_worker_and_two_try_the_same_cases():
    wide = Property(x * y <= 10**12, {x: st.integers(0, 10**6), y: st.integers(0, 10**6)})
    claims = [
        Claim("markov", statement=MARKOV, mutants=[{m / a: m / a**2}]),
        Claim("wide", statement=wide, mutants=[{x * y: x * y * 10}]),
    ]
    assert cloudpickle.loads(cloudpickle.dumps(MARKOV)).check(QUICK) == MARKOV.check(QUICK)
    alone, shared = (verify(Suite("s", claims), effort="quick", jobs=jobs) for jobs in (1, 2))
    assert alone.ok and alone == shared


def test_the_words_follow_a_mutant_and_stay_text():
    named = replace(MARKOV, names=[Name(m / a, "ratio")])
    mutant = Mutant("", {X: X**2}).apply(named, {})
    assert mutant.text().splitlines() == [
        "p <= ratio",
        "for laws X & levels a",
        "with m = E[X^2]",
        "and p = P(X^2 >= a)",
        "where ratio = m/a",
    ]
    assert r"X \& levels" in mutant.latex()
    assert "<math" in convert(mutant.latex())


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Property(x <= y, {x: rationals(0, 1)}), "`y` has no value"),
        (lambda: Property(x <= 1, {x: [1, 2]}), "not a strategy"),
        (lambda: Property(x <= 1, rationals(0, 1)), "its strategy"),
        (lambda: Property([], {x: rationals(0, 1)}), "no inequality"),
        (lambda: Property(x <= 1, {x: lambda y: st.just(y), y: st.just(1)}), "first"),
        (lambda: replace(MARKOV, witnesses=[{a: 1}]), "values for X, a"),
        (lambda: replace(MARKOV, witnesses={a: 1}), "list of dictionaries"),
        (lambda: replace(MARKOV, where={p: chance("X >= m"), m: mean(X)}), "earlier"),
        (lambda: replace(MARKOV, where={**MARKOV.where, a: 1}), "both"),
        (lambda: replace(MARKOV, where={p: len, m: 1}), "Quantity"),
        (lambda: Quantity(len, [X], "#2"), "no argument #2"),
        (lambda: Quantity(len, X, "#1"), "Write a quantity"),
    ],
)
def test_bad_statements_name_their_cause(make, cause):
    with pytest.raises(InputError, match=cause):
        make().check(QUICK)


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        (Property(X <= 1, {X: laws()}), "needs numbers"),
        (Property(m <= 1, {X: laws()}, where={m: Quantity(len, [exp(X)], "#1")}), "no exact law"),
        (Property(x <= 1, {x: st.just(float("nan"))}), "finite"),
        (Property(x + 1 <= 1, {x: st.just([1])}), "needs a number"),
        (Property(exp(x) >= 1, {x: st.just(10**12)}), "too large"),
    ],
)
def test_cases_that_cannot_be_computed_name_their_cause(statement, cause):
    evidence = statement.check(QUICK)
    assert evidence.outcome == "error" and cause in evidence.summary


def test_the_seed_alone_decides_the_cases(tmp_path, monkeypatch):
    """Left to itself, Hypothesis also draws the literals of whichever local modules are loaded."""

    def cases():
        seen = []
        noted = Quantity(lambda x: seen.append(x) or 0, [x], "0")
        found = Property(m <= 1, {x: st.integers(0, 10**9)}, where={m: noted}).search(300, 0)
        assert found.repeatable
        return seen

    before = cases()
    (tmp_path / "literals.py").write_text(f"NUMBERS = {list(range(123_456, 124_456))}")
    monkeypatch.syspath_prepend(tmp_path)
    import_module("literals")
    after = cases()
    del sys.modules["literals"]
    assert after == before


def test_a_search_that_the_seed_may_not_repeat_says_so(monkeypatch):
    assert "other cases" not in MARKOV.check(QUICK).summary
    monkeypatch.setattr("prtheory.claims.generated._DRAWS_LITERALS", "hypothesis.renamed")
    evidence = MARKOV.check(QUICK)
    assert evidence and "the same seed may give other cases" in evidence.summary
