"""Nothing false is proved, and every enclosure holds the value that mpmath finds."""

from contextlib import suppress
from fractions import Fraction

import mpmath as mp
import pytest
from flint import arb
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from prtheory.certify import enclose, prove
from prtheory.certify.kernel.balls import mean_value_bound, taylor_bound
from prtheory.certify.kernel.exact import is_defined
from prtheory.certify.kernel.goal import Invalid
from prtheory.certify.kernel.interval import enclosure
from prtheory.certify.kernel.normal import NormalForm
from prtheory.certify.region import as_box
from prtheory.formula import Expr, exp, formula, hyp2f1, pi, var
from prtheory.formula.numeric import function_of
from prtheory.formula.tree import FUNCTIONS, walk
from tests.certify.kernel.spelling import ARITHMETIC
from tests.formulas import numbers

widths = st.sampled_from([0, Fraction(1, 1000), Fraction(1, 5), 2])


#: Every operation of the language, and how many arguments it takes.
OPERATIONS = {**FUNCTIONS, "neg": 1, "add": 2, "sub": 2, "mul": 2, "div": 2, "pow": 2}
OPERATIONS["hyp2f1"] = 4


def applied(op, parts):
    if op == "pow":
        return st.builds(pow, parts, st.sampled_from([2, 3, -1, 0.5, var("y")]))
    if op == "hyp2f1":
        upper = st.sampled_from([-2, -1.5, -0.5, 0.5, 1, 2.5])
        return st.builds(hyp2f1, upper, upper, st.sampled_from([0.5, 1, 2]), parts)
    return st.builds(Expr, st.just(op), *[parts] * OPERATIONS[op])


def formulas(leaves):
    return st.recursive(
        st.sampled_from([var("x"), var("y"), pi]) | numbers.map(formula),
        lambda parts: st.sampled_from([*OPERATIONS]).flatmap(lambda op: applied(op, parts)),
        max_leaves=leaves,
    )


def reference(expr, point):
    """The value to 100 digits. Rounding must not decide a sign, nor may any part be huge."""
    with mp.workdps(100):
        at = {name: mp.mpf(q.numerator) / q.denominator for name, q in point.items()}
        values = {}
        for node in walk(expr):
            values[node] = mp.re(function_of(node, ARITHMETIC)(at))
            assume(abs(values[node]) < 1e9)
            assume(node.op != "sign" or not 0 < abs(values[node.args[0]]) < 1e-45)
        return values[expr]


@st.composite
def cases(draw, exprs):
    """A formula, a point at which it is defined, a box around that, and the value there."""
    expr, point = draw(exprs), {name: draw(numbers) for name in "xy"}
    assume(is_defined(expr, {name: formula(q) for name, q in point.items()}))
    value = reference(expr, point)
    return (
        expr,
        point,
        {name: (q - draw(widths), q + draw(widths)) for name, q in point.items()},
        value,
    )


def at_most(end, value):
    with mp.workdps(100):
        return (
            not end > 0
            if not end.is_finite()
            else mp.mpf(tuple(map(int, end.man_exp()))) <= value + 1e-45 * mp.mpf(1)
        )


@pytest.mark.parametrize("op", OPERATIONS)
@settings(max_examples=20, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_enclosures_hold_the_value(op, data):
    expr, point, ranges, value = data.draw(cases(applied(op, formulas(4))))
    box = as_box(ranges)
    lows = [enclosure(expr, box, 64).low, enclose(expr, point).low]
    # Gamma has no derivative in the language.
    with suppress(Invalid, NotImplementedError):
        lows.append(mean_value_bound((expr,), [arb(1)], box, 64)[0])
    with suppress(Invalid):
        lows.append(enclose(NormalForm(box)(expr).tree, point).low)
    if expr.variables == {"x"}:
        with suppress(Invalid):
            lows.append(taylor_bound(expr, 6, box[0], 64))
    assert all(at_most(low, value) for low in lows)
    with mp.workdps(100):
        assert at_most(enclosure(-expr, box, 64).low, -value)


@settings(max_examples=60)
@given(cases(formulas(4)), st.sampled_from([1, 10**-6, 10**-12]))
def test_a_violation_at_one_point_is_never_proved(case, depth):
    expr, point, ranges, _ = case
    claim = expr >= expr.subs(point) + formula(f"{depth:.0e}")
    assert prove(claim, on=ranges, boxes=200).verdict != "proved"


@pytest.mark.parametrize("op", ["sinh", "cosh", "Gamma", "sign"])
@settings(max_examples=10, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_a_violation_in_a_rarer_function_is_never_proved(op, data):
    expr, point, ranges, _ = data.draw(cases(applied(op, formulas(2))))
    for side in (expr, -expr):
        claim = side >= side.subs(point) + formula("1e-12")
        assert prove(claim, on=ranges, boxes=200).verdict != "proved"


@settings(max_examples=30)
@given(cases(formulas(3)), st.integers(1, 12))
def test_a_narrow_dent_in_a_true_claim_is_never_proved(case, sharpness):
    expr, point, ranges, _ = case
    dent = exp(-(((var("x") - point["x"]) * 10**sharpness) ** 2))
    claim = (expr - expr.subs(point)) ** 2 + 1 >= 2 * dent
    assert prove(claim, on=ranges, boxes=200).verdict != "proved"
