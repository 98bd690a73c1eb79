"""The numbers that `guarantee` prints, against their formulas and against simulation."""

import json
from dataclasses import replace
from math import ceil, log

import numpy as np
import pytest

from prtheory import InputError, Model
from prtheory.claims import load_suite
from prtheory.guarantee import THEOREMS, guarantee
from prtheory.lyapunov import recheck_theorem
from prtheory.simulate.chain import simulate


def test_the_steps_are_the_sum_of_their_costs():
    found = guarantee(1000, error=1e-9, failure=0.01)
    C1, C2, C3, C4 = found.costs
    assert found.steps == ceil(1000 * (C1 * log(1000) + C2 * log(100) + C3 * log(1e9) + C4))
    assert found.least_expected_steps < found.expected_steps_to_basin < found.steps


def test_the_leading_constant_is_held_from_both_sides():
    truth = 1 / (2 * (4 / np.pi - 1))
    assert 1.75 <= THEOREMS["lower"].lower.leading < truth < THEOREMS["sharp"].mean.leading <= 1.84
    assert 1 < THEOREMS["complex"].mean.leading / 2.807 <= 1.05


@pytest.mark.parametrize(
    ("d", "claims"),
    [
        (99, ("every-d", "tails-small-d")),
        (100, ("sharp", "tails-100")),
        (1000, ("tight", "tails", "lower")),
        (10**60, ("sharp", "tails", "lower")),
    ],
)
def test_it_uses_the_best_stored_theorems_and_names_them_all(d, claims):
    found = guarantee(d)
    assert found.claims == tuple(f"theorem.{name}" for name in claims)
    assert set(found.claims) <= {claim.id for claim in load_suite().claims}
    assert f"prtheory verify {' '.join(found.claims)}" in str(found)
    assert found.theorem.uncertified() is None


def test_a_large_start_costs_its_logarithm():
    near, far = (guarantee(1000, r0=r0) for r0 in (10**3, 10**6))
    for field in ("steps", "expected_steps_to_basin"):
        assert 1 <= (getattr(far, field) - getattr(near, field)) / (1000 * log(1e6)) < 1.2
    assert far.least_expected_steps is None
    assert "No lower bound is proved" in guarantee(1000, r0=10, lower=True).statement


@pytest.mark.parametrize("d", [2, 5, 100])
def test_runs_meet_the_guarantee(d):
    found = guarantee(d, r0=1000, error=1e-9)
    runs = simulate(d=d, runs=200, start=(10**6, 0), until=[], max_steps=found.steps, jobs=1)
    assert np.all(runs.final.psi <= 1e-9)


@pytest.mark.parametrize("complex", [False, True])
def test_the_simulated_times_lie_between_the_bounds_and_near_them(complex):
    model = Model.named("amplitude", complex=complex)
    found = guarantee(1000, model=model)
    mean = simulate(model, d=1000, runs=400, jobs=1).times.mean()
    assert (found.least_expected_steps or 0) < mean < found.expected_steps_to_basin < 2 * mean
    quantile = np.quantile(simulate(model, d=1000, runs=400, until=1e-6, jobs=1).times, 0.95)
    assert quantile < found.steps < 2.2 * quantile


@pytest.mark.parametrize(
    "arguments",
    [
        {"dim": 1},
        {"failure": 1},
        {"failure": 0},
        {"error": 0},
        {"r0": -1},
        {"r0": "x"},
        {"r0": "1:2:3"},
        {"until": "pi"},
    ],
)
def test_no_number_outside_the_proved_range(arguments):
    with pytest.raises(InputError):
        guarantee(**{"dim": 100, **arguments})


def test_from_a_loss_to_a_file_and_back(cli, tmp_path):
    arguments = "--loss", "(p - y)^2/2", "--at", "eta=1/2", "--dim", "1e4", "--save", "t.json"
    done = cli("guarantee", *arguments, "--latex", "t.tex", "--json")
    found = json.loads(done.stdout)
    assert (done.returncode, found["verdict"], found["leading_constant"]) == (0, "proved", 0)
    assert found["steps"] > found["expected_steps_to_basin"] > 10**4 * log(2 / 0.2) / 0.75
    assert recheck_theorem(tmp_path / "t.json").claim == found["theorem"]
    assert (tmp_path / "t.tex").exists()


def test_extreme_values_get_a_theorem_from_the_search():
    found = guarantee(10**50, model="linear", r0="1e30", error="1e-300", failure="1e-200")
    assert found.steps > found.expected_steps_to_basin > 10**50 * log(1e60)


