"""Certificates of false claims, each aimed at one weak spot of the kernel."""

import pytest

from prtheory.certify import prove, recheck
from prtheory.certify.kernel.checker import FORMAT
from prtheory.certify.kernel.goal import Invalid
from prtheory.certify.kernel.normal import NormalForm
from prtheory.formula import formula

ENCLOSE, KNOWN = ["enclose"], ["known"]


def certificate(claim, on, proof):
    """A certificate whose point is the low corner of the box."""
    return {
        "format": FORMAT,
        "problem": {"inequalities": [claim], "on": on, "given": []},
        "point": {name: low for name, low, _ in on},
        "proof": proof,
    }


def test_zero_to_the_power_zero_is_not_a_limit():
    # The left side is 1/e throughout. Its base and its exponent both tend to 0.
    domain = [ENCLOSE, ENCLOSE, KNOWN]
    slope_is_defined = [KNOWN, KNOWN, ENCLOSE]
    slope_is_zero = [["cases", "exp(-x)"], KNOWN, ["empty", 1], KNOWN]
    proof = [*domain, ["anchor", "x", "inf", []], *domain, *slope_is_defined, ENCLOSE]
    proof += slope_is_zero
    assert not recheck(certificate("exp(-x)^(1/x) >= 0.9", [["x", "1", "inf"]], proof))


def test_a_variable_with_no_name_cannot_send_numbers_to_infinity():
    proof = [["anchor", "", "inf", []], ENCLOSE, ENCLOSE, ENCLOSE]
    on = [["x", "-1", "1"], ["", "0", "inf"]]
    assert not recheck(certificate("sqrt(x/2) >= 0", on, proof))


@pytest.mark.parametrize("name", ["pi", "2*y", "y and x >= -1"])
def test_a_range_belongs_to_a_variable(name):
    assert not recheck(certificate("x >= 0", [["x", "0", "1"], [name, "0", "1"]], [ENCLOSE]))


@pytest.mark.parametrize("step", [KNOWN, ["mean"], ["taylor", 2]])
def test_a_huge_whole_exponent_is_rejected_without_a_crash(step):
    on = [["x", "0", "1"], ["y", "1e900", "1e900"]]
    assert not recheck(certificate("x^y >= 1", on, [step]))


def test_a_huge_whole_exponent_does_not_stop_the_search():
    assert prove("x^y >= x/2 - 1", on={"x": "0:1", "y": "1e900"}, boxes=500)


def test_the_normal_form_gives_up_when_its_relations_multiply_the_terms():
    with pytest.raises(Invalid, match="too large"):
        NormalForm()(formula("cos(23x + 23y + 23z + 2w)"))


@pytest.mark.parametrize(
    ("claim", "at", "valid"),
    [
        ("x^2 + y^2 + x*y >= 0", "0", True),
        ("x^2 + y^2 + 3*x*y >= 0", "0", False),  # convex in each variable, but a saddle
        ("x^2 + y^2 - 2*x^4 >= 0", "0", False),  # convex only near the point
        ("x^2 + y^2 - abs(x) >= 0", "0", False),  # convex on each side of a kink
        ("x^2 + y^2 + x/1000 >= 0", "0", False),  # the tangent plane is not level
        ("x^2 + y^2 > 0", "0", False),
        ("(y - 3)^2 >= (x - 3)^2*(20 + 10*x)", "3", False),  # the point is outside
    ],
)
def test_convexity_gives_only_the_tangent_plane(claim, at, valid):
    on = [["x", "-1", "1"], ["y", "-1", "1"]]
    assert bool(recheck(certificate(claim, on, [["convex", {"x": at, "y": at}], KNOWN]))) == valid


@pytest.mark.parametrize(
    ("claim", "step", "valid"),
    [
        ("x + 3 >= 1/2", ["powers", 2], True),
        ("x - 4 >= 1/2", ["powers", 2], False),
        ("x + 2 >= 9", ["powers", 0], False),
        ("x + 2 >= 9", ["powers", -1], False),
        ("x + 2 >= 0", ["below", "1/2", "1"], True),
        ("x - 2 >= 0", ["below", "-9", "1"], False),
        ("x + 1 > 0", ["below", "0", "1"], False),
        ("x - 2 >= 0", ["below", "1", "sqrt(-9 - x^2)"], False),
    ],
)
def test_comparisons_need_their_signs(claim, step, valid):
    proofs = ([step, *[ENCLOSE] * n] for n in range(6))
    assert any(recheck(certificate(claim, [["x", "-1", "1"]], proof)) for proof in proofs) == valid
