"""A closed form is used only at the states, and for the parameters, for which it was derived."""

from math import acos, exp, pi, sqrt

import pytest

from prtheory import InputError, Model
from prtheory.certify import prove, recheck, value
from prtheory.formula import derivative, evaluate, formula
from prtheory.symbolic import DoesNotExist, bound_for, derive, prove_for
from prtheory.symbolic.exact import signs

EQUATOR = {"r": 1, "s": 0}
RELU = Model.from_loss("max(p, 0)", design="limit")
SEXTIC = Model("y*sign(p^6 + y^6 - c*p*y^5)", design="limit")
TWO_LINES = Model("y*(sign(p - c*y) - sign(7*p - 3*y))", design="limit")


def witness(proof):
    assert proof.verdict == "refuted"
    return {name: value(x) for name, x in proof.witness.items()}


def test_branches_that_tie_on_a_sector_count_once():
    tied = Model.from_loss("min((p-y)^2, (abs(p)-abs(y))^2)/2")  # It is the amplitude loss.
    assert derive(tied).at("beta", **EQUATOR).value == 0
    assert prove_for(tied, "beta >= 0.18", at=EQUATOR).verdict == "refuted"
    assert evaluate(derivative("max(x, abs(x))", "x"), x=1.0) == 1


@pytest.mark.parametrize(
    ("loss", "g"),
    [
        ("max(p, 0)", 1),
        ("max(0, p)", 1),
        ("max(-p, 0)", 0),
        ("min(p, 0)", 0),
        ("abs(-p)", 1),
        ("max(p, 0) - max(-p, 0)", 1),
        ("abs(p) - abs(-p) + 2*p", 2),
        ("abs(abs(p) - 2*p)", 1),
        ("p*sign(-p^2)", -1),
    ],
)
def test_on_a_kink_the_gradient_of_a_loss_is_its_derivative_from_the_right(loss, g):
    model = Model.from_loss(loss, design="limit")
    assert evaluate(model.rules[0], p=0.0) == g
    assert derive(model).at("beta*y", r=0, s=0).value == -g


def test_a_state_on_a_kink_is_derived_apart():
    states = {"r": (0, 1), "s": (-1, 1)}
    assert witness(prove_for(RELU, "alpha <= 1/2", on=states)) == {"r": 0, "s": 0}
    assert witness(prove_for(RELU, "alpha <= 1/2", on={"r": (0, 1)})) == {"r": 0, "s": 0}
    assert prove_for(RELU, "alpha <= 1/2", on=states, given="r > 0")
    assert prove_for(RELU, "alpha <= 1", on=states)
    assert bound_for(RELU, "alpha", on=states).max.high == "1"
    assert derive(RELU).at("alpha", r=0, s=0).value == 1


def test_a_side_condition_on_the_drift_sees_the_kink_too():
    proof = prove_for(RELU, "r > 0", on={"r": (0, 1)}, given="alpha > 3/4")
    assert witness(proof)["r"] == 0


def test_a_bare_formula_has_no_value_where_it_would_be_wrong():
    drift = derive(RELU)
    assert prove(drift.alpha <= 0.5, on={"r": (0, 1)}).verdict == "undefined"
    assert drift.exceptions("alpha") == {formula(0): formula(1)}
    assert "except at x = 0, where E[alpha] = 1" in drift.steps()[-1].text
    assert derive().exceptions("alpha") == {}


def test_a_kink_that_moves_with_a_parameter():
    hinge = Model("y*(1 + sign(p - c*y))/2", design="limit")  # β̄ is 0, −1/2 or −1 on the axis
    axis = {"on": {"c": (0, 3)}, "at": {"r": 2, "s": 2}}
    assert witness(prove_for(hinge, "beta >= -1/2", **axis))["c"] == 2
    assert prove_for(hinge, "beta >= -1", **axis)


def test_a_kink_that_rounding_would_miss():
    for gradient in ("y*sign(7*p - 3*y)", "y*sign(7*p - 3*y) + tanh(p - 3*y/7)*p"):
        found = derive(Model(gradient, design="limit")).at("beta", r="3/7", s="3/7")
        assert found.value == pytest.approx(-1, abs=1e-12)


