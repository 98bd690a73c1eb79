"""The drift of complex phase retrieval, and other inequalities with Gauss's function."""

import mpmath as mp
import pytest

from prtheory.certify import bound, prove, recheck, value
from prtheory.certify.values import Undefined

B = "((3*pi/8)*(s/r)*hyp2f1(-1/2, 1/2, 2, s^2/r^2) - s)"
SPHERE = {"on": {"r": (1, 1), "s": (0, 1)}}
CONE = {"on": {"r": ("1/2", "inf"), "s": (0, "inf")}, "given": ["s <= r"]}
SHELL = {"on": {"r": (0.95, 1.05), "s": (0, 0.7)}}
UNIT = {"on": {"x": (0, 1)}}


@pytest.mark.parametrize(
    ("true", "false", "region"),
    [
        (f"{B} >= 0", f"{B} >= s/10^9", SPHERE),
        (f"{B} <= (3*pi/8 - 1)*s", f"{B} <= (3*pi/8 - 1 - 1e-9)*s", SPHERE),
        (f"{B} <= (3*pi/4 - 1)*s", f"{B} <= (3*pi/4 - 1 - 1e-6)*s", CONE),
        (f"{B} >= s/20", f"{B} >= s/17", SHELL),
        (f"{B} <= s*(1 - s^2)/4", f"{B} <= s*(1 - s^2)/4.0001", SPHERE),
        ("hyp2f1(-1/2, 1/2, 1, x) >= 2/pi", "hyp2f1(-1/2, 1/2, 1, x) > 2/pi", UNIT),
        ("hyp2f1(-2, 1, 1/2, x/1.1) >= -1/2", "hyp2f1(-2, 1, 1/2, x/1.1) > -1/2", UNIT),
    ],
)
def test_a_tight_claim_is_proved_and_its_neighbour_refuted(true, false, region):
    assert prove(false, **region).verdict == "refuted"
    assert recheck(prove(true, **region).certificate)


def test_the_greatest_drift_is_enclosed_to_eight_digits():
    def drift(s):
        return 3 * mp.pi / 8 * s * mp.hyp2f1(-0.5, 0.5, 2, s * s) - s

    found = bound(B, **SPHERE, digits=8)
    greatest = drift(mp.findroot(lambda s: mp.diff(drift, s), 0.6))
    assert found.sharp and (found.min.low, found.min.high) == ("0", "0")
    assert float(found.max.low) <= greatest <= float(found.max.high) < greatest + 2e-9


def test_values_at_both_ends_are_exact():
    assert value(B, {"r": 1, "s": 1}) == value(B, {"r": 1, "s": 0}) == 0
    assert value(B, {"r": "0.3", "s": "0.3"}) == 0.7


def test_a_pole_at_one_is_undefined_and_can_be_left_out():
    claim = "hyp2f1(1/2, 1/2, 1, x) >= 1 + x/4"
    found = prove(claim, **UNIT)
    assert (found.verdict, str(found.witness["x"])) == ("undefined", "1")
    assert prove(claim, **UNIT, given=["x < 1"])
    with pytest.raises(Undefined, match="hyp2f1"):
        value("hyp2f1(1/2, 1/2, 1, 1)")
