"""What stored certificates of format 1 rely on, beyond the rules."""

from hashlib import sha256
from itertools import product

from prtheory.certify.kernel.checker import check
from prtheory.certify.kernel.normal import NormalForm
from prtheory.formula import Expr, formula
from tests.certify.kernel.spelling import box, problem

# fmt: off
LEAVES = [
    "x", "beta_1", "pi", "0", "2", "-2", "1/3", "-1/3", "1/2", "3/8", "0.2", "-0.25e-1", "12.34",
    "1e9", "1e10", "25e12", "1e-6", "1e-7", "-12e-9", "1/15",
]
UNARY = [
    "neg", "sqrt", "exp", "log", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh",
    "tanh", "erf", "erfc", "Gamma", "abs", "sign",
]
# fmt: on
BINARY = ["add", "sub", "mul", "div", "pow", "min", "max"]
ADVICE = (
    "The rule `factor` lists signs in the order of the factors' text, so this change would orphan "
    "stored certificates. Keep the old printer as the key of the sort in `Algebra.factors`."
)


def applied(parts):
    """Every operation on every choice of the parts."""
    yield from (Expr(op, x) for op, x in product(UNARY, parts))
    yield from (Expr(op, x, y) for op, x, y in product(BINARY, parts, parts))


def test_the_text_of_a_tree_is_that_of_the_first_release():
    parts = [*map(formula, LEAVES), *applied([formula("x"), formula("-2")])]
    texts = "\n".join(map(str, applied(parts)))
    assert sha256(texts.encode()).hexdigest()[:16] == "fdc3a4f103bba25f", ADVICE


def test_factors_come_in_the_order_of_their_text():
    factors = ["-2 + x", "1 + x", "exp(x)", "hyp2f1(-1/2, 0.2, 2, x)", "pi", "x", "x + y", "y"]
    normal = NormalForm(box("x=0:1 y=0:1"))
    found = normal.factors(normal(formula("*".join(f"({f})" for f in reversed(factors)))))[1]
    assert [str(f.tree) for f, _ in found] == factors, ADVICE


def test_a_variable_may_be_called_hyp2f1():
    certificate = {
        "format": "prtheory-certificate/1",
        "problem": problem("hyp2f1*(1 - hyp2f1) >= 0", "hyp2f1=0:1"),
        "point": {"hyp2f1": "0"},
        "proof": [["concave", "hyp2f1"], ["enclose"], ["enclose"], ["enclose"]],
    }
    assert str(check(certificate)) == "hyp2f1*(1 - hyp2f1) >= 0 for 0 <= hyp2f1 <= 1"
