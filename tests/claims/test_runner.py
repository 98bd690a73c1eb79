import os
from dataclasses import dataclass
from pathlib import Path

import pytest

from prtheory import InputError, Model
from prtheory.claims import (
    PRINTED,
    Claim,
    Evidence,
    Identity,
    Inequality,
    Outcome,
    Run,
    Statement,
    Strength,
    Suite,
    Unchecked,
    load_suite,
    model_suite,
    verify,
)
from prtheory.claims.statement import substitute
from prtheory.formula import var

x, c = var("x"), var("c")


def bound(id="bound", value=1, mutant=0.999, **more):
    return Claim(
        id,
        statement=Inequality(x**2 <= c, on={x: (0, 1)}),
        constants={c: value},
        mutants=[{c: mutant}],
        **more,
    )


def acting(action):
    """A statement whose check reports what `action` returns."""

    @dataclass(frozen=True)
    class Acting(Statement):
        true: bool = True
        latex = text = scope = lambda self: "x"

        def check(self, context):
            outcome = Outcome.HOLDS if self.true else Outcome.REFUTED
            return Evidence(outcome, Strength.TESTED, str(action(context)))

    return {"statement": Acting(), "mutants": [{"true": False}]}


def test_verdicts():
    claims = [
        bound(),
        bound("loose", mutant=2),
        bound("false", value=0.5),
        Claim(
            "slip",
            statement=Identity(x, 1, on={x: (0, 1)}),
            provenance=PRINTED,
            corrected_by="bound",
        ),
        Claim(
            "no-slip",
            statement=Identity(x, x, on={x: (0, 1)}),
            provenance=PRINTED,
            corrected_by="bound",
        ),
        Claim("lost", statement=Unchecked("Something.", "It is lost.")),
        Claim("sampled", **acting(lambda context: 0)),
    ]
    run = verify(Suite("s", claims), jobs=1)
    assert [c.verdict for c in run.claims] == [
        "proved",
        "mutant survived",
        "refuted",
        "erratum",
        "not refuted",
        "unchecked",
        "tested",
    ]
    assert [c.id for c in run.claims if c.proved] == ["bound"]
    assert not run.ok


def test_a_mutant_that_errs_is_not_refuted():
    assert (
        verify(Suite("s", [bound(mutant=1 / (x - x))]), jobs=1)["bound"].verdict
        == "mutant survived"
    )


@pytest.mark.parametrize(
    ("crash", "jobs"), [(lambda _: 1 / 0, 1), (lambda _: exit(3), 1), (lambda _: os._exit(1), 2)]
)
def test_a_crash_is_one_claims_error(crash, jobs):
    run = verify(Suite("s", [Claim("crash", **acting(crash)), bound(), bound("other")]), jobs=jobs)
    assert [claim.outcome for claim in run.claims] == ["error", "holds", "holds"]


def test_seeds_depend_on_the_root_and_the_id_alone():
    suite = Suite("s", [Claim(id, **acting(lambda context: context.rng().random())) for id in "ab"])

    def drawn(*patterns, **options):
        return [claim.evidence.summary for claim in verify(suite, *patterns, **options).claims]

    assert drawn(jobs=1) == drawn(jobs=2) == drawn("a") + drawn("b") != drawn(seed=1, jobs=1)
    assert len(set(drawn(jobs=1))) == 2


def test_the_shares_of_the_false_alarm_budget_add_up():
    run = verify(
        Suite("s", [Claim(id, **acting(lambda context: context.false_alarm)) for id in "abc"]),
        jobs=1,
    )
    shares = [float(each.summary) for c in run.claims for each in (c.evidence, *c.mutants.results)]
    assert sum(shares) == pytest.approx(1e-6)


def test_one_worker_and_two_give_one_record():
    first, second = (
        verify(load_suite(), "state.", "drift.sgd", effort="quick", jobs=n) for n in (1, 2)
    )
    assert first.to_json() == second.to_json()


@pytest.mark.parametrize(
    ("build", "says"),
    [
        (lambda: Claim("a", statement=Identity(x, x)), "no mutant"),
        (lambda: Claim("a", statement=x <= 1), "wrap"),
        (lambda: bound("../a"), "letters"),
        (lambda: bound(corrected_by="b"), "PRINTED"),
        (lambda: Suite("s", [bound(), bound()]), "Two claims"),
        (lambda: Suite("s", [bound(uses=["absent"])]), "absent"),
        (lambda: Suite("s", [bound("a", uses=["b"]), bound("b", uses=["a"])]), "each other"),
        (lambda: Suite("s", [bound()]).select("bund"), "Did you mean bound"),
    ],
)
def test_mistakes_are_caught_early(build, says):
    with pytest.raises(InputError, match=says):
        build()


def test_constants_and_mutants_may_be_text():
    statement = Inequality("log(1 + x) <= c*x", on={"x": "0:inf"})
    claim = Claim("log", statement=statement, constants={"c": 1}, mutants=[{"c": "0.99"}])
    assert verify(Suite("s", [claim]))["log"].proved


def test_a_quick_run_says_what_it_leaves_out():
    suite = Suite("s", [bound(), bound("long", slow=True)])
    assert verify(suite, effort="quick").left_out == ["long"]
    assert verify(suite, "long", effort="quick")["long"].proved


def test_a_constant_does_not_rewrite_a_gradient():
    model = Model("p - c*y")
    assert substitute(model, {var("p"): 3, c: 2}) == Model("p - 2*y")


def test_a_record_reads_back_whole(tmp_path):
    run = verify(Suite("s", [bound()]), jobs=1)
    run.save(tmp_path / "run.json")
    assert Run.load(tmp_path / "run.json") == run


def test_a_record_of_format_1_still_opens():
    path = Path(__file__).parents[1] / "data" / "format-1" / "run.json"
    assert Run.load(path).to_json() == path.read_text(encoding="utf-8")


def test_the_paper_leaves_at_most_five_results_unchecked():
    assert sum(claim.expected == "unchecked" for claim in load_suite().claims) <= 5


@pytest.mark.parametrize(
    "model",
    [
        Model.named("he3", eta=0.005),
        Model.named("relu", design="gaussian"),
        Model.named("robust", design="limit"),
        Model("max(-1, min(1, p - y))"),
        Model.named("noisy-amplitude").at(sigma=0.5),
    ],
    ids=lambda model: model.name or "huber",
)
def test_the_standard_suite_of_a_model(model):
    run = verify(model_suite(model), effort="quick", jobs=1)
    assert run.ok, [(c.id, c.verdict, c.evidence.summary) for c in run.claims if not c.as_expected]
