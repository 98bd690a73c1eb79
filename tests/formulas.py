"""Random formulas in x and y, and their values by mpmath."""

import mpmath as mp
from hypothesis import strategies as st

from prtheory.formula import Expr, formula, pi, var
from prtheory.formula.numeric import function_of, mpmath_arithmetic

UNARY = [
    "neg",
    "sqrt",
    "exp",
    "log",
    "sin",
    "cos",
    "tan",
    "asin",
    "acos",
    "atan",
    "tanh",
    "erf",
    "erfc",
    "abs",
]
numbers = st.fractions(-3, 3, max_denominator=8)


def formulas(leaves=6):
    return st.recursive(
        st.sampled_from([var("x"), var("y"), pi]) | numbers.map(formula),
        lambda parts: (
            st.builds(Expr, st.sampled_from(UNARY), parts)
            | st.builds(
                Expr, st.sampled_from(["add", "sub", "mul", "div", "min", "max"]), parts, parts
            )
            | st.builds(pow, parts, st.sampled_from([2, 3, -1, 0.5]))
        ),
        max_leaves=leaves,
    )


def reference(expr, point):
    """The value to 100 digits, as an exact binary number."""
    with mp.workdps(100):
        values = {name: mp.mpf(q.numerator) / q.denominator for name, q in point.items()}
        return mp.re(function_of(expr, mpmath_arithmetic())(values))
