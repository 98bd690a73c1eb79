"""What is integrated: the increments of one step, as formulas in the random quantities.

These are the fields p = ⟨a, x⟩ and y = ⟨a, x*⟩, the noise z, and ‖a‖²/d. In the plane, u is y, and
v is the part of a along the rest of x. A complex model has moduli for p and y, and the angle φ.
"""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from math import inf

from ..certify.kernel.goal import Range
from ..certify.scope import Scope, tidied
from ..errors import InputError
from ..formula import Expr, formula, sign, var
from ..formula.tree import fold, folded
from ..model import Model, StateSpace, phases
from ..model.names import is_input
from ..model.transition import COS, LENGTH, SIN, transition_of

KINKS = ("abs", "sign", "min", "max")

y, v = var("y"), var("v")


def direction(i: int) -> Expr:
    """The part of a in the i-th direction across the signals. No parameter has this name."""
    return var(f"v#{i}")


def is_random_name(name: str) -> bool:
    return is_input(name) or name.startswith("v#") or var(name) in (v, LENGTH, COS, SIN)


def is_random(expr: Expr) -> bool:
    return any(map(is_random_name, expr.variables))


def random_names(expr: Expr) -> list[str]:
    return sorted(filter(is_random_name, expr.variables))


def meanings(model: Model) -> dict[str, Expr]:
    """The names in a user's formula that stand for formulas in the state and the parameters."""
    names = model.space.meanings
    return names if "eta" in model.parameters else {**names, "eta": model.eta}


def as_quantity(model: Model, quantity: str | Expr) -> Expr:
    """A user's formula, whose expectation over one step is asked for."""
    found, space = formula(quantity).subs(meanings(model)), model.space
    known = {"z", *(x.name for x in space.fields), *transition_of(model).increments}
    if space.planar:
        known |= {"u", "v"}
    others = found.variables - known - {*space.variables}
    special = r"u|v|alpha|beta|(alpha|beta|q|s)\d\d" if space.numbered else "u|v|alpha|beta"
    if foreign := sorted(name for name in others if is_input(name) or re.fullmatch(special, name)):
        raise InputError(
            f"`{foreign[0]}` has no meaning for this model. Use {', '.join(sorted(known))}."
        )
    if space.complex:
        phases.require_turns(found, phases.REAL)
    return found


@lru_cache(maxsize=1024)
def integrand(model: Model, quantity: Expr) -> Expr:
    """The quantity with its increments written out."""
    return folded(quantity.subs(transition_of(model).increments, u=y))


def parameters(model: Model, quantity: Expr) -> frozenset[str]:
    """The parameters on which the expectation of a quantity can depend."""
    increments = transition_of(model).increments.keys()
    own = quantity.variables - increments - {"u", "d", *model.space.variables}
    found = frozenset(name for name in own if not is_random_name(name))
    return found.union(model.parameters) if quantity.variables & increments else found


def free_names(space: StateSpace, expr: Expr) -> frozenset[str]:
    """The names in an integrand that are neither random nor part of the state."""
    return expr.variables - {"d", *space.variables, *random_names(expr)}


def on_axis(model: Model, quantities: Sequence[Expr], m: Expr) -> tuple[Model, list[Expr]]:
    """The model and the quantities as floating point needs them at the state x = m·x*.

    There p = m·y, so a kink may be met with probability 1. Rounding would pick a side at random.
    """
    settled = model.with_gradients([_with_exact_zeros(model.rules[0], m)])
    return settled, [_with_exact_zeros(quantity, m) for quantity in quantities]


@lru_cache(maxsize=256)
def _with_exact_zeros(expr: Expr, m: Expr) -> Expr:
    """The formula with m·y for p, written so that what is 0 comes out as 0 in floating point."""

    def where(half_line: Scope) -> Expr:
        def rebuild(node: Expr, args: list[Expr]) -> Expr:
            node = node.with_args(args)
            if node.op == "sign":
                signs = half_line.signs(args[0])
                return formula(1) if -1 not in signs else formula(-1) if signs == {-1} else node
            if node.variables == {"y"} and degree(node, ["y"]) == 1:  # So 3·(y/3) is y.
                return tidied(node)
            if node.op in ("add", "sub") and half_line.vanishes(node):
                return 0 * node
            return node

        return fold(expr.subs(p=m * y, u=y), rebuild)

    above = where(Scope((Range("y", formula(0), None),), (y > 0,)))
    below = where(Scope((Range("y", None, formula(0)),), (y < 0,)))
    return above if above is below else ((1 + sign(y)) * above + (1 - sign(y)) * below) / 2


def monomial(i: int, j: int) -> Expr:
    """αⁱβʲ.

    >>> monomial(2, 1)
    alpha^2*beta
    """
    powers = [x if n == 1 else x**n for x, n in ((var("alpha"), i), (var("beta"), j)) if n]
    return powers[0] * powers[1] if i and j else powers[0] if powers else formula(1)


def switch(kink: Expr) -> Expr:
    """The quantity whose sign picks the branch of abs, sign, min or max."""
    return kink.args[0] - kink.args[1] if kink.op in ("min", "max") else kink.args[0]


def degree(expr: Expr, names: Collection[str], *, piecewise: bool = False) -> float:
    """A bound on the degree in some variables, or inf if the formula is no polynomial in them.

    With `piecewise`, every function counts as much as its argument.
    """

    def bound(node: Expr, args: list[float]) -> float:
        if not any(args):
            return float(node.name in names)
        exponent = node.args[-1]
        if node.op == "pow" and exponent.is_integer and (piecewise or exponent.value > 0):
            return args[0] * abs(float(exponent.value))
        if node.op == "mul" or (node.op == "div" and (piecewise or not args[1])):
            return sum(args)
        return max(args) if piecewise or node.op in ("add", "sub", "neg") else inf

    return fold(expr, bound)
