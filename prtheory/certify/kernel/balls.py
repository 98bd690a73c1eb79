"""Lower bounds for smooth formulas, by the mean value theorem and by Taylor's, in Arb's balls.

Every operation that could leave its domain or meet a jump is checked, so a result also shows
that the formula is defined on the whole box.
"""

import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

from flint import arb, arb_series, ctx

from ...formula.calculus import derivative
from ...formula.program import Program, program_of
from ...formula.tree import Expr, parameters_of
from .goal import Box, Invalid, Range
from .interval import extent, gamma, hull, hyp2f1, rational

Ball = Any  #: an arb, or an arb_series for the Taylor coefficients at one


def _checked(f: Callable[..., Ball]) -> Callable[..., Ball]:
    def apply(*args: Ball) -> Ball:
        try:
            result = f(*args)
        except (ValueError, ZeroDivisionError, AttributeError, TypeError):
            raise Invalid("the formula is not smooth on the box") from None
        if not all(c.is_finite() for c in ([result] if type(result) is arb else result.coeffs())):
            raise Invalid("the formula is not smooth on the box")
        return result

    return apply


def _sign(x: Ball) -> arb:
    value = x if type(x) is arb else x[0]
    return arb(1) if value > 0 else arb(-1) if value < 0 else arb.nan()


def _power(x: Ball, n: int) -> Ball:
    """By multiplication, since Arb's own power of a ball around 0 is nan."""
    if n < 2:
        return _CHECKED["div"](1, _power(x, -n)) if n < 0 else x if n else arb(1)
    if n > 2**64:
        raise Invalid("an exponent is too large")
    half = _power(x, n // 2)
    return half * half * x if n % 2 else half * half


def _gamma(x: Ball) -> Ball:
    """The value comes from the ends of the ball: see `interval.gamma`."""
    if type(x) is arb:
        return arb.union(*gamma(hull(x))) if x > 0 else arb.nan()
    found = x.gamma()
    found[0] = _gamma(x[0])
    return found


def _hyp2f1(a: Fraction, b: Fraction, c: Fraction, x: Ball) -> Ball:
    """A ball must lie in the domain, which may hold 1.

    A derivative is a hyp2f1 with a domain of its own. Where that holds 1, the derivative is
    continuous up to 1, so the mean value theorem and Taylor's hold up to there too.
    """
    if type(x) is arb:
        if x < 1 or (x <= 1 and c - a - b > 0):
            return arb.union(*hyp2f1(a, b, c, hull(x)))
        return arb.nan()
    start = arb_series([_CHECKED["hyp2f1"](a, b, c, x[0])], prec=x.prec)
    if x.prec <= 1:
        return start
    # F(x) = F(x₀) + ∫ F′(x)·x′. The integral gains a term, so F′(x) needs one term less.
    raised = _hyp2f1(a + 1, b + 1, c + 1, arb_series(x.coeffs(), prec=x.prec - 1))
    return start + (rational(a * b / c) * raised * x.derivative()).integral()


_METHODS = "sqrt", "exp", "log", "sin", "cos", "tan", "asin", "acos", "atan", "erf", "erfc"
_PARTIAL: dict[str, Callable[..., Ball]] = {
    **{name: operator.methodcaller(name) for name in _METHODS},
    "Gamma": _gamma,
    "hyp2f1": _hyp2f1,
    "div": operator.truediv,
    "pow": lambda x, y: (y * _CHECKED["log"](x)).exp(),
    "sinh": lambda x: (x.exp() - (-x).exp()) / 2,
    "cosh": lambda x: (x.exp() + (-x).exp()) / 2,
    "tanh": lambda x: 1 - 2 / ((2 * x).exp() + 1),
    "sign": _sign,
    "abs": lambda x: abs(x) if type(x) is arb else _sign(x) * x,
    "min": lambda x, y: (x + y - _CHECKED["abs"](x - y)) / 2,
    "max": lambda x, y: (x + y + _CHECKED["abs"](x - y)) / 2,
}
_CHECKED: dict[str, Callable[..., Ball]] = {name: _checked(f) for name, f in _PARTIAL.items()}
_TOTAL: dict[str, Callable[..., Ball]] = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "neg")},
    "pi": arb.pi,
}


def _operation(node: Expr) -> Callable[..., Ball]:
    if node.op == "num":
        return partial(rational, node.value)
    if node.op == "pow" and node.args[1].is_integer:
        n = int(node.args[1].value)
        return lambda x, _: _power(x, n)
    if node.op == "hyp2f1":
        return partial(_CHECKED["hyp2f1"], *parameters_of(node))
    return _TOTAL.get(node.op) or _CHECKED[node.op]


