from functools import partial
from random import Random

import pytest

from prtheory import InputError, Model
from prtheory.claims import DERIVED, ByQuadrature, BySGD, Claim, Context, Expectation
from prtheory.claims.at_points import integrated
from prtheory.claims.blur import blurs
from prtheory.formula import formula
from prtheory.symbolic.numeric.precise import is_exact, precise_quadrature

QUICK = Context("quick")
HINGE = Model.from_loss("max(p - y, 0)")


def test_each_quantity_needs_its_own_proof():
    kinked = Model("p - sign(p - c*y)*abs(y) + abs(p)")
    assert Expectation(kinked, {"y^2": 1}).check(QUICK).outcome == "holds"
    assert Expectation(kinked, {"y^2": 1, "beta": 12345}).check(QUICK).outcome == "refuted"
    sextic = Model("y*sign(p^6 + y^6 - c*p*y^5)")
    assert Expectation(sextic, {"y^2": 1, "beta": -1}).check(QUICK).outcome == "inconclusive"


def test_a_value_must_hold_on_the_kinks_too():
    evidence = Expectation(HINGE, {"beta^2": "1/2"}).check(QUICK)
    assert (evidence.outcome, evidence.witness["r"], evidence.witness["s"]) == ("refuted", "1", "1")
    with_the_kink = "1 - sign(r^2 - 2*s + 1)/2"
    assert Expectation(HINGE, {"beta^2": with_the_kink}).check(QUICK).outcome == "holds"


def test_a_value_must_hold_for_every_order_of_the_kinks():
    leaky = Model("max(p, c*p)", design="limit")
    assert Expectation(leaky, {"beta": "-(1 + c)*s/2"}).check(QUICK).outcome == "holds"
    odd = {"beta*abs(p)*y/abs(y)^2": DERIVED}
    assert Expectation(leaky, odd).check(QUICK).outcome == "holds"
    positive_part = {"max(c*y^2, 0)": "c"}
    assert Expectation(leaky, positive_part).check(QUICK).outcome == "refuted"


@pytest.mark.parametrize("kind", [ByQuadrature, BySGD])
def test_the_second_opinions_reach_a_state_on_a_kink(kind):
    model, at = Model("p - sign(100*p - 203*y)*abs(y)"), [(2.03, 2.03, 3)]
    options = {"digits": 9} if kind is ByQuadrature else {}

    def outcome(beta):
        return kind(Expectation(model, {"beta": beta}), at, **options).check(QUICK).outcome

    assert (outcome(DERIVED), outcome(-2.03), outcome(-1.03)) == ("holds", "holds", "refuted")


def test_text_stands_for_the_model_and_the_formulas():
    statement = Expectation("linear", {"s*beta": "s - s^2"})
    assert statement.check(QUICK).outcome == "holds"
    assert Expectation(HINGE, {"y": 0}).text().endswith("max(p - y, 0), eta = 1, a on the sphere")


@pytest.mark.parametrize("values", [{}, {"beta": "1/(s - s)"}, {"beta": "1 - x"}])
def test_a_statement_that_says_nothing_is_an_error(values):
    with pytest.raises(InputError):
        Expectation("linear", values).check(QUICK)


@pytest.mark.parametrize("kind", [ByQuadrature, BySGD])
def test_a_dimension_may_be_a_formula(kind):
    def outcome(alpha, d):
        return kind(Expectation("linear", {"alpha": alpha}), [(2, 1, d)]).check(QUICK).outcome

    assert (outcome("1 - r^2", "2^3"), outcome(0, "2^3")) == ("holds", "refuted")
    with pytest.raises(InputError, match="not a dimension"):
        outcome(0, 0)


def test_a_tiny_quantity_is_compared_at_its_own_size():
    tiny = Expectation(Model("p - y", eta="1e-15"), {"beta^2": "-1e-26"})
    assert ByQuadrature(tiny, [(1, 0, 10)], digits=10).check(QUICK).outcome == "refuted"


