"""The bounds that stand between a model and the checker, against numbers that share nothing."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from prtheory import AMPLITUDE, InputError, Model
from prtheory.formula import evaluate, formula, var
from prtheory.guarantee import THEOREMS
from prtheory.lyapunov.algebra import factor_out
from prtheory.lyapunov.candidate import Candidate
from prtheory.lyapunov.envelope import norm
from prtheory.lyapunov.moments import ALPHA, BETA, UP_TO_FOURTH, Moments, Powers, on_axis, polar
from prtheory.lyapunov.results.radius import Fence, Pull
from prtheory.symbolic import derive
from tests.lyapunov.truth import true_fall

REAL = tuple(each for each in UP_TO_FOURTH if not each.k)
ROBUST, INTENSITY = Model.named("robust", eta="1/10"), Model.named("intensity", eta="1/20")
COMPLEX = Model.named("amplitude", complex=True)


def at_state(expr, moments, r, s, d, **more):
    """A formula in the symbols of the moments, with those taken from the engine."""
    values = {
        each.symbol.name: derive(moments.model).at(each.quantity, r=r, s=s, d=d).value
        for each in moments.used_in(expr)
    }
    return evaluate(expr, r=float(r), s=float(s), h=1 / d, **values, **more)


def lower_bound(V, moments, r, s, d, order=4):
    fall, width = V.fall(moments, order), float(s) ** 2 + float(V.q or 1) / d
    whole = fall.net + fall.over_s * var("ratio")
    found = at_state(whole, moments, r, s, d, w=float(s) ** 2 / width, ratio=float(s) / width)
    return found * width ** -float(V.gamma)


STATES = [("0.1", "0.05"), ("0.72", "0.09"), ("1", "0"), ("1.04", "-0.94"), ("1.5", "0.2")]


@pytest.mark.parametrize("name", ["simple", "sharp", "every-d", "tight", "lower", "tails"])
@pytest.mark.parametrize(("r", "s"), STATES)
def test_the_bounds_on_a_stored_function_enclose_its_true_fall(name, r, s):
    (result,) = THEOREMS[name].results.values()
    V, d = getattr(result, "V", None) or result.U, result.setting.least_d
    moments = Moments(AMPLITUDE, d, result.setting.exact)
    truth = true_fall(AMPLITUDE, V.formula, r, s, d)
    assert lower_bound(V, moments, r, s, d) <= truth + 1e-7
    if not V.gamma:
        assert lower_bound(V, moments, r, s, d, order=2) <= truth + 1e-7
        assert -lower_bound(-V, moments, r, s, d) >= truth - 1e-7


@pytest.mark.parametrize(
    ("q", "gamma", "d"), [(9, "3/4", 1000), (30, "1/2", 1000), (100, "1/2", 100)]
)
def test_the_remainder_of_a_power_is_whole(q, gamma, d):
    """Pure noise on the equator, where the remainder is all that the bound lacks."""
    model = Model("z", design="gaussian")
    U = Candidate(formula(1), Fraction(q), gamma=Fraction(gamma))
    truth = true_fall(model, U.formula, "1", "0", d)
    bound = lower_bound(
        U, Moments(model, d, (ALPHA, BETA, *(Powers(0, j) for j in (2, 3, 4)))), "1", "0", d
    )
    assert truth * (1 - 0.02) < bound <= truth


@pytest.mark.parametrize("exact", [(ALPHA, BETA), (ALPHA, BETA, Powers(0, 2), Powers(2, 0))])
@pytest.mark.parametrize("model", [ROBUST, INTENSITY], ids=lambda model: model.name)
@pytest.mark.parametrize(("r", "s"), [("0.3", "0.1"), ("1.3", "0.6")])
def test_sizes_in_the_place_of_moments_and_the_term_for_the_origin(exact, model, r, s):
    P, G = formula("r^6/5 - s^4 + r^2*s^2"), (formula("2*(1 - w)^2"),)
    V = Candidate(P, Fraction(1), G, formula(1), origin=Fraction(3))
    truth = true_fall(model, V.formula, r, s, 30)
    assert lower_bound(V, Moments(model, 30, exact), r, s, 30) <= truth


@pytest.mark.parametrize(
    ("start", "settled", "edge", "r"), [("1.1", 1, "1.5", "1.2"), ("0.9", 1, "0.5", "0.8")]
)
@pytest.mark.parametrize("exact", [(ALPHA, BETA), REAL])
def test_a_fence_loses_no_more_than_its_bound(start, settled, edge, r, exact):
    """For the paper's model the pull is an equation, and B is (r² − start²)⁴ or less."""
    pull = Pull(Fraction(start), Fraction(1), Fraction(settled))
    fence, moments = Fence(pull, Fraction(edge), 4, Fraction(0)), Moments(AMPLITUDE, 20, exact)
    bound = at_state(fence.past**3 * fence.gain - fence.loss(moments) / 20, moments, r, "0.3", 20)
    truth = true_fall(AMPLITUDE, fence.past**4, r, "0.3", 20)
    assert bound == pytest.approx(truth, abs=1e-9) if exact is REAL else bound < truth


