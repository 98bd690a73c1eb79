"""Guesses at exact zeros: of a formula in one variable, or of a number known to some digits."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from math import exp, isfinite, log, pi

from ...formula import Expr, derivative, formula, sqrt, tree, var
from ...formula.tree import FUNCTIONS, folded, walk
from ..kernel.algebra import Ratio
from ..kernel.goal import Goal, Invalid, conditions
from ..kernel.normal import NormalForm

_INVERSES = {
    "exp": tree.log,
    "log": tree.exp,
    "sqrt": lambda x: x**2,
    "abs": lambda x: x,
    "sin": tree.asin,
    "cos": tree.acos,
    "acos": tree.cos,
    "atan": tree.tan,
}


def coefficients(f: Ratio, atom: Expr) -> list[Ratio]:
    """f's numerator as a polynomial in one atom, lowest power first."""
    rest, found = f.top, []
    while rest:
        rest, remainder = divmod(rest, f.algebra.atom(atom).top)
        found.append(Ratio(f.algebra, remainder))
    return found


def atoms_in(f: Ratio, x: str) -> list[Expr]:
    return [a for a in f.algebra.atoms if x in a.variables and len(coefficients(f, a)) > 1]


def solve(expr: Expr, x: str, normal: NormalForm, depth: int = 3) -> list[Expr]:
    """Some values of x, in the other variables, at which a formula may vanish."""
    found: list[Expr] = []
    with suppress(Invalid):
        for f, power in normal.factors(normal(expr))[1]:
            atoms = atoms_in(f, x)
            if power < 0 or len(atoms) != 1:
                continue
            for level in _roots(coefficients(f, atom := atoms[0])):
                with suppress(Invalid):
                    if atom is var(x):
                        found.append(normal(level).tree)
                    elif atom is tree.exp(var(x)) and normal.known_sign(normal(level)) == 0:
                        found.append(tree.log(level))  # The normal form would make it log |level|.
                    elif atom.op in _INVERSES and depth:
                        found += solve(
                            atom.args[0] - _INVERSES[atom.op](level), x, normal, depth - 1
                        )
    return found


def _roots(c: list[Ratio]) -> list[Expr]:
    if len(c) == 2:
        return [(-c[0] / c[1]).tree]
    if len(c) == 3:
        root = sqrt((c[1] * c[1] - c[0] * c[2] * 4).tree)
        return [(side * root - c[1].tree) / (2 * c[2].tree) for side in (1, -1)]
    if not any(middle.top for middle in c[1:-1]):
        return [side * abs((c[0] / c[-1]).tree) ** Fraction(1, len(c) - 1) for side in (1, -1)]
    return []


@lru_cache(maxsize=1024)
def special_values(goal: Goal, x: str) -> list[Expr]:
    """Where f or its slope vanishes, where it has a kink or an edge, and where the region ends."""
    try:
        normal = NormalForm(goal.box, goal.given)
        exprs = [goal.f, derivative(goal.f, x), *map(switch, kinks(goal.f))]
    except (Invalid, NotImplementedError):
        return []
    exprs += [node.args[0] for node in walk(goal.f) if node.op in FUNCTIONS]
    exprs += [node.args[-1] for node in walk(goal.f) if node.op == "hyp2f1"]
    exprs += [fact.margin for fact in (*conditions(goal.f), *goal.given)]
    exprs = [e.args[0] if e.op == "abs" else e for e in exprs if x in e.variables]
    return list(
        dict.fromkeys(value for expr in dict.fromkeys(exprs) for value in solve(expr, x, normal))
    )


@lru_cache(maxsize=4096)
def kinks(expr: Expr) -> tuple[Expr, ...]:
    """The parts at which the formula switches branch, inner ones first."""
    return tuple(n for n in walk(expr) if n.op in ("abs", "sign", "min", "max") and n.variables)


def switch(kink: Expr) -> Expr:
    """The quantity at whose zeros a kink lies."""
    return kink.args[0] - kink.args[1] if len(kink.args) == 2 else kink.args[0]


def recognise(number: Fraction, tolerance: float) -> list[Expr]:
    """Simple constants within the tolerance of a number."""
    if abs(number) > 1e9:
        return []
    x = float(number)
    forms: list[tuple[float, Callable[[Expr], Expr], Callable[[Fraction], float]]] = [
        (x, lambda q: q, float),
        (x / pi, lambda q: q * tree.pi, lambda q: q * pi),
        (
            x * x,
            lambda q: sqrt(q) if x > 0 else -sqrt(q),
            lambda q: abs(q) ** 0.5 * (1 if x > 0 else -1),
        ),
        (log(x) if x > 0 else float("nan"), tree.exp, exp),
    ]
    for level, build, undo in forms:
        if isfinite(level):
            q = Fraction(level).limit_denominator(12)
            if abs(undo(q) - x) <= tolerance:
                return [folded(build(formula(q)))]
    q = Fraction(x).limit_denominator(1000)
    return [formula(q)] if abs(q - x) <= tolerance * 1e-3 else []
