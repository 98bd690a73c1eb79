"""Functions that are defined by others, `and`, `or`, `=`, and names for formulas."""

import math
import operator
from itertools import product

import mpmath as mp
import numpy as np
import pytest
from scipy.special import ndtr

from prtheory import InputError
from prtheory.certify import value
from prtheory.certify.values import truth
from prtheory.formula import (
    Phi,
    atan2,
    derivative,
    equal,
    evaluate,
    formula,
    latex,
    log2,
    log10,
    relations,
    variables,
)
from prtheory.formula.lets import definitions, written_out
from prtheory.formula.logic import readings
from prtheory.formula.parse import relation

x, y = variables("x y")
COORDINATES = [-3, -0.2, -1e-9, 0, 1e-9, 0.5, 2]


def test_atan2_is_the_angle_in_proofs_and_in_doubles():
    for a, b in product(COORDINATES, repeat=2):
        if a or b:
            angle = pytest.approx(math.atan2(b, a), rel=1e-14, abs=0)
            assert value(atan2(y, x), {x: a, y: b}) == angle
            assert evaluate(atan2(y, x), x=a, y=b) == angle
    with pytest.raises(InputError, match=r"atan2 at the origin, in atan2\(y, x\)"):
        value(atan2(y, x), {x: 0, y: 0})


def test_values_and_slopes():
    at = np.array([-30, -1, 0, 0.5, 8])
    assert evaluate(Phi(x), x=at) == pytest.approx(ndtr(at), rel=1e-12, abs=0)
    assert value(derivative(Phi(x), x), {x: 1}) == pytest.approx(float(mp.npdf(1)))
    assert (value(log2(8)), value(log10("1/100"))) == (3, -2)
    assert value(derivative(atan2(y, x), y), {x: -1, y: 2}) == pytest.approx(-1 / 5)


@pytest.mark.parametrize(
    "text",
    [
        *("Phi(-x)^2", "2*log2(x + 1)/log10(3)", "atan2(atan2(y, 1), -x)", "atan2(x, x) - Phi(1)"),
        *("log(x)/log(2)", "erfc(-x/sqrt(2))/2"),
    ],
)
def test_a_formula_is_printed_as_it_was_typed(text):
    assert str(formula(text)) == text


def test_other_spellings():
    assert formula("Φ(x) + log₂(x) + arctan2(y, x)") is Phi(x) + log2(x) + atan2(y, x)
    assert latex("Phi(x) + log10(y)") == r"\Phi(x) + \log_{10}(y)"
    assert relation("x == 1 ∧ (y < 0 ∨ y > 1)") == equal(x, 1) & ((y < 0) | (y > 1))
    assert latex("x = 1 or 0 < y < x") == r"x = 1\ \text{or}\ (0 < y < x)"


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("x > 0 or y > 0 and x < y", "x > 0 or (y > 0 and x < y)"),
        ("(x > 0 or y > 0) and x < y", "(x > 0 or y > 0) and x < y"),
        ("((x + 1) > 0 or ((y) > 0 or [x = y]))", "x + 1 > 0 or y > 0 or x = y"),
        ("0 <= x = y or -x > 1", "(0 <= x and x = y) or -x > 1"),
        ("|x| > 1 or |y| > 2x or (x + 1)*y > 0", "abs(x) > 1 or abs(y) > 2*x or (x + 1)*y > 0"),
        ("or > and or and*or < Phi - log2", "or > and or and*or < Phi - log2"),
    ],
)
def test_and_binds_tighter_than_or(typed, read):
    assert str(relation(typed)) == read
    assert relation(read) == relation(typed)


@pytest.mark.parametrize(
    "typed", ["x > 0 or y", "x or y > 0", "x > 0 or", "(x > 0)*2 > 1", "(x > 0", "(" * 999 + "x<1"]
)
def test_half_a_condition_is_refused(typed):
    with pytest.raises(InputError):
        relations(typed)


def test_the_margin_and_the_readings_agree_with_logic_at_every_tie():
    signs = [operator.lt, operator.le, operator.eq]
    for first, second, third in product(signs, repeat=3):
        a, b, c = (
            equal(*sides) if sign is operator.eq else sign(*sides)
            for sign, sides in ((first, (x, 0)), (second, (y, 0)), (third, (x, y)))
        )
        for u, v in product([-1, 0, 1], repeat=2):
            p, q, r = first(u, 0), second(v, 0), third(u, v)
            for whole, expected in (((a | b) & c, (p or q) and r), (a & b | c, (p and q) or r)):
                at = whole.subs(x=u, y=v)
                for margin in (value(at.margin), evaluate(at.margin)):
                    assert (margin > 0 if at.strict else margin >= 0) == expected
                assert [end for path, end in readings(at) if all(map(truth, path))] == [expected]


def test_names_may_use_each_other():
    named = definitions({"v": "1 + u^2", "u": "x*y"})
    assert str(written_out(relation("v > u or v = 1"), named)) == (
        "1 + (x*y)^2 > x*y or 1 + (x*y)^2 = 1"
    )


@pytest.mark.parametrize(
    ("let", "says"),
    [
        ({"u": "v", "v": "u + 1"}, "defined by itself"),
        ({"u": "u + 1"}, "defined by itself"),
        ({"x": "1"}, "has a meaning"),
        ({"λ": "1", "lambda": "2"}, "has a meaning"),
        ({"pi": "3"}, "cannot name"),
        ({"n": "10^9", "u": "y^n"}, "at most 10,000"),
        ({f"u{i + 1}": f"u{i}*u{i}" for i in range(80)}, "past the limit"),
        ({f"u{i + 1}": f"sin(u{i})" for i in range(200)}, "nests deeper"),
    ],
)
def test_bad_names_are_refused(let, says):
    with pytest.raises(InputError, match=says):
        definitions(let, taken=["x"])
