from dataclasses import replace

import pytest

from prtheory import InputError, Model
from prtheory.claims import DERIVED, ByQuadrature, BySGD, Claim, Context, Expectation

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


def test_many_digits_are_compared_only_where_the_rule_is_exact():
    def checked(quantity, **options):
        mean = Expectation("noisy-amplitude", {quantity: DERIVED})
        mean = replace(mean, model=mean.model.at(sigma="1/3"))
        return ByQuadrature(mean, [(1, "1/2", 5)], **options).check(QUICK)

    for quantity in ("alpha*beta", "max(p, 0)*y", "y^3 + y*z + 1"):
        assert checked(quantity) and "1e-25" in checked(quantity).summary
    with pytest.raises(InputError, match="Leave out `digits`"):
        checked("abs(y)", digits=20)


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
