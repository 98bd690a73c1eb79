import itertools
import os
import pickle
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pytest
from flint import ctx
from mpmath import mp

from prtheory import InputError, Model, workers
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
from prtheory.claims.fields import substitute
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


def test_a_mutant_that_errs_is_neither_refuted_nor_said_to_survive():
    run = verify(Suite("s", [bound(mutant=1 / (x - x))]), jobs=1)
    assert (run["bound"].verdict, run.ok) == ("mutant error", False)


def never_returns(*_):
    """One call, which no signal handler and no other thread can interrupt."""
    return sum(itertools.repeat(0))


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_check_that_hangs_is_stopped_and_the_rest_go_on(jobs):
    claims = [
        Claim("hangs", **acting(never_returns)),
        Claim("mutant-hangs", **acting(lambda context: "#" in context.key and never_returns())),
        Claim("fine", **acting(lambda _: 0)),
    ]
    run = verify(Suite("s", claims), jobs=jobs, check_timeout=1)
    assert [c.verdict for c in run.claims] == ["inconclusive", "mutant inconclusive", "tested"]
    assert "out of time at 1 s" in run["hangs"].evidence.summary
    assert "out of time at 1 s" in run["mutant-hangs"].mutants.results[0].summary
    assert run["hangs"].scope == "x"


def test_a_claim_that_cannot_be_pickled_is_checked():
    lock = threading.Lock()
    suite = Suite("s", [Claim("locked", **acting(lambda _: lock.locked())), bound()])
    assert verify(suite, jobs=2).ok


def test_a_claim_with_a_reentrant_lock_stays_on_the_same_worker():
    lock = threading.RLock()
    actions = {"plain": lambda _: os.getpid(), "locked": lambda _: lock.acquire() and os.getpid()}
    suite = Suite("s", [Claim(id, **acting(action)) for id, action in actions.items()])
    plain, locked = verify(suite, jobs=1).claims
    assert plain.evidence.summary == locked.evidence.summary != str(os.getpid())


def test_each_claim_of_the_paper_can_travel_to_a_worker():
    for claim in load_suite().claims:
        assert pickle.loads(workers.pickled(claim)).id == claim.id


def test_the_end_of_a_runs_time_keeps_what_was_done(monkeypatch):
    def use_up_the_time(_):
        monkeypatch.setattr(workers, "monotonic", lambda: time.monotonic() + 1000)

    actions = {"first": lambda _: 0, "hangs": never_returns, "last": lambda _: 0}
    suite = Suite("s", [Claim(id, **acting(action)) for id, action in actions.items()])
    first, *rest = verify(suite, jobs=1, timeout=900, progress=use_up_the_time).claims
    assert first.as_expected
    assert all("run's time limit" in claim.evidence.summary for claim in rest)


@pytest.mark.parametrize("option", ["timeout", "check_timeout"])
@pytest.mark.parametrize("seconds", [0, -1, float("nan")])
def test_a_limit_that_leaves_no_time_is_refused(option, seconds):
    with pytest.raises(InputError, match="no time"):
        verify(Suite("s", [bound()]), **{option: seconds})


def test_no_check_inherits_the_precision_of_another():
    def change(_):
        found = ctx.prec, mp.prec
        ctx.prec = mp.prec = 7
        return found

    run = verify(Suite("s", [Claim(id, **acting(change)) for id in "ab"]), jobs=1)
    assert {claim.evidence.summary for claim in run.claims} == {str((ctx.prec, mp.prec))}


def keeps_precision(context):
    bits = 100 + len(context.key)
    with ctx.workprec(bits), mp.workprec(bits):
        time.sleep(0.2)
        assert ctx.prec == mp.prec == bits
    return bits


def fussy_suite():
    return Suite("s", [Claim("a" * 3 * n, **acting(keeps_precision)) for n in (1, 2, 3)])


def test_threads_may_verify_at_once():
    with ThreadPoolExecutor(2) as pool:
        runs = pool.map(lambda id: verify(fussy_suite(), id, jobs=1), ["aaa", "aaaaaa"])
        assert [run.ok for run in runs] == [True, True]


@pytest.mark.parametrize(
    ("crash", "jobs"),
    [
        (lambda _: 1 / 0, 1),
        (lambda _: exit(3), 1),
        (lambda _: os._exit(1), 1),
        (lambda _: os._exit(0), 2),
    ],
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


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ('{"claims": 7, "format": "prtheory-run/2"}', "prtheory-run/2. Upgrade"),
        ('{"format": "prtheory-certificate/1"}', "Give a run record"),
        ('{"format": "prtheory-run/1"}', "not a readable"),
        ("[]", "not a readable"),
    ],
)
def test_a_records_format_is_read_before_the_rest(tmp_path, text, says):
    (tmp_path / "run.json").write_text(text)
    with pytest.raises(InputError, match=says):
        Run.load(tmp_path / "run.json")


def test_the_paper_leaves_two_results_unchecked_and_cites_four():
    unchecked = [claim for claim in load_suite().claims if claim.expected == "unchecked"]
    assert [claim.id for claim in unchecked if not claim.statement.cited] == [
        "dominance.lost",
        "small-ball.recursion",
    ]
    assert sum(claim.statement.cited for claim in unchecked) == 4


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


def test_on_dask_threads_share_no_precision_and_a_claim_harms_only_itself():
    distributed = pytest.importorskip("distributed")
    fussy = fussy_suite()
    bad = [
        Claim("dies", **acting(lambda _: os._exit(1))),
        Claim("hangs", **acting(never_returns)),
    ]
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        suite = Suite("s", [*fussy.claims, *bad])
        run = verify(suite, scheduler=cluster.scheduler_address, check_timeout=2)
    assert run.claims[:3] == verify(fussy, jobs=1).claims
    assert [claim.verdict for claim in run.claims[2:]] == ["tested", "error", "inconclusive"]
