"""Certificates of false lemmas. Each passes a checker that lacks one condition, and fails ours."""

import ast
import inspect
import json
import textwrap
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from prtheory.calculus import as_lemma, prove, recheck
from prtheory.calculus.kernel import checker, knowledge
from prtheory.calculus.kernel.knowledge import Knowledge
from prtheory.calculus.kernel.rules import RULES, distributions, logic, means, processes
from prtheory.calculus.prover import Attempt, decide
from prtheory.calculus.search.obligations import Obligations, Unproved
from prtheory.certify import recheck as recheck_an_inequality
from prtheory.certify.kernel.goal import Invalid

STORED = sorted((Path(__file__).parents[1] / "data" / "lemma-1").glob("*.json"))
LINE = "-inf:inf"
ONE, TWO = {"law": {"X": LINE}}, {"law": {"X": LINE, "Y": LINE}}
WALK = {**ONE, "state": {"S": (0, "S + X")}}
FAIR = {**WALK, "given": "E[X] = 0"}


@contextmanager
def without(function, condition):
    """The function with a piece of its source replaced, as `old -> new`, or else by `pass`."""
    old, _, new = condition.partition(" -> ")
    source = textwrap.dedent(inspect.getsource(function))
    assert source.count(old) == 1, f"{function.__name__} has no {old}"
    tree = ast.parse("from __future__ import annotations\n" + source.replace(old, new or "pass"))
    tree.body[1].decorator_list = []
    scope, code = {}, function.__code__
    exec(compile(tree, "weakened", "exec"), function.__globals__, scope)
    function.__code__ = scope[function.__name__].__code__
    try:
        yield
    finally:
        function.__code__ = code


@dataclass
class F:
    function: object
    condition: str
    claim: str
    steps: list
    setting: dict = field(default_factory=lambda: ONE)
    false_for: str = ""  #: a law that is not finite, where no finite one will do

    def __str__(self):
        return f"{self.function.__name__}: {self.condition}"


def mean(constant, *terms, when=""):
    return ["mean", constant, [list(term) for term in terms], False, when]


def stopping(of, V, constant, *terms, invariant=()):
    return ["stopping", of, V, list(invariant), [], constant, [list(term) for term in terms]]