MODELS = [
    AMPLITUDE,
    Model.named("amplitude", design="gaussian", eta="1/2", decay="1/5"),
    Model.named("amplitude", complex=True, design="gaussian"),
    Model.named("amplitude", batch=3),
    Model.named("noisy-amplitude").at(sigma=2),
    Model.named("erf", design="gaussian"),
    Model("p/(1 + p^2) - max(y, 0) + sqrt(abs(y)) + log(2 + p^2)"),
    Model("abs(p - y) - sign(p - y)*p + abs(p)*sign(p)/(1 + abs(y))"),
    # A run has sign(0) = +1, so each of these signs is +1 for p ≥ 0.
    Model("p - y + 1000*z*max(sign(min(p, 0)), 0)"),
    Model("p - y + z/(1.001 - sign(min(p, 0)))"),
    INTENSITY,
]


def test_the_spelling_of_a_gradient_does_not_change_its_norm():
    by_its_loss = Model.from_loss("(abs(p) - abs(y))^2/2")
    assert norm(by_its_loss, "alpha", 4, 10) is norm(AMPLITUDE, "alpha", 4, 10)


@pytest.mark.parametrize("model", MODELS, ids=str)
@pytest.mark.parametrize(("r", "d"), [(0.2, 2), (3.0, 10)])
def test_the_norms_lie_above_those_of_literal_steps(model, r, d):
    rng, n, batch = np.random.default_rng(0), 40_000, model.update.batch
    x, signal = r * np.eye(d)[0] * 0.6 + r * np.eye(d)[1] * 0.8, np.eye(d)[0]
    a = model.design.sample(rng, n * batch, d, complex=model.space.complex)
    p, y = a.conj() @ x, a.conj() @ signal
    if model.space.complex:
        g = p - p / abs(p) * abs(y)
    else:
        g = evaluate(model.gradient, p=p, y=y, z=rng.standard_normal(n * batch))
    push = (g[:, None] * a).reshape(n, batch, d).mean(axis=1) + evaluate(model.update.decay) * x
    moved = x - evaluate(model.eta) / d * push
    steps = {"alpha": np.sum(abs(moved) ** 2, axis=1) - r**2, "beta": (moved - x)[:, 0].real}
    for name, step in steps.items():
        for order in (2, 3):
            found = np.mean(abs(d * step) ** order) ** (1 / order)
            assert found <= evaluate(norm(model, name, order, d), r=r)


