"""The statements about runs, on cases whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest
from latex2mathml.converter import convert

from prtheory import InputError, Model
from prtheory.claims import Context
from prtheory.claims.dynamics import (
    Chance,
    Ends,
    MeanTime,
    MeanValue,
    Psi,
    Reaches,
    Stays,
    d,
    k,
    r,
    r0,
    s,
    s_bar,
)
from prtheory.claims.flow import Flow, Phase
from prtheory.claims.recovery import Reuse, Vote
from prtheory.claims.sampled import Grid
from prtheory.formula import exp, log, sqrt
from prtheory.probability.betting import betting_interval

QUICK = Context("quick", false_alarm=1e-9)
SMALL = Grid([20, 30])
LINEAR = Model.named("linear")
HALF = Chance(Ends(s > 0, d), at=SMALL, at_least=0.45, at_most=0.55)
# A projection takes the share 1/d off the squared error on average.
ERROR = MeanValue(r**2 - 2 * s + 1, (0, 2), cap=d, model=LINEAR, at=SMALL)
DECAY = 2 * (1 - 1 / d) ** d
CLOCK = MeanTime(k >= 3 * d * r0, cap=10 * d, at=Grid([20], [(4, 0)]))
FLOW = Flow([1 - r**2, s], [Phase(s >= 0.1, log(10)), Phase(s >= 0.5, log(0.5 / s))], [(1, 0.01)])
TRACKING = Chance(
    Stays(abs(s - s_bar) <= 5 / sqrt(d), d),
    model=LINEAR,
    drift=[2 * s - 2 * r**2 + (r**2 - 2 * s + 1), 1 - s],
    at=Grid([400]),
    at_least=0.9,
)
VOTE = Vote(9, 30 * d, 0.1, at=Grid([10], [(0, 0)]), at_least=0.9)
REUSE = Reuse(10 * d, 30 * d, 0.01, at=Grid([8], [(1, 0.99)]), at_least=0.9)

TRUE = [
    HALF,
    replace(ERROR, at_least=0.95 * DECAY, at_most=1.05 * DECAY),
    replace(CLOCK, at_least=5.9 * d, at_most=6.1 * d),
    replace(CLOCK, cap=2 * d, at_least=1.9 * d),
    Chance(
        [Ends(s > 0, d), Stays(Psi < 9, d), Reaches(k >= 5, 5)], at=SMALL, at_least=0.4, at_most=0.6
    ),
    FLOW,
    replace(FLOW, phases=[Phase(s >= 0.1, 2.5)], d=10),
    TRACKING,
    VOTE,
    REUSE,
]
FALSE = [
    replace(HALF, at_least=0.54),
    replace(ERROR, at_most=0.95 * DECAY),
    replace(CLOCK, at_most=5.9 * d),
    Chance([Reaches(k >= 5, 5), Reaches(k >= 5, 4)], at=SMALL, at_least=0.1),
    Chance(Stays(k < d, d), at=SMALL, at_least=0.1),
    MeanTime(Psi <= 1e-9, cap=99 * d, model=LINEAR.at(eta=5), at=SMALL, at_most=90 * d),
    replace(FLOW, phases=[Phase(s >= 0.1, 0.9999 * log(10))]),
    replace(FLOW, phases=[Phase(s >= 0.1, 2.4)], d=10),
    replace(TRACKING, drift=[0 * r, exp(s)]),
    replace(VOTE, steps=2 * d),
    replace(REUSE, measurements=d / 2),
]


@pytest.mark.parametrize("statement", TRUE)
def test_true_statements_hold_and_print(statement):
    evidence = statement.check(QUICK)
    assert evidence.outcome == "holds" and evidence.table.rows
    assert "\\" not in statement.text() + statement.scope() + convert(statement.latex())


@pytest.mark.parametrize("statement", FALSE)
def test_false_statements_are_refuted_with_a_witness(statement):
    evidence = statement.check(QUICK)
    assert evidence.outcome == "refuted" and evidence.witness


def test_a_bound_at_the_truth_is_inconclusive():
    evidence = Chance(Ends(s > 0, 1), at=Grid([5]), at_least=0.5).check(QUICK)
    assert (evidence.outcome, evidence.strength) == ("inconclusive", None)


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        (replace(CLOCK, at_most=10 * d), "say nothing"),
        (replace(HALF, at_least=-1, at_most=None), "say nothing"),
        (replace(HALF, given=[d >= 25]), "fails at d = 20"),
        (replace(HALF, at_least=sqrt(-d)), "undefined"),
        (replace(HALF, events=Stays(s > 9, -d)), "negative"),
        (replace(VOTE, at=SMALL), "signal's line"),
    ],
)
def test_statements_that_could_not_fail_are_refused(statement, cause):
    with pytest.raises(InputError, match=cause):
        statement.check(QUICK)


def test_effort_adds_dimensions_and_a_seed_fixes_the_evidence():
    grid = Grid([2], standard=[3], deep=[4])
    assert [len(grid.points(Context(effort))) for effort in ("quick", "standard", "deep")] == [
        1,
        2,
        3,
    ]
    assert HALF.check(QUICK) == HALF.check(QUICK) != HALF.check(replace(QUICK, seed=1))


@pytest.mark.parametrize("chance", [0.01, 0.5])
def test_betting_intervals_cover_at_all_looks_together(chance):
    rng, missed = np.random.default_rng(0), 0
    for _ in range(200):
        sample = 2 + 5.0 * (rng.random(400) < chance)
        looks = [betting_interval(sample[:n], 2, 7, 0.2) for n in (10, 50, 400)]
        missed += any(not low <= 2 + 5 * chance <= high for low, high in looks)
    assert missed <= 0.2 * 200


def test_betting_intervals_adapt_to_the_variance():
    sample = np.random.default_rng(0).normal(20, 4, 20_000).clip(0, 70)
    low, high = betting_interval(sample, 0, 70, 1e-9)
    assert low < 20 < high < low + 2 * 7.5 * 4 / np.sqrt(sample.size)
