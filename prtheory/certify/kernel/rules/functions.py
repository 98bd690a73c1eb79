"""Rules from the theory of the Gamma function and of the circular functions."""

from fractions import Fraction

from flint import fmpq

from ....formula.calculus import derivative
from ....formula.tree import Expr, as_expr, fold, folded, log, pi, var
from ..algebra import fraction
from ..exact import sign_of
from ..goal import Fact, Goal, Range
from ..normal import NormalForm
from .slopes import is_affine
from .step import constant, defined, formula_in, is_fresh, part_of, replaced, require, rule

MOST_TERMS = 16  #: of Stirling's series


@rule
def recurrence(goal: Goal, text: str) -> list[Goal]:
    """Γ(z) = Γ(z + 1)/z, for z > 0, which holds wherever Γ(z) is defined (DLMF 5.5.1)."""
    part = part_of(goal, text)
    require(part.op == "Gamma", "the part is not a Gamma")
    z = part.args[0]
    return [replaced(goal, part, Expr("Gamma", z + 1) / z)]


@rule
def stirling(goal: Goal, text: str, n: int, u: str) -> list[Goal]:
    """log Γ(z) is Stirling's series up to u times its n-th term, for some u in [0, 1].

    For z > 0 the remainder lies between 0 and the first term that is left out (DLMF 5.11.1 and
    5.11(ii)). The new goal forgets how u depends on z.
    """
    part = part_of(goal, text)
    require(part.op == "log" and part.args[0].op == "Gamma", "the part is not a log of a Gamma")
    require(n in range(1, MOST_TERMS + 1), "the number of terms is out of range")
    require(is_fresh(goal, u), "the new variable needs a new name")
    z = part.args[0].args[0]
    *terms, last = (
        as_expr(fraction(fmpq.bernoulli(2 * k)) / (2 * k * (2 * k - 1))) / z ** (2 * k - 1)
        for k in range(1, n + 1)
    )
    series = sum(terms, (z - Fraction(1, 2)) * log(z) - z + log(2 * pi) / 2) + var(u) * last
    return [
        replaced(goal, part, series)._replace(box=(*goal.box, Range(u, as_expr(0), as_expr(1))))
    ]


@rule
def log_convex(goal: Goal, first: str, middle: str, last: str) -> list[Goal]:
    """For 0 < a ≤ b ≤ c, log Γ(b) is at most the chord from a to c (DLMF 5.5(iv)). Assume that."""
    a, b, c = (formula_in(goal, text) for text in (first, middle, last))
    room = (c - b) * log_gamma(a) + (b - a) * log_gamma(c) - (c - a) * log_gamma(b)
    in_order = goal.show(a, strict=True), goal.show(b - a), goal.show(c - b)
    return [*defined(goal, a, b, c), *in_order, goal.assuming(Fact(room))]


def log_gamma(z: Expr) -> Expr:
    """With the value of Γ written out, if z is a small whole number or half of one."""
    is_known = z.op == "num" and 0 < z.value <= 100 and z.value.denominator <= 2
    return log(NormalForm().gamma(z.value).tree if is_known else Expr("Gamma", z))


@rule
def period(goal: Goal, x: str, start: str, stop: str) -> list[Goal]:
    """One period will do, if adding it to x changes neither f nor where f is defined.

    Every real number is a whole number of periods from a point of the new range. The givens that
    may change on the way are dropped.
    """
    low, high = constant(start), constant(stop)
    length = folded(high - low)
    require(sign_of(length) == 1, "the period is not positive")
    require(repeats(goal.f, goal.range(x).name, length), "the formula does not have this period")
    given = tuple(fact for fact in goal.given if repeats(fact.margin, x, length))
    return [goal._replace(given=given).within(Range(x, low, high))]


def repeats(expr: Expr, x: str, length: Expr) -> bool:
    """Whether x enters only through angles a·x + b, with a·length a whole number of turns."""

    def is_unchanged(node: Expr, args: list[bool]) -> bool:
        if node.op in ("sin", "cos", "tan") and is_affine(node.args[0], x):
            turns = NormalForm()(derivative(node.args[0], x) * length / (2 * pi)).value
            return turns is not None and turns.denominator == 1
        return all(args) and node is not var(x)

    return fold(expr, is_unchanged)