def test_lines_that_sympy_does_not_find_cost_the_closed_form():
    assert prove_for(SEXTIC, "beta <= -1", on={"c": (0, 100)}, at=EQUATOR).verdict == "unknown"
    assert derive(SEXTIC).at("beta", **EQUATOR, c=100).value == pytest.approx(-0.0352076, abs=1e-7)
    assert prove_for(SEXTIC, "beta <= -1", on={"c": (0, 1)}, at=EQUATOR)  # There are none here.


@pytest.mark.parametrize("mistake", [lambda roots: roots[1:], lambda roots: [m + 1 for m in roots]])
def test_the_checker_rejects_lines_that_are_missing_or_misplaced(monkeypatch, mistake):
    right = signs._real_roots
    monkeypatch.setattr(signs, "_real_roots", lambda *arguments: mistake(right(*arguments)))
    model = Model(f"y*sign(p^2 - {5 + len(mistake([0]))}*y^2)", design="limit")
    assert prove_for(model, "beta <= 9", at=EQUATOR).verdict == "unknown"


def two_lines(c):
    """ᾱ at the equator: 4·E[y²; p/y lies between c and 3/7]."""

    def below(m):
        return (acos(-m / sqrt(1 + m * m)) + m / (1 + m * m)) / pi

    return 4 * abs(below(c) - below(3 / 7))


@pytest.mark.parametrize("c", [0, 0.4, 0.5, 3])
def test_the_order_of_the_kinks_follows_the_parameter(c):
    assert two_lines(0) == pytest.approx(0.976525, abs=1e-6)
    assert derive(TWO_LINES).at("alpha", **EQUATOR, c=c).value == pytest.approx(two_lines(c))


def test_a_range_is_cut_where_kinks_meet():
    assert witness(prove_for(TWO_LINES, "alpha <= 0", on={"c": (0, 0.4)}, at=EQUATOR))["c"] == 0
    assert witness(prove_for(TWO_LINES, "alpha <= 0.99", on={"c": (0, 3)}, at=EQUATOR))["c"] > 3 / 7
    found = bound_for(TWO_LINES, "alpha", on={"c": (0, 3)}, at=EQUATOR, digits=4, boxes=500)
    assert float(found.max.high) == pytest.approx(two_lines(3), rel=1e-3)


@pytest.mark.parametrize("gradient", ["y*sign(c)", "y*sign(-c*p^2)", "y*sign(-c^2*y^2)"])
def test_a_coefficient_that_vanishes_is_a_case_of_its_own(gradient):
    """At c = 0 the sign is +1, so β̄ = −1."""
    model = Model(gradient, design="limit")
    side = (-1, 0) if gradient == "y*sign(c)" else (0, 1)
    assert witness(prove_for(model, "beta >= 0", on={"c": side}, at=EQUATOR))["c"] == 0
    assert derive(model).at("beta", **EQUATOR, c=0).value == -1


def test_roots_that_come_and_go():
    model = Model("y*sign(p^2 + c*p*y + y^2)", design="limit")
    assert prove_for(model, "beta <= -1", on={"c": (-1, 1)}, at=EQUATOR)
    assert abs(witness(prove_for(model, "beta <= -1", on={"c": (0, 3)}, at=EQUATOR))["c"]) > 2


@pytest.mark.parametrize(
    "gradient", ["p - y + 0*log(p)", "sqrt(p)^2 - y", "p*(p - y)/(p + abs(p))"]
)
def test_a_gradient_that_is_undefined_gets_no_proof(gradient):
    with pytest.raises(InputError):
        prove_for(Model(gradient, design="limit"), "beta <= 9", at=EQUATOR)


def test_a_gradient_that_is_undefined_at_one_state_or_for_one_parameter():
    cancelling = Model("(49*p^2 - 9*y^2)/(7*p - 3*y)", design="limit")
    assert derive(cancelling).at("beta", **EQUATOR).value == -3
    with pytest.raises(DoesNotExist):
        derive(cancelling).at("beta", r="3/7", s="3/7")
    with pytest.raises(InputError, match="undefined"):
        prove_for(cancelling, "beta <= 9", on={"r": (0, 1), "s": (0, 1)})
    scaled = Model("c*(p - y)/c", design="limit")
    assert prove_for(scaled, "beta >= 0", on={"c": (0, 1)}, at=EQUATOR).verdict == "undefined"


