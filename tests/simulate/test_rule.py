"""What the error is, and that a stopping rule means what it says."""

from fractions import Fraction

import numpy as np
import pytest

from prtheory import InputError, Model
from prtheory.claims import Chance, Context, Ends, Grid, MeanTime, MeanValue, Reaches, Stays
from prtheory.claims.fields import substitute
from prtheory.claims.flow import Flow, Phase
from prtheory.claims.recovery import Reuse, Vote
from prtheory.claims.sampled import Point
from prtheory.formula import formula, var
from prtheory.formula.doubled import evaluate_doubled
from prtheory.model.symmetry import UP_TO_SIGN, symmetry_of
from prtheory.simulate.chain import simulate
from prtheory.simulate.limits import escape_law, euler, ode, sde
from prtheory.simulate.state import PLANE, State

QUICK = Context("quick", false_alarm=1e-9)
LINEAR_DRIFT = ["1 - r^2", "1 - s"]


@pytest.mark.parametrize(
    ("model", "symmetric"),
    [
        *((Model.named(name), True) for name in ("amplitude", "intensity", "robust")),
        *((Model.named(name), False) for name in ("linear", "relu", "erf", "he3")),
        (Model.named("noisy-amplitude").at(sigma=0.3), True),
        (Model("p - sign(p)*abs(y + z)"), True),
        (Model("p - sign(p)*abs(y) + z*max(sign(p), sign(y))"), True),
        (Model("p - y*(2/(1 + exp(-2*p*y)) - 1)"), True),
        (Model.from_loss("(p^2 - y)^2"), True),
        (Model.from_loss("(p - y^2)^2"), True),
        (Model.from_loss("min((p - y)^2, (p + y)^2)"), True),
        (Model.from_loss("min((p - y)^2, (y - p)^2)"), False),
        (Model.from_loss("log(1 + exp(-p*y))"), False),
        (Model("p - y + z"), False),
        (Model("p - sign(p)*abs(y) - 1e-12*y"), False),
        (Model("p - sign(p)*abs(y) + max(p*y - 50, 0)*y"), False),
    ],
    ids=lambda item: str(getattr(item, "gradient", item))[:40],
)
def test_which_models_cannot_tell_the_signal_from_its_opposite(model, symmetric):
    assert (symmetry_of(model) == UP_TO_SIGN) == symmetric


def test_the_opposite_of_the_signal_is_no_solution_of_a_linear_model():
    options = {"d": 50, "runs": 8, "start": (1, -1), "paths": 1}
    runs = simulate("linear", **options)
    assert runs.steps.min() > 50 and runs.final.s.min() > 0.5 and runs.final.psi.max() <= 0.2
    assert runs.paths[0].states.psi[0] == runs.paths[0].states[0].psi == 4
    spelled = simulate("p - y", until="r2 - 2*s + 1 <= 0.2", **options)
    assert spelled.steps.tolist() == runs.steps.tolist()
    assert not simulate("linear", until="r^2 - 2*abs(s) + 1 <= 0.2", **options).steps.any()


def test_claims_and_limits_use_the_same_error():
    opposite = {"model": "linear", "at": Grid([20], [(1, -1)])}
    assert MeanValue("Psi", (0, 5), cap=0, at_least=3, **opposite).check(QUICK).outcome == "holds"
    soon = Chance(Reaches("Psi <= 0.2", 1), at_least=0.5, **opposite)
    assert soon.check(QUICK).outcome == "refuted"
    assert Flow(LINEAR_DRIFT, [Phase("Psi <= 0.2", 1)], [(1, -1)]).check(QUICK).outcome == "refuted"
    assert ode(LINEAR_DRIFT, (1, -1), 1).states.psi[0] == 4
    assert euler(lambda r, s: (0 * r, 1 - s), (1, -1), 10, 1).states.psi[0] == 4
    assert ode(["1 - r^2", "s - s^3"], (1, -1), 1).states.psi[0] == 0


