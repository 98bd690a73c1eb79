"""The benchmark of the prover: its problems, its translations and its targets."""

from types import SimpleNamespace

import pytest

from benchmarks.contest import coq_interval, coq_text, ours, z3_solver
from benchmarks.contest.coq_session import CoqError, Session
from benchmarks.contest.peers import Attempts
from benchmarks.contest.problems import (
    CLASSICAL,
    UNKNOWN,
    NotExpressible,
    Outcome,
    Row,
    load,
)
from benchmarks.contest.summary import summarise
from prtheory.certify import enclose
from prtheory.certify.region import as_problem
from prtheory.errors import InputError
from prtheory.formula import formula

pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork:DeprecationWarning")

ALGEBRAIC = [
    "-x^2 - (y - 1/3)/x + 2^-3",
    "x^-3*y + y^3 + x^0",
    "sqrt(x) + x^(-3/2) + x^(2/3)",
    "abs(y) + 2*min(x, y) + 5*max(x, y)",
    "pi*x",
]
TRANSCENDENTAL = [
    "exp(x) + 2*log(x) + x^y",
    "sin(x) + 2*cos(y) + 3*tan(x)",
    "asin(y) + 2*acos(x) + 3*atan(y)",
    "sinh(x) + 2*cosh(y) + 3*tanh(y)",
]
POINT = {"x": "0.7", "y": "-0.4"}
#: A true claim, a false twin, and their region. Each end and each condition is needed.
TWINS = [
    ("x*(1 - x) <= 0.2501", "x*(1 - x) <= 0.2499", {"x": "0:1"}, []),
    ("x^2 + 0.26 > x", "x^2 + 0.24 > x", {"x": "0:1"}, []),
    ("0.9 < λ^2 < 4.1", "0.9 < λ^2 < 3.9", {"λ": "1:2"}, []),
    ("x >= 1", "x > 1", {"x": "1:2"}, []),
    ("1/x <= 0.51", "1/x <= 0.49", {"x": "-inf:inf"}, ["x > 2"]),
]


def around_the_value(text):
    """Two true bounds on a formula at the point, and two false ones, each within 1e-9."""
    value = f"({float(enclose(formula(text).subs(POINT)).low):.12f})"
    below, above = f"{value} - 1e-9", f"{value} + 1e-9"
    true, false = f"{below} < {text} < {above}", [f"{text} <= {below}", f"{text} >= {above}"]
    return as_problem(true, POINT), [as_problem(claim, POINT) for claim in false]


@pytest.fixture(scope="module")
def coq():
    if not coq_interval.is_installed():
        pytest.skip("CoqInterval is not installed")
    with Session() as session:
        yield session


@pytest.fixture
def z3():
    pytest.importorskip("z3")
    return lambda problem: z3_solver.solve(problem, 30).verdict


def coq_proves(coq, problem):
    options = "i_bisect x0, i_autodiff x0"
    proof = f"intros. repeat apply conj; interval with ({options}). Qed."
    try:
        coq.seconds(f"Goal {coq_text.proposition(problem)}. {proof}", 60)
    except CoqError as error:
        assert "Numerical evaluation failed" in " ".join(str(error).split())
        return False
    return True


@pytest.mark.parametrize("text", ALGEBRAIC + TRANSCENDENTAL)
def test_a_formula_has_the_same_value_in_coq(coq, text):
    true, false = around_the_value(text)
    assert coq_proves(coq, true)
    assert not any(coq_proves(coq, problem) for problem in false)


@pytest.mark.parametrize("text", [*ALGEBRAIC, "sign(x) + 3*sign(y) + 9*sign(x - 0.7)"])
def test_a_formula_has_the_same_value_in_z3(z3, text):
    true, false = around_the_value(text)
    assert z3(true) == "proved"
    # With π only bounded, a solution is no counterexample.
    assert {z3(problem) for problem in false} == {"unknown" if "pi" in text else "refuted"}


@pytest.mark.parametrize(("true", "false", "box", "given"), TWINS)
def test_coq_tells_twins_apart(coq, true, false, box, given):
    assert coq_proves(coq, as_problem(true, box, given))
    assert not coq_proves(coq, as_problem(false, box, given))


