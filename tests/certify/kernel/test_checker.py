import pytest

from prtheory.certify.kernel.checker import check
from prtheory.certify.kernel.goal import Invalid
from tests.certify.kernel.spelling import problem

ENCLOSE, KNOWN = ["enclose"], ["known"]
#: The goals are that the root is defined, and then the claim, whose halves need different rules.
VALID = {
    "format": "prtheory-certificate/1",
    "problem": problem("sqrt(x)*abs(y) >= sqrt(x)*y", "x=0:1 y=-1:1", ["y > -1"]),
    "point": {"x": 1, "y": "1/2"},
    "proof": [ENCLOSE, ["split", "y", "0"], ENCLOSE, KNOWN],
}


def test_the_checker_returns_what_was_proved():
    assert check(VALID).to_data() == VALID["problem"]


@pytest.mark.parametrize(
    ("key", "other", "cause"),
    [
        ("format", "prtheory-certificate/2", "its format is not"),
        ("problem", {"inequalities": [], "on": [], "given": []}, "claims nothing"),
        ("problem", problem("x >= (", "x=0:1"), "a formula in it is bad"),
        ("point", {"x": "2", "y": "0"}, "not empty"),
        ("point", {"x": "1", "y": "-1"}, "not empty"),
        ("proof", [*VALID["proof"], KNOWN], "step 5 comes after the end"),
        ("proof", VALID["proof"][:-1], "goals still open"),
        ("proof", [*VALID["proof"][:2], KNOWN, ENCLOSE], r"step 4 \(enclose\) fails: the lower"),
        ("proof", [["widen", "x"], ["precision", 1]], r"step 2 \(precision\) fails"),
        ("proof", [["outside", 5]], "damaged .IndexError"),
        ("proof", 7, "damaged .TypeError"),
        ("proof", [["mean", [0]]], "damaged .ValueError"),
        ("point", [], "damaged .AttributeError"),
    ],
)
def test_a_rejection_names_its_cause(key, other, cause):
    with pytest.raises(Invalid, match=cause):
        check({**VALID, key: other})


def test_a_formula_with_no_derivative_in_the_language_is_rejected():
    claim = {"problem": problem("Gamma(x) >= 0", "x=1:2"), "point": {"x": "1"}}
    with pytest.raises(Invalid, match="a formula in it is bad"):
        check({**VALID, **claim, "proof": [ENCLOSE, ["mean"]]})