NEVER = "ever(S >= 1) <= 0"
FORGERIES = [
    F(checker.derive, "known.show(claim)", "E[X] >= 0", []),
    F(knowledge._range_of, "is_probability(functional) -> True", "E[X] >= 0", []),
    F(
        knowledge._cases,
        "_cases(claim.subs({indicator: 0})) -> []",
        "P(X >= 0) >= 1",
        [mean("-1", ("1", "P(X >= 0)"))],
    ),
    F(
        Knowledge.admit,
        "assumed or is_bounded -> True",
        "P(X >= 0) <= 0",
        [
            mean("0", ("1", "E[X]")),
            ["let", "n", "E[X] + 2", ["n >= E[X] + 2", "n >= 2"]],
            ["instance", {"t": "n"}],
            mean("0", ("1", "E[X]"), ("-n^2", "P(X >= n^2)")),
            ["have", "n^2*P(X >= n^2) >= n"],
        ],
        {"law": {"X": "0:inf"}, "every": {"t": "1:inf"}, "given": "t*P(X >= t^2) >= 1"},
        false_for="Pareto's law with P(X ≥ x) = 1/√x, which has no mean",
    ),
    F(
        Knowledge.admit,
        "self.show((u > 0) & (u < 1))",
        "P(X >= 0) <= 0",
        [["at_quantile", "quantile(X, 2)", "0"]],
    ),
    F(
        Knowledge.require_number,
        "not free_names(item) & self.random -> True",
        "P(X < 0) <= 0",
        [mean("0", ("X", "E[X]")), mean("0", ("-1", "P(X < 0)"))],
        {**ONE, "given": "E[X] = 1"},
    ),
    F(
        Knowledge.condition,
        "not free_names(found) & self.random -> True",
        "P(X > 0) <= 0",
        [mean("0", ("1", "E[X]"), when="X > 0"), mean("0", ("-1", "P(X > 0)"))],
        {**ONE, "given": "E[X] = -1"},
    ),
    F(
        Knowledge.fresh,
        "not taken -> True",
        "P(X > 0) <= a",
        [["let", "a", "1", []]],
        {**ONE, "on": {"a": "0:1"}},
    ),
    F(means.mean, "known.show(compared(at_a_point))", "E[X] >= 0", [mean("0", ("1", "E[X]"))]),
    F(
        means.read,
        'expectation.op == "E" -> True',
        "gap(X, Y) <= 0",
        [mean("0", ("-1", "gap(X, Y)"))],
        {"law": {"X": "-1:0", "Y": LINE}},
    ),
    F(logic.have, "known.show(claim)", "E[X] >= 0", [["have", "E[X] >= 0"]]),
    F(
        logic.general,
        "_show_within(known, values, box)",
        "E[X] >= 0",
        [["general", "u >= 0", [["u", "0", "1"]], {"u": "E[X]"}]],
    ),
    F(
        logic.general,
        "Knowledge(known.lemma, known.discharge).with_names(box).show(claim)",
        "E[X] >= 0",
        [["general", "u >= 0", [["u", "-inf", "inf"]], {"u": "E[X]"}]],
    ),
    F(
        logic._show_within,
        "known.show(values[name] <= high)",
        "E[X] <= 1",
        [["general", "u <= 1", [["u", "-inf", "1"]], {"u": "E[X]"}]],
    ),
    F(
        logic.let,
        "known.show(each.subs({name: value}))",
        "E[X] >= 0",
        [["let", "u", "0", ["u >= 0", "E[X] >= u"]]],
    ),
    F(
        logic.instance,
        "_show_within(known, values, known.lemma.every)",
        "P(X >= 0) <= 0",
        [["instance", {"t": "0"}]],
        {**ONE, "every": {"t": "1:2"}, "given": "P(X >= t) <= 0"},
    ),
    F(
        distributions.half_line,
        "two_points.show((var(x) > var(y)) | event.subs({x: var(y)}).negation | event)",
        "P(X >= 0) - P(Y >= 0) <= gap(X, Y)",
        [["half_line", "gap(X, Y)", "x", "y", "x >= 0"]],
        TWO,
    ),
    F(
        distributions.half_line,
        "x != y and y not in event.variables -> True",
        "P(X >= 0) - P(Y >= 0) <= gap(X, Y)",
        [["half_line", "gap(X, Y)", "x", "x", "x >= 0"]],
        TWO,
    ),
    F(
        distributions.half_line,
        'supremum.op == "gap" -> False',
        "P(Y <= 0) - P(X <= 0) <= gap(X, Y)",
        [["half_line", "gap(X, Y)", "x", "y", "x <= 0"]],
        TWO,
    ),
    F(
        distributions._require_function,
        "not free_names(item) & known.random -> True",
        "P(X <= X) - P(Y <= X) <= distance(X, Y)",
        [["half_line", "distance(X, Y)", "x", "y", "x <= X"]],
        TWO,
    ),
    F(
        distributions.exceeds,
        'supremum.op == "gap" -> True',
        "distance(X, Y) <= gap(X, Y)",
        [
            ["exceeds", "distance(X, Y)", "gap(X, Y)", "z"],
            ["half_line", "gap(X, Y)", "x", "y", "x <= z"],
        ],
        TWO,
    ),
    F(
        distributions.exceeds,
        "known.fresh(z) -> known.ranges[z]",
        "gap(X, Y) <= P(X <= z)",
        [["exceeds", "gap(X, Y)", "P(X <= z)", "z"]],
        {**TWO, "on": {"z": LINE}},
    ),
    F(
        distributions.same_law,
        "known.show(distance <= 0)",
        "E[X] <= E[Y]",
        [["same_law", "distance(X, Y)", "x", "x"]],
        TWO,
    ),
    F(
        distributions._functional,
        "found.op in ops -> True",
        "E[X] <= E[Y]",
        [["same_law", "gap(X, Y)", "x", "x"]],
        {**TWO, "given": "gap(X, Y) <= 0"},
    ),
    F(
        distributions.at_quantile,
        "probability(X < q) -> probability(X <= q)",
        "P(X <= quantile(X, 1/2)) <= 1/2",
        [["at_quantile", "quantile(X, 1/2)", "0"]],
    ),
    F(
        processes.one_step,
        ", (step, after_a_step(known))) -> ,)",
        NEVER,
        [["induction", "ever(S >= 1)", ["S <= 0"], "", []]],
        WALK,
    ),
    F(
        processes.one_step,
        "(known, at_the_start(known)), -> (step, after_a_step(known)),",
        "ever(S <= 0) <= 0",
        [["induction", "ever(S <= 0)", ["S >= 1"], "", []]],
        {**WALK, "law": {"X": "0:1"}},
    ),
    F(
        processes.induction,
        "state.show(A.negation if B is None else B | A.negation)",
        NEVER,
        [["induction", "ever(S >= 1)", [], "", []]],
        WALK,
    ),
    F(
        processes.induction,
        'chance.op == "ever" -> True',
        "mean_time(S < 0) <= 0",
        [["induction", "mean_time(S < 0)", ["S >= 0"], "", []]],
        {**WALK, "law": {"X": "0:1"}},
    ),
    F(
        processes.stopping,
        "state.show(V >= 0)",
        NEVER,
        [stopping("ever(S >= 1)", "S", "S", ("1", "E[X]"))],
        FAIR,
    ),
    F(
        processes.stopping,
        "state.show(A.negation | (payoff <= V))",
        NEVER,
        [stopping("ever(S >= 1)", "0", "0")],
        FAIR,
    ),
    F(
        processes.stopping,
        "step.show(V.subs(after_a_step(known)) <= at_a_point(above))",
        NEVER,
        [stopping("ever(S >= 1)", "S^2", "S^2")],
        FAIR,
    ),
    F(
        processes.stopping,
        "step.show(in_the_mean(above) <= (V if cost is ZERO else V - cost))",
        NEVER,
        [stopping("ever(S >= 1)", "S", "S", ("1", "E[X]"), invariant=["S >= 0"])],
        {**WALK, "law": {"X": "0:1"}, "given": "E[X] <= 1/2"},
    ),
    F(
        processes.stopping,
        "V if cost is ZERO else V - cost -> V",
        "mean_time(S >= 1) <= 0",
        [stopping("mean_time(S >= 1)", "0", "0")],
        FAIR,
    ),
    F(
        processes.stopping,
        "state.show(A.negation | (payoff >= 0))",
        "mean_at(-1, S >= 1) >= 0",
        [stopping("mean_at(-1, S >= 1)", "0", "0")],
        FAIR,
    ),
]


