"""Arithmetic that leaves out a term of 0 and a factor of 1, so that formulas read well."""

from ..formula import Expr, formula

ZERO, ONE = formula(0), formula(1)


def plus(a: Expr, b: Expr) -> Expr:
    if a is ZERO or b is ZERO:
        return b if a is ZERO else a
    if a.op == b.op == "num":
        return formula(a.value + b.value)
    if b.op == "neg":
        return -plus(a.args[0], b.args[0]) if a.op == "neg" else minus(a, b.args[0])
    return 2 * a if a is b else a + b


def minus(a: Expr, b: Expr) -> Expr:
    if b is ZERO:
        return a
    if a is b:
        return ZERO
    return -b if a is ZERO else a - b


def times(a: Expr, b: Expr) -> Expr:
    if a is ZERO or b is ZERO:
        return ZERO
    if a.op == "neg":
        return times(a.args[0], b.args[0]) if b.op == "neg" else -times(a.args[0], b)
    return b if a is ONE else a if b is ONE else a * b


def over(a: Expr, b: Expr) -> Expr:
    return a if b is ONE else a / b