SPELLINGS = [
    ("Psi <= 1e-20", "r2 - 2*abs(s) + 1 <= 1e-20"),
    ("Psi <= 2e-20", "1 + r^2 <= 2|s| + 2e-20"),
    ("Psi <= 1e-20", "sqrt(min(r*r - 2s + 1, r2 + 2s + 1)) < 1e-10"),
    ("Psi <= 1e-20", "log((r - 1)^2 + 2*(r - s*sign(s)))/log(10) <= -20"),
    ("t <= 1e-10", "r2 - s^2 <= 1e-20"),
    ("t/r <= 1e-10", "acos(abs(s)*r2^(-1/2)) <= 1e-10"),
]


@pytest.mark.parametrize(("plain", "spelled"), SPELLINGS)
def test_a_rule_does_not_cancel_however_it_is_spelled(plain, spelled):
    expected, found = (simulate(d=30, runs=64, until=rule, jobs=1) for rule in (plain, spelled))
    assert expected.finished.all() and expected.final.s.min() < 0 < expected.final.s.max()
    assert found.times.tolist() == expected.times.tolist()


def test_a_formula_of_final_states_does_not_cancel():
    deep = {"cap": "99d", "until": "Psi <= 1e-20", "at": Grid([20], [(1, 0.9)])}
    statement = MeanValue("(r^2 - 2|s| + 1)/Psi", (0, 2), at_least=0.9, at_most=1.1, **deep)
    assert statement.check(QUICK).outcome == "holds"
    state = State(PLANE, np.array([[[0.65, 1e-11]], [[-1 + 1e-11, 1e-11]]]))
    assert state.evaluate(formula("(r2 - s^2)/t^2")) == pytest.approx([1, 1], rel=1e-9)


@pytest.mark.parametrize(
    ("expr", "value"),
    [("1/exp(1000) + 1", 1), ("log(0) + 1", -np.inf), ("sqrt(0) + acos(-1)", np.pi), ("0^0", 1)],
)
def test_doubled_arithmetic_keeps_the_special_values(expr, value):
    assert evaluate_doubled(formula(expr)).head == value


@pytest.mark.parametrize(
    ("rule", "step"),
    [
        ("k >= 0.07*d", 7),
        ("k > 0.29*d", 30),
        ("k/d - 0.07 >= 0", 7),
        ("1 - k/d < 0.71", 30),
        ("k/3 >= 7/3 + 1e-40", 8),
        ("k >= sqrt(2)*sqrt(d/2)", 10),
        (["k <= 0.29*d", "k >= 29"], 29),
        (["k < 0.07*d", "k >= 7"], np.inf),
    ],
)
def test_a_tie_on_the_clock_is_exact(rule, step):
    assert simulate(d=100, runs=1, until=rule, max_steps="0.57*d", jobs=1).times[0] == step


@pytest.mark.parametrize("start", [(1, 0.9), (3, 0.3), (0.7, -0.1), (2, 1 / 3)])
def test_a_start_on_the_boundary_is_a_tie(start):
    r2, s = (Fraction(x).limit_denominator(10) for x in start)
    for op, at_once in (("<=", True), (">=", True), ("<", False), (">", False)):
        rule = f"Psi {op} {r2 - 2 * abs(s) + 1}"
        runs = simulate(d=10, runs=1, start=start, until=rule, max_steps=1, jobs=1)
        assert (runs.times[0] == 0) == ode(["0", "0"], start, 1, until=rule).reached == at_once


def test_hypotheses_and_step_counts_are_exact():
    point = Point(100, (0.81, 0.9))
    assert point.state.t == 0
    assert [point.steps(x) for x in ("0.29*d", "29 - 1e-20", "sqrt(d)/0.1")] == [29, 28, 100]
    fair = {"events": Ends("s > 0", 1), "at": Grid([100]), "at_least": 0.1}
    assert Chance(**fair, given="0.07*d <= 7").check(QUICK).outcome == "holds"
    with pytest.raises(InputError, match="fails"):
        Chance(**fair, given="0.07*d > 7").check(QUICK)


