"""The language of lemmas, processes, suites of them, and the commands."""

import json
from fractions import Fraction
from math import e

import pytest

from prtheory import InputError, certify
from prtheory.calculus import as_lemma, induction, instance, prove, supermartingale
from prtheory.calculus.kernel.lemma import Lemma
from prtheory.calculus.statement import event, term
from prtheory.claims import (
    AtCases,
    Claim,
    Context,
    ForEveryLaw,
    ForEveryProcess,
    Property,
    Suite,
    verify,
)
from prtheory.claims.quantities import central_moment, chance, indicator, mean, quantile
from prtheory.formula import exp, formula, latex, variables
from prtheory.probability import Law
from prtheory.probability.strategies import laws
from prtheory.report.typeset import mathml

X, Y, l = variables("X Y l")
LINE = "-inf:inf"
CANTELLI = ["--law", "X=-inf:inf", "--given", "E[X] = 0", "--given", "E[X^2] = 1"]


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("E[X]^2", mean(X) ** 2),
        ("E(X²)", mean(X**2)),
        ("𝔼[X]𝔼[Y]", mean(X) * mean(Y)),
        ("2E[X]", 2 * mean(X)),
        ("Var(X)", central_moment(X, 2)),
        ("ℙ(|X| ≥ 2)", chance(abs(X) >= 2)),
        ("Pr[0 < X <= 1]", chance("0 < X and X <= 1")),
        ("(P(X > 0) + 1)/2", (chance(X > 0) + 1) / 2),
        ("P((X < 0 or X > 1) and Y > 0)", chance(((X < 0) | (X > 1)) & (Y > 0))),
        ("P(X < 0 or (X > 1 and Y > 0))", chance((X < 0) | ((X > 1) & (Y > 0)))),
        ("E[X*indicator(X > E[Y])]", mean(X * indicator(X > mean(Y)))),
        ("quantile(X, 1/2)", quantile(X, "1/2")),
    ],
)
def test_text_is_read_printed_and_typeset(text, tree):
    assert term(text) is tree and term(str(tree)) is tree
    assert event(f"({text}) <= 1") == (tree <= 1)
    assert mathml(latex(tree)).startswith('<div class="math">')


def test_plain_formulas_keep_their_meaning_and_the_plain_prover_takes_no_mean():
    assert str(formula("P(1 - P)")) == "P*(1 - P)"
    for decide in (certify.prove, lambda f, on: certify.prove_identity(f.lhs, f.rhs, on=on)):
        with pytest.raises(InputError, match="about a law"):
            decide(mean(X) <= mean(X), on={X: (0, 1)})


@pytest.mark.parametrize(
    ("claim", "more", "complaint"),
    [
        ("X <= 1", {}, "is random"),
        ("E[X] <= a", {}, "`a` has no range"),
        ("E[X] <= 1", {"on": {"X": "0:1"}}, "declared twice"),
        ("P(X > 1 | X > 0) <= 1", {}, "conditional"),
        ("P(X > 1, X < 2) <= 1", {}, "Join events"),
        ("ever(X > 1) <= 1", {}, "cannot stand"),
        ("E[X] <= 1", {"state": {"S": (0, "S + X")}}, "cannot stand"),
        ("ever(S > 1) <= 1", {"state": {"S": ("X", "S")}}, "cannot be a first value"),
        ("E[X] <= t", {"every": {"t": "0:1"}}, "cannot stand"),
    ],
)
def test_bad_statements(claim, more, complaint):
    with pytest.raises(InputError, match=complaint):
        as_lemma(claim, {"X": LINE}, **more)


def test_a_lemma_is_stored_whole():
    lemma = as_lemma(
        "mean_at(S^2, t = n) <= n",
        {"X": "-a:a"},
        {"a": "0:1", "n": "1:inf"},
        ["E[X] = 0", "E[exp(l*X)] <= exp(l^2)"],
        every={"l": "-1/a:inf"},
        state={"S": (0, "S + X"), "t": (0, "t + 1")},
    )
    assert Lemma.from_data(json.loads(json.dumps(lemma.to_data()))) == lemma
    assert "-a <= X, X <= a" in str(lemma) and "whenever l >= -1/a" in str(lemma)


WALK = {"law": {"X": LINE}, "state": {"S": (0, "S + X"), "t": (0, "t + 1")}}


@pytest.mark.parametrize(("most", "verdict"), [("n", "proved"), ("0.99*n", "refuted")])
def test_a_recursion_in_the_mean(most, verdict):
    proof = prove(
        f"mean_at(S^2, k < 1) <= {most}",
        law={"X": LINE},
        state={"S": (0, "S + X"), "k": ("n", "k - 1")},
        on={"n": "0:inf"},
        given=["E[X] = 0", "E[X^2] <= 1"],
        by=supermartingale("S^2 + k", invariant="k >= 0"),
    )
    assert proof.verdict == verdict


def test_a_process_needs_steps_and_laws():
    assert prove("ever(S < 0) <= 0", **WALK, given="X >= 0").verdict == "unknown"
    assert prove("ever(S < 0) <= 0", **WALK, given="X >= 0", by=induction("S >= 0"))
    with pytest.raises(InputError, match="No law meets"):
        prove("ever(S < 0) <= 0", **WALK, given=["X >= 0", "E[X] = -1"], by=induction("S >= 0"))


