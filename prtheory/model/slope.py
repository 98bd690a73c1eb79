"""The derivative of a loss, in a form that is safe to compute and easy to read."""

from fractions import Fraction
from functools import reduce

from ..errors import InputError
from ..formula import Expr, cosh, derivative, exp, formula, log, tanh
from ..formula.defined import as_call
from ..formula.probit import density, log_slope
from ..formula.tree import walk
from .terms import ONE, times


def slope(loss: Expr, p: str) -> Expr:
    """The derivative in p. For log cosh u, log(1 + eᵘ) and log Φ(u) it is never ∞/∞ or 0/0.

    Phi and atan2 get the derivatives that one would write, and not those of their definitions.
    """
    if any(x.op == "Gamma" and p in x.variables for x in walk(loss)):
        raise InputError("The derivative of Gamma is not in the formula language. Give a gradient.")
    safe = {}
    for node in walk(loss):
        match as_call(node):
            case "Phi", [u]:
                inner = derivative(u, p)
                safe[derivative(node, p)] = times(density(u), inner)
                safe[derivative(log(node), p)] = times(log_slope(u), inner)
                safe[derivative(log(1 - node), p)] = -times(log_slope(-u), inner)
            case "atan2", [y, x]:
                turn = times(x, derivative(y, p))
                if p in x.variables:
                    turn -= times(y, derivative(x, p))
                safe[derivative(node, p)] = turn / (x**2 + y**2)
    for u in (x.args[0] for x in walk(loss) if x.op in ("cosh", "exp") and p in x.variables):
        inner, logistic = derivative(u, p), 1 / (1 + exp(-u))
        for f, outer in ((cosh(u), tanh(u)), (1 + exp(u), logistic), (exp(u) + 1, logistic)):
            safe[derivative(log(f), p)] = outer if inner is ONE else outer * inner
    found = derivative(loss, p).subs({old: new for old, new in safe.items() if old.variables})
    return _with_one_number(found)


def _with_one_number(product: Expr) -> Expr:
    """A product with its rational factors multiplied together, so that 1/2·(2·x) is x."""
    number, others, waiting = Fraction(1), [], [product]
    while waiting:
        factor = waiting.pop()
        if factor.op == "mul":
            waiting += reversed(factor.args)
        elif factor.op == "num" and factor.value:
            number *= factor.value
        else:
            others.append(factor)
    return reduce(times, others, formula(number))
