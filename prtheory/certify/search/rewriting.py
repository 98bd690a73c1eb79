"""Steps that put a simpler formula in the place of f."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

from ...formula import Expr, var
from ...formula.tree import log, walk
from ..kernel.algebra import ONE
from ..kernel.goal import Goal, Invalid
from ..kernel.normal import NormalForm
from ..kernel.rules import Step
from .box_bound import size
from .monotonicity import zero_faces
from .situation import Situation
from .zero_sets import zero_sets

_MOST_TERMS = 24


@lru_cache(maxsize=4096)
def collapses(goal: Goal) -> bool:
    """Whether the normal form is so much simpler that it should be tried before anything else."""
    try:
        normal = NormalForm(goal.box, goal.given)
        form = normal(goal.f)
        vast = len(goal.f.variables) > 1 and not all(each.low and each.high for each in goal.box)
        if vast and sum(bool(f.tree.variables) for f, _ in normal.factors(form)[1]) > 1:
            return True
        return 3 * size(form.tree) < 2 * size(goal.f) - 15
    except Invalid:
        return False


def outer(here: Situation) -> Iterator[Step]:
    if here.goal.f.op == "abs":
        yield "inside", -1
    yield ("inside",)
    if here.goal.f.op == "sub":
        a, b = here.goal.f.args
        if (a.op == "exp" and len(here.ranges) > 1) or any(map(_is_exp_of_a_quotient, (a, b))):
            yield "logarithms", str(a), str(b)


def _is_exp_of_a_quotient(expr: Expr) -> bool:
    """The normal form would break it into many atoms."""
    divisors = (node.args[1] for node in walk(expr) if node.op == "div")
    return expr.op == "exp" and any(d.variables and d.op in ("add", "sub") for d in divisors)


def roots(here: Situation) -> Iterator[Step]:
    """Raise both sides to a power, if one of them is a root."""
    for side in here.goal.f.args if here.goal.f.op == "sub" else ():
        for factor, _ in _factors_of(side):
            exponent = factor.args[1].value if factor.op == "pow" else Fraction(0)
            if factor.variables and (n := 2 if factor.op == "sqrt" else exponent.denominator) > 1:
                yield "powers", n


def without_a_root(here: Situation) -> Iterator[Step]:
    """a + b·√h is (a² − b²·h)/(a − b·√h), which helps if a and b have opposite signs."""
    f = here.normal(here.goal.f)
    if f.bottom != ONE or len(f.top) > _MOST_TERMS or not (conjugate := f.conjugate()):
        return
    root_part = ((f - conjugate) / 2).tree
    if any(node.op == "sqrt" and node.variables for node in walk(root_part)):
        for other in (conjugate, -conjugate):
            if here.seems((other - f).tree) and here.seems(other.tree, strict=True):
                yield "below", str(1 / other.tree), str((f * other).tree)


def algebra(here: Situation) -> Iterator[Step]:
    # With several variables, clearing a denominator tends to spoil the next derivative.
    splits = sum(max(n, 0) for f, n in here.factors if f.tree.variables) != 1
    if (
        len(here.ranges) > 1
        and not (splits or collapses(here.goal))
        and size(here.goal.f) < min(80, 1.5 * size(here.normal(here.goal.f).tree))
    ):
        yield from zero_faces(here)
    yield from by_factors(here)


def by_factors(here: Situation) -> Iterator[Step]:
    """Show a sign for each factor. If several change sign, take the simplest by cases."""
    signed = zip(here.factors, here.factoring[1], strict=True)
    changing = [f.tree for (f, n), sign in signed if n % 2 and not sign]
    if len(changing) > 1 and len(here.ranges) > 1:
        simplest = min(changing, key=size)
        sets = ((x.name, value) for x in here.ranges for value in zero_sets(here, simplest, x))
        lines = (var(x) - value for x, value in sets if value.variables)
        yield "cases", str(next(lines, simplest))
    yield here.factoring


def without_logarithms(here: Situation) -> Iterator[Step]:
    """f is a multiple of log h, where h has no function that f had not, and no logarithm."""
    old = {node.op for node in walk(here.goal.f) if node.variables}
    if "log" not in old:
        return
    f = here.normal(here.goal.f)
    known = len(here.normal.atoms)
    weight = next((abs(k) for k, term in f.terms() if term.tree.op == "log"), None)
    if weight and f.bottom == ONE:
        h = here.normal.exp(f / weight).tree
        is_new = any(a.op == "exp" and a.variables for a in here.normal.atoms[known:])
        if not (is_new or any(node.op == "log" and node.variables for node in walk(h))):
            yield "below", str(weight), str(log(h))


def _factors_of(expr: Expr) -> list[tuple[Expr, int]]:
    """The parts of a chain of products and quotients, each with the power 1 or −1."""
    found: list[tuple[Expr, int]] = []
    waiting = [(expr, 1)]
    while waiting and len(found) < 32:
        node, n = waiting.pop()
        if node.op in ("mul", "div"):
            waiting += [(node.args[1], n if node.op == "mul" else -n), (node.args[0], n)]
        else:
            found.append((node, n))
    return found + waiting
