"""A stored certificate saves the search, and proves nothing but the statement that it is for."""

import json
from dataclasses import replace

import pytest

from prtheory import InputError
from prtheory.calculus.prover import Attempt
from prtheory.certify.certificate import SEVERAL, save_certificates
from prtheory.certify.region import as_problem
from prtheory.claims import Claim, Context, ForEveryLaw, Inequality, Suite, inequality, verify
from prtheory.claims.running.checking import SEARCHED_ANEW
from prtheory.report.certificates import labelled


def jordan(slope="2/pi", top="pi/2"):
    return Inequality(f"sin(x) >= {slope}*x", on={"x": (0, top)})


def cantelli(bound="1/5", square="= 1"):
    given = ["E[X] = 0", f"E[X^2] {square}"]
    return ForEveryLaw(f"P(X >= 2) <= {bound}", law={"X": "-inf:inf"}, given=given)


def checked(statement, *stored):
    return statement.check(Context("quick", stored=stored))


def certificate_of(statement):
    [certificate] = checked(statement).certificates
    return certificate


@pytest.mark.parametrize("statement", [jordan(), cantelli()])
def test_no_search_is_made(statement, monkeypatch):
    searched = checked(statement)
    monkeypatch.delattr(inequality, "prove")
    monkeypatch.delattr(Attempt, "_proof")
    assert checked(statement, *searched.certificates) == searched


@pytest.mark.parametrize(
    "true, false",
    [
        (jordan(), jordan(slope="0.64")),
        (jordan(), jordan(top="1.6")),
        (cantelli(), cantelli(bound="0.199")),
        (cantelli(), cantelli(square="= 1.01")),
    ],
)
def test_a_certificate_does_not_carry_over_to_a_false_neighbour(true, false):
    certificate = certificate_of(true)
    assert checked(false, certificate).outcome == "refuted"
    if isinstance(false, Inequality):
        label = {"problem": as_problem(false.claim, false.on, false.given).to_data()}
    else:
        label = {"lemma": false.lemma.to_data()}
    assert checked(false, certificate | label).outcome == "refuted"


@pytest.mark.parametrize("statement", [jordan(), cantelli()])
def test_a_damaged_certificate_is_not_used(statement):
    whole = certificate_of(statement)
    assert checked(statement, whole | {"proof": whole["proof"][:-1]}).certificates == [whole]


def test_a_file_of_several_certificates_is_not_taken_for_one():
    whole = certificate_of(jordan())
    several = {"format": SEVERAL, "problem": whole["problem"], "certificates": [whole]}
    assert checked(jordan(), several).certificates == [whole]


def test_the_report_shows_what_was_checked_and_no_stray_field():
    stray = certificate_of(jordan()) | {"lemma": cantelli(bound="0").lemma.to_data()}
    claim = Claim("a", statement=jordan(), mutants=[{"claim": "sin(x) >= x"}], certificates=[stray])
    result = verify(Suite("s", [claim]), effort="quick", jobs=1)["a"]
    assert result.evidence.certificates == [stray]
    assert labelled(result)[0].claims == stray["problem"]["inequalities"]


def test_a_suite_reads_a_folder_and_tells_of_a_new_search(tmp_path):
    claims = [
        Claim(id, statement=jordan(slope), mutants=[{"claim": "sin(x) >= x"}])
        for id, slope in (("same", "2/pi"), ("changed", "1/2"), ("new", "1/3"))
    ]
    for id in ("same", "changed"):
        save_certificates([certificate_of(jordan())], tmp_path / f"{id}.1.json")
    run = verify(Suite("s", claims).with_certificates(tmp_path), effort="quick", jobs=1)
    assert run.ok
    assert [c.id for c in run.claims if SEARCHED_ANEW in c.evidence.summary] == ["changed"]


def test_a_bad_folder_is_named(tmp_path):
    suite = Suite("s", [Claim("a", statement=jordan(), mutants=[{"claim": "sin(x) >= x"}])])
    with pytest.raises(InputError, match="There is no folder"):
        suite.with_certificates(tmp_path / "absent")
    with pytest.raises(InputError, match="use with_certificates"):
        replace(suite["a"], certificates=["a.1.json"])
    (tmp_path / "a.1.json").write_text(json.dumps([1]))
    with pytest.raises(InputError, match=r"a\.1\.json is no certificate"):
        suite.with_certificates(tmp_path)