@pytest.mark.parametrize(
    ("gradient", "quantity", "right", "wrong"),
    [
        ("p - y + z", "abs(z)", "sqrt(2/pi)", 0),
        ("p - y + z", "cos(z)", "exp(-1/2)", 1),
        ("(p - y)*exp(z)", "beta", "(1 - s)*exp(1/2)", "1 - s"),
        ("p - y*(1 + abs(z))", "beta", "1 + sqrt(2/pi) - s", "1 - s"),
        ("p - y", "abs(y)", "sqrt(2/pi)", "2*sqrt(2)/pi"),
        ("p - y", "(abs(y) + 1)^2", "2 + 2*sqrt(2/pi)", "2 + 4*sqrt(2)/pi"),
        ("p - y", "max(y - 3, 0)", "exp(-9/2)/sqrt(2*pi) - 3/2*erfc(3/sqrt(2))", 0),
        ("p - y", "exp(-10^10*y^2)", "1/sqrt(1 + 2*10^10)", 0),
        ("p - y", "10^400*y^2", "10^400", 0),
        ("p - y", "y^2/10^400", "1/10^400", 0),
    ],
)
def test_quadrature_confirms_no_value_that_a_few_nodes_would_give(gradient, quantity, right, wrong):
    def outcome(value):
        mean = Expectation(Model(gradient, design="gaussian"), {quantity: value})
        return ByQuadrature(mean, [(1, "1/2", 5)]).check(QUICK).outcome

    assert (outcome(right), outcome(wrong)) == ("holds", "refuted")


def by_quadrature(model, quantity, mean=DERIVED, at=(1, "1/2", 5), **options):
    return ByQuadrature(Expectation(model, {quantity: mean}), [at], **options).check(QUICK)


LINEAR, NOISY = (Model(g, design="gaussian") for g in ("p - y", "p - y + z"))


def test_the_rule_has_nodes_enough_for_the_length_of_a_gaussian_vector():
    assert by_quadrature(LINEAR, "alpha", "2/5")
    assert by_quadrature(LINEAR, "alpha", "1 - r^2").outcome == "refuted"


@pytest.mark.parametrize(
    ("model", "quantity", "mean", "at"),
    [
        (LINEAR, "alpha^3", DERIVED, (1, "1/2", 5)),
        (Model("p^3 - p*y^2", design="gaussian"), "alpha^2", DERIVED, (1, "1/2", 5)),
        (LINEAR, "y^20", 654729075, (1, 0, 5)),
        (LINEAR, "sign(abs(sign(p - y)*p))*y^2", 1, (1, "99/100", 5)),
        (LINEAR, "max(sign(y)*p, 0)^2", "1/2", (1, 0, 5)),
        (LINEAR, "abs(sign(p) - sign(y))", "2*acos(s/r)/pi", (1, "1 - 10^-22", 5)),
        ("amplitude", "beta^2", DERIVED, (1, "1 - 10^-28", 5)),
        ("linear", "(p - y)^2", "2*10^-200", (1, "1 - 10^-200", 5)),
        ("linear", "y^2", 1, (1, 0, 10**18)),
        ("linear", "y^4", "3*d/(d + 2)", (1, 0, 10**18)),
        (LINEAR, "sign(abs(y) - y)", 1, (1, "1/2", 5)),
        (LINEAR, "sign(min(p, y) - y)*y^2", 0, (1, 0, 5)),
        (NOISY, "z^2 - 1 + 10^-50", "10^-50", (1, 0, 5)),
        (Model("p - y", decay="1/10"), "beta", "1 - s - s/10", (1, "1/2", 5)),
        (Model("p - y", eta="1/d"), "beta", "(1 - s)/d", (1, "1/2", 5)),
    ],
)
def test_the_exact_rule_has_all_its_digits(model, quantity, mean, at):
    evidence = by_quadrature(model, quantity, mean, at)
    assert evidence and "1e-25" in evidence.summary


def random_kinks(rng, depth):
    """A formula of degree 1 in the plane."""
    if not depth:
        return f"({rng.randint(-3, 3)}*p + {rng.randint(1, 3)}*y)"
    a, b = random_kinks(rng, depth - 1), random_kinks(rng, rng.randrange(depth))
    forms = [f"abs({a})", f"max({a}, {b})", f"min({a}, 0)", f"sign({a})*{b}", f"({a} - {b})"]
    return rng.choice(forms)


@pytest.mark.parametrize("seed", range(12))
def test_the_two_rules_agree_on_nested_kinks(seed):
    rng = Random(seed)
    quantity = formula(f"{random_kinks(rng, 3)}*{random_kinks(rng, 2)}")
    at = (1, rng.choice(["0", "-2/5", "99/100"]), 5)
    assert is_exact(quantity)
    ((mean, _),) = precise_quadrature(LINEAR.design, [quantity], *map(formula, at[:2]), 5)
    (rough,) = integrated(LINEAR, [quantity], at)
    assert abs(float(mean) - rough.value) <= 1e-10 * rough.size


