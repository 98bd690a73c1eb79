"""Statements and the standard suite for several vectors, complex ones, batches and the sphere."""

from dataclasses import replace

import pytest

from prtheory import InputError, Model
from prtheory.claims import (
    DERIVED,
    ByQuadrature,
    BySGD,
    Chance,
    Context,
    Ends,
    Expectation,
    Grid,
    MeanTime,
    MeanValue,
    Reaches,
    SameLaw,
    Stays,
    Vote,
    chain_step,
    model_suite,
    sgd_step,
    trial_states,
)
from prtheory.claims.fields import substitute
from prtheory.formula import var
from prtheory.model import StateSpace
from prtheory.model.overlaps import Overlaps

QUICK = Context("quick", false_alarm=1e-9)
SENSING = Model.from_loss("(p1^2 + p2^2 - y1^2 - y2^2)^2/4", eta="1/10")
SUM = Model.from_loss("(p1 + p2 - y1)^2/2", eta="1/2")
RELU = Model.from_loss("(max(p1, 0) + max(p2, 0) - max(y1, 0) - max(y2, 0))^2/2")
SGD = {"drift.sgd", "moments.sgd", "state.markov"}
CLOSED = {*SGD, "drift.quadrature", "moments.quadrature", "fixed.signal"}


def outcome(statement):
    return statement.check(QUICK).outcome


@pytest.mark.parametrize(
    ("model", "checked"),
    [
        (SENSING, CLOSED),
        (RELU, {*SGD, "fixed.signal"}),
        (SUM.with_options(spherical=True, batch=2, design="gaussian"), SGD),
        (Model.named("amplitude", complex=True), CLOSED),
        (
            Model.named("linear", batch=3, decay="1/2", eta="1/sqrt(d)"),
            CLOSED - {"fixed.signal"},
        ),
        (Model.named("amplitude", design="rademacher"), {"fixed.signal"}),
    ],
    ids=["sensing", "relu", "sphere", "complex", "update", "rademacher"],
)
def test_the_standard_suite_holds_and_refutes_its_mutants(model, checked):
    claims = model_suite(model).claims
    assert {claim.id for claim in claims if claim.expected == "holds"} == checked
    assert {claim.id for claim in claims} >= SGD
    for claim in claims:
        assert claim.statement.text() and claim.statement.latex() and claim.statement.scope()
        assert outcome(claim.statement) == claim.expected, claim.id
        for mutant in claim.all_mutants():
            assert outcome(mutant.apply(claim.statement, {})) == "refuted", claim.id


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        (Model.named("linear", design="laplace"), "no Markov chain"),
        (Model.named("linear", design="limit"), "cannot be simulated"),
        (Model.named("linear", batch=1000), "too slow"),
    ],
)
def test_what_cannot_be_checked_is_listed_with_the_reason(model, reason):
    suite = model_suite(model)
    assert all(reason in suite[id].statement.reason for id in SGD)


def test_a_sign_that_pushes_at_the_solution_is_no_fixed_point():
    pushes = Model.from_loss("abs(p1 - y1) + abs(p2 - y2)", design="uniform")
    assert {claim.id for claim in model_suite(pushes).claims} == SGD


@pytest.mark.parametrize("spherical", [False, True])
@pytest.mark.parametrize("size", [(1, 1), (1, 3), (2, 1), (2, 2), (6, 1), (6, 6)])
def test_the_trial_states_exist_in_their_dimensions(size, spherical):
    space, ranks = StateSpace(*size, spherical=spherical), set()
    for point in trial_states.for_means(space) + trial_states.for_laws(space):
        d = point.pop("d")
        ranks.add(Overlaps.of(space, point).rank)
        assert space.signals + Overlaps.of(space, point).rank <= d
    assert ranks >= {1, space.vectors} and (spherical or 0 in ranks)


@pytest.mark.parametrize(
    "other",
    [{"batch": 2}, {"decay": 1}, {"design": "gaussian"}],
    ids=str,
)
def test_a_chain_with_another_option_has_another_law(other):
    at = [{"s11": "1/2", "q12": "1/4", "d": 3}]
    assert outcome(SameLaw([sgd_step(SUM), chain_step(SUM.with_options(**other))], at)) == "refuted"


@pytest.mark.parametrize("kind", [ByQuadrature, BySGD])
def test_points_by_name(kind):
    def check(mean):
        at = [{"s11": "1/2", var("s21"): "-1/d", "d": 4}]
        return kind(Expectation(SUM, {"beta21": mean}), at)

    assert outcome(check("(1 - s11 - s21)/2")) == "holds"
    assert outcome(check("(1 - s11)/2")) == "refuted"
    assert check(0).scope().endswith("d = 4, where a norm that is not given is 1 and an overlap 0")
    for at in ([(1, 0, 3)], [{"s11": 0}], [{"s11": 2, "d": 3}]):
        with pytest.raises(InputError):
            outcome(replace(check(0), at=at))