@pytest.mark.parametrize("d", [None, 10])
@pytest.mark.parametrize(
    ("drift", "until", "start", "outcome"),
    [
        (["0", "s"], "s > 0", (1, 0), "refuted"),
        (["0", "s"], "s >= 1e-13", (1, 0), "refuted"),
        (["0", "s"], "s >= 0", (1, 0), "holds"),
        (["0", "1"], "s > 0", (1, 0), "holds"),
        (["1", "0"], "r2 <= 3", (3, 0.3), "holds"),
        # Ψ is 1e-17 for ever, which these coordinates cannot show.
        (["0", "0"], "Psi <= 1e-20", ("1 + 1e-17", 1), "inconclusive"),
    ],
)
def test_a_flow_gets_no_credit_for_coming_close(drift, until, start, outcome, d):
    assert Flow(drift, [Phase(until, 1)], [start], d=d).check(QUICK).outcome == outcome


@pytest.mark.parametrize(
    "make",
    [
        lambda c: Chance(Stays(f"s < {c}", f"{c}*d"), at=Grid([9], [(c, 0)]), at_most=f"1/{c}"),
        lambda c: MeanTime(f"k > {c}", cap=c, at=Grid([9]), at_least=c, given=f"d > {c}"),
        lambda c: MeanValue(c, (0, c), f"k > {c}", cap=c, at=Grid([9]), model=f"p - {c}*y"),
        lambda c: Vote(c, c, c, at=Grid([9])),
        lambda c: Reuse(c, c, c, at=Grid([9])),
        lambda c: Flow([c, "s"], [Phase(f"s > {c}", c)], [(c, 0)]),
    ],
)
def test_a_constant_reaches_into_the_text_of_a_statement(make):
    assert substitute(make("c"), {var("c"): 3}) == make("3")


def test_text_stands_for_a_model_a_start_and_a_drift():
    expected = simulate(Model.named("relu"), d=10, runs=3, start=(0.5, 0.25), until=0.1)
    found = simulate("relu", d=10, runs=3, start=("1/2", "1/4"), until="1/d")
    assert found.steps.tolist() == expected.steps.tolist()
    assert ode(["0", "s"], ("1", "1/10"), 9, until="s >= 1/2").at[-1] == pytest.approx(np.log(5))
    still = sde(["0", "s"], [["0", "0"], ["0", "0"]], (1, "1/10"), 1, d=9, runs=1, dt=1)
    assert still.states.s[-1] == pytest.approx(0.2)
    assert escape_law("s*(1 - s^2)/2", variance=3).rate == 0.5


@pytest.mark.parametrize("until", ["0.5 <= s <= 0.52", "0.5 < s <= 0.501 or s >= 0.9"])
def test_the_flow_stops_in_a_window_that_is_shorter_than_its_step(until):
    path = ode(LINEAR_DRIFT, (1, 0.1), 5, until=until)
    assert path.reached and path.at[-1] == pytest.approx(np.log(0.9 / 0.5))
    for time, outcome in ((0.6, "holds"), (0.5, "refuted")):
        assert Flow(LINEAR_DRIFT, [Phase(until, time)], [(1, 0.1)]).check(QUICK).outcome == outcome


def test_a_flow_that_passes_through_an_equation_does_not_miss_it():
    with pytest.raises(InputError, match="only for an instant"):
        ode(LINEAR_DRIFT, (1, 0.1), 5, until="s = 1/2")
    flow = Flow(LINEAR_DRIFT, [Phase("s = 1/2", 5)], [(1, 0.1)])
    assert flow.check(QUICK).outcome == "inconclusive"


def test_an_undefined_part_does_not_make_a_condition_true():
    never = "s >= 2 or sqrt(s - 5) > 0"
    assert not ode(LINEAR_DRIFT, (1, 0.1), 1, until=never).reached
    claim = Chance(Stays(never, 3), at=Grid([9]), at_least=0.5)
    assert claim.check(QUICK).outcome != "holds"


def test_a_condition_stays_true_by_the_parts_that_are_read():
    claim = Chance(Stays("k < 3 or log(k - 2) < 1", 4), at=Grid([9]), at_least=0.5)
    assert claim.check(QUICK).outcome == "holds"
