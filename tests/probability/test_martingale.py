from fractions import Fraction as F
from itertools import accumulate
from math import prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from prtheory.errors import InputError
from prtheory.formula import evaluate
from prtheory.probability import (
    Law,
    Process,
    bernstein_bound,
    bernstein_scale,
    chernoff_bound,
    martingale,
    paley_zygmund_bound,
    ville_bound,
)
from prtheory.probability.strategies import (
    centred_laws,
    laws,
    martingales,
    processes,
    rationals,
    supermartingale_factors,
    symmetric_laws,
)

COIN = Law.uniform([-1, 1])


def over_all_histories(process, event, path=(), mode=0):
    """The probability of an event about whole paths, with no states merged and none pruned."""
    if len(path) == process.steps:
        return F(event(path))
    return max(
        sum(
            p
            * over_all_histories(process, event, (*path, x), process.after and process.after[i][j])
            for j, (x, p) in enumerate(process.laws[i])
        )
        for i in ([mode] if process.after else range(len(process.laws)))
    )


small = processes(laws(-3, 3, max_atoms=3).map(lambda X: X / 2), max_steps=3)


@given(
    small,
    rationals(-1, 4, denominator=7),
    rationals(-2, 2, denominator=3),
    rationals(-1, 1, denominator=5),
    st.booleans(),
)
def test_crossing_agrees_with_enumeration(process, level, rho, start, two_sided):
    def event(path):
        walk = accumulate(path, lambda w, x: rho * w + x, initial=start)
        return max(map(abs, walk) if two_sided else walk) >= level

    found = process.crossing(level, rho=rho, start=start, two_sided=two_sided)
    assert found == over_all_histories(process, event)


@given(small, rationals(-3, 3, denominator=4))
def test_the_final_tail_agrees_with_enumeration(process, level):
    assert process.tail(level) == over_all_histories(process, lambda path: sum(path) >= level)


@given(supermartingale_factors(max_steps=3), rationals(0, 5))
def test_products_agree_with_enumeration(process, level):
    def event(path):
        return any(prod(path[:t]) >= level for t in range(len(path) + 1))

    assert all(law.mean <= 1 and law.values[0] >= 0 for law in process.laws)
    assert process.product_crossing(level) == over_all_histories(process, event)


def test_the_reflection_principle():
    S = COIN.sum_of(301)
    assert Process(COIN, 301).crossing(20, two_sided=False) == 2 * (1 - S.cdf(20))


def test_the_best_strategy_attains_its_value_and_beats_each_fixed_law():
    menu = [COIN, Law({-1: "3/4", 3: "1/4"}), Law({-3: "1/4", 1: "3/4"})]
    play = Process(menu, 6).best_play(5, two_sided=False)
    position = Law.point(0)
    for t in range(6):
        position = position.then(lambda w, t=t: w + play.strategy.get((t, w), Law.point(0)))
    assert position.probability(lambda w: w >= 5) == play.probability
    assert all(Process(law, 6).crossing(5, two_sided=False) < play.probability for law in menu)


@given(centred_laws(20))
def test_the_bernstein_scale_is_valid_and_nearly_the_least(X):
    def excess(K):
        l = np.linspace(-1, 1, 400) / (2 * K)
        mgf = np.exp(np.outer(l, np.array(X.values, float))) @ np.array(X.weights, float)
        return np.max(np.log(mgf) - (l * K) ** 2)

    K = float(bernstein_scale(X))
    assert excess(K) <= 0 < excess(0.9 * K)


@given(martingales(), symmetric_laws())
def test_strategies_keep_their_promises(process, X):
    assert all(law.mean == 0 and law.variance > 0 for law in process.laws)
    assert X - X.mean == X.mean - X


def test_the_bounds_at_known_points():
    assert evaluate(bernstein_bound(4, 100, 1)) == pytest.approx(2 * np.exp(-0.04))
    assert evaluate(bernstein_bound(400, 100, 1)) == pytest.approx(2 * np.exp(-100))
    assert evaluate(chernoff_bound(1, 30, 0.1)) == pytest.approx(np.exp(-1))
    assert evaluate(ville_bound(4, 2)) == 0.5
    assert evaluate(paley_zygmund_bound(0.5, 2, 5)) == 0.2


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Process([], 3), "needs laws"),
        (lambda: Process(COIN, 2.5), "whole number"),
        (lambda: Process(COIN, 3, after=[[0]]), "does not fit"),
        (lambda: Process(COIN, 3, after=[[0, 1]]), "0 to 0"),
        (lambda: Process(COIN, 10**9).crossing(3, rho=0.5), "fewer steps"),
        (lambda: bernstein_scale(Law.bernoulli(0.5)), "Centre it"),
        (lambda: rationals("1/5", "1/4", denominator=2), "No multiple"),
        (lambda: laws(0, 1, min_atoms=3), "Widen"),
    ],
)
def test_bad_input_names_its_cause(make, cause):
    with pytest.raises(InputError, match=cause):
        make()


def test_too_many_states_are_refused(monkeypatch):
    monkeypatch.setattr(martingale, "MAX_STATES", 1000)
    with pytest.raises(InputError, match="fewer steps"):
        Process(COIN, 40).crossing(8, rho=0.9)