def test_a_tuple_has_r_at_a_point_and_its_square_in_a_grid():
    for at in [(2, 1, 3), {"r": 2, "s": 1, "d": 3}, {"r2": 4, "s": 1, "d": 3}]:
        assert outcome(ByQuadrature(Expectation("linear", {"alpha": -3}), [at])) == "holds"
    for start in [(4, 1), {"r": 2, "s": 1}, {"r2": "d - 1", "s": 1}]:
        at_once = Chance(
            Ends("abs(r0 - 2) + abs(t^2 - 3) < 1e-9", 0), at_least=0.5, at=Grid([5], [start])
        )
        assert outcome(at_once) == "holds"


def test_digits_that_no_rule_has_are_refused():
    with pytest.raises(InputError, match="12 digits"):
        outcome(ByQuadrature(Expectation(SUM, {"beta11": DERIVED}), [{"d": 3}], digits=20))


def test_a_wrong_drift_of_several_vectors_is_refuted_at_a_state():
    evidence = Expectation(
        SENSING.at(design="limit"), {"beta11": "(4 - 3*q11 - q22)*s11/10"}
    ).check(QUICK)
    assert evidence.outcome == "refuted"
    Overlaps.of(SENSING.space, {name: evidence.witness[name] for name in SENSING.space.names})


def test_runs_of_several_vectors_from_each_kind_of_start():
    starts = ["random", {"s11": "c", "s22": "1/sqrt(d)"}, {}]
    time = MeanTime(
        "Psi <= 0.01", model=SENSING, cap="100*d", at_most="70*d", at=Grid([50, 60], starts)
    )
    evidence = substitute(time, {var("c"): 0.5}).check(QUICK)
    assert evidence.outcome == "holds" and len(evidence.table.rows) == 6
    assert len([series for series in evidence.plot.series if not series.line]) == 3
    norm = MeanValue("q11", (0, 3), cap=0, model=SENSING, at_least=0.8, at=Grid([50], "random"))
    assert (outcome(norm), outcome(replace(norm, at_least=1.2))) == ("holds", "refuted")
    events = [Ends("s11 > 0", 0), Stays("s11 > 0", 0)]
    kept = Chance(events, model=SENSING, at_least=0.4, at=Grid([50], "random"))
    assert outcome(kept) == "holds" and kept.scope() == "d = 50, from a random start"


def test_what_a_start_or_a_design_cannot_give_is_refused():
    soon, random = Reaches("Psi <= 0.2", 10), Grid([10], "random")
    with pytest.raises(InputError, match="fixed start"):
        outcome(Chance(soon, at_least="r0/2", at=random))
    with pytest.raises(InputError, match="fixed start"):
        outcome(Vote(3, 10, 1, at_least=0.5, at=random))
    with pytest.raises(InputError, match="names"):
        outcome(Chance(soon, model=SENSING, at_least=0.5, at=Grid([10], [(1, 0)])))
    with pytest.raises(InputError, match="not a start"):
        Grid([10], (1, 0))
    with pytest.raises(InputError, match="one event"):
        Chance([soon, soon], model=Model("p - y", design="uniform"), at_least=0.5, at=random)


def test_a_statement_names_all_that_defines_its_model():
    options = {"batch": 4, "decay": "1/d", "spherical": True, "design": "uniform"}
    model = Model(["p1 - y1", "p2 - y2"], eta="1/2", signal="sparse", **options)
    statement = Chance(Reaches("Psi <= 0.2", 10), model=model, at_least=0.5, at=Grid([10]))
    assert statement.text().splitlines()[-1] == (
        "for g1 = p1 - y1, g2 = p2 - y2, eta = 1/2, batches of 4, decay 1/d, the spherical step, "
        "a with uniform entries, x* along an axis"
    )
    assert "complex" in replace(statement, model=Model.named("amplitude", complex=True)).latex()


@pytest.mark.parametrize("bound", [{"at_most": 0.05}, {"at_least": 0.5}])
def test_a_run_that_diverges_decides_nothing_about_staying(bound):
    model = Model("-1e9*p")
    chance = Chance(Stays("Psi >= 0", 50), model=model, at=Grid([5]), **bound)
    assert chance.check(Context("quick")).outcome == "inconclusive"
    assert "Psi is the squared distance" in chance.text()


def test_an_increment_that_is_constant_has_one_law():
    model = Model.from_loss("(p1*p2 - y1*y2)^2/2", eta="1/10", decay="1/10")
    statement = model_suite(model)["state.markov"].statement
    assert statement.check(Context("quick")).outcome == "holds"
    assert "decay 0.1" in statement.text()