@pytest.mark.parametrize("V", [Candidate(formula("s^4 - r^2*s^2")), THEOREMS["complex"].mean.V])
@pytest.mark.parametrize(("r", "s"), [(1.0, 0.0), (0.8, 0.4)])
def test_a_complex_step_also_turns_the_overlap(V, r, s):
    """Against literal steps. The bound for a polynomial is its fall itself."""
    d, rng = 4, np.random.default_rng(0)
    x, a = (
        np.array([s, np.sqrt(r**2 - s**2), 0, 0]),
        COMPLEX.design.sample(rng, 10**6, d, complex=True),
    )
    p, y = a.conj() @ x, a[:, 0]
    moved = x - ((p - p / abs(p) * abs(y)) / d)[:, None] * a
    after = evaluate(V.formula, r=np.linalg.norm(moved, axis=1), s=abs(moved[:, 0]), d=d)
    falls = d * (evaluate(V.formula, r=r, s=s, d=d) - after)
    bound = lower_bound(V, Moments(COMPLEX, d, UP_TO_FOURTH), r, s, d)
    spread = 5 * falls.std() / 1000
    assert bound <= falls.mean() + spread
    assert V.q or bound >= falls.mean() - spread


@pytest.mark.parametrize(
    "gradient", ["exp(p^2) - y", "tan(p) - y", "y/p", "p*exp(p^2*(2*sign(p - p) - 1))"]
)
def test_a_step_that_may_have_no_moments_is_refused(gradient):
    with pytest.raises(InputError, match="no moments"):
        norm(Model(gradient), "alpha", 2, 1000)


SIGN = Model("sign(p)*sign(abs(p) - abs(y))")  # Its moments on the sphere have Gamma functions.


@pytest.mark.parametrize("model", [AMPLITUDE, ROBUST, SIGN, Model.named("relu")], ids=str)
@pytest.mark.parametrize("powers", [ALPHA, BETA, Powers(1, 1), Powers(0, 3)])
@pytest.mark.parametrize(("r", "angle", "side"), [(0.4, 0.3, 1), (1.7, 1.5, -1)])
def test_a_moment_in_polar_coordinates_is_the_same_moment(model, powers, r, angle, side):
    d = 7
    chi = evaluate("sqrt(d/2)*Gamma(d/2)/Gamma((d + 1)/2)", d=d)
    found = evaluate(polar(model, powers, side), r=r, phi=angle, h=1 / d, chi=chi)
    explicit = derive(model).expect(powers.quantity).explicit
    assert found == pytest.approx(evaluate(explicit, r=r, s=side * r * np.sin(angle), d=d))


def test_a_moment_on_a_kink_is_the_one_of_that_state():
    """Off the origin ᾱ = −r², and at the origin ᾱ = 1."""
    assert evaluate(on_axis(Model("p + y*(sign(p) + sign(-p))/2"), ALPHA, formula(0)), h=0.1) == 1


TREES = st.recursive(
    st.sampled_from(["x", "y", "2", "0*x", "x^2", "(1 + x)"]).map(formula),
    lambda parts: st.one_of(
        st.tuples(parts, parts).map(lambda ab: ab[0] + ab[1]),
        st.tuples(parts, parts).map(lambda ab: ab[0] - ab[1]),
        st.tuples(parts, parts).map(lambda ab: ab[0] * ab[1]),
        parts.map(lambda a: a / formula("x*(y + x^3)")),
        parts.map(lambda a: formula("sqrt(x*u^2)").subs(u=a)),
        parts.map(lambda a: formula("atan(u)*abs(x*u)^(3/2)").subs(u=a)),
    ),
    max_leaves=8,
)


@given(TREES, st.sampled_from(["x", "1 + x"]).map(formula))
def test_drawing_out_a_power_keeps_the_value(tree, x):
    k, rest = factor_out(tree, x)
    at = {"x": 0.7, "y": 1.3}
    whole = evaluate(x, **at) ** float(k) * evaluate(rest, **at)
    assert whole == pytest.approx(evaluate(tree, **at), abs=1e-9)
