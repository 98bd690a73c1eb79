import copy
import json
import subprocess
import sys
from pathlib import Path

import pytest

from prtheory.certify import prove, recheck
from prtheory.certify.region import as_problem

STORED = sorted((Path(__file__).parents[1] / "data" / "format-1").glob("certificate-*.json"))


@pytest.fixture(scope="module")
def jordan():
    return prove("sin(x) >= 2*x/pi", on={"x": (0, "pi/2")}).certificate


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_certificates_of_format_1_still_pass(path):
    assert recheck(path)


def test_the_stored_certificates_use_every_rule():
    from prtheory.certify.kernel.rules import RULES

    used = {step[0] for path in STORED for step in json.loads(path.read_text())["proof"]}
    assert used == set(RULES)


def test_no_step_can_be_dropped_or_added(jordan):
    steps = jordan["proof"]
    for i in range(len(steps)):
        assert not recheck({**jordan, "proof": steps[:i] + steps[i + 1 :]})
    assert not recheck({**jordan, "proof": [*steps, ["enclose"]]})


@pytest.mark.parametrize(
    ("key", "other"),
    [
        ("inequalities", ["sin(x) > 2*x/pi"]),
        ("inequalities", ["sin(x) >= 2*x/pi + 1e-30"]),
        ("inequalities", []),
        ("on", [["x", "0", "pi/2 + 1e-30"]]),
        ("on", [["x", "1", "0"]]),
        ("given", ["x > 5"]),
    ],
)
def test_the_proof_fits_no_other_claim(jordan, key, other):
    changed = copy.deepcopy(jordan)
    changed["problem"][key] = other
    assert not recheck(changed)


def test_a_valid_certificate_of_another_claim_is_rejected(jordan):
    assert "another claim" in recheck(jordan, as_problem("sin(x) >= 0", {"x": (0, 1)})).reason


@pytest.mark.parametrize(
    "damage", [None, 7, [], [[]], [["split"]], [["mean", [9, "1"]]], "enclose"]
)
@pytest.mark.parametrize("key", ["format", "problem", "point", "proof"])
def test_damage_is_a_rejection_and_no_crash(jordan, key, damage):
    assert not recheck({**jordan, key: damage})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_again(jordan, tmp_path, encoding):
    path = tmp_path / "proof.json"
    path.write_text(json.dumps(jordan, indent=2), encoding=encoding, newline="\r\n")
    assert recheck(path)


def test_the_checker_runs_without_the_search_and_sympy():
    code = (
        "import sys; from prtheory.certify import recheck; assert recheck(sys.argv[1]);"
        "assert not {'sympy', 'prtheory.certify.search.strategy'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code, STORED[0]]).returncode == 0


def test_a_stored_file_of_several_certificates_opens():
    found = recheck(Path(__file__).parents[1] / "data" / "several-1" / "certificates.json")
    assert found.claim == "1 <= 1; 1/2 - sqrt(2)*r/sqrt(pi) <= 1 for 0 <= r <= 1, r > 0"