@pytest.mark.parametrize("digits", [None, 10])
@pytest.mark.parametrize(
    ("quantity", "right", "wrong", "r"),
    [
        ("max(p - 1, 0)", "6.850062473648e-92", 0, "1/20"),
        ("(1 + sign(z - 11))/2", "erfc(11/sqrt(2))/2", 0, 1),
        ("abs(y)*(z^4 - 6*z^2 + 3)", 0, "1/1000", 1),
        ("cos(p) - 1", "exp(-r^2/2) - 1", "1/1000", "10^-9"),
    ],
)
def test_what_doubles_cannot_see_decides_nothing(quantity, right, wrong, r, digits):
    assert by_quadrature(NOISY, quantity, right, (r, 0, 5), digits=digits).outcome != "refuted"
    assert by_quadrature(NOISY, quantity, wrong, (r, 0, 5), digits=digits).outcome != "holds"


@pytest.mark.parametrize("quantity", ["10^20*beta", "sign(beta)"])
def test_a_step_that_is_lost_to_rounding_refutes_nothing(quantity):
    mean = Expectation(LINEAR.at(eta="10^-20"), {quantity: DERIVED})
    assert BySGD(mean, [(1, "1/2", 5)]).check(QUICK).outcome == "inconclusive"


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        (ByQuadrature(Expectation(LINEAR, {"y^2/s": 1}), [(1, 0, 5)]), "undefined|zero"),
        (ByQuadrature(Expectation(LINEAR, {"y^2*log(s)": 1}), [(1, 0, 5)]), "undefined"),
        (ByQuadrature(Expectation(LINEAR, {"y": 0}), (1, 0, 5)), "a list of points"),
        (ByQuadrature(Expectation(LINEAR, {"y": 0}), [(1, 0, 5)], digits="10"), "whole number"),
        (ByQuadrature(Expectation(NOISY, {"exp(10*z)": 0}), [(1, 0, 5)]), r"formula exp\(10\*z"),
        (BySGD(Expectation(LINEAR, {"y": 0}), [(1, 0, 10**6)]), "more `work`"),
    ],
)
def test_a_second_opinion_names_what_it_cannot_use(statement, cause):
    with pytest.raises(InputError, match=cause):
        statement.check(QUICK)


def test_many_digits_are_compared_only_where_the_rule_is_exact():
    model = Model("p - sign(p)*abs(y) + z/3")
    for quantity in ("alpha*beta", "max(p, 0)*y", "y^3 + y*z + 1"):
        evidence = by_quadrature(model, quantity)
        assert evidence and "1e-25" in evidence.summary
    with pytest.raises(InputError, match="Leave out `digits`"):
        by_quadrature(model, "abs(y)", digits=20)


def test_constants_reach_the_quantities_and_the_step():
    def outcome(statement, **constants):
        claim = Claim("a", statement=statement, constants=constants, mutants=[{"s": 0}])
        return claim.checked_statement().check(QUICK).outcome

    assert outcome(Expectation("linear", {"c*beta": "c*(1 - s)"}), c=2) == "holds"
    halved = Expectation(Model("p - y", eta="eta/2"), {"beta": "eta*(1 - s)"})
    assert outcome(halved, eta=3) == "refuted"
    with pytest.raises(InputError, match="twice"):
        outcome(Expectation("linear", {"c*beta": 7, "2*beta": "2 - 2*s"}), c=2)
    with pytest.raises(InputError, match="Rename"):
        Expectation("derived*(p - y)", {"beta": "derived"})


BOTH = [ByQuadrature, partial(ByQuadrature, digits=8), BySGD]


def outcome_of(kind, quantity, mean, at, model=LINEAR):
    return kind(Expectation(model, {quantity: mean}), [at]).check(QUICK).outcome


@pytest.mark.parametrize("kind", BOTH)
def test_a_sign_on_both_sides_means_the_same_at_0(kind):
    assert outcome_of(kind, "sign(s)*y^2", "sign(s)", (1, 0, 5)) == "holds"
    assert outcome_of(kind, "sign(s)*y^2", 0, (1, 0, 5)) == "refuted"


def test_so_does_the_sign_of_a_parameter():
    assert Expectation(LINEAR, {"sign(c)*y^2": "sign(c)"}).check(QUICK)
    assert Expectation("sign(c)*(p - y)", {"beta": "sign(c)*(1 - s)"}).check(QUICK)
    assert Expectation(LINEAR, {"sign(c)*y^2": "sign(c)^2"}).check(QUICK).outcome == "refuted"


