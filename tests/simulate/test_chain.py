import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from scipy import stats

from prtheory import AMPLITUDE, InputError, Model
from prtheory.formula import var
from prtheory.probability.confidence import dkw_radius
from prtheory.simulate import reference, results, rounds, sgd, simulate
from prtheory.simulate.compiled import engine
from prtheory.simulate.rounds import PATH_POINTS
from prtheory.simulate.single_steps import single_steps
from prtheory.simulate.state import State

N = 30_000
NOISY = Model.named("noisy-amplitude", design="gaussian", eta="1/2").at(sigma=0.7)


def literal(model, d, steps):
    rng = np.random.default_rng(1)
    signal = sgd.random_signal(d, rng)
    x = np.tile(sgd.vector_at(1.5, 0.3, signal, rng), (N, 1))
    for _ in range(steps):
        x = sgd.step(model, x, model.design.sample(rng, N, d), signal, rng.normal(size=N))
    return State.from_overlaps(model.space, sgd.overlaps_of(model, x, signal))


def compiled(model, d, steps):
    return simulate(model, d=d, runs=N, start=(2.25, 0.3), until=[], max_steps=steps).final


def plain(model, d, steps):
    rng, state = np.random.default_rng(2), State.at(2.25, 0.3).repeated(N)
    for _ in range(steps):
        state = reference.step(model, state, d, rng)
    return state


def same_law(one, other):
    pairs = ((one.values[name], other.values[name]) for name in ("s", "t", "r2"))
    gap = max(stats.ks_2samp(a, b, method="asymp").statistic for a, b in pairs)
    return gap < 2 * dkw_radius(N, 1e-10)


@pytest.mark.parametrize(
    ("model", "d"),
    [
        *((model, d) for model in (AMPLITUDE, NOISY) for d in (2, 3, 12)),
        (Model.named("erf", eta=3), 4),
        (Model.named("relu"), 5),
        (Model.from_loss("(p^2 - y^2)^2/4", eta="1/20"), 6),
    ],
    ids=lambda item: getattr(item, "name", item),
)
def test_both_chains_have_the_law_of_literal_sgd(model, d):
    truth = literal(model, d, d + 2)
    assert same_law(compiled(model, d, d + 2), truth)
    assert same_law(plain(model, d, d + 2), truth)


def test_that_comparison_would_catch_a_gaussian_shortcut():
    assert not same_law(compiled(AMPLITUDE.at(design="gaussian"), 3, 5), literal(AMPLITUDE, 3, 5))


def test_linear_convergence_is_followed_to_1e_minus_20():
    near = simulate(d=1000, runs=64, until=1e-10)
    deep = simulate(d=1000, runs=64, start=near.final, until=1e-20, seed=1)
    assert deep.finished.all() and deep.final.psi.max() <= 1e-20
    # Near the signal a step is a projection, which takes the share 1/d off Ψ on average.
    assert deep.mean().value == pytest.approx(1000 * np.log(1e10), rel=0.02)


@pytest.mark.parametrize("d", [2, 3, 300])
@pytest.mark.parametrize("start", [(0, 0), (1, 0), (1e12, 0), (1e12, -1e6), (1e-200, 0), (1e30, 0)])
def test_hostile_starts(d, start):
    assert simulate(d=d, runs=40, start=start, until=1e-12).finished.all()


def test_the_time_is_the_first_step_that_meets_the_rule():
    runs = simulate(d=50, runs=1, until="abs(s) >= 1/2")
    steps = int(runs.steps[0])
    cut = (simulate(d=50, runs=1, until=[], max_steps=k, jobs=1) for k in range(steps + 1))
    earlier = [each.final.s[0] for each in cut]
    assert np.abs(earlier[:-1]).max() < 0.5 <= abs(earlier[-1]) == abs(runs.final.s[0])
    assert simulate(d=50, runs=1, until="abs(s) >= 1/2", max_steps=steps).finished.all()
    assert simulate(d=50, runs=1, until="abs(s) >= 1/2", max_steps=steps - 1).censored.all()
    assert simulate(d=50, runs=3, start=(1, -1)).times.tolist() == [0, 0, 0]


def test_rules_see_the_step_and_the_guides():
    assert simulate(d=7, runs=2, until="3*d < k <= 100").steps.tolist() == [22, 22]
    guides = {"a": np.arange(1001.0), "b": np.full(1001, 700.0)}
    assert simulate(d=7, runs=1, until="a >= b", guides=guides, max_steps=1000).steps[0] == 700


def test_censored_runs_are_not_averaged():
    full, cut = (simulate(d=100, runs=200, max_steps=limit) for limit in (None, 1100))
    assert 0 < cut.censored.sum() == (full.steps > 1100).sum()
    assert cut.mean() is None and full.mean().low < full.steps.mean() < full.mean().high
    assert cut.quantile(0.1) == full.quantile(0.1)
    assert cut.quantile(0.9).value == np.inf


def test_quantile_intervals_cover():
    truth = np.median(simulate(d=10, runs=100_000).steps)
    intervals = [simulate(d=10, runs=20, seed=i, jobs=1).quantile(0.5, 0.8) for i in range(1, 401)]
    assert 0.75 < np.mean([low <= truth <= high for _, low, high in intervals]) < 0.98


@pytest.mark.parametrize("model", [Model.named("linear", eta=4), Model("p - sqrt(y)")])
def test_blowing_up_or_being_undefined_is_divergence(model):
    runs = simulate(model, d=20, runs=40, until=1e-9, paths=2)
    assert runs.diverged.all() and not runs.censored.any() and runs.mean() is None


