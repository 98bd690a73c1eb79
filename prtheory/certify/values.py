"""Certified values at a point."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from math import isclose
from typing import Any

from flint import arb, ctx

from ..errors import InputError
from ..formula import Expr, Operand, Relation, formula
from ..formula.defined import as_call
from ..formula.logic import Compound
from ..formula.tree import folded, walk
from .exclusive import exclusive
from .kernel.exact import PRECISIONS, Point, holds, is_defined, sign_of
from .kernel.goal import Fact, Invalid, domain
from .kernel.interval import Interval, enclosure
from .kernel.normal import NormalForm
from .samples import value_at

_FAULTS = {
    "div": "division by zero",
    "pow": "a power of zero, or a fractional power of a negative number",
    "sqrt": "the square root of a negative number",
    "log": "the logarithm of a number that is not positive",
    "log2": "the logarithm of a number that is not positive",
    "log10": "the logarithm of a number that is not positive",
    "atan2": "atan2 at the origin",
    "Gamma": "Gamma of a number that is not positive",
    "asin": "asin of a number outside [-1, 1]",
    "acos": "acos of a number outside [-1, 1]",
    "tan": "tan at a pole",
    "hyp2f1": "hyp2f1 of a number above 1, or of 1 where c - a - b <= 0",
}


class Undefined(InputError):
    """A formula has no value at a point."""


def fault(node: Expr, formulas: Sequence[Expr], values: Point) -> str:
    """What goes wrong where an operation is outside its domain.

    It is a part of the formulas, once they have the values. If it belongs to the definition of a
    function such as atan2, that is named in its place.
    """

    def has_it(*exprs: Expr) -> bool:
        return folded(node) in walk(*(folded(expr.subs(values)) for expr in exprs))

    op, shown = node.op, str(node)
    for part in walk(*formulas):
        if (call := as_call(part)) and call[0] in _FAULTS and has_it(part) and not has_it(*call[1]):
            op, shown = call[0], str(part)
    return f"{_FAULTS[op]}, in {shown if len(shown) < 80 else shown[:77] + '...'}"


def exact_point(point: Mapping[Any, str | Operand]) -> dict[str, Expr]:
    return {str(formula(name)): formula(value) for name, value in point.items()}


def describe(point: Mapping[str, object]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in point.items())


def require_defined(expr: Expr, point: Point) -> Expr:
    """The formula at a point. Raises `Undefined` if it has no value, `InputError` if in doubt."""
    if missing := expr.variables - point.keys():
        raise InputError(f"`{min(missing)}` has no value. Give it one.")
    for coordinate in point.values():
        require_defined(coordinate, {})
    constant = folded(expr.subs(point))
    if is_defined(constant, {}):
        return constant
    where = f" at {describe(point)}" if point else ""
    for node in walk(expr):
        for fact in domain(folded(node.subs(point))) if domain(node) else ():
            truth = holds(fact, {})
            if truth:
                continue
            what = fault(node, [expr], {})
            if truth is None:
                raise InputError(f"Could not rule out {what}{where}. Simplify it.")
            raise Undefined(f"Undefined{where}: {what}.")
    return constant


@exclusive
def enclose(
    expr: str | Operand, point: Mapping[Any, str | Operand] | None = None, *, digits: int = 30
) -> Interval:
    """Exact ends `low` and `high` around the value, agreeing to `digits` digits if possible.

    >>> root = enclose("sqrt(x)", {"x": 2})
    >>> 1.41421356 < root.low < root.high < 1.41421357
    True
    """
    expr, at = formula(expr), exact_point(point or {})
    constant = require_defined(expr, at)
    for bits in PRECISIONS[1:]:
        low, high = result = enclosure(constant, (), bits)
        with ctx.workprec(bits):
            if result.low.is_finite() and (high - low) * 10**digits <= abs(low):
                break
        if sign_of(constant) == 0:
            return Interval(arb(0), arb(0))
        with suppress(Invalid):
            constant = NormalForm()(constant).tree
    return result


@exclusive
def value(expr: str | Operand, point: Mapping[Any, str | Operand] | None = None) -> float:
    """The value as the nearest float, however much the formula cancels.

    >>> value("(1 - cos(s))/s^2", {"s": "1e-9"})
    0.5
    """
    expr, at = formula(expr), exact_point(point or {})
    if at and expr.variables <= at.keys() and all(x.op == "num" for x in at.values()):
        ball = value_at(expr, at, 256)  # Where the formula is smooth, one pass in balls will do.
        if ball is not None and ball.rel_accuracy_bits() > 64:
            return float(ball)
    low, high = map(float, enclose(expr, at, digits=17))
    if not isclose(low, high, rel_tol=1e-15, abs_tol=1e-300):
        raise InputError(f"{formula(expr)} cannot be computed closer than [{low:g}, {high:g}].")
    return high


def truth(relation: Relation) -> bool | None:
    """Whether an inequality between constants holds. None if it is undefined, or not known."""
    if isinstance(relation, Compound):
        goes_on = relation.word != "or"
        return next((found for found in map(truth, relation.parts) if found != goes_on), goes_on)
    margin = folded(relation.margin)
    return holds(Fact(margin, relation.strict), {}) if is_defined(margin, {}) else None


def approximately(expr: Expr, point: Point | None = None, digits: int = 7) -> str:
    """The value as a short decimal, for a message."""
    number = Decimal(rounded(enclose(expr, point, digits=digits + 5).high, digits + 5, up=True))
    return _written(Context(digits, Emin=-(10**17), Emax=10**17).normalize(number), digits)


def rough(point: Point, digits: int = 7) -> dict[str, str]:
    return {name: approximately(x, digits=digits) for name, x in point.items()}


def decimal(number: Fraction) -> str:
    """A number that has a finite decimal expansion, with all its digits."""
    context = Context(number.numerator.bit_length() + number.denominator.bit_length())
    return _written(context.divide(number.numerator, number.denominator).normalize(context), 16)


def _written(number: Decimal, digits: int) -> str:
    return f"{number:f}" if -7 < number.adjusted() < digits else f"{number:e}"


def rounded(end: arb, digits: int, *, up: bool) -> str:
    """An exact number as a decimal of at most `digits` digits, rounded up or down."""
    if not end.is_finite():
        return "inf" if end > 0 else "-inf"
    middle, radius, exponent = map(int, end.mid_rad_10exp(digits + 20))
    if abs(exponent) > 10**15:  # past the range of decimals
        tiny = "0" if (end > 0) != up else f"{'' if up else '-'}1e-999999"
        huge = ("inf" if up else "-inf") if (end > 0) == up else f"{'-' if up else ''}1e999999"
        return tiny if exponent < 0 else huge
    context = Context(digits, ROUND_CEILING if up else ROUND_FLOOR, -(10**17), 10**17)
    safe = (
        Decimal(middle + (radius if up else -radius)).scaleb(exponent, context).normalize(context)
    )
    return _written(safe, digits)
