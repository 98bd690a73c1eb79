from fractions import Fraction

from prtheory.claims.cases.case import Case
from tests.differential import cases
from tests.differential.case_verdicts import tally


def test_the_oracle_on_two_coins():
    coin = [(Fraction(-1), 1), (Fraction(1), 1)]
    where = {"S": ("+", "X", "Y"), "q": ("mean", ("*", "S", "X"))}
    assert cases.truth(where, {"X": coin, "Y": coin}) == 1


def test_verdicts_agree_with_the_enumerated_joint_law():
    counts, failures = tally(range(60))
    assert not failures
    assert all(counts[kind, "right"] >= 15 for kind in ("AtCases", "Property", "Simulated"))


def test_the_comparison_finds_a_formula_that_is_reduced_to_its_own_law(monkeypatch):
    def reduced(case, name):
        compute(case, name)
        if name not in case.known:
            case.chosen = {**case.chosen, name: case[name]}
            compute(case, name)

    compute = Case._compute
    monkeypatch.setattr(Case, "_compute", reduced)
    counts, _ = tally(seed for seed in range(20) if seed % 4 != 3)
    assert counts["AtCases", "false"] and counts["Property", "false"]
