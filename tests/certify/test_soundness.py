"""Nothing false is proved, and every enclosure holds the value that mpmath finds."""

from contextlib import suppress
from fractions import Fraction

import mpmath as mp
from flint import arb
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from prtheory.certify import enclose, prove
from prtheory.certify.kernel.balls import mean_value_bound, taylor_bound
from prtheory.certify.kernel.exact import is_defined
from prtheory.certify.kernel.goal import Invalid
from prtheory.certify.kernel.interval import enclosure
from prtheory.certify.kernel.normal import NormalForm
from prtheory.certify.region import as_box
from prtheory.formula import exp, formula, var
from tests.formulas import formulas, numbers, reference

widths = st.sampled_from([0, Fraction(1, 1000), Fraction(1, 5), 2])


@st.composite
def cases(draw, leaves=6):
    """A formula, a point at which it is defined, a box around that, and the value there."""
    expr, point = draw(formulas(leaves)), {name: draw(numbers) for name in "xy"}
    assume(is_defined(expr, {name: formula(q) for name, q in point.items()}))
    value = reference(expr, point)
    assume(abs(value) < 1e9)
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


@settings(max_examples=300)
@given(cases())
def test_enclosures_hold_the_value(case):
    expr, point, ranges, value = case
    box = as_box(ranges)
    lows = [enclosure(expr, box, 64).low, enclose(expr, point).low]
    with suppress(Invalid):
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
@given(cases(leaves=4), st.sampled_from([1, 10**-6, 10**-12]))
def test_a_violation_at_one_point_is_never_proved(case, depth):
    expr, point, ranges, _ = case
    claim = expr >= expr.subs(point) + formula(f"{depth:.0e}")
    assert prove(claim, on=ranges, boxes=200).verdict != "proved"


@settings(max_examples=30)
@given(cases(leaves=3), st.integers(1, 12))
def test_a_narrow_dent_in_a_true_claim_is_never_proved(case, sharpness):
    expr, point, ranges, _ = case
    dent = exp(-(((var("x") - point["x"]) * 10**sharpness) ** 2))
    claim = (expr - expr.subs(point)) ** 2 + 1 >= 2 * dent
    assert prove(claim, on=ranges, boxes=200).verdict != "proved"
