"""The shortcuts of the planar quadrature, each against what it stands for."""

from math import erfc, pi, sqrt

import numpy as np
import pytest

from prtheory import Model
from prtheory.formula import evaluate, formula
from prtheory.symbolic.numeric.features import switches, tangents
from prtheory.symbolic.numeric.quadrature import quadrature
from prtheory.symbolic.numeric.roots import zeros_between
from prtheory.symbolic.numeric.shapes import is_conical, is_even, is_linear

rng = np.random.default_rng(0)
P, Y, Z = rng.normal(size=(3, 1000))


@pytest.mark.parametrize(
    ("text", "conical", "linear", "even"),
    [
        ("p - 2*y", True, True, False),
        ("p - y - 1", False, False, False),
        ("p + z", False, False, False),
        ("p^2 - y^2", True, False, True),
        ("p^2 - y", False, False, False),
        ("p^3/y + z", False, False, True),
        ("max(p, 0) - y", True, False, False),
        ("max(p, 1)", False, False, False),
        ("max(p, y)^2", True, False, False),
        ("p - sign(p)*abs(y)", True, False, False),
        ("sqrt(p^2 + y^2) - abs(p)", True, False, True),
        ("abs(p + 1)", False, False, False),
        ("exp(p/y) - 2", True, False, True),
        ("y*max(-1, min(1, p - y))", False, False, True),
        ("y*min(max(p, -1/2), 1/2)", False, False, True),
        ("y*max(-1, min(2, p))", False, False, False),
        ("y*max(1, min(-1, p))", False, False, False),
        ("y*max(-1, min(1, p - 1))", False, False, False),
        ("y*max(-1, min(1, max(p, 0)))", False, False, False),
        ("2^p", False, False, False),
        ("(tanh(p) - erf(y))*sin(y)*cos(p)", False, False, True),
        ("(tanh(p) - cos(y))*y", False, False, False),
        ("y*sign(p*max(abs(y) - 1, 0))", False, False, False),
    ],
)
def test_shapes(text, conical, linear, even):
    f = formula(text)
    assert (is_conical(f), is_linear(f), is_even(f)) == (conical, linear, even)
    here, stretched, opposite = (evaluate(f, p=k * P, y=k * Y, z=Z) for k in (1, 7, -1))
    assert not conical or np.array_equal(here > 0, stretched > 0)
    assert np.allclose(here, opposite) == even


@pytest.mark.parametrize(
    ("f", "most_calls"),
    [(np.sinh, 8), (lambda x: x**3, 56), (np.sign, 56), (lambda x: np.where(x > 0, 1, np.nan), 56)],
    ids=["smooth", "flat", "jump", "edge of the domain"],
)
def test_zeros_are_found_to_the_last_bits(f, most_calls):
    zeros, calls = rng.uniform(1, 2, 50), []

    def on_rows(x, row):
        calls.append(x)
        return f(x - zeros[row])

    found = zeros_between(on_rows, np.linspace(0.5, 2.5, 30)[None], 50, 54, None)
    assert abs(found[:, 0] - zeros).max() <= 2 * np.spacing(2.0) and len(calls) <= most_calls


@pytest.mark.parametrize(
    ("text", "radii"),
    [
        ("sign(abs(p) - 2)", [2]),
        ("sign((p - 3)^2 + (0.8*y - 0.6*v)^2 - 1)", [2, 4]),
        ("abs(p)", []),
    ],
)
def test_the_circles_that_touch_a_kink(text, radii):
    with np.errstate(all="ignore"):
        assert tangents(switches([formula(text)]), 0.6, 0.8) == pytest.approx(radii)


def tail(x):
    return erfc(x / sqrt(2)) / 2


@pytest.mark.parametrize(
    ("quantity", "exact"),
    [
        ("abs(p*y)", 2 / pi * (0.8 + 0.6 * np.arcsin(0.6))),  # conical and even
        ("sign(p)*sign(y)", 2 / pi * np.arcsin(0.6)),  # conical
        ("sign(abs(p) - 1)", 4 * tail(1) - 1),  # even, with kinks of both kinds
        ("sign(p - 1) + sign(1 - p)/2 + sign(y)", tail(1) - 1 / 2),  # one kink, written two ways
        ("sign(p - 1) - sign(p - 1.000001)", 2 * (tail(1) - tail(1.000001))),  # close tangents
        ("sign(p - 1) + sign(y - 0.999999)", 2 * (tail(1) + tail(0.999999) - 1)),
        ("sign(abs(p - 1) - 0.001)", 1 - 2 * (tail(0.999) - tail(1.001))),  # zeros beside a kink
        ("sign(min(abs(p), 2) - 1)", 4 * tail(1) - 1),
        ("z^4*y^2 + p*z", 3),
    ],
)
def test_means_with_each_shortcut(quantity, exact):
    model = Model("p + z", design="limit")
    (found,) = quadrature(model, [formula(quantity)], 0.6, 0.8, 2)
    assert abs(found.value - exact) <= found.error + 1e-14 < 1e-10