def test_a_bounded_gradient_pays_a_power_of_its_start():
    model = Model.from_loss("abs(p - y)", eta="1/4")
    found = guarantee(1000, model=model, r0=50)
    runs = simulate(model, d=1000, runs=20, start=(2500, -50), max_steps=10**7, jobs=1)
    assert 200_000 < runs.times.mean() < found.expected_steps_to_basin
    assert found.theorem.mean.burn_in is None and found.theorem.mean.start < 50


def test_past_the_threshold_there_is_no_theorem(cli, tmp_path):
    done = cli("guarantee", "--at", "eta=1.7", "--dim", "1000", "--save", "t.json", "--json")
    found = json.loads(done.stdout)
    assert done.returncode == 3 and "equator attracts" in found["statement"]
    assert found["steps"] is found["expected_steps_to_basin"] is found["leading_constant"] is None
    assert not (tmp_path / "t.json").exists()


def test_a_start_that_never_moves_refutes_the_theorem(cli):
    done = cli("guarantee", "intensity", "--at", "eta=1/20", "--dim", "1000", "--r0", "0")
    assert done.returncode == 1 and "stays there" in done.stdout


@pytest.mark.parametrize(
    ("model", "options", "says"),
    [
        (
            Model.named("noisy-amplitude", eta="1/2").at(sigma="0.3"),
            {"until": "0.01"},
            "above 0.03",
        ),
        (Model.named("intensity", eta="1/20"), {"r0": 4}, "can diverge"),
        (Model.named("intensity", eta="1/20"), {"r0": "1e200"}, "can diverge"),
        (Model.from_loss("(p - y)^4/4", eta="1/50"), {}, "steps are too large"),
        (Model.named("erf"), {}, "--design gaussian"),
        (Model.named("amplitude", spherical=True), {}, "no projection"),
        (Model.named("amplitude", eta="1/2"), {"timeout": 0.01}, "time ran out"),
    ],
)
def test_a_failure_says_why(model, options, says):
    found = guarantee(1000, model=model, **options)
    assert found.verdict == "unknown" and not found and says in found.statement


def test_a_model_that_can_diverge_gets_a_ball_and_the_chance_of_leaving_it():
    model, news = Model.named("intensity", eta="1/20"), []
    found = guarantee(1000, model=model, r0="0.01:1.2", progress=news.append)
    assert 1 < found.leading_constant / 5.179 <= 1.05
    assert found.ball > 1.2 and found.chance_of_leaving < 1e-4 and found.steps is None
    assert "0.01 ≤ ‖x₀‖ ≤ 1.2" in found.statement and any("proved" in each for each in news)
    runs = simulate(model, d=1000, runs=50, start=(1e-4, 0), max_steps=10**7, jobs=1)
    assert runs.times.mean() < found.expected_steps_to_basin


def drawn_model(seed):
    rng = np.random.default_rng(seed)

    def number(low, high):
        return f"{rng.uniform(low, high):.2f}"

    gradient = [
        f"p - sign(p)*(abs(y) + {number(0, 0.4)}*z)",
        f"p - {number(0.9, 1.1)}*y + {number(0, 0.4)}*z",
        f"(max(p, {number(0.1, 0.5)}*p) - max(y, {number(0.1, 0.3)}*y))",
        f"p - y + {number(0, 0.5)}*(abs(p) - abs(y))",
    ][seed % 4]
    design, decay = rng.choice(["sphere", "gaussian"]), rng.choice(["0", "0", "0.02"])
    return Model(gradient, eta=number(0.3, 1), design=str(design), decay=str(decay))


def contradictions(model, found, d):
    """What runs from hostile starts say against a guarantee from the ball of radius 1."""
    for start in [(1, 0), (0, 0), (1, -1), (0.25, 0.01)]:
        limit = 30 * found.expected_steps_to_basin
        runs = simulate(
            model, d=d, runs=100, start=start, until=found.level, max_steps=limit, jobs=1
        )
        if not runs.times.mean() - 0.5 * runs.times.std() <= found.expected_steps_to_basin:
            yield f"the mean from {start}"
        if found.steps:
            runs = simulate(
                model, d=d, runs=100, start=start, until=[], max_steps=found.steps, jobs=1
            )
            if np.mean(runs.final.psi > 1e-6) > 0.2:
                yield f"the tails from {start}"


@pytest.mark.parametrize("seed", range(4))
def test_no_theorem_for_a_drawn_model_is_contradicted_by_simulation(seed):
    model = drawn_model(seed)
    found = guarantee(1000, model=model, timeout=None)
    assert found, found.statement
    assert not list(contradictions(model, found, 1000))


def test_the_simulation_would_contradict_a_false_theorem():
    found = guarantee(1000)
    false = replace(found, expected_steps_to_basin=12_000, steps=26_000)
    assert {"the mean from (1, 0)", "the tails from (1, 0)"} <= {
        *contradictions(found.theorem.model, false, 1000)
    }
