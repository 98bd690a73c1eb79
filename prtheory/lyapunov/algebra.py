"""The variables of a drift condition, and exact arithmetic on formulas in them."""

from collections.abc import Iterable
from fractions import Fraction
from functools import cache, reduce
from operator import add, mul

from ..certify import enclose
from ..certify.kernel.goal import Fact, Invalid, Range
from ..certify.kernel.normal import NormalForm
from ..certify.values import rounded
from ..errors import InputError
from ..formula import Expr, Operand, formula, variables
from ..formula.tree import fold, folded
from ..model.terms import ONE, ZERO, minus

#: The state, the dimension, h = 1/d, and w = s²/(s² + q·h) for a number q.
r, s, d, h, w = variables("r s d h w")


class NotCovered(InputError):
    """The model or the function lies outside the argument of argument.md."""


def total(terms: Iterable[Expr]) -> Expr:
    kept = [term for term in terms if term is not ZERO]
    return reduce(add, kept) if kept else ZERO


def product(*factors: Operand) -> Expr:
    kept = [factor for factor in map(formula, factors) if factor is not ONE]
    return ZERO if ZERO in kept else reduce(mul, kept) if kept else ONE


def power(base: Expr, n: int | Fraction) -> Expr:
    return ONE if n == 0 else base if n == 1 else base**n


def combination(weights: Iterable[Fraction], terms: Iterable[Expr]) -> Expr:
    """Σ weight·term, as one would write it."""
    found = ZERO
    for weight, term in zip(weights, terms, strict=True):
        if weight and found is ZERO:
            found = product(weight, term)
        elif weight:
            size = product(abs(weight), term)
            found = found + size if weight > 0 else found - size
    return found


def without_zeros(expr: Expr) -> Expr:
    """The same formula wherever it is defined, without its terms that have a factor 0."""

    def rebuild(node: Expr, args: list[Expr]) -> Expr:
        if ZERO not in args:
            return node.with_args(args)
        match node.op:
            case "add":
                return total(args)
            case "sub":
                return minus(*args)
            case "mul":
                return ZERO
        return ZERO if node.op == "div" and args[0] is ZERO else node.with_args(args)

    return fold(expr, rebuild)


def _normal_form(expr: Expr, *positive: Expr) -> NormalForm:
    box = tuple(Range(name, None, None) for name in sorted(total([expr, *positive]).variables))
    return NormalForm(box, tuple(Fact(each, strict=True) for each in positive))


@cache
def simplified(expr: Expr, *positive: Expr) -> Expr:
    """The normal form, as a product of its factors, where the given quantities are positive."""
    normal = _normal_form(expr, *positive)
    unit, factors = normal.factors(normal(expr), roots_out=False)
    # A ball around a power of a denominator soon holds 0, so each is inverted first.
    return product(unit, *(power(f.tree if n > 0 else 1 / f.tree, abs(n)) for f, n in factors))


@cache
def is_zero(expr: Expr, *positive: Expr) -> bool:
    """Whether a formula is certainly 0 wherever it is defined and the quantities are positive."""
    try:
        return not _normal_form(expr, *positive)(expr).top
    except Invalid:
        return False


def above(constant: Operand, digits: int = 3) -> Fraction:
    """A short decimal that is certainly not below a constant."""
    exact = folded(formula(constant))
    if exact.op == "num" and len(str(exact).strip("-0.")) <= digits:
        return exact.value
    return Fraction(rounded(enclose(exact).high, digits, up=True))


def below(constant: Operand, digits: int = 3) -> Fraction:
    return -above(-formula(constant), digits)


def factor_out(expr: Expr, x: Expr) -> tuple[Fraction, Expr]:
    """A power k and a formula e with expr = xᵏ·e where x > 0. x may be any part of it.

    Powers of x are drawn out of sums, products and roots, so that e often has a value at x = 0.
    """
    Part = tuple[Fraction, Expr]

    def whole(part: Part) -> Expr:
        k, rest = part
        return product(power(x, k), rest) if k >= 0 else rest / power(x, -k)

    def split(node: Expr, args: list[Part]) -> Part:
        if node is x:
            return Fraction(1), ONE
        if not node.args or not x.variables <= node.variables:
            return Fraction(0), node
        (j, a), (k, b) = args[0], args[-1]
        match node.op:
            case "add" | "sub" if b is ZERO:
                return j, a
            case "add" | "sub" if a is ZERO:
                return k, b if node.op == "add" else -b
            case "add" | "sub":
                least = min(j, k)
                return least, Expr(node.op, whole((j - least, a)), whole((k - least, b)))
            case "neg":
                return j, -a
            case "mul":
                return j + k, product(a, b)
            case "div":
                return j - k, a if b is ONE else a / b
            case "sqrt" | "abs":
                return j / 2 if node.op == "sqrt" else j, a if a is ONE else Expr(node.op, a)
            case "pow" if node.args[1].op == "num":
                return j * b.value, a if a is ONE else a**b
        return Fraction(0), node.with_args([whole(each) for each in args])

    return fold(folded(expr), split)


def with_power_in_front(expr: Expr, x: Expr) -> Expr:
    """The same formula for x > 0, written as `factor_out` splits it."""
    k, rest = factor_out(expr, x)
    return product(power(x, k), rest)