@lru_cache(maxsize=512)
def program(exprs: tuple[Expr, ...], bits: int) -> Program:
    """The formulas as one function of balls. Make it and call it at the precision `bits`."""
    return program_of(exprs, _operation)


@lru_cache(maxsize=512)
def gradient(exprs: tuple[Expr, ...]) -> tuple[list[str], tuple[Expr, ...]]:
    """The variables, and the formulas followed by their derivatives in each variable in turn."""
    names = sorted(frozenset[str]().union(*(expr.variables for expr in exprs)))
    return names, (*exprs, *(derivative(expr, name) for name in names for expr in exprs))


@lru_cache(maxsize=65536)
def _ball(of: Range, bits: int) -> arb:
    low, high = extent(of, bits)
    ball = low.union(high)
    if not ball.is_finite():
        raise Invalid("the box is not bounded")
    return ball


@lru_cache(maxsize=4)
def slopes(exprs: tuple[Expr, ...], box: Box, bits: int) -> tuple[dict[str, arb], list[list[arb]]]:
    """A ball around the range of each variable, and each formula's slope in it over the box."""
    names, derivatives = gradient(exprs)
    ranges, n = {each.name: each for each in box}, len(exprs)
    with ctx.workprec(bits):
        balls = {name: _ball(ranges[name], bits) for name in names}
        values = program(derivatives, bits)(balls)
    return balls, [values[i : i + n] for i in range(n, len(values), n)]


def mean_value_bound(
    exprs: tuple[Expr, ...], weights: Sequence[arb], box: Box, bits: int
) -> tuple[arb, dict[str, arb]]:
    """A lower bound for Σ weight·formula on the box, and what each variable's width costs in it."""
    balls, rows = slopes(exprs, box, bits)
    with ctx.workprec(bits):
        centre, costs = {}, {}
        for (name, ball), row in zip(balls.items(), rows, strict=True):
            slope = sum(map(operator.mul, weights, row), arb(0))
            # Expand about mid + τ·rad. Any τ in [−1, 1] is sound, and this one loses least.
            ratio = (
                float(slope.mid() / slope.rad()) if slope.rad() > 0 else float(slope.mid() * 2**99)
            )
            tau = arb(-ratio if abs(ratio) < 1 else -1 if ratio > 0 else 1)
            centre[name] = ball.mid() + tau * ball.rad()
            costs[name] = (slope.upper() * (1 + tau)).max(-slope.lower() * (1 - tau)) * ball.rad()
        value = sum(map(operator.mul, weights, program(exprs, bits)(centre)), arb(0))
        return (value - sum(costs.values())).lower(), costs


def is_convex(expr: Expr, box: Box, bits: int) -> bool:
    """Whether the formula is certainly smooth on the box, with a positive definite Hessian."""
    try:
        hessian = [row[1:] for row in slopes(gradient((expr,))[1], box, bits)[1]]
    except Invalid:
        return False
    with ctx.workprec(bits):
        while hessian and hessian[0][0] > 0:  # Elimination meets only positive pivots.
            (pivot, *top), *rows = hessian
            hessian = [
                [x - a * b / pivot for b, x in zip(top, row, strict=True)] for a, *row in rows
            ]
    return not hessian


def series(expr: Expr, at: arb, order: int) -> list[arb]:
    """The Taylor coefficients of a formula in one variable, for each point of a ball."""
    ctx.cap = max(ctx.cap, order + 1)  # Arb drops the terms past this in silence.
    (x,), nothing = expr.variables, arb_series([], prec=order + 1)
    found = program((expr,), ctx.prec)({x: arb_series([at, 1], prec=order + 1)})[0] + nothing
    if found.prec <= order:
        raise Invalid("the series is too short")
    return [found[k] for k in range(order + 1)]


@lru_cache(maxsize=1024)
def taylor_bound(expr: Expr, order: int, over: Range, bits: int) -> arb:
    """A lower bound in one variable: the series at the middle, and Lagrange's remainder."""
    with ctx.workprec(bits):
        ball = _ball(over, bits)
        at_middle, on_range = series(expr, ball.mid(), order), series(expr, ball, order)
        terms = [*at_middle[1:order], on_range[order]]
        loss = sum(abs(c) * ball.rad() ** k for k, c in enumerate(terms, 1))
        bound: arb = (at_middle[0] - loss).lower()
        return bound
