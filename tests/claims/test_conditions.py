"""`or`, `=` and the defined functions in a suite's statements, in models and in stopping rules."""

import mpmath as mp
import numpy as np
import pytest
from scipy.stats import norm

from prtheory import InputError, Model
from prtheory.claims import AtCases, Context, Inequality
from prtheory.claims.quantities import chance
from prtheory.formula import evaluate
from prtheory.probability import Law
from prtheory.simulate import simulate
from prtheory.symbolic import prove_for


def outcome(statement):
    return statement.check(Context()).outcome


def test_an_inequality_with_or_and_an_equation():
    region = {"on": {"x": (0, 1), "y": (0, 1)}, "given": "x + y = 1"}
    true = Inequality("Phi(x) > 0.69 or y > 1/2", **region)
    assert (outcome(true), outcome(Inequality("x > 1/2 or y > 1/2", **region))) == (
        "holds",
        "refuted",
    )
    assert "Phi(x) > 0.69 or y > 1/2" in true.text() and "x + y = 1" in true.text()
    assert r"\Phi(x) > 0.69\ \text{or}\ y" in true.latex()


@pytest.mark.parametrize(
    ("event", "count"), [("X < 2 or X >= 5", 3), ("X = 2 or 3 < X <= 5", 3), ("2 <= X < 3", 1)]
)
def test_the_chance_of_a_compound_event(event, count):
    die = [{"X": Law.uniform([1, 2, 3, 4, 5, 6])}]
    for claimed, expected in ((count, "holds"), (count + 1, "refuted")):
        assert outcome(AtCases(f"6*p = {claimed}", die, where={"p": chance(event)})) == expected


def test_a_case_meets_a_hypothesis_with_or():
    cases = [{"x": 0}, {"x": 2}]
    assert outcome(AtCases("x < 1 or x >= 2", cases, given="x <= 0 or x > 1")) == "holds"
    assert outcome(AtCases("x < 1 or x > 2", cases)) == "refuted"
    with pytest.raises(InputError, match="does not meet the hypotheses"):
        outcome(AtCases("x >= 0", cases, given="x <= 0 or x > 2"))


def test_the_gradients_of_a_probit_loss_and_of_an_angle():
    probit = Model.from_loss("-log(Phi(m))", let={"m": "sign(y)*p"})
    assert evaluate(probit.gradient, p=2, y=-1) == pytest.approx(norm.pdf(2) / norm.cdf(-2))
    far = np.array([-1e6, -300, -40, -25.1, -25, -24.9, 0, 30])
    with mp.workdps(40):
        exact = [-float(mp.npdf(u) / mp.ncdf(u)) for u in far]
    assert evaluate(probit.gradient, p=far, y=1) == pytest.approx(exact, rel=1e-12)
    other = Model.from_loss("-log(1 - Phi(p*y))").gradient
    assert -evaluate(other, p=-far, y=1) == pytest.approx(exact, rel=1e-12)
    assert "erfc" not in str(probit.gradient)
    angle = Model.from_loss("atan2(2p, p^2 - y)").gradient
    assert evaluate(angle, p=1, y=3) == pytest.approx((-2 * 2 - 2 * 2) / 8)
    with pytest.raises(InputError, match="has a meaning in a model"):
        Model.from_loss("(p - y)^2", let={"y": 1})


def test_a_probit_run_from_far_away_does_not_diverge():
    model = Model.from_loss("-log(Phi(sign(y)*p))")
    runs = simulate(model, d=50, runs=4, start={"r": 100, "s": 0}, until="s/r > 1/2", seed=1)
    assert not runs.diverged.any() and not runs.censored.any()


def test_a_claim_about_a_drift():
    region = {
        "on": {"r": (1, 2), "s": (-1, 1)},
        "given": "s = r/2 or s <= 0",
        "let": {"b": "2beta"},
    }
    assert prove_for("linear", "b > 0 or s >= 1", **region)
    assert prove_for("linear", "b > 0 or s > 1", **region).witness.keys() == {"r", "s"}


def test_a_run_stops_at_the_first_of_two_rules():
    def steps(until):
        return simulate("amplitude", d=50, runs=20, until=until, seed=1).steps

    alone = steps("abs(s) > 1/2")
    assert alone.min() < 100 < alone.max()
    assert (steps("abs(s) > 1/2 or k = 100") == alone.clip(max=100)).all()
