"""Rewriting a formula so that its limit at infinity can be read off."""

from collections.abc import Iterator
from contextlib import suppress

from ....formula import Expr, formula, var
from ....formula.tree import fold, walk
from ...kernel.algebra import Ratio
from ...kernel.exact import is_defined
from ...kernel.goal import Goal, Invalid
from ...kernel.limit import limit
from ...kernel.normal import NormalForm
from ...kernel.rules import Step
from ..exact_zeros import atoms_in, coefficients


def factors_of(expr: Expr) -> list[tuple[Expr, int]]:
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


def with_a_limit(goal: Goal, x: str, side: int) -> Iterator[Step]:
    """Steps to a multiple of f whose limit as x → side·∞ the kernel can read, if it cannot f's."""

    def has_limit(expr: Expr) -> bool:
        with suppress(Invalid):
            return all(p.variables or is_defined(p, {}) for p in limit(expr, x, side, goal.box))
        return False

    def in_reciprocals(node: Expr, args: list[Expr]) -> Expr:
        """A product with its rational factors written in 1/x, if that helps."""
        node, flip = node.with_args(args), {x: 1 / var(x)}
        if node.op not in ("mul", "div") or has_limit(node):
            return node
        parts = {True: formula(1), False: formula(1)}
        for factor, n in factors_of(node):
            kind = is_rational(factor, x)
            parts[kind] = parts[kind] * factor if n > 0 else parts[kind] / factor
        new = NormalForm()(parts[True].subs(flip)).tree.subs(flip) * parts[False]
        return new if has_limit(new) else node

    if not has_limit(goal.f):
        for weight, g in [(formula(1), goal.f), *_isolated(goal, x)]:
            if has_limit(g := fold(g, in_reciprocals)):
                yield "below", str(weight), str(g)


def _isolated(goal: Goal, x: str) -> Iterator[tuple[Expr, Expr]]:
    """f as λ·(±A + the rest), for each function A that a derivative would then remove."""
    normal = NormalForm(goal.box, goal.given)
    f = normal(goal.f)
    for atom in atoms_in(f, x):
        rest, *slopes = coefficients(f, atom)
        if atom.op in ("erf", "erfc", "atan", "log") and len(slopes) == 1:
            weight = slopes[0] / Ratio(normal, f.bottom)
            for sign in (sign for sign in (1, -1) if normal.signs(weight * sign) <= {0, 1}):
                yield (weight * sign).tree, sign * atom + (rest / slopes[0] * sign).tree


def is_rational(expr: Expr, x: str) -> bool:
    return all(
        node.op in ("var", "add", "sub", "mul", "div", "neg")
        or (node.op == "pow" and node.args[1].is_integer)
        for node in walk(expr)
        if x in node.variables
    )