@pytest.mark.parametrize(("true", "false", "box", "given"), TWINS)
def test_z3_tells_twins_apart(z3, true, false, box, given):
    assert z3(as_problem(true, box, given)) == "proved"
    assert z3(as_problem(false, box, given)) == "refuted"


def test_the_portfolio_proves_a_claim_and_not_its_twin(coq):
    true, false, box, _ = TWINS[0]
    outcome = coq_interval.solve(as_problem(true, box), 30)
    assert outcome.verdict == "proved" and "i_bisect" in outcome.method
    assert coq_interval.solve(as_problem(false, box), 30) == UNKNOWN


def test_coq_is_not_given_a_function_that_it_lacks():
    with pytest.raises(NotExpressible, match="erf"):
        coq_text.proposition(as_problem("erf(x) < 1", {"x": "0:1"}))


def test_z3_is_not_given_a_function_that_it_lacks(z3):
    with pytest.raises(NotExpressible, match="exp"):
        z3(as_problem("exp(x) > 0", {"x": "0:1"}))


def test_every_shipped_row_parses_and_has_a_source():
    rows = load(CLASSICAL, [])
    assert len({row.name for row in rows}) == len({row.statement for row in rows}) == len(rows)
    assert all(row.problem.inequalities and row.source for row in rows)


def test_rows_without_families_are_read_and_run():
    path = CLASSICAL.parents[1] / "tests/data/inequalities.json"
    rows = load(path, ["jordan", "second_period", "x_over_x"])
    assert [ours.solve(row, 30).verdict for row in rows] == ["proved", "refuted", "undefined"]
    with pytest.raises(InputError, match="no problem or family named jordon"):
        load(path, ["jordon"])


def test_a_peer_is_asked_again_only_for_a_new_problem_or_with_more_time(tmp_path):
    limits = []

    def solve(problem, limit):
        limits.append(limit)
        return Outcome("proved", 3) if limit > 3 else UNKNOWN

    def ask(claim, limit):
        peer, row = SimpleNamespace(NAME="peer", solve=solve), Row("a", claim, {}, "true")
        return Attempts(tmp_path / "peers.json").outcome(peer, row, limit).verdict

    verdicts = [ask("1 < 2", limit) for limit in (2, 2, 5, 9, 1)] + [ask("1 < 3", 7)]
    assert verdicts == ["unknown", "unknown", "proved", "proved", "unknown", "proved"]
    assert limits == [2, 5, 7]


@pytest.mark.parametrize(
    ("peer", "truth", "our_outcome", "their_outcome", "met"),
    [
        ("CoqInterval", "true", Outcome("proved", 1), Outcome("proved", 2), True),
        ("CoqInterval", "true", Outcome("proved", 1.1), Outcome("proved", 2), False),
        ("z3", "true", Outcome("proved", 9), Outcome("proved", 2), True),
        ("z3", "true", UNKNOWN, Outcome("proved", 2), False),
        ("z3", "true", UNKNOWN, UNKNOWN, True),
        ("z3", "true", Outcome("failed"), UNKNOWN, False),
        ("z3", "false", Outcome("proved", 1), UNKNOWN, False),
        ("z3", "false", Outcome("refuted", 1), Outcome("proved", 1), False),
    ],
)
def test_the_targets(peer, truth, our_outcome, their_outcome, met):
    outcomes = {ours.NAME: our_outcome, peer: their_outcome}
    assert summarise([(Row("a", "1 < 2", {}, truth), outcomes)], [peer]) is met


@pytest.mark.parametrize("named_quotients", [False, True])
def test_each_form_of_a_quotient_has_its_value_in_z3(named_quotients):
    z3 = pytest.importorskip("z3")
    from benchmarks.contest.z3_terms import Counterexample

    true, false = around_the_value("(x + 1)/(y/x - 2)")
    forms = [Counterexample(problem, named_quotients) for problem in (true, *false)]
    assert [z3.Solver().check(form.constraints) for form in forms] == [z3.unsat, z3.sat, z3.sat]