def test_the_papers_drift_is_decided_at_the_origin():
    assert prove_for("amplitude", "beta <= 2", on={"r": (0, 1), "s": (0, 1)})


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ({"at": {"r": 1, "s": 2}}, "region is empty"),
        ({"on": {"r": (1, 2)}}, "`s` has no range"),
        ({"on": {"r": (1, 2), "s": (0, 1), "beta": (0, 1)}}, "is its drift"),
        ({"on": {"r": (1, 2), "s": (0, 1)}, "at": {"r": 1}}, "both a value and a range"),
        ({"on": {"r": (1, 2), "s": (0, 1)}, "given": "beta > 5"}, "region is empty"),
    ],
)
def test_bad_regions(arguments, says):
    with pytest.raises(InputError, match=says):
        prove_for("linear", "beta <= 9", **arguments)


def test_every_case_of_a_saved_proof_is_checked(tmp_path):
    prove_for(RELU, "alpha <= 1", on={"r": (0, 1)}).save(tmp_path / "proof.json")
    assert recheck(tmp_path / "proof.json").claim.startswith("1 <= 1; 1/2 - ")
    text = (tmp_path / "proof.json").read_text()
    (tmp_path / "changed.json").write_text(text.replace('"1 <= 1"', '"2 <= 1"'))
    assert not recheck(tmp_path / "changed.json")
    assert not recheck({"format": "prtheory-certificates/1", "certificates": []})


def test_a_wave_whose_coefficients_have_denominators():
    model = Model("z*y*sin(20*p + z/(1+a) - c)", design="limit")
    origin = {"r": 0, "s": 0}
    assert derive(model).at("beta", **origin, a=0, c=0).value == pytest.approx(-exp(-1 / 2))
    proof = prove_for(model, "beta >= -1/3", on={"a": (0, 1), "c": (0, 1)}, at=origin)
    assert proof.verdict == "refuted"
    for gradient in ("exp(-p^2)*(p - y)/(1 + c)", "sin(p - c)/(1 + a^2)", "y*z*sin(z/(1 + a) + 1)"):
        assert derive(Model(gradient, design="limit")).closed("alpha")


def test_the_other_names_of_the_state_are_no_free_variables():
    assert prove_for("linear", "beta >= 1/2", on={"r2": (0, "1/4"), "s": (0, 2)})
    assert prove_for("amplitude", "alpha + r2 <= 1", at={"r2": 2, "s": "1/2"})
    near_signal = {"on": {"r": (0.5, 1), "s": (-1, 1)}, "given": "theta <= 1"}
    assert prove_for("linear", "beta <= 3/4", **near_signal)
    with pytest.raises(InputError, match="side condition"):
        prove_for("linear", "beta >= 0", on={"s": (0, 1), "theta": (0, 1)})


def test_a_witness_has_a_whole_dimension():
    region = {"s": (0, 1), "d": (2, 10)}
    assert prove_for("linear", "(d - 2)*(d - 3)*beta >= 0", on=region).verdict == "unknown"
    assert witness(prove_for("linear", "(d - 2.5)*(d - 3.5)*beta >= 0", on=region))["d"] == 3


def test_a_step_that_is_a_formula_in_eta():
    model = Model("p - y", design="limit", eta="eta/L")
    assert derive(model).at("beta", **EQUATOR, eta=1, L=4).value == 1 / 4
    assert prove_for(model, "beta <= eta/4", at={**EQUATOR, "eta": 1, "L": 4})


def test_a_kink_that_holds_on_a_part_of_the_axis():
    """For y ≤ 1 the loss is 3·|p − y/3|, with the slope 3 from the right. Above, it is flat."""
    drift = derive(Model.from_loss("abs(min(3*p, 1) - y)", design="limit"))
    beta = drift.at("beta", r="1/3", s="1/3").value
    assert beta == pytest.approx(3 * exp(-1 / 2) / sqrt(2 * pi))


def test_quadrature_claims_nothing_where_rounding_hides_a_jump():
    with pytest.raises(InputError, match="too close"):
        derive(Model("sign(p - y)*tanh(y)", design="limit")).at("beta", r2="1 + 1e-40", s=1)


def test_a_drift_past_the_budget_of_terms_is_unknown():
    large = "(p - y + z)^15*(p + a*y)^8*(p + b*z)^8"
    on = {"r": (0, 1), "s": (0, 1), "d": (2, 9), "a": (0, 1), "b": (0, 1)}
    assert prove_for(large, "beta >= 0", on=on).verdict == "unknown"
