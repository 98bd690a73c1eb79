"""The second opinions where their nodes can miss something: a thin wedge, or a rare batch."""

from fractions import Fraction
from itertools import pairwise
from math import comb

import mpmath as mp
import pytest

from prtheory import InputError, Model
from prtheory.claims import ByQuadrature, BySGD, Context, Expectation
from prtheory.claims.at_points import integrated

BOTH = [ByQuadrature, BySGD]
PAIR = Model.from_loss("(p1 + p2 - y1)^2/2", design="gaussian")


def check(kind, model, quantity, mean, at, **options):
    return kind(Expectation(model, {quantity: mean}), [at], **options).check(Context("quick"))


def chance_of_a_step_back(batch):
    """For g = p − y at (1, 1/2), β is 3X − X′ times a constant, with independent χ² variables."""
    n = batch - 1
    return Fraction(sum(comb(n, k) * 3 ** (n - k) for k in range(batch // 2, n + 1)), 4**n)


@pytest.mark.parametrize("batch", [16, 40, 48, 64])
def test_batches_that_all_agree_do_not_make_a_mean_exact(batch):
    model, at = Model("p - y", design="gaussian", batch=batch), (1, "1/2", 10)
    chance = chance_of_a_step_back(batch)
    for quantity, mean in {"sign(beta)": 1 - 2 * chance, "(1 - sign(beta))/2": chance}.items():
        (found,) = integrated(model, [quantity], at)
        assert abs(found.value - mean) < found.error
        assert check(BySGD, model, quantity, mean, at)
        assert check(ByQuadrature, model, quantity, mean, at).outcome != "refuted"
    assert not check(ByQuadrature, model, "sign(beta)", 1, at)


@pytest.mark.parametrize("scale", [1, 10**6])
@pytest.mark.parametrize("batch", [2, 4, 32])
def test_a_gradient_that_is_nearly_always_0_keeps_its_drift(batch, scale):
    model = Model.from_loss(f"{scale}*max(abs(p - y) - 1/2, 0)", design="gaussian", batch=batch)
    # At s = 0.995, p − y has the deviation 1/10, so the edge is five deviations out.
    chance, push, d = mp.erfc(5 / mp.sqrt(2)), 2 * mp.npdf(5), 10
    square = (chance * d + 5 * push + (batch - 1) * push**2) / (d * batch)
    alpha = f"{float(-scale * push / 10 + scale**2 * square):.15f}"
    expected = "holds" if scale == 1 else "inconclusive"
    assert check(BySGD, model, "alpha", alpha, (1, "0.995", d)).outcome == expected


@pytest.mark.parametrize("angle", ["1/10^6", "1/10^7"])
@pytest.mark.parametrize("kind", BOTH)
def test_a_wedge_between_random_nodes_refutes_nothing(kind, angle):
    at, wedge = {"s11": f"cos({angle})", "d": 6}, "(1 - sign(p1)*sign(y1))/2"
    assert check(kind, PAIR, wedge, f"({angle})/pi", at).outcome != "refuted"


def test_large_values_that_only_sgd_meets_leave_no_interval():
    at = {"s11": "cos(1/10^5)", "d": 4}
    wedge = "10^6*(1 - sign(p1)*sign(y1))"
    assert integrated(PAIR, [wedge], at)[0].size == 0
    evidence = check(BySGD, PAIR, wedge, 0, at, work=(4 * 10**7,) * 3)
    assert (evidence.outcome, "rare event" in evidence.summary) == ("inconclusive", True)


def test_a_doubt_at_one_point_does_not_hide_a_fault_at_the_next():
    claim = Expectation(PAIR, {"(1 - sign(p1)*sign(y1))/2": "1/10"})
    points = [{"s11": 1, "d": 6}, {"s11": 0, "d": 6}]
    for kind in BOTH:
        assert kind(claim, points[:1]).check(Context("quick")).outcome == "inconclusive"
        assert kind(claim, points).check(Context("quick")).outcome == "refuted"


def drift_of_the_sign(r, s):
    """For g = sign(p³ − y²p), which is constant between the lines p = 0 and p = ±y."""
    with mp.workdps(30):
        s, t = mp.mpf(s), mp.sqrt(mp.mpf(r) ** 2 - mp.mpf(s) ** 2)
        ends = [-mp.pi / 2, *(mp.atan((m - s) / t) for m in (-1, 0, 1)), mp.pi / 2]
        arcs = [mp.sin(b) - mp.sin(a) for a, b in pairwise(ends)]
        return mp.nstr((arcs[0] - arcs[1] + arcs[2] - arcs[3]) / mp.sqrt(2 * mp.pi), 20)


@pytest.mark.parametrize("gradient", ["sign((p^2 - y^2)*p)", "sign(p^3 - y^2*p)"])
@pytest.mark.parametrize(
    ("r", "s"), [("0.1", "0.09999"), ("0.1", "0.0999"), ("0.001", "0.0005"), ("1000", "500")]
)
def test_three_jumps_close_together_are_all_found(gradient, r, s):
    model, mean = Model(gradient, design="gaussian"), drift_of_the_sign(r, s)
    assert check(ByQuadrature, model, "beta", mean, (r, s, 10))
    assert check(ByQuadrature, model, "beta", f"{mean} + 10^-8", (r, s, 10)).outcome == "refuted"


def test_so_are_those_of_factors_that_nearly_agree():
    model = Model("sign((p - y)*(p - 1.001*y)*(p - 1.002*y))", design="gaussian")
    apart = Model("sign(p - y)*sign(p - 1.001*y)*sign(p - 1.002*y)", design="gaussian")
    (found,), (expected,) = (integrated(each, ["beta"], (1, "1/2", 5)) for each in (model, apart))
    assert found.value == pytest.approx(expected.value, abs=1e-12)


def test_a_ridge_that_noise_blurs_has_a_mean():
    welsch = Model("(p - y - z/2)*exp(-(p - y - z/2)^2)", design="gaussian")
    assert check(ByQuadrature, welsch, "beta", "(1 - s)/(2*r^2 - 4*s + 7/2)^(3/2)", (3, 0, 100))


@pytest.mark.parametrize(("digits", "outcome"), [(40, "holds"), (50, "inconclusive")])
def test_the_exact_rule_does_not_refute_by_its_own_rounding(digits, outcome):
    linear = Model("p - y", design="gaussian")
    evidence = check(ByQuadrature, linear, "beta^2", "3/2", (1, "1/2", 5), digits=digits)
    assert evidence.outcome == outcome


@pytest.mark.parametrize("kind", BOTH)
def test_one_measurement_of_a_batch_has_a_mean(kind):
    model, at = Model("p - y", batch=3), (1, "1/2", 5)
    assert check(kind, model, "p*y", "s", at)
    assert check(kind, model, "p*y", "2*s", at).outcome == "refuted"
    with pytest.raises(InputError, match="ambiguous"):
        check(kind, model, "beta*y", 0, at)


@pytest.mark.parametrize("kind", BOTH)
def test_an_unknown_name_in_a_value_is_refused_with_the_known_ones(kind):
    with pytest.raises(InputError, match=r"`theta` has no meaning in .* Use r, s, d"):
        check(kind, "linear", "beta", "1 - r*cos(theta)", (1, 0, 5))