@pytest.mark.parametrize("forgery", FORGERIES, ids=str)
def test_a_false_certificate_needs_a_weaker_checker(forgery):
    lemma = as_lemma(forgery.claim, **forgery.setting)
    assert forgery.false_for or decide(lemma).verdict == "refuted"
    with without(forgery.function, forgery.condition):
        proof = Attempt(lemma, boxes=5000).checked(lemma, forgery.steps)
        assert recheck(proof.certificate)
    assert not recheck(proof.certificate)
    with pytest.raises((Invalid, Unproved)):
        checker.derive(lemma, forgery.steps, Obligations(5000))


def test_each_rule_has_a_false_certificate():
    assert {forgery.function.__name__ for forgery in FORGERIES} >= RULES.keys()


@pytest.mark.parametrize(
    ("claim", "steps", "setting", "complaint"),
    [
        ("1/(1 + mean_time(S >= 1)) > 0", [], WALK, "no step has bounded"),
        (NEVER, [["induction", "ever(S >= 1)", [], "ever(S >= 0)", []]], WALK, "no step has"),
        (NEVER, [mean("0", ("1", "E[X]"))], FAIR, "no step has bounded"),
        (NEVER, [["instance", {}]], WALK, "no law here"),
        (NEVER, [stopping("ever(S >= 1)", "X", "0")], FAIR, "has no range"),
        (NEVER, [stopping("ever(S >= P(X > 0))", "1", "1")], FAIR, "another functional"),
        ("E[X] >= 0", [stopping("ever(X >= 1)", "1", "1")], ONE, "not about a process"),
        ("E[X] >= 0", [["have", "indicator(X > 0) >= 0"]], ONE, "indicator outside"),
        ("E[X] >= 0", [["same_law", "distance(X, X)", "x", "x^2"]], ONE, "not assumed finite"),
        ("E[X] >= 0", [["half_line", "gap(X, X)", "x", "y", "0 < P(X < x)"]], ONE, "in a func"),
        ("E[X] >= 0", [["general", "u >= 0", [["u", "v", "1"]], {"u": "1"}]], ONE, "no constant"),
        ("E[X] >= 0", [["guess"]], ONE, "no rule"),
    ],
)
def test_steps_that_are_refused_whatever_is_proved(claim, steps, setting, complaint):
    with pytest.raises(Invalid, match=complaint):
        checker.derive(as_lemma(claim, **setting), steps, lambda known, claim: None)


@pytest.fixture(scope="module")
def cantelli():
    given = ["E[X] = 0", "E[X^2] = 1"]
    return prove("P(X >= 2) <= 1/5", law={"X": LINE}, given=given).certificate


@pytest.mark.parametrize(
    "change",
    [
        lambda c: c["lemma"].update(claims=["P(X >= 2) <= 0.1999"]),
        lambda c: c["lemma"].update(claims=["P(X >= 2) < 1/5"]),
        lambda c: c["lemma"].update(claims=["P(X >= 2) <= 1/5", "E[X^2] <= 0"]),
        lambda c: c["lemma"].update(claims=[]),
        lambda c: c["lemma"].update(given=["E[X] = 0", "E[X^2] >= 1"]),
        lambda c: c["lemma"].update(given=["E[X^2] = 1"]),
        lambda c: c["lemma"].update(on=[["X", "0", "1"]]),
        lambda c: c["steps"].clear(),
        lambda c: c["proof"].pop(),
        lambda c: c["proof"].append(c["proof"][0]),
        lambda c: c["proof"][-1].update(using=[]),
        lambda c: c["proof"][-1].update(using=[99]),
        lambda c: c["proof"][0].update(proof=[]),
        lambda c: c.update(format="prtheory-lemma/2"),
        lambda c: c.update(steps=None),
    ],
)
def test_a_changed_certificate_is_rejected(cantelli, change):
    changed = deepcopy(cantelli)
    change(changed)
    assert recheck(cantelli) and not recheck(changed)


def test_the_two_checkers_do_not_take_each_others_files(cantelli):
    inequality = json.loads((STORED[0].parents[1] / "format-1/certificate-1.json").read_bytes())
    assert not recheck_an_inequality(cantelli) and not recheck(inequality)


def test_stored_lemmas_open_and_use_every_rule():
    assert all(map(recheck, STORED))
    logs = (checker.check(json.loads(path.read_bytes())).log for path in STORED)
    assert {name for log in logs for name, _ in log} == RULES.keys()
