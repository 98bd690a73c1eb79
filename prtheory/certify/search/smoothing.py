"""Steps that rid a formula of what Taylor forms handle badly: kinks and denominators."""

from fractions import Fraction
from functools import lru_cache
from math import comb, inf

from ...formula import derivative, formula
from ...formula.tree import Expr, fold, folded
from ..kernel.goal import Goal, Invalid
from ..kernel.interval import enclosure
from ..kernel.normal import NormalForm
from ..kernel.rules import Step
from ..samples import corners, ends, value_at
from .box_bound import size
from .degrees import degree
from .exact_zeros import kinks, switch

_RATIONAL = ("add", "sub", "neg", "mul", "div", "pow")
_MOST_TERMS = 300


def without_a_kink(goal: Goal, most: int) -> Step | None:
    """The step that removes one of the kinks in a box, unless more than `most` cut through it."""
    inside = []
    for kink in kinks(goal.f):
        low, high = enclosure(switch(kink), goal.box, goal.bits)
        if kink.op != "sign" and (low >= 0 or high <= 0):
            return "branch", str(kink)
        if low <= 0 <= high:
            inside.append(kink)
    for line in map(switch, inside):
        if (zero := _zero_of_a_line(line)) is not None:
            low_end, high_end = ends(over := goal.range(*line.variables))
            if (low_end is None or low_end < zero) and (high_end is None or zero < high_end):
                return "split", over.name, str(formula(zero))
    return ("branch", str(inside[0])) if 0 < len(inside) <= most else None


@lru_cache(maxsize=1024)
def _zero_of_a_line(h: Expr) -> Fraction | None:
    """Where a·x + b vanishes, for rational a and b."""
    if len(h.variables) != 1 or degree(h, h.variables) != 1:
        return None
    (x,) = h.variables
    zero = folded(-h.subs({x: 0}) / derivative(h, x))
    return zero.value if zero.op == "num" else None


def without_denominators(goal: Goal) -> Step | None:
    """The step that leaves the numerator, whose Taylor model is good on much larger boxes."""
    if not 1 < _terms_of_denominator(goal.f) <= _MOST_TERMS:
        return None
    try:
        normal = NormalForm(goal.box, goal.given)
        factors = normal.factors(normal(goal.f))[1]
    except Invalid:
        return None
    if sum(size(f.tree) for f, _ in factors) > 100 + 10 * size(goal.f):
        return None
    signs = []
    for f, power in factors:
        sign = normal.known_sign(f)
        if power < 0 and f.tree.variables:
            values = [value_at(f.tree, corner) for corner in corners(goal.box)]
            if any(value is None or value.contains(0) for value in values):
                return None  # The numerator may vanish at this pole, where f has room.
            if not sign and not goal.given:  # It keeps its sign, or f would be undefined.
                sign = 1 if all(value is not None and value > 0 for value in values) else -1
        signs.append(sign)
    return "factor", signs


@lru_cache(maxsize=1024)
def _terms_of_denominator(f: Expr) -> int:
    """About how many terms the common denominator of a formula has, outside its functions."""

    def combine(node: Expr, below: list[frozenset[Expr]]) -> frozenset[Expr]:
        own = [node.args[1]] if node.op == "div" and node.args[1].variables else []
        return frozenset(own).union(*below) if node.op in _RATIONAL else frozenset()

    denominators = fold(f, combine)
    names = frozenset[str]().union(*(each.variables for each in denominators))
    degrees = [degree(each, each.variables) for each in denominators]
    return comb(len(names) + sum(1 if d == inf else int(min(d, 99)) for d in degrees), len(names))