@pytest.mark.parametrize("kind", BOTH)
@pytest.mark.parametrize("tie", ["s^2 - 1/2", "1/2 - s^2"])
def test_rounding_does_not_decide_the_sign_of_a_constant(kind, tie):
    at, step = (1, "1/sqrt(2)", 5), Model(f"sign({tie.replace('s', 'c')})*p").at(c="1/sqrt(2)")
    for model, quantity, mean in ((LINEAR, f"sign({tie})*y^2", "1"), (step, "beta", "-s")):
        assert outcome_of(kind, quantity, mean, at, model) == "holds"
        assert outcome_of(kind, quantity, f"-({mean})", at, model) == "refuted"


@pytest.mark.parametrize("kind", BOTH)
@pytest.mark.parametrize(
    ("gradient", "quantity", "right", "wrong", "r", "s"),
    [
        ("p - y", "(cos(p) - 1)/2", "(exp(-r^2/2) - 1)/2", 1, "10^-8", 0),
        ("p - y", "(cos(p) - 1)/r^2", "(exp(-r^2/2) - 1)/r^2", 0, "10^-9", 0),
        ("p - y", "y^2 + (cos(p) - 1)/r^2", "1 + (exp(-r^2/2) - 1)/r^2", 1, "10^-9", 0),
        ("p - y", "log(1 + p^2)/r^2", "1 - 3*r^2/2", 0, "10^-9", 0),
        ("p - y", "((1 + p^2)^2 - 1 + p^2)/r^2", "3 + 3*r^2", 1, "10^-35", 0),
        ("p - y", "((y + 10^-70)^2 - y^2)*10^70*y", 2, 0, 1, 0),
        (
            "exp(p) - exp(y)",
            "10^17*beta",
            "10^17*(exp(1/2) - s*exp(r^2/2))",
            0,
            *["1 + 10^-17"] * 2,
        ),
    ],
)
def test_what_cancels_decides_nothing(kind, gradient, quantity, right, wrong, r, s):
    model = Model(gradient, design="gaussian")
    assert outcome_of(kind, quantity, right, (r, s, 5), model) != "refuted"
    assert outcome_of(kind, quantity, wrong, (r, s, 5), model) != "holds"


@pytest.mark.parametrize("quantity", ["sign(max(p - y, 0) + y - p)", "sign(max(3*p, y)/3 - p)"])
def test_a_sign_that_rounding_picks_on_a_whole_sector_decides_nothing(quantity):
    for mean in (1, "0.9"):
        assert outcome_of(BySGD, quantity, mean, (1, "1/2", 5)) == "inconclusive"


@pytest.mark.parametrize(
    "model",
    [
        Model("p - y", batch=3),
        Model("p - sign(p)*abs(y)", complex=True),
        Model("p - y", spherical=True),
        Model("hyp2f1(1, 1, 2, -p^2)*p - y"),
        Model("tanh(p) - tanh(y)"),
    ],
    ids=str,
)
def test_the_blur_of_an_ordinary_quantity_is_tiny(model):
    point = {"r": formula(1), "s": formula("1/2"), "d": formula(5)}
    found = blurs(Expectation(model, {"beta": 0, "sign(beta)": 0}), point, of_a_move=1e-14)
    assert 0 < found[formula("beta")] < 1e-10 and found[formula("sign(beta)")] == 0


@pytest.mark.parametrize(
    ("model", "quantity", "right", "wrong"),
    [
        (Model("p - y", spherical=True), "sign(alpha)", 1, "0.6"),
        (Model("max(z, 0)*p", eta="1/10"), "sign(alpha)", 0, -1),
        (Model.from_loss("max(p - y, 0)"), "sign(-abs(alpha))", 0, -1),
        (Model.from_loss("max(p - y, 0)", spherical=True), "sign(-abs(beta))", 0, -1),
        (Model("sign(z)*y/max(y^2, 10^-6)", batch=2), "sign(beta)", "1/2", "0.36"),
    ],
    ids=str,
)
def test_an_increment_that_is_often_0_has_no_sign_in_doubles(model, quantity, right, wrong):
    for mean in (right, wrong):
        assert outcome_of(BySGD, quantity, mean, (1, "1/3", 7), model) == "inconclusive"


NEXT_TO_THE_SIGNAL = ("1 + 10^-70", "1 + 10^-70", 5)