def test_a_transcendental_mean_is_enclosed():
    case = [{X: Law.uniform([-1, 1]), l: 1}]
    cosh = Fraction(f"{(e + 1 / e) / 2:.12f}")
    for shift, outcome in ((1, "holds"), (-1, "refuted")):
        found = AtCases(mean(exp(l * X)) <= cosh + Fraction(shift, 10**11), case).check(Context())
        assert (found.outcome, found.strength) == (outcome, "certified")
    centred = AtCases(mean(X - mean(exp(X))) <= -1.54, case)
    assert centred.check(Context())
    assert AtCases([mean(X * indicator(X > 0)) >= 0.5, quantile(X, "1/2") <= -1], case).check(
        Context()
    )


def test_functionals_stand_in_a_property():
    jensen = Property(exp(mean(X)) <= mean(exp(X)), {X: laws(min_atoms=2)})
    assert jensen.check(Context("quick")).strength == "tested"
    assert Property(mean(exp(X)) <= exp(mean(X)), {X: laws()}).check(Context()).outcome == "refuted"


def test_a_lemma_with_no_proof_does_not_hold_and_a_second_opinion_can_fail_a_claim():
    true = ForEveryLaw("E[X*Y]^2 <= E[X^2]*E[Y^2]", {"X": LINE, "Y": LINE}, examples=(5, 5, 5))
    assert true.check(Context("quick")).outcome == "inconclusive"
    claim = Claim(
        "markov",
        statement=ForEveryLaw("P(X >= 2) <= E[X]/2", {"X": "0:inf"}),
        second_opinion=AtCases("n <= 1", [{"n": 2}]),
        mutants=[{"E[X]": "E[X]/2"}],
    )
    result = verify(Suite("One claim", [claim]), effort="quick", jobs=1)["markov"]
    assert (result.verdict, result.mutants.refuted) == ("refuted", 1)


def test_prove_saves_what_recheck_reads(cli):
    done = cli("prove", "P(X >= 2) <= 1/5", *CANTELLI, "--certificate", "a.json", "--json")
    assert (done.returncode, json.loads(done.stdout)["verdict"]) == (0, "proved")
    assert cli("recheck", "a.json", "--claim", "P(X >= 2) <= 0.2", *CANTELLI).returncode == 0
    assert cli("recheck", "a.json", "--claim", "P(X >= 2) <= 0.1", *CANTELLI).returncode == 1
    assert cli("recheck", "a.json", "--claim", "P(X >= 2) <= 0.2", *CANTELLI[:4]).returncode == 1


def test_a_witness_is_a_finite_law(cli):
    done = cli("prove", "P(X >= a) <= 0.199999", *CANTELLI, "--at", "a=2", "--json")
    assert (done.returncode, json.loads(done.stdout)["witness"]) == (
        1,
        {"X": {"-1/2": "4/5", "2": "1/5"}},
    )
    found = json.loads(cli("bound", "P(X >= 2)", *CANTELLI, "--json").stdout)
    assert (found["max"], found["laws"]["max"]) == (
        ["0.2", "0.2"],
        {"X": {"-1/2": "4/5", "2": "1/5"}},
    )


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        (["prove", "quantile(X, X) <= 1", "--law", "X=0:1"], "`X` is random"),
        (["prove", "E[X] <= 1", "--on", "X=0:1"], "--law X="),
        (["bound", "Var[X]", "--law", "X=0:1"], "Fix it by a hypothesis"),
        (["prove", "E[X] <= 1", "--law", "X=0:1", "--model", "linear"], "does not go with a model"),
    ],
)
def test_bad_commands(cli, args, complaint):
    done = cli(*args)
    assert done.returncode == 2 and complaint in done.stderr


def test_a_statement_about_a_process_says_that_it_may_end():
    statement = ForEveryProcess("ever(S >= 5) >= 1", {"X": "1:1"}, state={"S": (0, "S + X")})
    for words in (str(statement.lemma), statement.text(), statement.latex()):
        assert "may end at any stopping time" in words
    assert "steps taken before" in latex(term("mean_time(S > 1)"))


def test_a_tail_bound_at_every_level_is_a_hypothesis():
    tails = {"law": {"X": "0:inf"}, "every": {"l": "0:inf"}, "given": "P(X >= l) <= exp(-l)"}
    assert prove("P(X >= 1) <= 1/2", **tails, by=instance({"l": 1}))
    assert prove("P(X >= 1) <= 0", **tails).verdict == "refuted"
    no_level = {**tails, "every": {"l": "0:a"}, "on": {"a": "-1:-1/2"}}
    assert prove("P(X >= 1) <= 1/2", **no_level).verdict == "refuted"


def test_an_event_must_have_a_meaning_after_the_other_one_too():
    by = [supermartingale(1, of="ever(S <= 0)"), induction("S = 0", until="ever(S <= 0)")]
    assert not prove("ever(log(S) > 5) <= 1", **{**WALK, "law": {"X": "-1:0"}}, by=by)
