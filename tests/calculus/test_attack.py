"""Generated laws attack whatever the calculus proves, and do find what is false."""

from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings

from prtheory.calculus import as_lemma, bound, prove
from prtheory.claims import All, Context, ForEveryLaw, Mutant, Outcome, load_suite
from prtheory.claims.attack import examples_of

SUITES = [load_suite(), load_suite(Path(__file__).parents[2] / "examples" / "cantelli.py")]
CLAIMS = [claim for suite in SUITES for claim in suite.claims]


def lemmas_in(statement):
    parts = statement.parts if isinstance(statement, All) else [statement]
    return [part for part in parts if isinstance(part, ForEveryLaw)]


def attacked(statement, examples):
    """With the general strategies, in the place of the statement's own."""
    return replace(statement, over=None).attack().search(examples, seed=0, shrink=False)


PROVED = [claim for claim in CLAIMS if lemmas_in(claim.statement)]
by_id = {"ids": lambda claim: claim.id}


@pytest.mark.parametrize("claim", PROVED, **by_id)
def test_nothing_is_found_against_a_proved_lemma(claim):
    for statement in lemmas_in(claim.checked_statement()):
        found = attacked(statement, 60)
        assert found.finding is None and found.tried >= 40


@pytest.mark.parametrize(
    "id",
    [
        "martingale.ville",
        "sums.gronwall",
        "threshold.moments",
        "threshold.mean",
        "dominance.transitivity",
        "dominance.thresholding",
        "small-ball.paley-zygmund",
        "cantelli.tail",
    ],
)
def test_the_attack_finds_a_mutant_with_no_witness(id):
    [claim] = [claim for claim in PROVED if claim.id == id]
    false = claim.all_mutants()[-1].apply(claim.statement, claim.constants)
    findings = (attacked(part, 600).finding for part in lemmas_in(false))
    assert any(each is not None and each.outcome == Outcome.REFUTED for each in findings)


def test_the_laws_have_heavy_tails_and_atoms_on_boundaries():
    lemma = as_lemma("P(X >= 7/3) <= 1", {"X": "-2/7:inf"}, given=["E[X] = 0", "E[X^2] = 1"])
    atoms = []

    @settings(max_examples=200)
    @given(examples_of(lemma))
    def collect(example):
        if example is not None:
            assert example.meets()
            atoms.extend((x, p) for (x,), p in example.laws[0].atoms)

    collect()
    assert {Fraction(-2, 7), Fraction(7, 3)} <= {x for x, _ in atoms}
    assert any(x >= 1000 and p * x**2 > Fraction(1, 10) for x, p in atoms)


def problem(rng):
    """Up to four moments of a finite law, so that some law has them, and something to bound."""
    atoms = rng.sample(range(-3, 4), rng.randint(3, 5))
    moments = [Fraction(sum(x**k for x in atoms), len(atoms)) for k in range(1, 5)]
    op = rng.choice(["=", "<="])
    given = [f"E[X^{k}] {op if k % 2 == 0 else '='} {m}" for k, m in enumerate(moments, 1)]
    where = rng.choice(["-inf:inf", f"{min(atoms)}:inf", "-3:7/2"])
    f = rng.choice(["P(X >= c)", "P(X > c)", "P(|X| < c)", "E[|X - c|]", "E[atan(c*X)]"])
    c = rng.choice(["1/2", "1", "2", "5/2"])
    return f.replace("c", f"({c})"), {"X": where}, given[: rng.randint(2, 4)]


@pytest.mark.parametrize("seed", range(8))
def test_nothing_is_found_against_a_generated_bound(seed):
    f, law, given = problem(Random(seed))
    found = bound(f, law=law, given=given, digits=6)
    assert found
    statement = ForEveryLaw(f"{found.min.low} <= {f} <= {found.max.high}", law, given=given)
    trials = attacked(statement, 30)
    assert trials.finding is None and trials.tried
    assert prove(f"{f} <= {found.max.low} - 1e-5", law=law, given=given).verdict == "refuted"


@pytest.mark.parametrize("claim", [claim for claim in CLAIMS if claim.second_opinion], **by_id)
def test_a_second_opinion_refutes_a_mutant_by_itself(claim):
    def refutes(mutant):
        formulas = {key: new for key, new in mutant.changes.items() if not isinstance(key, str)}
        false = Mutant("", formulas).apply(claim.second_opinion, claim.constants)
        return false.check(Context("quick")).outcome == Outcome.REFUTED

    assert any(map(refutes, claim.all_mutants()))