@pytest.mark.parametrize(
    ("model", "quantity", "mean", "at"),
    [
        ("amplitude", "beta", "-10^-70", NEXT_TO_THE_SIGNAL),
        (LINEAR, "p^2 - y^2", "r^2 - 1", NEXT_TO_THE_SIGNAL),
        (LINEAR, "log(r)*y^2", "log(r)", NEXT_TO_THE_SIGNAL),
        (LINEAR, "(1 - tanh(d))*y^2", "1 - tanh(d)", (1, 0, 100)),
        (LINEAR, "abs(y/(1 - tanh(d)))*abs(y)", "1/(1 - tanh(d))", (1, 0, 200)),
        (LINEAR, "((y + exp(-200))^2 - y^2)*exp(200)*y", 2, (1, 0, 5)),
        (LINEAR, "((1 + 2^-d)*y)^2 - y^2", "(1 + 2^-d)^2 - 1", (1, 0, 300)),
        (Model("p - y", eta="exp(-d)"), "(s + beta) - s", "exp(-d)/2", (1, "1/2", 200)),
        (LINEAR, "abs(sign(y - exp(-d)*p) - sign(y))", "2*atan(exp(-d))/pi", (1, 0, 400)),
        (LINEAR, "sign((1 + 10^-50)*y - y - 10^-50*p)*sign(y)", "1/2", (1, 0, 5)),
    ],
    ids=str,
)
def test_the_exact_rule_adds_the_digits_that_cancel(model, quantity, mean, at):
    assert "1e-25" in by_quadrature(model, quantity, mean, at).summary
    assert by_quadrature(model, quantity, 0, at).outcome == "refuted"


def test_the_exact_rule_says_where_its_digits_end():
    zero = by_quadrature("linear", "y^2 + v^2 - 2", 0, (1, 0, 2))
    assert zero and "cannot be told from 0" in zero.summary
    assert by_quadrature("linear", "y^2 + v^2 - 2", "10^-400", (1, 0, 2)).outcome == "refuted"
    for mean in (2, 0):
        lost = by_quadrature(LINEAR, "((y + exp(-5000))^2 - y^2)*exp(5000)*y", mean)
        assert lost.outcome == "inconclusive"


@pytest.mark.parametrize(
    ("model", "quantity"),
    [
        (NOISY, "z^2 - 1"),
        (NOISY, "z^4 - 3*z^2"),
        ("linear", "y^2 + v^2 - 2"),
        ("p - y*z^2", "beta"),
    ],
    ids=str,
)
def test_a_polynomial_that_is_0_at_every_node_has_the_mean_0(model, quantity):
    assert by_quadrature(model, quantity, 0, (1, 1, 5))
    assert by_quadrature(model, quantity, "10^-20", (1, 1, 5)).outcome == "refuted"


@pytest.mark.parametrize(
    ("kind", "gradient", "mean"),
    [
        (BySGD, "(y + 10^20) - 10^20 + y*exp(10^4*(p - 2))", -1),
        (BySGD, "exp(200*p^2)", 0),
        (ByQuadrature, "(y + 10^20) - 10^20 + y*max(p - 2, 0)*exp(100*p^2)", -1),
    ],
)
def test_the_sign_of_an_overflow_refutes_nothing(kind, gradient, mean):
    model = Model(gradient, design="gaussian")
    assert outcome_of(kind, "sign(beta)", mean, (1, "1/2", 5), model) == "inconclusive"


@pytest.mark.parametrize(("quantity", "mean"), [("sqrt(beta)", 1), ("beta^(3/2)", 2)])
def test_a_root_of_an_increment_that_is_often_0_is_compared(quantity, mean):
    model, at = Model("-max(y, 0)", design="gaussian"), (1, "1/2", 5)
    assert outcome_of(BySGD, quantity, f"{mean}/sqrt(2*pi)", at, model) == "holds"
    assert outcome_of(BySGD, quantity, mean, at, model) == "refuted"


@pytest.mark.parametrize("kind", [ByQuadrature, BySGD])
def test_a_gaussian_length_may_stand_inside_a_function(kind):
    # At the origin with g = 1, alpha is ‖a‖²/d.
    model, at = Model("1", design="gaussian"), (0, 0, 4)
    assert outcome_of(kind, "exp(-alpha)", "(1 + 2/d)^(-d/2)", at, model) == "holds"
    assert outcome_of(kind, "exp(-alpha)", "exp(-1)", at, model) == "refuted"