def test_an_undefined_rule_is_neither_met_nor_waited_out():
    assert simulate(d=20, runs=4, until="sqrt(s - 5) >= 1").diverged.all()


@pytest.mark.parametrize("model", [AMPLITUDE, NOISY], ids=["sphere", "gaussian"])
def test_a_run_depends_on_nothing_but_the_seed_and_its_number(model, monkeypatch):
    def final(runs=150, **options):
        found = simulate(model, d=60, runs=runs, until=0.5, **options)
        return np.array([found.steps, found.final.s, found.final.t])

    expected = final(jobs=1)
    assert np.array_equal(final(runs=7), expected[:, :7])
    assert not np.array_equal(final(seed=1), expected)
    monkeypatch.setattr(rounds, "_ROUND", 20_000)
    for jobs in (1, 2, 3):
        assert np.array_equal(final(jobs=jobs), expected)


@pytest.mark.parametrize(
    "model",
    [
        AMPLITUDE,
        NOISY.with_options(batch=3),
        Model.named("erf"),
        Model.from_loss("(p1^2 + p2^2 - y^2)^2/4", eta="1/20"),
    ],
    ids=["sphere", "gaussian batches", "erf", "two vectors"],
)
def test_a_run_is_the_same_in_any_number_of_lanes(model, monkeypatch):
    def final(runs):
        found = simulate(model, d=60, runs=runs, until="Psi <= 0.3", max_steps=1001, jobs=1)
        return np.column_stack([found.steps, found.status, found.final.factor.reshape(runs, -1)])

    expected, widths, compiled = final(12), set(), engine._compiled
    monkeypatch.setattr(engine, "_LONG", 0)
    monkeypatch.setattr(engine, "_CALL", 0)
    monkeypatch.setattr(engine, "_compiled", lambda *key: widths.add(key[-1]) or compiled(*key))
    for runs in (1, 7, 12):
        assert np.array_equal(final(runs), expected[:runs])
    assert len(widths) == 3 and min(widths) == 1


def test_a_dask_cluster_gives_the_same_runs():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        remote = simulate(d=100, runs=200, scheduler=cluster.scheduler_address)
        with distributed.Client(cluster) as client:
            used = client.run(lambda: "prtheory.simulate.compiled.engine" in sys.modules)
    assert any(used.values())
    assert np.array_equal(remote.steps, simulate(d=100, runs=200, jobs=1).steps)


def test_paths_are_the_runs_themselves_in_bounded_memory():
    simulate(d=50_000, runs=5, paths=3, jobs=1)  # Compiling must not count.
    tracemalloc.start()
    told = []
    runs = simulate(d=50_000, runs=5, paths=3, jobs=1, progress=told.append)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert runs.steps.min() > 500_000 and peak < 1_000_000 and sum(told) == 5
    for i, path in enumerate(runs.paths):
        assert len(path.at) <= PATH_POINTS and (path.at[0], path.at[-1]) == (0, runs.steps[i])
        assert (path.states.s[0], path.states.s[-1]) == (0, runs.final.s[i])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"d": 1}, "dimension"),
        ({"d": 2.5}, "dimension"),
        ({"runs": 10**9}, "number of runs"),
        ({"start": (1, 2)}, "No x has"),
        ({"start": (-1, 0)}, "squared norm"),
        ({"start": State.at().repeated(3)}, "one for each run"),
        ({"start": "r2=1,s=0"}, "not a start"),
        ({"start": (np.nan, 0)}, "not a start"),
        ({"until": "Psi"}, "no stopping rule"),
        ({"max_steps": "n*d"}, "`n` has no value"),
        ({"model": "lineer"}, "linear"),
        ({"until": 0}, "above 0"),
        ({"until": var("q") <= 1}, "cannot use `q`"),
        ({"until": "s >= log(-1)"}, "not a finite number"),
        ({"max_steps": -1}, "step limit"),
        ({"guides": {"a": np.zeros(5)}, "max_steps": 5}, "too short"),
        ({"jobs": 0}, "jobs"),
        ({"seed": -1}, "seed"),
        ({"model": Model.named("noisy-amplitude")}, "sigma"),
        ({"model": AMPLITUDE.at(eta=0)}, "step size"),
        ({"model": AMPLITUDE.at(design="limit")}, "cannot be simulated"),
    ],
)
def test_bad_input(options, cause):
    with pytest.raises(InputError, match=cause):
        simulate(**{"d": 10, "runs": 2} | options)


def test_literal_sgd_stands_apart():
    others = {"llvmlite", "prtheory.symbolic"}
    code = f"import sys, prtheory.simulate.sgd; print({others} & {{*sys.modules}})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_from_a_kink_every_simulator_takes_the_derivative_from_the_right():
    """The loss is p, so the first step from the origin has the length 1/√d."""
    model, rng = Model.from_loss("max(p, 0) - max(-p, 0)"), np.random.default_rng(0)
    compiled = simulate(model, d=4, runs=3, start=(0, 0), until=[], max_steps=1, jobs=1).final.r2
    plain = reference.step(model, State.at(0, 0).repeated(3), 4, rng).r2
    literal = single_steps(model, 0, 0, 4, 3, rng)["alpha"] / 4
    assert np.allclose([compiled, plain, literal], 1 / 4)


@pytest.mark.parametrize("n", [1, 2, 37, 10**6])
@pytest.mark.parametrize("q", [1e-9, 0.1, 0.5, 0.999])
def test_the_order_statistics_are_placed_by_the_binomial_law(n, q):
    wanted = stats.binom.cdf(np.arange(n + 1), n, q)
    np.testing.assert_allclose(results._binomial_cdf(n, q), wanted, rtol=1e-6, atol=1e-100)
